/* Dividing a pool of CPUs among parties that may each use only some of it. */
#ifndef DART_BIND_FAIR_H
#define DART_BIND_FAIR_H

#include "bind/cpus.h"

typedef struct {
  dart_cpulist_t allowed;
  int32_t num_units;
} dart_party_t;

/*
 * Sets each spot's `item` to the party that gets it, or to -1 if none may. Whole runs within
 * `grain` go to one party. No other division gives the poorest party's units more of them.
 */
dart_ret_t dart_bind_divide(dart_spot_t *spots, int32_t count, dart_border_t grain,
                            const dart_party_t *parties, int32_t num_parties);

#endif
