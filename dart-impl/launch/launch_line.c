#include "launch/launch_line.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/environment.h"
#include "base/task.h"
#include "base/text.h"
#include "launch/order.h"
#include "launch/request.h"

static const char *base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

/* Where the name stands among the launcher's commands, or -1. */
static int find_command(const dart_launcher_t *launcher, const char *name) {
  const char *at = launcher->commands
                       ? dart_word_list_find(launcher->commands, name, strlen(name), false)
                       : NULL;
  int place = at ? 0 : -1;
  for (; at && at > launcher->commands; at--)
    place += at[-1] == ' ';
  return place;
}

/* Finds the file that a shell would run, past all links. */
static bool resolve(const char *command, char real[PATH_MAX]) {
  if (strchr(command, '/'))
    return realpath(command, real) != NULL;
  for (const char *folder = dart_getenv("PATH"); folder && *folder;) {
    const int length = (int)strcspn(folder, ":");
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%.*s/%s", length, folder, command) < (int)sizeof path &&
        access(path, X_OK) == 0)
      return realpath(path, real) != NULL;
    folder += length + (folder[length] == ':');
  }
  return false;
}

/* The launcher whose real program the command is, or else lies beside. Nothing is run. */
static const dart_launcher_t *find_installed(const char *command) {
  char real[PATH_MAX];
  if (!resolve(command, real))
    return NULL;
  const dart_launcher_t *beside = NULL;
  for (const dart_launcher_t *const *it = dart_launchers; *it; it++) {
    if (find_command(*it, base_name(command)) < 0)
      continue;
    if (find_command(*it, base_name(real)) == 0)
      return *it;
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%.*s", (int)(base_name(real) - real), real,
             (int)strcspn((*it)->commands, " "), (*it)->commands);
    if (access(path, X_OK) == 0 && (!beside || find_command(beside, base_name(real)) < 0))
      beside = *it;
  }
  return beside;
}

void dart_note_likely_launcher(dart_buffer_t *warnings) {
  const dart_launcher_t *likely = find_installed("mpirun");
  const char *reason = "the mpirun on the PATH is";
  for (const dart_launcher_t *const *it = dart_launchers; *it; it++) {
    if ((*it)->allocation && dart_variable_in(environ, (*it)->allocation)) {
      likely = *it;
      reason = "this shell is in an allocation of";
    }
  }
  const dart_launcher_t *usual = dart_launchers[0];
  if (likely && usual && likely != usual)
    dart_buffer_printf(warnings,
                       "note: the plan is for %s, but %s %s; for that, pass --launcher %s\n",
                       usual->name, reason, likely->title, likely->name);
}

static dart_ret_t refuse_launcher(const char *name) {
  dart_error_set("--launcher takes");
  for (const dart_launcher_t *const *known = dart_launchers; *known; known++)
    dart_error_set("%s%s %s", dart_last_error(), known > dart_launchers ? "," : "", (*known)->name);
  return DART_FAIL(DART_ERR_INVAL, "%s, not '%.80s'", dart_last_error(), name);
}

static bool ends_options(const char *word) {
  return !word || strcmp(word, "--") == 0;
}

/* The options of the launcher that --launcher names take precedence, wherever that stands. */
static dart_ret_t choose_launcher(dart_request_t *request, const char *const *words) {
  request->others = dart_launchers;
  for (; !ends_options(*words); words++) {
    const char *sign = strchr(*words, '=');
    const char *name = sign ? sign + 1 : words[1];
    if (!name || !dart_option_is(*words, "launcher"))
      continue;
    request->launcher = dart_launcher_find(name);
    if (!request->launcher)
      return refuse_launcher(name);
  }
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
  dart_ret_t result = choose_launcher(&request, words);
  if (result == DART_OK)
    result = dart_request_take(&request, &next);
  if (result == DART_OK)
    *length_out = (int)(next - words) - index;
  free(request.flags);
  return result;
}

