/* A network from JSON. doc/nodemap.md describes the keys. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/json.h"
#include "base/ranges.h"
#include "network/wiring.h"

/* Puts the value's file and line before the text of a failure. */
static dart_ret_t at_value(dart_ret_t result, const dart_json_t *json, const json_t *value) {
  return result == DART_OK ? DART_OK : DART_JSON_FAIL_WITHIN(result, json, value);
}

/* Names are one list, or an array. In an array, only an entry with a bracket is a list. */
static dart_ret_t visit_names(const dart_json_t *json, const json_t *object, const char *key,
                              dart_hostlist_visitor_t *visit, void *context) {
  const json_t *value = dart_json_field(object, key);
  if (json_is_string(value))
    return at_value(dart_hostlist_expand(json_string_value(value), visit, context), json, value);
  if (value && !json_is_array(value))
    return DART_JSON_FAIL(json, object, "\"%s\" must be a string or an array of strings", key);
  for (size_t i = 0; i < json_array_size(value); i++) {
    const json_t *entry = json_array_get(value, i);
    const char *name = json_string_value(entry);
    if (!name)
      return DART_JSON_FAIL(json, value, "each entry of \"%s\" must be a string", key);
    const bool is_list = strchr(name, '[') && strcmp(key, "hosts") == 0;
    DART_TRY(at_value(is_list ? dart_hostlist_expand(name, visit, context) : visit(name, context),
                      json, entry));
  }
  return DART_OK;
}

/* Reads one number per axis, from `low` up, and below its entry in `limits` if there are any. */
static dart_ret_t read_axes(const dart_json_t *json, const json_t *array, const char *what,
                            int32_t low, const int32_t *limits, int32_t *numbers) {
  for (size_t axis = 0; axis < json_array_size(array); axis++) {
    const json_t *entry = json_array_get(array, axis);
    if (!json_is_number(entry))
      return DART_JSON_FAIL(json, array, "\"%s\" must hold whole numbers", what);
    int64_t number = 0;
    DART_TRY(dart_json_int(json, entry, what, low, limits ? limits[axis] - 1 : DART_LIMIT_HOSTS,
                           &number));
    numbers[axis] = (int32_t)number;
  }
  return DART_OK;
}

static dart_ret_t read_shape(const dart_json_t *json, const json_t *value, bool is_torus,
                             dart_grid_t *grid, int32_t *num_positions) {
  json_t *dims = NULL;
  json_t *periodic = NULL;
  DART_TRY(dart_json_get_array(json, value, "dims", &dims));
  DART_TRY(dart_json_get_array(json, value, "periodic", &periodic));
  grid->num_dims = (int32_t)json_array_size(dims);
  if (grid->num_dims <= DART_LIMIT_NETWORK_DIMS)
    DART_TRY(read_axes(json, dims, "dims", 1, NULL, grid->dims));
  DART_TRY(at_value(dart_grid_measure(grid, num_positions), json, dims));
  for (int32_t axis = 0; axis < grid->num_dims; axis++) {
    const json_t *flag = periodic ? json_array_get(periodic, (size_t)axis) : json_boolean(is_torus);
    if (!json_is_boolean(flag) || json_array_size(periodic) > json_array_size(dims))
      return DART_JSON_FAIL(json, periodic, "\"periodic\" needs true or false for each dimension");
    grid->wraps[axis] = json_is_true(flag);
  }
  return DART_OK;
}

static dart_ret_t read_positions(const dart_json_t *json, const json_t *all,
                                 const dart_grid_t *grid, int32_t *positions) {
  for (size_t host = 0; host < json_array_size(all); host++) {
    const json_t *entry = json_array_get(all, host);
    if (json_array_size(entry) != (size_t)grid->num_dims)
      return DART_JSON_FAIL(json, json_is_array(entry) ? entry : all,
                            "each entry of \"coordinates\" must be an array of %d numbers",
                            grid->num_dims);
    int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
    DART_TRY(read_axes(json, entry, "coordinates", 0, grid->dims, coordinates));
    for (int32_t axis = 0; axis < grid->num_dims; axis++)
      positions[host] = positions[host] * grid->dims[axis] + coordinates[axis];
  }
  return DART_OK;
}

typedef struct {
  dart_wiring_t wiring;
  int32_t current; /* the switch being read */
  bool has_numbers;
  int32_t *positions; /* of its hosts, if it is a torus; NULL for row-major order */
  int32_t num_positions, num_placed;
} graph_t;

