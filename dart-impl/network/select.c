/* Cutting a network down to some of its hosts, so that a small job carries a small description. */
#include <stdlib.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  MOST_SEARCH_STEPS = 1 << 28,
  FEW_SEARCH_STEPS = 1 << 21
};

typedef struct {
  const dart_network_t *network;
  int32_t *attachments, num_attachments; /* those of the chosen hosts */
  bool *is_kept;                         /* these four have an entry for each switch */
  int32_t *queue, *distances, *marks;
} pruning_t;

/* The switch in a list that is nearest to the last search's start, or -1. Kept ones win ties. */
static int32_t nearest_in(const pruning_t *pruning, const dart_lists_t *lists, int32_t list) {
  const int32_t *distances = pruning->distances;
  int32_t best = -1;
  DART_LIST_EACH(next, lists, list) {
    if (distances[*next] < 0)
      continue;
    if (best < 0 || distances[*next] < distances[best] ||
        (distances[*next] == distances[best] && pruning->is_kept[*next] && !pruning->is_kept[best]))
      best = *next;
  }
  return best;
}

static void keep_shortest_paths(const pruning_t *pruning) {
  const dart_network_t *network = pruning->network;
  for (int32_t from = 0; from < pruning->num_attachments; from++) {
    dart_attachment_search(network, pruning->attachments[from], pruning->queue, pruning->distances);
    /* `from` itself comes last, when one of its switches has usually been kept already. */
    for (int32_t to = pruning->num_attachments - 1; to >= from; to--) {
      int32_t at = nearest_in(pruning, &network->attachments, pruning->attachments[to]);
      while (at >= 0 && pruning->marks[at] != from + 1) {
        pruning->is_kept[at] = true;
        pruning->marks[at] = from + 1;
        at = pruning->distances[at] == 0 ? -1 : nearest_in(pruning, &network->neighbors, at);
      }
    }
  }
}

/* Drops dead ends until none is left. In a forest that leaves just the paths between the hosts. */
static void keep_all_but_dead_ends(const pruning_t *pruning) {
  const dart_lists_t *neighbors = &pruning->network->neighbors;
  int32_t *degrees = pruning->marks;
  for (int32_t i = 0; i < pruning->num_attachments; i++)
    DART_LIST_EACH(into, &pruning->network->attachments, pruning->attachments[i]) {
      degrees[*into] = 2; /* so that it never becomes a dead end */
    }
  int32_t length = 0;
  for (int32_t number = 0; number < neighbors->count; number++) {
    degrees[number] += dart_list_size(neighbors, number);
    pruning->is_kept[number] = degrees[number] > 1;
    if (!pruning->is_kept[number])
      pruning->queue[length++] = number;
  }
  for (int32_t i = 0; i < length; i++)
    DART_LIST_EACH(next, neighbors, pruning->queue[i]) {
      if (pruning->is_kept[*next] && --degrees[*next] == 1) {
        pruning->is_kept[*next] = false;
        pruning->queue[length++] = *next;
      }
    }
}

static dart_ret_t prune(pruning_t *pruning, const int32_t *hosts, int32_t count,
                        dart_arena_t *scratch) {
  const dart_network_t *network = pruning->network;
  const int32_t num_switches = network->neighbors.count;
  bool *is_used = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, is_used, network->attachments.count));
  DART_TRY(DART_ARENA_ALLOC(scratch, pruning->attachments, network->attachments.count));
  DART_TRY(DART_ARENA_ALLOC(scratch, pruning->is_kept, num_switches));
  DART_TRY(DART_ARENA_ALLOC(scratch, pruning->queue, 3 * (int64_t)num_switches));
  pruning->distances = pruning->queue + num_switches;
  pruning->marks = pruning->distances + num_switches;
  for (int32_t i = 0; i < count; i++) {
    const int32_t attachment = network->attachment_of[hosts[i]];
    if (!is_used[attachment])
      pruning->attachments[pruning->num_attachments++] = attachment;
    is_used[attachment] = true;
  }
  const int64_t steps_per_search = (int64_t)num_switches + network->neighbors.first[num_switches] +
                                   network->attachments.first[network->attachments.count];
  /* Searching pays where many switches are spares of each other, and such ones have no hosts. */
  const bool has_spares = network->attachments.count < num_switches - num_switches / 8;
  if (pruning->num_attachments * steps_per_search <=
      (has_spares ? MOST_SEARCH_STEPS : FEW_SEARCH_STEPS))
    keep_shortest_paths(pruning);
  else
    keep_all_but_dead_ends(pruning);
  return DART_OK;
}

static dart_ret_t copy_needed(const dart_network_t *network, const int32_t *hosts, int32_t count,
                              dart_wiring_t *wiring) {
  pruning_t pruning = {.network = network};
  DART_TRY(prune(&pruning, hosts, count, &wiring->scratch));
  int32_t *renumbered = pruning.marks;
  for (int32_t old = 0; old < network->neighbors.count; old++) {
    if (!pruning.is_kept[old])
      continue;
    DART_TRY(dart_wiring_switch(wiring, dart_network_switch_name(network, old), &renumbered[old]));
    wiring->levels[renumbered[old]] = network->levels[old];
    if (network->tori)
      DART_TRY(dart_wiring_make_torus(wiring, &network->tori[old]));
    DART_LIST_EACH(next, &network->neighbors, old) {
      if (*next < old && pruning.is_kept[*next])
        DART_TRY(dart_wiring_link(wiring, renumbered[old], renumbered[*next]));
    }
  }
  for (int32_t i = 0; i < count; i++)
    DART_LIST_EACH(into, &network->attachments, network->attachment_of[hosts[i]]) {
      if (pruning.is_kept[*into])
        DART_TRY(dart_wiring_plug(wiring, i, renumbered[*into]));
      if (network->tori)
        DART_TRY(dart_wiring_place(wiring, network->positions[hosts[i]]));
    }
  return DART_OK;
}

dart_ret_t dart_network_select(const dart_network_t *network, const int32_t *hosts, int32_t count,
                               dart_network_t **part) {
  *part = NULL;
  if (network->kind == DART_NETWORK_FLAT)
    return dart_network_new(DART_NETWORK_FLAT, network->source, count, part);
  if (network->kind == DART_NETWORK_SWITCHES) {
    dart_wiring_t wiring = {0};
    return dart_wiring_finish(&wiring, copy_needed(network, hosts, count, &wiring), network->source,
                              part);
  }
  int32_t *positions = NULL;
  DART_TRY(DART_ALLOC(positions, count));
  for (int32_t i = 0; i < count; i++)
    positions[i] = network->positions[hosts[i]];
  const dart_ret_t result =
      dart_network_new_grid(network->source, &network->grid, count, positions, part);
  free(positions);
  return result;
}
