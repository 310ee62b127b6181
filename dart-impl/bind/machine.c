/* The binding plan of one machine: which units overlap, and which CPUs they may be given. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "bind/bind.h"
#include "bind/divide.h"
#include "bind/fair.h"

/* One unit. A group is a set of units that overlapping masks tie together. */
typedef struct {
  const dart_binding_t *binding;
  dart_cpulist_t allowed;
  int32_t group;     /* an earlier unit of its group, or itself if it is the first */
  int32_t num_units; /* of the group, in its first unit */
  int32_t cpuset;    /* within the group: those that are allowed the same CPUs */
} member_t;

typedef struct {
  dart_bind_policy_t policy;
  dart_division_t with_gpus; /* those of the job, unless the machine is split among hosts */
  member_t *members;
  int32_t num_members;
  dart_pus_t pus;   /* of all masks; an `item` is the first unit that has the CPU */
  int32_t *core_of; /* by OS number */
  dart_cpulist_t *masks;
  dart_arena_t *arena;

  /* Room for one group at a time. */
  dart_pu_t *pool, *share;
  dart_cpuset_users_t *cpusets;
  int32_t *threads;
  dart_piece_t *pieces;
  dart_pu_t *order; /* the first CPU of each piece */
  dart_arena_t scratch;
} machine_t;

static int32_t group_of(const machine_t *machine, int32_t unit) {
  member_t *members = machine->members;
  while (members[unit].group != unit)
    unit = members[unit].group = members[members[unit].group].group;
  return unit;
}

static void merge_groups(const machine_t *machine, int32_t a, int32_t b) {
  a = group_of(machine, a);
  b = group_of(machine, b);
  if (a == b)
    return;
  member_t *kept = &machine->members[DART_MIN(a, b)];
  member_t *ended = &machine->members[DART_MAX(a, b)];
  ended->group = kept->group;
  kept->num_units += ended->num_units;
}

/* `first_user` has, for each OS number, the first unit whose mask holds it, plus 1. */
static void add_members(machine_t *machine, const dart_host_class_t *host_class,
                        int32_t *first_user, dart_cpuset_t *used) {
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    const dart_binding_t *binding = &host_class->bindings.at[index];
    const int32_t unit = machine->num_members++;
    machine->masks[unit] = binding->mask;
    machine->members[unit] = (member_t){
        .binding = binding,
        .allowed = binding->cpuset.count > 0 ? binding->cpuset : host_class->layout->all_cpus,
        .group = unit,
        .num_units = 1};
    for (int32_t i = 0; i < binding->mask.count; i++) {
      const int32_t cpu = binding->mask.at[i];
      if (first_user[cpu] > 0) {
        merge_groups(machine, unit, first_user[cpu] - 1);
      } else {
        first_user[cpu] = unit + 1;
        dart_cpuset_add(used, cpu);
      }
    }
  }
}

/* Fills `pool` with the group's CPUs, and counts them. */
static int32_t fill_pool(const machine_t *machine, int32_t group) {
  int32_t count = 0;
  for (int32_t i = 0; i < machine->pus.count; i++)
    if (group_of(machine, machine->pus.at[i].item) == group)
      machine->pool[count++] = machine->pus.at[i];
  return count;
}

static bool allows(dart_cpulist_t allowed, const dart_pu_t *pu) {
  return dart_cpulist_has(allowed, pu->within[DART_BORDER_CPU]);
}

/* Sorts the group's units by the CPUs that they are allowed, and counts the cpusets. */
static int32_t form_cpusets(const machine_t *machine, int32_t group) {
  int32_t count = 0;
  for (int32_t unit = group; unit < machine->num_members; unit++) {
    member_t *member = &machine->members[unit];
    if (group_of(machine, unit) != group)
      continue;
    member->cpuset = 0;
    while (member->cpuset < count &&
           !dart_cpulist_is_equal(machine->cpusets[member->cpuset].allowed, member->allowed))
      member->cpuset++;
    if (member->cpuset == count)
      machine->cpusets[count++] = (dart_cpuset_users_t){member->allowed, 0};
    machine->cpusets[member->cpuset].num_units++;
  }
  return count;
}

