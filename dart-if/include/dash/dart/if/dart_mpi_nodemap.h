/*
 * NodeMap on MPI communicators. Include dart_mpi.h, which includes this.
 *
 * The collective calls take any intracommunicator, and the same arguments on all of its ranks. They
 * need MPI_Init or a session, but no dart_init: without it, each discovers the nodes anew.
 */
#ifndef DART_IF_MPI_NODEMAP_H
#define DART_IF_MPI_NODEMAP_H

#include <mpi.h>

#include <dash/dart/if/dart_mesh.h>
#include <dash/dart/if/dart_network.h>

DART_BEGIN_DECLS

/**
 * MPI_Cart_create, with a `reorder` that places mesh neighbours close together. Collective over
 * `comm_old`. The caller frees the communicator, which is MPI_COMM_NULL on ranks outside the mesh.
 */
DART_API dart_ret_t dart_cart_create(MPI_Comm comm_old, int ndims, const int dims[],
                                     const int periods[], int reorder, MPI_Comm *comm_cart_out);

/** The same, always reordering, with the mesh's weights and an effort. `report_out` may be NULL. */
DART_API dart_ret_t dart_cart_create_mesh(MPI_Comm comm_old, const dart_mesh_t *mesh,
                                          dart_mesh_effort_t effort, MPI_Comm *comm_cart_out,
                                          dart_mesh_report_t *report_out);

/**
 * MPI_Dist_graph_create_adjacent, with a `reorder` that keeps heavy edges within nodes. Collective
 * over `comm_old`. Each process gives the edges of the vertex that has its old rank. One that gets
 * another rank becomes that vertex: it finds its neighbours with MPI_Dist_graph_neighbors, and
 * needs that vertex's data. Rank 0 stays rank 0. The caller frees the communicator.
 */
DART_API dart_ret_t dart_dist_graph_create_adjacent(MPI_Comm comm_old, int indegree,
                                                    const int *sources, const int *sourceweights,
                                                    int outdegree, const int *destinations,
                                                    const int *destweights, MPI_Info info,
                                                    int reorder, MPI_Comm *comm_graph_out);

/** dart_mesh_dims_create for the ranks of a communicator. Collective over it. */
DART_API dart_ret_t dart_dims_create(MPI_Comm comm, int ndims, const int64_t extents[],
                                     const int periods[], int dims[], int weights_out[]);

/**
 * The same processes, ranked along the network: node by node, and switch by switch. Ring and tree
 * algorithms then cross few uplinks. Collective over `comm`. The caller frees the result.
 */
DART_API dart_ret_t dart_comm_network_order(MPI_Comm comm, MPI_Comm *ordered_out);

/** Start it as {0}, for the defaults. Only rank 0's options are used. */
typedef struct {
  double budget_seconds; /**< 0 for DART_PROBE_SECONDS, or else 60. */
  void (*on_progress)(const dart_probe_report_t *so_far, void *context); /**< Called on rank 0. */
  void *context;
} dart_probe_options_t;

/**
 * Measures the network between the communicator's nodes. Collective over it; idle ranks sleep. Each
 * rank gets a network to destroy. Its hosts have names, unless two nodes share a name. `options`
 * and `report_out` may be NULL.
 */
DART_API dart_ret_t dart_network_probe(MPI_Comm comm, const dart_probe_options_t *options,
                                       dart_network_t **network_out,
                                       dart_probe_report_t *report_out);

/** The hops between the nodes of two units, as in dart_network.h. Local; needs dart_init. */
DART_API dart_ret_t dart_unit_hops(dart_global_unit_t a, dart_global_unit_t b, int *hops_out);

DART_END_DECLS

#endif
