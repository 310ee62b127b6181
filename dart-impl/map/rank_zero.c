/*
 * Rank 0 keeps vertex 0, since programs such as GROMACS rely on it. A finished map has many twins
 * of the same cost, by the symmetries of the graph and by swapping equal parts of the machine.
 * This looks for one with rank 0 in its place. Only if there is none do single ranks move.
 */
#include <string.h>

#include "base/array.h"
#include "map/cost.h"
#include "map/map.h"

enum {
  MOST_ANCHORS = 4
};

typedef struct {
  const dart_graph_t *graph;
  const dart_map_ranks_t *ranks;
  const dart_map_target_t *target;
  const dart_map_nodes_t *nodes;
  int32_t home;     /* the node of rank 0 */
  int32_t *donor;   /* of each node: the one whose vertices it takes over */
  int32_t *heir;    /* of each rank: the one that takes over its vertex */
  int32_t *rank_of; /* of each vertex in the present attempt, as is the next */
  int32_t *node_of;
  dart_arena_t arena;
} attempt_t;

static int32_t node_of_rank(const attempt_t *attempt, int32_t rank) {
  return attempt->target->node_index[attempt->ranks->node_of[rank]];
}

static int32_t domain_of_rank(const attempt_t *attempt, int32_t rank) {
  return attempt->ranks->numa_of ? attempt->ranks->numa_of[rank] : 0;
}

static void swap_ranges(int32_t *a, int32_t *b, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    const int32_t item = a[i];
    a[i] = b[i];
    b[i] = item;
  }
}

/* Moving nodes */

/* The nodes of the switch group at `depth` that holds `node`. Returns how many. */
static int32_t group_around(const dart_map_nodes_t *nodes, int32_t node, int32_t depth,
                            int32_t *first) {
  const int32_t group = dart_map_node_group(nodes, node, depth);
  int32_t end = *first = node;
  while (*first > 0 && dart_map_node_group(nodes, *first - 1, depth) == group)
    --*first;
  while (end < nodes->count && dart_map_node_group(nodes, end, depth) == group)
    end++;
  return end - *first;
}

/* Swaps the largest equal groups of switches, then smaller ones, and at last two nodes. */
static void swap_subtrees(const attempt_t *attempt, int32_t node) {
  const dart_map_nodes_t *nodes = attempt->nodes;
  const int32_t home = attempt->home;
  const bool has_groups = nodes->network && nodes->network->num_groups > 0;
  for (int32_t depth = 0; has_groups && depth <= DART_LIMIT_SWITCH_LEVELS; depth++) {
    if (dart_map_node_group(nodes, node, INT32_MAX) == dart_map_node_group(nodes, home, INT32_MAX))
      break;
    int32_t a = 0;
    int32_t b = 0;
    const int32_t count = group_around(nodes, node, depth, &a);
    if (count != group_around(nodes, home, depth, &b) || a == b ||
        memcmp(nodes->sizes + a, nodes->sizes + b, (size_t)count * sizeof *nodes->sizes) != 0)
      continue;
    swap_ranges(attempt->donor + a, attempt->donor + b, count);
    node += b - a;
  }
  swap_ranges(attempt->donor + node, attempt->donor + home, 1);
}

/* Where a node lands if `from` goes home: whole rings turn, and other axes may be mirrored. */
static int32_t moved_position(const attempt_t *attempt, int32_t from, int32_t node) {
  const dart_map_nodes_t *nodes = attempt->nodes;
  const dart_grid_t *grid = &nodes->network->grid;
  int32_t position = 0;
  for (int32_t d = 0; d < nodes->num_dims; d++) {
    const int32_t size = nodes->extent[d];
    const int32_t shift = dart_map_node_coordinates(nodes, attempt->home)[d] -
                          dart_map_node_coordinates(nodes, from)[d];
    int32_t at = dart_map_node_coordinates(nodes, node)[d];
    if (shift != 0)
      at = grid->wraps[d] && size == grid->dims[d] ? (at + shift + size) % size : size - 1 - at;
    position = position * size + at;
  }
  return position;
}

/* Moves all nodes by a symmetry of their grid, if each then lands on one of its size. */
static dart_ret_t move_on_grid(attempt_t *attempt, int32_t *node) {
  const dart_map_nodes_t *nodes = attempt->nodes;
  int32_t volume = 1;
  for (int32_t d = 0; d < nodes->num_dims; d++)
    volume *= nodes->extent[d];
  int32_t *node_after = NULL; /* at each position: its node plus 1 */
  DART_TRY(DART_ARENA_ALLOC(&attempt->arena, node_after, volume));
  for (int32_t n = 0; n < nodes->count; n++)
    node_after[moved_position(attempt, attempt->home, n)] = n + 1;
  for (int32_t n = 0; n < nodes->count; n++) {
    const int32_t there = node_after[moved_position(attempt, *node, n)] - 1;
    if (there < 0 || nodes->sizes[there] != nodes->sizes[n])
      return DART_OK;
  }
  for (int32_t n = 0; n < nodes->count; n++)
    attempt->donor[node_after[moved_position(attempt, *node, n)] - 1] = n;
  *node = node_after[moved_position(attempt, *node, *node)] - 1;
  return DART_OK;
}

