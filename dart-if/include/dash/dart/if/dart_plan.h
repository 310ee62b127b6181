/*
 * Launch plans: where a launcher will put each rank, and the files that make it follow a plan.
 * In both libraries; needs no dart_init, and nothing here is collective. No host name is looked up.
 * A plan is read-only, so any thread may use it.
 */
#ifndef DART_IF_PLAN_H
#define DART_IF_PLAN_H

#include <dash/dart/if/dart_check.h>

DART_BEGIN_DECLS

typedef struct dart_plan dart_plan_t;

/**
 * Plans a launch from the options of dart-plan(1) that describe one, such as
 * {"--hostfile", "hosts", "-n", "8", "--map-by", "socket", NULL}. Without a host option it reads
 * the scheduler's variables. After "--" may follow a program, or a whole launch line. A launch that
 * cannot happen is DART_ERR_INVAL. The plan keeps none of the words, and the caller destroys it.
 */
DART_API dart_ret_t dart_plan_create(const char *const *words, dart_plan_t **plan_out);

/**
 * The same, but it hands out the warnings after a failure too, which they may explain. They are
 * lines that the caller frees with free(), or NULL if there are none.
 */
DART_API dart_ret_t dart_plan_create_with_warnings(const char *const *words, dart_plan_t **plan_out,
                                                   char **warnings_out);

/**
 * For a program that mixes options of its own into those words: counts the words that the option at
 * `index` takes up, or refuses it. `words` is the whole line, since the launcher decides that.
 */
DART_API dart_ret_t dart_plan_option_length(const char *const *words, int index, int *length_out);

/** Describes the options, each launcher's flags, and the forms. The caller frees the text. */
DART_API dart_ret_t dart_plan_help(char **text_out);

/** Accepts NULL. */
DART_API void dart_plan_destroy(dart_plan_t *plan);

/** Lends the warnings, each a line, or "". They name what the launcher would refuse. */
DART_API dart_ret_t dart_plan_warnings(const dart_plan_t *plan, const char **text_out);

DART_API dart_ret_t dart_plan_size(const dart_plan_t *plan, size_t *num_ranks_out);

/** Lends the name of a rank's host. */
DART_API dart_ret_t dart_plan_host(const dart_plan_t *plan, int rank, const char **name_out);

/** Lends the OS numbers of a rank's CPUs, ascending. An unbound rank has all of its host's. */
DART_API dart_ret_t dart_plan_cpus(const dart_plan_t *plan, int rank, const int32_t **cpus_out,
                                   size_t *num_cpus_out);

/**
 * Writes the plan in one of the forms of `dart-plan --emit`. A form that cannot express the plan
 * is DART_ERR_INVAL. The caller frees the text with free().
 */
DART_API dart_ret_t dart_plan_emit(const dart_plan_t *plan, const char *form, char **text_out);

/**
 * The same with more. `program` has the words, up to NULL, that end a command or script. The "json"
 * form includes the findings of `diagnosis`. `notes_out` gets lines on how the text must be used,
 * to free(), or NULL if there are none. Each of these three may be NULL.
 */
DART_API dart_ret_t dart_plan_write(const dart_plan_t *plan, const char *form,
                                    const char *const *program, const dart_diagnosis_t *diagnosis,
                                    char **text_out, char **notes_out);

/** Lists the splits into ranks and threads that fit the plan's hosts, as "table" or "json". */
DART_API dart_ret_t dart_plan_suggest(const dart_plan_t *plan, const char *form, char **text_out);

/** The same from the words alone, which need not make a launch that can happen. */
DART_API dart_ret_t dart_plan_suggest_for(const char *const *words, const char *form,
                                          char **text_out, char **warnings_out);

/**
 * Diagnoses the job that the launch would start. If the plan states no threads, this process's
 * OMP_NUM_THREADS stands for them. The caller destroys the diagnosis.
 */
DART_API dart_ret_t dart_plan_check(const dart_plan_t *plan, dart_diagnosis_t **diagnosis_out);

/** Describes the job that the launch would start. The caller destroys it. */
DART_API dart_ret_t dart_plan_job(const dart_plan_t *plan, dart_job_t **job_out);

DART_END_DECLS

#endif
