#include "run/lineage.h"

#include <stdlib.h>
#include <string.h>

enum {
  MAX_GENERATIONS = 64
};

bool dart_tasks_are_equal(const dart_task_t *a, const dart_task_t *b) {
  return a->launcher == b->launcher && a->rank == b->rank && a->size == b->size &&
         a->local_rank == b->local_rank;
}

/*
 * Whether the ancestor is a launcher of the process: one of the tasks that the process is, it is
 * not. `inherited` is NULL if its variables are hidden.
 */
static bool is_launched_by(char *const *variables, char *const *inherited, const char *name,
                           dart_task_t *task) {
  bool is_found = false;
  for (const dart_task_launcher_t *row = dart_task_launchers; row->name; row++) {
    dart_task_t own;
    dart_task_t other;
    if (!dart_task_read_as(row, variables, &own))
      continue;
    const bool is_daemon = row->daemon && strcmp(name, row->daemon) == 0;
    if (is_daemon || (!is_found && !(inherited && dart_task_read_as(row, inherited, &other) &&
                                     dart_tasks_are_equal(&own, &other)))) {
      *task = own;
      is_found = true;
    }
  }
  return is_found;
}

dart_lineage_t dart_lineage_trace(dart_proc_t *proc, char *const *variables, int32_t parent) {
  dart_lineage_t lineage = {dart_task_read(variables), parent};
  for (int i = 0; lineage.task.launcher && i < MAX_GENERATIONS; i++) {
    dart_proc_stat_t stat;
    if (!dart_proc_stat(proc, lineage.launcher_pid, &stat))
      break;
    char **inherited = dart_proc_variables(proc, lineage.launcher_pid);
    const bool is_launcher = is_launched_by(variables, inherited, stat.name, &lineage.task);
    free(inherited);
    if (is_launcher)
      break;
    lineage.launcher_pid = stat.parent;
  }
  return lineage;
}
