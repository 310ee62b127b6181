/*
 * Fails each allocation of dart_init, and of the calls on teams, on each unit in turn. All units
 * must get the same error, and be able to go on. Calls on groups are local, and fail locally.
 */
#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi.h>

#include <stdio.h>

#include "mpi/collective.h"
#include "support/faults.h"
#include "support/test.h"

enum {
  UNITS = 3 /* on two hosts; with the argument "init", two will do */
};

static int64_t spared;
static bool is_victim, has_struck;

/* No sanitizer sees a communicator leak, so these count them through MPI's profiling interface. */
static int num_comms;

static int count_comm(int code, const MPI_Comm *made) {
  num_comms += code == MPI_SUCCESS && *made != MPI_COMM_NULL;
  return code;
}

int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *newcomm) {
  return count_comm(PMPI_Comm_dup(comm, newcomm), newcomm);
}

int MPI_Comm_split(MPI_Comm comm, int color, int key, MPI_Comm *newcomm) {
  return count_comm(PMPI_Comm_split(comm, color, key, newcomm), newcomm);
}

int MPI_Comm_split_type(MPI_Comm comm, int split_type, int key, MPI_Info info, MPI_Comm *newcomm) {
  return count_comm(PMPI_Comm_split_type(comm, split_type, key, info, newcomm), newcomm);
}

int MPI_Comm_create_group(MPI_Comm comm, MPI_Group group, int tag, MPI_Comm *newcomm) {
  return count_comm(PMPI_Comm_create_group(comm, group, tag, newcomm), newcomm);
}

int MPI_Comm_free(MPI_Comm *comm) {
  num_comms--;
  return PMPI_Comm_free(comm);
}

static void arm(void) {
  dart_error_set("no error text was set");
  if (is_victim)
    faults_arm(spared);
}

static dart_ret_t disarm(dart_ret_t code) {
  has_struck = faults_disarm();
  return code;
}

#define WITH_FAULT(call) (arm(), disarm(call))

