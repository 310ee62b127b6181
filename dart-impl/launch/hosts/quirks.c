#include "launch/hosts/quirks.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"

typedef struct {
  const char *effect; /* stands between the launcher's title and the offending text */
  const char *cure;
  bool is_in_name; /* so it also matters for hosts that come from no file */
  bool is_planned; /* the plan does what the launcher does */
} verdict_t;

static const verdict_t verdicts[DART_NUM_QUIRKS] = {
    [DART_QUIRK_UTF16] = {"cannot read the encoding",
                          "save the file as UTF-8, or convert it with iconv -f UTF-16 -t UTF-8"},
    [DART_QUIRK_BYTE_ORDER_MARK] = {"fails on the byte order mark",
                                    "save the file without the BOM, or run dos2unix on it"},
    [DART_QUIRK_CARRIAGE_RETURN] = {"refuses the CRLF line end",
                                    "remove the carriage returns, as dos2unix does"},
    [DART_QUIRK_HARD_SPACE] = {"fails on the no-break space", "type a plain space"},
    [DART_QUIRK_C_COMMENT] = {"does not know the comment", "start comments with #"},
    [DART_QUIRK_SEVERAL_HOSTS] = {"reads one host a line, and drops or refuses",
                                  "put each host on a line of its own"},
    [DART_QUIRK_STRAY_COMMA] = {"refuses or misreads the comma in", "write a space in its place"},
    [DART_QUIRK_BRACKETS] = {"does not expand",
                             "list each host, as --emit hostfile and --emit machinefile do"},
    [DART_QUIRK_EXCLUSION] = {"fails, or loses the rest of the file, at",
                              "delete that host's lines instead"},
    [DART_QUIRK_ODD_NAME] = {"cannot launch with the name",
                             "use only letters, digits, dots and hyphens", .is_in_name = true},
    [DART_QUIRK_UNDERSCORE] = {"refuses the underscore in",
                               "use another name of that host, or its address", .is_in_name = true},
    [DART_QUIRK_COLON_COUNT] = {"finds no count, but a bad host name, in", "write HOST slots=N"},
    [DART_QUIRK_SPACED_COLON] = {"refuses the spaces in", "write HOST:N"},
    [DART_QUIRK_COLUMN_COUNT] = {"does not read the count in",
                                 "write HOST slots=N for Open MPI, or HOST:N for MPICH"},
    [DART_QUIRK_SLOTS_COUNT] = {"refuses", "write HOST:N"},
    [DART_QUIRK_ZERO_COUNT] = {"can crash on the count in", "delete the line"},
    [DART_QUIRK_CAPITALS] = {"refuses the capitals in", "write the key in lower case"},
    [DART_QUIRK_MAXSLOTS] = {"refuses", "write max_slots="},
    [DART_QUIRK_OPENMPI_FIELD] = {"refuses Open MPI's field",
                                  "write HOST:N, with nothing after it but user= or binding="},
    [DART_QUIRK_HYDRA_FIELD] = {"refuses Hydra's field",
                                "write username= for a user, and bind with a rankfile"},
    [DART_QUIRK_MPD_FIELD] = {"refuses mpd's field",
                              "delete it, and give a count as HOST slots=N or HOST:N"},
    [DART_QUIRK_SECOND_COUNT] = {"refuses a count for a host listed before, in",
                                 "list the host once, with the sum as slots=N"},
    [DART_QUIRK_SECOND_BINDING] = {"refuses a host's second", "list the host once"},
    [DART_QUIRK_CEILING_IN_SEQUENCE] = {"binds the rank to core 0, under --map-by seq, for",
                                        "delete that field"},
    [DART_QUIRK_MERGED_NAMES] = {"cuts names at the first dot, and so merges",
                                 "if these are two hosts, list their addresses instead",
                                 .is_in_name = true, .is_planned = true},
    [DART_QUIRK_STAR_COUNT] = {"does not read Slurm's count in",
                               "write HOST slots=N for Open MPI, or HOST:N for MPICH"},
    [DART_QUIRK_BRACKETED_ADDRESS] = {"cannot read the address", "use the host's name"},
};

