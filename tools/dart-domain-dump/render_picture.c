/* The picture alone, and the page around it. */
#include <string.h>

#include "base/escape.h"
#include "common/cli.h"
#include "picture/assets.h"
#include "picture/findings.h"
#include "picture/page_data.h"
#include "picture/paint.h"
#include "render.h"

static void put_title(const dump_view_t *view, dart_buffer_t *out) {
  const char *name = *view->job->name ? view->job->name : view->root->host;
  dart_buffer_append_text(out, *name ? "Locality of " : "Locality of the job");
  dart_append_markup(out, name);
}

static bool is_gap(const char *text, const char *gap) {
  return strncmp(text, gap, strlen(gap)) == 0;
}

static dart_ret_t fill_gap(dump_scene_t *scene, const char *gap, dart_buffer_t *out) {
  if (is_gap(gap, "{{picture}}"))
    return dump_paint(scene, out);
  if (is_gap(gap, "{{data}}"))
    return dump_write_page_data(scene, out);
  if (is_gap(gap, "{{findings}}"))
    dump_write_findings(scene->view->diagnosis, out);
  else if (is_gap(gap, "{{title}}"))
    put_title(scene->view, out);
  else if (is_gap(gap, "{{style}}"))
    dart_buffer_append_text(out, dump_page_css);
  else
    dart_buffer_printf(out, "%s\n%s", dump_page_index_js, dump_page_js);
  return DART_OK;
}

/* page.html has a gap such as {{title}} for each thing that goes in. */
static dart_ret_t put_page(dump_scene_t *scene, dart_buffer_t *out) {
  const char *rest = dump_page_html;
  for (const char *gap; (gap = strstr(rest, "{{")); rest = strstr(gap, "}}") + 2) {
    dart_buffer_append(out, rest, (size_t)(gap - rest));
    DART_TRY(fill_gap(scene, gap, out));
  }
  dart_buffer_append_text(out, rest);
  return DART_OK;
}

static dart_ret_t render(const dump_view_t *view, bool is_page) {
  dump_census_t census;
  dump_scene_t scene = {0};
  dart_buffer_t out = {0};
  dart_ret_t result = dump_census_take(&census, view);
  if (result == DART_OK)
    result = dump_scene_build(&scene, view, &census, is_page);
  if (result == DART_OK && !is_page && view->diagnosis)
    result = dump_scene_add_findings(&scene, view->diagnosis);
  if (result == DART_OK)
    result = is_page ? put_page(&scene, &out) : dump_paint(&scene, &out);
  if (result == DART_OK)
    result = cli_write(&out);
  dart_buffer_release(&out);
  dump_scene_release(&scene);
  dump_census_release(&census);
  return result;
}

dart_ret_t dump_render_svg(const dump_view_t *view) {
  return render(view, false);
}

dart_ret_t dump_render_html(const dump_view_t *view) {
  return render(view, true);
}
