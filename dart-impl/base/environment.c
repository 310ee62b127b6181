#include "base/environment.h"

#include <stdlib.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"

const char *dart_getenv(const char *variable) {
  const char *value = getenv(variable);
  return value && *dart_skip_spaces(value) ? dart_skip_spaces(value) : NULL;
}

const char *dart_exact_variable_in(char *const *variables, const char *name) {
  const size_t length = strlen(name);
  for (; *variables; variables++)
    if (strncmp(*variables, name, length) == 0 && (*variables)[length] == '=')
      return *variables + length + 1;
  return NULL;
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
