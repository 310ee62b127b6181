/* Which of a host's devices each of its units should use. */
#include "job/host_class.h"

#include <stdlib.h>

#include "base/array.h"

/* A set of a layout's devices. */
typedef struct {
  uint64_t words[DART_LIMIT_DEVICES / 64];
} device_set_t;

static bool has(const device_set_t *set, int32_t device) {
  return (set->words[device / 64] >> (device % 64) & 1) != 0;
}

static void add(device_set_t *set, int32_t device) {
  set->words[device / 64] |= UINT64_C(1) << (device % 64);
}

static int32_t count_of(const device_set_t *set) {
  int32_t count = 0;
  for (size_t i = 0; i < DART_COUNT_OF(set->words); i++)
    count += __builtin_popcountll(set->words[i]);
  return count;
}

static void remove_from(device_set_t *set, int32_t device) {
  set->words[device / 64] &= ~(UINT64_C(1) << (device % 64));
}

/* How close a unit comes to a device. */
typedef enum {
  BESIDE_ITS_GPU,
  SAME_NUMA,
  SAME_PACKAGE,
  SAME_HOST
} distance_t;

/* The NUMA nodes and packages under a mask. NUMA numbers are plus 1, so that 0 is "none". */
typedef struct {
  dart_cpuset_t memories, packages;
} footprint_t;

static void find_footprint(const dart_layout_t *layout, dart_cpulist_t mask,
                           footprint_t *footprint) {
  dart_cpuset_clear(&footprint->memories);
  dart_cpuset_clear(&footprint->packages);
  for (int32_t i = 0; i < mask.count; i++) {
    const dart_core_t *core = &layout->cores[dart_layout_core_of(layout, mask.at[i])];
    dart_cpuset_add(&footprint->memories, core->numa + 1);
    if (core->package >= 0)
      dart_cpuset_add(&footprint->packages, core->package);
  }
}

static distance_t distance_to(const dart_layout_device_t *device, const footprint_t *footprint) {
  if (dart_cpulist_meets(device->memories, &footprint->memories))
    return SAME_NUMA;
  return dart_cpuset_has(&footprint->packages, device->package) ? SAME_PACKAGE : SAME_HOST;
}

/* One unit's nearest devices of one kind. */
typedef struct {
  device_set_t nearest;
  int32_t num_nearest;
  distance_t distance;
  int32_t first_cpu, index;
  int32_t num_taken;
} request_t;

typedef struct {
  dart_host_class_t *host_class;
  request_t *requests; /* one per unit */
  device_set_t *taken; /* by the index of the unit's binding */
  int32_t loads[DART_LIMIT_DEVICES];
} assignment_t;

static bool may_take(const dart_host_class_t *host_class, int32_t index, int32_t number) {
  const dart_binding_t *binding = &host_class->bindings.at[index];
  const dart_layout_device_t *device = &host_class->layout->devices[number];
  return device->kind != DART_DEVICE_GPU || binding->gpu_access == DART_GPUS_ANY ||
         dart_cpulist_has(binding->gpus, device->index);
}

static request_t find_nearest(const dart_host_class_t *host_class, int32_t index,
                              const device_set_t *usable) {
  footprint_t footprint = {0};
  request_t request = {.distance = SAME_HOST};
  find_footprint(host_class->layout, host_class->bindings.at[index].mask, &footprint);
  for (int32_t device = 0; device < host_class->layout->num_devices; device++) {
    if (!has(usable, device) || !may_take(host_class, index, device))
      continue;
    const distance_t distance = distance_to(&host_class->layout->devices[device], &footprint);
    if (distance < request.distance)
      request = (request_t){.distance = distance};
    if (distance == request.distance)
      add(&request.nearest, device);
  }
  return request;
}

/* The cards that share the most bridges with a GPU, if any shares one. */
static device_set_t find_cards_beside(const dart_layout_t *layout, const dart_layout_device_t *gpu,
                                      const device_set_t *cards) {
  device_set_t beside = {0};
  for (int32_t number = 0, most = 1; number < layout->num_devices; number++) {
    const dart_layout_device_t *card = &layout->devices[number];
    int32_t shared = 0;
    while (has(cards, number) && shared < DART_MIN(gpu->num_bridges, card->num_bridges) &&
           gpu->bridges[shared] == card->bridges[shared])
      shared++;
    if (shared > most)
      beside = (device_set_t){0};
    most = DART_MAX(most, shared);
    if (shared == most)
      add(&beside, number);
  }
  return beside;
}

/* A GPU talks to a card under its own PCIe switch directly, so those beat the nearest to the CPUs.
 */
