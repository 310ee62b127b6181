#include "domain/split.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "domain/scope.h"

/* A cut may miss its ideal place by this fraction of a part, to keep a domain whole. */
static const double tolerance = 0.1;

/* The members under a domain, in the tree's order. */
typedef struct {
  const dart_unit_set_t *set;
  dart_locality_scope_t scope;
  int32_t count;
  int32_t *units;
  int32_t *borders; /* for each unit, the level of its common ancestor with the previous one */
  int32_t *matches; /* for each unit, the number of its domain of the scope, or the last one */
  int32_t border;   /* for the next member */
  int32_t num_matches;
  dart_arena_t scratch;
} order_t;

static void list_units(order_t *order, const dart_domain_t *domain, bool is_in_match) {
  const int32_t before = order->count;
  const bool is_match =
      !is_in_match && (domain->scope == order->scope ||
                       (order->scope == DART_LOCALITY_SCOPE_UNIT && dart_domain_is_leaf(domain)));
  order->num_matches += is_match;
  /* In a domain without children, as in a leafless tree, each unit counts as a leaf. */
  for (int i = 0; domain->num_domains == 0 && i < domain->num_units; i++) {
    if (order->set && !dart_unit_set_has(order->set, domain->unit_ids[i].id))
      continue;
    order->units[order->count] = domain->unit_ids[i].id;
    order->matches[order->count] = DART_MAX(order->num_matches - 1, 0);
    order->borders[order->count++] = order->border;
    order->border = domain->level;
  }
  for (int i = 0; i < domain->num_domains; i++) {
    order->border = DART_MIN(order->border, domain->level);
    list_units(order, domain->children[i], is_in_match || is_match);
  }
  order->num_matches -= is_match && order->count == before;
}

static dart_ret_t start_split(order_t *order, const dart_domain_t *domain, int32_t most_parts,
                              dart_split_t *split) {
  *split = (dart_split_t){.units = order->units = DART_NEW(int32_t, domain->num_units),
                          .starts = DART_NEW(int32_t, DART_MIN(most_parts, domain->num_units) + 1)};
  order->borders = DART_ARENA_NEW(&order->scratch, int32_t, domain->num_units);
  order->matches = DART_ARENA_NEW(&order->scratch, int32_t, domain->num_units);
  if (!split->units || !split->starts || !order->borders || !order->matches)
    return DART_ERR_NOMEM;
  list_units(order, domain, false);
  return DART_OK;
}

static dart_ret_t check_units(const dart_job_t *job, const order_t *order) {
  for (int32_t i = 0; i < order->count; i++) {
    if (!job)
      return DART_FAIL(DART_ERR_INVAL, "the domain's units belong to no job");
    DART_TRY(dart_job_check_unit(job, order->units[i]));
  }
  return DART_OK;
}

typedef struct {
  int64_t class;
  int32_t unit;
} classed_unit_t;

static int compare_classes(const void *left, const void *right) {
  return DART_COMPARE(((const classed_unit_t *)left)->class,
                      ((const classed_unit_t *)right)->class);
}

/* Puts the units in the order of their hardware, with hosts in order of first appearance. */
static dart_ret_t order_by_class(const dart_job_t *job, order_t *order) {
  DART_TRY(check_units(job, order));
  classed_unit_t *classed = DART_ARENA_NEW(&order->scratch, classed_unit_t, order->count);
  int32_t *next_of_host = DART_ARENA_NEW(&order->scratch, int32_t, job ? job->num_hosts : 0);
  if (!classed || !next_of_host)
    return DART_ERR_NOMEM;
  int32_t *hosts = order->borders;
  for (int32_t i = 0; i < order->count; i++)
    next_of_host[hosts[i] = dart_job_locate(job, order->units[i]).host]--;
  for (int32_t i = 0, used = 0; i < order->count; i++) {
    int32_t *next = &next_of_host[hosts[i]];
    if (*next < 0) { /* not yet an offset, but the host's count, negated */
      used -= *next;
      *next += used;
    }
    classed[(*next)++] =
        (classed_unit_t){dart_unit_class(job, order->units[i], order->scope), order->units[i]};
  }
  for (int32_t first = 0, end = 0; first < order->count; first = end) {
    end = next_of_host[classed[first].class >> 32];
    qsort(classed + first, (size_t)(end - first), sizeof *classed, compare_classes);
  }
  order->num_matches = 0;
  for (int32_t i = 0; i < order->count; i++) {
    order->num_matches += i == 0 || classed[i].class != classed[i - 1].class;
    order->units[i] = classed[i].unit;
    order->matches[i] = order->num_matches - 1;
  }
  return DART_OK;
}

