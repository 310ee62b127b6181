/* The ways to split a host into ranks and threads, and which of them to try first. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/json_write.h"
#include "base/text.h"
#include "job/host_class.h"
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
  bool is_limited; /* to fewer ranks than --threads alone would start */
  bool has_own_gpus;
  int widened; /* the level whose objects each hold one rank, and its idle core; otherwise 0 */
} split_t;

typedef struct {
  split_t *splits; /* by rising threads */
  int32_t count, capacity, recommended;
} advice_t;

/* Whether each object of the level has one rank, and no more than one core besides. */
static bool fills_each(const dart_layout_t *layout, const split_t *split, int level) {
  int32_t num_objects = 0;
  for (int32_t core = 1, first = 0; core <= layout->num_cores; core++) {
    if (core < layout->num_cores && dart_object_of_core(layout, levels[level].object, core) ==
                                        dart_object_of_core(layout, levels[level].object, first))
      continue;
    if (core - first < split->threads || core - first > split->threads + 1)
      return false;
    num_objects++;
    first = core;
  }
  return split->stays_in[level] && num_objects == split->ranks;
}

/* What --threads would do, with at most `most` ranks. */
static dart_ret_t measure_split(const dart_layout_t *layout, int32_t threads, int32_t most,
                                split_t *split) {
  const dart_span_t host = {0, layout->num_cpus};
  int32_t fitting = 0;
  DART_TRY(dart_count_local_blocks(layout, host, threads, &fitting));
  const int32_t ranks = DART_MIN(fitting, most);
  *split = (split_t){.ranks = ranks,
                     .threads = threads,
                     .idle_cores = layout->num_cores - ranks * threads,
                     .is_limited = ranks < fitting};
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
  for (int level = LEVEL_CACHE; level <= LEVEL_NUMA; level++)
    if (split->idle_cores > 0 && layout->num_kinds == 1 && fills_each(layout, split, level))
      split->widened = level;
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
 * A rank for each GPU, or else the most threads that keep each rank to one memory, cache and kind
 * of core. No core may then stay outside the masks, or --check would find fault with the advice.
 */
static void recommend(advice_t *advice) {
  int32_t best_in_cache = 0;
  for (int32_t i = 0; i < advice->count; i++) {
    const split_t *split = &advice->splits[i];
    if (split->crosses[LEVEL_NUMA] || split->crosses[LEVEL_SOCKET] || split->mixes_kinds ||
        (split->idle_cores > 0 && !split->widened))
      continue;
    advice->recommended = i;
    if (!split->crosses[LEVEL_CACHE])
      best_in_cache = i;
  }
  if (advice->splits[best_in_cache].threads >= SMALLEST_USEFUL_CACHE)
    advice->recommended = best_in_cache;
  for (int32_t i = 0; i < advice->count; i++)
    if (advice->splits[i].has_own_gpus)
      advice->recommended = i;
}

/* The cores that each GPU can have in its own socket, or 0 with fewer GPUs than sockets. */
static int32_t count_cores_for_gpu(const dart_layout_t *layout, int32_t num_gpus) {
  if (num_gpus == 0 || num_gpus < layout->num_packages)
    return 0;
  int32_t fewest = layout->num_cores / num_gpus;
  for (int32_t package = 0; package < layout->num_packages; package++) {
    const int32_t gpus = dart_layout_count_gpus(layout, package);
    int32_t cores = 0;
    for (int32_t core = 0; core < layout->num_cores; core++)
      cores += layout->cores[core].package == package;
    fewest = gpus > 0 ? DART_MIN(fewest, cores / gpus) : fewest;
  }
  return fewest;
}

/* Adds the split with a rank for each GPU, or marks it if it is the last one. */
static dart_ret_t add_gpu_split(const dart_layout_t *layout, int32_t threads, int32_t num_gpus,
                                advice_t *advice) {
  split_t split;
  DART_TRY(measure_split(layout, threads, num_gpus, &split));
  if (split.ranks < num_gpus || split.mixes_kinds || split.crosses[LEVEL_SOCKET])
    return DART_OK;
  const split_t *last = advice->count > 0 ? &advice->splits[advice->count - 1] : NULL;
  advice->count -= last && last->threads == threads && last->ranks == num_gpus;
  DART_TRY(DART_RESERVE(advice->splits, advice->capacity, advice->count + 1));
  split.has_own_gpus = true;
  advice->splits[advice->count++] = split;
  return DART_OK;
}

/* A split fits if it uses every core, or most cores with ranks the size of some part of the host.
 */
static dart_ret_t advise(const dart_layout_t *layout, advice_t *advice) {
  dart_cpuset_t sizes = {0}; /* each less 1 */
  collect_sizes(layout, &sizes);
  const int32_t num_gpus = dart_layout_count_gpus(layout, -1);
  const int32_t for_gpu = count_cores_for_gpu(layout, num_gpus);
  for (int32_t threads = 1; threads <= layout->num_cores; threads++) {
    const bool is_part_size = dart_cpuset_has(&sizes, threads - 1);
    if (is_part_size || layout->num_cores % threads == 0) {
      DART_TRY(DART_RESERVE(advice->splits, advice->capacity, advice->count + 1));
      split_t *split = &advice->splits[advice->count];
      DART_TRY(measure_split(layout, threads, INT32_MAX, split));
      advice->count += split->idle_cores == 0 || split->widened ||
                       (is_part_size && 4 * split->idle_cores <= layout->num_cores);
    }
    if (threads == for_gpu)
      DART_TRY(add_gpu_split(layout, threads, num_gpus, advice));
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

static void append_flags(const split_t *split, int32_t num_hosts, dart_buffer_t *text) {
  dart_buffer_printf(text, "--threads %d", split->threads);
  if (split->is_limited)
    dart_buffer_printf(text, " -n %lld", (long long)split->ranks * num_hosts);
  if (split->widened)
    dart_buffer_printf(text, " --bind-to %s", dart_object_names[levels[split->widened].object]);
}

static dart_ret_t write_table(const dart_plan_topology_t *topology, int32_t num_hosts,
                              const advice_t *advice, void *out) {
  dart_buffer_t *text = out;
  dart_buffer_printf(text, "%sRanks x threads for %d host%s like ", text->size > 0 ? "\n" : "",
                     num_hosts, num_hosts == 1 ? "" : "s");
  dart_emit_topology(topology, text);
  dart_buffer_append_text(text, "\n\n");
  dart_columns_t columns = dart_columns_start("SPLIT\tIDLE CORES\tEACH RANK STAYS WITHIN");
  DART_EACH(const split_t, split, advice->splits, advice->count) {
    dart_buffer_printf(dart_columns_cell(&columns), "%dx%d", split->ranks, split->threads);
    dart_buffer_append_int(dart_columns_cell(&columns), split->idle_cores);
    dart_buffer_t *cell = dart_columns_cell(&columns);
    append_locality(split, cell);
    if (split->mixes_kinds)
      dart_buffer_append_text(cell, " (but mixes fast and slow cores)");
  }
  DART_TRY(dart_columns_finish(&columns, text));
  const split_t *best = &advice->splits[advice->recommended];
  dart_buffer_printf(text, "\nRecommended: %dx%d, ", best->ranks, best->threads);
  if (best->has_own_gpus) {
    dart_buffer_append_text(text, "a rank for each GPU");
  } else if (best->widened) {
    dart_buffer_printf(text, "a rank for each %s, though those differ by a core",
                       levels[best->widened].title);
  } else {
    dart_buffer_append_text(text, "the fewest ranks that use every core and each stay within ");
    append_locality(best, text);
    dart_buffer_append_text(text, topology->layout->num_kinds > 1 ? ", kind of core" : "");
  }
  dart_buffer_append_text(text, ".\nPlan it with ");
  append_flags(best, num_hosts, text);
  if (best->idle_cores > 0 && !best->widened)
    dart_buffer_printf(text, ". That leaves %d core%s idle, so give --check --ignore idle-cores",
                       best->idle_cores, dart_plural(best->idle_cores));
  dart_buffer_append_text(text, ".\n");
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
    dart_buffer_t flags = {0};
    append_flags(split, num_hosts, &flags);
    splits = dart_json_push(
        splits, json_pack("{si si si so sb sb so}", "ranks", split->ranks, "threads",
                          split->threads, "idle_cores", split->idle_cores, "within", within,
                          "mixes_core_kinds", split->mixes_kinds, "recommended",
                          i == advice->recommended, "flags", dart_json_take_text(&flags)));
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
