/* A network as JSON. doc/nodemap.md describes the keys. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/ranges.h"
#include "network/private.h"

/* These two take over `item`. They yield the container, or free it and yield NULL on a failure. */
static json_t *with_item(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0)
    return array;
  json_decref(array);
  return NULL;
}

static json_t *with_field(json_t *object, const char *key, json_t *item) {
  if (json_object_set_new(object, key, item) == 0)
    return object;
  json_decref(object);
  return NULL;
}

static json_t *take_text(dart_buffer_t *text) {
  json_t *string = text->failed ? NULL : dart_json_string(dart_buffer_text(text));
  dart_buffer_release(text);
  return string;
}

static json_t *numbers_to_json(const int32_t *numbers, int32_t count) {
  json_t *array = json_array();
  for (int32_t i = 0; i < count; i++)
    array = with_item(array, json_integer(numbers[i]));
  return array;
}

/* A folded list where the names allow one, and else an array. NULL `hosts` are the first ones. */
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
    value = take_text(&list);
  } else {
    value = json_array();
    for (int32_t i = 0; i < count; i++)
      value = with_item(value, dart_json_string(names[i]));
  }
  free(names);
  return value;
}

static json_t *switch_to_json(const dart_network_t *network, const dart_lists_t *plugged,
                              int32_t number) {
  json_t *object = with_field(json_object(), "name",
                              dart_json_string(dart_network_switch_name(network, number)));
  object = with_field(object, "level", json_integer(network->levels[number]));
  const int32_t *hosts = plugged->at + plugged->first[number];
  const int32_t count = dart_list_size(plugged, number);
  if (count > 0 && network->host_names.count > 0) {
    object = with_field(object, "hosts", names_to_json(network, hosts, count));
  } else if (count > 0) {
    dart_buffer_t ranges = {0};
    dart_ranges_format(hosts, count, 0, &ranges);
    object = with_field(object, "nodes", take_text(&ranges));
  }
  /* Each link stands once, at its upper end. */
  json_t *links = json_array();
  DART_LIST_EACH(next, &network->neighbors, number) {
    const int32_t rise = network->levels[number] - network->levels[*next];
    if (rise > 0 || (rise == 0 && *next < number))
      links = with_item(links, dart_json_string(dart_network_switch_name(network, *next)));
  }
  if (!links || json_array_size(links) > 0)
    return with_field(object, "links", links);
  json_decref(links);
  return object;
}

static json_t *switches_to_json(const dart_network_t *network) {
  dart_arena_t scratch = {0};
  dart_lists_t plugged = {0};
  json_t *array =
      dart_network_list_plugged(network, &scratch, &plugged) == DART_OK ? json_array() : NULL;
  for (int32_t number = 0; array && number < network->neighbors.count; number++)
    array = with_item(array, switch_to_json(network, &plugged, number));
  dart_arena_release(&scratch);
  return array;
}

static json_t *with_grid(json_t *object, const dart_network_t *network) {
  const dart_grid_t *grid = &network->grid;
  object = with_field(object, "dims", numbers_to_json(grid->dims, grid->num_dims));
  json_t *periodic = json_array();
  int32_t num_positions = 1;
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    periodic = with_item(periodic, json_boolean(grid->wraps[axis]));
    num_positions *= grid->dims[axis];
  }
  object = with_field(object, "periodic", periodic);

  bool is_plain = network->num_hosts == num_positions;
  for (int32_t host = 0; is_plain && host < network->num_hosts; host++)
    is_plain = network->positions[host] == host;
  if (is_plain)
    return object;
  json_t *all = json_array();
  for (int32_t host = 0; all && host < network->num_hosts; host++) {
    int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
    dart_grid_coordinates(grid, network->positions[host], coordinates);
    all = with_item(all, numbers_to_json(coordinates, grid->num_dims));
  }
  return with_field(object, "coordinates", all);
}

json_t *dart_network_to_json(const dart_network_t *network) {
  json_t *object =
      with_field(json_object(), "kind", json_string(dart_network_kind_names[network->kind]));
  object = with_field(object, "source", dart_json_string(network->source));
  if (network->kind == DART_NETWORK_SWITCHES)
    return with_field(object, "switches", switches_to_json(network));
  if (network->host_names.count > 0)
    object = with_field(object, "hosts", names_to_json(network, NULL, network->num_hosts));
  return dart_network_is_grid(network) ? with_grid(object, network) : object;
}
