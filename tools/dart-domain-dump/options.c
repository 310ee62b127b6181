#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "domain/scope.h"
#include "domain/tag.h"
#include "internal/cli.h"

static const char usage[] =
    "Usage: [mpiexec ...] dart-domain-dump [OPTION...]\n"
    "Prints the locality tree of the running job, of a described node, or of a job file.\n"
    "\n"
    "The source, if it is not the running job:\n"
    "  --topology FILE|SYNTHETIC  a node, as hwloc XML or a string such as 'pack:2 core:8 pu:2'\n"
    "  --unit CPULIST             one unit on those CPUs, such as 0-3,8 or all; may be repeated\n"
    "  --nodes N                  N copies of that node\n"
    "  --job FILE                 a job file\n"
    "  --mhz N                    the base clock, in place of what the source states\n"
    "\n"
    "The tree. Edits apply in their order, and TAGS is a list such as .0.1,.2:\n"
    "  --levels LIST              add the levels network, cache, or both\n"
    "  --select TAGS              keep just these domains\n"
    "  --exclude TAGS             remove these domains\n"
    "  --group TAGS               move these domains under a new group\n"
    "  --split SCOPE:N            then split it into N parts, such as node:2\n"
    "\n"
    "The diagnosis:\n"
    "  --check                    say what is wrong with the placement, and exit with 1 on a "
    "fault\n"
    "  --ignore ID,...            waive these findings, such as idle-cores\n"
    "  --threads N                the threads of each unit, in place of its OMP_NUM_THREADS\n"
    "\n"
    "The output:\n"
    "  --tag TAG                  start at this domain\n"
    "  --depth N                  stop N levels below it\n"
    "  --all                      do not fold domains that are alike\n"
    "  --json                     print JSON\n"
    "  --svg                      print a picture\n"
    "  --html                     print a web page with the picture, the findings and a search\n"
    "  --save FILE                also write a job file\n"
    "  --help, --version\n";

enum {
  OPTION_TOPOLOGY = 256,
  OPTION_UNIT,
  OPTION_NODES,
  OPTION_JOB,
  OPTION_MHZ,
  OPTION_LEVELS,
  OPTION_SELECT,
  OPTION_EXCLUDE,
  OPTION_GROUP,
  OPTION_SPLIT,
  OPTION_CHECK,
  OPTION_IGNORE,
  OPTION_THREADS,
  OPTION_TAG,
  OPTION_DEPTH,
  OPTION_ALL,
  OPTION_JSON,
  OPTION_SVG,
  OPTION_HTML,
  OPTION_SAVE,
  OPTION_VERSION
};

static const struct option known_options[] = {
    {"topology", required_argument, NULL, OPTION_TOPOLOGY},
    {"unit", required_argument, NULL, OPTION_UNIT},
    {"nodes", required_argument, NULL, OPTION_NODES},
    {"job", required_argument, NULL, OPTION_JOB},
    {"mhz", required_argument, NULL, OPTION_MHZ},
    {"levels", required_argument, NULL, OPTION_LEVELS},
    {"select", required_argument, NULL, OPTION_SELECT},
    {"exclude", required_argument, NULL, OPTION_EXCLUDE},
    {"group", required_argument, NULL, OPTION_GROUP},
    {"split", required_argument, NULL, OPTION_SPLIT},
    {"check", no_argument, NULL, OPTION_CHECK},
    {"ignore", required_argument, NULL, OPTION_IGNORE},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"tag", required_argument, NULL, OPTION_TAG},
    {"depth", required_argument, NULL, OPTION_DEPTH},
    {"all", no_argument, NULL, OPTION_ALL},
    {"json", no_argument, NULL, OPTION_JSON},
    {"svg", no_argument, NULL, OPTION_SVG},
    {"html", no_argument, NULL, OPTION_HTML},
    {"save", required_argument, NULL, OPTION_SAVE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, OPTION_VERSION},
    {NULL, 0, NULL, 0},
};

static dart_ret_t add_edit(dump_options_t *options, dump_edit_kind_t kind, char *list) {
  dump_edit_t *edit = &options->edits[options->num_edits++];
  *edit = (dump_edit_t){kind, DART_NEW(const char *, (int64_t)strlen(list) / 2 + 1), 0};
  if (!edit->tags)
    return DART_ERR_NOMEM;
  char *rest = NULL;
  for (char *tag = strtok_r(list, ", ", &rest); tag; tag = strtok_r(NULL, ", ", &rest))
    edit->tags[edit->num_tags++] = tag;
  if (edit->num_tags == 0)
    return DART_FAIL(DART_ERR_INVAL, "an edit needs at least one tag");
  return dart_tags_check(edit->num_tags, edit->tags, "");
}

