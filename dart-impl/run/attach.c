/* Finding the processes to watch: by their pids, their name or their Slurm job. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "run/watch.h"

typedef struct {
  int32_t pid, parent;
  char **variables;
  dart_task_t task;
  bool is_left_out;
} match_t;

typedef struct {
  dart_proc_t proc;
  dart_census_t census;
  match_t *matches; /* by pid, unless the user listed them */
  int32_t count, capacity;
  int32_t num_foreign; /* that match, and are another user's */
} search_t;

static char *const no_variables[] = {NULL};

static char *const *variables_of(const match_t *match) {
  return match->variables ? match->variables : no_variables;
}

static match_t *find_match(const search_t *search, int32_t pid) {
  for (int32_t i = 0; i < search->count; i++)
    if (search->matches[i].pid == pid)
      return &search->matches[i];
  return NULL;
}

/* Takes over the variables. */
static dart_ret_t add_match(search_t *search, const dart_resident_t *process, char **variables) {
  match_t match = {process->pid, process->stat.parent, variables};
  match.task = dart_lineage_trace(&search->proc, variables_of(&match), match.parent).task;
  const dart_ret_t result = search->count < DART_LIMIT_HOST_UNITS
                                ? DART_RESERVE(search->matches, search->capacity, search->count + 1)
                                : DART_FAIL(DART_ERR_INVAL, "a host is past the limit of %d units",
                                            DART_LIMIT_HOST_UNITS);
  if (result == DART_OK)
    search->matches[search->count++] = match;
  else
    free(variables);
  return result;
}

static dart_ret_t match_pids(search_t *search, const char *list) {
  static const char separators[] = ", \t\r\n";
  for (const char *at = list + strspn(list, separators); *at; at += strspn(at, separators)) {
    int64_t pid = 0;
    if (!dart_scan_digits(&at, &pid) || pid < 1 || pid > INT32_MAX || !strchr(separators, *at))
      return DART_FAIL(DART_ERR_INVAL, "'%.80s' is no list of process ids, such as 4711,4712",
                       list);
    const dart_resident_t *process = dart_census_find(&search->census, (int32_t)pid);
    if (!process || process->stat.has_ended)
      return DART_FAIL(DART_ERR_NOTFOUND,
                       "there is no process %d on this host: it has ended, or /proc hides it",
                       (int)pid);
    if (!dart_proc_is_ours(&search->proc, process->pid))
      return DART_FAIL(DART_ERR_INVAL, "process %d is another user's", process->pid);
    if (!find_match(search, process->pid))
      DART_TRY(add_match(search, process, dart_proc_variables(&search->proc, process->pid)));
  }
  return search->count > 0 ? DART_OK : DART_FAIL(DART_ERR_INVAL, "the list of pids is empty");
}

/* The kernel keeps the start of a program's name, without its folder. */
static bool has_name(const dart_resident_t *process, const char *name) {
  const char *slash = strrchr(name, '/');
  return strncmp(process->stat.name, name, DART_PROCESS_NAME_SIZE - 1) == 0 ||
         (slash && strncmp(process->stat.name, slash + 1, DART_PROCESS_NAME_SIZE - 1) == 0);
}

/* 0 if either process lacks the variable. Otherwise 1 if they agree on it, or else -1. */
static int compare_with_own(char *const *variables, const char *name) {
  const char *value = dart_variable_in(variables, name);
  const char *own = dart_variable_in(environ, name);
  return !value || !own ? 0 : strcmp(value, own) == 0 ? 1 : -1;
}

/* The watcher's own step is no part of the job's work, and one computer may be several nodes. */
static bool is_in_job(char *const *variables, const char *id) {
  const char *job = dart_variable_in(variables, "SLURM_JOB_ID");
  const dart_task_launcher_t *launcher = job ? dart_task_read(variables).launcher : NULL;
  const bool is_step = launcher && strcmp(launcher->name, "srun") == 0;
  return job && strcmp(job, id) == 0 &&
         !(is_step && compare_with_own(variables, "SLURM_JOB_ID") > 0 &&
           (compare_with_own(variables, "SLURM_STEP_ID") > 0 ||
            compare_with_own(variables, "SLURMD_NODENAME") < 0));
}

