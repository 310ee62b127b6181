#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/utf8.h"

static bool grow(dart_buffer_t *buffer, size_t extra) {
  const size_t capacity = DART_MAX(DART_GROWN(buffer->capacity), buffer->size + extra + 64);
  char *data = extra < SIZE_MAX / 4 ? realloc(buffer->data, capacity) : NULL;
  if (!data) {
    buffer->failed = true;
    return false;
  }
  buffer->data = data;
  buffer->capacity = capacity;
  return true;
}

/* Makes room for `extra` bytes and a NUL. */
static inline bool make_room(dart_buffer_t *buffer, size_t extra) {
  return !buffer->failed && (buffer->capacity - buffer->size > extra || grow(buffer, extra));
}

void dart_buffer_append(dart_buffer_t *buffer, const void *bytes, size_t size) {
  if (!make_room(buffer, size))
    return;
  if (size > 0)
    memcpy(buffer->data + buffer->size, bytes, size);
  buffer->size += size;
  buffer->data[buffer->size] = '\0';
}

void dart_buffer_append_text(dart_buffer_t *buffer, const char *text) {
  dart_buffer_append(buffer, text, strlen(text));
}

void dart_buffer_printf(dart_buffer_t *buffer, const char *format, ...) {
  for (size_t room = 1; make_room(buffer, room);) {
    va_list arguments;
    va_start(arguments, format);
    const size_t spare = buffer->capacity - buffer->size;
    const int length = vsnprintf(buffer->data + buffer->size, spare, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < spare) {
      /* A precision cuts a name by its bytes. "%.*s" is for slices, which stay as they are. */
      const char *precision = strstr(format, "%.");
      buffer->size += precision && precision[2] != '*'
                          ? dart_utf8_drop_parts(buffer->data + buffer->size)
                          : (size_t)length;
      return;
    }
    buffer->data[buffer->size] = '\0';
    buffer->failed = length < 0;
    room = (size_t)length;
  }
}

void dart_buffer_append_int(dart_buffer_t *buffer, int64_t number) {
  char digits[24];
  size_t first = sizeof digits;
  uint64_t rest = number < 0 ? 0 - (uint64_t)number : (uint64_t)number;
  do {
    digits[--first] = (char)('0' + rest % 10);
    rest /= 10;
  } while (rest > 0);
  if (number < 0)
    digits[--first] = '-';
  dart_buffer_append(buffer, digits + first, sizeof digits - first);
}

const char *dart_buffer_text(const dart_buffer_t *buffer) {
  return buffer->data ? buffer->data : "";
}

dart_ret_t dart_buffer_status(const dart_buffer_t *buffer) {
  return buffer->failed ? DART_FAIL_NOMEM() : DART_OK;
}

void dart_buffer_truncate(dart_buffer_t *buffer, size_t size) {
  if (size >= buffer->size)
    return;
  buffer->size = size;
  buffer->data[size] = '\0';
}

void dart_buffer_release(dart_buffer_t *buffer) {
  free(buffer->data);
  *buffer = (dart_buffer_t){0};
}

dart_ret_t dart_buffer_hand_over(dart_buffer_t *buffer, dart_ret_t so_far, char **text) {
  const dart_ret_t result = so_far == DART_OK ? dart_buffer_status(buffer) : so_far;
  *text = result == DART_OK ? buffer->data : NULL;
  if (result != DART_OK)
    free(buffer->data);
  *buffer = (dart_buffer_t){0};
  return result;
}
