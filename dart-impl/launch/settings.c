#include "launch/settings.h"

#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "launch/request.h"

extern char **environ;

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
        (row->unless && dart_option_is(flag->name, row->unless)))
      return true;
  }
  return false;
}

static bool says_no(const char *value) {
  static const char *const words[] = {"0", "false", "f", "no", "n", "off", "disabled"};
  return dart_name_index(value, words, DART_COUNT_OF(words)) >= 0;
}

/* Reads the flag as the plan's launcher would. A failure leaves the request as it was. */
static dart_ret_t take_flag(dart_plan_t *plan, const char *flag, const char *assignment) {
  const dart_option_t *option = dart_launcher_option(plan->launcher, flag);
  const bool has_value = !option || option->has_value; /* as the common ones do */
  const char *value = strchr(assignment, '=') + 1;
  if (!has_value && says_no(value))
    return DART_OK;
  const char *const words[] = {flag, has_value ? value : NULL, NULL};
  const char *const *next = words;
  dart_request_t request = plan->request;
  request.launcher = plan->launcher;
  DART_TRY(dart_request_take(&request, &next));
  request.launcher = plan->request.launcher;
  request.flags[request.num_flags - 1].setting = assignment;
  plan->request = request;
  return DART_OK;
}

static dart_ret_t follow(dart_plan_t *plan, const dart_setting_t *row, const char *assignment) {
  const char *sign = strchr(assignment, '=');
  if (!sign || sign[1] == '\0' || (row->flag && !*row->flag) || is_overridden(&plan->request, row))
    return DART_OK;
  if (!row->flag) {
    dart_buffer_append_text(&plan->warnings, "warning: ");
    dart_append_printable(&plan->warnings, assignment);
    dart_buffer_append_text(&plan->warnings, " may move ranks, and the plan does not follow it\n");
    return DART_OK;
  }
  const char *copy = dart_arena_copy_text(&plan->arena, assignment);
  const dart_ret_t result = copy ? take_flag(plan, row->flag, copy) : DART_ERR_NOMEM;
  if (result == DART_OK || result == DART_ERR_NOMEM)
    return result;
  dart_error_prefix("the plan cannot follow %.*s", (int)(sign - assignment), assignment);
  return dart_plan_warn_unless_strict(plan);
}

dart_ret_t dart_plan_follow_settings(dart_plan_t *plan) {
  const dart_setting_t *table = plan->launcher->settings;
  plan->request.reads_environment = true;
  for (const dart_setting_t *row = table; row && row->variables; row++) {
    for (const char *rest = row->variables; *rest;) {
      const char *name = rest;
      const size_t length = next_name(&rest);
      for (char *const *it = environ; it && *it; it++)
        if (matches(name, length, *it) && find_row(table, *it) == row)
          DART_TRY(follow(plan, row, *it));
    }
  }
  return DART_OK;
}
