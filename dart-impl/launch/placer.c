/* The parts that mappings are made of, and the steps around a launcher's mapping. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "launch/mapping.h"

void dart_placer_add_turn(dart_placer_t *placer, int32_t host, int32_t block, int32_t left) {
  if (block > 0 && left > 0)
    placer->turns[placer->num_turns++] = (dart_turn_t){host, block, left};
}

void dart_placer_deal(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  while (placer->num_turns > 0 && placer->num_placed < plan->num_ranks) {
    const int32_t num_turns = placer->num_turns;
    placer->num_turns = 0;
    for (int32_t i = 0; i < num_turns; i++) {
      const dart_turn_t turn = placer->turns[i];
      const int32_t block =
          DART_MIN(DART_MIN(turn.block, turn.left), plan->num_ranks - placer->num_placed);
      for (int32_t k = 0; k < block; k++)
        plan->host_of_rank[placer->num_placed++] = turn.host;
      dart_placer_add_turn(placer, turn.host, turn.block, turn.left - block);
    }
  }
}

int64_t dart_plan_total_quota(const dart_plan_t *plan) {
  int64_t total = 0;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    total += plan->hosts[host].quota;
  return total;
}

dart_ret_t dart_placer_set_size(dart_placer_t *placer, int64_t fill) {
  dart_plan_t *plan = placer->plan;
  const int64_t size = plan->request.num_ranks > 0 ? plan->request.num_ranks : fill;
  if (size == 0)
    return DART_FAIL(DART_ERR_INVAL, "no host has a slot; raise a count");
  if (size > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%" PRId64 " slots are past the limit of %d ranks; give -n",
                     size, DART_LIMIT_UNITS);
  plan->num_ranks = (int32_t)size;
  plan->host_of_rank = DART_ARENA_NEW(&plan->arena, int32_t, size);
  return plan->host_of_rank ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_placer_fill_slots(dart_placer_t *placer) {
  DART_TRY(dart_placer_set_size(placer,
                                DART_MAX(dart_plan_total_quota(placer->plan), placer->least_size)));
  return dart_placer_check_size(placer);
}

dart_ret_t dart_placer_check_size(const dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  const int64_t slots = dart_plan_total_quota(plan);
  if (plan->num_ranks > slots && !placer->may_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d ranks are more than the %" PRId64
                     " slots; lower -n, add hosts, or pass --oversubscribe",
                     plan->num_ranks, slots);
  return DART_OK;
}

dart_ret_t dart_placer_count_objects(dart_placer_t *placer, dart_object_t object, const char *flag,
                                     int32_t *counts) {
  const dart_plan_t *plan = placer->plan;
  dart_objects_t *objects = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->scratch, objects, plan->num_topologies));
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    dart_objects_t *own = &objects[plan->hosts[host].topology];
    if (!own->at)
      DART_TRY(dart_objects_list(dart_plan_layout(plan, host), object,
                                 plan->packs_threads ? DART_NUMA_NEAREST : DART_NUMA_ALL, flag,
                                 &placer->scratch, own));
    counts[host] = own->count;
  }
  return DART_OK;
}

dart_ret_t dart_placer_check_counts(const dart_placer_t *placer) {
  const dart_plan_t *plan = placer->plan;
  for (int32_t host = 0; host < plan->num_hosts && !placer->may_oversubscribe; host++)
    if (placer->counts[host] > plan->hosts[host].slots)
      return DART_FAIL(DART_ERR_INVAL,
                       "%s would get %d ranks, more than its %d slots; give it fewer, or pass "
                       "--oversubscribe",
                       dart_plan_host_name(plan, host), placer->counts[host],
                       plan->hosts[host].slots);
  return DART_OK;
}

bool dart_placer_skips(const dart_placer_t *placer, int32_t host) {
  return placer->plan->hosts[host].slots == 0 && !placer->may_oversubscribe &&
         !placer->plan->packs_threads;
}

static dart_ret_t group_by_host(dart_plan_t *plan) {
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->binding_of_rank, plan->num_ranks));
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->ranks_by_host, plan->num_ranks));
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    plan->binding_of_rank[rank] = plan->hosts[plan->host_of_rank[rank]].num_ranks++;
  for (int32_t host = 0, first = 0; host < plan->num_hosts; host++) {
    if (plan->hosts[host].num_ranks > DART_LIMIT_HOST_UNITS)
      return DART_FAIL(DART_ERR_INVAL,
                       "%s would get %d ranks, past the limit of %d a host; lower -n, or add hosts",
                       dart_plan_host_name(plan, host), plan->hosts[host].num_ranks,
                       DART_LIMIT_HOST_UNITS);
    plan->hosts[host].first_rank = first;
    first += plan->hosts[host].num_ranks;
    plan->is_oversubscribed |= plan->hosts[host].num_ranks > plan->hosts[host].slots;
  }
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    const int32_t first = plan->hosts[plan->host_of_rank[rank]].first_rank;
    plan->ranks_by_host[first + plan->binding_of_rank[rank]] = rank;
  }
  return DART_OK;
}

/* As a binding=, so that hosts with the same masks share their bindings. `text` is scratch. */
static dart_ret_t give_masks(const dart_placer_t *placer, int32_t host, dart_buffer_t *text) {
  dart_plan_t *plan = placer->plan;
  dart_cpuset_t cpus = {0};
  dart_buffer_truncate(text, 0);
  for (int32_t local = 0; local < plan->hosts[host].num_ranks; local++) {
    dart_cpuset_clear(&cpus);
    DART_TRY(placer->add_mask(placer, dart_plan_ranks(plan, host)[local], &cpus));
    dart_buffer_append_text(text, local == 0 ? "user:" : ",");
    const size_t start = text->size;
    dart_cpuset_format(&cpus, text);
    for (size_t at = start; at < text->size; at++)
      if (text->data[at] == ',')
        text->data[at] = '+';
  }
  DART_TRY(dart_buffer_status(text));
  return dart_intern_add(&plan->file.texts, text->data, text->size, &plan->hosts[host].binding);
}

dart_ret_t dart_plan_place_ranks(dart_plan_t *plan, bool may_oversubscribe,
                                 dart_ret_t (*place)(dart_placer_t *placer)) {
  dart_placer_t placer = {plan, may_oversubscribe,
                          .turns = DART_NEW(dart_turn_t, plan->file.num_entries + 1),
                          .counts = DART_NEW(int32_t, plan->num_hosts)};
  dart_ret_t result = placer.turns && placer.counts ? place(&placer) : DART_ERR_NOMEM;
  free(placer.turns);
  free(placer.counts);
  if (result == DART_OK)
    result = group_by_host(plan);
  dart_buffer_t text = {0};
  for (int32_t host = 0; placer.add_mask && host < plan->num_hosts && result == DART_OK; host++)
    if (plan->hosts[host].num_ranks > 0)
      result = give_masks(&placer, host, &text);
  dart_buffer_release(&text);
  dart_arena_release(&placer.scratch);
  return result;
}
