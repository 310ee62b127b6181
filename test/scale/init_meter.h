/* What one rank asks of hwloc, PAPI and MPI. The linker's --wrap sends those calls through here. */
#ifndef DART_TEST_INIT_METER_H
#define DART_TEST_INIT_METER_H

#include <stdint.h>

typedef struct {
  int hwloc_loads, papi_loads, mpi_calls;
  int64_t received_bytes; /* except what a leader gathers from its own host */
  double cpu_seconds;
  double mpi_seconds;     /* the part of those inside MPI */
  double waiting_seconds; /* the part of those in which UCX was polled and had nothing */
} meter_t;

void meter_start(void);
meter_t meter_stop(void);

#endif
