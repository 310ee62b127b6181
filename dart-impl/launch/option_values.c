/* Reading and writing the values of --map-by, --rank-by and --bind-to. */
#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "launch/binding.h"
#include "launch/options.h"

enum {
  PART_SIZE = 32
};

static bool next_part(const char **cursor, char part[PART_SIZE]) {
  const size_t length = strcspn(*cursor, ":,");
  const bool is_there = **cursor != '\0';
  snprintf(part, PART_SIZE, "%.*s", (int)DART_MIN(length, PART_SIZE), *cursor);
  *cursor += length + ((*cursor)[length] != '\0');
  return is_there;
}

static void needs_syntax(dart_reading_t *reading, unsigned syntax) {
  reading->flag.syntax |= syntax;
}

static void needs_version(dart_reading_t *reading, unsigned syntax, const char *cure) {
  needs_syntax(reading, syntax);
  reading->flag.cure = cure;
}

static bool read_object(dart_reading_t *reading, const char *part, dart_object_t *object) {
  static const struct {
    const char *name;
    dart_object_t object;
    unsigned syntax;
  } aliases[] = {{"package", DART_OBJECT_SOCKET, DART_SYNTAX_PACKAGE},
                 {"machine", DART_OBJECT_NODE, DART_SYNTAX_HYDRA},
                 {"thread", DART_OBJECT_HWTHREAD, DART_SYNTAX_HYDRA}};
  int found = dart_name_index(part, dart_object_names, DART_NUM_OBJECTS);
  if (found == DART_OBJECT_NODE)
    needs_syntax(reading, DART_SYNTAX_OPENMPI);
  for (size_t i = 0; i < DART_COUNT_OF(aliases); i++) {
    if (dart_is_word(part, aliases[i].name)) {
      found = (int)aliases[i].object;
      needs_syntax(reading, aliases[i].syntax);
    }
  }
  if (found >= 0)
    *object = (dart_object_t)found;
  return found >= 0;
}

#define OBJECTS "hwthread, core, l1cache, l2cache, l3cache, numa or socket"

/* Hydra's socket:2 */
static dart_ret_t read_object_count(dart_reading_t *reading, const char *part, dart_rule_t *rule) {
  needs_syntax(reading, DART_SYNTAX_HYDRA);
  return dart_parse_int(part, "the number of objects", 1, DART_LIMIT_CPUS, &rule->count);
}

/* Reads a list such as 0-3,8, up to a colon or the end. */
static dart_ret_t read_cpu_list(dart_reading_t *reading, const char **cursor) {
  reading->request->rules.cpu_list = *cursor;
  int64_t first = 0;
  int64_t last = 0;
  for (; dart_scan_range(cursor, &first, &last); ++*cursor)
    if (**cursor != ',')
      break;
  if (!strchr(":", **cursor) || *cursor == reading->request->rules.cpu_list ||
      !dart_is_digit((*cursor)[-1]) || last < first)
    return dart_reading_refuse(reading, "a list of CPUs such as 0-3,8");
  return DART_OK;
}

dart_ret_t dart_read_cpu_list(dart_reading_t *reading) {
  const char *cursor = reading->flag.value;
  DART_TRY(read_cpu_list(reading, &cursor));
  return *cursor ? dart_reading_refuse(reading, "a list of CPUs such as 0-3,8") : DART_OK;
}

/* Those that came with Open MPI 5. */
static bool read_new_modifier(dart_rules_t *rules, const char *part) {
  if (dart_is_word(part, "hwtcpus") || dart_is_word(part, "corecpus"))
    rules->counts_hwthreads = dart_is_word(part, "hwtcpus");
  else if (dart_is_word(part, "nolocal"))
    rules->skips_local = true;
  else if (dart_is_word(part, "ordered") && rules->cpu_list)
    rules->is_ordered = true;
  else
    return dart_is_word(part, "inherit") || dart_is_word(part, "noinherit");
  return true;
}

static dart_ret_t read_map_modifier(dart_reading_t *reading, const char *part) {
  dart_rules_t *rules = &reading->request->rules;
  if (dart_is_digit(*part) && rules->mapping.way == DART_WAY_OBJECT)
    return read_object_count(reading, part, &rules->mapping);
  needs_syntax(reading, DART_SYNTAX_OPENMPI);
  if (dart_skip_word(part, "pe="))
    return dart_parse_int(part + 3, "PE", 1, DART_LIMIT_CPUS, &rules->cpus_per_rank);
  if (dart_is_word(part, "oversubscribe"))
    rules->may_oversubscribe = true;
  else if (dart_is_word(part, "nooversubscribe"))
    rules->may_not_oversubscribe = true;
  else if (dart_is_word(part, "span"))
    rules->spans = true;
  else if (read_new_modifier(rules, part))
    needs_version(reading, DART_SYNTAX_OPENMPI5, "that modifier needs --launcher openmpi5");
  else
    return DART_FAIL(DART_ERR_INVAL,
                     "%s: cannot plan '%s'; the modifiers are PE=N, SPAN, OVERSUBSCRIBE, "
                     "NOOVERSUBSCRIBE, HWTCPUS, CORECPUS and NOLOCAL",
                     reading->flag.name, part);
  return DART_OK;
}

