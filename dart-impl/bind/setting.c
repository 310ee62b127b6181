#include "bind/setting.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"

dart_ret_t dart_bind_policy_from_environment(int *policy) {
  static const char *const names[] = {
      [DART_BIND_COMPACT] = "compact", [DART_BIND_SPREAD] = "spread", [DART_BIND_UNASKED] = "none"};
  const char *value = getenv("DART_BIND");
  char text[64];
  snprintf(text, sizeof text, "%s", value ? dart_skip_spaces(value) : "");
  const char *word = dart_trim(text);
  const int index = *word ? dart_name_index(word, names, DART_COUNT_OF(names)) : DART_BIND_UNASKED;
  if (index < 0)
    return DART_FAIL(DART_ERR_INVAL, "DART_BIND is '%s', and must be compact, spread or none",
                     word);
  *policy = index;
  return DART_OK;
}
