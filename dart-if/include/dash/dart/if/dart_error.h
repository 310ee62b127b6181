/* Why a call failed. In both libraries; needs no dart_init. */
#ifndef DART_IF_ERROR_H
#define DART_IF_ERROR_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/**
 * The message of the calling thread's last failure, or "" if it has had none. The library owns the
 * text, and overwrites it at that thread's next failure.
 */
DART_API const char *dart_last_error(void);

/**
 * Copies a text for a terminal, with control characters as \xNN. An error may quote a file's bytes
 * as they are. The caller frees the copy with free().
 */
DART_API dart_ret_t dart_printable(const char *text, char **text_out);

DART_END_DECLS

#endif
