/* Slurm's topology.yaml, and the output of `scontrol show topoconf`: a list of named topologies. */
#include <string.h>
#include <yaml.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "network/sources/formats.h"
#include "network/sources/slurm.h"

typedef struct {
  yaml_document_t yaml;
  dart_slurm_t slurm; /* its line is that of the node last looked at, which an error then names */
} reader_t;

typedef dart_ret_t item_reader_t(reader_t *reader, const yaml_node_t *item);

/* Each topology starts with its name. */
static bool recognizes(const char *line) {
  line += strspn(line, "-[{ \t");
  const char *after_tag = dart_skip_word(line, "!!str ");
  line = after_tag ? after_tag : line;
  line = dart_skip_word(line + strspn(line, "\"'"), "topology");
  return line && line[strspn(line, "\"' ")] == ':';
}

/* Nodes */

static const yaml_node_t *visit(reader_t *reader, const yaml_node_t *node) {
  if (node)
    reader->slurm.line = (int32_t)node->start_mark.line + 1;
  return node;
}

static const yaml_node_t *node_at(reader_t *reader, int index) {
  return yaml_document_get_node(&reader->yaml, index);
}

static const char *text_of(const yaml_node_t *node) {
  return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

/* Slurm writes what is unset as a null, or as an empty text, list or mapping. */
static bool is_set(const yaml_node_t *node) {
  if (node->type == YAML_MAPPING_NODE)
    return node->data.mapping.pairs.top > node->data.mapping.pairs.start;
  if (node->type == YAML_SEQUENCE_NODE)
    return node->data.sequence.items.top > node->data.sequence.items.start;
  const char *text = text_of(node);
  const bool is_bare = node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  return *text && strcmp((const char *)node->tag, YAML_NULL_TAG) != 0 &&
         !(is_bare && (dart_is_word(text, "null") || dart_is_word(text, "~")));
}

/* Finds the value of each of `keys`, which are parted by spaces. One that is unset is NULL. */
static dart_ret_t read_fields(reader_t *reader, const yaml_node_t *node, const char *keys,
                              const yaml_node_t **values) {
  if (visit(reader, node)->type != YAML_MAPPING_NODE)
    return DART_FAIL(DART_ERR_INVAL, "expected a mapping, with the keys: %s", keys);
  unsigned seen = 0;
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const char *key = text_of(visit(reader, node_at(reader, pair->key)));
    const char *found = *key ? dart_word_list_find(keys, key, strlen(key), false) : NULL;
    if (!found || strchr(key, ' '))
      return DART_FAIL(DART_ERR_INVAL, "the key '%.40s' is none of: %s", key, keys);
    int index = 0;
    for (const char *at = keys; at < found; at++)
      index += *at == ' ';
    if (seen >> index & 1)
      return DART_FAIL(DART_ERR_INVAL, "%s is given twice", key);
    seen |= 1U << index;
    const yaml_node_t *value = node_at(reader, pair->value);
    values[index] = is_set(value) ? value : NULL;
  }
  visit(reader, node);
  return DART_OK;
}

/* The same where all values are texts, and the first is required. */
static dart_ret_t check_texts(reader_t *reader, const yaml_node_t *const *values, int count,
                              const char *first_key) {
  if (!values[0])
    return DART_FAIL(DART_ERR_INVAL, "the entry has no '%s'", first_key);
  for (int i = 0; i < count; i++)
    if (values[i] && values[i]->type != YAML_SCALAR_NODE) {
      visit(reader, values[i]);
      return DART_FAIL(DART_ERR_INVAL, "expected a name, or a host list such as n[1-4]");
    }
  return DART_OK;
}

static dart_ret_t read_each(reader_t *reader, const yaml_node_t *list, item_reader_t *read) {
  if (!list)
    return DART_OK;
  if (visit(reader, list)->type != YAML_SEQUENCE_NODE)
    return DART_FAIL(DART_ERR_INVAL, "expected a list, whose entries start with '-'");
  for (const yaml_node_item_t *item = list->data.sequence.items.start;
       item < list->data.sequence.items.top; item++)
    DART_TRY(read(reader, visit(reader, node_at(reader, *item))));
  return DART_OK;
}

static dart_ret_t read_flag(reader_t *reader, const yaml_node_t *node, bool *flag) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
  int choice = 0;
  if (node)
    DART_TRY(dart_parse_choice(text_of(visit(reader, node)), "the value", words,
                               DART_COUNT_OF(words), &choice));
  *flag = choice % 2 == 1;
  return DART_OK;
}

/* Units */

static dart_ret_t read_switch(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[3] = {NULL};
  DART_TRY(read_fields(reader, item, "switch nodes children", values));
  DART_TRY(check_texts(reader, values, 3, "switch"));
  return dart_slurm_add_switch(&reader->slurm, text_of(values[0]), text_of(values[1]),
                               text_of(values[2]));
}

