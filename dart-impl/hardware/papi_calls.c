#include "hardware/papi_calls.h"

#if DART_WITH_PAPI
#include <papi.h>
#include <pthread.h>
#include <stdatomic.h>

#include "base/limits.h"
#include "base/log.h"

/* Sets `owns_papi` if the program had not started PAPI, so that the caller must shut it down. */
static int start_papi(bool *owns_papi) {
  if (PAPI_is_initialized() != PAPI_NOT_INITED)
    return PAPI_OK;
  const int version = PAPI_library_init((int)PAPI_VER_CURRENT);
  *owns_papi = version == (int)PAPI_VER_CURRENT;
  return *owns_papi ? PAPI_OK : version == PAPI_OK ? PAPI_EINVAL : version;
}

static int32_t papi_mhz = -1;

static void read_mhz(void) {
  bool owns_papi = false;
  const int status = start_papi(&owns_papi);
  if (status != PAPI_OK)
    dart_log(DART_LOG_WARN, "PAPI did not start (error %d), so the clock rate is unknown", status);
  const PAPI_hw_info_t *info = status == PAPI_OK ? PAPI_get_hardware_info() : NULL;
  if (info && info->cpu_max_mhz > 0 && info->cpu_max_mhz <= DART_LIMIT_MHZ)
    papi_mhz = info->cpu_max_mhz;
  if (owns_papi)
    PAPI_shutdown();
}

int32_t dart_papi_mhz(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_mhz);
  return papi_mhz;
}

/* PAPI is not thread-safe unless the program has made it so. */
static atomic_flag is_in_use = ATOMIC_FLAG_INIT;

/* A virtual machine may list the event and still fail to start it, so starting is the only test. */
dart_cycle_counter_t dart_cycles_start(void) {
  if (atomic_flag_test_and_set(&is_in_use))
    return (dart_cycle_counter_t){0};
  dart_cycle_counter_t counter = {.is_counting = true, .events = PAPI_NULL};
  int status = start_papi(&counter.owns_papi);
  if (status == PAPI_OK)
    status = PAPI_create_eventset(&counter.events);
  if (status == PAPI_OK)
    status = PAPI_add_named_event(counter.events, "PAPI_TOT_CYC");
  if (status == PAPI_OK)
    status = PAPI_start(counter.events);
  if (status != PAPI_OK) {
    dart_log(DART_LOG_INFO, "PAPI counts no cycles (error %d), so only the clock is used", status);
    dart_cycles_stop(&counter);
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
  if (counter->events != PAPI_NULL) {
    PAPI_stop(counter->events, &cycles); /* harmless if it never started */
    PAPI_cleanup_eventset(counter->events);
    PAPI_destroy_eventset(&counter->events);
  }
  if (counter->owns_papi)
    PAPI_shutdown();
  *counter = (dart_cycle_counter_t){0};
  atomic_flag_clear(&is_in_use);
}
#else
int32_t dart_papi_mhz(void) {
  return -1;
}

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
