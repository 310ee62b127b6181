/* Slurm's topology.conf: lines such as "SwitchName=s0 Nodes=n[01-16]", or blocks of nodes. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "network/sources/formats.h"

typedef enum {
  KEY_SWITCH_NAME,
  KEY_BLOCK_NAME,
  KEY_NODES,
  KEY_SWITCHES,
  KEY_LINK_SPEED,
  KEY_BLOCK_SIZES,
  NUM_KEYS
} conf_key_t;

static const char *const key_names[NUM_KEYS] = {"SwitchName", "BlockName", "Nodes",
                                                "Switches",   "LinkSpeed", "BlockSizes"};

typedef struct {
  int32_t line; /* that defines the switch, or else that first names it */
  bool is_defined;
  int32_t children_left; /* whose levels are still unknown */
} mention_t;

typedef struct {
  const dart_document_t *document;
  dart_wiring_t *wiring; /* its links run from a child to a parent */
  mention_t *mentions;
  int32_t mention_capacity;
  int32_t current;
  dart_buffer_t statement; /* lines that end in a backslash are gathered here */
} reader_t;

static bool recognizes(const char *line) {
  for (int key = 0; key < NUM_KEYS; key++) {
    const char *rest = dart_skip_word(line, key_names[key]);
    if (rest && rest[strspn(rest, " \t")] == '=')
      return true;
  }
  return false;
}

static dart_ret_t mention(reader_t *reader, const char *name, int32_t *number) {
  const int32_t known = reader->wiring->switch_names.count;
  DART_TRY(DART_RESERVE(reader->mentions, reader->mention_capacity, known + 1));
  reader->mentions[known] = (mention_t){.line = reader->document->line};
  return dart_wiring_switch(reader->wiring, name, number);
}

static dart_ret_t add_node(const char *name, void *context) {
  const reader_t *reader = context;
  return dart_wiring_plug_named(reader->wiring, name, reader->current);
}

static dart_ret_t add_child(const char *name, void *context) {
  reader_t *reader = context;
  int32_t child = 0;
  DART_TRY(mention(reader, name, &child));
  if (child == reader->current)
    return DART_FAIL(DART_ERR_INVAL, "a cycle of switches: '%s' is below itself", name);
  return dart_wiring_link(reader->wiring, child, reader->current);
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
    if (*next == '\0' || recognizes(next) || (!is_in_brackets && *next != ',' && at[-1] != ','))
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
                       "the key '%.40s' is none of SwitchName, BlockName, Nodes, Switches, "
                       "LinkSpeed and BlockSizes",
                       text);
    if (values[key])
      return DART_FAIL(DART_ERR_INVAL, "%s is given twice", key_names[key]);
    value += 1 + strspn(value + 1, " \t");
    const bool is_quoted = *value == '"';
    char *end = is_quoted ? strchr(++value, '"') : end_of_value(value);
    if (!end)
      return DART_FAIL(DART_ERR_INVAL, "a quote is never closed");
    if (!is_quoted && (end == value || recognizes(value)))
      return DART_FAIL(DART_ERR_INVAL, "%s has no value", key_names[key]);
    values[key] = value;
    text = end + (*end != '\0');
    *end = '\0';
  }
  return DART_OK;
}

/* The file says nothing of what joins the blocks, but a job may span them. */
static dart_ret_t join_block(reader_t *reader) {
  int32_t top = 0;
  DART_TRY(mention(reader, "all blocks", &top));
  reader->mentions[top].is_defined = true;
  return dart_wiring_link(reader->wiring, reader->current, top);
}

static dart_ret_t read_statement(reader_t *reader, char *text) {
  const char *values[NUM_KEYS] = {NULL};
  DART_TRY(split_fields(text, values));
  const char *name = values[KEY_SWITCH_NAME] ? values[KEY_SWITCH_NAME] : values[KEY_BLOCK_NAME];
  const bool has_members = values[KEY_NODES] || values[KEY_SWITCHES];
  if (!name)
    return has_members ? DART_FAIL(DART_ERR_INVAL, "the line has no SwitchName") : DART_OK;
  if (!has_members && values[KEY_SWITCH_NAME])
    return DART_FAIL(DART_ERR_INVAL, "the switch '%.80s' has neither Nodes nor Switches", name);
  DART_TRY(mention(reader, name, &reader->current));
  mention_t *defined = &reader->mentions[reader->current];
  if (defined->is_defined)
    return DART_FAIL(DART_ERR_INVAL, "'%s' is already defined on line %d", name, defined->line);
  *defined = (mention_t){.line = reader->document->line, .is_defined = true};
  if (values[KEY_NODES])
    DART_TRY(dart_hostlist_expand(values[KEY_NODES], add_node, reader));
  if (values[KEY_SWITCHES])
    DART_TRY(dart_hostlist_expand(values[KEY_SWITCHES], add_child, reader));
  return values[KEY_SWITCH_NAME] ? DART_OK : join_block(reader);
}