/* Whether some cpuset is barred from part of the pool. */
static bool is_restricted(const machine_t *machine, int32_t num_cpusets, int32_t pool_size) {
  for (int32_t cpuset = 0; cpuset < num_cpusets; cpuset++)
    for (int32_t i = 0; i < pool_size; i++)
      if (!allows(machine->cpusets[cpuset].allowed, &machine->pool[i]))
        return true;
  return false;
}

static bool is_in(const machine_t *machine, int32_t unit, int32_t group, int32_t cpuset) {
  return group_of(machine, unit) == group &&
         (cpuset < 0 || machine->members[unit].cpuset == cpuset);
}

/* Divides the CPUs among the group's units that have one cpuset, or among all if that is -1. */
static dart_ret_t divide_among(const machine_t *machine, int32_t group, int32_t cpuset,
                               dart_pu_t *pus, int32_t count) {
  dart_division_t division = machine->with_gpus;
  division.threads = machine->threads;
  bool are_equal = true;
  for (int32_t unit = group; unit < machine->num_members; unit++)
    if (is_in(machine, unit, group, cpuset)) {
      const int32_t threads = machine->members[unit].binding->settings.omp_threads;
      machine->threads[division.num_ranks++] = threads;
      are_equal &= threads == machine->threads[0];
    }
  DART_TRY(dart_divide(pus, count, &division, machine->pieces));

  /* Spreading hands the pieces out in another order, unless they were sized for their units. */
  bool may_spread = machine->policy == DART_BIND_SPREAD;
  int32_t most_threads = 0;
  int32_t fewest_cpus = INT32_MAX;
  for (int32_t i = 0; i < division.num_ranks; i++) {
    machine->order[i] = pus[machine->pieces[i].first];
    machine->order[i].item = i;
    most_threads = DART_MAX(most_threads, machine->threads[i]);
    fewest_cpus = DART_MIN(fewest_cpus, machine->pieces[i].count);
  }
  may_spread &= are_equal || most_threads <= fewest_cpus;
  static const dart_border_t turns[] = {DART_BORDER_CORE, DART_BORDER_LAST_CACHE,
                                        DART_BORDER_PACKAGE, DART_BORDER_NUMA};
  for (size_t i = 0; may_spread && i < DART_COUNT_OF(turns); i++)
    dart_pus_interleave(machine->order, division.num_ranks, turns[i]);

  for (int32_t unit = group, i = 0; unit < machine->num_members; unit++)
    if (is_in(machine, unit, group, cpuset))
      DART_TRY(dart_piece_mask(pus, machine->pieces[machine->order[i++].item], machine->arena,
                               &machine->masks[unit]));
  return DART_OK;
}

static dart_ret_t divide_group(machine_t *machine, int32_t group) {
  const int32_t pool_size = fill_pool(machine, group);
  const int32_t num_cpusets = form_cpusets(machine, group);
  if (!is_restricted(machine, num_cpusets, pool_size))
    return divide_among(machine, group, -1, machine->pool, pool_size);

  /* Whole cores, unless that leaves some unit without one. */
  for (dart_border_t grain = DART_BORDER_CORE; grain <= DART_BORDER_CPU; grain++) {
    DART_TRY(dart_share_among_cpusets(machine->pool, pool_size, grain, machine->cpusets,
                                      num_cpusets, &machine->scratch));
    bool has_enough = true;
    for (int32_t cpuset = 0; cpuset < num_cpusets; cpuset++) {
      int32_t count = 0;
      for (int32_t i = 0; i < pool_size; i++)
        if (machine->pool[i].item == cpuset &&
            allows(machine->cpusets[cpuset].allowed, &machine->pool[i]))
          machine->share[count++] = machine->pool[i];
      has_enough &= count >= machine->cpusets[cpuset].num_units;
      if (count > 0) /* units that get nothing keep their masks */
        DART_TRY(divide_among(machine, group, cpuset, machine->share, count));
    }
    if (has_enough)
      break;
  }
  return DART_OK;
}

