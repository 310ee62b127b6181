/*
 * Recognising switches that are wired as a torus or mesh, whatever their names and order. Their
 * hops are then arithmetic. The coordinates are guessed in one sweep outwards from a corner, and
 * then checked against every link, so a wrong guess costs nothing but the sweep.
 */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  FEWEST_SWITCHES = 9 /* two leaves under two spines are a ring too */
};

typedef struct {
  const dart_lists_t *links;
  dart_grid_t grid;
  int32_t *depths, *queue;
  int32_t (*offsets)[DART_LIMIT_NETWORK_DIMS]; /* from the corner; negative behind it on a ring */
} sweep_t;

static bool are_linked(const dart_lists_t *links, int32_t a, int32_t b) {
  const int32_t *list = links->at + links->first[a];
  const int32_t place = dart_ids_lower_bound(list, dart_list_size(links, a), b);
  return place < dart_list_size(links, a) && list[place] == b;
}

/* Steps along two axes span a square. Opposite steps along one axis do not. */
static bool span_a_square(const sweep_t *sweep, int32_t a, int32_t b) {
  DART_LIST_EACH(far, sweep->links, a) {
    if (sweep->depths[*far] == 2 && are_linked(sweep->links, b, *far))
      return true;
  }
  return false;
}

static bool find_axes(sweep_t *sweep, int32_t corner) {
  int32_t first_step[DART_LIMIT_NETWORK_DIMS] = {0};
  dart_grid_t *grid = &sweep->grid;
  DART_LIST_EACH(next, sweep->links, corner) {
    int32_t axis = 0;
    while (axis < grid->num_dims &&
           (grid->wraps[axis] || span_a_square(sweep, first_step[axis], *next)))
      axis++;
    if (axis == DART_LIMIT_NETWORK_DIMS)
      return false;
    grid->wraps[axis] = axis < grid->num_dims;
    sweep->offsets[*next][axis] = grid->wraps[axis] ? -1 : 1;
    first_step[axis] = *next;
    grid->num_dims = DART_MAX(grid->num_dims, axis + 1);
  }
  return true;
}

/* On each axis a switch is as far out as its furthest parent, unless it extends that axis. */
static void find_offsets(const sweep_t *sweep, int32_t number) {
  int32_t *own = sweep->offsets[number];
  DART_LIST_EACH(parent, sweep->links, number) {
    for (int32_t axis = 0; axis < sweep->grid.num_dims; axis++)
      if (sweep->depths[*parent] < sweep->depths[number] &&
          abs(sweep->offsets[*parent][axis]) > abs(own[axis]))
        own[axis] = sweep->offsets[*parent][axis];
  }
  int32_t num_used = 0;
  int32_t used = 0;
  for (int32_t axis = 0; axis < sweep->grid.num_dims; axis++)
    if (own[axis] != 0) {
      num_used++;
      used = axis;
    }
  if (num_used == 1)
    own[used] += own[used] < 0 ? -1 : 1;
}

/* Sets each switch's position, and tells whether the links are just those of the grid. */
static bool check(sweep_t *sweep, int32_t *positions) {
  const int32_t count = sweep->links->count;
  dart_grid_t *grid = &sweep->grid;
  int64_t volume = 1;
  int64_t num_links = 0;
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    int32_t low = 0;
    int32_t high = 0;
    for (int32_t number = 0; number < count; number++) {
      low = DART_MIN(low, sweep->offsets[number][axis]);
      high = DART_MAX(high, sweep->offsets[number][axis]);
    }
    const int32_t size = grid->dims[axis] = high - low + 1;
    if ((volume *= size) > count)
      return false;
    num_links += (int64_t)(count / size) * (size - !grid->wraps[axis]);
    for (int32_t number = 0; number < count; number++)
      positions[number] = positions[number] * size + (sweep->offsets[number][axis] + size) % size;
  }
  if (volume != count || 2 * num_links != sweep->links->first[count])
    return false;
  int32_t *is_taken = memset(sweep->queue, 0, (size_t)count * sizeof *sweep->queue);
  for (int32_t number = 0; number < count; number++) {
    if (is_taken[positions[number]]++)
      return false;
    DART_LIST_EACH(next, sweep->links, number) {
      if (*next < number && dart_grid_hops(grid, positions[number], positions[*next]) != 1)
        return false;
    }
  }
  return true;
}

dart_ret_t dart_network_find_grid(dart_network_t *network, dart_arena_t *scratch) {
  const dart_lists_t *links = &network->neighbors;
  const dart_lists_t *attachments = &network->attachments;
  int32_t corner = 0;
  int32_t most_links = 0;
  for (int32_t number = 0; number < links->count; number++) {
    most_links = DART_MAX(most_links, dart_list_size(links, number));
    if (dart_list_size(links, number) < dart_list_size(links, corner))
      corner = number;
  }
  if (links->count < FEWEST_SWITCHES || most_links > 2 * dart_list_size(links, corner) ||
      most_links > 2 * DART_LIMIT_NETWORK_DIMS ||
      attachments->first[attachments->count] != attachments->count)
    return DART_OK;

  sweep_t sweep = {.links = links};
  int32_t *positions = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, sweep.depths, links->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, sweep.queue, DART_MAX(links->count, network->num_hosts)));
  DART_TRY(DART_ARENA_ALLOC(scratch, sweep.offsets, links->count));
  DART_TRY(DART_ARENA_ALLOC(scratch, positions, links->count));
  memset(sweep.depths, -1, (size_t)links->count * sizeof *sweep.depths);
  sweep.queue[0] = corner;
  if (dart_switches_search(links, sweep.queue, 1, sweep.depths) < links->count ||
      !find_axes(&sweep, corner))
    return DART_OK;
  for (int32_t i = 1 + dart_list_size(links, corner); i < links->count; i++)
    find_offsets(&sweep, sweep.queue[i]);
  if (!check(&sweep, positions))
    return DART_OK;
  int32_t *host_positions = sweep.queue;
  for (int32_t host = 0; host < network->num_hosts; host++)
    host_positions[host] = positions[dart_network_first_switch(network, host)];
  return dart_network_new_grid(network->source, &sweep.grid, network->num_hosts, host_positions,
                               &network->as_grid);
}