static void prefer_cards_beside_gpus(assignment_t *work, const device_set_t *cards) {
  const dart_layout_t *layout = work->host_class->layout;
  for (int32_t gpu = 0; gpu < layout->num_devices; gpu++) {
    if (layout->devices[gpu].kind != DART_DEVICE_GPU)
      continue;
    const device_set_t beside = find_cards_beside(layout, &layout->devices[gpu], cards);
    for (int32_t i = count_of(&beside) > 0 ? work->host_class->bindings.count : 0; i-- > 0;) {
      request_t *request = &work->requests[i];
      if (!has(&work->taken[i], gpu))
        continue;
      if (request->distance != BESIDE_ITS_GPU)
        *request = (request_t){.distance = BESIDE_ITS_GPU};
      for (size_t word = 0; word < DART_COUNT_OF(beside.words); word++)
        request->nearest.words[word] |= beside.words[word];
    }
  }
}

static void make_requests(assignment_t *work, unsigned kinds, const device_set_t *usable) {
  const dart_host_class_t *host_class = work->host_class;
  const dart_host_bindings_t *bindings = &host_class->bindings;
  for (int32_t index = 0; index < bindings->count;) {
    const request_t request = find_nearest(host_class, index, usable);
    for (const int32_t end = index + dart_host_bindings_count_repeats(bindings, index);
         index < end;)
      work->requests[index++] = request;
  }
  if (kinds != DART_DEVICE_GPU)
    prefer_cards_beside_gpus(work, usable);
  for (int32_t index = 0; index < bindings->count; index++) {
    request_t *request = &work->requests[index];
    request->index = index;
    request->first_cpu = host_class->shares[index].first_cpu;
    request->num_nearest = count_of(&request->nearest);
  }
}

/* Units with the fewest choices go first, to balance the loads. Equal requests are "peers". */
static int compare_choices(const request_t *a, const request_t *b) {
  if (a->num_nearest != b->num_nearest)
    return DART_COMPARE(a->num_nearest, b->num_nearest);
  if (a->distance != b->distance)
    return DART_COMPARE(a->distance, b->distance);
  for (size_t i = DART_COUNT_OF(a->nearest.words); i-- > 0;)
    if (a->nearest.words[i] != b->nearest.words[i])
      return DART_COMPARE(a->nearest.words[i], b->nearest.words[i]);
  return 0;
}

static int compare_requests(const void *left, const void *right) {
  const request_t *a = left;
  const request_t *b = right;
  const int order = compare_choices(a, b);
  if (order != 0)
    return order;
  return a->first_cpu != b->first_cpu ? DART_COMPARE(a->first_cpu, b->first_cpu)
                                      : DART_COMPARE(a->index, b->index);
}

static void give(assignment_t *work, request_t *request, int32_t device) {
  add(&work->taken[request->index], device);
  request->num_taken++;
  work->loads[device]++;
}

/* Finer than SAME_NUMA: some machines attach a device to one cache within a NUMA domain. */
static bool is_local_to(const assignment_t *work, const request_t *request, int32_t device) {
  const dart_layout_t *layout = work->host_class->layout;
  return dart_cpulist_has(layout->devices[device].cpus, layout->cpus[request->first_cpu].os_index);
}

/* Gives each peer one device: it first sets how many peers each device takes, and then which. */
static void assign_to_peers(assignment_t *work, request_t *peers, int32_t count) {
  const int32_t num_devices = work->host_class->layout->num_devices;
  int32_t num_peers[DART_LIMIT_DEVICES] = {0};
  bool is_local[DART_LIMIT_DEVICES] = {0};
  for (int32_t device = 0; device < num_devices; device++)
    for (int32_t i = 0; i < count && has(&peers->nearest, device) && !is_local[device]; i++)
      is_local[device] = is_local_to(work, &peers[i], device);
  for (int32_t i = 0; i < count; i++) {
    int32_t best = 0;
    int32_t lowest = INT32_MAX;
    for (int32_t device = 0; device < num_devices; device++) {
      const int32_t cost = 2 * (work->loads[device] + num_peers[device]) + !is_local[device];
      if (has(&peers->nearest, device) && cost < lowest) {
        best = device;
        lowest = cost;
      }
    }
    num_peers[best]++;
  }
  for (int takes_any = 0; takes_any <= 1; takes_any++)
    for (int32_t device = 0; device < num_devices; device++)
      for (int32_t i = 0; i < count && num_peers[device] > 0; i++)
        if (peers[i].num_taken == 0 && (takes_any || is_local_to(work, &peers[i], device))) {
          give(work, &peers[i], device);
          num_peers[device]--;
        }
}

