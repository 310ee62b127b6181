/* The public calls that join a plan and its findings. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "check/diagnosis.h"
#include "hardware/process.h"
#include "job/rebind.h"
#include "launch/emit/forms.h"
#include "launch/launcher.h"

/* The variables that the launch sets for all ranks, as NAME=VALUE, the last first. */
static dart_ret_t list_variables(const dart_request_t *request, dart_arena_t *arena,
                                 char ***variables) {
  DART_TRY(DART_ARENA_ALLOC(arena, *variables, request->num_flags + 1));
  for (int32_t i = request->num_flags, count = 0; i-- > 0;) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->role != DART_FLAG_EXTRA_VARIABLE || !flag->value ||
        !dart_skip_word(flag->value, "OMP_"))
      continue;
    const char *value = flag->second_value ? flag->second_value : "";
    const size_t size = strlen(flag->value) + strlen(value) + sizeof "=";
    DART_TRY(DART_ARENA_ALLOC(arena, (*variables)[count], (int64_t)size));
    snprintf((*variables)[count++], size, "%s%s%s", flag->value, flag->second_value ? "=" : "",
             value);
  }
  return DART_OK;
}

/*
 * Every launcher hands this process's variables to the ranks on its own host at least. With
 * --threads, the command that is printed sets OpenMP's itself.
 */
static dart_ret_t find_openmp_settings(const dart_plan_t *plan, dart_arena_t *arena,
                                       dart_unit_settings_t *settings) {
  dart_unit_settings_t found = {0};
  dart_unit_settings_t stated = {0};
  char **variables = NULL;
  if (plan->threads == 0 || !plan->packs_threads)
    DART_TRY(dart_unit_settings_from_environment(&found));
  DART_TRY(list_variables(&plan->request, arena, &variables));
  DART_TRY(dart_unit_settings_from_variables(variables, &stated));
  dart_unit_settings_override(&found, stated);
  *settings = (dart_unit_settings_t){.omp_threads = plan->threads == 0 ? found.omp_threads : 0,
                                     .omp_proc_bind = found.omp_proc_bind,
                                     .omp_places = found.omp_places};
  return DART_OK;
}

dart_ret_t dart_plan_check(const dart_plan_t *plan, dart_diagnosis_t **diagnosis_out) {
  DART_REQUIRE(diagnosis_out);
  *diagnosis_out = NULL;
  DART_REQUIRE(plan);
  dart_arena_t arena = {0};
  dart_unit_settings_t settings = {0};
  dart_job_t *job = NULL;
  dart_job_t *pinned = NULL;
  dart_ret_t result = find_openmp_settings(plan, &arena, &settings);
  if (result == DART_OK)
    result = dart_plan_job(plan, &job);
  if (result == DART_OK && (settings.omp_proc_bind || settings.omp_places))
    result = dart_job_restate(job, settings, &pinned);
  const dart_job_t *judged = pinned ? pinned : job;
  if (result == DART_OK)
    result = plan->request.is_pasted || plan->launcher->allocation
                 ? dart_job_check_under(judged, settings.omp_threads, plan->launcher->name,
                                        diagnosis_out)
                 : dart_job_check(judged, settings.omp_threads, diagnosis_out);
  dart_job_destroy(pinned);
  dart_job_destroy(job);
  dart_arena_release(&arena);
  return result;
}

dart_ret_t dart_plan_write(const dart_plan_t *plan, const char *form, const char *const *program,
                           const dart_diagnosis_t *diagnosis, char **text_out, char **notes_out) {
  if (notes_out)
    *notes_out = NULL;
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(plan);
  DART_REQUIRE(form);
  json_t *findings = diagnosis ? dart_diagnosis_to_json(diagnosis) : NULL;
  if (diagnosis && !findings)
    return DART_FAIL_NOMEM();
  const dart_ret_t result = dart_form_write(plan, form, program, findings, text_out, notes_out);
  json_decref(findings);
  return result;
}
