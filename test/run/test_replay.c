/* The watcher on /proc trees: one that a real kernel wrote, and made-up ones of a large node. */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "check/diagnosis.h"
#include "run/watch.h"
#include "support/test.h"

static char root[512];

static FILE *create(const char *format, ...) DART_PRINTF(1, 2);
static FILE *create(const char *format, ...) {
  char path[1024];
  const int start = snprintf(path, sizeof path, "%s", root);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path + start, sizeof path - (size_t)start, format, arguments);
  va_end(arguments);
  unlink(path); /* ext4 writes a file to the disk at once, if it replaces another */
  FILE *file = fopen(path, "w");
  for (char *slash = path + start; !file && (slash = strchr(slash, '/')); *slash++ = '/') {
    *slash = '\0';
    mkdir(path, 0777);
  }
  file = file ? file : fopen(path, "w");
  require(file);
  return file;
}

#define PUT(file, ...)                                                                             \
  do {                                                                                             \
    FILE *const out = (file);                                                                      \
    fprintf(out, __VA_ARGS__);                                                                     \
    fclose(out);                                                                                   \
  } while (0)

static void start_host(const char *topology) {
  static int count;
  snprintf(root, sizeof root, "%s%d", test_scratch_path("host"), count++);
  setenv("HWLOC_SYNTHETIC", topology, 1);
  setenv("HWLOC_THISSYSTEM", "1", 1);
}

/* Destroys the watch. The job has been through its file. */
static dart_diagnosis_t *diagnose(dart_watch_t *watch) {
  dart_job_t *job = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  assert_ok(dart_watch_save(watch, test_scratch_path("saved")));
  assert_ok(dart_job_load(test_scratch_path("saved"), &job));
  assert_ok(dart_job_check(job, 0, &diagnosis));
  dart_job_destroy(job);
  dart_watch_destroy(watch);
  return diagnosis;
}

static void expect_ids(const dart_diagnosis_t *diagnosis, const char *expected) {
  dart_buffer_t ids = {0};
  for (int i = 0; i < diagnosis->count; i++)
    dart_buffer_printf(&ids, "%s%s", i > 0 ? " " : "", diagnosis->findings[i].id);
  test_expect_text(&ids, expected);
}

static void expect_finding(const dart_diagnosis_t *diagnosis, const char *id, const char *units,
                           double lost, const char *words, const char *run_fix) {
  int index = 0;
  while (index < diagnosis->count && strcmp(diagnosis->findings[index].id, id) != 0)
    index++;
  double fraction = 0;
  const char *fix = NULL;
  assert_ok(dart_diagnosis_lost_fraction(diagnosis, index, &fraction));
  assert_ok(dart_diagnosis_fix(diagnosis, index, "dart-run", &fix));
  const dart_finding_t *finding = &diagnosis->findings[index];
  if (fabs(fraction - lost) > 0.03 || !strstr(finding->harm, words))
    test_fail_at(__FILE__, __LINE__, "%s, %g: %s", id, fraction, finding->harm);
  assert_string_equal(finding->units, units);
  assert_string_equal(fix, run_fix);
}

/* ---- A capture, from record-capture ---- */

static void a_real_kernels_files_are_read(void **state) {
  (void)state;
  dart_buffer_t capture = {0};
  dart_watch_t *watch = NULL;
  FILE *file = NULL;
  start_host("pack:2 [numa] core:4 pu:2");
  assert_ok(dart_file_read(test_source_path("test/run/data/five-ranks.txt"), &capture));
  int num_samples = 0;
  for (char *rest = capture.data, *line; (line = strsep(&rest, "\n"));) {
    if (*line && strncmp(line, "==> ", 4) != 0) {
      for (require(file); *line; line++)
        fputc(*line == '|' ? 0 : *line, file);
      fputc('\n', file);
      continue;
    }
    if (file)
      fclose(file);
    if ((!*line || strstr(line, "/proc/uptime")) && num_samples++ > 0)
      assert_ok(watch ? dart_watch_sample(watch, NULL)
                      : dart_watch_attach_in(root, DART_WATCH_SLURM_JOB, "5", &watch));
    file = *line ? create("%.*s", (int)strlen(line) - 8, line + 4) : NULL;
  }
  dart_buffer_release(&capture);
  dart_diagnosis_t *diagnosis = diagnose(watch);
  expect_finding(diagnosis, "threads-stacked", "0", 0.5, "confined to CPU 2",
                 "dart-run --pin close");
  expect_finding(diagnosis, "remote-memory", "1", -1, "on CPU 8", "");
  expect_finding(diagnosis, "throttled", "2", 0.75, "quota", "");
  expect_finding(diagnosis, "cpu-contention", "3", 0.5, "neighbour (pid", "");
  dart_diagnosis_destroy(diagnosis);
}

