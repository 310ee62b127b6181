/* The nodes of a Slurm step, and the tasks that each of them runs. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "launch/launchers/srun.h"

typedef enum {
  HOST_OPTIONAL,
  HOST_REQUIRED,
  HOST_EXCLUDED
} host_use_t;

typedef struct {
  dart_placer_t *placer;
  dart_plan_t *plan;
  dart_slurm_step_t step;
  int32_t *hosts, num_hosts; /* in Slurm's order; at first all, and then the step's */
  int32_t *uses;             /* a host_use_t for each of the plan's hosts */
  int64_t num_tasks;         /* 0 until it is known */
} chooser_t;

typedef struct {
  const char *name;
  int32_t host;
} named_host_t;

static int compare_names(const void *a, const void *b) {
  return strverscmp(((const named_host_t *)a)->name, ((const named_host_t *)b)->name);
}

/* An allocation lists its nodes in Slurm's order already. */
static dart_ret_t sort_hosts(dart_plan_t *plan, int32_t **hosts) {
  named_host_t *named = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, *hosts, plan->num_hosts));
  DART_TRY(DART_ALLOC(named, plan->num_hosts));
  for (int32_t host = 0; host < plan->num_hosts; host++)
    named[host] = (named_host_t){dart_plan_host_name(plan, host), host};
  if (plan->file.origin != DART_HOSTS_FROM_SCHEDULER)
    qsort(named, (size_t)plan->num_hosts, sizeof *named, compare_names);
  for (int32_t i = 0; i < plan->num_hosts; i++)
    (*hosts)[i] = named[i].host;
  free(named);
  return DART_OK;
}

static dart_ret_t read_list(const dart_slurm_step_t *step, dart_hostfile_t *list) {
  return step->nodefile ? dart_hostfile_load(list, step->nodefile)
                        : dart_hostfile_from_list(list, "--nodelist", step->nodelist);
}

static int32_t find_host(const dart_plan_t *plan, const dart_hostfile_t *list, int32_t entry) {
  const char *name = dart_hostfile_name(list, entry);
  return dart_intern_find(&plan->names, name, strlen(name));
}

static dart_ret_t require_hosts(chooser_t *chooser, const dart_hostfile_t *list) {
  for (int32_t entry = 0; entry < list->num_entries; entry++) {
    const int32_t host = find_host(chooser->plan, list, entry);
    if (host < 0 || chooser->uses[host] == HOST_EXCLUDED)
      return DART_FAIL(DART_ERR_INVAL, "%s names %s, which is %s", dart_buffer_text(&list->source),
                       dart_hostfile_name(list, entry),
                       host < 0 ? "not among the job's hosts" : "also under --exclude");
    chooser->uses[host] = HOST_REQUIRED;
  }
  return DART_OK;
}

static dart_ret_t exclude_hosts(chooser_t *chooser) {
  for (int32_t i = 0; i < chooser->step.first_node && i < chooser->num_hosts; i++)
    chooser->uses[chooser->hosts[i]] = HOST_EXCLUDED;
  if (!chooser->step.excluded)
    return DART_OK;
  dart_hostfile_t list = {0};
  const dart_ret_t result = dart_hostfile_from_list(&list, "--exclude", chooser->step.excluded);
  for (int32_t entry = 0; result == DART_OK && entry < list.num_entries; entry++)
    if (find_host(chooser->plan, &list, entry) >= 0)
      chooser->uses[find_host(chooser->plan, &list, entry)] = HOST_EXCLUDED;
  dart_hostfile_release(&list);
  return result;
}

static int32_t count_uses(const chooser_t *chooser, host_use_t use) {
  int32_t count = 0;
  for (int32_t host = 0; host < chooser->plan->num_hosts; host++)
    count += chooser->uses[host] == (int32_t)use;
  return count;
}

/* Keeps the required hosts, and the first `num_optional` others. */
static void keep_hosts(chooser_t *chooser, int32_t num_optional) {
  const int32_t count = chooser->num_hosts;
  chooser->num_hosts = 0;
  for (int32_t i = 0; i < count; i++) {
    const int32_t use = chooser->uses[chooser->hosts[i]];
    if (use == HOST_REQUIRED || (use == HOST_OPTIONAL && num_optional-- > 0))
      chooser->hosts[chooser->num_hosts++] = chooser->hosts[i];
  }
}

static int32_t count_cpus(const chooser_t *chooser, int32_t host) {
  return dart_srun_count_cpus(&chooser->step, dart_plan_layout(chooser->plan, host));
}

