/*
 * The starts are rank order, the maps of a hidden grid, and recursive bisection with annealing. The
 * best of them is refined in patches, and its parts are then placed on the network.
 */
#include "map/general/map.h"

#include <string.h>

#include "base/array.h"
#include "map/anneal.h"
#include "map/cost.h"
#include "map/general/bound.h"
#include "map/general/partition.h"
#include "map/map.h"
#include "map/mesh/bound.h"
#include "map/mesh/place.h"

/* In instructions. */
#define MOST_WORK INT64_C(26000000000)
#define MOST_WORK_OF_ROUNDS INT64_C(4000000000)

enum {
  MOST_ROUNDS = 8,
  MOST_STARTS = 32,
  MAX_ANNEALED_PULLS = 1 << 24, /* vertices times parts */
  MAX_SHIFTS = 8,               /* along an axis of a grid */
  MOST_DROPPED_BITS = 6,
  WORK_OF_CUT = 25 /* in instructions, for each end of an edge */
};

typedef struct {
  const dart_graph_t *graph;
  const dart_hidden_grid_t *grid;
  dart_search_t search;
  bool is_thorough;
  int64_t usual_work;

  /* Within one call of `place`. */
  const dart_map_nodes_t *nodes;
  int32_t anchor; /* the node of rank 0 if its size matters, or else -1 */
  int64_t goal;
  int32_t *best, *candidate, *spare;
  int64_t cut; /* of `best` */
} mapper_t;

static int64_t work_limit(void *state, const dart_map_nodes_t *nodes, dart_mesh_effort_t effort) {
  mapper_t *m = state;
  const int64_t count = m->graph->count;
  const int64_t size = 4 * count + m->graph->first_edge[count];
  const int64_t levels = 32 - __builtin_clz((uint32_t)nodes->count);
  m->usual_work = DART_MIN(size * levels * 2000, (size + 2000000) * 950);
  m->is_thorough = effort == DART_MESH_EFFORT_MAX;
  if (!m->is_thorough)
    return m->usual_work;
  const int64_t for_network = nodes->num_sites > 1 ? 2 : 1; /* which takes as much again */
  return DART_MIN(600 * m->usual_work,
                  DART_MAX(MOST_WORK / for_network - 3 * m->usual_work, m->usual_work));
}

/* Gives vertex 0 a part of the anchor's size, by the swap that costs least. */
static void anchor(const mapper_t *m, int32_t *part_of) {
  const dart_graph_t *graph = m->graph;
  if (m->anchor < 0 || m->nodes->sizes[part_of[0]] == m->nodes->sizes[m->anchor])
    return;
  int32_t partner = 0;
  int64_t least = INT64_MAX;
  for (int32_t v = 1; v < graph->count; v++) {
    if (m->nodes->sizes[part_of[v]] != m->nodes->sizes[m->anchor])
      continue;
    int64_t change = 0;
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      change +=
          edge->weight * ((part_of[edge->to] == part_of[v]) - (part_of[edge->to] == part_of[0]));
    }
    partner = change < least ? v : partner;
    least = DART_MIN(least, change);
  }
  const int32_t part = part_of[0];
  part_of[0] = part_of[partner];
  part_of[partner] = part;
}

static void copy_map(const mapper_t *m, int32_t *to, const int32_t *from) {
  memcpy(to, from, (size_t)m->graph->count * sizeof *to);
}

/* Returns its cut. */
static int64_t offer_cut(mapper_t *m) {
  anchor(m, m->candidate);
  const int64_t cut = dart_map_cut(m->graph, m->candidate);
  if (cut < m->cut) {
    m->cut = cut;
    copy_map(m, m->best, m->candidate);
  }
  return cut;
}

static void offer_map(mapper_t *m, int32_t *node_of, dart_mesh_cost_t *cost) {
  anchor(m, m->candidate);
  const dart_mesh_cost_t own = dart_map_cost(m->graph, m->nodes, m->candidate);
  if (dart_map_compare_costs(m->nodes, &own, cost) >= 0)
    return;
  *cost = own;
  copy_map(m, node_of, m->candidate);
}

