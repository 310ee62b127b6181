#include "hardware/affinity.h"

#include <dirent.h>
#include <errno.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"

enum {
  CALLING_THREAD = 0,
  MAX_PASSES = 16 /* over the threads of a process that keeps starting new ones */
};

typedef struct {
  cpu_set_t sets[DART_LIMIT_CPUS / CPU_SETSIZE];
} mask_t;

struct dart_thread_mask {
  pid_t thread;
  mask_t mask;
};

/* Goes up with each rebinding of the process, which cancels every thread's pinning. */
static atomic_uint_fast64_t generation = 1;

static _Thread_local struct {
  uint_fast64_t generation; /* in which it was pinned, or 0 */
  mask_t before;
} pinning;

static mask_t mask_of(dart_cpulist_t cpus) {
  mask_t mask = {0};
  for (int32_t i = 0; i < cpus.count; i++)
    CPU_SET_S((size_t)cpus.at[i], sizeof mask, mask.sets);
  return mask;
}

/* These three yield 0 or an errno. */
static int read_mask(pid_t thread, mask_t *mask) {
  return sched_getaffinity(thread, sizeof *mask, mask->sets) == 0 ? 0 : errno;
}

static int write_mask(pid_t thread, const mask_t *mask) {
  return sched_setaffinity(thread, sizeof *mask, mask->sets) == 0 ? 0 : errno;
}

/* The kernel silently drops the CPUs that are offline or outside the cpuset. */
static int write_exact_mask(pid_t thread, const mask_t *mask) {
  mask_t taken;
  int error = write_mask(thread, mask);
  if (error == 0)
    error = read_mask(thread, &taken);
  return error == 0 && !CPU_EQUAL_S(sizeof taken, taken.sets, mask->sets) ? EINVAL : error;
}

static dart_ret_t refuse(dart_cpulist_t cpus, int error) {
  dart_buffer_t list = {0};
  dart_cpulist_format(cpus, &list);
  dart_error_set("the system refuses a binding to CPU%s %s: %s", cpus.count == 1 ? "" : "s",
                 dart_buffer_text(&list),
                 error == EINVAL ? "a CPU is offline, or outside this process's cpuset"
                                 : strerror(error));
  dart_buffer_release(&list);
  return DART_ERR_OTHER;
}

static dart_ret_t move_thread(pid_t thread, dart_cpulist_t cpus, dart_affinity_change_t *change) {
  for (int32_t i = 0; i < change->count; i++)
    if (change->threads[i].thread == thread)
      return DART_OK;
  DART_TRY(DART_RESERVE(change->threads, change->capacity, change->count + 1));
  struct dart_thread_mask *old = &change->threads[change->count];
  old->thread = thread;
  int error = read_mask(thread, &old->mask);
  if (error == 0) {
    const mask_t mask = mask_of(cpus);
    change->count++;
    error = write_exact_mask(thread, &mask);
  }
  return error == 0 || error == ESRCH ? DART_OK : refuse(cpus, error);
}

/* A thread may have ended, and a /proc of another PID namespace has numbers of other processes. */
static bool is_own_thread(int64_t thread) {
  return thread <= INT32_MAX &&
         (syscall(SYS_tgkill, getpid(), (pid_t)thread, 0) == 0 || errno != ESRCH);
}

static dart_ret_t move_listed_threads(dart_cpulist_t cpus, dart_affinity_change_t *change) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks && errno == ENOMEM)
    return DART_FAIL_NOMEM();
  if (!tasks)
    return errno == ENOENT ? DART_OK
                           : DART_FAIL(DART_ERR_OTHER, "cannot list this process's threads: %s",
                                       strerror(errno));
  dart_ret_t result = DART_OK;
  for (const struct dirent *task; result == DART_OK && (task = readdir(tasks));) {
    const char *name = task->d_name;
    int64_t thread = 0;
    if (dart_scan_digits(&name, &thread) && is_own_thread(thread))
      result = move_thread((pid_t)thread, cpus, change);
  }
  closedir(tasks);
  return result;
}

dart_ret_t dart_affinity_move_process(dart_cpulist_t cpus, dart_affinity_change_t *change) {
  DART_TRY(move_thread((pid_t)syscall(SYS_gettid), cpus, change));
  DART_TRY(move_thread(getpid(), cpus, change));
  /* A thread that was not moved yet may start another, which inherits the old mask. */
  for (int32_t pass = 0, known = 0; pass < MAX_PASSES && known < change->count; pass++) {
    known = change->count;
    DART_TRY(move_listed_threads(cpus, change));
  }
  return DART_OK;
}

void dart_affinity_finish(dart_affinity_change_t *change, bool keeps) {
  if (keeps && change->count > 0)
    atomic_fetch_add(&generation, 1);
  for (int32_t i = 0; !keeps && i < change->count; i++)
    if (is_own_thread(change->threads[i].thread))
      write_mask(change->threads[i].thread, &change->threads[i].mask);
  free(change->threads);
}

dart_ret_t dart_affinity_pin_thread(dart_cpulist_t cpus) {
  const mask_t mask = mask_of(cpus);
  mask_t present;
  int error = read_mask(CALLING_THREAD, &present);
  if (error != 0)
    return refuse(cpus, error);
  error = write_exact_mask(CALLING_THREAD, &mask);
  if (error != 0) {
    write_mask(CALLING_THREAD, &present);
    return refuse(cpus, error);
  }
  const uint_fast64_t now = atomic_load(&generation);
  if (pinning.generation != now)
    pinning.before = present;
  pinning.generation = now;
  return DART_OK;
}

dart_ret_t dart_affinity_restore_thread(void) {
  const int error = pinning.generation == atomic_load(&generation)
                        ? write_mask(CALLING_THREAD, &pinning.before)
                        : 0;
  if (error != 0)
    return DART_FAIL(DART_ERR_OTHER, "the system refuses this thread's old binding: %s",
                     strerror(error));
  pinning.generation = 0;
  return DART_OK;
}
