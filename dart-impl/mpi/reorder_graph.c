#include "mpi/reorder_graph.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "map/general/map.h"
#include "map/traffic/traffic.h"

static dart_ret_t check_list(int num_vertices, int degree, const int *ranks, const int *weights) {
  if (degree < 0 || degree > DART_LIMIT_FLOWS)
    return DART_FAIL(DART_ERR_INVAL, "a degree must be from 0 to %d, not %d", DART_LIMIT_FLOWS,
                     degree);
  if (degree > 0 && !ranks)
    return DART_FAIL(DART_ERR_INVAL, "a list of neighbours is NULL");
  for (int i = 0; i < degree; i++) {
    if (ranks[i] < 0 || ranks[i] >= num_vertices)
      return DART_FAIL(DART_ERR_INVAL, "the graph has the ranks 0 to %d, and no rank %d",
                       num_vertices - 1, ranks[i]);
    if (weights && weights[i] < 0)
      return DART_FAIL(DART_ERR_INVAL, "the weight %d is negative", weights[i]);
  }
  return DART_OK;
}

dart_ret_t dart_pack_edges(int num_vertices, int source, int degree, const int *destinations,
                           const int *weights, dart_buffer_t *edges) {
  DART_TRY(check_list(num_vertices, 1, &source, NULL));
  DART_TRY(check_list(num_vertices, degree, destinations, weights));
  for (int i = 0; i < degree; i++) {
    dart_pack_int(edges, source);
    dart_pack_int(edges, destinations[i]);
    dart_pack_int(edges, weights ? weights[i] : 1);
  }
  return dart_buffer_status(edges);
}

/* Each edge is in two processes' lists, so the outbound ones are enough. */
dart_ret_t dart_pack_adjacency(MPI_Comm comm, const dart_adjacency_t *lists, dart_buffer_t *edges) {
  const int size = dart_size_of(comm);
  for (int side = 0; side < 2; side++)
    if (lists->is_weighted && lists->degrees[side] > 0 && !lists->weights[side])
      return DART_FAIL(DART_ERR_INVAL, "a list of weights is NULL");
  DART_TRY(check_list(size, lists->degrees[0], lists->neighbours[0],
                      lists->is_weighted ? lists->weights[0] : NULL));
  return dart_pack_edges(size, dart_rank_in(comm), lists->degrees[1], lists->neighbours[1],
                         lists->is_weighted ? lists->weights[1] : NULL, edges);
}

static dart_ret_t unpack_graph(dart_messages_t all, int num_vertices, dart_flows_t *flows,
                               dart_arena_t *arena, dart_graph_t *graph) {
  dart_unpacker_t in = dart_unpacker_of(all.bytes, (size_t)all.starts[all.count]);
  while (in.next < in.end && !in.failed) {
    const int32_t from = dart_unpack_within(&in, 0, num_vertices - 1);
    const int32_t to = dart_unpack_within(&in, 0, num_vertices - 1);
    DART_TRY(dart_flows_add(flows, from, to, dart_unpack_int(&in)));
  }
  DART_TRY(dart_unpack_status(&in));
  return dart_flows_to_graph(flows->at, flows->count, num_vertices, arena, graph);
}

/* `places` holds each rank's unit, and gets its vertex. */
static dart_ret_t place_on_graph(const dart_job_t *job, const dart_graph_t *graph, int size,
                                 dart_arena_t *arena, int *places, dart_mesh_report_t *report) {
  dart_map_ranks_t ranks;
  dart_graph_map_t map;
  DART_TRY(dart_map_ranks_of_job(job, size, places, arena, &ranks));
  DART_TRY(dart_graph_map_ranks(&ranks, graph, DART_MESH_EFFORT_DEFAULT, arena, &map));
  for (int rank = 0; rank < size; rank++)
    places[rank] = size;
  for (int32_t v = 0; v < graph->count; v++)
    places[map.rank_of[v]] = v;
  *report = map.report;
  return DART_OK;
}

dart_ret_t dart_scatter_graph_places(dart_live_job_t live, MPI_Comm comm, int num_vertices,
                                     const dart_buffer_t *edges, int *place,
                                     dart_mesh_report_t *report) {
  const dart_peer_set_t peers = dart_mpi_peers(comm);
  dart_messages_t all = {0};
  dart_flows_t flows = {0};
  dart_arena_t arena = {0};
  dart_graph_t graph;
  int *places = NULL;
  dart_ret_t result = dart_gather_bytes(&peers, DART_OK, edges, &all);
  if (result == DART_OK && peers.rank == 0) {
    result = unpack_graph(all, num_vertices, &flows, &arena, &graph);
    if (result == DART_OK)
      result = dart_translate_ranks(comm, live.comm, &places);
    if (result == DART_OK)
      result = place_on_graph(live.job, &graph, peers.size, &arena, places, report);
  }
  result = dart_agree(comm, result);
  if (result == DART_OK)
    result = DART_MPI(MPI_Scatter, places, 1, MPI_INT, place, 1, MPI_INT, 0, comm);
  dart_gathered_release(&all);
  dart_arena_release(&arena);
  free(flows.at);
  free(places);
  return result;
}

dart_ret_t dart_hand_on_adjacency(MPI_Comm ordered, int vertex, dart_adjacency_t *lists,
                                  int **storage) {
  MPI_Status status;
  int degrees[2] = {0};
  dart_ret_t result = DART_MPI(MPI_Sendrecv, lists->degrees, 2, MPI_INT, vertex, 0, degrees, 2,
                               MPI_INT, MPI_ANY_SOURCE, 0, ordered, &status);
  if (result == DART_OK)
    result = DART_ALLOC(*storage, 2 * ((int64_t)degrees[0] + degrees[1]) + 1);
  DART_TRY(dart_agree(ordered, result));
  const int sender = status.MPI_SOURCE;
  int *room = *storage;
  for (int i = 0; i < (lists->is_weighted ? 4 : 2); room += degrees[i++ % 2]) {
    const int **list = i < 2 ? &lists->neighbours[i] : &lists->weights[i % 2];
    const int count = lists->degrees[i % 2];
    if (result == DART_OK)
      result = DART_MPI(MPI_Sendrecv, count > 0 ? *list : degrees, count, MPI_INT, vertex, 1, room,
                        degrees[i % 2], MPI_INT, sender, 1, ordered, &status);
    *list = room;
  }
  memcpy(lists->degrees, degrees, sizeof degrees);
  return dart_agree(ordered, result);
}
