#include "check/faults.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

const char *const dart_fault_ids[DART_NUM_FAULTS] = {
    [DART_FAULT_THREADS_STACKED] = "threads-stacked",
    [DART_FAULT_CPU_CONTENTION] = "cpu-contention",
    [DART_FAULT_THROTTLED] = "throttled",
    [DART_FAULT_REMOTE_MEMORY] = "remote-memory",
    [DART_FAULT_SPLIT_HOST] = "split-host",
    [DART_FAULT_OVERSUBSCRIBED] = "oversubscribed",
    [DART_FAULT_UNBOUND] = "unbound",
    [DART_FAULT_THREADS_EXCEED_CPUS] = "threads-exceed-cpus",
    [DART_FAULT_QUOTA_BELOW_THREADS] = "quota-below-threads",
    [DART_FAULT_UNEVEN_NODES] = "uneven-nodes",
    [DART_FAULT_SHARED_GPU] = "shared-gpu",
    [DART_FAULT_MIXED_CORE_KINDS] = "mixed-core-kinds",
    [DART_FAULT_STRADDLES_NUMA] = "straddles-numa",
    [DART_FAULT_REMOTE_DEVICE] = "remote-device",
    [DART_FAULT_IDLE_CORES] = "idle-cores",
    [DART_FAULT_OVERLAPPING_MASKS] = "overlapping-masks",
    [DART_FAULT_IDLE_GPUS] = "idle-gpus",
    [DART_FAULT_UNUSED_CPUS] = "unused-cpus"};

dart_device_kind_t dart_host_class_device_homes(const dart_host_class_t *host_class,
                                                bool uses_network, dart_cpuset_t *homes) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_clear(homes);
  dart_device_kind_t kind = host_class->gpus.are_unknown ? DART_DEVICE_GPU : DART_DEVICE_FABRIC;
  for (int32_t i = 0; i < layout->num_devices; i++) {
    const dart_layout_device_t *device = &layout->devices[i];
    if (!dart_host_class_has_device(host_class, device))
      continue;
    if (device->kind == DART_DEVICE_GPU) /* they come first */
      kind = DART_DEVICE_GPU;
    if (device->kind == kind && (kind == DART_DEVICE_GPU || uses_network))
      dart_cpulist_add_to(device->memories, homes);
  }
  return kind;
}

/* Memories are numbered from 1 here, and 0 stands for the cores that have none. */
typedef struct {
  const dart_host_class_t *host_class;
  dart_circumstances_t circumstances;
  dart_verdict_t *verdict;
  dart_device_kind_t kind; /* of the devices that units should be near */
  dart_cpuset_t homes;     /* of those */
  dart_cpuset_t disputed;  /* the CPUs that are in masks which differ */
  int32_t *first_user;     /* of each CPU, by OS number, plus 1 */
  int32_t num_allowed;     /* the cores in the units' cpusets */
  int32_t gpu_users[DART_LIMIT_DEVICES];
  dart_cpuset_t cores;    /* of the current unit */
  int32_t *users;         /* how many units touch each core */
  double *sizes, *sorted; /* each unit's share in cores, and the same with the largest first */
  double *rooms;          /* the free cores of each memory */
} judge_t;

static void add_cores(judge_t *judge, dart_cpulist_t cpus) {
  for (int32_t i = 0; i < cpus.count; i++)
    dart_cpuset_add(&judge->cores, dart_layout_core_of(judge->host_class->layout, cpus.at[i]));
}

static void touch_cores(judge_t *judge, int32_t unit) {
  dart_cpuset_clear(&judge->cores);
  add_cores(judge, judge->host_class->bindings.at[unit].mask);
}

static void count_allowed_cores(judge_t *judge) {
  const dart_host_bindings_t *bindings = &judge->host_class->bindings;
  DART_EACH(const dart_binding_t, it, bindings->at, bindings->count)
    if (it == bindings->at || it->cpuset.at != it[-1].cpuset.at)
      add_cores(judge, it->cpuset.count > 0 ? it->cpuset : judge->host_class->layout->all_cpus);
  judge->num_allowed = dart_cpuset_count(&judge->cores);
}

static void claim_cpus(judge_t *judge, int32_t unit) {
  const dart_binding_t *bindings = judge->host_class->bindings.at;
  const dart_cpulist_t mask = bindings[unit].mask;
  for (int32_t i = 0, equal = unit; i < mask.count; i++) {
    int32_t *first = &judge->first_user[mask.at[i]];
    if (*first == 0)
      *first = unit + 1;
    else if (*first - 1 == equal || dart_cpulist_is_equal(mask, bindings[*first - 1].mask))
      equal = *first - 1;
    else
      dart_cpuset_add(&judge->disputed, mask.at[i]);
  }
}

