#include "base/utf8.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static size_t decode(const char *text, uint32_t *point) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t lead = (uint8_t)text[0];
  *point = lead;
  if (lead < 0x80)
    return 1;
  if (lead < 0xc0 || lead > 0xf4)
    return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  *point &= 0x7fU >> length;
  for (size_t i = 1; i < length; i++) {
    if (((uint8_t)text[i] & 0xc0) != 0x80)
      return 0;
    *point = *point << 6 | ((uint8_t)text[i] & 0x3fU);
  }
  const bool is_surrogate = *point >= 0xd800 && *point < 0xe000;
  return *point < smallest[length] || *point > 0x10ffff || is_surrogate ? 0 : length;
}

size_t dart_utf8_length(const char *text) {
  return decode(text, &(uint32_t){0});
}

int32_t dart_utf8_control(const char *text) {
  /* C0 and C1, and then those that break a line or turn the direction of what follows. */
  static const uint32_t ranges[][2] = {{0, 0x1f},        {0x7f, 0x9f},     {0x61c, 0x61c},
                                       {0x200e, 0x200f}, {0x2028, 0x202e}, {0x2066, 0x2069}};
  uint32_t point = 0;
  if (decode(text, &point) == 0)
    return -1;
  for (size_t i = 0; i < sizeof ranges / sizeof *ranges && point >= ranges[i][0]; i++)
    if (point <= ranges[i][1])
      return (int32_t)point;
  return -1;
}

void dart_utf8_escape(int32_t control, char escape[DART_ESCAPE_SIZE]) {
  snprintf(escape, DART_ESCAPE_SIZE, control <= 0xff ? "\\x%02x" : "\\u%04x", (uint16_t)control);
}

size_t dart_utf8_drop_parts(char *text) {
  size_t kept = 0;
  for (const char *at = text; *at;) {
    const size_t length = dart_utf8_length(at);
    memmove(text + kept, at, length);
    kept += length;
    at += length > 0 ? length : 1;
  }
  text[kept] = '\0';
  return kept;
}
