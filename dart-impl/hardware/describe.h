/* Layouts from hwloc: of this machine, of an XML file, or of a synthetic description. */
#ifndef DART_HARDWARE_DESCRIBE_H
#define DART_HARDWARE_DESCRIBE_H

#include "job/layout.h"

/*
 * `topology` is an XML file or a synthetic string; NULL is this machine, within this process's
 * cpuset. `mhz`, unless 0, replaces every base clock. `host_name`, unless NULL, receives the name
 * that the topology states, or "". The caller releases the layout.
 */
dart_ret_t dart_describe_topology(const char *topology, int32_t mhz, dart_layout_t **layout,
                                  char host_name[DART_LOCALITY_HOST_MAX_SIZE]);

#endif