static dart_ret_t read_map_modifiers(dart_reading_t *reading, const char *cursor) {
  char part[PART_SIZE];
  while (next_part(&cursor, part)) {
    DART_TRY(read_map_modifier(reading, part));
    if (*cursor && !(reading->flag.syntax & DART_SYNTAX_HYDRA))
      needs_version(reading, cursor[-1] == ',' ? DART_SYNTAX_OPENMPI4 : DART_SYNTAX_OPENMPI5,
                    "Open MPI 4 parts two modifiers by a comma, and Open MPI 5 by a colon");
  }
  return DART_OK;
}

/* Open MPI 5 writes --cpu-set and --rankfile as mappings. `cursor` moves only for those. */
static dart_ret_t read_explicit_mapping(dart_reading_t *reading, const char **cursor) {
  dart_rules_t *rules = &reading->request->rules;
  const char *cpus = dart_skip_word(*cursor, "pe-list=");
  const char *path = dart_skip_word(*cursor, "rankfile:file=");
  if (!cpus && !path)
    return DART_OK;
  needs_version(reading, DART_SYNTAX_OPENMPI5, "Open MPI 4 has --cpu-set and --rankfile");
  if (cpus) {
    *cursor = cpus;
    DART_TRY(read_cpu_list(reading, cursor));
  } else {
    rules->rankfile = path;
    rules->rankfile_length = strcspn(path, ":");
    *cursor = path + rules->rankfile_length;
  }
  *cursor += **cursor == ':';
  return DART_OK;
}

/* Reads slot, node or an object. */
static bool read_order(dart_reading_t *reading, const char *part, dart_rule_t *rule) {
  *rule = (dart_rule_t){.way = DART_WAY_OBJECT, .count = 1};
  if (!dart_is_word(part, "slot") && !dart_is_word(part, "node"))
    return read_object(reading, part, &rule->object);
  rule->way = dart_is_word(part, "slot") ? DART_WAY_SLOT : DART_WAY_NODE;
  needs_syntax(reading, DART_SYNTAX_OPENMPI);
  return true;
}

/* As in ":OVERSUBSCRIBE", which modifies Open MPI's default. */
static bool has_only_modifiers(const dart_reading_t *reading) {
  return reading->flag.value[0] == ':' && reading->flag.value[1] != '\0';
}

dart_ret_t dart_read_map_by(dart_reading_t *reading) {
  dart_rule_t *rule = &reading->request->rules.mapping;
  const char *cursor = reading->flag.value;
  DART_TRY(read_explicit_mapping(reading, &cursor));
  if (cursor != reading->flag.value)
    return read_map_modifiers(reading, cursor);
  char part[PART_SIZE];
  next_part(&cursor, part);
  reading->request->has_map_by = !has_only_modifiers(reading);
  if (has_only_modifiers(reading)) {
    *rule = (dart_rule_t){0};
  } else if (dart_is_word(part, "seq")) {
    *rule = (dart_rule_t){.way = DART_WAY_SEQ};
    needs_syntax(reading, DART_SYNTAX_OPENMPI);
  } else if (dart_is_word(part, "ppr")) {
    *rule = (dart_rule_t){.way = DART_WAY_PPR};
    needs_syntax(reading, DART_SYNTAX_OPENMPI);
    next_part(&cursor, part);
    DART_TRY(dart_parse_int(part, "the N of ppr:N:OBJECT", 1, DART_LIMIT_HOST_UNITS, &rule->count));
    if (!next_part(&cursor, part) || !read_object(reading, part, &rule->object))
      return dart_reading_refuse(reading, "ppr:N: and then node, " OBJECTS);
  } else if (!read_order(reading, part, rule)) {
    return dart_reading_refuse(reading, "slot, node, seq, ppr:N:OBJECT, " OBJECTS);
  }
  return read_map_modifiers(reading, cursor);
}

