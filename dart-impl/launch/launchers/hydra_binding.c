/* Hydra deals ranks round the domains of -map-by, and takes -bind-to's objects in turn in each. */

#include "launch/launchers/hydra.h"

typedef struct {
  const dart_bind_order_t *order;
  dart_rule_t mapping, binding;
  dart_objects_t map_objects, targets;
} binder_t;

/* The fewest steps that add up to a multiple of `whole`. */
static int32_t count_steps(int64_t step, int64_t whole) {
  int32_t steps = 1;
  while (steps * step % whole != 0)
    steps++;
  return steps;
}

/* A domain is some adjacent objects, wrapping around after the last. */
static dart_span_t part_of_domain(const binder_t *binder, int32_t domain, int32_t part) {
  return binder->map_objects
      .at[(domain * binder->mapping.count + part) % binder->map_objects.count];
}

/* The target that holds the domain's CPU at `offset`, going round within the domain. */
static int32_t find_target(const binder_t *binder, int32_t domain, int64_t offset) {
  int32_t size = 0;
  for (int32_t part = 0; part == 0 || part < binder->mapping.count; part++)
    size += part_of_domain(binder, domain, part).end - part_of_domain(binder, domain, part).first;
  int32_t left = (int32_t)(offset % size);
  dart_span_t span = part_of_domain(binder, domain, 0);
  for (int32_t part = 1; left >= span.end - span.first; part++) {
    left -= span.end - span.first;
    span = part_of_domain(binder, domain, part);
  }
  int32_t target = 0;
  while (target < binder->targets.count - 1 && binder->targets.at[target].end <= span.first + left)
    target++;
  return target;
}

/* The CPUs of the smallest object that holds the whole domain. */
static dart_span_t find_cover(const binder_t *binder, int32_t domain) {
  const dart_layout_t *layout = binder->order->layout;
  const int32_t first = part_of_domain(binder, domain, 0).first;
  const int32_t end = part_of_domain(binder, domain, binder->mapping.count - 1).end;
  dart_span_t cover = {0, layout->num_cpus};
  for (dart_object_t kind = DART_OBJECT_CORE; kind < DART_OBJECT_NODE && first < end; kind++) {
    int32_t low = layout->cpus[first].core;
    int32_t high = low;
    const int32_t object = dart_object_of_core(layout, kind, low);
    while (low > 0 && dart_object_of_core(layout, kind, low - 1) == object)
      low--;
    while (high + 1 < layout->num_cores && dart_object_of_core(layout, kind, high + 1) == object)
      high++;
    const dart_span_t span = {dart_span_of_core(layout, low).first,
                              dart_span_of_core(layout, high).end};
    if (object >= 0 && span.end >= end && span.end - span.first < cover.end - cover.first)
      cover = span;
  }
  return cover;
}

/* The target after this one, going round within `cover`. */
static int32_t find_next_target(const binder_t *binder, dart_span_t cover, int32_t target) {
  const dart_objects_t *targets = &binder->targets;
  if (target + 1 < targets->count && targets->at[target + 1].first < cover.end)
    return target + 1;
  while (target > 0 && targets->at[target - 1].end > cover.first)
    target--;
  return target;
}

/*
 * Hydra finds a rank's first target as if all objects had the mean size, as on most hosts they do.
 * Its other targets follow that one, whatever their size.
 */
static dart_ret_t deal_masks(const binder_t *binder, dart_host_bindings_t *bindings) {
  const dart_bind_order_t *order = binder->order;
  const int64_t width = binder->binding.count;
  const int64_t step = order->layout->num_cpus / binder->targets.count;
  const int64_t domain_size =
      (int64_t)(order->layout->num_cpus / binder->map_objects.count) * binder->mapping.count;
  const bool stays_within = width * step < domain_size;
  const int32_t num_rounds = stays_within ? count_steps(width * step, domain_size) : 1;
  const int32_t num_domains = count_steps(binder->mapping.count, binder->map_objects.count);
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    const int32_t domain = rank % num_domains;
    const dart_span_t cover = stays_within && width > 1 ? find_cover(binder, domain)
                                                        : (dart_span_t){0, order->layout->num_cpus};
    int32_t target = find_target(binder, domain, rank / num_domains % num_rounds * width * step);
    dart_cpuset_clear(&cpus);
    for (int32_t i = 0; i < width; i++, target = find_next_target(binder, cover, target)) {
      dart_span_add_to(order->layout, binder->targets.at[target], &cpus);
    }
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}

dart_ret_t dart_hydra_bind(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_rules_t *rules = &order->rules;
  binder_t binder = {order, rules->mapping.way == DART_WAY_OBJECT ? rules->mapping : rules->binding,
                     .binding = rules->binding};
  DART_TRY(dart_objects_list(order->layout, binder.binding.object, DART_NUMA_NEAREST, "-bind-to",
                             &order->scratch, &binder.targets));
  DART_TRY(dart_objects_list(order->layout, binder.mapping.object, DART_NUMA_NEAREST, "-map-by",
                             &order->scratch, &binder.map_objects));
  if (binder.mapping.count > binder.map_objects.count)
    return DART_FAIL(DART_ERR_INVAL,
                     "%s:%d is more than the host has; lower the count in -bind-to or -map-by",
                     dart_object_names[binder.mapping.object], binder.mapping.count);
  return deal_masks(&binder, bindings);
}
