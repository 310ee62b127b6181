/* The plan as a table for people, and as JSON for programs. */
#include <inttypes.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "base/json_write.h"
#include "base/ranges.h"
#include "base/text.h"
#include "job/io/job_file.h"
#include "launch/emit/columns.h"
#include "launch/emit/forms.h"
#include "launch/launcher.h"

enum {
  MOST_UNFOLDED_HOSTS = 32,
  MOST_LISTED_RANKS = 128,
  RANKS_WIDTH = 32,
  JSON_VERSION = 1
};

static const char *state_of(const dart_plan_host_t *host) {
  return host->num_ranks > host->slots   ? "oversubscribed"
         : host->num_ranks < host->slots ? "undersubscribed"
                                         : "full";
}

static void write_policy(const dart_plan_t *plan, dart_buffer_t *text) {
  dart_rules_t rules = plan->rules;
  if (plan->launcher->show_defaults)
    plan->launcher->show_defaults(plan, &rules);
  dart_buffer_append_text(text, "map by ");
  if (rules.mapping.way != DART_WAY_DEFAULT)
    dart_rule_format(rules.mapping, text);
  else
    dart_buffer_append_text(text, "slot");
  if (rules.ranking.way != DART_WAY_DEFAULT) {
    dart_buffer_append_text(text, ", rank by ");
    dart_rule_format(rules.ranking, text);
  }
  const int32_t width = plan->packs_threads ? plan->threads : rules.cpus_per_rank;
  dart_buffer_append_text(text, ", bind to ");
  if (!plan->is_bound && rules.binding.way == DART_WAY_DEFAULT && width == 0)
    dart_buffer_append_text(text, "none");
  else if (width > 0 &&
           (rules.binding.way == DART_WAY_DEFAULT ||
            (rules.binding.way == DART_WAY_OBJECT && rules.binding.object <= DART_OBJECT_CORE)))
    dart_buffer_printf(text, "%d %s%s", width, rules.counts_hwthreads ? "hwthread" : "core",
                       dart_plural(width));
  else if (rules.binding.way == DART_WAY_DEFAULT)
    dart_buffer_append_text(text, "what the host file says");
  else
    dart_rule_format(rules.binding, text);
}

static void write_settings(const dart_request_t *request, dart_buffer_t *text) {
  for (int32_t i = 0; i < request->num_flags; i++) {
    if (request->flags[i].setting) {
      dart_buffer_append_text(text, "Setting:  ");
      dart_append_printable(text, request->flags[i].setting);
      if (*request->flags[i].name)
        dart_buffer_printf(text, " (as %s)", request->flags[i].name);
      dart_buffer_append_text(text, "\n");
    }
  }
}

static void write_order(const dart_plan_order_t *order, dart_buffer_t *text) {
  const dart_mesh_cost_t *after = &order->report.cost;
  const dart_mesh_cost_t *before = &order->report.rank_order;
  const struct {
    const char *where;
    int64_t after, before;
  } rows[] = {{"nodes", after->cut, before->cut},
              {"switches", after->switch_cut, before->switch_cut},
              {"NUMA domains", after->numa_cut, before->numa_cut}};
  dart_buffer_printf(text, "Order:    %s\n", order->reason);
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++)
    if (i == 0 || rows[i].after > 0 || rows[i].before > 0)
      dart_buffer_printf(text, "%-10s%s between %s: %" PRId64 " before, %" PRId64 " after\n",
                         i == 0 ? "Traffic:" : "", order->unit, rows[i].where, rows[i].before,
                         rows[i].after);
}

static void write_heading(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_buffer_t *text = &emission->text;
  const int32_t num_names = emission->num_names;
  dart_buffer_printf(text, "Plan:     %d rank%s", plan->num_ranks, dart_plural(plan->num_ranks));
  if (plan->threads > 0)
    dart_buffer_printf(text, " of %d thread%s", plan->threads, dart_plural(plan->threads));
  dart_buffer_printf(text, " on %d host%s\nLauncher: %s", num_names, dart_plural(num_names),
                     plan->launcher->name);
  const bool is_named = plan->request.launcher || plan->request.has_openmpi_host_list;
  if (!is_named && plan->file.origin == DART_HOSTS_FROM_SCHEDULER)
    dart_buffer_append_text(text, " (the default for an allocation)");
  else if (!is_named)
    dart_buffer_printf(text, " (chosen for the dialect: %s)",
                       dart_dialect_names[plan->file.dialect]);
  dart_buffer_append_text(text, "\n");
  write_settings(&plan->request, text);
  dart_buffer_append_text(text, "Policy:   ");
  (plan->launcher->write_policy ? plan->launcher->write_policy : write_policy)(plan, text);
  dart_buffer_append_text(text, "\n");
  for (int32_t i = 0; i < plan->num_topologies; i++) {
    if (plan->topologies[i].layout) {
      dart_buffer_append_text(text, "Topology: ");
      dart_emit_topology(&plan->topologies[i], text);
      dart_buffer_append_text(text, "\n");
    }
  }
  if (plan->order.reason)
    write_order(&plan->order, text);
  if (num_names < emission->num_used)
    dart_buffer_append_text(text, "Note:     a host that is listed again further down counts as "
                                  "another node, and shares no memory with itself\n");
}

