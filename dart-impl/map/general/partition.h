/*
 * Cutting any graph with adjacency lists into parts of exact sizes. Part p is node p. Each function
 * subtracts the instructions that it takes from the search's work.
 */
#ifndef DART_MAP_GENERAL_PARTITION_H
#define DART_MAP_GENERAL_PARTITION_H

#include "map/graph.h"
#include "map/nodes.h"

typedef struct {
  uint64_t random;
  int64_t work;
} dart_search_t;

static inline int32_t dart_graph_size(const dart_graph_t *graph, int32_t vertex) {
  return graph->sizes ? graph->sizes[vertex] : 1;
}

/*
 * Pairs vertices along heavy edges, up to a size of `largest`. Returns the number of labels. No
 * vertex's label is above its own number.
 */
int32_t dart_graph_match(const dart_graph_t *graph, int32_t largest, uint64_t *random,
                         int32_t *label_of);

/* The graph with a vertex for each label, whose size is the sum of its members' sizes. */
dart_ret_t dart_graph_contract(const dart_graph_t *graph, const int32_t *label_of,
                               int32_t num_labels, dart_arena_t *arena, dart_graph_t *coarse);

/* Without its lightest edges, up to 2% of the weight. If those are few, it is the graph itself. */
dart_ret_t dart_graph_drop_light_edges(const dart_graph_t *graph, dart_arena_t *arena,
                                       dart_graph_t *heavy);

/*
 * Multilevel bisection: exactly `first_size` vertices get side 0, and the others side 1. `bias`, if
 * not NULL, is what each vertex costs more on side 1. The graph has no sizes.
 */
dart_ret_t dart_graph_bisect(const dart_graph_t *graph, const int64_t *bias, int32_t first_size,
                             dart_search_t *search, uint8_t *side);

/* Halves the nodes and the graph again and again: between switches, or by planes of a torus. */
dart_ret_t dart_graph_partition(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                                dart_search_t *search, int32_t *node_of);

enum {
  DART_MAX_ANNEALED_PARTS = 256
};

typedef struct {
  int32_t num_sweeps;
  int32_t heat; /* at the start, in hundredths of the usual */
} dart_cooling_t;

/* Moves single vertices under simulated annealing. The parts keep their sizes. */
dart_ret_t dart_graph_anneal_parts(const dart_graph_t *graph, int32_t num_parts,
                                   dart_cooling_t cooling, dart_search_t *search, int32_t *part_of);

/*
 * Solves patches of a few parts anew, and lowers `cut` until it reaches `goal` or the work is
 * spent. If `is_anchored`, vertex 0 stays in a part of the size that it is in.
 */
dart_ret_t dart_graph_refine(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                             bool is_anchored, int64_t goal, dart_search_t *search,
                             int32_t *part_of, int64_t *cut);

/* Gives whole parts to other nodes of their size, for fewer hops. */
dart_ret_t dart_graph_place_parts(const dart_graph_t *graph, const dart_map_nodes_t *nodes,
                                  dart_search_t *search, int32_t *node_of);

#endif
