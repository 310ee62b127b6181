/* dart-nodemap show and dart-nodemap distance: questions about a network file. */
#include <getopt.h>
#include <stdio.h>

#include "dart-nodemap/commands.h"
#include "dart-nodemap/network_view.h"
#include "internal/cli.h"

#define NETWORK_HELP                                                                               \
  "  --network NETWORK  a topology.conf, a topology.yaml or topology.yaml#NAME, saved output\n"    \
  "                     of scontrol show topology or ibnetdiscover, Myrinet wiring,\n"             \
  "                     a JSON network file, torus:8x8x8, mesh:16x16 or flat\n"

static const char show_usage[] =
    "Usage: dart-nodemap show --network NETWORK [--json] [--save FILE]\n"
    "Print a network's hosts, grouped by their switches.\n\n" NETWORK_HELP
    "  --json             print JSON, with every switch and link\n"
    "  --save FILE        also write a topology.conf if FILE ends in .conf, and else JSON\n";

static const char distance_usage[] =
    "Usage: dart-nodemap distance --network NETWORK HOST HOST\n"
    "Print the links on a shortest path between two hosts: 2 if they are on one switch.\n"
    "The hosts of torus:SIZES and mesh:SIZES are numbered row-major from 0.\n\n" NETWORK_HELP;

enum {
  OPTION_HELP = 'h',
  OPTION_NETWORK = 256,
  OPTION_JSON,
  OPTION_SAVE
};

typedef struct {
  const char *network, *save;
  bool as_json, wants_help;
} request_t;

static dart_ret_t parse(int argc, char **argv, const struct option *options, request_t *request) {
  for (int code = 0; (code = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
    if (code == OPTION_NETWORK)
      request->network = optarg;
    else if (code == OPTION_SAVE)
      request->save = optarg;
    else if (code == OPTION_JSON)
      request->as_json = true;
    else if (code == OPTION_HELP)
      request->wants_help = true;
    else
      return cli_refuse_option(code, argv);
  }
  if (!request->network && !request->wants_help)
    return DART_FAIL(DART_ERR_INVAL, "%s needs --network (see --help)", argv[0]);
  return DART_OK;
}

static dart_ret_t show(int argc, char **argv, dart_network_t **network) {
  static const struct option options[] = {{"network", required_argument, NULL, OPTION_NETWORK},
                                          {"json", no_argument, NULL, OPTION_JSON},
                                          {"save", required_argument, NULL, OPTION_SAVE},
                                          {"help", no_argument, NULL, OPTION_HELP},
                                          {0}};
  request_t request = {0};
  DART_TRY(parse(argc, argv, options, &request));
  if (request.wants_help) {
    fputs(show_usage, stdout);
    return DART_OK;
  }
  if (optind < argc)
    return DART_FAIL(DART_ERR_INVAL, "unexpected argument '%s' (see --help)", argv[optind]);
  DART_TRY(dart_network_open(request.network, network));
  if (request.save)
    DART_TRY(dart_network_save(*network, request.save));
  return network_view_print(&(network_view_t){.network = *network}, request.as_json);
}

static dart_ret_t distance(int argc, char **argv, dart_network_t **network) {
  static const struct option options[] = {{"network", required_argument, NULL, OPTION_NETWORK},
                                          {"help", no_argument, NULL, OPTION_HELP},
                                          {0}};
  request_t request = {0};
  DART_TRY(parse(argc, argv, options, &request));
  if (request.wants_help) {
    fputs(distance_usage, stdout);
    return DART_OK;
  }
  if (argc - optind != 2)
    return DART_FAIL(DART_ERR_INVAL, "distance needs two hosts (see --help)");
  int hops = 0;
  DART_TRY(dart_network_open(request.network, network));
  DART_TRY(dart_network_hops(*network, argv[optind], argv[optind + 1], &hops));
  if (hops == DART_NO_PATH)
    return DART_FAIL(DART_ERR_NOTFOUND, "%s: no path of switches joins '%s' and '%s'",
                     request.network, argv[optind], argv[optind + 1]);
  printf("%d\n", hops);
  return DART_OK;
}

static int run(dart_ret_t (*command)(int, char **, dart_network_t **), int argc, char **argv) {
  dart_network_t *network = NULL;
  const dart_ret_t result = command(argc, argv, &network);
  dart_network_destroy(network);
  return cli_finish(result);
}

int nodemap_show_command(int argc, char **argv) {
  return run(show, argc, argv);
}

int nodemap_distance_command(int argc, char **argv) {
  return run(distance, argc, argv);
}
