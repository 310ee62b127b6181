/*
 * The limits of doc/limits.md on a described machine. hwloc does all the parsing, but it has no
 * limits and cannot be asked for a size before it loads, so these checks come first.
 */
#ifndef DART_HARDWARE_TOPOLOGY_LIMITS_H
#define DART_HARDWARE_TOPOLOGY_LIMITS_H

#include "base/error.h"

dart_ret_t dart_check_synthetic_limits(const char *description);
dart_ret_t dart_check_xml_limits(const char *path, const char *xml);

#endif
