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

/* How close the CPUs of a mask come to a device. */
typedef enum {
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

bool dart_device_is_dealt(const dart_layout_t *layout, const dart_layout_device_t *device) {
  int32_t gpus[DART_NUM_VENDORS] = {0};
  bool has_fabric = false;
  for (int32_t i = 0; i < layout->num_devices; i++) {
    const dart_layout_device_t *other = &layout->devices[i];
    gpus[other->vendor] += other->is_usable && other->kind == DART_DEVICE_GPU;
    has_fabric |= other->is_usable && other->kind == DART_DEVICE_FABRIC;
  }
  if (device->kind != DART_DEVICE_GPU)
    return device->is_usable && (device->kind == DART_DEVICE_FABRIC || !has_fabric);
  dart_vendor_t best = DART_VENDOR_OTHER;
  for (dart_vendor_t vendor = DART_VENDOR_INTEL; vendor > DART_VENDOR_OTHER; vendor--)
    if (gpus[vendor] > 0 && (best == DART_VENDOR_OTHER || gpus[vendor] >= gpus[best]))
      best = vendor;
  return device->is_usable && device->vendor == best;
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

static void find_nearest(assignment_t *work, const device_set_t *usable) {
  const dart_host_class_t *host_class = work->host_class;
  footprint_t footprint = {0};
  for (int32_t index = 0; index < host_class->bindings.count;) {
    request_t request = {.distance = SAME_HOST, .first_cpu = host_class->shares[index].first_cpu};
    find_footprint(host_class->layout, host_class->bindings.at[index].mask, &footprint);
    for (int32_t device = 0; device < host_class->layout->num_devices; device++) {
      if (!has(usable, device))
        continue;
      const distance_t distance = distance_to(&host_class->layout->devices[device], &footprint);
      if (distance < request.distance)
        request = (request_t){.distance = distance, .first_cpu = request.first_cpu};
      if (distance == request.distance)
        add(&request.nearest, device);
    }
    request.num_nearest = count_of(&request.nearest);
    for (const int32_t end = index + dart_host_bindings_count_repeats(&host_class->bindings, index);
         index < end;) {
      request.index = index;
      work->requests[index++] = request;
    }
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

static void assign_kinds(assignment_t *work, unsigned kinds) {
  const dart_layout_t *layout = work->host_class->layout;
  const int32_t num_bindings = work->host_class->bindings.count;
  device_set_t usable = {0};
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (layout->devices[device].kind & kinds &&
        dart_device_is_dealt(layout, &layout->devices[device]))
      add(&usable, device);
  if (count_of(&usable) == 0)
    return;
  find_nearest(work, &usable);
  request_t *requests = work->requests;
  qsort(requests, (size_t)num_bindings, sizeof *requests, compare_requests);
  for (int32_t first = 0, end = 0; first < num_bindings; first = end) {
    while (end < num_bindings && compare_choices(&requests[first], &requests[end]) == 0)
      end++;
    assign_to_peers(work, requests + first, end - first);
  }
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (has(&usable, device) && work->loads[device] == 0)
      assign_leftover(work, device);
}

dart_ret_t dart_host_class_assign_devices(dart_host_class_t *host_class, dart_arena_t *scratch) {
  if (host_class->layout->num_devices == 0)
    return DART_OK;
  assignment_t work = {.host_class = host_class,
                       .requests = DART_ARENA_NEW(scratch, request_t, host_class->bindings.count),
                       .taken = DART_ARENA_NEW(scratch, device_set_t, host_class->bindings.count)};
  if (!work.requests || !work.taken)
    return DART_ERR_NOMEM;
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
