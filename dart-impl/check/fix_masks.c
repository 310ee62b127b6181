#include "check/fix_masks.h"

#include "base/array.h"
#include "base/intern.h"

typedef struct {
  int32_t *cpus; /* places in the layout, so that each core's are adjacent */
  int32_t num_cpus, num_cores, min_threads, kind;
  bool is_home;
  int32_t num_units;
  int64_t load; /* the needs of its units */
} pool_t;

typedef struct {
  const dart_mask_order_t *order;
  pool_t *pools;
  int32_t num_pools;
  int32_t *pool_of_unit;
  dart_cpulist_t *masks; /* by unit */
  dart_arena_t arena;
} dealer_t;

static dart_ret_t count_pools(dealer_t *dealer, unsigned borders, int32_t *pool_of_core) {
  const dart_layout_t *layout = dealer->order->layout;
  dart_intern_t keys = {0};
  dart_ret_t result = DART_OK;
  for (int32_t number = 0; number < layout->num_cores && result == DART_OK; number++) {
    const dart_core_t *core = &layout->cores[number];
    const bool is_home = dart_cpuset_has(dealer->order->homes, core->numa + 1);
    const int32_t key[] = {borders & DART_POOL_BY_KIND ? core->kind : 0,
                           borders & DART_POOL_BY_NUMA ? core->numa : 0,
                           borders & DART_POOL_BY_PACKAGE ? core->package : 0};
    pool_of_core[number] = -1;
    if (is_home || !(borders & DART_POOL_BY_HOMES))
      result = dart_intern_add(&keys, key, sizeof key, &pool_of_core[number]);
    if (result != DART_OK || pool_of_core[number] < 0)
      continue;
    pool_t *pool = &dealer->pools[pool_of_core[number]];
    if (pool->num_cores++ == 0 || core->num_cpus < pool->min_threads)
      pool->min_threads = core->num_cpus;
    pool->num_cpus += core->num_cpus;
    pool->kind = borders & DART_POOL_BY_KIND ? core->kind : 0;
    pool->is_home |= is_home;
  }
  dealer->num_pools = keys.count;
  dart_intern_release(&keys);
  return result;
}

static dart_ret_t make_pools(dealer_t *dealer, unsigned borders) {
  const dart_layout_t *layout = dealer->order->layout;
  int32_t *pool_of_core = DART_ARENA_NEW(&dealer->arena, int32_t, layout->num_cores);
  int32_t *places = DART_ARENA_NEW(&dealer->arena, int32_t, layout->num_cpus);
  dealer->pools = DART_ARENA_NEW(&dealer->arena, pool_t, layout->num_cores);
  if (!pool_of_core || !places || !dealer->pools)
    return DART_ERR_NOMEM;
  DART_TRY(count_pools(dealer, borders, pool_of_core));
  for (pool_t *pool = dealer->pools; pool < dealer->pools + dealer->num_pools; pool++) {
    pool->cpus = places;
    places += pool->num_cpus;
    pool->num_cpus = 0;
  }
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++) {
    const int32_t pool = pool_of_core[layout->cpus[cpu].core];
    if (pool >= 0)
      dealer->pools[pool].cpus[dealer->pools[pool].num_cpus++] = cpu;
  }
  return DART_OK;
}

/* Whether `a` is the better pool for one more unit. */
static bool is_better(const pool_t *a, const pool_t *b, int32_t need) {
  const int64_t load_a = a->load + need;
  const int64_t load_b = b->load + need;
  const bool are_empty = a->num_units == 0 && b->num_units == 0;
  const bool has_cores = load_a <= a->num_cores;
  const int orders[] = {DART_COMPARE(a->num_units < a->num_cpus, b->num_units < b->num_cpus),
                        DART_COMPARE(load_a <= a->num_cpus, load_b <= b->num_cpus),
                        DART_COMPARE(a->num_units == 0, b->num_units == 0),
                        are_empty ? DART_COMPARE(a->is_home, b->is_home) : 0,
                        are_empty ? DART_COMPARE(b->kind, a->kind) : 0,
                        DART_COMPARE(has_cores, load_b <= b->num_cores),
                        has_cores ? DART_COMPARE(a->num_cores * load_b, b->num_cores * load_a)
                                  : DART_COMPARE(a->num_cpus * load_b, b->num_cpus * load_a)};
  for (size_t i = 0; i < DART_COUNT_OF(orders); i++)
    if (orders[i] != 0)
      return orders[i] > 0;
  return false;
}