static dart_ret_t read_block(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[2] = {NULL};
  DART_TRY(read_fields(reader, item, "block nodes", values));
  DART_TRY(check_texts(reader, values, 2, "block"));
  return dart_slurm_add_block(&reader->slurm, text_of(values[0]), text_of(values[1]));
}

static dart_ret_t read_block_size(reader_t *reader, const yaml_node_t *item) {
  return dart_slurm_add_block_size(&reader->slurm, text_of(item));
}

static dart_ret_t read_ring(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[2] = {NULL};
  DART_TRY(read_fields(reader, item, "ring nodes", values));
  DART_TRY(check_texts(reader, values, 2, "ring"));
  return dart_slurm_add_ring(&reader->slurm, text_of(values[0]), text_of(values[1]));
}

/* What is missing is 0. */
static dart_ret_t read_xyz(reader_t *reader, const yaml_node_t *node, int32_t xyz[3]) {
  static const char *const names[] = {"x", "y", "z"};
  const yaml_node_t *values[3] = {NULL};
  if (node)
    DART_TRY(read_fields(reader, node, "x y z", values));
  for (int axis = 0; axis < 3; axis++)
    if (values[axis])
      DART_TRY(dart_parse_int(text_of(visit(reader, values[axis])), names[axis], 0,
                              DART_LIMIT_HOSTS, &xyz[axis]));
  return DART_OK;
}

static dart_ret_t read_region(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[3] = {NULL};
  int32_t anchor[3] = {0};
  int32_t dims[3] = {0};
  DART_TRY(read_fields(reader, item, "nodes anchor dims", values));
  DART_TRY(check_texts(reader, values, 1, "nodes"));
  DART_TRY(read_xyz(reader, values[1], anchor));
  DART_TRY(read_xyz(reader, values[2], dims));
  visit(reader, item);
  return dart_slurm_add_region(&reader->slurm, anchor, dims, text_of(values[0]));
}

/* Placements only limit what Slurm allocates. */
static dart_ret_t read_torus(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[5] = {NULL};
  int32_t dims[3] = {0};
  DART_TRY(read_fields(reader, item, "name nodes dims regions placements", values));
  DART_TRY(check_texts(reader, values, 2, "name"));
  if (values[1] && values[3])
    return DART_FAIL(DART_ERR_INVAL, "a torus has either nodes or regions, not both");
  DART_TRY(read_xyz(reader, values[2], dims));
  visit(reader, item);
  DART_TRY(dart_slurm_add_torus(&reader->slurm, text_of(values[0]), dims));
  if (!values[1])
    return read_each(reader, values[3], read_region);
  return dart_slurm_add_region(&reader->slurm, (const int32_t[3]){0}, dims,
                               text_of(visit(reader, values[1])));
}

/* Topologies */

static const char topology_keys[] = "tree block ring torus3d flat topology cluster_default";

/* In the order of those keys. */
static const struct {
  const char *keys;
  item_reader_t *readers[2];
} plugins[] = {{"switches", {read_switch}},
               {"blocks block_sizes", {read_block, read_block_size}},
               {"rings", {read_ring}},
               {"toruses", {read_torus}}};

enum {
  KEY_FLAT = DART_COUNT_OF(plugins),
  KEY_NAME,
  KEY_IS_DEFAULT,
  NUM_KEYS
};

static dart_ret_t read_topology(reader_t *reader, const yaml_node_t *item) {
  const yaml_node_t *values[NUM_KEYS] = {NULL};
  DART_TRY(read_fields(reader, item, topology_keys, values));
  bool *is_flat = &reader->slurm.wiring->is_flat;
  *is_flat = values[KEY_FLAT] && values[KEY_FLAT]->type == YAML_MAPPING_NODE;
  if (!*is_flat)
    DART_TRY(read_flag(reader, values[KEY_FLAT], is_flat));
  int count = *is_flat;
  for (int plugin = 0; plugin < KEY_FLAT; plugin++)
    count += values[plugin] != NULL;
  visit(reader, item);
  if (count != 1)
    return DART_FAIL(DART_ERR_INVAL,
                     "the topology '%.80s' needs just one of tree, block, ring, torus3d and flat",
                     text_of(values[KEY_NAME]));
  for (int plugin = 0; plugin < KEY_FLAT; plugin++) {
    const yaml_node_t *lists[2] = {NULL};
    if (values[plugin])
      DART_TRY(read_fields(reader, values[plugin], plugins[plugin].keys, lists));
    for (int i = 0; i < 2 && plugins[plugin].readers[i]; i++)
      DART_TRY(read_each(reader, lists[i], plugins[plugin].readers[i]));
  }
  return DART_OK;
}

/* A field of a topology that may not be the one to read, and so may have keys of a later Slurm. */
static const yaml_node_t *peek(reader_t *reader, const yaml_node_t *node, const char *key) {
  if (node->type != YAML_MAPPING_NODE)
    return NULL;
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++)
    if (strcmp(text_of(node_at(reader, pair->key)), key) == 0 &&
        is_set(node_at(reader, pair->value)))
      return node_at(reader, pair->value);
  return NULL;
}

