/* Finds good masks, and then the plainest flags that do as well. */
#include "check/fix.h"

#include <stdlib.h>

#include "base/array.h"
#include "check/fix_masks.h"
#include "launch/emit/emit.h"

typedef struct {
  dart_fix_t *fix;
  const dart_layout_t *layout; /* the model's */
  int32_t num_units;           /* on the model */
  int32_t most_threads;        /* that one of them is to run */
  dart_buffer_t flags;         /* those to try next */
} search_t;

/* Where the CPUs or the quota cannot hold all threads, the units get equal parts. */
static void list_needs(search_t *search, int32_t *needs) {
  const dart_goals_t *goals = &search->fix->goals;
  int64_t total = 0;
  for (int32_t binding = 0; binding < search->num_units; binding++) {
    needs[binding] = DART_MAX(1, dart_goal_threads(goals, goals->goals, binding));
    if (goals->goals->quota > 0 && goals->goals->quota < needs[binding])
      needs[binding] = DART_MAX(1, dart_whole_cpus(goals->goals->quota));
    total += needs[binding];
  }
  for (int32_t binding = 0; binding < search->num_units; binding++) {
    if (total > search->layout->num_cpus)
      needs[binding] = search->layout->num_cpus / search->num_units;
    search->most_threads = DART_MAX(search->most_threads, needs[binding]);
  }
}

static dart_ret_t try_masks(search_t *search, const dart_mask_order_t *order, unsigned borders) {
  dart_host_bindings_t bindings = {0};
  dart_ret_t result = dart_deal_masks(order, borders, &bindings);
  for (int32_t binding = 0; binding < bindings.count && result == DART_OK; binding++) {
    dart_buffer_append_text(&search->flags, binding == 0 ? "-bind-to user:" : ",");
    dart_emit_mask(bindings.at[binding].mask, '+', &search->flags);
  }
  if (result == DART_OK && bindings.count > 0)
    result = dart_candidate_enter(&search->fix->goals, DART_LAUNCHER_HYDRA, &search->flags,
                                  &search->fix->masks);
  dart_host_bindings_release(&bindings);
  return result;
}

static dart_ret_t find_masks(search_t *search) {
  static const unsigned choices[] = {DART_POOL_BY_KIND | DART_POOL_BY_NUMA | DART_POOL_BY_PACKAGE,
                                     DART_POOL_BY_KIND | DART_POOL_BY_NUMA | DART_POOL_BY_HOMES,
                                     DART_POOL_BY_NUMA,
                                     DART_POOL_BY_NUMA | DART_POOL_BY_HOMES,
                                     DART_POOL_BY_KIND | DART_POOL_BY_PACKAGE,
                                     DART_POOL_BY_PACKAGE,
                                     DART_POOL_BY_KIND,
                                     0};
  dart_cpuset_t homes = {0};
  dart_layout_device_homes(search->layout, search->fix->goals.loads->circumstances.uses_network,
                           &homes);
  int32_t *needs = DART_NEW(int32_t, search->num_units);
  if (!needs)
    return DART_ERR_NOMEM;
  list_needs(search, needs);
  const dart_mask_order_t order = {search->layout, &homes, needs, search->num_units};
  dart_ret_t result = DART_OK;
  for (size_t i = 0; i < DART_COUNT_OF(choices) && result == DART_OK; i++)
    result = try_masks(search, &order, choices[i]);
  free(needs);
  return result;
}

static dart_ret_t count_objects(const search_t *search, dart_object_t kind, int32_t *count,
                                int32_t *fewest_cores) {
  dart_objects_t objects;
  DART_TRY(dart_objects_list(search->layout, kind, &objects));
  *count = objects.count;
  *fewest_cores = search->layout->num_cores;
  for (int32_t i = 0; i < objects.count; i++)
    *fewest_cores = DART_MIN(*fewest_cores, dart_span_count_cores(search->layout, objects.at[i]));
  free(objects.at);
  return DART_OK;
}

/* Launchers disagree on whether a second memory of the same cores is another NUMA node. */
static bool has_plain_memories(const dart_layout_t *layout) {
  int64_t num_cpus = 0;
  for (int32_t memory = 0; memory < layout->num_memories; memory++)
    num_cpus += layout->memories[memory].cpus.count;
  return num_cpus == layout->num_cpus;
}

/* ---- Open MPI ---- */

/* Tries `each` ranks on every object, with `width` cores each unless 0, bound to `target`. */
static dart_ret_t try_openmpi(search_t *search, dart_object_t object, int32_t each, int32_t width,
                              const char *target) {
  const dart_goals_t *goals = &search->fix->goals;
  /* With ppr, no slots can spoil the fix. It takes hosts that have as many of the object. */
  if (goals->is_uniform && (object == DART_OBJECT_NODE || goals->num_goals == 1))
    dart_buffer_printf(&search->flags, "--map-by ppr:%d:%s", each, dart_object_names[object]);
  else if (!goals->is_uniform)
    dart_buffer_printf(&search->flags, "--map-by %s",
                       object == DART_OBJECT_NODE ? "slot" : dart_object_names[object]);
  else
    return DART_OK;
  if (width > 1)
    dart_buffer_printf(&search->flags, ":PE=%d", width);
  dart_buffer_printf(&search->flags, " --bind-to %s", target);
  return dart_candidate_enter(goals, DART_LAUNCHER_OPENMPI, &search->flags, &search->fix->openmpi);
}

