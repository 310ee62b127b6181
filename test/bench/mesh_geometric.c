/* Each method visits the cells in some order, and gives them to the ranks in theirs. */
#include "mesh_geometric.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "map/cost.h"

typedef struct {
  int32_t low[DART_MAX_AXES], extent[DART_MAX_AXES];
} box_t;

typedef struct {
  const dart_lattice_t *lattice;
  const int32_t *node_of;
  int32_t node_size; /* the mean */
  int32_t *node_at;
  int32_t next_rank;
  bool is_backward[DART_MAX_AXES];
  int64_t least_cut;
} tour_t;

static int32_t volume_of(const tour_t *tour, const box_t *box) {
  int32_t volume = 1;
  for (int32_t a = 0; a < tour->lattice->num_axes; a++)
    volume *= box->extent[a];
  return volume;
}

static void sort_longest_first(const tour_t *tour, const box_t *box, int32_t *order) {
  for (int32_t a = 0; a < tour->lattice->num_axes; a++) {
    int32_t place = a;
    for (; place > 0 && box->extent[order[place - 1]] < box->extent[a]; place--)
      order[place] = order[place - 1];
    order[place] = a;
  }
}

/* Layer by layer along order[0]. */
static void visit(tour_t *tour, const box_t *box, const int32_t *order, bool is_backward) {
  const int32_t num_axes = tour->lattice->num_axes;
  int32_t extent[DART_MAX_AXES] = {0};
  int32_t at[DART_MAX_AXES] = {0};
  for (int32_t i = 0; i < num_axes; i++)
    extent[i] = box->extent[order[i]];
  do {
    int32_t cell = 0;
    for (int32_t i = 0; i < num_axes; i++)
      cell += (box->low[order[i]] + (i == 0 && is_backward ? extent[0] - 1 - at[0] : at[i])) *
              tour->lattice->axes[order[i]].stride;
    tour->node_at[cell] = tour->node_of[tour->next_rank++];
  } while (dart_box_advance(num_axes, extent, at));
}

static void end_tour(tour_t *tour) {
  const dart_graph_t graph = dart_lattice_graph(tour->lattice);
  const int64_t cut = dart_map_cut(&graph, tour->node_at);
  tour->least_cut = DART_MIN(tour->least_cut, cut);
  tour->next_rank = 0;
}

static box_t slice_of(box_t box, int32_t axis, int32_t first, int32_t end) {
  box.low[axis] += first;
  box.extent[axis] = end - first;
  return box;
}

/* Splits near the middle, into multiples of `grain` cells. A grain of 1 makes a k-d tree. */
static void bisect(tour_t *tour, box_t box, int32_t grain) {
  int32_t order[DART_MAX_AXES] = {0};
  sort_longest_first(tour, &box, order);
  const int32_t volume = volume_of(tour, &box);
  for (int32_t i = 0; i < tour->lattice->num_axes && volume > 2 * grain; i++) {
    const int32_t length = box.extent[order[i]];
    for (int32_t plane = length / 2; plane > 0; plane--) {
      if (volume / length * plane % grain != 0)
        continue;
      bisect(tour, slice_of(box, order[i], 0, plane), grain);
      bisect(tour, slice_of(box, order[i], plane, length), grain);
      return;
    }
  }
  visit(tour, &box, order, false);
}

/* Strips run back and forth along order[0]. Axis a is cut into counts[a] nearly equal slices. */
static void walk_strips(tour_t *tour, box_t box, const int32_t *order, int32_t level,
                        const int32_t *counts) {
  const int32_t a = order[level];
  if (level == 0)
    visit(tour, &box, order, tour->is_backward[a]);
  for (int32_t i = 0; level > 0 && i < counts[a]; i++) {
    const int64_t s = tour->is_backward[a] ? counts[a] - 1 - i : i;
    const int32_t first = (int32_t)(s * box.extent[a] / counts[a]);
    const int32_t end = (int32_t)((s + 1) * box.extent[a] / counts[a]);
    walk_strips(tour, slice_of(box, a, first, end), order, level - 1, counts);
  }
  tour->is_backward[a] = !tour->is_backward[a];
}

/* Tries the whole widths on either side of a cube's, for parts of `room` cells. */
static void try_strips(tour_t *tour, const box_t *whole, const int32_t *order, int32_t level,
                       int32_t *counts, double room) {
  if (level == 0) {
    walk_strips(tour, *whole, order, tour->lattice->num_axes - 1, counts);
    end_tour(tour);
    return;
  }
  const int32_t length = whole->extent[order[level]];
  const int32_t narrow = DART_MAX((int32_t)pow(room, 1.0 / (level + 1)), 1);
  for (int32_t width = narrow; width <= narrow + 1; width++) {
    counts[order[level]] = DART_MAX((length + width / 2) / width, 1);
    try_strips(tour, whole, order, level - 1, counts, room * counts[order[level]] / length);
  }
}

static void tile(tour_t *tour, box_t box, const int32_t *sides, int32_t axis) {
  if (axis == tour->lattice->num_axes) {
    int32_t order[DART_MAX_AXES] = {0};
    sort_longest_first(tour, &box, order);
    visit(tour, &box, order, false);
    return;
  }
  for (int32_t first = 0; first < box.extent[axis]; first += sides[axis])
    tile(tour, slice_of(box, axis, first, first + sides[axis]), sides, axis + 1);
}

static void try_tiles(tour_t *tour, const box_t *whole, int32_t *sides, int32_t axis,
                      int32_t volume) {
  if (axis == tour->lattice->num_axes) {
    if (volume == 1) {
      tile(tour, *whole, sides, 0);
      end_tour(tour);
    }
    return;
  }
  for (sides[axis] = 1; sides[axis] <= volume; sides[axis]++)
    if (volume % sides[axis] == 0 && whole->extent[axis] % sides[axis] == 0)
      try_tiles(tour, whole, sides, axis + 1, volume / sides[axis]);
}

dart_ret_t geometric_cut(const dart_lattice_t *lattice, const int32_t *node_of, int64_t *cut) {
  const int32_t count = lattice->num_cells;
  tour_t tour = {.lattice = lattice,
                 .node_of = node_of,
                 .node_size = count / (node_of[count - 1] + 1),
                 .node_at = DART_NEW(int32_t, count),
                 .least_cut = INT64_MAX};
  if (!tour.node_at)
    return DART_ERR_NOMEM;
  box_t whole = {0};
  for (int32_t a = 0; a < lattice->num_axes; a++)
    whole.extent[a] = lattice->axes[a].size;
  int32_t order[DART_MAX_AXES] = {0};
  int32_t sides[DART_MAX_AXES] = {0};
  sort_longest_first(&tour, &whole, order);

  try_tiles(&tour, &whole, sides, 0, tour.node_size);
  bisect(&tour, whole, tour.node_size);
  end_tour(&tour);
  bisect(&tour, whole, 1);
  end_tour(&tour);
  for (int32_t i = 0; i < lattice->num_axes; i++) {
    const int32_t along = order[i];
    order[i] = order[0];
    order[0] = along;
    try_strips(&tour, &whole, order, lattice->num_axes - 1, sides, tour.node_size);
  }
  free(tour.node_at);
  *cut = tour.least_cut;
  return DART_OK;
}
