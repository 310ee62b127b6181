#include "hardware/papi_cycles.h"

#if DART_WITH_PAPI
#include <papi.h>
#include <stdatomic.h>

#include "base/log.h"

/* PAPI is not thread-safe unless the program has made it so. */
static atomic_flag is_in_use = ATOMIC_FLAG_INIT;

static void release(dart_cycle_counter_t *counter) {
  if (counter->events != PAPI_NULL) {
    PAPI_cleanup_eventset(counter->events);
    PAPI_destroy_eventset(&counter->events);
  }
  if (counter->owns_papi)
    PAPI_shutdown();
  *counter = (dart_cycle_counter_t){0};
  atomic_flag_clear(&is_in_use);
}

/* A virtual machine may list the event and still fail to start it, so starting is the only test. */
static int start(dart_cycle_counter_t *counter) {
  if (PAPI_is_initialized() == PAPI_NOT_INITED) {
    const int version = PAPI_library_init((int)PAPI_VER_CURRENT);
    if (version != (int)PAPI_VER_CURRENT)
      return version == PAPI_OK ? PAPI_EINVAL : version;
    counter->owns_papi = true;
  }
  int status = PAPI_create_eventset(&counter->events);
  if (status == PAPI_OK)
    status = PAPI_add_named_event(counter->events, "PAPI_TOT_CYC");
  return status == PAPI_OK ? PAPI_start(counter->events) : status;
}

dart_cycle_counter_t dart_cycles_start(void) {
  if (atomic_flag_test_and_set(&is_in_use))
    return (dart_cycle_counter_t){0};
  dart_cycle_counter_t counter = {.is_counting = true, .events = PAPI_NULL};
  const int status = start(&counter);
  if (status != PAPI_OK) {
    dart_log(DART_LOG_INFO, "PAPI counts no cycles (error %d), so only the clock is used", status);
    release(&counter);
  }
  return counter;
}

int64_t dart_cycles_read(const dart_cycle_counter_t *counter) {
  long long cycles = -1;
  return counter->is_counting && PAPI_read(counter->events, &cycles) == PAPI_OK ? cycles : -1;
}

void dart_cycles_stop(dart_cycle_counter_t *counter) {
  long long cycles = 0;
  if (!counter->is_counting)
    return;
  PAPI_stop(counter->events, &cycles);
  release(counter);
}
#else
dart_cycle_counter_t dart_cycles_start(void) {
  return (dart_cycle_counter_t){0};
}

int64_t dart_cycles_read(const dart_cycle_counter_t *counter) {
  (void)counter;
  return -1;
}

void dart_cycles_stop(dart_cycle_counter_t *counter) {
  (void)counter;
}
#endif
