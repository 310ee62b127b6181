/* Changing which rank gets which of a plan's places, so that less traffic crosses the network. */
#ifndef DART_LAUNCH_ORDER_H
#define DART_LAUNCH_ORDER_H

#include "launch/emit/emit.h"

/* The plan's own options for that, parted by spaces. */
#define DART_ORDER_OPTIONS "traffic dims periodic effort fabric"

/* The last step of a plan. It does nothing without --traffic or --dims. */
dart_ret_t dart_plan_order(dart_plan_t *plan);

/* Cray MPICH's MPICH_RANK_ORDER. */
dart_emitter_t dart_emit_rank_order;

#endif
