/* A network in a message: a byte or two per host, and a few per switch. */
#include <stdlib.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  TORI = -2, /* in place of the kind, as is the next */
  NO_NETWORK = -1
};

/* The members of a list that are below `limit`, each as a difference from the one before. */
static void pack_list(const dart_lists_t *lists, int32_t list, int32_t limit, int32_t *last,
                      dart_buffer_t *out) {
  const int32_t *members = lists->at + lists->first[list];
  const int32_t count = dart_ids_lower_bound(members, dart_list_size(lists, list), limit);
  dart_pack_int(out, count);
  for (int32_t i = 0; i < count; i++) {
    dart_pack_int(out, members[i] - *last);
    *last = members[i];
  }
}

static int32_t unpack_step(dart_unpacker_t *in, int32_t limit, int32_t *last) {
  return *last += dart_unpack_within(in, -*last, limit - 1 - *last);
}

static void pack_shape(const dart_grid_t *grid, dart_buffer_t *out) {
  dart_pack_int(out, grid->num_dims);
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    dart_pack_int(out, grid->dims[axis]);
    dart_pack_int(out, grid->wraps[axis]);
  }
}

static dart_grid_t unpack_shape(dart_unpacker_t *in) {
  dart_grid_t grid = {.num_dims = dart_unpack_within(in, 1, DART_LIMIT_NETWORK_DIMS)};
  for (int32_t axis = 0; axis < grid.num_dims; axis++) {
    grid.dims[axis] = dart_unpack_within(in, 1, DART_LIMIT_HOSTS);
    grid.wraps[axis] = dart_unpack_within(in, 0, 1) != 0;
  }
  return grid;
}

static void pack_tori(const dart_network_t *network, dart_buffer_t *out) {
  dart_pack_int(out, network->neighbors.count);
  for (int32_t number = 0; number < network->neighbors.count; number++) {
    dart_name_pack(dart_network_switch_name(network, number),
                   number > 0 ? dart_network_switch_name(network, number - 1) : "", out);
    pack_shape(&network->tori[number], out);
  }
  for (int32_t host = 0; host < network->num_hosts; host++) {
    dart_pack_int(out, dart_network_first_switch(network, host));
    dart_pack_int(out, network->positions[host]);
  }
}

static dart_ret_t unpack_tori(dart_unpacker_t *in, int32_t num_hosts, dart_wiring_t *wiring) {
  char name[DART_LOCALITY_HOST_MAX_SIZE] = "";
  const int32_t count = dart_unpack_within(in, 1, DART_LIMIT_SWITCHES);
  for (int32_t left = count; left > 0; left--) {
    dart_name_unpack(in, name);
    const dart_grid_t grid = unpack_shape(in);
    DART_TRY(dart_unpack_status(in));
    DART_TRY(dart_wiring_switch(wiring, name, &(int32_t){0}));
    DART_TRY(dart_wiring_make_torus(wiring, &grid));
  }
  for (int32_t host = 0, num_positions = 0; host < num_hosts && !in->failed; host++) {
    const int32_t torus = dart_unpack_within(in, 0, count - 1);
    DART_TRY(dart_grid_measure(&wiring->tori[torus], &num_positions));
    DART_TRY(dart_wiring_plug(wiring, host, torus));
    DART_TRY(dart_wiring_place(wiring, dart_unpack_within(in, 0, num_positions - 1)));
  }
  return dart_unpack_status(in);
}

static void pack_switches(const dart_network_t *network, dart_buffer_t *out) {
  const int32_t count = network->neighbors.count;
  int32_t last = 0;
  dart_pack_int(out, count);
  for (int32_t number = 0; number < count; number++) {
    dart_name_pack(dart_network_switch_name(network, number),
                   number > 0 ? dart_network_switch_name(network, number - 1) : "", out);
    dart_pack_int(out, network->levels[number]);
    pack_list(&network->neighbors, number, number, &last, out);
  }
  for (int32_t host = 0; host < network->num_hosts; host++)
    if (host > 0 && network->attachment_of[host] == network->attachment_of[host - 1])
      dart_pack_int(out, 0);
    else
      pack_list(&network->attachments, network->attachment_of[host], count, &last, out);
}

