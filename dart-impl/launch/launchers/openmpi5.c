/* Open MPI 5. */
#include "launch/launchers/openmpi5.h"

#include <string.h>

#include "base/array.h"
#include "launch/launchers/mixed_flags.h"

/* Rules that only another launcher's model can follow. */
static bool are_foreign(const dart_rules_t *rules) {
  return rules->binding.way == DART_WAY_LIST || rules->binding.count > 1 ||
         (dart_rule_ranks_objects(rules->ranking) && rules->ranking.count > 0) ||
         (rules->mapping.way == DART_WAY_OBJECT && rules->mapping.count > 1) || rules->rank_map;
}

/* Settings and the default host file do not mean quite what their flags would in a command. */
static dart_ret_t check_flags(dart_plan_t *plan) {
  for (int32_t i = 0; i < plan->request.num_flags; i++) {
    const dart_flag_t *flag = &plan->request.flags[i];
    plan->has_native_flags &= !flag->setting && plan->request.hostfile;
    if (flag->setting && strchr(flag->setting, '=') != strrchr(flag->setting, '=') &&
        plan->num_hosts > (plan->local_host >= 0))
      dart_buffer_append_text(
          &plan->warnings,
          "warning: Open MPI 5 cuts a setting at its second = for other hosts, and may then "
          "fail there; give PE with --map-by\n");
    if (flag->syntax & DART_SYNTAX_SIGN) {
      dart_error_set("Open MPI 5 refuses the = after %s; write a space", flag->name);
      DART_TRY(dart_plan_warn_unless_strict(plan));
    }
  }
  return DART_OK;
}

static int32_t count_items(const char *list) {
  int32_t count = 1;
  for (; *list && *list != ':'; list++)
    count += *list == ',';
  return count;
}

/* A host takes a rank for each item of the list, though that may be a range. */
static dart_ret_t place_on_cpu_list(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  if (plan->rules.cpus_per_rank > 1 || plan->rules.may_overload)
    return DART_FAIL(DART_ERR_INVAL,
                     "cannot plan a list of CPUs with PE or overload-allowed; leave that out");
  const int32_t num_items = count_items(plan->rules.cpu_list);
  const int32_t size = plan->request.num_ranks > 0 ? plan->request.num_ranks : num_items;
  int32_t left = size;
  DART_EACH(dart_plan_host_t, host, plan->hosts, plan->num_hosts) {
    host->quota =
        DART_MIN(DART_MIN(left, num_items), placer->may_oversubscribe ? left : host->slots);
    left -= host->quota;
  }
  if (left > 0)
    return DART_FAIL(
        DART_ERR_INVAL,
        "a host takes a rank for each of the %d items in the list of CPUs, within its slots, "
        "so %d of %d ranks are left over; write each CPU between commas, or lower -n",
        num_items, left, size);
  return dart_place_by_rules(placer);
}

static dart_ret_t bind_to_cpu_list(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_rules_t *rules = &order->rules;
  dart_cpuset_t cpus = {0};
  if (rules->is_ordered) {
    const char *cursor = rules->cpu_list;
    int64_t first = 0;
    int64_t last = 0;
    for (; bindings->count < order->num_ranks && dart_scan_range(&cursor, &first, &last);
         cursor += *cursor == ',') {
      dart_cpuset_clear(&cpus);
      if (!dart_add_logical_cpus(order->layout, rules->counts_hwthreads, first, first, &cpus))
        return DART_FAIL(DART_ERR_INVAL,
                         "pe-list=%.80s names a CPU that the host lacks; shorten it",
                         rules->cpu_list);
      DART_TRY(dart_order_add(order, &cpus, bindings));
    }
    return DART_OK;
  }
  DART_TRY(dart_bind_cpu_list(order, bindings));
  dart_objects_touched(order->layout, DART_OBJECT_SOCKET, bindings->at[0].mask, &cpus);
  if (dart_cpuset_count(&cpus) > 1)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI 5 binds no rank across packages; list the CPUs of one, or write "
                     "--map-by pe-list=LIST:ORDERED");
  return DART_OK;
}

