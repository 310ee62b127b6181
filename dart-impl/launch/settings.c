#include "launch/settings.h"

#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "launch/request.h"

/* The length of the first of the names, which are parted by spaces. Moves on to the next. */
static size_t next_name(const char **names) {
  const size_t length = strcspn(*names, " ");
  *names += length + ((*names)[length] == ' ');
  return length;
}

/* `assignment` is NAME=VALUE. */
static bool matches(const char *name, size_t length, const char *assignment) {
  const bool is_prefix = name[length - 1] == '*';
  return strncmp(assignment, name, length - is_prefix) == 0 &&
         (is_prefix || assignment[length] == '=');
}

static const dart_setting_t *find_row(const dart_setting_t *table, const char *assignment) {
  for (; table->variables; table++) {
    for (const char *rest = table->variables; *rest;) {
      const char *name = rest;
      if (matches(name, next_name(&rest), assignment))
        return table;
    }
  }
  return NULL;
}

static bool is_overridden(const dart_request_t *request, const dart_setting_t *row) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    const dart_flag_t *flag = &request->flags[i];
    if ((row->flag && dart_option_is(row->flag, flag->option->names)) ||
        flag->option == row->option || (row->unless && dart_option_is(flag->name, row->unless)))
      return true;
  }
  return false;
}

static bool moves_no_rank(const dart_setting_t *row) {
  return row->heir || (row->flag && !*row->flag);
}

static bool says_no(const char *value) {
  static const char *const words[] = {"0", "false", "f", "no", "n", "off", "disabled"};
  return dart_name_index(value, words, DART_COUNT_OF(words)) >= 0;
}

/* Reads the row's flag as the plan's launcher would, into a copy of its request. */
static dart_ret_t take_flag(const dart_plan_t *plan, const dart_setting_t *row, const char *value,
                            dart_request_t *request) {
  const dart_option_t *option =
      row->option ? row->option : dart_launcher_option(plan->launcher, row->flag);
  const bool has_value = !option || option->has_value; /* as the common ones do */
  if (!has_value && says_no(value))
    return DART_OK;
  const char *const words[] = {row->flag, has_value ? value : NULL, NULL};
  const char *const *next = words;
  if (!row->option) {
    request->launcher = plan->launcher;
    DART_TRY(dart_request_take(request, &next));
    request->launcher = plan->request.launcher;
    return DART_OK;
  }
  dart_reading_t reading = {request, .flag = {.name = "it", .value = value, .option = option}};
  DART_TRY(option->read(&reading));
  DART_TRY(DART_RESERVE(request->flags, request->flag_capacity, request->num_flags + 1));
  request->flags[request->num_flags++] = (dart_flag_t){.option = option, .is_common = true};
  return DART_OK;
}

static void warn(dart_plan_t *plan, const dart_setting_t *row, const char *assignment) {
  dart_buffer_append_text(&plan->warnings, "warning: ");
  dart_append_printable(&plan->warnings, assignment);
  if (row->heir)
    dart_buffer_printf(&plan->warnings, " means nothing to %s, which has %s\n",
                       plan->launcher->title, row->heir);
  else
    dart_buffer_append_text(&plan->warnings, " may move ranks, and the plan does not follow it\n");
}

/* `typed` is the place of the flag that stands for the variable, or -1. */
static dart_ret_t follow(dart_plan_t *plan, const dart_setting_t *row, const char *assignment,
                         int32_t typed) {
  const char *sign = strchr(assignment, '=');
  if (!sign || sign[1] == '\0' || (row->flag && !*row->flag))
    return DART_OK;
  const bool is_modelled = row->flag || row->option;
  if (typed >= 0 && !row->heir) {
    dart_flag_t *flag = &plan->request.flags[typed];
    if (!is_modelled)
      return DART_FAIL(DART_ERR_INVAL,
                       "cannot plan %s %.80s, which may move ranks; say it with --map-by, "
                       "--bind-to or the host file",
                       flag->name, flag->value);
    flag->is_common = true; /* so a command repeats only the flag that it acts as */
  }
  if (is_overridden(&plan->request, row))
    return DART_OK;
  if (!is_modelled) {
    warn(plan, row, assignment);
    return DART_OK;
  }
  const char *copy = dart_arena_copy_text(&plan->arena, assignment);
  dart_request_t request = plan->request;
  const dart_ret_t result =
      copy ? take_flag(plan, row, copy + (sign + 1 - assignment), &request) : DART_ERR_NOMEM;
  if (result == DART_OK && request.num_flags > plan->request.num_flags) {
    request.flags[request.num_flags - 1].setting = copy;
    plan->request = request;
  }
  if (result == DART_OK || result == DART_ERR_NOMEM)
    return result;
  dart_error_prefix("the plan cannot follow %.*s", (int)(sign - assignment), assignment);
  return typed >= 0 ? result : dart_plan_warn_unless_strict(plan);
}

/* A flag that stands for a variable hides that. `text` is scratch. */
static dart_ret_t follow_name(dart_plan_t *plan, const dart_setting_t *row, const char *name,
                              size_t length, dart_buffer_t *text) {
  const dart_launcher_t *launcher = plan->launcher;
  bool is_hidden = false;
  for (int32_t i = 0; launcher->variable_prefix && i < plan->request.num_flags; i++) {
    const dart_flag_t *flag = &plan->request.flags[i];
    const char *prefix = launcher->variable_prefix(flag);
    if (!prefix)
      continue;
    dart_buffer_truncate(text, 0);
    dart_buffer_printf(text, "%s%s=%s", prefix, flag->value, flag->second_value);
    DART_TRY(dart_buffer_status(text));
    if (matches(name, length, text->data) && find_row(launcher->settings, text->data) == row) {
      DART_TRY(follow(plan, row, text->data, i));
      is_hidden = true;
    }
  }
  for (char *const *it = environ; it && *it && !is_hidden; it++)
    if (matches(name, length, *it) && find_row(launcher->settings, *it) == row)
      DART_TRY(follow(plan, row, *it, -1));
  return DART_OK;
}

dart_ret_t dart_plan_follow_settings(dart_plan_t *plan) {
  plan->request.reads_environment = true;
  dart_buffer_t text = {0};
  dart_ret_t result = DART_OK;
  for (const dart_setting_t *row = plan->launcher->settings; row && row->variables; row++) {
    for (const char *rest = row->variables; *rest && result == DART_OK;) {
      const char *name = rest;
      result = follow_name(plan, row, name, next_name(&rest), &text);
    }
  }
  dart_buffer_release(&text);
  return result;
}

static void list_upsetting(const dart_setting_t *table, const char *before, const char *after,
                           dart_buffer_t *text) {
  const size_t start = text->size;
  for (char *const *it = environ; it && *it; it++) {
    const dart_setting_t *row = find_row(table, *it);
    const size_t length =
        strspn(*it, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (row && !row->may_stay && !moves_no_rank(row) && (*it)[length] == '=')
      dart_buffer_printf(text, "%s -u %.*s", text->size == start ? before : "", (int)length, *it);
  }
  if (text->size > start)
    dart_buffer_append_text(text, after);
}

void dart_settings_unset(const dart_setting_t *table, dart_buffer_t *text) {
  list_upsetting(table, "env", " ", text);
}

void dart_settings_note(const dart_setting_t *table, dart_buffer_t *notes) {
  list_upsetting(table, "settings may upset this file; start the launcher with env", "\n", notes);
}
