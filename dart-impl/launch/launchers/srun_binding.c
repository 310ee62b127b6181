/* How Slurm's task/affinity plugin binds the tasks of a step to the step's CPUs on one node. */
#include <string.h>

#include "base/array.h"
#include "launch/launchers/srun.h"

/* Tasks take CPUs from lanes: one for each socket, or one for the node under `block`. */
typedef struct {
  dart_bind_order_t *order;
  const dart_slurm_step_t *step;
  const dart_layout_t *node;
  dart_objects_t sockets, lanes;
  dart_cpuset_t cpus; /* the step's */
  dart_cpu_bind_t way;
  int32_t width; /* the CPUs of a task */

  int32_t lane;
  int32_t *passed;                                   /* the CPUs of each lane */
  int32_t *core_threads, *core_tasks, *socket_tasks; /* since the lanes were last fresh */
} binder_t;

static bool is_in_blocks(const dart_slurm_step_t *step) {
  return step->over_sockets == DART_DISTRIBUTION_BLOCK ||
         step->over_nodes == DART_DISTRIBUTION_PLANE;
}

static int32_t socket_of(const binder_t *binder, int32_t core) {
  return DART_MAX(0, dart_object_of_core(binder->node, DART_OBJECT_SOCKET, core));
}

static void start_over(binder_t *binder) {
  const size_t core_bytes = (size_t)binder->node->num_cores * sizeof(int32_t);
  memset(binder->passed, 0, core_bytes);
  memset(binder->core_threads, 0, core_bytes);
  memset(binder->core_tasks, 0, core_bytes);
  memset(binder->socket_tasks, 0, core_bytes);
}

static void change_lane(binder_t *binder) {
  binder->lane = (binder->lane + 1) % binder->lanes.count;
}

static bool is_free(const binder_t *binder, const dart_cpu_t *cpu) {
  const dart_slurm_step_t *step = binder->step;
  return dart_cpuset_has(&binder->cpus, cpu->os_index) &&
         (step->threads_per_core == 0 ||
          binder->core_threads[cpu->core] < step->threads_per_core) &&
         (step->tasks_per_core == 0 || binder->core_tasks[cpu->core] < step->tasks_per_core) &&
         (step->tasks_per_socket == 0 || !is_in_blocks(step) ||
          binder->socket_tasks[socket_of(binder, cpu->core)] < step->tasks_per_socket);
}

/* The next free CPU. Once all lanes are used up, tasks start over in the last, and share CPUs. */
static const dart_cpu_t *take_cpu(binder_t *binder) {
  for (int32_t used_up = 0, last = binder->lane;;) {
    const dart_span_t lane = binder->lanes.at[binder->lane];
    while (lane.first + binder->passed[binder->lane] < lane.end) {
      const dart_cpu_t *cpu = &binder->node->cpus[lane.first + binder->passed[binder->lane]++];
      last = binder->lane;
      if (is_free(binder, cpu))
        return cpu;
    }
    change_lane(binder);
    if (++used_up == binder->lanes.count) {
      start_over(binder);
      binder->lane = last;
    }
  }
}

static void take_task(binder_t *binder, dart_cpuset_t *mask) {
  const bool splits_tasks = binder->step->over_sockets == DART_DISTRIBUTION_FCYCLIC;
  int32_t core = 0;
  for (int32_t i = 0; i < binder->width; i++) {
    const dart_cpu_t *cpu = take_cpu(binder);
    core = cpu->core;
    dart_cpuset_add(mask, cpu->os_index);
    binder->core_threads[core]++;
    if (splits_tasks)
      change_lane(binder);
  }
  binder->core_tasks[core]++;
  binder->socket_tasks[socket_of(binder, core)]++;
  /* This is meant to pass the rest of the core. It falls short on cores of more than two threads.
   */
  const int32_t threads = binder->node->cores[core].num_cpus;
  if (binder->way == DART_CPU_BIND_CORES || binder->step->tasks_per_core == 1)
    binder->passed[binder->lane] +=
        binder->width < threads ? threads - binder->width : binder->width % threads;
  if (!splits_tasks)
    change_lane(binder);
}

static int32_t object_of(const binder_t *binder, int32_t cpu) {
  static const dart_object_t objects[] = {[DART_CPU_BIND_CORES] = DART_OBJECT_CORE,
                                          [DART_CPU_BIND_SOCKETS] = DART_OBJECT_SOCKET,
                                          [DART_CPU_BIND_LDOMS] = DART_OBJECT_NUMA};
  const int32_t core = dart_layout_core_of(binder->node, cpu);
  return DART_MAX(0, dart_object_of_core(binder->node, objects[binder->way], core));
}

