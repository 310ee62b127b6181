/*
 * Slurm's topology.conf, with lines such as "SwitchName=s0 Nodes=n[01-16]", and the output of
 * `scontrol show topology`, which has more keys.
 */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/text.h"
#include "network/sources/formats.h"
#include "network/sources/slurm.h"

typedef enum {
  KEY_SWITCH_NAME,
  KEY_BLOCK_NAME,
  KEY_RING_NAME,
  KEY_NODES,
  KEY_SWITCHES,
  KEY_BLOCK_SIZES,
  KEY_TORUS_NAME, /* from here on, scontrol's */
  KEY_AGGREGATED_BLOCK,
  KEY_LEVEL,
  KEY_BLOCK_SIZE,
  KEY_DIMS,
  KEY_PLACEMENT_DIMS
} conf_key_t;

/* Those without a constant say nothing of the wiring. */
static const char *const key_names[] = {"SwitchName", "BlockName",  "RingName",  "Nodes",
                                        "Switches",   "BlockSizes", "TorusName", "AggregatedBlock",
                                        "Level",      "BlockSize",  "Dims",      "PlacementDims",
                                        "LinkSpeed",  "BlockIndex", "RingSize",  "Anchors"};

enum {
  NUM_KEYS = DART_COUNT_OF(key_names)
};

typedef struct {
  dart_slurm_t slurm;
  const char *first_file;          /* included files are beside it */
  const dart_document_t *document; /* the present one */
  dart_buffer_t statement;         /* lines that end in a backslash are gathered here */
  int32_t depth, num_included;
  size_t num_bytes;
  char cause[DART_ERROR_SIZE]; /* the innermost error, which a chain of paths would crowd out */
} reader_t;

/* The file's name, if the line is an Include. */
static const char *included_by(const char *line) {
  const char *rest = dart_skip_word(line, "include");
  return rest && (*rest == ' ' || *rest == '\t') ? dart_skip_spaces(rest) : NULL;
}

static bool starts_field(const char *line) {
  for (int key = 0; key < NUM_KEYS; key++) {
    const char *rest = dart_skip_word(line, key_names[key]);
    if (rest && rest[strspn(rest, " \t")] == '=')
      return true;
  }
  return false;
}

static bool recognizes(const char *line) {
  return starts_field(line) || included_by(line);
}

/* A value ends at a space, but not at one within brackets or beside a comma. */
static char *end_of_value(char *value) {
  bool is_in_brackets = false;
  for (char *at = value;; at++) {
    if (*at == '[' || *at == ']')
      is_in_brackets = *at == '[';
    if (*at != '\0' && !dart_is_space(*at))
      continue;
    const char *next = dart_skip_spaces(at);
    if (*next == '\0' || starts_field(next) || (!is_in_brackets && *next != ',' && at[-1] != ','))
      return at;
    at += next - at - 1;
  }
}

static dart_ret_t split_fields(char *text, const char *values[NUM_KEYS]) {
  for (text = dart_trim(text); *text; text += strspn(text, " \t")) {
    char *key_end = text + strcspn(text, "= \t");
    char *value = key_end + strspn(key_end, " \t");
    if (*value != '=')
      return DART_FAIL(DART_ERR_INVAL, "expected KEY=VALUE, and found '%.40s'", text);
    *key_end = '\0';
    const int key = dart_name_index(text, key_names, NUM_KEYS);
    if (key < 0)
      return DART_FAIL(DART_ERR_INVAL,
                       "the key '%.40s' is none of SwitchName, BlockName, RingName, Nodes, "
                       "Switches, LinkSpeed and BlockSizes",
                       text);
    if (values[key])
      return DART_FAIL(DART_ERR_INVAL, "%s is given twice", key_names[key]);
    value += 1 + strspn(value + 1, " \t");
    const bool is_quoted = *value == '"';
    char *end = is_quoted ? strchr(++value, '"') : end_of_value(value);
    if (!end)
      return DART_FAIL(DART_ERR_INVAL, "a quote is never closed");
    if (!is_quoted && (end == value || starts_field(value)))
      return DART_FAIL(DART_ERR_INVAL, "%s has no value", key_names[key]);
    values[key] = value;
    text = end + (*end != '\0');
    *end = '\0';
  }
  return DART_OK;
}

static dart_ret_t add_block_size(const char *size, void *slurm) {
  return dart_slurm_add_block_size(slurm, size);
}

/* scontrol prints no coordinates, so the nodes must fill the torus in their order. */
static dart_ret_t read_torus(dart_slurm_t *slurm, const char *const *values) {
  int32_t dims[3] = {0};
  const char *cursor = values[KEY_DIMS] ? values[KEY_DIMS] : "";
  for (int axis = 0; axis < 3; axis++) {
    int64_t size = 0;
    if (!dart_scan_digits(&cursor, &size) || *cursor++ != "xx"[axis])
      return DART_FAIL(DART_ERR_INVAL, "a torus needs Dims such as 4x4x2");
    dims[axis] = (int32_t)DART_MIN(size, INT32_MAX);
  }
  DART_TRY(dart_slurm_add_torus(slurm, values[KEY_TORUS_NAME], dims));
  const dart_ret_t result = values[KEY_NODES] ? dart_slurm_add_region(slurm, (const int32_t[3]){0},
                                                                      dims, values[KEY_NODES])
                                              : DART_OK;
  if (result == DART_ERR_INVAL)
    dart_error_set("%s; 'scontrol show topoconf' tells where each is", dart_last_error());
  return result;
}

