/* A diagnosis as text and as JSON. */
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "check/diagnosis.h"
#include "launch/launcher.h"

enum {
  COLUMNS = 100,
  LIST_COLUMNS = 30,
  TITLE_COLUMNS = 8
};

/* Appends the start of a folded list. */
static void write_list(const char *list, dart_buffer_t *text) {
  dart_buffer_t safe = {0};
  dart_append_printable(&safe, list);
  size_t length = safe.size;
  if (length > LIST_COLUMNS + strlen("..."))
    for (length = LIST_COLUMNS; length > 1 && (safe.data[length] & 0xc0) == 0x80;)
      length--;
  for (size_t end = length; end > 0 && length < safe.size; end--)
    if (safe.data[end - 1] == ',') {
      length = end;
      break;
    }
  dart_buffer_append(text, dart_buffer_text(&safe), length);
  dart_buffer_append_text(text, length < safe.size ? "..." : "");
  text->failed |= safe.failed;
  dart_buffer_release(&safe);
}

static void write_paragraph(const char *words, dart_buffer_t *text) {
  for (size_t column = 0; *words; words += strspn(words, " ")) {
    const size_t length = strcspn(words, " ");
    if (column > 0 && column + 1 + length > COLUMNS) {
      dart_buffer_append_text(text, "\n");
      column = 0;
    }
    dart_buffer_append_text(text, column == 0 ? "  " : " ");
    dart_buffer_append(text, words, length);
    column += (column == 0 ? 2 : 1) + length;
    words += length;
  }
  dart_buffer_append_text(text, "\n");
}

const char *dart_diagnosis_shown_fix(const dart_diagnosis_t *diagnosis, int index, int launcher) {
  const bool is_shown = !diagnosis->launcher || diagnosis->launcher == dart_launchers[launcher];
  const char *fix = diagnosis->fixes[index][launcher];
  return is_shown && fix && *fix ? fix : NULL;
}

static bool have_same_fixes(const dart_diagnosis_t *diagnosis, int a, int b) {
  for (int i = 0; i < dart_num_launchers; i++)
    if (dart_diagnosis_shown_fix(diagnosis, a, i) &&
        strcmp(diagnosis->fixes[a][i], diagnosis->fixes[b][i]) != 0)
      return false;
  return true;
}

static void write_fixes(const dart_diagnosis_t *diagnosis, int index, dart_buffer_t *text) {
  const dart_finding_t *finding = &diagnosis->findings[index];
  const char *run_fix = diagnosis->run_fixes[diagnosis->faults[index]];
  if (*run_fix)
    dart_buffer_printf(text, "    Anywhere: %s\n", run_fix);
  for (int earlier = 0; earlier < index && *finding->fix_hydra; earlier++)
    if (have_same_fixes(diagnosis, earlier, index)) {
      dart_buffer_printf(text, "    The flags for %s do that too.\n",
                         diagnosis->findings[earlier].id);
      return;
    }
  for (int i = 0; i < dart_num_launchers; i++) {
    const char *title = dart_launchers[i]->title;
    if (dart_diagnosis_shown_fix(diagnosis, index, i))
      dart_buffer_printf(text, "    %s: %*s%s\n", title,
                         DART_MAX(0, TITLE_COLUMNS - (int)strlen(title)), "",
                         diagnosis->fixes[index][i]);
  }
}

static void write_finding(const dart_diagnosis_t *diagnosis, const dart_finding_t *finding,
                          dart_buffer_t *text) {
  dart_buffer_printf(text, "%s: ", finding->id);
  if (finding->num_units > 0) {
    dart_buffer_append_text(text, finding->num_units > 1 ? "units " : "unit ");
    write_list(finding->units, text);
    dart_buffer_append_text(text, " ");
  }
  dart_buffer_append_text(text, "on ");
  write_list(finding->hosts, text);
  dart_buffer_append_text(text, dart_finding_is_note(diagnosis, finding) ? " (note)\n" : "\n");
  write_paragraph(finding->harm, text);
  write_paragraph(finding->advice, text);
  write_fixes(diagnosis, (int)(finding - diagnosis->findings), text);
  dart_buffer_append_text(text, "\n");
}