/* The one that was asked for, or else Slurm's choice: the first default, or the first of all. */
static dart_ret_t read_chosen(reader_t *reader) {
  const char *wanted = reader->slurm.wiring->topology;
  const yaml_node_t *list = visit(reader, yaml_document_get_root_node(&reader->yaml));
  if (!list || list->type != YAML_SEQUENCE_NODE || !is_set(list))
    return DART_FAIL(DART_ERR_INVAL, "expected a list, whose entries start with '- topology:'");
  for (const yaml_node_item_t *item = list->data.sequence.items.start;
       item < list->data.sequence.items.top; item++) {
    const yaml_node_t *topology = node_at(reader, *item);
    bool is_chosen = wanted && strcmp(text_of(peek(reader, topology, "topology")), wanted) == 0;
    if (!wanted)
      DART_TRY(read_flag(reader, peek(reader, topology, "cluster_default"), &is_chosen));
    if (is_chosen)
      return read_topology(reader, topology);
  }
  if (wanted)
    return DART_FAIL(DART_ERR_INVAL, "there is no topology '%.80s'", wanted);
  return read_topology(reader, node_at(reader, *list->data.sequence.items.start));
}

/* Parsing */

static dart_ret_t refuse_syntax(reader_t *reader, const yaml_parser_t *parser, const char *text) {
  if (parser->error == YAML_MEMORY_ERROR || !parser->problem)
    return DART_FAIL_NOMEM();
  reader->slurm.line = (int32_t)parser->problem_mark.line + 1;
  for (size_t at = 0; parser->error == YAML_READER_ERROR && at < parser->problem_offset; at++)
    reader->slurm.line += text[at] == '\n';
  return DART_FAIL(DART_ERR_INVAL, "not valid YAML: %s", parser->problem);
}

/* libyaml has no limits of its own, and takes quadratic time for deep nesting and many anchors. */
static dart_ret_t check_limits(reader_t *reader, yaml_parser_t *parser, const char *text) {
  for (int32_t depth = 0, values = 0, anchors = 0;;) {
    yaml_event_t event;
    if (!yaml_parser_parse(parser, &event))
      return refuse_syntax(reader, parser, text);
    const yaml_event_type_t type = event.type;
    const bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    depth += opens - (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT);
    values += opens || type == YAML_SCALAR_EVENT;
    /* All of these events start with their anchor. */
    anchors +=
        (opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT) && event.data.alias.anchor;
    reader->slurm.line = (int32_t)event.start_mark.line + 1;
    yaml_event_delete(&event);
    if (depth > DART_LIMIT_JSON_DEPTH)
      return DART_FAIL(DART_ERR_INVAL, "the nesting is past the limit of %d levels",
                       DART_LIMIT_JSON_DEPTH);
    if (values > DART_LIMIT_JSON_VALUES)
      return DART_FAIL(DART_ERR_INVAL, "the file is past the limit of %d values",
                       DART_LIMIT_JSON_VALUES);
    if (anchors > DART_LIMIT_YAML_ANCHORS)
      return DART_FAIL(DART_ERR_INVAL, "the file is past the limit of %d anchors and aliases",
                       DART_LIMIT_YAML_ANCHORS);
    if (type == YAML_STREAM_END_EVENT)
      return DART_OK;
  }
}

static dart_ret_t load(reader_t *reader, yaml_parser_t *parser, const char *text) {
  if (!yaml_parser_load(parser, &reader->yaml))
    return refuse_syntax(reader, parser, text);
  const dart_ret_t result = read_chosen(reader);
  yaml_document_delete(&reader->yaml);
  return result;
}

static dart_ret_t parse(reader_t *reader, const dart_buffer_t *text,
                        dart_ret_t (*pass)(reader_t *, yaml_parser_t *, const char *)) {
  yaml_parser_t parser;
  if (!yaml_parser_initialize(&parser))
    return DART_FAIL_NOMEM();
  yaml_parser_set_input_string(&parser, (const unsigned char *)text->data, text->size);
  const dart_ret_t result = pass(reader, &parser, text->data);
  yaml_parser_delete(&parser);
  return result;
}

static dart_ret_t read_file(dart_document_t *document, dart_wiring_t *wiring) {
  reader_t reader = {.slurm = {.wiring = wiring, .file = document->name}};
  dart_ret_t result = parse(&reader, &document->text, check_limits);
  if (result == DART_OK)
    result = parse(&reader, &document->text, load);
  document->line = reader.slurm.line;
  return dart_slurm_finish(&reader.slurm,
                           result == DART_OK ? result : DART_FAIL_AT_LINE(result, document));
}

const dart_network_format_t dart_slurm_yaml_format = {"topology.yaml", recognizes, read_file};
