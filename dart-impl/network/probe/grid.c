/*
 * A torus or mesh from measurements, where latency grows by a fixed step per hop. The origin's
 * neighbours give the axes. A host's distances from a few landmarks on an axis give its coordinate,
 * since the other axes add the same amount to each. That takes O(n) pairs per axis.
 */
#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "network/probe/survey.h"
#include "network/wiring.h"

enum {
  MOST_NEIGHBORS = 2 * DART_LIMIT_NETWORK_DIMS,
  FEWEST_HOSTS = 5, /* with fewer, any slow pair or two would make a line or a square */
  REPEATS = 2
};

typedef struct {
  int32_t size;
  bool wraps;
  int32_t *coordinates; /* of each host */
} axis_t;

/* Each step returns DART_ERR_NOTFOUND if it finds that the network is not a grid. */
typedef struct {
  dart_survey_t *survey;
  int32_t count, origin;
  int32_t *from_origin;
  int32_t num_neighbors, neighbors[MOST_NEIGHBORS];
  int32_t *from_neighbor[MOST_NEIGHBORS];
  axis_t axes[MOST_NEIGHBORS];
  int32_t num_axes;
} grid_search_t;

static int32_t hops_of(const dart_survey_t *survey, const dart_sample_t *sample) {
  const double *middles = survey->bands[DART_BY_LATENCY].middles;
  const double steps = (sample->times[DART_BY_LATENCY][0] - middles[0]) / (middles[1] - middles[0]);
  return 1 + (int32_t)lround(fmin(fmax(steps, 0), DART_LIMIT_HOSTS));
}

static dart_ret_t measure_hops(const grid_search_t *search, int32_t a, int32_t b, int32_t *hops) {
  *hops = 0;
  if (a == b)
    return DART_OK;
  dart_sample_t sample;
  DART_TRY(dart_survey_measure(search->survey, a, b, REPEATS, &sample));
  *hops = hops_of(search->survey, &sample);
  return DART_OK;
}

static dart_ret_t measure_row(grid_search_t *search, int32_t from, int32_t **row) {
  DART_TRY(DART_ARENA_ALLOC(&search->survey->arena, *row, search->count));
  for (int32_t host = 0; host < search->count; host++)
    DART_TRY(measure_hops(search, from, host, &(*row)[host]));
  return DART_OK;
}

static dart_ret_t find_neighbors(grid_search_t *search) {
  DART_TRY(measure_row(search, search->origin, &search->from_origin));
  for (int32_t host = 0; host < search->count; host++) {
    if (search->from_origin[host] != 1)
      continue;
    if (search->num_neighbors == MOST_NEIGHBORS)
      return DART_ERR_NOTFOUND;
    search->neighbors[search->num_neighbors++] = host;
  }
  /* Mutually adjacent neighbours mean a switch, so give up before measuring any more. */
  int32_t adjacent = 0;
  for (int32_t i = 1; i < search->num_neighbors; i++) {
    int32_t hops = 0;
    DART_TRY(measure_hops(search, search->neighbors[0], search->neighbors[i], &hops));
    adjacent += hops == 1;
  }
  if (search->num_neighbors == 0 || adjacent > 1)
    return DART_ERR_NOTFOUND;
  for (int32_t i = 0; i < search->num_neighbors; i++)
    DART_TRY(measure_row(search, search->neighbors[i], &search->from_neighbor[i]));
  return DART_OK;
}

/* Neighbours on different axes close a square with the origin. */
static bool share_an_axis(const grid_search_t *search, int32_t i, int32_t j) {
  for (int32_t host = 0; host < search->count; host++)
    if (search->from_origin[host] == 2 && search->from_neighbor[i][host] == 1 &&
        search->from_neighbor[j][host] == 1)
      return false;
  return true;
}

/* A step along any other axis leads away from the hosts on this one. `down` may be -1. */
static bool is_on_axis(const grid_search_t *search, int32_t up, int32_t down, int32_t host) {
  for (int32_t i = 0; i < search->num_neighbors; i++)
    if (i != up && i != down && search->from_neighbor[i][host] <= search->from_origin[host])
      return false;
  return true;
}

/* Puts the hosts of the axis through the origin in order. */
static dart_ret_t trace_line(grid_search_t *search, int32_t up, int32_t down, int32_t *line,
                             int32_t *size) {
  const int32_t *distances = search->from_origin;
  const int32_t *from_up = search->from_neighbor[up];
  int32_t below = 0;
  *size = 0;
  for (int32_t host = 0; host < search->count; host++)
    if (is_on_axis(search, up, down, host)) {
      line[(*size)++] = -1;
      below += distances[host] > 0 && from_up[host] >= distances[host];
    }
  for (int32_t host = 0; host < search->count; host++) {
    if (!is_on_axis(search, up, down, host))
      continue;
    const int32_t at = below + (from_up[host] < distances[host] ? 1 : -1) * distances[host];
    if (at < 0 || at >= *size || line[at] >= 0)
      return DART_ERR_NOTFOUND;
    line[at] = host;
  }
  return *size > 1 ? DART_OK : DART_ERR_NOTFOUND;
}

static int32_t apart(const axis_t *axis, int32_t a, int32_t b) {
  return axis->wraps ? DART_MIN(abs(a - b), axis->size - abs(a - b)) : abs(a - b);
}

