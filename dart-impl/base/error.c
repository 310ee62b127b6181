#include "base/error.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/log.h"
#include "base/utf8.h"

enum {
  UNCUT_SIZE = PATH_MAX + 2 * DART_ERROR_SIZE
};

const char *dart_last_error(void) {
  static _Thread_local char text[DART_ERROR_SIZE];
  return text;
}

/* Uses the exported function, so that a program that links both libraries has one error text. */
char *dart_error_text(void) {
  const union {
    const char *lent;
    char *writable;
  } slot = {.lent = dart_last_error()};
  return slot.writable;
}

/* Drops the middle of a text that is too long, as with a deep path: the cause comes last. */
static void store(const char *format, const char *uncut) {
  const size_t length = strlen(uncut);
  const int kept = DART_ERROR_SIZE / 2 - sizeof "...";
  if (length < DART_ERROR_SIZE)
    memcpy(dart_error_text(), uncut, length + 1);
  else
    snprintf(dart_error_text(), DART_ERROR_SIZE, "%.*s...%.*s", kept, uncut, kept,
             uncut + length - kept);
  if (length >= DART_ERROR_SIZE || strstr(format, "%.")) /* a precision cuts a name by its bytes */
    dart_utf8_drop_parts(dart_error_text());
}

void dart_error_set(const char *format, ...) {
  char uncut[UNCUT_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(uncut, sizeof uncut, format, arguments);
  va_end(arguments);
  store(format, uncut);
  dart_log(DART_LOG_ERROR, "%s", dart_last_error());
}

void dart_error_prefix(const char *format, ...) {
  char uncut[UNCUT_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(uncut, sizeof uncut - DART_ERROR_SIZE - strlen(": "), format, arguments);
  va_end(arguments);
  const size_t length = strlen(uncut);
  snprintf(uncut + length, sizeof uncut - length, ": %s", dart_last_error());
  store(format, uncut);
}