/* ---- A made-up node of 128 cores, with 4 ranks of 32 threads ---- */

enum {
  RANKS = 4,
  THREADS = 32,
  CPUS = RANKS * THREADS,
  NEIGHBOUR = 77
};

typedef struct {
  int first_cpu, num_cpus;
  double running, waiting; /* now, as shares of the time */
  double ran, waited;      /* so far, in seconds */
} thread_t;

static struct {
  thread_t threads[RANKS][THREADS], neighbour;
  double time, used[CPUS], throttling, throttled;
  bool lacks_schedstat;
  dart_watch_t *watch;
} node;

static int pid_of(int rank) {
  return 1000 * (RANKS - rank);
}

static void put_stat(FILE *file, int pid, const char *name, double seconds, int threads) {
  PUT(file, "%d (%s) R 1 1 1 0 -1 4194304 9 0 0 0 %.0f 0 0 0 20 0 %d 0 55 1 1\n", pid, name,
      100 * seconds, threads);
}

static void advance(thread_t *thread, int pid, int id, double seconds) {
  thread->ran += seconds * thread->running;
  thread->waited += seconds * thread->waiting;
  for (int i = 0; i < thread->num_cpus; i++)
    node.used[thread->first_cpu + i] += seconds * thread->running / thread->num_cpus;
  PUT(create("/proc/%d/task/%d/status", pid, id), "Name:\tsolver\nCpus_allowed_list:\t%d-%d\n",
      thread->first_cpu, thread->first_cpu + thread->num_cpus - 1);
  if (node.lacks_schedstat)
    put_stat(create("/proc/%d/task/%d/stat", pid, id), id, "solver", thread->ran, THREADS);
  else
    PUT(create("/proc/%d/task/%d/schedstat", pid, id), "%.0f %.0f 9\n", 1e9 * thread->ran,
        1e9 * thread->waited);
}

static void pass(double seconds) {
  node.time += seconds;
  node.throttled += seconds * node.throttling;
  for (int rank = 0; rank < RANKS; rank++) {
    double ran = 0;
    for (int i = 0; i < THREADS; i++) {
      advance(&node.threads[rank][i], pid_of(rank), pid_of(rank) + i, seconds);
      ran += node.threads[rank][i].ran;
    }
    put_stat(create("/proc/%d/stat", pid_of(rank)), pid_of(rank), "solver", ran, THREADS);
  }
  advance(&node.neighbour, NEIGHBOUR, NEIGHBOUR, seconds);
  put_stat(create("/proc/%d/stat", NEIGHBOUR), NEIGHBOUR, "a) \n\033<b>", node.neighbour.ran, 1);
  PUT(create("/proc/uptime"), "%.2f 0\n", node.time);
  PUT(create("/cg/job/cpu.stat"), "nr_throttled 1\nthrottled_usec %.0f\n", 1e6 * node.throttled);
  FILE *file = create("/proc/stat");
  fputs("cpu  0 0 0 0 0 0 0 0 0 0\n", file);
  for (int cpu = 0; cpu < CPUS; cpu++)
    fprintf(file, "cpu%d %.0f 0 0 %.0f 0 0 0 0 0 0\n", cpu, 100 * node.used[cpu],
            100 * (node.time - node.used[cpu]));
  PUT(file, "processes 9\n");
  assert_ok(node.watch ? dart_watch_sample(node.watch, NULL)
                       : dart_watch_attach_in(root, DART_WATCH_NAME, "solver", &node.watch));
}

static void set_threads(int rank, int first, int count, thread_t like) {
  for (thread_t *thread = &node.threads[rank][first]; count-- > 0; thread++)
    *thread = (thread_t){like.first_cpu, like.num_cpus, like.running,
                         like.waiting,   thread->ran,   thread->waited};
}

