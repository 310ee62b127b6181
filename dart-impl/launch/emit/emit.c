#include "launch/emit/emit.h"

#include <string.h>
#include <sys/stat.h>

#include "base/escape.h"
#include "launch/launcher.h"

enum {
  MOST_INLINE_HOSTS = 64
};

dart_ret_t dart_emit_check_names(const dart_emission_t *emission) {
  for (int32_t i = 0; i < emission->num_names; i++)
    if (!dart_is_plain_name(emission->used_names[i]))
      return DART_FAIL(DART_ERR_INVAL,
                       "the host name '%s' is not safe to hand to a launcher; use only letters, "
                       "digits, dots and hyphens",
                       emission->used_names[i]);
  return DART_OK;
}

void dart_emit_mask_list(const dart_host_bindings_t *bindings, dart_buffer_t *text) {
  for (int32_t rank = 0; rank < bindings->count; rank++) {
    dart_buffer_append_text(text, rank > 0 ? "," : "");
    const size_t start = text->size;
    dart_cpulist_format(bindings->at[rank].mask, text);
    for (size_t at = start; at < text->size; at++)
      if (text->data[at] == ',')
        text->data[at] = '+';
  }
}

const dart_host_bindings_t *dart_emit_common_bindings(const dart_plan_t *plan) {
  const dart_host_bindings_t *longest = &plan->binding_sets[0].bindings;
  for (int32_t i = 1; i < plan->num_binding_sets; i++)
    if (plan->binding_sets[i].bindings.count > longest->count)
      longest = &plan->binding_sets[i].bindings;
  for (int32_t i = 0; i < plan->num_binding_sets; i++)
    if (!dart_bindings_are_prefix(&plan->binding_sets[i].bindings, longest))
      return NULL;
  return longest;
}

void dart_emit_needed_flags(dart_emission_t *emission, const char *flags) {
  dart_buffer_printf(&emission->text, "# Launch with -n %d%s\n", emission->plan->num_ranks, flags);
  dart_buffer_printf(&emission->notes, "this file needs -n %d%s\n", emission->plan->num_ranks,
                     flags);
}

void dart_emit_note_lost_bindings(dart_emission_t *emission, const char *form) {
  if (emission->plan->is_bound)
    dart_buffer_printf(&emission->notes, "this file holds no bindings; --emit %s does\n", form);
}

/* Whether each rank has exactly one core a thread. Otherwise pinning would stack ranks on cores. */
static bool can_pin_threads(const dart_plan_t *plan) {
  dart_cpuset_t cores = {0};
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_plan_bindings_t *bindings = &plan->binding_sets[i];
    for (int32_t local = 0; local < bindings->bindings.count; local++) {
      dart_objects_touched(plan->topologies[bindings->topology].layout, DART_OBJECT_CORE,
                           bindings->bindings.at[local].mask, &cores);
      if (dart_cpuset_count(&cores) != plan->threads)
        return false;
    }
  }
  return true;
}

void dart_emit_variables(dart_emission_t *emission, const char *before, const char *after) {
  const dart_plan_t *plan = emission->plan;
  if (plan->threads == 0)
    return;
  dart_buffer_printf(&emission->text, "%sOMP_NUM_THREADS=%d%s%s", before, plan->threads,
                     plan->request.omp_levels ? plan->request.omp_levels : "", after);
  if (!plan->request.pins_threads && !plan->request.omp_levels && can_pin_threads(plan))
    dart_buffer_printf(&emission->text, "%sOMP_PLACES=cores%s%sOMP_PROC_BIND=close%s", before,
                       after, before, after);
}

void dart_emit_env(dart_emission_t *emission) {
  dart_buffer_t *text = &emission->text;
  const size_t start = text->size;
  dart_buffer_append_text(text, " env");
  const size_t bare = text->size;
  const dart_request_t *request = &emission->plan->request;
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->role != DART_FLAG_EXTRA_VARIABLE ||
        (!strchr(flag->value, '=') && !flag->second_value))
      continue;
    dart_buffer_append_text(text, " ");
    dart_append_shell(text, flag->value);
    if (flag->second_value) {
      dart_buffer_append_text(text, "=");
      dart_append_shell(text, flag->second_value);
    }
  }
  dart_emit_variables(emission, " ", "");
  if (text->size == bare)
    dart_buffer_truncate(text, start);
}

void dart_emit_program(dart_emission_t *emission) {
  for (const char *const *word = emission->program; word && *word; word++) {
    dart_buffer_append_text(&emission->text, " ");
    dart_append_shell(&emission->text, *word);
  }
}

dart_ret_t dart_emit_saving(dart_emission_t *emission, dart_buffer_t *lines, const char *path) {
  DART_TRY(dart_buffer_status(lines));
  dart_buffer_append_text(&emission->text, "printf '%s\\n'");
  char *rest = NULL;
  for (char *line = strtok_r(lines->data, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    dart_buffer_append_text(&emission->text, " ");
    dart_append_shell(&emission->text, line);
  }
  dart_buffer_printf(&emission->text, " >%s && ", path);
  dart_buffer_truncate(lines, 0);
  return DART_OK;
}

bool dart_emit_can_list_hosts(const dart_emission_t *emission) {
  return emission->num_used <= MOST_INLINE_HOSTS &&
         !dart_hostfile_has_logins(&emission->plan->file);
}

/* Whether the launcher would do as planned with the user's own file and flags. */
static bool can_pass_on(const dart_plan_t *plan) {
  struct stat status;
  return plan->has_native_flags && plan->file.origin == DART_HOSTS_FROM_FILE &&
         !plan->packs_threads && !dart_quirks_defeat(&plan->file.quirks, plan->launcher->quirks) &&
         strncmp(dart_buffer_text(&plan->file.source), "/dev/", strlen("/dev/")) != 0 &&
         stat(dart_buffer_text(&plan->file.source), &status) == 0 && S_ISREG(status.st_mode);
}

bool dart_emit_as_typed(dart_emission_t *emission, const char *start, const char *size_flag) {
  const dart_plan_t *plan = emission->plan;
  if (!can_pass_on(plan))
    return false;
  const char *path = dart_buffer_text(&plan->file.source);
  dart_buffer_printf(&emission->text, "%s %s", start, *path == '-' ? "./" : "");
  dart_append_shell(&emission->text, path);
  dart_buffer_printf(&emission->text, " %s %d%s", size_flag, plan->num_ranks,
                     dart_buffer_text(&plan->flags));
  return true;
}

dart_ret_t dart_emit_only_as_typed(dart_emission_t *emission, const char *start) {
  DART_TRY(dart_emit_check_names(emission));
  if (dart_emit_as_typed(emission, start, "-np"))
    return DART_OK;
  return DART_FAIL(DART_ERR_INVAL,
                   "%s can only be launched with a clean --hostfile, its own flags and no "
                   "--threads; for today's launchers, use --emit rankfile or --emit hydra",
                   emission->plan->launcher->title);
}