void dart_emit_topology(const dart_plan_topology_t *topology, dart_buffer_t *text) {
  const dart_layout_t *layout = topology->layout;
  dart_append_printable(text, topology->source ? topology->source : "this machine");
  dart_buffer_printf(text, " (%d core%s, %d CPU%s)", layout->num_cores,
                     dart_plural(layout->num_cores), layout->num_cpus,
                     dart_plural(layout->num_cpus));
}

static bool are_alike(const dart_plan_host_t *a, const dart_plan_host_t *b) {
  return a->slots == b->slots && a->bindings == b->bindings;
}

/* One row, for the `count` hosts from `first`. Their ranks are adjacent in `ranks_by_host`. */
static void add_host_row(const dart_plan_t *plan, int32_t first, int32_t count, const char **names,
                         dart_columns_t *columns) {
  const dart_plan_host_t *host = &plan->hosts[first];
  for (int32_t i = 0; i < count; i++)
    names[i] = dart_plan_host_name(plan, first + i);
  dart_hostlist_fold(names, count, dart_columns_cell(columns));
  dart_buffer_append_int(dart_columns_cell(columns), host->slots);
  dart_buffer_append_int(dart_columns_cell(columns), host->num_ranks);
  dart_buffer_append_text(dart_columns_cell(columns), state_of(host));
  dart_ranges_format(dart_plan_ranks(plan, first), count * host->num_ranks, RANKS_WIDTH,
                     dart_columns_cell(columns));
}

static dart_ret_t write_hosts(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  const char **names = NULL;
  DART_TRY(DART_ARENA_ALLOC(&emission->arena, names, plan->num_hosts));
  dart_columns_t columns = dart_columns_start("HOST\tSLOTS\tRANKS\tSTATE\tRANK IDS");
  for (int32_t first = 0, count = 0; first < plan->num_hosts; first += count) {
    count = 1;
    while (plan->num_hosts > MOST_UNFOLDED_HOSTS && !plan->order.binding_of_rank &&
           first + count < plan->num_hosts &&
           are_alike(&plan->hosts[first], &plan->hosts[first + count]))
      count++;
    add_host_row(plan, first, count, names, &columns);
  }
  dart_buffer_append_text(&emission->text, "\n");
  return dart_columns_finish(&columns, &emission->text);
}

static bool lists_gpus(const dart_plan_t *plan) {
  return dart_plan_binding(plan, 0)->gpu_access == DART_GPUS_LISTED;
}

static void add_rank_row(const dart_plan_t *plan, int32_t rank, dart_columns_t *columns) {
  static const dart_object_t objects[] = {DART_OBJECT_SOCKET, DART_OBJECT_NUMA, DART_OBJECT_CORE};
  const int32_t host = plan->host_of_rank[rank];
  dart_buffer_append_int(dart_columns_cell(columns), rank);
  dart_buffer_append_text(dart_columns_cell(columns), dart_plan_host_name(plan, host));
  dart_cpuset_t numbers = {0};
  for (size_t i = 0; i < DART_COUNT_OF(objects); i++) {
    dart_objects_touched(dart_plan_layout(plan, host), objects[i], dart_plan_mask(plan, rank),
                         &numbers);
    dart_buffer_t *cell = dart_columns_cell(columns);
    if (dart_cpuset_count(&numbers) == 0)
      dart_buffer_append_text(cell, "-");
    dart_cpuset_format(&numbers, cell);
  }
  dart_cpulist_format(dart_plan_mask(plan, rank), dart_columns_cell(columns));
  if (lists_gpus(plan))
    dart_cpulist_format(dart_plan_binding(plan, rank)->gpus, dart_columns_cell(columns));
}