static dart_ret_t try_openmpi_on(search_t *search, dart_object_t object) {
  int32_t count = 0;
  int32_t cores = 0;
  DART_TRY(count_objects(search, object, &count, &cores));
  if (count < 2 || (object == DART_OBJECT_NUMA && !has_plain_memories(search->layout)))
    return DART_OK;
  const int32_t each = (search->num_units - 1) / count + 1;
  if (search->fix->goals.is_uniform && search->num_units % count != 0)
    return try_openmpi(search, DART_OBJECT_NODE, search->num_units, 0, dart_object_names[object]);
  if (cores >= each)
    DART_TRY(try_openmpi(search, object, each, cores / each, "core"));
  return try_openmpi(search, object, each, 0, dart_object_names[object]);
}

static dart_ret_t find_openmpi(search_t *search) {
  static const dart_object_t objects[] = {DART_OBJECT_NUMA, DART_OBJECT_SOCKET,
                                          DART_OBJECT_L3CACHE};
  const dart_layout_t *layout = search->layout;
  const int32_t num_units = search->num_units;
  dart_cpuset_t cores = {0};
  dart_objects_touched(layout, DART_OBJECT_CORE, search->fix->masks.bindings.at[0].mask, &cores);
  const int32_t widths[] = {layout->num_cores / num_units, dart_cpuset_count(&cores),
                            search->most_threads};
  if (num_units <= layout->num_cores) {
    for (size_t i = 0; i < DART_COUNT_OF(widths); i++)
      DART_TRY(try_openmpi(search, DART_OBJECT_NODE, num_units, widths[i], "core"));
    for (size_t i = 0; i < DART_COUNT_OF(objects); i++)
      DART_TRY(try_openmpi_on(search, objects[i]));
  }
  if (layout->num_cpus == layout->num_cores)
    return DART_OK;
  return try_openmpi(search, DART_OBJECT_NODE, num_units, layout->num_cpus / num_units,
                     "hwthread --use-hwthread-cpus");
}

/* ---- Hydra ---- */

static dart_ret_t try_hydra(search_t *search, dart_object_t object, int32_t count,
                            dart_candidate_t *best) {
  dart_buffer_append_text(&search->flags, "-bind-to ");
  dart_rule_format((dart_rule_t){DART_WAY_OBJECT, object, count, NULL}, &search->flags);
  return dart_candidate_enter(&search->fix->goals, DART_LAUNCHER_HYDRA, &search->flags, best);
}

static bool is_as_good(const dart_fix_t *fix, const dart_candidate_t *trial, dart_care_t care) {
  return dart_candidate_compare(trial, &fix->masks, fix->goals.fault, care) <= 0;
}

/* Hydra counts objects as if all had one size, so a list is safer where cores differ. */
static dart_ret_t find_hydra(search_t *search) {
  const dart_layout_t *layout = search->layout;
  dart_fix_t *fix = search->fix;
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (layout->cores[core].num_cpus != layout->cores[0].num_cpus)
      return DART_OK;
  const int32_t width = layout->num_cores / search->num_units;
  if (width > 0) {
    DART_TRY(try_hydra(search, DART_OBJECT_CORE, width, &fix->slurm));
    DART_TRY(try_hydra(search, DART_OBJECT_CORE, width, &fix->hydra));
  }
  DART_TRY(
      try_hydra(search, DART_OBJECT_HWTHREAD, layout->num_cpus / search->num_units, &fix->hydra));
  if (has_plain_memories(layout))
    DART_TRY(try_hydra(search, DART_OBJECT_NUMA, 1, &fix->hydra));
  return try_hydra(search, DART_OBJECT_SOCKET, 1, &fix->hydra);
}

static dart_ret_t search_all(search_t *search, dart_faults_t known) {
  dart_fix_t *fix = search->fix;
  DART_TRY(find_masks(search));
  if (!fix->masks.is_possible)
    return DART_FAIL(DART_ERR_OTHER, "found no placement of %d units on %d CPUs", search->num_units,
                     search->layout->num_cpus);
  DART_TRY(find_openmpi(search));
  DART_TRY(find_hydra(search));
  /* Open MPI takes masks only through a shell. Flags that make nothing much worse are better. */
  const dart_faults_t bearable = known | fix->masks.found | DART_FAULT_BIT(DART_FAULT_IDLE_CORES);
  if (!is_as_good(fix, &fix->openmpi, DART_CARE_CURE) || fix->openmpi.found & ~bearable)
    dart_candidate_release(&fix->openmpi);
  if (!is_as_good(fix, &fix->hydra, DART_CARE_NICETIES))
    dart_candidate_release(&fix->hydra);
  if (!is_as_good(fix, &fix->slurm, DART_CARE_NICETIES))
    dart_candidate_release(&fix->slurm);
  return DART_OK;
}

dart_ret_t dart_fix_find(dart_fix_t *fix, const dart_node_loads_t *loads, dart_fault_t fault,
                         int32_t model, dart_faults_t known) {
  *fix = (dart_fix_t){0};
  dart_goals_set(&fix->goals, loads, fault, model);
  const dart_goal_t *goal = fix->goals.goals;
  search_t search = {.fix = fix, .layout = goal->sample->layout, .num_units = goal->num_units};
  const dart_ret_t result = search_all(&search, known);
  dart_buffer_release(&search.flags);
  return result;
}

void dart_fix_release(dart_fix_t *fix) {
  dart_candidate_release(&fix->masks);
  dart_candidate_release(&fix->openmpi);
  dart_candidate_release(&fix->hydra);
  dart_candidate_release(&fix->slurm);
}