static void set_variable(int rank, const char *variable) {
  PUT(create("/proc/%d/environ", pid_of(rank)), "PMI_RANK=%d%cMPI_LOCALRANKID=%d%c%s%c%s%c", rank,
      0, rank, 0, "MPI_LOCALNRANKS=4", 0, variable, 0);
}

static void put_pages(int rank, const char *policy, int on_first, int on_second) {
  PUT(create("/proc/%d/numa_maps", pid_of(rank)),
      "7f00 default file=/lib/libbig.so mapped=900000 N0=900000 kernelpagesize_kB=4\n"
      "7f10 %s anon=1 dirty=1 N0=%d N1=%d kernelpagesize_kB=2048\n",
      policy, on_first, on_second);
}

/* Each rank runs undisturbed on its quarter, with its memory beside it. */
static int set_up(void **state) {
  (void)state;
  memset(&node, 0, sizeof node);
  start_host("pack:2 [numa] core:64 pu:1");
  node.neighbour = (thread_t){40, 1};
  for (int rank = 0; rank < RANKS; rank++) {
    set_threads(rank, 0, THREADS, (thread_t){rank * THREADS, THREADS, 0.98, 0.02});
    set_variable(rank, "HOME=/");
    put_pages(rank, "default", rank < 2 ? 100 : 9, rank < 2 ? 9 : 100);
  }
  return 0;
}

static dart_diagnosis_t *watch_for(int seconds) {
  if (!node.watch)
    pass(1);
  for (int i = 0; i < seconds; i++)
    pass(1);
  return diagnose(node.watch);
}

static void a_burst_and_a_sleeping_helper_raise_nothing(void **state) {
  (void)state;
  set_threads(1, 0, THREADS, (thread_t){32, 1, 1.0 / 32, 31.0 / 32});
  set_threads(3, 31, 1, (thread_t){0, CPUS, 0.01, 0.01});
  pass(1);
  pass(1);
  set_threads(1, 0, THREADS, (thread_t){32, 32, 1, 0});
  dart_diagnosis_t *diagnosis = watch_for(3);
  expect_ids(diagnosis, "");
  assert_string_equal(diagnosis->gaps, "");
  dart_diagnosis_destroy(diagnosis);
}

static void stacked_threads_are_found_and_folded(void **state) {
  (void)state;
  char *table = NULL;
  set_variable(2, "OMP_PLACES={64:8}");
  set_threads(2, 0, THREADS, (thread_t){64, 8, 0.25, 0.75});
  set_threads(3, 30, 2, (thread_t){96, 32, 0, 0});
  for (int i = 0; i < THREADS; i++)
    set_threads(0, i, 1, (thread_t){i, 1, 1, 0});
  pass(1);
  pass(2);
  assert_ok(dart_watch_report(node.watch, &table));
  assert_string_equal(table, "unit  rank  pid   name    threads          cpus    running  waiting\n"
                             "0     0     4000  solver  32 busy, pinned  0-31    100%     0%\n"
                             "1     1     3000  solver  32 busy          32-63   98%      2%\n"
                             "2     2     2000  solver  32 busy          64-71   25%      75%\n"
                             "3     3     1000  solver  30 busy          96-127  98%      2%\n"
                             "                          2 asleep         96-127  0%       0%\n");
  free(table);
  dart_diagnosis_t *diagnosis = watch_for(0);
  expect_ids(diagnosis, "threads-stacked threads-exceed-cpus idle-cores");
  expect_finding(diagnosis, "threads-stacked", "2", 0.75,
                 "32 busy threads are confined to CPUs 64-71", "dart-run --pin close");
  dart_diagnosis_destroy(diagnosis);
}

static void too_many_threads_on_a_full_node_are_not_stacked(void **state) {
  (void)state;
  start_host("pack:2 [numa] core:16 pu:1");
  for (int rank = 0; rank < RANKS; rank++) {
    set_variable(rank, "OMP_NUM_THREADS=32");
    set_threads(rank, 0, THREADS, (thread_t){8 * rank, 8, 0.25, 0.75});
  }
  dart_diagnosis_t *diagnosis = watch_for(2);
  expect_ids(diagnosis, "threads-exceed-cpus");
  expect_finding(diagnosis, "threads-exceed-cpus", "0-3", 0.75, "waited for a CPU 75% of the time",
                 "dart-run --threads 8");
  assert_string_equal(diagnosis->gaps,
                      "remote-memory could not be judged, for lack of numa_maps.\n");
  dart_diagnosis_destroy(diagnosis);
}

