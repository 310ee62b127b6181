/* A map in words. */
#include "map/general/map.h"

#include "base/array.h"

int dart_percent(int64_t part, int64_t whole) {
  const int percent = whole > 0 ? (int)(100.0 * (double)part / (double)whole + 0.5) : 0;
  return percent == 100 && part < whole ? 99 : percent;
}

void dart_graph_map_name_pattern(const dart_graph_map_t *map, bool is_in_bytes,
                                 dart_buffer_t *text) {
  dart_hidden_grid_describe(&map->grid, text);
  dart_buffer_printf(text, ", with %d%% of the %s", dart_percent(map->grid.weight, map->weight),
                     is_in_bytes ? "bytes" : "weight");
}

void dart_graph_map_judge(const dart_graph_map_t *map, dart_buffer_t *text) {
  const dart_mesh_cost_t *after = &map->report.cost;
  const dart_mesh_cost_t *before = &map->report.rank_order;
  const struct {
    const char *what;
    int64_t gain, of;
  } costs[] = {
      {"traffic between nodes", before->cut - after->cut, before->cut},
      {"hops", before->hops - after->hops, before->hops},
      {"traffic between switches", before->switch_cut - after->switch_cut, before->switch_cut},
      {"traffic between NUMA domains", before->numa_cut - after->numa_cut, before->numa_cut}};
  for (size_t i = 0; i < DART_COUNT_OF(costs); i++) {
    if (costs[i].gain <= 0)
      continue;
    const int percent = dart_percent(costs[i].gain, costs[i].of);
    dart_buffer_printf(text, "The new order cuts the %s by %s%d%%.", costs[i].what,
                       percent > 0 ? "" : "less than ", percent > 0 ? percent : 1);
    return;
  }
  dart_buffer_printf(text, "%s, so rank order is kept.",
                     map->weight == 0 ? "There is no traffic, and no order gains"
                     : before->cut == map->report.lower_bound ? "No order gains"
                                                              : "No order gains of those tried");
}
