#include "hardware/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

/* Fields of /proc/PID/stat, numbered as in proc(5), and of a CPU's line in /proc/stat. */
enum {
  STAT_STATE = 3,
  STAT_PARENT = 4,
  STAT_USER = 14,
  STAT_SYSTEM = 15,
  STAT_CHILD_USER = 16,
  STAT_CHILD_SYSTEM = 17,
  STAT_THREADS = 20,
  STAT_START = 22,
  CPU_IDLE = 4,
  CPU_STEAL = 8
};

typedef struct {
  char text[PATH_MAX];
} path_t;

/* A `pid` or `thread` of 0 is left out. */
static const char *path_of(const dart_proc_t *proc, int32_t pid, int32_t thread, const char *name,
                           path_t *path) {
  if (thread > 0)
    snprintf(path->text, PATH_MAX, "%s/proc/%d/task/%d/%s", proc->root, pid, thread, name);
  else if (pid > 0)
    snprintf(path->text, PATH_MAX, "%s/proc/%d/%s", proc->root, pid, name);
  else
    snprintf(path->text, PATH_MAX, "%s/proc/%s", proc->root, name);
  return path->text;
}

/* NULL if it is empty or cannot be read. */
static char *read_path(dart_proc_t *proc, const char *path) {
  dart_buffer_truncate(&proc->text, 0);
  return dart_file_read_optional(path, &proc->text) == DART_OK && proc->text.size > 0
             ? proc->text.data
             : NULL;
}

static char *read_file(dart_proc_t *proc, int32_t pid, int32_t thread, const char *name) {
  path_t path;
  return read_path(proc, path_of(proc, pid, thread, name, &path));
}

/* Reads the next word as a number, or as 0 if it is none. */
static int64_t take_number(const char **cursor) {
  int64_t number = 0;
  *cursor = dart_skip_spaces(*cursor);
  dart_scan_digits(cursor, &number);
  *cursor += strcspn(*cursor, " \n");
  return number;
}

/* The number that follows `key` in the text, or -1. */
static int64_t number_after(const char *text, const char *key) {
  const char *found = text ? strstr(text, key) : NULL;
  if (!found)
    return -1;
  found += strlen(key);
  return take_number(&found);
}

