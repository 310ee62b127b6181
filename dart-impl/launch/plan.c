#include "launch/plan.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "job/builder.h"

static dart_ret_t name_local_host(dart_plan_t *plan, const char *name) {
  char own[DART_LIMIT_HOST_NAME_BYTES + 1] = "";
  if (!name)
    name = gethostname(own, sizeof own - 1) == 0 && *own ? own : "localhost";
  plan->local = dart_arena_copy_text(&plan->arena, name);
  return plan->local ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t read_hosts(dart_plan_t *plan, const dart_request_t *request) {
  if (request->hostfile)
    return dart_hostfile_load(&plan->file, request->hostfile);
  if (request->host_list)
    return dart_hostfile_from_list(&plan->file, "--hosts", request->host_list);
  const dart_ret_t result = dart_hostfile_from_scheduler(&plan->file);
  if (result != DART_ERR_NOTFOUND)
    return result;
  return dart_hostfile_from_list(&plan->file, "the launching host", plan->local);
}

/* --threads gives way to flags that say which CPUs a rank gets. */
static bool leaves_cores_to_us(const dart_plan_t *plan) {
  const dart_rules_t *rules = &plan->rules;
  for (int32_t i = 0; i < plan->file.num_entries; i++)
    if (plan->file.entries[i].binding >= 0)
      return false;
  return rules->cpus_per_rank == 0 && rules->binding.way != DART_WAY_LIST &&
         rules->binding.count <= 1;
}

static dart_ret_t fill_host_list(dart_plan_t *plan, const dart_request_t *request,
                                 dart_buffer_t *warnings) {
  DART_TRY(name_local_host(plan, request->local));
  DART_TRY(read_hosts(plan, request));
  plan->names_launcher = request->names_launcher || request->has_openmpi_host_list;
  plan->launcher = request->launcher;
  if (!request->names_launcher)
    plan->launcher = plan->file.dialect == DART_DIALECT_COLON && !request->has_openmpi_host_list
                         ? DART_LAUNCHER_HYDRA
                         : DART_LAUNCHER_OPENMPI;
  DART_TRY(
      dart_request_rules(request, plan->launcher, &plan->rules, &plan->has_native_flags, warnings));
  dart_rule_t *binding = &plan->rules.binding;
  if (binding->list && !(binding->list = dart_arena_copy_text(&plan->arena, binding->list)))
    return DART_ERR_NOMEM;
  dart_request_format_flags(request, plan->launcher, &plan->flags, &plan->extra_flags);
  DART_TRY(dart_buffer_status(&plan->flags));
  DART_TRY(dart_buffer_status(&plan->extra_flags));
  plan->user_pins_threads = request->pins_threads;
  plan->threads = request->omp_threads > 0 ? request->omp_threads : request->threads;
  plan->packs_threads = request->threads > 0 && leaves_cores_to_us(plan);

  const dart_ret_t listed = dart_plan_list_hosts(plan, request);
  DART_TRY(dart_quirks_judge(&plan->file.quirks, dart_buffer_text(&plan->file.source),
                             plan->launcher, request->is_strict, warnings));
  DART_TRY(listed);
  DART_TRY(dart_plan_assign_topologies(plan, request, warnings));
  return dart_buffer_status(warnings);
}

static dart_ret_t keep_unless_failed(dart_ret_t result, dart_plan_t **plan) {
  if (result != DART_OK) {
    dart_plan_destroy(*plan);
    *plan = NULL;
  }
  return result;
}

dart_ret_t dart_plan_make_host_list(const dart_request_t *request, dart_buffer_t *warnings,
                                    dart_plan_t **plan) {
  *plan = DART_NEW(dart_plan_t, 1);
  if (!*plan)
    return DART_ERR_NOMEM;
  return keep_unless_failed(fill_host_list(*plan, request, warnings), plan);
}

static dart_ret_t fill_ranks(dart_plan_t *plan, const dart_request_t *request,
                             dart_buffer_t *warnings) {
  DART_TRY(dart_plan_place_ranks(plan, request, warnings));
  DART_TRY(dart_plan_bind_ranks(plan));
  DART_TRY(dart_buffer_status(warnings));
  dart_buffer_append_text(&plan->warnings, dart_buffer_text(warnings));
  return dart_buffer_status(&plan->warnings);
}

dart_ret_t dart_plan_make(const dart_request_t *request, dart_buffer_t *warnings,
                          dart_plan_t **plan) {
  DART_TRY(dart_plan_make_host_list(request, warnings, plan));
  return keep_unless_failed(fill_ranks(*plan, request, warnings), plan);
}

dart_ret_t dart_plan_create(const char *const *words, dart_plan_t **plan_out) {
  DART_REQUIRE(plan_out);
  *plan_out = NULL;
  DART_REQUIRE(words);
  dart_request_t request = {0};
  dart_buffer_t warnings = {0};
  dart_ret_t result = DART_OK;
  while (result == DART_OK && *words)
    result = dart_request_take(&request, &words);
  if (result == DART_OK)
    result = dart_plan_make(&request, &warnings, plan_out);
  dart_buffer_release(&warnings);
  dart_request_release(&request);
  return result;
}

void dart_plan_destroy(dart_plan_t *plan) {
  if (!plan)
    return;
  for (int32_t i = 0; i < plan->num_binding_sets; i++)
    dart_host_bindings_release(&plan->binding_sets[i].bindings);
  free(plan->binding_sets);
  for (int32_t i = 0; i < plan->num_topologies; i++)
    dart_layout_release(plan->topologies[i].layout);
  dart_hostfile_release(&plan->file);
  dart_intern_release(&plan->names);
  dart_buffer_release(&plan->flags);
  dart_buffer_release(&plan->extra_flags);
  dart_buffer_release(&plan->warnings);
  dart_arena_release(&plan->arena);
  free(plan);
}

bool dart_plan_is_bound(const dart_plan_t *plan) {
  for (int32_t i = 0; i < plan->num_binding_sets; i++)
    if (plan->binding_sets[i].is_bound)
      return true;
  return false;
}

bool dart_plan_is_oversubscribed(const dart_plan_t *plan) {
  for (int32_t host = 0; host < plan->num_hosts; host++)
    if (plan->hosts[host].num_ranks > plan->hosts[host].slots)
      return true;
  return false;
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

/* `numbers` has room for the builder's number of each host bindings. */
static dart_ret_t build_job(const dart_plan_t *plan, dart_job_builder_t *builder, int32_t *numbers,
                            dart_job_t **job) {
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_plan_bindings_t *bindings = &plan->binding_sets[i];
    int32_t layout = 0;
    DART_TRY(
        dart_job_builder_add_layout(builder, plan->topologies[bindings->topology].layout, &layout));
    DART_TRY(dart_job_builder_add_bindings(builder, layout, &bindings->bindings, &numbers[i]));
  }
  /* Nodes of one name are one machine, which a shared boot id tells the job. */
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
