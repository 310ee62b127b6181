/* --threads T: each rank gets a block of T cores. */
#include <stdlib.h>

#include "base/array.h"
#include "launch/binding.h"
#include "launch/packing.h"

typedef struct {
  const dart_bind_order_t *order;
  int32_t size; /* of a block: the threads, unless the host has fewer cores */
  dart_objects_t objects;
  const int32_t **blocks; /* one a rank, in the order of mapping */
  int32_t num_chosen;
  dart_arena_t arena;
} chooser_t;

/* The packing lasts as long as the chooser. */
static dart_ret_t pack(chooser_t *chooser, dart_span_t span, dart_packing_t *packing) {
  dart_ret_t result = dart_packing_make(chooser->order->layout, span, chooser->size, packing);
  int32_t *cores = packing->cores;
  packing->cores = NULL;
  if (result == DART_OK)
    packing->cores = dart_arena_copy(&chooser->arena, cores,
                                     (int64_t)packing->num_blocks * packing->size, sizeof *cores);
  free(cores);
  return packing->cores ? DART_OK : DART_ERR_NOMEM;
}

static const int32_t *block_of(const dart_packing_t *packing, int32_t block) {
  return packing->cores + (int64_t)block * packing->size;
}

static void choose(chooser_t *chooser, const dart_packing_t *packing, int32_t block) {
  if (chooser->num_chosen < chooser->order->num_ranks)
    chooser->blocks[chooser->num_chosen++] = block_of(packing, block);
}

static int compare_blocks(const void *a, const void *b) {
  return DART_COMPARE(**(const int32_t *const *)a, **(const int32_t *const *)b);
}

/* Takes the best `count` blocks, in the order of their cores. Past the last, cores are shared. */
static void choose_in_order(chooser_t *chooser, const dart_packing_t *packing, int32_t count) {
  const int32_t start = chooser->num_chosen;
  for (int32_t i = 0; i < count; i++)
    choose(chooser, packing, i % packing->num_blocks);
  qsort(chooser->blocks + start, (size_t)(chooser->num_chosen - start), sizeof *chooser->blocks,
        compare_blocks);
}

/* Goes round the objects, and each takes the next of the blocks from `first` that start in it. */
static dart_ret_t choose_round_robin(chooser_t *chooser, const dart_packing_t *packing,
                                     int32_t first, int32_t end) {
  int32_t *cursors = DART_ARENA_NEW(&chooser->arena, int32_t, chooser->objects.count);
  if (!cursors)
    return DART_ERR_NOMEM;
  for (int32_t before = -1; before < chooser->num_chosen;) {
    before = chooser->num_chosen;
    for (int32_t object = 0; object < chooser->objects.count; object++) {
      for (bool has_found = false; !has_found && first + cursors[object] < end;) {
        const int32_t block = first + cursors[object]++;
        has_found =
            dart_spans_meet(dart_span_of_core(chooser->order->layout, *block_of(packing, block)),
                            chooser->objects.at[object]);
        if (has_found)
          choose(chooser, packing, block);
      }
    }
  }
  return DART_OK;
}

static dart_ret_t choose_per_object(chooser_t *chooser) {
  const dart_rule_t rule = chooser->order->rules->mapping;
  for (int32_t object = 0; object < chooser->objects.count; object++) {
    dart_packing_t packing;
    DART_TRY(pack(chooser, chooser->objects.at[object], &packing));
    const int32_t count = DART_MIN(rule.count, chooser->order->num_ranks - chooser->num_chosen);
    if (count > packing.num_blocks &&
        (packing.num_blocks == 0 || !chooser->order->rules->may_oversubscribe))
      return DART_FAIL(
          DART_ERR_INVAL,
          "a %s holds %d ranks of %d threads, not %d; lower --threads or the N of ppr:N",
          dart_object_names[rule.object], packing.num_blocks, chooser->order->threads, count);
    choose_in_order(chooser, &packing, count);
  }
  return DART_OK;
}

static dart_ret_t choose_blocks(chooser_t *chooser) {
  const dart_bind_order_t *order = chooser->order;
  const dart_rule_t rule = order->rules->mapping;
  const int32_t num_fitting = order->layout->num_cores / order->threads;
  if (order->num_ranks > num_fitting && !order->rules->may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d cores hold %d ranks of %d threads, not %d; lower --threads or the ranks a "
                     "host, or pass --oversubscribe",
                     order->layout->num_cores, num_fitting, order->threads, order->num_ranks);
  const bool has_object = (rule.way == DART_WAY_PPR || rule.way == DART_WAY_OBJECT) &&
                          rule.object > DART_OBJECT_CORE && rule.object < DART_OBJECT_NODE;
  if (has_object)
    DART_TRY(dart_objects_of_cores(order->layout, rule.object, "--map-by", &chooser->objects));
  if (has_object && rule.way == DART_WAY_PPR)
    DART_TRY(choose_per_object(chooser));

  dart_packing_t packing;
  DART_TRY(pack(chooser, (dart_span_t){0, order->layout->num_cpus}, &packing));
  if (has_object && rule.way == DART_WAY_OBJECT) {
    DART_TRY(choose_round_robin(chooser, &packing, 0, packing.num_sound));
    DART_TRY(choose_round_robin(chooser, &packing, packing.num_sound, packing.num_blocks));
  }
  choose_in_order(chooser, &packing, order->num_ranks - chooser->num_chosen);
  return DART_OK;
}

/* A binding to less than a core takes each core's first thread; one to more widens the block. */
static void add_core(const chooser_t *chooser, const dart_objects_t *wider, int32_t core,
                     dart_cpuset_t *cpus) {
  const dart_layout_t *layout = chooser->order->layout;
  const dart_rule_t rule = chooser->order->rules->binding;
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

static dart_ret_t binding(chooser_t *chooser, dart_objects_t *wider,
                          dart_host_bindings_t *bindings) {
  const dart_bind_order_t *order = chooser->order;
  chooser->blocks = DART_ARENA_NEW(&chooser->arena, const int32_t *, order->num_ranks);
  dart_span_t *locales = DART_ARENA_NEW(&chooser->arena, dart_span_t, order->num_ranks);
  int32_t *sequence = DART_ARENA_NEW(&chooser->arena, int32_t, order->num_ranks);
  if (!chooser->blocks || !locales || !sequence)
    return DART_ERR_NOMEM;
  DART_TRY(choose_blocks(chooser));
  for (int32_t rank = 0; rank < order->num_ranks; rank++)
    locales[rank] = dart_span_of_core(order->layout, *chooser->blocks[rank]);
  DART_TRY(dart_order_rank(order, locales, sequence));

  const dart_rule_t rule = order->rules->binding;
  if (rule.way == DART_WAY_OBJECT && rule.object > DART_OBJECT_CORE)
    DART_TRY(dart_objects_of_cores(order->layout, rule.object, "--bind-to", wider));
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    dart_cpuset_clear(&cpus);
    for (int32_t i = 0; i < chooser->size; i++)
      add_core(chooser, wider, chooser->blocks[sequence[rank]][i], &cpus);
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}

dart_ret_t dart_order_bind_threads(const dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  chooser_t chooser = {order, .size = DART_MIN(order->threads, order->layout->num_cores)};
  dart_objects_t wider = {0};
  const dart_ret_t result = binding(&chooser, &wider, bindings);
  free(wider.at);
  free(chooser.objects.at);
  dart_arena_release(&chooser.arena);
  return result;
}