static void count_users(judge_t *judge) {
  const dart_host_bindings_t *bindings = &judge->host_class->bindings;
  for (int32_t unit = 0, repeats = 0; unit < bindings->count; unit += repeats) {
    repeats = dart_host_bindings_count_repeats(bindings, unit);
    claim_cpus(judge, unit);
    touch_cores(judge, unit);
    DART_CPUSET_EACH(core, &judge->cores) {
      judge->users[core] += repeats;
    }
  }
  for (int32_t core = 0; core < judge->host_class->layout->num_cores; core++)
    judge->verdict->idle_cores += judge->users[core] == 0;
}

static void count_gpu_users(judge_t *judge) {
  const dart_host_class_t *host_class = judge->host_class;
  int32_t num_used = 0;
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++)
    for (int32_t i = 0; i < host_class->shares[unit].num_devices; i++) {
      const int32_t device = host_class->shares[unit].devices[i];
      if (host_class->layout->devices[device].kind == DART_DEVICE_GPU)
        num_used += judge->gpu_users[device]++ == 0;
    }
  if (!host_class->gpus.are_unknown && host_class->bindings.count > 0)
    judge->verdict->idle_gpus = host_class->gpus.count - num_used;
}

static dart_faults_t fault_if(bool is_so, dart_fault_t fault) {
  return is_so ? DART_FAULT_BIT(fault) : 0;
}

/* `size` gets the unit's share in cores. */
static dart_faults_t judge_unit(judge_t *judge, int32_t number, double *size) {
  const dart_layout_t *layout = judge->host_class->layout;
  const dart_binding_t *binding = &judge->host_class->bindings.at[number];
  const dart_share_t *share = &judge->host_class->shares[number];
  touch_cores(judge, number);
  const dart_core_t *first = &layout->cores[dart_cpuset_next(&judge->cores, -1)];
  bool straddles = false;
  bool mixes = false;
  *size = 0;
  DART_CPUSET_EACH(core, &judge->cores) {
    straddles |= layout->cores[core].numa != first->numa;
    mixes |= layout->cores[core].kind != first->kind;
    *size += 1.0 / judge->users[core];
  }
  const int32_t cpus = dart_whole_cpus(share->cpus);
  const int32_t threads = DART_MAX(1, dart_stated_threads(binding, judge->circumstances.threads));
  const double quota = binding->settings.quota;
  const bool roams = dart_cpuset_count(&judge->cores) == judge->num_allowed &&
                     binding->mask.count > 1 && cpus < binding->mask.count;
  return fault_if(cpus < 1, DART_FAULT_OVERSUBSCRIBED) | fault_if(roams, DART_FAULT_UNBOUND) |
         fault_if(threads > DART_MAX(cpus, 1), DART_FAULT_THREADS_EXCEED_CPUS) |
         fault_if(quota > 0 && threads > quota + 1e-9, DART_FAULT_QUOTA_BELOW_THREADS) |
         fault_if(mixes, DART_FAULT_MIXED_CORE_KINDS) |
         fault_if(straddles, DART_FAULT_STRADDLES_NUMA) |
         fault_if(dart_cpulist_meets(binding->mask, &judge->disputed),
                  DART_FAULT_OVERLAPPING_MASKS) |
         fault_if(judge->verdict->idle_cores > 0, DART_FAULT_IDLE_CORES);
}

/* For the unit whose cores are in `cores`. Equal units may have been dealt different devices. */
static dart_faults_t judge_devices(const judge_t *judge, int32_t unit) {
  const dart_layout_t *layout = judge->host_class->layout;
  const dart_share_t *share = &judge->host_class->shares[unit];
  dart_cpuset_t of_gpus = {0};
  bool shares_gpu = false;
  for (int32_t i = 0; i < share->num_devices; i++) {
    shares_gpu |= judge->gpu_users[share->devices[i]] > 1;
    if (layout->devices[share->devices[i]].kind == DART_DEVICE_GPU)
      dart_cpulist_add_to(layout->devices[share->devices[i]].memories, &of_gpus);
  }
  /* One that is free to choose is remote only from them all. */
  const bool has_own = judge->kind == DART_DEVICE_GPU &&
                       judge->host_class->bindings.at[unit].gpu_access != DART_GPUS_ANY;
  const dart_cpuset_t *homes = has_own ? &of_gpus : &judge->homes;
  bool is_remote = dart_cpuset_next(homes, -1) >= 0;
  for (int32_t core = -1; is_remote && (core = dart_cpuset_next(&judge->cores, core)) >= 0;)
    is_remote = !dart_cpuset_has(homes, layout->cores[core].numa + 1);
  const bool has_idle = judge->verdict->idle_gpus > 0;
  return fault_if(is_remote, DART_FAULT_REMOTE_DEVICE) |
         fault_if(shares_gpu && has_idle, DART_FAULT_SHARED_GPU) |
         fault_if(has_idle, DART_FAULT_IDLE_GPUS);
}