static dart_ret_t read_statement(reader_t *reader, char *text) {
  dart_slurm_t *slurm = &reader->slurm;
  const char *values[NUM_KEYS] = {NULL};
  DART_TRY(split_fields(text, values));
  const char *nodes = values[KEY_NODES];
  const char *children = values[KEY_SWITCHES];
  const char *sizes = values[KEY_BLOCK_SIZES] ? values[KEY_BLOCK_SIZES] : values[KEY_BLOCK_SIZE];
  if (sizes)
    DART_TRY(dart_hostlist_expand(sizes, add_block_size, slurm));
  if (values[KEY_SWITCH_NAME]) {
    /* Slurm allows an empty switch, for nodes to come. Without a line end it was cut short. */
    if (!nodes && !children && reader->document->next_offset > reader->document->text.size)
      return DART_FAIL(DART_ERR_INVAL, "the switch '%.80s' has neither Nodes nor Switches",
                       values[KEY_SWITCH_NAME]);
    /* For a higher switch, scontrol lists all the nodes below it. */
    return dart_slurm_add_switch(slurm, values[KEY_SWITCH_NAME],
                                 values[KEY_LEVEL] && children ? NULL : nodes, children);
  }
  if (values[KEY_BLOCK_NAME] && !children)
    return dart_slurm_add_block(slurm, values[KEY_BLOCK_NAME], nodes);
  if (values[KEY_RING_NAME] && !children)
    return dart_slurm_add_ring(slurm, values[KEY_RING_NAME], nodes);
  if (values[KEY_TORUS_NAME] && !values[KEY_PLACEMENT_DIMS] && !children)
    return read_torus(slurm, values);
  if (children || (nodes && !values[KEY_AGGREGATED_BLOCK]))
    return DART_FAIL(DART_ERR_INVAL, "the line has no SwitchName");
  return DART_OK;
}

static dart_ret_t read_lines(reader_t *reader, dart_document_t *document);

static dart_ret_t include(reader_t *reader, const char *name) {
  if (reader->depth == DART_LIMIT_INCLUDE_DEPTH || ++reader->num_included > DART_LIMIT_INCLUDES)
    return DART_FAIL(DART_ERR_INVAL, "Include is past the limit of %d levels or %d files",
                     DART_LIMIT_INCLUDE_DEPTH, DART_LIMIT_INCLUDES);
  const char *slash = *name == '/' ? NULL : strrchr(reader->first_file, '/');
  const size_t length = slash ? (size_t)(slash + 1 - reader->first_file) : 0;
  char *path = NULL;
  DART_TRY(
      DART_ARENA_ALLOC(&reader->slurm.wiring->scratch, path, (int64_t)(length + strlen(name) + 1)));
  memcpy(mempcpy(path, reader->first_file, length), name, strlen(name) + 1);
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) /* a pipe could keep us waiting */
    return DART_FAIL(DART_ERR_INVAL, "there is no file '%.300s' to include", path);
  if ((reader->num_bytes += (size_t)status.st_size) > DART_LIMIT_FILE_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "the included files are past the limit of %d MiB",
                     DART_LIMIT_FILE_BYTES >> 20);
  const dart_document_t *outer = reader->document;
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, path);
  reader->depth++;
  if (result == DART_OK)
    result = read_lines(reader, &document);
  if (result != DART_OK && !reader->cause[0])
    snprintf(reader->cause, sizeof reader->cause, "%s", dart_last_error());
  else if (reader->cause[0])
    dart_error_set("%s", reader->cause);
  reader->depth--;
  reader->document = outer;
  dart_document_release(&document);
  return result;
}

static dart_ret_t read_line(char *line, void *context) {
  reader_t *reader = context;
  reader->slurm.file = reader->document->name;
  reader->slurm.line = reader->document->line;
  line[strcspn(line, "#")] = '\0';
  line = dart_trim(line);
  if (reader->statement.size == 0 && included_by(line))
    return include(reader, included_by(line));
  const size_t length = strlen(line);
  const bool goes_on = length > 0 && line[length - 1] == '\\';
  dart_buffer_append(&reader->statement, line, length - goes_on);
  DART_TRY(dart_buffer_status(&reader->statement));
  if (goes_on || reader->statement.size == 0)
    return DART_OK;
  const dart_ret_t result = read_statement(reader, reader->statement.data);
  dart_buffer_truncate(&reader->statement, 0);
  return result;
}

static dart_ret_t read_lines(reader_t *reader, dart_document_t *document) {
  reader->document = document;
  dart_replace_no_break_spaces(&document->text);
  DART_TRY(dart_network_read_lines(document, read_line, reader));
  if (reader->statement.size > 0)
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: the file is cut short after a backslash",
                     document->name, document->line);
  return DART_OK;
}

static dart_ret_t read_file(dart_document_t *document, dart_wiring_t *wiring) {
  reader_t reader = {.slurm = {.wiring = wiring}, .first_file = document->name};
  const dart_ret_t result = read_lines(&reader, document);
  dart_buffer_release(&reader.statement);
  return dart_slurm_finish(&reader.slurm, result);
}

const dart_network_format_t dart_slurm_format = {"topology.conf", recognizes, read_file};