/* Hidden grids */

/* Fills the nodes with whole lines along one axis, which is best where those are all-to-all. */
static void fill_by_lines(const mapper_t *m, int32_t stride) {
  const int32_t count = m->graph->count;
  for (int32_t i = 0, node = 0, room = m->nodes->sizes[0]; i < count; i++, room--) {
    if (room == 0)
      room = m->nodes->sizes[++node];
    m->candidate[m->grid->vertex_at[i % (count / stride) * stride + i / (count / stride)]] = node;
  }
}

/* `is_optimal` is set if no map cuts much less of the grid's own edges. */
static dart_ret_t map_as_mesh(mapper_t *m, int64_t work, bool *is_optimal) {
  dart_lattice_t lattice;
  int64_t unit = 1;
  int64_t bound = 0;
  dart_mesh_cost_t cost = {INT64_MAX, INT64_MAX, INT64_MAX, INT64_MAX};
  DART_TRY(dart_hidden_grid_lattice(m->grid, false, &lattice, &unit));
  DART_TRY(dart_mesh_place(&lattice, m->nodes, work, m->spare, &cost));
  DART_TRY(dart_mesh_lower_bound(&lattice, m->nodes->sizes, m->nodes->count, &bound));
  *is_optimal = cost.cut - bound <= bound / 64;
  m->search.work -= work;
  for (int32_t p = 0; p < m->graph->count; p++)
    m->candidate[m->grid->vertex_at[p]] = m->spare[p];
  return DART_OK;
}

/* Turns or mirrors the map along an axis, into `candidate`. */
static void move_along(const mapper_t *m, int32_t stride, int32_t size, int32_t shift) {
  const int32_t *vertex_at = m->grid->vertex_at;
  for (int32_t block = 0; block < m->graph->count; block += size * stride) {
    for (int32_t at = 0; at < size; at++) {
      const int32_t from = shift > 0 ? (at + shift) % size : size - 1 - at;
      for (int32_t i = 0; i < stride; i++)
        m->candidate[vertex_at[block + at * stride + i]] =
            m->spare[vertex_at[block + from * stride + i]];
    }
  }
}

/* The mesh's symmetries leave its own cut alone, but not that of the other edges, nor rank 0. */
static void try_symmetries(mapper_t *m, int32_t *node_of, dart_mesh_cost_t *cost) {
  const dart_hidden_grid_t *grid = m->grid;
  int64_t least = INT64_MAX;
  for (int32_t a = grid->num_axes - 1, stride = 1; a >= 0; stride *= grid->axes[a--].size) {
    const int32_t size = grid->axes[a].size;
    const int32_t num_shifts =
        grid->axes[a].line == DART_LINE_OPEN ? 1 : DART_MIN(size, MAX_SHIFTS);
    int32_t best = -1;
    if (a == grid->num_axes - 1) {
      copy_map(m, m->spare, m->candidate);
      least = offer_cut(m);
      offer_map(m, node_of, cost);
    }
    for (int32_t shift = 0; shift < num_shifts && least > m->goal; shift++) {
      move_along(m, stride, size, shift);
      const int64_t cut = offer_cut(m);
      m->search.work -= (int64_t)m->graph->first_edge[m->graph->count] * WORK_OF_CUT;
      best = cut < least ? shift : best;
      least = DART_MIN(least, cut);
    }
    if (best >= 0) {
      move_along(m, stride, size, best);
      copy_map(m, m->spare, m->candidate);
      offer_map(m, node_of, cost);
    }
  }
}

static dart_ret_t start_from_grid(mapper_t *m, int32_t *node_of, dart_mesh_cost_t *cost) {
  const dart_hidden_grid_t *grid = m->grid;
  bool has_cliques = false;
  for (int32_t a = grid->num_axes - 1, stride = 1; a >= 0; stride *= grid->axes[a--].size) {
    has_cliques |= grid->axes[a].line == DART_LINE_ALL_TO_ALL;
    fill_by_lines(m, stride);
    offer_cut(m);
  }
  bool is_optimal = false;
  DART_TRY(map_as_mesh(m, m->search.work / 4, &is_optimal));
  try_symmetries(m, node_of, cost);
  if ((is_optimal || has_cliques) && m->nodes->num_dims == 0)
    m->search.work /= 4; /* little is left to gain */
  return DART_OK;
}

