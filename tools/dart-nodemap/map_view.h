/* A finished map as text, JSON or a picture. */
#ifndef DART_NODEMAP_MAP_VIEW_H
#define DART_NODEMAP_MAP_VIEW_H

#include "base/buffer.h"
#include "map/general/map.h"
#include "map/mesh/map.h"
#include "map/traffic/traffic.h"

/* Everything is borrowed. None of the mesh's arrays is NULL. */
typedef struct {
  dart_mesh_t mesh;
  const dart_traffic_t *traffic; /* in place of the mesh, with the next; or NULL */
  dart_graph_map_t graph_map;
  dart_map_ranks_t ranks;
  int32_t num_nodes, num_positions;
  const char *const *node_names; /* NULL if the nodes have only numbers */
  const int32_t *rank_at;
  const int32_t *node_at;
  dart_mesh_report_t report;
} map_view_t;

/* These write to standard output as they go, through `out`. */
dart_ret_t map_print_text(const map_view_t *view, dart_buffer_t *out);
dart_ret_t map_print_json(const map_view_t *view, dart_buffer_t *text);

/* Such as "50x48". */
void map_append_dims(dart_buffer_t *out, const dart_mesh_t *mesh);

/* Appends the picture. A mesh of more than two dimensions is drawn as its layers. */
dart_ret_t map_draw_svg(const map_view_t *view, dart_buffer_t *out);

/* The same for traffic: its matrix before and after. */
dart_ret_t map_draw_traffic(const map_view_t *view, dart_buffer_t *out);

#endif
