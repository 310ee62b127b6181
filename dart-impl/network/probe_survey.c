#include "network/probe_survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  FEWEST_PASSES = 3,
  MOST_PASSES = 8,
  SPREAD_SAMPLES = 128, /* in each of the rows that are not measured in full */
  FEW_SAMPLES = 64      /* so few that chance could order them, and that passes cost little */
};

/* A gap is a ratio of times. It must pass the least, and counts whatever the noise at the most. */
static const double least_gap[DART_NUM_METRICS] = {1.15, 1.5};
static const double certain_gap = 3;

static void record(dart_sample_t *sample, int metric, double time) {
  time = fmax(time, 1e-15); /* a coarse clock may read 0 */
  if (sample->count == 0) {
    sample->best[metric] = sample->worst[metric] = time;
    sample->runner_up[metric] = INFINITY;
    return;
  }
  sample->runner_up[metric] = fmin(sample->runner_up[metric], fmax(sample->best[metric], time));
  sample->best[metric] = fmin(sample->best[metric], time);
  sample->worst[metric] = fmax(sample->worst[metric], time);
}

static dart_ret_t find_sample(dart_survey_t *survey, int32_t a, int32_t b, dart_sample_t **sample) {
  const int32_t key[] = {DART_MIN(a, b), DART_MAX(a, b)};
  const int32_t known = survey->pairs.count;
  int32_t number = 0;
  DART_TRY(DART_RESERVE(survey->samples, survey->sample_capacity, known + 1));
  survey->samples[known] = (dart_sample_t){.a = a, .b = b};
  DART_TRY(dart_intern_add(&survey->pairs, key, sizeof key, &number));
  *sample = &survey->samples[number];
  return DART_OK;
}

static dart_ret_t measure_again(dart_survey_t *survey, dart_sample_t *sample) {
  const dart_prober_t *prober = survey->prober;
  if (survey->report.seconds >= prober->budget_seconds)
    return DART_PENDING;
  dart_timing_t timing = {0};
  DART_TRY(prober->measure(prober->context, sample->a, sample->b, &timing));
  record(sample, DART_BY_LATENCY, timing.latency);
  record(sample, DART_BY_THROUGHPUT, timing.byte_time);
  survey->report.num_pairs += sample->count++ == 0;
  survey->report.seconds += timing.elapsed;
  if (prober->on_progress)
    prober->on_progress(prober->context, &survey->report);
  return DART_OK;
}

dart_ret_t dart_survey_measure(dart_survey_t *survey, int32_t a, int32_t b, int32_t count,
                               dart_sample_t *sample) {
  dart_sample_t *kept = NULL;
  DART_TRY(find_sample(survey, a, b, &kept));
  while (kept->count < count)
    DART_TRY(measure_again(survey, kept));
  *sample = *kept;
  return DART_OK;
}

int32_t dart_survey_remoteness(const dart_survey_t *survey, const dart_sample_t *sample) {
  int32_t gaps = 0;
  for (int metric = 0; metric < DART_NUM_METRICS; metric++)
    for (int32_t gap = 0; gap < survey->bands[metric].num_gaps; gap++)
      gaps += sample->best[metric] > survey->bands[metric].thresholds[gap];
  return gaps;
}

typedef struct {
  const char *name;
  int32_t host;
} named_host_t;

static int compare_names(const void *a, const void *b) {
  const named_host_t *first = a;
  const named_host_t *second = b;
  const int order = strverscmp(first->name, second->name);
  return order != 0 ? order : DART_COMPARE(first->host, second->host);
}

static dart_ret_t order_hosts(dart_survey_t *survey) {
  const dart_prober_t *prober = survey->prober;
  survey->hosts = DART_NEW(int32_t, prober->num_hosts);
  named_host_t *named = survey->hosts ? DART_NEW(named_host_t, prober->num_hosts) : NULL;
  if (!named)
    return DART_ERR_NOMEM;
  for (int32_t host = 0; host < prober->num_hosts; host++)
    named[host] = (named_host_t){prober->names ? prober->names[host] : "", host};
  qsort(named, (size_t)prober->num_hosts, sizeof *named, compare_names);
  for (int32_t i = 0; i < prober->num_hosts; i++)
    survey->hosts[i] = named[i].host;
  free(named);
  return DART_OK;
}

