/* The measurements of one probe, and the bands (clusters of similar times) that they form. */
#ifndef DART_NETWORK_PROBE_SURVEY_H
#define DART_NETWORK_PROBE_SURVEY_H

#include "network/probe/probe.h"

enum {
  DART_BY_LATENCY,
  DART_BY_THROUGHPUT,
  DART_NUM_METRICS,
  DART_MOST_GAPS = (DART_LIMIT_SWITCH_LEVELS - 1) / DART_NUM_METRICS,
  DART_MOST_PASSES = 8
};

/* Noise only ever slows a message down, so the best time is the true one. */
typedef struct {
  int32_t a, b, count;
  bool is_crowded; /* in every measurement: its times may be the scheduler's, not the network's */
  float times[DART_NUM_METRICS][DART_MOST_PASSES]; /* the best ones, ascending */
} dart_sample_t;

typedef struct {
  int32_t num_gaps;
  double thresholds[DART_MOST_GAPS]; /* ascending, each within a gap */
  double middles[DART_MOST_GAPS + 1];
} dart_bands_t;

/* Start it as {.prober}. Calls that measure return DART_PENDING once the time is up. */
typedef struct {
  const dart_prober_t *prober;
  dart_probe_report_t report;
  int32_t *hosts; /* in the order of their names */
  dart_intern_t pairs;
  dart_sample_t *samples; /* one for each of `pairs` */
  int32_t sample_capacity;
  int32_t num_calibrated; /* the first samples, which the bands come from */
  dart_bands_t bands[DART_NUM_METRICS];
  dart_arena_t arena; /* for all steps of the probe */
} dart_survey_t;

/* Measures O(n) pairs several times, and finds the bands. */
dart_ret_t dart_survey_calibrate(dart_survey_t *survey);

/* The sample of two different hosts, once it holds `count` measurements or more. */
dart_ret_t dart_survey_measure(dart_survey_t *survey, int32_t a, int32_t b, int32_t count,
                               dart_sample_t *sample);

/* How many gaps between bands, of either metric, lie below a sample: 0 for the nearest pairs. */
int32_t dart_survey_distance(const dart_survey_t *survey, const dart_sample_t *sample);

/* DART_ERR_NOTFOUND if the measurements fit no grid. */
dart_ret_t dart_survey_as_grid(dart_survey_t *survey, dart_network_t **network);

/* Leaves `network` NULL if they fit no tree. */
dart_ret_t dart_survey_as_tree(dart_survey_t *survey, dart_network_t **network);

#endif
