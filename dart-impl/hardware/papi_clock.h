/* The clock rate that PAPI reports, for machines whose kernel states none. */
#ifndef DART_HARDWARE_PAPI_CLOCK_H
#define DART_HARDWARE_PAPI_CLOCK_H

#include <stdint.h>

/* -1 without PAPI, or if it cannot start. PAPI is asked once a process, and left as it was. */
int32_t dart_papi_mhz(void);

#endif
