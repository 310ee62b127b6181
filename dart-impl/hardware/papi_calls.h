/* What PAPI is asked, in a build that has it: the clock rate, and the calling thread's cycles. */
#ifndef DART_HARDWARE_PAPI_CALLS_H
#define DART_HARDWARE_PAPI_CALLS_H

#include <stdbool.h>
#include <stdint.h>

/* -1 without PAPI, or if it cannot start. PAPI is asked once a process, and left as it was. */
int32_t dart_papi_mhz(void);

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
