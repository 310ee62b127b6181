#include "placement/plan/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"

/* What an option's reader works on. It may narrow the flag's `launchers`, by the value. */
typedef struct {
  dart_request_t *request;
  dart_rules_t *rules;
  dart_flag_t flag;
} reading_t;

typedef struct {
  const char *names;
  dart_ret_t (*read)(reading_t *reading);
  bool has_value;
  unsigned launchers; /* those that know it */
  const char *cure;
} option_t;

/* ---- The values of --map-by, --rank-by and --bind-to: parts between colons or commas ---- */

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

static bool is_word(const char *part, const char *word) {
  return strcasecmp(part, word) == 0;
}

static void narrow(reading_t *reading, unsigned launchers) {
  reading->flag.launchers &= launchers;
}

static bool read_object(reading_t *reading, const char *part, dart_object_t *object) {
  static const struct {
    const char *name;
    dart_object_t object;
  } hydra_names[] = {{"package", DART_OBJECT_SOCKET},
                     {"machine", DART_OBJECT_NODE},
                     {"thread", DART_OBJECT_HWTHREAD}};
  int found = dart_name_index(part, dart_object_names, DART_NUM_OBJECTS);
  if (found == DART_OBJECT_NODE)
    narrow(reading, DART_BY_OPENMPI);
  for (size_t i = 0; i < DART_COUNT_OF(hydra_names); i++) {
    if (is_word(part, hydra_names[i].name)) {
      found = (int)hydra_names[i].object;
      narrow(reading, DART_BY_HYDRA);
    }
  }
  if (found >= 0)
    *object = (dart_object_t)found;
  return found >= 0;
}

static dart_ret_t refuse_value(const reading_t *reading, const char *choices) {
  return DART_FAIL(DART_ERR_INVAL, "%s takes %s, not '%.80s'", reading->flag.name, choices,
                   reading->flag.value);
}

#define OBJECTS "hwthread, core, l1cache, l2cache, l3cache, numa or socket"

/* Hydra's socket:2 */
static dart_ret_t read_object_count(reading_t *reading, const char *part, dart_rule_t *rule) {
  narrow(reading, DART_BY_HYDRA);
  return dart_parse_int(part, "the number of objects", 1, DART_LIMIT_CPUS, &rule->count);
}

static dart_ret_t read_map_modifier(reading_t *reading, const char *part) {
  dart_rules_t *rules = reading->rules;
  if (dart_is_digit(*part) && rules->mapping.way == DART_WAY_OBJECT)
    return read_object_count(reading, part, &rules->mapping);
  narrow(reading, DART_BY_OPENMPI);
  if (strncasecmp(part, "pe=", 3) == 0)
    return dart_parse_int(part + 3, "PE", 1, DART_LIMIT_CPUS, &rules->cpus_per_rank);
  if (is_word(part, "oversubscribe"))
    rules->may_oversubscribe = true;
  else if (is_word(part, "nooversubscribe"))
    rules->may_not_oversubscribe = true;
  else
    return DART_FAIL(DART_ERR_INVAL,
                     "%s: cannot plan '%s'; the modifiers are PE=N, OVERSUBSCRIBE and "
                     "NOOVERSUBSCRIBE",
                     reading->flag.name, part);
  return DART_OK;
}

/* Reads slot, node or an object. */
static bool read_order(reading_t *reading, const char *part, dart_rule_t *rule) {
  *rule = (dart_rule_t){.way = DART_WAY_OBJECT, .count = 1};
  if (!is_word(part, "slot") && !is_word(part, "node"))
    return read_object(reading, part, &rule->object);
  rule->way = is_word(part, "slot") ? DART_WAY_SLOT : DART_WAY_NODE;
  narrow(reading, DART_BY_OPENMPI);
  return true;
}

