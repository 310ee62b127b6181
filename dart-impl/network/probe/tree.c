/*
 * A switch tree from measurements. Each leaf switch is represented by its first host. Two hosts on
 * one switch are equally far from any third, so the leaves form a search tree: a host is measured
 * against one leaf, and goes on to the child that is at the same distance from that leaf. The
 * distances on the search tree's edges also give the level at which the leaves join.
 */
#include <math.h>
#include <stdio.h>

#include "base/array.h"
#include "network/probe/survey.h"
#include "network/wiring.h"

enum {
  PAIRS_PER_N_LOG_N = 8,
  MOST_SEARCHES = 4,
  AGREEING_PER_DIFFERING = 10,
  TOP = DART_LIMIT_SWITCH_LEVELS - 1 /* the distance of hosts that were never placed */
};

typedef struct {
  int32_t host;
  int32_t parent, distance;          /* in the search tree, where leaf 0 is the root */
  int32_t first_child, next_sibling; /* 0 for none */
} leaf_t;

typedef struct {
  dart_survey_t *survey;
  leaf_t *leaves;
  int32_t num_leaves;
  int32_t *leaf_of;
  int32_t *heads; /* room for the first leaf of each leaf's group */
} tree_search_t;

/* Where a search ends: on a host's own leaf if `distance` is 0, else where its leaf belongs. */
typedef struct {
  int32_t leaf, distance;
} match_t;

static dart_ret_t compare(const tree_search_t *tree, int32_t host, int32_t count, match_t *match) {
  dart_sample_t sample;
  DART_TRY(dart_survey_measure(tree->survey, tree->leaves[match->leaf].host, host, count, &sample));
  match->distance = dart_survey_distance(tree->survey, &sample);
  return DART_OK;
}

static dart_ret_t search(const tree_search_t *tree, int32_t host, int32_t hint, int32_t count,
                         bool hint_only, match_t *match) {
  match->leaf = hint;
  DART_TRY(compare(tree, host, count, match));
  if (hint_only)
    return DART_OK;
  for (int32_t next = 0; match->distance > 0;) {
    match->leaf = next;
    DART_TRY(compare(tree, host, count, match));
    next = tree->leaves[next].first_child;
    while (next != 0 && tree->leaves[next].distance != match->distance)
      next = tree->leaves[next].next_sibling;
    if (next == 0)
      break;
  }
  return DART_OK;
}

static void assign_leaf(tree_search_t *tree, int32_t host, match_t match) {
  if (match.distance > 0) {
    leaf_t *parent = &tree->leaves[match.leaf];
    tree->leaves[tree->num_leaves] =
        (leaf_t){host, match.leaf, match.distance, 0, parent->first_child};
    match.leaf = parent->first_child = tree->num_leaves++;
  }
  tree->leaf_of[host] = match.leaf;
}

/* A delayed message can only cause a false new leaf, so a new leaf must be confirmed. */
static dart_ret_t place(tree_search_t *tree, int32_t host, int32_t hint, bool hint_only) {
  match_t match = {0};
  for (int32_t count = 1; count <= MOST_SEARCHES; count++) {
    const match_t last = match;
    DART_TRY(search(tree, host, hint, count, hint_only, &match));
    if (match.distance == 0 ||
        (count >= MOST_SEARCHES - 1 && match.leaf == last.leaf && match.distance == last.distance))
      break;
  }
  assign_leaf(tree, host, match);
  return DART_OK;
}

/*
 * Sorting hosts of unrelated names into k equidistant leaves takes n k / 2 pairs by any method.
 * So once the pairs run out, a host is only compared with the one before it.
 */
static dart_ret_t place_all(tree_search_t *tree) {
  dart_survey_t *survey = tree->survey;
  const int32_t count = survey->prober->num_hosts;
  const double most_pairs = PAIRS_PER_N_LOG_N * count * log2(count);
  tree->leaves[tree->num_leaves++] = (leaf_t){.host = survey->hosts[0]};
  survey->report.num_placed = 1;
  for (int32_t i = 1; i < count; i++) {
    const bool hint_only = (double)survey->report.num_pairs > most_pairs;
    const dart_ret_t result =
        place(tree, survey->hosts[i], tree->leaf_of[survey->hosts[i - 1]], hint_only);
    if (result == DART_PENDING)
      assign_leaf(tree, survey->hosts[i], (match_t){0, TOP});
    else if (result != DART_OK)
      return result;
    survey->report.num_placed += result == DART_OK && !hint_only;
  }
  return DART_OK;
}

