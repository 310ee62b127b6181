/*
 * The nodes are halved between switch groups, or by a plane of their grid. The vertices are halved
 * across the mesh axis, and in the direction, that costs the fewest hops. On a grid that includes
 * the edges to vertices of other regions, which folds the mesh to fit the grid.
 */
#include "map/mesh/place.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/cost.h"
#include "map/mesh/lattice.h"
#include "map/random.h"

enum {
  MAX_VARIANTS = 2000,
  CENTRE_STEPS = 16,
  WHOLE_RING = -1, /* the centre of a region that fills a ring */
  ANY = -1,

  /* Work, in instructions. */
  WORK_OF_REGION = 600,
  WORK_OF_VERTEX = 45,
  WORK_OF_EDGE = 13
};

/* Some nodes and the vertices that they will hold, each a range of a list. */
typedef struct {
  int32_t first_node, num_nodes;
  int32_t first_vertex, num_vertices;
  int32_t centre[DART_LIMIT_NETWORK_DIMS];
} region_t;

typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  int32_t num_axes, variant;
  uint64_t random;
  int64_t work_done;

  /* For each axis of the grid: a random scale for its length, and the mesh axis tied to it. */
  int32_t stretch[DART_LIMIT_NETWORK_DIMS];
  int32_t follows[DART_LIMIT_NETWORK_DIMS];
  bool may_reverse[DART_LIMIT_NETWORK_DIMS];

  region_t *regions;
  int32_t num_regions;
  int32_t *node_list, *by_axis, *region_of, *spare;
  int32_t *shared_depth; /* of each node and the one before */
  int32_t *quota;        /* by size: how many more vertices the first half takes */
  int64_t *outside_cost; /* what a vertex's outside edges cost more in the second half */
  bool *is_second;
} bisection_t;

/* The other variants halve a grid into oblong regions, and add a little noise to the costs. */
static bool is_plain(const bisection_t *state) {
  return state->variant % 16 < 4;
}

/* Moves the items that are not marked to the front, and keeps their order otherwise. */
static void separate(int32_t *items, int32_t count, const bool *is_second, int32_t *spare) {
  int32_t num_first = 0;
  int32_t num_second = 0;
  for (int32_t i = 0; i < count; i++) {
    if (is_second[items[i]])
      spare[num_second++] = items[i];
    else
      items[num_first++] = items[i];
  }
  memcpy(items + num_first, spare, (size_t)num_second * sizeof *items);
}

/* Halving the nodes. Both functions return the size of the first half. */

static int32_t halve_on_switches(bisection_t *state, const region_t *region, bool *matters) {
  const int32_t *depth = state->shared_depth + region->first_node;
  const int32_t count = region->num_nodes;
  int32_t aim = count / 2;
  if (state->variant > 0)
    aim = count / 3 + dart_map_random(&state->random, count / 3 + 1);
  int32_t best = 1;
  for (int32_t n = 2; n < count; n++)
    if (depth[n] < depth[best] || (depth[n] == depth[best] && abs(n - aim) < abs(best - aim)))
      best = n;
  const dart_map_nodes_t *nodes = state->nodes;
  *matters =
      !nodes->network || dart_map_node_group(nodes, region->first_node, INT32_MAX) !=
                             dart_map_node_group(nodes, region->first_node + count - 1, INT32_MAX);
  return best;
}

static void measure_region(const bisection_t *state, region_t *region, int32_t dim, int32_t *low,
                           int32_t *high) {
  const dart_grid_t *grid = &state->nodes->network->grid;
  int64_t sum = 0;
  *low = INT32_MAX;
  *high = 0;
  for (int32_t n = 0; n < region->num_nodes; n++) {
    const int32_t node = state->node_list[region->first_node + n];
    const int32_t coordinate = dart_map_node_coordinates(state->nodes, node)[dim];
    *low = DART_MIN(*low, coordinate);
    *high = DART_MAX(*high, coordinate);
    sum += coordinate;
  }
  region->centre[dim] = grid->wraps[dim] && *high - *low + 1 == grid->dims[dim]
                            ? WHOLE_RING
                            : (int32_t)(sum * CENTRE_STEPS / DART_MAX(region->num_nodes, 1));
}

