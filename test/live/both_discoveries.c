/* Saves the job that dart_init finds as init.json, and that of an allgather as allgather.json. */
#include <dash/dart/if/dart_mpi.h>

#include "mpi/library.h"
#include "support/test.h"

static int allgather(void *context, const void *mine, size_t bytes, void *all) {
  (void)context;
  return MPI_Allgather(mine, (int)bytes, MPI_BYTE, all, (int)bytes, MPI_BYTE, MPI_COMM_WORLD);
}

static int broadcast(void *context, void *data, size_t bytes, int root) {
  (void)context;
  return MPI_Bcast(data, (int)bytes, MPI_BYTE, root, MPI_COMM_WORLD);
}

static void expect_answers_of_init(const dart_job_t *job, int unit) {
  const dart_team_unit_t own = {unit};
  int found[2][4];
  double figures[2][2];
  bool shares[2];
  dart_locality_scope_t scopes[2];
  dart_binding_state_t states[2];
  dart_global_unit_t id;
  assert_ok(dart_job_myid(job, &id));
  assert_int_equal(id.id, unit);
  assert_ok(dart_unit_thread_limit(DART_TEAM_ALL, own, &found[0][0], &found[0][1]));
  assert_ok(dart_job_unit_thread_limit(job, id, &found[1][0], &found[1][1]));
  assert_ok(dart_unit_local_rank(DART_TEAM_ALL, own, DART_LOCALITY_SCOPE_NODE, &found[0][2],
                                 &found[0][3]));
  assert_ok(
      dart_job_unit_local_rank(job, id, DART_LOCALITY_SCOPE_NODE, &found[1][2], &found[1][3]));
  assert_ok(dart_unit_weight(DART_TEAM_ALL, own, &figures[0][0]));
  assert_ok(dart_job_unit_weight(job, id, &figures[1][0]));
  assert_ok(dart_unit_dmhz(DART_TEAM_ALL, own, &figures[0][1]));
  assert_ok(dart_job_unit_dmhz(job, id, &figures[1][1]));
  assert_ok(dart_units_share_memory(DART_TEAM_ALL, own, DART_TEAM_UNIT_ID(1), &shares[0]));
  assert_ok(dart_job_units_share_memory(job, id, DART_GLOBAL_UNIT_ID(1), &shares[1]));
  assert_ok(dart_units_closest_scope(DART_TEAM_ALL, own, DART_TEAM_UNIT_ID(1), &scopes[0]));
  assert_ok(dart_job_units_closest_scope(job, 0, id, DART_GLOBAL_UNIT_ID(1), &scopes[1]));
  assert_ok(dart_binding_state(&states[0]));
  assert_ok(dart_job_binding_state(job, &states[1]));
  assert_memory_equal(found[0], found[1], sizeof *found);
  assert_memory_equal(figures[0], figures[1], sizeof *figures);
  require(shares[0] == shares[1] && scopes[0] == scopes[1] && states[0] == states[1]);
}

int main(int argc, char **argv) {
  dart_job_t *of_init = NULL;
  assert_ok(dart_init(&argc, &argv));
  assert_ok(dart_job_current(&of_init));
  const int rank = dart_rank_in(MPI_COMM_WORLD);
  const int size = dart_size_of(MPI_COMM_WORLD);
  if (rank == 0)
    assert_ok(dart_job_save(of_init, "init.json"));
  for (int has_broadcast = 0; has_broadcast < 2; has_broadcast++) {
    const dart_bootstrap_t bootstrap = {
        sizeof bootstrap, rank, size, NULL, allgather, has_broadcast ? broadcast : NULL};
    dart_job_t *job = NULL;
    assert_ok(dart_job_discover(&bootstrap, &job));
    expect_answers_of_init(job, rank);
    if (rank == size - 1)
      assert_ok(dart_job_save(job, has_broadcast ? "broadcast.json" : "allgather.json"));
    dart_job_destroy(job);
  }
  dart_job_destroy(of_init);
  assert_ok(dart_exit());
  return 0;
}