/* Any graph */

static dart_ret_t anneal_candidate(mapper_t *m, int64_t work) {
  const int32_t num_parts = m->nodes->count;
  if (num_parts > DART_MAX_ANNEALED_PARTS ||
      (int64_t)num_parts * m->graph->count > MAX_ANNEALED_PULLS)
    return DART_OK;
  const int64_t work_of_sweep =
      30 * (int64_t)m->graph->count + 2 * (int64_t)m->graph->first_edge[m->graph->count];
  const dart_cooling_t cooling = {(int32_t)DART_MIN(work / work_of_sweep, 1000000), 120};
  return cooling.num_sweeps < 20
             ? DART_OK
             : dart_graph_anneal_parts(m->graph, num_parts, cooling, &m->search, m->candidate);
}

static dart_ret_t refine(mapper_t *m, int64_t work, int32_t *part_of, int64_t *cut) {
  const int64_t others = m->search.work - work;
  m->search.work = work;
  DART_TRY(
      dart_graph_refine(m->graph, m->nodes, m->anchor >= 0, m->goal, &m->search, part_of, cut));
  m->search.work += others;
  return DART_OK;
}

/* The best of several bisections. */
static dart_ret_t bisect_candidate(mapper_t *m, int64_t work) {
  dart_map_nodes_t nodes = *m->nodes;
  if (nodes.num_dims > 0)
    nodes = (dart_map_nodes_t){.count = nodes.count, .sizes = nodes.sizes};
  int64_t least = INT64_MAX;
  const int64_t end = m->search.work - work;
  for (int64_t spent = 0; spent == 0 || m->search.work - spent > end;) {
    spent = m->search.work;
    DART_TRY(dart_graph_partition(m->graph, &nodes, &m->search, m->spare));
    spent -= m->search.work - 1;
    anchor(m, m->spare);
    const int64_t cut = dart_map_cut(m->graph, m->spare);
    if (cut < least)
      copy_map(m, m->candidate, m->spare);
    least = DART_MIN(least, cut);
  }
  offer_cut(m);
  return DART_OK;
}

static dart_ret_t make_start(mapper_t *m, int64_t work) {
  DART_TRY(bisect_candidate(m, work / 4));
  return anneal_candidate(m, work / 4 * 3);
}

/* Most graphs soon settle. One that gains much from patches gets more rounds, while that lasts. */
static dart_ret_t lower_cut_quickly(mapper_t *m, int64_t work) {
  const int64_t end = m->search.work - work;
  DART_TRY(make_start(m, work / 2));
  offer_cut(m);
  const int64_t first_cut = m->cut;
  DART_TRY(refine(m, m->search.work - end, m->best, &m->cut));
  for (int64_t round = 1; round <= MOST_ROUNDS && round * work < MOST_WORK_OF_ROUNDS &&
                          first_cut - m->cut > round * (m->cut / 150);
       round++)
    DART_TRY(refine(m, work / 2, m->best, &m->cut));
  return DART_OK;
}

