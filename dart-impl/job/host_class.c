/* Splitting a host into its domains. job/share.c computes what each unit gets. */
#include "job/host_class.h"

#include <stdlib.h>

#include "base/array.h"

static const dart_locality_scope_t level_scopes[DART_NUM_LEVELS] = {
    DART_LOCALITY_SCOPE_PROC_GROUP, DART_LOCALITY_SCOPE_NUMA, DART_LOCALITY_SCOPE_CACHE};

/* Scratch space, with an entry for each core unless it says otherwise. */
typedef struct {
  dart_host_class_t *host_class;
  int32_t *leader;       /* a union-find forest, whose roots are each set's first core */
  int32_t *first_owned;  /* first core of each owner, indexed by owner + 1 */
  int32_t *part_of_core; /* the deepest so far */
  int32_t part_capacity;
  dart_arena_t arena;
} splitter_t;

static int32_t find_leader(int32_t *leader, int32_t core) {
  while (leader[core] != core)
    core = leader[core] = leader[leader[core]];
  return core;
}

static void unite(int32_t *leader, int32_t a, int32_t b) {
  a = find_leader(leader, a);
  b = find_leader(leader, b);
  leader[DART_MAX(a, b)] = DART_MIN(a, b);
}

static int32_t first_core(const dart_host_class_t *host_class, int32_t index) {
  return host_class->layout->cpus[host_class->shares[index].first_cpu].core;
}

/* Unites those of `cores` that are in the same object of the scope. */
static void unite_by_owner(splitter_t *splitter, const int32_t *cores, int32_t count,
                           dart_locality_scope_t scope) {
  const dart_layout_t *layout = splitter->host_class->layout;
  for (int32_t i = count - 1; i >= 0; i--)
    splitter->first_owned[dart_layout_owner(layout, cores[i], scope) + 1] = cores[i];
  for (int32_t i = 0; i < count; i++)
    splitter->leader[cores[i]] =
        splitter->first_owned[dart_layout_owner(layout, cores[i], scope) + 1];
}

/* Unites the sets that one mask spans, for the units in `part`, or for all units if that is -1. */
static void unite_by_masks(splitter_t *splitter, int32_t part) {
  const dart_host_class_t *host_class = splitter->host_class;
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    const dart_cpulist_t mask = host_class->bindings.at[index].mask;
    const int32_t first = first_core(host_class, index);
    if ((index > 0 && mask.at == host_class->bindings.at[index - 1].mask.at) ||
        (part >= 0 && splitter->part_of_core[first] != part))
      continue;
    for (int32_t i = 0; i < mask.count; i++)
      unite(splitter->leader, first, dart_layout_core_of(host_class->layout, mask.at[i]));
  }
}

static dart_ret_t measure_part(dart_host_class_t *host_class, const int32_t *cores, int32_t count,
                               dart_part_t *part) {
  dart_cpuset_t cpus = {0};
  for (int32_t i = 0; i < count; i++)
    dart_layout_core_cpus(host_class->layout, cores[i], &cpus);
  const dart_part_t *parent = part->parent >= 0 ? &host_class->parts[part->parent] : NULL;
  if (parent && parent->figures.num_cores == count) {
    part->figures = parent->figures;
    part->cpus = parent->cpus;
  } else {
    part->figures = dart_host_class_measure(host_class, &cpus);
    DART_TRY(dart_cpulist_from_set(&host_class->arena, &cpus, &part->cpus));
  }
  dart_cpuset_t local = {0};
  for (int32_t memory = 0; memory < host_class->layout->num_memories; memory++)
    if (!parent || dart_cpulist_meets(host_class->layout->memories[memory].cpus, &cpus))
      dart_cpuset_add(&local, memory);
  dart_cpulist_t list;
  DART_TRY(dart_cpulist_from_set(&host_class->arena, &local, &list));
  part->num_memories = list.count;
  part->memories = list.at;
  return DART_OK;
}

