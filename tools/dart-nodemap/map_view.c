#include "dart-nodemap/map_view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/json_write.h"
#include "internal/cli.h"
#include "map/mesh/lattice.h"

enum {
  JSON_VERSION = 1,
  MAX_GRID_COLUMNS = 100, /* of text */
  MAX_GRID_ROWS = 64
};

static void append_list(dart_buffer_t *out, const int *numbers, int count, const char *between) {
  for (int i = 0; i < count; i++)
    dart_buffer_printf(out, "%s%d", i > 0 ? between : "", numbers[i]);
}

void map_append_dims(dart_buffer_t *out, const dart_mesh_t *mesh) {
  append_list(out, mesh->dims, mesh->num_dims, "x");
}

static bool has_other_than(const int *numbers, int count, int usual) {
  for (int i = 0; i < count; i++)
    if (numbers[i] != usual)
      return true;
  return false;
}

static dart_network_kind_t network_kind(const map_view_t *view) {
  return view->ranks.network ? view->ranks.network->kind : DART_NETWORK_FLAT;
}

static void describe_mesh(const map_view_t *view, dart_buffer_t *out) {
  const dart_mesh_t *mesh = &view->mesh;
  dart_buffer_append_text(out, "mesh     ");
  map_append_dims(out, mesh);
  if (has_other_than(mesh->periods, mesh->num_dims, 0)) {
    dart_buffer_append_text(out, ", periodic");
    if (has_other_than(mesh->periods, mesh->num_dims, 1)) {
      dart_buffer_append_text(out, " ");
      append_list(out, mesh->periods, mesh->num_dims, ",");
    }
  }
  if (has_other_than(mesh->weights, mesh->num_dims, 1)) {
    dart_buffer_append_text(out, ", weights ");
    append_list(out, mesh->weights, mesh->num_dims, ",");
  }
}

static void describe_traffic(const map_view_t *view, dart_buffer_t *out) {
  const dart_traffic_t *traffic = view->traffic;
  dart_buffer_printf(out, "traffic  %" PRId64 "%s between %d pairs of ranks",
                     view->graph_map.weight, traffic->is_in_bytes ? " bytes" : "",
                     traffic->graph.first_edge[traffic->graph.count] / 2);
  if (traffic->decimals > 0)
    dart_buffer_printf(out, ", in units of 1e-%d", traffic->decimals);
  if (view->graph_map.grid.num_axes > 0) {
    dart_buffer_append_text(out, "\npattern  ");
    dart_graph_map_name_pattern(&view->graph_map, traffic->is_in_bytes, out);
  }
}

static void describe_request(const map_view_t *view, dart_buffer_t *out) {
  (view->traffic ? describe_traffic : describe_mesh)(view, out);
  dart_buffer_printf(out, "\nranks    %d on %d node%s", view->ranks.count, view->num_nodes,
                     view->num_nodes == 1 ? "" : "s");
  if (view->ranks.count > view->num_positions)
    dart_buffer_printf(out, ", with %d left out", view->ranks.count - view->num_positions);
  dart_buffer_printf(out, "\nnetwork  %s", dart_network_kind_names[network_kind(view)]);
  const dart_network_t *network = view->ranks.network;
  if (network && dart_network_is_grid(network)) {
    dart_buffer_append_text(out, " ");
    append_list(out, network->grid.dims, network->grid.num_dims, "x");
  }
  dart_buffer_append_text(out, "\n\n");
}

static void tabulate_costs(const map_view_t *view, dart_buffer_t *out) {
  const dart_mesh_cost_t *mapped = &view->report.cost;
  const dart_mesh_cost_t *in_order = &view->report.rank_order;
  const char *unit = view->traffic && view->traffic->is_in_bytes ? "bytes" : "edges";
  const struct {
    const char *unit, *name;
    int64_t mapped, in_order;
    bool is_shown;
  } rows[] = {{unit, " between nodes (cut)", mapped->cut, in_order->cut, true},
              {"", "hops", mapped->hops, in_order->hops, network_kind(view) != DART_NETWORK_FLAT},
              {unit, " between switches", mapped->switch_cut, in_order->switch_cut,
               network_kind(view) == DART_NETWORK_SWITCHES},
              {unit, " between NUMA domains", mapped->numa_cut, in_order->numa_cut,
               mapped->numa_cut > 0 || in_order->numa_cut > 0}};
  const int width = DART_MAX(snprintf(NULL, 0, "%" PRId64, in_order->hops), 11);
  dart_buffer_printf(out, "%-26s %*s %*s %*s\n", "", width, "mapped", width, "rank order",
                     width + 1, "lower bound");
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    if (!rows[i].is_shown)
      continue;
    dart_buffer_printf(out, "%s%-*s %*" PRId64 " %*" PRId64, rows[i].unit,
                       26 - (int)strlen(rows[i].unit), rows[i].name, width, rows[i].mapped, width,
                       rows[i].in_order);
    if (i == 0)
      dart_buffer_printf(out, " %*" PRId64, width + 1, view->report.lower_bound);
    dart_buffer_append_text(out, "\n");
  }
}

