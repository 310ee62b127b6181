/* Trees that processes share. This process plays the host's leader, and its children the others. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "domain/build.h"
#include "domain/locality.h"
#include "scale/generated_job.h"
#include "support/test.h"

enum {
  NUM_UNITS = 4096,
  DIRECTORY_BYTES = 64 << 10 /* one page of any size */
};

/* cmocka's assertions would carry on with the next test, also in a child. */
#define child_require(condition)                                                                   \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _exit(1)))

static dart_job_t *job;
static dart_pool_t *pool;
static int builds, signal_in_build;
static int allocations_left = -1; /* before shared memory is full */

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
dart_ret_t __real_dart_tree_build_in(const dart_outline_t *outline, dart_team_t team,
                                     dart_store_t *store, void *block);
int __real_fallocate(int fd, int mode, off_t offset, off_t size);

/* It sees just the pool's builds, since a private one does not leave build.c. */
dart_ret_t __wrap_dart_tree_build_in(const dart_outline_t *outline, dart_team_t team,
                                     dart_store_t *store, void *block) {
  builds++;
  if (signal_in_build == SIGKILL)
    memset(block, 0x5a, dart_tree_bytes(outline));
  if (signal_in_build)
    raise(signal_in_build);
  return __real_dart_tree_build_in(outline, team, store, block);
}

int __wrap_fallocate(int fd, int mode, off_t offset, off_t size) {
  if (mode == 0 && allocations_left == 0) {
    errno = ENOSPC;
    return -1;
  }
  allocations_left -= mode == 0 && allocations_left > 0;
  return __real_fallocate(fd, mode, offset, size);
}
// NOLINTEND(bugprone-reserved-identifier)

static int make_job(void **state) {
  (void)state;
  return generate_job((job_recipe_t){NUM_UNITS, 128, ORDER_NODES, 2}, &job);
}

static int end_job(void **state) {
  (void)state;
  dart_job_destroy(job);
  return 0;
}

static int make_pool(void **state) {
  (void)state;
  builds = 0;
  allocations_left = -1;
  return dart_pool_create(DART_POOL_GAIN_BYTES, &pool) != DART_OK ||
         dart_pool_choose_address(pool, dart_pool_free_addresses(pool)) != DART_OK;
}

static int64_t bytes_in_pool(void) {
  struct stat status;
  return fstat(pool->offer.file.fd, &status) == 0 ? status.st_blocks * 512 : INT64_MAX;
}

/* No test may leave a tree behind. */
static int end_pool(void **state) {
  (void)state;
  const bool is_empty = bytes_in_pool() <= DIRECTORY_BYTES;
  dart_pool_destroy(pool);
  return !is_empty;
}

static dart_domain_t *open_team(dart_locality_t *team, const dart_job_t *of_job,
                                dart_members_t members, unsigned flags, dart_team_t id) {
  dart_domain_t *root = NULL;
  dart_locality_init(team, of_job, members, flags, id);
  team->pool = pool;
  return dart_locality_root(team, &root) == DART_OK ? root : NULL;
}

static dart_domain_t *open_all(dart_locality_t *team) {
  return open_team(team, job, dart_members_all(NUM_UNITS), 0, DART_TEAM_ALL);
}

static bool is_shared(const dart_locality_t *team) {
  return (uintptr_t)atomic_load(&team->tree) - pool->address < (uintptr_t)1 << 30;
}

static bool are_equal(const dart_domain_t *a, const dart_domain_t *b) {
  bool same = strcmp(a->domain_tag, b->domain_tag) == 0 && strcmp(a->host, b->host) == 0 &&
              a->scope == b->scope && a->team == b->team && a->num_domains == b->num_domains &&
              a->num_units == b->num_units && a->num_aliases == b->num_aliases &&
              a->dmhz == b->dmhz && a->memory_bytes == b->memory_bytes &&
              a->relative_index == b->relative_index && dart_domain_is_sealed(a) &&
              a->global_index == b->global_index;
  for (int i = 0; same && i < a->num_units; i++)
    same = a->unit_ids[i].id == b->unit_ids[i].id;
  for (int i = 0; same && i < a->num_domains; i++)
    same = a->children[i]->parent == a && are_equal(a->children[i], b->children[i]);
  return same;
}

static bool is_as_built(const dart_locality_t *team) {
  dart_store_t *own = NULL;
  const dart_store_t *tree = atomic_load(&team->tree);
  const bool same = tree && dart_tree_build(&team->outline, team->team, &own) == DART_OK &&
                    are_equal(tree->root, own->root) && tree->job == team->job;
  dart_store_destroy(own);
  return same;
}

typedef struct {
  pid_t pid;
  int fd;
} unit_t;

/* Forks another unit, which waits for run_unit. It inherits the trees that exist by now. */
static unit_t start_unit(void (*work)(void)) {
  int ends[2];
  require(pipe(ends) == 0);
  const pid_t pid = fork();
  require(pid >= 0);
  if (pid > 0) {
    close(ends[0]);
    return (unit_t){pid, ends[1]};
  }
  char go = 0;
  close(ends[1]);
  child_require(read(ends[0], &go, 1) == 1);
  work();
  _exit(0);
}

