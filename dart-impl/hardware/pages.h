/* Placing pages in NUMA nodes, and finding them. It uses system calls, so no unit loads hwloc. */
#ifndef DART_HARDWARE_PAGES_H
#define DART_HARDWARE_PAGES_H

#include "base/cpuset.h"

/* Zeroed pages, of which none is in any memory until it is written. */
dart_ret_t dart_pages_map(size_t bytes, void **pages);
dart_ret_t dart_pages_unmap(void *pages, size_t bytes);
dart_ret_t dart_pages_forbid_writes(void *pages, size_t bytes);

/*
 * Asks that unwritten pages go to the NUMA nodes with those OS numbers while there is room:
 * interleaved, or each to the one nearest to its first writer. False if the system refuses.
 */
bool dart_pages_place(void *pages, size_t bytes, const dart_cpuset_t *memories, bool interleaves);

dart_ret_t dart_pages_locate(const void *address, int *os_index);

#endif
