/*
 * A switch tree from measurements. Each leaf switch is known by its first host. Two hosts on one
 * switch are equally remote from any third, so the leaves form a search tree: a host is measured
 * against one leaf, and goes on to the leaf that was once found to be just as remote from that one.
 * The search tree's edges also tell at which level the leaves join.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "network/probe/survey.h"
#include "network/wiring.h"

enum {
  PAIRS_PER_N_LOG_N = 8,
  MOST_SEARCHES = 4,
  AGREEING_PER_DIFFERING = 10,
  TOP =
      DART_LIMIT_SWITCH_LEVELS - 1 /* more remote than any band: for hosts that were never placed */
};

typedef struct {
  int32_t host;
  int32_t parent, remoteness;        /* in the search tree, where leaf 0 is the root */
  int32_t first_child, next_sibling; /* 0 for none */
} leaf_t;

typedef struct {
  dart_survey_t *survey;
  leaf_t *leaves;
  int32_t num_leaves;
  int32_t *leaf_of;
  int32_t *heads; /* room for the first leaf of each leaf's group */
} sorter_t;

/* Where a search ends: on a host's own leaf if `remoteness` is 0, else where its leaf belongs. */
typedef struct {
  int32_t leaf, remoteness;
} stop_t;

static dart_ret_t compare(const sorter_t *sorter, int32_t host, int32_t count, stop_t *stop) {
  dart_sample_t sample;
  DART_TRY(
      dart_survey_measure(sorter->survey, sorter->leaves[stop->leaf].host, host, count, &sample));
  stop->remoteness = dart_survey_remoteness(sorter->survey, &sample);
  return DART_OK;
}

static dart_ret_t search(const sorter_t *sorter, int32_t host, int32_t hint, int32_t count,
                         bool is_shallow, stop_t *stop) {
  stop->leaf = hint;
  DART_TRY(compare(sorter, host, count, stop));
  if (is_shallow)
    return DART_OK;
  for (int32_t next = 0; stop->remoteness > 0;) {
    stop->leaf = next;
    DART_TRY(compare(sorter, host, count, stop));
    next = sorter->leaves[next].first_child;
    while (next != 0 && sorter->leaves[next].remoteness != stop->remoteness)
      next = sorter->leaves[next].next_sibling;
    if (next == 0)
      break;
  }
  return DART_OK;
}

static void settle(sorter_t *sorter, int32_t host, stop_t stop) {
  if (stop.remoteness > 0) {
    leaf_t *parent = &sorter->leaves[stop.leaf];
    sorter->leaves[sorter->num_leaves] =
        (leaf_t){host, stop.leaf, stop.remoteness, 0, parent->first_child};
    stop.leaf = parent->first_child = sorter->num_leaves++;
  }
  sorter->leaf_of[host] = stop.leaf;
}

/* A slow message can only mislead a search into founding a leaf, so that needs a second search. */
static dart_ret_t place(sorter_t *sorter, int32_t host, int32_t hint, bool is_shallow) {
  stop_t stop = {0};
  for (int32_t count = 1; count <= MOST_SEARCHES; count++) {
    const stop_t last = stop;
    DART_TRY(search(sorter, host, hint, count, is_shallow, &stop));
    if (stop.remoteness == 0 || (count >= MOST_SEARCHES - 1 && stop.leaf == last.leaf &&
                                 stop.remoteness == last.remoteness))
      break;
  }
  settle(sorter, host, stop);
  return DART_OK;
}

/*
 * Sorting hosts of unrelated names into k equally remote leaves takes n k / 2 pairs by any method.
 * So once the pairs run out, a host is only compared with the one before it.
 */
static dart_ret_t place_all(sorter_t *sorter) {
  dart_survey_t *survey = sorter->survey;
  const int32_t count = survey->prober->num_hosts;
  const double most_pairs = PAIRS_PER_N_LOG_N * count * log2(count);
  sorter->leaves[sorter->num_leaves++] = (leaf_t){.host = survey->hosts[0]};
  survey->report.num_placed = 1;
  for (int32_t i = 1; i < count; i++) {
    const bool is_shallow = (double)survey->report.num_pairs > most_pairs;
    const dart_ret_t result =
        place(sorter, survey->hosts[i], sorter->leaf_of[survey->hosts[i - 1]], is_shallow);
    if (result == DART_PENDING)
      settle(sorter, survey->hosts[i], (stop_t){0, TOP});
    else if (result != DART_OK)
      return result;
    survey->report.num_placed += result == DART_OK && !is_shallow;
  }
  return DART_OK;
}

