/*
 * shared_trees shared|private
 * Checks, on each rank, what kind of memory the trees of several teams are in, and that an edit
 * stays with the unit that made it.
 */
#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) ((condition) ? (void)0 : give_up(__LINE__, #condition))

static _Noreturn void give_up(int line, const char *condition) {
  fprintf(stderr, "line %d: %s is false: %s\n", line, condition, dart_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
  exit(1);
}

/* With NULL, whether anything of the pool is mapped. */
static bool is_in_pool(const void *address) {
  FILE *maps = fopen("/proc/self/maps", "r");
  CHECK(maps);
  bool found = false;
  for (char line[4096]; !found && fgets(line, sizeof line, maps);) {
    char *rest = NULL;
    const uintmax_t start = strtoumax(line, &rest, 16);
    const uintmax_t end = strtoumax(rest + 1, NULL, 16);
    found = strstr(line, "memfd:dart-locality") &&
            (!address || (start <= (uintptr_t)address && (uintptr_t)address < end));
  }
  fclose(maps);
  return found;
}

static void check_team(dart_team_t team, bool is_shared) {
  dart_team_unit_t me;
  size_t size = 0;
  MPI_Comm comm = MPI_COMM_NULL;
  dart_domain_locality_t *root = NULL;
  dart_unit_locality_t *record = NULL;
  CHECK(dart_team_myid(team, &me) == DART_OK && dart_team_size(team, &size) == DART_OK);
  CHECK(dart_team_comm(team, &comm) == DART_OK);
  CHECK(dart_domain_team_locality(team, ".", &root) == DART_OK);
  CHECK(is_in_pool(root) == is_shared && root->team == team);
  MPI_Barrier(comm);

  /* The units of a host map the same tree, not separate copies in the pool. */
  MPI_Comm host = MPI_COMM_NULL;
  uint64_t address = (uintptr_t)root;
  MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Bcast(&address, 1, MPI_UINT64_T, 0, host);
  MPI_Comm_free(&host);
  CHECK(!is_shared || address == (uintptr_t)root);

  /* Each unit removes its own leaf, and still has all others'. */
  CHECK(dart_unit_locality(team, me, &record) == DART_OK);
  CHECK(dart_domain_exclude(root, 1, (const char *[]){record->domain_tag}) == DART_OK);
  MPI_Barrier(comm);
  CHECK(root->num_units == (int)size - 1);
  for (int unit = 0; unit < (int)size; unit++) {
    dart_domain_locality_t *leaf = NULL;
    dart_global_unit_t global;
    CHECK(dart_unit_locality(team, DART_TEAM_UNIT_ID(unit), &record) == DART_OK);
    CHECK(dart_team_unit_l2g(team, record->unit, &global) == DART_OK);
    dart_domain_find(root, record->domain_tag, &leaf);
    CHECK(unit == me.id ? !leaf : leaf && leaf->unit_ids[0].id == global.id);
  }
}

/* The even units, and the odd ones, under one id. */
static dart_team_t split_by_parity(void) {
  dart_global_unit_t me;
  size_t size = 0;
  dart_group_t group = DART_GROUP_NULL;
  dart_team_t team = DART_TEAM_NULL;
  CHECK(dart_myid(&me) == DART_OK && dart_size(&size) == DART_OK);
  CHECK(dart_group_create(&group) == DART_OK);
  for (int unit = me.id % 2; unit < (int)size; unit += 2)
    CHECK(dart_group_addmember(group, DART_GLOBAL_UNIT_ID(unit)) == DART_OK);
  CHECK(dart_team_create(DART_TEAM_ALL, group, &team) == DART_OK);
  dart_group_destroy(&group);
  return team;
}

int main(int argc, char **argv) {
  const bool is_shared = argc > 1 && strcmp(argv[1], "shared") == 0;
  MPI_Init(&argc, &argv);
  for (int round = 0; round < 2; round++) {
    if (dart_init(NULL, NULL) != DART_OK) {
      fprintf(stderr, "%s\n", dart_last_error());
      MPI_Finalize();
      return 2;
    }
    CHECK(!is_in_pool(NULL));
    check_team(DART_TEAM_ALL, is_shared);
    check_team(split_by_parity(), is_shared);
    CHECK(dart_exit() == DART_OK && !is_in_pool(NULL));
  }
  return MPI_Finalize();
}
