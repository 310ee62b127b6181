/* The collective calls over a caller's allgather. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/limits.h"
#include "discover/fallback.h"
#include "live/live.h"

typedef struct {
  dart_bootstrap_t bootstrap;
  int broadcast_code; /* what it returned when it failed, or 0 */
  dart_peer_set_t all;
} session_t;

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  const session_t *session = context;
  if (session->broadcast_code != 0)
    return session->broadcast_code;
  return session->bootstrap.allgather(session->bootstrap.context, mine, bytes, all);
}

static dart_ret_t broadcast_status(const session_t *session) {
  if (session->broadcast_code != 0)
    return DART_FAIL(DART_ERR_OTHER, "the broadcast failed with code %d", session->broadcast_code);
  return DART_OK;
}

static dart_ret_t broadcast(void *context, void *data, int bytes, int root) {
  session_t *session = context;
  if (session->broadcast_code == 0)
    session->broadcast_code =
        session->bootstrap.broadcast(session->bootstrap.context, data, (size_t)bytes, root);
  return broadcast_status(session);
}

/* Close the session after a failure too. */
static dart_ret_t open_session(const dart_bootstrap_t *bootstrap, session_t *session) {
  *session = (session_t){0};
  if (!bootstrap)
    return DART_FAIL(DART_ERR_INVAL, "the bootstrap is NULL");
  if (bootstrap->struct_size < offsetof(dart_bootstrap_t, broadcast))
    return DART_FAIL(DART_ERR_INVAL,
                     "the bootstrap's struct_size is %zu: set it to sizeof(dart_bootstrap_t)",
                     bootstrap->struct_size);
  dart_bootstrap_t *given = &session->bootstrap;
  memcpy(given, bootstrap,
         bootstrap->struct_size < sizeof *given ? offsetof(dart_bootstrap_t, broadcast)
                                                : sizeof *given);
  if (!given->allgather)
    return DART_FAIL(DART_ERR_INVAL, "the bootstrap has no allgather");
  if (given->num_units < 1 || given->num_units > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "the bootstrap has %d units, and must have from 1 to %d",
                     given->num_units, DART_LIMIT_UNITS);
  if (given->rank < 0 || given->rank >= given->num_units)
    return DART_FAIL(DART_ERR_INVAL, "the bootstrap's rank is %d, and must be from 0 to %d",
                     given->rank, given->num_units - 1);
  session->all =
      dart_peers_of((dart_transport_t){.rank = given->rank,
                                       .size = given->num_units,
                                       .context = session,
                                       .allgather = allgather,
                                       .broadcast = given->broadcast ? broadcast : NULL});
  return dart_fallback_start(&session->all);
}

static dart_ret_t close_session(session_t *session, dart_ret_t result) {
  free(session->all.fallback);
  return result != DART_OK && session->broadcast_code != 0 ? broadcast_status(session) : result;
}

dart_ret_t dart_live_discover(const dart_bootstrap_t *bootstrap, dart_ret_t so_far,
                              dart_discovery_t *found) {
  session_t session;
  *found = (dart_discovery_t){.reads_choices = true};
  dart_ret_t result = open_session(bootstrap, &session);
  if (result == DART_OK)
    result = dart_discover_among(&session.all, so_far, found);
  if (result == DART_OK)
    result = dart_live_bind_as_chosen(&session.all, found);
  return close_session(&session, result);
}

dart_ret_t dart_job_discover(const dart_bootstrap_t *bootstrap, dart_job_t **job_out) {
  dart_discovery_t found;
  const dart_ret_t result = dart_live_discover(bootstrap, DART_CHECK_POINTER(job_out), &found);
  if (job_out)
    *job_out = found.job;
  return result;
}

dart_ret_t dart_job_bind_units(const dart_job_t *job, const dart_bootstrap_t *bootstrap,
                               dart_bind_policy_t policy, dart_job_t **bound_out) {
  session_t session;
  dart_job_t *bound = NULL;
  dart_ret_t result = open_session(bootstrap, &session);
  if (result == DART_OK) {
    result =
        dart_live_plan_binding(&session.all, DART_CHECK_POINTER(bound_out), job, policy, &bound);
    result = dart_live_apply_binding(&session.all, result, job, &bound);
  }
  if (bound_out && result == DART_OK)
    *bound_out = bound;
  return close_session(&session, result);
}

dart_ret_t dart_job_measure_weights(const dart_job_t *job, const dart_bootstrap_t *team,
                                    dart_kernel_t kernel, int num_threads, double seconds,
                                    double *weights_out, dart_measurement_t *own_out) {
  session_t session;
  dart_ret_t result = open_session(team, &session);
  if (result == DART_OK)
    result =
        dart_live_measure(&session.all, job, kernel, num_threads, seconds, weights_out, own_out);
  return close_session(&session, result);
}

dart_ret_t dart_bootstrap_measure_weights_with(const dart_bootstrap_t *team,
                                               dart_kernel_function_t *kernel, void *context,
                                               double seconds, double *weights_out,
                                               dart_measurement_t *own_out) {
  session_t session;
  dart_ret_t result = open_session(team, &session);
  if (result == DART_OK)
    result = dart_live_measure_with(&session.all, kernel, context, seconds, weights_out, own_out);
  return close_session(&session, result);
}

dart_ret_t dart_bootstrap_adjust_weights(const dart_bootstrap_t *team, double step_seconds,
                                         double damping, double *weights) {
  session_t session;
  dart_ret_t result = open_session(team, &session);
  if (result == DART_OK)
    result = dart_live_adjust(&session.all, step_seconds, damping, weights);
  return close_session(&session, result);
}
