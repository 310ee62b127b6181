/*
 * bench_scale WHAT UNITS NODE-UNITS ORDER LAYOUTS [JOB-FILE [OPERATION]]
 * One measurement on one generated job. bench_scale.sh runs them all, and makes the tables.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <valgrind/callgrind.h>

#include "base/number.h"
#include "domain/build.h"
#include "scale.h"
#include "scale/heap.h"

static const char *wanted_operation = "";

void must(dart_ret_t result) {
  if (result == DART_OK)
    return;
  fprintf(stderr, "bench_scale: %s\n", dart_last_error());
  exit(2);
}

double seconds_now(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Nodes, then the bytes that are received, of the layouts, of the job, and of its tree. */
static void measure_sizes(const workload_t *workload) {
  const dart_members_t all = dart_members_all(workload->job->num_units);
  dart_job_t *job = NULL;
  dart_outline_t outline;
  heap_start();
  must(exchange_receive(&workload->wire, &job));
  const heap_use_t use = heap_use();
  must(dart_outline_init(&outline, job, &all, 0));
  printf("%d\t%zu\t%zu\t%lld\t%zu\n", job->num_nodes,
         exchange_bytes_received(&workload->exchange, &workload->wire),
         workload->exchange.layout_bytes, (long long)use.held_bytes, dart_tree_bytes(&outline));
  dart_outline_release(&outline);
  dart_job_destroy(job);
}

static double time_operation(const operation_t *operation, workload_t *workload) {
  must(operation->prepare(workload));
  heap_start();
  const double start = seconds_now();
  CALLGRIND_ZERO_STATS;
  must(operation->run(workload));
  CALLGRIND_DUMP_STATS_AT(operation->name);
  return seconds_now() - start;
}

/* Each one's name, peak bytes and seconds. Under callgrind, each also gets a profile. */
static void measure_operations(workload_t *workload) {
  CALLGRIND_START_INSTRUMENTATION;
  for (const operation_t *operation = operations; operation->name; operation++) {
    if (!strstr(operation->name, wanted_operation))
      continue;
    double seconds = time_operation(operation, workload);
    if (!RUNNING_ON_VALGRIND)
      seconds = fmin(seconds, time_operation(operation, workload));
    printf("%s\t%lld\t%.6f\n", operation->name, (long long)heap_use().peak_bytes, seconds);
  }
}

static dart_ret_t read_recipe(char *const *words, job_recipe_t *recipe) {
  DART_TRY(dart_parse_int(words[0], "UNITS", 1, DART_LIMIT_UNITS, &recipe->num_units));
  DART_TRY(dart_parse_int(words[1], "NODE-UNITS", 56, 128, &recipe->node_units));
  DART_TRY(dart_parse_int(words[3], "LAYOUTS", 1, MOST_LAYOUTS, &recipe->num_layouts));
  if (recipe->node_units != 56 && recipe->node_units != 128)
    return DART_FAIL(DART_ERR_INVAL, "a node has 56 or 128 units");
  for (recipe->order = 0; recipe->order < NUM_ORDERS; recipe->order++)
    if (strcmp(words[2], order_names[recipe->order]) == 0)
      return DART_OK;
  return DART_FAIL(DART_ERR_INVAL, "the orders are blocks, nodes, sockets and shuffled");
}

static dart_ret_t measure(const char *what, workload_t *workload) {
  if (strcmp(what, "sizes") == 0)
    measure_sizes(workload);
  else if (strcmp(what, "tree") == 0)
    measure_tree(workload);
  else if (strcmp(what, "sharing") == 0)
    measure_sharing(workload);
  else if (strcmp(what, "queries") == 0)
    measure_queries(workload);
  else if (strcmp(what, "operations") == 0 && workload->path)
    measure_operations(workload);
  else if (strcmp(what, "save") == 0 && workload->path)
    return dart_job_save(workload->job, workload->path);
  else
    return DART_FAIL(DART_ERR_INVAL, "WHAT is sizes, tree, sharing or queries, or with a job file "
                                     "operations or save");
  return DART_OK;
}

int main(int argc, char **argv) {
  if (argc < 6 || argc > 8)
    must(DART_FAIL(DART_ERR_INVAL,
                   "give WHAT UNITS NODE-UNITS ORDER LAYOUTS [JOB-FILE [OPERATION]]"));
  if (argc > 7)
    wanted_operation = argv[7];
  job_recipe_t recipe;
  workload_t workload;
  must(read_recipe(argv + 2, &recipe));
  must(workload_open(&workload, recipe, argv[6]));
  must(measure(argv[1], &workload));
  workload_close(&workload);
  return 0;
}