static dart_ret_t read_map_by(reading_t *reading) {
  dart_rule_t *rule = &reading->rules->mapping;
  const char *cursor = reading->flag.value;
  char part[PART_SIZE];
  next_part(&cursor, part);
  reading->request->has_map_by = true;
  if (is_word(part, "seq")) {
    *rule = (dart_rule_t){.way = DART_WAY_SEQ};
    narrow(reading, DART_BY_OPENMPI);
  } else if (is_word(part, "ppr")) {
    *rule = (dart_rule_t){.way = DART_WAY_PPR};
    narrow(reading, DART_BY_OPENMPI);
    next_part(&cursor, part);
    DART_TRY(dart_parse_int(part, "the N of ppr:N:OBJECT", 1, DART_LIMIT_HOST_UNITS, &rule->count));
    if (!next_part(&cursor, part) || !read_object(reading, part, &rule->object))
      return refuse_value(reading, "ppr:N: and then node, " OBJECTS);
  } else if (!read_order(reading, part, rule)) {
    return refuse_value(reading, "slot, node, seq, ppr:N:OBJECT, " OBJECTS);
  }
  while (next_part(&cursor, part))
    DART_TRY(read_map_modifier(reading, part));
  return DART_OK;
}

static dart_ret_t read_rank_by(reading_t *reading) {
  if (!read_order(reading, reading->flag.value, &reading->rules->ranking))
    return refuse_value(reading, "slot, node, " OBJECTS);
  return DART_OK;
}

static bool is_mask_list(const char *text) {
  return *text != '\0' && text[strspn(text, "0123456789,+-")] == '\0';
}

static dart_ret_t read_bind_to(reading_t *reading) {
  dart_rule_t *rule = &reading->rules->binding;
  const char *cursor = reading->flag.value;
  char part[PART_SIZE];
  next_part(&cursor, part);
  *rule = (dart_rule_t){.way = is_word(part, "none") ? DART_WAY_NONE : DART_WAY_OBJECT, .count = 1};
  if (is_word(part, "user")) {
    *rule = (dart_rule_t){.way = DART_WAY_LIST, .list = cursor};
    narrow(reading, DART_BY_HYDRA);
    if (!is_mask_list(cursor))
      return refuse_value(reading, "user: and a list such as 0-3,4+6");
    return DART_OK;
  }
  if (rule->way == DART_WAY_OBJECT && !read_object(reading, part, &rule->object))
    return refuse_value(reading, "none, user:LIST, " OBJECTS);
  if (is_word(part, "node"))
    narrow(reading, DART_BY_HYDRA);
  while (next_part(&cursor, part)) {
    if (dart_is_digit(*part) && rule->way == DART_WAY_OBJECT) {
      DART_TRY(read_object_count(reading, part, rule));
    } else if (is_word(part, "overload-allowed") || is_word(part, "if-supported")) {
      reading->rules->may_overload |= is_word(part, "overload-allowed");
      narrow(reading, DART_BY_OPENMPI);
    } else {
      return refuse_value(reading, "a count, overload-allowed or if-supported after the object");
    }
  }
  return DART_OK;
}

dart_ret_t dart_rule_parse_binding(const char *text, dart_rules_t *rules) {
  return read_bind_to(&(reading_t){.rules = rules, .flag = {"binding=", text}});
}

