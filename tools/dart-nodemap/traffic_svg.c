/*
 * The traffic matrix in rank order and as mapped, with the ranks sorted by node. What lies outside
 * the squares on the diagonal crosses the network. In a large job a cell sums many pairs of ranks,
 * and a second row of matrices shows the first nodes enlarged.
 */
#include "dart-nodemap/map_view.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"

enum {
  MAX_CELLS = 200, /* along a side */
  NUM_SHADES = 5,
  SHADE_RATIO = 4,
  MAX_RULED_NODES = 32,
  ENLARGED_NODES = 6,
  MAX_SQUARES = 4096,

  /* In pixels. */
  SIDE = 400,
  MARGIN = 20,
  HEADER = 84,
  CAPTION = 28
};

/* Within nodes, and between them. The heaviest comes first. */
static const char *const shades[2][NUM_SHADES] = {
    {"#08306b", "#2166ac", "#4393c3", "#92c5de", "#cfe3f0"},
    {"#8c2d04", "#d94801", "#f58a3c", "#fdbe85", "#fee3c8"}};

typedef struct {
  const map_view_t *view;
  int32_t *first_place;                     /* of each node, and one more */
  int32_t *place_of;                        /* each rank's row and column */
  int32_t num_nodes, num_places, num_cells; /* that the present row of matrices shows */
  int64_t (*sums[2])[2];                    /* of each cell of both matrices, as `shades` */
  int64_t heaviest;
} sheet_t;

static void add_up(sheet_t *sheet, bool is_mapped) {
  const map_view_t *view = sheet->view;
  const dart_graph_t *graph = &view->traffic->graph;
  int64_t(*sums)[2] = memset(sheet->sums[is_mapped], 0, sizeof *sums * MAX_CELLS * MAX_CELLS);
  for (int32_t v = 0; v < graph->count; v++) {
    const int32_t rank = is_mapped ? view->rank_at[v] : v;
    const int64_t row = (int64_t)sheet->place_of[rank] * sheet->num_cells / sheet->num_places;
    DART_GRAPH_EACH_EDGE(edge, graph, v) {
      const int32_t other = is_mapped ? view->rank_at[edge->to] : edge->to;
      const int64_t column = (int64_t)sheet->place_of[other] * sheet->num_cells / sheet->num_places;
      if (row >= sheet->num_cells || column >= sheet->num_cells)
        continue;
      int64_t *cell = sums[row * sheet->num_cells + column];
      cell[view->ranks.node_of[rank] != view->ranks.node_of[other]] += edge->weight;
      sheet->heaviest = DART_MAX(sheet->heaviest, cell[0] + cell[1]);
    }
  }
}

/* An index into all the shades, or -1 for an empty cell. */
static int shade_of(const sheet_t *sheet, const int64_t cell[2]) {
  int shade = 0;
  for (int64_t limit = sheet->heaviest / SHADE_RATIO;
       shade < NUM_SHADES - 1 && cell[0] + cell[1] <= limit; limit /= SHADE_RATIO)
    shade++;
  return cell[0] + cell[1] == 0 ? -1 : (cell[1] > cell[0]) * NUM_SHADES + shade;
}

static void draw_cells(const sheet_t *sheet, bool is_mapped, dart_buffer_t *out) {
  const int32_t count = sheet->num_cells;
  dart_buffer_printf(out,
                     "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
                     "shape-rendering=\"crispEdges\">\n",
                     SIDE, SIDE, count, count);
  for (int shade = 0; shade < 2 * NUM_SHADES; shade++) {
    dart_buffer_printf(out, "<path class=\"%s\" fill=\"%s\" d=\"M0 0",
                       shade < NUM_SHADES ? "within" : "between",
                       shades[shade / NUM_SHADES][shade % NUM_SHADES]);
    for (int32_t cell = 0; cell < count * count; cell++)
      if (shade_of(sheet, sheet->sums[is_mapped][cell]) == shade)
        dart_buffer_printf(out, "M%d %dh1v1h-1z", cell % count, cell / count);
    dart_buffer_append_text(out, "\"/>\n");
  }
  dart_buffer_append_text(out, "</svg>\n");
}

/* Where the nodes are too many to tell apart, a square is drawn round several. */
static void draw_borders(const sheet_t *sheet, dart_buffer_t *out) {
  const int32_t count = sheet->num_places;
  const int32_t step = (sheet->num_nodes - 1) / MAX_SQUARES + 1;
  const double pixel = (double)count / SIDE;
  dart_buffer_printf(out,
                     "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" fill=\"none\" "
                     "stroke=\"#222\" stroke-width=\"%g\" pointer-events=\"all\">\n",
                     SIDE, SIDE, count, count, pixel * fmin(1, 40.0 / sheet->num_nodes));
  for (int32_t node = 0; node < sheet->num_nodes; node += step) {
    const int32_t last = DART_MIN(node + step, sheet->num_nodes) - 1;
    const int32_t first = sheet->first_place[node];
    const int32_t size = sheet->first_place[last + 1] - first;
    if (sheet->num_nodes <= MAX_RULED_NODES && node > 0)
      dart_buffer_printf(out, "<path stroke-opacity=\"0.15\" d=\"M%d 0v%dM0 %dh%d\"/>\n", first,
                         count, first, count);
    dart_buffer_printf(out,
                       "<rect class=\"node\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\"><title>",
                       first, first, size, size);
    if (last > node)
      dart_buffer_printf(out, "nodes %d to %d", node, last);
    else if (sheet->view->node_names)
      dart_append_markup(out, sheet->view->node_names[node]);
    else
      dart_buffer_printf(out, "node %d", node);
    dart_buffer_append_text(out, "</title></rect>\n");
  }
  dart_buffer_printf(out,
                     "</svg>\n<rect width=\"%d\" height=\"%d\" fill=\"none\" stroke=\"#888\"/>\n",
                     SIDE, SIDE);
}

