#include "peer.h"

#include <time.h>

#include "map/general/partition.h"

typedef struct {
  const dart_graph_t *graph;
  const dart_map_nodes_t *nodes;
  int32_t *node_at;
  int32_t *first_vertex, *next_vertex; /* a list of each node's vertices, ended by -1 */
  int32_t *surplus, *towards, *queue;
  dart_arena_t arena;
} repair_t;

double bench_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void move_cheapest_vertex(repair_t *state, int32_t from, int32_t to) {
  int32_t *best = &state->first_vertex[from];
  int64_t least = INT64_MAX;
  for (int32_t *link = best; *link >= 0; link = &state->next_vertex[*link]) {
    int64_t change = 0;
    DART_GRAPH_EACH_EDGE(edge, state->graph, *link) {
      change += edge->weight * (dart_map_nodes_hops(state->nodes, to, state->node_at[edge->to]) -
                                dart_map_nodes_hops(state->nodes, from, state->node_at[edge->to]));
    }
    if (change < least) {
      least = change;
      best = link;
    }
  }
  const int32_t vertex = *best;
  *best = state->next_vertex[vertex];
  state->next_vertex[vertex] = state->first_vertex[to];
  state->first_vertex[to] = vertex;
  state->node_at[vertex] = to;
  state->surplus[from]--;
  state->surplus[to]++;
}

/* The nearest node with vertices to spare. `towards` leads from there to the receiver. */
static int32_t find_donor(repair_t *state, const dart_graph_t *parts, int32_t receiver) {
  const int32_t count = state->nodes->count;
  for (int32_t n = 0; n < count; n++)
    state->towards[n] = -1;
  state->queue[0] = state->towards[receiver] = receiver;
  for (int32_t head = 0, tail = 1; head < tail; head++) {
    if (state->surplus[state->queue[head]] > 0)
      return state->queue[head];
    DART_GRAPH_EACH_EDGE(edge, parts, state->queue[head]) {
      if (state->towards[edge->to] < 0) {
        state->towards[edge->to] = state->queue[head];
        state->queue[tail++] = edge->to;
      }
    }
  }
  int32_t donor = -1; /* the peer left the node empty */
  for (int32_t n = 0; n < count; n++)
    if (state->surplus[n] > 0 &&
        (donor < 0 || dart_map_nodes_hops(state->nodes, n, receiver) <
                          dart_map_nodes_hops(state->nodes, donor, receiver)))
      donor = n;
  state->towards[donor] = receiver;
  return donor;
}

static dart_ret_t repair(repair_t *state) {
  const dart_map_nodes_t *nodes = state->nodes;
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->next_vertex, state->graph->count));
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->first_vertex, nodes->count));
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->surplus, nodes->count));
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->towards, nodes->count));
  DART_TRY(DART_ARENA_ALLOC(&state->arena, state->queue, nodes->count));
  for (int32_t n = 0; n < nodes->count; n++) {
    state->first_vertex[n] = -1;
    state->surplus[n] = -nodes->sizes[n];
  }
  for (int32_t vertex = 0; vertex < state->graph->count; vertex++) {
    state->next_vertex[vertex] = state->first_vertex[state->node_at[vertex]];
    state->first_vertex[state->node_at[vertex]] = vertex;
    state->surplus[state->node_at[vertex]]++;
  }
  dart_graph_t parts;
  DART_TRY(dart_graph_contract(state->graph, state->node_at, nodes->count, &state->arena, &parts));
  for (int32_t receiver = 0; receiver < nodes->count; receiver++)
    while (state->surplus[receiver] < 0)
      for (int32_t n = find_donor(state, &parts, receiver); n != receiver; n = state->towards[n])
        move_cheapest_vertex(state, n, state->towards[n]);
  return DART_OK;
}

dart_ret_t bench_repair(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                        int32_t *node_at) {
  repair_t state = {graph, nodes, .node_at = node_at};
  const dart_ret_t result = repair(&state);
  dart_arena_release(&state.arena);
  return result;
}
