/*
 * Light edges are dropped, at a gap in the weights. Two edges at a corner then share an axis if
 * they span a triangle or no square. The axes are walked from the corner, and every other position
 * closes a square of three earlier ones.
 */
#include "map/general/grid.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

enum {
  NUM_CLASSES = 4 * 64, /* of weights, four to a doubling */
  MAX_THRESHOLDS = 12,
  FEWEST_VERTICES = 4
};

typedef struct {
  const dart_graph_t *graph;
  int64_t threshold; /* lighter edges are not seen */
  dart_hidden_grid_t grid;
  int32_t *lines;                    /* the vertices of each axis through the corner */
  int32_t line_start[DART_MAX_AXES]; /* in `lines` */
  int32_t line_end;
  int64_t *mark, stamp; /* mark[v] is the stamp for the neighbours of the vertex last marked */
  bool *is_placed;
} finding_t;

// NOLINTBEGIN(bugprone-macro-parentheses): `edge` is the name of a new pointer
#define EACH_HEAVY_EDGE(edge, state, vertex)                                                       \
  DART_GRAPH_EACH_EDGE(edge, (state)->graph, vertex)                                               \
  if (edge->weight >= (state)->threshold)
// NOLINTEND(bugprone-macro-parentheses)

static void mark_neighbours(finding_t *state, int32_t vertex) {
  state->stamp++;
  EACH_HEAVY_EDGE(edge, state, vertex) {
    state->mark[edge->to] = state->stamp;
  }
}

/* A marked neighbour of `vertex` other than `known`, or -1. */
static int32_t close_square(const finding_t *state, int32_t vertex, int32_t known) {
  EACH_HEAVY_EDGE(edge, state, vertex) {
    if (edge->to != known && state->mark[edge->to] == state->stamp)
      return edge->to;
  }
  return -1;
}

/* A vertex of the least degree, or -1 if the degrees differ more than those of a grid can. */
static int32_t find_corner(const finding_t *state) {
  int32_t corner = 0;
  int32_t least = INT32_MAX;
  int32_t most = 0;
  for (int32_t v = 0; v < state->graph->count; v++) {
    int32_t degree = 0;
    EACH_HEAVY_EDGE(edge, state, v) {
      degree++;
    }
    corner = degree < least ? v : corner;
    least = DART_MIN(least, degree);
    most = DART_MAX(most, degree);
    if (least == 0 || most > 2 * least)
      return -1;
  }
  return corner;
}

static void extend_line(finding_t *state, int32_t vertex) {
  state->lines[state->line_end++] = vertex;
  state->is_placed[vertex] = true;
}

/* The neighbour of `vertex` that lies straight on from `previous`, or -1. */
static int32_t step_on(finding_t *state, int32_t previous, int32_t vertex) {
  mark_neighbours(state, previous);
  EACH_HEAVY_EDGE(edge, state, vertex) {
    if (edge->to != previous && close_square(state, edge->to, vertex) < 0)
      return edge->to;
  }
  return -1;
}

/* Adds the axis on which `first` follows the corner. */
static void walk_axis(finding_t *state, int32_t corner, int32_t first) {
  const int32_t start = state->line_start[state->grid.num_axes] = state->line_end;
  dart_line_t line = DART_LINE_OPEN;
  extend_line(state, corner);
  extend_line(state, first);
  mark_neighbours(state, corner);
  EACH_HEAVY_EDGE(edge, state, first) {
    if (state->mark[edge->to] == state->stamp && !state->is_placed[edge->to])
      extend_line(state, edge->to);
  }
  if (state->line_end - start > 2)
    line = state->line_end - start > 3 ? DART_LINE_ALL_TO_ALL : DART_LINE_PERIODIC;
  while (line == DART_LINE_OPEN) {
    const int32_t *last = &state->lines[state->line_end - 1];
    const int32_t next = step_on(state, last[-1], last[0]);
    if (next == corner)
      line = DART_LINE_PERIODIC;
    if (next < 0 || state->is_placed[next])
      break;
    extend_line(state, next);
  }
  state->grid.axes[state->grid.num_axes++] =
      (dart_hidden_axis_t){.size = state->line_end - start, .line = line};
}

static int64_t weight_between(const dart_graph_t *graph, int32_t a, int32_t b) {
  DART_GRAPH_EACH_EDGE(edge, graph, a) {
    if (edge->to == b)
      return edge->weight;
  }
  return 0;
}

static void move_axis(finding_t *state, int32_t from, int32_t to) {
  state->grid.axes[to] = state->grid.axes[from];
  state->line_start[to] = state->line_start[from];
}

