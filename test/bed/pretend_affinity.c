/*
 * The preload of with-node. It answers the affinity calls for a machine that is not there, and
 * binds nothing. A thread's mask is the file /run/bed/masks/TID, and masks/0 has the node's CPUs.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static int open_mask(pid_t thread, int flags) {
  char path[64];
  snprintf(path, sizeof path, "/run/bed/masks/%d", thread);
  return open(path, flags | O_CLOEXEC, 0666);
}

static bool read_and_close(int file, void *bytes, size_t size) {
  if (file < 0)
    return false;
  const ssize_t count = read(file, bytes, size);
  close(file);
  return count > 0;
}

/* The file has a digit for each CPU, so that a script can write one. */
static bool load(pid_t thread, cpu_set_t *mask) {
  char digits[CPU_SETSIZE] = "";
  CPU_ZERO(mask);
  if (!read_and_close(open_mask(thread, O_RDONLY), digits, sizeof digits))
    return false;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (digits[cpu] == '1')
      CPU_SET(cpu, mask);
  return true;
}

static bool store(pid_t thread, const cpu_set_t *mask, bool replaces) {
  char digits[CPU_SETSIZE];
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    digits[cpu] = CPU_ISSET(cpu, mask) ? '1' : '0';
  const int file = open_mask(thread, O_WRONLY | O_CREAT);
  if (file < 0)
    return false;
  /* A parent may bind its child just as that notes the mask that it inherited. */
  flock(file, LOCK_EX);
  const bool is_done =
      (!replaces && lseek(file, 0, SEEK_END) > 0) || write(file, digits, sizeof digits) > 0;
  flock(file, LOCK_UN);
  close(file);
  return is_done;
}

/* A thread's process, or a process's parent, or 0. */
static pid_t origin(pid_t thread) {
  char path[64], status[1024] = "";
  snprintf(path, sizeof path, "/proc/%d/status", thread);
  if (!read_and_close(open(path, O_RDONLY | O_CLOEXEC), status, sizeof status - 1))
    return 0;
  const pid_t process = atoi(strstr(status, "\nTgid:") + 6);
  return process != thread ? process : atoi(strstr(status, "\nPPid:") + 6);
}

/* One that we did not see start, as from posix_spawn, has no file yet. */
static cpu_set_t mask_of(pid_t thread) {
  const int saved = errno;
  cpu_set_t mask;
  while (!load(thread, &mask) && thread != 0)
    thread = origin(thread);
  errno = saved;
  return mask;
}

static int refuse(int error) {
  errno = error;
  return -1;
}

static bool is_gone(pid_t thread) {
  return sched_getscheduler(thread) < 0 && errno == ESRCH;
}

/* Leaves out the CPUs that the node lacks, as the kernel does, and tells whether any remain. */
static bool clip(size_t size, const cpu_set_t *wanted, cpu_set_t *mask) {
  *mask = mask_of(0);
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (!CPU_ISSET_S(cpu, size, wanted))
      CPU_CLR(cpu, mask);
  return CPU_COUNT(mask) > 0;
}

int sched_setaffinity(pid_t pid, size_t cpusetsize, const cpu_set_t *cpuset) {
  cpu_set_t mask;
  if (is_gone(pid))
    return refuse(ESRCH);
  if (!clip(cpusetsize, cpuset, &mask))
    return refuse(EINVAL);
  return store(pid ? pid : gettid(), &mask, true) ? 0 : -1;
}

int sched_getaffinity(pid_t pid, size_t cpusetsize, cpu_set_t *cpuset) {
  const cpu_set_t node = mask_of(0), mask = mask_of(pid ? pid : gettid());
  if (is_gone(pid))
    return refuse(ESRCH);
  for (size_t cpu = cpusetsize * 8; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &node))
      return refuse(EINVAL);
  memset(cpuset, 0, cpusetsize);
  memcpy(cpuset, &mask, cpusetsize < sizeof mask ? cpusetsize : sizeof mask);
  return 0;
}

int sched_getcpu(void) {
  const cpu_set_t mask = mask_of(gettid());
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
    if (CPU_ISSET(cpu, &mask))
      return cpu;
  return refuse(ENOSYS);
}

/* Linux makes the id of a thread's clock from the id of the thread. */
static pid_t id_of(pthread_t thread) {
  clockid_t clock;
  return pthread_getcpuclockid(thread, &clock) == 0 ? ~clock >> 3 : INT32_MAX;
}

int pthread_setaffinity_np(pthread_t th, size_t cpusetsize, const cpu_set_t *cpuset) {
  return sched_setaffinity(id_of(th), cpusetsize, cpuset) == 0 ? 0 : errno;
}

int pthread_getaffinity_np(pthread_t th, size_t cpusetsize, cpu_set_t *cpuset) {
  return sched_getaffinity(id_of(th), cpusetsize, cpuset) == 0 ? 0 : errno;
}

typedef struct {
  void *(*routine)(void *);
  void *argument;
  cpu_set_t mask;
  sem_t has_mask;
} start_t;

static void *start_thread(void *argument) {
  start_t *const start = argument;
  void *(*const routine)(void *) = start->routine;
  argument = start->argument;
  store(gettid(), &start->mask, true);
  sem_post(&start->has_mask);
  return routine(argument);
}

int pthread_create(pthread_t *newthread, const pthread_attr_t *attr, void *(*start_routine)(void *),
                   void *arg) {
  start_t start = {.routine = start_routine, .argument = arg, .mask = mask_of(gettid())};
  /* glibc would hand a mask in the attributes to the kernel, so it is taken out for the call. */
  cpu_set_t wanted;
  const bool is_bound = attr && pthread_attr_getaffinity_np(attr, sizeof wanted, &wanted) == 0 &&
                        CPU_COUNT(&wanted) < CPU_SETSIZE;
  if (is_bound && !clip(sizeof wanted, &wanted, &start.mask))
    return EINVAL;
  if (is_bound)
    pthread_attr_setaffinity_np((pthread_attr_t *)attr, 0, &wanted);

  int (*create)(pthread_t *, const pthread_attr_t *, void *(*)(void *), void *);
  *(void **)&create = dlsym(RTLD_NEXT, "pthread_create");
  sem_init(&start.has_mask, 0, 0);
  const int error = create(newthread, attr, start_thread, &start);
  while (error == 0 && sem_wait(&start.has_mask) != 0)
    continue;
  sem_destroy(&start.has_mask);
  if (is_bound)
    pthread_attr_setaffinity_np((pthread_attr_t *)attr, sizeof wanted, &wanted);
  return error;
}

static _Thread_local cpu_set_t inherited;

static void before_fork(void) {
  inherited = mask_of(gettid());
}

static void keep_inherited(void) {
  const int saved = errno;
  store(gettid(), &inherited, false);
  errno = saved;
}

__attribute__((constructor)) static void start_process(void) {
  before_fork();
  keep_inherited();
  pthread_atfork(before_fork, NULL, keep_inherited);
}
