#include "dart-nodemap/network_view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "base/json_write.h"
#include "base/number.h"
#include "internal/cli.h"

typedef struct {
  const dart_network_t *network;
  const char **names; /* of each host; its number, if it has no other */
  const char **sorted;
  dart_buffer_t out, list;
  dart_arena_t arena;
} printer_t;

static dart_ret_t name_hosts(printer_t *printer) {
  const dart_network_t *network = printer->network;
  printer->names = DART_ARENA_NEW(&printer->arena, const char *, network->num_hosts);
  printer->sorted = DART_ARENA_NEW(&printer->arena, const char *, network->num_hosts);
  if (!printer->names || !printer->sorted)
    return DART_ERR_NOMEM;
  for (int32_t host = 0; host < network->num_hosts; host++) {
    char number[16];
    snprintf(number, sizeof number, "%d", host);
    printer->names[host] = network->host_names.count > 0
                               ? dart_intern_key(&network->host_names, host)
                               : dart_arena_copy_text(&printer->arena, number);
    if (!printer->names[host])
      return DART_ERR_NOMEM;
  }
  return DART_OK;
}

static void append_count(dart_buffer_t *out, int64_t count, const char *one, const char *many) {
  dart_buffer_printf(out, "%" PRId64 " %s", count, count == 1 ? one : many);
}

static void append_joined(dart_buffer_t *out, const int32_t *numbers, int32_t count,
                          const char *between) {
  for (int32_t i = 0; i < count; i++)
    dart_buffer_printf(out, "%s%d", i > 0 ? between : "", numbers[i]);
}

static void append_coordinates(printer_t *printer, int32_t host) {
  const dart_network_t *network = printer->network;
  int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
  const dart_grid_t *grid = dart_network_grid_of(network, host);
  dart_grid_coordinates(grid, network->positions[host], coordinates);
  append_joined(&printer->out, coordinates, grid->num_dims, ", ");
}

static int compare_names(const void *a, const void *b) {
  return strverscmp(*(const char *const *)a, *(const char *const *)b);
}

static void append_host_list(printer_t *printer, int32_t first, int32_t count) {
  for (int32_t i = 0; i < count; i++)
    printer->sorted[i] = printer->names[printer->network->hosts_in_order[first + i]];
  qsort(printer->sorted, (size_t)count, sizeof *printer->sorted, compare_names);
  dart_buffer_truncate(&printer->list, 0);
  dart_hostlist_fold(printer->sorted, count, &printer->list);
  dart_append_printable(&printer->out, dart_buffer_text(&printer->list));
  printer->out.failed = printer->out.failed || printer->list.failed;
}

static void append_heading(dart_buffer_t *out, const dart_network_t *network) {
  const dart_grid_t *grid = &network->grid;
  if (network->num_hosts > 0)
    append_count(out, network->num_hosts, "host", "hosts");
  else
    dart_buffer_append_text(out, "any hosts");
  dart_buffer_append_text(out, " on ");
  if (network->tori) {
    dart_buffer_printf(out, "%d rings or tori", network->neighbors.count);
  } else if (network->kind == DART_NETWORK_SWITCHES) {
    append_count(out, network->neighbors.count, "switch", "switches");
  } else if (network->kind == DART_NETWORK_FLAT) {
    dart_buffer_append_text(out, "a flat network");
  } else {
    dart_buffer_printf(out, "a %s of ", dart_network_kind_names[network->kind]);
    append_joined(out, grid->dims, grid->num_dims, "x");
    for (int32_t axis = 0; network->kind == DART_NETWORK_TORUS && axis < grid->num_dims; axis++)
      if (!grid->wraps[axis] && grid->dims[axis] > 2)
        dart_buffer_printf(out, ", open along axis %d", axis);
  }
  dart_buffer_append_text(out, " (source: ");
  dart_append_printable(out, network->source);
  dart_buffer_append_text(out, ")\n");
}

static dart_ret_t print_groups(printer_t *printer) {
  const dart_network_t *network = printer->network;
  dart_buffer_t *out = &printer->out;
  int32_t num_roots = 0;
  for (int32_t number = 0; number < network->num_groups; number++) {
    const dart_switch_group_t *group = &network->groups[number];
    num_roots += group->parent < 0;
    dart_buffer_printf(out, "%*s", 2 * group->depth, "");
    dart_append_printable(out, group->name);
    if (network->tori) {
      const dart_grid_t *grid =
          dart_network_grid_of(network, network->hosts_in_order[group->first]);
      dart_buffer_append_text(out, " (");
      append_joined(out, grid->dims, grid->num_dims, "x");
      dart_buffer_append_text(out, ")");
    }
    dart_buffer_append_text(out, ": ");
    if (group->num_children == 0)
      append_host_list(printer, group->first, group->num_hosts);
    else
      append_count(out, group->num_hosts, "host", "hosts");
    dart_buffer_append_text(out, "\n");
    DART_TRY(cli_write_if_full(out));
  }
  if (num_roots > 1)
    dart_buffer_printf(out, "no switch joins these %d parts\n", num_roots);
  return DART_OK;
}

