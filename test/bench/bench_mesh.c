/*
 * The mapper beside Scotch and geometric methods, on tables of instances such as those in
 * test/map/meshes.
 *
 *   bench_mesh [--max] [--no-scotch] TABLE...
 *
 * The cost is the cut, or the hops if the instance has a network. It is measured against the best
 * known hops if the table has them, and else against the lower bound. A '!' marks a rival's
 * cost that is below the mapper's.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/document.h"
#include "dart-nodemap/map_lists.h"
#include "map/mesh/map.h"
#include "mesh_geometric.h"
#include "mesh_scotch.h"

enum {
  MAX_COLUMNS = 32,
  LARGE = 10000 /* ranks */
};

typedef struct {
  char *names[MAX_COLUMNS], *values[MAX_COLUMNS];
} row_t;

typedef struct {
  map_list_t dims, periods, weights;
  map_nodes_t nodes;
  dart_network_t *network;
  int32_t *rank_at;
  dart_arena_t arena;
} instance_t;

typedef struct {
  int count, num_better; /* than the mapper */
  double ratios;
} rival_t;

typedef struct {
  int count;
  double ratios, in_order_ratios, worst_ratio, least_speedup, most_seconds;
  rival_t geometric, scotch;
} summary_t;

static dart_mesh_effort_t effort = DART_MESH_EFFORT_DEFAULT;
static bool with_scotch = true;

static void split(char *line, char **fields) {
  for (int i = 0; i < MAX_COLUMNS; i++)
    fields[i] = strsep(&line, "\t");
}

static const char *field(const row_t *row, const char *name, const char *otherwise) {
  for (int i = 0; i < MAX_COLUMNS && row->names[i] && row->values[i]; i++)
    if (strcmp(row->names[i], name) == 0)
      return row->values[i];
  return otherwise;
}

static dart_ret_t read_list(const row_t *row, const char *name, int num_dims, map_list_t *list) {
  DART_TRY(map_list_parse(list, field(row, name, "1"), name, 0, INT32_MAX));
  return num_dims > 0 ? map_list_fit(list, name, num_dims) : DART_OK;
}

static dart_ret_t read_instance(const row_t *row, instance_t *instance) {
  DART_TRY(read_list(row, "dims", 0, &instance->dims));
  DART_TRY(read_list(row, "periodic", instance->dims.count, &instance->periods));
  DART_TRY(read_list(row, "weights", instance->dims.count, &instance->weights));
  if (field(row, "net_dims", NULL)) {
    char shape[128];
    snprintf(shape, sizeof shape, "%s:%s", *field(row, "net_wrap", "1") == '1' ? "torus" : "mesh",
             field(row, "net_dims", ""));
    DART_TRY(dart_network_from_shape(shape, &instance->network));
  }
  if (!instance->network || field(row, "node_sizes", NULL))
    return map_nodes_parse(&instance->nodes, field(row, "node_sizes", ""));
  return map_nodes_add(&instance->nodes, instance->network->num_hosts,
                       strtol(field(row, "ranks_per_node", "1"), NULL, 10));
}

static dart_ret_t ask_scotch(instance_t *instance, const dart_lattice_t *lattice,
                             dart_mesh_cost_t *cost, double *seconds) {
  const int32_t count = instance->nodes.num_nodes;
  dart_map_nodes_t nodes = {.count = count,
                            .network = instance->network,
                            .sizes = DART_ARENA_NEW(&instance->arena, int32_t, count),
                            .hosts = DART_ARENA_NEW(&instance->arena, int32_t, count)};
  if (!nodes.sizes || !nodes.hosts)
    return DART_ERR_NOMEM;
  for (int32_t r = 0; r < lattice->num_cells; r++)
    nodes.sizes[instance->nodes.node_of[r]]++;
  for (int32_t n = 0; n < count; n++)
    nodes.hosts[n] = n;
  DART_TRY(dart_map_nodes_locate(&nodes, &instance->arena));
  return scotch_map(lattice, &nodes, cost, seconds);
}

static double main_cost(const instance_t *instance, const dart_mesh_cost_t *cost) {
  return (double)(instance->network ? cost->hops : cost->cut);
}

static void note_rival(rival_t *rival, double its_cost, double our_cost, double reference) {
  printf(" %9.0f%c", its_cost, its_cost < our_cost ? '!' : ' ');
  rival->count++;
  rival->num_better += its_cost < our_cost;
  rival->ratios += its_cost / fmax(reference, 1);
}

