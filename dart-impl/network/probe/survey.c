#include "network/probe/survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  FEWEST_PASSES = 3,
  SPREAD_SAMPLES = 128, /* for each of the hosts that is not paired with all others */
  FEW_SAMPLES = 64      /* up to so many get every pass: noise matters more, and passes are cheap */
};

/* A gap is a ratio of times. It never counts below `least_gap`, and always above `certain_gap`. */
static const double least_gap[DART_NUM_METRICS] = {1.15, 1.5};
static const double certain_gap = 3;

static void record(dart_sample_t *sample, int metric, double seconds) {
  float *times = sample->times[metric];
  float time = (float)fmax(seconds, 1e-15); /* a coarse clock may read 0 */
  for (int32_t i = 0; i <= sample->count && i < DART_MOST_PASSES; i++)
    if (i == sample->count || time < times[i]) {
      const float slower = times[i];
      times[i] = time;
      time = slower;
    }
}

/* A pair's slowest time over its best, ignoring the slowest quarter of its measurements. */
static double spread(const dart_sample_t *sample, int metric) {
  const int32_t count = DART_MIN(sample->count, DART_MOST_PASSES);
  return sample->times[metric][count - 1 - count / 4] / sample->times[metric][0];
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
  sample->is_crowded = timing.is_crowded && (sample->count == 0 || sample->is_crowded);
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

int32_t dart_survey_distance(const dart_survey_t *survey, const dart_sample_t *sample) {
  int32_t gaps = 0;
  for (int metric = 0; metric < DART_NUM_METRICS; metric++)
    for (int32_t gap = 0; gap < survey->bands[metric].num_gaps; gap++)
      gaps += sample->times[metric][0] > survey->bands[metric].thresholds[gap];
  return gaps;
}

static int compare_names(const void *first, const void *second, void *survey) {
  const char *const *names = ((const dart_survey_t *)survey)->prober->names;
  const int32_t a = *(const int32_t *)first;
  const int32_t b = *(const int32_t *)second;
  const int order = names ? strverscmp(names[a], names[b]) : 0;
  return order != 0 ? order : DART_COMPARE(a, b);
}

/* The first host's pairs show every level, unless it is alone on its switch. So add a few more. */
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
    if (spread(sample, metric) > sqrt(least_gap[metric]) || sample->is_crowded)
      return false;
  return true;
}

/* Whole passes spread a pair's measurements over time, so that one disturbance spoils only one. */
static dart_ret_t measure_samples(dart_survey_t *survey) {
  for (int32_t pass = 0; pass < DART_MOST_PASSES; pass++) {
    const bool is_optional = pass >= FEWEST_PASSES;
    int32_t num_steady = 0;
    for (int32_t i = 0; is_optional && i < survey->num_calibrated; i++)
      num_steady += is_steady(&survey->samples[i]);
    const bool is_mostly_steady =
        survey->num_calibrated > FEW_SAMPLES && 2 * num_steady > survey->num_calibrated;
    for (int32_t i = 0; i < survey->num_calibrated; i++) {
      if (is_optional && 2 * survey->report.seconds >= survey->prober->budget_seconds)
        return DART_OK;
      if (!is_optional || !is_mostly_steady || !is_steady(&survey->samples[i]))
        DART_TRY(measure_again(survey, &survey->samples[i]));
    }
  }
  return DART_OK;
}

typedef struct {
  double best, runner_up, spread;
  bool is_crowded;
} point_t;

static int compare_by_time(const void *a, const void *b) {
  return DART_COMPARE(((const point_t *)a)->best, ((const point_t *)b)->best);
}

static int compare_by_spread(const void *a, const void *b) {
  return DART_COMPARE(((const point_t *)a)->spread, ((const point_t *)b)->spread);
}

/* A slow link makes pairs slow every time. Pairs that are slow by chance are erratic. */
static bool are_truly_slow(const point_t *points, int32_t count, double gap) {
  int32_t alike = 0;
  int32_t convincing = 0;
  for (; alike < count && points[alike].best < points[0].best * sqrt(gap); alike++)
    convincing += gap > points[alike].spread * (points[alike].is_crowded ? certain_gap : 1);
  return 2 * convincing > alike;
}

/*
 * A gap counts if each pair below it was that fast twice, no pair above it ever was, and it is
 * wider than both the typical noise and the band below it.
 */
static void find_bands(dart_survey_t *survey, int metric, point_t *points) {
  int32_t count = 0;
  for (int32_t i = 0; i < survey->num_calibrated; i++) {
    const dart_sample_t *sample = &survey->samples[i];
    /* Waiting for a CPU swamps the time of a small message, so those samples are left out. */
    if (metric != DART_BY_LATENCY || !sample->is_crowded)
      points[count++] = (point_t){sample->times[metric][0], sample->times[metric][1],
                                  spread(sample, metric), sample->is_crowded};
  }
  if (count == 0)
    return;
  qsort(points, (size_t)count, sizeof *points, compare_by_spread);
  const double noise = least_gap[metric] * points[count / 2].spread;
  qsort(points, (size_t)count, sizeof *points, compare_by_time);
  dart_bands_t *bands = &survey->bands[metric];
  int32_t first = 0;
  double highest = 0;
  for (int32_t i = 1; i < count && bands->num_gaps < DART_MOST_GAPS; i++) {
    highest = fmax(highest, points[i - 1].runner_up);
    const double gap = points[i].best / highest;
    if (gap <= fmin(certain_gap, fmax(noise, points[i - 1].best / points[first].best)) ||
        !are_truly_slow(points + i, count - i, gap))
      continue;
    bands->middles[bands->num_gaps] = points[(first + i - 1) / 2].best;
    bands->thresholds[bands->num_gaps++] = sqrt(highest * points[i].best);
    first = i;
  }
  bands->middles[bands->num_gaps] = points[(first + count - 1) / 2].best;
}

dart_ret_t dart_survey_calibrate(dart_survey_t *survey) {
  const int32_t count = survey->prober->num_hosts;
  DART_TRY(DART_ARENA_ALLOC(&survey->arena, survey->hosts, count));
  for (int32_t host = 0; host < count; host++)
    survey->hosts[host] = host;
  qsort_r(survey->hosts, (size_t)count, sizeof *survey->hosts, compare_names, survey);
  DART_TRY(choose_samples(survey));
  DART_TRY(measure_samples(survey));
  point_t *points = NULL;
  DART_TRY(DART_ARENA_ALLOC(&survey->arena, points, survey->num_calibrated));
  for (int metric = 0; metric < DART_NUM_METRICS; metric++)
    find_bands(survey, metric, points);
  return DART_OK;
}
