/* How Open MPI 5 goes round the nodes and their objects, and then numbers the ranks. */
#include <stdlib.h>

#include "base/array.h"
#include "base/text.h"
#include "launch/launchers/openmpi5.h"

static int32_t count_left(const dart_prte_job_t *job) {
  return job->size - job->num_ranks;
}

static int32_t width_of(const dart_prte_job_t *job) {
  return DART_MAX(1, job->rules.cpus_per_rank);
}

static dart_span_t whole(const dart_prte_node_t *node) {
  return (dart_span_t){0, node->shape->layout->num_cpus};
}

static bool is_full(const dart_prte_job_t *job, const dart_prte_node_t *node) {
  return (!job->rules.may_oversubscribe && node->num_ranks >= node->slots) ||
         node->num_ranks > DART_LIMIT_HOST_UNITS;
}

/* A ceiling is only looked at here, so a turn can pass it. */
static bool is_open(const dart_prte_job_t *job, dart_prte_node_t *node) {
  if (is_full(job, node))
    return false;
  node->is_closed |= node->ceiling > 0 && node->num_ranks >= node->ceiling;
  return !node->is_closed;
}

/* Whether to bind a turn of `count` ranks. */
static bool binds(const dart_prte_job_t *job, const dart_prte_node_t *node, int64_t count) {
  return job->rules.binding.way != DART_WAY_NONE &&
         !(job->has_default_binding && count <= node->slots &&
           count > dart_prte_count_free(job, node, whole(node)));
}

/* `object` is -1 for the whole node. False if the rank finds no CPUs. */
static bool add_rank(dart_prte_job_t *job, dart_prte_node_t *node, int32_t object, bool is_bound) {
  dart_prte_rank_t rank = {
      .object = DART_MAX(0, object), .order = node->num_ranks, .host = node->host};
  if (is_bound &&
      !dart_prte_bind(job, node, object < 0 ? NULL : &node->shape->mapped.at[object], &rank.mask))
    return false;
  if (node->num_ranks++ == 0)
    node->place = job->num_used++;
  rank.place = node->place;
  job->ranks[job->num_ranks++] = rank;
  return true;
}

static dart_ret_t refuse_for_cpus(const dart_prte_job_t *job) {
  const dart_rules_t *rules = &job->rules;
  const char *unit = rules->counts_hwthreads ? "hardware thread" : "core";
  if (job->needs_packages)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 binds no rank across packages, and none has %d free %ss for "
                     "rank %d; lower PE or -n, or give the CPUs in a rankfile, as --threads does",
                     width_of(job), unit, job->num_ranks);
  if (rules->cpus_per_rank > 1)
    return DART_FAIL(DART_ERR_INVAL,
                     "the %ss run out after %d of %d ranks of PE=%d; lower -n or PE, or map by a "
                     "larger object",
                     unit, job->num_ranks, job->size, rules->cpus_per_rank);
  if (dart_rule_is(rules->binding, DART_OBJECT_HWTHREAD) && !rules->counts_hwthreads)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 finds no whole core in a hardware thread to bind rank %d to; pass "
                     "--use-hwthread-cpus",
                     job->num_ranks);
  return DART_FAIL(
      DART_ERR_INVAL,
      "Open MPI 5 finds a slot and a free %s for only %d of %d ranks; lower -n, or pass "
      "--bind-to none",
      unit, job->num_ranks, job->size);
}

/* Gives the node up to `*count` ranks, and lowers that to what its slots and CPUs hold. */
static dart_ret_t take_turn(dart_prte_job_t *job, dart_prte_node_t *node, int32_t *count) {
  DART_TRY(dart_prte_start_turn(job, node));
  if (!job->rules.may_oversubscribe)
    *count = DART_MIN(*count, node->slots);
  const bool is_bound = binds(job, node, *count);
  if (!is_open(job, node))
    return DART_OK;
  if (is_bound && !job->rules.may_overload) {
    const int32_t room = dart_prte_count_free(job, node, whole(node)) / width_of(job);
    if (room == 0)
      return DART_OK;
    *count = DART_MIN(*count, room);
  }
  for (int32_t i = 0; i < *count && count_left(job) > 0 && !is_full(job, node); i++)
    if (!add_rank(job, node, -1, is_bound))
      break;
  return DART_OK;
}

static int32_t count_open(const dart_prte_job_t *job) {
  int32_t count = 0;
  for (int32_t i = 0; i < job->num_nodes; i++)
    count += !job->nodes[i].is_closed;
  return count;
}

/* The slots first, and then the rest in even parts. */
static dart_ret_t map_by_slot(dart_prte_job_t *job) {
  for (int32_t i = 0; i < job->num_nodes && count_left(job) > 0; i++)
    DART_TRY(take_turn(job, &job->nodes[i], &(int32_t){job->nodes[i].slots}));
  const int32_t left = count_left(job);
  for (int32_t i = 0; i < job->num_nodes && count_left(job) > 0; i++)
    DART_TRY(take_turn(job, &job->nodes[i],
                       &(int32_t){left / job->num_nodes + (i < left % job->num_nodes)}));
  return DART_OK;
}

/* Two passes of even parts. A node that holds less lowers the part of all after it. */
static dart_ret_t map_by_node(dart_prte_job_t *job) {
  for (int pass = 0; pass < 2; pass++) {
    int32_t part = DART_MAX(1, count_left(job) / DART_MAX(1, count_open(job)));
    for (int32_t i = 0; i < job->num_nodes && count_left(job) > 0; i++)
      DART_TRY(take_turn(job, &job->nodes[i], &part));
  }
  if (count_left(job) > 0 && !job->needs_packages)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 gives up --map-by node after two passes, with room for %d of %d "
                     "ranks; lower -n, or write --map-by slot --rank-by node",
                     job->num_ranks, job->size);
  return DART_OK;
}

