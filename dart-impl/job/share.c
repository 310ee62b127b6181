/* Each unit's share of the CPUs that it may use. */
#include "job/host_class.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"

/* A sum of unit fractions: exact while its denominator fits, and very close beyond that. */
typedef struct {
  uint64_t whole, numerator, denominator;
  long double estimate;
  bool is_inexact;
} fraction_sum_t;

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  while (b != 0) {
    const uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static void add_one_over(fraction_sum_t *sum, int32_t divisor) {
  const uint64_t n = (uint64_t)divisor;
  sum->estimate += 1.0L / divisor;
  const uint64_t scale = n / greatest_common_divisor(sum->denominator, n);
  uint64_t common = 0;
  sum->is_inexact |=
      __builtin_mul_overflow(sum->denominator, scale, &common) || common > UINT64_MAX / 2;
  if (sum->is_inexact)
    return;
  sum->denominator = common;
  sum->numerator = sum->numerator * scale + sum->denominator / n;
  sum->whole += sum->numerator / sum->denominator;
  sum->numerator %= sum->denominator;
}

static int32_t rounded_down(const fraction_sum_t *sum) {
  return sum->is_inexact ? (int32_t)(sum->estimate + 1e-13L) : (int32_t)sum->whole;
}

static double value_of(const fraction_sum_t *sum) {
  return sum->is_inexact ? (double)sum->estimate
                         : (double)sum->whole + (double)sum->numerator / (double)sum->denominator;
}

/* How many of the core's CPUs are in the set, if `cpu` is the first of them; otherwise 0. */
static int32_t threads_if_first(const dart_layout_t *layout, int32_t cpu,
                                const dart_cpuset_t *cpus) {
  const dart_core_t *core = &layout->cores[layout->cpus[cpu].core];
  for (int32_t other = cpu - 1; other >= core->first_cpu; other--) /* nearest first, to stay O(n) */
    if (dart_cpuset_has(cpus, layout->cpus[other].os_index))
      return 0;
  int32_t threads = 0;
  for (int32_t other = cpu; other < core->first_cpu + core->num_cpus; other++)
    threads += dart_cpuset_has(cpus, layout->cpus[other].os_index);
  return threads;
}

/* A kind's capacity over the highest. Units that state different clocks tell the kinds apart. */
static long double speed_of(const dart_host_class_t *host_class, int32_t capacity) {
  int32_t highest = 0;
  for (int32_t kind = 0; capacity > 0 && kind < host_class->layout->num_kinds; kind++)
    highest = DART_MAX(highest, host_class->layout->kinds[kind].capacity);
  return capacity > 0 && !host_class->has_own_clocks ? (long double)capacity / highest : 1;
}

/* What one CPU adds to a capacity. */
typedef struct {
  int32_t kind, set_mhz, sharers;
  long double dmhz, by[DART_NUM_BASES];
} terms_t;

/* Most CPUs are like the one before, and so the slow divisions are seldom made. */
static void update_terms(terms_t *terms, const dart_host_class_t *host_class, int32_t kind,
                         int32_t set_mhz, int32_t sharers) {
  if (terms->kind == kind && terms->set_mhz == set_mhz && terms->sharers == sharers)
    return;
  const dart_kind_t *own = &host_class->layout->kinds[kind];
  const int32_t base_mhz = set_mhz > 0 ? set_mhz : DART_MAX(own->base_mhz, 0);
  const long double divisor = sharers / speed_of(host_class, own->capacity);
  *terms = (terms_t){kind, set_mhz, sharers, base_mhz / (long double)sharers,
                     .by = {[DART_BASIS_BASE_CLOCK] = base_mhz / divisor,
                            [DART_BASIS_TOP_CLOCK] = DART_MAX(own->top_mhz, 0) / divisor,
                            [DART_BASIS_CPU_COUNT] = 1 / divisor}};
}

/* `sharers`, unless NULL, divides each CPU's capacity. `own_mhz`, unless 0, is every base clock. */
static dart_figures_t measure(const dart_host_class_t *host_class, const dart_cpuset_t *cpus,
                              const int32_t *sharers, int32_t own_mhz) {
  const dart_layout_t *layout = host_class->layout;
  dart_figures_t figures = {0};
  dart_capacity_t capacity = {0};
  dart_cpuset_t memories = {0};
  long double sums[DART_NUM_BASES] = {0}; /* so that integer sums are exact */
  long double dmhz = 0;
  terms_t terms = {.kind = -1};
  int32_t first_kind = -1;
  DART_CPUSET_EACH(os_index, cpus) {
    const int32_t cpu = layout->cpu_of_os[os_index];
    const dart_core_t *core = &layout->cores[layout->cpus[cpu].core];
    const int32_t set_mhz = sharers || !host_class->set_mhz ? own_mhz : host_class->set_mhz[cpu];
    dart_kind_t kind = layout->kinds[core->kind];
    if (set_mhz > 0) {
      kind.base_mhz = set_mhz;
      kind.source = DART_MHZ_SETTING;
    }
    update_terms(&terms, host_class, core->kind, set_mhz, sharers ? sharers[cpu] : 1);
    dmhz += terms.dmhz;
    for (int basis = 0; basis < DART_NUM_BASES; basis++)
      sums[basis] += terms.by[basis];
    capacity.sources |= (uint16_t)(1U << kind.source);
    capacity.lacks_top |= kind.top_mhz < 0;

    const int32_t threads = threads_if_first(layout, cpu, cpus);
    if (threads == 0)
      continue;
    const int32_t max_mhz = DART_MAX(kind.top_mhz, kind.base_mhz);
    const dart_figures_t one = {.num_cores = 1,
                                .min_threads = threads,
                                .max_threads = threads,
                                .min_mhz = kind.base_mhz,
                                .max_mhz = max_mhz,
                                .lowest_max_mhz = max_mhz};
    dart_figures_add(&figures, &one);
    first_kind = first_kind < 0 ? core->kind : first_kind;
    figures.is_mixed |= core->kind != first_kind;
    if (core->numa >= 0)
      dart_cpuset_add(&memories, core->numa);
  }
  for (int basis = 0; basis < DART_NUM_BASES; basis++)
    capacity.by[basis] = (double)sums[basis];
  capacity.dmhz = (double)dmhz;
  figures.capacity = capacity;
  figures.num_numa = dart_cpuset_count(&memories);
  if (first_kind >= 0) {
    const char *type = layout->kinds[first_kind].core_type;
    figures.core_type =
        (uint32_t)dart_hash(type, strlen(type)) + (uint32_t)layout->kinds[first_kind].capacity;
  }
  return figures;
}

dart_figures_t dart_host_class_measure(const dart_host_class_t *host_class,
                                       const dart_cpuset_t *cpus) {
  return measure(host_class, cpus, NULL, 0);
}

typedef struct {
  int32_t *of_cpu;  /* how many units' masks hold each CPU */
  int32_t *of_core; /* how many touch each core */
} sharers_t;

static dart_ret_t count_sharers(dart_host_class_t *host_class, const dart_binding_t *binding,
                                int32_t repeats, const sharers_t *sharers) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_t cpus = {0};
  dart_cpulist_add_to(binding->cpuset, &cpus);
  dart_cpulist_add_to(binding->allocation, &cpus);
  DART_TRY(dart_layout_check_cpus(layout, &cpus));
  dart_cpuset_clear(&cpus);
  dart_cpulist_add_to(binding->mask, &cpus);
  DART_TRY(dart_layout_check_cpus(layout, &cpus));
  const int32_t mhz = binding->settings.mhz;
  if (mhz > 0 && !host_class->set_mhz) {
    DART_TRY(DART_ARENA_ALLOC(&host_class->arena, host_class->set_mhz, layout->num_cpus));
  }
  for (int32_t i = 0; i < binding->mask.count; i++) {
    const int32_t cpu = layout->cpu_of_os[binding->mask.at[i]];
    sharers->of_cpu[cpu] += repeats;
    if (threads_if_first(layout, cpu, &cpus) > 0)
      sharers->of_core[layout->cpus[cpu].core] += repeats;
    if (mhz > 0 && (host_class->set_mhz[cpu] == 0 || mhz < host_class->set_mhz[cpu]))
      host_class->set_mhz[cpu] = mhz;
  }
  return DART_OK;
}

