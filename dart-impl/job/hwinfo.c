/* DART's record of the hardware under one unit. */
#include <limits.h>
#include <stdio.h>

#include "base/array.h"
#include "job/job.h"

static int mib_or_unknown(int64_t bytes) {
  return bytes < 0 ? -1 : (int)DART_MIN(bytes >> 20, INT_MAX);
}

static int count_or_unknown(int32_t count) {
  return count > 0 ? count : -1;
}

static void fill_caches(const dart_layout_t *layout, const dart_core_t *core, dart_hwinfo_t *info) {
  for (int level = 0; level < DART_LOCALITY_MAX_CACHE_LEVELS; level++) {
    const dart_cache_t unknown = {.index = -1, .bytes = -1, .line_bytes = -1};
    const dart_cache_t cache =
        core->caches[level] < 0 ? unknown : layout->caches[core->caches[level]];
    info->cache_sizes[level] = (int)DART_MIN(cache.bytes, INT_MAX);
    info->cache_line_sizes[level] = cache.line_bytes;
    info->cache_ids[level] = cache.index;
  }
}

/* Keeps the scopes sorted by their number of cores, since a cache may span NUMA nodes. */
static void add_scope(dart_hwinfo_t *info, int32_t *sizes, dart_locality_scope_t scope, int index,
                      int32_t num_cores) {
  if (index < 0)
    return;
  int place = info->num_scopes++;
  for (; place > 0 && sizes[place - 1] > num_cores; place--) {
    sizes[place] = sizes[place - 1];
    info->scopes[place] = info->scopes[place - 1];
  }
  sizes[place] = num_cores;
  info->scopes[place] = (dart_locality_scope_pos_t){scope, index};
}

static void fill_scopes(const dart_layout_t *layout, int32_t node, dart_hwinfo_t *info) {
  const dart_core_t *core = &layout->cores[info->core_id];
  int32_t in_cache[DART_LOCALITY_MAX_CACHE_LEVELS] = {0};
  int32_t in_numa = 0;
  int32_t in_package = 0;
  DART_EACH(const dart_core_t, other, layout->cores, layout->num_cores) {
    for (int level = 0; level < DART_LOCALITY_MAX_CACHE_LEVELS; level++)
      in_cache[level] += other->caches[level] == core->caches[level];
    in_numa += other->numa == core->numa;
    in_package += other->package == core->package;
  }
  int32_t sizes[DART_LOCALITY_MAX_DOMAIN_SCOPES] = {0};
  add_scope(info, sizes, DART_LOCALITY_SCOPE_CORE, info->core_id, 1);
  for (int level = 0; level < DART_LOCALITY_MAX_CACHE_LEVELS; level++)
    add_scope(info, sizes, DART_LOCALITY_SCOPE_CACHE, info->cache_ids[level], in_cache[level]);
  add_scope(info, sizes, DART_LOCALITY_SCOPE_NUMA, core->numa, in_numa);
  add_scope(info, sizes, DART_LOCALITY_SCOPE_PACKAGE, core->package, in_package);
  add_scope(info, sizes, DART_LOCALITY_SCOPE_NODE, node, INT32_MAX);
  for (int rest = info->num_scopes; rest < DART_LOCALITY_MAX_DOMAIN_SCOPES; rest++)
    info->scopes[rest] = (dart_locality_scope_pos_t){DART_LOCALITY_SCOPE_UNDEFINED, -1};
}

static void fill_sockets_and_memory(const dart_job_t *job, dart_place_t place,
                                    dart_hwinfo_t *info) {
  const dart_layout_t *layout = dart_job_host_class(job, place.host)->layout;
  const dart_cpulist_t mask = dart_job_binding(job, place)->mask;
  dart_cpuset_t packages = {0};
  dart_cpuset_t memories = {0};
  int64_t bytes = -1;
  for (int32_t i = 0; i < mask.count; i++) {
    const dart_core_t *core = &layout->cores[dart_layout_core_of(layout, mask.at[i])];
    if (core->package >= 0)
      dart_cpuset_add(&packages, core->package);
    if (core->numa < 0 || dart_cpuset_has(&memories, core->numa))
      continue;
    dart_cpuset_add(&memories, core->numa);
    const int64_t size = dart_job_memory_bytes(job, place.host, &core->numa, 1);
    bytes = size < 0 ? bytes : DART_MAX(bytes, 0) + size;
  }
  info->num_sockets = count_or_unknown(dart_cpuset_count(&packages));
  info->numa_memory_bytes = mib_or_unknown(bytes);
}