static dart_ret_t place_host(graph_t *graph) {
  if (graph->current >= graph->wiring.num_tori)
    return DART_OK;
  const int32_t index = graph->num_placed++;
  if (index >= graph->num_positions)
    return DART_FAIL(DART_ERR_INVAL, "there are more hosts than the %d positions", index);
  return dart_wiring_place(&graph->wiring, graph->positions ? graph->positions[index] : index);
}

static dart_ret_t read_places(const dart_json_t *json, const json_t *object, graph_t *graph) {
  const dart_grid_t *grid = &graph->wiring.tori[graph->current];
  json_t *all = NULL;
  graph->positions = NULL;
  graph->num_placed = 0;
  DART_TRY(dart_json_get_array(json, object, "coordinates", &all));
  if (!all)
    return dart_grid_measure(grid, &graph->num_positions);
  graph->num_positions = (int32_t)json_array_size(all);
  DART_TRY(DART_ARENA_ALLOC(&graph->wiring.scratch, graph->positions, graph->num_positions));
  return read_positions(json, all, grid, graph->positions);
}

static dart_ret_t plug_host(const char *name, void *context) {
  graph_t *graph = context;
  DART_TRY(dart_wiring_plug_named(&graph->wiring, name, graph->current));
  return place_host(graph);
}

static dart_ret_t link_switch(const char *name, void *context) {
  graph_t *graph = context;
  const int32_t other = dart_intern_find(&graph->wiring.switch_names, name, strlen(name));
  if (other < 0)
    return DART_FAIL(DART_ERR_INVAL, "there is no switch '%.80s'", name);
  if (other == graph->current)
    return DART_FAIL(DART_ERR_INVAL, "the switch '%.80s' is linked to itself", name);
  return dart_wiring_link(&graph->wiring, graph->current, other);
}

static dart_ret_t plug_nodes(graph_t *graph, const char *ranges) {
  while (dart_ranges_remain(ranges)) {
    dart_range_t range;
    DART_TRY(dart_range_scan(&ranges, DART_LIMIT_HOSTS - 1, &range));
    for (int32_t i = 0; i < range.count; i++) {
      DART_TRY(dart_wiring_plug(&graph->wiring, range.first + i * range.stride, graph->current));
      DART_TRY(place_host(graph));
    }
    graph->has_numbers = true;
  }
  return DART_OK;
}

static dart_ret_t declare_switch(const dart_json_t *json, json_t *object, dart_wiring_t *wiring) {
  static const char *const keys[] = {"!name", "level", "hosts", "nodes", "links", NULL};
  static const char *const torus_keys[] = {"!name", "level",    "hosts",       "nodes",
                                           "dims",  "periodic", "coordinates", NULL};
  const bool is_torus = dart_json_field(object, "dims") != NULL;
  DART_TRY(dart_json_check_object(json, object, "a switch", is_torus ? torus_keys : keys));
  const char *name = "";
  DART_TRY(dart_json_get_text(json, object, "name", &name));
  const int32_t known = wiring->switch_names.count;
  int32_t number = 0;
  DART_TRY(at_value(dart_wiring_switch(wiring, name, &number), json, object));
  if (number < known)
    return DART_JSON_FAIL(json, object, "there are two switches called '%.80s'", name);
  if (is_torus) {
    dart_grid_t grid = {0};
    DART_TRY(read_shape(json, object, true, &grid, &(int32_t){0}));
    DART_TRY(at_value(dart_wiring_make_torus(wiring, &grid), json, object));
  }
  return dart_json_get_int(json, object, "level", 1, DART_LIMIT_SWITCH_LEVELS,
                           &wiring->levels[number]);
}

static dart_ret_t read_graph(const dart_json_t *json, const json_t *value, graph_t *graph) {
  json_t *switches = NULL;
  DART_TRY(dart_json_get_array(json, value, "switches", &switches));
  for (size_t i = 0; i < json_array_size(switches); i++)
    DART_TRY(declare_switch(json, json_array_get(switches, i), &graph->wiring));
  for (size_t i = 0; i < json_array_size(switches); i++) {
    const json_t *object = json_array_get(switches, i);
    const char *nodes = "";
    graph->current = (int32_t)i;
    if (graph->current < graph->wiring.num_tori)
      DART_TRY(read_places(json, object, graph));
    DART_TRY(visit_names(json, object, "hosts", plug_host, graph));
    DART_TRY(visit_names(json, object, "links", link_switch, graph));
    DART_TRY(dart_json_get_text(json, object, "nodes", &nodes));
    DART_TRY(at_value(plug_nodes(graph, nodes), json, object));
    if (graph->has_numbers && graph->wiring.host_names.count > 0)
      return DART_JSON_FAIL(json, object, "a network has either \"hosts\" or \"nodes\", not both");
  }
  return DART_OK;
}

