/* dart-plan: predicts where a launcher puts each rank, and writes files that make it follow. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dash/dart/if/dart_plan.h>

#include "common/program.h"

static const char usage[] =
    "Usage: dart-plan [OPTION...] [LAUNCHER-FLAG...] [-- PROGRAM [ARGUMENT...]]\n"
    "       dart-plan [OPTION...] -- srun|mpirun|mpiexec [LAUNCHER-FLAG...] PROGRAM...\n"
    "Predict where a launcher puts each rank, or write the files for a better placement.\n"
    "\n"
    "  --suggest          list the splits into ranks and threads that fit the hardware\n"
    "  --check            also say what is wrong with the placement, and how to mend it\n"
    "  --ignore ID,...    waive these findings, such as idle-cores\n"
    "  --emit FORM        what to print; see below\n"
    "  --save JOB         also write a job file, for dart-domain-dump --job\n"
    "  --help, --version\n";

/* The program's own options. Those that describe the launch are the library's. */
typedef enum {
  OPTION_EMIT,
  OPTION_SAVE,
  OPTION_SUGGEST,
  OPTION_CHECK,
  OPTION_IGNORE,
  OPTION_HELP,
  OPTION_VERSION,
  NUM_OPTIONS
} option_t;

static const struct {
  const char *name;
  option_t option;
  bool has_value;
} options[] = {{"emit", OPTION_EMIT, true},        {"save", OPTION_SAVE, true},
               {"suggest", OPTION_SUGGEST, false}, {"check", OPTION_CHECK, false},
               {"ignore", OPTION_IGNORE, true},    {"help", OPTION_HELP, false},
               {"h", OPTION_HELP, false},          {"version", OPTION_VERSION, false},
               {"V", OPTION_VERSION, false}};

typedef struct {
  const char *values[NUM_OPTIONS]; /* NULL unless given; "" for an option without a value */
  const char **words;              /* those for the library, ending in NULL */
  const char **ignored;            /* the values of all --ignore */
  int num_ignored;
} arguments_t;

/* If the first word is one of our options, reads it and counts its words. Else `length` stays 0. */
static dart_ret_t take_own_option(arguments_t *arguments, const char *const *words, int *length) {
  const char *name = *words + strspn(*words, "-");
  const size_t size = strcspn(name, "=");
  const bool has_sign = name[size] == '=';
  for (size_t i = 0; i < sizeof options / sizeof *options; i++) {
    if (name == *words || name > *words + 2 || strlen(options[i].name) != size ||
        strncmp(name, options[i].name, size) != 0)
      continue;
    if (has_sign && !options[i].has_value)
      return CLI_REFUSE("--%s takes no value", options[i].name);
    *length = options[i].has_value && !has_sign ? 2 : 1;
    if (*length == 2 && !words[1])
      return CLI_REFUSE("%s needs a value (see --help)", *words);
    arguments->values[options[i].option] = *length == 2 ? words[1] : name + size + has_sign;
    if (options[i].option == OPTION_IGNORE) {
      arguments->ignored[arguments->num_ignored++] = arguments->values[OPTION_IGNORE];
      return dart_diagnosis_ignore(NULL, arguments->values[OPTION_IGNORE]);
    }
  }
  return DART_OK;
}

/* The program follows "--", so that a forgotten --hostfile or a late flag is not taken for it. */
static dart_ret_t parse(arguments_t *arguments, const char *const *words) {
  int at = 0;
  int count = 0;
  for (int length = 0; words[at] && strcmp(words[at], "--") != 0; at += length) {
    length = 0;
    dart_ret_t result = take_own_option(arguments, words + at, &length);
    if (result == DART_OK && length == 0) {
      result = dart_plan_option_length(words, at, &length);
      for (int i = 0; i < length; i++)
        arguments->words[count++] = words[at + i];
    }
    if (result != DART_OK)
      return result;
  }
  while (words[at])
    arguments->words[count++] = words[at++];
  return DART_OK;
}

static dart_ret_t print_help(void) {
  char *help = NULL;
  const dart_ret_t result = dart_plan_help(&help);
  if (result == DART_OK)
    printf("%s%s\nThe exit status is 1 if --check finds a fault, and 2 for bad input or an "
           "impossible launch.\n",
           usage, help);
  free(help);
  return result;
}