/* The largest units choose first. Those of one size then take their pools in order. */
static dart_ret_t choose_pools(dealer_t *dealer) {
  const dart_mask_order_t *order = dealer->order;
  int32_t *chosen = DART_ARENA_NEW(&dealer->arena, int32_t, order->num_units);
  if (!chosen)
    return DART_ERR_NOMEM;
  for (int32_t need = INT32_MAX, next = 0; need > 0; need = next, next = 0) {
    int32_t count = 0;
    for (int32_t unit = 0; unit < order->num_units; unit++) {
      if (order->needs[unit] < need)
        next = DART_MAX(next, order->needs[unit]);
      if (order->needs[unit] != need)
        continue;
      int32_t best = 0;
      for (int32_t pool = 1; pool < dealer->num_pools; pool++)
        best = is_better(&dealer->pools[pool], &dealer->pools[best], need) ? pool : best;
      dealer->pools[best].num_units++;
      dealer->pools[best].load += need;
      chosen[count++] = best;
    }
    DART_TRY(dart_ids_sort(chosen, count));
    for (int32_t unit = 0, taken = 0; taken < count; unit++)
      if (order->needs[unit] == need)
        dealer->pool_of_unit[unit] = chosen[taken++];
  }
  return DART_OK;
}

/* How a pool is cut: in whole cores if each unit can have enough of those, and else in CPUs. */
typedef struct {
  bool takes_cores;
  int32_t grain; /* the CPUs that one piece counts for; each unit first gets its need in pieces */
  int64_t spare; /* the pieces that are left over */
} cut_t;

static int32_t least_pieces(int32_t need, int32_t grain) {
  return (need - 1) / grain + 1;
}

static cut_t choose_cut(const dealer_t *dealer, int32_t number) {
  const pool_t *pool = &dealer->pools[number];
  int64_t spare_cores = pool->num_cores;
  for (int32_t unit = 0; unit < dealer->order->num_units; unit++)
    if (dealer->pool_of_unit[unit] == number)
      spare_cores -= least_pieces(dealer->order->needs[unit], pool->min_threads);
  if (spare_cores >= 0)
    return (cut_t){true, pool->min_threads, spare_cores};
  if (pool->load <= pool->num_cpus)
    return (cut_t){false, 1, pool->num_cpus - pool->load};
  return (cut_t){false, INT32_MAX, pool->num_cpus - pool->num_units};
}

/* The spare pieces go to the units in proportion to their needs. */
static dart_ret_t cut_pool(dealer_t *dealer, int32_t number) {
  const dart_layout_t *layout = dealer->order->layout;
  const pool_t *pool = &dealer->pools[number];
  const cut_t cut = choose_cut(dealer, number);
  const int32_t *next = pool->cpus;
  dart_cpuset_t mask = {0};
  int64_t served = 0;
  for (int32_t unit = 0; unit < dealer->order->num_units; unit++) {
    if (dealer->pool_of_unit[unit] != number)
      continue;
    const int32_t need = dealer->order->needs[unit];
    int64_t pieces = least_pieces(need, cut.grain) + cut.spare * (served + need) / pool->load -
                     cut.spare * served / pool->load;
    served += need;
    dart_cpuset_clear(&mask);
    for (; pieces > 0; pieces--) {
      const int32_t width = cut.takes_cores ? layout->cores[layout->cpus[*next].core].num_cpus : 1;
      for (int32_t i = 0; i < width; i++)
        dart_cpuset_add(&mask, layout->cpus[*next++].os_index);
    }
    DART_TRY(dart_cpulist_from_set(&dealer->arena, &mask, &dealer->masks[unit]));
  }
  return DART_OK;
}

static dart_ret_t deal(dealer_t *dealer, unsigned borders, dart_host_bindings_t *bindings) {
  const int32_t num_units = dealer->order->num_units;
  dealer->pool_of_unit = DART_ARENA_NEW(&dealer->arena, int32_t, num_units);
  dealer->masks = DART_ARENA_NEW(&dealer->arena, dart_cpulist_t, num_units);
  if (!dealer->pool_of_unit || !dealer->masks)
    return DART_ERR_NOMEM;
  DART_TRY(make_pools(dealer, borders));
  int32_t num_cpus = 0;
  for (int32_t pool = 0; pool < dealer->num_pools; pool++)
    num_cpus += dealer->pools[pool].num_cpus;
  if (num_cpus < num_units)
    return DART_OK;
  DART_TRY(choose_pools(dealer));
  for (int32_t pool = 0; pool < dealer->num_pools; pool++)
    DART_TRY(cut_pool(dealer, pool));
  for (int32_t unit = 0; unit < num_units; unit++)
    DART_TRY(dart_host_bindings_add_copy(bindings, &(dart_binding_t){.mask = dealer->masks[unit]}));
  return DART_OK;
}

dart_ret_t dart_deal_masks(const dart_mask_order_t *order, unsigned borders,
                           dart_host_bindings_t *bindings) {
  dealer_t dealer = {.order = order};
  const dart_ret_t result = deal(&dealer, borders, bindings);
  dart_arena_release(&dealer.arena);
  return result;
}