static dart_ret_t survey(machine_t *machine, const dart_job_t *job, const int32_t *hosts,
                         int32_t num_hosts) {
  int32_t os_limit = 0;
  for (int32_t i = 0; i < num_hosts; i++)
    os_limit = DART_MAX(os_limit, dart_job_host_class(job, hosts[i])->layout->os_limit);
  int32_t *first_user = NULL;
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, first_user, os_limit));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->core_of, os_limit));
  dart_cpuset_t used = {0};
  for (int32_t i = 0; i < num_hosts; i++)
    add_members(machine, dart_job_host_class(job, hosts[i]), first_user, &used);
  dart_pus_t *pus = &machine->pus;
  for (int32_t i = 0, known = 0; i < num_hosts; i++) {
    DART_TRY(dart_pus_add(pus, dart_job_host_class(job, hosts[i])->layout, i, &used));
    for (; known < pus->count; known++) {
      const int32_t cpu = pus->at[known].within[DART_BORDER_CPU];
      pus->at[known].item = first_user[cpu] - 1;
      machine->core_of[cpu] = pus->at[known].within[DART_BORDER_CORE];
      dart_cpuset_remove(&used, cpu);
    }
  }
  dart_pus_sort_for_division(pus->at, pus->count);
  const dart_host_class_t *first = dart_job_host_class(job, hosts[0]);
  machine->with_gpus.stays_even = true;
  return num_hosts > 1 ? DART_OK
                       : dart_division_add_gpus(&machine->with_gpus, first->layout,
                                                first->gpus.has_all ? NULL : &first->gpus.indexes,
                                                &machine->scratch);
}

typedef enum {
  SHARES_NOTHING,
  SHARES_CORES,
  SHARES_CPUS
} sharing_t;

static sharing_t worst_sharing(const machine_t *machine) {
  dart_cpuset_t cpus = {0};
  dart_cpuset_t cores = {0};
  sharing_t worst = SHARES_NOTHING;
  for (int32_t unit = 0; unit < machine->num_members; unit++) {
    const dart_cpulist_t mask = machine->masks[unit];
    if (dart_cpulist_meets(mask, &cpus))
      return SHARES_CPUS;
    for (int32_t i = 0; i < mask.count; i++)
      if (dart_cpuset_has(&cores, machine->core_of[mask.at[i]]))
        worst = SHARES_CORES;
    dart_cpulist_add_to(mask, &cpus);
    for (int32_t i = 0; i < mask.count; i++)
      dart_cpuset_add(&cores, machine->core_of[mask.at[i]]);
  }
  return worst;
}

/* Units that overlapped no other are moved only if that ends some sharing on the whole machine. */
static dart_ret_t try_as_one_group(machine_t *machine) {
  const sharing_t before = worst_sharing(machine);
  if (before == SHARES_NOTHING || machine->members[0].num_units == machine->num_members)
    return DART_OK;
  dart_cpulist_t *kept = NULL;
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, kept, machine->num_members));
  const size_t bytes = (size_t)machine->num_members * sizeof *kept;
  memcpy(kept, machine->masks, bytes);
  for (int32_t unit = 1; unit < machine->num_members; unit++)
    merge_groups(machine, 0, unit);
  DART_TRY(divide_group(machine, 0));
  if (worst_sharing(machine) >= before)
    memcpy(machine->masks, kept, bytes);
  return DART_OK;
}

static dart_ret_t plan(machine_t *machine) {
  if (worst_sharing(machine) != SHARES_CPUS)
    return DART_OK;
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->pool, machine->pus.count));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->share, machine->pus.count));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->cpusets, machine->num_members));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->threads, machine->num_members));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->pieces, machine->num_members));
  DART_TRY(DART_ARENA_ALLOC(&machine->scratch, machine->order, machine->num_members));
  for (int32_t unit = 0; unit < machine->num_members; unit++)
    if (machine->members[unit].group == unit && machine->members[unit].num_units > 1)
      DART_TRY(divide_group(machine, unit));
  return try_as_one_group(machine);
}

dart_ret_t dart_bind_machine(const dart_job_t *job, const int32_t *hosts, int32_t num_hosts,
                             dart_bind_policy_t policy, dart_arena_t *arena,
                             dart_cpulist_t **masks) {
  int32_t num_units = 0;
  for (int32_t i = 0; i < num_hosts; i++)
    num_units += dart_job_host_class(job, hosts[i])->bindings.count;
  machine_t machine = {.policy = policy, .arena = arena};
  machine.members = DART_ARENA_NEW(&machine.scratch, member_t, num_units);
  *masks = machine.masks = DART_ARENA_NEW(arena, dart_cpulist_t, num_units);
  dart_ret_t result =
      machine.members && machine.masks ? survey(&machine, job, hosts, num_hosts) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = plan(&machine);
  free(machine.pus.at);
  dart_arena_release(&machine.scratch);
  return result;
}
