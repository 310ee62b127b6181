/*
 * Each call that makes a graph, with `reorder`, on 3 hosts of 2 ranks: a light ring, and a heavy
 * edge from each vertex to the one opposite. Prints for each call how many heavy edges join two
 * hosts.
 */
#include <dash/dart/if/dart_mpi.h>
#include <string.h>

#include "mpi/cart_support.h"

enum {
  SIZE = 6
};

static const int weights[] = {1000, 1};

static int opposite(int vertex) {
  return (vertex + SIZE / 2) % SIZE;
}

static void check_lists(MPI_Comm graph) {
  const int vertex = rank_in(graph);
  int topology = 0, sources[2], targets[2], in[2], out[2];
  MPI_Topo_test(graph, &topology);
  if (topology == MPI_GRAPH) {
    MPI_Graph_neighbors(graph, vertex, 1, targets);
    CHECK(targets[0] == opposite(vertex));
    return;
  }
  MPI_Dist_graph_neighbors(graph, 2, sources, in, 2, targets, out);
  for (int i = 0; i < 2; i++) {
    CHECK(sources[i] == (in[i] == weights[0] ? opposite(vertex) : (vertex + SIZE - 1) % SIZE));
    CHECK(targets[i] == (out[i] == weights[0] ? opposite(vertex) : (vertex + 1) % SIZE));
  }
}

static void check_and_print(MPI_Comm graph) {
  const int own = rank_in(MPI_COMM_WORLD) / 2;
  int hosts[SIZE];
  MPI_Allgather(&own, 1, MPI_INT, hosts, 1, MPI_INT, graph);
  CHECK((rank_in(graph) == 0) == (rank_in(MPI_COMM_WORLD) == 0));
  check_lists(graph);
  int cut = 0;
  for (int vertex = 0; vertex < SIZE / 2; vertex++)
    cut += hosts[vertex] != hosts[opposite(vertex)];
  if (rank_in(graph) == 0)
    printf("%d", cut);
  MPI_Comm_free(&graph);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm world = MPI_COMM_WORLD, graph = MPI_COMM_NULL;
  CHECK(size_of(world) == SIZE);
  const int me = rank_in(world);
  const int sources[] = {opposite(me), (me + SIZE - 1) % SIZE};
  const int targets[] = {opposite(me), (me + 1) % SIZE};
  for (int reorder = 0; reorder < 2; reorder++) {
    MPI_Dist_graph_create_adjacent(world, 2, sources, weights, 2, targets, weights, MPI_INFO_NULL,
                                   reorder, &graph);
    check_and_print(graph);
    MPI_Dist_graph_create(world, 1, &me, (int[]){2}, targets, weights, MPI_INFO_NULL, reorder,
                          &graph);
    check_and_print(graph);
    MPI_Graph_create(world, SIZE, (int[]){1, 2, 3, 4, 5, 6}, (int[]){3, 4, 5, 0, 1, 2}, reorder,
                     &graph);
    check_and_print(graph);
    CHECK(dart_dist_graph_create_adjacent(world, 2, sources, weights, 2, targets, weights,
                                          MPI_INFO_NULL, reorder, &graph) == DART_OK);
    check_and_print(graph);
  }
  CHECK(dart_dist_graph_create_adjacent(world, 0, NULL, weights, me == 4, (int[]){SIZE}, weights,
                                        MPI_INFO_NULL, 1, &graph) == DART_ERR_INVAL);
  CHECK(graph == MPI_COMM_NULL && strstr(dart_last_error(), "no rank 6"));
  return MPI_Finalize();
}
