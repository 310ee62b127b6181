/* A rank of Open MPI 5 gets the first object with a free CPU, and uses up that one CPU. */
#include <string.h>

#include "base/array.h"
#include "launch/launchers/openmpi5.h"

enum {
  TAKEN = 1,
  TAKEN_AT_START = 2 /* of the node's turn, which outlasts the freeing of an overloaded node */
};

dart_ret_t dart_prte_list_shape(const dart_rules_t *rules, const dart_layout_t *layout,
                                dart_arena_t *arena, dart_prte_shape_t *shape) {
  const bool binds = rules->binding.way == DART_WAY_OBJECT;
  shape->layout = layout;
  DART_TRY(dart_objects_list(
      layout, dart_rule_has_objects(rules->mapping) ? rules->mapping.object : DART_OBJECT_NODE,
      DART_NUMA_ALL, "--map-by", arena, &shape->mapped));
  DART_TRY(dart_objects_list(layout, binds ? rules->binding.object : DART_OBJECT_NODE,
                             DART_NUMA_ALL, "--bind-to", arena, &shape->bound));
  return dart_objects_list(layout, DART_OBJECT_SOCKET, DART_NUMA_ALL, NULL, arena,
                           &shape->packages);
}

dart_ret_t dart_prte_start_turn(const dart_prte_job_t *job, dart_prte_node_t *node) {
  const int32_t num_cpus = node->shape->layout->num_cpus;
  if (!node->cpus)
    return job->rules.binding.way == DART_WAY_NONE
               ? DART_OK
               : DART_ARENA_ALLOC(job->arena, node->cpus, num_cpus);
  for (int32_t cpu = 0; cpu < num_cpus; cpu++)
    node->cpus[cpu] = node->cpus[cpu] & TAKEN ? TAKEN | TAKEN_AT_START : 0;
  return DART_OK;
}

/* The first free core, or hardware thread if those count, that lies in the span. Else an empty one.
 */
static dart_span_t find_free(const dart_prte_job_t *job, const dart_prte_node_t *node,
                             dart_span_t span) {
  const dart_layout_t *layout = node->shape->layout;
  for (int32_t at = span.first; at < span.end; at++) {
    if (node->cpus && node->cpus[at])
      continue;
    const dart_span_t cpu = job->rules.counts_hwthreads
                                ? (dart_span_t){at, at + 1}
                                : dart_span_of_core(layout, layout->cpus[at].core);
    if (cpu.first == at && cpu.end <= span.end)
      return cpu;
  }
  return (dart_span_t){0};
}

int32_t dart_prte_count_free(const dart_prte_job_t *job, const dart_prte_node_t *node,
                             dart_span_t span) {
  int32_t count = 0;
  while ((span.first = find_free(job, node, span).end) > 0)
    count++;
  return count;
}

static void take(dart_prte_node_t *node, dart_span_t cpus) {
  for (int32_t at = cpus.first; at < cpus.end; at++)
    node->cpus[at] |= TAKEN;
}

static bool bind_one(const dart_prte_job_t *job, dart_prte_node_t *node, dart_span_t within,
                     dart_span_t *mask) {
  const dart_objects_t *objects = &node->shape->bound;
  dart_span_t cpu = {0};
  for (int32_t i = 0; i < objects->count && cpu.end == 0; i++) {
    *mask = objects->at[i];
    cpu = find_free(
        job, node,
        (dart_span_t){DART_MAX(mask->first, within.first), DART_MIN(mask->end, within.end)});
  }
  take(node, cpu);
  const int32_t num_cpus = node->shape->layout->num_cpus;
  bool starts_over = job->rules.may_overload;
  for (int32_t at = num_cpus - 1; at >= 0 && starts_over; at--)
    starts_over = node->cpus[at] & TAKEN;
  for (int32_t at = 0; at < num_cpus && starts_over; at++)
    node->cpus[at] &= TAKEN_AT_START;
  return cpu.end > 0;
}

/* An overloaded object gives what it has left. */
static bool bind_several(const dart_prte_job_t *job, dart_prte_node_t *node, dart_span_t within,
                         dart_span_t *mask) {
  *mask = find_free(job, node, within);
  for (int32_t i = 1; i < job->rules.cpus_per_rank && mask->end > 0; i++)
    mask->end = DART_MAX(mask->end, find_free(job, node, (dart_span_t){mask->end, within.end}).end);
  take(node, *mask);
  return mask->end > 0;
}

bool dart_prte_bind(dart_prte_job_t *job, dart_prte_node_t *node, const dart_span_t *object,
                    dart_span_t *mask) {
  const dart_prte_shape_t *shape = node->shape;
  if (job->rules.cpus_per_rank <= 1)
    return bind_one(job, node, object ? *object : (dart_span_t){0, shape->layout->num_cpus}, mask);
  if (object)
    return bind_several(job, node, *object, mask);
  for (int32_t i = 0; i < shape->packages.count; i++)
    if (dart_prte_count_free(job, node, shape->packages.at[i]) >= job->rules.cpus_per_rank)
      return bind_several(job, node, shape->packages.at[i], mask);
  job->needs_packages = true;
  return false;
}
