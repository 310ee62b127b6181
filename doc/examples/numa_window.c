/* The units of each NUMA domain share one array, which they read and write without messages. */
#include <dash/dart/if/dart_mpi.h>

#include "check.h"

int main(int argc, char **argv) {
  dart_global_unit_t me;
  dart_team_t numa = DART_TEAM_NULL;
  dart_team_unit_t place;
  size_t size = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  check(dart_init(&argc, &argv));
  check(dart_myid(&me));
  check(dart_team_split_scope(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NUMA, &numa, NULL));
  check(dart_team_myid(numa, &place));
  check(dart_team_size(numa, &size));
  check(dart_team_comm(numa, &comm));

  /* The first unit provides all the memory, and the others ask where it is. */
  MPI_Aint bytes = place.id == 0 ? (MPI_Aint)(size * sizeof(int)) : 0;
  int item_bytes = sizeof(int);
  int *shared = NULL;
  MPI_Win window;
  MPI_Win_allocate_shared(bytes, item_bytes, MPI_INFO_NULL, comm, &shared, &window);
  MPI_Win_shared_query(window, 0, &bytes, &item_bytes, &shared);

  MPI_Win_fence(0, window);
  shared[place.id] = me.id;
  MPI_Win_fence(0, window);
  if (place.id == 0)
    printf("unit %d reads %d from the last of %zu neighbours\n", me.id, shared[size - 1], size);

  MPI_Win_free(&window);
  check(dart_team_destroy(&numa));
  check(dart_exit());
  return 0;
}
