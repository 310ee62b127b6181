/* For an MPI program that runs, on each rank, the scenarios that its arguments name. */
#ifndef DART_TEST_SCENARIO_H
#define DART_TEST_SCENARIO_H

#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi.h>

#include "base/array.h"
#include "mpi/cart_support.h"

#define CHECK_OK(call) CHECK(scenario_yields(call, DART_OK, ""))
#define CHECK_FAILS(call, code, words) CHECK(scenario_yields(call, code, words))

/* Whether that is the result, with `words` in the error text. If not, it prints the text. */
bool scenario_yields(dart_ret_t result, dart_ret_t code, const char *words);

typedef struct {
  const char *name;
  void (*run)(void);
} scenario_t;

/* Starts and ends MPI, and calls dart_exit after each scenario that has not. */
int scenario_main(int argc, char **argv, const scenario_t *scenarios, size_t count);

/* Collective. Whether the condition holds on all ranks. */
bool scenario_all(bool condition);

/*
 * Collective. Fails each allocation of a collective call from the rank's `first` on, on each rank
 * in turn. The call must then fail on all ranks, or on none. `settle` learns which, after each try.
 */
void scenario_fail_each_allocation(dart_ret_t (*call)(void), int64_t first,
                                   void (*settle)(bool has_succeeded));

#endif
