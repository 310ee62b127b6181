/* Run-time switches. */
#ifndef DART_IF_CONFIG_H
#define DART_IF_CONFIG_H

#include <dash/dart/if/dart_types.h>

DART_BEGIN_DECLS

/** The process's configuration, which the library owns. One thread at a time may write it. */
DART_API void dart_config(dart_config_t **config_out);

DART_END_DECLS

#endif
