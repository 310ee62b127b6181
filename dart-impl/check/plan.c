/* The public calls that join a plan and its findings. */
#include "check/diagnosis.h"
#include "hardware/process.h"
#include "launch/emit/forms.h"
#include "launch/launcher.h"

dart_ret_t dart_plan_check(const dart_plan_t *plan, dart_diagnosis_t **diagnosis_out) {
  DART_REQUIRE(diagnosis_out);
  *diagnosis_out = NULL;
  DART_REQUIRE(plan);
  /* Every launcher hands this process's OMP_NUM_THREADS to the ranks on its own host at least. */
  dart_unit_settings_t settings = {0};
  if (plan->threads == 0)
    DART_TRY(dart_unit_settings_from_environment(&settings));
  dart_job_t *job = NULL;
  DART_TRY(dart_plan_job(plan, &job));
  const bool is_known = plan->request.is_pasted || plan->launcher->allocation;
  const dart_ret_t result = is_known ? dart_job_check_under(job, settings.omp_threads,
                                                            plan->launcher->name, diagnosis_out)
                                     : dart_job_check(job, settings.omp_threads, diagnosis_out);
  dart_job_destroy(job);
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
