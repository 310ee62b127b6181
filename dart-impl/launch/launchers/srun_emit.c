/* srun's launch line and batch script, with the plainest flags that give the plan. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "job/job.h"
#include "launch/launchers/srun.h"
#include "launch/request.h"

enum {
  MOST_INLINE_RANKS = 64
};

typedef struct {
  dart_emission_t *emission;
  const dart_plan_t *plan;
  bool is_script;       /* so the step has an allocation of its own, of just the hosts in use */
  bool is_arbitrary;    /* no distribution gives the plan's hosts */
  int32_t num_gpus;     /* to ask for on each node */
  dart_buffer_t common; /* the flags for the nodes, the tasks and the GPUs */
  dart_buffer_t flags;  /* the candidate */
  bool is_found;
} search_t;

/* A plan like the real one, whose hosts and request a trial may change. */
static dart_ret_t start_trial(const search_t *search, dart_plan_t *trial) {
  const dart_plan_t *plan = search->plan;
  *trial = *plan;
  trial->launcher = search->emission->launcher;
  trial->request = (dart_request_t){.launcher = trial->launcher};
  trial->arena = (dart_arena_t){0};
  trial->warnings = (dart_buffer_t){0};
  trial->packs_threads = false;
  trial->topologies = dart_arena_copy(&trial->arena, plan->topologies, plan->num_topologies,
                                      sizeof *plan->topologies);
  char *words = dart_arena_copy_text(&trial->arena, dart_buffer_text(&search->flags));
  if (!trial->topologies || !words)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < plan->num_topologies && search->is_script; i++)
    if (trial->topologies[i].layout && trial->topologies[i].layout->whole)
      trial->topologies[i].layout = trial->topologies[i].layout->whole;
  DART_TRY(dart_request_take_text(&trial->request, words));
  /* sbatch hands the caller's settings on to the script, but not those of its allocation. */
  if (!search->is_script || !dart_getenv("SLURM_JOB_ID"))
    DART_TRY(dart_plan_follow_settings(trial));
  return dart_request_rules(&trial->request, trial->launcher, &trial->rules, &trial->warnings);
}

static dart_ret_t places_as_planned(const search_t *search, dart_plan_t *trial, bool *fits) {
  const dart_plan_t *plan = search->plan;
  DART_TRY(DART_ARENA_ALLOC(&trial->arena, trial->hosts, plan->num_hosts));
  for (int32_t host = 0; host < plan->num_hosts; host++)
    trial->hosts[host] =
        (dart_plan_host_t){plan->hosts[host].name, .topology = plan->hosts[host].topology};
  DART_TRY(dart_plan_place_ranks(trial, false, dart_srun_place));
  *fits = trial->num_ranks == plan->num_ranks &&
          memcmp(trial->host_of_rank, plan->host_of_rank,
                 (size_t)plan->num_ranks * sizeof *plan->host_of_rank) == 0;
  return DART_OK;
}

/* The flags must give the plan under old versions of Slurm too. */
static dart_ret_t try_flags(search_t *search) {
  DART_TRY(dart_buffer_status(&search->flags));
  dart_plan_t trial;
  bool fits = true;
  dart_ret_t result = start_trial(search, &trial);
  for (int is_old = 0; is_old < 2 && result == DART_OK && fits; is_old++) {
    trial.rules.step.is_old = is_old;
    result = dart_srun_binds_as_planned(&trial, &trial.rules, &fits);
  }
  if (result == DART_OK && fits && !search->is_arbitrary)
    result = places_as_planned(search, &trial, &fits);
  search->is_found = result == DART_OK && fits;
  free(trial.request.flags);
  dart_buffer_release(&trial.warnings);
  dart_arena_release(&trial.arena);
  return result == DART_ERR_NOMEM ? result : DART_OK;
}

/* The ranks that the first host takes before the second takes any. */
static int32_t count_first_run(const dart_plan_t *plan) {
  int32_t run = 1;
  while (run < plan->num_ranks && plan->host_of_rank[run] == plan->host_of_rank[0])
    run++;
  return run;
}

static void write_distribution(search_t *search, dart_distribution_t over_sockets, bool packs,
                               bool states_default) {
  const dart_plan_t *plan = search->plan;
  const int32_t run = count_first_run(plan);
  const bool is_block = run == plan->hosts[plan->host_of_rank[0]].num_ranks;
  if (search->is_arbitrary)
    dart_buffer_append_text(&search->flags, " --distribution=arbitrary");
  else if (!is_block && run > 1)
    dart_buffer_printf(&search->flags, " --distribution=plane=%d", run);
  else if (!is_block || over_sockets != DART_DISTRIBUTION_DEFAULT || packs || states_default)
    dart_buffer_printf(&search->flags, " --distribution=%s%s%s%s", is_block ? "block" : "cyclic",
                       over_sockets ? ":" : "",
                       over_sockets ? dart_distribution_names[over_sockets] : "",
                       packs ? ",Pack" : "");
}