static int32_t halve_on_grid(bisection_t *state, region_t *region, int32_t *dim_out) {
  int32_t longest = 0;
  int32_t middle = 0;
  for (int32_t d = 0; d < state->nodes->num_dims; d++) {
    int32_t low = 0;
    int32_t high = 0;
    measure_region(state, region, d, &low, &high);
    const int32_t length = high > low ? (high - low + 1) * state->stretch[d] : 0;
    if (length > longest) {
      longest = length;
      middle = (low + high) / 2;
      *dim_out = d;
    }
  }
  if (longest == 0)
    return region->num_nodes / 2;
  int32_t *list = state->node_list + region->first_node;
  int32_t num_first = 0;
  for (int32_t n = 0; n < region->num_nodes; n++) {
    state->is_second[list[n]] = dart_map_node_coordinates(state->nodes, list[n])[*dim_out] > middle;
    num_first += !state->is_second[list[n]];
  }
  separate(list, region->num_nodes, state->is_second, state->spare);
  return num_first;
}

/* Halving the vertices */

static int64_t distance(const bisection_t *state, const region_t *a, const region_t *b) {
  const dart_grid_t *grid = &state->nodes->network->grid;
  int64_t sum = 0;
  for (int32_t d = 0; d < grid->num_dims; d++) {
    if (a->centre[d] == WHOLE_RING || b->centre[d] == WHOLE_RING)
      continue;
    const int32_t apart = abs(a->centre[d] - b->centre[d]);
    sum += grid->wraps[d] ? DART_MIN(apart, grid->dims[d] * CENTRE_STEPS - apart) : apart;
  }
  return sum;
}

static int32_t *vertices_along(const bisection_t *state, const region_t *region, int32_t axis) {
  return state->by_axis + (ptrdiff_t)axis * state->graph->count + region->first_vertex;
}

static void find_outside_costs(bisection_t *state, const region_t *region, const region_t *halves) {
  const int32_t *vertices = vertices_along(state, region, 0);
  const region_t *latest = region;
  int64_t difference = 0;
  for (int32_t i = 0; i < region->num_vertices; i++) {
    int64_t outside_cost = 0;
    DART_GRAPH_EACH_EDGE(edge, state->graph, vertices[i]) {
      const region_t *other = &state->regions[state->region_of[edge->to]];
      if (other == region)
        continue;
      if (other != latest)
        difference = distance(state, &halves[1], other) - distance(state, &halves[0], other);
      latest = other;
      outside_cost += edge->weight * difference;
    }
    state->outside_cost[vertices[i]] = outside_cost;
  }
}

/* Gives the first half the vertices that come first, or last, along an axis. Returns how many. */
static int32_t mark_halves(const bisection_t *state, const region_t *region, int32_t num_nodes,
                           int32_t axis, bool is_reversed) {
  const int32_t *part_sizes = state->graph->sizes;
  int32_t count = 0;
  for (int32_t n = 0; n < num_nodes; n++) {
    const int32_t size = state->nodes->sizes[state->node_list[region->first_node + n]];
    state->quota[part_sizes ? size : 1] += part_sizes ? 1 : size;
    count += part_sizes ? 1 : size;
  }
  const int32_t *vertices = vertices_along(state, region, axis);
  for (int32_t i = 0; i < region->num_vertices; i++) {
    const int32_t vertex = vertices[is_reversed ? region->num_vertices - 1 - i : i];
    int32_t *quota = &state->quota[part_sizes ? part_sizes[vertex] : 1];
    state->is_second[vertex] = *quota == 0;
    *quota -= *quota > 0;
  }
  return count;
}

static int64_t cost_of_marks(bisection_t *state, const region_t *region, int64_t apart) {
  const int32_t *vertices = vertices_along(state, region, 0);
  const int32_t number = (int32_t)(region - state->regions);
  int64_t cut = 0;
  int64_t outside_cost = 0;
  int64_t num_edges = 0;
  for (int32_t i = 0; i < region->num_vertices; i++) {
    const int32_t vertex = vertices[i];
    if (!state->is_second[vertex])
      continue;
    outside_cost += state->outside_cost[vertex];
    num_edges += state->graph->first_edge[vertex + 1] - state->graph->first_edge[vertex];
    DART_GRAPH_EACH_EDGE(edge, state->graph, vertex) {
      if (!state->is_second[edge->to] && state->region_of[edge->to] == number)
        cut += edge->weight;
    }
  }
  state->work_done += (int64_t)region->num_vertices * WORK_OF_VERTEX + num_edges * WORK_OF_EDGE;
  return cut * apart + outside_cost;
}

