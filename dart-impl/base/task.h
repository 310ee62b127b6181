/* What a launcher tells each process that it starts: its rank, and which launch it is part of. */
#ifndef DART_BASE_TASK_H
#define DART_BASE_TASK_H

#include "base/buffer.h"

/* How a launcher binds ranks when the user has asked for nothing. */
typedef enum {
  DART_DEFAULT_UNBOUND, /* so a narrower mask is the user's own choice */
  DART_DEFAULT_BOUND,   /* to a part of the CPUs that the launcher itself may use */
  DART_DEFAULT_GRANTED  /* it is a scheduler, and the masks together are what it grants */
} dart_default_binding_t;

/* The names of one launcher's variables. Of a list with spaces, the first that is set counts. */
typedef struct {
  const char *name; /* "torchrun", "openmpi", "hydra", "pals", "flux" or "srun" */
  const char *mark; /* set in a task, as `local_rank` is, and not in a job script */
  const char *rank, *size, *local_rank, *local_size;
  const char *host_index; /* if there is one, `local_size` is a list such as "4(x2),3" */
  const char *num_hosts, *hosts;
  const char *launch;   /* all of these together are equal in one launch, and differ in the next */
  const char *cpu_list; /* any of these means that the user has chosen the CPUs */
  const char *num_granted;     /* the CPUs that a scheduler grants the launch on this host */
  const char *binding_policy;  /* "none" if the user has turned its binding off */
  const char *sets_one_thread; /* where this is set, it gives OMP_NUM_THREADS a default of 1 */
  const char *daemon;          /* the name of the tasks' parent, if that belongs to another user */
  dart_default_binding_t default_binding;
  bool picks_gpu_by_local_rank; /* as the programs that it starts do */
} dart_task_launcher_t;

/* Those that usually run inside another come first. It ends with a NULL name. */
extern const dart_task_launcher_t dart_task_launchers[];

/* Without a launcher it is rank 0 of 1. What a launcher does not state is -1, or NULL. */
typedef struct {
  const dart_task_launcher_t *launcher;
  int32_t rank, size, local_rank, local_size, num_granted;
  const char *hosts; /* a bracket list, in the variables */
} dart_task_t;

/* `variables` are "NAME=VALUE" up to a NULL, or NULL, as `environ` is. Yields NULL if unset or
 * blank. */
const char *dart_variable_in(char *const *variables, const char *names);

/* Item `index` of a list such as "4(x2),3", or -1. */
int32_t dart_slurm_count_at(const char *list, int64_t index);

/* Whether that launcher started the process, or one of its ancestors. `task` is set if so. */
bool dart_task_read_as(const dart_task_launcher_t *launcher, char *const *variables,
                       dart_task_t *task);

/* By the first launcher of the table that did. */
dart_task_t dart_task_read(char *const *variables);

/* Appends the launch's identity, which is empty if its launcher states none. */
void dart_task_name_launch(const dart_task_t *task, char *const *variables, dart_buffer_t *text);

#endif