/* Tries the binding under each distribution, until one gives the plan. */
static dart_ret_t try_binding(search_t *search, const char *binding, bool overcommits) {
  static const dart_distribution_t ways[] = {DART_DISTRIBUTION_DEFAULT, DART_DISTRIBUTION_DEFAULT,
                                             DART_DISTRIBUTION_BLOCK, DART_DISTRIBUTION_FCYCLIC};
  for (size_t i = 0; i < 2 * DART_COUNT_OF(ways) && !search->is_found; i++) {
    dart_buffer_truncate(&search->flags, 0);
    dart_buffer_append_text(&search->flags, dart_buffer_text(&search->common));
    write_distribution(search, ways[i % DART_COUNT_OF(ways)], i >= DART_COUNT_OF(ways), i == 1);
    dart_buffer_printf(&search->flags, "%s %s", overcommits ? " --overcommit" : "", binding);
    DART_TRY(try_flags(search));
  }
  return DART_OK;
}

static dart_ret_t try_plain(search_t *search, int32_t width, bool counts_cores,
                            dart_cpu_bind_t way) {
  char binding[100] = "";
  if (width > 0)
    snprintf(binding, sizeof binding, "--cpus-per-task=%d ", width);
  snprintf(binding + strlen(binding), sizeof binding - strlen(binding), "%s--cpu-bind=%s",
           counts_cores ? "--threads-per-core=1 " : "", dart_cpu_bind_names[way]);
  return try_binding(search, binding, false);
}

static dart_ret_t find_plain_binding(search_t *search) {
  const dart_plan_t *plan = search->plan;
  const dart_cpulist_t mask = dart_plan_mask(plan, 0);
  dart_cpuset_t cores = {0};
  dart_objects_touched(dart_plan_layout(plan, plan->host_of_rank[0]), DART_OBJECT_CORE, mask,
                       &cores);
  /* --cpu-bind alone would override the allocation's --hint, but not its -c. */
  const int32_t widths[] = {plan->is_bound ? mask.count : 0, dart_cpuset_count(&cores),
                            plan->rules.step.cpus_per_task, 1};
  static const dart_cpu_bind_t ways[] = {DART_CPU_BIND_NONE, DART_CPU_BIND_CORES,
                                         DART_CPU_BIND_THREADS, DART_CPU_BIND_SOCKETS};
  for (size_t width = 0; width < DART_COUNT_OF(widths); width++)
    for (size_t way = 0; way < DART_COUNT_OF(ways); way++)
      for (int counts_cores = 0; counts_cores < 2; counts_cores++)
        if (!plan->is_bound == (ways[way] == DART_CPU_BIND_NONE) ||
            plan->launcher == search->emission->launcher)
          DART_TRY(try_plain(search, widths[width], counts_cores, ways[way]));
  return try_plain(search, 0, false, DART_CPU_BIND_SOCKETS);
}

/* Masks need a step of whole nodes. Only --overcommit keeps an inherited -c from confining it. */
static dart_ret_t find_binding(search_t *search) {
  const dart_plan_t *plan = search->plan;
  DART_TRY(find_plain_binding(search));
  const dart_host_bindings_t *masks = dart_emit_common_bindings(plan);
  dart_buffer_t *binding = &search->emission->lines;
  if (!plan->is_bound)
    dart_buffer_append_text(binding, "--cpu-bind=none");
  else if (masks)
    dart_srun_write_masks(masks, binding);
  DART_TRY(dart_buffer_status(binding));
  for (int overcommits = 0; overcommits < 2 && binding->size > 0; overcommits++)
    DART_TRY(try_binding(search, binding->data, overcommits));
  dart_buffer_truncate(binding, 0);
  return DART_OK;
}