static int compare_sizes(const void *a, const void *b) {
  return DART_COMPARE(*(const double *)b, *(const double *)a);
}

/* Whether each of `sizes` finds room within one NUMA domain, of those in `usable` unless NULL. */
static bool can_pack(judge_t *judge, const dart_cpuset_t *usable) {
  const dart_layout_t *layout = judge->host_class->layout;
  const int32_t num_units = judge->host_class->bindings.count;
  for (int32_t memory = 0; memory <= layout->num_memories; memory++)
    judge->rooms[memory] = 0;
  for (int32_t core = 0; core < layout->num_cores; core++)
    judge->rooms[layout->cores[core].numa + 1] +=
        !usable || dart_cpuset_has(usable, layout->cores[core].numa + 1);
  memcpy(judge->sorted, judge->sizes, (size_t)num_units * sizeof *judge->sizes);
  qsort(judge->sorted, (size_t)num_units, sizeof *judge->sorted, compare_sizes);
  for (int32_t unit = 0, memory = 0; unit < num_units; unit++) {
    if (unit > 0 && judge->sorted[unit] < judge->sorted[unit - 1])
      memory = 0;
    while (judge->rooms[memory] + 1e-6 < judge->sorted[unit])
      if (++memory > layout->num_memories)
        return false;
    judge->rooms[memory] -= judge->sorted[unit];
  }
  return true;
}

static int32_t count_used_memories(const judge_t *judge) {
  const dart_layout_t *layout = judge->host_class->layout;
  dart_cpuset_t used = {0};
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (judge->users[core] > 0)
      dart_cpuset_add(&used, layout->cores[core].numa + 1);
  return dart_cpuset_count(&used);
}

/*
 * Rounds each unit's size down to whole cores, and to one core a thread. The second is skipped with
 * fewer units than NUMA domains, since smaller units would leave whole domains idle.
 */
static void shrink_sizes(judge_t *judge) {
  const dart_host_bindings_t *bindings = &judge->host_class->bindings;
  const bool may_shrink = bindings->count >= count_used_memories(judge);
  for (int32_t unit = 0; unit < bindings->count; unit++) {
    const int32_t threads = dart_stated_threads(&bindings->at[unit], judge->circumstances.threads);
    const int32_t cores = dart_whole_cpus(judge->sizes[unit]);
    if (cores > 0)
      judge->sizes[unit] = may_shrink && threads > 0 ? DART_MIN(cores, threads) : cores;
  }
}

static void judge_units(judge_t *judge) {
  const dart_host_bindings_t *bindings = &judge->host_class->bindings;
  for (int32_t unit = 0; unit < bindings->count;) {
    double size = 0;
    const dart_faults_t faults = judge_unit(judge, unit, &size);
    for (const int32_t end = unit + dart_host_bindings_count_repeats(bindings, unit); unit < end;
         unit++) {
      judge->verdict->of_binding[unit] = faults | judge_devices(judge, unit);
      judge->verdict->present |= judge->verdict->of_binding[unit];
      judge->sizes[unit] = size;
    }
  }
}

/* 0 if the GPU is in a NUMA domain of the current unit's, 1 if in a socket of it, and else 2. */
static int distance_to_gpu(const judge_t *judge, int32_t number) {
  const dart_layout_t *layout = judge->host_class->layout;
  const dart_layout_device_t *gpu = &layout->devices[number];
  int distance = 2;
  DART_CPUSET_EACH(core, &judge->cores) {
    if (dart_cpulist_has(gpu->memories, layout->cores[core].numa + 1))
      return 0;
    distance = gpu->package >= 0 && gpu->package == layout->cores[core].package ? 1 : distance;
  }
  return distance;
}

