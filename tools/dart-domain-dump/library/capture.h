/* Running a renderer inside another program, which wants a text and nothing printed. */
#ifndef DUMP_LIBRARY_CAPTURE_H
#define DUMP_LIBRARY_CAPTURE_H

#include "dart-domain-dump/view.h"

/* Thread-safe. The caller frees the text. */
dart_ret_t dump_capture(dart_ret_t (*render)(const dump_view_t *view), const dump_view_t *view,
                        char **text);

#endif
