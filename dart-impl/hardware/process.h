/* What each unit finds out about itself and its host, without loading hwloc. */
#ifndef DART_HARDWARE_PROCESS_H
#define DART_HARDWARE_PROCESS_H

#include "hardware/cgroup.h"
#include "hardware/visible_gpus.h"

typedef struct {
  int32_t unit;
  dart_cpuset_t mask;
  dart_cpuset_t memories; /* the NUMA nodes that it may use; empty for all */
  dart_cgroup_limits_t limits;
  dart_unit_settings_t settings; /* without the quota, which depends on the other units */
  dart_gpu_limits_t gpus;
} dart_process_t;

/* Reads DART_CPU_MHZ, DART_MAX_UNIT_THREADS and OpenMP's variables. It borrows from them. */
dart_ret_t dart_unit_settings_from_variables(char *const *variables,
                                             dart_unit_settings_t *settings);
dart_ret_t dart_unit_settings_from_environment(dart_unit_settings_t *settings);

/* Whether the program has an OpenMP runtime that pins its threads to places. */
bool dart_openmp_binds(void);

/* The main thread's CPUs, or all of OpenMP's places if its runtime binds threads. */
dart_ret_t dart_process_mask(dart_cpuset_t *mask);

/* A short hash that is equal on hosts that share a kernel. 0 if unknown. */
dart_ret_t dart_read_boot_id(uint32_t *boot_id);

/* The node's location on a Cray EX, and on an XC or XE. Each is "" on other systems. */
dart_ret_t dart_read_cray_names(const char *root, dart_buffer_t *xname, dart_buffer_t *cname);
bool dart_runs_on_gemini(void);

dart_ret_t dart_process_inspect(int32_t unit, dart_process_t *process);

/*
 * The same for any process of this host, with its variables, from which it borrows. The mask stays
 * empty. Its GPUs' files are known only if it is in this process's cgroups.
 */
dart_ret_t dart_process_inspect_other(const char *root, int32_t pid, char *const *variables,
                                      int32_t unit, dart_process_t *process);

/* What is unpacked borrows from the packed bytes. */
void dart_process_pack(const dart_process_t *process, dart_buffer_t *out);
dart_ret_t dart_process_unpack(dart_unpacker_t *in, dart_process_t *process);

#endif
