/* The two ways in which live units come to their job, and what these have in common. */
#ifndef DART_DISCOVER_SURVEY_H
#define DART_DISCOVER_SURVEY_H

#include "discover/peers.h"
#include "hardware/survey.h"

/* Appends the packed dart_process_t of this process. */
dart_ret_t dart_survey_self(int unit, dart_buffer_t *process);

/* A leader describes its host, given the packed processes of its units. */
dart_ret_t dart_survey_as_leader(const dart_transport_t *transport, dart_messages_t processes,
                                 dart_host_report_t *report, bool *is_real);

/* Most packed processes fit in this, and are then gathered in one step. */
enum {
  DART_PROCESS_SLOT = 256
};

/*
 * Both are collective, and the caller must still agree on the result. Until then a unit may lack
 * the job though it has not failed.
 *
 * With every collective: leaders report to unit 0, which builds the job and sends it back.
 * A host's leader has `slots` for its units. `all_fit` is the same on all units.
 */
dart_ret_t dart_survey_by_leaders(const dart_peer_set_t *all, const dart_peer_set_t *host,
                                  const dart_buffer_t *process, dart_messages_t slots, bool all_fit,
                                  dart_job_t **job, bool *is_real);

/* With an allgather: a host's units send a slice of its report each, and all build the job. */
dart_ret_t dart_survey_by_slices(const dart_peer_set_t *all, const dart_buffer_t *process,
                                 dart_job_t **job, bool *is_real);

#endif