static dart_ret_t place_by_rankfile(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  const dart_request_t *request = &plan->request;
  DART_TRY(dart_place_by_rules(placer));
  if (plan->rules.binding.way == DART_WAY_NONE && !plan->rules.may_overload)
    placer->add_mask = NULL;
  if (strchr(dart_buffer_text(&plan->rankfile.path), '-')) {
    dart_error_set("Open MPI 5 refuses a rankfile with a hyphen in its path; rename it");
    DART_TRY(dart_plan_warn_of_flags(plan));
  }
  if (plan->file.origin == DART_HOSTS_FROM_LIST && !request->host_list &&
      !request->default_hostfile && plan->num_hosts > (plan->local_host >= 0)) {
    dart_error_set(
        "Open MPI 5 does not take its hosts from a rankfile; give --host or --hostfile too");
    DART_TRY(dart_plan_warn_of_flags(plan));
  }
  return DART_OK;
}

/* The number of ranks without -n. */
static dart_ret_t count_fill(dart_placer_t *placer, int64_t *fill) {
  const dart_plan_t *plan = placer->plan;
  const dart_rules_t *rules = &plan->rules;
  *fill = 0;
  if (rules->mapping.way == DART_WAY_PPR)
    DART_TRY(dart_placer_count_objects(placer, rules->mapping.object, "--map-by", placer->counts));
  for (int32_t host = 0; host < plan->num_hosts; host++) {
    const dart_layout_t *layout = dart_plan_layout(plan, host);
    if (dart_placer_skips(placer, host))
      continue;
    if (rules->mapping.way == DART_WAY_PPR)
      *fill += (int64_t)placer->counts[host] * rules->mapping.count;
    else if (rules->cpus_per_rank > 1)
      *fill +=
          (rules->counts_hwthreads ? layout->num_cpus : layout->num_cores) / rules->cpus_per_rank;
    else
      *fill += plan->hosts[host].slots;
  }
  if (rules->mapping.way != DART_WAY_PPR)
    *fill = DART_MIN(DART_MAX(1, *fill), dart_plan_total_quota(plan));
  return DART_OK;
}

static dart_ret_t list_nodes(dart_placer_t *placer, dart_prte_job_t *job) {
  const dart_plan_t *plan = placer->plan;
  dart_prte_shape_t *shapes = NULL;
  DART_TRY(DART_ARENA_ALLOC(job->arena, shapes, plan->num_topologies));
  DART_TRY(DART_ARENA_ALLOC(job->arena, job->nodes, plan->num_hosts));
  for (int32_t number = 0; number < plan->num_hosts; number++) {
    const dart_plan_host_t *host = &plan->hosts[number];
    dart_prte_shape_t *shape = &shapes[host->topology];
    if (dart_placer_skips(placer, number))
      continue;
    if (!shape->layout)
      DART_TRY(
          dart_prte_list_shape(&job->rules, dart_plan_layout(plan, number), job->arena, shape));
    job->nodes[job->num_nodes++] =
        (dart_prte_node_t){shape, number, host->slots, .ceiling = host->ceiling};
  }
  return DART_OK;
}

static dart_ret_t add_mask(const dart_placer_t *placer, int32_t rank, dart_cpuset_t *cpus) {
  const dart_prte_rank_t *it = (const dart_prte_rank_t *)placer->masks + rank;
  const dart_layout_t *layout = dart_plan_layout(placer->plan, it->host);
  dart_span_add_to(layout, it->mask.end > 0 ? it->mask : (dart_span_t){0, layout->num_cpus}, cpus);
  return DART_OK;
}

static dart_ret_t map_and_bind(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  int64_t fill = 0;
  DART_TRY(count_fill(placer, &fill));
  DART_TRY(dart_placer_set_size(placer, fill));
  DART_TRY(dart_placer_check_size(placer));
  const bool has_default_binding =
      plan->rules.binding.way == DART_WAY_DEFAULT && plan->rules.cpus_per_rank <= 1;
  DART_TRY(dart_openmpi5_complete_rules(&plan->rules, plan->num_ranks));
  dart_prte_job_t job = {plan->rules, has_default_binding, plan->num_ranks,
                         .arena = &placer->scratch};
  DART_TRY(list_nodes(placer, &job));
  DART_TRY(dart_prte_map(&job));
  if (job.num_ranks > job.size && job.rules.ranking.way == DART_WAY_SLOT) {
    dart_buffer_printf(
        &plan->warnings,
        "warning: Open MPI 5 maps %d ranks, to fill the last object of ppr, and then "
        "starts none; give -n %d, or --rank-by fill\n",
        job.num_ranks, job.num_ranks);
    plan->request.num_ranks = job.num_ranks;
    DART_TRY(dart_placer_set_size(placer, 0));
  }
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    plan->host_of_rank[rank] = job.ranks[rank].host;
    if (job.ranks[rank].mask.end > 0)
      placer->add_mask = add_mask;
  }
  placer->masks = job.ranks;
  if (!placer->add_mask)
    plan->rules.binding = (dart_rule_t){.way = DART_WAY_NONE};
  return DART_OK;
}

