/* Failing our allocations, and jansson's, on request. Link dart_test_faults to have it. */
#ifndef DART_TEST_FAULTS_H
#define DART_TEST_FAULTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Lets `count` allocations succeed, and fails the next one. */
void faults_arm(int64_t count);

/* Stops, and tells whether an allocation failed. */
bool faults_disarm(void);

/* Fails each allocation of more than `bytes`, until it is called with SIZE_MAX. */
void faults_cap(size_t bytes);

/* All that were asked for so far. */
int64_t faults_count_allocations(void);

#endif