/*
 * Whether the edges up to a remoteness make a true level: one whose groups hold just the pairs that
 * are so near. Chance would not arrange them so, and nor do the upper links of a dragonfly.
 */
static bool is_a_level(const sorter_t *sorter, int32_t remoteness) {
  const dart_survey_t *survey = sorter->survey;
  int32_t *heads = sorter->heads;
  for (int32_t number = 0; number < sorter->num_leaves; number++) {
    const leaf_t *leaf = &sorter->leaves[number];
    heads[number] = number == 0 || leaf->remoteness > remoteness ? number : heads[leaf->parent];
  }
  int32_t agreeing = 0;
  int32_t differing = 0;
  for (int32_t i = 0; i < survey->num_calibrated; i++) {
    const dart_sample_t *sample = &survey->samples[i];
    if (sorter->leaves[sorter->leaf_of[sample->a]].remoteness == TOP ||
        sorter->leaves[sorter->leaf_of[sample->b]].remoteness == TOP)
      continue;
    const bool is_near = dart_survey_remoteness(survey, sample) <= remoteness;
    const bool is_joined = heads[sorter->leaf_of[sample->a]] == heads[sorter->leaf_of[sample->b]];
    agreeing += is_near && is_joined;
    differing += is_near != is_joined;
  }
  return AGREEING_PER_DIFFERING * differing <= agreeing;
}

static dart_ret_t add_switch(dart_wiring_t *wiring, int32_t level, int32_t *number) {
  char name[16];
  snprintf(name, sizeof name, "s%d", wiring->switch_names.count);
  DART_TRY(dart_wiring_switch(wiring, name, number));
  wiring->levels[*number] = level;
  return DART_OK;
}

/* Puts a switch over each set of leaves that edges up to `remoteness` join. */
static dart_ret_t add_level(const sorter_t *sorter, int32_t remoteness, int32_t level,
                            int32_t *tops, dart_wiring_t *wiring) {
  for (int32_t number = 0; number < sorter->num_leaves; number++) {
    const leaf_t *leaf = &sorter->leaves[number];
    const int32_t below = tops[number];
    if (number == 0 || leaf->remoteness > remoteness)
      DART_TRY(add_switch(wiring, level, &tops[number]));
    else
      tops[number] = tops[leaf->parent];
    DART_TRY(dart_wiring_link(wiring, below, tops[number]));
  }
  return DART_OK;
}

static dart_ret_t wire(const sorter_t *sorter, int32_t *tops, dart_wiring_t *wiring) {
  bool is_used[TOP + 1] = {false};
  int32_t farthest = 0;
  for (int32_t number = 0; number < sorter->num_leaves; number++) {
    DART_TRY(add_switch(wiring, 1, &tops[number]));
    is_used[sorter->leaves[number].remoteness] = true;
    farthest = DART_MAX(farthest, sorter->leaves[number].remoteness);
  }
  for (int32_t host = 0; host < sorter->survey->prober->num_hosts; host++)
    DART_TRY(dart_wiring_plug(wiring, host, tops[sorter->leaf_of[host]]));
  for (int32_t remoteness = 1, level = 1; remoteness <= farthest; remoteness++)
    if (remoteness == farthest || (is_used[remoteness] && is_a_level(sorter, remoteness)))
      DART_TRY(add_level(sorter, remoteness, ++level, tops, wiring));
  return DART_OK;
}

dart_ret_t dart_survey_as_tree(dart_survey_t *survey, dart_network_t **network) {
  const int32_t count = survey->prober->num_hosts;
  dart_arena_t scratch = {0};
  dart_wiring_t wiring = {0};
  sorter_t sorter = {.survey = survey,
                     .leaves = DART_ARENA_NEW(&scratch, leaf_t, count),
                     .leaf_of = DART_ARENA_NEW(&scratch, int32_t, count),
                     .heads = DART_ARENA_NEW(&scratch, int32_t, count)};
  int32_t *tops = DART_ARENA_NEW(&scratch, int32_t, count);
  dart_ret_t result =
      sorter.leaves && sorter.leaf_of && sorter.heads && tops ? place_all(&sorter) : DART_ERR_NOMEM;
  if (result == DART_OK && sorter.num_leaves > 1 && is_a_level(&sorter, 0)) {
    result = wire(&sorter, tops, &wiring);
    if (result == DART_OK)
      result = dart_wiring_finish(&wiring, "probe", network);
  }
  dart_wiring_release(&wiring);
  dart_arena_release(&scratch);
  return result;
}
