#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dash/dart/if/dart_config.h>

#include "base/array.h"
#include "base/text.h"
#include "base/utf8.h"

/* The last is DART's name for the most verbose level. */
static const char *const level_names[] = {"error", "warn", "info", "debug", "trace"};

void dart_config(dart_config_t **config_out) {
  static dart_config_t config = {.log_enabled = 1};
  if (config_out)
    *config_out = &config;
}

static bool is_wanted(dart_log_level_t level) {
  const char *wanted = getenv("DART_LOG_LEVEL");
  dart_config_t *config = NULL;
  dart_config(&config);
  for (size_t named = level; wanted && named < DART_COUNT_OF(level_names); named++)
    if (dart_is_word(wanted, level_names[named]))
      return config->log_enabled;
  return false;
}

void dart_log(dart_log_level_t level, const char *format, ...) {
  if (!is_wanted(level))
    return;
  char text[DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dart_utf8_drop_parts(text);
  char shown[4 * DART_ERROR_SIZE + DART_ESCAPE_SIZE] = "";
  char *end = shown;
  for (const char *at = text; *at; at += dart_utf8_length(at), end += strlen(end)) {
    const int32_t control = dart_utf8_control(at);
    if (control >= 0)
      dart_utf8_escape(control, end);
    else
      memcpy(end, at, dart_utf8_length(at));
  }
  fprintf(stderr, "dart-locality: %s: %s\n", level_names[level], shown);
}
