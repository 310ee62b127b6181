/* The last step of a map: which of a node's ranks gets which of its vertices. */
#include "map/map.h"

#include "base/array.h"
#include "map/anneal.h"

enum {
  MAX_WORK_OF_PAIR = 1000 /* of vertices of one node */
};

typedef struct {
  const dart_graph_t *graph;
  const dart_map_target_t *target;
  dart_map_divide_t *divide;
  void *divide_state;
  int64_t work;
  int32_t *vertices; /* by node, as the target's ranks are */
  int32_t *index_of; /* within the present node, or -1 */

  /* With a stencil, most nodes look like an earlier one, and reuse its division. */
  int32_t *pattern; /* each vertex's offset from the node's first, then each domain's size */
  dart_intern_t patterns;
  int32_t **slots_for; /* for each pattern and vertex: the index of its rank among the node's */
  dart_arena_t arena;
} numa_step_t;

static dart_ret_t divide_node(numa_step_t *step, const int32_t *vertices, int32_t count,
                              const dart_map_nodes_t *domains, int64_t work, int32_t *slots) {
  dart_arena_t scratch = {0};
  dart_graph_t subgraph;
  for (int32_t i = 0; i < count; i++)
    step->index_of[vertices[i]] = i;
  dart_ret_t result =
      dart_graph_subgraph(step->graph, vertices, count, step->index_of, &scratch, &subgraph);
  int32_t *next_slot = step->pattern;
  for (int32_t d = 0, i = 0; d < domains->count; d++) {
    for (next_slot[d] = i; i < next_slot[d] + domains->sizes[d]; i++) {
      slots[i] = d;
      step->index_of[vertices[i]] = -1;
    }
  }
  if (result == DART_OK && step->divide)
    result = step->divide(step->divide_state, vertices, &subgraph, domains, &work, &scratch, slots);
  if (result == DART_OK)
    result = dart_map_anneal(&subgraph, domains, work, &scratch, slots);
  dart_arena_release(&scratch);
  for (int32_t i = 0; i < count; i++)
    slots[i] = next_slot[slots[i]]++;
  return result;
}

static dart_ret_t assign_node(numa_step_t *step, int32_t node, int32_t *rank_of) {
  const dart_map_target_t *target = step->target;
  const int32_t count = target->nodes.sizes[node];
  const int32_t *ranks = target->ranks + target->first_rank[node];
  const int32_t *vertices = step->vertices + target->first_rank[node];
  dart_map_nodes_t domains = {.sizes = step->pattern + count};
  for (int32_t i = 0; i < count; i++) {
    step->pattern[i] = vertices[i] - vertices[0];
    if (i == 0 || target->numa_of[ranks[i]] != target->numa_of[ranks[i - 1]])
      domains.sizes[domains.count++] = 0;
    domains.sizes[domains.count - 1]++;
  }
  if (domains.count == 1 || domains.count == count)
    return DART_OK;

  /* Offsets ascend, and the sizes add up to their number, so equal bytes mean equal patterns. */
  int32_t number = node;
  int32_t divisions_left = target->nodes.count - node;
  if (!step->graph->first_edge) {
    DART_TRY(dart_intern_add(&step->patterns, step->pattern,
                             (size_t)(count + domains.count) * sizeof *step->pattern, &number));
    divisions_left = DART_MIN(divisions_left, 8 + number);
  }
  if (!step->slots_for[number]) {
    DART_TRY(DART_ARENA_ALLOC(&step->arena, step->slots_for[number], count));
    const int64_t work =
        DART_MIN(step->work / divisions_left, (int64_t)count * count * MAX_WORK_OF_PAIR);
    step->work -= work;
    DART_TRY(divide_node(step, vertices, count, &domains, work, step->slots_for[number]));
  }
  for (int32_t i = 0; i < count; i++)
    rank_of[vertices[i]] = ranks[step->slots_for[number][i]];
  return DART_OK;
}

static dart_ret_t assign_ranks(numa_step_t *step, const int32_t *node_of, int32_t *rank_of) {
  const dart_map_target_t *target = step->target;
  const int32_t count = step->graph->count;
  const int32_t num_nodes = target->nodes.count;
  int32_t *next = dart_arena_copy(&step->arena, target->first_rank, num_nodes, sizeof *next);
  if (!next)
    return DART_ERR_NOMEM;
  for (int32_t v = 0; v < count; v++)
    rank_of[v] = target->ranks[next[node_of[v]]++];
  bool has_domains = false;
  for (int32_t n = 0; target->numa_of && n < num_nodes; n++)
    has_domains |= target->numa_of[target->ranks[target->first_rank[n]]] !=
                   target->numa_of[target->ranks[next[n] - 1]];
  if (!has_domains)
    return DART_OK;

  DART_TRY(DART_ARENA_ALLOC(&step->arena, step->vertices, count));
  DART_TRY(DART_ARENA_ALLOC(&step->arena, step->index_of, count));
  DART_TRY(DART_ARENA_ALLOC(&step->arena, step->pattern, 2 * (int64_t)count));
  DART_TRY(DART_ARENA_ALLOC(&step->arena, step->slots_for, num_nodes));
  for (int32_t v = count - 1; v >= 0; v--) {
    step->vertices[--next[node_of[v]]] = v;
    step->index_of[v] = -1;
  }
  for (int32_t node = 0; node < num_nodes; node++)
    DART_TRY(assign_node(step, node, rank_of));
  return DART_OK;
}

dart_ret_t dart_map_assign_ranks(const dart_graph_t *graph, const dart_map_target_t *target,
                                 const int32_t *node_of, dart_map_divide_t *divide, void *state,
                                 int64_t work, int32_t *rank_of) {
  numa_step_t step = {graph, target, divide, state, .work = work};
  const dart_ret_t result = assign_ranks(&step, node_of, rank_of);
  dart_intern_release(&step.patterns);
  dart_arena_release(&step.arena);
  return result;
}