dart_ret_t dart_split_by_scope(const dart_unit_set_t *set, const dart_domain_t *domain,
                               dart_locality_scope_t scope, int32_t most_parts,
                               dart_split_t *split) {
  order_t order = {.set = set, .scope = scope};
  dart_ret_t result = start_split(&order, domain, most_parts, split);
  if (result == DART_OK &&
      (scope == DART_LOCALITY_SCOPE_PACKAGE || scope == DART_LOCALITY_SCOPE_CACHE ||
       scope == DART_LOCALITY_SCOPE_CORE))
    result = order_by_class(domain->private_store->job, &order);
  if (result == DART_OK && order.count > 0) {
    const int32_t matches = DART_MAX(order.num_matches, 1);
    split->num_parts = DART_MIN(most_parts, matches);
    for (int32_t part = 0, end_match = 0, end = 0; part < split->num_parts; part++) {
      end_match += matches / split->num_parts + (part < matches % split->num_parts);
      while (end < order.count && order.matches[end] < end_match)
        end++;
      split->starts[part + 1] = end;
    }
  }
  dart_arena_release(&order.scratch);
  return result;
}

/* The place for the next cut, from `first` to `last`. `sums` has the weight before each unit. */
static int32_t choose_cut(const order_t *order, const double *sums, int32_t first, int32_t last,
                          double ideal, double slack) {
  int32_t best = first;
  for (int32_t cut = first + 1; cut <= last && sums[cut - 1] <= ideal + slack; cut++) {
    const double miss = fabs(sums[cut] - ideal);
    const double best_miss = fabs(sums[best] - ideal);
    const bool both_fit = miss <= slack && best_miss <= slack;
    if (both_fit && order->borders[cut] != order->borders[best]
            ? order->borders[cut] < order->borders[best]
            : miss < best_miss)
      best = cut;
  }
  return best;
}

static const dart_capacity_t *capacity_of(const dart_job_t *job, int32_t unit) {
  return &dart_job_share(job, dart_job_locate(job, unit))->figures.capacity;
}

static dart_ret_t cut_evenly(const dart_job_t *job, order_t *order, dart_split_t *split) {
  DART_TRY(check_units(job, order));
  double *sums = NULL;
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, sums, order->count + 1));
  dart_capacity_t all = {0};
  for (int32_t i = 0; i < order->count; i++)
    dart_capacity_add(&all, capacity_of(job, order->units[i]));
  const dart_basis_t basis = dart_capacity_basis(&all);
  for (int32_t i = 0; i < order->count; i++)
    sums[i + 1] = sums[i] + capacity_of(job, order->units[i])->by[basis];
  const int32_t parts = split->num_parts;
  for (int32_t part = 1; part < parts; part++) {
    const double each = sums[order->count] / parts;
    split->starts[part] = choose_cut(order, sums, split->starts[part - 1] + 1,
                                     order->count - (parts - part), part * each, tolerance * each);
  }
  split->starts[parts] = order->count;
  return DART_OK;
}

dart_ret_t dart_split_balanced(const dart_unit_set_t *set, const dart_domain_t *domain,
                               int32_t most_parts, dart_split_t *split) {
  order_t order = {.set = set, .scope = DART_LOCALITY_SCOPE_UNIT};
  dart_ret_t result = start_split(&order, domain, most_parts, split);
  split->num_parts = DART_MIN(most_parts, order.count);
  if (result == DART_OK)
    result = cut_evenly(domain->private_store->job, &order, split);
  dart_arena_release(&order.scratch);
  return result;
}

void dart_split_release(dart_split_t *split) {
  free(split->units);
  free(split->starts);
}
