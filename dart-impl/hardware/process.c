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
#include "base/intern.h"
#include "base/number.h"

/* These are NULL in a program without OpenMP. */
extern int omp_get_proc_bind(void) __attribute__((weak));
extern int omp_get_num_places(void) __attribute__((weak));
extern int omp_get_place_num_procs(int place) __attribute__((weak));
extern void omp_get_place_proc_ids(int place, int *ids) __attribute__((weak));

dart_ret_t dart_unit_settings_from_environment(dart_unit_settings_t *settings) {
  *settings = (dart_unit_settings_t){0};
  /* A bad value is left for OpenMP to report. The first number is for the outermost level. */
  const char *threads = dart_getenv("OMP_NUM_THREADS");
  int64_t count = 0;
  if (threads && dart_scan_digits(&threads, &count) && count <= INT32_MAX)
    settings->omp_threads = (int32_t)count;
  DART_TRY(dart_getenv_count("DART_CPU_MHZ", DART_LIMIT_MHZ, &settings->mhz));
  return dart_getenv_count("DART_MAX_UNIT_THREADS", INT32_MAX, &settings->max_threads);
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

dart_ret_t dart_process_mask(dart_cpuset_t *mask) {
  dart_cpuset_clear(mask);
  if (dart_openmp_binds())
    DART_TRY(add_openmp_places(mask));
  if (dart_cpuset_count(mask) > 0)
    return DART_OK;
  cpu_set_t sets[DART_LIMIT_CPUS / CPU_SETSIZE];
  if (sched_getaffinity(getpid(), sizeof sets, sets) != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot read this process's CPU mask: %s", strerror(errno));
  for (int32_t cpu = 0; cpu < DART_LIMIT_CPUS; cpu++)
    if (CPU_ISSET_S((size_t)cpu, sizeof sets, sets))
      dart_cpuset_add(mask, cpu);
  return DART_OK;
}

static dart_ret_t read_allowed_memories(dart_cpuset_t *memories) {
  static const char key[] = "\nMems_allowed_list:";
  dart_buffer_t status = {0};
  const dart_ret_t result = dart_file_read_optional("/proc/self/status", &status);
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

dart_ret_t dart_process_inspect(int32_t unit, dart_process_t *process) {
  *process = (dart_process_t){.unit = unit};
  DART_TRY(dart_unit_settings_from_environment(&process->settings));
  DART_TRY(dart_process_mask(&process->mask));
  DART_TRY(read_allowed_memories(&process->memories));
  return dart_cgroup_read("", &process->limits);
}

void dart_process_pack(const dart_process_t *process, dart_buffer_t *out) {
  dart_pack_int(out, process->unit);
  dart_cpuset_pack(&process->mask, out);
  dart_cpuset_pack(&process->memories, out);
  dart_cpuset_pack(&process->limits.cpuset, out);
  dart_unit_settings_pack(process->settings, out);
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
  process->settings = dart_unit_settings_unpack(in);
  process->limits.num_quotas = dart_unpack_within(in, 0, DART_MAX_QUOTAS);
  for (int32_t i = 0; i < process->limits.num_quotas; i++) {
    process->limits.quotas[i].group = dart_unpack_int(in);
    process->limits.quotas[i].cpus = dart_unpack_real(in);
  }
  return dart_unpack_status(in);
}
