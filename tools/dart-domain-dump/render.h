/* The forms of output. Each streams to standard output. */
#ifndef DUMP_RENDER_H
#define DUMP_RENDER_H

#include "view.h"

dart_ret_t dump_render_text(const dump_view_t *view);
dart_ret_t dump_render_json(const dump_view_t *view);
dart_ret_t dump_render_svg(const dump_view_t *view);
dart_ret_t dump_render_html(const dump_view_t *view);

#endif
