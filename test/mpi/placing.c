/* Allocates and replicates for real, and checks the policy that the kernel reports. */
#include <errno.h>
#include <linux/mempolicy.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mpi/scenario.h"
#include "support/faults.h"
#include "support/forbid.h"

enum {
  BYTES = (1 << 20) + 1,
  MOST_MEMORIES = 1024
};

/* The kernel's policy for an address, or -1 where a container forbids the call. */
static int policy_at(const void *address) {
  int policy = 0;
  return syscall(SYS_get_mempolicy, &policy, NULL, 0L, address, (long)MPOL_F_ADDR) ? -1 : policy;
}

static dart_domain_locality_t *leaf_of(int unit) {
  dart_unit_locality_t *record = NULL;
  dart_domain_locality_t *leaf = NULL;
  CHECK_OK(dart_unit_locality(DART_TEAM_ALL, DART_TEAM_UNIT_ID(unit), &record));
  CHECK_OK(dart_domain_team_locality(DART_TEAM_ALL, record->domain_tag, &leaf));
  return leaf;
}

static bool is_in_domain(const void *address, const dart_domain_locality_t *domain) {
  static dart_memory_t memories[MOST_MEMORIES];
  int count = 0;
  int os_index = -1;
  CHECK_OK(dart_memory_locate(address, &os_index));
  CHECK_OK(dart_domain_memories(domain, MOST_MEMORIES, memories, &count));
  while (count > 0 && memories[count - 1].os_index != os_index)
    count--;
  return count > 0;
}

static dart_placed_t try_out(const dart_domain_locality_t *domain, dart_alloc_policy_t policy) {
  void *memory = NULL;
  dart_placed_t placed = DART_PLACED_AS_ASKED;
  int os_index = 0;
  CHECK_OK(dart_memory_alloc(domain, policy, BYTES, &memory, &placed));
  char *bytes = memory;
  CHECK((uintptr_t)bytes % (uintptr_t)sysconf(_SC_PAGESIZE) == 0);
  CHECK_FAILS(dart_memory_locate(bytes, &os_index), DART_ERR_NOTFOUND, "not written yet");
  CHECK(bytes[BYTES - 1]++ == 0);
  const int kernels = policy_at(bytes + BYTES - 1);
  if (placed == DART_PLACED_ANYWHERE) {
    CHECK(kernels <= MPOL_DEFAULT);
  } else {
    CHECK(policy == DART_ALLOC_INTERLEAVED ? kernels == MPOL_INTERLEAVE
                                           : kernels > MPOL_DEFAULT && kernels != MPOL_BIND);
    CHECK(is_in_domain(bytes + BYTES - 1, domain ? domain : leaf_of(rank_in(MPI_COMM_WORLD))));
  }
  CHECK_OK(dart_memory_free(memory, BYTES));
  CHECK_FAILS(dart_memory_locate(bytes + BYTES - 1, &os_index), DART_ERR_INVAL, "no memory at");
  return placed;
}

static void try_all_policies(const dart_domain_locality_t *domain, bool can_place) {
  const dart_placed_t expected = can_place ? DART_PLACED_AS_ASKED : DART_PLACED_ANYWHERE;
  CHECK(try_out(domain, DART_ALLOC_LOCAL) == expected);
  CHECK(try_out(domain, DART_ALLOC_INTERLEAVED) == expected);
  CHECK((try_out(domain, DART_ALLOC_FASTEST) != DART_PLACED_ANYWHERE) == can_place);
}

static bool system_places_pages(void) {
  return policy_at(&(int){0}) >= 0;
}

