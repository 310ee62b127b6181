/* The version of the headers, and of the library that a program really runs with. */
#ifndef DART_IF_VERSION_H
#define DART_IF_VERSION_H

#include <dash/dart/if/dart_types.h>

#define DART_VERSION_MAJOR 0
#define DART_VERSION_MINOR 1
#define DART_VERSION_PATCH 0

DART_BEGIN_DECLS

/** The library's version, such as "1.2.3". The text is static. Needs no dart_init. */
DART_API const char *dart_version(void);

DART_END_DECLS

#endif