void dart_quirks_note(dart_quirks_t *quirks, dart_quirk_t kind, int32_t line, const char *format,
                      ...) {
  if (kind == DART_QUIRK_NONE || (quirks->counts[kind] > 0 && quirks->last_lines[kind] == line))
    return;
  quirks->last_lines[kind] = line;
  if (++quirks->counts[kind] > DART_QUIRKS_KEPT)
    return;
  struct dart_quirk_sighting *place = &quirks->kept[quirks->num_kept++];
  for (; place > quirks->kept && place[-1].line > line; place--)
    place[0] = place[-1];
  place->kind = kind;
  place->line = line;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(place->text, sizeof place->text, format, arguments);
  va_end(arguments);
}

void dart_quirks_note_encoding(dart_quirks_t *quirks, const dart_document_t *document,
                               const char *line) {
  if (document->line == 1 && document->was_utf16)
    dart_quirks_note(quirks, DART_QUIRK_UTF16, 1, "UTF-16");
  else if (document->line == 1 && document->had_byte_order_mark)
    dart_quirks_note(quirks, DART_QUIRK_BYTE_ORDER_MARK, 1, "\\xef\\xbb\\xbf");
  if (document->line == document->first_carriage_return_line)
    dart_quirks_note(quirks, DART_QUIRK_CARRIAGE_RETURN, document->line, "%.80s\\r", line);
}

void dart_quirks_forget_syntax(dart_quirks_t *quirks) {
  int32_t num_left = 0;
  for (int32_t i = 0; i < quirks->num_kept; i++) {
    const dart_quirk_t kind = quirks->kept[i].kind;
    if (verdicts[kind].is_in_name)
      quirks->kept[num_left++] = quirks->kept[i];
    else
      quirks->counts[kind] = 0;
  }
  quirks->num_kept = num_left;
}

static bool defeats(dart_quirk_t kind, unsigned trips_over) {
  return (trips_over >> kind & 1) && !verdicts[kind].is_planned;
}

bool dart_quirks_defeat(const dart_quirks_t *quirks, unsigned trips_over) {
  for (int32_t i = 0; i < quirks->num_kept; i++)
    if (defeats(quirks->kept[i].kind, trips_over))
      return true;
  return false;
}

dart_ret_t dart_quirks_judge(const dart_quirks_t *quirks, const char *source, const char *launcher,
                             unsigned trips_over, bool is_strict, dart_buffer_t *warnings) {
  int32_t told[DART_NUM_QUIRKS] = {0};
  for (int32_t i = 0; i < quirks->num_kept; i++) {
    const struct dart_quirk_sighting *seen = &quirks->kept[i];
    const verdict_t *verdict = &verdicts[seen->kind];
    if (!(trips_over >> seen->kind & 1))
      continue;
    char line[16] = "";
    if (seen->line > 0)
      snprintf(line, sizeof line, ":%d", seen->line);
    char sentence[DART_ERROR_SIZE];
    snprintf(sentence, sizeof sentence, "%s %s '%s'; %s", launcher, verdict->effect, seen->text,
             verdict->cure);
    if (is_strict && defeats(seen->kind, trips_over))
      return DART_FAIL(DART_ERR_INVAL, "%s%s: %s", source, line, sentence);
    dart_append_printable(warnings, source);
    dart_buffer_printf(warnings, "%s: warning: ", line);
    dart_append_printable(warnings, sentence);
    if (++told[seen->kind] == DART_QUIRKS_KEPT && quirks->counts[seen->kind] > DART_QUIRKS_KEPT)
      dart_buffer_printf(warnings, " (and likewise on %d more lines)",
                         quirks->counts[seen->kind] - DART_QUIRKS_KEPT);
    dart_buffer_append_text(warnings, "\n");
  }
  return dart_buffer_status(warnings);
}
