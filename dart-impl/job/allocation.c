/* Which of a host's CPUs and GPUs are the job's. */
#include "job/host_class.h"

#include "base/array.h"

/* A scheduler told only a count. The cores in use are certain, and the first others stand in. */
static void guess_cpus(const dart_host_class_t *host_class, int32_t count, dart_cpuset_t *cpus) {
  const dart_layout_t *layout = host_class->layout;
  const dart_host_bindings_t *bindings = &host_class->bindings;
  dart_cpuset_t certain = {0};
  DART_EACH(const dart_binding_t, it, bindings->at, bindings->count)
    if (it == bindings->at || it->mask.at != it[-1].mask.at || it->cpuset.at != it[-1].cpuset.at)
      dart_cpulist_add_to(it->cpuset.count > 0 ? it->cpuset : it->mask, &certain);
  dart_cpuset_clear(cpus);
  DART_CPUSET_EACH(cpu, &certain)
    dart_layout_core_cpus(layout, dart_layout_core_of(layout, cpu), cpus);
  count -= dart_cpuset_count(cpus);
  for (int32_t core = 0; core < layout->num_cores; core++)
    if (layout->cores[core].num_cpus <= count &&
        !dart_cpuset_has(cpus, layout->cpus[layout->cores[core].first_cpu].os_index)) {
      dart_layout_core_cpus(layout, core, cpus);
      count -= layout->cores[core].num_cpus;
    }
}

void dart_host_class_job_cpus(const dart_host_class_t *host_class, dart_cpuset_t *cpus) {
  const dart_host_bindings_t *bindings = &host_class->bindings;
  dart_cpulist_t last = {0};
  int32_t count = 0;
  dart_cpuset_clear(cpus);
  DART_EACH(const dart_binding_t, it, bindings->at, bindings->count) {
    const dart_cpulist_t list = it->allocation.count > 0 ? it->allocation
                                : it->cpuset.count > 0   ? it->cpuset
                                                         : host_class->layout->all_cpus;
    if (list.at != last.at)
      dart_cpulist_add_to(list, cpus);
    last = list;
    count = DART_MAX(count, it->allocation.count > 0 ? 0 : it->settings.allocated_cpus);
  }
  if (bindings->count == 0)
    dart_cpulist_add_to(host_class->layout->all_cpus, cpus);
  else if (count > 0)
    guess_cpus(host_class, count, cpus);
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

int32_t dart_layout_count_gpus(const dart_layout_t *layout, int32_t package) {
  int32_t count = 0;
  DART_EACH(const dart_layout_device_t, it, layout->devices, layout->num_devices)
    count += it->kind == DART_DEVICE_GPU && (package < 0 || it->package == package) &&
             dart_device_is_dealt(layout, it);
  return count;
}

dart_ret_t dart_host_class_find_job_gpus(dart_host_class_t *host_class) {
  const dart_layout_t *layout = host_class->layout;
  const dart_host_bindings_t *bindings = &host_class->bindings;
  dart_cpuset_t dealt = {0};
  int32_t num_dealt = 0;
  int32_t num_present = 0;
  DART_EACH(const dart_layout_device_t, it, layout->devices, layout->num_devices) {
    const bool is_dealt = it->kind == DART_DEVICE_GPU && dart_device_is_dealt(layout, it);
    num_present += is_dealt || (it->kind == DART_DEVICE_GPU && !it->is_usable);
    num_dealt += is_dealt;
    if (is_dealt && it->index >= 0)
      dart_cpuset_add(&dealt, it->index);
  }
  dart_cpuset_t listed = {0};
  int32_t allocated = 0;
  bool has_all = bindings->count == 0;
  dart_job_gpus_t *gpus = &host_class->gpus;
  DART_EACH(const dart_binding_t, it, bindings->at, bindings->count) {
    dart_cpulist_add_to(it->gpus, &listed);
    allocated = DART_MAX(allocated, it->settings.allocated_gpus);
    has_all |= it->gpu_access == DART_GPUS_ANY;
    gpus->are_unknown |= it->gpu_access == DART_GPUS_UNKNOWN;
  }
  DART_CPUSET_EACH(index, &listed)
    if (!dart_cpuset_has(&dealt, index))
      return DART_FAIL(DART_ERR_INVAL, "a unit has GPU %d, and the host has no such usable GPU",
                       index);
  const int32_t num_listed = dart_cpuset_count(&listed);
  gpus->has_all = has_all || allocated >= num_dealt || (allocated == 0 && num_listed > 0);
  gpus->count = DART_MAX(DART_MIN(allocated, num_present), gpus->has_all ? num_dealt : num_listed);
  return dart_cpulist_from_set(&host_class->arena, gpus->has_all ? &dealt : &listed,
                               &gpus->indexes);
}

bool dart_host_class_has_device(const dart_host_class_t *host_class,
                                const dart_layout_device_t *device) {
  return dart_device_is_dealt(host_class->layout, device) &&
         (device->kind != DART_DEVICE_GPU || host_class->gpus.has_all ||
          dart_cpulist_has(host_class->gpus.indexes, device->index));
}

bool dart_host_class_may_use(const dart_host_class_t *host_class,
                             const dart_layout_device_t *device) {
  return device->is_usable && (host_class->gpus.are_unknown || device->kind != DART_DEVICE_GPU ||
                               !dart_device_is_dealt(host_class->layout, device) ||
                               dart_host_class_has_device(host_class, device));
}

void dart_host_class_offer_gpus(const dart_host_class_t *host_class, dart_binding_t *binding) {
  const dart_job_gpus_t *gpus = &host_class->gpus;
  binding->gpu_access = gpus->are_unknown ? DART_GPUS_UNKNOWN
                        : gpus->has_all   ? DART_GPUS_ANY
                                          : DART_GPUS_LISTED;
  binding->gpus = binding->gpu_access == DART_GPUS_LISTED ? gpus->indexes : (dart_cpulist_t){0};
  binding->settings.allocated_gpus = binding->gpus.count;
}
