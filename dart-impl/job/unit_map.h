/*
 * Maps a unit id to its host and its index among that host's bindings, and back. Regular jobs take
 * a few runs at any size, and others take tables of 8 bytes a unit. Lookups take constant time.
 */
#ifndef DART_JOB_UNIT_MAP_H
#define DART_JOB_UNIT_MAP_H

#include "base/pack.h"

typedef struct {
  int32_t host, binding; /* `binding` is an index into the host's bindings */
} dart_place_t;

/* Consecutive units, distributed block-cyclically over consecutive hosts. */
typedef struct {
  int32_t first_unit, count;
  int32_t first_host, num_hosts;
  int32_t first_binding, block;
} dart_run_t;

/* Finds the interval that holds a number. */
typedef struct {
  int32_t *starts;    /* ascending, one more than there are intervals */
  int32_t *directory; /* the interval that holds each multiple of 1 << shift */
  int shift;
} dart_intervals_t;

typedef struct {
  int32_t num_units, num_hosts;
  dart_intervals_t intervals; /* with runs, each run's units; with tables, each host's bindings */

  int32_t num_runs;
  dart_run_t *runs;
  /* Host h has the runs in links[first_link[h] to first_link[h+1]]. NULL if the runs are few. */
  int32_t *first_link, *links;

  /* The tables, which number bindings across all hosts. NULL if there are runs. */
  int32_t *binding_of_unit, *unit_of_binding;
} dart_unit_map_t;

/*
 * Host h has the bindings from first_binding[h] to first_binding[h + 1]. `unit_of_binding` must
 * hold each unit once. Takes over both arrays. Release the map after a failure too.
 */
dart_ret_t dart_unit_map_init(dart_unit_map_t *map, int32_t num_hosts, int32_t *first_binding,
                              int32_t *unit_of_binding);
void dart_unit_map_release(dart_unit_map_t *map);

dart_place_t dart_unit_map_locate(const dart_unit_map_t *map, int32_t unit);
int32_t dart_unit_map_unit_at(const dart_unit_map_t *map, dart_place_t place);

uint64_t dart_unit_map_hash(const dart_unit_map_t *map);
void dart_unit_map_pack(const dart_unit_map_t *map, dart_buffer_t *out);

/* Takes over `first_binding`, as dart_unit_map_init does. */
dart_ret_t dart_unit_map_unpack(dart_unit_map_t *map, dart_unpacker_t *in, int32_t num_hosts,
                                int32_t *first_binding);

#endif
