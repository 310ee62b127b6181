/* The GPUs that a process may use, as its vendor's runtime would see them, and narrowing those. */
#ifndef DART_HARDWARE_VISIBLE_GPUS_H
#define DART_HARDWARE_VISIBLE_GPUS_H

#include "hardware/gpu_files.h"
#include "job/bindings.h"

typedef enum {
  DART_CUDA_VISIBLE_DEVICES,
  DART_CUDA_DEVICE_ORDER,
  DART_ROCR_VISIBLE_DEVICES,
  DART_HIP_VISIBLE_DEVICES,
  DART_ZE_AFFINITY_MASK,
  DART_ZE_FLAT_DEVICE_HIERARCHY,
  DART_SLURM_GPUS, /* SLURM_STEP_GPUS, or in a batch script SLURM_JOB_GPUS */
  DART_NUM_GPU_VARIABLES
} dart_gpu_variable_t;

typedef enum {
  DART_SCHEDULER_NONE,
  DART_SCHEDULER_SLURM,
  DART_SCHEDULER_OTHER
} dart_scheduler_t;

/* What a process can tell without hwloc. {0} is a process that nothing limits. */
typedef struct {
  const char *variables[DART_NUM_GPU_VARIABLES]; /* borrowed; NULL if unset, which "" is not */
  dart_scheduler_t scheduler;
  int32_t num_granted; /* to the job on this host, by Slurm */
  bool has_whole_host; /* its job does, as far as Slurm tells; the survey sets it */
  dart_gpu_files_t files;
} dart_gpu_limits_t;

/* Fills in all but `files` and `has_whole_host`. `variables` are as in `environ`. */
void dart_gpu_limits_from_variables(char *const *variables, dart_gpu_limits_t *limits);
void dart_gpu_limits_pack(const dart_gpu_limits_t *limits, dart_buffer_t *out);

/* The variables point into the packed bytes. */
void dart_gpu_limits_unpack(dart_unpacker_t *in, dart_gpu_limits_t *limits);

/* GPUs, by their numbers in a layout's `devices`. */
typedef struct {
  int32_t count;
  int32_t at[DART_LIMIT_DEVICES];
} dart_gpu_list_t;

typedef struct {
  dart_gpu_access_t access;
  dart_gpu_list_t visible; /* in the order of the runtime's numbers; none if unknown */
  dart_gpu_list_t opened;  /* those that the numbers in the vendor's variable count */
  bool is_renumbered;      /* by their places in `opened`, and not by their indexes */
  int32_t num_allocated;   /* as in dart_unit_settings_t */
} dart_visible_gpus_t;

/* Only the GPUs that are dealt count. UUIDs need a layout that is fresh from hwloc. */
void dart_visible_gpus_find(const dart_layout_t *layout, const dart_gpu_limits_t *limits,
                            dart_visible_gpus_t *gpus);

/* States them in the binding, whose list is then in the arena. */
dart_ret_t dart_visible_gpus_state(const dart_layout_t *layout, const dart_visible_gpus_t *gpus,
                                   dart_arena_t *arena, dart_binding_t *binding);

/*
 * Appends the changes to the process's environment that leave it just the visible GPUs among
 * `devices`, such as those of its share. Each is "NAME=VALUE", or "NAME" to unset, and ends in a
 * NUL. There are none if none of the devices is a visible GPU.
 */
void dart_visible_gpus_narrow(const dart_layout_t *layout, const dart_visible_gpus_t *gpus,
                              const int32_t *devices, int32_t count, dart_buffer_t *changes);

#endif
