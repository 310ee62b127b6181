#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "network/wiring.h"

dart_ret_t dart_pairs_add(dart_pairs_t *pairs, int32_t from, int32_t to) {
  if (pairs->count >= DART_LIMIT_CABLES)
    return DART_FAIL(DART_ERR_INVAL, "the network is past the limit of %d cables",
                     DART_LIMIT_CABLES);
  DART_TRY(DART_RESERVE(pairs->at, pairs->capacity, pairs->count + 1));
  pairs->at[pairs->count++] = (dart_pair_t){from, to};
  return DART_OK;
}

dart_ret_t dart_lists_from_pairs(dart_arena_t *arena, const dart_pairs_t *pairs, int32_t num_lists,
                                 bool both_ways, dart_lists_t *lists) {
  int32_t *first = DART_ARENA_NEW(arena, int32_t, (int64_t)num_lists + 1);
  int32_t *at = DART_ARENA_NEW(arena, int32_t, (int64_t)pairs->count * (both_ways ? 2 : 1));
  if (!first || !at)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < pairs->count; i++) {
    first[pairs->at[i].from]++;
    if (both_ways)
      first[pairs->at[i].to]++;
  }
  for (int32_t list = 0; list < num_lists; list++)
    first[list + 1] += first[list];
  for (int32_t i = pairs->count - 1; i >= 0; i--) {
    at[--first[pairs->at[i].from]] = pairs->at[i].to;
    if (both_ways)
      at[--first[pairs->at[i].to]] = pairs->at[i].from;
  }
  *lists = (dart_lists_t){num_lists, first, at};

  /* Sort each list, and drop its repeats. */
  int32_t kept = 0;
  for (int32_t list = 0; list < num_lists; list++) {
    const int32_t start = first[list];
    DART_TRY(dart_ids_sort(at + start, first[list + 1] - start));
    first[list] = kept;
    for (int32_t i = start; i < first[list + 1]; i++)
      if (i == start || at[i] != at[kept - 1])
        at[kept++] = at[i];
  }
  first[num_lists] = kept;
  return DART_OK;
}

static dart_ret_t add_name(dart_intern_t *names, const char *name, const char *what, int32_t limit,
                           int32_t *number) {
  const size_t length = strlen(name);
  if (length == 0)
    return DART_FAIL(DART_ERR_INVAL, "a %s has an empty name", what);
  if (length > DART_LIMIT_HOST_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "a %s name is past the limit of %d bytes", what,
                     DART_LIMIT_HOST_NAME_BYTES);
  DART_TRY(dart_intern_add(names, name, length, number));
  if (names->count > limit)
    return DART_FAIL(DART_ERR_INVAL, "the network is past the limit of %d %s names", limit, what);
  return dart_check_all_name_bytes(names->keys.size);
}

dart_ret_t dart_host_names_add(dart_intern_t *names, const char *name, int32_t *number) {
  if (strchr(name, '[')) /* once saved, it would read as a host list */
    return DART_FAIL(DART_ERR_INVAL, "expected the name of one host, and found '%.80s'", name);
  return add_name(names, name, "host", DART_LIMIT_HOSTS, number);
}

dart_ret_t dart_wiring_switch(dart_wiring_t *wiring, const char *name, int32_t *number) {
  const int32_t known = wiring->switch_names.count;
  DART_TRY(DART_RESERVE(wiring->levels, wiring->level_capacity, known + 1));
  wiring->levels[known] = 0;
  return add_name(&wiring->switch_names, name, "switch", DART_LIMIT_SWITCHES, number);
}

dart_ret_t dart_wiring_link(dart_wiring_t *wiring, int32_t a, int32_t b) {
  return a == b ? DART_OK : dart_pairs_add(&wiring->links, a, b);
}

dart_ret_t dart_wiring_plug(dart_wiring_t *wiring, int32_t host, int32_t into) {
  wiring->num_hosts = DART_MAX(wiring->num_hosts, host + 1);
  return dart_pairs_add(&wiring->plugs, host, into);
}

dart_ret_t dart_wiring_plug_named(dart_wiring_t *wiring, const char *host, int32_t into) {
  int32_t number = 0;
  DART_TRY(dart_host_names_add(&wiring->host_names, host, &number));
  return dart_wiring_plug(wiring, number, into);
}