/* A ring of 4 is the same graph as 2x2. Two such axes of nearly equal weights are taken for one. */
static void join_rings(finding_t *state, int32_t corner) {
  dart_hidden_grid_t *grid = &state->grid;
  for (int32_t a = 0; a < grid->num_axes; a++) {
    for (int32_t b = a + 1; b < grid->num_axes && grid->axes[a].size == 2; b++) {
      const int32_t one = state->lines[state->line_start[a] + 1];
      const int32_t other = state->lines[state->line_start[b] + 1];
      const int64_t weight = weight_between(state->graph, corner, one);
      if (grid->axes[b].size != 2 ||
          llabs(weight - weight_between(state->graph, corner, other)) > weight / 8)
        continue;
      mark_neighbours(state, one);
      const int32_t ring[] = {corner, one, close_square(state, other, corner), other};
      if (ring[2] < 0)
        continue;
      state->line_start[a] = state->line_end;
      for (size_t i = 0; i < DART_COUNT_OF(ring); i++)
        extend_line(state, ring[i]);
      grid->axes[a] = (dart_hidden_axis_t){.size = 4, .line = DART_LINE_PERIODIC};
      move_axis(state, --grid->num_axes, b);
    }
  }
}

static bool find_axes(finding_t *state, int32_t corner) {
  dart_hidden_grid_t *grid = &state->grid;
  int64_t volume = 1;
  EACH_HEAVY_EDGE(edge, state, corner) {
    if (state->is_placed[edge->to])
      continue;
    if (2 * volume > state->graph->count)
      return false;
    walk_axis(state, corner, edge->to);
    volume *= grid->axes[grid->num_axes - 1].size;
  }
  if (volume != state->graph->count)
    return false;
  join_rings(state, corner);
  for (int32_t a = 1; a < grid->num_axes; a++) {
    const dart_hidden_axis_t axis = grid->axes[a];
    const int32_t start = state->line_start[a];
    int32_t b = a;
    for (; b > 0 && grid->axes[b - 1].size < axis.size; b--)
      move_axis(state, b - 1, b);
    grid->axes[b] = axis;
    state->line_start[b] = start;
  }
  return true;
}

/* Each axis in turn, from the last, extrudes the block of the positions that are filled. */
static bool fill_positions(finding_t *state) {
  const dart_hidden_grid_t *grid = &state->grid;
  int32_t *vertex_at = grid->vertex_at;
  int32_t strides[DART_MAX_AXES];
  vertex_at[0] = state->lines[0];
  for (int32_t a = grid->num_axes - 1, stride = 1; a >= 0; stride *= grid->axes[a--].size) {
    strides[a] = stride;
    for (int32_t p = stride; p < stride * grid->axes[a].size; p++) {
      if (p % stride == 0) {
        vertex_at[p] = state->lines[state->line_start[a] + p / stride];
        continue;
      }
      int32_t b = grid->num_axes - 1;
      while (p / strides[b] % grid->axes[b].size == 0)
        b--;
      mark_neighbours(state, vertex_at[p - stride]);
      vertex_at[p] =
          close_square(state, vertex_at[p - strides[b]], vertex_at[p - stride - strides[b]]);
      if (vertex_at[p] < 0 || state->is_placed[vertex_at[p]])
        return false;
      state->is_placed[vertex_at[p]] = true;
    }
  }
  return true;
}

static void weigh_axis(const dart_graph_t *graph, const int32_t *position_of, int32_t stride,
                       dart_hidden_axis_t *axis, int64_t *weight) {
  const int32_t size = axis->size;
  const int64_t per_line = axis->line == DART_LINE_ALL_TO_ALL
                               ? (int64_t)size * (size - 1) / 2
                               : size - (axis->line == DART_LINE_OPEN);
  const int64_t expected = per_line * (graph->count / size);
  int64_t sum = 0;
  int64_t found = 0;
  axis->least_weight = INT64_MAX;
  for (int32_t v = 0; v < graph->count; v++) {
    const int32_t room = (size - position_of[v] / stride % size) * stride;
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      const int32_t offset = position_of[edge->to] - position_of[v];
      if (offset < stride || offset >= room)
        continue;
      if (offset == stride || (axis->line == DART_LINE_PERIODIC && offset == (size - 1) * stride) ||
          (axis->line == DART_LINE_ALL_TO_ALL && offset % stride == 0)) {
        sum += edge->weight;
        found++;
        axis->least_weight = DART_MIN(axis->least_weight, edge->weight);
      }
    }
  }
  axis->mean_weight = sum / expected;
  if (found < expected)
    axis->least_weight = 0;
  *weight += sum;
}

static bool try_threshold(finding_t *state) {
  const int32_t count = state->graph->count;
  dart_hidden_grid_t *grid = &state->grid;
  const int32_t corner = find_corner(state);
  grid->num_axes = state->line_end = 0;
  grid->weight = 0;
  memset(state->is_placed, 0, (uint32_t)count * sizeof *state->is_placed);
  if (corner < 0 || !find_axes(state, corner) || !fill_positions(state))
    return false;
  int32_t *position_of = state->lines;
  for (int32_t p = 0; p < count; p++)
    position_of[grid->vertex_at[p]] = p;
  for (int32_t a = grid->num_axes - 1, stride = 1; a >= 0; stride *= grid->axes[a--].size)
    weigh_axis(state->graph, position_of, stride, &grid->axes[a], &grid->weight);
  return true;
}

