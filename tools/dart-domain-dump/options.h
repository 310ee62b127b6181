/* The command line of dart-domain-dump. */
#ifndef DUMP_OPTIONS_H
#define DUMP_OPTIONS_H

#include "base/buffer.h"

typedef enum {
  DUMP_SELECT,
  DUMP_EXCLUDE,
  DUMP_GROUP
} dump_edit_kind_t;

typedef struct {
  dump_edit_kind_t kind;
  const char **tags;
  int num_tags;
} dump_edit_t;

typedef enum {
  DUMP_TEXT,
  DUMP_JSON,
  DUMP_SVG,
  DUMP_HTML
} dump_form_t;

/* Texts point into the arguments. Counts are 0 where the option is absent. */
typedef struct {
  bool is_done; /* --help or --version was handled, so the program should exit */

  const char *topology, *job_file;
  const char **units;
  int32_t num_units, num_nodes, mhz;

  bool has_levels;
  unsigned levels;
  dump_edit_t *edits; /* in the order given */
  int num_edits;
  dart_locality_scope_t split_scope;
  int32_t num_parts;

  bool checks;
  int32_t threads;
  dart_buffer_t ignored; /* the ids of all --ignore */

  const char *tag;
  int32_t depth; /* INT32_MAX for all levels */
  bool unfolds;
  dump_form_t form;
  const char *save_path;
} dump_options_t;

/* Release them after a failure too. */
dart_ret_t dump_options_parse(dump_options_t *options, int argc, char **argv);
void dump_options_release(dump_options_t *options);

#endif
