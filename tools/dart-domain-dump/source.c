#include "source.h"

#include <dash/dart/if/dart_mpi.h>

#include "base/array.h"
#include "bind/bind.h"
#include "hardware/process.h"
#include "internal/cli.h"
#include "job/rebind.h"

static dart_ret_t open_live(dump_source_t *source) {
  const dart_ret_t result = dart_init(NULL, NULL);
  int has_started = 0;
  int rank = 0;
  MPI_Initialized(&has_started);
  if (has_started)
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  source->is_silent = rank != 0;
  source->is_live = result == DART_OK;
  return result == DART_OK ? dart_job_current(&source->job) : result;
}

static dart_ret_t restate(dump_source_t *source, dart_unit_settings_t settings) {
  if (source->is_silent || dart_unit_settings_are_equal(settings, (dart_unit_settings_t){0}))
    return DART_OK;
  dart_job_t *changed = NULL;
  DART_TRY(dart_job_restate(source->job, settings, &changed));
  dart_job_destroy(source->job);
  source->job = changed;
  return DART_OK;
}

/* Offline, this process's environment variables apply to every unit. */
static dart_ret_t open_offline(dump_source_t *source, const dump_options_t *options,
                               dart_unit_settings_t *settings) {
  dart_unit_settings_t stated = *settings;
  DART_TRY(dart_unit_settings_from_environment(settings));
  if (options->job_file) /* use the file's OpenMP settings, and not this shell's */
    *settings = (dart_unit_settings_t){.mhz = settings->mhz, .max_threads = settings->max_threads};
  dart_unit_settings_override(settings, stated);
  if (options->job_file)
    return dart_job_load(options->job_file, &source->job);
  const int32_t mhz = settings->mhz;
  settings->mhz = 0;
  return dart_job_describe(options->topology, DART_MAX(options->num_nodes, 1), options->num_units,
                           options->units, mhz, &source->job);
}

static dart_ret_t preview_binding(dump_source_t *source, dart_binding_state_t *state) {
  int policy = DART_BIND_UNASKED;
  DART_TRY(dart_bind_policy_from_environment(&policy));
  if (policy == DART_BIND_UNASKED)
    return DART_OK;
  dart_job_t *bound = NULL;
  DART_TRY(dart_job_bind(source->job, (dart_bind_policy_t)policy, &bound));
  dart_job_destroy(source->job);
  source->job = bound;
  *state = DART_BINDING_PREVIEW;
  return DART_OK;
}

/* In a live job, dart_init has already applied DART_BIND. */
static dart_ret_t follow_dart_bind(dump_source_t *source) {
  dart_binding_state_t state = DART_BINDING_NONE;
  DART_TRY(source->is_live ? dart_binding_state(&state) : preview_binding(source, &state));
  if (state == DART_BINDING_PREVIEW && !source->is_silent)
    cli_complain("the job is only described, so DART_BIND bound nothing: this is a preview");
  return DART_OK;
}

dart_ret_t dump_source_open(dump_source_t *source, const dump_options_t *options) {
  *source = (dump_source_t){0};
  dart_unit_settings_t settings = {.mhz = options->mhz};
  DART_TRY(options->topology || options->job_file ? open_offline(source, options, &settings)
                                                  : open_live(source));
  DART_TRY(restate(source, settings));
  /* The text of --check ends with it. */
  const dart_usage_t *usage = source->job ? source->job->usage : NULL;
  if (usage && *usage->scope.gaps && !(options->checks && options->form == DUMP_TEXT))
    cli_complain("warning: %s", usage->scope.gaps);
  return follow_dart_bind(source);
}

int dump_source_close(dump_source_t *source, int exit_status) {
  dart_job_destroy(source->job);
  if (source->is_live) {
    MPI_Bcast(&exit_status, 1, MPI_INT, 0, MPI_COMM_WORLD);
    dart_exit();
  }
  return exit_status;
}