static dart_ret_t read_split(dump_options_t *options, char *text) {
  char *colon = strchr(text, ':');
  if (!colon)
    return DART_FAIL(DART_ERR_INVAL, "--split takes SCOPE:N, such as node:2, and got '%.80s'",
                     text);
  *colon = '\0';
  DART_TRY(dart_scope_parse(text, &options->split_scope));
  return dart_parse_int(colon + 1, "the number of parts", 1, DART_LIMIT_HOSTS, &options->num_parts);
}

static dart_ret_t choose_form(dump_options_t *options, dump_form_t form) {
  if (options->form != DUMP_TEXT && options->form != form)
    return DART_FAIL(DART_ERR_INVAL, "give just one of --json, --svg and --html");
  options->form = form;
  return DART_OK;
}

static dart_ret_t read_option(dump_options_t *options, int code, char *const *argv) {
  switch (code) {
  case OPTION_TOPOLOGY:
    options->topology = optarg;
    return DART_OK;
  case OPTION_UNIT:
    options->units[options->num_units++] = optarg;
    return DART_OK;
  case OPTION_NODES:
    return dart_parse_int(optarg, "--nodes", 1, DART_LIMIT_HOSTS, &options->num_nodes);
  case OPTION_JOB:
    options->job_file = optarg;
    return DART_OK;
  case OPTION_MHZ:
    return dart_parse_int(optarg, "--mhz", 1, DART_LIMIT_MHZ, &options->mhz);
  case OPTION_LEVELS:
    options->has_levels = true;
    return dart_levels_parse(optarg, &options->levels);
  case OPTION_SELECT:
    return add_edit(options, DUMP_SELECT, optarg);
  case OPTION_EXCLUDE:
    return add_edit(options, DUMP_EXCLUDE, optarg);
  case OPTION_GROUP:
    return add_edit(options, DUMP_GROUP, optarg);
  case OPTION_SPLIT:
    return read_split(options, optarg);
  case OPTION_CHECK:
    options->checks = true;
    return DART_OK;
  case OPTION_IGNORE:
    dart_buffer_printf(&options->ignored, "%s,", optarg);
    DART_TRY(dart_buffer_status(&options->ignored));
    return dart_diagnosis_ignore(NULL, optarg);
  case OPTION_THREADS:
    return dart_parse_int(optarg, "--threads", 1, INT32_MAX, &options->threads);
  case OPTION_TAG:
    options->tag = optarg;
    return dart_tag_check(optarg);
  case OPTION_DEPTH:
    return dart_parse_int(optarg, "--depth", 0, INT32_MAX, &options->depth);
  case OPTION_ALL:
    options->unfolds = true;
    return DART_OK;
  case OPTION_JSON:
    return choose_form(options, DUMP_JSON);
  case OPTION_SVG:
    return choose_form(options, DUMP_SVG);
  case OPTION_HTML:
    return choose_form(options, DUMP_HTML);
  case OPTION_SAVE:
    options->save_path = optarg;
    return DART_OK;
  case 'h':
    fputs(usage, stdout);
    options->is_done = true;
    return DART_OK;
  case OPTION_VERSION:
    cli_print_version();
    options->is_done = true;
    return DART_OK;
  default:
    return cli_refuse_option(code, argv);
  }
}

dart_ret_t dump_options_parse(dump_options_t *options, int argc, char **argv) {
  *options = (dump_options_t){.units = DART_NEW(const char *, argc),
                              .edits = DART_NEW(dump_edit_t, argc),
                              .tag = ".",
                              .depth = INT32_MAX};
  if (!options->units || !options->edits)
    return DART_ERR_NOMEM;
  for (int code;
       !options->is_done && (code = getopt_long(argc, argv, ":h", known_options, NULL)) >= 0;)
    DART_TRY(read_option(options, code, argv));
  if (options->is_done)
    return DART_OK;
  if (optind < argc)
    return DART_FAIL(DART_ERR_INVAL,
                     "unexpected argument '%.80s': a file goes after --job or --topology",
                     argv[optind]);
  if (options->job_file && (options->topology || options->num_units > 0 || options->num_nodes > 0))
    return DART_FAIL(DART_ERR_INVAL,
                     "--job has all of a job, so it takes no --topology, --unit or --nodes");
  if (!options->topology && (options->num_units > 0 || options->num_nodes > 0))
    return DART_FAIL(DART_ERR_INVAL, "--unit and --nodes need --topology");
  return DART_OK;
}

void dump_options_release(dump_options_t *options) {
  for (int i = 0; i < options->num_edits; i++)
    free(options->edits[i].tags);
  free(options->edits);
  free(options->units);
  dart_buffer_release(&options->ignored);
}
