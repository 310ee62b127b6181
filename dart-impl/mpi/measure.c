/* Weights from timing all of a team's units at once. */
#include "mpi/runtime.h"

static dart_ret_t find_peers(dart_team_t team, dart_peer_set_t *peers) {
  dart_team_state_t *state = NULL;
  DART_TRY(dart_team_find_live(team, &state));
  *peers = dart_mpi_peers(state->comm);
  return DART_OK;
}

dart_ret_t dart_measure_weights(dart_team_t team, dart_kernel_t kernel, int num_threads,
                                double seconds, double *weights_out, dart_measurement_t *own_out) {
  dart_peer_set_t peers;
  DART_TRY(find_peers(team, &peers));
  return dart_live_measure(&peers, dart_runtime.job, kernel, num_threads, seconds, weights_out,
                           own_out);
}

dart_ret_t dart_measure_weights_with(dart_team_t team, dart_kernel_function_t *kernel,
                                     void *context, double seconds, double *weights_out,
                                     dart_measurement_t *own_out) {
  dart_peer_set_t peers;
  DART_TRY(find_peers(team, &peers));
  return dart_live_measure_with(&peers, kernel, context, seconds, weights_out, own_out);
}

dart_ret_t dart_team_adjust_weights(dart_team_t team, double step_seconds, double damping,
                                    double *weights) {
  dart_peer_set_t peers;
  DART_TRY(find_peers(team, &peers));
  return dart_live_adjust(&peers, step_seconds, damping, weights);
}
