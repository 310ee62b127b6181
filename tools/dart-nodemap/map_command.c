#include "dart-nodemap/map_command.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"
#include "dart-nodemap/map_lists.h"
#include "dart-nodemap/map_view.h"
#include "internal/cli.h"
#include "job/job.h"
#include "launch/hosts/hostfile.h"

static const char usage[] =
    "Usage: dart-nodemap map (--dims SIZES | --graph FILE)\n"
    "                        (--nodes LIST | --hostfile FILE | --job FILE) [OPTION...]\n"
    "Place a Cartesian mesh or any graph of ranks on nodes, so that little crosses the network.\n"
    "\n"
    "The mesh:\n"
    "  --dims SIZES        such as 50x48; a size of 0 is chosen to suit the nodes\n"
    "  --domain SIZES      grid points, such as 2000x500: chooses the free sizes and the weights\n"
    "  --periodic[=FLAGS]  wrap round in every dimension, or in some, such as 1,0,1\n"
    "  --weights LIST      what an edge along each dimension costs, such as 4,1\n"
    "Or the graph:\n"
    "  --graph FILE        a traffic file, a METIS graph or a Matrix Market matrix\n"
    "The ranks:\n"
    "  --nodes LIST        NODES*RANKS, such as 10*56,6*128; the ranks fill the nodes in order\n"
    "  --hostfile FILE     a host file of any dialect; the ranks fill its hosts in order\n"
    "  --job FILE          a job file, with its NUMA domains and its network\n"
    "  --network NETWORK   torus:8x8x8, mesh:16x16, flat, or a network file\n"
    "The result:\n"
    "  --effort LEVEL      default, or max to search for some seconds\n"
    "  --json              print the map and its costs as JSON\n"
    "  --svg[=FILE]        draw the map, on standard output or into FILE\n";

typedef struct {
  const char *dims, *domain, *periodic, *weights, *graph;
  const char *nodes, *hostfile, *job, *network;
  const char *effort;
  const char *svg; /* "-" for standard output */
  bool wants_json, wants_help;
} options_t;

/* Everything that the command must free. */
typedef struct {
  map_list_t dims, domain, periods, weights;
  dart_traffic_t traffic;
  map_nodes_t nodes;
  dart_hostfile_t hostfile;
  dart_job_t *job;
  dart_network_t *network, *bound_network;
  map_view_t view;
  dart_buffer_t out;
  dart_arena_t arena;
} session_t;

/* The command has no operands, so a word after an option can only be its value. */
static const char *optional_value(int argc, char **argv, const char *otherwise) {
  if (optarg)
    return optarg;
  const bool has_value = optind < argc && (argv[optind][0] != '-' || argv[optind][1] == '\0');
  return has_value ? argv[optind++] : otherwise;
}