static dart_ret_t read_line(char *line, void *context) {
  reader_t *reader = context;
  line[strcspn(line, "#")] = '\0';
  line = dart_trim(line);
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

static dart_ret_t refuse_switch(const reader_t *reader, int32_t number, const char *before,
                                const char *after) {
  return DART_FAIL(DART_ERR_INVAL, "%s:%d: %s '%s' %s", reader->document->name,
                   reader->mentions[number].line, before,
                   dart_intern_key(&reader->wiring->switch_names, number), after);
}

/* Switches without a level are on a cycle or above one, so descending from one reaches it. */
static dart_ret_t refuse_cycle(const reader_t *reader, int32_t *child_of) {
  const dart_pairs_t *links = &reader->wiring->links;
  int32_t at = 0;
  for (int32_t i = 0; i < links->count; i++)
    if (reader->mentions[links->at[i].from].children_left > 0)
      at = child_of[links->at[i].to] = links->at[i].from;
  for (int32_t step = 0; step < reader->wiring->switch_names.count; step++)
    at = child_of[at];
  return refuse_switch(reader, at, "a cycle of switches:", "is below itself");
}

/* Each switch is one level above its highest child. */
static dart_ret_t assign_levels(const reader_t *reader, dart_arena_t *scratch) {
  const int32_t count = reader->wiring->switch_names.count;
  int32_t *levels = reader->wiring->levels;
  int32_t *queue = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, queue, count));
  dart_lists_t parents;
  DART_TRY(dart_lists_from_pairs(scratch, &reader->wiring->links, count, false, &parents));
  for (int32_t i = 0; i < parents.first[count]; i++)
    reader->mentions[parents.at[i]].children_left++;
  int32_t length = 0;
  for (int32_t number = 0; number < count; number++) {
    if (!reader->mentions[number].is_defined)
      return refuse_switch(reader, number, "the switch",
                           "is never defined: is the file cut short?");
    levels[number] = 1;
    if (reader->mentions[number].children_left == 0)
      queue[length++] = number;
  }
  for (int32_t i = 0; i < length; i++)
    DART_LIST_EACH(parent, &parents, queue[i]) {
      levels[*parent] = DART_MAX(levels[*parent], levels[queue[i]] + 1);
      if (--reader->mentions[*parent].children_left == 0)
        queue[length++] = *parent;
    }
  return length == count ? DART_OK : refuse_cycle(reader, queue);
}

static dart_ret_t read_file(dart_document_t *document, dart_wiring_t *wiring) {
  reader_t reader = {.document = document, .wiring = wiring};
  dart_ret_t result = dart_network_read_lines(document, read_line, &reader);
  if (result == DART_OK && reader.statement.size > 0)
    result = DART_FAIL(DART_ERR_INVAL, "%s:%d: the file is cut short after a backslash",
                       document->name, document->line);
  if (result == DART_OK && reader.mentions)
    result = assign_levels(&reader, &wiring->scratch);
  dart_buffer_release(&reader.statement);
  free(reader.mentions);
  return result;
}

const dart_network_format_t dart_slurm_format = {"topology.conf", recognizes, read_file};

static dart_ret_t write_nodes(const dart_network_t *network, int32_t first, int32_t count,
                              const char **names, dart_buffer_t *text) {
  for (int32_t i = 0; i < count; i++) {
    names[i] = dart_intern_key(&network->host_names, network->hosts_in_order[first + i]);
    if (strpbrk(names[i], "[],#=\"\\ \t\n\v\f\r"))
      return DART_FAIL(DART_ERR_INVAL, "a topology.conf cannot hold the host '%s': save as JSON",
                       names[i]);
  }
  dart_buffer_append_text(text, " Nodes=");
  dart_hostlist_fold(names, count, text);
  return DART_OK;
}

/* Slurm wants a tree, so this writes the groups. Their own names may be invalid or repeated. */
static dart_ret_t write_groups(const dart_network_t *network, const char **names,
                               dart_buffer_t *text) {
  const dart_switch_group_t whole = {.num_hosts = network->num_hosts}; /* of a flat network */
  for (int32_t number = 0; number < DART_MAX(network->num_groups, 1); number++) {
    const dart_switch_group_t *group = network->num_groups > 0 ? &network->groups[number] : &whole;
    dart_buffer_printf(text, "SwitchName=s%d", number);
    if (group->num_children == 0)
      DART_TRY(write_nodes(network, group->first, group->num_hosts, names, text));
    for (int32_t child = number + 1, found = 0; found < group->num_children; child++)
      if (network->groups[child].parent == number)
        dart_buffer_printf(text, "%ss%d", found++ == 0 ? " Switches=" : ",", child);
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

dart_ret_t dart_network_write_slurm(const dart_network_t *network, dart_buffer_t *text) {
  if (dart_network_is_grid(network))
    return DART_FAIL(DART_ERR_INVAL, "a topology.conf cannot hold a %s: save as JSON",
                     dart_network_kind_names[network->kind]);
  if (network->host_names.count == 0)
    return DART_FAIL(DART_ERR_INVAL, "a topology.conf needs the hosts' names: save as JSON");
  const char **names = DART_NEW(const char *, network->num_hosts);
  const dart_ret_t result = names ? write_groups(network, names, text) : DART_ERR_NOMEM;
  free(names);
  return result;
}
