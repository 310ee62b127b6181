/* dart-run: gives a rank its part of the host, and becomes the program. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <dash/dart/if/dart_run.h>

#include "common/wrapper.h"

static const char usage[] =
    "Usage: LAUNCHER dart-run [OPTION...] [--] PROGRAM [ARGUMENT...]\n"
    "       dart-run --dry-run --ranks N [--topology FILE|SYNTHETIC] [--json] [OPTION...]\n"
    "Give each rank cores of its own, next to a GPU of its own, and become the program.\n"
    "\n"
    "  --threads T           T cores and T threads for each rank; overrides OMP_NUM_THREADS\n"
    "  --smt                 a thread for each CPU, in place of each core\n"
    "  --spread              consecutive ranks take the NUMA domains in turn\n"
    "  --pin close|spread    also have OpenMP pin each thread\n"
    "  --reserve N           leave N cores of each NUMA domain to the system\n"
    "  --gpus own|keep|none  show each rank just its own GPUs; or put local rank i next to GPU i,\n"
    "                        which is the default under torchrun; or ignore the GPUs\n"
    "  --cards               name each rank's fabric cards to UCX, NCCL and libfabric\n"
    "  --report              print each host's placement on standard error\n"
    "\n"
    "  --dry-run             run nothing, and print the placement of one host\n"
    "  --ranks N             its number of ranks\n"
    "  --topology SOURCE     an hwloc XML file or synthetic string, in place of this host\n"
    "  --json                print JSON\n"
    "  --help, --version\n"
    "\n"
    "The exit status is the program's. It is 2 for a bad option, and 127 for a missing program.\n";

enum {
  OPTION_THREADS = 256,
  OPTION_SMT,
  OPTION_SPREAD,
  OPTION_PIN,
  OPTION_RESERVE,
  OPTION_GPUS,
  OPTION_CARDS,
  OPTION_REPORT,
  OPTION_DRY_RUN,
  OPTION_RANKS,
  OPTION_TOPOLOGY,
  OPTION_JSON,
  OPTION_VERSION
};

static const struct option known_options[] = {
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"smt", no_argument, NULL, OPTION_SMT},
    {"spread", no_argument, NULL, OPTION_SPREAD},
    {"pin", required_argument, NULL, OPTION_PIN},
    {"reserve", required_argument, NULL, OPTION_RESERVE},
    {"gpus", required_argument, NULL, OPTION_GPUS},
    {"cards", no_argument, NULL, OPTION_CARDS},
    {"report", no_argument, NULL, OPTION_REPORT},
    {"dry-run", no_argument, NULL, OPTION_DRY_RUN},
    {"ranks", required_argument, NULL, OPTION_RANKS},
    {"topology", required_argument, NULL, OPTION_TOPOLOGY},
    {"json", no_argument, NULL, OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {0}};

typedef struct {
  dart_run_options_t options;
  int pin, gpus, num_ranks;
  const char *topology;
  bool reports, is_dry, is_json, is_done;
} arguments_t;

static dart_ret_t read_option(arguments_t *arguments, int code, char *const *argv) {
  static const char *const pins[] = {"close", "spread", NULL};
  static const char *const gpus[] = {"own", "keep", "none", NULL};
  switch (code) {
  case OPTION_THREADS:
    return cli_read_count("--threads", optarg, 1, &arguments->options.threads);
  case OPTION_RESERVE:
    return cli_read_count("--reserve", optarg, 0, &arguments->options.reserve);
  case OPTION_RANKS:
    return cli_read_count("--ranks", optarg, 1, &arguments->num_ranks);
  case OPTION_PIN:
    return cli_read_choice("--pin", optarg, pins, &arguments->pin);
  case OPTION_GPUS:
    return cli_read_choice("--gpus", optarg, gpus, &arguments->gpus);
  case OPTION_TOPOLOGY:
    arguments->topology = optarg;
    return DART_OK;
  case 'h':
    fputs(usage, stdout);
    break;
  case OPTION_VERSION:
    cli_print_version();
    break;
  case '?':
  case ':':
    return cli_refuse_word(code, argv);
  }
  arguments->options.smt |= code == OPTION_SMT;
  arguments->options.spread |= code == OPTION_SPREAD;
  arguments->options.cards |= code == OPTION_CARDS;
  arguments->reports |= code == OPTION_REPORT;
  arguments->is_dry |= code == OPTION_DRY_RUN;
  arguments->is_json |= code == OPTION_JSON;
  arguments->is_done = code == 'h' || code == OPTION_VERSION;
  return DART_OK;
}

static dart_ret_t parse(arguments_t *arguments, int argc, char **argv) {
  for (int code; (code = getopt_long(argc, argv, "+:h", known_options, NULL)) >= 0;) {
    const dart_ret_t result = read_option(arguments, code, argv);
    if (result != DART_OK || arguments->is_done)
      return result;
  }
  arguments->options.pin = (dart_pin_t)arguments->pin;
  arguments->options.gpus = (dart_run_gpus_t)arguments->gpus;
  if (arguments->is_dry)
    return arguments->num_ranks > 0 ? DART_OK : CLI_REFUSE("--dry-run needs --ranks N");
  if (arguments->num_ranks > 0 || arguments->topology || arguments->is_json)
    return CLI_REFUSE("--ranks, --topology and --json need --dry-run");
  return optind < argc ? DART_OK : CLI_REFUSE("there is no program to run (see --help)");
}

static dart_ret_t dry_run(const arguments_t *arguments) {
  dart_placement_t *placement = NULL;
  const char *warning = NULL;
  char *text = NULL;
  dart_ret_t result = dart_placement_plan(arguments->topology, arguments->num_ranks,
                                          &arguments->options, &placement);
  if (result == DART_OK)
    result = dart_placement_warning(placement, &warning);
  cli_warn(warning);
  if (result == DART_OK)
    result = (arguments->is_json ? dart_placement_json : dart_placement_report)(placement, &text);
  if (result == DART_OK)
    result = cli_put(text, strlen(text));
  free(text);
  dart_placement_destroy(placement);
  return result;
}

static dart_ret_t place(const arguments_t *arguments) {
  dart_placement_t *placement = NULL;
  char *warning = NULL;
  char *report = NULL;
  const dart_ret_t result =
      dart_place_self(&arguments->options, arguments->reports ? &placement : NULL, &warning);
  cli_warn(warning);
  if (placement && dart_placement_report(placement, &report) == DART_OK)
    fputs(report, stderr);
  free(report);
  free(warning);
  dart_placement_destroy(placement);
  return result;
}

int main(int argc, char **argv) {
  cli_start("dart-run");
  arguments_t arguments = {.options.size = sizeof arguments.options};
  dart_ret_t result = parse(&arguments, argc, argv);
  if (result != DART_OK || arguments.is_done)
    return cli_finish(result);
  if (arguments.is_dry)
    return cli_finish(dry_run(&arguments));
  result = place(&arguments);
  return result == DART_OK ? cli_become(argv + optind) : cli_finish(result);
}
