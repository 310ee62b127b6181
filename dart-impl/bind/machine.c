#include "bind/machine.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "bind/cut.h"
#include "bind/fair.h"

/* One unit. A crowd is a set of units that overlapping masks tie together. */
typedef struct {
  const dart_binding_t *binding;
  dart_cpulist_t allowed;
  int32_t crowd;     /* an earlier unit of its crowd, or itself if it is the first */
  int32_t num_units; /* of the crowd, in its first unit */
  int32_t party;     /* within the crowd: those that are allowed the same CPUs */
} claim_t;

typedef struct {
  dart_bind_policy_t policy;
  claim_t *claims;
  int32_t num_claims;
  dart_spots_t spots; /* of all masks; an `item` is the first unit that has the CPU */
  int32_t *core_of;   /* by OS number */
  dart_cpulist_t *masks;
  dart_arena_t *arena;

  /* Room for one crowd at a time. */
  dart_spot_t *pool, *share;
  dart_party_t *parties;
  dart_cpulist_t *pieces;
  dart_arena_t scratch;
} machine_t;

static int32_t crowd_of(const machine_t *machine, int32_t unit) {
  claim_t *claims = machine->claims;
  while (claims[unit].crowd != unit)
    unit = claims[unit].crowd = claims[claims[unit].crowd].crowd;
  return unit;
}

static void merge_crowds(const machine_t *machine, int32_t a, int32_t b) {
  a = crowd_of(machine, a);
  b = crowd_of(machine, b);
  if (a == b)
    return;
  claim_t *kept = &machine->claims[DART_MIN(a, b)];
  claim_t *ended = &machine->claims[DART_MAX(a, b)];
  ended->crowd = kept->crowd;
  kept->num_units += ended->num_units;
}

/* `claimant` has, for each OS number, the first unit whose mask holds it, plus 1. */
static void add_claims(machine_t *machine, const dart_host_class_t *host_class, int32_t *claimant,
                       dart_cpuset_t *claimed) {
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    const dart_binding_t *binding = &host_class->bindings.at[index];
    const int32_t unit = machine->num_claims++;
    machine->masks[unit] = binding->mask;
    machine->claims[unit] = (claim_t){
        .binding = binding,
        .allowed = binding->cpuset.count > 0 ? binding->cpuset : host_class->layout->all_cpus,
        .crowd = unit,
        .num_units = 1};
    for (int32_t i = 0; i < binding->mask.count; i++) {
      const int32_t cpu = binding->mask.at[i];
      if (claimant[cpu] > 0) {
        merge_crowds(machine, unit, claimant[cpu] - 1);
      } else {
        claimant[cpu] = unit + 1;
        dart_cpuset_add(claimed, cpu);
      }
    }
  }
}

/* Fills `pool` with the crowd's spots, and counts them. */
static int32_t fill_pool(const machine_t *machine, int32_t crowd) {
  int32_t count = 0;
  for (int32_t i = 0; i < machine->spots.count; i++)
    if (crowd_of(machine, machine->spots.at[i].item) == crowd)
      machine->pool[count++] = machine->spots.at[i];
  return count;
}

static bool allows(dart_cpulist_t allowed, const dart_spot_t *spot) {
  return dart_cpulist_has(allowed, spot->within[DART_BORDER_CPU]);
}

/* Sorts the crowd's units by the CPUs that they are allowed, and counts the parties. */
static int32_t form_parties(const machine_t *machine, int32_t crowd) {
  int32_t count = 0;
  for (int32_t unit = crowd; unit < machine->num_claims; unit++) {
    claim_t *claim = &machine->claims[unit];
    if (crowd_of(machine, unit) != crowd)
      continue;
    claim->party = 0;
    while (claim->party < count &&
           !dart_cpulist_is_equal(machine->parties[claim->party].allowed, claim->allowed))
      claim->party++;
    if (claim->party == count)
      machine->parties[count++] = (dart_party_t){claim->allowed, 0};
    machine->parties[claim->party].num_units++;
  }
  return count;
}

/* Whether some party is barred from part of the pool. */
static bool is_restricted(const machine_t *machine, int32_t num_parties, int32_t pool_size) {
  for (int32_t party = 0; party < num_parties; party++)
    for (int32_t i = 0; i < pool_size; i++)
      if (!allows(machine->parties[party].allowed, &machine->pool[i]))
        return true;
  return false;
}

static bool is_in(const machine_t *machine, int32_t unit, int32_t crowd, int32_t party) {
  return crowd_of(machine, unit) == crowd && (party < 0 || machine->claims[unit].party == party);
}

/* Cuts the spots among a party, or among all of the crowd if that is -1. */
static dart_ret_t cut_among(const machine_t *machine, int32_t crowd, int32_t party,
                            const dart_spot_t *spots, int32_t count) {
  int32_t num_units = 0;
  int32_t num_threads = 0;
  for (int32_t unit = crowd; unit < machine->num_claims; unit++)
    if (is_in(machine, unit, crowd, party)) {
      num_units++;
      num_threads = DART_MAX(num_threads, machine->claims[unit].binding->settings.omp_threads);
    }
  DART_TRY(dart_bind_cut(spots, count, num_units, num_threads, machine->policy, machine->arena,
                         machine->pieces));
  for (int32_t unit = crowd, piece = 0; unit < machine->num_claims; unit++)
    if (is_in(machine, unit, crowd, party))
      machine->masks[unit] = machine->pieces[piece++];
  return DART_OK;
}

