/* What dart-run does with a host's CPUs: the divider's pieces, within what each rank is offered. */
#ifndef DART_BIND_PLACE_H
#define DART_BIND_PLACE_H

#include <dash/dart/if/dart_run.h>

#include "job/host_class.h"

/*
 * `offered` needs just its layout, and bindings whose masks are the CPUs that each rank may
 * be given. `placed` gets them with their new masks and OpenMP settings, and with their shares.
 * Release it after a failure too. What it cannot do as asked goes to `warning`.
 */
dart_ret_t dart_place_ranks(const dart_host_class_t *offered, const dart_run_options_t *options,
                            dart_host_class_t *placed, dart_buffer_t *warning);

/* One thread for each core of the mask, or with `smt` for each CPU, within the quota. */
int32_t dart_fitting_threads(const dart_layout_t *layout, const dart_binding_t *binding, bool smt);

#endif
