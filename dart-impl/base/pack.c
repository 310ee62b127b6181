#include "base/pack.h"

#include <string.h>

#include "base/array.h"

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

void dart_name_pack(const char *name, const char *like, dart_buffer_t *out) {
  const size_t length = strlen(name);
  const size_t like_length = strlen(like);
  const size_t shorter = DART_MIN(length, like_length);
  size_t head = 0;
  size_t tail = 0;
  while (head < shorter && name[head] == like[head])
    head++;
  while (head + tail < shorter && name[length - tail - 1] == like[like_length - tail - 1])
    tail++;
  dart_pack_int(out, (int64_t)head);
  dart_pack_int(out, (int64_t)tail);
  dart_buffer_append(out, name + head, length - head - tail);
  dart_pack_text(out, "");
}

void dart_name_unpack(dart_unpacker_t *in, char name[DART_LOCALITY_HOST_MAX_SIZE]) {
  const int32_t length = (int32_t)strlen(name);
  const size_t head = (size_t)dart_unpack_within(in, 0, length);
  const size_t tail = (size_t)dart_unpack_within(in, 0, length);
  const char *middle = dart_unpack_text(in);
  const size_t middle_length = strlen(middle);
  in->failed |= head + middle_length + tail >= DART_LOCALITY_HOST_MAX_SIZE;
  if (in->failed)
    return;
  memmove(name + head + middle_length, name + length - tail, tail + 1);
  memcpy(name + head, middle, middle_length); // NOLINT(bugprone-not-null-terminated-result): moved
}
