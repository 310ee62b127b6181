#include "hardware/process.h"

#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/intern.h"
#include "base/number.h"
#include "base/task.h"
#include "base/text.h"

/* These are NULL in a program without OpenMP. */
extern int omp_get_proc_bind(void) __attribute__((weak));
extern int omp_get_num_places(void) __attribute__((weak));
extern int omp_get_place_num_procs(int place) __attribute__((weak));
extern void omp_get_place_proc_ids(int place, int *ids) __attribute__((weak));

/* A bad value is left for OpenMP to report. A list's first item is for the outermost level. */
static void read_openmp(char *const *variables, dart_unit_settings_t *settings) {
  const char *threads = dart_variable_in(variables, "OMP_NUM_THREADS");
  int64_t count = 0;
  if (threads && dart_scan_digits(&threads, &count) && count <= INT32_MAX)
    settings->omp_threads = (int32_t)count;
  settings->omp_places = dart_variable_in(variables, "OMP_PLACES GOMP_CPU_AFFINITY");
  const char *policy = dart_variable_in(variables, "OMP_PROC_BIND");
  char first[16];
  snprintf(first, sizeof first, "%.*s", policy ? (int)strcspn(policy, ",") : 0,
           policy ? policy : "");
  const int named = dart_name_index(first, dart_omp_bind_names, DART_NUM_OMP_BINDS);
  settings->omp_proc_bind =
      dart_is_word(dart_trim(first), "master") ? DART_OMP_BIND_PRIMARY : DART_MAX(named, 0);
}

static dart_ret_t read_count(char *const *variables, const char *name, int32_t highest,
                             int32_t *count) {
  const char *value = dart_variable_in(variables, name);
  return value ? dart_parse_int(value, name, 1, highest, count) : DART_OK;
}

dart_ret_t dart_unit_settings_from_variables(char *const *variables,
                                             dart_unit_settings_t *settings) {
  *settings = (dart_unit_settings_t){0};
  read_openmp(variables, settings);
  /* As in DART, what is no positive number counts as unset. */
  const char *mbps = dart_variable_in(variables, "DASH_MAX_SHMEM_MBPS");
  int64_t number = 0;
  if (mbps && dart_scan_digits(&mbps, &number) && number <= INT32_MAX)
    settings->shmem_mbps = (int32_t)number;
  DART_TRY(read_count(variables, "DART_CPU_MHZ", DART_LIMIT_MHZ, &settings->mhz));
  return read_count(variables, "DART_MAX_UNIT_THREADS", INT32_MAX, &settings->max_threads);
}

/* clearenv leaves no array at all. */
static char *const *own_variables(void) {
  static char *const none[] = {NULL};
  return environ ? environ : none;
}

dart_ret_t dart_unit_settings_from_environment(dart_unit_settings_t *settings) {
  return dart_unit_settings_from_variables(own_variables(), settings);
}

typedef struct {
  const char *name;
  int32_t index, found;
} host_search_t;

static dart_ret_t look_at_host(const char *name, void *context) {
  host_search_t *search = context;
  search->found = strcmp(name, search->name) == 0 ? search->index : search->found;
  search->index++;
  return DART_OK;
}

/* The CPUs that Slurm gave the job on this host, or 0. The shell of salloc is on none of its hosts.
 */
static dart_ret_t count_granted_cpus(char *const *variables, int32_t *count) {
  const char *counts = dart_variable_in(variables, "SLURM_JOB_CPUS_PER_NODE");
  const char *hosts = dart_variable_in(variables, "SLURM_JOB_NODELIST");
  host_search_t search = {dart_variable_in(variables, "SLURMD_NODENAME"), 0, 0};
  *count = 0;
  if (!counts || !search.name)
    return DART_OK;
  if (strchr(counts, ',')) {
    search.found = -1;
    if (hosts && dart_hostlist_expand(hosts, look_at_host, &search) == DART_ERR_NOMEM)
      return DART_ERR_NOMEM;
  }
  const int32_t stated = dart_slurm_count_at(counts, search.found);
  *count = stated > 0 && stated <= DART_LIMIT_CPUS ? stated : 0;
  return DART_OK;
}

/* LLVM's runtime starts when it is first asked, so it is asked only if it may have places. */
bool dart_openmp_binds(void) {
  return omp_get_proc_bind && omp_get_num_places && omp_get_place_num_procs &&
         omp_get_place_proc_ids &&
         (dart_getenv("OMP_PROC_BIND") || dart_getenv("OMP_PLACES") ||
          dart_getenv("GOMP_CPU_AFFINITY") || dart_getenv("KMP_AFFINITY")) &&
         omp_get_proc_bind() != 0;
}

static dart_ret_t add_openmp_places(dart_cpuset_t *mask) {
  for (int place = 0; place < omp_get_num_places(); place++) {
    const int count = omp_get_place_num_procs(place);
    int *cpus = NULL;
    DART_TRY(DART_ALLOC(cpus, count));
    omp_get_place_proc_ids(place, cpus);
    for (int i = 0; i < count; i++)
      if (cpus[i] >= 0 && cpus[i] < DART_LIMIT_CPUS)
        dart_cpuset_add(mask, cpus[i]);
    free(cpus);
  }
  return DART_OK;
}

static dart_ret_t read_mask(pid_t pid, dart_cpuset_t *mask) {
  cpu_set_t sets[DART_LIMIT_CPUS / CPU_SETSIZE];
  if (sched_getaffinity(pid, sizeof sets, sets) != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot read the CPU mask of process %d: %s", pid,
                     strerror(errno));
  for (int32_t cpu = 0, left = CPU_COUNT_S(sizeof sets, sets); left > 0; cpu++)
    if (CPU_ISSET_S((size_t)cpu, sizeof sets, sets)) {
      dart_cpuset_add(mask, cpu);
      left--;
    }
  return DART_OK;
}

