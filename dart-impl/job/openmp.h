/* Where an OpenMP runtime puts a unit's threads, by the unit's settings. It follows libgomp. */
#ifndef DART_JOB_OPENMP_H
#define DART_JOB_OPENMP_H

#include "job/bindings.h"
#include "job/layout.h"

/*
 * Whether the runtime binds the unit's threads. If so, `places` gets the CPUs of all its places,
 * which are within the unit's mask, and `taken` those of the places that `threads` threads land on.
 */
bool dart_openmp_place(const dart_layout_t *layout, const dart_binding_t *binding, int32_t threads,
                       dart_cpuset_t *places, dart_cpuset_t *taken);

#endif
