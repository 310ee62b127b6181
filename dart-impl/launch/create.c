/* Making a plan from its words, step by step. */
#include <unistd.h>

#include "base/array.h"
#include "launch/launch_line.h"
#include "launch/order.h"
#include "launch/request.h"
#include "launch/threads.h"

static dart_ret_t name_local_host(dart_plan_t *plan, const char *name) {
  char own[DART_LIMIT_HOST_NAME_BYTES + 1] = "";
  if (!name)
    name = gethostname(own, sizeof own - 1) == 0 && *own ? own : "localhost";
  plan->local = dart_arena_copy_text(&plan->arena, name);
  return plan->local ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t read_hosts(dart_plan_t *plan) {
  const dart_request_t *request = &plan->request;
  DART_TRY(dart_plan_read_rankfile(plan));
  if (request->has_openmpi_host_list)
    return dart_plan_read_host_flags(plan);
  if (request->hostfile)
    return dart_hostfile_load(&plan->file, request->hostfile);
  if (request->host_list)
    return dart_hostfile_from_list(&plan->file, "--hosts", request->host_list);
  dart_ret_t result = dart_hostfile_from_scheduler(&plan->file);
  if (result != DART_ERR_NOTFOUND)
    return result;
  dart_buffer_t list = {0};
  if (request->launcher && request->launcher->name_hosts)
    request->launcher->name_hosts(request, &list);
  result = list.failed ? DART_FAIL_NOMEM()
           : list.data ? dart_hostfile_from_list(&plan->file, "the launcher's flags", list.data)
                       : dart_plan_read_default_hosts(plan);
  dart_buffer_release(&list);
  return result;
}

/* --threads gives way to flags that say which CPUs a rank gets. */
static bool flags_leave_cpus_open(const dart_plan_t *plan) {
  const dart_rules_t *rules = &plan->rules;
  for (int32_t i = 0; i < plan->file.num_entries; i++)
    if (plan->file.entries[i].binding >= 0)
      return false;
  return rules->cpus_per_rank == 0 && rules->binding.way != DART_WAY_LIST &&
         rules->binding.count <= 1 && !rules->rankfile && !rules->cpu_list;
}

static const dart_launcher_t *choose_launcher(const dart_plan_t *plan) {
  if (plan->request.launcher)
    return plan->request.launcher;
  for (const dart_launcher_t *const *it = dart_launchers; *it; it++)
    if ((*it)->dialects >> plan->file.dialect & 1 && !plan->request.has_openmpi_host_list)
      return *it;
  return dart_launchers[0];
}

/* The plan keeps its request, and so needs words of its own. */
static dart_ret_t read_words(dart_plan_t *plan, const char *const *words) {
  int32_t count = 0;
  while (words[count])
    count++;
  const char **copies = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, copies, count + 1));
  for (int32_t i = 0; i < count; i++)
    if (!(copies[i] = dart_arena_copy_text(&plan->arena, words[i])))
      return DART_ERR_NOMEM;
  return dart_request_read(&plan->request, copies, &plan->warnings);
}

/* The hosts choose the launcher, whose settings may then name other hosts. */
static dart_ret_t follow_settings(dart_plan_t *plan) {
  const dart_request_t typed = plan->request;
  DART_TRY(dart_plan_follow_settings(plan));
  if (plan->request.hostfile == typed.hostfile && plan->request.host_list == typed.host_list &&
      plan->request.default_hostfile == typed.default_hostfile &&
      plan->request.rules.rankfile == typed.rules.rankfile)
    return DART_OK;
  dart_hostfile_release(&plan->file);
  DART_TRY(read_hosts(plan));
  for (int32_t i = 0; i < plan->request.num_flags; i++) /* an allocation overrides the default */
    if (plan->request.flags[i].value == plan->request.default_hostfile &&
        plan->request.default_hostfile && plan->file.origin == DART_HOSTS_FROM_SCHEDULER)
      plan->request.flags[i].setting = NULL;
  return DART_OK;
}

static dart_ret_t list_hosts(dart_plan_t *plan, const char *const *words) {
  const dart_request_t *request = &plan->request;
  DART_TRY(read_words(plan, words));
  DART_TRY(name_local_host(plan, request->local));
  DART_TRY(read_hosts(plan));
  plan->launcher = choose_launcher(plan);
  if (!request->launcher && plan->launcher == dart_launchers[0])
    dart_note_likely_launcher(&plan->warnings);
  DART_TRY(follow_settings(plan));
  DART_TRY(dart_plan_settle_rules(plan));
  dart_request_format_flags(request, plan->launcher, &plan->flags, &plan->extra_flags);
  DART_TRY(dart_buffer_status(&plan->flags));
  DART_TRY(dart_buffer_status(&plan->extra_flags));
  plan->threads = request->omp_threads > 0 ? request->omp_threads : request->threads;
  plan->packs_threads = request->threads > 0 && flags_leave_cpus_open(plan);

  /* Listing the hosts finds more quirks, and those may explain its failure. */
  const dart_ret_t listed = dart_plan_list_hosts(plan);
  DART_TRY(dart_quirks_judge(&plan->file.quirks, dart_buffer_text(&plan->file.source),
                             plan->launcher->title, plan->launcher->quirks, request->is_strict,
                             &plan->warnings));
  DART_TRY(listed);
  DART_TRY(dart_plan_assign_topologies(plan));
  return dart_plan_confine_hosts(plan);
}