static int sum(int mine) {
  int total = 0;
  MPI_Allreduce(&mine, &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  return total;
}

/* Units may do without shared trees, so dart_init can succeed in spite of a fault. */
static dart_ret_t start(void) {
  const dart_ret_t code = WITH_FAULT(dart_init(NULL, NULL));
  require(dart_initialized() == (code == DART_OK));
  DART_TRY(code);
  dart_domain_locality_t *root = NULL;
  assert_ok(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
  require(root->num_units == dart_size_of(MPI_COMM_WORLD) && root->num_nodes == 2);
  return dart_exit();
}

static dart_ret_t end_team(dart_ret_t code, dart_team_t *team) {
  require((code == DART_OK) == (*team != DART_TEAM_NULL));
  DART_TRY(code);
  assert_ok(dart_barrier(*team));
  return dart_team_destroy(team);
}

static dart_group_t everyone(void) {
  dart_group_t group = DART_GROUP_NULL;
  assert_ok(dart_team_get_group(DART_TEAM_ALL, &group));
  return group;
}

static dart_ret_t create(void) {
  dart_team_t team = DART_TEAM_NULL;
  dart_group_t group = everyone();
  const dart_ret_t code = WITH_FAULT(dart_team_create(DART_TEAM_ALL, group, &team));
  dart_group_destroy(&group);
  return end_team(code, &team);
}

static dart_ret_t clone_team(void) {
  dart_team_t team = DART_TEAM_NULL;
  return end_team(WITH_FAULT(dart_team_clone(DART_TEAM_ALL, &team)), &team);
}

static dart_ret_t from_comm(void) {
  dart_team_t team = DART_TEAM_NULL;
  return end_team(WITH_FAULT(dart_team_from_comm(MPI_COMM_WORLD, &team)), &team);
}

static dart_ret_t split_by_node(void) {
  dart_team_t team = DART_TEAM_NULL;
  dart_team_t leaders = DART_TEAM_NULL;
  const dart_ret_t code =
      WITH_FAULT(dart_team_split_scope(DART_TEAM_ALL, DART_LOCALITY_SCOPE_NODE, &team, &leaders));
  require(sum(leaders != DART_TEAM_NULL) == (code == DART_OK ? 2 : 0));
  assert_ok(dart_team_destroy(&leaders));
  return end_team(code, &team);
}

static dart_ret_t split_evenly(void) {
  dart_team_t team = DART_TEAM_NULL;
  return end_team(WITH_FAULT(dart_team_split_balanced(DART_TEAM_ALL, 2, &team, NULL)), &team);
}

/* Each step yields its groups only if it succeeds. */
static dart_ret_t make_groups(dart_group_t groups[10]) {
  dart_domain_locality_t *root = NULL;
  dart_unit_locality_t *record = NULL;
  dart_global_unit_t members[UNITS];
  double weights[UNITS];
  size_t count = 0;
  DART_TRY(dart_unit_locality(DART_TEAM_ALL, (dart_team_unit_t){2}, &record));
  DART_TRY(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
  DART_TRY(dart_team_weights(DART_TEAM_ALL, weights));
  DART_TRY(dart_team_get_group(DART_TEAM_ALL, &groups[0]));
  DART_TRY(dart_group_split(groups[0], 2, &count, &groups[1]));
  DART_TRY(
      dart_group_locality_split(groups[0], root, DART_LOCALITY_SCOPE_NODE, 2, &count, &groups[3]));
  DART_TRY(dart_group_balanced_split(groups[0], root, 2, &count, &groups[5]));
  DART_TRY(dart_group_create(&groups[7]));
  DART_TRY(dart_group_addmember(groups[7], (dart_global_unit_t){2}));
  DART_TRY(dart_group_union(groups[7], groups[1], &groups[8]));
  DART_TRY(dart_group_intersect(groups[8], groups[4], &groups[9]));
  DART_TRY(dart_group_getmembers(groups[9], members));
  require(members[0].id == 2);
  return DART_OK;
}

static dart_ret_t local_calls(void) {
  dart_group_t groups[10] = {0};
  const dart_ret_t code = WITH_FAULT(make_groups(groups));
  require(code == DART_OK || has_struck);
  for (size_t i = 0; i < DART_COUNT_OF(groups); i++)
    dart_group_destroy(&groups[i]);
  assert_ok(dart_team_locality_finalize(DART_TEAM_ALL));
  return dart_agree(MPI_COMM_WORLD, code);
}

/* Yields the number of faults that struck. */
static int64_t fail_each_allocation(dart_ret_t (*call)(void), const char *name) {
  int64_t faults = 0;
  const int units = dart_size_of(MPI_COMM_WORLD);
  for (int victim = 0; victim < units; victim++) {
    is_victim = dart_rank_in(MPI_COMM_WORLD) == victim;
    for (spared = 0;; spared++, faults++) {
      const int comms_before = num_comms;
      const dart_ret_t code = call();
      require(num_comms == comms_before);
      if (code != DART_OK)
        test_expect_failure(code, DART_ERR_NOMEM, "out of memory", name, (int)spared);
      const int successes = sum(code == DART_OK);
      require(successes == 0 || successes == units);
      if (sum(has_struck) == 0) {
        assert_ok(code);
        break;
      }
    }
  }
  require(faults > 0);
  return faults;
}

#define FAIL_IN(call) fail_each_allocation(call, #call)

static int64_t fail_in_teams(void) {
  assert_ok(dart_init(NULL, NULL));
  int64_t faults = FAIL_IN(create);
  faults += FAIL_IN(clone_team);
  faults += FAIL_IN(from_comm);
  faults += FAIL_IN(split_by_node);
  faults += FAIL_IN(split_evenly);
  faults += FAIL_IN(local_calls);
  assert_ok(dart_exit());
  return faults;
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int64_t faults = FAIL_IN(start);
  if (argc == 1)
    faults += fail_in_teams();
  if (dart_rank_in(MPI_COMM_WORLD) == 0)
    printf("survived %lld faults\n", (long long)faults);
  MPI_Finalize();
  return 0;
}
