#include "dart-nodemap/network_view.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "common/cli.h"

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
  dart_grid_coordinates(&network->grid, network->positions[host], coordinates);
  append_joined(&printer->out, coordinates, network->grid.num_dims, ", ");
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
  if (network->kind == DART_NETWORK_SWITCHES) {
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
static dart_ret_t print_names(printer_t *printer, const int32_t *hosts, int32_t count) {
  dart_buffer_append_text(&printer->out, "\"hosts\": [");
  for (int32_t i = 0; i < count; i++) {
    dart_buffer_append_text(&printer->out, i > 0 ? ", " : "");
    dart_append_json(&printer->out, printer->names[hosts ? hosts[i] : i]);
    DART_TRY(cli_write_if_full(&printer->out));
  }
  dart_buffer_append_text(&printer->out, "]");
  return DART_OK;
}

static void start_entry(dart_buffer_t *out, int32_t number, const char *name) {
  dart_buffer_printf(out, "%s\n    {\"name\": ", number > 0 ? "," : "");
  dart_append_json(out, name);
}

static dart_ret_t print_switches_as_json(printer_t *printer) {
  const dart_network_t *network = printer->network;
  dart_buffer_t *out = &printer->out;
  dart_lists_t plugged;
  DART_TRY(dart_network_list_plugged(network, &printer->arena, &plugged));
  dart_buffer_append_text(out, ",\n  \"switches\": [");
  for (int32_t number = 0; number < network->neighbors.count; number++) {
    start_entry(out, number, dart_network_switch_name(network, number));
    dart_buffer_printf(out, ", \"level\": %d, \"links\": [", network->levels[number]);
    const char *between = "";
    DART_LIST_EACH(next, &network->neighbors, number) {
      dart_buffer_append_text(out, between);
      dart_append_json(out, dart_network_switch_name(network, *next));
      between = ", ";
    }
    dart_buffer_append_text(out, "], ");
    DART_TRY(
        print_names(printer, plugged.at + plugged.first[number], dart_list_size(&plugged, number)));
    dart_buffer_append_text(out, "}");
    DART_TRY(cli_write_if_full(out));
  }
  dart_buffer_append_text(out, "\n  ],\n  \"groups\": [");
  for (int32_t number = 0; number < network->num_groups; number++) {
    const dart_switch_group_t *group = &network->groups[number];
    start_entry(out, number, group->name);
    if (group->parent < 0)
      dart_buffer_append_text(out, ", \"parent\": null, ");
    else
      dart_buffer_printf(out, ", \"parent\": %d, ", group->parent);
    DART_TRY(print_names(printer, network->hosts_in_order + group->first, group->num_hosts));
    dart_buffer_append_text(out, "}");
  }
  dart_buffer_append_text(out, "\n  ]");
  return DART_OK;
}

static dart_ret_t print_grid_as_json(printer_t *printer) {
  const dart_grid_t *grid = &printer->network->grid;
  dart_buffer_t *out = &printer->out;
  dart_buffer_append_text(out, ",\n  \"dims\": [");
  append_joined(out, grid->dims, grid->num_dims, ", ");
  dart_buffer_append_text(out, "],\n  \"periodic\": [");
  for (int32_t axis = 0; axis < grid->num_dims; axis++)
    dart_buffer_printf(out, "%s%s", axis > 0 ? ", " : "", grid->wraps[axis] ? "true" : "false");
  dart_buffer_append_text(out, "],\n  \"coordinates\": [");
  for (int32_t host = 0; host < printer->network->num_hosts; host++) {
    dart_buffer_append_text(out, host > 0 ? ", [" : "[");
    append_coordinates(printer, host);
    dart_buffer_append_text(out, "]");
    DART_TRY(cli_write_if_full(out));
  }
  dart_buffer_append_text(out, "]");
  return DART_OK;
}

static dart_ret_t print_json(printer_t *printer, const dart_probe_report_t *probe) {
  const dart_network_t *network = printer->network;
  dart_buffer_t *out = &printer->out;
  dart_buffer_printf(out,
                     "{\n  \"format\": \"dart-network-summary\",\n  \"version\": 1,\n"
                     "  \"kind\": \"%s\",\n  \"source\": ",
                     dart_network_kind_names[network->kind]);
  dart_append_json(out, network->source);
  dart_buffer_append_text(out, ",\n  ");
  DART_TRY(print_names(printer, NULL, network->num_hosts));
  if (network->kind == DART_NETWORK_SWITCHES)
    DART_TRY(print_switches_as_json(printer));
  if (dart_network_is_grid(network))
    DART_TRY(print_grid_as_json(printer));
  if (probe) {
    dart_buffer_printf(out,
                       ",\n  \"probe\": {\"placed\": %d, \"pairs\": %" PRId64 ", \"seconds\": ",
                       probe->num_placed, probe->num_pairs);
    dart_append_real(out, probe->seconds, 6);
    dart_buffer_append_text(out, "}");
  }
  dart_buffer_append_text(out, "\n}\n");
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
