/* The lists that describe a mesh and its nodes on the command line. */
#ifndef DART_NODEMAP_MAP_LISTS_H
#define DART_NODEMAP_MAP_LISTS_H

#include "base/arena.h"
#include "base/limits.h"

/* One number for each dimension. */
typedef struct {
  int count;
  int at[DART_LIMIT_MESH_DIMS];
} map_list_t;

/* Reads "50x48" or "50,48", each from `low` to `high`. Errors call the list `what`. */
dart_ret_t map_list_parse(map_list_t *list, const char *text, const char *what, int32_t low,
                          int32_t high);

/* Repeats a single number for each dimension, and refuses any other count but that. */
dart_ret_t map_list_fit(map_list_t *list, const char *what, int num_dims);

/* Nodes that the ranks fill in order. */
typedef struct {
  int32_t num_nodes, num_ranks;
  int32_t *node_of; /* to free() */
  int32_t capacity;
} map_nodes_t;

/* Appends `count` nodes of `size` ranks each, within the limits. Start from {0}. */
dart_ret_t map_nodes_add(map_nodes_t *nodes, int64_t count, int64_t size);

/* Appends those of a list such as "10*56,6*128,9". */
dart_ret_t map_nodes_parse(map_nodes_t *nodes, const char *text);

#endif
