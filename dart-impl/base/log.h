/* Messages on standard error, only when DART_LOG_LEVEL asks for them. */
#ifndef DART_BASE_LOG_H
#define DART_BASE_LOG_H

#include "base/error.h"

typedef enum {
  DART_LOG_ERROR,
  DART_LOG_WARN,
  DART_LOG_INFO,
  DART_LOG_DEBUG
} dart_log_level_t;

/* Prints one line, and adds the newline. */
void dart_log(dart_log_level_t level, const char *format, ...) DART_PRINTF(2, 3);

#endif
