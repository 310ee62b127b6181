/* The parts of the model of Slurm's srun. */
#ifndef DART_LAUNCH_LAUNCHERS_SRUN_H
#define DART_LAUNCH_LAUNCHERS_SRUN_H

#include "launch/launcher.h"

extern const dart_option_t dart_srun_options[];
extern const dart_setting_t dart_srun_settings[];

/* The flags that ask for GPUs. */
#define DART_SRUN_GPU_COUNTS "G gpus gpus-per-node gpus-per-task ntasks-per-gpu gres"

/* The values of --distribution and --cpu-bind. */
extern const char *const dart_distribution_names[DART_DISTRIBUTION_ARBITRARY + 1];
extern const char *const dart_cpu_bind_names[DART_CPU_BIND_RANK_LDOM + 1];

/* The last flag of those names that moves ranks, or NULL. */
const dart_flag_t *dart_srun_find_flag(const dart_request_t *request, const char *names);

bool dart_srun_is_in_old_allocation(void);

/* Resolves the flags that imply or override others. */
dart_ret_t dart_srun_settle(const dart_request_t *request, dart_rules_t *rules,
                            dart_buffer_t *warnings);

/* Start it as {&list}. */
typedef struct {
  const dart_task_list_t *list;
  const char *next;
  int64_t repeats; /* that are left of `item` */
  dart_cpuset_t item;
} dart_task_cursor_t;

/* Takes the list at `*text`, as far as its items go. False if there is none. */
bool dart_task_list_scan(const char **text, dart_task_list_t *list);

/* Moves on to the next task's item. */
void dart_task_cursor_advance(dart_task_cursor_t *cursor);

/* Appends --cpu-bind=mask_cpu:... */
void dart_srun_write_masks(const dart_host_bindings_t *bindings, dart_buffer_t *text);

/* The whole node, of which a layout may be just the job's part. */
static inline const dart_layout_t *dart_srun_node(const dart_layout_t *layout) {
  return layout->whole ? layout->whole : layout;
}

/* How many hardware threads of a core count as CPUs. */
static inline int32_t dart_srun_threads(const dart_slurm_step_t *step,
                                        const dart_layout_t *layout) {
  const int32_t threads = layout->cores[0].num_cpus;
  return step->threads_per_core > 0 && step->threads_per_core < threads ? step->threads_per_core
                                                                        : threads;
}

/* The CPUs that the job has for tasks on a node. */
static inline int32_t dart_srun_count_cpus(const dart_slurm_step_t *step,
                                           const dart_layout_t *layout) {
  return layout->num_cores * dart_srun_threads(step, layout);
}

/* Slurm 22.05 fills all CPUs of the allocation with tasks of -c, whatever the other flags. */
int64_t dart_srun_count_old_fill(const dart_plan_t *plan);

dart_ret_t dart_srun_place(dart_placer_t *placer);

/* Sets `cores` to those of the job that the step gets, by their numbers in the whole node. */
dart_ret_t dart_srun_pick_cores(dart_bind_order_t *order, const dart_objects_t *sockets,
                                dart_cpuset_t *cores);
dart_binder_t dart_srun_bind;

/* Sets `gpus` to the first `count` that the job may use, by their places in the layout. */
void dart_srun_pick_gpus(const dart_layout_t *layout, int32_t count, dart_cpuset_t *gpus);

/* Gives each host that has ranks its number of GPUs. `hosts` are those, in Slurm's order. */
dart_ret_t dart_srun_count_gpus(dart_plan_t *plan, const int32_t *hosts, int32_t num_hosts,
                                const int32_t *tasks_of_host);

/* States the GPUs that each of the bound tasks sees. */
dart_binder_t dart_srun_bind_gpus;

/* Whether the rules bind the ranks of each host as planned. */
dart_ret_t dart_srun_binds_as_planned(const dart_plan_t *plan, const dart_rules_t *rules,
                                      bool *fits);

dart_emitter_t dart_srun_write_command, dart_srun_write_script;
dart_fix_proposer_t dart_srun_propose_fixes;
dart_fix_writer_t dart_srun_write_fix;

#endif
