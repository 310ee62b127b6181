/* srun's flags for a fix. They state all that an allocation could otherwise hand on to the step. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "launch/launchers/srun.h"

static int32_t count_most_ranks(const dart_fix_target_t *target) {
  int32_t most = target->ranks_per_host;
  for (int i = 0; i < target->num_kinds; i++)
    most = DART_MAX(most, target->kinds[i].num_ranks);
  return most;
}

/* Slurm fills the nodes evenly, each as far as its CPUs go. Any other counts need a list of hosts.
 */
static bool fills_as_wanted(const dart_fix_target_t *target, int32_t width, bool counts_cores) {
  bool fills = target->is_uniform || target->num_kinds > 0;
  for (int i = 0; i < target->num_kinds && !target->is_uniform; i++) {
    const dart_layout_t *layout = target->kinds[i].layout;
    const int32_t room = (counts_cores ? layout->num_cores : layout->num_cpus) / width;
    fills &= target->kinds[i].num_ranks == DART_MIN(room, count_most_ranks(target));
  }
  return fills;
}

static bool is_in_uneven_allocation(void) {
  const char *counts = dart_getenv("SLURM_JOB_CPUS_PER_NODE");
  return counts && strchr(counts, ',');
}

/* Counting cores works in every allocation. One that has a thread a core refuses other counts. */
static dart_ret_t try_width(dart_fix_search_t *search, int32_t width, bool counts_cores) {
  static const char *const distributions[] = {"block:block", "block:cyclic", "arbitrary"};
  const dart_layout_t *layout = search->target->layout;
  for (size_t i = 0; i < DART_COUNT_OF(distributions) && width > 0; i++) {
    if (fills_as_wanted(search->target, width, counts_cores) == (i == 2))
      continue;
    dart_buffer_printf(
        &search->flags, "--cpus-per-task=%d %s--distribution=%s --cpu-bind=%s", width,
        counts_cores && layout->num_cpus > layout->num_cores ? "--threads-per-core=1 " : "",
        distributions[i], counts_cores ? "cores" : "threads");
    /* Slurm 22.05 confines a step wrongly if -c is more than any one node of the job has. */
    if (width > 1 && is_in_uneven_allocation() && dart_srun_is_in_old_allocation())
      dart_buffer_append_text(&search->flags, " --overcommit");
    DART_TRY(search->try_flags(search));
  }
  return DART_OK;
}

dart_ret_t dart_srun_propose_fixes(dart_fix_search_t *search) {
  const dart_layout_t *layout = search->target->layout;
  const int32_t num_ranks = search->target->ranks_per_host;
  if (!dart_layout_has_equal_cores(layout))
    return DART_OK;
  if (num_ranks > layout->num_cores)
    return try_width(search, layout->num_cpus / num_ranks, false);
  /* Narrower tasks may be what keeps each within a socket. */
  const int32_t widest = layout->num_cores / num_ranks;
  for (int32_t width = widest; width >= DART_MAX(widest / 2, widest - 3); width--)
    DART_TRY(try_width(search, width, true));
  int32_t narrowest = widest;
  for (int i = 0; i < search->target->num_kinds; i++)
    narrowest = DART_MIN(narrowest, search->target->kinds[i].layout->num_cores /
                                        search->target->kinds[i].num_ranks);
  return narrowest < widest ? try_width(search, narrowest, true) : DART_OK;
}

/* Turns "a:2,b:1" into "a,a,b", or into "a,b". */
static void write_hosts(const char *hosts, bool repeats, dart_buffer_t *text) {
  const char *separator = "--nodelist=";
  for (char *next = NULL; *hosts; hosts = next + (*next == ',')) {
    const int length = (int)strcspn(hosts, ":");
    const long count = strtol(hosts + length + 1, &next, 10);
    for (long i = 0; i < (repeats ? count : 1); i++, separator = ",")
      dart_buffer_printf(text, "%s%.*s", separator, length, hosts);
  }
  dart_buffer_append_text(text, " ");
}

void dart_srun_write_fix(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                         dart_buffer_t *text) {
  const bool is_listed =
      choice->flags ? strstr(choice->flags, "arbitrary") != NULL : !target->is_uniform;
  if (!is_listed)
    dart_buffer_printf(text, "--nodes=%d ", target->num_hosts);
  /* The allocation's other nodes may have other CPUs, and a later step may start on any. */
  if (!is_listed && target->hosts && is_in_uneven_allocation())
    write_hosts(target->hosts, false, text);
  dart_buffer_printf(text, "--ntasks=%d ", target->size);
  if (!is_listed)
    dart_buffer_printf(text, "--ntasks-per-node=%d ", count_most_ranks(target));
  else if (target->hosts)
    write_hosts(target->hosts, true, text);
  if (choice->flags) {
    dart_buffer_append_text(text, choice->flags);
  } else {
    /* Masks need a step with all of the job's CPUs. A -c that it inherits overrides --whole. */
    const bool inherits = dart_getenv("SLURM_CPUS_PER_TASK") || dart_getenv("SRUN_CPUS_PER_TASK");
    dart_buffer_printf(text, "--distribution=%s %s ", is_listed ? "arbitrary" : "block",
                       inherits ? "--overcommit" : "--whole");
    dart_srun_write_masks(target->masks, text);
  }
  /* --export would not replace a value that is set already. */
  if (choice->threads > 0)
    dart_buffer_printf(text, " env OMP_NUM_THREADS=%d", choice->threads);
}