/* Whether the host's count in a file or in --hosts stands for the job's tasks there. */
static bool has_own_count(const dart_plan_t *plan, int32_t host) {
  return plan->hosts[host].has_count && plan->file.origin != DART_HOSTS_FROM_SCHEDULER;
}

/* Sets each host's quota to the tasks that it takes before any host takes too many. */
static void set_quotas(chooser_t *chooser) {
  const dart_slurm_step_t *step = &chooser->step;
  const int32_t width = DART_MAX(1, step->cpus_per_task);
  for (int32_t number = 0; number < chooser->plan->num_hosts; number++) {
    dart_plan_host_t *host = &chooser->plan->hosts[number];
    const dart_layout_t *layout = dart_plan_layout(chooser->plan, number);
    const int32_t fitting = count_cpus(chooser, number) / width;
    host->slots = has_own_count(chooser->plan, number) ? host->slots : fitting;
    host->quota = DART_MAX(
        1, DART_MIN(host->slots, step->tasks_per_core == 1 ? layout->num_cores : INT32_MAX));
    /* Slurm scales this limit by -c, so with -c it seldom holds on unequal nodes. */
    if (step->tasks_per_node > 0 && step->over_nodes != DART_DISTRIBUTION_PLANE)
      host->quota = (int32_t)DART_MIN(host->quota, (int64_t)step->tasks_per_node * width);
  }
}

static dart_ret_t choose_nodes(chooser_t *chooser) {
  const dart_slurm_step_t *step = &chooser->step;
  const int32_t required = count_uses(chooser, HOST_REQUIRED);
  const int32_t usable = required + count_uses(chooser, HOST_OPTIONAL);
  /* Without -N, a step takes the -N of its allocation. */
  const bool is_flexible = step->packs_nodes || step->first_node > 0;
  int64_t least = step->min_nodes > 0 ? step->min_nodes : is_flexible ? 1 : chooser->num_hosts;
  int64_t count = step->max_nodes > 0 ? DART_MIN(step->max_nodes, usable) : usable;
  if (chooser->num_tasks > 0) {
    least = DART_MIN(least, chooser->num_tasks);
    count = DART_MIN(count, chooser->num_tasks);
  }
  if (least > usable)
    return DART_FAIL(DART_ERR_INVAL, "srun asks for %d nodes, and has %d; give a lower -N",
                     (int32_t)least, usable);
  if (required > count)
    return DART_FAIL(
        DART_ERR_INVAL,
        "--nodelist names %d nodes, and the step has %d; raise -N and -n, or name fewer", required,
        (int32_t)count);
  if (chooser->num_tasks > 0 && (step->packs_nodes || chooser->plan->packs_threads) &&
      step->min_nodes == 0) {
    int32_t filled = 0;
    for (int64_t i = 0, left = chooser->num_tasks; i < chooser->num_hosts && left > 0; i++) {
      if (chooser->uses[chooser->hosts[i]] != HOST_EXCLUDED) {
        left -= chooser->plan->hosts[chooser->hosts[i]].quota;
        filled++;
      }
    }
    count = DART_MIN(count, DART_MAX(filled, required));
  }
  keep_hosts(chooser, (int32_t)count - required);
  if (required > 0 && count > required && step->min_nodes == 0)
    dart_buffer_printf(&chooser->plan->warnings,
                       "warning: srun adds nodes to --nodelist until it has as many as the "
                       "allocation; give -N %d to keep to the list\n",
                       required);
  return DART_OK;
}

int64_t dart_srun_count_old_fill(const dart_plan_t *plan) {
  const dart_slurm_step_t job = {.threads_per_core = plan->rules.step.job_threads_per_core};
  int64_t total = 0;
  for (int32_t host = 0; host < plan->num_hosts; host++)
    total +=
        dart_srun_count_cpus(&job, dart_plan_layout(plan, host)) / plan->rules.step.cpus_per_task;
  return total;
}

/* The number of tasks where -n does not give it. */
static int64_t count_implied_tasks(const chooser_t *chooser) {
  const dart_slurm_step_t *step = &chooser->step;
  if (step->tasks_per_node > 0)
    return (int64_t)step->tasks_per_node * chooser->num_hosts;
  const int64_t gpus =
      step->gpus > 0 ? step->gpus : (int64_t)step->gpus_per_node * chooser->num_hosts;
  if (gpus > 0 && step->tasks_per_gpu > 0)
    return gpus * step->tasks_per_gpu;
  int64_t total = 0;
  for (int32_t i = 0; i < chooser->num_hosts; i++) {
    const dart_plan_host_t *host = &chooser->plan->hosts[chooser->hosts[i]];
    if (chooser->plan->packs_threads)
      total += host->quota;
    else
      total += step->cpus_per_task > 0 || has_own_count(chooser->plan, chooser->hosts[i])
                   ? host->slots
                   : 1;
  }
  if (step->is_old && step->cpus_per_task > 0)
    total = dart_srun_count_old_fill(chooser->plan);
  return DART_MAX(total, chooser->num_hosts);
}