static dart_ret_t place(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  dart_rules_t *rules = &plan->rules;
  DART_TRY(check_flags(plan));
  if (!plan->packs_threads && are_foreign(rules) && rules->binding.way == DART_WAY_DEFAULT &&
      rules->cpus_per_rank <= 1)
    rules->binding = (dart_rule_t){
        DART_WAY_OBJECT,
        dart_rule_has_objects(rules->mapping) ? rules->mapping.object : DART_OBJECT_CORE, 1, NULL};
  if (plan->packs_threads || are_foreign(rules))
    return dart_place_by_rules(placer);
  if (!rules->rankfile && !rules->cpu_list && rules->mapping.way != DART_WAY_SEQ)
    return map_and_bind(placer);
  DART_TRY(dart_openmpi5_complete_rules(rules, plan->request.num_ranks));
  if (rules->rankfile)
    return place_by_rankfile(placer);
  return rules->cpu_list ? place_on_cpu_list(placer) : dart_place_by_rules(placer);
}

/* As a job of one node, with a slot for each rank. */
static dart_ret_t bind_by_rules(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  dart_prte_shape_t shape;
  dart_prte_node_t node = {&shape, .slots = order->num_ranks};
  dart_prte_job_t job = {order->rules, .size = order->num_ranks, .nodes = &node, .num_nodes = 1,
                         .arena = &order->scratch};
  DART_TRY(dart_openmpi5_complete_rules(&job.rules, order->job_size));
  DART_TRY(dart_prte_list_shape(&job.rules, order->layout, job.arena, &shape));
  DART_TRY(dart_prte_map(&job));
  dart_cpuset_t cpus = {0};
  for (int32_t rank = 0; rank < order->num_ranks; rank++) {
    dart_cpuset_clear(&cpus);
    dart_span_add_to(order->layout, job.ranks[rank].mask, &cpus);
    DART_TRY(dart_order_add(order, &cpus, bindings));
  }
  return DART_OK;
}

static dart_ret_t bind_ranks(dart_bind_order_t *order, dart_host_bindings_t *bindings) {
  const dart_rules_t *rules = &order->rules;
  if (rules->cpu_list && !are_foreign(rules))
    return bind_to_cpu_list(order, bindings);
  if (!are_foreign(rules) && rules->binding.way != DART_WAY_NONE)
    return bind_by_rules(order, bindings);
  DART_TRY(dart_bind_if_asked(order, bindings));
  if (rules->rankfile && rules->binding.way == DART_WAY_LIST && !rules->may_overload &&
      dart_bindings_overlap(bindings))
    return DART_FAIL(DART_ERR_INVAL,
                     "ranks of the rankfile share CPUs; pass --bind-to :overload-allowed");
  return DART_OK;
}

const dart_launcher_t dart_openmpi5_launcher = {
    .name = "openmpi5",
    .title = "Open MPI 5",
    .commands = "prterun mpirun mpirun.openmpi mpiexec.openmpi mpiexec",
    .mark = "PRTE_LAUNCHED",
    .options = {dart_openmpi5_options, dart_openmpi_options, dart_openmpi1_options},
    .syntax = DART_SYNTAX_OF_OPENMPI5,
    .help = "those of openmpi, with package for socket, and   --rank-by slot|node|fill|span\n"
            "               --map-by pe-list=LIST|rankfile:file=FILE   --map-by ...:HWTCPUS   "
            "--prtemca",
    .settings = dart_openmpi5_settings,
    .variable_prefix = dart_openmpi5_variable_prefix,
    .settle_flags = dart_openmpi5_settle_flags,
    .show_defaults = dart_openmpi_show_lists,
    .quirks = DART_QUIRKS_OF_OPENMPI | DART_QUIRK(MAXSLOTS),
    .shortens_names = true,
    .keeps_empty_hosts = true,
    .has_slot_per_core = true,
    .local_use = DART_LOCAL_FIRST_BY_DEFAULT,
    .place = place,
    .bind = bind_ranks,
    .write_command = dart_openmpi_write_command,
    .variable_flag = "-x",
    .fix_key = "openmpi5",
    .masks_need_shell = true,
    .propose_fixes = dart_openmpi_propose_fixes,
    .write_fix = dart_openmpi_write_fix,
};