/* If all of a host's units set the same clock, it also applies to the unused CPUs. */
static void apply_common_clock(dart_host_class_t *host_class) {
  const dart_host_bindings_t *bindings = &host_class->bindings;
  for (int32_t index = 0; index < bindings->count; index++)
    host_class->has_own_clocks |= bindings->at[index].settings.mhz != bindings->at[0].settings.mhz;
  if (host_class->has_own_clocks)
    return;
  for (int32_t cpu = 0; host_class->set_mhz && cpu < host_class->layout->num_cpus; cpu++)
    host_class->set_mhz[cpu] = bindings->at[0].settings.mhz;
}

static dart_share_t share_of(const dart_host_class_t *host_class, const dart_binding_t *binding,
                             const sharers_t *sharers) {
  const dart_layout_t *layout = host_class->layout;
  dart_cpuset_t mask = {0};
  dart_cpulist_add_to(binding->mask, &mask);
  dart_share_t share = {.figures =
                            measure(host_class, &mask, sharers->of_cpu, binding->settings.mhz),
                        .first_cpu = INT32_MAX};
  fraction_sum_t cpus = {.denominator = 1};
  fraction_sum_t cores = {.denominator = 1};
  for (int32_t i = 0; i < binding->mask.count; i++) {
    const int32_t cpu = layout->cpu_of_os[binding->mask.at[i]];
    share.first_cpu = DART_MIN(share.first_cpu, cpu);
    add_one_over(&cpus, sharers->of_cpu[cpu]);
    if (threads_if_first(layout, cpu, &mask) > 0)
      add_one_over(&cores, sharers->of_core[layout->cpus[cpu].core]);
  }
  share.cpus = value_of(&cpus);
  share.cores = value_of(&cores);

  int32_t limit = rounded_down(&cpus);
  const double quota = binding->settings.quota;
  if (quota > 0 && quota < share.cpus) {
    limit = DART_MIN(limit, (int32_t)floor(quota + 1e-9));
    for (int basis = 0; basis < DART_NUM_BASES; basis++)
      share.figures.capacity.by[basis] = share.figures.capacity.by[basis] * quota / share.cpus;
    share.figures.capacity.dmhz = share.figures.capacity.dmhz * quota / share.cpus;
  }
  if (binding->settings.max_threads > 0)
    limit = DART_MIN(limit, binding->settings.max_threads);
  share.thread_limit = DART_MAX(limit, 1);
  const int32_t whole_cores = DART_MIN(rounded_down(&cores), share.thread_limit);
  share.figures.num_cores = DART_MAX(whole_cores, 1);
  share.num_threads =
      DART_MIN(share.thread_limit / share.figures.num_cores, share.figures.min_threads);
  return share;
}

