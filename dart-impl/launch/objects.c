#include "launch/objects.h"

#include "base/array.h"

const char *const dart_object_names[DART_NUM_OBJECTS] = {"hwthread", "core", "l1cache", "l2cache",
                                                         "l3cache",  "numa", "socket",  "node"};

int32_t dart_object_of_core(const dart_layout_t *layout, dart_object_t kind, int32_t core) {
  const dart_core_t *it = &layout->cores[core];
  switch (kind) {
  case DART_OBJECT_L1CACHE:
  case DART_OBJECT_L2CACHE:
  case DART_OBJECT_L3CACHE: {
    const int32_t cache = it->caches[kind - DART_OBJECT_L1CACHE];
    return cache < 0 ? -1 : layout->caches[cache].index;
  }
  case DART_OBJECT_NUMA:
    return it->numa;
  case DART_OBJECT_SOCKET:
    return layout->num_packages > 0 ? it->package : 0;
  case DART_OBJECT_NODE:
    return 0;
  default:
    return core;
  }
}

static dart_span_t span_of_list(const dart_layout_t *layout, dart_cpulist_t cpus) {
  dart_span_t span = {layout->num_cpus, 0};
  for (int32_t i = 0; i < cpus.count; i++) {
    const int32_t place = dart_layout_cpu_index(layout, cpus.at[i]);
    span = (dart_span_t){DART_MIN(span.first, place), DART_MAX(span.end, place + 1)};
  }
  return span;
}

dart_ret_t dart_objects_list(const dart_layout_t *layout, dart_object_t kind,
                             dart_numa_choice_t numa, const char *flag, dart_arena_t *arena,
                             dart_objects_t *objects) {
  DART_TRY(DART_ARENA_ALLOC(arena, objects->at, DART_MAX(layout->num_cpus, layout->num_memories)));
  dart_span_t *spans = objects->at;
  int32_t count = 0;
  if (kind == DART_OBJECT_HWTHREAD) {
    for (; count < layout->num_cpus; count++)
      spans[count] = (dart_span_t){count, count + 1};
  } else if (kind == DART_OBJECT_NUMA && numa == DART_NUMA_ALL) {
    for (int32_t i = 0; i < layout->num_memories; i++)
      if (layout->memories[i].cpus.count > 0)
        spans[count++] = span_of_list(layout, layout->memories[i].cpus);
  } else {
    for (int32_t core = 0, previous = -1; core < layout->num_cores; core++) {
      const int32_t object = dart_object_of_core(layout, kind, core);
      if (object >= 0 && object == previous)
        spans[count - 1].end = dart_span_of_core(layout, core).end;
      else if (object >= 0)
        spans[count++] = dart_span_of_core(layout, core);
      previous = object;
    }
  }
  objects->count = count;
  if (count == 0 && flag)
    return DART_FAIL(DART_ERR_INVAL, "the topology has no %s; change %s or --topology",
                     dart_object_names[kind], flag);
  return DART_OK;
}

int32_t dart_span_count_cores(const dart_layout_t *layout, dart_span_t span) {
  return layout->cpus[span.end - 1].core - layout->cpus[span.first].core + 1;
}

void dart_span_add_to(const dart_layout_t *layout, dart_span_t span, dart_cpuset_t *cpus) {
  for (int32_t place = span.first; place < span.end; place++)
    dart_cpuset_add(cpus, layout->cpus[place].os_index);
}

bool dart_add_logical_cpus(const dart_layout_t *layout, bool counts_hwthreads, int64_t first,
                           int64_t last, dart_cpuset_t *cpus) {
  const int32_t count = counts_hwthreads ? layout->num_cpus : layout->num_cores;
  for (int32_t i = (int32_t)DART_MIN(first, count); i <= last && i < count; i++)
    dart_span_add_to(
        layout, counts_hwthreads ? (dart_span_t){i, i + 1} : dart_span_of_core(layout, i), cpus);
  return last < count;
}

void dart_objects_touched(const dart_layout_t *layout, dart_object_t kind, dart_cpulist_t mask,
                          dart_cpuset_t *numbers) {
  dart_cpuset_clear(numbers);
  for (int32_t i = 0; i < mask.count; i++) {
    const int32_t place = dart_layout_cpu_index(layout, mask.at[i]);
    const int32_t number = kind == DART_OBJECT_HWTHREAD
                               ? place
                               : dart_object_of_core(layout, kind, layout->cpus[place].core);
    if (number >= 0 && number < DART_LIMIT_CPUS)
      dart_cpuset_add(numbers, number);
  }
}

bool dart_layout_has_plain_memories(const dart_layout_t *layout) {
  int64_t num_cpus = 0;
  for (int32_t memory = 0; memory < layout->num_memories; memory++)
    num_cpus += layout->memories[memory].cpus.count;
  return num_cpus == layout->num_cpus;
}

bool dart_layout_has_equal_cores(const dart_layout_t *layout) {
  for (int32_t core = 1; core < layout->num_cores; core++)
    if (layout->cores[core].num_cpus != layout->cores[0].num_cpus)
      return false;
  return true;
}
