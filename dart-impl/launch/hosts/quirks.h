/* The launchers, and what each would trip over in a host file that we can read. */
#ifndef DART_LAUNCH_HOSTS_QUIRKS_H
#define DART_LAUNCH_HOSTS_QUIRKS_H

#include "base/buffer.h"

typedef enum {
  DART_LAUNCHER_OPENMPI,
  DART_LAUNCHER_HYDRA,
  DART_LAUNCHER_OPENMPI1,
  DART_LAUNCHER_MPICH1,
  DART_NUM_LAUNCHERS
} dart_launcher_t;

/* As --launcher takes them, and as sentences call them. */
extern const char *const dart_launcher_names[DART_NUM_LAUNCHERS];
extern const char *const dart_launcher_titles[DART_NUM_LAUNCHERS];

/* Sets of launchers. */
enum {
  DART_BY_OPENMPI = 1 << DART_LAUNCHER_OPENMPI,
  DART_BY_HYDRA = 1 << DART_LAUNCHER_HYDRA,
  DART_BY_OPENMPI1 = 1 << DART_LAUNCHER_OPENMPI1,
  DART_BY_MPICH1 = 1 << DART_LAUNCHER_MPICH1,
  DART_BY_ANY_OPENMPI = DART_BY_OPENMPI | DART_BY_OPENMPI1,
  DART_BY_ANY_MPICH = DART_BY_HYDRA | DART_BY_MPICH1,
  DART_BY_ALL = DART_BY_ANY_OPENMPI | DART_BY_ANY_MPICH
};

static inline bool dart_launcher_is_in(dart_launcher_t launcher, unsigned set) {
  return (set >> launcher & 1) != 0;
}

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
  DART_NUM_QUIRKS
} dart_quirk_t;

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

/* Forgets those that matter only if the launcher has to read the text itself. */
void dart_quirks_forget_syntax(dart_quirks_t *quirks);

/* Whether the launcher would refuse or misread the file. */
bool dart_quirks_defeat(const dart_quirks_t *quirks, dart_launcher_t launcher);

/*
 * Appends a line "SOURCE:LINE: warning: ..." for each quirk that concerns the launcher. With
 * `is_strict`, the first one that defeats it is an error.
 */
dart_ret_t dart_quirks_judge(const dart_quirks_t *quirks, const char *source,
                             dart_launcher_t launcher, bool is_strict, dart_buffer_t *warnings);

#endif