/* Widens the mask to the objects that it touches. Only NUMA nodes reach past the step's CPUs. */
static void widen(const binder_t *binder, dart_cpuset_t *mask) {
  dart_cpuset_t touched = {0};
  DART_CPUSET_EACH(cpu, mask)
    dart_cpuset_add(&touched, object_of(binder, cpu));
  const dart_cpulist_t cpus = binder->order->layout->all_cpus;
  for (int32_t i = 0; i < cpus.count; i++)
    if (dart_cpuset_has(&touched, object_of(binder, cpus.at[i])) &&
        (binder->way == DART_CPU_BIND_LDOMS || dart_cpuset_has(&binder->cpus, cpus.at[i])))
      dart_cpuset_add(mask, cpus.at[i]);
}

/* Without a flag, tasks are bound only if their CPUs number the step's sockets, cores or threads.
 */
static dart_cpu_bind_t choose_way(const binder_t *binder, const dart_cpuset_t *cores) {
  int32_t whole_sockets = 0;
  int32_t their_cores = 0;
  for (int32_t socket = 0; socket < binder->sockets.count; socket++) {
    const dart_span_t span = binder->sockets.at[socket];
    bool is_whole = true;
    for (int32_t at = span.first; at < span.end; at++)
      is_whole &= dart_cpuset_has(cores, binder->node->cpus[at].core);
    whole_sockets += is_whole;
    their_cores += is_whole ? dart_span_count_cores(binder->node, span) : 0;
  }
  const int64_t asked = (int64_t)binder->order->num_ranks * binder->width;
  if (asked == whole_sockets && their_cores == dart_cpuset_count(cores))
    return DART_CPU_BIND_SOCKETS;
  if (asked == dart_cpuset_count(cores))
    return DART_CPU_BIND_CORES;
  return asked == dart_cpuset_count(&binder->cpus) ? DART_CPU_BIND_THREADS : DART_CPU_BIND_NONE;
}

static dart_ret_t bind_in_lanes(binder_t *binder, dart_host_bindings_t *bindings) {
  dart_bind_order_t *order = binder->order;
  const int32_t num_cores = binder->node->num_cores;
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder->passed, num_cores));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder->core_threads, num_cores));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder->core_tasks, num_cores));
  DART_TRY(DART_ARENA_ALLOC(&order->scratch, binder->socket_tasks, num_cores));
  DART_TRY(dart_objects_list(binder->node,
                             is_in_blocks(binder->step) ? DART_OBJECT_NODE : DART_OBJECT_SOCKET,
                             DART_NUMA_NEAREST, NULL, &order->scratch, &binder->lanes));
  binder->width = DART_MIN(binder->width, dart_cpuset_count(&binder->cpus) / order->num_ranks);
  dart_cpuset_t mask = {0};
  for (int32_t task = 0; task < order->num_ranks; task++) {
    dart_cpuset_clear(&mask);
    take_task(binder, &mask);
    if (binder->way != DART_CPU_BIND_THREADS)
      widen(binder, &mask);
    DART_TRY(dart_order_add(order, &mask, bindings));
  }
  return DART_OK;
}

static dart_ret_t refuse_outside(const binder_t *binder, int32_t cpu) {
  dart_buffer_t text = {0};
  dart_cpuset_format(&binder->cpus, &text);
  const bool is_confined = dart_cpuset_count(&binder->cpus) < binder->order->layout->num_cpus;
  dart_error_set("--cpu-bind names CPU %d, and srun refuses all but the step's CPUs, %.200s; %s",
                 cpu, dart_buffer_text(&text),
                 is_confined ? "leave out -c and --exact, which confine the step"
                             : "name only those");
  dart_buffer_release(&text);
  return DART_ERR_INVAL;
}

/* Slurm checks the whole list, even items that no task takes. */
static dart_ret_t check_list(const binder_t *binder) {
  if (binder->way >= DART_CPU_BIND_MAP_LDOM)
    return dart_cpuset_count(&binder->cpus) == binder->node->num_cpus
               ? DART_OK
               : DART_FAIL(DART_ERR_INVAL,
                           "srun refuses %s unless the step has the whole node; leave out -c and "
                           "--exact, or write --cpu-bind=ldoms",
                           dart_cpu_bind_names[binder->way]);
  dart_task_cursor_t cursor = {&binder->step->cpu_list};
  for (; cursor.next != cursor.list->end; cursor.repeats = 0) {
    dart_task_cursor_advance(&cursor);
    DART_CPUSET_EACH(cpu, &cursor.item)
      if (!dart_cpuset_has(&binder->cpus, cpu))
        return refuse_outside(binder, cpu);
  }
  return DART_OK;
}