/* Moving ranks */

/* The ranks of the home node that share a NUMA domain with `rank`. Returns how many. */
static int32_t domain_around(const attempt_t *attempt, int32_t rank, const int32_t **first) {
  const dart_map_target_t *target = attempt->target;
  int32_t count = 0;
  for (int32_t i = target->first_rank[attempt->home + 1]; i-- > target->first_rank[attempt->home];)
    if (domain_of_rank(attempt, target->ranks[i]) == domain_of_rank(attempt, rank)) {
      *first = target->ranks + i;
      count++;
    }
  return count;
}

static void swap_domains(const attempt_t *attempt, int32_t rank) {
  const int32_t *a = NULL;
  const int32_t *b = NULL;
  const int32_t count = domain_around(attempt, rank, &a);
  if (count != domain_around(attempt, 0, &b) || a == b)
    return;
  for (int32_t r = 0; r < attempt->ranks->count; r++)
    attempt->heir[r] = r;
  for (int32_t i = 0; i < count; i++) {
    attempt->heir[a[i]] = b[i];
    attempt->heir[b[i]] = a[i];
  }
  for (int32_t v = 0; v < attempt->graph->count; v++)
    attempt->rank_of[v] = attempt->heir[attempt->rank_of[v]];
}

/* What the edges of a vertex would cost more with that rank. A hop outweighs a NUMA border. */
static int64_t cost_of_move(const attempt_t *attempt, int32_t vertex, int32_t rank) {
  const int32_t both[] = {attempt->rank_of[vertex], rank};
  int64_t costs[2] = {0};
  for (int32_t i = 0; i < dart_graph_degree(attempt->graph, vertex); i++) {
    const dart_edge_t edge = dart_graph_edge(attempt->graph, vertex, i);
    for (int side = 0; edge.to >= 0 && side < 2; side++) {
      const int32_t node = node_of_rank(attempt, both[side]);
      const int32_t there = attempt->node_of[edge.to];
      costs[side] +=
          edge.weight * (node != there ? 16 * dart_map_nodes_hops(attempt->nodes, node, there)
                                       : domain_of_rank(attempt, both[side]) !=
                                             domain_of_rank(attempt, attempt->rank_of[edge.to]));
    }
  }
  return costs[1] - costs[0];
}

/* Gives `anchor` rank 0, and its rank to the vertex near rank 0 that loses least by it. */
static void swap_ranks(const attempt_t *attempt, int32_t anchor) {
  int32_t *rank_of = attempt->rank_of;
  const int32_t rank = rank_of[anchor];
  const bool is_home = attempt->node_of[anchor] == attempt->home;
  int32_t zero = 0;
  while (rank_of[zero] != 0)
    zero++;
  attempt->node_of[anchor] = attempt->home;
  int32_t best = zero;
  int64_t least = cost_of_move(attempt, zero, rank);
  const bool is_free = is_home && domain_of_rank(attempt, rank) == domain_of_rank(attempt, 0);
  for (int32_t v = 0; !is_free && v < attempt->graph->count; v++) {
    if (attempt->node_of[v] != attempt->home || v == anchor ||
        (is_home && domain_of_rank(attempt, rank_of[v]) != domain_of_rank(attempt, 0)))
      continue;
    const int64_t cost = cost_of_move(attempt, v, rank);
    if (cost < least) {
      best = v;
      least = cost;
    }
  }
  rank_of[zero] = rank_of[best];
  rank_of[best] = rank;
  attempt->node_of[best] = node_of_rank(attempt, rank);
  rank_of[anchor] = 0;
  attempt->node_of[anchor] = attempt->home;
}

/* Makes a map from `given` in which `anchor` has rank 0. */
static dart_ret_t make_attempt(attempt_t *attempt, const int32_t *given, int32_t anchor,
                               bool moves_nodes) {
  const dart_map_target_t *target = attempt->target;
  const dart_map_nodes_t *nodes = attempt->nodes;
  for (int32_t n = 0; n < nodes->count; n++)
    attempt->donor[n] = n;
  int32_t node = node_of_rank(attempt, given[anchor]);
  if (moves_nodes && nodes->num_dims > 0 && !nodes->share_positions)
    DART_TRY(move_on_grid(attempt, &node));
  if (moves_nodes)
    swap_subtrees(attempt, node);
  for (int32_t n = 0; n < nodes->count; n++)
    for (int32_t i = 0; i < nodes->sizes[n]; i++)
      attempt->heir[target->ranks[target->first_rank[attempt->donor[n]] + i]] =
          target->ranks[target->first_rank[n] + i];
  for (int32_t v = 0; v < attempt->graph->count; v++) {
    attempt->rank_of[v] = attempt->heir[given[v]];
    attempt->node_of[v] = node_of_rank(attempt, attempt->rank_of[v]);
  }
  if (attempt->node_of[anchor] == attempt->home)
    swap_domains(attempt, attempt->rank_of[anchor]);
  swap_ranks(attempt, anchor);
  return DART_OK;
}