/*
 * Whether the edges up to a distance form a level of a tree: its groups hold just the pairs within
 * that distance. Noise fails this test, as do the global links of a dragonfly.
 */
static bool is_a_level(const tree_search_t *tree, int32_t distance) {
  const dart_survey_t *survey = tree->survey;
  int32_t *heads = tree->heads;
  for (int32_t number = 0; number < tree->num_leaves; number++) {
    const leaf_t *leaf = &tree->leaves[number];
    heads[number] = number == 0 || leaf->distance > distance ? number : heads[leaf->parent];
  }
  int32_t agreeing = 0;
  int32_t differing = 0;
  for (int32_t i = 0; i < survey->num_calibrated; i++) {
    const dart_sample_t *sample = &survey->samples[i];
    if (tree->leaves[tree->leaf_of[sample->a]].distance == TOP ||
        tree->leaves[tree->leaf_of[sample->b]].distance == TOP)
      continue;
    const bool is_near = dart_survey_distance(survey, sample) <= distance;
    const bool is_joined = heads[tree->leaf_of[sample->a]] == heads[tree->leaf_of[sample->b]];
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

/* Puts a switch over each set of leaves that edges up to `distance` join. */
static dart_ret_t add_level(const tree_search_t *tree, int32_t distance, int32_t level,
                            int32_t *tops, dart_wiring_t *wiring) {
  for (int32_t number = 0; number < tree->num_leaves; number++) {
    const leaf_t *leaf = &tree->leaves[number];
    const int32_t below = tops[number];
    if (number == 0 || leaf->distance > distance)
      DART_TRY(add_switch(wiring, level, &tops[number]));
    else
      tops[number] = tops[leaf->parent];
    DART_TRY(dart_wiring_link(wiring, below, tops[number]));
  }
  return DART_OK;
}

static dart_ret_t wire(const tree_search_t *tree, int32_t *tops, dart_wiring_t *wiring) {
  bool is_used[TOP + 1] = {false};
  int32_t farthest = 0;
  for (int32_t number = 0; number < tree->num_leaves; number++) {
    DART_TRY(add_switch(wiring, 1, &tops[number]));
    is_used[tree->leaves[number].distance] = true;
    farthest = DART_MAX(farthest, tree->leaves[number].distance);
  }
  for (int32_t host = 0; host < tree->survey->prober->num_hosts; host++)
    DART_TRY(dart_wiring_plug(wiring, host, tops[tree->leaf_of[host]]));
  for (int32_t distance = 1, level = 1; distance <= farthest; distance++)
    if (distance == farthest || (is_used[distance] && is_a_level(tree, distance)))
      DART_TRY(add_level(tree, distance, ++level, tops, wiring));
  return DART_OK;
}

dart_ret_t dart_survey_as_tree(dart_survey_t *survey, dart_network_t **network) {
  const int32_t count = survey->prober->num_hosts;
  tree_search_t tree = {.survey = survey,
                        .leaves = DART_ARENA_NEW(&survey->arena, leaf_t, count),
                        .leaf_of = DART_ARENA_NEW(&survey->arena, int32_t, count),
                        .heads = DART_ARENA_NEW(&survey->arena, int32_t, count)};
  int32_t *tops = DART_ARENA_NEW(&survey->arena, int32_t, count);
  if (!tree.leaves || !tree.leaf_of || !tree.heads || !tops)
    return DART_ERR_NOMEM;
  DART_TRY(place_all(&tree));
  if (tree.num_leaves == 1 || !is_a_level(&tree, 0))
    return DART_OK;
  dart_wiring_t wiring = {0};
  return dart_wiring_finish(&wiring, wire(&tree, tops, &wiring), "probe", network);
}