void dart_diagnosis_write_verdict(const dart_diagnosis_t *diagnosis, dart_buffer_t *text) {
  int num_faults = 0;
  dart_diagnosis_count_faults(diagnosis, &num_faults);
  if (diagnosis->count > 0)
    dart_buffer_printf(text,
                       "%s%d %s%s. Put a fix just before the program, in place of the flags that "
                       "map and bind.\n",
                       num_faults > 0 ? "" : "No fault, ", diagnosis->count,
                       num_faults > 0 ? "finding" : "note", dart_plural(diagnosis->count));
  else if (!diagnosis->has_units)
    dart_buffer_append_text(text, "No findings: the job has no units.\n");
  else if (diagnosis->ignored != 0 || diagnosis->has_unknown_gpus || *diagnosis->gaps)
    dart_buffer_append_text(text, "No findings in what was judged.\n");
  else
    dart_buffer_append_text(text, "No findings: the placement is sound.\n");
  const char *lead = "Found, but ignored: ";
  for (int fault = 0; fault < DART_NUM_FAULTS; fault++)
    if (diagnosis->ignored & DART_FAULT_BIT(fault)) {
      dart_buffer_printf(text, "%s%s%s", lead, dart_fault_ids[fault],
                         diagnosis->ignored >> fault > 1 ? "" : ".\n");
      lead = ", ";
    }
  dart_buffer_append_text(text, diagnosis->gaps);
  if (diagnosis->has_unknown_gpus)
    dart_buffer_append_text(text, "The GPUs of some units are unknown, so they were not judged.\n");
  if (diagnosis->has_units && !diagnosis->knows_threads)
    dart_buffer_append_text(text, "Without OMP_NUM_THREADS or --threads, each unit counts as one "
                                  "thread.\n");
}

void dart_diagnosis_write_text(const dart_diagnosis_t *diagnosis, dart_buffer_t *text) {
  for (int i = 0; i < diagnosis->count; i++)
    write_finding(diagnosis, &diagnosis->findings[i], text);
  dart_diagnosis_write_verdict(diagnosis, text);
}

json_t *dart_diagnosis_to_json(const dart_diagnosis_t *diagnosis) {
  json_t *array = json_array();
  for (int i = 0; i < diagnosis->count; i++) {
    const dart_finding_t *finding = &diagnosis->findings[i];
    json_t *fixes = json_object();
    for (int launcher = 0; launcher < dart_num_launchers; launcher++)
      if (diagnosis->fixes[i][launcher])
        fixes = dart_json_put(fixes, dart_launchers[launcher]->fix_key,
                              json_string(diagnosis->fixes[i][launcher]));
    const dart_fault_t fault = diagnosis->faults[i];
    if (*diagnosis->run_fixes[fault])
      fixes = dart_json_put(fixes, "dart-run", json_string(diagnosis->run_fixes[fault]));
    json_t *object =
        json_pack("{ss ss sI ss so so so so}", "id", finding->id, "severity",
                  dart_finding_is_note(diagnosis, finding) ? "note" : "fault", "num_units",
                  (json_int_t)finding->num_units, "units", finding->units, "hosts",
                  dart_json_string(finding->hosts), "harm", dart_json_string(finding->harm),
                  "advice", dart_json_string(finding->advice), "fix", fixes);
    if (diagnosis->lost_fractions[fault] >= 0)
      object = dart_json_put(object, "lost_fraction",
                             dart_json_rounded(diagnosis->lost_fractions[fault], 3));
    array = dart_json_push(array, object);
  }
  return array;
}

dart_ret_t dart_diagnosis_json(const dart_diagnosis_t *diagnosis, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(diagnosis);
  dart_buffer_t text = {0};
  dart_json_write(&(dart_json_writer_t){&text, JSON_REAL_PRECISION(15)}, NULL,
                  dart_diagnosis_to_json(diagnosis));
  return dart_buffer_hand_over(&text, DART_OK, text_out);
}

dart_ret_t dart_diagnosis_report(const dart_diagnosis_t *diagnosis, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(diagnosis);
  dart_buffer_t text = {0};
  dart_diagnosis_write_text(diagnosis, &text);
  return dart_buffer_hand_over(&text, DART_OK, text_out);
}
