#include "bind/cut.h"

#include <stdlib.h>

#include "base/array.h"

/* A run of spots, and the units that it is for. */
typedef struct {
  int32_t first, count;
  int32_t cores, numa_domains, units;
} stretch_t;

typedef struct {
  const dart_spot_t *spots;
  int32_t num_threads;
  stretch_t *pieces;
  int32_t num_pieces;
} cutter_t;

void dart_bind_order(dart_spot_t *spots, int32_t count) {
  for (int border = DART_BORDER_NUMA; border >= DART_BORDER_LAYOUT; border--)
    dart_spots_sort(spots, count, (dart_border_t)border);
}

/* Each NUMA domain, or else each side, gets a unit. Each further one goes where it gets most. */
static void apportion(stretch_t whole, stretch_t *sides, int32_t num_sides) {
  const bool lacks_cores = whole.units > whole.cores;
  const bool fills_numa = whole.units >= whole.numa_domains;
  int32_t left = whole.units;
  for (int32_t i = 0; i < num_sides; i++) {
    sides[i].units = lacks_cores ? sides[i].cores : fills_numa ? sides[i].numa_domains : 1;
    left -= sides[i].units;
  }
  for (; left > 0; left--) {
    stretch_t *best = sides;
    for (stretch_t *side = sides + 1; side < sides + num_sides; side++) {
      const int64_t size = lacks_cores ? side->count : side->cores;
      const int64_t best_size = lacks_cores ? best->count : best->cores;
      if (size * (best->units + 1) > best_size * (side->units + 1))
        best = side;
    }
    best->units++;
  }
}

/* Joins neighbours into one side a unit, as evenly as their sizes allow. */
static void join(stretch_t whole, stretch_t *sides, int32_t num_sides) {
  int32_t cores_left = whole.cores;
  for (int32_t unit = 0, next = 0; unit < whole.units; unit++) {
    const int32_t units_left = whole.units - unit;
    stretch_t joined = sides[next++];
    /* A side joins if no more than half of it lies past the even share. */
    while (num_sides - next >= units_left &&
           (2 * (int64_t)joined.cores + sides[next].cores) * units_left <=
               2 * (int64_t)cores_left) {
      joined.count += sides[next].count;
      joined.cores += sides[next++].cores;
    }
    joined.units = 1;
    cores_left -= joined.cores;
    sides[unit] = joined;
  }
}

/* The slowest unit sets a job's pace, so a cache of its own is not worth many cores. */
static bool costs_too_much(const cutter_t *cutter, stretch_t whole, const stretch_t *sides,
                           int32_t num_sides) {
  const int32_t even = whole.cores / whole.units;
  int32_t least = even;
  for (int32_t i = 0; i < num_sides; i++)
    least = DART_MIN(least, sides[i].cores / sides[i].units);
  return 4 * least < 3 * even || (least < cutter->num_threads && cutter->num_threads <= even);
}

static dart_ret_t cut(cutter_t *cutter, stretch_t whole, dart_border_t border) {
  if (whole.units == 1 || whole.count == 1) {
    for (int32_t unit = 0; unit < whole.units; unit++)
      cutter->pieces[cutter->num_pieces++] = whole;
    return DART_OK;
  }
  const dart_spot_t *spots = cutter->spots + whole.first;
  int32_t num_sides = dart_spots_count_runs(spots, whole.count, border);
  stretch_t *sides = DART_NEW(stretch_t, num_sides);
  if (!sides)
    return DART_ERR_NOMEM;
  whole.numa_domains = 0;
  whole.cores = 0; /* within one core, each of its CPUs counts as one */
  for (int32_t i = 0, first = 0; i < num_sides; i++) {
    const int32_t count = dart_spots_run_end(spots, whole.count, first, border) - first;
    sides[i] = (stretch_t){whole.first + first, count,
                           dart_spots_count_runs(spots + first, count, DART_BORDER_CORE),
                           dart_spots_count_runs(spots + first, count, DART_BORDER_NUMA), 0};
    whole.numa_domains += sides[i].numa_domains;
    whole.cores += sides[i].cores;
    first += count;
  }
  if (whole.units >= num_sides) {
    apportion(whole, sides, num_sides);
  } else {
    join(whole, sides, num_sides);
    num_sides = whole.units;
  }
  const bool is_cache = border >= DART_BORDER_LAST_CACHE && border < DART_BORDER_CORE;
  if (is_cache && costs_too_much(cutter, whole, sides, num_sides)) {
    sides[0] = whole;
    num_sides = 1;
  }
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < num_sides && result == DART_OK; i++)
    result = cut(cutter, sides[i], border + 1);
  free(sides);
  return result;
}

static dart_ret_t hand_out(const cutter_t *cutter, dart_bind_policy_t policy, dart_spot_t *order,
                           dart_arena_t *arena, dart_cpulist_t *pieces) {
  for (int32_t i = 0; i < cutter->num_pieces; i++) {
    order[i] = cutter->spots[cutter->pieces[i].first];
    order[i].item = i;
  }
  static const dart_border_t turns[] = {DART_BORDER_CORE, DART_BORDER_LAST_CACHE,
                                        DART_BORDER_PACKAGE, DART_BORDER_NUMA};
  for (size_t i = 0; policy == DART_BIND_SPREAD && i < DART_COUNT_OF(turns); i++)
    dart_spots_deal(order, cutter->num_pieces, turns[i]);
  dart_cpuset_t cpus = {0};
  for (int32_t i = 0; i < cutter->num_pieces; i++) {
    const stretch_t piece = cutter->pieces[order[i].item];
    dart_cpuset_clear(&cpus);
    for (int32_t spot = piece.first; spot < piece.first + piece.count; spot++)
      dart_cpuset_add(&cpus, cutter->spots[spot].within[DART_BORDER_CPU]);
    DART_TRY(dart_cpulist_from_set(arena, &cpus, &pieces[i]));
  }
  return DART_OK;
}

dart_ret_t dart_bind_cut(const dart_spot_t *spots, int32_t count, int32_t num_units,
                         int32_t num_threads, dart_bind_policy_t policy, dart_arena_t *arena,
                         dart_cpulist_t *pieces) {
  cutter_t cutter = {spots, num_threads, DART_NEW(stretch_t, num_units), 0};
  dart_spot_t *order = DART_NEW(dart_spot_t, num_units);
  dart_ret_t result =
      cutter.pieces && order
          ? cut(&cutter, (stretch_t){.count = count, .units = num_units}, DART_BORDER_LAYOUT)
          : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = hand_out(&cutter, policy, order, arena, pieces);
  free(cutter.pieces);
  free(order);
  return result;
}