static dart_ret_t match_all(search_t *search, dart_watch_key_t key, const char *value) {
  for (int32_t i = 0; i < search->census.count; i++) {
    const dart_resident_t *process = &search->census.at[i];
    if (process->stat.has_ended || (!*search->proc.root && process->pid == getpid()) ||
        (key == DART_WATCH_NAME && !has_name(process, value)))
      continue;
    if (!dart_proc_is_ours(&search->proc, process->pid)) {
      search->num_foreign += key == DART_WATCH_NAME;
      continue;
    }
    char **variables = dart_proc_variables(&search->proc, process->pid);
    if (key == DART_WATCH_NAME || (variables && is_in_job(variables, value)))
      DART_TRY(add_match(search, process, variables));
    else
      free(variables);
  }
  if (search->count > 0)
    return DART_OK;
  return DART_FAIL(DART_ERR_NOTFOUND, "no process of yours on this host is %s '%.80s'%s",
                   key == DART_WATCH_NAME ? "called" : "in the Slurm job", value,
                   search->num_foreign > 0 ? ", only another user's" : "");
}

/*
 * Keeps the ranks. A match within one of the same task is its child, such as a data loader. One
 * that has another task within it is a launcher, or a job script.
 */
static void keep_ranks(search_t *search, dart_watch_key_t key) {
  bool has_tasks = false;
  DART_EACH(match_t, match, search->matches, search->count) {
    has_tasks |= match->task.launcher != NULL;
    const dart_resident_t *above = dart_census_find(&search->census, match->parent);
    for (int32_t depth = 0; above && depth < search->census.count; depth++) {
      match_t *ancestor = find_match(search, above->pid);
      if (ancestor)
        (dart_tasks_are_equal(&ancestor->task, &match->task) ? match : ancestor)->is_left_out =
            true;
      above = dart_census_find(&search->census, above->stat.parent);
    }
  }
  for (int32_t i = 0; key == DART_WATCH_SLURM_JOB && has_tasks && i < search->count; i++)
    search->matches[i].is_left_out |= !search->matches[i].task.launcher;
}

static int compare_targets(const void *left, const void *right) {
  const dart_target_t *a = left;
  const dart_target_t *b = right;
  return a->rank != b->rank ? DART_COMPARE((uint32_t)a->rank, (uint32_t)b->rank)
                            : DART_COMPARE(a->pid, b->pid);
}

static dart_ret_t watch_matches(const search_t *search, dart_watch_t **watch) {
  dart_target_t *targets = NULL;
  int32_t count = 0;
  const match_t *first = NULL;
  DART_TRY(DART_ALLOC(targets, search->count));
  DART_EACH(const match_t, match, search->matches, search->count)
    if (!match->is_left_out) {
      targets[count++] = (dart_target_t){match->pid, match->task.launcher ? match->task.rank : -1};
      first = first ? first : match;
    }
  qsort(targets, (size_t)count, sizeof *targets, compare_targets);
  /* Watchers that a launcher has put on many hosts belong together, whatever each one finds. */
  const dart_task_t own = dart_task_read(environ);
  dart_buffer_t launch = {0};
  dart_watch_scope_t scope = own.size > 1 || !first
                                 ? dart_watch_scope_of(&own, environ, &launch)
                                 : dart_watch_scope_of(&first->task, variables_of(first), &launch);
  scope.num_ranks = first && first->task.launcher ? DART_MAX(0, first->task.size) : 0;
  dart_ret_t result = dart_buffer_status(&launch);
  if (result == DART_OK)
    result = dart_watch_start(search->proc.root, targets, count, &scope, watch);
  dart_buffer_release(&launch);
  free(targets);
  return result;
}

static dart_ret_t attach(search_t *search, dart_watch_key_t key, const char *value,
                         dart_watch_t **watch) {
  DART_TRY(dart_census_update(&search->census, &search->proc, -1, 0));
  DART_TRY(key == DART_WATCH_PIDS ? match_pids(search, value) : match_all(search, key, value));
  DART_TRY(dart_proc_status(&search->proc));
  if (key != DART_WATCH_PIDS)
    keep_ranks(search, key);
  return watch_matches(search, watch);
}

dart_ret_t dart_watch_attach_in(const char *root, dart_watch_key_t key, const char *value,
                                dart_watch_t **watch) {
  search_t search = {.proc.root = root};
  const dart_ret_t result = attach(&search, key, value, watch);
  for (int32_t i = 0; i < search.count; i++)
    free(search.matches[i].variables);
  free(search.matches);
  dart_census_release(&search.census);
  dart_proc_release(&search.proc);
  return result;
}

dart_ret_t dart_watch_attach(dart_watch_key_t key, const char *value, dart_watch_t **watch_out) {
  DART_REQUIRE(watch_out);
  *watch_out = NULL;
  DART_REQUIRE(value);
  if (key != DART_WATCH_PIDS && key != DART_WATCH_NAME && key != DART_WATCH_SLURM_JOB)
    return DART_FAIL(DART_ERR_INVAL, "%d is no dart_watch_key_t", (int)key);
  return dart_watch_attach_in("", key, value, watch_out);
}
