#include "hardware/papi_clock.h"

#if DART_WITH_PAPI
#include <papi.h>
#include <pthread.h>

#include "base/limits.h"
#include "base/log.h"

static int32_t papi_mhz = -1;

static void ask_papi(void) {
  const bool was_running = PAPI_is_initialized() != PAPI_NOT_INITED;
  const int version = (int)PAPI_VER_CURRENT;
  const int started = was_running ? version : PAPI_library_init(version);
  if (started != version) {
    dart_log(DART_LOG_WARN, "PAPI did not start (error %d), so the clock rate is unknown", started);
    return;
  }
  const PAPI_hw_info_t *info = PAPI_get_hardware_info();
  if (info && info->cpu_max_mhz > 0 && info->cpu_max_mhz <= DART_LIMIT_MHZ)
    papi_mhz = info->cpu_max_mhz;
  if (!was_running)
    PAPI_shutdown();
}

int32_t dart_papi_mhz(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, ask_papi);
  return papi_mhz;
}
#else
int32_t dart_papi_mhz(void) {
  return -1;
}
#endif
