/* A node leader's work: one load of hwloc, and a binding for each of the host's units. */
#ifndef DART_HARDWARE_SURVEY_H
#define DART_HARDWARE_SURVEY_H

#include "discover/exchange.h"

/*
 * `processes` are packed dart_process_t, by unit id. Fills all of the report but its name.
 * `is_real` is false if hwloc's variables put another machine in place of this one; masks and
 * quotas then mean nothing, and each unit has all of that machine.
 */
dart_ret_t dart_survey_host(dart_messages_t processes, dart_host_report_t *report, bool *is_real);

#endif