/* Applies the binding= of a line of Hydra's host file. */
static dart_ret_t read_host_binding(const dart_plan_t *plan, const dart_plan_host_t *host,
                                    dart_rules_t *rules) {
  const dart_hostfile_t *file = &plan->file;
  dart_request_t request = {.rules = *rules};
  dart_reading_t reading = {
      &request, .flag = {"binding=", .value = dart_intern_key(&file->texts, host->binding)}};
  if (dart_read_bind_to(&reading) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "%s:%d", dart_buffer_text(&file->source),
                            file->entries[host->entry].line);
  *rules = request.rules;
  return DART_OK;
}

static dart_ret_t add_binding_set(dart_plan_t *plan, int32_t number, dart_bind_order_t order) {
  const dart_plan_host_t *host = &plan->hosts[number];
  order.layout = dart_plan_layout(plan, number);
  order.num_ranks = host->num_ranks;
  order.num_gpus = host->num_gpus;
  if (host->binding >= 0)
    DART_TRY(read_host_binding(plan, host, &order.rules));
  DART_TRY(DART_RESERVE(plan->binding_sets, plan->bindings_capacity, plan->num_binding_sets + 1));
  dart_plan_bindings_t *set = &plan->binding_sets[plan->num_binding_sets++];
  *set = (dart_plan_bindings_t){host->topology, host->num_gpus};
  const bool packs = plan->packs_threads && order.rules.binding.way != DART_WAY_NONE;
  const dart_ret_t result =
      (packs ? dart_bind_threads : plan->launcher->bind)(&order, &set->bindings);
  dart_arena_release(&order.scratch);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "on %s", dart_plan_host_name(plan, number));
  for (int32_t i = 0; i < set->bindings.count; i++)
    set->is_bound |= set->bindings.at[i].mask.count < order.layout->num_cpus;
  plan->is_bound |= set->is_bound;
  return DART_OK;
}

static dart_ret_t bind_ranks(dart_plan_t *plan) {
  dart_bind_order_t order = {.rules = plan->rules,
                             .threads = plan->threads,
                             .job_size = plan->num_ranks,
                             .is_oversubscribed = plan->is_oversubscribed};
  dart_intern_t sets = {0};
  dart_ret_t result = DART_OK;
  for (int32_t number = 0; number < plan->num_hosts && result == DART_OK; number++) {
    dart_plan_host_t *host = &plan->hosts[number];
    if (host->num_ranks == 0)
      continue;
    order.is_remote = plan->rules.mapping.way == DART_WAY_SEQ && !plan->packs_threads &&
                      number != plan->local_host;
    const int32_t key[] = {host->topology, host->num_ranks, host->binding, host->num_gpus,
                           order.is_remote};
    result = dart_intern_add(&sets, key, sizeof key, &host->bindings);
    if (result == DART_OK && host->bindings == plan->num_binding_sets)
      result = add_binding_set(plan, number, order);
  }
  dart_intern_release(&sets);
  return result;
}

static dart_ret_t fill_plan(dart_plan_t *plan, const char *const *words) {
  DART_TRY(list_hosts(plan, words));
  const bool may_oversubscribe =
      plan->rules.may_oversubscribe ||
      (plan->launcher->oversubscribes && !plan->rules.may_not_oversubscribe);
  if (plan->packs_threads)
    DART_TRY(dart_plan_fit_threads(plan, may_oversubscribe));
  DART_TRY(dart_plan_place_ranks(plan, may_oversubscribe, plan->launcher->place));
  DART_TRY(bind_ranks(plan));
  if (plan->launcher->review)
    DART_TRY(plan->launcher->review(plan));
  return dart_plan_order(plan);
}

static dart_ret_t make_plan(const char *const *words,
                            dart_ret_t (*fill)(dart_plan_t *, const char *const *),
                            dart_plan_t **plan_out, char **warnings_out) {
  dart_plan_t *plan = NULL;
  DART_TRY(DART_ALLOC(plan, 1));
  dart_ret_t result = fill(plan, words);
  if (warnings_out && plan->warnings.size > 0) {
    *warnings_out = dart_array_copy(plan->warnings.data, (int64_t)plan->warnings.size + 1, 1);
    plan->warnings.failed |= !*warnings_out;
  }
  if (plan->warnings.failed)
    result = DART_FAIL_NOMEM();
  if (result == DART_OK)
    *plan_out = plan;
  else
    dart_plan_destroy(plan);
  return result;
}

dart_ret_t dart_plan_create_with_warnings(const char *const *words, dart_plan_t **plan_out,
                                          char **warnings_out) {
  if (warnings_out)
    *warnings_out = NULL;
  DART_REQUIRE(plan_out);
  *plan_out = NULL;
  DART_REQUIRE(words);
  return make_plan(words, fill_plan, plan_out, warnings_out);
}

dart_ret_t dart_plan_create(const char *const *words, dart_plan_t **plan_out) {
  return dart_plan_create_with_warnings(words, plan_out, NULL);
}

dart_ret_t dart_plan_suggest_for(const char *const *words, const char *form, char **text_out,
                                 char **warnings_out) {
  if (warnings_out)
    *warnings_out = NULL;
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(words);
  dart_plan_t *plan = NULL;
  DART_TRY(make_plan(words, list_hosts, &plan, warnings_out));
  const dart_ret_t result = dart_plan_suggest(plan, form, text_out);
  dart_plan_destroy(plan);
  return result;
}
