/* Open MPI 4 maps each rank to an object, its locale, and then binds it to an object that overlaps
 * that. */

#include "base/array.h"
#include "launch/launchers/openmpi.h"

typedef struct {
  dart_bind_order_t *order;
  dart_objects_t map_objects, targets;
  int32_t *loads;       /* the ranks bound to each target */
  dart_span_t *locales; /* one a rank, in the order of mapping, as are the next */
  dart_span_t *masks;
  int32_t *sequence;
  bool is_overloaded;
} binder_t;

static dart_rule_t by_object(dart_object_t object) {
  return (dart_rule_t){DART_WAY_OBJECT, object, 1, NULL};
}

bool dart_openmpi_fill_defaults(dart_rules_t *rules, int32_t job_size, bool is_oversubscribed) {
  const dart_rule_t cpu =
      by_object(rules->counts_hwthreads ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE);
  const dart_rule_t by_size = job_size <= 2 ? cpu : by_object(DART_OBJECT_NUMA);
  if (rules->mapping.way == DART_WAY_DEFAULT)
    rules->mapping = rules->cpus_per_rank > 1 ? by_object(DART_OBJECT_NUMA) : by_size;
  if (rules->binding.way != DART_WAY_DEFAULT)
    return false;
  rules->may_overload = rules->overloads_default_binding;
  if (rules->cpus_per_rank > 0)
    rules->binding = cpu;
  else if (is_oversubscribed)
    rules->binding.way = DART_WAY_NONE;
  else
    rules->binding = rules->mapping.way == DART_WAY_OBJECT ? rules->mapping : by_size;
  return rules->cpus_per_rank == 0;
}

/* What Open MPI counts as CPUs: cores, unless it is told to use threads. */
static int32_t count_cpus(const dart_bind_order_t *order, dart_span_t span) {
  return order->rules.counts_hwthreads ? span.end - span.first
                                       : dart_span_count_cores(order->layout, span);
}

/* The object that the host's rank is mapped to. */
static int32_t mapped_object(const binder_t *binder, int32_t rank) {
  const dart_rule_t rule = binder->order->rules.mapping;
  return (rule.way == DART_WAY_PPR ? rank / rule.count : rank) % binder->map_objects.count;
}

static dart_ret_t map(binder_t *binder) {
  dart_bind_order_t *order = binder->order;
  const dart_rule_t rule = order->rules.mapping;

  DART_TRY(dart_objects_list(order->layout,
                             dart_rule_has_objects(rule) ? rule.object : DART_OBJECT_NODE,
                             DART_NUMA_ALL, NULL, &order->scratch, &binder->map_objects));
  if (binder->map_objects.count == 0) /* it falls back on mapping by slot */
    binder->map_objects.at[binder->map_objects.count++] = (dart_span_t){0, order->layout->num_cpus};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    binder->locales[rank] = binder->map_objects.at[mapped_object(binder, rank)];
    const int32_t num_cpus = count_cpus(order, binder->locales[rank]);
    if (rule.way == DART_WAY_OBJECT && num_cpus < order->rules.cpus_per_rank)
      return DART_FAIL(DART_ERR_INVAL,
                       "a %s has %d CPUs, too few for PE=%d; write --map-by slot:PE=%d",
                       dart_object_names[rule.object], num_cpus, order->rules.cpus_per_rank,
                       order->rules.cpus_per_rank);
  }
  return DART_OK;
}

static bool has_room(const binder_t *binder, int32_t target) {
  return binder->loads[target] < count_cpus(binder->order, binder->targets.at[target]);
}

/* A rank stays on its locale, or moves to the next that has room, or else to an earlier one. */
static int32_t find_in_place(const binder_t *binder, int32_t locale) {

  for (int32_t target = locale; target < binder->targets.count; target++)
    if (has_room(binder, target))
      return target;
  for (int32_t target = locale - 1; target >= 0; target--)
    if (has_room(binder, target))
      return target;
  return locale;
}

static int32_t find_least_loaded(const binder_t *binder, dart_span_t locale) {
  int32_t best = -1;
  for (int32_t target = 0; target < binder->targets.count; target++)
    if (dart_spans_meet(locale, binder->targets.at[target]) &&
        (best < 0 || binder->loads[target] < binder->loads[best]))
      best = target;
  return best;
}

static dart_ret_t bind_rank(binder_t *binder, int32_t rank) {
  const dart_rules_t *rules = &binder->order->rules;
  const bool is_in_place =
      dart_rule_has_objects(rules->mapping) && rules->mapping.object == rules->binding.object;
  const int32_t first = is_in_place ? find_in_place(binder, mapped_object(binder, rank))
                                    : find_least_loaded(binder, binder->locales[rank]);
  if (first < 0)
    return DART_FAIL(DART_ERR_INVAL, "a rank is mapped to CPUs that have no %s; change --bind-to",
                     dart_object_names[rules->binding.object]);
  const int32_t width = is_in_place ? 1 : DART_MAX(1, rules->cpus_per_rank);
  int32_t target = first;
  for (int32_t num_cpus = 0; num_cpus < width; target++) {
    if (target == binder->targets.count)
      return DART_FAIL(DART_ERR_INVAL, "the CPUs run out for %d ranks of PE=%d; lower -n or PE",
                       binder->order->num_ranks, rules->cpus_per_rank);
    binder->is_overloaded |= !has_room(binder, target) && !rules->may_overload;
    binder->loads[target]++;
    num_cpus += count_cpus(binder->order, binder->targets.at[target]);
  }
  binder->masks[rank] =
      (dart_span_t){binder->targets.at[first].first, binder->targets.at[target - 1].end};
  return DART_OK;
}

dart_ret_t dart_openmpi_bind(dart_bind_order_t *order, dart_host_bindings_t *bindings) {

  binder_t binder = {.order = order};
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder.locales, order->num_ranks));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder.masks, order->num_ranks));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder.sequence, order->num_ranks));
  const dart_object_t object = order->rules.binding.object;
  DART_TRY(map(&binder));
  DART_TRY(dart_objects_list(order->layout, object, DART_NUMA_ALL, "--bind-to", &order->scratch,
                             &binder.targets));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder.loads, binder.targets.count));
  for (int32_t rank = 0; rank < order->num_ranks && !binder.is_overloaded; rank++)
    DART_TRY(bind_rank(&binder, rank));
  if (binder.is_overloaded && order->unbinds_on_overload)
    return dart_bind_none(order, bindings);
  if (binder.is_overloaded)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d ranks would put more on one %s than it has CPUs; lower -n, or pass "
                     "--bind-to none or --bind-to %s:overload-allowed",
                     order->num_ranks, dart_object_names[object], dart_object_names[object]);

  DART_TRY(dart_order_rank(order, binder.locales, binder.sequence));
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    dart_cpuset_clear(&cpus);
    dart_span_add_to(order->layout, binder.masks[binder.sequence[rank]], &cpus);
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}
