#include <stdlib.h>

#include "network/probe/survey.h"

static dart_ret_t find_shape(dart_survey_t *survey, dart_network_t **network) {
  /* One pair has nothing to be compared with. */
  if (survey->prober->num_hosts <= 2)
    return DART_OK;
  DART_TRY(dart_survey_calibrate(survey));
  const int32_t gaps = survey->bands[DART_BY_LATENCY].num_gaps;
  const dart_ret_t result = gaps > 0 ? dart_survey_as_grid(survey, network) : DART_ERR_NOTFOUND;
  if (result != DART_ERR_NOTFOUND)
    return result;
  return gaps + survey->bands[DART_BY_THROUGHPUT].num_gaps > 0
             ? dart_survey_as_tree(survey, network)
             : DART_OK;
}

dart_ret_t dart_probe_network(const dart_prober_t *prober, dart_network_t **network,
                              dart_probe_report_t *report) {
  *network = NULL;
  dart_survey_t survey = {.prober = prober, .report = {.num_nodes = prober->num_hosts}};
  dart_ret_t result = find_shape(&survey, network);
  if (!*network && (result == DART_OK || result == DART_PENDING)) {
    survey.report.num_placed = result == DART_OK ? prober->num_hosts : 0;
    result = dart_network_new(DART_NETWORK_FLAT, "probe", prober->num_hosts, network);
  }
  *report = survey.report;
  free(survey.samples);
  dart_intern_release(&survey.pairs);
  dart_arena_release(&survey.arena);
  return result;
}