static void allocations(void) {
  CHECK_OK(dart_init(NULL, NULL));
  dart_domain_locality_t *root = NULL;
  CHECK_OK(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
  try_all_policies(NULL, system_places_pages());
  try_all_policies(leaf_of(0), system_places_pages());
  CHECK_OK(dart_bind_units(DART_BIND_COMPACT));
  try_all_policies(root, system_places_pages());
  try_all_policies(leaf_of(0), system_places_pages());
}

static void bad_arguments(void) {
  void *memory = NULL;
  dart_replica_t *replica = NULL;
  CHECK_FAILS(dart_memory_alloc(NULL, DART_ALLOC_LOCAL, 1, &memory, NULL), DART_ERR_NOTINIT, "");
  CHECK_FAILS(dart_replica_create("", 1, &replica), DART_ERR_NOTINIT, "");
  CHECK_OK(dart_init(NULL, NULL));
  CHECK_FAILS(dart_memory_alloc(NULL, (dart_alloc_policy_t)3, 1, &memory, NULL), DART_ERR_INVAL,
              "3 is none");
  CHECK_FAILS(dart_memory_alloc(NULL, DART_ALLOC_LOCAL, SIZE_MAX, &memory, NULL), DART_ERR_NOMEM,
              "cannot allocate");
  CHECK_FAILS(dart_replica_create(NULL, 1, &replica), DART_ERR_INVAL, "data");
  CHECK(!memory && !replica);
  CHECK_OK(dart_memory_free(NULL, 1));
  CHECK_OK(dart_memory_alloc(NULL, DART_ALLOC_LOCAL, 0, &memory, NULL));
  CHECK_FAILS(dart_memory_free((char *)memory + 1, 1), DART_ERR_INVAL, "cannot free");
  CHECK_OK(dart_exit());
  CHECK_OK(dart_memory_free(memory, 0));
}

/* Two units, on two nodes of a job file. */
static void described(void) {
  CHECK_OK(dart_init(NULL, NULL));
  const int me = rank_in(MPI_COMM_WORLD);
  void *memory = NULL;
  try_all_policies(NULL, false);
  try_all_policies(leaf_of(me), false);
  CHECK_FAILS(dart_memory_alloc(leaf_of(1 - me), DART_ALLOC_LOCAL, 1, &memory, NULL),
              DART_ERR_INVAL, "no hardware on the host of unit");
}

/* It must come last, since the kernel never lifts its filters. */
static void in_a_container(void) {
  CHECK_OK(dart_init(NULL, NULL));
  int on_stack = 0;
  int before = -1;
  int after = -1;
  CHECK_OK(dart_memory_locate(&on_stack, &before));
  if (!test_forbid_system_call(SYS_mbind, EPERM))
    return;
  CHECK(test_forbid_system_call(SYS_move_pages, EPERM));
  try_all_policies(NULL, false);
  CHECK_OK(dart_memory_locate(&on_stack, &after));
  CHECK(test_forbid_system_call(SYS_get_mempolicy, EPERM));
  if (access("/sys/devices/system/node/node1", F_OK) == 0) {
    CHECK_FAILS(dart_memory_locate(&on_stack, &after), DART_ERR_OTHER, "does not tell");
  } else {
    CHECK_OK(dart_memory_locate(&on_stack, &after));
    CHECK(after == before);
  }
}

static const void *copy_for_thread(const dart_replica_t *replica, int thread) {
  const void *copy = NULL;
  CHECK_OK(dart_bind_thread(thread, 2, DART_THREADS_SPREAD, NULL));
  CHECK_OK(dart_replica_nearest(replica, &copy));
  CHECK_OK(dart_restore_thread());
  return copy;
}

static bool is_writable(const void *address) {
  int ends[2];
  CHECK(pipe(ends) == 0 && write(ends[1], "x", 1) == 1);
  const bool has_written = syscall(SYS_read, ends[0], address, 1L) == 1;
  close(ends[0]);
  close(ends[1]);
  return has_written;
}

/* On a machine whose two CPUs have a NUMA node each. */
static void replicas(void) {
  static const char table[] = "the same in each";
  CHECK_OK(dart_init(NULL, NULL));
  dart_replica_t *replica = NULL;
  for (int64_t spared = 0; !replica; spared++) {
    faults_arm(spared);
    const dart_ret_t result = dart_replica_create(table, sizeof table, &replica);
    CHECK(result == (faults_disarm() ? DART_ERR_NOMEM : DART_OK));
  }
  int count = 0;
  CHECK_OK(dart_replica_count(replica, &count));
  const void *copies[] = {copy_for_thread(replica, 0), copy_for_thread(replica, 1)};
  CHECK(count == 2 && copies[0] != copies[1] && copies[0] == copy_for_thread(replica, 0));
  CHECK(!system_places_pages() || policy_at(copies[0]) == MPOL_PREFERRED);
  CHECK_OK(dart_exit());
  for (int i = 0; i < 2; i++)
    CHECK(memcmp(copies[i], table, sizeof table) == 0 && !is_writable(copies[i]));
  dart_replica_destroy(replica);
}

int main(int argc, char **argv) {
  static const scenario_t scenarios[] = {
      {"allocations", allocations}, {"bad-arguments", bad_arguments},
      {"described", described},     {"in-a-container", in_a_container},
      {"replicas", replicas},
  };
  return scenario_main(argc, argv, scenarios, DART_COUNT_OF(scenarios));
}
