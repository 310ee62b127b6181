#include "launch/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/text.h"
#include "launch/request_values.h"

typedef struct {
  const char *names;
  dart_ret_t (*read)(dart_reading_t *reading);
  bool has_value;
  unsigned launchers; /* those that know it */
  const char *cure;
} option_t;

static dart_ret_t read_number(const dart_reading_t *reading, int32_t highest, int32_t *number) {
  return dart_parse_int(reading->flag.value, reading->flag.name, 1, highest, number);
}

static dart_ret_t read_hosts_into(dart_reading_t *reading, const char **source) {
  if (reading->request->hostfile || reading->request->host_list)
    return DART_FAIL(DART_ERR_INVAL, "%s: the hosts are given twice; use one --hostfile or --hosts",
                     reading->flag.name);
  *source = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_hostfile(dart_reading_t *reading) {
  return read_hosts_into(reading, &reading->request->hostfile);
}

static dart_ret_t read_hosts(dart_reading_t *reading) {
  return read_hosts_into(reading, &reading->request->host_list);
}

static dart_ret_t read_host(dart_reading_t *reading) {
  reading->request->has_openmpi_host_list = true;
  return read_hosts(reading);
}

static dart_ret_t read_ranks(dart_reading_t *reading) {
  return read_number(reading, DART_LIMIT_UNITS, &reading->request->num_ranks);
}

static dart_ret_t read_launcher(dart_reading_t *reading) {
  const int found = dart_name_index(reading->flag.value, dart_launcher_names, DART_NUM_LAUNCHERS);
  if (found < 0)
    return dart_reading_refuse(reading, "openmpi, hydra, openmpi1 or mpich1");
  reading->request->launcher = (dart_launcher_t)found;
  reading->request->names_launcher = true;
  return DART_OK;
}

static dart_ret_t read_local(dart_reading_t *reading) {
  reading->request->local = reading->flag.value;
  if (*reading->flag.value == '\0' || strlen(reading->flag.value) > DART_LIMIT_HOST_NAME_BYTES ||
      strpbrk(reading->flag.value, " \t\r\n"))
    return dart_reading_refuse(reading, "one host name");
  return DART_OK;
}

static dart_ret_t read_topology(dart_reading_t *reading) {
  dart_request_t *request = reading->request;
  DART_TRY(
      DART_RESERVE(request->topologies, request->topology_capacity, request->num_topologies + 1));
  request->topologies[request->num_topologies++] = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_threads(dart_reading_t *reading) {
  return read_number(reading, DART_LIMIT_CPUS, &reading->request->threads);
}

static dart_ret_t take_second_value(dart_reading_t *reading) {
  if (!**reading->words)
    return DART_FAIL(DART_ERR_INVAL, "%s %.80s needs a value", reading->flag.name,
                     reading->flag.value);
  reading->flag.second_value = *(*reading->words)++;
  return DART_OK;
}

static bool is_variable(const char *setting, const char *name) {
  return strcspn(setting, "=") == strlen(name) && strncmp(setting, name, strlen(name)) == 0;
}

/* NULL for Open MPI's "-x NAME", which hands on the shell's value. */
static const char *value_of_variable(const dart_flag_t *flag) {
  const char *sign = strchr(flag->value, '=');
  return sign ? sign + 1 : flag->second_value;
}

/* "-x NAME[=VALUE]", and "-genv NAME=VALUE" or "-genv NAME VALUE". */
static dart_ret_t read_variable(dart_reading_t *reading) {
  dart_flag_t *flag = &reading->flag;
  if (strchr("=-", *flag->value))
    return dart_reading_refuse(reading, "a variable, as NAME=VALUE");
  if (!strchr(flag->value, '=') && !dart_option_is(flag->name, "x"))
    DART_TRY(take_second_value(reading));
  if (is_variable(flag->value, "OMP_NUM_THREADS") && value_of_variable(flag))
    return dart_parse_int(value_of_variable(flag), "OMP_NUM_THREADS", 1, DART_LIMIT_CPUS,
                          &reading->request->omp_threads);
  flag->role = DART_FLAG_EXTRA_VARIABLE;
  reading->request->pins_threads |=
      is_variable(flag->value, "OMP_PLACES") || is_variable(flag->value, "OMP_PROC_BIND");
  return DART_OK;
}

static dart_ret_t read_extra(dart_reading_t *reading) {
  reading->flag.role = DART_FLAG_EXTRA;
  return DART_OK;
}

static dart_ret_t read_mca(dart_reading_t *reading) {
  static const char *const placing[] = {"rmaps",
                                        "hwloc",
                                        "ras",
                                        "orte_default_",
                                        "orte_keep_fqdn",
                                        "orte_rankfile",
                                        "orte_set_default_slots",
                                        "orte_soft_locations"};
  for (size_t i = 0; i < DART_COUNT_OF(placing); i++)
    if (strncmp(reading->flag.value, placing[i], strlen(placing[i])) == 0)
      return DART_FAIL(DART_ERR_INVAL,
                       "cannot plan %s %.80s, which may move ranks; say it with --map-by, "
                       "--bind-to or the host file",
                       reading->flag.name, reading->flag.value);
  DART_TRY(take_second_value(reading));
  return read_extra(reading);
}

static dart_ret_t read_strict(dart_reading_t *reading) {
  reading->request->is_strict = true;
  return DART_OK;
}

static dart_ret_t read_way(dart_reading_t *reading) {
  const dart_way_t way =
      dart_option_is(reading->flag.name, "bynode") ? DART_WAY_NODE : DART_WAY_SLOT;
  const dart_way_t earlier = reading->request->old_way;
  if (earlier != DART_WAY_DEFAULT && earlier != way)
    return DART_FAIL(DART_ERR_INVAL, "%s contradicts an earlier mapping; give one --map-by",
                     reading->flag.name);
  reading->request->old_way = way;
  return DART_OK;
}

static dart_ret_t read_shorthand(dart_reading_t *reading) {
  dart_rule_t *rule = &reading->request->shorthand;
  const bool is_socket = dart_option_is(reading->flag.name, "npersocket");
  *rule = (dart_rule_t){DART_WAY_PPR, is_socket ? DART_OBJECT_SOCKET : DART_OBJECT_NODE, 1, NULL};
  return reading->flag.value ? read_number(reading, DART_LIMIT_HOST_UNITS, &rule->count) : DART_OK;
}

static dart_ret_t read_ppn(dart_reading_t *reading) {
  return read_number(reading, DART_LIMIT_HOST_UNITS, &reading->rules->ranks_per_host);
}

static dart_ret_t read_cpus_per_rank(dart_reading_t *reading) {
  return read_number(reading, DART_LIMIT_CPUS, &reading->rules->cpus_per_rank);
}

static dart_ret_t read_ncpus(dart_reading_t *reading) {
  return read_number(reading, DART_LIMIT_HOST_UNITS, &reading->request->local_slots);
}

static dart_ret_t read_oversubscribe(dart_reading_t *reading) {
  reading->rules->may_oversubscribe = true;
  reading->rules->overloads_default_binding = true;
  return DART_OK;
}

static dart_ret_t read_nooversubscribe(dart_reading_t *reading) {
  reading->rules->may_not_oversubscribe = true;
  return DART_OK;
}

static dart_ret_t read_nolocal(dart_reading_t *reading) {
  reading->rules->skips_local = true;
  return DART_OK;
}

static dart_ret_t read_hwthreads(dart_reading_t *reading) {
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
    {"x genv env", read_variable, true, DART_BY_ALL, NULL},
    {"strict", read_strict, false, DART_BY_ALL, NULL},

    {"map-by", dart_read_map_by, true, BY_BINDERS, NULL},
    {"rank-by", dart_read_rank_by, true, DART_BY_OPENMPI, NULL},
    {"bind-to", dart_read_bind_to, true, BY_BINDERS, NULL},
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

    {"mca gmca", read_mca, true, DART_BY_ANY_OPENMPI, "leave it out"},
    {"report-bindings display-map display-allocation tag-output timestamp-output allow-run-as-root",
     read_extra, false, DART_BY_OPENMPI, "leave it out"},
    {"prepend-rank l genvall print-all-exitcodes", read_extra, false, DART_BY_HYDRA,
     "leave it out"},
    {"wdir", read_extra, true, BY_BINDERS, "leave it out"},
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
  if (!dart_is_mask_list(list))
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
  dart_reading_t reading = {request, &request->rules,
                            .flag = {.launchers = option->launchers, .cure = option->cure},
                            .words = words};
  snprintf(reading.flag.name, sizeof reading.flag.name, "%.*s", (int)strcspn(word, "="), word);
  DART_TRY(dart_option_take(words, option->has_value, &reading.flag.value));
  DART_TRY(option->read(&reading));
  DART_TRY(DART_RESERVE(request->flags, request->flag_capacity, request->num_flags + 1));
  request->flags[request->num_flags++] = reading.flag;
  return DART_OK;
}

static void append_word(dart_buffer_t *text, const char *word) {
  if (word) {
    dart_buffer_append_text(text, " ");
    dart_append_shell(text, word);
  }
}

static void format_variable(const dart_flag_t *flag, dart_launcher_t launcher,
                            dart_buffer_t *text) {
  const char *value = value_of_variable(flag);
  const bool is_mpich = dart_launcher_is_in(launcher, DART_BY_ANY_MPICH);
  if (is_mpich && !value) /* it hands on every variable anyway */
    return;
  dart_buffer_t word = {0};
  dart_buffer_append(&word, flag->value, strcspn(flag->value, "="));
  if (!is_mpich && value)
    dart_buffer_printf(&word, "=%s", value);
  dart_buffer_append_text(text, is_mpich ? " -genv" : " -x");
  append_word(text, dart_buffer_text(&word));
  append_word(text, is_mpich ? value : NULL);
  text->failed |= word.failed;
  dart_buffer_release(&word);
}

void dart_request_format_flags(const dart_request_t *request, dart_launcher_t launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->role == DART_FLAG_EXTRA_VARIABLE)
      format_variable(flag, launcher, extras);
    if (flag->launchers == DART_BY_ALL || !dart_launcher_is_in(launcher, flag->launchers))
      continue;
    dart_buffer_t *text = flag->role == DART_FLAG_OF_PLAN ? placing : extras;
    const bool drops_dash = dart_launcher_is_in(launcher, DART_BY_ANY_MPICH) || flag->name[3] == 0;
    dart_buffer_printf(text, " %s", flag->name + (drops_dash && flag->name[1] == '-'));
    append_word(text, flag->value);
    append_word(text, flag->second_value);
  }
}

void dart_request_release(dart_request_t *request) {
  free(request->topologies);
  free(request->flags);
  *request = (dart_request_t){0};
}
