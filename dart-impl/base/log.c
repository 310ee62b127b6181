#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include <dash/dart/if/dart_config.h>

#include "base/text.h"

static const char *const level_names[] = {"error", "warn", "info", "debug"};

void dart_config(dart_config_t **config_out) {
  static dart_config_t config = {.log_enabled = 1};
  if (config_out)
    *config_out = &config;
}

static bool is_wanted(dart_log_level_t level) {
  const char *wanted = getenv("DART_LOG_LEVEL");
  if (!wanted)
    return false;
  dart_config_t *config = NULL;
  dart_config(&config);
  if (!config->log_enabled)
    return false;
  if (dart_is_word(wanted, "trace")) /* DART's name for the most verbose level */
    return true;
  for (int named = (int)level; named <= DART_LOG_DEBUG; named++)
    if (dart_is_word(wanted, level_names[named]))
      return true;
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
  fprintf(stderr, "dart-locality: %s: %s\n", level_names[level], text);
}