/* A contest of many starts. Each round drops the worse half, and has the same work. */
static dart_ret_t lower_cut_thoroughly(mapper_t *m, int64_t work, dart_arena_t *arena) {
  const int32_t count = m->graph->count;
  int32_t num_left = 1;
  int32_t num_rounds = 2;
  for (; num_left < MOST_STARTS && work / num_left / 16 > m->usual_work; num_left *= 2)
    num_rounds++;
  struct {
    int32_t *part_of;
    int64_t cut;
  } starts[MOST_STARTS] = {{0}}, swap;
  for (int32_t i = 0; i < num_left; i++) {
    DART_TRY(make_start(m, work / num_rounds / num_left));
    starts[i].cut = offer_cut(m);
    if (!(starts[i].part_of = dart_arena_copy(arena, m->candidate, count, sizeof *m->candidate)))
      return DART_ERR_NOMEM;
  }
  for (; num_left > 1 && m->cut > m->goal; num_left /= 2) {
    for (int32_t i = 0; i < num_left; i++) {
      DART_TRY(refine(m, work / num_rounds / num_left, starts[i].part_of, &starts[i].cut));
      for (int32_t j = i; j > 0 && starts[j].cut < starts[j - 1].cut; j--) {
        swap = starts[j];
        starts[j] = starts[j - 1];
        starts[j - 1] = swap;
      }
    }
  }
  copy_map(m, m->candidate, starts[0].part_of);
  offer_cut(m);
  return refine(m, work / num_rounds, m->best, &m->cut);
}

/* Most of the search leaves out the lightest edges, if those are many and weigh next to nothing. */
static dart_ret_t lower_cut(mapper_t *m, int64_t work, dart_arena_t *arena) {
  mapper_t heavy = *m;
  dart_graph_t graph;
  DART_TRY(dart_graph_drop_light_edges(m->graph, arena, &graph));
  const bool is_whole = graph.edges == m->graph->edges;
  heavy.graph = &graph;
  if (!is_whole) {
    if (!(heavy.best = dart_arena_copy(arena, m->best, graph.count, sizeof *m->best)))
      return DART_ERR_NOMEM;
    heavy.cut = dart_map_cut(&graph, heavy.best);
    heavy.goal = 0;
  }
  const int64_t for_whole = is_whole ? 0 : work / 4;
  DART_TRY(m->is_thorough ? lower_cut_thoroughly(&heavy, work - for_whole, arena)
                          : lower_cut_quickly(&heavy, work - for_whole));
  m->search = heavy.search;
  copy_map(m, m->candidate, heavy.best);
  offer_cut(m);
  return is_whole ? DART_OK : refine(m, for_whole, m->best, &m->cut);
}

/* On a torus the hops come first, so single vertices are placed too. */
static dart_ret_t lower_hops(mapper_t *m, dart_arena_t *arena, int32_t *node_of,
                             dart_mesh_cost_t *cost) {
  const int64_t for_annealing = m->search.work / 2;
  do {
    DART_TRY(dart_graph_partition(m->graph, m->nodes, &m->search, m->candidate));
    offer_map(m, node_of, cost);
  } while (m->search.work > for_annealing);
  copy_map(m, m->candidate, node_of);
  DART_TRY(dart_map_anneal(m->graph, m->nodes, for_annealing, arena, m->candidate));
  offer_map(m, node_of, cost);
  return DART_OK;
}

static dart_ret_t search(mapper_t *m, dart_arena_t *arena, int32_t *node_of,
                         dart_mesh_cost_t *cost) {
  const dart_map_nodes_t *nodes = m->nodes;
  DART_TRY(DART_ARENA_ALLOC(arena, m->best, 3 * (int64_t)m->graph->count));
  m->candidate = m->best + m->graph->count;
  m->spare = m->candidate + m->graph->count;
  copy_map(m, m->best, node_of);
  m->cut = cost->cut;
  DART_TRY(dart_graph_lower_bound(m->graph, m->grid, nodes, &m->goal));
  if (m->grid->num_axes > 0 && (m->cut > m->goal || nodes->network))
    DART_TRY(start_from_grid(m, node_of, cost));

  const int64_t work = DART_MAX(m->search.work, 0);
  const int64_t for_cut = nodes->num_dims > 0 ? work / 3 : work;
  if (m->cut > m->goal)
    DART_TRY(lower_cut(m, for_cut, arena));
  copy_map(m, m->candidate, m->best);
  if (nodes->num_sites > 1) {
    m->search.work = work / 3;
    DART_TRY(dart_graph_place_parts(m->graph, nodes, &m->search, m->candidate));
  }
  offer_map(m, node_of, cost);
  m->search.work = work;
  return nodes->num_dims > 0 ? lower_hops(m, arena, node_of, cost) : DART_OK;
}