/* The ends of a line tell its hosts apart. A ring needs a third landmark for the direction. */
static dart_ret_t find_coordinates(grid_search_t *search, const int32_t *line, axis_t *axis) {
  const int32_t far = axis->wraps ? axis->size / 2 : axis->size - 1;
  const int32_t landmarks[] = {0, far, axis->wraps ? axis->size - 1 : 0};
  int32_t *rows[DART_COUNT_OF(landmarks)] = {NULL};
  for (size_t i = 0; i < DART_COUNT_OF(landmarks); i++)
    DART_TRY(measure_row(search, line[landmarks[i]], &rows[i]));
  for (int32_t host = 0; host < search->count; host++) {
    int32_t at = 0;
    for (; at < axis->size; at++) {
      const int32_t elsewhere = rows[0][host] - apart(axis, at, 0);
      if (rows[1][host] - apart(axis, at, landmarks[1]) == elsewhere &&
          rows[2][host] - apart(axis, at, landmarks[2]) == elsewhere)
        break;
    }
    if (at == axis->size)
      return DART_ERR_NOTFOUND;
    axis->coordinates[host] = at;
  }
  return DART_OK;
}

static dart_ret_t add_axis(grid_search_t *search, int32_t up, int32_t down) {
  axis_t *axis = &search->axes[search->num_axes++];
  int32_t *line = NULL;
  DART_TRY(DART_ARENA_ALLOC(&search->survey->arena, line, search->count));
  DART_TRY(DART_ARENA_ALLOC(&search->survey->arena, axis->coordinates, search->count));
  DART_TRY(trace_line(search, up, down, line, &axis->size));
  int32_t between_ends = 0;
  DART_TRY(measure_hops(search, line[0], line[axis->size - 1], &between_ends));
  axis->wraps = axis->size > 2 && between_ends == 1;
  return find_coordinates(search, line, axis);
}

static dart_ret_t find_axes(grid_search_t *search) {
  bool is_taken[MOST_NEIGHBORS] = {false};
  for (int32_t up = 0; up < search->num_neighbors; up++) {
    if (is_taken[up])
      continue;
    int32_t down = search->num_neighbors - 1;
    while (down > up && (is_taken[down] || !share_an_axis(search, up, down)))
      down--;
    is_taken[down] = true;
    DART_TRY(add_axis(search, up, down > up ? down : -1));
  }
  return DART_OK;
}

/* A ring of four is a square, so it shows as two axes of two. Put those together again. */
static void join_squares(grid_search_t *search) {
  axis_t *half = NULL;
  int32_t kept = 0;
  for (int32_t i = 0; i < search->num_axes; i++) {
    const axis_t axis = search->axes[i];
    if (axis.size == 2 && half) {
      for (int32_t host = 0; host < search->count; host++)
        half->coordinates[host] =
            2 * axis.coordinates[host] + (half->coordinates[host] ^ axis.coordinates[host]);
      half->size = 4;
      half->wraps = true;
      half = NULL;
      continue;
    }
    half = axis.size == 2 ? &search->axes[kept] : half;
    search->axes[kept++] = axis;
  }
  search->num_axes = kept;
}

static dart_ret_t make_grid(grid_search_t *search, dart_network_t **network) {
  dart_grid_t grid = {.num_dims = search->num_axes};
  int64_t num_positions = 1;
  for (int32_t i = 0; i < grid.num_dims; i++) {
    num_positions *= search->axes[i].size;
    if (i == DART_LIMIT_NETWORK_DIMS || num_positions > search->count)
      return DART_ERR_NOTFOUND;
    grid.dims[i] = search->axes[i].size;
    grid.wraps[i] = search->axes[i].wraps;
  }
  int32_t *positions = DART_ARENA_NEW(&search->survey->arena, int32_t, search->count);
  bool *is_filled = DART_ARENA_NEW(&search->survey->arena, bool, search->count);
  if (!positions || !is_filled)
    return DART_ERR_NOMEM;
  for (int32_t host = 0; host < search->count; host++) {
    for (int32_t i = 0; i < grid.num_dims; i++)
      positions[host] = positions[host] * grid.dims[i] + search->axes[i].coordinates[host];
    if (is_filled[positions[host]])
      return DART_ERR_NOTFOUND;
    is_filled[positions[host]] = true;
  }
  return dart_network_new_grid("probe", &grid, search->count, positions, network);
}

static bool explains_samples(const dart_survey_t *survey, const dart_network_t *network) {
  int32_t differing = 0;
  for (int32_t i = 0; i < survey->pairs.count; i++) {
    const dart_sample_t *sample = &survey->samples[i];
    differing +=
        hops_of(survey, sample) != dart_network_hops_between(network, sample->a, sample->b);
  }
  return differing <= survey->pairs.count / 50;
}

dart_ret_t dart_survey_as_grid(dart_survey_t *survey, dart_network_t **network) {
  grid_search_t search = {survey, .count = survey->prober->num_hosts, .origin = survey->hosts[0]};
  if (search.count < FEWEST_HOSTS)
    return DART_ERR_NOTFOUND;
  DART_TRY(find_neighbors(&search));
  DART_TRY(find_axes(&search));
  join_squares(&search);
  DART_TRY(make_grid(&search, network));
  if (!explains_samples(survey, *network))
    return dart_network_keep_if(DART_ERR_NOTFOUND, network);
  survey->report.num_placed = search.count;
  return DART_OK;
}
