#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"

const char *dart_last_error(void) {
  static _Thread_local char text[DART_ERROR_SIZE];
  return text;
}

/* Writes through the exported call, so a program that links both libraries has one text. */
static void store(const char text[DART_ERROR_SIZE]) {
  const union {
    const char *lent;
    char *writable;
  } slot = {.lent = dart_last_error()};
  memcpy(slot.writable, text, strlen(text) + 1);
}

void dart_error_set(const char *format, ...) {
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  store(text);
  dart_log(DART_LOG_ERROR, "%s", text);
}

void dart_error_prefix(const char *format, ...) {
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text / 2, format, arguments);
  va_end(arguments);
  const size_t length = strlen(text);
  snprintf(text + length, sizeof text - length, ": %s", dart_last_error());
  store(text);
}
