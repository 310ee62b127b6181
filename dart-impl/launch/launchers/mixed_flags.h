/* Binding when a plan mixes flags: each keeps the meaning that it has to the launcher that owns it.
 */
#ifndef DART_LAUNCH_LAUNCHERS_MIXED_FLAGS_H
#define DART_LAUNCH_LAUNCHERS_MIXED_FLAGS_H

#include "launch/binding.h"

/* Uses `own`, unless some flag needs the model of Hydra or of Open MPI. */
dart_ret_t dart_bind_by_flags(dart_bind_order_t *order, dart_binder_t *own,
                              dart_host_bindings_t *bindings);

/* For a launcher that has no binding of its own. */
dart_binder_t dart_bind_if_asked;

#endif
