/* The part of a layout that a process sees from within a cpuset. */
#include "job/layout.h"

#include "base/array.h"

typedef struct {
  const dart_layout_t *whole;
  const dart_cpuset_t *allowed;
  dart_layout_t *part;
  dart_cpuset_t cpus; /* of the current object */
} restriction_t;

static void take_list(restriction_t *work, dart_cpulist_t list) {
  dart_cpuset_clear(&work->cpus);
  dart_cpulist_add_to(list, &work->cpus);
  dart_cpuset_intersect(&work->cpus, work->allowed);
}

/* Whether the object has any allowed CPU. */
static bool take_object(restriction_t *work, dart_locality_scope_t scope, int32_t owner) {
  dart_layout_object_cpus(work->whole, scope, owner, &work->cpus);
  dart_cpuset_intersect(&work->cpus, work->allowed);
  return dart_cpuset_next(&work->cpus, -1) >= 0;
}

static dart_ret_t add_objects(restriction_t *work, int32_t *packages) {
  const dart_layout_t *whole = work->whole;
  dart_layout_t *part = work->part;
  for (int32_t i = 0; i < whole->num_cores; i++)
    if (take_object(work, DART_LOCALITY_SCOPE_CORE, i))
      DART_TRY(dart_layout_add_core(part, &work->cpus));
  for (int32_t i = 0; i < whole->num_kinds; i++)
    if (take_object(work, DART_LOCALITY_SCOPE_PROC_GROUP, i))
      DART_TRY(dart_layout_add_kind(part, &work->cpus, whole->kinds[i]));
  for (int32_t i = 0; i < whole->num_packages; i++) {
    packages[i] = take_object(work, DART_LOCALITY_SCOPE_PACKAGE, i) ? part->num_packages : -1;
    if (packages[i] >= 0)
      DART_TRY(dart_layout_add_package(part, &work->cpus));
  }
  for (int32_t i = 0; i < whole->num_caches; i++)
    if (take_object(work, DART_LOCALITY_SCOPE_CACHE, i))
      DART_TRY(dart_layout_add_cache(part, &work->cpus, whole->caches[i]));
  for (int32_t i = 0; i < whole->num_memories; i++) {
    take_list(work, whole->memories[i].cpus);
    DART_TRY(dart_layout_add_memory(part, &work->cpus, whole->memories[i]));
  }
  for (int32_t i = 0; i < whole->num_devices; i++) {
    dart_layout_device_t device = whole->devices[i];
    device.package = device.package >= 0 ? packages[device.package] : -1;
    take_list(work, device.cpus);
    DART_TRY(dart_layout_add_device(part, &work->cpus, device));
  }
  return dart_layout_finish(part);
}

dart_ret_t dart_layout_restrict(dart_layout_t *layout, const dart_cpuset_t *cpus,
                                dart_layout_t **part) {
  restriction_t work = {.whole = layout, .allowed = cpus};
  int32_t *packages = NULL;
  DART_TRY(dart_layout_new(&work.part));
  dart_ret_t result = DART_ARENA_ALLOC(&work.part->arena, packages, layout->num_packages);
  if (result == DART_OK)
    result = add_objects(&work, packages);
  work.part->whole = dart_layout_retain(layout->whole ? layout->whole : layout);
  if (result == DART_OK)
    *part = work.part;
  else
    dart_layout_release(work.part);
  return result;
}