/* Lowers each of the unit's GPUs' `of_users` to its distance, and returns the least of those. */
static int measure_own_gpus(judge_t *judge, int32_t unit, int *of_users) {
  const dart_share_t *share = &judge->host_class->shares[unit];
  int least = 2;
  touch_cores(judge, unit);
  for (int32_t i = 0; i < share->num_devices && judge->gpu_users[share->devices[i]] > 0; i++) {
    const int distance = distance_to_gpu(judge, share->devices[i]);
    of_users[share->devices[i]] = DART_MIN(of_users[share->devices[i]], distance);
    least = DART_MIN(least, distance);
  }
  return least;
}

/* Whether, with no unit moved, one could have a nearer GPU, which no unit as near to it uses. */
static bool can_remap_gpus(judge_t *judge) {
  const dart_host_class_t *host_class = judge->host_class;
  const dart_layout_t *layout = host_class->layout;
  int of_users[DART_LIMIT_DEVICES];
  for (int32_t gpu = 0; gpu < layout->num_devices; gpu++)
    of_users[gpu] = 2;
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++)
    measure_own_gpus(judge, unit, of_users);
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++) {
    if (!(judge->verdict->of_binding[unit] & DART_FAULT_BIT(DART_FAULT_REMOTE_DEVICE)))
      continue;
    const int own = measure_own_gpus(judge, unit, of_users);
    for (int32_t gpu = 0; gpu < layout->num_devices; gpu++)
      if (layout->devices[gpu].kind == DART_DEVICE_GPU &&
          dart_host_class_has_device(host_class, &layout->devices[gpu]) &&
          distance_to_gpu(judge, gpu) < DART_MIN(own, of_users[gpu]))
        return true;
  }
  return false;
}

static void judge_host(judge_t *judge) {
  dart_verdict_t *verdict = judge->verdict;
  const int32_t num_units = judge->host_class->bindings.count;
  judge->kind = dart_host_class_device_homes(judge->host_class, judge->circumstances.uses_network,
                                             &judge->homes);
  count_allowed_cores(judge);
  count_users(judge);
  count_gpu_users(judge);
  verdict->present = fault_if(verdict->idle_cores > 0, DART_FAULT_IDLE_CORES);
  judge_units(judge);

  int32_t num_roaming = 0;
  for (int32_t unit = 0; unit < num_units; unit++)
    num_roaming += (verdict->of_binding[unit] & DART_FAULT_BIT(DART_FAULT_UNBOUND)) != 0;
  verdict->present &= ~fault_if(num_roaming < 2, DART_FAULT_UNBOUND);
  verdict->found = verdict->present;
  if (verdict->found & DART_FAULT_BIT(DART_FAULT_REMOTE_DEVICE))
    verdict->found &= ~fault_if(!can_pack(judge, &judge->homes) && !can_remap_gpus(judge),
                                DART_FAULT_REMOTE_DEVICE);
  if (verdict->found & DART_FAULT_BIT(DART_FAULT_STRADDLES_NUMA)) {
    shrink_sizes(judge);
    verdict->found &= ~fault_if(!can_pack(judge, NULL), DART_FAULT_STRADDLES_NUMA);
  }
  for (int32_t unit = 0; unit < num_units; unit++)
    verdict->of_binding[unit] &= verdict->found;
}

dart_ret_t dart_host_class_judge(const dart_host_class_t *host_class,
                                 dart_circumstances_t circumstances, dart_verdict_t *verdict) {
  *verdict = (dart_verdict_t){.of_binding = DART_NEW(dart_faults_t, host_class->bindings.count)};
  judge_t judge = {host_class,
                   circumstances,
                   verdict,
                   .users = DART_NEW(int32_t, host_class->layout->num_cores),
                   .first_user = DART_NEW(int32_t, host_class->layout->os_limit),
                   .sizes = DART_NEW(double, host_class->bindings.count),
                   .sorted = DART_NEW(double, host_class->bindings.count),
                   .rooms = DART_NEW(double, host_class->layout->num_memories + 1)};
  const bool has_memory = verdict->of_binding && judge.users && judge.first_user && judge.sizes &&
                          judge.sorted && judge.rooms;
  if (has_memory)
    judge_host(&judge);
  free(judge.users);
  free(judge.first_user);
  free(judge.sizes);
  free(judge.sorted);
  free(judge.rooms);
  return has_memory ? DART_OK : DART_ERR_NOMEM;
}
