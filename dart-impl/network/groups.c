/*
 * The forest of switch groups. Each host starts in the group of its fullest switch. Then, level by
 * level, groups that the switches up to that level connect get a common parent. In a fat tree that
 * gives the leaves, the pods and the whole.
 */
#include "base/array.h"
#include "network/wiring.h"

/* A group before it has its final number. */
typedef struct {
  int32_t named_after;                           /* a switch */
  int32_t level;                                 /* at which it was formed; 0 for a lowest group */
  int32_t first_child, last_child, next_sibling; /* -1 for none */
  int32_t num_hosts;                             /* of a lowest group */
  int32_t number;                                /* in pre-order */
} candidate_t;

typedef struct {
  dart_network_t *network;
  candidate_t *groups;
  int32_t num_groups;
  int32_t *joined_to; /* a union-find over switches, in which the highest is the root */
  int32_t *group_at;  /* of each switch */
  int32_t *tops;      /* the groups that have no parent yet, by lowest host */
  int32_t num_tops;
} forest_t;

static int32_t add_group(forest_t *forest, int32_t named_after, int32_t level) {
  forest->groups[forest->num_groups] =
      (candidate_t){named_after, level, -1, -1, .next_sibling = -1};
  return forest->num_groups++;
}

static void add_child(const forest_t *forest, candidate_t *parent, int32_t child) {
  *(parent->last_child < 0 ? &parent->first_child
                           : &forest->groups[parent->last_child].next_sibling) = child;
  parent->last_child = child;
}

static void form_lowest(forest_t *forest, const int32_t *load) {
  dart_network_t *network = forest->network;
  for (int32_t host = 0; host < network->num_hosts; host++) {
    int32_t home = dart_network_first_switch(network, host);
    DART_LIST_EACH(into, &network->attachments, network->attachment_of[host]) {
      home = load[*into] > load[home] ? *into : home;
    }
    if (forest->group_at[home] < 0)
      forest->tops[forest->num_tops++] = forest->group_at[home] = add_group(forest, home, 0);
    network->group_of[host] = forest->group_at[home];
    forest->groups[forest->group_at[home]].num_hosts++;
  }
}

static int32_t find_root(const forest_t *forest, int32_t number) {
  int32_t *joined_to = forest->joined_to;
  while (joined_to[number] != number)
    number = joined_to[number] = joined_to[joined_to[number]];
  return number;
}

static void join_switches(const forest_t *forest, int32_t level) {
  const dart_network_t *network = forest->network;
  const int32_t *levels = network->levels;
  for (int32_t number = 0; number < network->neighbors.count; number++) {
    if (levels[number] != level)
      continue;
    DART_LIST_EACH(next, &network->neighbors, number) {
      if (levels[*next] > level)
        continue;
      const int32_t a = find_root(forest, number);
      const int32_t b = find_root(forest, *next);
      const bool a_leads = levels[a] != levels[b] ? levels[a] > levels[b] : a < b;
      forest->joined_to[a_leads ? b : a] = a_leads ? a : b;
    }
  }
}

/* Gives a common parent to the tops that are now connected. `group_at` becomes indices in tops. */
static void join_tops(forest_t *forest, int32_t level) {
  for (int32_t i = 0; i < forest->num_tops; i++)
    forest->group_at[find_root(forest, forest->groups[forest->tops[i]].named_after)] = -1;
  int32_t kept = 0;
  for (int32_t i = 0; i < forest->num_tops; i++) {
    const int32_t top = forest->tops[i];
    const int32_t root = find_root(forest, forest->groups[top].named_after);
    if (forest->group_at[root] < 0) {
      forest->group_at[root] = kept;
      forest->tops[kept++] = top;
      continue;
    }
    int32_t *earlier = &forest->tops[forest->group_at[root]];
    if (forest->groups[*earlier].level < level) {
      const int32_t parent = add_group(forest, root, level);
      add_child(forest, &forest->groups[parent], *earlier);
      *earlier = parent;
    }
    add_child(forest, &forest->groups[*earlier], top);
  }
  forest->num_tops = kept;
}

/* Numbers the children of a group and all below them. Returns how many hosts they hold. */
static int32_t number_children(const forest_t *forest, const candidate_t *candidate,
                               int32_t first) {
  dart_network_t *network = forest->network;
  dart_switch_group_t *parent = candidate->number < 0 ? NULL : &network->groups[candidate->number];
  int32_t num_hosts = candidate->num_hosts;
  for (int32_t at = candidate->first_child; at >= 0; at = forest->groups[at].next_sibling) {
    candidate_t *child = &forest->groups[at];
    child->number = network->num_groups++;
    dart_switch_group_t *group = &network->groups[child->number];
    *group = (dart_switch_group_t){.name = dart_network_switch_name(network, child->named_after),
                                   .parent = candidate->number,
                                   .depth = parent ? parent->depth + 1 : 0,
                                   .first = first + num_hosts};
    group->num_hosts = number_children(forest, child, group->first);
    num_hosts += group->num_hosts;
    if (parent)
      parent->num_children++;
  }
  return num_hosts;
}

dart_ret_t dart_network_form_groups(dart_network_t *network, const int32_t *load,
                                    dart_arena_t *scratch) {
  forest_t forest = {.network = network};
  const int32_t count = network->neighbors.count;
  const int32_t most_lowest = DART_MIN(count, network->attachments.count);
  DART_TRY(DART_ARENA_ALLOC(scratch, forest.groups, 2 * (int64_t)most_lowest));
  DART_TRY(DART_ARENA_ALLOC(scratch, forest.tops, most_lowest));
  DART_TRY(DART_ARENA_ALLOC(scratch, forest.joined_to, count));
  DART_TRY(DART_ARENA_ALLOC(scratch, forest.group_at, count));
  DART_TRY(DART_ARENA_ALLOC(&network->arena, network->group_of, network->num_hosts));
  for (int32_t number = 0; number < count; number++) {
    forest.joined_to[number] = number;
    forest.group_at[number] = -1;
  }
  form_lowest(&forest, load);
  for (int32_t level = 1; level <= DART_LIMIT_SWITCH_LEVELS && forest.num_tops > 1; level++) {
    join_switches(&forest, level);
    join_tops(&forest, level);
  }

  DART_TRY(DART_ARENA_ALLOC(&network->arena, network->groups, forest.num_groups));
  candidate_t all = {.first_child = -1, .last_child = -1, .number = -1};
  for (int32_t i = 0; i < forest.num_tops; i++)
    add_child(&forest, &all, forest.tops[i]);
  number_children(&forest, &all, 0);
  for (int32_t host = network->num_hosts - 1; host >= 0; host--) {
    candidate_t *candidate = &forest.groups[network->group_of[host]];
    network->group_of[host] = candidate->number;
    network->hosts_in_order[network->groups[candidate->number].first + --candidate->num_hosts] =
        host;
  }
  return DART_OK;
}
