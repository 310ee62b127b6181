/* The cores that Slurm's controller sets aside for a step on one node. */
#include "base/array.h"
#include "launch/launchers/srun.h"

typedef struct {
  const dart_layout_t *node;
  const dart_objects_t *sockets;
  int32_t *cursors; /* the next core of each socket */
  int32_t missing;
  int32_t run; /* the cores that it takes before it goes to the next socket; 0 for all */
  dart_cpuset_t *picked;
} picker_t;

static int64_t divide_up(int64_t number, int64_t by) {
  return (number + by - 1) / by;
}

/* Goes round the sockets, and takes those cores whose CPUs are offered. */
static void pick_among(picker_t *picker, const dart_cpuset_t *offered) {
  const dart_layout_t *node = picker->node;
  for (int32_t socket = 0; socket < picker->sockets->count; socket++)
    picker->cursors[socket] = node->cpus[picker->sockets->at[socket].first].core;
  int32_t in_run = 0;
  for (int32_t before = -1; before != picker->missing;) {
    before = picker->missing;
    for (int32_t socket = 0; socket < picker->sockets->count; socket++) {
      const int32_t last = node->cpus[picker->sockets->at[socket].end - 1].core;
      while (picker->missing > 0 && picker->cursors[socket] <= last) {
        const int32_t core = picker->cursors[socket]++;
        if (dart_cpuset_has(picker->picked, core) ||
            !dart_cpuset_has(offered, node->cpus[node->cores[core].first_cpu].os_index))
          continue;
        dart_cpuset_add(picker->picked, core);
        picker->missing--;
        if (++in_run == picker->run) {
          in_run = 0;
          break;
        }
      }
    }
  }
}

/* The cores that the tasks need. Tasks with an odd number of threads may share one. */
static int64_t count_needed(const dart_bind_order_t *order) {
  const dart_slurm_step_t *step = &order->rules.step;
  const int32_t threads = dart_srun_threads(step, order->layout);
  int64_t width = DART_MAX(1, step->cpus_per_task);
  const int32_t unit = step->tasks_per_core > 0 ? threads / step->tasks_per_core : 1;
  if (unit > 1 && !step->is_old)
    width = divide_up(width, unit) * unit;
  if (step->is_old && step->exceeds_a_node) /* it then forgets -c, on all nodes */
    return order->num_ranks;
  if (step->is_old && width > threads)
    return order->num_ranks * divide_up(width, threads);
  return divide_up(order->num_ranks * width, threads);
}

dart_ret_t dart_srun_pick_cores(dart_bind_order_t *order, const dart_objects_t *sockets,
                                dart_cpuset_t *cores) {
  const dart_slurm_step_t *step = &order->rules.step;
  const dart_layout_t *layout = order->layout;
  picker_t picker = {dart_srun_node(layout), sockets, .picked = cores};
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, picker.cursors, sockets->count));
  const bool is_exact = step->is_exact || (step->cpus_per_task > 0 && !step->overcommits);
  int64_t needed = count_needed(order);
  if (!is_exact || step->takes_all || order->num_ranks == picker.node->num_cores)
    needed = layout->num_cores;
  if (needed > layout->num_cores && !step->overcommits)
    return DART_FAIL(DART_ERR_INVAL,
                     "%d tasks need %d cores, and the job has %d; lower -c or the tasks a node",
                     order->num_ranks, (int32_t)needed, layout->num_cores);
  picker.missing = (int32_t)DART_MIN(needed, layout->num_cores);
  if (step->over_sockets == DART_DISTRIBUTION_FCYCLIC)
    picker.run = 1;
  else if (step->over_sockets != DART_DISTRIBUTION_BLOCK)
    picker.run =
        (int32_t)(step->is_old ? needed / order->num_ranks : divide_up(needed, order->num_ranks));

  /* First come the cores beside all of the step's GPUs, and then those beside any. */
  dart_cpuset_t all = {0};
  dart_cpulist_add_to(layout->all_cpus, &all);
  dart_cpuset_t beside_all = all;
  dart_cpuset_t beside_any = {0};
  dart_cpuset_t gpus = {0};
  dart_srun_pick_gpus(layout, order->num_gpus, &gpus);
  DART_CPUSET_EACH(gpu, &gpus) {
    dart_cpuset_t beside = {0};
    dart_cpulist_add_to(layout->devices[gpu].cpus, &beside);
    dart_cpuset_intersect(&beside_all, &beside);
    dart_cpuset_unite(&beside_any, &beside);
  }
  pick_among(&picker, &beside_all);
  pick_among(&picker, &beside_any);
  pick_among(&picker, &all);
  return DART_OK;
}