static dart_ret_t read_switches(const dart_json_t *json, const json_t *value, const char *source,
                                dart_network_t **network) {
  graph_t graph = {0};
  const dart_ret_t read = read_graph(json, value, &graph);
  const dart_ret_t result = dart_wiring_finish(&graph.wiring, read, source, network);
  return read == DART_OK ? at_value(result, json, value) : read;
}

static dart_ret_t add_distinct_host(const char *name, void *context) {
  dart_intern_t *names = context;
  const int32_t known = names->count;
  int32_t number = 0;
  DART_TRY(dart_host_names_add(names, name, &number));
  return number == known ? DART_OK
                         : DART_FAIL(DART_ERR_INVAL, "the host '%s' is listed twice", name);
}

static dart_ret_t read_grid(const dart_json_t *json, const json_t *value, bool is_torus,
                            const char *source, int32_t num_names, dart_network_t **network) {
  dart_grid_t grid = {0};
  int32_t count = 0;
  json_t *all = NULL;
  DART_TRY(read_shape(json, value, is_torus, &grid, &count));
  DART_TRY(dart_json_get_array(json, value, "coordinates", &all));
  if (!all)
    return at_value(
        dart_network_new_grid(source, &grid, num_names > 0 ? num_names : count, NULL, network),
        json, value);
  count = (int32_t)json_array_size(all);
  if (count == 0 || count > DART_LIMIT_HOSTS)
    return DART_JSON_FAIL(json, all, "\"coordinates\" must have from 1 to the limit of %d entries",
                          DART_LIMIT_HOSTS);
  if (num_names > 0 && count != num_names)
    return DART_JSON_FAIL(json, all, "there are %d \"coordinates\" for %d hosts", count, num_names);
  int32_t *positions = DART_NEW(int32_t, count);
  dart_ret_t result = positions ? read_positions(json, all, &grid, positions) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = dart_network_new_grid(source, &grid, count, positions, network);
  free(positions);
  return result;
}

static dart_ret_t read_without_switches(const dart_json_t *json, const json_t *value, int kind,
                                        const char *source, dart_network_t **network) {
  dart_intern_t names = {0};
  dart_ret_t result = visit_names(json, value, "hosts", add_distinct_host, &names);
  if (result == DART_OK && kind == DART_NETWORK_FLAT)
    result = dart_network_new(DART_NETWORK_FLAT, source, names.count, network);
  else if (result == DART_OK)
    result = read_grid(json, value, kind == DART_NETWORK_TORUS, source, names.count, network);
  if (result == DART_OK)
    (*network)->host_names = names;
  else
    dart_intern_release(&names);
  return result;
}

static dart_ret_t read_network(const dart_json_t *json, json_t *value, dart_network_t **network) {
#define COMMON_KEYS "format", "version", "kind", "source"
  static const char *const flat_keys[] = {COMMON_KEYS, "hosts", NULL};
  static const char *const graph_keys[] = {COMMON_KEYS, "!switches", NULL};
  static const char *const grid_keys[] = {COMMON_KEYS, "!dims",       "periodic",
                                          "hosts",     "coordinates", NULL};
  static const char *const *const keys[] = {flat_keys, graph_keys, grid_keys, grid_keys};
  if (json_is_string(value))
    return at_value(dart_network_from_shape(json_string_value(value), network), json, value);
  int kind = dart_json_field(value, "switches") ? DART_NETWORK_SWITCHES : -1;
  DART_TRY(dart_json_get_choice(json, value, "kind", dart_network_kind_names,
                                DART_COUNT_OF(dart_network_kind_names), &kind));
  if (kind < 0)
    return DART_JSON_FAIL(json, value,
                          "a network must be an object with a \"kind\": flat, switches, torus or "
                          "mesh");
  DART_TRY(dart_json_check_object(json, value, "the network", keys[kind]));
  const char *source = "json";
  DART_TRY(dart_json_get_text(json, value, "source", &source));
  if (strlen(source) >= DART_NETWORK_SOURCE_SIZE)
    return DART_JSON_FAIL(json, dart_json_field(value, "source"),
                          "\"source\" is past the limit of %d bytes", DART_NETWORK_SOURCE_SIZE - 1);
  return kind == DART_NETWORK_SWITCHES ? read_switches(json, value, source, network)
                                       : read_without_switches(json, value, kind, source, network);
}

dart_ret_t dart_network_from_json(const dart_json_t *json, json_t *value,
                                  dart_network_t **network) {
  *network = NULL;
  DART_TRY(read_network(json, value, network));
  return dart_network_keep_if(dart_network_set_origin(*network, json->document->name), network);
}
