/* A sum over all units, in which only one unit of each node uses the network. */
#include <dash/dart/if/dart_mpi.h>

#include "check.h"

static MPI_Comm comm_of(dart_team_t team) {
  MPI_Comm comm = MPI_COMM_NULL;
  check(dart_team_comm(team, &comm));
  return comm;
}

int main(int argc, char **argv) {
  dart_global_unit_t me;
  check(dart_init(&argc, &argv));
  check(dart_myid(&me));
  const int mine = me.id + 1;
  int sum = 0;

  dart_team_t node = DART_TEAM_NULL;
  dart_team_t leaders = DART_TEAM_NULL;
  check(dart_team_split_scope(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NODE, &node, &leaders));
  MPI_Reduce(&mine, &sum, 1, MPI_INT, MPI_SUM, 0, comm_of(node));
  if (leaders != DART_TEAM_NULL)
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm_of(leaders));
  MPI_Bcast(&sum, 1, MPI_INT, 0, comm_of(node));

  printf("unit %d has the sum %d%s\n", me.id, sum, leaders != DART_TEAM_NULL ? ", and leads" : "");
  check(dart_team_destroy(&leaders));
  check(dart_team_destroy(&node));
  check(dart_exit());
  return 0;
}
