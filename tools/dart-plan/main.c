/* dart-plan: predicts where a launcher puts each rank, and writes files that make it follow. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "check/diagnosis.h"
#include "common/cli.h"
#include "hardware/process.h"
#include "launch/emit/emit.h"

static const char usage[] =
    "Usage: dart-plan [OPTION...] [LAUNCHER-FLAG...] [-- PROGRAM [ARGUMENT...]]\n"
    "Predict where a launcher puts each rank, or write the files for a better placement.\n"
    "\n"
    "  --hostfile FILE    a host file of any dialect\n"
    "  --hosts LIST       hosts such as a:4,n[01-16]; with neither option, the allocation of\n"
    "                     Slurm, PBS, LSF or SGE, or else the launching host alone\n"
    "  -n N               the number of ranks (default: fill the slots)\n"
    "  --launcher NAME    openmpi, hydra, openmpi1 or mpich1 (default: hydra for host:N)\n"
    "  --local HOST       the launching host (default: this one)\n"
    "  --topology [HOSTS=]FILE|SYNTHETIC\n"
    "                     the hardware of all hosts, or of some (default: this machine's)\n"
    "  --threads T        give each rank T cores of its own\n"
    "  --strict           refuse what the launcher would refuse or misread\n"
    "  --suggest          list the splits into ranks and threads that fit the hardware\n"
    "  --check            also say what is wrong with the placement, and how to mend it\n"
    "  --emit FORM        what to print; see below\n"
    "  --save JOB         also write a job file, for dart-domain-dump --job\n"
    "  --help, --version\n"
    "\n"
    "The launchers' flags take one dash or two, and their value after a space or '=':\n"
    "  --map-by slot|node|seq|OBJECT|ppr:N:OBJECT[:PE=N]   --byslot   --bynode\n"
    "  --rank-by slot|node|OBJECT    --bind-to none|OBJECT[:N]|user:LIST\n"
    "  --npernode N   --npersocket N   --oversubscribe   --nolocal   --use-hwthread-cpus\n"
    "  -ppn N   -skip-launch-node   -np N   -machinefile FILE   --ncpus N\n"
    "  -x OMP_NUM_THREADS=T   -genv OMP_NUM_THREADS T\n"
    "Other variables, --mca, --report-bindings and the like go on to --emit command.\n"
    "An OBJECT is hwthread, core, l1cache, l2cache, l3cache, numa or socket.\n"
    "\n"
    "Forms:\n";

/* The program's own options. Those that describe the launch are the library's: see request.c. */
typedef enum {
  OPTION_EMIT,
  OPTION_SAVE,
  OPTION_SUGGEST,
  OPTION_CHECK,
  OPTION_HELP,
  OPTION_VERSION,
  NUM_OPTIONS
} option_t;

static const struct {
  const char *names;
  bool has_value;
} options[NUM_OPTIONS] = {
    [OPTION_EMIT] = {"emit", true},          [OPTION_SAVE] = {"save", true},
    [OPTION_SUGGEST] = {"suggest", false},   [OPTION_HELP] = {"help h", false},
    [OPTION_VERSION] = {"version V", false}, [OPTION_CHECK] = {"check", false},
};

typedef struct {
  const char *values[NUM_OPTIONS]; /* NULL unless given; "" for an option without a value */
  dart_request_t request;
  const char *const *program;
} arguments_t;

static dart_ret_t take_option(arguments_t *arguments, const char *const **words) {
  for (int option = 0; option < NUM_OPTIONS; option++) {
    if (dart_option_is(**words, options[option].names)) {
      const char *value = NULL;
      DART_TRY(dart_option_take(words, options[option].has_value, &value));
      arguments->values[option] = value ? value : "";
      return DART_OK;
    }
  }
  return dart_request_take(&arguments->request, words);
}

/* The program follows "--", so that a forgotten --hostfile or a late flag is not taken for it. */
static dart_ret_t parse(arguments_t *arguments, const char *const *words) {
  while (*words && strcmp(*words, "--") != 0) {
    if (**words != '-' && !dart_words_are_taskset(words))
      return DART_FAIL(DART_ERR_INVAL,
                       "unexpected word '%.80s'; a host file follows --hostfile, and a program "
                       "follows --",
                       *words);
    DART_TRY(take_option(arguments, &words));
  }
  arguments->program = *words ? words + 1 : NULL;
  return DART_OK;
}

static void print_help(void) {
  fputs(usage, stdout);
  for (const dart_form_t *form = dart_forms; form->name; form++)
    printf("  %-13s%s\n", form->name, form->summary);
  puts("\nThe exit status is 1 if --check has findings, and 2 for bad input or an impossible "
       "launch.");
}

static void complain_of_each(const dart_buffer_t *lines) {
  for (const char *line = dart_buffer_text(lines); *line;) {
    const size_t length = strcspn(line, "\n");
    cli_complain("%.*s", (int)length, line);
    line += length + (line[length] != '\0');
  }
}

