/* What we can read in a host file, but some launcher would refuse or misread. */
#ifndef DART_LAUNCH_HOSTS_QUIRKS_H
#define DART_LAUNCH_HOSTS_QUIRKS_H

#include "base/document.h"

typedef enum {
  DART_QUIRK_NONE,
  DART_QUIRK_UTF16,
  DART_QUIRK_BYTE_ORDER_MARK,
  DART_QUIRK_CARRIAGE_RETURN,
  DART_QUIRK_HARD_SPACE,
  DART_QUIRK_C_COMMENT,
  DART_QUIRK_SEVERAL_HOSTS,
  DART_QUIRK_STRAY_COMMA,
  DART_QUIRK_BRACKETS,
  DART_QUIRK_EXCLUSION,
  DART_QUIRK_ODD_NAME,
  DART_QUIRK_UNDERSCORE,
  DART_QUIRK_COLON_COUNT,
  DART_QUIRK_SPACED_COLON,
  DART_QUIRK_COLUMN_COUNT,
  DART_QUIRK_SLOTS_COUNT,
  DART_QUIRK_ZERO_COUNT,
  DART_QUIRK_CAPITALS,
  DART_QUIRK_MAXSLOTS,
  DART_QUIRK_OPENMPI_FIELD,
  DART_QUIRK_HYDRA_FIELD,
  DART_QUIRK_MPD_FIELD,
  DART_QUIRK_SECOND_COUNT,
  DART_QUIRK_SECOND_BINDING,
  DART_QUIRK_CEILING_IN_SEQUENCE,
  DART_QUIRK_MERGED_NAMES,
  DART_QUIRK_STAR_COUNT,
  DART_QUIRK_BRACKETED_ADDRESS,
  DART_NUM_QUIRKS
} dart_quirk_t;

/* Sets of quirks. Each launcher states those that it trips over. */
#define DART_QUIRK(name) (1U << DART_QUIRK_##name)
#define DART_QUIRKS_OF_ALL                                                                         \
  (DART_QUIRK(UTF16) | DART_QUIRK(BYTE_ORDER_MARK) | DART_QUIRK(HARD_SPACE) |                      \
   DART_QUIRK(SEVERAL_HOSTS) | DART_QUIRK(STRAY_COMMA) | DART_QUIRK(BRACKETS) |                    \
   DART_QUIRK(EXCLUSION) | DART_QUIRK(ODD_NAME) | DART_QUIRK(COLUMN_COUNT) |                       \
   DART_QUIRK(CAPITALS) | DART_QUIRK(STAR_COUNT) | DART_QUIRK(BRACKETED_ADDRESS))

enum {
  DART_QUIRKS_KEPT = 8 /* of each kind; later ones are only counted */
};

/* Start it as {0}. */
typedef struct {
  int32_t counts[DART_NUM_QUIRKS], last_lines[DART_NUM_QUIRKS];
  int32_t num_kept;
  struct dart_quirk_sighting {
    dart_quirk_t kind;
    int32_t line;
    char text[100];
  } kept[DART_NUM_QUIRKS * DART_QUIRKS_KEPT]; /* by line */
} dart_quirks_t;

/* Notes the offending text, once for each kind and line. */
void dart_quirks_note(dart_quirks_t *quirks, dart_quirk_t kind, int32_t line, const char *format,
                      ...) DART_PRINTF(4, 5);

/* Notes what the document had to mend, up to `line`, which it has just handed out. */
void dart_quirks_note_encoding(dart_quirks_t *quirks, const dart_document_t *document,
                               const char *line);

/* Forgets those that matter only if the launcher has to read the text itself. */
void dart_quirks_forget_syntax(dart_quirks_t *quirks);

/* Whether a launcher would refuse or misread the file. */
bool dart_quirks_defeat(const dart_quirks_t *quirks, unsigned trips_over);

/*
 * Appends a line "SOURCE:LINE: warning: ..." for each quirk that concerns the launcher. With
 * `is_strict`, the first one that would make it fail is an error.
 */
dart_ret_t dart_quirks_judge(const dart_quirks_t *quirks, const char *source, const char *launcher,
                             unsigned trips_over, bool is_strict, dart_buffer_t *warnings);

#endif
