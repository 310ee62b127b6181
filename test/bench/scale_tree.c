/* The whole tree: its time beside that of the memory alone, and its cost to a host that shares it.
 */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/intern.h"
#include "domain/build.h"
#include "domain/locality.h"
#include "scale.h"

enum {
  PROCESSES = 16
};

static void must_hold(bool succeeded, const char *call) {
  must(succeeded ? DART_OK : DART_FAIL(DART_ERR_OTHER, "%s: %s", call, strerror(errno)));
}

static dart_pool_t *new_pool(void) {
  dart_pool_t *pool = NULL;
  must(dart_pool_create(0, &pool));
  must(dart_pool_choose_address(pool, dart_pool_free_addresses(pool)));
  return pool;
}

static const dart_domain_t *open_tree(dart_locality_t *team, const dart_job_t *job,
                                      dart_pool_t *pool) {
  dart_domain_t *root = NULL;
  dart_locality_init(team, job, dart_members_all(job->num_units), 0, DART_TEAM_ALL);
  team->pool = pool;
  must(dart_locality_root(team, &root));
  return root;
}

static size_t bytes_of_tree(const dart_job_t *job) {
  const dart_members_t all = dart_members_all(job->num_units);
  dart_outline_t outline;
  must(dart_outline_init(&outline, job, &all, 0));
  const size_t bytes = dart_tree_bytes(&outline);
  dart_outline_release(&outline);
  return bytes;
}

static double time_build(const dart_job_t *job, bool is_shared) {
  dart_pool_t *pool = is_shared ? new_pool() : NULL;
  dart_locality_t team;
  const double start = seconds_now();
  open_tree(&team, job, pool);
  const double seconds = seconds_now() - start;
  dart_locality_release(&team);
  dart_pool_destroy(pool);
  return seconds;
}

static double time_fill(size_t bytes, bool is_shared) {
  const double start = seconds_now();
  char *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                      MAP_ANONYMOUS | (is_shared ? MAP_SHARED : MAP_PRIVATE), -1, 0);
  must_hold(memory != MAP_FAILED, "mmap");
  madvise(memory, bytes, MADV_HUGEPAGE);
  memset(memory, 1, bytes);
  const double seconds = seconds_now() - start;
  munmap(memory, bytes);
  return seconds;
}

void measure_tree(const workload_t *workload) {
  static const struct {
    const char *name;
    bool is_shared, has_huge_pages;
    int repeats;
  } kinds[] = {{"huge", false, true, 4}, {"small", false, false, 2}, {"shared", true, false, 2}};
  const size_t bytes = bytes_of_tree(workload->job);
  for (size_t kind = 0; kind < DART_COUNT_OF(kinds); kind++) {
    must_hold(prctl(PR_SET_THP_DISABLE, !kinds[kind].has_huge_pages, 0, 0, 0) == 0, "prctl");
    double build = INFINITY;
    double fill = INFINITY;
    for (int repeat = 0; repeat < kinds[kind].repeats; repeat++) {
      fill = fmin(fill, time_fill(bytes, kinds[kind].is_shared));
      build = fmin(build, time_build(workload->job, kinds[kind].is_shared));
    }
    printf("%s\t%zu\t%.6f\t%.6f\n", kinds[kind].name, bytes, build, fill);
  }
}

static uint64_t read_all_of(const dart_domain_t *domain) {
  uint64_t hash = dart_hash(domain, sizeof *domain) ^
                  dart_hash(domain->unit_ids, (size_t)domain->num_units * sizeof(dart_unit_t));
  for (int i = 0; i < domain->num_domains; i++)
    hash ^= read_all_of(domain->children[i]);
  return hash;
}

static void walk_when_continued(const dart_job_t *job, const dart_pool_t *offered) {
  dart_pool_t *pool = NULL;
  dart_locality_t team;
  must(dart_pool_join(&offered->offer, &pool));
  pool->address = offered->address;
  raise(SIGSTOP);
  read_all_of(open_tree(&team, job, pool));
  raise(SIGSTOP);
  _exit(0);
}

static int64_t pss_of(pid_t pid) {
  char path[64];
  dart_buffer_t text = {0};
  snprintf(path, sizeof path, "/proc/%d/smaps_rollup", pid);
  must(dart_file_read(path, &text));
  const char *line = strstr(dart_buffer_text(&text), "\nPss:");
  const int64_t kib = line ? strtoll(line + strlen("\nPss:"), NULL, 10) : 0;
  must(kib > 0 ? DART_OK : DART_FAIL(DART_ERR_OTHER, "%s states no PSS", path));
  dart_buffer_release(&text);
  return kib << 10;
}

/* Waits until all have stopped. This process counts too, since it shares pages with them. */
static int64_t sum_pss_and_continue(const pid_t *pids) {
  for (int i = 0, status = 0; i < PROCESSES; i++)
    must_hold(waitpid(pids[i], &status, WUNTRACED) == pids[i] && WIFSTOPPED(status), "waitpid");
  int64_t bytes = pss_of(getpid());
  for (int i = 0; i < PROCESSES; i++)
    bytes += pss_of(pids[i]);
  for (int i = 0; i < PROCESSES; i++)
    kill(pids[i], SIGCONT);
  return bytes;
}

void measure_sharing(const workload_t *workload) {
  dart_pool_t *pool = new_pool();
  pid_t pids[PROCESSES];
  for (int i = 0; i < PROCESSES; i++) {
    pids[i] = fork();
    must_hold(pids[i] >= 0, "fork");
    if (pids[i] == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      walk_when_continued(workload->job, pool);
    }
  }
  const int64_t before = sum_pss_and_continue(pids);
  const int64_t after = sum_pss_and_continue(pids);
  for (int i = 0; i < PROCESSES; i++)
    waitpid(pids[i], NULL, 0);
  printf("%lld\t%zu\n", (long long)(after - before), bytes_of_tree(workload->job));
  dart_pool_destroy(pool);
}
