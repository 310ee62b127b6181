/* Starting and ending inside an MPI program of 3 ranks or more. */
#include <dash/dart/if/dart_mpi.h>

#include "support/tree.h"

static int rank;

static void check_before_init(void) {
  size_t size = 0;
  dart_domain_t *root = NULL;
  dart_global_unit_t unit;
  require(!dart_initialized());
  assert_fails(dart_size(&size), DART_ERR_NOTINIT, "dart_init");
  assert_fails(dart_myid(&unit), DART_ERR_NOTINIT, "dart_init");
  assert_fails(dart_domain_team_locality(DART_TEAM_ALL, ".", &root), DART_ERR_NOTINIT, "dart_init");
  assert_fails(dart_exit(), DART_ERR_OTHER, "no dart_init");
}

static void check_repeats(void) {
  dart_domain_t *kept = NULL;
  for (int round = 0; round < 3; round++) {
    dart_thread_support_level_t level = DART_THREAD_MULTIPLE;
    dart_team_t team;
    dart_domain_t *root = NULL;
    assert_ok(dart_init_thread(NULL, NULL, &level));
    assert_fails(dart_init(NULL, NULL), DART_ERR_OTHER, "already");
    assert_ok(dart_team_clone(DART_TEAM_ALL, &team));
    require(team == 1 && level == DART_THREAD_SINGLE);
    assert_ok(dart_domain_team_locality(team, ".", &root));
    if (kept)
      test_expect_equal_trees(kept, root);
    else
      assert_ok(dart_domain_clone(root, &kept));
    assert_ok(dart_exit());
    check_before_init();
  }
  assert_ok(dart_domain_destroy(kept));
}

static void expect_init_fails(int culprit, const char *name, const char *value, const char *words) {
  if (rank == culprit)
    setenv(name, value, 1);
  assert_fails(dart_init(NULL, NULL), DART_ERR_INVAL, words);
  unsetenv(name);
  check_before_init();
}

static void check_settings(void) {
  expect_init_fails(2, "DART_CPU_MHZ", "fast", "unit 2: DART_CPU_MHZ");
  expect_init_fails(1, "DART_MAX_UNIT_THREADS", "0", "DART_MAX_UNIT_THREADS");
  expect_init_fails(0, "DART_TREE_LEVELS", "rack", "DART_TREE_LEVELS: 'rack'");
  expect_init_fails(0, "DART_LEAF_SCOPE", "node", "DART_LEAF_SCOPE is 'node'");
  expect_init_fails(0, "HWLOC_XMLFILE", "/nonexistent.xml", "HWLOC_XMLFILE");
  expect_init_fails(0, "DART_JOB_FILE", test_source_path("doc/examples/two-nodes.json"),
                    "has 8 units");

  setenv("DART_LEAF_SCOPE", rank == 0 ? "core" : "ignored", 1);
  setenv("DART_CPU_MHZ", rank == 0 ? "3000" : "1000", 1);
  double weights[2];
  dart_locality_scope_t scope;
  assert_ok(dart_init(NULL, NULL));
  assert_ok(
      dart_units_closest_scope(DART_TEAM_ALL, DART_TEAM_UNIT_ID(1), DART_TEAM_UNIT_ID(1), &scope));
  assert_ok(dart_unit_weight(DART_TEAM_ALL, DART_TEAM_UNIT_ID(0), &weights[0]));
  assert_ok(dart_unit_weight(DART_TEAM_ALL, DART_TEAM_UNIT_ID(1), &weights[1]));
  require(scope == DART_LOCALITY_SCOPE_CORE);
  assert_near(weights[0], 3 * weights[1]);
  assert_ok(dart_exit());
  unsetenv("DART_LEAF_SCOPE");
  unsetenv("DART_CPU_MHZ");
}

static void expect_fatal_handler(MPI_Comm comm) {
  MPI_Errhandler handler;
  MPI_Comm_get_errhandler(comm, &handler);
  require(handler == MPI_ERRORS_ARE_FATAL);
  MPI_Errhandler_free(&handler);
}

static void run_on(MPI_Comm half, int half_rank) {
  MPI_Comm lent;
  dart_global_unit_t unit;
  dart_team_t team;
  assert_fails(dart_init_comm(MPI_COMM_NULL), DART_ERR_INVAL, "MPI_COMM_NULL");
  assert_ok(dart_init_comm(half));
  assert_ok(dart_myid(&unit));
  assert_ok(dart_team_from_comm(half, &team));
  assert_ok(dart_team_comm(team, &lent));
  assert_fails(dart_team_from_comm(MPI_COMM_WORLD, &team), DART_ERR_INVAL, "no units");
  expect_fatal_handler(half);
  expect_fatal_handler(lent);
  expect_fatal_handler(MPI_COMM_WORLD);
  assert_ok(dart_exit());
  require(unit.id == half_rank);
}

/* A receive that would match any message must get none of ours. */
static void check_callers_communicator(void) {
  MPI_Comm half;
  MPI_Request request;
  int half_rank = 0;
  int has_arrived = 0;
  int message = 0;
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, -rank, &half);
  MPI_Comm_rank(half, &half_rank);
  MPI_Recv_init(&message, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  MPI_Start(&request);
  run_on(half, half_rank);
  MPI_Test(&request, &has_arrived, MPI_STATUS_IGNORE);
  require(!has_arrived);
  MPI_Send(&rank, 1, MPI_INT, half_rank, 0, half);
  while (!has_arrived)
    MPI_Test(&request, &has_arrived, MPI_STATUS_IGNORE);
  MPI_Request_free(&request);
  MPI_Comm_free(&half);
}

/* What needs MPI fails, and what only reads the job goes on. */
static void check_after_finalize(void) {
  dart_team_t team = DART_TEAM_NULL;
  MPI_Comm comm = MPI_COMM_NULL;
  double weights[16];
  size_t size = 0;
  const dart_ret_t results[] = {
      dart_barrier(DART_TEAM_ALL),
      dart_team_clone(DART_TEAM_ALL, &team),
      dart_team_create(DART_TEAM_ALL, NULL, &team),
      dart_team_comm(DART_TEAM_ALL, &comm),
      dart_team_from_comm(MPI_COMM_WORLD, &team),
      dart_team_split_scope(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NODE, &team, NULL),
      dart_team_split_balanced(DART_TEAM_ALL, 2, &team, NULL),
      dart_team_adjust_weights(DART_TEAM_ALL, 1, 0.5, weights),
      dart_measure_weights(DART_TEAM_ALL, 0, 1, 0.01, weights, NULL),
      dart_bind_units(0),
      dart_comm_network_order(MPI_COMM_WORLD, &comm),
      dart_cart_create(MPI_COMM_WORLD, 1, (int[]){1}, NULL, 1, &comm)};
  for (size_t i = 0; i < DART_COUNT_OF(results); i++)
    assert_fails(results[i], DART_ERR_NOTINIT, "MPI_Finalize has been called");
  assert_ok(dart_size(&size));
  assert_ok(dart_exit());
}

int main(int argc, char **argv) {
  check_before_init();
  assert_fails(dart_init_comm(MPI_COMM_WORLD), DART_ERR_OTHER, "MPI to be running");
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (argc > 1) {
    assert_ok(dart_init(NULL, NULL));
    MPI_Finalize();
    check_after_finalize();
  } else {
    check_repeats();
    check_settings();
    check_callers_communicator();
    MPI_Finalize();
  }
  assert_fails(dart_init(NULL, NULL), DART_ERR_OTHER, "MPI has ended");
  return 0;
}
