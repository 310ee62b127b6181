/* The ways to split a host into ranks and threads, and which of them to try first. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json_write.h"
#include "launch/emit/columns.h"
#include "launch/emit/forms.h"
#include "launch/threads.h"

enum {
  SMALLEST_USEFUL_CACHE = 4 /* cores; smaller caches would give too few threads a rank */
};

/* What a rank's cores can have in common, from the nearest. */
static const struct {
  dart_object_t object;
  const char *title;
} levels[] = {{DART_OBJECT_CORE, "core"},
              {DART_OBJECT_L3CACHE, "L3 cache"},
              {DART_OBJECT_NUMA, "NUMA domain"},
              {DART_OBJECT_SOCKET, "socket"},
              {DART_OBJECT_NODE, "node"}};

enum {
  NUM_LEVELS = DART_COUNT_OF(levels),
  LEVEL_CACHE = 1,
  LEVEL_NUMA,
  LEVEL_SOCKET
};

typedef struct {
  int32_t ranks, threads, idle_cores;
  bool stays_in[NUM_LEVELS]; /* each rank is within one object */
  bool crosses[NUM_LEVELS];  /* some rank is not; neither holds if there is no such object */
  bool mixes_kinds;
} split_t;

typedef struct {
  split_t *splits; /* by rising threads */
  int32_t count, capacity, recommended;
} advice_t;

/* What --threads would do. */
static dart_ret_t measure_split(const dart_layout_t *layout, int32_t threads, split_t *split) {
  const dart_span_t host = {0, layout->num_cpus};
  int32_t ranks = 0;
  DART_TRY(dart_count_local_blocks(layout, host, threads, &ranks));
  *split = (split_t){
      .ranks = ranks, .threads = threads, .idle_cores = layout->num_cores - ranks * threads};
  dart_arena_t arena = {0};
  int32_t *cores = NULL;
  const dart_ret_t result = dart_make_blocks(layout, host, threads, ranks, &arena, &cores);
  for (int32_t i = 0; i < ranks * threads && result == DART_OK; i++) {
    const int32_t core = cores[i];
    const int32_t first = cores[i - i % threads];
    split->mixes_kinds |= layout->cores[core].kind != layout->cores[first].kind;
    for (int level = 0; level < NUM_LEVELS; level++)
      split->crosses[level] |= dart_object_of_core(layout, levels[level].object, core) !=
                               dart_object_of_core(layout, levels[level].object, first);
  }
  for (int level = 0; level < NUM_LEVELS; level++)
    split->stays_in[level] =
        !split->crosses[level] && dart_object_of_core(layout, levels[level].object, 0) >= 0;
  dart_arena_release(&arena);
  return result;
}

/* Adds the size of each run of cores that are alike at some level, and of one kind. */
static void collect_sizes(const dart_layout_t *layout, dart_cpuset_t *sizes) {
  for (int level = LEVEL_CACHE; level < NUM_LEVELS; level++) {
    for (int32_t core = 1, first = 0; core <= layout->num_cores; core++) {
      if (core == layout->num_cores || layout->cores[core].kind != layout->cores[first].kind ||
          dart_object_of_core(layout, levels[level].object, core) !=
              dart_object_of_core(layout, levels[level].object, first)) {
        dart_cpuset_add(sizes, core - first - 1);
        first = core;
      }
    }
  }
}

/*
 * The most threads that keep each rank to one memory, cache and kind of core. No core may stay
 * idle, or --check would find fault with the advice.
 */
static void recommend(advice_t *advice) {
  int32_t best_in_cache = 0;
  for (int32_t i = 0; i < advice->count; i++) {
    const split_t *split = &advice->splits[i];
    if (split->crosses[LEVEL_NUMA] || split->crosses[LEVEL_SOCKET] || split->mixes_kinds ||
        split->idle_cores > 0)
      continue;
    advice->recommended = i;
    if (!split->crosses[LEVEL_CACHE])
      best_in_cache = i;
  }
  if (advice->splits[best_in_cache].threads >= SMALLEST_USEFUL_CACHE)
    advice->recommended = best_in_cache;
}

/* A split fits if it uses every core, or most cores with ranks the size of some part of the host.
 */
static dart_ret_t advise(const dart_layout_t *layout, advice_t *advice) {
  dart_cpuset_t sizes = {0}; /* each less 1 */
  collect_sizes(layout, &sizes);
  for (int32_t threads = 1; threads <= layout->num_cores; threads++) {
    const bool is_part_size = dart_cpuset_has(&sizes, threads - 1);
    if (!is_part_size && layout->num_cores % threads != 0)
      continue;
    DART_TRY(DART_RESERVE(advice->splits, advice->capacity, advice->count + 1));
    split_t *split = &advice->splits[advice->count];
    DART_TRY(measure_split(layout, threads, split));
    advice->count +=
        split->idle_cores == 0 || (is_part_size && 4 * split->idle_cores <= layout->num_cores);
  }
  if (advice->count == 0)
    return DART_FAIL(DART_ERR_INVAL, "the topology has no core");
  recommend(advice);
  return DART_OK;
}

