/* Counting the calling thread's cycles with PAPI, where its counters work. */
#ifndef DART_HARDWARE_PAPI_CYCLES_H
#define DART_HARDWARE_PAPI_CYCLES_H

#include <stdbool.h>
#include <stdint.h>

/* {0} is a counter that does not count. */
typedef struct {
  bool is_counting, owns_papi;
  int events;
} dart_cycle_counter_t;

/* It cannot fail: without PAPI, or if that refuses, the counter does not count. */
dart_cycle_counter_t dart_cycles_start(void);

/* -1 if it does not count. */
int64_t dart_cycles_read(const dart_cycle_counter_t *counter);

/* Leaves PAPI as the program had it. */
void dart_cycles_stop(dart_cycle_counter_t *counter);

#endif
