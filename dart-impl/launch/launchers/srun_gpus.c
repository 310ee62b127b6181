/* The GPUs of a Slurm step, and those that each task sees. */
#include "base/array.h"
#include "launch/launchers/srun.h"

void dart_srun_pick_gpus(const dart_layout_t *layout, int32_t count, dart_cpuset_t *gpus) {
  for (int32_t i = 0; i < layout->num_devices && count > 0; i++) {
    if (layout->devices[i].kind == DART_DEVICE_GPU && layout->devices[i].is_usable) {
      dart_cpuset_add(gpus, i);
      count--;
    }
  }
}

dart_ret_t dart_srun_count_gpus(dart_plan_t *plan, const int32_t *hosts, int32_t num_hosts,
                                const int32_t *tasks_of_host) {
  const dart_slurm_step_t *step = &plan->rules.step;
  int32_t left = step->gpus;
  for (int32_t i = 0; i < num_hosts; i++) {
    dart_cpuset_t gpus = {0};
    dart_srun_pick_gpus(dart_plan_layout(plan, hosts[i]), INT32_MAX, &gpus);
    const int32_t present = dart_cpuset_count(&gpus);
    int64_t count = 0;
    if (step->gpus_per_node > 0)
      count = step->gpus_per_node;
    else if (step->gpus_per_task > 0)
      count = (int64_t)step->gpus_per_task * tasks_of_host[hosts[i]];
    else if (step->tasks_per_gpu > 0)
      count = tasks_of_host[hosts[i]] / step->tasks_per_gpu;
    else if (step->gpus >
             0) /* each node takes all that it can, but leaves one for each later one */
      count =
          i == num_hosts - 1 ? left : DART_MIN(present, DART_MAX(1, left - (num_hosts - 1 - i)));
    if (count > present)
      return DART_FAIL(DART_ERR_INVAL,
                       "the step needs %d GPUs on %s, which has %d; ask for fewer, or give "
                       "--topology the file that 'lstopo node.xml' writes on a GPU node",
                       (int32_t)DART_MIN(count, INT32_MAX), dart_plan_host_name(plan, hosts[i]),
                       present);
    plan->hosts[hosts[i]].num_gpus = (int32_t)count;
    left -= (int32_t)count;
  }
  return DART_OK;
}
