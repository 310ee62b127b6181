/* A network as JSON. doc/nodemap.md describes the keys. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/json_write.h"
#include "base/ranges.h"
#include "network/wiring.h"

/* A folded list where the names allow one, and else an array. NULL `hosts` means 0, 1, ... */
static json_t *names_to_json(const dart_network_t *network, const int32_t *hosts, int32_t count) {
  const char **names = DART_NEW(const char *, count);
  if (!names)
    return NULL;
  bool can_fold = true;
  for (int32_t i = 0; i < count; i++) {
    names[i] = dart_intern_key(&network->host_names, hosts ? hosts[i] : i);
    can_fold = can_fold && !strpbrk(names[i], "[], \t\n\v\f\r");
  }
  json_t *value = NULL;
  if (can_fold) {
    dart_buffer_t list = {0};
    dart_hostlist_fold(names, count, &list);
    value = dart_json_take_text(&list);
  } else {
    value = json_array();
    for (int32_t i = 0; i < count; i++)
      value = dart_json_push(value, dart_json_string(names[i]));
  }
  free(names);
  return value;
}

/* Adds a grid, and the places of its hosts. NULL `hosts` means 0, 1, ... */
static json_t *with_grid(json_t *object, const dart_network_t *network, const dart_grid_t *grid,
                         const int32_t *hosts, int32_t count) {
  object = dart_json_put(object, "dims", dart_json_ints(grid->dims, grid->num_dims));
  json_t *periodic = json_array();
  int32_t num_positions = 1;
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    periodic = dart_json_push(periodic, json_boolean(grid->wraps[axis]));
    num_positions *= grid->dims[axis];
  }
  object = dart_json_put(object, "periodic", periodic);

  bool is_plain = count == num_positions;
  for (int32_t i = 0; is_plain && i < count; i++)
    is_plain = network->positions[hosts ? hosts[i] : i] == i;
  if (is_plain)
    return object;
  json_t *all = json_array();
  for (int32_t i = 0; all && i < count; i++) {
    int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
    dart_grid_coordinates(grid, network->positions[hosts ? hosts[i] : i], coordinates);
    all = dart_json_push(all, dart_json_ints(coordinates, grid->num_dims));
  }
  return dart_json_put(object, "coordinates", all);
}

static json_t *switch_to_json(const dart_network_t *network, const dart_lists_t *plugged,
                              int32_t number) {
  json_t *object = dart_json_put(json_object(), "name",
                                 dart_json_string(dart_network_switch_name(network, number)));
  object = dart_json_put(object, "level", json_integer(network->levels[number]));
  const int32_t *hosts = plugged->at + plugged->first[number];
  const int32_t count = dart_list_size(plugged, number);
  if (count > 0 && network->host_names.count > 0) {
    object = dart_json_put(object, "hosts", names_to_json(network, hosts, count));
  } else if (count > 0) {
    dart_buffer_t ranges = {0};
    dart_ranges_format(hosts, count, 0, &ranges);
    object = dart_json_put(object, "nodes", dart_json_take_text(&ranges));
  }
  if (network->tori)
    return with_grid(object, network, &network->tori[number], hosts, count);
  /* Each link is written once, at its upper end. */
  json_t *links = json_array();
  DART_LIST_EACH(next, &network->neighbors, number) {
    const int32_t rise = network->levels[number] - network->levels[*next];
    if (rise > 0 || (rise == 0 && *next < number))
      links = dart_json_push(links, dart_json_string(dart_network_switch_name(network, *next)));
  }
  if (!links || json_array_size(links) > 0)
    return dart_json_put(object, "links", links);
  json_decref(links);
  return object;
}

static json_t *switches_to_json(const dart_network_t *network) {
  dart_arena_t scratch = {0};
  dart_lists_t plugged = {0};
  json_t *array =
      dart_network_list_plugged(network, &scratch, &plugged) == DART_OK ? json_array() : NULL;
  for (int32_t number = 0; array && number < network->neighbors.count; number++)
    array = dart_json_push(array, switch_to_json(network, &plugged, number));
  dart_arena_release(&scratch);
  return array;
}

json_t *dart_network_to_json(const dart_network_t *network) {
  json_t *object =
      dart_json_put(json_object(), "kind", json_string(dart_network_kind_names[network->kind]));
  object = dart_json_put(object, "source", dart_json_string(network->source));
  if (network->kind == DART_NETWORK_SWITCHES)
    return dart_json_put(object, "switches", switches_to_json(network));
  if (network->host_names.count > 0)
    object = dart_json_put(object, "hosts", names_to_json(network, NULL, network->num_hosts));
  return dart_network_is_grid(network)
             ? with_grid(object, network, &network->grid, NULL, network->num_hosts)
             : object;
}