/* Returns twice the best axis, plus 1 if it is reversed. `dim` is the grid's, or ANY. */
static int32_t choose_cut(bisection_t *state, const region_t *region, const region_t *halves,
                          int32_t dim) {
  const int32_t follows = dim == ANY ? ANY : state->follows[dim];
  if (follows != ANY && !state->may_reverse[dim])
    return 2 * follows;
  int64_t apart = 1;
  if (dim != ANY) {
    find_outside_costs(state, region, halves);
    apart = distance(state, &halves[0], &halves[1]);
  }
  int32_t best = ANY;
  int64_t least = 0;
  for (int32_t cut = 0; cut < 2 * state->num_axes; cut++) {
    if (follows != ANY && cut / 2 != follows)
      continue;
    mark_halves(state, region, halves[0].num_nodes, cut / 2, cut % 2);
    int64_t cost = cost_of_marks(state, region, apart);
    if (dim == ANY ? state->variant > 0 : !is_plain(state))
      cost += llabs(cost) / 16 * dart_map_random(&state->random, 4);
    if (best == ANY || cost < least) {
      best = cut;
      least = cost;
    }
  }
  return best;
}

static void halve_region(bisection_t *state, region_t *region) {
  int32_t dim = ANY;
  bool matters = true;
  const int32_t num_first = state->nodes->num_dims > 0 ? halve_on_grid(state, region, &dim)
                                                       : halve_on_switches(state, region, &matters);
  region_t *halves = &state->regions[state->num_regions];
  halves[0] = (region_t){.first_node = region->first_node, .num_nodes = num_first};
  halves[1] = (region_t){.first_node = region->first_node + num_first,
                         .num_nodes = region->num_nodes - num_first};
  for (int32_t d = 0, low = 0, high = 0; d < state->nodes->num_dims; d++) {
    measure_region(state, &halves[0], d, &low, &high);
    measure_region(state, &halves[1], d, &low, &high);
  }

  const int32_t cut = matters ? choose_cut(state, region, halves, dim) : 0;
  halves[0].first_vertex = region->first_vertex;
  halves[0].num_vertices = mark_halves(state, region, num_first, cut / 2, cut % 2);
  halves[1].first_vertex = region->first_vertex + halves[0].num_vertices;
  halves[1].num_vertices = region->num_vertices - halves[0].num_vertices;
  for (int32_t a = 0; a < state->num_axes; a++)
    separate(vertices_along(state, region, a), region->num_vertices, state->is_second,
             state->spare);
  const int32_t *vertices = vertices_along(state, region, 0);
  for (int32_t i = 0; i < region->num_vertices; i++)
    state->region_of[vertices[i]] = state->num_regions + state->is_second[vertices[i]];
  state->num_regions += 2;
  state->work_done += WORK_OF_REGION + (int64_t)region->num_nodes * state->nodes->num_dims * 35 +
                      (int64_t)region->num_vertices * (WORK_OF_VERTEX + 12 * state->num_axes);
}

/* Odd variants tie each axis of the grid to one of the mesh, which rules out twists. */
static void draw_variant(bisection_t *state) {
  const int32_t num_dims = state->nodes->num_dims;
  const int32_t num_axes = state->num_axes;
  int32_t axes[DART_MAX_AXES] = {0};
  for (int32_t a = 0; a < num_axes; a++) {
    const int32_t place = dart_map_random(&state->random, a + 1);
    axes[a] = axes[place];
    axes[place] = a;
  }
  const int32_t shift = dart_map_random(&state->random, DART_MAX(num_dims, 1));
  for (int32_t i = 0; i < num_dims; i++) {
    const int32_t d = (i + shift) % num_dims;
    state->stretch[d] = 256 + dart_map_random(&state->random, is_plain(state) ? 16 : 1536);
    state->follows[d] = state->variant % 2 == 1 && i < num_axes ? axes[i] : ANY;
    state->may_reverse[d] = num_axes != num_dims;
  }
}

