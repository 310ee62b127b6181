/* The allocation that a scheduler describes in the environment. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "launch/hosts/hostfile.h"

typedef struct {
  const char *variable;
  bool names_file;    /* otherwise it holds the list itself */
  const char *counts; /* Slurm's variables with a count for each host; the first that is set */
} source_t;

#define JOB_TASKS "SLURM_TASKS_PER_NODE SLURM_JOB_CPUS_PER_NODE"

/* The first that is set counts. */
static const source_t sources[] = {
    {"SLURM_HOSTFILE", .names_file = true},
    {"SLURM_STEP_NODELIST", .counts = "SLURM_STEP_TASKS_PER_NODE SLURM_TASKS_PER_NODE"},
    {"SLURM_JOB_NODELIST", .counts = JOB_TASKS},
    {"SLURM_NODELIST", .counts = JOB_TASKS},
    {"PBS_NODEFILE", .names_file = true},
    {"LSB_DJOB_HOSTFILE", .names_file = true},
    {"LSB_MCPU_HOSTS", .names_file = false},
    {"LSB_HOSTS", .names_file = false},
    {"PE_HOSTFILE", .names_file = true},
};

/* Reads one "2" or "2(x3)", and the comma after it. */
static bool scan_run(const char **cursor, int64_t *count, int64_t *repeats) {
  *repeats = 1;
  *cursor = dart_skip_spaces(*cursor);
  if (!dart_scan_digits(cursor, count))
    return false;
  if ((*cursor)[0] == '(' && (*cursor)[1] == 'x') {
    *cursor += 2;
    if (!dart_scan_digits(cursor, repeats) || **cursor != ')')
      return false;
    ++*cursor;
  }
  *cursor = dart_skip_spaces(*cursor);
  if (**cursor != ',')
    return **cursor == '\0';
  ++*cursor;
  return true;
}

static dart_ret_t apply_slurm_counts(dart_hostfile_t *file, const char *variables) {
  char variable[32] = "";
  const char *counts = NULL;
  for (int length = 0; !counts && sscanf(variables, "%31s%n", variable, &length) == 1;
       variables += length)
    counts = dart_getenv(variable);
  int32_t done = 0;
  for (const char *cursor = counts; cursor && *cursor;) {
    int64_t count = 0;
    int64_t repeats = 0;
    if (!scan_run(&cursor, &count, &repeats))
      return DART_FAIL(DART_ERR_INVAL, "%s must look like 2(x3),1, not '%.80s'", variable, counts);
    if (count > DART_LIMIT_HOST_UNITS)
      return DART_FAIL(DART_ERR_INVAL, "%s is past the limit of %d ranks a host", variable,
                       DART_LIMIT_HOST_UNITS);
    if (repeats > file->num_entries - done) {
      done = -1;
      break;
    }
    while (repeats-- > 0)
      file->entries[done++].slots = (int32_t)count;
  }
  if (counts && done != file->num_entries)
    return DART_FAIL(DART_ERR_INVAL, "%s is '%.80s', which does not fit the %d hosts of %s",
                     variable, counts, file->num_entries, dart_buffer_text(&file->source));
  return DART_OK;
}

static dart_ret_t read_source(dart_hostfile_t *file, const source_t *source, const char *value) {
  if (!source->names_file) {
    DART_TRY(dart_hostfile_from_list(file, source->variable, value));
  } else {
    const dart_ret_t result = dart_hostfile_load(file, value);
    if (result != DART_OK)
      return DART_FAIL_WITHIN(result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result, "%s",
                              source->variable);
  }
  file->origin = DART_HOSTS_FROM_SCHEDULER;
  dart_quirks_forget_syntax(&file->quirks);
  if (source->counts)
    return apply_slurm_counts(file, source->counts);
  /* The others name a host once for each rank, unless they give a count. */
  for (int32_t i = 0; i < file->num_entries; i++)
    file->entries[i].slots = dart_host_entry_count(&file->entries[i], 1);
  return DART_OK;
}

/* The shell of salloc may be a step on one node, with a number near 2^32. It stands for the job. */
static bool is_in_interactive_step(void) {
  const char *step = dart_getenv("SLURM_STEP_ID");
  int64_t number = 0;
  return step && (!dart_scan_digits(&step, &number) || number > INT32_MAX);
}

/* The plain variables then describe just one of the components. */
static bool is_heterogeneous(void) {
  return dart_getenv("SLURM_JOB_NODELIST_HET_GROUP_1") ||
         (dart_getenv("SLURM_HET_SIZE") && strcmp(dart_getenv("SLURM_HET_SIZE"), "1") != 0);
}

dart_ret_t dart_hostfile_from_slurm_job(dart_hostfile_t *file) {
  static const source_t job = {"SLURM_JOB_NODELIST", .counts = "SLURM_JOB_CPUS_PER_NODE"};
  const char *list = dart_getenv(job.variable);
  *file = (dart_hostfile_t){0};
  if (!list || !dart_getenv(job.counts) || is_heterogeneous())
    return DART_ERR_NOTFOUND;
  return read_source(file, &job, list);
}

dart_ret_t dart_hostfile_from_scheduler(dart_hostfile_t *file) {
  *file = (dart_hostfile_t){0};
  if (is_heterogeneous() && !dart_getenv("SLURM_HOSTFILE"))
    return DART_FAIL(
        DART_ERR_INVAL,
        "this is a heterogeneous allocation (SLURM_HET_SIZE), which cannot be planned as "
        "a whole; plan one component, as with --hosts \"$SLURM_JOB_NODELIST_HET_GROUP_0\"");
  for (size_t i = 0; i < DART_COUNT_OF(sources); i++) {
    const char *value = dart_getenv(sources[i].variable);
    if (value && !(dart_skip_word(sources[i].variable, "SLURM_STEP") && is_in_interactive_step()))
      return read_source(file, &sources[i], value);
  }
  return DART_FAIL(DART_ERR_NOTFOUND, "the environment holds no Slurm, PBS, LSF or SGE allocation");
}