/* Choosing */

/* Low for a rank that is likely to trade places with rank 0 for free. */
static int32_t rate_rank(const attempt_t *attempt, int32_t rank) {
  const int32_t node = node_of_rank(attempt, rank);
  if (node == attempt->home)
    return domain_of_rank(attempt, rank) != domain_of_rank(attempt, 0);
  const bool is_equal = attempt->nodes->sizes[node] == attempt->nodes->sizes[attempt->home];
  return (is_equal ? 2 : INT32_MAX / 2) + dart_map_nodes_hops(attempt->nodes, attempt->home, node);
}

/* The most promising vertices that a symmetry can take to vertex 0. Returns how many. */
static int32_t find_anchors(const attempt_t *attempt, const dart_mapper_t *mapper, void *state,
                            const int32_t *rank_of, dart_keyed_t anchors[MOST_ANCHORS + 1]) {
  int32_t count = 0;
  for (int32_t v = 0; v < attempt->graph->count && (v == 0 || mapper->turn); v++) {
    if (v > 0 && !mapper->is_like_first(state, v))
      continue;
    anchors[count] = (dart_keyed_t){rate_rank(attempt, rank_of[v]), v};
    if (count < MOST_ANCHORS || anchors[count].key < anchors[count - 1].key)
      dart_keyed_sort(anchors, count + 1);
    count = DART_MIN(count + 1, MOST_ANCHORS);
  }
  return count;
}

static dart_ret_t choose(attempt_t *attempt, const dart_mapper_t *mapper, void *state,
                         int32_t *rank_of, dart_mesh_cost_t *cost) {
  const dart_map_nodes_t *nodes = attempt->nodes;
  const int32_t count = attempt->graph->count;
  const int32_t *given = dart_arena_copy(&attempt->arena, rank_of, count, sizeof *rank_of);
  if (!given)
    return DART_ERR_NOMEM;
  DART_TRY(DART_ARENA_ALLOC(&attempt->arena, attempt->donor, nodes->count));
  DART_TRY(DART_ARENA_ALLOC(&attempt->arena, attempt->heir, attempt->ranks->count));
  DART_TRY(DART_ARENA_ALLOC(&attempt->arena, attempt->rank_of, count));
  DART_TRY(DART_ARENA_ALLOC(&attempt->arena, attempt->node_of, count));
  dart_keyed_t anchors[MOST_ANCHORS + 1];
  const int32_t num_anchors = find_anchors(attempt, mapper, state, given, anchors);
  const dart_mesh_cost_t goal = *cost;
  for (int32_t t = 0; t < 2 * num_anchors; t++) {
    const int32_t anchor = anchors[t / 2].index;
    const int32_t node = node_of_rank(attempt, given[anchor]);
    const bool moves_nodes = t % 2 == 0;
    if (moves_nodes ? nodes->sizes[node] != nodes->sizes[attempt->home] : node == attempt->home)
      continue;
    DART_TRY(make_attempt(attempt, given, anchor, moves_nodes));
    dart_mesh_cost_t found = dart_map_cost(attempt->graph, nodes, attempt->node_of);
    found.numa_cut = dart_map_numa_cut(attempt->graph, attempt->ranks, attempt->rank_of);
    if (rank_of[0] == 0 && dart_map_compare_costs(nodes, &found, cost) >= 0)
      continue;
    *cost = found;
    if (anchor == 0)
      memcpy(rank_of, attempt->rank_of, (size_t)count * sizeof *rank_of);
    else
      mapper->turn(state, anchor, attempt->rank_of, rank_of);
    if (dart_map_compare_costs(nodes, cost, &goal) <= 0)
      break;
  }
  return DART_OK;
}

dart_ret_t dart_map_keep_rank_zero(const dart_mapper_t *mapper, void *state,
                                   const dart_graph_t *graph, const dart_map_ranks_t *ranks,
                                   const dart_map_target_t *target, int32_t *rank_of,
                                   dart_mesh_cost_t *cost) {
  if (rank_of[0] == 0)
    return DART_OK;
  attempt_t attempt = {graph, ranks, target, &target->nodes,
                       .home = target->node_index[ranks->node_of[0]]};
  const dart_ret_t result = choose(&attempt, mapper, state, rank_of, cost);
  dart_arena_release(&attempt.arena);
  return result;
}
