/* Creating and destroying a network, and the kinds without switches: flat, torus and mesh. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "network/wiring.h"

const char *const dart_network_kind_names[DART_NETWORK_MESH + 1] = {"flat", "switches", "torus",
                                                                    "mesh"};

dart_network_t *dart_network_retain(const dart_network_t *network) {
  /* The count of owners is the one field that changes. */
  union {
    const dart_network_t *borrowed;
    dart_network_t *owned;
  } handle = {.borrowed = network};
  if (network)
    atomic_fetch_add(&handle.owned->references, 1);
  return handle.owned;
}

void dart_network_destroy(dart_network_t *network) {
  if (!network || atomic_fetch_sub(&network->references, 1) > 1)
    return;
  dart_network_destroy(network->as_grid);
  dart_router_release(network->router);
  dart_intern_release(&network->host_names);
  dart_intern_release(&network->switch_names);
  dart_arena_release(&network->arena);
  free(network);
}

dart_ret_t dart_network_keep_if(dart_ret_t result, dart_network_t **network) {
  if (result != DART_OK) {
    dart_network_destroy(*network);
    *network = NULL;
  }
  return result;
}

dart_ret_t dart_network_new(dart_network_kind_t kind, const char *source, int32_t num_hosts,
                            dart_network_t **network) {
  dart_network_t *made = *network = DART_NEW(dart_network_t, 1);
  if (!made)
    return DART_ERR_NOMEM;
  atomic_init(&made->references, 1);
  made->kind = kind;
  snprintf(made->source, sizeof made->source, "%s", source);
  made->origin = made->source;
  made->num_hosts = num_hosts;
  made->hosts_in_order = DART_ARENA_NEW(&made->arena, int32_t, num_hosts);
  if (!made->hosts_in_order) {
    dart_network_keep_if(DART_ERR_NOMEM, network);
    return DART_ERR_NOMEM;
  }
  for (int32_t host = 0; host < num_hosts; host++)
    made->hosts_in_order[host] = host;
  return DART_OK;
}

dart_ret_t dart_network_set_origin(dart_network_t *network, const char *origin) {
  const char *copy = dart_arena_copy_text(&network->arena, origin);
  if (!copy)
    return DART_ERR_NOMEM;
  network->origin = copy;
  return DART_OK;
}

dart_ret_t dart_grid_measure(const dart_grid_t *grid, int32_t *num_positions) {
  if (grid->num_dims < 1 || grid->num_dims > DART_LIMIT_NETWORK_DIMS)
    return DART_FAIL(DART_ERR_INVAL, "a torus or mesh has from 1 to the limit of %d dimensions",
                     DART_LIMIT_NETWORK_DIMS);
  int64_t product = 1;
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    if (grid->dims[axis] < 1)
      return DART_FAIL(DART_ERR_INVAL, "each dimension must be at least 1");
    product *= grid->dims[axis];
    if (product > DART_LIMIT_HOSTS)
      return DART_FAIL(DART_ERR_INVAL, "the network is past the limit of %d hosts",
                       DART_LIMIT_HOSTS);
  }
  *num_positions = (int32_t)product;
  return DART_OK;
}

void dart_grid_coordinates(const dart_grid_t *grid, int32_t position, int32_t *coordinates) {
  for (int32_t axis = grid->num_dims - 1; axis >= 0; axis--) {
    coordinates[axis] = position % grid->dims[axis];
    position /= grid->dims[axis];
  }
}

int32_t dart_grid_snake_index(const dart_grid_t *grid, int32_t position) {
  int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
  dart_grid_coordinates(grid, position, coordinates);
  int32_t place = 0;
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    const int32_t size = grid->dims[axis];
    place = place * size + (place % 2 == 0 ? coordinates[axis] : size - 1 - coordinates[axis]);
  }
  return place;
}

static int compare_by_key(const void *first, const void *second, void *keys) {
  const int32_t a = *(const int32_t *)first;
  const int32_t b = *(const int32_t *)second;
  const int32_t *key_of = *(const int32_t **)keys;
  return key_of[a] != key_of[b] ? DART_COMPARE(key_of[a], key_of[b]) : DART_COMPARE(a, b);
}

