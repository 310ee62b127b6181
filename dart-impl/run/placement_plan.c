/* The placement of ranks that are only imagined, on this host or on a described one. */
#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "hardware/describe.h"
#include "hardware/process.h"
#include "hardware/survey.h"
#include "run/placement.h"

typedef struct {
  dart_process_t process;
  dart_host_report_t host; /* with one binding, which stands for all */
  dart_host_bindings_t offers;
  dart_arena_t arena;
} planner_t;

static dart_ret_t survey_here(planner_t *planner) {
  dart_buffer_t bytes = {0};
  bool is_real = false;
  DART_TRY(dart_process_inspect(0, &planner->process));
  dart_process_pack(&planner->process, &bytes);
  dart_ret_t result = dart_buffer_status(&bytes);
  if (result == DART_OK)
    result = dart_survey_host((dart_messages_t){1, bytes.data, (int[]){0, (int)bytes.size}},
                              &planner->host, &is_real);
  dart_buffer_release(&bytes);
  gethostname(planner->host.name, sizeof planner->host.name - 1);
  planner->process.gpus.has_whole_host =
      result == DART_OK && planner->host.bindings.at->gpu_access != DART_GPUS_UNKNOWN;
  return result;
}

/* The vendors' variables hold for the described host, but what a scheduler granted here does not.
 */
static dart_ret_t describe(planner_t *planner, const char *topology) {
  dart_gpu_limits_t *gpus = &planner->process.gpus;
  dart_gpu_limits_from_variables(environ, gpus);
  gpus->scheduler = DART_SCHEDULER_NONE;
  DART_TRY(dart_describe_topology(topology, 0, &planner->host.layout, planner->host.name));
  dart_binding_t binding = {.mask = planner->host.layout->all_cpus};
  DART_TRY(dart_unit_settings_from_environment(&binding.settings));
  return dart_host_bindings_append(&planner->host.bindings, &binding);
}

static dart_ret_t plan(planner_t *planner, const char *topology, int32_t count,
                       const dart_run_options_t *options, dart_placement_t **placement) {
  int32_t *local_ranks = NULL;
  dart_gpu_limits_t *gpus = NULL;
  DART_TRY(topology ? describe(planner, topology) : survey_here(planner));
  DART_TRY(DART_ARENA_ALLOC(&planner->arena, local_ranks, count));
  DART_TRY(DART_ARENA_ALLOC(&planner->arena, gpus, count));
  dart_binding_t binding = planner->host.bindings.at[0];
  binding.settings.quota /= count;
  for (int32_t rank = 0; rank < count; rank++) {
    local_ranks[rank] = rank;
    gpus[rank] = planner->process.gpus;
    DART_TRY(dart_host_bindings_append(&planner->offers, &binding));
  }
  const dart_ranks_t ranks = {planner->host.name, planner->host.layout, &planner->offers,
                              local_ranks, gpus};
  return dart_placement_make(&ranks, options, placement);
}

dart_ret_t dart_placement_plan(const char *topology, int num_ranks,
                               const dart_run_options_t *options,
                               dart_placement_t **placement_out) {
  DART_REQUIRE(placement_out);
  *placement_out = NULL;
  dart_run_options_t settled;
  DART_TRY(dart_run_options_read(options, &settled));
  if (num_ranks < 1 || num_ranks > DART_LIMIT_HOST_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%d ranks: a host has from 1 to the limit of %d", num_ranks,
                     DART_LIMIT_HOST_UNITS);
  planner_t planner = {.host.skips_papi = true};
  const dart_ret_t result = plan(&planner, topology, num_ranks, &settled, placement_out);
  dart_host_report_release(&planner.host);
  dart_host_bindings_release(&planner.offers);
  dart_arena_release(&planner.arena);
  return result;
}