static dart_ret_t compute_shares(dart_host_class_t *host_class, const sharers_t *sharers) {
  const dart_host_bindings_t *bindings = &host_class->bindings;
  for (int32_t index = 0, repeats = 0; index < bindings->count; index += repeats) {
    repeats = dart_host_bindings_count_repeats(bindings, index);
    DART_TRY(count_sharers(host_class, &bindings->at[index], repeats, sharers));
  }
  apply_common_clock(host_class);
  for (int32_t index = 0; index < bindings->count;) {
    const dart_share_t share = share_of(host_class, &bindings->at[index], sharers);
    for (const int32_t end = index + dart_host_bindings_count_repeats(bindings, index); index < end;
         index++) {
      host_class->shares[index] = share;
      dart_capacity_add(&host_class->capacity, &share.figures.capacity);
    }
  }
  return DART_OK;
}

dart_ret_t dart_host_class_derive_shares(dart_host_class_t *host_class) {
  const dart_layout_t *layout = host_class->layout;
  host_class->shares = DART_ARENA_NEW(&host_class->arena, dart_share_t, host_class->bindings.count);
  int32_t *counts = DART_NEW(int32_t, layout->num_cpus + layout->num_cores);
  const dart_ret_t result =
      host_class->shares && counts
          ? compute_shares(host_class, &(sharers_t){counts, counts + layout->num_cpus})
          : DART_ERR_NOMEM;
  free(counts);
  DART_TRY(result);
  DART_TRY(dart_host_class_find_job_gpus(host_class));
  return dart_host_class_assign_devices(host_class);
}
