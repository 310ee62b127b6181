/*
 * Placing a Cartesian mesh of ranks on a job, so that neighbours are close.
 * In both libraries; needs no dart_init. No call is collective or communicates. Equal arguments
 * give equal results, so each unit can work out the same map by itself.
 */
#ifndef DART_IF_MESH_H
#define DART_IF_MESH_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** A mesh as MPI_Cart_create describes it. The arrays stay the caller's. */
typedef struct {
  int num_dims; /**< 0 is a mesh of one position. */
  const int *dims;
  const int *periods; /**< Not 0 where a dimension wraps round. NULL if none does. */
  const int *weights; /**< What an edge along each dimension costs, from 0. NULL for all 1. */
} dart_mesh_t;

/** How much work the search may do. */
typedef enum {
  DART_MESH_EFFORT_DEFAULT = 0, /**< Milliseconds: fit for MPI_Cart_create. */
  DART_MESH_EFFORT_MAX = 1      /**< Seconds. Never a worse map than the default. */
} dart_mesh_effort_t;

/** Sums over the edges between mesh neighbours. Each edge counts once, times its weight. */
typedef struct {
  int64_t cut;        /**< Edges between nodes. */
  int64_t hops;       /**< Network links that the edges cross; 2 an edge on a flat network. */
  int64_t switch_cut; /**< Edges between nodes that share no switch. */
  int64_t numa_cut;   /**< Edges within a node, between its NUMA domains. */
} dart_mesh_cost_t;

typedef struct {
  dart_mesh_cost_t cost;       /**< Of the map. */
  dart_mesh_cost_t rank_order; /**< Of the identity map: rank i at position i. */
  int64_t lower_bound;         /**< No map of the ranks that take part has a smaller cut. */
} dart_mesh_report_t;

/**
 * Maps the mesh onto `num_ranks` ranks, of which rank r is the job's unit `units[r]`, or unit r if
 * `units` is NULL. `rank_at_out` needs room for the product of the dims, and gets the rank at each
 * row-major position. If there are more ranks than positions, the call chooses those that take
 * part. `report_out` may be NULL.
 *
 * It minimises cut, then hops, then numa_cut; on a torus or mesh network, hops come first. The map
 * is never worse than rank order, and differs from it only if that lowers a cost.
 */
DART_API dart_ret_t dart_mesh_map(const dart_job_t *job, int num_ranks, const dart_unit_t *units,
                                  const dart_mesh_t *mesh, dart_mesh_effort_t effort,
                                  int *rank_at_out, dart_mesh_report_t *report_out);

/**
 * Like MPI_Dims_create, but picks the shape whose best map sends the least halo between nodes.
 * The ranks are as above. `extents` is the size of the domain in grid points along each dimension,
 * or NULL for a cube. `periods` may be NULL. Entries of `dims` that are not 0 are kept, and the
 * others are filled in, so that the product is `num_ranks`. `weights_out`, unless NULL, gets the
 * weights to map that mesh with. After a failure both arrays are as they were.
 */
DART_API dart_ret_t dart_mesh_dims_create(const dart_job_t *job, int num_ranks,
                                          const dart_unit_t *units, int num_dims,
                                          const int64_t *extents, const int *periods, int *dims,
                                          int *weights_out);

DART_END_DECLS

#endif
