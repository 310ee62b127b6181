/* dart-run as a fix. It is offered only where its placement, once judged, lacks the fault. */
#ifndef DART_CHECK_RUN_FIX_H
#define DART_CHECK_RUN_FIX_H

#include "check/node_loads.h"

/* Appends the command, or nothing. `hosts` are those with the fault, and `verdicts` go by class. */
dart_ret_t dart_run_fix_write(const dart_node_loads_t *loads, const dart_verdict_t *verdicts,
                              dart_fault_t fault, const int32_t *hosts, int32_t num_hosts,
                              dart_buffer_t *text);

#endif
