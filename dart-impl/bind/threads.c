/* Which of a unit's CPUs each of its threads gets. */
#include <stdlib.h>

#include "base/array.h"
#include "bind/bind.h"
#include "bind/cpus.h"

/* Adds the CPUs that dart_bind_units would give the unit. */
static dart_ret_t add_own_piece(const dart_job_t *job, dart_place_t place, dart_cpuset_t *cpus) {
  const int32_t machine = job->hosts[place.host].machine;
  int32_t *hosts = NULL;
  int32_t count = 0;
  int32_t binding = place.binding;
  DART_TRY(DART_ALLOC(hosts, job->num_hosts - machine));
  for (int32_t host = machine; host < job->num_hosts; host++)
    if (job->hosts[host].machine == machine) {
      hosts[count++] = host;
      binding += host < place.host ? dart_job_host_class(job, host)->bindings.count : 0;
    }
  dart_arena_t arena = {0};
  dart_cpulist_t *masks = NULL;
  const dart_ret_t result = dart_bind_machine(job, hosts, count, DART_BIND_COMPACT, &arena, &masks);
  if (result == DART_OK)
    dart_cpulist_add_to(masks[binding], cpus);
  dart_arena_release(&arena);
  free(hosts);
  return result;
}

/* Where the narrowest domain with `wanted` cores starts; of several, that of the fastest kind. */
static int32_t find_close_cores(const dart_pu_t *cores, int32_t count, int32_t wanted) {
  static const dart_border_t borders[] = {DART_BORDER_LAST_CACHE, DART_BORDER_NUMA,
                                          DART_BORDER_PACKAGE};
  int32_t best = -1;
  for (size_t i = 0; i < DART_COUNT_OF(borders) && best < 0; i++)
    for (int32_t first = 0, end = 0; first < count; first = end) {
      end = first + 1;
      /* A cache may span two NUMA nodes, and a NUMA node two packages. */
      for (bool is_within = true; is_within && end < count; end += is_within)
        for (size_t outer = i; outer < DART_COUNT_OF(borders); outer++)
          is_within &= cores[end].within[borders[outer]] == cores[first].within[borders[outer]];
      if (end - first >= wanted && (best < 0 || cores[first].within[DART_BORDER_KIND] <
                                                    cores[best].within[DART_BORDER_KIND]))
        best = first;
    }
  return DART_MAX(best, 0);
}

/* Orders CPUs that are each on a core of their own. */
static void order_cores(dart_pu_t *cores, int32_t count, int num_threads,
                        dart_thread_policy_t policy) {
  if (policy == DART_THREADS_SPREAD) {
    dart_pus_interleave(cores, count, DART_BORDER_L2);
    dart_pus_interleave(cores, count, DART_BORDER_LAST_CACHE);
    dart_pus_interleave(cores, count, DART_BORDER_PACKAGE);
    dart_pus_sort(cores, count, DART_BORDER_KIND);
    dart_pus_interleave(cores, count, DART_BORDER_NUMA);
    return;
  }
  dart_pus_sort(cores, count, DART_BORDER_KIND);
  for (int border = DART_BORDER_LAST_CACHE; border >= DART_BORDER_PACKAGE; border--)
    dart_pus_sort(cores, count, (dart_border_t)border);
  dart_pus_rotate(cores, count, find_close_cores(cores, count, num_threads));
}

/* Appends the CPUs in the order in which `count` threads take them. */
static dart_ret_t append_in_order(const dart_layout_t *layout, const dart_cpuset_t *cpus, int count,
                                  dart_thread_policy_t policy, dart_pus_t *pus) {
  int32_t start = pus->count;
  DART_TRY(dart_pus_add(pus, layout, 0, cpus));
  if (pus->count == start)
    return DART_OK;
  /* Round r has the r-th hardware thread of each core, and interleaving leaves r in `key`. */
  dart_pus_interleave(pus->at + start, pus->count - start, DART_BORDER_CORE);
  for (int32_t end = start; start < pus->count; start = end) {
    while (end < pus->count && pus->at[end].key == pus->at[start].key)
      end++;
    order_cores(pus->at + start, end - start, count, policy);
  }
  return DART_OK;
}

/* Thread i gets CPU i of the result, wrapping around. */
static dart_ret_t order_cpus(const dart_job_t *job, int32_t unit, int count,
                             dart_thread_policy_t policy, dart_pus_t *pus) {
  if (policy != DART_THREADS_CLOSE && policy != DART_THREADS_SPREAD)
    return DART_FAIL(DART_ERR_INVAL, "%d is neither DART_THREADS_CLOSE nor DART_THREADS_SPREAD",
                     (int)policy);
  if (count < 1)
    return DART_FAIL(DART_ERR_INVAL, "the number of threads is %d, and must be at least 1", count);
  const dart_place_t place = dart_job_locate(job, unit);
  const dart_layout_t *layout = dart_job_host_class(job, place.host)->layout;
  /* Units that share a mask would all start on its first CPU, so each fills a piece of it first. */
  dart_cpuset_t piece = {0};
  dart_cpuset_t rest = {0};
  dart_cpulist_add_to(dart_job_binding(job, place)->mask, &rest);
  DART_TRY(add_own_piece(job, place, &piece));
  dart_cpuset_intersect(&piece, &rest);
  DART_CPUSET_EACH(cpu, &piece)
    dart_cpuset_remove(&rest, cpu);
  DART_TRY(append_in_order(layout, &piece, count, policy, pus));
  return append_in_order(layout, &rest, count - pus->count, policy, pus);
}

static int cpu_of_thread(const dart_pus_t *pus, int index) {
  return pus->at[index % DART_MAX(pus->count, 1)].within[DART_BORDER_CPU];
}

dart_ret_t dart_thread_cpu(const dart_job_t *job, int32_t unit, int index, int count,
                           dart_thread_policy_t policy, int *cpu) {
  if (index < 0 || index >= count)
    return DART_FAIL(DART_ERR_INVAL, "there is no thread %d among %d", index, count);
  dart_pus_t pus = {0};
  const dart_ret_t result = order_cpus(job, unit, count, policy, &pus);
  if (result == DART_OK)
    *cpu = cpu_of_thread(&pus, index);
  free(pus.at);
  return result;
}

dart_ret_t dart_job_thread_cpus(const dart_job_t *job, dart_global_unit_t unit, int count,
                                dart_thread_policy_t policy, int *cpus_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(cpus_out);
  DART_TRY(dart_job_check_unit(job, unit.id));
  dart_pus_t pus = {0};
  const dart_ret_t result = order_cpus(job, unit.id, count, policy, &pus);
  for (int index = 0; index < count && result == DART_OK; index++)
    cpus_out[index] = cpu_of_thread(&pus, index);
  free(pus.at);
  return result;
}
