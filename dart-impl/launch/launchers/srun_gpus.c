/* The GPUs of a Slurm step, and those that each task sees. */
#include "base/array.h"
#include "job/host_class.h"
#include "launch/launchers/srun.h"

void dart_srun_pick_gpus(const dart_layout_t *layout, int32_t count, dart_cpuset_t *gpus) {
  for (int32_t i = 0; i < layout->num_devices && count > 0; i++) {
    if (layout->devices[i].kind == DART_DEVICE_GPU && layout->devices[i].index >= 0 &&
        dart_device_is_dealt(layout, &layout->devices[i])) {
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

typedef struct {
  const dart_layout_t *layout;
  dart_cpuset_t gpus; /* the step's, by their places in the layout */
  int32_t *users;     /* of each */
  dart_cpuset_t mask; /* of the task in hand */
} dealer_t;

/* 2 if all of the task's CPUs are local to the GPU, 1 if some are, and else 0. */
static int rate_nearness(const dealer_t *dealer, int32_t gpu) {
  const dart_cpulist_t cpus = dealer->layout->devices[gpu].cpus;
  int32_t common = 0;
  for (int32_t i = 0; i < cpus.count; i++)
    common += dart_cpuset_has(&dealer->mask, cpus.at[i]);
  return (common > 0) + (common == dart_cpuset_count(&dealer->mask));
}

/* Adds the first of the nearest GPUs that have fewer than `most_users`, if there is one. */
static void take_nearest(dealer_t *dealer, int32_t most_users, int best_rating,
                         dart_cpuset_t *own) {
  int32_t best = -1;
  int rating = -1;
  DART_CPUSET_EACH(gpu, &dealer->gpus) {
    const int its = DART_MIN(rate_nearness(dealer, gpu), best_rating);
    if (dealer->users[gpu] < most_users && its > rating) {
      best = gpu;
      rating = its;
    }
  }
  if (best >= 0) {
    dealer->users[best]++;
    dart_cpuset_add(own, best);
  }
}

/* A list counts the step's GPUs from 0. */
static void take_listed(const dealer_t *dealer, const dart_cpuset_t *numbers, dart_cpuset_t *own) {
  int32_t number = 0;
  DART_CPUSET_EACH(gpu, &dealer->gpus)
    if (dart_cpuset_has(numbers, number++))
      dart_cpuset_add(own, gpu);
}

static void deal(dealer_t *dealer, const dart_slurm_step_t *step, int32_t task,
                 dart_task_cursor_t *cursor, dart_cpuset_t *own) {
  switch (step->gpu_bind) {
  case DART_GPU_BIND_CLOSEST:
    DART_CPUSET_EACH(gpu, &dealer->gpus)
      if (rate_nearness(dealer, gpu) > 0)
        dart_cpuset_add(own, gpu);
    break;
  case DART_GPU_BIND_SINGLE:
    take_nearest(dealer, step->gpu_bind_count, 2, own);
    if (dart_cpuset_count(own) == 0) {
      dart_cpuset_t number = {0};
      dart_cpuset_add(&number, task % dart_cpuset_count(&dealer->gpus));
      take_listed(dealer, &number, own);
    }
    break;
  case DART_GPU_BIND_PER_TASK:
    for (int32_t i = 0; i < step->gpu_bind_count; i++)
      take_nearest(dealer, 1, step->is_old ? 0 : 1, own);
    break;
  case DART_GPU_BIND_LIST:
    dart_task_cursor_advance(cursor);
    take_listed(dealer, &cursor->item, own);
    break;
  default:
    dart_cpuset_unite(own, &dealer->gpus);
  }
  /* A binding that yields nothing is logged, and the task gets the first. */
  if (dart_cpuset_count(own) == 0)
    dart_cpuset_add(own, dart_cpuset_next(&dealer->gpus, -1));
}

dart_ret_t dart_srun_bind_gpus(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_layout_t *layout = order->layout;
  dealer_t dealer = {layout};
  dart_srun_pick_gpus(layout, order->num_gpus, &dealer.gpus);
  if (dart_cpuset_count(&dealer.gpus) == 0)
    return DART_OK;
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, dealer.users, layout->num_devices));
  dart_task_cursor_t cursor = {&order->rules.step.gpu_list};
  for (int32_t task = 0; task < bindings->count; task++) {
    dart_binding_t *binding = &bindings->at[task];
    dart_cpuset_t own = {0};
    dart_cpuset_t indexes = {0};
    dart_cpuset_clear(&dealer.mask);
    dart_cpulist_add_to(binding->mask, &dealer.mask);
    deal(&dealer, &order->rules.step, task, &cursor, &own);
    DART_CPUSET_EACH(gpu, &own)
      dart_cpuset_add(&indexes, layout->devices[gpu].index);
    DART_TRY(dart_cpulist_from_set(&bindings->arena, &indexes, &binding->gpus));
    binding->gpu_access = DART_GPUS_LISTED;
    binding->settings.allocated_gpus = order->num_gpus;
  }
  return DART_OK;
}