static dart_ret_t set_size(chooser_t *chooser) {
  const dart_slurm_step_t *step = &chooser->step;
  dart_plan_t *plan = chooser->plan;
  if (chooser->num_tasks > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%" PRId64 " tasks are past the limit of %d ranks; give -n",
                     chooser->num_tasks, DART_LIMIT_UNITS);
  plan->num_ranks = (int32_t)chooser->num_tasks;
  const dart_layout_t *first = dart_plan_layout(plan, chooser->hosts[0]);
  int64_t cpus = 0;
  for (int32_t i = 0; i < chooser->num_hosts; i++)
    cpus += count_cpus(chooser, chooser->hosts[i]);
  const int32_t width = plan->packs_threads ? 1 : DART_MAX(1, step->cpus_per_task);
  if (chooser->num_tasks * width > cpus && !step->overcommits)
    return DART_FAIL(
        DART_ERR_INVAL,
        "%d tasks of %d CPUs are more than the %" PRId64 " CPUs of the step's nodes%s; "
        "lower -n or -c, add nodes, or pass --overcommit",
        plan->num_ranks, width, cpus, step->threads_per_core == 1 ? ", where -c counts cores" : "");
  const dart_slurm_step_t job = {.threads_per_core = step->job_threads_per_core};
  for (int32_t host = 0; host < plan->num_hosts; host++)
    plan->rules.step.exceeds_a_node |=
        width > dart_srun_count_cpus(&job, dart_plan_layout(plan, host));
  plan->rules.step.takes_all = chooser->num_hosts == plan->num_hosts && !step->overcommits &&
                               chooser->num_tasks * width == cpus && step->tasks_per_core == 0 &&
                               dart_srun_threads(step, first) == first->cores[0].num_cpus;
  return DART_ARENA_ALLOC(&plan->arena, plan->host_of_rank, plan->num_ranks);
}

/* Goes round the nodes in blocks, until each has taken `most` more, or has reached its quota. */
static void deal(chooser_t *chooser, int32_t block, int32_t most, bool keeps_quotas) {
  dart_placer_t *placer = chooser->placer;
  const int32_t first = placer->num_placed;
  placer->num_turns = 0;
  for (int32_t i = 0; i < chooser->num_hosts; i++) {
    const int32_t host = chooser->hosts[i];
    const int32_t room = chooser->plan->hosts[host].quota - placer->counts[host];
    dart_placer_add_turn(placer, host, block, keeps_quotas ? DART_MIN(most, room) : most);
  }
  dart_placer_deal(placer);
  for (int32_t rank = first; rank < placer->num_placed; rank++)
    placer->counts[chooser->plan->host_of_rank[rank]]++;
}

/* Slurm first settles how many tasks each node has, and then numbers them. */
static void distribute(chooser_t *chooser) {
  const dart_slurm_step_t *step = &chooser->step;
  const bool is_plane = step->over_nodes == DART_DISTRIBUTION_PLANE;
  const bool is_cyclic = step->over_nodes == DART_DISTRIBUTION_CYCLIC;
  deal(chooser, 1, 1, true);
  if (is_plane)
    deal(chooser, step->plane_size - 1, step->plane_size - 1, true);
  const int32_t block = is_plane ? step->plane_size : 1;
  deal(chooser, step->packs_nodes && !is_cyclic ? INT32_MAX : block, INT32_MAX, true);
  deal(chooser, block, INT32_MAX, false);
  if (is_cyclic)
    return;
  dart_placer_t *placer = chooser->placer;
  placer->num_placed = placer->num_turns = 0;
  for (int32_t i = 0; i < chooser->num_hosts; i++)
    dart_placer_add_turn(placer, chooser->hosts[i], is_plane ? block : INT32_MAX,
                         placer->counts[chooser->hosts[i]]);
  dart_placer_deal(placer);
}

