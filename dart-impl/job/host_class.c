/* Cutting a host into its domains. job/share.c has what each unit gets. */
#include "job/host_class.h"

#include <stdlib.h>

#include "base/array.h"
#include "job/devices.h"
#include "job/share.h"

static const dart_locality_scope_t level_scopes[DART_NUM_LEVELS] = {
    DART_LOCALITY_SCOPE_PROC_GROUP, DART_LOCALITY_SCOPE_NUMA, DART_LOCALITY_SCOPE_CACHE};

/* Scratch space, with an entry for each core unless it says otherwise. */
typedef struct {
  dart_host_class_t *host_class;
  int32_t *leader;       /* a union-find forest, whose roots are each set's first core */
  int32_t *first_owned;  /* for each owner, and for none: its first core */
  int32_t *part_of_core; /* the deepest so far */
  int32_t part_capacity;
  dart_arena_t arena;
} cutter_t;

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

static int32_t first_core(const dart_host_class_t *host_class, int32_t binding) {
  return host_class->layout->cpus[host_class->shares[binding].first_cpu].core;
}

/* Joins those of `cores` that have one owner at the scope. */
static void unite_by_owner(cutter_t *cutter, const int32_t *cores, int32_t count,
                           dart_locality_scope_t scope) {
  const dart_layout_t *layout = cutter->host_class->layout;
  for (int32_t i = count - 1; i >= 0; i--)
    cutter->first_owned[dart_layout_owner(layout, cores[i], scope) + 1] = cores[i];
  for (int32_t i = 0; i < count; i++)
    cutter->leader[cores[i]] = cutter->first_owned[dart_layout_owner(layout, cores[i], scope) + 1];
}

/* Joins the sets that a mask straddles, for the bindings whose cores are in `part`, or for all. */
static void unite_by_masks(cutter_t *cutter, int32_t part) {
  const dart_host_class_t *host_class = cutter->host_class;
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    const dart_cpulist_t mask = host_class->bindings.at[binding].mask;
    const int32_t first = first_core(host_class, binding);
    if ((binding > 0 && mask.at == host_class->bindings.at[binding - 1].mask.at) ||
        (part >= 0 && cutter->part_of_core[first] != part))
      continue;
    for (int32_t i = 0; i < mask.count; i++)
      unite(cutter->leader, first, dart_layout_core_of(host_class->layout, mask.at[i]));
  }
}

static dart_ret_t list_memories(dart_host_class_t *host_class, const dart_cpuset_t *cpus,
                                dart_part_t *part) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_t local = {0};
  for (int32_t memory = 0; memory < layout->num_memories; memory++)
    if (part->parent < 0 || dart_cpulist_meets(layout->memories[memory].cpus, cpus))
      dart_cpuset_add(&local, memory);
  dart_cpulist_t list;
  DART_TRY(dart_cpulist_from_set(&host_class->arena, &local, &list));
  part->num_memories = list.count;
  part->memories = list.at;
  return DART_OK;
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
  return list_memories(host_class, &cpus, part);
}

static dart_ret_t add_part(cutter_t *cutter, int32_t parent, dart_locality_scope_t scope,
                           const int32_t *cores, int32_t count) {
  dart_host_class_t *host_class = cutter->host_class;
  DART_TRY(DART_RESERVE(host_class->parts, cutter->part_capacity, host_class->num_parts + 1));
  dart_part_t part = {.scope = scope, .parent = parent, .first_binding = -1};
  const int32_t first_owner = dart_layout_owner(host_class->layout, cores[0], scope);
  for (int32_t i = 0; i < count; i++) {
    cutter->part_of_core[cores[i]] = host_class->num_parts;
    part.is_merged |= dart_layout_owner(host_class->layout, cores[i], scope) != first_owner;
  }
  DART_TRY(measure_part(host_class, cores, count, &part));
  if (parent >= 0)
    part.index_in_parent = host_class->parts[parent].num_children++;
  host_class->parts[host_class->num_parts++] = part;
  return DART_OK;
}

typedef struct {
  int32_t rank, core; /* cores of one child have one rank, and children go by rank */
} ranked_core_t;

static int compare_ranked(const void *left, const void *right) {
  const ranked_core_t *a = left;
  const ranked_core_t *b = right;
  return a->rank != b->rank ? DART_COMPARE(a->rank, b->rank) : DART_COMPARE(a->core, b->core);
}

/* Processor groups go by their fastest kind, and all else by its first core. */
static void rank_cores(cutter_t *cutter, const int32_t *cores, int32_t count, dart_level_t level,
                       ranked_core_t *ranked) {
  for (int32_t i = 0; i < count; i++)
    ranked[i] = (ranked_core_t){find_leader(cutter->leader, cores[i]), cores[i]};
  if (level == DART_LEVEL_GROUP) {
    const dart_core_t *all = cutter->host_class->layout->cores;
    int32_t *fastest = cutter->first_owned;
    for (int32_t i = 0; i < count; i++) {
      const int32_t leader = ranked[i].rank;
      const int32_t kind = all[cores[i]].kind;
      fastest[leader] = cores[i] == leader ? kind : DART_MIN(fastest[leader], kind);
    }
    for (int32_t i = 0; i < count; i++)
      ranked[i].rank = fastest[ranked[i].rank];
  }
  qsort(ranked, (size_t)count, sizeof *ranked, compare_ranked);
}