dart_ret_t map_print_text(const map_view_t *view, dart_buffer_t *out) {
  describe_request(view, out);
  tabulate_costs(view, out);
  if (view->traffic) {
    dart_buffer_append_text(out, "\n");
    dart_graph_map_judge(&view->graph_map, out);
    dart_buffer_append_text(out, "\n");
    return cli_write(out);
  }

  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, &view->mesh));
  const int32_t columns = lattice.axes[lattice.num_axes - 1].size;
  int width = 1;
  for (int32_t last = view->num_nodes - 1; last >= 10; last /= 10)
    width++;
  if (lattice.num_axes == 2 && columns <= MAX_GRID_COLUMNS / (width + 1) &&
      lattice.axes[0].size <= MAX_GRID_ROWS) {
    dart_buffer_append_text(out, "\nThe node at each position:\n");
    for (int32_t p = 0; p < view->num_positions; p++)
      dart_buffer_printf(out, "%*d%c", width, view->node_at[p], (p + 1) % columns ? ' ' : '\n');
  }
  return cli_write(out);
}

static void write_ints(dart_json_writer_t *out, const char *key, const int32_t *numbers,
                       int32_t count) {
  dart_json_start(out, key);
  dart_json_append_ints(out->text, numbers, count);
}

static json_t *mesh_to_json(const dart_mesh_t *mesh) {
  json_t *periodic = json_array();
  for (int d = 0; d < mesh->num_dims; d++)
    periodic = dart_json_push(periodic, json_boolean(mesh->periods[d]));
  return json_pack("{so so so}", "dims", dart_json_ints(mesh->dims, mesh->num_dims), "periodic",
                   periodic, "weights", dart_json_ints(mesh->weights, mesh->num_dims));
}

static json_t *grid_to_json(const map_view_t *view) {
  const dart_hidden_grid_t *grid = &view->graph_map.grid;
  json_t *dims = json_array();
  json_t *periodic = json_array();
  json_t *all_to_all = json_array();
  for (int32_t a = 0; a < grid->num_axes; a++) {
    dims = dart_json_push(dims, json_integer(grid->axes[a].size));
    periodic = dart_json_push(periodic, json_boolean(grid->axes[a].line == DART_LINE_PERIODIC));
    all_to_all =
        dart_json_push(all_to_all, json_boolean(grid->axes[a].line == DART_LINE_ALL_TO_ALL));
  }
  dart_buffer_t text = {0};
  dart_graph_map_name_pattern(&view->graph_map, view->traffic->is_in_bytes, &text);
  return json_pack("{so so so sI so}", "dims", dims, "periodic", periodic, "all_to_all", all_to_all,
                   "weight", (json_int_t)grid->weight, "text", dart_json_take_text(&text));
}

static json_t *traffic_to_json(const map_view_t *view) {
  return json_pack("{sI si so}", "weight", (json_int_t)view->graph_map.weight, "decimals",
                   view->traffic->decimals, "grid",
                   view->graph_map.grid.num_axes > 0 ? grid_to_json(view) : json_null());
}

dart_ret_t map_print_json(const map_view_t *view, dart_buffer_t *text) {
  const dart_mesh_cost_t *cost = &view->report.cost;
  const dart_mesh_cost_t *in_order = &view->report.rank_order;
  dart_json_writer_t out = {.text = text};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out, json_pack("{ss si}", "format", "dart-map", "version", JSON_VERSION));
  dart_json_write_fields(&out, view->traffic ? traffic_to_json(view) : mesh_to_json(&view->mesh));
  dart_json_write_fields(&out, json_pack("{si si ss}", "num_ranks", view->ranks.count, "num_nodes",
                                         view->num_nodes, "network",
                                         dart_network_kind_names[network_kind(view)]));
  const struct {
    const char *key;
    int64_t value;
  } costs[] = {{"cut", cost->cut},
               {"hops", cost->hops},
               {"switch_cut", cost->switch_cut},
               {"numa_cut", cost->numa_cut},
               {"rank_order_cut", in_order->cut},
               {"rank_order_hops", in_order->hops},
               {"rank_order_switch_cut", in_order->switch_cut},
               {"rank_order_numa_cut", in_order->numa_cut},
               {"lower_bound", view->report.lower_bound}};
  for (size_t i = 0; i < DART_COUNT_OF(costs); i++)
    dart_json_write(&out, costs[i].key, json_integer(costs[i].value));
  if (view->node_names) {
    json_t *hosts = json_array();
    for (int32_t node = 0; node < view->num_nodes; node++)
      hosts = dart_json_push(hosts, dart_json_string(view->node_names[node]));
    dart_json_write(&out, "hosts", hosts);
  }
  write_ints(&out, "node_at", view->node_at, view->num_positions);
  write_ints(&out, "rank_at", view->rank_at, view->num_positions);
  dart_json_close(&out, '}');
  return cli_write(text);
}