static dart_ret_t add_part(splitter_t *splitter, int32_t parent, dart_locality_scope_t scope,
                           const int32_t *cores, int32_t count) {
  dart_host_class_t *host_class = splitter->host_class;
  DART_TRY(DART_RESERVE(host_class->parts, splitter->part_capacity, host_class->num_parts + 1));
  dart_part_t part = {.scope = scope, .parent = parent, .first_binding = -1};
  const int32_t first_owner = dart_layout_owner(host_class->layout, cores[0], scope);
  for (int32_t i = 0; i < count; i++) {
    splitter->part_of_core[cores[i]] = host_class->num_parts;
    part.is_merged |= dart_layout_owner(host_class->layout, cores[i], scope) != first_owner;
  }
  DART_TRY(measure_part(host_class, cores, count, &part));
  if (parent >= 0)
    part.index_in_parent = host_class->parts[parent].num_children++;
  host_class->parts[host_class->num_parts++] = part;
  return DART_OK;
}

/* Cores of one child get one key: a processor group's fastest kind, or else the first core. */
static void rank_cores(splitter_t *splitter, const int32_t *cores, int32_t count,
                       dart_level_t level, dart_keyed_t *ranked) {
  for (int32_t i = 0; i < count; i++)
    ranked[i] = (dart_keyed_t){find_leader(splitter->leader, cores[i]), cores[i]};
  if (level == DART_LEVEL_GROUP) {
    const dart_core_t *all = splitter->host_class->layout->cores;
    int32_t *fastest = splitter->first_owned;
    for (int32_t i = 0; i < count; i++) {
      const int32_t leader = ranked[i].key;
      const int32_t kind = all[cores[i]].kind;
      fastest[leader] = cores[i] == leader ? kind : DART_MIN(fastest[leader], kind);
    }
    for (int32_t i = 0; i < count; i++)
      ranked[i].key = fastest[ranked[i].key];
  }
  dart_keyed_sort(ranked, count);
}

/* Adds the parts below `parent`, and reorders its `cores` to match. */
static dart_ret_t split(splitter_t *splitter, int32_t parent, int32_t *cores, int32_t count,
                        dart_level_t level) {
  dart_host_class_t *host_class = splitter->host_class;
  if (level == DART_NUM_LEVELS ||
      (level == DART_LEVEL_CACHE && host_class->layout->num_caches == 0))
    return DART_OK;
  dart_keyed_t *ranked = NULL;
  DART_TRY(DART_ARENA_ALLOC(&splitter->arena, ranked, count));
  unite_by_owner(splitter, cores, count, level_scopes[level]);
  unite_by_masks(splitter, parent);
  rank_cores(splitter, cores, count, level, ranked);
  for (int32_t first = 0, end = 0; first < count; first = end) {
    for (; end < count && ranked[end].key == ranked[first].key; end++)
      cores[end] = ranked[end].index;
    DART_TRY(add_part(splitter, parent, level_scopes[level], cores + first, end - first));
    host_class->parts_at[level]++;
    DART_TRY(split(splitter, host_class->num_parts - 1, cores + first, end - first, level + 1));
  }
  return DART_OK;
}

static void note_share(dart_host_class_t *host_class, int32_t index, dart_part_t *part) {
  if (part->first_binding < 0)
    part->first_binding = index;
  const dart_share_t *first = &host_class->shares[part->first_binding];
  part->has_unequal_shares |=
      first->num_threads != host_class->shares[index].num_threads ||
      !dart_figures_are_equal(&first->figures, &host_class->shares[index].figures);
}

