/* The placement of one host's ranks: a job of that host, and what to change in each environment. */
#ifndef DART_RUN_PLACEMENT_H
#define DART_RUN_PLACEMENT_H

#include <dash/dart/if/dart_run.h>

#include "hardware/visible_gpus.h"
#include "job/job.h"

struct dart_placement {
  dart_job_t *job; /* of one host */
  int32_t count;
  int32_t *local_ranks;   /* of each unit */
  dart_buffer_t *changes; /* of each unit: "NAME=VALUE", or "NAME" to unset, each with a NUL */
  dart_buffer_t warning;
};

/* The ranks to place. Each array has an item for each of `offers`. */
typedef struct {
  const char *host_name;
  dart_layout_t *layout;
  const dart_host_bindings_t *offers; /* a mask has the CPUs that the rank may be given */
  const int32_t *local_ranks;
  const dart_gpu_limits_t *gpus;
} dart_ranks_t;

/* Checks a caller's options, which may be NULL or of another version, and fills in the rest. */
dart_ret_t dart_run_options_read(const dart_run_options_t *given, dart_run_options_t *options);

/* The caller destroys the placement. */
dart_ret_t dart_placement_make(const dart_ranks_t *ranks, const dart_run_options_t *options,
                               dart_placement_t **placement);

/* Appends the changes that name a share's fabric cards to the libraries that use them. */
void dart_name_cards(const dart_layout_t *layout, const dart_share_t *share,
                     dart_buffer_t *changes);

#endif
