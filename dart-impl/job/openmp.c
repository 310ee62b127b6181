#include "job/openmp.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

/* One walk over the list of places. The first counts them, and the second picks among them. */
typedef struct {
  const dart_layout_t *layout;
  dart_cpulist_t mask;
  int32_t count;      /* of the places so far */
  int32_t work;       /* the CPUs named so far, with repeats */
  dart_cpuset_t kept; /* the numbers of the places to add to `cpus` */
  bool keeps_all;
  dart_cpuset_t *cpus;
} walk_t;

/* The runtime drops the CPUs that are outside the mask, and then the places that are empty. */
static void visit(walk_t *walk, const dart_cpuset_t *place, int32_t shift) {
  bool exists = false;
  DART_CPUSET_EACH(cpu, place) {
    walk->work++;
    if (!dart_cpulist_has(walk->mask, cpu + shift))
      continue;
    exists = true;
    if (walk->keeps_all || dart_cpuset_has(&walk->kept, walk->count))
      dart_cpuset_add(walk->cpus, cpu + shift);
  }
  walk->count += exists;
}

static bool skip(const char **at, char mark) {
  const bool is_there = *dart_skip_spaces(*at) == mark;
  if (is_there)
    *at = dart_skip_spaces(*at) + 1;
  return is_there;
}

static bool scan(const char **at, int32_t *number) {
  int64_t digits = 0;
  *at = dart_skip_spaces(*at);
  const bool is_number = dart_scan_digits(at, &digits);
  *number = (int32_t)DART_MIN(digits, DART_LIMIT_CPUS);
  return is_number;
}

/* Reads what there is of ":LENGTH:STRIDE". */
static bool scan_interval(const char **at, int32_t *length, int32_t *stride) {
  *length = *stride = 1;
  if (skip(at, ':') && (!scan(at, length) || *length == 0))
    return false;
  if (!skip(at, ':'))
    return true;
  const int32_t sign = skip(at, '-') ? -1 : 1;
  const bool is_number = scan(at, stride);
  *stride *= sign;
  return is_number;
}

/* Reads what follows the "{" of a place such as {0:4,8,!2}. */
static bool scan_place(walk_t *walk, const char **at, dart_cpuset_t *place) {
  dart_cpuset_t excluded = {0};
  do {
    dart_cpuset_t *set = skip(at, '!') ? &excluded : place;
    int32_t cpu = 0;
    int32_t length = 0;
    int32_t stride = 0;
    if (!scan(at, &cpu) || !scan_interval(at, &length, &stride))
      return false;
    for (walk->work += length; length > 0; length--, cpu += stride)
      if (cpu >= 0 && cpu < DART_LIMIT_CPUS)
        dart_cpuset_add(set, cpu);
  } while (walk->work <= DART_LIMIT_LISTED_CPUS && skip(at, ','));
  DART_CPUSET_EACH(cpu, &excluded)
    dart_cpuset_remove(place, cpu);
  return skip(at, '}');
}

/* Reads a list such as "{0:4}:4:4", or one of GOMP_CPU_AFFINITY, such as "0 3 4-15:2". */
static bool walk_list(walk_t *walk, const char *at) {
  dart_cpuset_t place = {0};
  for (; *dart_skip_spaces(at); skip(&at, ',')) {
    int32_t first = 0;
    int32_t length = 0;
    int32_t stride = 1;
    dart_cpuset_clear(&place);
    const bool has_braces = skip(&at, '{');
    if (has_braces ? !scan_place(walk, &at, &place) : !scan(&at, &first))
      return false;
    if (!has_braces && first < DART_LIMIT_CPUS)
      dart_cpuset_add(&place, first);
    if (!has_braces && skip(&at, '-')) {
      int32_t last = 0;
      if (!scan(&at, &last) || last < first || (skip(&at, ':') && !scan(&at, &stride)) || !stride)
        return false;
      length = (last - first) / stride + 1;
    } else if (!scan_interval(&at, &length, &stride)) {
      return false;
    }
    for (int32_t i = 0; i < length; i++) {
      if (++walk->work > DART_LIMIT_LISTED_CPUS)
        return false;
      visit(walk, &place, i * stride);
    }
  }
  return true;
}

/* A place for each of the first `most` objects of the scope that the mask touches. */
static void walk_objects(walk_t *walk, dart_locality_scope_t scope, int32_t most) {
  const dart_layout_t *layout = walk->layout;
  dart_cpuset_t place = {0};
  for (int32_t cpu = 0; cpu < layout->num_cpus && walk->count < most; cpu++) {
    dart_cpuset_add(&place, layout->cpus[cpu].os_index);
    if (cpu + 1 < layout->num_cpus && scope != DART_LOCALITY_SCOPE_CPU &&
        dart_layout_owner(layout, layout->cpus[cpu].core, scope) ==
            dart_layout_owner(layout, layout->cpus[cpu + 1].core, scope))
      continue;
    visit(walk, &place, 0);
    dart_cpuset_clear(&place);
  }
}

/* False if the text is bad or yields no place. The runtime then ignores it. */
static bool walk_places(walk_t *walk, const char *text) {
  static const struct {
    const char *name;
    dart_locality_scope_t scope;
  } names[] = {{"threads", DART_LOCALITY_SCOPE_CPU},
               {"cores", DART_LOCALITY_SCOPE_CORE},
               {"ll_caches", DART_LOCALITY_SCOPE_CACHE},
               {"numa_domains", DART_LOCALITY_SCOPE_NUMA},
               {"sockets", DART_LOCALITY_SCOPE_PACKAGE}};
  walk->count = walk->work = 0;
  dart_cpuset_clear(walk->cpus);
  for (size_t i = 0; i < DART_COUNT_OF(names); i++) {
    const char *at = dart_skip_word(dart_skip_spaces(text), names[i].name);
    int32_t most = INT32_MAX;
    if (!at)
      continue;
    if ((skip(&at, '(') && !(scan(&at, &most) && skip(&at, ')'))) || *dart_skip_spaces(at))
      return false;
    walk_objects(walk, names[i].scope, most);
    return walk->count > 0;
  }
  return walk_list(walk, text) && walk->count > 0 && walk->count <= DART_LIMIT_CPUS;
}

bool dart_openmp_place(const dart_layout_t *layout, const dart_binding_t *binding, int32_t threads,
                       dart_cpuset_t *places, dart_cpuset_t *taken) {
  const int32_t policy = binding->settings.omp_proc_bind;
  const char *text = binding->settings.omp_places;
  if (policy == DART_OMP_BIND_FALSE || (policy == DART_OMP_BIND_UNSET && !text))
    return false;
  walk_t walk = {layout, binding->mask, .keeps_all = true, .cpus = places};
  if (!text || !walk_places(&walk, text)) {
    text = "threads";
    if (policy == DART_OMP_BIND_UNSET || !walk_places(&walk, text))
      return false;
  }
  /* Spreading cuts the list into a run for each thread, the longer runs first. */
  const int32_t used = policy == DART_OMP_BIND_PRIMARY ? 1 : DART_MIN(threads, walk.count);
  for (int32_t i = 0; i < used; i++)
    dart_cpuset_add(&walk.kept, policy == DART_OMP_BIND_SPREAD
                                    ? i * (walk.count / used) + DART_MIN(i, walk.count % used)
                                    : i);
  walk.keeps_all = false;
  walk.cpus = taken;
  return walk_places(&walk, text);
}
