/* dart-watch: sees what a program's threads really do, around it or attached to it. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dash/dart/if/dart_watch.h>

#include "common/wrapper.h"

static const char usage[] =
    "Usage: LAUNCHER dart-watch --save DIR [--interval SECONDS] [--] PROGRAM [ARGUMENT...]\n"
    "       dart-watch (--pid LIST | --name NAME | --slurm-job ID) [OPTION...]\n"
    "See where a program's threads run, what they wait for, and what that costs.\n"
    "\n"
    "  --save DIR          keep a file for each host in DIR, for dart-domain-dump --job DIR "
    "--check\n"
    "  --interval SECONDS  the longest time between samples (default 2)\n"
    "\n"
    "For processes that already run on this host:\n"
    "  --pid LIST          these, such as 4711,4712\n"
    "  --name NAME         those of this program\n"
    "  --slurm-job ID      the ranks of this Slurm job\n"
    "  --seconds S         how long to watch (default 2)\n"
    "  --json              print the tree and the findings as dart-domain-dump --json does\n"
    "  --ignore ID,...     waive these findings\n"
    "  --help, --version\n"
    "\n"
    "Around a program, the exit status is the program's. Otherwise it is 1 if a fault is printed.\n"
    "It is 2 for bad input, and 127 for a missing program.\n";

enum {
  OPTION_KEY = 256, /* plus the dart_watch_key_t */
  OPTION_SAVE = OPTION_KEY + DART_WATCH_SLURM_JOB + 1,
  OPTION_INTERVAL,
  OPTION_SECONDS,
  OPTION_JSON,
  OPTION_IGNORE,
  OPTION_VERSION
};

static const struct option known_options[] = {
    {"pid", required_argument, NULL, OPTION_KEY + DART_WATCH_PIDS},
    {"name", required_argument, NULL, OPTION_KEY + DART_WATCH_NAME},
    {"slurm-job", required_argument, NULL, OPTION_KEY + DART_WATCH_SLURM_JOB},
    {"save", required_argument, NULL, OPTION_SAVE},
    {"interval", required_argument, NULL, OPTION_INTERVAL},
    {"seconds", required_argument, NULL, OPTION_SECONDS},
    {"json", no_argument, NULL, OPTION_JSON},
    {"ignore", required_argument, NULL, OPTION_IGNORE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0}};

static const double usual_seconds = 2;

typedef struct {
  dart_watch_key_t key;
  const char *value; /* NULL around a program */
  const char *folder, *ignored;
  double interval, seconds;
  bool is_json, is_done;
} arguments_t;

static dart_ret_t read_option(arguments_t *arguments, int code, char *const *argv) {
  switch (code) {
  case OPTION_SAVE:
    arguments->folder = optarg;
    return *optarg ? DART_OK : CLI_REFUSE("--save needs the name of a folder");
  case OPTION_INTERVAL:
    return cli_read_seconds("--interval", optarg, &arguments->interval);
  case OPTION_SECONDS:
    return cli_read_seconds("--seconds", optarg, &arguments->seconds);
  case OPTION_JSON:
    arguments->is_json = true;
    return DART_OK;
  case OPTION_IGNORE:
    arguments->ignored = optarg;
    return dart_diagnosis_ignore(NULL, optarg);
  case 'h':
    fputs(usage, stdout);
    arguments->is_done = true;
    return DART_OK;
  case OPTION_VERSION:
    cli_print_version();
    arguments->is_done = true;
    return DART_OK;
  case '?':
  case ':':
    return cli_refuse_word(code, argv);
  default:
    if (arguments->value)
      return CLI_REFUSE("give just one of --pid, --name and --slurm-job, once");
    arguments->key = (dart_watch_key_t)(code - OPTION_KEY);
    arguments->value = optarg;
    return DART_OK;
  }
}

static dart_ret_t parse(arguments_t *arguments, int argc, char **argv) {
  for (int code; (code = getopt_long(argc, argv, "+:h", known_options, NULL)) >= 0;) {
    const dart_ret_t result = read_option(arguments, code, argv);
    if (result != DART_OK || arguments->is_done)
      return result;
  }
  if (arguments->value && optind < argc)
    return CLI_REFUSE("unexpected argument '%s': a list takes commas, or quotes", argv[optind]);
  if (arguments->value)
    return DART_OK;
  if (optind == argc)
    return CLI_REFUSE("give a program, or one of --pid, --name and --slurm-job (see --help)");
  if (arguments->seconds > 0 || arguments->is_json || arguments->ignored)
    return CLI_REFUSE("--seconds, --json and --ignore need --pid, --name or --slurm-job");
  return arguments->folder ? DART_OK : CLI_REFUSE("watching a program needs --save DIR");
}

/* Frees the text. */
static dart_ret_t print(dart_ret_t so_far, char **text) {
  const dart_ret_t result = so_far == DART_OK ? cli_put(*text, strlen(*text)) : so_far;
  free(*text);
  *text = NULL;
  return result;
}

static dart_ret_t show(const arguments_t *arguments, dart_watch_t *watch,
                       dart_diagnosis_t **diagnosis) {
  dart_job_t *job = NULL;
  char *text = NULL;
  dart_ret_t result = dart_watch_job(watch, &job);
  if (result == DART_OK)
    result = dart_job_check(job, 0, diagnosis);
  if (result == DART_OK && arguments->ignored)
    result = dart_diagnosis_ignore(*diagnosis, arguments->ignored);
  if (result == DART_OK && arguments->is_json) {
    result = print(dart_job_json(job, *diagnosis, &text), &text);
  } else if (result == DART_OK) {
    result = print(dart_watch_report(watch, &text), &text);
    if (result == DART_OK)
      result = cli_put("\n", 1);
    if (result == DART_OK)
      result = print(dart_diagnosis_report(*diagnosis, &text), &text);
  }
  dart_job_destroy(job);
  return result;
}

static int attach(const arguments_t *arguments) {
  dart_watch_t *watch = NULL;
  dart_diagnosis_t *diagnosis = NULL;
  dart_ret_t result = dart_watch_attach(arguments->key, arguments->value, &watch);
  if (result == DART_OK && arguments->folder)
    result = dart_watch_save(watch, arguments->folder);
  if (result == DART_OK)
    result = dart_watch_follow(watch, arguments->seconds > 0 ? arguments->seconds : usual_seconds,
                               arguments->interval, arguments->folder);
  if (result == DART_OK && (!arguments->folder || arguments->is_json))
    result = show(arguments, watch, &diagnosis);
  dart_watch_destroy(watch);
  const int status = cli_finish_check(result, diagnosis);
  dart_diagnosis_destroy(diagnosis);
  return status;
}

int main(int argc, char **argv) {
  cli_start("dart-watch");
  arguments_t arguments = {0};
  dart_ret_t result = parse(&arguments, argc, argv);
  if (result != DART_OK || arguments.is_done)
    return cli_finish(result);
  if (arguments.value)
    return attach(&arguments);
  char *warning = NULL;
  result = dart_watch_self(arguments.folder, arguments.interval, &warning);
  cli_warn(warning);
  free(warning);
  return result == DART_ERR_INVAL ? cli_finish(result) : cli_become(argv + optind);
}