/* Yields its status, once it has ended or stopped. */
static int run_unit(unit_t unit) {
  int status = 0;
  require(write(unit.fd, "", 1) == 1);
  close(unit.fd);
  require(waitpid(unit.pid, &status, WUNTRACED) == unit.pid);
  return status;
}

static void join_pool(void) {
  dart_pool_t *inherited = pool;
  child_require(dart_pool_join(&inherited->offer, &pool) == DART_OK);
  child_require(dart_pool_choose_address(pool, dart_pool_free_addresses(pool)) == DART_OK);
  dart_pool_destroy(inherited);
}

static void find_tree_built(void) {
  dart_locality_t team;
  join_pool();
  child_require(open_all(&team) && is_shared(&team) && is_as_built(&team) && builds == 0);
  dart_locality_release(&team);
}

static bool edit(dart_domain_t *root) {
  char group[DART_TAG_SIZE];
  root->children[9]->children[0]->children[1]->children[2]->dmhz = 1;
  return dart_domain_exclude(root, 1, (const char *[]){".3"}) == DART_OK &&
         dart_domain_group(root, 2, (const char *[]){".1.0.2", ".7"}, group) == DART_OK &&
         root->num_units == NUM_UNITS - 128;
}

static void edit_tree(void) {
  dart_locality_t team;
  join_pool();
  dart_domain_t *root = open_all(&team);
  child_require(root && is_shared(&team) && edit(root) && !is_as_built(&team));
  dart_locality_release(&team);
}

static void an_edit_is_seen_by_no_other_unit(void **state) {
  (void)state;
  const unit_t editor = start_unit(edit_tree);
  const unit_t reader = start_unit(find_tree_built);
  dart_locality_t team;
  dart_domain_t *root = open_all(&team);
  require(root && is_shared(&team));
  assert_int_equal(run_unit(editor), 0);
  assert_true(is_as_built(&team));

  /* An edit by the unit that built the tree is not seen either. */
  assert_true(edit(root));
  assert_int_equal(run_unit(reader), 0);
  dart_locality_drop_trees(&team);
  assert_ok(dart_locality_root(&team, &root));
  assert_true(is_shared(&team) && is_as_built(&team));
  dart_locality_release(&team);
}

static void trees_that_differ_in_anything_stay_apart(void **state) {
  (void)state;
  dart_job_t *rebound = NULL;
  assert_ok(generate_job((job_recipe_t){NUM_UNITS, 128, ORDER_SOCKETS, 2}, &rebound));
  int32_t ids[512];
  dart_members_t scattered[2];
  for (int32_t i = 0; i < 512; i++)
    ids[i] = i < 511 ? i : 1023;
  assert_ok(dart_members_init(&scattered[0], ids, 512));
  ids[511] += 32;
  assert_ok(dart_members_init(&scattered[1], ids, 512));

  dart_locality_t teams[8];
  open_all(&teams[0]);
  open_team(&teams[1], rebound, dart_members_all(NUM_UNITS), 0, DART_TEAM_ALL);
  open_team(&teams[2], job, dart_members_all(NUM_UNITS), DART_TREE_CORE_LEAVES, DART_TEAM_ALL);
  open_team(&teams[3], job, dart_members_all(NUM_UNITS), 0, 1);
  open_team(&teams[4], job, (dart_members_t){NUM_UNITS / 2, 0, 2, NULL}, 0, 2);
  open_team(&teams[5], job, (dart_members_t){NUM_UNITS / 2, 1, 2, NULL}, 0, 2);
  open_team(&teams[6], job, scattered[0], 0, 3);
  open_team(&teams[7], job, scattered[1], 0, 3);
  for (size_t i = 0; i < DART_COUNT_OF(teams); i++)
    assert_true(is_shared(&teams[i]) && is_as_built(&teams[i]));
  for (size_t i = 0; i < DART_COUNT_OF(teams); i++)
    dart_locality_release(&teams[i]);
  dart_job_destroy(rebound);
}

static void expect_private_copy(void) {
  dart_locality_t team;
  require(open_all(&team));
  assert_true(!is_shared(&team) && is_as_built(&team));
  dart_locality_release(&team);
}

static void full_shared_memory_falls_back(void **state) {
  (void)state;
  for (int room = 0; room < 2; room++) {
    allocations_left = room;
    expect_private_copy();
    assert_in_range(bytes_in_pool(), 0, DIRECTORY_BYTES);
  }
}

static void ask_under_size_limits(void) {
  join_pool();
  const rlim_t limits[] = {100000, 0};
  for (size_t i = 0; i < DART_COUNT_OF(limits); i++) {
    dart_locality_t team;
    child_require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limits[i], limits[i]}) == 0);
    child_require(open_all(&team) && !is_shared(&team) && is_as_built(&team));
    dart_locality_release(&team);
  }
}

static void a_limit_on_file_size_is_no_signal(void **state) {
  (void)state;
  assert_int_equal(run_unit(start_unit(ask_under_size_limits)), 0);
}

