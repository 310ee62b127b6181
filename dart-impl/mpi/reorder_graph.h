/* Ranks in the order of a graph, for the public call and the preload. Vertex v is the new rank v.
 */
#ifndef DART_MPI_REORDER_GRAPH_H
#define DART_MPI_REORDER_GRAPH_H

#include "mpi/reorder.h"

/* One vertex's edges, as MPI_Dist_graph_create_adjacent takes them: inbound, and outbound. */
typedef struct {
  int degrees[2];
  const int *neighbours[2];
  const int *weights[2]; /* MPI_UNWEIGHTED in the caller's language, unless `is_weighted` */
  bool is_weighted;
} dart_adjacency_t;

/*
 * Local. These append edges for dart_scatter_graph_places, and refuse any that MPI would.
 * `weights` is NULL for all 1.
 */
dart_ret_t dart_pack_edges(int num_vertices, int source, int degree, const int *destinations,
                           const int *weights, dart_buffer_t *edges);
dart_ret_t dart_pack_adjacency(MPI_Comm comm, const dart_adjacency_t *lists, dart_buffer_t *edges);

/*
 * Collective. Rank 0 maps the edges of all ranks, and gets the report. Each rank gets the vertex
 * that it becomes, or the communicator's size if there are too few.
 */
dart_ret_t dart_scatter_graph_places(dart_live_job_t live, MPI_Comm comm, int num_vertices,
                                     const dart_buffer_t *edges, int *place,
                                     dart_mesh_report_t *report);

/*
 * Collective over `ordered`, which must be private. Hands the lists of `vertex` to the process that
 * has that rank there, and replaces them by its own. Free `storage` after a failure too.
 */
dart_ret_t dart_hand_on_adjacency(MPI_Comm ordered, int vertex, dart_adjacency_t *lists,
                                  int **storage);

#endif
