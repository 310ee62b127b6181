#include "domain/split.h"

#include <math.h>
#include <stdlib.h>

#include "base/array.h"
#include "domain/scope.h"

/* A cut may miss its ideal place by this much of a part, to keep a domain whole. */
static const double tolerance = 0.1;

/* The members under a domain, in the tree's order. */
typedef struct {
  const dart_unit_set_t *set;
  dart_locality_scope_t scope;
  int32_t count;
  int32_t *units;
  int32_t *borders; /* the level of the lowest domain that holds each, and the one before it */
  int32_t *matches; /* the number of each one's domain of the scope, or of the last before it */
  int32_t border;   /* for the next member */
  int32_t num_matches;
} lineup_t;

static void line_up(lineup_t *lineup, const dart_domain_t *domain, bool is_in_match) {
  const int32_t before = lineup->count;
  const bool is_match =
      !is_in_match && (domain->scope == lineup->scope ||
                       (lineup->scope == DART_LOCALITY_SCOPE_UNIT && dart_domain_is_leaf(domain)));
  lineup->num_matches += is_match;
  /* Units that have no leaves, as in a bare tree, are each as good as one. */
  for (int i = 0; domain->num_domains == 0 && i < domain->num_units; i++) {
    if (lineup->set && !dart_unit_set_has(lineup->set, domain->unit_ids[i].id))
      continue;
    lineup->units[lineup->count] = domain->unit_ids[i].id;
    lineup->matches[lineup->count] = DART_MAX(lineup->num_matches - 1, 0);
    lineup->borders[lineup->count++] = lineup->border;
    lineup->border = domain->level;
  }
  for (int i = 0; i < domain->num_domains; i++) {
    lineup->border = DART_MIN(lineup->border, domain->level);
    line_up(lineup, domain->children[i], is_in_match || is_match);
  }
  lineup->num_matches -= is_match && lineup->count == before;
}

static dart_ret_t start_split(lineup_t *lineup, const dart_domain_t *domain, int32_t most_parts,
                              dart_split_t *split) {
  *split = (dart_split_t){.units = lineup->units = DART_NEW(int32_t, domain->num_units),
                          .starts = DART_NEW(int32_t, DART_MIN(most_parts, domain->num_units) + 1)};
  lineup->borders = DART_NEW(int32_t, domain->num_units);
  lineup->matches = DART_NEW(int32_t, domain->num_units);
  if (!split->units || !split->starts || !lineup->borders || !lineup->matches)
    return DART_ERR_NOMEM;
  line_up(lineup, domain, false);
  return DART_OK;
}

static void end_lineup(lineup_t *lineup) {
  free(lineup->borders);
  free(lineup->matches);
}