static int32_t class_of(int64_t weight) {
  const int bits = 63 - __builtin_clzll((uint64_t)weight);
  return 4 * bits + (int32_t)((uint64_t)weight << (63 - bits) >> 61 & 3);
}

/* Lowers the threshold a gap at a time. A later grid has more of the weight. */
static dart_ret_t find_grid(finding_t *state, dart_arena_t *scratch, dart_hidden_grid_t *grid) {
  const dart_graph_t *graph = state->graph;
  DART_TRY(DART_ARENA_ALLOC(scratch, state->grid.vertex_at, graph->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, state->lines, graph->count + 5 * DART_MAX_AXES));
  DART_TRY(DART_ARENA_ALLOC(scratch, state->mark, graph->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, state->is_placed, graph->count));
  int64_t sums[NUM_CLASSES] = {0};
  int64_t lightest[NUM_CLASSES] = {0};
  int64_t total = 0;
  for (int32_t e = 0; e < graph->first_edge[graph->count]; e++) {
    const int64_t weight = graph->edges[e].weight;
    if (weight == 0)
      continue;
    const int32_t class = class_of(weight);
    lightest[class] = sums[class] > 0 ? DART_MIN(lightest[class], weight) : weight;
    sums[class] += weight;
    total += weight;
  }
  int64_t seen = 0;
  for (int32_t class = NUM_CLASSES - 1, tries = 0; class >= 0 && tries < MAX_THRESHOLDS; class --) {
    seen += sums[class];
    if (sums[class] == 0 || 2 * seen <= total || (class > 0 && sums[class - 1] > 0))
      continue;
    tries++;
    state->threshold = lightest[class];
    if (!try_threshold(state) || 4 * state->grid.weight <= total ||
        (grid->num_axes > 0 && state->grid.num_axes == 1)) /* all-to-all noise hides no grid */
      continue;
    int32_t *vertex_at = grid->vertex_at;
    *grid = state->grid;
    grid->vertex_at = memcpy(vertex_at, grid->vertex_at, (size_t)graph->count * sizeof *vertex_at);
  }
  return DART_OK;
}

dart_ret_t dart_graph_find_grid(const dart_graph_t *graph, dart_arena_t *arena,
                                dart_hidden_grid_t *grid) {
  *grid = (dart_hidden_grid_t){0};
  if (graph->count < FEWEST_VERTICES)
    return DART_OK;
  DART_TRY(DART_ARENA_ALLOC(arena, grid->vertex_at, graph->count));
  finding_t state = {.graph = graph};
  dart_arena_t scratch = {0};
  const dart_ret_t result = find_grid(&state, &scratch, grid);
  dart_arena_release(&scratch);
  return result;
}

dart_ret_t dart_hidden_grid_lattice(const dart_hidden_grid_t *grid, bool is_lighter,
                                    dart_lattice_t *lattice, int64_t *unit) {
  int dims[DART_MAX_AXES];
  int periods[DART_MAX_AXES];
  int weights[DART_MAX_AXES];
  int64_t exact[DART_MAX_AXES];
  *unit = 1;
  for (int32_t a = 0; a < grid->num_axes; a++) {
    const dart_hidden_axis_t *axis = &grid->axes[a];
    exact[a] = is_lighter ? axis->least_weight : axis->mean_weight;
    if (axis->line == DART_LINE_ALL_TO_ALL && !is_lighter) /* as a ring that is as hard to halve */
      exact[a] *= (int64_t)axis->size * axis->size / 8;
    *unit = DART_MAX(*unit, (exact[a] - 1) / DART_LIMIT_MESH_WEIGHT + 1);
  }
  for (int32_t a = 0; a < grid->num_axes; a++) {
    dims[a] = grid->axes[a].size;
    periods[a] = grid->axes[a].line != DART_LINE_OPEN;
    weights[a] = (int)(exact[a] / *unit);
  }
  return dart_lattice_init(lattice, &(dart_mesh_t){grid->num_axes, dims, periods, weights});
}

void dart_hidden_grid_describe(const dart_hidden_grid_t *grid, dart_buffer_t *text) {
  int32_t counts[DART_LINE_ALL_TO_ALL + 1] = {0};
  for (int32_t a = 0; a < grid->num_axes; a++)
    counts[grid->axes[a].line] += grid->axes[a].size > 2; /* a pair is all three */
  if (grid->num_axes == 1) {
    static const char *const names[] = {"a chain", "a ring", "all-to-all traffic in a group"};
    dart_buffer_printf(text, "%s of %d", names[grid->axes[0].line], grid->axes[0].size);
    return;
  }
  dart_buffer_append_text(text, counts[DART_LINE_PERIODIC] == 0 ? "a "
                                : counts[DART_LINE_OPEN] > 0    ? "a partly periodic "
                                                                : "a periodic ");
  for (int32_t a = 0; a < grid->num_axes; a++)
    dart_buffer_printf(text, "%s%d", a > 0 ? "x" : "", grid->axes[a].size);
  dart_buffer_append_text(text,
                          counts[DART_LINE_ALL_TO_ALL] > 0 ? " grid of all-to-all lines" : " grid");
}
