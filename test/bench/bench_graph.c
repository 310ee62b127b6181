/*
 * bench_graph [--max] FOLDER [NAME...]: the mapper for any graph, beside Scotch and METIS.
 *
 * FOLDER has NAME.graph for each line of its instances.tsv. The first, third and fourth columns of
 * that are the name, the ranks and the node sizes. The last is the best known cut, or NA, for which
 * the best of this run stands in. The exit status is 1 if a target is missed.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "dart-nodemap/map_lists.h"
#include "graph_peers.h"
#include "internal/cli.h"
#include "map/general/map.h"
#include "map/traffic/traffic.h"

enum {
  IN_ORDER,
  SCOTCH,
  METIS,
  MAPPER,
  NUM_METHODS
};

typedef struct {
  const char *folder;
  dart_mesh_effort_t effort;
  int count, num_beaten;
  double sums[NUM_METHODS], worst, time_ratios, longest;
} bench_t;

static void tally(bench_t *bench, const char *name, const bench_result_t *results, int64_t known,
                  const char *pattern) {
  int64_t rival = INT64_MAX;
  for (int m = 0; m < MAPPER; m++)
    rival = DART_MIN(rival, results[m].cut);
  const bench_result_t *own = &results[MAPPER];
  const double best = (double)DART_MAX(known > 0 ? known : DART_MIN(rival, own->cut), 1);
  printf("%-28s", name);
  for (int m = 0; m < NUM_METHODS; m++) {
    bench->sums[m] += (double)results[m].cut / best;
    printf(" %7.4f", (double)results[m].cut / best);
  }
  printf(" %9" PRId64 " %7.3f %6.1f  %s%s%s\n", own->cut, own->seconds,
         own->seconds / results[SCOTCH].seconds, own->cut > rival ? "BEATEN " : "",
         own->cut < known ? "NEW BEST " : "", pattern);
  bench->count++;
  bench->num_beaten += own->cut > rival;
  bench->worst = DART_MAX(bench->worst, (double)own->cut / best);
  bench->time_ratios += own->seconds / results[SCOTCH].seconds;
  bench->longest = DART_MAX(bench->longest, own->seconds);
}

static dart_ret_t run_instance(bench_t *bench, const char *name, const map_nodes_t *list,
                               int64_t known, dart_arena_t *arena, dart_buffer_t *text) {
  dart_traffic_t traffic;
  dart_buffer_printf(text, "%s/%s.graph", bench->folder, name);
  DART_TRY(dart_traffic_load(dart_buffer_text(text), arena, &traffic));
  const dart_map_ranks_t ranks = {.count = list->num_ranks, .node_of = list->node_of};
  dart_map_target_t target;
  dart_graph_map_t map;
  bench_result_t results[NUM_METHODS] = {{0}};
  const double start = bench_seconds();
  DART_TRY(dart_graph_map_ranks(&ranks, &traffic.graph, bench->effort, arena, &map));
  results[MAPPER] = (bench_result_t){map.report.cost.cut, bench_seconds() - start};
  results[IN_ORDER].cut = map.report.rank_order.cut;
  DART_TRY(dart_map_select_first(&ranks, traffic.graph.count, arena, &target));
  DART_TRY(bench_run_peers(&traffic.graph, &target.nodes, &results[SCOTCH], &results[METIS]));
  dart_buffer_truncate(text, 0);
  if (map.grid.num_axes > 0)
    dart_hidden_grid_describe(&map.grid, text);
  tally(bench, name, results, known, dart_buffer_text(text));
  return DART_OK;
}

static dart_ret_t run_line(bench_t *bench, const char *line, char **names) {
  char name[128];
  char sizes[256];
  if (sscanf(line, "%127s %*s %*s %255s", name, sizes) != 2)
    return DART_FAIL(DART_ERR_INVAL, "too few columns: %s", line);
  bool is_wanted = !*names;
  for (; *names; names++)
    is_wanted |= strcmp(*names, name) == 0;
  if (!is_wanted)
    return DART_OK;
  const char *last = strrchr(line, '\t');
  map_nodes_t list = {0};
  dart_arena_t arena = {0};
  dart_buffer_t text = {0};
  dart_ret_t result = map_nodes_parse(&list, sizes);
  if (result == DART_OK)
    result = run_instance(bench, name, &list, last ? strtoll(last, NULL, 10) : 0, &arena, &text);
  free(list.node_of);
  dart_arena_release(&arena);
  dart_buffer_release(&text);
  return result;
}

static dart_ret_t run_table(bench_t *bench, dart_document_t *table, char **names) {
  char *line = NULL;
  DART_TRY(dart_document_next_line(table, &line));
  printf("%-28s %7s %7s %7s %7s %9s %7s %6s\n", "cut over the best known", "order", "Scotch",
         "METIS", "mapper", "its cut", "seconds", "/Scotch");
  while (dart_document_next_line(table, &line) == DART_OK && line)
    DART_TRY(run_line(bench, line, names));
  return bench->count > 0 ? DART_OK : DART_FAIL(DART_ERR_INVAL, "no such instance");
}

static bool report(const bench_t *bench) {
  const double mean = bench->sums[MAPPER] / bench->count;
  const double time_ratio = bench->time_ratios / bench->count;
  printf("%-28s", "mean");
  for (int m = 0; m < NUM_METHODS; m++)
    printf(" %7.4f", bench->sums[m] / bench->count);
  printf(" %24.1f\nworst %.4f, longest %.2f s, beaten on %d of %d\n", time_ratio, bench->worst,
         bench->longest, bench->num_beaten, bench->count);
  if (bench->effort == DART_MESH_EFFORT_MAX)
    return bench->num_beaten == 0 && mean <= 1.003 && bench->longest <= 10;
  return bench->num_beaten == 0 && mean <= 1.015 && bench->worst <= 1.05 && time_ratio <= 6;
}

int main(int argc, char **argv) {
  cli_start("bench_graph");
  const int is_max = argc > 1 && strcmp(argv[1], "--max") == 0;
  if (argc < 2 + is_max)
    return cli_finish(DART_FAIL(DART_ERR_INVAL, "usage: bench_graph [--max] FOLDER [NAME...]"));
  bench_t bench = {argv[1 + is_max],
                   .effort = is_max ? DART_MESH_EFFORT_MAX : DART_MESH_EFFORT_DEFAULT};
  char path[4096];
  snprintf(path, sizeof path, "%s/instances.tsv", bench.folder);
  dart_document_t table;
  dart_ret_t result = dart_document_load(&table, path);
  if (result == DART_OK)
    result = run_table(&bench, &table, argv + 2 + is_max);
  dart_document_release(&table);
  return result == DART_OK && !report(&bench) ? CLI_EXIT_FINDINGS : cli_finish(result);
}
