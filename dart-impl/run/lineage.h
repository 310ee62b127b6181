/* Which launcher started a process, told by its ancestors where the variables of several are set.
 */
#ifndef DART_RUN_LINEAGE_H
#define DART_RUN_LINEAGE_H

#include "base/task.h"
#include "hardware/proc.h"

typedef struct {
  dart_task_t task;
  int32_t launcher_pid; /* the nearest ancestor that is not part of the task; 0 if unknown */
} dart_lineage_t;

/* `variables` and `parent` are the process's. The task refers to the variables. */
dart_lineage_t dart_lineage_trace(dart_proc_t *proc, char *const *variables, int32_t parent);

/* Whether both are the same rank of the same launcher, as a process and its child are. */
bool dart_tasks_are_equal(const dart_task_t *a, const dart_task_t *b);

#endif