static dart_ret_t measure(const row_t *row, instance_t *instance, summary_t *summary) {
  DART_TRY(read_instance(row, instance));
  const dart_mesh_t mesh = {instance->dims.count, instance->dims.at, instance->periods.at,
                            instance->weights.at};
  const dart_map_ranks_t ranks = {instance->nodes.num_ranks, instance->nodes.node_of, NULL,
                                  instance->network};
  instance->rank_at = DART_ARENA_NEW(&instance->arena, int32_t, ranks.count);
  if (!instance->rank_at)
    return DART_ERR_NOMEM;

  /* Scotch gets the fastest of several calls, so the mapper does too where the two are timed. */
  const bool is_timed = with_scotch && ranks.count >= LARGE && effort == DART_MESH_EFFORT_DEFAULT;
  dart_mesh_report_t report;
  double seconds = INFINITY;
  for (int call = 0; call < (is_timed ? 4 : 1); call++) {
    const double start = bench_seconds();
    DART_TRY(dart_mesh_map_ranks(&ranks, &mesh, effort, instance->rank_at, &report));
    seconds = fmin(seconds, bench_seconds() - start);
  }
  const double cost = main_cost(instance, &report.cost);
  const char *best_known = field(row, "best_known_hops", NULL);
  const double reference = best_known ? strtod(best_known, NULL) : (double)report.lower_bound;
  const double ratio = cost / fmax(reference, 1);
  printf("%-22s %8d %9.0f %9.0f %9.0f %6.3f %8.1f", field(row, "name", field(row, "dims", "")),
         ranks.count, main_cost(instance, &report.rank_order), reference, cost, ratio,
         1e3 * seconds);
  summary->count++;
  summary->ratios += ratio;
  summary->in_order_ratios += main_cost(instance, &report.rank_order) / fmax(reference, 1);
  summary->worst_ratio = fmax(summary->worst_ratio, ratio);
  summary->most_seconds = fmax(summary->most_seconds, seconds);

  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, &mesh));
  if (instance->network) {
    printf(" %9s ", "-");
  } else {
    int64_t cut = 0;
    DART_TRY(geometric_cut(&lattice, ranks.node_of, &cut));
    const double recorded = strtod(field(row, "best_geometric_cut", "inf"), NULL);
    note_rival(&summary->geometric, fmin((double)cut, recorded), cost, reference);
  }
  if (with_scotch) {
    dart_mesh_cost_t scotch = {0};
    double scotch_seconds = 0;
    DART_TRY(ask_scotch(instance, &lattice, &scotch, &scotch_seconds));
    note_rival(&summary->scotch, main_cost(instance, &scotch), cost, reference);
    printf(" %9.1f", 1e3 * scotch_seconds);
    if (is_timed)
      summary->least_speedup = fmin(summary->least_speedup, scotch_seconds / seconds);
  }
  putchar('\n');
  fflush(stdout);
  return DART_OK;
}

static void print_rival(const char *name, const rival_t *rival) {
  if (rival->count > 0)
    printf("%s: mean ratio %.4f, better on %d\n", name, rival->ratios / rival->count,
           rival->num_better);
}

static void print_summary(const summary_t *summary) {
  printf("%d instances: mean ratio %.4f, worst %.3f, slowest %.0f ms\n", summary->count,
         summary->ratios / summary->count, summary->worst_ratio, 1e3 * summary->most_seconds);
  printf("Rank order: mean ratio %.4f\n", summary->in_order_ratios / summary->count);
  print_rival("Geometric", &summary->geometric);
  print_rival("Scotch", &summary->scotch);
  if (isfinite(summary->least_speedup))
    printf("From %d ranks up: at least %.1f times as fast as Scotch\n", LARGE,
           summary->least_speedup);
}

static dart_ret_t run_table(dart_document_t *table) {
  printf("%s\n%-22s %8s %9s %9s %9s %6s %8s %9s%s\n", table->name, "instance", "ranks", "in order",
         "reference", "mapped", "ratio", "ms", "geometric",
         with_scotch ? "     Scotch  Scotch ms" : "");
  summary_t summary = {.least_speedup = INFINITY};
  row_t row = {0};
  char *line = NULL;
  DART_TRY(dart_document_next_line(table, &line));
  split(line, row.names);
  for (;;) {
    DART_TRY(dart_document_next_line(table, &line));
    if (!line)
      break;
    split(line, row.values);
    instance_t instance = {0};
    const dart_ret_t result = measure(&row, &instance, &summary);
    free(instance.nodes.node_of);
    dart_network_destroy(instance.network);
    dart_arena_release(&instance.arena);
    if (result != DART_OK)
      return DART_FAIL_AT_LINE(result, table);
  }
  print_summary(&summary);
  return DART_OK;
}

int main(int argc, char **argv) {
  dart_ret_t result =
      argc > 1 ? DART_OK : DART_FAIL(DART_ERR_INVAL, "usage: [--max] [--no-scotch] TABLE...");
  for (int i = 1; result == DART_OK && i < argc; i++) {
    dart_document_t table = {0};
    if (strcmp(argv[i], "--max") == 0)
      effort = DART_MESH_EFFORT_MAX;
    else if (strcmp(argv[i], "--no-scotch") == 0)
      with_scotch = false;
    else if ((result = dart_document_load(&table, argv[i])) == DART_OK)
      result = run_table(&table);
    dart_document_release(&table);
  }
  if (result != DART_OK)
    fprintf(stderr, "bench_mesh: %s\n", dart_last_error());
  return result != DART_OK;
}
