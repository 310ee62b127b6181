#include "job/devices.h"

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
  REACH_NUMA,
  REACH_PACKAGE,
  REACH_HOST
} reach_t;

/* What a mask touches. Cores without a NUMA node count as one more, so the numbers are from 1. */
typedef struct {
  dart_cpuset_t memories, packages;
} footprint_t;

static void trace(const dart_layout_t *layout, dart_cpulist_t mask, footprint_t *footprint) {
  dart_cpuset_clear(&footprint->memories);
  dart_cpuset_clear(&footprint->packages);
  for (int32_t i = 0; i < mask.count; i++) {
    const dart_core_t *core = &layout->cores[dart_layout_core_of(layout, mask.at[i])];
    dart_cpuset_add(&footprint->memories, core->numa + 1);
    if (core->package >= 0)
      dart_cpuset_add(&footprint->packages, core->package);
  }
}

static reach_t reach_of(const dart_layout_device_t *device, const footprint_t *footprint) {
  if (dart_cpulist_meets(device->memories, &footprint->memories))
    return REACH_NUMA;
  return dart_cpuset_has(&footprint->packages, device->package) ? REACH_PACKAGE : REACH_HOST;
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

/* One binding's claim on the devices of one kind. */
typedef struct {
  device_set_t nearest;
  int32_t num_nearest;
  reach_t reach;
  int32_t first_cpu, binding;
  int32_t num_taken;
} claim_t;

typedef struct {
  dart_host_class_t *host_class;
  claim_t *claims;     /* one a binding */
  device_set_t *taken; /* by binding */
  int32_t loads[DART_LIMIT_DEVICES];
} dealer_t;

static void stake_claims(dealer_t *dealer, const device_set_t *offered) {
  const dart_host_class_t *host_class = dealer->host_class;
  footprint_t footprint = {0};
  for (int32_t binding = 0; binding < host_class->bindings.count;) {
    claim_t claim = {.reach = REACH_HOST, .first_cpu = host_class->shares[binding].first_cpu};
    trace(host_class->layout, host_class->bindings.at[binding].mask, &footprint);
    for (int32_t device = 0; device < host_class->layout->num_devices; device++) {
      if (!has(offered, device))
        continue;
      const reach_t reach = reach_of(&host_class->layout->devices[device], &footprint);
      if (reach < claim.reach)
        claim = (claim_t){.reach = reach, .first_cpu = claim.first_cpu};
      if (reach == claim.reach)
        add(&claim.nearest, device);
    }
    claim.num_nearest = count_of(&claim.nearest);
    for (const int32_t end =
             binding + dart_host_bindings_count_repeats(&host_class->bindings, binding);
         binding < end;) {
      claim.binding = binding;
      dealer->claims[binding++] = claim;
    }
  }
}

/* Those with the least choice go first, which keeps the loads even. Equal claims are peers. */
static int compare_choices(const claim_t *a, const claim_t *b) {
  if (a->num_nearest != b->num_nearest)
    return DART_COMPARE(a->num_nearest, b->num_nearest);
  if (a->reach != b->reach)
    return DART_COMPARE(a->reach, b->reach);
  for (size_t i = DART_COUNT_OF(a->nearest.words); i-- > 0;)
    if (a->nearest.words[i] != b->nearest.words[i])
      return DART_COMPARE(a->nearest.words[i], b->nearest.words[i]);
  return 0;
}

static int compare_claims(const void *left, const void *right) {
  const claim_t *a = left;
  const claim_t *b = right;
  const int order = compare_choices(a, b);
  if (order != 0)
    return order;
  return a->first_cpu != b->first_cpu ? DART_COMPARE(a->first_cpu, b->first_cpu)
                                      : DART_COMPARE(a->binding, b->binding);
}

static void give(dealer_t *dealer, claim_t *claim, int32_t device) {
  add(&dealer->taken[claim->binding], device);
  claim->num_taken++;
  dealer->loads[device]++;
}

/* Some machines tie a device to one cache of a NUMA domain. */
static bool is_wired_to(const dealer_t *dealer, const claim_t *claim, int32_t device) {
  const dart_layout_t *layout = dealer->host_class->layout;
  const dart_cpulist_t cpus = layout->devices[device].cpus;
  const int32_t cpu = layout->cpus[claim->first_cpu].os_index;
  const int32_t place = dart_ids_lower_bound(cpus.at, cpus.count, cpu);
  return place < cpus.count && cpus.at[place] == cpu;
}

/* Gives each peer one device: first how many each device takes, then which of them. */
static void deal_to_peers(dealer_t *dealer, claim_t *peers, int32_t count) {
  const int32_t num_devices = dealer->host_class->layout->num_devices;
  int32_t places[DART_LIMIT_DEVICES] = {0};
  bool is_wired[DART_LIMIT_DEVICES] = {0};
  for (int32_t device = 0; device < num_devices; device++)
    for (int32_t i = 0; i < count && has(&peers->nearest, device) && !is_wired[device]; i++)
      is_wired[device] = is_wired_to(dealer, &peers[i], device);
  for (int32_t i = 0; i < count; i++) {
    int32_t best = 0;
    int32_t lowest = INT32_MAX;
    for (int32_t device = 0; device < num_devices; device++) {
      const int32_t cost = 2 * (dealer->loads[device] + places[device]) + !is_wired[device];
      if (has(&peers->nearest, device) && cost < lowest) {
        best = device;
        lowest = cost;
      }
    }
    places[best]++;
  }
  for (int takes_any = 0; takes_any <= 1; takes_any++)
    for (int32_t device = 0; device < num_devices; device++)
      for (int32_t i = 0; i < count && places[device] > 0; i++)
        if (peers[i].num_taken == 0 && (takes_any || is_wired_to(dealer, &peers[i], device))) {
          give(dealer, &peers[i], device);
          places[device]--;
        }
}

/* A device that is left goes to the unit with the fewest, of those for which none is nearer. */
static void deal_spare(dealer_t *dealer, int32_t device) {
  claim_t *best = NULL;
  for (int32_t i = 0; i < dealer->host_class->bindings.count; i++) {
    claim_t *claim = &dealer->claims[i];
    if (has(&claim->nearest, device) && (!best || claim->num_taken < best->num_taken))
      best = claim;
  }
  if (best)
    give(dealer, best, device);
}

static void deal_kinds(dealer_t *dealer, unsigned kinds) {
  const dart_layout_t *layout = dealer->host_class->layout;
  const int32_t num_bindings = dealer->host_class->bindings.count;
  device_set_t offered = {0};
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (layout->devices[device].kind & kinds &&
        dart_device_is_dealt(layout, &layout->devices[device]))
      add(&offered, device);
  if (count_of(&offered) == 0)
    return;
  stake_claims(dealer, &offered);
  claim_t *claims = dealer->claims;
  qsort(claims, (size_t)num_bindings, sizeof *claims, compare_claims);
  for (int32_t first = 0, end = 0; first < num_bindings; first = end) {
    while (end < num_bindings && compare_choices(&claims[first], &claims[end]) == 0)
      end++;
    deal_to_peers(dealer, claims + first, end - first);
  }
  for (int32_t device = 0; device < layout->num_devices; device++)
    if (has(&offered, device) && dealer->loads[device] == 0)
      deal_spare(dealer, device);
}

static dart_ret_t deal(dealer_t *dealer) {
  dart_host_class_t *host_class = dealer->host_class;
  deal_kinds(dealer, DART_DEVICE_GPU);
  deal_kinds(dealer, DART_DEVICE_NETWORK);
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    dart_share_t *share = &host_class->shares[binding];
    int32_t *devices =
        DART_ARENA_NEW(&host_class->arena, int32_t, count_of(&dealer->taken[binding]));
    if (!devices)
      return DART_ERR_NOMEM;
    for (int32_t device = 0; device < host_class->layout->num_devices; device++)
      if (has(&dealer->taken[binding], device))
        devices[share->num_devices++] = device;
    share->devices = devices;
  }
  return DART_OK;
}

dart_ret_t dart_host_class_deal_devices(dart_host_class_t *host_class) {
  if (host_class->layout->num_devices == 0)
    return DART_OK;
  dealer_t dealer = {.host_class = host_class,
                     .claims = DART_NEW(claim_t, host_class->bindings.count),
                     .taken = DART_NEW(device_set_t, host_class->bindings.count)};
  const dart_ret_t result = dealer.claims && dealer.taken ? deal(&dealer) : DART_ERR_NOMEM;
  free(dealer.claims);
  free(dealer.taken);
  return result;
}