void dart_rule_format(dart_rule_t rule, dart_buffer_t *text) {
  static const char *const words[] = {"default", "none", "slot", "node", "seq"};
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

/* ---- The other options ---- */

static dart_ret_t read_number(const reading_t *reading, int32_t highest, int32_t *number) {
  return dart_parse_int(reading->flag.value, reading->flag.name, 1, highest, number);
}

static dart_ret_t read_hosts_into(reading_t *reading, const char **source) {
  if (reading->request->hostfile || reading->request->host_list)
    return DART_FAIL(DART_ERR_INVAL, "%s: the hosts are given twice; use one --hostfile or --hosts",
                     reading->flag.name);
  *source = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_hostfile(reading_t *reading) {
  return read_hosts_into(reading, &reading->request->hostfile);
}

static dart_ret_t read_hosts(reading_t *reading) {
  return read_hosts_into(reading, &reading->request->host_list);
}

static dart_ret_t read_host(reading_t *reading) {
  reading->request->has_openmpi_host_list = true;
  return read_hosts(reading);
}

static dart_ret_t read_ranks(reading_t *reading) {
  return read_number(reading, DART_LIMIT_UNITS, &reading->request->num_ranks);
}

static dart_ret_t read_launcher(reading_t *reading) {
  const int found = dart_name_index(reading->flag.value, dart_launcher_names, DART_NUM_LAUNCHERS);
  if (found < 0)
    return refuse_value(reading, "openmpi, hydra, openmpi1 or mpich1");
  reading->request->launcher = (dart_launcher_t)found;
  reading->request->names_launcher = true;
  return DART_OK;
}

static dart_ret_t read_local(reading_t *reading) {
  reading->request->local = reading->flag.value;
  if (*reading->flag.value == '\0' || strlen(reading->flag.value) > DART_LIMIT_HOST_NAME_BYTES ||
      strpbrk(reading->flag.value, " \t\r\n"))
    return refuse_value(reading, "one host name");
  return DART_OK;
}

static dart_ret_t read_topology(reading_t *reading) {
  dart_request_t *request = reading->request;
  DART_TRY(
      DART_RESERVE(request->topologies, request->topology_capacity, request->num_topologies + 1));
  request->topologies[request->num_topologies++] = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_threads(reading_t *reading) {
  return read_number(reading, DART_LIMIT_CPUS, &reading->request->threads);
}

static dart_ret_t read_variable(reading_t *reading) {
  static const char start[] = "OMP_NUM_THREADS=";
  if (strncmp(reading->flag.value, start, strlen(start)) != 0)
    return refuse_value(reading, "just OMP_NUM_THREADS=N in a plan");
  return dart_parse_int(reading->flag.value + strlen(start), "OMP_NUM_THREADS", 1, DART_LIMIT_CPUS,
                        &reading->request->omp_threads);
}

static dart_ret_t read_strict(reading_t *reading) {
  reading->request->is_strict = true;
  return DART_OK;
}

static dart_ret_t read_way(reading_t *reading) {
  const dart_way_t way =
      dart_option_is(reading->flag.name, "bynode") ? DART_WAY_NODE : DART_WAY_SLOT;
  const dart_way_t earlier = reading->request->old_way;
  if (earlier != DART_WAY_DEFAULT && earlier != way)
    return DART_FAIL(DART_ERR_INVAL, "%s contradicts an earlier mapping; give one --map-by",
                     reading->flag.name);
  reading->request->old_way = way;
  return DART_OK;
}

static dart_ret_t read_shorthand(reading_t *reading) {
  dart_rule_t *rule = &reading->request->shorthand;
  const bool is_socket = dart_option_is(reading->flag.name, "npersocket");
  *rule = (dart_rule_t){DART_WAY_PPR, is_socket ? DART_OBJECT_SOCKET : DART_OBJECT_NODE, 1, NULL};
  return reading->flag.value ? read_number(reading, DART_LIMIT_HOST_UNITS, &rule->count) : DART_OK;
}

static dart_ret_t read_ppn(reading_t *reading) {
  return read_number(reading, DART_LIMIT_HOST_UNITS, &reading->rules->ranks_per_host);
}

static dart_ret_t read_cpus_per_rank(reading_t *reading) {
  return read_number(reading, DART_LIMIT_CPUS, &reading->rules->cpus_per_rank);
}

static dart_ret_t read_ncpus(reading_t *reading) {
  return read_number(reading, DART_LIMIT_HOST_UNITS, &reading->request->local_slots);
}

static dart_ret_t read_oversubscribe(reading_t *reading) {
  reading->rules->may_oversubscribe = true;
  reading->rules->overloads_default_binding = true;
  return DART_OK;
}

static dart_ret_t read_nooversubscribe(reading_t *reading) {
  reading->rules->may_not_oversubscribe = true;
  return DART_OK;
}

static dart_ret_t read_nolocal(reading_t *reading) {
  reading->rules->skips_local = true;
  return DART_OK;
}

static dart_ret_t read_hwthreads(reading_t *reading) {
  reading->rules->counts_hwthreads = true;
  return DART_OK;
}

enum {
  BY_BINDERS = DART_BY_OPENMPI | DART_BY_HYDRA
};

static const option_t options[] = {
    {"hostfile machinefile f", read_hostfile, true, DART_BY_ALL, NULL},
    {"hosts hostlist", read_hosts, true, DART_BY_ALL, NULL},
    {"host H", read_host, true, DART_BY_ALL, NULL},
    {"n np c", read_ranks, true, DART_BY_ALL, NULL},
    {"launcher", read_launcher, true, DART_BY_ALL, NULL},
    {"local", read_local, true, DART_BY_ALL, NULL},
    {"topology", read_topology, true, DART_BY_ALL, NULL},
    {"threads", read_threads, true, DART_BY_ALL, NULL},
    {"x genv", read_variable, true, DART_BY_ALL, NULL},
    {"strict", read_strict, false, DART_BY_ALL, NULL},

    {"map-by", read_map_by, true, BY_BINDERS, NULL},
    {"rank-by", read_rank_by, true, DART_BY_OPENMPI, NULL},
    {"bind-to", read_bind_to, true, BY_BINDERS, NULL},
    {"byslot", read_way, false, DART_BY_ANY_OPENMPI, "leave it out"},
    {"bynode", read_way, false, DART_BY_ANY_OPENMPI, "Hydra has -ppn 1"},
    {"npernode N", read_shorthand, true, DART_BY_ANY_OPENMPI, "Hydra has -ppn"},
    {"pernode", read_shorthand, false, DART_BY_ANY_OPENMPI, "Hydra has -ppn 1"},
    {"npersocket", read_shorthand, true, DART_BY_OPENMPI, NULL},
    {"ppn", read_ppn, true, DART_BY_HYDRA, "Open MPI has --npernode"},
    {"cpus-per-proc cpus-per-rank", read_cpus_per_rank, true, DART_BY_OPENMPI, NULL},
    {"use-hwthread-cpus", read_hwthreads, false, DART_BY_OPENMPI, "leave it out"},
    {"oversubscribe", read_oversubscribe, false, DART_BY_OPENMPI, "leave it out of the launch"},
    {"nooversubscribe", read_nooversubscribe, false, DART_BY_ANY_OPENMPI, "leave it out"},
    {"nolocal", read_nolocal, false, DART_BY_ALL & ~DART_BY_HYDRA, "write -skip-launch-node"},
    {"skip-launch-node", read_nolocal, false, DART_BY_HYDRA, "write -nolocal"},
    {"ncpus", read_ncpus, true, DART_BY_MPICH1, "give the count in the host file"},
};

bool dart_option_is(const char *word, const char *names) {
  if (*word != '-')
    return false;
  word += word[1] == '-' ? 2 : 1;
  const size_t length = strcspn(word, "=");
  while (*names) {
    const size_t name_length = strcspn(names, " ");
    if (name_length == length && strncmp(word, names, length) == 0)
      return true;
    names = dart_skip_spaces(names + name_length);
  }
  return false;
}

dart_ret_t dart_option_take(const char *const **words, bool has_value, const char **value) {
  const char *word = *(*words)++;
  const char *sign = strchr(word, '=');
  *value = sign ? sign + 1 : NULL;
  if (sign && !has_value)
    return DART_FAIL(DART_ERR_INVAL, "%.*s takes no value", (int)(sign - word), word);
  if (sign || !has_value)
    return DART_OK;
  if (!**words)
    return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", word);
  *value = *(*words)++;
  return DART_OK;
}

const char dart_taskset_script[] =
    "exec taskset -c $(echo $0 | cut -d, -f$((OMPI_COMM_WORLD_LOCAL_RANK+1)) | tr + ,) \"$@\"";

bool dart_words_are_taskset(const char *const *words) {
  return strcmp(words[0], "sh") == 0 && words[1] && strcmp(words[1], "-c") == 0 && words[2] &&
         strcmp(words[2], dart_taskset_script) == 0 && words[3];
}

static dart_ret_t take_taskset(dart_request_t *request, const char *const **words) {
  const char *list = (*words)[3];
  *words += 4;
  if (!is_mask_list(list))
    return DART_FAIL(DART_ERR_INVAL, "the taskset script takes a list such as 0-3,4+6, not '%.80s'",
                     list);
  request->rules.binding = (dart_rule_t){.way = DART_WAY_LIST, .list = list};
  request->has_taskset = true;
  return DART_OK;
}

dart_ret_t dart_request_take(dart_request_t *request, const char *const **words) {
  if (dart_words_are_taskset(*words))
    return take_taskset(request, words);
  const char *word = **words;
  const option_t *option = options;
  while (!dart_option_is(word, option->names))
    if (++option == options + DART_COUNT_OF(options))
      return DART_FAIL(DART_ERR_INVAL, "unknown option %.80s (see --help)", word);
  reading_t reading = {request, &request->rules,
                       .flag = {.launchers = option->launchers, .cure = option->cure}};
  snprintf(reading.flag.name, sizeof reading.flag.name, "%.*s", (int)strcspn(word, "="), word);
  DART_TRY(dart_option_take(words, option->has_value, &reading.flag.value));
  DART_TRY(option->read(&reading));
  DART_TRY(DART_RESERVE(request->flags, request->flag_capacity, request->num_flags + 1));
  request->flags[request->num_flags++] = reading.flag;
  return DART_OK;
}

dart_ret_t dart_request_forgive(const dart_request_t *request, dart_buffer_t *warnings) {
  if (request->is_strict)
    return DART_ERR_INVAL;
  dart_buffer_append_text(warnings, "warning: ");
  dart_append_printable(warnings, dart_last_error());
  dart_buffer_append_text(warnings, "\n");
  return DART_OK;
}

static dart_ret_t judge_flags(const dart_request_t *request, dart_launcher_t launcher,
                              bool *are_native, dart_buffer_t *warnings) {
  *are_native = !request->has_taskset;
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (dart_launcher_is_in(launcher, flag->launchers))
      continue;
    *are_native = false;
    dart_error_set("%s does not know '%s%s%.80s'; %s", dart_launcher_titles[launcher], flag->name,
                   flag->value ? " " : "", flag->value ? flag->value : "",
                   flag->cure ? flag->cure
                              : "choose another --launcher, or launch by --emit command");
    DART_TRY(dart_request_forgive(request, warnings));
  }
  const dart_way_t ranking = request->rules.ranking.way;
  if (request->old_way == DART_WAY_DEFAULT)
    return DART_OK;
  if (request->has_map_by && request->rules.mapping.way != request->old_way)
    return DART_FAIL(DART_ERR_INVAL, "--map-by contradicts --byslot or --bynode; keep --map-by");
  if (ranking == DART_WAY_DEFAULT || ranking == request->old_way)
    return DART_OK;
  *are_native = false;
  dart_error_set("Open MPI refuses --rank-by beside --byslot or --bynode; write --map-by instead");
  return dart_request_forgive(request, warnings);
}

/* Turns the ways to say "N ranks a host" into the one that the launcher has. */
static void settle_ranks_per_host(const dart_request_t *request, dart_launcher_t launcher,
                                  dart_rules_t *rules, dart_buffer_t *warnings) {
  dart_rule_t shorthand = request->shorthand;
  if (launcher == DART_LAUNCHER_HYDRA) {
    if (shorthand.way == DART_WAY_PPR && shorthand.object == DART_OBJECT_NODE) {
      rules->ranks_per_host = shorthand.count;
      return;
    }
  } else if (rules->ranks_per_host > 0) {
    shorthand = (dart_rule_t){DART_WAY_PPR, DART_OBJECT_NODE, rules->ranks_per_host, NULL};
    rules->ranks_per_host = 0;
  }
  if (shorthand.way == DART_WAY_DEFAULT)
    return;
  if (request->has_map_by) {
    dart_buffer_printf(warnings,
                       "warning: --map-by makes Open MPI ignore the %d ranks a %s; write "
                       "--map-by ppr:%d:%s alone\n",
                       shorthand.count, dart_object_names[shorthand.object], shorthand.count,
                       dart_object_names[shorthand.object]);
    return;
  }
  if (rules->mapping.way == DART_WAY_NODE && rules->ranking.way == DART_WAY_DEFAULT)
    rules->ranking.way = DART_WAY_NODE;
  rules->mapping = shorthand;
}

static bool is_object(dart_rule_t rule, dart_object_t object) {
  return rule.way == DART_WAY_OBJECT && rule.object == object;
}

static dart_ret_t check_cpus_per_rank(const dart_rules_t *rules) {
  const dart_object_t cpu = rules->counts_hwthreads ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE;
  if (rules->cpus_per_rank > 1 &&
      (is_object(rules->mapping, cpu) || is_object(rules->mapping, DART_OBJECT_HWTHREAD)))
    return DART_FAIL(DART_ERR_INVAL, "a %s is too small for PE=%d; write --map-by slot:PE=%d",
                     dart_object_names[rules->mapping.object], rules->cpus_per_rank,
                     rules->cpus_per_rank);
  if (rules->cpus_per_rank > 0 && rules->binding.way == DART_WAY_OBJECT &&
      rules->binding.object > cpu)
    return DART_FAIL(DART_ERR_INVAL, "PE=%d contradicts binding to a %s; write --bind-to %s",
                     rules->cpus_per_rank, dart_object_names[rules->binding.object],
                     dart_object_names[cpu]);
  return DART_OK;
}

dart_ret_t dart_request_rules(const dart_request_t *request, dart_launcher_t launcher,
                              dart_rules_t *rules, bool *are_native, dart_buffer_t *warnings) {
  DART_TRY(judge_flags(request, launcher, are_native, warnings));
  *rules = request->rules;
  if (!request->has_map_by)
    rules->mapping.way = request->old_way;
  if (rules->may_oversubscribe && rules->may_not_oversubscribe)
    return DART_FAIL(DART_ERR_INVAL, "give only one of --oversubscribe and --nooversubscribe");
  settle_ranks_per_host(request, launcher, rules, warnings);
  if (launcher == DART_LAUNCHER_OPENMPI && (request->threads == 0 || rules->cpus_per_rank > 0)) {
    rules->has_hwthread_slots =
        rules->counts_hwthreads || is_object(rules->binding, DART_OBJECT_HWTHREAD);
    rules->counts_hwthreads =
        rules->has_hwthread_slots || is_object(rules->mapping, DART_OBJECT_HWTHREAD);
  }
  return check_cpus_per_rank(rules);
}

void dart_request_format_flags(const dart_request_t *request, dart_launcher_t launcher,
                               dart_buffer_t *text) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->launchers == DART_BY_ALL)
      continue;
    const bool drops_dash = dart_launcher_is_in(launcher, DART_BY_ANY_MPICH) || flag->name[3] == 0;
    dart_buffer_printf(text, " %s", flag->name + (drops_dash && flag->name[1] == '-'));
    if (flag->value) {
      dart_buffer_append_text(text, " ");
      dart_append_shell(text, flag->value);
    }
  }
}

void dart_request_release(dart_request_t *request) {
  free(request->topologies);
  free(request->flags);
  *request = (dart_request_t){0};
}
