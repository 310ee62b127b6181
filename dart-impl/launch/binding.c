#include "launch/binding.h"

#include "base/number.h"

dart_ret_t dart_order_add(const dart_bind_order_t *order, const dart_cpuset_t *cpus,
                          dart_host_bindings_t *bindings) {
  const dart_unit_settings_t settings = {.omp_threads = order->threads};
  if (dart_cpuset_next(cpus, -1) >= 0)
    return dart_host_bindings_add(bindings, cpus, NULL, settings);
  dart_cpuset_t all = {0};
  dart_cpulist_add_to(order->layout->all_cpus, &all);
  return dart_host_bindings_add(bindings, &all, NULL, settings);
}

dart_ret_t dart_bind_none(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_cpuset_t none = {0};
  for (int32_t i = 0; i < order->num_ranks; i++)
    DART_TRY(dart_order_add(order, &none, bindings));
  return DART_OK;
}

/* Goes round the objects, and numbers next the first unnumbered rank that is mapped to each, or
 * all. */
static void rank_round_objects(int32_t num_ranks, bool fills, const dart_span_t *locales,
                               dart_objects_t objects, int32_t *cursors, bool *is_ranked,
                               int32_t *sequence) {
  int32_t done = 0;
  for (int32_t before = -1; done > before;) {
    before = done;
    for (int32_t object = 0; object < objects.count; object++) {
      for (int32_t *next = &cursors[object]; *next < num_ranks; ++*next) {
        if (is_ranked[*next] || !dart_spans_meet(locales[*next], objects.at[object]))
          continue;
        is_ranked[*next] = true;
        sequence[done++] = *next;
        if (!fills)
          break;
      }
    }
  }
  for (int32_t i = 0; i < num_ranks; i++)
    if (!is_ranked[i])
      sequence[done++] = i;
}

dart_ret_t dart_order_rank(dart_bind_order_t *order, const dart_span_t *locales,
                           int32_t *sequence) {
  const dart_rule_t rule = order->rules.ranking;
  for (int32_t i = 0; i < order->num_ranks; i++)
    sequence[i] = i;
  if (!dart_rule_ranks_objects(rule) || order->rules.mapping.way == DART_WAY_SEQ)
    return DART_OK;
  dart_objects_t objects;
  int32_t *cursors = NULL;
  bool *is_ranked = NULL;
  DART_TRY(dart_objects_list(order->layout, dart_rules_ranked_object(&order->rules), DART_NUMA_ALL,
                             "--rank-by", &order->scratch, &objects));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, cursors, objects.count));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, is_ranked, order->num_ranks));
  rank_round_objects(order->num_ranks, rule.way == DART_WAY_FILL, locales, objects, cursors,
                     is_ranked, sequence);
  return DART_OK;
}

bool dart_scan_range(const char **cursor, int64_t *first, int64_t *last) {
  if (!dart_scan_digits(cursor, first))
    return false;
  *last = *first;
  if (**cursor != '-')
    return true;
  ++*cursor;
  return dart_scan_digits(cursor, last) && *last >= *first && **cursor != '-';
}

/* Reads one rank's "0-3+8", and the comma after it. As in Hydra, CPUs that the host lacks are
 * dropped. */
static dart_ret_t scan_user_set(const dart_layout_t *layout, const char **cursor,
                                dart_cpuset_t *cpus) {
  dart_cpuset_clear(cpus);
  for (bool has_more = **cursor != '\0'; has_more;) {
    const char *start = *cursor;
    int64_t first = 0;
    int64_t last = 0;
    if (!dart_scan_range(cursor, &first, &last))
      return DART_FAIL(DART_ERR_INVAL, "user: takes a list such as 0-3,4+6, not '%.40s'", start);
    for (int64_t cpu = first; cpu <= last && cpu < layout->os_limit; cpu++)
      if (dart_layout_cpu_index(layout, (int32_t)cpu) >= 0)
        dart_cpuset_add(cpus, (int32_t)cpu);
    has_more = **cursor == '+';
    *cursor += **cursor != '\0';
  }
  return DART_OK;
}

dart_ret_t dart_bind_list(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const char *cursor = order->rules.binding.list;
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    DART_TRY(scan_user_set(order->layout, &cursor, &cpus));
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}

dart_ret_t dart_bind_cpu_list(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_rules_t *rules = &order->rules;
  dart_cpuset_t all = {0};
  int64_t first = 0;
  int64_t last = 0;
  for (const char *cursor = rules->cpu_list; dart_scan_range(&cursor, &first, &last);
       cursor += *cursor == ',')
    if (!dart_add_logical_cpus(order->layout, rules->counts_hwthreads, first, last, &all))
      return DART_FAIL(DART_ERR_INVAL, "--cpu-set %.80s names %s that the host lacks; shorten it",
                       rules->cpu_list, rules->counts_hwthreads ? "a hardware thread" : "a core");
  if (rules->is_ordered && order->num_ranks > dart_cpuset_count(&all))
    return DART_FAIL(DART_ERR_INVAL,
                     "--cpu-set has too few CPUs for %d ranks; add some, or lower -n",
                     order->num_ranks);
  dart_cpuset_t one = {0};
  for (int32_t rank = 0, cpu = -1; rank < order->num_ranks; rank++) {
    if (rules->is_ordered) {
      cpu = dart_cpuset_next(&all, cpu);
      dart_cpuset_clear(&one);
      dart_cpuset_add(&one, cpu);
    }
    DART_TRY(dart_order_add(order, rules->is_ordered ? &one : &all, bindings));
  }
  return DART_OK;
}

bool dart_bindings_overlap(const dart_host_bindings_t *bindings) {
  dart_cpuset_t all = {0};
  int64_t count = 0;
  for (int32_t rank = 0; rank < bindings->count; rank++) {
    dart_cpulist_add_to(bindings->at[rank].mask, &all);
    count += bindings->at[rank].mask.count;
  }
  return count > dart_cpuset_count(&all);
}

bool dart_bindings_are_prefix(const dart_host_bindings_t *start,
                              const dart_host_bindings_t *whole) {
  for (int32_t rank = 0; rank < start->count; rank++)
    if (!dart_cpulist_is_equal(start->at[rank].mask, whole->at[rank].mask))
      return false;
  return true;
}