static void a_neighbour_on_one_cpu_holds_up_a_rank(void **state) {
  (void)state;
  for (int i = 0; i < THREADS; i++)
    set_threads(1, i, 1, (thread_t){32 + i, 1, i == 8 ? 0.5 : 1, i == 8 ? 0.5 : 0});
  node.neighbour.running = 0.5;
  dart_diagnosis_t *diagnosis = watch_for(2);
  expect_ids(diagnosis, "cpu-contention");
  expect_finding(diagnosis, "cpu-contention", "1", 0.5, "a) \\x0a\\x1b<b> (pid 77).", "");
  assert_string_equal(diagnosis->findings->fix_slurm, "--exclusive");
  dart_diagnosis_destroy(diagnosis);
}

static void a_quota_is_told_from_waiting(void **state) {
  (void)state;
  PUT(create("/proc/self/mountinfo"), "30 25 0:26 / /cg rw - cgroup2 cgroup2 rw\n");
  PUT(create("/cg/job/cpu.max"), "3200000 100000\n");
  for (int rank = 0; rank < RANKS; rank++) {
    PUT(create("/proc/%d/cgroup", pid_of(rank)), "0::/job/task%d\n", rank);
    set_threads(rank, 0, THREADS, (thread_t){rank * THREADS, THREADS, 0.25, 0.75});
  }
  node.throttling = 0.75 * CPUS;
  dart_diagnosis_t *diagnosis = watch_for(2);
  expect_ids(diagnosis, "throttled quota-below-threads");
  expect_finding(diagnosis, "throttled", "0-3", 0.75, "quota 75% of the time", "dart-run");
  dart_diagnosis_destroy(diagnosis);
}

static void only_memory_that_is_mostly_far_is_remote(void **state) {
  (void)state;
  put_pages(0, "interleave:1", 0, 100);
  put_pages(1, "default", 45, 55);
  put_pages(3, "default", 90, 10);
  dart_diagnosis_t *diagnosis = watch_for(2);
  expect_ids(diagnosis, "remote-memory");
  expect_finding(diagnosis, "remote-memory", "3", -1, "has 90% of its memory", "");
  dart_diagnosis_destroy(diagnosis);
}

static void without_schedstat_busy_threads_still_count(void **state) {
  (void)state;
  node.lacks_schedstat = true;
  set_variable(0, "OMP_NUM_THREADS=4");
  set_threads(0, 4, THREADS - 4, (thread_t){0, THREADS, 0, 0});
  dart_diagnosis_t *diagnosis = watch_for(2);
  expect_ids(diagnosis, "unused-cpus");
  expect_finding(diagnosis, "unused-cpus", "0", 0.875, "4 threads busy on 32 cores", "");
  assert_string_equal(diagnosis->findings->fix_hydra, "env OMP_NUM_THREADS=32");
  assert_non_null(strstr(
      diagnosis->gaps, "threads-stacked could not be judged, for lack of the kernel's schedstat"));
  dart_diagnosis_destroy(diagnosis);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_real_kernels_files_are_read),
      cmocka_unit_test_setup(a_burst_and_a_sleeping_helper_raise_nothing, set_up),
      cmocka_unit_test_setup(stacked_threads_are_found_and_folded, set_up),
      cmocka_unit_test_setup(too_many_threads_on_a_full_node_are_not_stacked, set_up),
      cmocka_unit_test_setup(a_neighbour_on_one_cpu_holds_up_a_rank, set_up),
      cmocka_unit_test_setup(a_quota_is_told_from_waiting, set_up),
      cmocka_unit_test_setup(only_memory_that_is_mostly_far_is_remote, set_up),
      cmocka_unit_test_setup(without_schedstat_busy_threads_still_count, set_up)};
  return cmocka_run_group_tests_name("replay", tests, NULL, NULL);
}
