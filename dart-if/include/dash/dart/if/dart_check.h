/*
 * Diagnosis: what is wrong with a job's placement, and the launcher flags that mend it. In both
 * libraries; needs no dart_init, and nothing here is collective. The job may be the running one
 * (dart_job_current), a plan's (dart_plan_job) or a file's (dart_job_load).
 */
#ifndef DART_IF_CHECK_H
#define DART_IF_CHECK_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** The findings of one job, at most one of each id. Any thread may read it. */
typedef struct dart_diagnosis dart_diagnosis_t;

typedef enum {
  DART_SEVERITY_FAULT = 0, /**< It makes the programs exit with 1. */
  DART_SEVERITY_NOTE = 1   /**< A careful user could have meant it. */
} dart_severity_t;

/** All of it belongs to the diagnosis. Later versions may add fields at the end. */
typedef struct {
  const char *id;                     /**< Stable, such as "unbound" or "idle-cores". */
  const dart_global_unit_t *unit_ids; /**< The units concerned, ascending. */
  size_t num_units;
  const char *units;  /**< The same, folded, such as "0-3,8-14:2". */
  const char *hosts;  /**< The hosts concerned, folded, such as "n[01-04]". */
  const char *harm;   /**< One sentence. */
  const char *advice; /**< The fix in words, with what flags cannot do. */

  /**
   * The fix, as words for a shell. They go just before the program, in place of the launch's own
   * flags for mapping and binding. It mends the other findings too, where it can.
   */
  const char *fix_openmpi, *fix_hydra, *fix_slurm;
} dart_finding_t;

/**
 * Diagnoses a job. `threads`, unless 0, stands for each unit's OMP_NUM_THREADS. The diagnosis does
 * not refer to the job, and the caller destroys it. DART_ERR_INVAL for a job whose launcher started
 * more tasks than MPI sees, since that is only a piece of the launch.
 */
DART_API dart_ret_t dart_job_check(const dart_job_t *job, int threads,
                                   dart_diagnosis_t **diagnosis_out);

/**
 * The same for a known launcher, such as "srun": the advice describes its fix, and the report shows
 * no other. NULL stands for the launcher that started this process, if there is one.
 */
DART_API dart_ret_t dart_job_check_under(const dart_job_t *job, int threads, const char *launcher,
                                         dart_diagnosis_t **diagnosis_out);

/**
 * Drops the findings with these ids, such as "idle-cores,idle-gpus". No other thread may use the
 * diagnosis meanwhile. An unknown id is DART_ERR_INVAL. With a NULL diagnosis it only checks the
 * ids.
 */
DART_API dart_ret_t dart_diagnosis_ignore(dart_diagnosis_t *diagnosis, const char *ids);

/** The number of findings that are faults: 0 for a sound placement. */
DART_API dart_ret_t dart_diagnosis_count_faults(const dart_diagnosis_t *diagnosis, int *count_out);

/** The number of findings, with the notes. */
DART_API dart_ret_t dart_diagnosis_count(const dart_diagnosis_t *diagnosis, int *count_out);

/** Lends one finding. The gravest come first. */
DART_API dart_ret_t dart_diagnosis_finding(const dart_diagnosis_t *diagnosis, int index,
                                           const dart_finding_t **finding_out);

DART_API dart_ret_t dart_diagnosis_severity(const dart_diagnosis_t *diagnosis, int index,
                                            dart_severity_t *severity_out);

/**
 * Lends a finding's fix for a launcher: "openmpi", "hydra", or "srun", which is also called
 * "slurm". A launcher that has no fixes is DART_ERR_NOTFOUND. "dart-run" yields the command that
 * cures the finding under any launcher. A fix is "" where there is none.
 */
DART_API dart_ret_t dart_diagnosis_fix(const dart_diagnosis_t *diagnosis, int index,
                                       const char *launcher, const char **fix_out);

/** In a watched job, the share of its time or cores that the finding's worst unit lost; else -1. */
DART_API dart_ret_t dart_diagnosis_lost_fraction(const dart_diagnosis_t *diagnosis, int index,
                                                 double *fraction_out);

/** Writes the findings as the JSON array that the programs print. The caller frees the text. */
DART_API dart_ret_t dart_diagnosis_json(const dart_diagnosis_t *diagnosis, char **text_out);

/**
 * Writes the job's tree and its findings, as `dart-domain-dump --json` prints them. `diagnosis` may
 * be NULL. The caller frees the text.
 */
DART_API dart_ret_t dart_job_json(const dart_job_t *job, const dart_diagnosis_t *diagnosis,
                                  char **text_out);

/** Writes the report that the programs print. The caller frees the text with free(). */
DART_API dart_ret_t dart_diagnosis_report(const dart_diagnosis_t *diagnosis, char **text_out);

/** Accepts NULL. */
DART_API void dart_diagnosis_destroy(dart_diagnosis_t *diagnosis);

DART_END_DECLS

#endif
