#include "base/environment.h"

#include <stdlib.h>

#include "base/number.h"
#include "base/text.h"

const char *dart_getenv(const char *variable) {
  const char *value = getenv(variable);
  return value && *dart_skip_spaces(value) ? dart_skip_spaces(value) : NULL;
}

dart_ret_t dart_getenv_count(const char *variable, int32_t highest, int32_t *count) {
  const char *value = dart_getenv(variable);
  return value ? dart_parse_int(value, variable, 1, highest, count) : DART_OK;
}

dart_ret_t dart_getenv_choice(const char *variable, const char *const *names, size_t count,
                              int *choice) {
  const char *value = dart_getenv(variable);
  return value ? dart_parse_choice(value, variable, names, count, choice) : DART_OK;
}