/* The first host's row shows every level, unless that host is alone on its switch. */
static dart_ret_t choose_samples(dart_survey_t *survey) {
  const int32_t count = survey->prober->num_hosts;
  const int32_t *hosts = survey->hosts;
  const int32_t stride = (count + SPREAD_SAMPLES - 1) / SPREAD_SAMPLES;
  dart_sample_t *sample = NULL;
  for (int32_t i = 1; i < count; i++)
    DART_TRY(find_sample(survey, hosts[0], hosts[i], &sample));
  for (int32_t i = 1; i < count; i += stride) {
    DART_TRY(find_sample(survey, hosts[i - 1], hosts[i], &sample));
    if (i != count / 2)
      DART_TRY(find_sample(survey, hosts[count / 2], hosts[i], &sample));
    if (i != count - 1)
      DART_TRY(find_sample(survey, hosts[count - 1], hosts[i], &sample));
  }
  survey->num_calibrated = survey->pairs.count;
  return DART_OK;
}

static bool is_steady(const dart_sample_t *sample) {
  for (int metric = 0; metric < DART_NUM_METRICS; metric++)
    if (sample->worst[metric] > sample->best[metric] * sqrt(least_gap[metric]))
      return false;
  return true;
}

/* Whole passes spread a pair's measurements over time, so that one disturbance spoils only one. */
static dart_ret_t measure_samples(dart_survey_t *survey) {
  for (int32_t pass = 0; pass < MOST_PASSES; pass++) {
    const bool is_optional = pass >= FEWEST_PASSES;
    int32_t num_steady = 0;
    for (int32_t i = 0; is_optional && i < survey->num_calibrated; i++)
      num_steady += is_steady(&survey->samples[i]);
    const bool is_calm =
        survey->num_calibrated > FEW_SAMPLES && 2 * num_steady > survey->num_calibrated;
    for (int32_t i = 0; i < survey->num_calibrated; i++) {
      if (is_optional && 2 * survey->report.seconds >= survey->prober->budget_seconds)
        return DART_OK;
      if (!is_optional || !is_calm || !is_steady(&survey->samples[i]))
        DART_TRY(measure_again(survey, &survey->samples[i]));
    }
  }
  return DART_OK;
}

typedef struct {
  double low, high;
} span_t;

static int compare_spans(const void *a, const void *b) {
  return DART_COMPARE(((const span_t *)a)->low, ((const span_t *)b)->low);
}

/* How much slower than its best a typical pair has been. */
static double typical_noise(const dart_survey_t *survey, int metric, span_t *spans) {
  for (int32_t i = 0; i < survey->num_calibrated; i++)
    spans[i].low = survey->samples[i].worst[metric] / survey->samples[i].best[metric];
  qsort(spans, (size_t)survey->num_calibrated, sizeof *spans, compare_spans);
  return spans[survey->num_calibrated / 2].low;
}

/*
 * A gap is repeated if each pair below it was there twice, and no pair above it ever was. It is
 * clear if it is wider than the noise, and than the band below it.
 */
static void find_bands(dart_survey_t *survey, int metric, span_t *spans) {
  const int32_t count = survey->num_calibrated;
  const double noise = fmax(least_gap[metric], typical_noise(survey, metric, spans));
  for (int32_t i = 0; i < count; i++)
    spans[i] = (span_t){survey->samples[i].best[metric], survey->samples[i].runner_up[metric]};
  qsort(spans, (size_t)count, sizeof *spans, compare_spans);
  dart_bands_t *bands = &survey->bands[metric];
  int32_t first = 0;
  double highest = 0;
  for (int32_t i = 0; i + 1 < count && bands->num_gaps < DART_MOST_GAPS; i++) {
    highest = fmax(highest, spans[i].high);
    const double needed = fmin(certain_gap, fmax(noise, spans[i].low / spans[first].low));
    if (spans[i + 1].low <= highest * needed)
      continue;
    bands->middles[bands->num_gaps] = spans[(first + i) / 2].low;
    bands->thresholds[bands->num_gaps++] = sqrt(highest * spans[i + 1].low);
    first = i + 1;
  }
  bands->middles[bands->num_gaps] = spans[(first + count - 1) / 2].low;
}

dart_ret_t dart_survey_calibrate(dart_survey_t *survey) {
  DART_TRY(order_hosts(survey));
  DART_TRY(choose_samples(survey));
  DART_TRY(measure_samples(survey));
  span_t *spans = DART_NEW(span_t, survey->num_calibrated);
  if (!spans)
    return DART_ERR_NOMEM;
  for (int metric = 0; metric < DART_NUM_METRICS; metric++)
    find_bands(survey, metric, spans);
  free(spans);
  return DART_OK;
}

void dart_survey_release(dart_survey_t *survey) {
  free(survey->hosts);
  free(survey->samples);
  dart_intern_release(&survey->pairs);
}
