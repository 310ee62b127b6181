#include "launch/request.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/number.h"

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

/* "-x NAME[=VALUE]", and "-genv NAME=VALUE" or "-genv NAME VALUE". */
static dart_ret_t read_variable(dart_reading_t *reading) {
  dart_flag_t *flag = &reading->flag;
  if (strchr("=-", *flag->value))
    return dart_reading_refuse(reading, "a variable, as NAME=VALUE");
  if (!strchr(flag->value, '=') && !dart_option_is(flag->name, "x"))
    DART_TRY(dart_reading_take_second_value(reading));
  if (is_variable(flag->value, "OMP_NUM_THREADS") && value_of_variable(flag))
    return dart_parse_int(value_of_variable(flag), "OMP_NUM_THREADS", 1, DART_LIMIT_CPUS,
                          &reading->request->omp_threads);
  flag->role = DART_FLAG_EXTRA_VARIABLE;
  reading->request->pins_threads |=
      is_variable(flag->value, "OMP_PLACES") || is_variable(flag->value, "OMP_PROC_BIND");
  return DART_OK;
}

static const dart_option_t common_options[] = {
    {"hostfile machinefile f", read_hostfile, .has_value = true},
    {"hosts hostlist", read_hosts, .has_value = true},
    {"host H", read_host, .has_value = true},
    {"n np c", DART_NUMBER(num_ranks, DART_LIMIT_UNITS)},
    {"launcher", .has_value = true},
    {"local", read_local, .has_value = true},
    {"topology", .has_value = true},
    {"threads", DART_NUMBER(threads, DART_LIMIT_CPUS)},
    {"x genv env", read_variable, .has_value = true},
    {"strict", DART_SWITCH(is_strict)},
    {0}};

static dart_ret_t refuse_launcher(const char *name) {
  dart_error_set("--launcher takes");
  const char *separator = " ";
  for (const dart_launcher_t *const *known = dart_launchers; *known; known++)
    if ((*known)->place) {
      dart_error_set("%s%s%s", dart_last_error(), separator, (*known)->name);
      separator = ", ";
    }
  return DART_FAIL(DART_ERR_INVAL, "%s, not '%.80s'", dart_last_error(), name);
}

dart_ret_t dart_request_choose_launcher(dart_request_t *request, const char *const *words) {
  for (; *words && strcmp(*words, "--") != 0; words++) {
    const char *sign = strchr(*words, '=');
    const char *name = sign ? sign + 1 : words[1];
    if (!name || !dart_option_is(*words, "launcher"))
      continue;
    request->launcher = dart_launcher_find(name);
    if (!request->launcher || !request->launcher->place)
      return refuse_launcher(name);
  }
  return DART_OK;
}

/* A flag of another launcher keeps its meaning. dart_plan_settle_rules warns of it. */
static void find_option(const dart_request_t *request, const char *word, dart_flag_t *flag) {
  flag->option = request->launcher ? dart_launcher_option(request->launcher, word) : NULL;
  if (flag->option)
    return;
  flag->option = dart_option_find(common_options, word);
  flag->is_common = flag->option != NULL;
  for (const dart_launcher_t *const *other = dart_launchers; *other && !flag->option; other++)
    flag->option = (*other)->place ? dart_launcher_option(*other, word) : NULL;
}

static bool is_taskset(const char *const *words) {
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
  if (is_taskset(*words))
    return take_taskset(request, words);
  const char *word = *(*words)++;
  if (*word != '-')
    return DART_FAIL(
        DART_ERR_INVAL,
        "unexpected word '%.80s'; a host file follows --hostfile, and a program follows --", word);
  dart_reading_t reading = {request, .words = words};
  dart_flag_t *flag = &reading.flag;
  find_option(request, word, flag);
  if (!flag->option)
    return DART_FAIL(DART_ERR_INVAL, "unknown option %.80s (see --help)", word);
  snprintf(flag->name, sizeof flag->name, "%.*s", (int)strcspn(word, "="), word);

  const char *sign = strchr(word, '=');
  if (sign && !flag->option->has_value)
    return DART_FAIL(DART_ERR_INVAL, "%s takes no value", flag->name);
  if (flag->option->has_value && !sign && !**words)
    return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", word);
  if (flag->option->has_value)
    flag->value = sign ? sign + 1 : *(*words)++;
  if (flag->option->read)
    DART_TRY(flag->option->read(&reading));
  DART_TRY(DART_RESERVE(request->flags, request->flag_capacity, request->num_flags + 1));
  request->flags[request->num_flags++] = *flag;
  return DART_OK;
}

dart_ret_t dart_request_take_all(dart_request_t *request, const char *const *words) {
  while (*words)
    DART_TRY(dart_request_take(request, &words));
  return DART_OK;
}

dart_ret_t dart_plan_option_length(const char *const *words, int index, int *length_out) {
  DART_REQUIRE(words);
  DART_REQUIRE(length_out);
  int count = 0;
  while (words[count])
    count++;
  if (index < 0 || index >= count)
    return DART_FAIL(DART_ERR_INVAL, "there is no word %d among %d", index, count);
  dart_request_t request = {0};
  const char *const *next = words + index;
  dart_ret_t result = dart_request_choose_launcher(&request, words);
  if (result == DART_OK)
    result = dart_request_take(&request, &next);
  if (result == DART_OK)
    *length_out = (int)(next - words) - index;
  free(request.flags);
  return result;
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

void dart_request_format_flags(const dart_request_t *request, const dart_launcher_t *launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if (flag->role == DART_FLAG_EXTRA_VARIABLE)
      format_variable(flag, launcher, extras);
    if (flag->is_common || !dart_launcher_knows(launcher, flag))
      continue;
    dart_buffer_t *text = flag->role == DART_FLAG_OF_PLAN ? placing : extras;
    const bool drops_dash = launcher->wants_one_dash || flag->name[3] == 0;
    dart_buffer_printf(text, " %s", flag->name + (drops_dash && flag->name[1] == '-'));
    append_word(text, flag->value);
    append_word(text, flag->second_value);
  }
}
