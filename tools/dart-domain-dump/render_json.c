#include "check/tree_json.h"
#include "internal/cli.h"
#include "render.h"

dart_ret_t dump_render_json(const dump_view_t *view) {
  const dart_tree_json_t json = {
      view->job,       view->top,        view->parts, view->num_parts, view->options->depth,
      view->diagnosis, cli_write_if_full};
  dart_buffer_t out = {0};
  dart_ret_t result = dart_tree_json_write(&json, &out);
  if (result == DART_OK)
    result = cli_write(&out);
  dart_buffer_release(&out);
  return result;
}
