#include "base/text.h"

#include <math.h>
#include <string.h>

const char *dart_skip_spaces(const char *text) {
  while (dart_is_space(*text))
    text++;
  return text;
}

char *dart_trim(char *text) {
  while (dart_is_space(*text))
    text++;
  size_t length = strlen(text);
  while (length > 0 && dart_is_space(text[length - 1]))
    text[--length] = '\0';
  return text;
}

bool dart_scan_digits(const char **cursor, int64_t *number) {
  const char *first = *cursor;
  const char *next = first;
  int64_t value = 0;
  for (; dart_is_digit(*next); next++)
    value = value > (INT64_MAX - 9) / 10 ? INT64_MAX : 10 * value + (*next - '0');
  *cursor = next;
  *number = value;
  return next > first;
}

dart_ret_t dart_parse_int(const char *text, const char *what, int32_t low, int32_t high,
                          int32_t *number) {
  const char *cursor = dart_skip_spaces(text);
  const bool is_negative = *cursor == '-';
  if (is_negative || *cursor == '+')
    cursor++;
  int64_t value = 0;
  if (!dart_scan_digits(&cursor, &value) || *dart_skip_spaces(cursor) != '\0')
    return DART_FAIL(DART_ERR_INVAL, "%s must be a whole number, not '%.80s'", what, text);
  if (is_negative)
    value = -value;
  if (value < low)
    return DART_FAIL(DART_ERR_INVAL, "%s must be at least %d, not %.80s", what, low, text);
  if (value > high)
    return DART_FAIL(DART_ERR_INVAL, "%s is %.80s, past the limit of %d", what, text, high);
  *number = (int32_t)value;
  return DART_OK;
}

static int lower_case(char c) {
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

const char *dart_skip_word(const char *text, const char *word) {
  for (; *word; text++, word++)
    if (lower_case(*text) != lower_case(*word))
      return NULL;
  return text;
}

int dart_name_index(const char *name, const char *const *names, size_t count) {
  name = dart_skip_spaces(name);
  for (size_t i = 0; i < count; i++) {
    const char *rest = names[i] ? dart_skip_word(name, names[i]) : NULL;
    if (rest && *dart_skip_spaces(rest) == '\0')
      return (int)i;
  }
  return -1;
}

void dart_append_real(dart_buffer_t *buffer, double number, int decimals) {
  if (fabs(number) >= 1e18) {
    dart_buffer_printf(buffer, "%.0f", number);
    return;
  }
  int64_t scale = 1;
  for (int i = 0; i < decimals; i++)
    scale *= 10;
  int64_t whole = (int64_t)fabs(number);
  int64_t fraction = llround((fabs(number) - (double)whole) * (double)scale);
  if (fraction == scale) {
    whole++;
    fraction = 0;
  }
  if (number < 0 && (whole > 0 || fraction > 0))
    dart_buffer_append_text(buffer, "-");
  dart_buffer_append_int(buffer, whole);
  if (fraction == 0)
    return;
  for (; fraction % 10 == 0; fraction /= 10)
    decimals--;
  dart_buffer_printf(buffer, ".%0*d", decimals, (int)fraction);
}

size_t dart_utf8_length(const char *text) {
  static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
  const uint8_t lead = (uint8_t)text[0];
  if (lead < 0x80)
    return 1;
  if (lead < 0xc0 || lead > 0xf4)
    return 0;
  const size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint32_t point = lead & (0x7fU >> length);
  for (size_t i = 1; i < length; i++) {
    if (((uint8_t)text[i] & 0xc0) != 0x80)
      return 0;
    point = point << 6 | ((uint8_t)text[i] & 0x3fU);
  }
  const bool is_surrogate = point >= 0xd800 && point < 0xe000;
  return point < smallest[length] || point > 0x10ffff || is_surrogate ? 0 : length;
}

static void escape_for_json(dart_buffer_t *buffer, uint8_t c) {
  if (c == '"' || c == '\\')
    dart_buffer_printf(buffer, "\\%c", c);
  else
    dart_buffer_printf(buffer, "\\u%04x", c);
}

static void escape_for_markup(dart_buffer_t *buffer, uint8_t c) {
  /* XML has no way to write most control characters. */
  const bool is_legal = c >= 0x20 || c == '\n' || c == '\t';
  dart_buffer_printf(buffer, "&#%d;", is_legal ? c : 0xfffd);
}

static void escape_for_terminal(dart_buffer_t *buffer, uint8_t c) {
  dart_buffer_printf(buffer, "\\x%02x", c);
}

/* Writes control characters, and those in `special`, by their codes. */
/* Most of any name is made of these, which no format escapes. */
static size_t count_harmless(const char *text) {
  size_t count = 0;
  while ((text[count] >= 'a' && text[count] <= 'z') || dart_is_digit(text[count]) ||
         text[count] == '.' || text[count] == '_')
    count++;
  return count;
}

static void append_escaped(dart_buffer_t *buffer, const char *text, const char *special,
                           void (*escape)(dart_buffer_t *, uint8_t)) {
  while (*text) {
    const size_t harmless = count_harmless(text);
    const size_t length = harmless > 0 ? harmless : dart_utf8_length(text);
    const uint8_t lead = (uint8_t)*text;
    if (length == 0)
      dart_buffer_append_text(buffer, "\xef\xbf\xbd");
    else if (harmless == 0 && (lead < 0x20 || lead == 0x7f || strchr(special, *text)))
      escape(buffer, lead);
    else if (escape == escape_for_terminal && lead == 0xc2 && (uint8_t)text[1] < 0xa0)
      escape(buffer, (uint8_t)text[1]); /* U+0080 to U+009F are controls too */
    else if (escape == escape_for_markup && length == 3 && memcmp(text, "\xef\xbf\xbe", 3) >= 0)
      escape(buffer, 0); /* XML forbids U+FFFE and U+FFFF */
    else
      dart_buffer_append(buffer, text, length);
    text += length > 0 ? length : 1;
  }
}

void dart_append_json(dart_buffer_t *buffer, const char *text) {
  dart_buffer_append_text(buffer, "\"");
  append_escaped(buffer, text, "\"\\<", escape_for_json);
  dart_buffer_append_text(buffer, "\"");
}

void dart_append_markup(dart_buffer_t *buffer, const char *text) {
  const size_t start = buffer->size;
  append_escaped(buffer, text, "<>&\"'", escape_for_markup);
  /* XML forbids U+FFFE and U+FFFF too. They differ from U+FFFD in their last byte. */
  for (size_t i = start; i + 2 < buffer->size; i++)
    if (memcmp(buffer->data + i, "\xef\xbf", 2) == 0 && (uint8_t)buffer->data[i + 2] > 0xbd)
      buffer->data[i + 2] = '\xbd';
}

void dart_append_printable(dart_buffer_t *buffer, const char *text) {
  append_escaped(buffer, text, "", escape_for_terminal);
}

void dart_append_shell(dart_buffer_t *buffer, const char *text) {
  static const char plain[] =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (*text && text[strspn(text, plain)] == '\0') {
    dart_buffer_append_text(buffer, text);
    return;
  }
  dart_buffer_append_text(buffer, "'");
  for (; *text; text++) {
    if (*text == '\'')
      dart_buffer_append_text(buffer, "'\\''");
    else
      dart_buffer_append(buffer, text, 1);
  }
  dart_buffer_append_text(buffer, "'");
}
