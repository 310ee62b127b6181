/* A CPU set in its stored form: a read-only, ascending list of OS numbers. */
#ifndef DART_JOB_CPULIST_H
#define DART_JOB_CPULIST_H

#include "base/arena.h"
#include "base/cpuset.h"
#include "base/pack.h"

typedef struct {
  int32_t count;
  const int32_t *at;
} dart_cpulist_t;

dart_ret_t dart_cpulist_from_set(dart_arena_t *arena, const dart_cpuset_t *set,
                                 dart_cpulist_t *list);

/* Adds the list's CPUs to the set. */
void dart_cpulist_add_to(dart_cpulist_t list, dart_cpuset_t *set);
bool dart_cpulist_has(dart_cpulist_t list, int32_t cpu);
bool dart_cpulist_is_equal(dart_cpulist_t a, dart_cpulist_t b);

/* Whether any of the list's CPUs is in the set. */
bool dart_cpulist_meets(dart_cpulist_t list, const dart_cpuset_t *set);

/* Appends it as ranges, such as "0-3,8". */
void dart_cpulist_format(dart_cpulist_t list, dart_buffer_t *text);

void dart_cpulist_pack(dart_cpulist_t list, dart_buffer_t *out);
void dart_cpuset_pack(const dart_cpuset_t *set, dart_buffer_t *out);

/* Reads what either of those wrote, in place of the set. */
void dart_cpuset_unpack(dart_unpacker_t *in, dart_cpuset_t *set);

#endif