static dart_ret_t unpack_switch(dart_unpacker_t *in, dart_wiring_t *wiring, char *name,
                                int32_t *last) {
  const int32_t expected = wiring->switch_names.count;
  dart_name_unpack(in, name);
  DART_TRY(dart_unpack_status(in));
  int32_t number = 0;
  DART_TRY(dart_wiring_switch(wiring, name, &number));
  in->failed = number != expected;
  wiring->levels[number] = dart_unpack_within(in, 1, DART_LIMIT_SWITCH_LEVELS);
  for (int32_t links = dart_unpack_within(in, 0, number); links > 0; links--)
    DART_TRY(dart_wiring_link(wiring, number, unpack_step(in, number, last)));
  return dart_unpack_status(in);
}

static dart_ret_t unpack_wiring(dart_unpacker_t *in, int32_t num_hosts, dart_wiring_t *wiring) {
  char name[DART_LOCALITY_HOST_MAX_SIZE] = "";
  const int32_t count = dart_unpack_within(in, 1, DART_LIMIT_SWITCHES);
  int32_t last = 0;
  for (int32_t number = 0; number < count; number++)
    DART_TRY(unpack_switch(in, wiring, name, &last));
  int32_t num_plugs = 0;
  for (int32_t host = 0; host < num_hosts && !in->failed; host++) {
    const int32_t stated = dart_unpack_within(in, host == 0 ? 1 : 0, count);
    num_plugs = stated > 0 ? stated : num_plugs;
    for (int32_t i = 0; i < num_plugs; i++) {
      const int32_t into = stated > 0 ? unpack_step(in, count, &last)
                                      : wiring->plugs.at[wiring->plugs.count - num_plugs].to;
      DART_TRY(dart_wiring_plug(wiring, host, into));
    }
  }
  return dart_unpack_status(in);
}

static void pack_grid(const dart_network_t *network, dart_buffer_t *out) {
  pack_shape(&network->grid, out);
  for (int32_t host = 0; host < network->num_hosts; host++)
    dart_pack_int(out, network->positions[host] - (host > 0 ? network->positions[host - 1] : 0));
}

static dart_ret_t unpack_grid(dart_unpacker_t *in, const char *source, int32_t num_hosts,
                              dart_network_t **network) {
  const dart_grid_t grid = unpack_shape(in);
  int32_t num_positions = 0;
  DART_TRY(dart_grid_measure(&grid, &num_positions));
  int32_t *positions = NULL;
  DART_TRY(DART_ALLOC(positions, num_hosts));
  int32_t last = 0;
  for (int32_t host = 0; host < num_hosts; host++)
    positions[host] = unpack_step(in, num_positions, &last);
  dart_ret_t result = dart_unpack_status(in);
  if (result == DART_OK)
    result = dart_network_new_grid(source, &grid, num_hosts, positions, network);
  free(positions);
  return result;
}

void dart_network_pack(const dart_network_t *network, dart_buffer_t *out) {
  dart_pack_int(out, !network ? NO_NETWORK : network->tori ? TORI : (int64_t)network->kind);
  if (!network)
    return;
  dart_pack_text(out, network->source);
  dart_pack_int(out, network->num_hosts);
  if (dart_network_is_grid(network))
    pack_grid(network, out);
  else if (network->tori)
    pack_tori(network, out);
  else if (network->kind == DART_NETWORK_SWITCHES)
    pack_switches(network, out);
}

dart_ret_t dart_network_unpack(dart_unpacker_t *in, dart_network_t **network) {
  *network = NULL;
  const int32_t kind = dart_unpack_within(in, TORI, DART_NETWORK_MESH);
  if (kind == NO_NETWORK)
    return dart_unpack_status(in);
  const char *source = dart_unpack_text(in);
  const int32_t num_hosts = dart_unpack_within(in, 0, DART_LIMIT_HOSTS);
  DART_TRY(dart_unpack_status(in));
  if (kind == DART_NETWORK_FLAT)
    return dart_network_new(DART_NETWORK_FLAT, source, num_hosts, network);
  if (kind != DART_NETWORK_SWITCHES && kind != TORI)
    return unpack_grid(in, source, num_hosts, network);
  dart_wiring_t wiring = {0};
  const dart_ret_t result = (kind == TORI ? unpack_tori : unpack_wiring)(in, num_hosts, &wiring);
  return dart_wiring_finish(&wiring, result, source, network);
}