static void memory_of_the_program_is_never_replaced(void **state) {
  (void)state;
  const size_t bytes = 1 << 20;
  char *wanted = (char *)(uintptr_t)pool->address; // NOLINT(performance-no-int-to-ptr)
  const unsigned free_before = dart_pool_free_addresses(pool);
  require(mmap(wanted, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
          wanted);
  memset(wanted, 1, bytes);
  expect_private_copy();
  assert_null(memchr(wanted, 0, bytes));
  assert_int_equal(dart_pool_free_addresses(pool), free_before & (free_before - 1));
  munmap(wanted, bytes);
}

static void die_while_building(void) {
  dart_locality_t team;
  join_pool();
  signal_in_build = SIGKILL;
  open_all(&team);
}

static void a_killed_builder_blocks_nobody(void **state) {
  (void)state;
  const int status = run_unit(start_unit(die_while_building));
  assert_true(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  assert_true(bytes_in_pool() > DIRECTORY_BYTES);
  dart_locality_t team;
  pool->timeout_ms = 0;
  require(open_all(&team));
  assert_true(is_shared(&team) && is_as_built(&team));
  dart_locality_release(&team);
}

static void stop_while_building(void) {
  dart_locality_t team;
  join_pool();
  signal_in_build = SIGSTOP;
  child_require(open_all(&team) && is_shared(&team) && is_as_built(&team));
  dart_locality_release(&team);
}

static void a_stopped_builder_is_not_awaited_for_ever(void **state) {
  (void)state;
  const unit_t builder = start_unit(stop_while_building);
  int status = run_unit(builder);
  require(WIFSTOPPED(status));
  pool->timeout_ms = 20;
  expect_private_copy();
  kill(builder.pid, SIGCONT);
  require(waitpid(builder.pid, &status, 0) == builder.pid);
  assert_int_equal(status, 0);
}

static dart_locality_t inherited_team;

static void read_inherited_tree(void) {
  child_require(is_as_built(&inherited_team));
  dart_locality_release(&inherited_team);
}

static void a_forked_child_keeps_its_tree(void **state) {
  (void)state;
  require(open_all(&inherited_team) && is_shared(&inherited_team));
  const unit_t child = start_unit(read_inherited_tree);
  dart_locality_release(&inherited_team);
  dart_locality_t other;
  require(open_team(&other, job, dart_members_all(NUM_UNITS / 2), 0, 1));
  assert_int_equal(run_unit(child), 0);
  dart_locality_release(&other);
}

static void slots_and_memory_are_used_again(void **state) {
  (void)state;
  static dart_locality_t teams[DART_POOL_SLOTS + 1];
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i <= DART_POOL_SLOTS; i++) {
      require(open_team(&teams[i], job, (dart_members_t){64, i, 1, NULL}, 0, (dart_team_t)round));
      assert_int_equal(is_shared(&teams[i]), i < DART_POOL_SLOTS);
    }
    for (int i = 0; i <= DART_POOL_SLOTS; i++) {
      assert_true(is_as_built(&teams[i]));
      dart_locality_release(&teams[i]);
    }
  }
}

static void a_small_tree_is_private(void **state) {
  (void)state;
  dart_locality_t team;
  require(open_team(&team, job, dart_members_all(1), 0, 1));
  assert_false(is_shared(&team));
  dart_locality_release(&team);
}

static void another_file_is_not_taken_for_the_pool(void **state) {
  (void)state;
  dart_segment_t joined;
  dart_segment_t offered = pool->offer.file;
  offered.cookie++;
  assert_fails(dart_segment_join(&offered, &joined), DART_ERR_OTHER, "is not the file");
  offered = pool->offer.file;
  offered.inode++;
  assert_fails(dart_segment_join(&offered, &joined), DART_ERR_OTHER, "is not the file");

  /* The program closes our descriptor, and its own file gets the number. */
  const int saved = dup(pool->offer.file.fd);
  const int own = open(test_write_file("results", ""), O_RDWR);
  require(saved >= 0 && own >= 0 && dup2(own, pool->offer.file.fd) >= 0);
  expect_private_copy();
  assert_int_equal(lseek(own, 0, SEEK_END), 0);
  dup2(saved, pool->offer.file.fd);
  close(saved);
  close(own);
}

#define pool_test(test) cmocka_unit_test_setup_teardown(test, make_pool, end_pool)

int main(void) {
  const struct CMUnitTest tests[] = {
      pool_test(an_edit_is_seen_by_no_other_unit),
      pool_test(trees_that_differ_in_anything_stay_apart),
      pool_test(full_shared_memory_falls_back),
      pool_test(a_limit_on_file_size_is_no_signal),
      pool_test(memory_of_the_program_is_never_replaced),
      pool_test(a_killed_builder_blocks_nobody),
      pool_test(a_stopped_builder_is_not_awaited_for_ever),
      pool_test(a_forked_child_keeps_its_tree),
      pool_test(slots_and_memory_are_used_again),
      pool_test(a_small_tree_is_private),
      pool_test(another_file_is_not_taken_for_the_pool),
  };
  return cmocka_run_group_tests_name("pool", tests, make_job, end_job);
}
