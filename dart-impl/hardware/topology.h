/* Loading hwloc. Private to this folder, since it shows hwloc's types. */
#ifndef DART_HARDWARE_TOPOLOGY_H
#define DART_HARDWARE_TOPOLOGY_H

#include <hwloc.h>

#include "hardware/gpu_files.h"

/*
 * `source` is an XML file or a synthetic string. NULL is this machine, or what hwloc's variables
 * put in its place. The topology includes the CPUs that this process is not allowed.
 */
dart_ret_t dart_topology_load(const char *source, hwloc_topology_t *topology);

dart_ret_t dart_check_synthetic_limits(const char *description);
dart_ret_t dart_check_xml_limits(const char *path, const char *xml);

/* Whether one of hwloc's variables puts a described machine in place of this one. */
bool dart_topology_is_replaced(void);

/* Replaces the set. Refuses a CPU number that is past the limit. */
dart_ret_t dart_cpuset_from_hwloc(hwloc_const_bitmap_t bitmap, dart_cpuset_t *cpus);

/* Which parts of a topology go into a layout. */
typedef struct {
  const dart_cpuset_t *cpus;
  const dart_cpuset_t *memories;     /* the OS numbers of NUMA nodes */
  int32_t mhz;                       /* unless 0, it replaces every base clock */
  bool may_ask_papi;                 /* for a clock that nothing else states */
  const dart_gpu_files_t *gpu_files; /* of the GPUs that the job can open; may be NULL */
  bool has_tile_mask;                /* ZE_AFFINITY_MASK may have hidden GPUs from hwloc */
} dart_topology_view_t;

/* A finished layout, which the caller releases. */
dart_ret_t dart_layout_from_topology(hwloc_topology_t topology, const dart_topology_view_t *view,
                                     dart_layout_t **layout);

/* One step of that, for a layout that has its cores and nothing else. */
dart_ret_t dart_layout_add_kinds_of(hwloc_topology_t topology, const dart_topology_view_t *view,
                                    dart_layout_t *layout);

/* Another step, for a layout that has its packages. */
dart_ret_t dart_layout_add_devices_of(hwloc_topology_t topology, const dart_topology_view_t *view,
                                      dart_layout_t *layout);

/* Parses one of hwloc's info strings: a number from 1 to `highest`, or else -1. Accepts NULL. */
int32_t dart_hwloc_number(const char *text, int32_t highest);

#endif