/* Frees the lines, which may be NULL. */
static void complain_of_each(char *lines) {
  char *rest = NULL;
  for (char *line = lines ? strtok_r(lines, "\n", &rest) : NULL; line;
       line = strtok_r(NULL, "\n", &rest))
    cli_complain("%s", line);
  free(lines);
}

static dart_ret_t save(const dart_plan_t *plan, const char *path) {
  dart_job_t *job = NULL;
  dart_ret_t result = dart_plan_job(plan, &job);
  if (result == DART_OK)
    result = dart_job_save(job, path);
  dart_job_destroy(job);
  return result;
}

/* Nothing is printed or saved unless the form can express the plan. */
static dart_ret_t deliver(const arguments_t *arguments, const dart_plan_t *plan, const char *form,
                          const dart_diagnosis_t *diagnosis) {
  char *text = NULL;
  char *notes = NULL;
  char *report = NULL;
  dart_ret_t result = dart_plan_write(plan, form, NULL, diagnosis, &text, &notes);
  if (result == DART_OK && diagnosis && strcmp(form, "json") != 0)
    result = dart_diagnosis_report(diagnosis, &report);
  if (result == DART_OK && arguments->values[OPTION_SAVE])
    result = save(plan, arguments->values[OPTION_SAVE]);
  if (result == DART_OK) {
    /* The report follows the table, but must stay out of a file or a command. */
    const bool is_table = strcmp(form, "table") == 0;
    if (report && !is_table)
      fputs(report, stderr);
    complain_of_each(notes);
    notes = NULL;
    result = cli_put(text, strlen(text));
    if (result == DART_OK && report && is_table)
      printf("\n%s", report);
  }
  free(text);
  free(notes);
  free(report);
  return result;
}

static dart_ret_t suggest(const arguments_t *arguments, const char *form) {
  if (arguments->values[OPTION_SAVE] || arguments->values[OPTION_CHECK])
    return CLI_REFUSE("--suggest makes no plan to --%s; choose --threads first",
                      arguments->values[OPTION_SAVE] ? "save" : "check");
  char *text = NULL;
  char *warnings = NULL;
  dart_ret_t result = dart_plan_suggest_for(arguments->words, form, &text, &warnings);
  complain_of_each(warnings);
  if (result == DART_OK)
    result = cli_put(text, strlen(text));
  free(text);
  return result;
}

static dart_ret_t run(const arguments_t *arguments, dart_diagnosis_t **diagnosis) {
  const char *form = arguments->values[OPTION_EMIT] ? arguments->values[OPTION_EMIT] : "table";
  if (arguments->values[OPTION_SUGGEST])
    return suggest(arguments, form);
  dart_plan_t *plan = NULL;
  char *warnings = NULL;
  dart_ret_t result = dart_plan_create_with_warnings(arguments->words, &plan, &warnings);
  complain_of_each(warnings);
  if (result == DART_OK && arguments->values[OPTION_CHECK])
    result = dart_plan_check(plan, diagnosis);
  for (int i = 0; i < arguments->num_ignored && result == DART_OK; i++)
    result = dart_diagnosis_ignore(*diagnosis, arguments->ignored[i]);
  if (result == DART_OK)
    result = deliver(arguments, plan, form, *diagnosis);
  dart_plan_destroy(plan);
  return result;
}

int main(int argc, char **argv) {
  cli_start("dart-plan");
  arguments_t arguments = {.words = calloc((size_t)argc + 1, sizeof *arguments.words),
                           .ignored = calloc((size_t)argc + 1, sizeof *arguments.ignored)};
  dart_diagnosis_t *diagnosis = NULL;
  dart_ret_t result = arguments.words && arguments.ignored
                          ? parse(&arguments, (const char *const *)argv + (argc > 0))
                          : CLI_REFUSE("out of memory");
  if (result == DART_OK && arguments.values[OPTION_HELP])
    result = print_help();
  else if (result == DART_OK && arguments.values[OPTION_VERSION])
    cli_print_version();
  else if (result == DART_OK)
    result = run(&arguments, &diagnosis);
  free(arguments.words);
  free(arguments.ignored);
  const int status = cli_finish_check(result, diagnosis);
  dart_diagnosis_destroy(diagnosis);
  return status;
}
