#include "job/cpulist.h"

#include <string.h>

#include "base/array.h"
#include "base/ranges.h"

dart_ret_t dart_cpulist_from_set(dart_arena_t *arena, const dart_cpuset_t *set,
                                 dart_cpulist_t *list) {
  int32_t *cpus = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, cpus, dart_cpuset_count(set)));
  *list = (dart_cpulist_t){.at = cpus};
  DART_CPUSET_EACH(cpu, set)
    cpus[list->count++] = cpu;
  return DART_OK;
}

void dart_cpulist_add_to(dart_cpulist_t list, dart_cpuset_t *set) {
  for (int32_t i = 0; i < list.count; i++)
    dart_cpuset_add(set, list.at[i]);
}

bool dart_cpulist_has(dart_cpulist_t list, int32_t cpu) {
  const int32_t place = dart_ids_lower_bound(list.at, list.count, cpu);
  return place < list.count && list.at[place] == cpu;
}

bool dart_cpulist_is_equal(dart_cpulist_t a, dart_cpulist_t b) {
  return a.count == b.count &&
         (a.count == 0 || a.at == b.at || memcmp(a.at, b.at, (size_t)a.count * sizeof *a.at) == 0);
}

bool dart_cpulist_meets(dart_cpulist_t list, const dart_cpuset_t *set) {
  for (int32_t i = 0; i < list.count; i++)
    if (dart_cpuset_has(set, list.at[i]))
      return true;
  return false;
}

void dart_cpulist_format(dart_cpulist_t list, dart_buffer_t *text) {
  dart_cpuset_t set = {0};
  dart_cpulist_add_to(list, &set);
  dart_cpuset_format(&set, text);
}

/* Each range is its count, first CPU and stride. A count of 0 ends them. */
void dart_cpulist_pack(dart_cpulist_t list, dart_buffer_t *out) {
  for (int32_t done = 0; done < list.count;) {
    const dart_range_t range = dart_range_at(list.at + done, list.count - done);
    dart_pack_int(out, range.count);
    dart_pack_int(out, range.first);
    if (range.count > 1)
      dart_pack_int(out, range.stride);
    done += range.count;
  }
  dart_pack_int(out, 0);
}

void dart_cpuset_pack(const dart_cpuset_t *set, dart_buffer_t *out) {
  dart_arena_t arena = {0};
  dart_cpulist_t list;
  if (dart_cpulist_from_set(&arena, set, &list) == DART_OK)
    dart_cpulist_pack(list, out);
  else
    out->failed = true;
  dart_arena_release(&arena);
}

void dart_cpuset_unpack(dart_unpacker_t *in, dart_cpuset_t *set) {
  dart_cpuset_clear(set);
  for (int32_t count; (count = dart_unpack_within(in, 0, DART_LIMIT_CPUS)) > 0;) {
    const int32_t first = dart_unpack_within(in, 0, DART_LIMIT_CPUS - count);
    const int32_t stride =
        count > 1 ? dart_unpack_within(in, 1, (DART_LIMIT_CPUS - 1 - first) / (count - 1)) : 1;
    for (int32_t i = 0; i < count; i++)
      dart_cpuset_add(set, first + i * stride);
  }
}