/* Both launchers hand this shell's OMP_NUM_THREADS to the ranks on its host at least. */
static dart_ret_t diagnose(const dart_plan_t *plan, const dart_job_t *job,
                           dart_diagnosis_t **diagnosis) {
  dart_unit_settings_t settings = {0};
  if (plan->threads == 0)
    DART_TRY(dart_unit_settings_from_environment(&settings));
  return dart_job_check(job, settings.omp_threads, diagnosis);
}

/* The report follows the table. It stays out of a file or a command, and the JSON has its own. */
static dart_ret_t report(const dart_diagnosis_t *diagnosis, dart_emission_t *emission,
                         dart_emitter_t *emit) {
  if (emit == dart_emit_table) {
    dart_buffer_append_text(&emission->text, "\n");
    dart_diagnosis_write_text(diagnosis, &emission->text);
  } else if (emit != dart_emit_json) {
    dart_buffer_t text = {0};
    dart_diagnosis_write_text(diagnosis, &text);
    const dart_ret_t result = dart_buffer_status(&text);
    fputs(dart_buffer_text(&text), stderr);
    dart_buffer_release(&text);
    return result;
  }
  return DART_OK;
}

static dart_ret_t choose_emitter(const arguments_t *arguments, dart_emitter_t **emit) {
  const char *name = arguments->values[OPTION_EMIT] ? arguments->values[OPTION_EMIT] : "table";
  if (arguments->values[OPTION_SUGGEST] && arguments->values[OPTION_SAVE])
    return DART_FAIL(DART_ERR_INVAL, "--suggest makes no plan to --save; choose --threads first");
  if (arguments->values[OPTION_SUGGEST] && arguments->values[OPTION_CHECK])
    return DART_FAIL(DART_ERR_INVAL, "--suggest makes no plan to --check; choose --threads first");
  if (arguments->values[OPTION_SUGGEST])
    return dart_suggestion_find(name, emit);
  const dart_form_t *form = NULL;
  DART_TRY(dart_form_find(name, &form));
  *emit = form->emit;
  return DART_OK;
}

/* Nothing is printed or saved unless the form can express the plan. */
static dart_ret_t deliver(const arguments_t *arguments, const dart_plan_t *plan,
                          dart_emitter_t *emit, dart_diagnosis_t **diagnosis) {
  const char *save_path = arguments->values[OPTION_SAVE];
  const bool checks = arguments->values[OPTION_CHECK] != NULL;
  dart_job_t *job = NULL;
  dart_ret_t result = save_path || checks ? dart_plan_job(plan, &job) : DART_OK;
  if (result == DART_OK && checks)
    result = diagnose(plan, job, diagnosis);
  dart_buffer_t findings = {0};
  if (result == DART_OK && checks) {
    dart_diagnosis_write_json(*diagnosis, &findings);
    result = dart_buffer_status(&findings);
  }
  dart_emission_t emission = {
      .plan = plan, .program = arguments->program, .findings = findings.data};
  if (result == DART_OK)
    result = dart_emission_run(&emission, emit);
  if (result == DART_OK && save_path)
    result = dart_job_save(job, save_path);
  if (result == DART_OK && checks)
    result = report(*diagnosis, &emission, emit);
  if (result == DART_OK) {
    complain_of_each(&emission.notes);
    result = cli_write(&emission.text);
  }
  dart_emission_release(&emission);
  dart_buffer_release(&findings);
  dart_job_destroy(job);
  return result;
}

static dart_ret_t run(const arguments_t *arguments, dart_diagnosis_t **diagnosis) {
  dart_emitter_t *emit = NULL;
  DART_TRY(choose_emitter(arguments, &emit));
  dart_buffer_t warnings = {0};
  dart_plan_t *plan = NULL;
  dart_ret_t result = arguments->values[OPTION_SUGGEST]
                          ? dart_plan_make_host_list(&arguments->request, &warnings, &plan)
                          : dart_plan_make(&arguments->request, &warnings, &plan);
  complain_of_each(&warnings);
  dart_buffer_release(&warnings);
  if (result == DART_OK)
    result = deliver(arguments, plan, emit, diagnosis);
  dart_plan_destroy(plan);
  return result;
}

int main(int argc, char **argv) {
  cli_start("dart-plan");
  arguments_t arguments = {0};
  dart_diagnosis_t *diagnosis = NULL;
  dart_ret_t result = parse(&arguments, (const char *const *)argv + (argc > 0));
  if (result == DART_OK && arguments.values[OPTION_HELP])
    print_help();
  else if (result == DART_OK && arguments.values[OPTION_VERSION])
    cli_print_version();
  else if (result == DART_OK)
    result = run(&arguments, &diagnosis);
  dart_request_release(&arguments.request);
  const int status = cli_finish_check(result, diagnosis);
  dart_diagnosis_destroy(diagnosis);
  return status;
}
