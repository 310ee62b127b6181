#include "job/unit_map.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/limits.h"

enum {
  FEW_RUNS = 8 /* up to this many are searched linearly, with no links stored */
};

/* Takes over `starts`. */
static dart_ret_t index_intervals(dart_intervals_t *intervals, int32_t *starts, int32_t count) {
  const int32_t total = starts[count];
  *intervals = (dart_intervals_t){.starts = starts};
  while (total >> intervals->shift > count)
    intervals->shift++;
  const int32_t entries = (total >> intervals->shift) + 2;
  DART_TRY(DART_ALLOC(intervals->directory, entries));
  for (int32_t entry = 0, interval = 0; entry < entries; entry++) {
    while (interval + 1 < count && starts[interval + 1] <= (int64_t)entry << intervals->shift)
      interval++;
    intervals->directory[entry] = interval;
  }
  return DART_OK;
}

static inline int32_t find_interval(const dart_intervals_t *intervals, int32_t number) {
  const int32_t *entry = &intervals->directory[number >> intervals->shift];
  /* The usual case of one or two candidates needs no unpredictable branch. */
  int32_t low = entry[0] + (intervals->starts[entry[0] + 1] <= number);
  if (entry[1] - entry[0] < 2)
    return low;
  for (int32_t high = entry[1]; low < high;) {
    const int32_t middle = (low + high + 1) >> 1;
    if (intervals->starts[middle] <= number)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

static inline dart_place_t place_in_run(const dart_run_t *run, int32_t unit) {
  const int32_t blocks = (unit - run->first_unit) / run->block;
  const int32_t in_block = (unit - run->first_unit) % run->block;
  return (dart_place_t){run->first_host + blocks % run->num_hosts,
                        run->first_binding + blocks / run->num_hosts * run->block + in_block};
}

dart_place_t dart_unit_map_locate(const dart_unit_map_t *map, int32_t unit) {
  if (!map->binding_of_unit)
    return place_in_run(&map->runs[find_interval(&map->intervals, unit)], unit);
  const int32_t index = map->binding_of_unit[unit];
  const int32_t host = find_interval(&map->intervals, index);
  return (dart_place_t){host, index - map->intervals.starts[host]};
}

/* Of the runs that cover the host, the last that starts at or before the binding. */
static const dart_run_t *run_at(const dart_unit_map_t *map, dart_place_t place) {
  if (!map->links) {
    const dart_run_t *found = NULL;
    DART_EACH(const dart_run_t, run, map->runs, map->num_runs)
      if (place.host >= run->first_host && place.host < run->first_host + run->num_hosts &&
          run->first_binding <= place.binding &&
          (!found || run->first_binding > found->first_binding))
        found = run;
    return found ? found : map->runs;
  }
  int32_t low = map->first_link[place.host];
  for (int32_t high = map->first_link[place.host + 1] - 1; low < high;) {
    const int32_t middle = (low + high + 1) >> 1;
    if (map->runs[map->links[middle]].first_binding <= place.binding)
      low = middle;
    else
      high = middle - 1;
  }
  return &map->runs[map->links[low]];
}

int32_t dart_unit_map_unit_at(const dart_unit_map_t *map, dart_place_t place) {
  if (map->unit_of_binding)
    return map->unit_of_binding[map->intervals.starts[place.host] + place.binding];
  const dart_run_t *run = run_at(map, place);
  const int32_t offset = place.binding - run->first_binding;
  const int32_t blocks = offset / run->block * run->num_hosts + place.host - run->first_host;
  return run->first_unit + blocks * run->block + offset % run->block;
}

static dart_ret_t init_tables(dart_unit_map_t *map, int32_t *first_binding,
                              int32_t *unit_of_binding) {
  map->unit_of_binding = unit_of_binding;
  DART_TRY(index_intervals(&map->intervals, first_binding, map->num_hosts));
  DART_TRY(DART_ALLOC(map->binding_of_unit, map->num_units));
  for (int32_t index = 0; index < map->num_units; index++)
    map->binding_of_unit[unit_of_binding[index]] = index;
  return DART_OK;
}

static int compare_links(const void *left, const void *right, void *runs) {
  const dart_run_t *all = runs;
  return DART_COMPARE(all[*(const int32_t *)left].first_binding,
                      all[*(const int32_t *)right].first_binding);
}

/* Builds both directions of lookup from `runs`. */
static dart_ret_t index_runs(dart_unit_map_t *map) {
  int32_t *starts = NULL;
  DART_TRY(DART_ALLOC(starts, map->num_runs + 1));
  for (int32_t run = 0; run < map->num_runs; run++)
    starts[run + 1] = starts[run] + map->runs[run].count;
  DART_TRY(index_intervals(&map->intervals, starts, map->num_runs));
  if (map->num_runs <= FEW_RUNS)
    return DART_OK;

  /* A counting sort. The counts are offset by two, so that `first` ends up holding the starts. */
  int32_t *first = map->first_link = DART_NEW(int32_t, map->num_hosts + 2);
  if (!first)
    return DART_ERR_NOMEM;
  for (int32_t run = 0; run < map->num_runs; run++)
    for (int32_t i = 0; i < map->runs[run].num_hosts; i++)
      first[map->runs[run].first_host + i + 2]++;
  for (int32_t host = 0; host < map->num_hosts; host++)
    first[host + 2] += first[host + 1];
  DART_TRY(DART_ALLOC(map->links, first[map->num_hosts + 1]));
  for (int32_t run = 0; run < map->num_runs; run++)
    for (int32_t i = 0; i < map->runs[run].num_hosts; i++)
      map->links[first[map->runs[run].first_host + i + 1]++] = run;
  for (int32_t host = 0; host < map->num_hosts; host++)
    if (first[host + 1] - first[host] > 1)
      qsort_r(map->links + first[host], (size_t)(first[host + 1] - first[host]), sizeof(int32_t),
              compare_links, map->runs);
  return DART_OK;
}

static bool is_at(const dart_unit_map_t *tables, int32_t unit, dart_place_t place) {
  const int32_t *first_binding = tables->intervals.starts;
  return unit < tables->num_units && place.host < tables->num_hosts &&
         place.binding < first_binding[place.host + 1] - first_binding[place.host] &&
         tables->binding_of_unit[unit] == first_binding[place.host] + place.binding;
}

static dart_run_t longest_run(const dart_unit_map_t *tables, int32_t unit) {
  const dart_place_t start = dart_unit_map_locate(tables, unit);
  dart_run_t run = {unit, 1, start.host, tables->num_hosts + 1, start.binding, 1};
  while (is_at(tables, unit + run.block, (dart_place_t){start.host, start.binding + run.block}))
    run.count = ++run.block;
  while (is_at(tables, unit + run.count, place_in_run(&run, unit + run.count)))
    run.count++;
  /* That was one cycle over the hosts. More cycles over the same hosts may follow. */
  run.num_hosts = (run.count + run.block - 1) / run.block;
  while (is_at(tables, unit + run.count, place_in_run(&run, unit + run.count)))
    run.count++;
  return run;
}

/* Leaves `map` without runs if they would save less than half of what the tables take. */
static dart_ret_t find_runs(const dart_unit_map_t *tables, dart_unit_map_t *map) {
  int64_t budget = 4 * (int64_t)tables->num_units + 256;
  int32_t capacity = 0;
  for (int32_t unit = 0; unit < tables->num_units && budget >= 0;) {
    DART_TRY(DART_RESERVE(map->runs, capacity, map->num_runs + 1));
    const dart_run_t run = map->runs[map->num_runs++] = longest_run(tables, unit);
    budget -= (int64_t)sizeof run + 4 * (2 + (int64_t)run.num_hosts);
    unit += run.count;
  }
  if (budget < 0)
    map->num_runs = 0;
  return DART_OK;
}

dart_ret_t dart_unit_map_init(dart_unit_map_t *map, int32_t num_hosts, int32_t *first_binding,
                              int32_t *unit_of_binding) {
  *map = (dart_unit_map_t){.num_units = first_binding[num_hosts], .num_hosts = num_hosts};
  dart_unit_map_t tables = *map;
  dart_ret_t result = init_tables(&tables, first_binding, unit_of_binding);
  if (result == DART_OK)
    result = find_runs(&tables, map);
  if (result == DART_OK && map->num_runs == 0) {
    dart_unit_map_release(map);
    *map = tables;
    return DART_OK;
  }
  dart_unit_map_release(&tables);
  return result == DART_OK ? index_runs(map) : result;
}

void dart_unit_map_release(dart_unit_map_t *map) {
  free(map->intervals.starts);
  free(map->intervals.directory);
  free(map->runs);
  free(map->first_link);
  free(map->links);
  free(map->binding_of_unit);
  free(map->unit_of_binding);
  *map = (dart_unit_map_t){0};
}

uint64_t dart_unit_map_hash(const dart_unit_map_t *map) {
  return map->unit_of_binding ? dart_hash(map->unit_of_binding,
                                          (size_t)map->num_units * sizeof *map->unit_of_binding)
                              : dart_hash(map->runs, (size_t)map->num_runs * sizeof *map->runs);
}

void dart_unit_map_pack(const dart_unit_map_t *map, dart_buffer_t *out) {
  dart_pack_int(out, map->num_runs);
  for (int32_t i = 0; i < map->num_runs; i++) {
    const dart_run_t *run = &map->runs[i];
    dart_pack_int(out, run->count);
    dart_pack_int(out, run->first_host);
    dart_pack_int(out, run->num_hosts);
    dart_pack_int(out, run->first_binding);
    dart_pack_int(out, run->block);
  }
  /* Three bytes hold any id, and cost the same to read at every size. */
  _Static_assert(DART_LIMIT_UNITS <= 1 << 24, "a unit id must fit three bytes");
  for (int32_t index = 0; map->num_runs == 0 && index < map->num_units; index++) {
    const int32_t unit = map->unit_of_binding[index];
    const uint8_t bytes[3] = {(uint8_t)unit, (uint8_t)(unit >> 8), (uint8_t)(unit >> 16)};
    dart_buffer_append(out, bytes, sizeof bytes);
  }
}

static dart_ret_t unpack_tables(dart_unit_map_t *map, dart_unpacker_t *in, int32_t *first_binding) {
  int32_t *units = DART_NEW(int32_t, map->num_units);
  in->failed |= in->end - in->next < 3 * (int64_t)map->num_units;
  for (int32_t index = 0; units && index < map->num_units && !in->failed; index++, in->next += 3) {
    const uint8_t *bytes = (const uint8_t *)in->next;
    units[index] = bytes[0] | bytes[1] << 8 | bytes[2] << 16;
    in->failed = units[index] >= map->num_units;
  }
  const dart_ret_t result = units ? dart_unpack_status(in) : DART_ERR_NOMEM;
  if (result == DART_OK)
    return init_tables(map, first_binding, units);
  free(units);
  free(first_binding);
  return result;
}

dart_ret_t dart_unit_map_unpack(dart_unit_map_t *map, dart_unpacker_t *in, int32_t num_hosts,
                                int32_t *first_binding) {
  *map = (dart_unit_map_t){.num_units = first_binding[num_hosts], .num_hosts = num_hosts};
  map->num_runs = dart_unpack_within(in, 0, map->num_units);
  if (map->num_runs == 0)
    return unpack_tables(map, in, first_binding);
  free(first_binding);
  DART_TRY(DART_ALLOC(map->runs, map->num_runs));
  int32_t unit = 0;
  for (int32_t i = 0; i < map->num_runs; i++) {
    dart_run_t *run = &map->runs[i];
    run->first_unit = unit;
    run->count = dart_unpack_within(in, 1, map->num_units - unit);
    run->first_host = dart_unpack_within(in, 0, num_hosts - 1);
    run->num_hosts = dart_unpack_within(in, 1, num_hosts - run->first_host);
    run->first_binding = dart_unpack_within(in, 0, DART_LIMIT_HOST_UNITS);
    run->block = dart_unpack_within(in, 1, DART_LIMIT_HOST_UNITS);
    unit += run->count;
  }
  in->failed |= unit != map->num_units;
  DART_TRY(dart_unpack_status(in));
  return index_runs(map);
}
