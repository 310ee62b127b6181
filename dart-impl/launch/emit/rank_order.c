/*
 * Cray MPICH deals the ranks in this list to the tasks of a block distribution: first those of the
 * first node, in the order of that node's tasks.
 */
#include "launch/order.h"

#include "base/array.h"

dart_ret_t dart_emit_rank_order(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_keyed_t *ranks = NULL;
  DART_TRY(DART_ARENA_ALLOC(&emission->arena, ranks, plan->num_ranks));
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    const int32_t count = plan->hosts[host].num_ranks;
    for (int32_t i = 0; i < count; i++) {
      const int32_t rank = dart_plan_ranks(plan, host)[i];
      ranks[i] =
          (dart_keyed_t){plan->order.binding_of_rank ? plan->order.binding_of_rank[rank] : i, rank};
    }
    dart_keyed_sort(ranks, count);
    for (int32_t i = 0; i < count; i++)
      dart_buffer_printf(&emission->text, "%d%c", ranks[i].index, i + 1 < count ? ',' : '\n');
  }
  dart_buffer_append_text(
      &emission->notes,
      "save this as MPICH_RANK_ORDER, set MPICH_RANK_REORDER_METHOD=3, and launch "
      "in blocks, with as many ranks on each node as its line has\n");
  return DART_OK;
}
