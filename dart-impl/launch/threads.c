#include "launch/threads.h"

#include <stdlib.h>

#include "base/array.h"
#include "bind/divide.h"

static dart_ret_t list_pus(const dart_layout_t *layout, dart_span_t span, dart_pus_t *pus) {
  dart_cpuset_t cpus = {0};
  dart_span_add_to(layout, span, &cpus);
  DART_TRY(dart_pus_add(pus, layout, 0, &cpus));
  dart_pus_sort_for_division(pus->at, pus->count);
  return DART_OK;
}

dart_ret_t dart_count_local_blocks(const dart_layout_t *layout, dart_span_t span, int32_t size,
                                   int32_t *count) {
  dart_pus_t pus = {0};
  const dart_ret_t result = list_pus(layout, span, &pus);
  if (result == DART_OK)
    dart_pack_blocks(pus.at, pus.count,
                     &(dart_blocks_t){INT32_MAX, NULL, size, true, DART_BORDER_CORE}, count);
  free(pus.at);
  return result;
}

dart_ret_t dart_make_blocks(const dart_layout_t *layout, dart_span_t span, int32_t size,
                            int32_t count, dart_arena_t *arena, int32_t **cores) {
  dart_pus_t pus = {0};
  dart_piece_t *pieces = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, pieces, count));
  DART_TRY(DART_ARENA_ALLOC(arena, *cores, (int64_t)count * size));
  dart_division_t division = {count, .cores = size};
  DART_TRY(dart_division_add_gpus(&division, layout, NULL, arena));
  dart_ret_t result = list_pus(layout, span, &pus);
  if (result == DART_OK && count > 0)
    result = dart_divide(pus.at, pus.count, &division, pieces);
  for (int32_t block = 0, done = 0; block < count && result == DART_OK; block++)
    for (int32_t at = pieces[block].first, end = at + pieces[block].count; at < end;
         at = dart_pus_run_end(pus.at, end, at, DART_BORDER_CORE))
      (*cores)[done++] = dart_layout_core_of(layout, pus.at[at].within[DART_BORDER_CPU]);
  free(pus.at);
  return result;
}

typedef struct {
  dart_bind_order_t *order;
  int32_t size; /* of a block: the threads, unless the host has fewer cores */
  dart_objects_t objects;
  const int32_t **blocks; /* the cores of each rank, in the order of mapping */
  int32_t num_chosen;
} chooser_t;

/* Gives `count` more ranks a block in the span. If it has too few, adjacent ranks share one. */
static dart_ret_t choose_in(chooser_t *chooser, dart_span_t span, int32_t count) {
  const int32_t num_blocks =
      DART_MIN(count, dart_span_count_cores(chooser->order->layout, span) / chooser->size);
  int32_t *cores = NULL;
  DART_TRY(dart_make_blocks(chooser->order->layout, span, chooser->size, num_blocks,
                            &chooser->order->scratch, &cores));
  for (int32_t block = 0; block < num_blocks; block++)
    for (int32_t rank = block; rank < count; rank += num_blocks)
      chooser->blocks[chooser->num_chosen++] = cores + (int64_t)block * chooser->size;
  return DART_OK;
}

/* Goes round the objects, and each takes the next block that starts in it. */
static dart_ret_t choose_round_robin(chooser_t *chooser) {
  const dart_layout_t *layout = chooser->order->layout;
  const dart_span_t host = {0, layout->num_cpus};
  const int32_t num_ranks = chooser->order->num_ranks;
  int32_t num_blocks = 0;
  DART_TRY(dart_count_local_blocks(layout, host, chooser->size, &num_blocks));
  num_blocks = DART_MAX(num_blocks, DART_MIN(num_ranks, layout->num_cores / chooser->size));
  int32_t *cores = NULL;
  DART_TRY(dart_make_blocks(chooser->order->layout, host, chooser->size, num_blocks,
                            &chooser->order->scratch, &cores));
  int32_t *cursors = NULL;
  DART_TRY(DART_ARENA_ALLOC(&chooser->order->scratch, cursors, chooser->objects.count));
  for (int32_t before = -1; before < chooser->num_chosen;) {
    before = chooser->num_chosen;
    for (int32_t object = 0; object < chooser->objects.count; object++)
      while (chooser->num_chosen < num_ranks && cursors[object] < num_blocks) {
        const int32_t *block = cores + (int64_t)cursors[object]++ * chooser->size;
        if (dart_spans_meet(dart_span_of_core(layout, *block), chooser->objects.at[object])) {
          chooser->blocks[chooser->num_chosen++] = block;
          break;
        }
      }
  }
  return DART_OK;
}