dart_ret_t dart_process_mask(dart_cpuset_t *mask) {
  dart_cpuset_clear(mask);
  if (dart_openmp_binds())
    DART_TRY(add_openmp_places(mask));
  return dart_cpuset_count(mask) > 0 ? DART_OK : read_mask(getpid(), mask);
}

/* A `pid` of 0 is this process, from here on. */
static dart_ret_t read_proc_file(const char *root, int32_t pid, const char *name,
                                 dart_buffer_t *contents) {
  char path[PATH_MAX];
  if (pid > 0)
    snprintf(path, sizeof path, "%s/proc/%d/%s", root, pid, name);
  else
    snprintf(path, sizeof path, "%s/proc/self/%s", root, name);
  return dart_file_read_optional(path, contents);
}

static dart_ret_t read_allowed_memories(const char *root, int32_t pid, dart_cpuset_t *memories) {
  static const char key[] = "\nMems_allowed_list:";
  dart_buffer_t status = {0};
  const dart_ret_t result = read_proc_file(root, pid, "status", &status);
  char *line = result == DART_OK && status.data ? strstr(status.data, key) : NULL;
  if (line) {
    line += strlen(key);
    line[strcspn(line, "\n")] = '\0';
  }
  if (!line || dart_cpuset_parse(memories, line) != DART_OK)
    dart_cpuset_clear(memories);
  dart_buffer_release(&status);
  return result;
}

static dart_ret_t read_gpu_files(const char *root, int32_t pid, dart_gpu_files_t *files) {
  dart_buffer_t own = {0};
  dart_buffer_t other = {0};
  dart_ret_t result = pid > 0 ? read_proc_file(root, 0, "cgroup", &own) : DART_OK;
  if (pid > 0 && result == DART_OK)
    result = read_proc_file(root, pid, "cgroup", &other);
  if (result == DART_OK && strcmp(dart_buffer_text(&own), dart_buffer_text(&other)) == 0)
    result = dart_gpu_files_read(root, files);
  dart_buffer_release(&own);
  dart_buffer_release(&other);
  return result;
}

dart_ret_t dart_read_boot_id(uint32_t *boot_id) {
  dart_buffer_t text = {0};
  const dart_ret_t result = dart_file_read_optional("/proc/sys/kernel/random/boot_id", &text);
  *boot_id = text.size > 0 ? (uint32_t)(dart_hash(text.data, text.size) >> 38) | 1 : 0;
  dart_buffer_release(&text);
  return result;
}

dart_ret_t dart_read_cray_names(const char *root, dart_buffer_t *xname, dart_buffer_t *cname) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/etc/cray/xname", root);
  DART_TRY(dart_file_read_optional(path, xname));
  snprintf(path, sizeof path, "%s/proc/cray_xt/cname", root);
  return dart_file_read_optional(path, cname);
}

bool dart_runs_on_gemini(void) {
#if defined(__CRAYXE)
  return true;
#else
  struct utsname system;
  return uname(&system) == 0 && strstr(system.release, "cray_gem") != NULL;
#endif
}

dart_ret_t dart_process_inspect_other(const char *root, int32_t pid, char *const *variables,
                                      int32_t unit, dart_process_t *process) {
  *process = (dart_process_t){.unit = unit};
  DART_TRY(dart_unit_settings_from_variables(variables, &process->settings));
  if (pid == 0)
    DART_TRY(dart_process_mask(&process->mask));
  DART_TRY(read_allowed_memories(root, pid, &process->memories));
  DART_TRY(count_granted_cpus(variables, &process->settings.allocated_cpus));
  dart_gpu_limits_from_variables(variables, &process->gpus);
  DART_TRY(read_gpu_files(root, pid, &process->gpus.files));
  return dart_cgroup_read_of(root, pid, &process->limits, NULL);
}

dart_ret_t dart_process_inspect(int32_t unit, dart_process_t *process) {
  return dart_process_inspect_other("", 0, own_variables(), unit, process);
}

void dart_process_pack(const dart_process_t *process, dart_buffer_t *out) {
  dart_pack_int(out, process->unit);
  dart_cpuset_pack(&process->mask, out);
  dart_cpuset_pack(&process->memories, out);
  dart_cpuset_pack(&process->limits.cpuset, out);
  dart_cpuset_pack(&process->limits.of_job, out);
  dart_unit_settings_pack(process->settings, out);
  dart_gpu_limits_pack(&process->gpus, out);
  dart_pack_int(out, process->limits.num_quotas);
  for (int32_t i = 0; i < process->limits.num_quotas; i++) {
    dart_pack_int(out, process->limits.quotas[i].group);
    dart_pack_real(out, process->limits.quotas[i].cpus);
  }
}

dart_ret_t dart_process_unpack(dart_unpacker_t *in, dart_process_t *process) {
  process->unit = dart_unpack_within(in, 0, INT32_MAX);
  dart_cpuset_unpack(in, &process->mask);
  dart_cpuset_unpack(in, &process->memories);
  dart_cpuset_unpack(in, &process->limits.cpuset);
  dart_cpuset_unpack(in, &process->limits.of_job);
  process->settings = dart_unit_settings_unpack(in);
  dart_gpu_limits_unpack(in, &process->gpus);
  process->limits.num_quotas = dart_unpack_within(in, 0, DART_MAX_QUOTAS);
  for (int32_t i = 0; i < process->limits.num_quotas; i++) {
    process->limits.quotas[i].group = dart_unpack_int(in);
    process->limits.quotas[i].cpus = dart_unpack_real(in);
  }
  return dart_unpack_status(in);
}