static dart_ret_t place(void *state, const dart_map_nodes_t *nodes, int64_t work, int32_t *node_of,
                        dart_mesh_cost_t *cost) {
  mapper_t *m = state;
  if (cost->cut == 0)
    return DART_OK;
  m->nodes = nodes;
  m->search.work = work;
  m->anchor = dart_map_nodes_count_unusual(nodes) > 0 ? node_of[0] : -1;
  dart_arena_t arena = {0};
  const dart_ret_t result = search(m, &arena, node_of, cost);
  dart_arena_release(&arena);
  return result;
}

static dart_ret_t divide(void *state, const int32_t *vertices, const dart_graph_t *subgraph,
                         const dart_map_nodes_t *domains, int64_t *work, dart_arena_t *scratch,
                         int32_t *domain_of) {
  (void)vertices;
  (void)scratch;
  mapper_t *m = state;
  m->search.work = *work;
  *work = 0;
  DART_TRY(dart_graph_partition(subgraph, domains, &m->search, domain_of));
  int64_t cut = dart_map_cut(subgraph, domain_of);
  return dart_graph_refine(subgraph, domains, false, 0, &m->search, domain_of, &cut);
}

static dart_ret_t lower_bound(void *state, const dart_map_nodes_t *nodes, int64_t *bound) {
  const mapper_t *m = state;
  return dart_graph_lower_bound(m->graph, m->grid, nodes, bound);
}

/* Weights */

/* The searches need some spare bits, so from about a petabyte they see the weights rounded. */
static dart_ret_t lighten(const dart_network_t *network, int64_t weight, dart_arena_t *arena,
                          dart_graph_t *graph, int *shift) {
  DART_TRY(dart_map_check_range(weight >> MOST_DROPPED_BITS, network));
  while (dart_map_check_range(weight >> *shift, network) != DART_OK)
    ++*shift;
  if (*shift == 0)
    return DART_OK;
  const int32_t count = graph->first_edge[graph->count];
  graph->edges = dart_arena_copy(arena, graph->edges, count, sizeof *graph->edges);
  for (int32_t e = 0; graph->edges && e < count; e++)
    graph->edges[e].weight >>= *shift;
  return graph->edges ? DART_OK : DART_ERR_NOMEM;
}

static dart_mesh_cost_t shifted(dart_mesh_cost_t cost, int shift) {
  return (dart_mesh_cost_t){cost.cut << shift, cost.hops << shift, cost.switch_cut << shift,
                            cost.numa_cut << shift};
}

dart_ret_t dart_graph_map_ranks(const dart_map_ranks_t *ranks, const dart_graph_t *graph,
                                dart_mesh_effort_t effort, dart_arena_t *arena,
                                dart_graph_map_t *map) {
  static const dart_mapper_t mapper = {
      .work = work_limit, .place = place, .divide = divide, .lower_bound = lower_bound};
  DART_TRY(dart_map_check_ranks(ranks));
  if (graph->count > ranks->count)
    return DART_FAIL(DART_ERR_INVAL, "the graph has %d ranks, but there are only %d", graph->count,
                     ranks->count);
  *map = (dart_graph_map_t){0};
  for (dart_edge_run_t run = {0}; dart_graph_next_run(graph, &run);)
    map->weight += run.weight;
  dart_graph_t light = *graph;
  int shift = 0;
  DART_TRY(lighten(ranks->network, map->weight, arena, &light, &shift));
  DART_TRY(DART_ARENA_ALLOC(arena, map->rank_of, graph->count));
  DART_TRY(dart_graph_find_grid(&light, arena, &map->grid));
  mapper_t state = {.graph = &light, .grid = &map->grid};
  dart_mesh_report_t report;
  DART_TRY(dart_map_graph(&mapper, &state, &light, ranks, effort, map->rank_of, &report));
  map->report = (dart_mesh_report_t){shifted(report.cost, shift), shifted(report.rank_order, shift),
                                     report.lower_bound << shift};
  map->grid.weight <<= shift;
  return DART_OK;
}