static void draw_row(sheet_t *sheet, int32_t num_nodes, int32_t top, dart_buffer_t *out) {
  const map_view_t *view = sheet->view;
  sheet->num_nodes = num_nodes;
  sheet->num_places = sheet->first_place[num_nodes];
  sheet->num_cells = DART_MIN(sheet->num_places, MAX_CELLS);
  sheet->heaviest = 0;
  add_up(sheet, false);
  add_up(sheet, true);
  for (int is_mapped = 0; is_mapped < 2; is_mapped++) {
    const int64_t cut = is_mapped ? view->report.cost.cut : view->report.rank_order.cut;
    dart_buffer_printf(out, "<g transform=\"translate(%d %d)\">\n<text y=\"-8\">%s",
                       MARGIN + is_mapped * (SIDE + MARGIN), top + CAPTION,
                       is_mapped ? "Mapped" : "Rank order");
    if (num_nodes < view->num_nodes)
      dart_buffer_printf(out, ": the first %d nodes</text>\n", num_nodes);
    else
      dart_buffer_printf(out, ": %" PRId64 "%s between nodes (%d%%)</text>\n", cut,
                         view->traffic->is_in_bytes ? " bytes" : "",
                         dart_percent(cut, view->graph_map.weight));
    draw_cells(sheet, is_mapped, out);
    draw_borders(sheet, out);
    dart_buffer_append_text(out, "</g>\n");
  }
}

static void draw_legend(dart_buffer_t *out) {
  for (int shade = 0; shade < 2 * NUM_SHADES; shade++)
    dart_buffer_printf(out, "<rect x=\"%d\" y=\"60\" width=\"12\" height=\"12\" fill=\"%s\"/>\n",
                       MARGIN + shade / NUM_SHADES * 180 + shade % NUM_SHADES * 12,
                       shades[shade / NUM_SHADES][shade % NUM_SHADES]);
  dart_buffer_printf(out,
                     "<text x=\"%d\" y=\"71\">within a node</text>\n"
                     "<text x=\"%d\" y=\"71\">between nodes</text>\n"
                     "<text x=\"%d\" y=\"71\">Each paler shade is a quarter as much.</text>\n",
                     MARGIN + 66, MARGIN + 246, 2 * MARGIN + SIDE);
}

static dart_ret_t draw(sheet_t *sheet, dart_arena_t *arena, dart_buffer_t *out) {
  const map_view_t *view = sheet->view;
  const int32_t count = view->ranks.count;
  int32_t *ranks = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, ranks, count));
  DART_TRY(DART_ARENA_ALLOC(arena, sheet->place_of, count));
  DART_TRY(DART_ARENA_ALLOC(arena, sheet->first_place, view->num_nodes + 1));
  for (int i = 0; i < 2; i++)
    DART_TRY(DART_ARENA_ALLOC(arena, sheet->sums[i], (int64_t)MAX_CELLS * MAX_CELLS));
  dart_map_group_by_label(view->ranks.node_of, count, view->num_nodes, sheet->first_place, ranks);
  for (int32_t place = 0; place < count; place++)
    sheet->place_of[ranks[place]] = place;

  const bool enlarges = view->num_nodes > MAX_RULED_NODES && sheet->first_place[ENLARGED_NODES] > 0;
  const int32_t width = 2 * SIDE + 3 * MARGIN;
  const int32_t height = HEADER + (1 + enlarges) * (CAPTION + SIDE + MARGIN);
  dart_buffer_printf(out,
                     "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                     "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"13\">\n"
                     "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
                     "<text x=\"%d\" y=\"26\" font-size=\"16\" font-weight=\"bold\">Traffic "
                     "between %d ranks, sorted by their %d nodes</text>\n<text x=\"%d\" y=\"47\">",
                     width, height, width, height, MARGIN, count, view->num_nodes, MARGIN);
  dart_graph_map_judge(&view->graph_map, out);
  dart_buffer_append_text(out, "</text>\n");
  draw_legend(out);
  draw_row(sheet, view->num_nodes, HEADER, out);
  if (enlarges)
    draw_row(sheet, ENLARGED_NODES, HEADER + CAPTION + SIDE + MARGIN, out);
  dart_buffer_append_text(out, "</svg>\n");
  return dart_buffer_status(out);
}

dart_ret_t map_draw_traffic(const map_view_t *view, dart_buffer_t *out) {
  sheet_t sheet = {.view = view};
  dart_arena_t arena = {0};
  const dart_ret_t result = draw(&sheet, &arena, out);
  dart_arena_release(&arena);
  return result;
}
