/* It is linked in place of common/program.c, and has the two calls that renderers make of that. */
#include "capture.h"

#include "common/program.h"

static _Thread_local dart_buffer_t captured;

dart_ret_t cli_put(const char *bytes, size_t size) {
  dart_buffer_append(&captured, bytes, size);
  return dart_buffer_status(&captured);
}

void cli_complain(const char *format, ...) {
  (void)format;
}

dart_ret_t dump_capture(dart_ret_t (*render)(const dump_view_t *view), const dump_view_t *view,
                        char **text) {
  return dart_buffer_hand_over(&captured, render(view), text);
}
