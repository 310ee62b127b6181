#include "base/pack.h"

#include <string.h>

void dart_pack_int(dart_buffer_t *buffer, int64_t number) {
  uint64_t rest = number < 0 ? ~((uint64_t)number << 1) : (uint64_t)number << 1;
  uint8_t bytes[10];
  size_t size = 0;
  for (; rest >= 0x80; rest >>= 7)
    bytes[size++] = (uint8_t)(rest | 0x80);
  bytes[size++] = (uint8_t)rest;
  dart_buffer_append(buffer, bytes, size);
}

void dart_pack_real(dart_buffer_t *buffer, double number) {
  int64_t bits = 0;
  memcpy(&bits, &number, sizeof bits);
  dart_pack_int(buffer, bits);
}

void dart_pack_text(dart_buffer_t *buffer, const char *text) {
  dart_buffer_append(buffer, text, strlen(text) + 1);
}

dart_unpacker_t dart_unpacker_of(const void *bytes, size_t size) {
  const char *first = bytes ? bytes : "";
  return (dart_unpacker_t){.next = first, .end = first + size};
}

int64_t dart_unpack_int(dart_unpacker_t *in) {
  uint64_t bits = 0;
  for (int shift = 0; shift < 64 && in->next < in->end && !in->failed; shift += 7) {
    const uint8_t byte = (uint8_t)*in->next++;
    bits |= (uint64_t)(byte & 0x7f) << shift;
    if (byte < 0x80)
      return (int64_t)(bits & 1 ? ~(bits >> 1) : bits >> 1);
  }
  in->failed = true;
  return 0;
}

int32_t dart_unpack_within(dart_unpacker_t *in, int32_t low, int32_t high) {
  const int64_t number = dart_unpack_int(in);
  in->failed = in->failed || number < low || number > high;
  return in->failed ? low : (int32_t)number;
}

double dart_unpack_real(dart_unpacker_t *in) {
  const int64_t bits = dart_unpack_int(in);
  double number = 0;
  memcpy(&number, &bits, sizeof number);
  return number;
}

const char *dart_unpack_text(dart_unpacker_t *in) {
  const char *text = in->next;
  const char *nul = in->failed ? NULL : memchr(text, '\0', (size_t)(in->end - text));
  if (!nul) {
    in->failed = true;
    return "";
  }
  in->next = nul + 1;
  return text;
}

dart_ret_t dart_unpack_status(const dart_unpacker_t *in) {
  if (in->failed)
    return DART_FAIL(DART_ERR_OTHER, "a message from another unit is malformed: do all units run "
                                     "the same version of dart-locality?");
  return DART_OK;
}