static double seconds_of(int64_t ticks) {
  return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

double dart_monotonic_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double dart_proc_now(dart_proc_t *proc) {
  if (!*proc->root)
    return dart_monotonic_seconds();
  const char *uptime = read_file(proc, 0, 0, "uptime");
  return uptime ? strtod_l(uptime, NULL, dart_c_locale()) : 0;
}

dart_ret_t dart_proc_list(const dart_proc_t *proc, int32_t pid, dart_pids_t *pids) {
  path_t path;
  pids->count = 0;
  DIR *folder = opendir(path_of(proc, pid, 0, pid > 0 ? "task" : "", &path));
  if (!folder)
    return DART_OK;
  dart_ret_t result = DART_OK;
  for (const struct dirent *entry; result == DART_OK && (entry = readdir(folder));) {
    const char *name = entry->d_name;
    int64_t id = 0;
    if (!dart_scan_digits(&name, &id) || *name || id < 1 || id > INT32_MAX)
      continue;
    result = DART_RESERVE(pids->at, pids->capacity, pids->count + 1);
    if (result == DART_OK)
      pids->at[pids->count++] = (int32_t)id;
  }
  closedir(folder);
  return result == DART_OK ? dart_ids_sort(pids->at, pids->count) : result;
}

/* The name is in brackets, and may hold brackets, spaces and line ends itself. */
static bool parse_stat(const char *text, dart_proc_stat_t *stat) {
  const char *name = text ? strchr(text, '(') : NULL;
  const char *cursor = name ? strrchr(name, ')') : NULL;
  if (!cursor)
    return false;
  snprintf(stat->name, sizeof stat->name, "%.*s", (int)(cursor - name - 1), name + 1);
  cursor = dart_skip_spaces(cursor + 1);
  const char state = *cursor;
  int64_t fields[STAT_START + 1] = {0};
  for (int field = STAT_STATE; field <= STAT_START; field++)
    fields[field] = take_number(&cursor);
  stat->parent = (int32_t)DART_MIN(fields[STAT_PARENT], INT32_MAX);
  stat->num_threads = (int32_t)DART_MIN(fields[STAT_THREADS], INT32_MAX);
  stat->start = fields[STAT_START];
  stat->seconds = seconds_of(fields[STAT_USER]) + seconds_of(fields[STAT_SYSTEM]);
  stat->children_seconds =
      seconds_of(fields[STAT_CHILD_USER]) + seconds_of(fields[STAT_CHILD_SYSTEM]);
  /* The main thread may end before the others. */
  stat->has_ended = (state == 'Z' || state == 'X') && stat->num_threads <= 1;
  return true;
}

bool dart_proc_stat(dart_proc_t *proc, int32_t pid, dart_proc_stat_t *stat) {
  return pid > 0 && parse_stat(read_file(proc, pid, 0, "stat"), stat);
}

bool dart_proc_is_ours(const dart_proc_t *proc, int32_t pid) {
  path_t path;
  struct stat status;
  return stat(path_of(proc, pid, 0, "", &path), &status) == 0 &&
         (*proc->root || geteuid() == 0 || status.st_uid == geteuid());
}

char **dart_proc_variables(dart_proc_t *proc, int32_t pid) {
  const char *text = pid > 0 ? read_file(proc, pid, 0, "environ") : NULL;
  if (!text)
    return NULL;
  const size_t size = proc->text.size;
  size_t count = 0;
  for (size_t at = 0; at < size; at += strlen(text + at) + 1)
    count++;
  char **variables = malloc((count + 1) * sizeof *variables + size + 1);
  proc->text.failed |= !variables;
  if (!variables)
    return NULL;
  char *copy = memcpy(variables + count + 1, text, size + 1);
  for (size_t i = 0; i < count; i++, copy += strlen(copy) + 1)
    variables[i] = copy;
  variables[count] = NULL;
  return variables;
}

int dart_proc_open_stderr(int32_t pid) {
  path_t path;
  return open(path_of(&(dart_proc_t){.root = ""}, pid, 0, "fd/2", &path),
              O_WRONLY | O_APPEND | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

bool dart_proc_thread_times(dart_proc_t *proc, int32_t pid, int32_t thread,
                            dart_thread_times_t *times) {
  const char *cursor = read_file(proc, pid, thread, "schedstat");
  if (cursor) {
    times->running = (double)take_number(&cursor) * 1e-9;
    times->waiting = (double)take_number(&cursor) * 1e-9;
    if (take_number(&cursor) > 0) /* a kernel that keeps no statistics writes zeros */
      return true;
  }
  dart_proc_stat_t stat;
  if (!parse_stat(read_file(proc, pid, thread, "stat"), &stat))
    return false;
  *times = (dart_thread_times_t){stat.seconds, -1};
  return true;
}

/* The system call costs a twentieth of what the status file does. */
bool dart_proc_thread_mask(dart_proc_t *proc, int32_t pid, int32_t thread, dart_cpuset_t *mask) {
  static const char key[] = "\nCpus_allowed_list:";
  if (*proc->root) {
    char *status = read_file(proc, pid, thread, "status");
    char *line = status ? strstr(status, key) : NULL;
    if (!line)
      return false;
    line += strlen(key);
    return dart_cpuset_parse(mask, strsep(&line, "\n")) == DART_OK && dart_cpuset_count(mask) > 0;
  }
  cpu_set_t sets[DART_LIMIT_CPUS / CPU_SETSIZE];
  if (sched_getaffinity(thread, sizeof sets, sets) != 0)
    return false;
  dart_cpuset_clear(mask);
  for (int32_t cpu = 0, left = CPU_COUNT_S(sizeof sets, sets); left > 0; cpu++)
    if (CPU_ISSET_S((size_t)cpu, sizeof sets, sets)) {
      dart_cpuset_add(mask, cpu);
      left--;
    }
  return true;
}

int64_t dart_proc_cpu_times(dart_proc_t *proc, double *unused, int32_t limit) {
  for (int32_t cpu = 0; cpu < limit; cpu++)
    unused[cpu] = -1;
  const char *text = read_file(proc, 0, 0, "stat");
  for (const char *line = text; line && (line = strstr(line, "\ncpu"));) {
    line += strlen("\ncpu");
    const int64_t cpu = take_number(&line);
    double seconds = 0;
    for (int field = 1; field <= CPU_STEAL; field++)
      seconds += seconds_of(take_number(&line)) * (field >= CPU_IDLE);
    if (cpu < limit)
      unused[cpu] = seconds;
  }
  return number_after(text, "\nprocesses ");
}

/* A line such as "7f3a0000 default anon=512 dirty=512 N0=12 N1=500 kernelpagesize_kB=4". */
static void add_mapping(const char *line, double *mib, int32_t limit) {
  if (!strstr(line, " anon=") && !strstr(line, " dirty="))
    return;
  const int64_t page_kib = number_after(line, " kernelpagesize_kB=");
  const bool is_interleaved = strstr(line, " interleave") != NULL;
  for (const char *at = line; (at = strstr(at, " N"));) {
    int64_t node = 0;
    at += strlen(" N");
    if (!dart_scan_digits(&at, &node) || *at != '=')
      continue;
    at++;
    mib[is_interleaved || node > limit ? limit : node] +=
        (double)take_number(&at) * (double)(page_kib > 0 ? page_kib : 4) / 1024;
  }
}

bool dart_proc_add_pages(dart_proc_t *proc, int32_t pid, double *mib, int32_t limit) {
  char *lines = read_file(proc, pid, 0, "numa_maps");
  const bool is_known = lines != NULL;
  while (lines)
    add_mapping(strsep(&lines, "\n"), mib, limit);
  return is_known;
}

/* Version 2 counts microseconds, and version 1 nanoseconds. */
double dart_proc_throttled_seconds(dart_proc_t *proc, const char *cgroup_folder) {
  path_t path;
  snprintf(path.text, PATH_MAX, "%s/cpu.stat", cgroup_folder);
  const char *text = read_path(proc, path.text);
  const int64_t micro = number_after(text, "\nthrottled_usec ");
  const int64_t nano = number_after(text, "\nthrottled_time ");
  return micro >= 0 ? (double)micro * 1e-6 : nano >= 0 ? (double)nano * 1e-9 : -1;
}
