#include "launch/emit/forms.h"

#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "launch/launcher.h"
#include "launch/order.h"

static dart_ret_t emit_hosts(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    dart_buffer_append_text(&emission->text, dart_plan_host_name(plan, plan->host_of_rank[rank]));
    dart_buffer_append(&emission->text, "\n", 1);
  }
  return DART_OK;
}

/* One shell command, which first writes any file that it needs. */
static dart_ret_t emit_command(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(plan->launcher->write_command(emission));
  dart_buffer_append_text(&emission->text, dart_buffer_text(&plan->extra_flags));
  if (plan->launcher->variable_flag) {
    char flag[32];
    snprintf(flag, sizeof flag, " %s ", plan->launcher->variable_flag);
    dart_emit_variables(emission, flag, "");
  } else {
    dart_emit_env(emission);
  }
  dart_emit_program(emission);
  dart_buffer_append_text(&emission->text, "\n");
  return DART_OK;
}

static const dart_form_t common_forms[] = {
    {"table", "the hosts, their ranks and their CPUs (the default)", .emit = dart_emit_table},
    {"hosts", "the host of each rank, one a line, as for SLURM_HOSTFILE", .emit = emit_hosts},
    {"json", "the whole plan, for programs", .emit = dart_emit_json},
    {"command", "the whole launch line, with its OpenMP variables", .emit = emit_command},
    {"rank-order", "the ranks of each host, for Cray MPICH's MPICH_RANK_ORDER",
     .emit = dart_emit_rank_order},
    {"gpu-wrapper", "a script that gives each rank its nearest GPUs",
     .emit = dart_emit_gpu_wrapper}};

const dart_form_t *dart_form_at(int index) {
  if (index < (int)DART_COUNT_OF(common_forms))
    return &common_forms[index];
  index -= (int)DART_COUNT_OF(common_forms);
  for (const dart_launcher_t *const *launcher = dart_launchers; *launcher; launcher++)
    for (const dart_form_t *form = (*launcher)->forms; form && form->name; form++)
      if (index-- == 0)
        return form;
  return NULL;
}

static dart_ret_t find_form(const char *name, const dart_form_t **form) {
  for (int i = 0; (*form = dart_form_at(i)); i++)
    if (strcmp((*form)->name, name) == 0 || ((*form)->alias && strcmp((*form)->alias, name) == 0))
      return DART_OK;
  dart_error_set("there is no form '%.80s' to --emit; choose from", name);
  for (int i = 0; dart_form_at(i); i++)
    dart_error_set("%s%s %s", dart_last_error(), i > 0 ? "," : "", dart_form_at(i)->name);
  return DART_ERR_INVAL;
}

static dart_ret_t list_used_hosts(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  bool *is_listed = NULL;
  DART_TRY(DART_ARENA_ALLOC(&emission->arena, is_listed, plan->names.count));
  DART_TRY(DART_ARENA_ALLOC(&emission->arena, emission->used_hosts, plan->num_hosts));
  DART_TRY(DART_ARENA_ALLOC(&emission->arena, emission->used_names, plan->names.count));
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    const int32_t host = plan->host_of_rank[rank];
    if (plan->binding_of_rank[rank] == 0)
      emission->used_hosts[emission->num_used++] = host;
    if (!is_listed[plan->hosts[host].name])
      emission->used_names[emission->num_names++] = dart_plan_host_name(plan, host);
    is_listed[plan->hosts[host].name] = true;
  }
  return DART_OK;
}

dart_ret_t dart_form_write(const dart_plan_t *plan, const char *form, const char *const *program,
                           json_t *findings, char **text_out, char **notes_out) {
  const dart_form_t *found = NULL;
  DART_TRY(find_form(form, &found));
  dart_emission_t emission = {plan, plan->launcher, program ? program : plan->request.program,
                              .findings = findings};
  for (const dart_launcher_t *const *launcher = dart_launchers; *launcher; launcher++)
    for (const dart_form_t *own = (*launcher)->forms; own && own->name; own++)
      emission.launcher = own == found ? *launcher : emission.launcher;
  dart_ret_t result = list_used_hosts(&emission);
  if (result == DART_OK)
    result = found->emit(&emission);
  emission.text.failed |= emission.notes.failed || emission.lines.failed;
  result = dart_buffer_hand_over(&emission.text, result, text_out);
  if (notes_out)
    dart_buffer_hand_over(&emission.notes, result, notes_out);
  dart_buffer_release(&emission.notes);
  dart_buffer_release(&emission.lines);
  dart_arena_release(&emission.arena);
  return result;
}

dart_ret_t dart_plan_emit(const dart_plan_t *plan, const char *form, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(plan);
  DART_REQUIRE(form);
  return dart_form_write(plan, form, NULL, NULL, text_out, NULL);
}
