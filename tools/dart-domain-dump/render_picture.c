/* The SVG picture, and the HTML page that contains it. */
#include <string.h>

#include "base/escape.h"
#include "internal/cli.h"
#include "picture/assets.h"
#include "picture/findings.h"
#include "picture/page_data.h"
#include "picture/paint.h"
#include "picture/scene_build.h"
#include "render.h"

static void put_title(const dump_view_t *view, dart_buffer_t *out) {
  const char *name = *view->job->name ? view->job->name : view->root->host;
  dart_buffer_append_text(out, *name ? "Locality of " : "Locality of the job");
  dart_append_markup(out, name);
}

static bool is_placeholder(const char *text, const char *placeholder) {
  return strncmp(text, placeholder, strlen(placeholder)) == 0;
}

static dart_ret_t fill_placeholder(dump_scene_t *scene, const char *placeholder,
                                   dart_buffer_t *out) {
  if (is_placeholder(placeholder, "{{picture}}"))
    return dump_paint(scene, out);
  if (is_placeholder(placeholder, "{{data}}"))
    return dump_write_page_data(scene, out);
  if (is_placeholder(placeholder, "{{findings}}"))
    dump_write_findings(scene->view->diagnosis, out);
  else if (is_placeholder(placeholder, "{{title}}"))
    put_title(scene->view, out);
  else if (is_placeholder(placeholder, "{{style}}"))
    dart_buffer_append_text(out, dump_page_css);
  else
    dart_buffer_printf(out, "%s\n%s\n%s", dump_page_index_js, dump_page_js, dump_page_findings_js);
  return DART_OK;
}

/* Copies page.html, and fills in its placeholders, such as {{title}}. */
static dart_ret_t put_page(dump_scene_t *scene, dart_buffer_t *out) {
  const char *rest = dump_page_html;
  for (const char *placeholder; (placeholder = strstr(rest, "{{"));
       rest = strstr(placeholder, "}}") + 2) {
    dart_buffer_append(out, rest, (size_t)(placeholder - rest));
    DART_TRY(fill_placeholder(scene, placeholder, out));
  }
  dart_buffer_append_text(out, rest);
  return DART_OK;
}

static dart_ret_t render(const dump_view_t *view, bool is_page) {
  dump_catalog_t catalog;
  dump_scene_t scene = {0};
  dart_buffer_t out = {0};
  dart_ret_t result = dump_catalog_build(&catalog, view);
  if (result == DART_OK)
    result = dump_scene_build(&scene, view, &catalog, is_page);
  if (result == DART_OK && !is_page && view->diagnosis)
    result = dump_scene_add_findings(&scene, view->diagnosis);
  if (result == DART_OK)
    result = is_page ? put_page(&scene, &out) : dump_paint(&scene, &out);
  if (result == DART_OK)
    result = cli_write(&out);
  dart_buffer_release(&out);
  dump_scene_release(&scene);
  dump_catalog_release(&catalog);
  return result;
}

dart_ret_t dump_render_svg(const dump_view_t *view) {
  return render(view, false);
}

dart_ret_t dump_render_html(const dump_view_t *view) {
  return render(view, true);
}