static void assign_units_to_parts(const splitter_t *splitter) {
  dart_host_class_t *host_class = splitter->host_class;
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    int32_t *parts = host_class->shares[index].parts;
    const int32_t deepest = splitter->part_of_core[first_core(host_class, index)];
    const bool is_cache = host_class->parts[deepest].scope == DART_LOCALITY_SCOPE_CACHE;
    parts[DART_LEVEL_CACHE] = deepest;
    parts[DART_LEVEL_NUMA] = is_cache ? host_class->parts[deepest].parent : deepest;
    parts[DART_LEVEL_GROUP] = host_class->parts[parts[DART_LEVEL_NUMA]].parent;
    for (int32_t part = deepest; part >= 0; part = host_class->parts[part].parent)
      note_share(host_class, index, &host_class->parts[part]);
  }
}

static void group_units(splitter_t *splitter, const int32_t *cores, dart_locality_scope_t scope) {
  dart_host_class_t *host_class = splitter->host_class;
  unite_by_owner(splitter, cores, host_class->layout->num_cores, scope);
  unite_by_masks(splitter, -1);
  for (int32_t index = 0; index < host_class->bindings.count; index++) {
    dart_share_t *share = &host_class->shares[index];
    int32_t *group = scope == DART_LOCALITY_SCOPE_PACKAGE ? &share->package
                     : scope == DART_LOCALITY_SCOPE_CACHE ? &share->cache
                                                          : &share->core;
    *group = find_leader(splitter->leader, first_core(host_class, index));
  }
}

static dart_ret_t split_host(splitter_t *splitter) {
  const dart_layout_t *layout = splitter->host_class->layout;
  const int32_t count = layout->num_cores;
  const int32_t most_owners = count + layout->num_memories + layout->num_caches + 1;
  int32_t *cores = NULL;
  DART_TRY(DART_ARENA_ALLOC(&splitter->arena, cores, count));
  DART_TRY(DART_ARENA_ALLOC(&splitter->arena, splitter->leader, count));
  DART_TRY(DART_ARENA_ALLOC(&splitter->arena, splitter->part_of_core, count));
  DART_TRY(DART_ARENA_ALLOC(&splitter->arena, splitter->first_owned, most_owners));
  for (int32_t core = 0; core < count; core++)
    cores[core] = core;
  group_units(splitter, cores, DART_LOCALITY_SCOPE_PACKAGE);
  group_units(splitter, cores, DART_LOCALITY_SCOPE_CACHE);
  group_units(splitter, cores, DART_LOCALITY_SCOPE_CORE);
  DART_TRY(add_part(splitter, -1, DART_LOCALITY_SCOPE_NODE, cores, count));
  DART_TRY(split(splitter, DART_PART_WHOLE, cores, count, DART_LEVEL_GROUP));
  assign_units_to_parts(splitter);
  return DART_OK;
}

dart_ret_t dart_host_class_derive(dart_host_class_t *host_class) {
  DART_TRY(dart_host_class_derive_shares(host_class));
  splitter_t splitter = {.host_class = host_class};
  const dart_ret_t result = split_host(&splitter);
  dart_arena_release(&splitter.arena);
  return result;
}

void dart_host_class_release(dart_host_class_t *host_class) {
  dart_layout_release(host_class->layout);
  dart_host_bindings_release(&host_class->bindings);
  free(host_class->parts);
  dart_arena_release(&host_class->arena);
  *host_class = (dart_host_class_t){0};
}

int32_t dart_host_class_domain(const dart_host_class_t *host_class, int32_t index,
                               dart_locality_scope_t scope) {
  const dart_share_t *share = &host_class->shares[index];
  switch (scope) {
  case DART_LOCALITY_SCOPE_PROC_GROUP:
    return share->parts[DART_LEVEL_GROUP];
  case DART_LOCALITY_SCOPE_NUMA:
    return share->parts[DART_LEVEL_NUMA];
  case DART_LOCALITY_SCOPE_PACKAGE:
    return share->package;
  case DART_LOCALITY_SCOPE_CACHE:
    return host_class->layout->num_caches > 0 ? share->cache : share->parts[DART_LEVEL_NUMA];
  case DART_LOCALITY_SCOPE_CORE:
    return share->core;
  default:
    return 0;
  }
}
