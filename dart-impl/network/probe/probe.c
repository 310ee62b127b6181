#include "network/probe/survey.h"

static dart_ret_t find_shape(dart_survey_t *survey, dart_network_t **network) {
  /* One pair has nothing to be compared with. */
  if (survey->prober->num_hosts <= 2)
    return DART_OK;
  DART_TRY(dart_survey_calibrate(survey));
  if (survey->bands[DART_BY_LATENCY].num_gaps > 0)
    DART_TRY(dart_survey_as_grid(survey, network));
  if (!*network &&
      survey->bands[DART_BY_LATENCY].num_gaps + survey->bands[DART_BY_THROUGHPUT].num_gaps > 0)
    DART_TRY(dart_survey_as_tree(survey, network));
  return DART_OK;
}

dart_ret_t dart_probe_network(const dart_prober_t *prober, dart_network_t **network,
                              dart_probe_report_t *report) {
  *network = NULL;
  dart_survey_t survey = {.prober = prober, .report = {.num_nodes = prober->num_hosts}};
  dart_ret_t result = find_shape(&survey, network);
  if (!*network && (result == DART_OK || result == DART_PENDING)) {
    survey.report.num_placed = result == DART_OK ? prober->num_hosts : 0;
    result = dart_network_new_flat("probe", prober->num_hosts, network);
  }
  *report = survey.report;
  dart_survey_release(&survey);
  return result;
}
