#include "launch/plan.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/escape.h"
#include "job/builder.h"

void dart_plan_destroy(dart_plan_t *plan) {
  if (!plan)
    return;
  for (int32_t i = 0; i < plan->num_binding_sets; i++)
    dart_host_bindings_release(&plan->binding_sets[i].bindings);
  free(plan->binding_sets);
  for (int32_t i = 0; i < plan->num_topologies; i++)
    dart_layout_release(plan->topologies[i].layout);
  dart_hostfile_release(&plan->file);
  dart_rankfile_release(&plan->rankfile);
  dart_intern_release(&plan->names);
  dart_intern_release(&plan->short_names);
  free(plan->request.flags);
  dart_buffer_release(&plan->flags);
  dart_buffer_release(&plan->extra_flags);
  dart_buffer_release(&plan->warnings);
  dart_arena_release(&plan->arena);
  free(plan);
}

dart_ret_t dart_plan_warn_unless_strict(dart_plan_t *plan) {
  if (plan->request.is_strict)
    return DART_ERR_INVAL;
  dart_buffer_append_text(&plan->warnings, "warning: ");
  dart_append_printable(&plan->warnings, dart_last_error());
  dart_buffer_append_text(&plan->warnings, "\n");
  return DART_OK;
}

dart_ret_t dart_plan_warn_of_flags(dart_plan_t *plan) {
  plan->has_native_flags = false;
  return dart_plan_warn_unless_strict(plan);
}

dart_ret_t dart_plan_warnings(const dart_plan_t *plan, const char **text_out) {
  DART_REQUIRE(plan);
  DART_REQUIRE(text_out);
  *text_out = dart_buffer_text(&plan->warnings);
  return DART_OK;
}

dart_ret_t dart_plan_size(const dart_plan_t *plan, size_t *num_ranks_out) {
  DART_REQUIRE(plan);
  DART_REQUIRE(num_ranks_out);
  *num_ranks_out = (size_t)plan->num_ranks;
  return DART_OK;
}

static dart_ret_t check_rank(const dart_plan_t *plan, int rank) {
  if (rank < 0 || rank >= plan->num_ranks)
    return DART_FAIL(DART_ERR_INVAL, "the plan has the ranks 0 to %d, and no rank %d",
                     plan->num_ranks - 1, rank);
  return DART_OK;
}

dart_ret_t dart_plan_host(const dart_plan_t *plan, int rank, const char **name_out) {
  DART_REQUIRE(plan);
  DART_REQUIRE(name_out);
  DART_TRY(check_rank(plan, rank));
  *name_out = dart_plan_host_name(plan, plan->host_of_rank[rank]);
  return DART_OK;
}

dart_ret_t dart_plan_cpus(const dart_plan_t *plan, int rank, const int32_t **cpus_out,
                          size_t *num_cpus_out) {
  DART_REQUIRE(plan);
  DART_REQUIRE(cpus_out);
  DART_REQUIRE(num_cpus_out);
  DART_TRY(check_rank(plan, rank));
  const dart_cpulist_t mask = dart_plan_mask(plan, rank);
  *cpus_out = mask.at;
  *num_cpus_out = (size_t)mask.count;
  return DART_OK;
}

/* `numbers` has room for the builder's number of each of the plan's binding sets. */
static dart_ret_t build_job(const dart_plan_t *plan, dart_job_builder_t *builder, int32_t *numbers,
                            dart_job_t **job) {
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_plan_bindings_t *bindings = &plan->binding_sets[i];
    int32_t layout = 0;
    DART_TRY(
        dart_job_builder_add_layout(builder, plan->topologies[bindings->topology].layout, &layout));
    DART_TRY(dart_job_builder_add_bindings(builder, layout, &bindings->bindings, &numbers[i]));
  }
  /* Nodes of one name are one machine. Giving them one boot id says so. */
  const bool has_split_host = plan->names.count < plan->num_hosts;
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    if (plan->hosts[host].num_ranks == 0)
      continue;
    const dart_host_spec_t spec = {.name = dart_plan_host_name(plan, host),
                                   .bindings = numbers[plan->hosts[host].bindings],
                                   .unit_ids = dart_plan_ranks(plan, host),
                                   .boot_id =
                                       has_split_host ? (uint64_t)plan->hosts[host].name + 1 : 0};
    DART_TRY(dart_job_builder_add_host(builder, &spec));
  }
  return dart_job_builder_finish(builder, job);
}

dart_ret_t dart_plan_job(const dart_plan_t *plan, dart_job_t **job_out) {
  DART_REQUIRE(job_out);
  *job_out = NULL;
  DART_REQUIRE(plan);
  dart_job_builder_t *builder = NULL;
  DART_TRY(dart_job_builder_new(NULL, &builder));
  int32_t *numbers = DART_NEW(int32_t, plan->num_binding_sets);
  const dart_ret_t result = numbers ? build_job(plan, builder, numbers, job_out) : DART_ERR_NOMEM;
  free(numbers);
  dart_job_builder_destroy(builder);
  return result;
}