/* Only the ratios between units matter, so any figure will do that is the same for all. */
enum {
  ASSUMED_MHZ = 1000,
  ASSUMED_MBPS = 1235 /* DART's */
};

static void fill_if_unknown(int *figure, int32_t other) {
  *figure = *figure > 0 ? *figure : other;
}

void dart_hwinfo_assume(const dart_job_t *job, dart_hwinfo_t *info) {
  fill_if_unknown(&info->min_cpu_mhz, info->max_cpu_mhz);
  fill_if_unknown(&info->max_cpu_mhz, info->min_cpu_mhz);
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    const dart_layout_t *layout = host_class->layout;
    if (info->max_cpu_mhz > 0 && info->max_shmem_mbps > 0)
      break;
    if (host_class->bindings.count == 0)
      continue;
    const dart_share_t *share = &host_class->shares[0];
    const int32_t numa = layout->cores[layout->cpus[share->first_cpu].core].numa;
    fill_if_unknown(&info->max_cpu_mhz, DART_MAX(share->figures.max_mhz, share->figures.min_mhz));
    fill_if_unknown(&info->max_shmem_mbps, host_class->bindings.at[0].settings.shmem_mbps);
    fill_if_unknown(&info->max_shmem_mbps, numa < 0 ? -1 : layout->memories[numa].mbps);
  }
  fill_if_unknown(&info->max_cpu_mhz, ASSUMED_MHZ);
  fill_if_unknown(&info->min_cpu_mhz, info->max_cpu_mhz);
  fill_if_unknown(&info->max_shmem_mbps, ASSUMED_MBPS);
}

dart_ret_t dart_job_hwinfo(const dart_job_t *job, dart_global_unit_t unit,
                           dart_hwinfo_t *hwinfo_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(hwinfo_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  const dart_place_t place = dart_job_locate(job, unit.id);
  const dart_host_class_t *host_class = dart_job_host_class(job, place.host);
  const dart_layout_t *layout = host_class->layout;
  const dart_share_t *share = dart_job_share(job, place);
  const int32_t core_id = layout->cpus[share->first_cpu].core;
  const dart_core_t *core = &layout->cores[core_id];
  *hwinfo_out =
      (dart_hwinfo_t){.num_cores = share->figures.num_cores,
                      .num_numa = count_or_unknown(share->figures.num_numa),
                      .numa_id = core->numa,
                      .core_id = core_id,
                      .cpu_id = share->first_cpu,
                      .min_cpu_mhz = share->figures.min_mhz,
                      .max_cpu_mhz = share->figures.max_mhz,
                      .min_threads = share->figures.min_threads,
                      .max_threads = share->figures.max_threads,
                      .max_shmem_mbps = core->numa < 0 ? -1 : layout->memories[core->numa].mbps,
                      .system_memory_bytes = mib_or_unknown(dart_job_part_bytes(
                          job, place.host, &host_class->parts[DART_PART_WHOLE]))};
  snprintf(hwinfo_out->host, sizeof hwinfo_out->host, "%s", dart_job_host_name(job, place.host));
  if (dart_job_binding(job, place)->settings.shmem_mbps > 0)
    hwinfo_out->max_shmem_mbps = dart_job_binding(job, place)->settings.shmem_mbps;
  fill_sockets_and_memory(job, place, hwinfo_out);
  fill_caches(layout, core, hwinfo_out);
  fill_scopes(layout, job->hosts[place.host].node, hwinfo_out);
  return DART_OK;
}
