/* Changing where this process's threads may run. It uses system calls, so no unit loads hwloc. */
#ifndef DART_HARDWARE_AFFINITY_H
#define DART_HARDWARE_AFFINITY_H

#include "job/cpulist.h"

/* The masks that the threads had. Start it as {0}. */
typedef struct {
  struct dart_thread_mask *threads;
  int32_t count, capacity;
} dart_affinity_change_t;

/* Binds all of the process's threads. The second call keeps or undoes that, failed or not. */
dart_ret_t dart_affinity_move_process(dart_cpulist_t cpus, dart_affinity_change_t *change);
void dart_affinity_finish(dart_affinity_change_t *change, bool keeps);

/* Binds the calling thread to just those CPUs, or leaves it as it was. */
dart_ret_t dart_affinity_pin_thread(dart_cpulist_t cpus);

/* Undoes all of the calling thread's pinning since the process was last moved. */
dart_ret_t dart_affinity_restore_thread(void);

#endif
