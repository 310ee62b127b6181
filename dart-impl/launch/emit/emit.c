#include "launch/emit/emit.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

static dart_ret_t emit_hosts(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    dart_buffer_append_text(&emission->text, dart_plan_host_name(plan, plan->host_of_rank[rank]));
    dart_buffer_append(&emission->text, "\n", 1);
  }
  return DART_OK;
}

const dart_form_t dart_forms[] = {
    {"table", "the hosts, their ranks and their CPUs (the default)", dart_emit_table},
    {"hosts", "the host of each rank, one a line, as for SLURM_HOSTFILE", emit_hosts},
    {"json", "the whole plan, for programs", dart_emit_json},
    {"hostfile", "a host file for Open MPI, in lines of HOST slots=N", dart_emit_hostfile},
    {"machinefile", "a host file for Hydra, in lines of HOST:N", dart_emit_machinefile},
    {"rankfile", "an Open MPI rankfile, with each rank's host and cores", dart_emit_rankfile},
    {"hydra", "a host file for Hydra, with bindings", dart_emit_hydra},
    {"slurm", "a batch script with Slurm's host file and CPU masks", dart_emit_slurm},
    {"command", "the whole launch line, with its OpenMP variables", dart_emit_command},
    {"gpu-wrapper", "a script that gives each rank its nearest GPUs", dart_emit_gpu_wrapper},
    {NULL, NULL, NULL},
};

dart_ret_t dart_form_find(const char *name, const dart_form_t **form) {
  const char *wanted = strcmp(name, "openmpi") == 0 ? "hostfile" : name;
  for (*form = dart_forms; (*form)->name; ++*form)
    if (strcmp((*form)->name, wanted) == 0)
      return DART_OK;
  dart_error_set("there is no form '%.80s' to --emit; choose from", name);
  for (const dart_form_t *known = dart_forms; known->name; known++)
    dart_error_set("%s %s%s", dart_last_error(), known->name, known[1].name ? "," : "");
  return DART_ERR_INVAL;
}

dart_ret_t dart_emission_run(dart_emission_t *emission, dart_emitter_t *emit) {
  const dart_plan_t *plan = emission->plan;
  emission->used_hosts = DART_NEW(int32_t, plan->num_hosts);
  if (!emission->used_hosts)
    return DART_ERR_NOMEM;
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    if (plan->binding_of_rank[rank] == 0)
      emission->used_hosts[emission->num_used++] = plan->host_of_rank[rank];
  DART_TRY(emit(emission));
  DART_TRY(dart_buffer_status(&emission->notes));
  return dart_buffer_status(&emission->text);
}

void dart_emission_release(dart_emission_t *emission) {
  dart_buffer_release(&emission->text);
  dart_buffer_release(&emission->notes);
  free(emission->used_hosts);
  *emission = (dart_emission_t){0};
}

static dart_ret_t emit_for_caller(const dart_plan_t *plan, dart_emitter_t *emit, char **text) {
  dart_emission_t emission = {.plan = plan};
  const dart_ret_t result = dart_emission_run(&emission, emit);
  if (result == DART_OK) {
    *text = emission.text.data;
    emission.text = (dart_buffer_t){0};
  }
  dart_emission_release(&emission);
  return result;
}

dart_ret_t dart_plan_emit(const dart_plan_t *plan, const char *form, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(plan);
  DART_REQUIRE(form);
  const dart_form_t *found = NULL;
  DART_TRY(dart_form_find(form, &found));
  return emit_for_caller(plan, found->emit, text_out);
}

dart_ret_t dart_plan_suggest(const dart_plan_t *plan, const char *form, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(plan);
  DART_REQUIRE(form);
  dart_emitter_t *emit = NULL;
  DART_TRY(dart_suggestion_find(form, &emit));
  return emit_for_caller(plan, emit, text_out);
}

static void replace_commas(dart_buffer_t *text, size_t start, char separator) {
  for (size_t at = start; at < text->size && separator != ','; at++)
    if (text->data[at] == ',')
      text->data[at] = separator;
}

void dart_emit_mask(dart_cpulist_t mask, char separator, dart_buffer_t *text) {
  const size_t start = text->size;
  dart_cpulist_format(mask, text);
  replace_commas(text, start, separator);
}

void dart_emit_login(const dart_plan_t *plan, int32_t host, dart_buffer_t *text) {
  const int32_t entry = plan->hosts[host].entry;
  if (entry >= 0 && plan->file.entries[entry].user >= 0)
    dart_buffer_printf(text, "%s@",
                       dart_intern_key(&plan->file.texts, plan->file.entries[entry].user));
  dart_buffer_append_text(text, dart_plan_host_name(plan, host));
}

/* `shortened` holds the names so far as Open MPI cuts them, and `owners` the whole name of each. */
static dart_ret_t check_openmpi_name(const dart_plan_t *plan, int32_t host,
                                     dart_intern_t *shortened, int32_t *owners) {
  const char *name = dart_plan_host_name(plan, host);
  const size_t length = dart_short_name_length(name);
  if (memchr(name, '_', length))
    return DART_FAIL(DART_ERR_INVAL, "Open MPI refuses the underscore in '%s'; use its address",
                     name);
  const int32_t num_known = shortened->count;
  int32_t number = 0;
  DART_TRY(dart_intern_add(shortened, name, length, &number));
  if (number == num_known)
    owners[number] = plan->hosts[host].name;
  if (owners[number] != plan->hosts[host].name)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI would take '%s' and '%s' for one host; use addresses",
                     dart_intern_key(&plan->names, owners[number]), name);
  return DART_OK;
}

dart_ret_t dart_emit_check_names(const dart_emission_t *emission, dart_launcher_t launcher) {
  const bool is_openmpi = launcher == DART_LAUNCHER_OPENMPI;
  dart_intern_t shortened = {0};
  int32_t *owners = DART_NEW(int32_t, is_openmpi ? emission->num_used : 0);
  dart_ret_t result = owners ? DART_OK : DART_ERR_NOMEM;
  for (int32_t i = 0; i < emission->num_used && result == DART_OK; i++) {
    const char *name = dart_plan_host_name(emission->plan, emission->used_hosts[i]);
    if (!dart_is_plain_name(name))
      result = DART_FAIL(DART_ERR_INVAL,
                         "the host name '%s' is not safe to hand to a launcher; use only letters, "
                         "digits, dots and hyphens",
                         name);
    else if (is_openmpi)
      result = check_openmpi_name(emission->plan, emission->used_hosts[i], &shortened, owners);
  }
  free(owners);
  dart_intern_release(&shortened);
  return result;
}

const dart_host_bindings_t *dart_emit_common_bindings(const dart_plan_t *plan) {
  const dart_host_bindings_t *longest = &plan->binding_sets[0].bindings;
  for (int32_t i = 1; i < plan->num_binding_sets; i++)
    if (plan->binding_sets[i].bindings.count > longest->count)
      longest = &plan->binding_sets[i].bindings;
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_host_bindings_t *bindings = &plan->binding_sets[i].bindings;
    for (int32_t binding = 0; binding < bindings->count; binding++)
      if (!dart_cpulist_is_equal(bindings->at[binding].mask, longest->at[binding].mask))
        return NULL;
  }
  return longest;
}
