#include "mpi/scenario.h"

#include <string.h>

#include "support/faults.h"

bool scenario_yields(dart_ret_t result, dart_ret_t code, const char *words) {
  if (result == code && strstr(dart_last_error(), words))
    return true;
  fprintf(stderr, "the result is %d: %s\n", (int)result, dart_last_error());
  return false;
}

int scenario_main(int argc, char **argv, const scenario_t *scenarios, size_t count) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  CHECK(argc > 1);
  for (int i = 1; i < argc; i++) {
    const scenario_t *scenario = scenarios;
    while (strcmp(scenario->name, argv[i]) != 0)
      CHECK(++scenario < scenarios + count);
    scenario->run();
    if (dart_initialized())
      CHECK_OK(dart_exit());
  }
  return MPI_Finalize();
}

bool scenario_all(bool condition) {
  int holds = condition;
  MPI_Allreduce(MPI_IN_PLACE, &holds, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
  return holds;
}

void scenario_fail_each_allocation(dart_ret_t (*call)(void), int64_t first,
                                   void (*settle)(bool has_succeeded)) {
  for (int victim = 0; victim < size_of(MPI_COMM_WORLD); victim++) {
    int num_failures = 0;
    bool has_struck = true;
    for (int64_t spared = first; has_struck; spared++) {
      if (rank_in(MPI_COMM_WORLD) == victim)
        faults_arm(spared);
      const dart_ret_t result = call();
      has_struck = !scenario_all(!faults_disarm());
      CHECK(scenario_all(result == DART_OK) ||
            (has_struck && scenario_all(result == DART_ERR_NOMEM)));
      num_failures += result != DART_OK;
      settle(result == DART_OK);
    }
    CHECK(num_failures > 0);
  }
}
