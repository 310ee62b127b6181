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

DART_END_DECLS

#endif