static dart_ret_t refuse_mixture(void) {
  return DART_FAIL(DART_ERR_INVAL, "a network of rings or tori can have no switches or links");
}

dart_ret_t dart_wiring_make_torus(dart_wiring_t *wiring, const dart_grid_t *grid) {
  DART_TRY(dart_grid_measure(grid, &(int32_t){0}));
  if (wiring->num_tori + 1 != wiring->switch_names.count)
    return refuse_mixture();
  DART_TRY(DART_RESERVE(wiring->tori, wiring->torus_capacity, wiring->num_tori + 1));
  wiring->tori[wiring->num_tori++] = *grid;
  return DART_OK;
}

dart_ret_t dart_wiring_place(dart_wiring_t *wiring, int32_t position) {
  const int32_t host = wiring->plugs.at[wiring->plugs.count - 1].from;
  if (wiring->host_names.count > 0 && host < wiring->places.count)
    return DART_FAIL(DART_ERR_INVAL, "the host '%s' has a place in a ring or torus already",
                     dart_intern_key(&wiring->host_names, host));
  return dart_pairs_add(&wiring->places, host, position);
}

/* Hosts that are plugged into the same switches share one attachment. */
static dart_ret_t find_attachments(dart_network_t *network, const dart_lists_t *plugs) {
  network->attachment_of = DART_ARENA_NEW(&network->arena, int32_t, network->num_hosts);
  dart_intern_t seen = {0};
  dart_pairs_t members = {0};
  dart_ret_t result = network->attachment_of ? DART_OK : DART_ERR_NOMEM;
  for (int32_t host = 0; result == DART_OK && host < network->num_hosts; host++) {
    const int32_t *switches = plugs->at + plugs->first[host];
    const int32_t count = dart_list_size(plugs, host);
    const int32_t known = seen.count;
    result = count == 0 ? DART_FAIL(DART_ERR_INVAL, "node %d is on no switch", host)
                        : dart_intern_add(&seen, switches, (size_t)count * sizeof *switches,
                                          &network->attachment_of[host]);
    for (int32_t i = 0; result == DART_OK && seen.count > known && i < count; i++)
      result = dart_pairs_add(&members, known, switches[i]);
  }
  if (result == DART_OK)
    result =
        dart_lists_from_pairs(&network->arena, &members, seen.count, false, &network->attachments);
  free(members.at);
  dart_intern_release(&seen);
  return result;
}

/*
 * A switch's level is its distance from the leaves. A leaf has more than an eighth as many hosts as
 * the fullest switch, so that a spine with a subnet manager on it does not count as one.
 */
static void find_levels(dart_network_t *network, const int32_t *stated, const int32_t *load,
                        int32_t *queue) {
  const int32_t count = network->neighbors.count;
  int32_t fullest = 0;
  for (int32_t number = 0; number < count; number++)
    fullest = DART_MAX(fullest, load[number]);
  int32_t *distances = network->levels;
  memset(distances, -1, (size_t)count * sizeof *distances);
  /* The second round is for separate fabrics that have only lightly loaded switches. */
  const int32_t thresholds[] = {fullest / 8, 0};
  for (size_t round = 0; round < DART_COUNT_OF(thresholds); round++) {
    int32_t num_leaves = 0;
    for (int32_t number = 0; number < count; number++)
      if (distances[number] < 0 && load[number] > thresholds[round])
        queue[num_leaves++] = number;
    dart_switches_search(&network->neighbors, queue, num_leaves, distances);
  }
  for (int32_t number = 0; number < count; number++) {
    const int32_t level = stated[number] > 0 ? stated[number] : DART_MAX(distances[number], 0) + 1;
    network->levels[number] = DART_MIN(level, DART_LIMIT_SWITCH_LEVELS);
  }
}