/* Adds the parts below `parent`, which has `cores`. It reorders them. */
static dart_ret_t cut(cutter_t *cutter, int32_t parent, int32_t *cores, int32_t count,
                      dart_level_t level) {
  dart_host_class_t *host_class = cutter->host_class;
  if (level == DART_NUM_LEVELS ||
      (level == DART_LEVEL_CACHE && host_class->layout->num_caches == 0))
    return DART_OK;
  ranked_core_t *ranked = DART_ARENA_NEW(&cutter->arena, ranked_core_t, count);
  if (!ranked)
    return DART_ERR_NOMEM;
  unite_by_owner(cutter, cores, count, level_scopes[level]);
  unite_by_masks(cutter, parent);
  rank_cores(cutter, cores, count, level, ranked);
  for (int32_t first = 0, end = 0; first < count; first = end) {
    for (; end < count && ranked[end].rank == ranked[first].rank; end++)
      cores[end] = ranked[end].core;
    DART_TRY(add_part(cutter, parent, level_scopes[level], cores + first, end - first));
    host_class->parts_at[level]++;
    DART_TRY(cut(cutter, host_class->num_parts - 1, cores + first, end - first, level + 1));
  }
  return DART_OK;
}

static void compare_share(dart_host_class_t *host_class, int32_t binding, dart_part_t *part) {
  if (part->first_binding < 0)
    part->first_binding = binding;
  const dart_share_t *first = &host_class->shares[part->first_binding];
  part->has_unequal_shares |=
      first->num_threads != host_class->shares[binding].num_threads ||
      !dart_figures_are_equal(&first->figures, &host_class->shares[binding].figures);
}

static void binding_in_parts(const cutter_t *cutter) {
  dart_host_class_t *host_class = cutter->host_class;
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    int32_t *parts = host_class->shares[binding].parts;
    const int32_t deepest = cutter->part_of_core[first_core(host_class, binding)];
    const bool is_cache = host_class->parts[deepest].scope == DART_LOCALITY_SCOPE_CACHE;
    parts[DART_LEVEL_CACHE] = deepest;
    parts[DART_LEVEL_NUMA] = is_cache ? host_class->parts[deepest].parent : deepest;
    parts[DART_LEVEL_GROUP] = host_class->parts[parts[DART_LEVEL_NUMA]].parent;
    for (int32_t part = deepest; part >= 0; part = host_class->parts[part].parent)
      compare_share(host_class, binding, &host_class->parts[part]);
  }
}

static void tie_bindings(cutter_t *cutter, const int32_t *cores, dart_locality_scope_t scope) {
  dart_host_class_t *host_class = cutter->host_class;
  unite_by_owner(cutter, cores, host_class->layout->num_cores, scope);
  unite_by_masks(cutter, -1);
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    dart_share_t *share = &host_class->shares[binding];
    int32_t *tie = scope == DART_LOCALITY_SCOPE_PACKAGE ? &share->package
                   : scope == DART_LOCALITY_SCOPE_CACHE ? &share->cache
                                                        : &share->core;
    *tie = find_leader(cutter->leader, first_core(host_class, binding));
  }
}

static dart_ret_t cut_host(cutter_t *cutter) {
  const dart_layout_t *layout = cutter->host_class->layout;
  const int32_t count = layout->num_cores;
  const int32_t most_owners = count + layout->num_memories + layout->num_caches + 1;
  int32_t *cores = DART_ARENA_NEW(&cutter->arena, int32_t, count);
  cutter->leader = DART_ARENA_NEW(&cutter->arena, int32_t, count);
  cutter->part_of_core = DART_ARENA_NEW(&cutter->arena, int32_t, count);
  cutter->first_owned = DART_ARENA_NEW(&cutter->arena, int32_t, most_owners);
  if (!cores || !cutter->leader || !cutter->part_of_core || !cutter->first_owned)
    return DART_ERR_NOMEM;
  for (int32_t core = 0; core < count; core++)
    cores[core] = core;
  tie_bindings(cutter, cores, DART_LOCALITY_SCOPE_PACKAGE);
  tie_bindings(cutter, cores, DART_LOCALITY_SCOPE_CACHE);
  tie_bindings(cutter, cores, DART_LOCALITY_SCOPE_CORE);
  DART_TRY(add_part(cutter, -1, DART_LOCALITY_SCOPE_NODE, cores, count));
  DART_TRY(cut(cutter, DART_PART_WHOLE, cores, count, DART_LEVEL_GROUP));
  binding_in_parts(cutter);
  return DART_OK;
}

dart_ret_t dart_host_class_derive(dart_host_class_t *host_class) {
  DART_TRY(dart_host_class_derive_shares(host_class));
  cutter_t cutter = {.host_class = host_class};
  const dart_ret_t result = cut_host(&cutter);
  dart_arena_release(&cutter.arena);
  return result == DART_OK ? dart_host_class_deal_devices(host_class) : result;
}

void dart_host_class_release(dart_host_class_t *host_class) {
  dart_layout_release(host_class->layout);
  dart_host_bindings_release(&host_class->bindings);
  free(host_class->parts);
  dart_arena_release(&host_class->arena);
  *host_class = (dart_host_class_t){0};
}

int32_t dart_host_class_domain(const dart_host_class_t *host_class, int32_t binding,
                               dart_locality_scope_t scope) {
  const dart_share_t *share = &host_class->shares[binding];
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
