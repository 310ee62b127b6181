/* The parts of bench_scale. Each prints lines of fields with tabs between, for bench_scale.sh. */
#ifndef DART_BENCH_SCALE_H
#define DART_BENCH_SCALE_H

#include "scale/workload.h"

/* Ends the program with the error text, unless all is well. */
void must(dart_ret_t result);

/* Of CPU time, the kernel's included. */
double seconds_now(void);

/* For each kind of memory: its name, the tree's bytes, the seconds to build it and to fill them. */
void measure_tree(const workload_t *workload);

/* The summed PSS that a tree adds to processes that all walk it, and the bytes of one copy. */
void measure_sharing(const workload_t *workload);

/* Has callgrind write a profile for each call, under the name of its kind. */
void measure_queries(const workload_t *workload);

#endif