dart_ret_t dart_read_rank_by(dart_reading_t *reading) {
  dart_rule_t *rule = &reading->request->rules.ranking;
  const char *cursor = reading->flag.value;
  char part[PART_SIZE];
  next_part(&cursor, part);
  if (!read_order(reading, part, rule)) {
    *rule = (dart_rule_t){0};
    cursor = reading->flag.value;
    needs_version(reading, DART_SYNTAX_OPENMPI5, "Open MPI 4 takes OBJECT:fill or OBJECT:span");
  } else if (rule->way == DART_WAY_OBJECT) {
    needs_version(reading, DART_SYNTAX_OPENMPI4,
                  "Open MPI 5 ranks only by slot, node, fill or span");
  }
  const bool is_open = rule->way == DART_WAY_OBJECT || rule->way == DART_WAY_DEFAULT;
  if (is_open && (dart_is_word(cursor, "fill") || dart_is_word(cursor, "span")))
    rule->way = dart_is_word(cursor, "fill") ? DART_WAY_FILL : DART_WAY_SPAN;
  else if (*cursor || rule->way == DART_WAY_DEFAULT)
    return dart_reading_refuse(reading, "slot, node, fill, span, " OBJECTS);
  return DART_OK;
}

dart_ret_t dart_read_bind_to(dart_reading_t *reading) {
  dart_rule_t *rule = &reading->request->rules.binding;
  const char *cursor = reading->flag.value;
  char part[PART_SIZE];
  next_part(&cursor, part);
  *rule = (dart_rule_t){.way = dart_is_word(part, "none") ? DART_WAY_NONE : DART_WAY_OBJECT,
                        .count = 1};
  if (dart_is_word(part, "user")) {
    *rule = (dart_rule_t){.way = DART_WAY_LIST, .list = cursor};
    needs_syntax(reading, DART_SYNTAX_HYDRA);
    if (!dart_is_mask_list(cursor))
      return dart_reading_refuse(reading, "user: and a list such as 0-3,4+6");
    return DART_OK;
  }
  if (dart_is_word(reading->flag.value, "cpu-list:ordered")) {
    *rule = (dart_rule_t){0};
    reading->request->rules.is_ordered = true;
    needs_version(reading, DART_SYNTAX_OPENMPI4, "Open MPI 5 has --map-by pe-list=LIST:ORDERED");
    return DART_OK;
  }
  if (has_only_modifiers(reading)) {
    *rule = (dart_rule_t){0};
    needs_version(reading, DART_SYNTAX_OPENMPI5, "name an object before the colon");
  } else if (rule->way == DART_WAY_OBJECT && !read_object(reading, part, &rule->object)) {
    return dart_reading_refuse(reading, "none, user:LIST, " OBJECTS);
  }
  if (dart_is_word(part, "node"))
    needs_syntax(reading, DART_SYNTAX_HYDRA);
  while (next_part(&cursor, part)) {
    if (dart_is_digit(*part) && rule->way == DART_WAY_OBJECT) {
      DART_TRY(read_object_count(reading, part, rule));
    } else if (dart_is_word(part, "overload-allowed") || dart_is_word(part, "if-supported")) {
      reading->request->rules.may_overload |= dart_is_word(part, "overload-allowed");
      needs_syntax(reading, DART_SYNTAX_OPENMPI);
    } else if (dart_is_word(part, "no-overload")) {
      needs_syntax(reading, DART_SYNTAX_OPENMPI5);
    } else {
      return dart_reading_refuse(reading,
                                 "a count, overload-allowed or if-supported after the object");
    }
  }
  return DART_OK;
}

dart_ret_t dart_refuse_flag(dart_reading_t *reading) {
  const char *cure = reading->flag.option->cure;
  return DART_FAIL(DART_ERR_INVAL, "cannot plan %s, which may move ranks; %s", reading->flag.name,
                   cure ? cure : "leave it out");
}

void dart_rule_format(dart_rule_t rule, dart_buffer_t *text) {
  static const char *const words[] = {"default", "none",     "slot",
                                      "node",    "seq",      [DART_WAY_FILL] = "fill",
                                      "span",    "rankfile", "cpu-list"};
  if (rule.way >= DART_WAY_FILL && rule.count > 0)
    dart_buffer_printf(text, "%s:", dart_object_names[rule.object]);
  if (rule.way == DART_WAY_LIST)
    dart_buffer_printf(text, "user:%s", rule.list);
  else if (rule.way == DART_WAY_PPR)
    dart_buffer_printf(text, "ppr:%d:%s", rule.count, dart_object_names[rule.object]);
  else if (rule.way != DART_WAY_OBJECT)
    dart_buffer_append_text(text, words[rule.way]);
  else
    dart_buffer_append_text(text, rule.object == DART_OBJECT_NODE ? "machine"
                                                                  : dart_object_names[rule.object]);
  if (rule.way == DART_WAY_OBJECT && rule.count > 1)
    dart_buffer_printf(text, ":%d", rule.count);
}