static dart_ret_t print_text(printer_t *printer, const network_view_t *view) {
  const dart_network_t *network = printer->network;
  dart_buffer_t *out = &printer->out;
  const bool has_names = network->host_names.count > 0;
  append_heading(out, network);
  DART_TRY(print_groups(printer));
  if (has_names && network->kind == DART_NETWORK_FLAT) {
    append_host_list(printer, 0, network->num_hosts);
    dart_buffer_append_text(out, "\n");
  }
  for (int32_t host = 0; has_names && network->positions && host < network->num_hosts; host++) {
    if (network->tori) {
      dart_append_printable(out, network->groups[network->group_of[host]].name);
      dart_buffer_append_text(out, " ");
    }
    dart_buffer_append_text(out, "(");
    append_coordinates(printer, host);
    dart_buffer_append_text(out, "): ");
    dart_append_printable(out, printer->names[host]);
    dart_buffer_append_text(out, "\n");
    DART_TRY(cli_write_if_full(out));
  }
  if (view->probe) {
    dart_buffer_append_text(out, "measured ");
    append_count(out, view->probe->num_pairs, "pair in ", "pairs in ");
    dart_append_real(out, view->probe->seconds, 2);
    dart_buffer_append_text(out, " s\n");
  }
  return DART_OK;
}

/* NULL `hosts` are the first ones. */
static json_t *names_to_json(const printer_t *printer, const int32_t *hosts, int32_t count) {
  json_t *names = json_array();
  for (int32_t i = 0; i < count; i++)
    names = dart_json_push(names, dart_json_string(printer->names[hosts ? hosts[i] : i]));
  return names;
}

static json_t *with_shape(json_t *object, const dart_grid_t *grid) {
  json_t *periodic = json_array();
  for (int32_t axis = 0; axis < grid->num_dims; axis++)
    periodic = dart_json_push(periodic, json_boolean(grid->wraps[axis]));
  object = dart_json_put(object, "dims", dart_json_ints(grid->dims, grid->num_dims));
  return dart_json_put(object, "periodic", periodic);
}

static dart_ret_t write_switches(printer_t *printer, dart_json_writer_t *out) {
  const dart_network_t *network = printer->network;
  dart_lists_t plugged;
  DART_TRY(dart_network_list_plugged(network, &printer->arena, &plugged));
  dart_json_open(out, "switches", '[');
  for (int32_t number = 0; number < network->neighbors.count; number++) {
    json_t *links = json_array();
    DART_LIST_EACH(next, &network->neighbors, number)
      links = dart_json_push(links, dart_json_string(dart_network_switch_name(network, *next)));
    json_t *object = json_pack("{so si so so}", "name",
                               dart_json_string(dart_network_switch_name(network, number)), "level",
                               network->levels[number], "links", links, "hosts",
                               names_to_json(printer, plugged.at + plugged.first[number],
                                             dart_list_size(&plugged, number)));
    dart_json_write(out, NULL, network->tori ? with_shape(object, &network->tori[number]) : object);
    DART_TRY(cli_write_if_full(out->text));
  }
  dart_json_close(out, ']');
  dart_json_open(out, "groups", '[');
  for (int32_t number = 0; number < network->num_groups; number++) {
    const dart_switch_group_t *group = &network->groups[number];
    dart_json_write(out, NULL,
                    json_pack("{so so so}", "name", dart_json_string(group->name), "parent",
                              dart_json_at_least(group->parent, 0), "hosts",
                              names_to_json(printer, network->hosts_in_order + group->first,
                                            group->num_hosts)));
    DART_TRY(cli_write_if_full(out->text));
  }
  dart_json_close(out, ']');
  return DART_OK;
}

static dart_ret_t write_coordinates(const dart_network_t *network, dart_json_writer_t *out) {
  dart_json_open(out, "coordinates", '[');
  for (int32_t host = 0; host < network->num_hosts; host++) {
    const dart_grid_t *grid = dart_network_grid_of(network, host);
    int32_t coordinates[DART_LIMIT_NETWORK_DIMS] = {0};
    dart_grid_coordinates(grid, network->positions[host], coordinates);
    dart_json_write(out, NULL, dart_json_ints(coordinates, grid->num_dims));
    DART_TRY(cli_write_if_full(out->text));
  }
  dart_json_close(out, ']');
  return DART_OK;
}

static dart_ret_t print_json(printer_t *printer, const dart_probe_report_t *probe) {
  const dart_network_t *network = printer->network;
  dart_json_writer_t out = {.text = &printer->out, .flags = JSON_REAL_PRECISION(15)};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out,
                         json_pack("{ss si ss so so}", "format", "dart-network-summary", "version",
                                   1, "kind", dart_network_kind_names[network->kind], "source",
                                   dart_json_string(network->source), "hosts",
                                   names_to_json(printer, NULL, network->num_hosts)));
  if (network->kind == DART_NETWORK_SWITCHES)
    DART_TRY(write_switches(printer, &out));
  if (dart_network_is_grid(network))
    dart_json_write_fields(&out, with_shape(json_object(), &network->grid));
  if (network->positions)
    DART_TRY(write_coordinates(network, &out));
  if (probe)
    dart_json_write(&out, "probe",
                    json_pack("{si sI so}", "placed", probe->num_placed, "pairs",
                              (json_int_t)probe->num_pairs, "seconds",
                              dart_json_rounded(probe->seconds, 6)));
  dart_json_close(&out, '}');
  return DART_OK;
}

dart_ret_t network_view_print(const network_view_t *view, bool as_json) {
  printer_t printer = {.network = view->network};
  dart_ret_t result = name_hosts(&printer);
  if (result == DART_OK)
    result = as_json ? print_json(&printer, view->probe) : print_text(&printer, view);
  if (result == DART_OK)
    result = cli_write(&printer.out);
  dart_buffer_release(&printer.out);
  dart_buffer_release(&printer.list);
  dart_arena_release(&printer.arena);
  return result;
}