typedef dart_ret_t advice_writer_t(const dart_plan_topology_t *topology, int32_t num_hosts,
                                   const advice_t *advice, void *out);

static void append_locality(const split_t *split, dart_buffer_t *text) {
  const char *separator = "one ";
  for (int level = 0; level < NUM_LEVELS; level++) {
    const bool is_needless = levels[level].object == DART_OBJECT_NODE && *separator == ',';
    if (split->stays_in[level] && !is_needless) {
      dart_buffer_printf(text, "%s%s", separator, levels[level].title);
      separator = ", ";
    }
  }
}

static dart_ret_t write_table(const dart_plan_topology_t *topology, int32_t num_hosts,
                              const advice_t *advice, void *out) {
  dart_buffer_t *text = out;
  dart_buffer_printf(text, "%sRanks x threads for %d host%s like ", text->size > 0 ? "\n" : "",
                     num_hosts, num_hosts == 1 ? "" : "s");
  dart_emit_topology(topology, text);
  dart_buffer_append_text(text, "\n\n");
  dart_columns_t columns = dart_columns_start("SPLIT\tIDLE CORES\tEACH RANK STAYS WITHIN");
  for (const split_t *split = advice->splits; split < advice->splits + advice->count; split++) {
    dart_buffer_printf(dart_columns_cell(&columns), "%dx%d", split->ranks, split->threads);
    dart_buffer_append_int(dart_columns_cell(&columns), split->idle_cores);
    dart_buffer_t *cell = dart_columns_cell(&columns);
    append_locality(split, cell);
    if (split->mixes_kinds)
      dart_buffer_append_text(cell, " (but mixes fast and slow cores)");
  }
  DART_TRY(dart_columns_finish(&columns, text));
  const split_t *best = &advice->splits[advice->recommended];
  dart_buffer_printf(
      text, "\nRecommended: %dx%d, the fewest ranks that use every core and each stay within ",
      best->ranks, best->threads);
  append_locality(best, text);
  dart_buffer_printf(text, "%s.\nPlan it with --threads %d.\n",
                     topology->layout->num_kinds > 1 ? ", kind of core" : "", best->threads);
  return DART_OK;
}

static dart_ret_t write_json(const dart_plan_topology_t *topology, int32_t num_hosts,
                             const advice_t *advice, void *out) {
  json_t *splits = json_array();
  for (int32_t i = 0; i < advice->count; i++) {
    const split_t *split = &advice->splits[i];
    json_t *within = json_array();
    for (int level = 0; level < NUM_LEVELS; level++)
      if (split->stays_in[level])
        within = dart_json_push(within, json_string(dart_object_names[levels[level].object]));
    splits = dart_json_push(
        splits, json_pack("{si si si so sb sb}", "ranks", split->ranks, "threads", split->threads,
                          "idle_cores", split->idle_cores, "within", within, "mixes_core_kinds",
                          split->mixes_kinds, "recommended", i == advice->recommended));
  }
  dart_json_write(out, NULL,
                  json_pack("{so si si so}", "topology", dart_json_string(topology->source),
                            "num_hosts", num_hosts, "num_cores", topology->layout->num_cores,
                            "splits", splits));
  return DART_OK;
}

static dart_ret_t write_each(const dart_plan_t *plan, advice_writer_t *write, void *out) {
  for (int32_t i = 0; i < plan->num_topologies; i++) {
    if (!plan->topologies[i].layout)
      continue;
    int32_t num_hosts = 0;
    for (int32_t host = 0; host < plan->num_hosts; host++)
      num_hosts += plan->hosts[host].topology == i;
    advice_t advice = {0};
    dart_ret_t result = advise(plan->topologies[i].layout, &advice);
    if (result == DART_OK)
      result = write(&plan->topologies[i], num_hosts, &advice, out);
    free(advice.splits);
    DART_TRY(result);
  }
  return DART_OK;
}

static dart_ret_t suggest_json(const dart_plan_t *plan, dart_buffer_t *text) {
  dart_json_writer_t out = {.text = text};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out, json_pack("{ss si}", "format", "dart-suggestions", "version", 1));
  dart_json_open(&out, "topologies", '[');
  DART_TRY(write_each(plan, write_json, &out));
  dart_json_close(&out, ']');
  dart_json_close(&out, '}');
  return DART_OK;
}

dart_ret_t dart_plan_suggest(const dart_plan_t *plan, const char *form, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(plan);
  DART_REQUIRE(form);
  const bool is_json = strcmp(form, "json") == 0;
  if (!is_json && strcmp(form, "table") != 0)
    return DART_FAIL(DART_ERR_INVAL, "--suggest can --emit table or json, not '%.80s'", form);
  dart_buffer_t text = {0};
  const dart_ret_t result =
      is_json ? suggest_json(plan, &text) : write_each(plan, write_table, &text);
  return dart_buffer_hand_over(&text, result, text_out);
}
