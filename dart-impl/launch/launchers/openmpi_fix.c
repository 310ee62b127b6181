/* A fix as Open MPI's flags. */

#include "base/array.h"
#include "launch/launchers/openmpi.h"

/* Tries `each` ranks on every object, with `width` cores each unless 0, bound to `bind_to`. */
static dart_ret_t try_mapping(dart_fix_search_t *search, dart_object_t object, int32_t each,
                              int32_t width, dart_object_t bind_to) {
  const dart_fix_target_t *target = search->target;
  const bool is_5 = dart_openmpi_is_5(search->launcher);
  const char *name = dart_openmpi_object_name(object, is_5);
  /* Open MPI 5 starts nothing if the ranks leave an object of ppr partly filled. */
  const bool can_ppr = object == DART_OBJECT_NODE ||
                       (target->are_hosts_alike && (!is_5 || target->size % each == 0));
  /* ppr works whatever the slots are, but needs hosts with equally many of the object. */
  if (target->is_uniform && can_ppr)
    dart_buffer_printf(&search->flags, "--map-by ppr:%d:%s", each, name);
  else if (!target->is_uniform)
    dart_buffer_printf(&search->flags, "--map-by %s", object == DART_OBJECT_NODE ? "slot" : name);
  else
    return DART_OK;
  if (width > 1)
    dart_buffer_printf(&search->flags, ":PE=%d", width);
  dart_buffer_printf(&search->flags, " --bind-to %s%s", dart_openmpi_object_name(bind_to, is_5),
                     bind_to == DART_OBJECT_HWTHREAD ? " --use-hwthread-cpus" : "");
  return search->try_flags(search);
}

static dart_ret_t try_object(dart_fix_search_t *search, dart_object_t object) {
  const dart_layout_t *layout = search->target->layout;
  const int32_t num_ranks = search->target->ranks_per_host;
  dart_objects_t objects;
  DART_TRY(dart_objects_list(layout, object, DART_NUMA_ALL, NULL, &search->scratch, &objects));
  int32_t cores = layout->num_cores; /* of the smallest */
  for (int32_t i = 0; i < objects.count; i++)
    cores = DART_MIN(cores, dart_span_count_cores(layout, objects.at[i]));
  if (objects.count < 2 || (object == DART_OBJECT_NUMA && !dart_layout_has_plain_memories(layout)))
    return DART_OK;
  const int32_t each = (num_ranks - 1) / objects.count + 1;
  if (search->target->is_uniform && num_ranks % objects.count != 0)
    return try_mapping(search, DART_OBJECT_NODE, num_ranks, 0, object);
  if (cores >= each)
    DART_TRY(try_mapping(search, object, each, cores / each, DART_OBJECT_CORE));
  return try_mapping(search, object, each, 0, object);
}

dart_ret_t dart_openmpi_propose_fixes(dart_fix_search_t *search) {
  static const dart_object_t objects[] = {DART_OBJECT_NUMA, DART_OBJECT_SOCKET,
                                          DART_OBJECT_L3CACHE};
  const dart_layout_t *layout = search->target->layout;
  const int32_t num_ranks = search->target->ranks_per_host;
  int32_t fewest_cores = layout->num_cores;
  dart_cpuset_t cores = {0};
  for (int32_t rank = 0; rank < num_ranks; rank++) {
    dart_objects_touched(layout, DART_OBJECT_CORE, search->target->masks->at[rank].mask, &cores);
    fewest_cores = DART_MIN(fewest_cores, dart_cpuset_count(&cores));
  }
  const int32_t widths[] = {layout->num_cores / num_ranks, fewest_cores,
                            search->target->most_threads};
  if (num_ranks <= layout->num_cores) {
    for (size_t i = 0; i < DART_COUNT_OF(widths); i++)
      DART_TRY(try_mapping(search, DART_OBJECT_NODE, num_ranks, widths[i], DART_OBJECT_CORE));
    for (size_t i = 0; i < DART_COUNT_OF(objects); i++)
      DART_TRY(try_object(search, objects[i]));
  }
  if (layout->num_cpus == layout->num_cores)
    return DART_OK;
  return try_mapping(search, DART_OBJECT_NODE, num_ranks, layout->num_cpus / num_ranks,
                     DART_OBJECT_HWTHREAD);
}

void dart_openmpi_write_fix(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                            dart_buffer_t *text) {
  if (!target->is_uniform && target->hosts)
    dart_buffer_printf(text, "--host %s ", target->hosts);
  if (target->new_size > 0)
    dart_buffer_printf(text, "-n %d ", target->new_size);
  if (!choice->flags && target->is_uniform)
    dart_buffer_printf(text, "--map-by ppr:%d:node ", target->ranks_per_host);
  dart_buffer_append_text(text, choice->flags ? choice->flags : "--bind-to none");
  if (!choice->flags && target->ranks_per_host > target->layout->num_cores)
    dart_buffer_append_text(text, " --use-hwthread-cpus");
  if (target->is_uniform && target->may_pass_slots)
    dart_buffer_append_text(text, " --oversubscribe");
  if (choice->threads > 0)
    dart_buffer_printf(text, " -x OMP_NUM_THREADS=%d", choice->threads);
  if (!choice->flags) {
    dart_buffer_printf(text, " sh -c '%s' ",
                       target->are_hosts_alike ? dart_taskset_script : dart_lenient_taskset_script);
    dart_emit_mask_list(target->masks, text);
  }
}
