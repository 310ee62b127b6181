/* A job of forked processes, and a transport over memory that they share. */
#ifndef DART_TEST_FORKED_JOB_H
#define DART_TEST_FORKED_JOB_H

#include <dash/dart/if/dart_bootstrap.h>

#include "base/error.h"
#include "discover/transport.h"

#ifndef FORKED_UNITS
#define FORKED_UNITS 6
#endif

enum {
  UNITS = FORKED_UNITS,
  ALLGATHER_ERROR = 7
};

/* The optional operations that the transport has. */
enum {
  WITH_MINIMUM = 1,
  WITH_BROADCAST = 2,
  WITH_GATHER = 4,
  WITH_SPLIT = 8,
  WITH_SPLIT_BY_HOST = 16,
  WITH_ALL = 31
};

typedef struct {
  dart_ret_t code;
  char text[DART_ERROR_SIZE];
  int allgathers, hwloc_loads;
  bool had_fault;
  int64_t received_bytes; /* by allgathers */
  uint64_t hash;
} outcome_t;

typedef struct {
  dart_ret_t (*body)(dart_transport_t transport, outcome_t *outcome);
  unsigned operations;

  /* Each host is a user namespace, whose processes cannot open the files of another's. */
  const int *host_of; /* NULL for one host, and no namespaces */
  const char *const *host_names;

  /* That allgather, counted from 1, fails on `victim`, and the next on the others. 0 for none. */
  int failing_call, victim;
} forked_job_t;

/* Fails the test if a unit crashes or hangs, and skips it if there are no namespaces. */
void run_forked_job(const forked_job_t *to_run, outcome_t outcomes[UNITS]);

static inline dart_bootstrap_t forked_bootstrap(dart_transport_t transport) {
  return (dart_bootstrap_t){sizeof(dart_bootstrap_t), transport.rank, transport.size,
                            transport.context, transport.allgather};
}

/* Units end without the sanitizer's check for leaks. This makes it now, if there is one. */
void forked_check_leaks(void);

#endif