/* An unused device goes to the unit with the fewest devices, among those that it is nearest to. */
static void assign_leftover(assignment_t *work, int32_t device) {
  request_t *best = NULL;
  for (int32_t i = 0; i < work->host_class->bindings.count; i++) {
    request_t *request = &work->requests[i];
    if (has(&request->nearest, device) && (!best || request->num_taken < best->num_taken))
      best = request;
  }
  if (best)
    give(work, best, device);
}

/* The GPU that the unit shares with another, or -1. */
static int32_t shared_gpu_of(const assignment_t *work, const request_t *request) {
  for (int32_t device = 0; device < work->host_class->layout->num_devices; device++)
    if (has(&work->taken[request->index], device) && work->loads[device] > 1)
      return device;
  return -1;
}

/*
 * An unused GPU that is nearest to nobody relieves the most loaded one, or else goes to the only
 * unit that has it. Units that nothing limits take one only if no mask of the job could be near it.
 */
static void assign_remote_gpu(assignment_t *work, int32_t device, const dart_cpuset_t *job_cpus) {
  const dart_host_class_t *host_class = work->host_class;
  const bool is_reachable = dart_cpulist_meets(host_class->layout->devices[device].cpus, job_cpus);
  request_t *best = NULL;
  int32_t relieved = -1;
  int32_t num_takers = 0;
  DART_EACH(request_t, it, work->requests, host_class->bindings.count) {
    if (!may_take(host_class, it->index, device) ||
        (is_reachable && host_class->bindings.at[it->index].gpu_access == DART_GPUS_ANY))
      continue;
    const int32_t shared = shared_gpu_of(work, it);
    if (num_takers++ == 0 ||
        (shared >= 0 && (relieved < 0 || work->loads[shared] >= work->loads[relieved]))) {
      best = it;
      relieved = shared;
    }
  }
  if (!best || (relieved < 0 && (num_takers > 1 ||
                                 host_class->bindings.at[best->index].gpu_access == DART_GPUS_ANY)))
    return;
  if (relieved >= 0) {
    remove_from(&work->taken[best->index], relieved);
    work->loads[relieved]--;
  }
  give(work, best, device);
}

static void assign_kinds(assignment_t *work, unsigned kinds) {
  const dart_layout_t *layout = work->host_class->layout;
  const int32_t num_bindings = work->host_class->bindings.count;
  device_set_t usable = {0};
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (layout->devices[device].kind & kinds &&
        dart_host_class_has_device(work->host_class, &layout->devices[device]))
      add(&usable, device);
  if (count_of(&usable) == 0)
    return;
  make_requests(work, kinds, &usable);
  request_t *requests = work->requests;
  qsort(requests, (size_t)num_bindings, sizeof *requests, compare_requests);
  for (int32_t first = 0, end = 0; first < num_bindings; first = end) {
    while (end < num_bindings && compare_choices(&requests[first], &requests[end]) == 0)
      end++;
    if (requests[first].num_nearest > 0)
      assign_to_peers(work, requests + first, end - first);
  }
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (has(&usable, device) && work->loads[device] == 0)
      assign_leftover(work, device);
  if (kinds != DART_DEVICE_GPU)
    return;
  dart_cpuset_t job_cpus = {0};
  dart_host_class_job_cpus(work->host_class, &job_cpus);
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (has(&usable, device) && work->loads[device] == 0)
      assign_remote_gpu(work, device, &job_cpus);
}

static dart_ret_t assign(dart_host_class_t *host_class, dart_arena_t *scratch) {
  assignment_t work = {.host_class = host_class};
  DART_TRY(DART_ARENA_ALLOC(scratch, work.requests, host_class->bindings.count));
  DART_TRY(DART_ARENA_ALLOC(scratch, work.taken, host_class->bindings.count));
  assign_kinds(&work, DART_DEVICE_GPU);
  assign_kinds(&work, DART_DEVICE_NETWORK);
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    dart_share_t *share = &host_class->shares[index];
    int32_t *devices = NULL;
    DART_TRY(DART_ARENA_ALLOC(&host_class->arena, devices, count_of(&work.taken[index])));
    for (int32_t device = 0; device < host_class->layout->num_devices; device++)
      if (has(&work.taken[index], device))
        devices[share->num_devices++] = device;
    share->devices = devices;
  }
  return DART_OK;
}

dart_ret_t dart_host_class_assign_devices(dart_host_class_t *host_class) {
  dart_arena_t scratch = {0};
  const dart_ret_t result =
      host_class->layout->num_devices > 0 ? assign(host_class, &scratch) : DART_OK;
  dart_arena_release(&scratch);
  return result;
}