void dart_sort_by_key(const int32_t *key_of, int32_t *indices, int32_t count) {
  bool is_sorted = true;
  for (int32_t i = 1; i < count; i++)
    is_sorted &= key_of[indices[i - 1]] <= key_of[indices[i]];
  if (!is_sorted)
    qsort_r(indices, (size_t)count, sizeof *indices, compare_by_key, (void *)&key_of);
}

static dart_ret_t place_hosts(dart_network_t *network, const int32_t *positions) {
  const int32_t count = network->num_hosts;
  network->positions = DART_ARENA_NEW(&network->arena, int32_t, count);
  int32_t *keys = network->positions ? DART_NEW(int32_t, count) : NULL;
  if (!keys)
    return DART_ERR_NOMEM;
  for (int32_t host = 0; host < count; host++) {
    network->positions[host] = positions ? positions[host] : host;
    keys[host] = dart_grid_snake_index(&network->grid, network->positions[host]);
  }
  dart_sort_by_key(keys, network->hosts_in_order, count);
  free(keys);
  return DART_OK;
}

dart_ret_t dart_network_new_grid(const char *source, const dart_grid_t *grid, int32_t num_hosts,
                                 const int32_t *positions, dart_network_t **network) {
  *network = NULL;
  int32_t num_positions = 0;
  DART_TRY(dart_grid_measure(grid, &num_positions));
  if (!positions && num_hosts > num_positions)
    return DART_FAIL(DART_ERR_INVAL, "there are %d hosts for %d positions", num_hosts,
                     num_positions);
  bool wraps = false;
  for (int32_t axis = 0; axis < grid->num_dims; axis++)
    wraps = wraps || grid->wraps[axis];
  DART_TRY(
      dart_network_new(wraps ? DART_NETWORK_TORUS : DART_NETWORK_MESH, source, num_hosts, network));
  (*network)->grid = *grid;
  return dart_network_keep_if(place_hosts(*network, positions), network);
}

bool dart_network_is_shape(const char *text) {
  return dart_is_word(text, "flat") || dart_skip_word(text, "torus:") ||
         dart_skip_word(text, "mesh:");
}

static dart_ret_t parse_grid(const char *text, dart_grid_t *grid, int32_t *num_positions) {
  const char *cursor = strchr(text, ':');
  do {
    int64_t size = 0;
    cursor = dart_skip_spaces(cursor + 1);
    if (!dart_scan_digits(&cursor, &size))
      return DART_FAIL(DART_ERR_INVAL, "expected sizes such as 8x8x8");
    if (grid->num_dims < DART_LIMIT_NETWORK_DIMS) {
      grid->dims[grid->num_dims] = (int32_t)DART_MIN(size, INT32_MAX);
      grid->wraps[grid->num_dims] = dart_skip_word(text, "torus:");
    }
    grid->num_dims++;
    cursor = dart_skip_spaces(cursor);
  } while (*cursor == 'x' || *cursor == 'X');
  if (*cursor != '\0')
    return DART_FAIL(DART_ERR_INVAL, "expected sizes such as 8x8x8");
  return dart_grid_measure(grid, num_positions);
}

dart_ret_t dart_network_from_shape(const char *text, dart_network_t **network) {
  *network = NULL;
  if (!dart_network_is_shape(text))
    return DART_FAIL(DART_ERR_INVAL, "the network '%.80s' is not flat, torus:SIZES or mesh:SIZES",
                     text);
  if (dart_is_word(text, "flat"))
    return dart_network_new(DART_NETWORK_FLAT, "stated", 0, network);
  dart_grid_t grid = {0};
  int32_t num_positions = 0;
  if (parse_grid(text, &grid, &num_positions) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "the network '%.80s'", text);
  DART_TRY(dart_network_new_grid("stated", &grid, num_positions, NULL, network));
  return dart_network_keep_if(dart_network_set_origin(*network, text), network);
}
