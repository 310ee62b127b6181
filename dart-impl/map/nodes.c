#include "map/nodes.h"

#include <stdlib.h>

#include "base/array.h"

enum {
  MAX_TABLE_SITES = 1024
};

/* The coordinate that follows the widest gap between those that are in use. */
static int32_t find_origin(const bool *is_used, int32_t size, bool wraps) {
  int32_t previous = wraps ? -1 : -2 * size;
  for (int32_t c = 0; wraps && c < size; c++)
    if (is_used[c])
      previous = c - size;
  int32_t origin = 0;
  for (int32_t c = 0, widest = 0; c < size; c++) {
    if (!is_used[c])
      continue;
    if (c - previous > widest) {
      widest = c - previous;
      origin = c;
    }
    previous = c;
  }
  return origin;
}

static dart_ret_t locate_on_grid(dart_map_nodes_t *nodes, dart_arena_t *arena) {
  const dart_grid_t *grid = &nodes->network->grid;
  const int32_t num_dims = grid->num_dims;
  const int32_t total = nodes->count * num_dims;
  int32_t *coordinates = DART_ARENA_NEW(arena, int32_t, total);
  int32_t *positions = DART_ARENA_NEW(arena, int32_t, nodes->count);
  if (!coordinates || !positions)
    return DART_ERR_NOMEM;
  for (int32_t n = 0; n < nodes->count; n++) {
    positions[n] = nodes->network->positions[nodes->hosts[n]];
    dart_grid_coordinates(grid, positions[n], coordinates + (ptrdiff_t)n * num_dims);
    nodes->site_of[n] = n;
  }
  DART_TRY(dart_ids_sort(positions, nodes->count));
  for (int32_t n = 1; n < nodes->count; n++)
    nodes->share_positions |= positions[n] == positions[n - 1];
  for (int32_t d = 0; d < num_dims; d++) {
    bool *is_used = NULL;
    DART_TRY(DART_ARENA_ALLOC(arena, is_used, grid->dims[d]));
    for (int32_t i = d; i < total; i += num_dims)
      is_used[coordinates[i]] = true;
    const int32_t origin = find_origin(is_used, grid->dims[d], grid->wraps[d]);
    for (int32_t i = d; i < total; i += num_dims) {
      coordinates[i] += (coordinates[i] < origin ? grid->dims[d] : 0) - origin;
      nodes->extent[d] = DART_MAX(nodes->extent[d], coordinates[i] + 1);
    }
  }
  nodes->num_dims = num_dims;
  nodes->coordinates = coordinates;
  nodes->num_sites = nodes->count;
  return DART_OK;
}

static dart_ret_t locate_on_switches(dart_map_nodes_t *nodes, dart_arena_t *arena) {
  int32_t *site_after = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, site_after, nodes->network->attachments.count));
  for (int32_t n = 0; n < nodes->count; n++) {
    const int32_t attachment = nodes->network->attachment_of[nodes->hosts[n]];
    if (site_after[attachment] == 0 || nodes->network->tori)
      site_after[attachment] = ++nodes->num_sites;
    nodes->site_of[n] = site_after[attachment] - 1;
  }
  return DART_OK;
}

dart_ret_t dart_map_nodes_locate(dart_map_nodes_t *nodes, dart_arena_t *arena) {
  if (!nodes->network || nodes->network->kind == DART_NETWORK_FLAT) {
    nodes->network = NULL;
    return DART_OK;
  }
  DART_TRY(DART_ARENA_ALLOC(arena, nodes->site_of, nodes->count));
  DART_TRY(dart_network_is_grid(nodes->network) ? locate_on_grid(nodes, arena)
                                                : locate_on_switches(nodes, arena));
  if (nodes->num_sites > MAX_TABLE_SITES)
    return DART_OK;
  nodes->known_hops = DART_ARENA_NEW(arena, uint16_t, (int64_t)nodes->num_sites * nodes->num_sites);
  return nodes->known_hops ? DART_OK : DART_ERR_NOMEM;
}

int32_t dart_map_nodes_find_hops(const dart_map_nodes_t *nodes, int32_t a, int32_t b) {
  if (!nodes->network)
    return DART_HOPS_ON_ONE_SWITCH;
  int32_t hops = 0;
  for (int32_t d = 0; d < nodes->num_dims; d++)
    hops += dart_grid_axis_hops(
        &nodes->network->grid, d,
        abs(dart_map_node_coordinates(nodes, a)[d] - dart_map_node_coordinates(nodes, b)[d]));
  if (nodes->num_dims == 0)
    hops = dart_network_hops_between(nodes->network, nodes->hosts[a], nodes->hosts[b]);
  if (hops == DART_NO_PATH)
    hops = DART_HOPS_WITHOUT_PATH;
  if (nodes->known_hops && hops < UINT16_MAX)
    nodes->known_hops[nodes->site_of[a] * nodes->num_sites + nodes->site_of[b]] =
        (uint16_t)(hops + 1);
  return hops;
}

int32_t dart_map_node_group(const dart_map_nodes_t *nodes, int32_t node, int32_t depth) {
  const dart_switch_group_t *groups = nodes->network->groups;
  int32_t group = nodes->network->group_of[nodes->hosts[node]];
  while (groups[group].depth > depth)
    group = groups[group].parent;
  return group;
}

int32_t dart_map_nodes_shared_depth(const dart_map_nodes_t *nodes, int32_t a, int32_t b) {
  if (!nodes->network || nodes->network->num_groups == 0)
    return 0;
  const dart_switch_group_t *groups = nodes->network->groups;
  int32_t first = dart_map_node_group(nodes, a, INT32_MAX);
  int32_t second = dart_map_node_group(nodes, b, INT32_MAX);
  while (first != second && first >= 0 && second >= 0) {
    if (groups[first].depth > groups[second].depth)
      first = groups[first].parent;
    else
      second = groups[second].parent;
  }
  return first == second ? groups[first].depth : -1;
}

int32_t dart_map_nodes_count_unusual(const dart_map_nodes_t *nodes) {
  int32_t count = 0;
  for (int32_t n = 0; n < nodes->count; n++)
    count += nodes->sizes[n] != nodes->sizes[nodes->count / 2];
  return count;
}