static dart_ret_t read_options(dart_request_t *request, const char *const *words) {
  DART_TRY(choose_launcher(request, words));
  while (!ends_options(*words))
    DART_TRY(dart_request_take(request, &words));
  request->program = *words ? words + 1 : NULL;
  return DART_OK;
}

/* A pasted line may start with "env" and with variables, as it would in a shell. */
static const char *const *skip_variables(const char *const *line) {
  line += *line && strcmp(*line, "env") == 0;
  while (dart_is_assignment(*line))
    line++;
  return line;
}

static dart_ret_t read_line(dart_request_t *request, const dart_launcher_t *launcher) {
  const char *const *words = request->program;
  request->launcher = launcher;
  request->is_pasted = true;
  for (words += *words && strcmp(*words, "env") == 0; dart_is_assignment(*words); words++) {
    if (!dart_skip_word(*words, "OMP_"))
      return DART_FAIL(DART_ERR_INVAL,
                       "%.80s may be a setting of the launcher; put it before dart-plan", *words);
    DART_TRY(dart_request_take_variable(request, *words));
  }
  const char *command = *words++;
  const int32_t first = request->num_flags;
  while (!ends_options(*words) && (**words == '-' || dart_request_starts_wrapper(words)))
    DART_TRY(dart_request_take(request, &words));
  for (int32_t i = first; i < request->num_flags; i++)
    if (request->flags[i].is_common &&
        (dart_option_is(request->flags[i].name,
                        "launcher local topology threads strict " DART_ORDER_OPTIONS) ||
         (launcher->uses_getopt && !dart_option_is(request->flags[i].name, "x"))))
      return DART_FAIL(
          DART_ERR_INVAL,
          "%s is not modelled as a flag of %.80s; for dart-plan's own, put it before --",
          request->flags[i].name, command);
  request->program = words + (*words && ends_options(*words));
  for (; *words; words++)
    if (strcmp(*words, ":") == 0)
      return DART_FAIL(DART_ERR_INVAL,
                       "a heterogeneous launch, with ':', is not modelled; plan each part alone");
  return DART_OK;
}

/* Lower is likelier. Knowing all the flags counts most, and then being what the command runs. */
static dart_ret_t rate(const char *const *words, const dart_launcher_t *launcher,
                       const char *command, int *rating) {
  dart_request_t request = {0};
  dart_ret_t result = read_options(&request, words);
  if (result == DART_OK)
    result = read_line(&request, launcher);
  bool knows_all = result == DART_OK;
  for (int32_t i = 0; i < request.num_flags; i++)
    knows_all &= dart_launcher_knows(launcher, &request.flags[i]);
  free(request.flags);
  *rating =
      (knows_all ? 0 : 1000) +
      (find_installed(command) == launcher ? 0 : 1 + find_command(launcher, base_name(command)));
  return result == DART_ERR_NOMEM ? result : DART_OK;
}

static bool states_flags(const dart_request_t *request) {
  bool states = request->num_ranks > 0 || request->has_taskset;
  for (int32_t i = 0; i < request->num_flags; i++)
    states |= !request->flags[i].is_common;
  return states;
}

dart_ret_t dart_request_read(dart_request_t *request, const char *const *words,
                             dart_buffer_t *warnings) {
  DART_TRY(read_options(request, words));
  const char *command = request->program ? *skip_variables(request->program) : NULL;
  const dart_launcher_t *best = NULL;
  int best_rating = INT_MAX;
  bool is_launcher = false;
  for (const dart_launcher_t *const *it = dart_launchers; command && *it; it++) {
    int rating = INT_MAX;
    if (find_command(*it, base_name(command)) < 0)
      continue;
    is_launcher = true;
    if (!request->launcher || request->launcher == *it)
      DART_TRY(rate(words, *it, command, &rating));
    best = rating < best_rating ? *it : best;
    best_rating = rating < best_rating ? rating : best_rating;
  }
  if (best && !states_flags(request))
    return read_line(request, best);
  if (is_launcher)
    dart_buffer_printf(warnings,
                       "warning: the options before -- state the launch, so %s is taken for the "
                       "program, and its flags are not read\n",
                       base_name(command));
  return DART_OK;
}