/* Numbers past the node's last NUMA node wrap round. */
static void add_ldom(const dart_layout_t *node, int32_t number, dart_cpuset_t *mask) {
  for (int32_t i = 0; i < node->num_memories; i++)
    if (node->memories[i].os_index == number % node->num_memories)
      dart_cpulist_add_to(node->memories[i].cpus, mask);
}

static dart_ret_t bind_by_list(const binder_t *binder, dart_host_bindings_t *bindings) {
  DART_TRY(check_list(binder));
  dart_task_cursor_t cursor = {&binder->step->cpu_list};
  dart_cpuset_t mask = {0};
  for (int32_t task = 0; task < binder->order->num_ranks; task++) {
    dart_cpuset_clear(&mask);
    if (binder->way == DART_CPU_BIND_RANK_LDOM)
      add_ldom(binder->node, task, &mask);
    else
      dart_task_cursor_advance(&cursor);
    DART_CPUSET_EACH(number, &cursor.item) {
      if (binder->way >= DART_CPU_BIND_MAP_LDOM)
        add_ldom(binder->node, number, &mask);
      else
        dart_cpuset_add(&mask, number);
    }
    DART_TRY(dart_order_add(binder->order, dart_cpuset_count(&mask) > 0 ? &mask : &binder->cpus,
                            bindings));
  }
  return DART_OK;
}

static dart_ret_t bind_cpus(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_slurm_step_t *step = &order->rules.step;
  binder_t binder = {order, step, dart_srun_node(order->layout), .way = step->cpu_bind,
                     .width = DART_MAX(1, step->cpus_per_task)};
  dart_cpuset_t cores = {0};
  DART_TRY(dart_objects_list(binder.node, DART_OBJECT_SOCKET, DART_NUMA_NEAREST, "--cpu-bind",
                             &order->scratch, &binder.sockets));
  DART_TRY(dart_srun_pick_cores(order, &binder.sockets, &cores));
  DART_CPUSET_EACH(core, &cores)
    dart_layout_core_cpus(binder.node, core, &binder.cpus);
  if (binder.way >= DART_CPU_BIND_MAP_CPU)
    return bind_by_list(&binder, bindings);
  if (binder.way == DART_CPU_BIND_DEFAULT)
    binder.way = choose_way(&binder, &cores);
  const bool has_room = dart_cpuset_count(&binder.cpus) >= order->num_ranks &&
                        (step->threads_per_core == 0 ||
                         binder.width <= dart_cpuset_count(&cores) * step->threads_per_core);
  if (binder.way != DART_CPU_BIND_NONE && has_room)
    return bind_in_lanes(&binder, bindings);
  if (binder.way != DART_CPU_BIND_NONE && !step->overcommits)
    return DART_FAIL(DART_ERR_INVAL,
                     "srun cannot bind %d tasks to %d CPUs; start fewer, or pass --overcommit",
                     order->num_ranks, dart_cpuset_count(&binder.cpus));
  for (int32_t task = 0; task < order->num_ranks; task++)
    DART_TRY(dart_order_add(order, &binder.cpus, bindings));
  return DART_OK;
}

dart_ret_t dart_srun_bind(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  DART_TRY(bind_cpus(order, bindings));
  return dart_srun_bind_gpus(order, bindings);
}

dart_ret_t dart_srun_binds_as_planned(const dart_plan_t *plan, const dart_rules_t *rules,
                                      bool *fits) {
  *fits = true;
  for (int32_t i = 0; i < plan->num_binding_sets && *fits; i++) {
    const dart_plan_bindings_t *planned = &plan->binding_sets[i];
    dart_bind_order_t order = {plan->topologies[planned->topology].layout, *rules,
                               planned->bindings.count,
                               .num_gpus = DART_MAX(rules->step.gpus_per_node, planned->num_gpus)};
    dart_host_bindings_t tried = {0};
    const dart_ret_t result = bind_cpus(&order, &tried);
    *fits = result == DART_OK && dart_bindings_are_prefix(&planned->bindings, &tried);
    dart_host_bindings_release(&tried);
    dart_arena_release(&order.scratch);
    if (result == DART_ERR_NOMEM)
      return result;
  }
  return DART_OK;
}
