#include "launch/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/number.h"

enum {
  MOST_WORDS = 24
};

/* Open MPI takes any number of --host, also beside a host file. */
static dart_ret_t read_hosts_into(dart_reading_t *reading, const char **source) {
  const dart_request_t *request = reading->request;
  const bool is_openmpi_list = dart_option_is(reading->flag.name, "host H");
  const bool is_file = source == &request->hostfile;
  if ((request->hostfile && !is_openmpi_list) ||
      (request->host_list && !(request->has_openmpi_host_list && (is_file || is_openmpi_list))))
    return DART_FAIL(DART_ERR_INVAL, "%s: the hosts are given twice; use one --hostfile or --hosts",
                     reading->flag.name);
  reading->request->has_openmpi_host_list |= is_openmpi_list;
  *source = reading->flag.value;
  return DART_OK;
}

static dart_ret_t read_hostfile(dart_reading_t *reading) {
  return read_hosts_into(reading, &reading->request->hostfile);
}

static dart_ret_t read_hosts(dart_reading_t *reading) {
  return read_hosts_into(reading, &reading->request->host_list);
}

static dart_ret_t read_local(dart_reading_t *reading) {
  reading->request->local = reading->flag.value;
  if (*reading->flag.value == '\0' || strlen(reading->flag.value) > DART_LIMIT_HOST_NAME_BYTES ||
      strpbrk(reading->flag.value, " \t\r\n"))
    return dart_reading_refuse(reading, "one host name");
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

/* A count for each level of nested parallelism. The first is that of the rank's own team. */
static dart_ret_t read_omp_threads(dart_request_t *request, const char *value) {
  for (const char *level = value;; level += strcspn(level, ",") + 1) {
    char text[32];
    int32_t count = 0;
    snprintf(text, sizeof text, "%.*s", (int)DART_MIN(strcspn(level, ","), sizeof text), level);
    DART_TRY(dart_parse_int(text, "OMP_NUM_THREADS", 1, DART_LIMIT_CPUS, &count));
    if (level == value)
      request->omp_threads = count;
    if (!strchr(level, ','))
      break;
  }
  request->omp_levels = strchr(value, ',');
  if (request->omp_levels && request->omp_levels[strspn(request->omp_levels, "0123456789,")])
    return DART_FAIL(DART_ERR_INVAL, "OMP_NUM_THREADS takes a list such as 4,2, not '%.80s'",
                     value);
  return DART_OK;
}

/* "-x NAME[=VALUE]", and "-genv NAME=VALUE" or "-genv NAME VALUE". */
dart_ret_t dart_read_variable(dart_reading_t *reading) {
  dart_flag_t *flag = &reading->flag;
  if (strchr("=-", *flag->value))
    return dart_reading_refuse(reading, "a variable, as NAME=VALUE");
  if (!strchr(flag->value, '=') && !dart_option_is(flag->name, "x"))
    DART_TRY(dart_reading_take_second_value(reading));
  if (is_variable(flag->value, "OMP_NUM_THREADS") && value_of_variable(flag))
    return read_omp_threads(reading->request, value_of_variable(flag));
  flag->role = DART_FLAG_EXTRA_VARIABLE;
  reading->request->pins_threads |=
      is_variable(flag->value, "OMP_PLACES") || is_variable(flag->value, "OMP_PROC_BIND");
  return DART_OK;
}

static const dart_option_t common_options[] = {
    {"hostfile machinefile f", read_hostfile, .has_value = true},
    {"hosts hostlist", read_hosts, .has_value = true},
    {"host H", read_hosts, .has_value = true},
    {"n np c", DART_NUMBER(num_ranks, DART_LIMIT_UNITS)},
    {"launcher", .has_value = true},
    {"local", read_local, .has_value = true},
    {"topology", .has_value = true},
    {"threads", DART_NUMBER(threads, DART_LIMIT_CPUS)},
    {"x genv env", dart_read_variable, .has_value = true},
    {"strict", DART_SWITCH(is_strict)},
    {"traffic dims effort fabric", .has_value = true},
    {"periodic", .may_have_value = true},
    {0}};

/* A flag of another launcher keeps its meaning. dart_plan_settle_rules warns of it. */
static void find_option(const dart_request_t *request, const char *word, dart_flag_t *flag) {
  flag->owner = request->launcher;
  flag->option = request->launcher ? dart_launcher_option(request->launcher, word) : NULL;
  if (flag->option)
    return;
  flag->option = dart_option_find(common_options, word);
  flag->is_common = flag->option != NULL;
  for (const dart_launcher_t *const *it = request->others; it && *it && !flag->option; it++) {
    flag->option = dart_launcher_option(*it, word);
    flag->owner = *it;
  }
}

static bool is_taskset(const char *const *words) {
  return strcmp(words[0], "sh") == 0 && words[1] && strcmp(words[1], "-c") == 0 && words[2] &&
         (strcmp(words[2], dart_taskset_script) == 0 ||
          strcmp(words[2], dart_lenient_taskset_script) == 0) &&
         words[3];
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

static dart_ret_t add_flag(dart_reading_t *reading) {
  dart_request_t *request = reading->request;
  if (reading->flag.option->read)
    DART_TRY(reading->flag.option->read(reading));
  DART_TRY(DART_RESERVE(request->flags, request->flag_capacity, request->num_flags + 1));
  request->flags[request->num_flags++] = reading->flag;
  return DART_OK;
}

bool dart_is_assignment(const char *word) {
  return word && *word != '-' && *word != '=' && word[strcspn(word, "=/")] == '=';
}

dart_ret_t dart_request_take_variable(dart_request_t *request, const char *assignment) {
  const dart_flag_t flag = {"-x", .value = assignment, .is_common = true,
                            .option = dart_option_find(common_options, "-x")};
  return add_flag(&(dart_reading_t){request, flag});
}

static bool is_env(const char *const *words) {
  return strcmp(words[0], "env") == 0 && dart_is_assignment(words[1]);
}

bool dart_request_starts_wrapper(const char *const *words) {
  return is_taskset(words) || is_env(words);
}

static dart_ret_t take_env(dart_request_t *request, const char *const **words) {
  for (++*words; dart_is_assignment(**words); ++*words)
    DART_TRY(dart_request_take_variable(request, **words));
  return DART_OK;
}

/* Letters after one dash: switches, and at most one flag with a value, as in -lun8. */
static dart_ret_t take_letters(dart_request_t *request, const char *word,
                               const char *const **words) {
  for (const char *letter = word + 1; *letter;) {
    dart_reading_t reading = {request, {{'-', *letter++}, .owner = request->launcher}, words};
    dart_flag_t *flag = &reading.flag;
    flag->option = dart_launcher_option(request->launcher, flag->name);
    if (!flag->option)
      return DART_FAIL(DART_ERR_INVAL, "unknown option %.80s (see --help)", word);
    if (flag->option->has_value && !*letter && !**words)
      return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", flag->name);
    if (flag->option->has_value || (flag->option->may_have_value && *letter)) {
      flag->value = *letter ? letter : *(*words)++;
      letter = "";
    }
    DART_TRY(add_flag(&reading));
  }
  return DART_OK;
}

dart_ret_t dart_request_take(dart_request_t *request, const char *const **words) {
  if (is_taskset(*words))
    return take_taskset(request, words);
  if (is_env(*words))
    return take_env(request, words);
  const char *word = *(*words)++;
  if (*word != '-')
    return DART_FAIL(
        DART_ERR_INVAL,
        "unexpected word '%.80s'; a host file follows --hostfile, and a program follows --", word);
  dart_reading_t reading = {request, .words = words};
  dart_flag_t *flag = &reading.flag;
  find_option(request, word, flag);
  if (request->launcher && request->launcher->uses_getopt && word[1] != '-' && word[1] &&
      !flag->option)
    return take_letters(request, word, words);
  if (!flag->option)
    return DART_FAIL(DART_ERR_INVAL, "unknown option %.80s (see --help)", word);
  snprintf(flag->name, sizeof flag->name, "%.*s", (int)strcspn(word, "="), word);

  const char *sign = strchr(word, '=');
  if (sign && !flag->option->has_value && !flag->option->may_have_value)
    return DART_FAIL(DART_ERR_INVAL, "%s takes no value", flag->name);
  if (flag->option->has_value && !sign && !**words)
    return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", word);
  if (flag->option->has_value || sign)
    flag->value = sign ? sign + 1 : *(*words)++;
  return add_flag(&reading);
}

dart_ret_t dart_request_take_all(dart_request_t *request, const char *const *words) {
  while (*words)
    DART_TRY(dart_request_take(request, &words));
  return DART_OK;
}

dart_ret_t dart_request_take_text(dart_request_t *request, char *text) {
  const char *words[MOST_WORDS + 1] = {0};
  char *rest = NULL;
  for (int i = 0; i < MOST_WORDS; i++)
    words[i] = strtok_r(i == 0 ? text : NULL, " ", &rest);
  return dart_request_take_all(request, words);
}

static void append_word(dart_buffer_t *text, const char *word) {
  if (word) {
    dart_buffer_append_text(text, " ");
    dart_append_shell(text, word);
  }
}

static void format_variable(const dart_flag_t *flag, const dart_launcher_t *launcher,
                            dart_buffer_t *text) {
  const char *value = value_of_variable(flag);
  const bool takes_pair = launcher->forwards_environment;
  if (takes_pair && !value)
    return;
  dart_buffer_t word = {0};
  dart_buffer_append(&word, flag->value, strcspn(flag->value, "="));
  if (!takes_pair && value)
    dart_buffer_printf(&word, "=%s", value);
  dart_buffer_printf(text, " %s", launcher->variable_flag);
  append_word(text, dart_buffer_text(&word));
  append_word(text, takes_pair ? value : NULL);
  text->failed |= word.failed;
  dart_buffer_release(&word);
}

void dart_flag_format(const dart_flag_t *flag, const dart_launcher_t *launcher,
                      dart_buffer_t *text) {
  const char *name = flag->name + strspn(flag->name, "-");
  const bool is_letter = name[1] == '\0';
  const bool has_one_dash =
      is_letter || launcher->wants_one_dash || (name == flag->name + 1 && !launcher->uses_getopt);
  dart_buffer_printf(text, " %s%s", has_one_dash ? "-" : "--", name);
  if (launcher->uses_getopt && flag->value && (!is_letter || flag->option->may_have_value)) {
    dart_buffer_append_text(text, is_letter ? "" : "=");
    dart_append_shell(text, flag->value);
    return;
  }
  append_word(text, flag->value);
  append_word(text, flag->second_value);
}

void dart_request_format_flags(const dart_request_t *request, const dart_launcher_t *launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->role == DART_FLAG_EXTRA_VARIABLE && launcher->variable_flag)
      format_variable(flag, launcher, extras);
    if (flag->is_common || !dart_launcher_knows(launcher, flag))
      continue;
    dart_flag_format(flag, launcher, flag->role == DART_FLAG_OF_PLAN ? placing : extras);
  }
}
