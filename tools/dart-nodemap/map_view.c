#include "dart-nodemap/map_view.h"

#include <inttypes.h>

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

static void describe_request(const map_view_t *view, dart_buffer_t *out) {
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

static void append_costs(dart_buffer_t *out, const char *name, int64_t mapped, int64_t in_order) {
  dart_buffer_printf(out, "%-26s %11" PRId64 " %11" PRId64, name, mapped, in_order);
}

static void tabulate_costs(const map_view_t *view, dart_buffer_t *out) {
  const dart_mesh_cost_t *mapped = &view->report.cost;
  const dart_mesh_cost_t *in_order = &view->report.rank_order;
  dart_buffer_printf(out, "%-26s %11s %11s %12s\n", "", "mapped", "rank order", "lower bound");
  append_costs(out, "edges between nodes (cut)", mapped->cut, in_order->cut);
  dart_buffer_printf(out, " %12" PRId64, view->report.lower_bound);
  if (network_kind(view) != DART_NETWORK_FLAT)
    append_costs(out, "\nhops                      ", mapped->hops, in_order->hops);
  if (network_kind(view) == DART_NETWORK_SWITCHES)
    append_costs(out, "\nedges between switches    ", mapped->switch_cut, in_order->switch_cut);
  if (mapped->numa_cut > 0 || in_order->numa_cut > 0)
    append_costs(out, "\nedges between NUMA domains", mapped->numa_cut, in_order->numa_cut);
  dart_buffer_append_text(out, "\n");
}

dart_ret_t map_print_text(const map_view_t *view, dart_buffer_t *out) {
  describe_request(view, out);
  tabulate_costs(view, out);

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

dart_ret_t map_print_json(const map_view_t *view, dart_buffer_t *text) {
  const dart_mesh_t *mesh = &view->mesh;
  const dart_mesh_cost_t *cost = &view->report.cost;
  const dart_mesh_cost_t *in_order = &view->report.rank_order;
  json_t *periodic = json_array();
  for (int d = 0; d < mesh->num_dims; d++)
    periodic = dart_json_push(periodic, json_boolean(mesh->periods[d]));
  dart_json_writer_t out = {.text = text};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(
      &out, json_pack("{ss si so so so si si ss}", "format", "dart-map", "version", JSON_VERSION,
                      "dims", dart_json_ints(mesh->dims, mesh->num_dims), "periodic", periodic,
                      "weights", dart_json_ints(mesh->weights, mesh->num_dims), "num_ranks",
                      view->ranks.count, "num_nodes", view->num_nodes, "network",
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
