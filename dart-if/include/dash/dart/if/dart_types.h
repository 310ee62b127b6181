/* The types of DART's interface, and the locality records. */
#ifndef DART_IF_TYPES_H
#define DART_IF_TYPES_H

#include <dash/dart/if/dart_base_types.h>
#include <dash/dart/if/dart_locality_types.h>

#endif
