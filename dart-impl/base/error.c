#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"

const char *dart_last_error(void) {
  static _Thread_local char text[DART_ERROR_SIZE];
  return text;
}

/* It goes through the exported call, so a program that links both libraries has one text. */
char *dart_error_text(void) {
  const union {
    const char *lent;
    char *writable;
  } slot = {.lent = dart_last_error()};
  return slot.writable;
}

static void store(const char text[DART_ERROR_SIZE]) {
  memcpy(dart_error_text(), text, strlen(text) + 1);
}

/* Drops the middle of a text that is too long, as with a deep path: the cause comes last. */
static DART_PRINTF(3, 0) void format_within(char *text, size_t size, const char *format,
                                            va_list arguments) {
  char whole[PATH_MAX + DART_ERROR_SIZE];
  vsnprintf(whole, sizeof whole, format, arguments);
  const size_t length = strlen(whole);
  if (length >= size) {
    const size_t kept = size / 2 - sizeof "...";
    memcpy(whole + kept, "...", sizeof "...");
    memmove(whole + kept + strlen("..."), whole + length - kept, kept + 1);
  }
  memcpy(text, whole, strlen(whole) + 1);
}

static DART_PRINTF(1, 2) void store_formatted(const char *format, ...) {
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  format_within(text, sizeof text, format, arguments);
  va_end(arguments);
  store(text);
}

void dart_error_set(const char *format, ...) {
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  format_within(text, sizeof text, format, arguments);
  va_end(arguments);
  store(text);
  dart_log(DART_LOG_ERROR, "%s", text);
}

void dart_error_prefix(const char *format, ...) {
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  format_within(text, sizeof text / 2, format, arguments);
  va_end(arguments);
  store_formatted("%s: %s", text, dart_last_error());
}
