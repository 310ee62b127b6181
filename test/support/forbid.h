/* Making the kernel refuse a system call, as a container's filter does. */
#ifndef DART_TEST_FORBID_H
#define DART_TEST_FORBID_H

#include <stdbool.h>

/* From now on it fails with `error` in the calling thread. False if this system has no filters. */
bool test_forbid_system_call(unsigned number, unsigned error);

#endif
