/* Reading environment variables. A blank one counts as unset. */
#ifndef DART_BASE_ENVIRONMENT_H
#define DART_BASE_ENVIRONMENT_H

#include "base/error.h"

/* The value without its leading spaces, or NULL. */
const char *dart_getenv(const char *variable);

/* The value as it is, blank or not, among "NAME=VALUE" up to a NULL. NULL if it is unset. */
const char *dart_exact_variable_in(char *const *variables, const char *name);

/* These leave the output alone if the variable is unset. */
dart_ret_t dart_getenv_count(const char *variable, int32_t highest, int32_t *count);
dart_ret_t dart_getenv_choice(const char *variable, const char *const *names, size_t count,
                              int *choice);

#endif
