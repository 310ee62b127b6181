/* The map as a picture: a square for each position, in the colour of its node. */
#include "dart-nodemap/map_view.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/escape.h"
#include "map/mesh/lattice.h"

enum {
  MAX_LABELLED = 1 << 14, /* larger meshes get one shape for each run of a node's positions */
  MAX_NUMBERED = 1 << 10,

  /* In pixels. */
  MARGIN = 16,
  HEADER = 56,
  MIN_WIDTH = 560,
  USUAL_SIDE = 960,
  MAX_SQUARE = 32
};

static const char *const palette[] = {"#9ecae1", "#fdbf8a", "#a8d99b", "#f4a6a6", "#c9b8e0",
                                      "#f5e68c", "#93d6cf", "#e3c3a4", "#f3bfdd", "#cfd4d9"};

/* The last two axes span a layer. The layers stand in rows, a square apart. */
typedef struct {
  const map_view_t *view;
  int32_t columns, rows, layers_across, width, height; /* in squares */
  uint8_t *colour_of;
} sheet_t;

typedef struct {
  int32_t x, y;
} point_t;

static void lay_out(sheet_t *sheet, const dart_lattice_t *lattice) {
  sheet->columns = lattice->axes[lattice->num_axes - 1].size;
  sheet->rows = lattice->num_axes > 1 ? lattice->axes[lattice->num_axes - 2].size : 1;
  const int32_t layers = lattice->num_cells / (sheet->columns * sheet->rows);
  int32_t across = 1;
  while (across < layers &&
         (int64_t)across * across * (sheet->columns + 1) < (int64_t)layers * (sheet->rows + 1))
    across++;
  sheet->layers_across = across;
  sheet->width = across * (sheet->columns + 1) - 1;
  sheet->height = (layers + across - 1) / across * (sheet->rows + 1) - 1;
}

static point_t corner_of(const sheet_t *sheet, int32_t position) {
  const int32_t layer = position / sheet->columns / sheet->rows;
  return (point_t){layer % sheet->layers_across * (sheet->columns + 1) + position % sheet->columns,
                   layer / sheet->layers_across * (sheet->rows + 1) +
                       position / sheet->columns % sheet->rows};
}

/* Nodes that touch get different colours while there are enough. */
static dart_ret_t choose_colours(const sheet_t *sheet, const dart_lattice_t *lattice) {
  dart_arena_t arena = {0};
  dart_graph_t graph;
  int32_t *by_axis = NULL;
  const dart_ret_t result = dart_mesh_graph_of_parts(
      lattice, sheet->view->node_at, sheet->view->num_nodes, &arena, &graph, &by_axis);
  for (int32_t node = 0; result == DART_OK && node < graph.count; node++) {
    int32_t uses[DART_COUNT_OF(palette)] = {0};
    DART_GRAPH_EACH_EDGE(edge, &graph, node) {
      uses[sheet->colour_of[edge->to]] += edge->to < node;
    }
    size_t best = (size_t)node % DART_COUNT_OF(palette);
    for (size_t colour = 0; colour < DART_COUNT_OF(palette); colour++)
      if (uses[colour] < uses[best])
        best = colour;
    sheet->colour_of[node] = (uint8_t)best;
  }
  dart_arena_release(&arena);
  return result;
}

static void draw_squares(const sheet_t *sheet, dart_buffer_t *out) {
  const map_view_t *view = sheet->view;
  const bool is_labelled = view->num_positions <= MAX_LABELLED;
  dart_buffer_append_text(out, "<g shape-rendering=\"crispEdges\">\n");
  for (int32_t first = 0, end = 1; first < view->num_positions; first = end++) {
    const int32_t node = view->node_at[first];
    while (!is_labelled && end % sheet->columns != 0 && view->node_at[end] == node)
      end++;
    const point_t corner = corner_of(sheet, first);
    dart_buffer_printf(out, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"1\" fill=\"%s\">",
                       corner.x, corner.y, end - first, palette[sheet->colour_of[node]]);
    if (is_labelled) {
      dart_buffer_printf(out, "<title>position %d: rank %d on ", first, view->rank_at[first]);
      if (view->node_names)
        dart_append_markup(out, view->node_names[node]);
      else
        dart_buffer_printf(out, "node %d", node);
      dart_buffer_append_text(out, "</title>");
    }
    dart_buffer_append_text(out, "</rect>\n");
  }
  dart_buffer_append_text(out, "</g>\n");
}

/* 2 between nodes and at the rim of a layer, 1 between NUMA domains, else 0. */
static int border_between(const map_view_t *view, int32_t position, int32_t other, bool is_rim) {
  if (is_rim || view->node_at[position] != view->node_at[other])
    return 2;
  const int32_t *numa_of = view->ranks.numa_of;
  return numa_of && numa_of[view->rank_at[position]] != numa_of[view->rank_at[other]];
}

