#include "preload/preload.h"

#include <stdatomic.h>
#include <stdio.h>

#include "base/escape.h"

dart_preload_t dart_preload;
_Thread_local bool dart_preload_is_busy;

void dart_preload_warn(const char *consequence) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_warned))
    return;
  dart_buffer_t cause = {0};
  dart_append_printable(&cause, dart_last_error());
  fprintf(stderr, "dart-nodemap: warning: %s; %s\n",
          cause.failed ? "out of memory" : dart_buffer_text(&cause), consequence);
  dart_buffer_release(&cause);
}
