/* The nodes that take part in a map: how many ranks each holds, and how far apart they are. */
#ifndef DART_MAP_NODES_H
#define DART_MAP_NODES_H

#include "network/network.h"

enum {
  DART_HOPS_ON_ONE_SWITCH = 2,
  DART_HOPS_WITHOUT_PATH = 4 * DART_LIMIT_SWITCH_LEVELS
};

/* The nodes of a switch group are adjacent. A flat network needs only `count` and `sizes`. */
typedef struct {
  int32_t count;
  int32_t *sizes;
  const dart_network_t *network; /* NULL if it is flat */
  int32_t *hosts;

  /* On a grid, shifted so that the nodes start at 0 and do not straddle the wrap. */
  int32_t num_dims;
  int32_t *coordinates;
  int32_t extent[DART_LIMIT_NETWORK_DIMS];
  bool share_positions;

  /* A site is a set of nodes that are equally far from all others, such as those on one switch. */
  int32_t num_sites;
  int32_t *site_of;
  uint16_t *known_hops; /* a cache of hops plus 1 between sites; NULL if there are too many */
} dart_map_nodes_t;

/* Fills in the rest from `count`, `sizes`, `network` and `hosts`. */
dart_ret_t dart_map_nodes_locate(dart_map_nodes_t *nodes, dart_arena_t *arena);

int32_t dart_map_nodes_find_hops(const dart_map_nodes_t *nodes, int32_t a, int32_t b);

static inline int32_t dart_map_nodes_hops(const dart_map_nodes_t *nodes, int32_t a, int32_t b) {
  if (a == b)
    return 0;
  if (!nodes->known_hops)
    return dart_map_nodes_find_hops(nodes, a, b);
  const int32_t known = nodes->known_hops[nodes->site_of[a] * nodes->num_sites + nodes->site_of[b]];
  return known > 0 ? known - 1 : dart_map_nodes_find_hops(nodes, a, b);
}

static inline const int32_t *dart_map_node_coordinates(const dart_map_nodes_t *nodes,
                                                       int32_t node) {
  return nodes->coordinates + (ptrdiff_t)node * nodes->num_dims;
}

/* The switch group of a node that is at `depth` >= 0, or its lowest if that is higher up. */
int32_t dart_map_node_group(const dart_map_nodes_t *nodes, int32_t node, int32_t depth);

/* The depth of the lowest group that holds both nodes: -1 if none does, 0 without switches. */
int32_t dart_map_nodes_shared_depth(const dart_map_nodes_t *nodes, int32_t a, int32_t b);

/* How many nodes differ in size from the middle one. */
int32_t dart_map_nodes_count_unusual(const dart_map_nodes_t *nodes);

#endif