/* Slurm hands out a node's GPUs from the first, so a plan needs all up to the last that it uses. */
static dart_ret_t count_gpus(search_t *search) {
  const dart_plan_t *plan = search->plan;
  dart_job_t *job = NULL;
  DART_TRY(dart_plan_job(plan, &job));
  int32_t fewest = INT32_MAX;
  for (int32_t i = 0; i < job->num_host_classes; i++) {
    const dart_host_class_t *host_class = &job->host_classes[i];
    dart_cpuset_t gpus = {0};
    dart_srun_pick_gpus(host_class->layout, INT32_MAX, &gpus);
    fewest = DART_MIN(fewest, dart_cpuset_count(&gpus));
    for (int32_t unit = 0; unit < host_class->bindings.count; unit++)
      for (int32_t k = 0; k < host_class->shares[unit].num_devices; k++)
        if (dart_cpuset_has(&gpus, host_class->shares[unit].devices[k]))
          search->num_gpus = DART_MAX(search->num_gpus, host_class->shares[unit].devices[k] + 1);
  }
  dart_job_destroy(job);
  if (search->num_gpus > fewest)
    dart_buffer_printf(
        &search->emission->notes,
        "this asks for %d GPUs a node, since Slurm gives all nodes as many; the plan "
        "uses up to %d\n",
        fewest, search->num_gpus);
  search->num_gpus = DART_MIN(search->num_gpus, fewest);
  return DART_OK;
}

static void write_gpus(search_t *search) {
  const dart_request_t *request = &search->plan->request;
  for (int32_t i = 0; i < request->num_flags; i++)
    if (dart_option_is(request->flags[i].name, DART_SRUN_GPU_COUNTS " gpu-bind tres-bind") &&
        !request->flags[i].setting)
      dart_flag_format(&request->flags[i], search->plan->launcher, &search->common);
  if (search->num_gpus > 0 && !dart_srun_find_flag(request, DART_SRUN_GPU_COUNTS))
    dart_buffer_printf(&search->common, " --gres=gpu:%d", search->num_gpus);
}

/* Whether the hosts in use are alike, so that any others would do as well. */
static bool are_alike(const dart_emission_t *emission) {
  const dart_plan_host_t *hosts = emission->plan->hosts;
  for (int32_t i = 1; i < emission->num_used; i++)
    if (hosts[emission->used_hosts[i]].topology != hosts[emission->used_hosts[0]].topology)
      return false;
  return true;
}

/* Yields the size of the flags that choose the nodes, which come first. */
static size_t write_common(search_t *search) {
  const dart_emission_t *emission = search->emission;
  const dart_plan_t *plan = search->plan;
  dart_buffer_t *text = &search->common;
  dart_buffer_truncate(text, 0);
  if (!search->is_arbitrary)
    dart_buffer_printf(text, " --nodes=%d", emission->num_used);
  const size_t start = text->size;
  if (!search->is_arbitrary && emission->num_used < plan->num_hosts) {
    dart_buffer_append_text(text, " --nodelist=");
    dart_hostlist_fold(emission->used_names, emission->num_names, text);
  }
  const size_t size = search->is_script ? text->size : start;
  /* In an allocation, only --ntasks is sure to override the number that it was made with. */
  bool is_uniform = search->is_script && !search->is_arbitrary;
  const int32_t ranks_per_host = plan->hosts[plan->host_of_rank[0]].num_ranks;
  for (int32_t i = 0; i < emission->num_used; i++)
    is_uniform &= plan->hosts[emission->used_hosts[i]].num_ranks == ranks_per_host;
  if (is_uniform && plan->rules.step.tasks_per_gpu == 0)
    dart_buffer_printf(text, " --ntasks-per-node=%d", ranks_per_host);
  else
    dart_buffer_printf(text, " --ntasks=%d", plan->num_ranks);
  write_gpus(search);
  return size;
}

/* Afterwards `flags` has those for the srun of a script or a command. */
static dart_ret_t find_flags(search_t *search) {
  const dart_plan_t *plan = search->plan;
  const bool has_split_host = plan->names.count < plan->num_hosts;
  DART_TRY(dart_emit_check_names(search->emission));
  if (search->is_script || !dart_getenv("SLURM_JOB_ID"))
    DART_TRY(count_gpus(search));
  size_t skipped = 0;
  for (int is_arbitrary = has_split_host; is_arbitrary < 2 && !search->is_found; is_arbitrary++) {
    search->is_arbitrary = is_arbitrary;
    skipped = write_common(search);
    DART_TRY(dart_buffer_status(&search->common));
    DART_TRY(find_binding(search));
  }
  if (!search->is_found || (has_split_host && plan->is_bound))
    return DART_FAIL(
        DART_ERR_INVAL,
        "Slurm cannot express this plan: it applies one list of masks to every node, "
        "and these hosts differ; leave the ranks unbound, or use --emit rankfile or hydra");
  if (search->is_script) {
    memmove(search->flags.data, search->flags.data + skipped, search->flags.size - skipped);
    dart_buffer_truncate(&search->flags, search->flags.size - skipped);
  }
  if (search->is_arbitrary)
    dart_buffer_append_text(
        &search->emission->notes,
        "under Slurm 22.05 and --mpi=pmi2, an arbitrary distribution makes MPICH "
        "take each rank for a node, so ranks share no memory; and it needs an allocation of whole "
        "nodes\n");
  return DART_OK;
}