static dart_ret_t derive_tori(dart_network_t *network, dart_wiring_t *wiring) {
  if (wiring->num_tori != network->neighbors.count || wiring->links.count > 0)
    return refuse_mixture();
  if (wiring->places.count != network->num_hosts)
    return DART_FAIL(DART_ERR_INVAL, "a node has several places in rings or tori");
  int32_t *keys = NULL;
  DART_TRY(DART_ARENA_ALLOC(&wiring->scratch, keys, network->num_hosts));
  DART_TRY(DART_ARENA_ALLOC(&network->arena, network->positions, network->num_hosts));
  network->tori =
      dart_arena_copy(&network->arena, wiring->tori, wiring->num_tori, sizeof *wiring->tori);
  if (!network->tori)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < network->num_hosts; i++) {
    const dart_pair_t place = wiring->places.at[i];
    network->positions[place.from] = place.to;
    keys[place.from] = dart_grid_snake_index(dart_network_grid_of(network, place.from), place.to);
  }
  for (int32_t number = 0; number < network->num_groups; number++)
    dart_sort_by_key(keys, network->hosts_in_order + network->groups[number].first,
                     network->groups[number].num_hosts);
  return DART_OK;
}

/* Replaces a network of one ring or torus by a plain torus. */
static dart_ret_t unwrap_torus(dart_network_t **network) {
  dart_network_t *one = *network;
  const dart_ret_t result =
      dart_network_new_grid(one->source, one->tori, one->num_hosts, one->positions, network);
  if (result == DART_OK) {
    (*network)->host_names = one->host_names;
    one->host_names = (dart_intern_t){0};
  }
  dart_network_destroy(one);
  return result;
}

static dart_ret_t derive(dart_network_t *network, dart_wiring_t *wiring) {
  network->host_names = wiring->host_names;
  network->switch_names = wiring->switch_names;
  wiring->host_names = wiring->switch_names = (dart_intern_t){0};
  const int32_t count = network->switch_names.count;
  DART_TRY(
      dart_lists_from_pairs(&network->arena, &wiring->links, count, true, &network->neighbors));
  dart_lists_t plugs;
  DART_TRY(
      dart_lists_from_pairs(&wiring->scratch, &wiring->plugs, network->num_hosts, false, &plugs));
  DART_TRY(find_attachments(network, &plugs));
  network->levels = DART_ARENA_NEW(&network->arena, int32_t, count);
  int32_t *load = DART_ARENA_NEW(&wiring->scratch, int32_t, count);
  int32_t *queue = DART_ARENA_NEW(&wiring->scratch, int32_t, count);
  if (!network->levels || !load || !queue)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < plugs.first[network->num_hosts]; i++)
    load[plugs.at[i]]++;
  find_levels(network, wiring->levels, load, queue);
  DART_TRY(dart_network_form_groups(network, load, &wiring->scratch));
  DART_TRY(wiring->num_tori > 0 ? derive_tori(network, wiring)
                                : dart_network_find_grid(network, &wiring->scratch));
  return network->tori || network->as_grid ? DART_OK : dart_network_add_router(network);
}

dart_ret_t dart_wiring_finish(dart_wiring_t *wiring, dart_ret_t so_far, const char *source,
                              dart_network_t **network) {
  *network = NULL;
  dart_ret_t result = so_far;
  if (result == DART_OK && wiring->num_hosts == 0 && !wiring->is_flat)
    result = DART_FAIL(DART_ERR_INVAL, "the network has no hosts");
  if (result == DART_OK)
    result = dart_network_new(wiring->is_flat ? DART_NETWORK_FLAT : DART_NETWORK_SWITCHES, source,
                              wiring->num_hosts, network);
  if (result == DART_OK && !wiring->is_flat)
    result = derive(*network, wiring);
  if (result == DART_OK && wiring->num_tori == 1)
    result = unwrap_torus(network);
  free(wiring->tori);
  free(wiring->places.at);
  dart_intern_release(&wiring->host_names);
  dart_intern_release(&wiring->switch_names);
  free(wiring->plugs.at);
  free(wiring->links.at);
  free(wiring->levels);
  dart_arena_release(&wiring->scratch);
  return dart_network_keep_if(result, network);
}

dart_ret_t dart_network_list_plugged(const dart_network_t *network, dart_arena_t *arena,
                                     dart_lists_t *plugged) {
  dart_pairs_t pairs = {0};
  dart_ret_t result = DART_OK;
  for (int32_t host = 0; host < network->num_hosts; host++)
    DART_LIST_EACH(into, &network->attachments, network->attachment_of[host]) {
      if (result == DART_OK)
        result = dart_pairs_add(&pairs, *into, host);
    }
  if (result == DART_OK)
    result = dart_lists_from_pairs(arena, &pairs, network->neighbors.count, false, plugged);
  free(pairs.at);
  return result;
}