static dart_ret_t choose_per_object(chooser_t *chooser) {
  dart_bind_order_t *order = chooser->order;
  const dart_rule_t rule = order->rules.mapping;
  for (int32_t object = 0; object < chooser->objects.count; object++) {
    const dart_span_t span = chooser->objects.at[object];
    const int32_t fitting = dart_span_count_cores(order->layout, span) / chooser->size;
    const int32_t count = DART_MIN(rule.count, order->num_ranks - chooser->num_chosen);
    if (count > fitting && (fitting == 0 || !order->rules.may_oversubscribe))
      return DART_FAIL(
          DART_ERR_INVAL,
          "a %s holds %d ranks of %d threads, not %d; lower --threads or the N of ppr:N",
          dart_object_names[rule.object], fitting, order->threads, count);
    DART_TRY(choose_in(chooser, span, count));
  }
  return DART_OK;
}

static dart_ret_t choose_blocks(chooser_t *chooser) {
  dart_bind_order_t *order = chooser->order;
  const dart_rule_t rule = order->rules.mapping;
  const int32_t num_fitting = order->layout->num_cores / order->threads;
  if (order->num_ranks > num_fitting && !order->rules.may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d cores hold %d ranks of %d threads, not %d; lower --threads or the ranks a "
                     "host, or pass --oversubscribe",
                     order->layout->num_cores, num_fitting, order->threads, order->num_ranks);
  if ((rule.way == DART_WAY_PPR || rule.way == DART_WAY_OBJECT) && rule.object > DART_OBJECT_CORE &&
      rule.object < DART_OBJECT_NODE) {
    DART_TRY(dart_objects_list(order->layout, rule.object, DART_NUMA_NEAREST, "--map-by",
                               &order->scratch, &chooser->objects));
    DART_TRY(rule.way == DART_WAY_PPR ? choose_per_object(chooser) : choose_round_robin(chooser));
  }
  return choose_in(chooser, (dart_span_t){0, order->layout->num_cpus},
                   order->num_ranks - chooser->num_chosen);
}

/* --bind-to hwthread takes each core's first thread. A larger object widens the block. */
static void add_core(const chooser_t *chooser, const dart_objects_t *wider, int32_t core,
                     dart_cpuset_t *cpus) {
  const dart_layout_t *layout = chooser->order->layout;
  const dart_rule_t rule = chooser->order->rules.binding;
  dart_span_t span = dart_span_of_core(layout, core);
  if (rule.way == DART_WAY_OBJECT && rule.object == DART_OBJECT_HWTHREAD)
    span.end = span.first + 1;
  if (dart_cpuset_has(cpus, layout->cpus[span.first].os_index))
    return;
  dart_span_add_to(layout, span, cpus);
  for (int32_t object = 0; object < wider->count; object++)
    if (dart_spans_meet(span, wider->at[object]))
      dart_span_add_to(layout, wider->at[object], cpus);
}

dart_ret_t dart_bind_threads(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  chooser_t chooser = {order, .size = DART_MIN(order->threads, order->layout->num_cores)};
  dart_objects_t wider = {0};
  chooser.blocks = DART_ARENA_NEW(&order->scratch, const int32_t *, order->num_ranks);
  dart_span_t *locales = DART_ARENA_NEW(&order->scratch, dart_span_t, order->num_ranks);
  int32_t *sequence = DART_ARENA_NEW(&order->scratch, int32_t, order->num_ranks);
  if (!chooser.blocks || !locales || !sequence)
    return DART_ERR_NOMEM;
  DART_TRY(choose_blocks(&chooser));
  for (int32_t rank = 0; rank < order->num_ranks; rank++)
    locales[rank] = dart_span_of_core(order->layout, *chooser.blocks[rank]);
  DART_TRY(dart_order_rank(order, locales, sequence));

  const dart_rule_t rule = order->rules.binding;
  if (rule.way == DART_WAY_OBJECT && rule.object > DART_OBJECT_CORE)
    DART_TRY(dart_objects_list(order->layout, rule.object, DART_NUMA_NEAREST, "--bind-to",
                               &order->scratch, &wider));
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    dart_cpuset_clear(&cpus);
    for (int32_t i = 0; i < chooser.size; i++)
      add_core(&chooser, &wider, chooser.blocks[sequence[rank]][i], &cpus);
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}
