/* srun's flags for a fix. They state all that an allocation could otherwise hand on to the step. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "launch/launchers/srun.h"

/* Counting cores works in every allocation. One that has a thread a core refuses other counts. */
static dart_ret_t try_cores(dart_fix_search_t *search, int32_t cores) {
  const dart_layout_t *layout = search->target->layout;
  for (int over_sockets = DART_DISTRIBUTION_BLOCK;
       over_sockets <= DART_DISTRIBUTION_CYCLIC && cores > 0; over_sockets++) {
    if (over_sockets == DART_DISTRIBUTION_BLOCK && !search->target->is_uniform)
      continue;
    dart_buffer_printf(&search->flags, "--cpus-per-task=%d %s--distribution=", cores,
                       layout->num_cpus > layout->num_cores ? "--threads-per-core=1 " : "");
    if (search->target->is_uniform)
      dart_buffer_printf(&search->flags, "block:%s", dart_distribution_names[over_sockets]);
    else
      dart_buffer_append_text(&search->flags, "arbitrary");
    dart_buffer_append_text(&search->flags, " --cpu-bind=cores");
    DART_TRY(search->try_flags(search));
  }
  return DART_OK;
}

dart_ret_t dart_srun_propose_fixes(dart_fix_search_t *search) {
  const dart_layout_t *layout = search->target->layout;
  const int32_t num_ranks = search->target->ranks_per_host;
  if (!dart_layout_has_equal_cores(layout))
    return DART_OK;
  const int32_t sockets = DART_MAX(1, layout->num_packages);
  DART_TRY(try_cores(search, layout->num_cores / num_ranks));
  return try_cores(search, layout->num_cores / sockets / ((num_ranks + sockets - 1) / sockets));
}

/* Turns "a:2,b:1" into "a,a,b". */
static void write_host_of_each_task(const char *hosts, dart_buffer_t *text) {
  const char *separator = "--nodelist=";
  for (char *next = NULL; *hosts; hosts = next + (*next == ',')) {
    const int length = (int)strcspn(hosts, ":");
    for (long count = strtol(hosts + length + 1, &next, 10); count > 0; count--, separator = ",")
      dart_buffer_printf(text, "%s%.*s", separator, length, hosts);
  }
  dart_buffer_append_text(text, " ");
}

void dart_srun_write_fix(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                         dart_buffer_t *text) {
  if (target->is_uniform)
    dart_buffer_printf(text, "--nodes=%d ", target->num_hosts);
  if (target->new_size > 0 || target->size != (int64_t)target->num_hosts * target->ranks_per_host)
    dart_buffer_printf(text, "--ntasks=%d ", target->size);
  if (target->is_uniform)
    dart_buffer_printf(text, "--ntasks-per-node=%d ", target->ranks_per_host);
  else if (target->hosts)
    write_host_of_each_task(target->hosts, text);
  if (choice->flags) {
    dart_buffer_append_text(text, choice->flags);
  } else {
    /* Masks need a step with all of the job's CPUs. A -c that it inherits overrides --whole. */
    const bool inherits = dart_getenv("SLURM_CPUS_PER_TASK") || dart_getenv("SRUN_CPUS_PER_TASK");
    dart_buffer_printf(text, "%s%s ", target->is_uniform ? "" : "--distribution=arbitrary ",
                       inherits ? "--overcommit" : "--whole");
    dart_srun_write_masks(target->masks, text);
  }
  /* --export would not replace a value that is set already. */
  if (choice->threads > 0)
    dart_buffer_printf(text, " env OMP_NUM_THREADS=%d", choice->threads);
}
