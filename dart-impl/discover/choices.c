#include "discover/choices.h"

#include "base/array.h"
#include "base/environment.h"
#include "bind/bind.h"
#include "domain/scope.h"

dart_ret_t dart_choices_read(uint32_t *bits) {
  static const char *const names[] = {
      [DART_SHARE_AUTO] = "auto", [DART_SHARE_NEVER] = "never", [DART_SHARE_ALWAYS] = "always"};
  unsigned flags = 0;
  int sharing = DART_SHARE_AUTO;
  int policy = DART_BIND_UNASKED;
  DART_TRY(dart_tree_flags_from_environment(&flags));
  DART_TRY(dart_getenv_choice("DART_SHARE_TREES", names, DART_COUNT_OF(names), &sharing));
  DART_TRY(dart_bind_policy_from_environment(&policy));
  *bits = flags << 4 | (uint32_t)sharing << 2 | (uint32_t)policy;
  return DART_OK;
}

dart_choices_t dart_choices_of(uint32_t bits) {
  return (dart_choices_t){bits >> 4, (dart_sharing_t)(bits >> 2 & 3), (int)(bits & 3)};
}