static dart_ret_t part_crowd(const machine_t *machine, int32_t crowd) {
  const int32_t pool_size = fill_pool(machine, crowd);
  const int32_t num_parties = form_parties(machine, crowd);
  if (!is_restricted(machine, num_parties, pool_size))
    return cut_among(machine, crowd, -1, machine->pool, pool_size);

  /* Whole cores, unless that leaves some unit without one. */
  for (dart_border_t grain = DART_BORDER_CORE; grain <= DART_BORDER_CPU; grain++) {
    DART_TRY(dart_bind_divide(machine->pool, pool_size, grain, machine->parties, num_parties));
    bool has_enough = true;
    for (int32_t party = 0; party < num_parties; party++) {
      int32_t count = 0;
      for (int32_t i = 0; i < pool_size; i++)
        if (machine->pool[i].item == party &&
            allows(machine->parties[party].allowed, &machine->pool[i]))
          machine->share[count++] = machine->pool[i];
      has_enough &= count >= machine->parties[party].num_units;
      if (count > 0) /* a party that gets nothing keeps its masks */
        DART_TRY(cut_among(machine, crowd, party, machine->share, count));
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
  int32_t *claimant = DART_ARENA_NEW(&machine->scratch, int32_t, os_limit);
  machine->core_of = DART_ARENA_NEW(&machine->scratch, int32_t, os_limit);
  if (!claimant || !machine->core_of)
    return DART_ERR_NOMEM;
  dart_cpuset_t claimed = {0};
  for (int32_t i = 0; i < num_hosts; i++)
    add_claims(machine, dart_job_host_class(job, hosts[i]), claimant, &claimed);
  dart_spots_t *spots = &machine->spots;
  for (int32_t i = 0, known = 0; i < num_hosts; i++) {
    DART_TRY(dart_spots_add(spots, dart_job_host_class(job, hosts[i])->layout, i, &claimed));
    for (; known < spots->count; known++) {
      const int32_t cpu = spots->at[known].within[DART_BORDER_CPU];
      spots->at[known].item = claimant[cpu] - 1;
      machine->core_of[cpu] = spots->at[known].within[DART_BORDER_CORE];
      dart_cpuset_remove(&claimed, cpu);
    }
  }
  dart_bind_order(spots->at, spots->count);
  return DART_OK;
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
  for (int32_t unit = 0; unit < machine->num_claims; unit++) {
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
static dart_ret_t try_as_one_crowd(machine_t *machine) {
  const sharing_t before = worst_sharing(machine);
  if (before == SHARES_NOTHING || machine->claims[0].num_units == machine->num_claims)
    return DART_OK;
  dart_cpulist_t *kept = DART_ARENA_NEW(&machine->scratch, dart_cpulist_t, machine->num_claims);
  if (!kept)
    return DART_ERR_NOMEM;
  const size_t bytes = (size_t)machine->num_claims * sizeof *kept;
  memcpy(kept, machine->masks, bytes);
  for (int32_t unit = 1; unit < machine->num_claims; unit++)
    merge_crowds(machine, 0, unit);
  DART_TRY(part_crowd(machine, 0));
  if (worst_sharing(machine) >= before)
    memcpy(machine->masks, kept, bytes);
  return DART_OK;
}

static dart_ret_t plan(machine_t *machine) {
  if (worst_sharing(machine) != SHARES_CPUS)
    return DART_OK;
  machine->pool = DART_ARENA_NEW(&machine->scratch, dart_spot_t, machine->spots.count);
  machine->share = DART_ARENA_NEW(&machine->scratch, dart_spot_t, machine->spots.count);
  machine->parties = DART_ARENA_NEW(&machine->scratch, dart_party_t, machine->num_claims);
  machine->pieces = DART_ARENA_NEW(&machine->scratch, dart_cpulist_t, machine->num_claims);
  if (!machine->pool || !machine->share || !machine->parties || !machine->pieces)
    return DART_ERR_NOMEM;
  for (int32_t unit = 0; unit < machine->num_claims; unit++)
    if (machine->claims[unit].crowd == unit && machine->claims[unit].num_units > 1)
      DART_TRY(part_crowd(machine, unit));
  return try_as_one_crowd(machine);
}

dart_ret_t dart_bind_machine(const dart_job_t *job, const int32_t *hosts, int32_t num_hosts,
                             dart_bind_policy_t policy, dart_arena_t *arena,
                             dart_cpulist_t **masks) {
  int32_t num_units = 0;
  for (int32_t i = 0; i < num_hosts; i++)
    num_units += dart_job_host_class(job, hosts[i])->bindings.count;
  machine_t machine = {.policy = policy, .arena = arena};
  machine.claims = DART_ARENA_NEW(&machine.scratch, claim_t, num_units);
  *masks = machine.masks = DART_ARENA_NEW(arena, dart_cpulist_t, num_units);
  dart_ret_t result =
      machine.claims && machine.masks ? survey(&machine, job, hosts, num_hosts) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = plan(&machine);
  free(machine.spots.at);
  dart_arena_release(&machine.scratch);
  return result;
}
