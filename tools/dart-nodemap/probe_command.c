/* dart-nodemap probe: measures the network of the MPI job that runs it. Rank 0 prints. */
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include <dash/dart/if/dart_mpi_nodemap.h>

#include "base/number.h"
#include "dart-nodemap/commands.h"
#include "dart-nodemap/network_view.h"
#include "dart-nodemap/terminal.h"
#include "internal/cli.h"
#include "mpi/collective.h"

static const char usage[] =
    "Usage: mpiexec ... dart-nodemap probe [--save FILE] [--json] [--seconds N] [--progress]\n"
    "Find the switches, or the torus, between the job's nodes by timing messages.\n"
    "One rank a node is enough.\n\n"
    "  --save FILE  write a topology.conf if FILE ends in .conf, and else JSON\n"
    "  --json       print JSON\n"
    "  --seconds N  stop measuring after N seconds (default: DART_PROBE_SECONDS, or 60)\n"
    "  --progress   show progress, even if standard error is no terminal\n";

enum {
  OPTION_HELP = 'h',
  OPTION_SAVE = 256,
  OPTION_JSON,
  OPTION_SECONDS,
  OPTION_PROGRESS
};

typedef struct {
  const char *save;
  int32_t seconds;
  bool as_json, shows_progress, wants_help;
} request_t;

static dart_ret_t parse(int argc, char **argv, request_t *request) {
  static const struct option options[] = {{"save", required_argument, NULL, OPTION_SAVE},
                                          {"json", no_argument, NULL, OPTION_JSON},
                                          {"seconds", required_argument, NULL, OPTION_SECONDS},
                                          {"progress", no_argument, NULL, OPTION_PROGRESS},
                                          {"help", no_argument, NULL, OPTION_HELP},
                                          {0}};
  for (int code = 0; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (code == OPTION_SAVE)
      request->save = optarg;
    else if (code == OPTION_JSON)
      request->as_json = true;
    else if (code == OPTION_SECONDS)
      DART_TRY(dart_parse_int(optarg, "--seconds", 1, INT32_MAX, &request->seconds));
    else if (code == OPTION_PROGRESS)
      request->shows_progress = true;
    else if (code == OPTION_HELP)
      request->wants_help = true;
    else
      return cli_refuse_option(code, argv);
  }
  if (optind < argc)
    return DART_FAIL(DART_ERR_INVAL, "unexpected argument '%s' (see --help)", argv[optind]);
  return DART_OK;
}

static FILE *open_terminal(const request_t *request) {
  if (request->shows_progress || isatty(STDERR_FILENO))
    return stderr;
  return terminal_open();
}

typedef struct {
  FILE *terminal;
  double next_at;
} progress_t;

static void show_progress(const dart_probe_report_t *so_far, void *context) {
  progress_t *progress = context;
  if (!progress->terminal || so_far->seconds < progress->next_at)
    return;
  progress->next_at = so_far->seconds + 0.2;
  fprintf(progress->terminal, "\rprobing: %d of %d nodes placed, %" PRId64 " pairs, %d s",
          so_far->num_placed, so_far->num_nodes, so_far->num_pairs, (int)so_far->seconds);
  fflush(progress->terminal);
}

static void end_progress(progress_t *progress) {
  if (progress->terminal && progress->next_at > 0)
    fputs("\r\033[K", progress->terminal);
  if (progress->terminal && progress->terminal != stderr)
    fclose(progress->terminal);
}

/* It prints first, so that a file that cannot be written does not lose the result. */
static dart_ret_t present(const request_t *request, const dart_network_t *network,
                          const dart_probe_report_t *report) {
  const dart_ret_t printed =
      network_view_print(&(network_view_t){.network = network, .probe = report}, request->as_json);
  if (report->num_placed < report->num_nodes)
    cli_complain("warning: the budget ran out with %d of %d nodes placed (see --seconds)",
                 report->num_placed, report->num_nodes);
  if (request->save && network->host_names.count == 0)
    return DART_FAIL(DART_ERR_INVAL,
                     "two nodes have the same name, so no file can tell them apart");
  if (request->save)
    DART_TRY(dart_network_save(network, request->save));
  return printed;
}

static dart_ret_t probe(const request_t *request, bool is_root) {
  progress_t progress = {.terminal = is_root ? open_terminal(request) : NULL};
  const dart_probe_options_t options = {request->seconds, show_progress, &progress};
  dart_network_t *network = NULL;
  dart_probe_report_t report;
  dart_ret_t result = dart_network_probe(MPI_COMM_WORLD, &options, &network, &report);
  end_progress(&progress);
  if (result == DART_OK && is_root)
    result = present(request, network, &report);
  dart_network_destroy(network);
  return result;
}

int nodemap_probe_command(int argc, char **argv) {
  request_t request = {0};
  dart_ret_t result = parse(argc, argv, &request);
  if (result == DART_OK && request.wants_help) {
    fputs(usage, stdout);
    return cli_finish(DART_OK);
  }
  MPI_Init(NULL, NULL);
  const bool is_root = dart_rank_in(MPI_COMM_WORLD) == 0;
  result = dart_agree(MPI_COMM_WORLD, result);
  if (result == DART_OK)
    result = probe(&request, is_root);
  const int status = is_root ? cli_finish(result) : result == DART_OK ? 0 : CLI_EXIT_REFUSED;
  /* A launcher ends all ranks once one has failed, so none may exit before rank 0 has printed. */
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
