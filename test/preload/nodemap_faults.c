/*
 * Fails each of our allocations in turn, on one of four ranks. The preload, which is compiled in,
 * must fall back on all ranks together. The library's calls must fail on all of them.
 */
#include <dash/dart/if/dart_mpi.h>

#include "discover/network_detect.h"
#include "job/job.h"
#include "mpi/cart_support.h"
#include "mpi/network_probe.h"
#include "preload/preload.h"
#include "support/faults.h"

#undef MPI_Cart_create /* so that this program calls the wrapper */

static const int dims[] = {2, 2};
static const int periods[] = {0, 0};

static dart_ret_t preloaded_cart(void) {
  MPI_Comm cart = MPI_COMM_NULL;
  CHECK(MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, 1, &cart) == MPI_SUCCESS);
  CHECK(cart != MPI_COMM_NULL && size_of(cart) == 4);
  MPI_Comm_free(&cart);
  return DART_OK;
}

static dart_ret_t routing(void) {
  const dart_ret_t result = dart_preload_prepare_collectives();
  dart_preload_release_collectives();
  return result;
}

static dart_ret_t detection(void) {
  const dart_peer_set_t all = dart_mpi_peers(MPI_COMM_WORLD);
  return dart_detect_network(&all, false, dart_preload.job);
}

static dart_ret_t probe(void) {
  dart_network_t *network = NULL;
  dart_probe_report_t report;
  const dart_ret_t result =
      dart_probe_job(dart_mpi_transport(MPI_COMM_WORLD), dart_preload.job, NULL, &network, &report);
  dart_network_destroy(network);
  return result;
}

static dart_ret_t weighted_cart(void) {
  MPI_Comm cart = MPI_COMM_NULL;
  const dart_mesh_t mesh = {.num_dims = 2, .dims = dims, .weights = (const int[]){9, 1}};
  const dart_ret_t result =
      dart_cart_create_mesh(MPI_COMM_WORLD, &mesh, DART_MESH_EFFORT_DEFAULT, &cart, NULL);
  CHECK((cart != MPI_COMM_NULL) == (result == DART_OK));
  dart_free_comm(&cart);
  return result;
}

static dart_ret_t choose_dims(void) {
  return dart_dims_create(MPI_COMM_WORLD, 2, NULL, NULL, (int[]){0, 0}, NULL);
}

static void fail_each_allocation(dart_ret_t (*call)(void), int victim) {
  for (int64_t spared = 0;; spared++) {
    if (rank_in(MPI_COMM_WORLD) == victim)
      faults_arm(spared);
    const dart_ret_t result = call();
    const int own[] = {faults_disarm(), result == DART_OK, result == DART_ERR_NOMEM};
    int sums[3] = {0};
    MPI_Allreduce(own, sums, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    const bool had_fault = sums[0] > 0;
    /* Detection may skip a source that had failed anyway, and succeed with the next. */
    const bool must_succeed = !had_fault || call == preloaded_cart;
    CHECK(sums[must_succeed ? 1 : 2] == 4 || (had_fault && call == detection && sums[1] == 4));
    if (!had_fault)
      return;
  }
}

int main(int argc, char **argv) {
  static dart_ret_t (*const calls[])(void) = {preloaded_cart, routing,       detection,
                                              probe,          weighted_cart, choose_dims};
  MPI_Init(&argc, &argv);
  CHECK(dart_preload.job && dart_init(&argc, &argv) == DART_OK);
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
    for (int victim = 0; victim < 3; victim++)
      fail_each_allocation(calls[i], victim);
  CHECK(dart_exit() == DART_OK);
  if (rank_in(MPI_COMM_WORLD) == 0)
    printf("survived\n");
  MPI_Finalize();
  return 0;
}