static dart_ret_t read_options(int argc, char **argv, options_t *options) {
  enum {
    PERIODIC = 256,
    SVG,
    JSON,
    TEXT
  };
  static const struct option known[] = {{"dims", required_argument, NULL, TEXT},
                                        {"domain", required_argument, NULL, TEXT + 1},
                                        {"weights", required_argument, NULL, TEXT + 2},
                                        {"nodes", required_argument, NULL, TEXT + 3},
                                        {"hostfile", required_argument, NULL, TEXT + 4},
                                        {"job", required_argument, NULL, TEXT + 5},
                                        {"network", required_argument, NULL, TEXT + 6},
                                        {"effort", required_argument, NULL, TEXT + 7},
                                        {"graph", required_argument, NULL, TEXT + 8},
                                        {"periodic", optional_argument, NULL, PERIODIC},
                                        {"svg", optional_argument, NULL, SVG},
                                        {"json", no_argument, NULL, JSON},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  const char **const texts[] = {&options->dims,    &options->domain,   &options->weights,
                                &options->nodes,   &options->hostfile, &options->job,
                                &options->network, &options->effort,   &options->graph};
  for (int code; (code = getopt_long(argc, argv, "+:h", known, NULL)) != -1;) {
    if (code >= TEXT)
      *texts[code - TEXT] = optarg;
    else if (code == PERIODIC)
      options->periodic = optional_value(argc, argv, "1");
    else if (code == SVG)
      options->svg = optional_value(argc, argv, "-");
    else if (code == JSON)
      options->wants_json = true;
    else if (code == 'h')
      options->wants_help = true;
    else
      return cli_refuse_option(code, argv);
  }
  if (optind < argc)
    return DART_FAIL(DART_ERR_INVAL, "unexpected argument '%s' (see --help)", argv[optind]);
  return DART_OK;
}

static bool draws_on_stdout(const options_t *options) {
  return options->svg && strcmp(options->svg, "-") == 0;
}

static dart_ret_t check_options(const options_t *options, dart_mesh_effort_t *effort) {
  static const char *const efforts[] = {
      [DART_MESH_EFFORT_DEFAULT] = "default", [DART_MESH_EFFORT_MAX] = "max"};
  if (!options->dims && !options->domain && !options->graph)
    return DART_FAIL(DART_ERR_INVAL, "map needs --dims or --domain, or --graph (see --help)");
  if (options->graph && (options->dims || options->domain || options->periodic || options->weights))
    return DART_FAIL(DART_ERR_INVAL,
                     "--graph cannot go with --dims, --domain, --periodic or --weights");
  if (!!options->nodes + !!options->hostfile + !!options->job != 1)
    return DART_FAIL(DART_ERR_INVAL, "map needs exactly one of --nodes, --hostfile and --job");
  if (options->wants_json && draws_on_stdout(options))
    return DART_FAIL(DART_ERR_INVAL, "with --json, --svg needs a file");
  const int level = dart_name_index(options->effort, efforts, DART_COUNT_OF(efforts));
  if (level < 0)
    return DART_FAIL(DART_ERR_INVAL, "--effort is default or max, not '%s'", options->effort);
  *effort = (dart_mesh_effort_t)level;
  return DART_OK;
}

static dart_ret_t read_mesh(const options_t *options, session_t *session) {
  if (options->domain)
    DART_TRY(map_list_parse(&session->domain, options->domain, "--domain", 1, INT32_MAX));
  if (options->dims)
    DART_TRY(map_list_parse(&session->dims, options->dims, "--dims", 0, DART_LIMIT_MESH_POSITIONS));
  else
    session->dims.count = session->domain.count;
  const int num_dims = session->dims.count;
  if (options->domain)
    DART_TRY(map_list_fit(&session->domain, "--domain", num_dims));
  DART_TRY(map_list_parse(&session->periods, options->periodic ? options->periodic : "0",
                          "--periodic", 0, 1));
  DART_TRY(map_list_fit(&session->periods, "--periodic", num_dims));
  DART_TRY(map_list_parse(&session->weights, options->weights ? options->weights : "1", "--weights",
                          0, DART_LIMIT_MESH_WEIGHT));
  DART_TRY(map_list_fit(&session->weights, "--weights", num_dims));
  session->view.mesh =
      (dart_mesh_t){num_dims, session->dims.at, session->periods.at, session->weights.at};
  return DART_OK;
}

/* A host that is named again gets more ranks. One without slots is left out. */
static dart_ret_t read_hostfile(const char *path, session_t *session) {
  const dart_hostfile_t *file = &session->hostfile;
  DART_TRY(dart_hostfile_load(&session->hostfile, path));
  int64_t *slots = DART_ARENA_NEW(&session->arena, int64_t, file->names.count);
  const char **names = DART_ARENA_NEW(&session->arena, const char *, file->names.count);
  if (!slots || !names)
    return DART_ERR_NOMEM;
  for (int32_t e = 0; e < file->num_entries; e++)
    slots[file->entries[e].name] += dart_host_entry_count(&file->entries[e], 1);
  for (int32_t n = 0; n < file->names.count; n++) {
    names[session->nodes.num_nodes] = dart_intern_key(&file->names, n);
    DART_TRY(map_nodes_add(&session->nodes, slots[n] > 0, slots[n]));
  }
  if (session->nodes.num_ranks == 0)
    return DART_FAIL(DART_ERR_INVAL, "%s: no host has a slot", path);
  session->view.node_names = names;
  return DART_OK;
}

static dart_ret_t read_job(const char *path, session_t *session) {
  DART_TRY(dart_job_load(path, &session->job));
  const dart_job_t *job = session->job;
  const char **names = DART_ARENA_NEW(&session->arena, const char *, job->num_nodes);
  if (!names)
    return DART_ERR_NOMEM;
  for (int32_t n = 0; n < job->num_nodes; n++)
    names[n] = dart_job_node_name(job, n);
  session->view.node_names = names;
  session->view.num_nodes = job->num_nodes;
  return dart_map_ranks_of_job(job, job->num_units, NULL, &session->arena, &session->view.ranks);
}

static dart_ret_t read_ranks(const options_t *options, session_t *session) {
  if (options->job)
    return read_job(options->job, session);
  DART_TRY(options->nodes ? map_nodes_parse(&session->nodes, options->nodes)
                          : read_hostfile(options->hostfile, session));
  session->view.num_nodes = session->nodes.num_nodes;
  session->view.ranks =
      (dart_map_ranks_t){.count = session->nodes.num_ranks, .node_of = session->nodes.node_of};
  return DART_OK;
}

/* Nodes without names are the network's first hosts. */
static dart_ret_t read_network(const char *shape_or_path, session_t *session) {
  map_view_t *view = &session->view;
  DART_TRY(dart_network_open(shape_or_path, &session->network));
  const dart_network_t *network = session->network;
  if (!view->node_names && network->host_names.count > 0) {
    if (view->num_nodes > network->num_hosts)
      return DART_FAIL(DART_ERR_INVAL, "there are %d nodes, but %s has only %d hosts",
                       view->num_nodes, shape_or_path, network->num_hosts);
    const char **names = DART_ARENA_NEW(&session->arena, const char *, view->num_nodes);
    if (!names)
      return DART_ERR_NOMEM;
    for (int32_t n = 0; n < view->num_nodes; n++)
      names[n] = dart_intern_key(&network->host_names, n);
    view->node_names = names;
  }
  DART_TRY(session->job ? dart_network_bind_to_job(network, session->job, &session->bound_network)
                        : dart_network_bind(network, view->node_names, view->num_nodes,
                                            &session->bound_network));
  view->ranks.network = session->bound_network;
  return DART_OK;
}

static dart_ret_t complete_mesh(const options_t *options, session_t *session) {
  map_list_t *dims = &session->dims;
  dart_map_ranks_t ranks = session->view.ranks;
  int64_t extents[DART_LIMIT_MESH_DIMS];
  bool has_free_size = false;
  for (int d = 0; d < dims->count; d++) {
    extents[d] = session->domain.at[d];
    has_free_size |= dims->at[d] == 0;
  }
  if (!has_free_size) {
    DART_TRY(dart_mesh_measure(&session->view.mesh, &ranks.count));
    if (!options->domain || ranks.count > session->view.ranks.count)
      return DART_OK;
  }
  return dart_mesh_choose_dims(&ranks, dims->count, options->domain ? extents : NULL,
                               session->periods.at, dims->at,
                               options->weights ? NULL : session->weights.at);
}

static dart_ret_t map_mesh(const options_t *options, dart_mesh_effort_t effort,
                           session_t *session) {
  map_view_t *view = &session->view;
  int32_t *rank_at = NULL;
  DART_TRY(complete_mesh(options, session));
  DART_TRY(dart_mesh_measure(&view->mesh, &view->num_positions));
  DART_TRY(DART_ARENA_ALLOC(&session->arena, rank_at, view->num_positions));
  view->rank_at = rank_at;
  return dart_mesh_map_ranks(&view->ranks, &view->mesh, effort, rank_at, &view->report);
}

static dart_ret_t map_graph(const options_t *options, dart_mesh_effort_t effort,
                            session_t *session) {
  map_view_t *view = &session->view;
  DART_TRY(dart_traffic_load(options->graph, &session->arena, &session->traffic));
  view->traffic = &session->traffic;
  view->num_positions = session->traffic.graph.count;
  if (view->num_positions != view->ranks.count)
    return DART_FAIL(DART_ERR_INVAL, "%s has %d ranks, but the nodes have %d", options->graph,
                     view->num_positions, view->ranks.count);
  DART_TRY(dart_graph_map_ranks(&view->ranks, &session->traffic.graph, effort, &session->arena,
                                &view->graph_map));
  view->rank_at = view->graph_map.rank_of;
  view->report = view->graph_map.report;
  return DART_OK;
}

static dart_ret_t make_map(const options_t *options, dart_mesh_effort_t effort,
                           session_t *session) {
  map_view_t *view = &session->view;
  int32_t *node_at = NULL;
  DART_TRY((options->graph ? map_graph : map_mesh)(options, effort, session));
  DART_TRY(DART_ARENA_ALLOC(&session->arena, node_at, view->num_positions));
  for (int32_t p = 0; p < view->num_positions; p++)
    node_at[p] = view->ranks.node_of[view->rank_at[p]];
  view->node_at = node_at;
  return DART_OK;
}

static dart_ret_t show_map(const options_t *options, session_t *session) {
  dart_buffer_t *out = &session->out;
  if (options->svg) {
    DART_TRY((options->graph ? map_draw_traffic : map_draw_svg)(&session->view, out));
    if (draws_on_stdout(options))
      return cli_write(out);
    DART_TRY(dart_file_save(options->svg, out));
    dart_buffer_truncate(out, 0);
  }
  return options->wants_json ? map_print_json(&session->view, out)
                             : map_print_text(&session->view, out);
}

static dart_ret_t run(int argc, char **argv, session_t *session) {
  options_t options = {.effort = "default"};
  dart_mesh_effort_t effort = DART_MESH_EFFORT_DEFAULT;
  DART_TRY(read_options(argc, argv, &options));
  if (options.wants_help) {
    fputs(usage, stdout);
    return DART_OK;
  }
  DART_TRY(check_options(&options, &effort));
  if (!options.graph)
    DART_TRY(read_mesh(&options, session));
  DART_TRY(read_ranks(&options, session));
  if (options.network)
    DART_TRY(read_network(options.network, session));
  DART_TRY(make_map(&options, effort, session));
  return show_map(&options, session);
}

int nodemap_map_command(int argc, char **argv) {
  session_t session = {0};
  const dart_ret_t result = run(argc, argv, &session);
  free(session.nodes.node_of);
  dart_hostfile_release(&session.hostfile);
  dart_job_destroy(session.job);
  dart_network_destroy(session.network);
  dart_network_destroy(session.bound_network);
  dart_buffer_release(&session.out);
  dart_arena_release(&session.arena);
  return cli_finish(result);
}
