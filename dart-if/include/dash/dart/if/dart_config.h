/* Run-time switches. */
#ifndef DART_IF_CONFIG_H
#define DART_IF_CONFIG_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** Lends the process's one writable configuration. Write to it from one thread at a time. */
DART_API void dart_config(dart_config_t **config_out);

DART_END_DECLS

#endif
