#include "findings.h"

#include <stdio.h>
#include <string.h>

#include "base/escape.h"
#include "base/text.h"
#include "launch/launcher.h"

enum {
  LIST_BYTES = 40
};

typedef struct {
  char text[LIST_BYTES + sizeof "…"];
} short_list_t;

/* In a large job a list may take megabytes. It is cut at a comma, or else between characters. */
static short_list_t shorten(const char *list) {
  size_t length = strnlen(list, LIST_BYTES);
  if (list[length]) {
    const char *comma = memrchr(list, ',', length);
    length = comma ? (size_t)(comma - list) + 1 : length;
    while (length > 0 && (list[length] & 0xc0) == 0x80)
      length--;
  }
  short_list_t cut;
  snprintf(cut.text, sizeof cut.text, "%.*s%s", (int)length, list, list[length] ? "…" : "");
  return cut;
}

static const char *noun_of(const dart_finding_t *finding) {
  return finding->num_units > 1 ? "units" : "unit";
}

static void put_between(dart_buffer_t *out, const char *before, const char *text,
                        const char *after) {
  dart_buffer_append_text(out, before);
  dart_append_markup(out, text);
  dart_buffer_append_text(out, after);
}

static bool is_long(const char *list) {
  return strnlen(list, LIST_BYTES + 1) > LIST_BYTES;
}

/* The whole of each list is in one element with that class name, where the script reads it. */
static void put_start_of_list(dart_buffer_t *out, const char *name, const char *list) {
  dart_buffer_printf(out, "<bdi class=\"%s\">", is_long(list) ? "cut" : name);
  put_between(out, "", shorten(list).text, "</bdi>");
}

static void put_long_list(dart_buffer_t *out, const char *name, const char *list) {
  if (!is_long(list))
    return;
  dart_buffer_printf(out,
                     "<details class=\"whole\"><summary><span>All %s</span></summary><p "
                     "class=\"%s\" tabindex=\"0\">",
                     name, name);
  put_between(out, "", list, "</p></details>\n");
}

static void write_finding(const dart_diagnosis_t *diagnosis, const dart_finding_t *finding,
                          dart_buffer_t *out) {
  put_between(out, "<article class=\"finding\"><h3>", finding->id, "</h3>\n<span class=\"where\">");
  if (finding->num_units > 0) {
    put_between(out, "", noun_of(finding), " ");
    put_start_of_list(out, "units", finding->units);
  }
  dart_buffer_append_text(out, " on ");
  put_start_of_list(out, "hosts", finding->hosts);
  dart_buffer_append_text(out, dart_finding_is_note(diagnosis, finding) ? "</span> (note)\n"
                                                                        : "</span>\n");
  put_long_list(out, "units", finding->units);
  put_long_list(out, "hosts", finding->hosts);
  put_between(out, "<details class=\"fix\"><summary>", finding->harm,
              " <span>Fix</span></summary>\n");
  put_between(out, "<p>", finding->advice, "</p>\n<dl>");
  const char *run_fix = diagnosis->run_fixes[diagnosis->faults[finding - diagnosis->findings]];
  if (*run_fix)
    put_between(out, "<dt>Anywhere</dt><dd><code>", run_fix, "</code></dd>\n");
  for (int i = 0; i < dart_num_launchers; i++) {
    const char *fix = dart_diagnosis_shown_fix(diagnosis, (int)(finding - diagnosis->findings), i);
    if (fix) {
      put_between(out, "<dt>", dart_launchers[i]->title, "</dt>");
      put_between(out, "<dd><code>", fix, "</code></dd>\n");
    }
  }
  dart_buffer_append_text(out, "</dl></details></article>\n");
}

void dump_write_findings(const dart_diagnosis_t *diagnosis, dart_buffer_t *out) {
  dart_buffer_t verdict = {0};
  for (int i = 0; diagnosis && i < diagnosis->count; i++)
    write_finding(diagnosis, &diagnosis->findings[i], out);
  if (diagnosis)
    dart_diagnosis_write_verdict(diagnosis, &verdict);
  else
    dart_buffer_append_text(&verdict, "Not judged: the launcher started more tasks than MPI sees.");
  put_between(out, "<p class=\"help\">", verdict.data ? dart_trim(verdict.data) : "", "</p>\n");
  out->failed |= verdict.failed;
  dart_buffer_release(&verdict);
}

dart_ret_t dump_scene_add_findings(dump_scene_t *scene, const dart_diagnosis_t *diagnosis) {
  dump_box_t *top = scene->sheet.children.last;
  dump_box_t *parent = top->style == DUMP_BOX_JOB ? top : &scene->sheet;
  for (int i = 0; i < diagnosis->count; i++) {
    const dart_finding_t *finding = &diagnosis->findings[i];
    dump_box_t *chip = NULL;
    DART_TRY(dump_scene_add_box(scene, parent, DUMP_BOX_FINDING, &chip));
    chip->about = finding->harm;
    dump_pen_printf(&scene->pen,
                    dart_finding_is_note(diagnosis, finding) ? DUMP_INK_TITLE : DUMP_INK_ALERT,
                    "%s", finding->id);
    if (finding->num_units > 0)
      dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "%s %s", noun_of(finding),
                      shorten(finding->units).text);
    dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "on %s", shorten(finding->hosts).text);
    DART_TRY(dump_scene_end_line(scene, chip));
  }
  return DART_OK;
}