static dart_ret_t write_ranks(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  if (!plan->is_bound && !lists_gpus(plan)) {
    dart_buffer_append_text(&emission->text, "\nEach rank may run on every CPU of its host.\n");
    return DART_OK;
  }
  dart_columns_t columns =
      dart_columns_start(lists_gpus(plan) ? "RANK\tHOST\tSOCKET\tNUMA\tCORES\tCPUS\tGPUS"
                                          : "RANK\tHOST\tSOCKET\tNUMA\tCORES\tCPUS");
  if (plan->num_ranks <= MOST_LISTED_RANKS) {
    for (int32_t rank = 0; rank < plan->num_ranks; rank++)
      add_rank_row(plan, rank, &columns);
  } else {
    dart_buffer_append_text(&emission->text,
                            plan->order.binding_of_rank
                                ? "\nThese are the ranks of the first host:"
                                : "\nHosts with the same topology and number of ranks "
                                  "are bound alike. This is the first of each kind:");
    /* Host bindings are numbered in the order of their first hosts. */
    for (int32_t host = 0, bindings = 0; host < plan->num_hosts; host++) {
      if (plan->hosts[host].bindings != bindings)
        continue;
      bindings = plan->order.binding_of_rank ? INT32_MAX : bindings + 1;
      for (int32_t local = 0; local < plan->hosts[host].num_ranks; local++)
        add_rank_row(plan, dart_plan_ranks(plan, host)[local], &columns);
    }
  }
  dart_buffer_append_text(&emission->text, "\n");
  return dart_columns_finish(&columns, &emission->text);
}

dart_ret_t dart_emit_table(dart_emission_t *emission) {
  write_heading(emission);
  DART_TRY(write_hosts(emission));
  return write_ranks(emission);
}

static json_t *host_to_json(const dart_plan_t *plan, int32_t number) {
  const dart_plan_host_t *host = &plan->hosts[number];
  return json_pack("{so si so si si ss}", "name",
                   dart_json_string(dart_plan_host_name(plan, number)), "slots", host->slots,
                   "max_slots", dart_json_at_least(host->ceiling, 1), "num_cores",
                   dart_plan_layout(plan, number)->num_cores, "num_ranks", host->num_ranks, "state",
                   state_of(host));
}

static json_t *rank_to_json(const dart_plan_t *plan, int32_t rank) {
  const int32_t host = plan->host_of_rank[rank];
  const dart_cpulist_t mask = dart_plan_mask(plan, rank);
  json_t *json = json_pack("{si so so sb}", "rank", rank, "host",
                           dart_json_string(dart_plan_host_name(plan, host)), "cpus",
                           dart_cpulist_to_json(mask), "bound",
                           mask.count < dart_plan_layout(plan, host)->num_cpus);
  return lists_gpus(plan) ? dart_json_put(json, "gpus",
                                          dart_cpulist_to_json(dart_plan_binding(plan, rank)->gpus))
                          : json;
}

static json_t *settings_to_json(const dart_request_t *request) {
  json_t *settings = json_array();
  for (int32_t i = 0; i < request->num_flags; i++)
    if (request->flags[i].setting)
      settings = dart_json_push(settings, dart_json_string(request->flags[i].setting));
  return settings;
}

static json_t *order_to_json(const dart_plan_order_t *order) {
  const dart_mesh_cost_t *after = &order->report.cost;
  const dart_mesh_cost_t *before = &order->report.rank_order;
  return json_pack(
      "{so ss sI sI sI sI sI sI sI sI}", "text", dart_json_string(order->reason), "unit",
      order->unit, "cut", (json_int_t)after->cut, "hops", (json_int_t)after->hops, "switch_cut",
      (json_int_t)after->switch_cut, "numa_cut", (json_int_t)after->numa_cut, "rank_order_cut",
      (json_int_t)before->cut, "rank_order_hops", (json_int_t)before->hops, "rank_order_switch_cut",
      (json_int_t)before->switch_cut, "rank_order_numa_cut", (json_int_t)before->numa_cut);
}

dart_ret_t dart_emit_json(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  dart_json_writer_t out = {.text = &emission->text};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out, json_pack("{ss si ss si so}", "format", "dart-plan", "version",
                                         JSON_VERSION, "launcher", plan->launcher->name,
                                         "num_ranks", plan->num_ranks, "threads",
                                         dart_json_at_least(plan->threads, 1)));
  dart_json_write(&out, "settings", settings_to_json(&plan->request));
  if (plan->order.reason)
    dart_json_write(&out, "order", order_to_json(&plan->order));
  dart_json_open(&out, "hosts", '[');
  for (int32_t host = 0; host < plan->num_hosts; host++)
    dart_json_write(&out, NULL, host_to_json(plan, host));
  dart_json_close(&out, ']');
  dart_json_open(&out, "ranks", '[');
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    dart_json_write(&out, NULL, rank_to_json(plan, rank));
  dart_json_close(&out, ']');
  if (emission->findings)
    dart_json_write(&out, "findings", json_incref(emission->findings));
  dart_json_close(&out, '}');
  return DART_OK;
}