/* A line of Slurm's host file for each run of ranks on one host. */
static void write_runs(const dart_plan_t *plan, dart_buffer_t *lines) {
  for (int32_t rank = 0, run = 0; rank < plan->num_ranks; rank += run) {
    for (run = 1; rank + run < plan->num_ranks &&
                  plan->host_of_rank[rank + run] == plan->host_of_rank[rank];)
      run++;
    dart_buffer_printf(lines, run > 1 ? "%s*%d\n" : "%s\n",
                       dart_plan_host_name(plan, plan->host_of_rank[rank]), run);
  }
}

/* The flags have no character that a shell minds, but for the brackets and stars of lists. */
static void write_srun(const search_t *search) {
  dart_buffer_t *text = &search->emission->text;
  dart_buffer_append_text(text, "srun");
  char *rest = NULL;
  for (char *word = strtok_r(search->flags.data, " ", &rest); word;
       word = strtok_r(NULL, " ", &rest)) {
    dart_buffer_append_text(text, " ");
    if (strchr(word, '\''))
      dart_buffer_append_text(text, word);
    else
      dart_append_shell(text, word);
  }
}

static dart_ret_t write_command(search_t *search) {
  dart_emission_t *emission = search->emission;
  const dart_plan_t *plan = search->plan;
  DART_TRY(find_flags(search));
  const bool has_file = search->is_arbitrary && plan->num_ranks > MOST_INLINE_RANKS;
  if (has_file) {
    write_runs(plan, &emission->lines);
    DART_TRY(dart_emit_saving(emission, &emission->lines, "dart-plan.hostfile"));
  }
  write_srun(search);
  if (has_file)
    dart_buffer_append_text(&emission->text, " --nodelist=./dart-plan.hostfile");
  for (int32_t rank = 0; rank < plan->num_ranks && search->is_arbitrary && !has_file; rank++)
    dart_buffer_printf(&emission->text, "%s%s", rank == 0 ? " --nodelist=" : ",",
                       dart_plan_host_name(plan, plan->host_of_rank[rank]));
  return DART_OK;
}

static dart_ret_t write_script(search_t *search) {
  dart_emission_t *emission = search->emission;
  const dart_plan_t *plan = search->plan;
  dart_buffer_t *text = &emission->text;
  DART_TRY(find_flags(search));
  dart_buffer_printf(text, "#!/bin/sh\n#SBATCH --nodes=%d --exclusive", emission->num_names);
  if (search->is_arbitrary || !are_alike(emission)) {
    dart_buffer_append_text(text, " --nodelist=");
    dart_hostlist_fold(emission->used_names, emission->num_names, text);
  }
  if (search->num_gpus > 0)
    dart_buffer_printf(text, " --gres=gpu:%d", search->num_gpus);
  dart_buffer_append_text(text, "\n");
  if (search->is_arbitrary) {
    dart_buffer_append_text(text, "SLURM_HOSTFILE=$(mktemp) || exit\n"
                                  "export SLURM_HOSTFILE\n"
                                  "trap 'rm -f \"$SLURM_HOSTFILE\"' EXIT\n"
                                  "cat >\"$SLURM_HOSTFILE\" <<'END OF HOSTS'\n");
    write_runs(plan, text);
    dart_buffer_append_text(text, "END OF HOSTS\n");
  }
  write_srun(search);
  bool leaves_out_flags = false;
  for (int32_t i = 0; i < plan->request.num_flags; i++)
    leaves_out_flags |= plan->request.flags[i].role == DART_FLAG_EXTRA;
  if (plan->launcher == search->emission->launcher)
    dart_buffer_append_text(text, dart_buffer_text(&plan->extra_flags));
  else if (leaves_out_flags)
    dart_buffer_printf(&emission->notes, "this script leaves out %s's other flags\n",
                       plan->launcher->title);
  dart_emit_env(emission);
  dart_emit_program(emission);
  dart_buffer_append_text(text, " \"$@\"\n");
  return DART_OK;
}

static dart_ret_t emit(dart_emission_t *emission, bool is_script) {
  search_t search = {emission, emission->plan, is_script};
  const dart_ret_t result = is_script ? write_script(&search) : write_command(&search);
  dart_buffer_release(&search.common);
  dart_buffer_release(&search.flags);
  return result;
}

dart_ret_t dart_srun_write_command(dart_emission_t *emission) {
  return emit(emission, false);
}

dart_ret_t dart_srun_write_script(dart_emission_t *emission) {
  return emit(emission, true);
}