static dart_ret_t bisect(bisection_t *state, const int32_t *by_axis, int32_t *node_of,
                         dart_arena_t *arena) {
  const dart_graph_t *graph = state->graph;
  const dart_map_nodes_t *nodes = state->nodes;
  int32_t largest = 1;
  for (int32_t v = 0; graph->sizes && v < graph->count; v++)
    largest = DART_MAX(largest, graph->sizes[v]);
  state->regions = DART_ARENA_NEW(arena, region_t, 2 * (int64_t)nodes->count);
  state->node_list = DART_ARENA_NEW(arena, int32_t, nodes->count);
  state->shared_depth = DART_ARENA_NEW(arena, int32_t, nodes->count);
  state->by_axis =
      dart_arena_copy(arena, by_axis, (int64_t)graph->count * state->num_axes, sizeof *by_axis);
  state->region_of = DART_ARENA_NEW(arena, int32_t, graph->count);
  state->spare = DART_ARENA_NEW(arena, int32_t, graph->count);
  state->quota = DART_ARENA_NEW(arena, int32_t, largest + 1);
  state->outside_cost = DART_ARENA_NEW(arena, int64_t, graph->count);
  state->is_second = DART_ARENA_NEW(arena, bool, graph->count);
  if (!state->regions || !state->node_list || !state->shared_depth || !state->by_axis ||
      !state->region_of || !state->spare || !state->quota || !state->outside_cost ||
      !state->is_second)
    return DART_ERR_NOMEM;
  for (int32_t n = 1; n < nodes->count; n++) {
    state->node_list[n] = n;
    state->shared_depth[n] = dart_map_nodes_shared_depth(nodes, n - 1, n);
  }
  state->regions[state->num_regions++] =
      (region_t){.num_nodes = nodes->count, .num_vertices = graph->count};
  draw_variant(state);

  /* Level by level, so that a region's neighbours are about as well placed as it is. */
  for (int32_t r = 0; r < state->num_regions; r++)
    if (state->regions[r].num_nodes > 1)
      halve_region(state, &state->regions[r]);
  for (int32_t v = 0; v < graph->count; v++)
    node_of[v] = state->node_list[state->regions[state->region_of[v]].first_node];
  return DART_OK;
}

struct dart_mesh_variant {
  int64_t hops;
  int32_t number;
};

static int compare_variants(const void *first, const void *second) {
  const struct dart_mesh_variant *a = first;
  const struct dart_mesh_variant *b = second;
  return a->hops != b->hops ? DART_COMPARE(a->hops, b->hops) : DART_COMPARE(a->number, b->number);
}

dart_ret_t dart_mesh_bisect(const dart_graph_t *graph, const int32_t *by_axis,
                            const dart_map_nodes_t *nodes, dart_mesh_variants_t *variants,
                            int32_t eighths, int64_t *work, dart_arena_t *arena, int32_t *node_of) {
  const int32_t num_variants = DART_MIN(4 * nodes->count, MAX_VARIANTS);
  if (!variants->at)
    DART_TRY(DART_ARENA_ALLOC(arena, variants->at, num_variants));
  int32_t *candidate = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, candidate, graph->count));
  int64_t least = INT64_MAX;
  int64_t done = 0;
  int32_t t = 0;
  for (; t < num_variants && (t == 0 || done + done / t <= *work / 8 * eighths); t++) {
    const int32_t variant = t < variants->count ? variants->at[t].number : t;
    dart_arena_t scratch = {0};
    bisection_t state = {graph, nodes, graph->stencil_degree / 2, variant,
                         .random = (uint64_t)variant};
    const dart_ret_t result = bisect(&state, by_axis, candidate, &scratch);
    dart_arena_release(&scratch);
    DART_TRY(result);
    const int64_t hops = dart_map_cost(graph, nodes, candidate).hops;
    done += state.work_done + 30 * (int64_t)graph->first_edge[graph->count];
    variants->at[t] = (struct dart_mesh_variant){hops, variant};
    if (hops < least) {
      least = hops;
      memcpy(node_of, candidate, (size_t)graph->count * sizeof *candidate);
    }
  }
  variants->count = t;
  qsort(variants->at, (size_t)t, sizeof *variants->at, compare_variants);
  *work -= done;
  return DART_OK;
}