/* A rank for each object with room. Clears `goes_on` if one has none, or the node fills up. */
static dart_ret_t go_round(dart_prte_job_t *job, dart_prte_node_t *node, bool *goes_on) {
  const dart_objects_t *objects = &node->shape->mapped;
  for (int32_t i = 0; i < objects->count && count_left(job) > 0 && !is_full(job, node); i++) {
    if (!job->rules.may_overload && dart_prte_count_free(job, node, objects->at[i]) < width_of(job))
      *goes_on = false;
    else if (is_open(job, node) && !add_rank(job, node, i, job->rules.binding.way != DART_WAY_NONE))
      return refuse_for_cpus(job);
  }
  if (node->is_closed && *goes_on)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 loops for ever when it oversubscribes a host past max_slots=%d; "
                     "delete that, or write --map-by slot",
                     node->ceiling);
  *goes_on &= count_left(job) > 0 && !is_full(job, node);
  return DART_OK;
}

/* Each node goes round its objects until one is full, or just once under SPAN. */
static dart_ret_t map_by_object(dart_prte_job_t *job) {
  dart_prte_node_t *nodes = job->nodes;
  for (int32_t count = job->num_nodes, kept = 0; count > 0; count = kept, kept = 0) {
    for (int32_t i = 0; i < count && count_left(job) > 0; i++) {
      const int32_t before = job->num_ranks;
      DART_TRY(dart_prte_start_turn(job, &nodes[i]));
      bool goes_on = !job->rules.spans;
      do {
        DART_TRY(go_round(job, &nodes[i], &goes_on));
      } while (goes_on);
      if (job->num_ranks > before)
        nodes[kept++] = nodes[i];
    }
  }
  return DART_OK;
}

/* An object takes all N ranks, even past the job's size, or none. A node stops at the size. */
static dart_ret_t map_node_per_object(dart_prte_job_t *job, dart_prte_node_t *node) {
  const dart_rule_t rule = job->rules.mapping;
  const dart_objects_t *objects = &node->shape->mapped;
  const bool is_whole = rule.object == DART_OBJECT_NODE;
  DART_TRY(dart_prte_start_turn(job, node));
  const bool is_bound = binds(job, node, (int64_t)rule.count * objects->count);
  for (int32_t i = 0; i < objects->count && count_left(job) > 0 && is_open(job, node); i++) {
    if (is_bound && dart_prte_count_free(job, node, objects->at[i]) / width_of(job) < rule.count)
      continue;
    for (int32_t k = 0; k < rule.count && !is_full(job, node) && (!is_whole || count_left(job) > 0);
         k++)
      if (!add_rank(job, node, is_whole ? -1 : i, is_bound))
        return refuse_for_cpus(job);
  }
  return DART_OK;
}

static dart_ret_t map_per_object(dart_prte_job_t *job) {
  const dart_rule_t rule = job->rules.mapping;
  for (int32_t i = 0; i < job->num_nodes && count_left(job) > 0; i++)
    DART_TRY(map_node_per_object(job, &job->nodes[i]));
  if (count_left(job) > 0)
    return DART_FAIL(
        DART_ERR_INVAL,
        "the slots and CPUs hold %d of %d ranks at %d a %s, with %d CPU%s each; lower -n, "
        "or change the N of ppr:N",
        job->num_ranks, job->size, rule.count, dart_object_names[rule.object], width_of(job),
        dart_plural(width_of(job)));
  return DART_OK;
}

static int compare_ranks(const void *left, const void *right) {
  const dart_prte_rank_t *a = left;
  const dart_prte_rank_t *b = right;
  if (a->turn != b->turn)
    return DART_COMPARE(a->turn, b->turn);
  if (a->place != b->place)
    return DART_COMPARE(a->place, b->place);
  return a->object != b->object ? DART_COMPARE(a->object, b->object)
                                : DART_COMPARE(a->order, b->order);
}

static void number_ranks(dart_prte_job_t *job) {
  const dart_way_t way = job->rules.ranking.way;
  dart_prte_rank_t *ranks = job->ranks;
  for (int32_t i = 0; i < job->num_ranks; i++) {
    ranks[i].turn = way == DART_WAY_NODE ? ranks[i].order : 0;
    ranks[i].object *= way == DART_WAY_FILL || way == DART_WAY_SPAN;
  }
  qsort(ranks, (size_t)job->num_ranks, sizeof *ranks, compare_ranks);
  if (way != DART_WAY_SPAN)
    return;
  for (int32_t i = 1; i < job->num_ranks; i++)
    if (ranks[i].place == ranks[i - 1].place && ranks[i].object == ranks[i - 1].object)
      ranks[i].turn = ranks[i - 1].turn + 1;
  qsort(ranks, (size_t)job->num_ranks, sizeof *ranks, compare_ranks);
}

dart_ret_t dart_prte_map(dart_prte_job_t *job) {
  const dart_rule_t rule = job->rules.mapping;
  DART_TRY(DART_ARENA_ALLOC(job->arena, job->ranks, job->size + rule.count));
  DART_TRY(rule.way == DART_WAY_PPR      ? map_per_object(job)
           : rule.way == DART_WAY_OBJECT ? map_by_object(job)
           : rule.way == DART_WAY_NODE   ? map_by_node(job)
                                         : map_by_slot(job));
  if (count_left(job) > 0)
    return refuse_for_cpus(job);
  number_ranks(job);
  return DART_OK;
}