static dart_ret_t check_units(const dart_job_t *job, const lineup_t *lineup) {
  for (int32_t i = 0; i < lineup->count; i++) {
    if (!job)
      return DART_FAIL(DART_ERR_INVAL, "the domain's units belong to no job");
    DART_TRY(dart_job_check_unit(job, lineup->units[i]));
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

/* Puts the units in the order of their hardware, with hosts as they first come. */
static void order_by_class(const dart_job_t *job, lineup_t *lineup, classed_unit_t *classed,
                           int32_t *next_of_host) {
  int32_t *hosts = lineup->borders;
  for (int32_t i = 0; i < lineup->count; i++)
    next_of_host[hosts[i] = dart_job_locate(job, lineup->units[i]).host]--;
  for (int32_t i = 0, used = 0; i < lineup->count; i++) {
    int32_t *next = &next_of_host[hosts[i]];
    if (*next < 0) { /* still its count */
      used -= *next;
      *next += used;
    }
    classed[(*next)++] =
        (classed_unit_t){dart_unit_class(job, lineup->units[i], lineup->scope), lineup->units[i]};
  }
  for (int32_t first = 0, end = 0; first < lineup->count; first = end) {
    end = next_of_host[classed[first].class >> 32];
    qsort(classed + first, (size_t)(end - first), sizeof *classed, compare_classes);
  }
  lineup->num_matches = 0;
  for (int32_t i = 0; i < lineup->count; i++) {
    lineup->num_matches += i == 0 || classed[i].class != classed[i - 1].class;
    lineup->units[i] = classed[i].unit;
    lineup->matches[i] = lineup->num_matches - 1;
  }
}

static dart_ret_t match_hardware(const dart_job_t *job, lineup_t *lineup) {
  DART_TRY(check_units(job, lineup));
  classed_unit_t *classed = DART_NEW(classed_unit_t, lineup->count);
  int32_t *next_of_host = DART_NEW(int32_t, job ? job->num_hosts : 0);
  const bool has_room = classed && next_of_host;
  if (has_room)
    order_by_class(job, lineup, classed, next_of_host);
  free(classed);
  free(next_of_host);
  return has_room ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_split_by_scope(const dart_unit_set_t *set, const dart_domain_t *domain,
                               dart_locality_scope_t scope, int32_t most_parts,
                               dart_split_t *split) {
  lineup_t lineup = {.set = set, .scope = scope};
  dart_ret_t result = start_split(&lineup, domain, most_parts, split);
  if (result == DART_OK &&
      (scope == DART_LOCALITY_SCOPE_PACKAGE || scope == DART_LOCALITY_SCOPE_CACHE ||
       scope == DART_LOCALITY_SCOPE_CORE))
    result = match_hardware(domain->private_store->job, &lineup);
  if (result == DART_OK && lineup.count > 0) {
    const int32_t matches = DART_MAX(lineup.num_matches, 1);
    split->num_parts = DART_MIN(most_parts, matches);
    for (int32_t part = 0, end_match = 0, end = 0; part < split->num_parts; part++) {
      end_match += matches / split->num_parts + (part < matches % split->num_parts);
      while (end < lineup.count && lineup.matches[end] < end_match)
        end++;
      split->starts[part + 1] = end;
    }
  }
  end_lineup(&lineup);
  return result;
}

/* The place for the next cut, from `first` to `last`. `sums` has the weight before each unit. */
static int32_t choose_cut(const lineup_t *lineup, const double *sums, int32_t first, int32_t last,
                          double ideal, double slack) {
  int32_t best = first;
  for (int32_t cut = first + 1; cut <= last && sums[cut - 1] <= ideal + slack; cut++) {
    const double miss = fabs(sums[cut] - ideal);
    const double best_miss = fabs(sums[best] - ideal);
    const bool both_fit = miss <= slack && best_miss <= slack;
    if (both_fit && lineup->borders[cut] != lineup->borders[best]
            ? lineup->borders[cut] < lineup->borders[best]
            : miss < best_miss)
      best = cut;
  }
  return best;
}

static dart_ret_t cut_evenly(const dart_job_t *job, const lineup_t *lineup, dart_split_t *split) {
  DART_TRY(check_units(job, lineup));
  double *sums = DART_NEW(double, lineup->count + 1);
  if (!sums)
    return DART_ERR_NOMEM;
  dart_capacity_t all = {0};
  for (int32_t i = 0; i < lineup->count; i++)
    dart_capacity_add(
        &all, &dart_job_share(job, dart_job_locate(job, lineup->units[i]))->figures.capacity);
  const dart_basis_t basis = dart_capacity_basis(&all);
  for (int32_t i = 0; i < lineup->count; i++)
    sums[i + 1] =
        sums[i] +
        dart_job_share(job, dart_job_locate(job, lineup->units[i]))->figures.capacity.by[basis];
  const int32_t parts = split->num_parts;
  for (int32_t part = 1; part < parts; part++) {
    const double each = sums[lineup->count] / parts;
    split->starts[part] = choose_cut(lineup, sums, split->starts[part - 1] + 1,
                                     lineup->count - (parts - part), part * each, tolerance * each);
  }
  split->starts[parts] = lineup->count;
  free(sums);
  return DART_OK;
}

dart_ret_t dart_split_balanced(const dart_unit_set_t *set, const dart_domain_t *domain,
                               int32_t most_parts, dart_split_t *split) {
  lineup_t lineup = {.set = set, .scope = DART_LOCALITY_SCOPE_UNIT};
  dart_ret_t result = start_split(&lineup, domain, most_parts, split);
  split->num_parts = DART_MIN(most_parts, lineup.count);
  if (result == DART_OK)
    result = cut_evenly(domain->private_store->job, &lineup, split);
  end_lineup(&lineup);
  return result;
}

void dart_split_release(dart_split_t *split) {
  free(split->units);
  free(split->starts);
}