static dart_ret_t place_by_distribution(chooser_t *chooser) {
  dart_slurm_step_t *step = &chooser->step;
  const dart_flag_t *size = dart_srun_find_flag(&chooser->plan->request, "n ntasks np");
  if (size && size->setting && step->tasks_per_node > 0 && step->min_nodes > 0 && !step->is_old)
    chooser->num_tasks = 0;
  if (chooser->num_tasks == 0 && step->gpus > 0 && step->gpus_per_task > 0)
    chooser->num_tasks = step->gpus / step->gpus_per_task;
  const int32_t most_nodes = step->max_nodes > 0 ? step->max_nodes : chooser->num_hosts;
  if (step->tasks_per_node > 0 && chooser->num_tasks > (int64_t)most_nodes * step->tasks_per_node) {
    dart_buffer_printf(&chooser->plan->warnings,
                       "warning: srun ignores --ntasks-per-node=%d, since %d nodes cannot hold "
                       "%" PRId64 " tasks that way\n",
                       step->tasks_per_node, most_nodes, chooser->num_tasks);
    step->tasks_per_node = 0;
  }
  if (!chooser->plan->packs_threads)
    set_quotas(chooser);
  /* Pack drops the allocation's -N, and --ntasks-per-node with it. */
  if (step->packs_nodes && step->min_nodes == 0 && !chooser->plan->packs_threads) {
    if (chooser->num_tasks == 0)
      chooser->num_tasks = step->is_old && step->tasks_per_node > 0 ? step->tasks_per_node
                                                                    : count_implied_tasks(chooser);
    step->tasks_per_node = 0;
    set_quotas(chooser);
  }
  DART_TRY(choose_nodes(chooser));
  if (chooser->num_tasks == 0)
    chooser->num_tasks = count_implied_tasks(chooser);
  DART_TRY(set_size(chooser));
  distribute(chooser);
  return DART_OK;
}

/* The list has a host for each task. -n may take just the start of a file. */
static dart_ret_t place_as_listed(chooser_t *chooser, const dart_hostfile_t *list) {
  dart_plan_t *plan = chooser->plan;
  int64_t length = 0;
  for (int32_t entry = 0; entry < list->num_entries; entry++)
    length += dart_host_entry_count(&list->entries[entry], 1);
  const dart_flag_t *size = dart_srun_find_flag(&plan->request, "n ntasks np");
  if (!size || size->setting)
    chooser->num_tasks = length;
  if (chooser->num_tasks > length || (chooser->num_tasks < length && chooser->step.nodelist))
    return DART_FAIL(DART_ERR_INVAL,
                     "an arbitrary distribution needs a host for each task, and %s has %" PRId64
                     " for %" PRId64 "; write -n %" PRId64,
                     dart_buffer_text(&list->source), length, chooser->num_tasks, length);
  if (!plan->packs_threads)
    set_quotas(chooser);
  keep_hosts(chooser, 0);
  DART_TRY(set_size(chooser));
  for (int32_t entry = 0, rank = 0; rank < plan->num_ranks; entry++) {
    const int32_t host = find_host(plan, list, entry);
    int32_t count = dart_host_entry_count(&list->entries[entry], 1);
    for (; count > 0 && rank < plan->num_ranks; count--, rank++) {
      plan->host_of_rank[rank] = host;
      chooser->placer->counts[host]++;
    }
  }
  return DART_OK;
}

static dart_ret_t place(chooser_t *chooser, dart_hostfile_t *own_list) {
  const dart_slurm_step_t *step = &chooser->step;
  dart_plan_t *plan = chooser->plan;
  DART_TRY(sort_hosts(plan, &chooser->hosts));
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, chooser->uses, plan->num_hosts));
  DART_TRY(exclude_hosts(chooser));
  const bool has_list = step->nodelist || step->nodefile;
  const bool is_arbitrary = step->over_nodes == DART_DISTRIBUTION_ARBITRARY;
  const dart_hostfile_t *list = has_list ? own_list : &plan->file;
  if (has_list)
    DART_TRY(read_list(step, own_list));
  if (has_list || is_arbitrary)
    DART_TRY(require_hosts(chooser, list));
  DART_TRY(is_arbitrary ? place_as_listed(chooser, list) : place_by_distribution(chooser));
  return dart_srun_count_gpus(plan, chooser->hosts, chooser->num_hosts, chooser->placer->counts);
}

dart_ret_t dart_srun_place(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  chooser_t chooser = {placer, plan, plan->rules.step, .num_hosts = plan->num_hosts,
                       .num_tasks = plan->request.num_ranks};
  dart_hostfile_t list = {0};
  const dart_ret_t result = place(&chooser, &list);
  dart_hostfile_release(&list);
  return result;
}
