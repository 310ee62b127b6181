#include "run/offer.h"

#include <unistd.h>

#include "base/array.h"
#include "base/text.h"

/* How far the launcher, and not the user, is behind the masks. */
static dart_default_binding_t binding_of(const dart_task_t *task, char *const *variables) {
  const dart_task_launcher_t *launcher = task->launcher;
  const char *policy = launcher ? dart_variable_in(variables, launcher->binding_policy) : NULL;
  if (!launcher || dart_variable_in(variables, launcher->cpu_list) ||
      (policy && dart_skip_word(policy, "none")))
    return DART_DEFAULT_UNBOUND;
  return launcher->default_binding;
}

static void find_cpuset(const dart_layout_t *layout, const dart_binding_t *binding,
                        dart_cpuset_t *cpus) {
  dart_cpuset_clear(cpus);
  dart_cpulist_add_to(binding->cpuset.count > 0 ? binding->cpuset : layout->all_cpus, cpus);
}

/* What the rank would have had if its launcher had not bound it. */
static void find_unbound(const dart_layout_t *layout, const dart_launched_t *rank,
                         dart_cpuset_t *cpus) {
  dart_cpuset_t inherited = {0};
  dart_cpulist_add_to(rank->launcher_mask, &inherited);
  find_cpuset(layout, rank->binding, cpus);
  dart_cpuset_intersect(cpus, &inherited);
}

static bool is_set(dart_cpulist_t list, const dart_cpuset_t *set) {
  dart_cpuset_t cpus = {0};
  dart_cpulist_add_to(list, &cpus);
  return dart_cpuset_is_equal(&cpus, set);
}

static bool is_object(const dart_layout_t *layout, dart_cpulist_t mask, int32_t core,
                      dart_locality_scope_t scope, const dart_cpuset_t *unbound) {
  const int32_t owner = dart_layout_owner(layout, core, scope);
  dart_cpuset_t cpus = {0};
  if (owner >= 0)
    dart_layout_object_cpus(layout, scope, owner, &cpus);
  const bool is_whole = is_set(mask, &cpus);
  dart_cpuset_intersect(&cpus, unbound);
  return is_whole || is_set(mask, &cpus);
}

/*
 * A taskset after the launcher leaves no trace but the mask. So a mask counts as the launcher's if
 * it is one that launchers make: a package, a NUMA domain, a cache, or the next core that is free.
 */
static bool is_default(const dart_layout_t *layout, const dart_launched_t *rank,
                       dart_cpuset_t *taken_cores) {
  const dart_binding_t *binding = rank->binding;
  const int32_t core = dart_layout_core_of(layout, binding->mask.at[0]);
  dart_cpuset_t unbound = {0};
  find_unbound(layout, rank, &unbound);
  const int32_t count = dart_cpuset_count(&unbound);
  /* Without cgroups, a daemon in a Slurm job may have other jobs' CPUs too. */
  if (count == 0 ||
      (binding->settings.allocated_cpus > 0 && count > binding->settings.allocated_cpus))
    return false;
  if (is_object(layout, binding->mask, core, DART_LOCALITY_SCOPE_PACKAGE, &unbound) ||
      is_object(layout, binding->mask, core, DART_LOCALITY_SCOPE_NUMA, &unbound) ||
      is_object(layout, binding->mask, core, DART_LOCALITY_SCOPE_CACHE, &unbound))
    return true;
  int32_t passed_over = 0;
  for (int32_t other = 0; other < core; other++)
    passed_over += layout->cores[other].numa == layout->cores[core].numa &&
                   layout->cores[other].package == layout->cores[core].package &&
                   dart_cpuset_has(&unbound, layout->cpus[layout->cores[other].first_cpu].os_index);
  const bool is_free = !dart_cpuset_has(taken_cores, core);
  dart_cpuset_add(taken_cores, core);
  return is_free && passed_over <= rank->local_rank &&
         is_object(layout, binding->mask, core, DART_LOCALITY_SCOPE_CORE, &unbound);
}

dart_ret_t dart_offer_cpus(const dart_layout_t *layout, const dart_launched_t *ranks, int32_t count,
                           const dart_task_t *task, dart_host_bindings_t *offers, bool *are_alike) {
  dart_cpuset_t taken_cores = {0};
  dart_cpuset_t granted = {0};
  dart_cpuset_t cpus = {0};
  /* A scheduler's binding is no limit either, if it says that it has granted all those CPUs. */
  const dart_default_binding_t binding = binding_of(task, environ);
  find_unbound(layout, ranks, &cpus);
  bool widens = binding == DART_DEFAULT_BOUND || task->num_granted == dart_cpuset_count(&cpus);
  bool are_equal = true;
  for (int32_t i = 0; i < count; i++) {
    widens = widens && is_default(layout, &ranks[i], &taken_cores);
    are_equal &= dart_cpulist_is_equal(ranks[i].binding->mask, ranks->binding->mask);
    dart_cpulist_add_to(ranks[i].binding->mask, &granted);
  }
  *are_alike = widens || (are_equal && (count > 1 || is_set(ranks->binding->mask, &cpus)));
  for (int32_t i = 0; i < count; i++) {
    if (widens) {
      find_unbound(layout, &ranks[i], &cpus);
    } else if (binding == DART_DEFAULT_GRANTED) {
      find_cpuset(layout, ranks[i].binding, &cpus);
      dart_cpuset_intersect(&cpus, &granted);
    } else {
      dart_cpuset_clear(&cpus);
      dart_cpulist_add_to(ranks[i].binding->mask, &cpus);
    }
    DART_TRY(dart_host_bindings_append_on(offers, ranks[i].binding, &cpus));
  }
  return DART_OK;
}