static void draw_borders(const sheet_t *sheet, int level, const char *style, dart_buffer_t *out) {
  const map_view_t *view = sheet->view;
  dart_buffer_printf(out, "<g fill=\"none\" stroke-linecap=\"square\" %s>\n<path d=\"M0 0", style);
  for (int32_t p = 0; p < view->num_positions; p++) {
    const point_t corner = corner_of(sheet, p);
    const int32_t column = p % sheet->columns;
    const int32_t row = p / sheet->columns % sheet->rows;
    if (border_between(view, p, p - 1, column == 0) == level)
      dart_buffer_printf(out, "M%d %dv1", corner.x, corner.y);
    if (border_between(view, p, p - sheet->columns, row == 0) == level)
      dart_buffer_printf(out, "M%d %dh1", corner.x, corner.y);
    if (level == 2 && column == sheet->columns - 1)
      dart_buffer_printf(out, "M%d %dv1", corner.x + 1, corner.y);
    if (level == 2 && row == sheet->rows - 1)
      dart_buffer_printf(out, "M%d %dh1", corner.x, corner.y + 1);
    if ((p + 1) % MAX_LABELLED == 0) /* XML parsers refuse very long attributes */
      dart_buffer_append_text(out, "\"/>\n<path d=\"M0 0");
  }
  dart_buffer_append_text(out, "\"/>\n</g>\n");
}

/* In pixels, since viewers differ on very small fonts. */
static void draw_ranks(const sheet_t *sheet, int32_t square, dart_buffer_t *out) {
  dart_buffer_printf(out, "<g font-size=\"%d\" text-anchor=\"middle\" pointer-events=\"none\">\n",
                     square * 3 / 8);
  for (int32_t p = 0; p < sheet->view->num_positions; p++) {
    const point_t corner = corner_of(sheet, p);
    dart_buffer_printf(out, "<text x=\"%d\" y=\"%d\">%d</text>\n",
                       MARGIN + corner.x * square + square / 2,
                       HEADER + corner.y * square + square * 5 / 8, sheet->view->rank_at[p]);
  }
  dart_buffer_append_text(out, "</g>\n");
}

static void draw(const sheet_t *sheet, dart_buffer_t *out) {
  const map_view_t *view = sheet->view;
  const int32_t fitting = USUAL_SIDE / DART_MAX(sheet->width, sheet->height);
  const int32_t square = DART_MAX(DART_MIN(fitting, MAX_SQUARE), 2);
  const int32_t width = DART_MAX(sheet->width * square + 2 * MARGIN, MIN_WIDTH);
  const int32_t height = sheet->height * square + HEADER + MARGIN;
  dart_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                     "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\">\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                     "<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">",
                     width, height, width, height, MARGIN);
  map_append_dims(out, &view->mesh);
  dart_buffer_printf(out,
                     " mesh, coloured by node</text>\n<text x=\"%d\" y=\"44\" font-size=\"13\">"
                     "cut %" PRId64 ", rank order %" PRId64 ", lower bound %" PRId64 "</text>\n"
                     "<g transform=\"translate(%d %d) scale(%d)\">\n",
                     MARGIN, view->report.cost.cut, view->report.rank_order.cut,
                     view->report.lower_bound, MARGIN, HEADER, square);
  draw_squares(sheet, out);
  if (view->report.cost.numa_cut > 0)
    draw_borders(sheet, 1, "stroke=\"#777\" stroke-width=\"0.04\"", out);
  draw_borders(sheet, 2, "stroke=\"#222\" stroke-width=\"0.1\"", out);
  dart_buffer_append_text(out, "</g>\n");
  if (view->num_positions <= MAX_NUMBERED && square >= MAX_SQUARE * 3 / 4)
    draw_ranks(sheet, square, out);
  dart_buffer_append_text(out, "</svg>\n");
}

dart_ret_t map_draw_svg(const map_view_t *view, dart_buffer_t *out) {
  if (view->num_positions > DART_LIMIT_DRAWN_POSITIONS)
    return DART_FAIL(DART_ERR_INVAL, "--svg draws up to the limit of %d positions, not %d",
                     DART_LIMIT_DRAWN_POSITIONS, view->num_positions);
  dart_lattice_t lattice;
  DART_TRY(dart_lattice_init(&lattice, &view->mesh));
  sheet_t sheet = {.view = view, .colour_of = DART_NEW(uint8_t, view->num_nodes)};
  if (!sheet.colour_of)
    return DART_ERR_NOMEM;
  lay_out(&sheet, &lattice);
  const dart_ret_t result = choose_colours(&sheet, &lattice);
  if (result == DART_OK)
    draw(&sheet, out);
  free(sheet.colour_of);
  return result == DART_OK ? dart_buffer_status(out) : result;
}
