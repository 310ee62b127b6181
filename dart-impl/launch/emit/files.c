/* The files that make Open MPI and Hydra follow a plan. */
#include <string.h>

#include "launch/emit/emit.h"

enum {
  RANKFILE_ENTRY_BYTES = 63, /* Open MPI aborts on a longer "HOST slot=LIST" */
  HYDRA_LINE_BYTES = 16382
};

/* Says how to launch, both at the top of the file and to the user. */
static void tell_flags(dart_emission_t *emission, const char *flags) {
  dart_buffer_printf(&emission->text, "# Launch with -n %d%s\n", emission->plan->num_ranks, flags);
  dart_buffer_printf(&emission->notes, "this file needs -n %d%s\n", emission->plan->num_ranks,
                     flags);
}

static dart_ret_t append_and_release(dart_emission_t *emission, dart_buffer_t *lines,
                                     dart_ret_t result) {
  if (result == DART_OK)
    result = dart_buffer_status(lines);
  dart_buffer_append(&emission->text, dart_buffer_text(lines), lines->size);
  dart_buffer_release(lines);
  return result;
}

/* ---- Open MPI ---- */

dart_order_t dart_emit_openmpi_order(const dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  if (plan->names.count < plan->num_hosts)
    return DART_ORDER_OTHER;
  for (int32_t i = 1; i < emission->num_used; i++)
    if (dart_plan_is_local(plan, DART_LAUNCHER_OPENMPI,
                           dart_plan_host_name(plan, emission->used_hosts[i])))
      return DART_ORDER_OTHER; /* it would be moved to the front */

  bool is_by_slot = true;
  bool is_by_node = true;
  for (int32_t rank = 1; rank < plan->num_ranks; rank++) {
    const int32_t host = plan->host_of_rank[rank];
    const int32_t previous = plan->host_of_rank[rank - 1];
    const int32_t binding = plan->binding_of_rank[rank];
    const int32_t previous_binding = plan->binding_of_rank[rank - 1];
    is_by_slot &= binding == 0 || host == previous;
    is_by_node &= binding > previous_binding ||
                  (binding == previous_binding &&
                   *dart_plan_ranks(plan, host) > *dart_plan_ranks(plan, previous));
  }
  return is_by_slot ? DART_ORDER_BY_SLOT : is_by_node ? DART_ORDER_BY_NODE : DART_ORDER_OTHER;
}

static void end_openmpi_line(const dart_plan_t *plan, int32_t host, dart_buffer_t *text) {
  const int32_t entry = plan->hosts[host].entry;
  if (entry >= 0 && plan->file.entries[entry].port >= 0)
    dart_buffer_printf(text, " port=%d", plan->file.entries[entry].port);
  dart_buffer_append_text(text, "\n");
}

void dart_emit_slots_lines(const dart_emission_t *emission, dart_buffer_t *text) {
  for (int32_t i = 0; i < emission->num_used; i++) {
    const int32_t host = emission->used_hosts[i];
    dart_emit_login(emission->plan, host, text);
    dart_buffer_printf(text, " slots=%d", emission->plan->hosts[host].num_ranks);
    end_openmpi_line(emission->plan, host, text);
  }
}

static void note_lost_bindings(dart_emission_t *emission, const char *form) {
  if (dart_plan_is_bound(emission->plan))
    dart_buffer_printf(&emission->notes, "this file holds no bindings; --emit %s does\n", form);
}

dart_ret_t dart_emit_hostfile(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(dart_emit_check_names(emission, DART_LAUNCHER_OPENMPI));
  const dart_order_t order = dart_emit_openmpi_order(emission);
  if (order != DART_ORDER_BY_SLOT)
    tell_flags(emission, order == DART_ORDER_BY_NODE ? " --map-by node" : " --map-by seq");
  note_lost_bindings(emission, "rankfile");
  if (order != DART_ORDER_OTHER) {
    dart_emit_slots_lines(emission, &emission->text);
    return DART_OK;
  }
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    dart_emit_login(plan, plan->host_of_rank[rank], &emission->text);
    end_openmpi_line(plan, plan->host_of_rank[rank], &emission->text);
  }
  return DART_OK;
}

static bool splits_a_core(const dart_plan_t *plan) {
  dart_cpuset_t cores = {0};
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_layout_t *layout = plan->topologies[plan->binding_sets[i].topology].layout;
    const dart_host_bindings_t *bindings = &plan->binding_sets[i].bindings;
    for (int32_t binding = 0; binding < bindings->count; binding++) {
      int32_t num_cpus = 0;
      dart_objects_touched(layout, DART_OBJECT_CORE, bindings->at[binding].mask, &cores);
      DART_CPUSET_EACH(core, &cores) {
        num_cpus += layout->cores[core].num_cpus;
      }
      if (num_cpus != bindings->at[binding].mask.count)
        return true;
    }
  }
  return false;
}

dart_ret_t dart_emit_rank_lines(const dart_emission_t *emission, dart_buffer_t *text,
                                bool *counts_hwthreads) {
  const dart_plan_t *plan = emission->plan;
  *counts_hwthreads = splits_a_core(plan);
  dart_cpuset_t numbers = {0};
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    const int32_t host = plan->host_of_rank[rank];
    dart_objects_touched(dart_plan_layout(plan, host),
                         *counts_hwthreads ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE,
                         dart_plan_mask(plan, rank), &numbers);
    dart_buffer_printf(text, "rank %d=", rank);
    const size_t start = text->size;
    dart_buffer_printf(text, "%s slot=", dart_plan_host_name(plan, host));
    dart_cpuset_format(&numbers, text);
    if (text->size - start > RANKFILE_ENTRY_BYTES)
      return DART_FAIL(DART_ERR_INVAL,
                       "a rankfile cannot express rank %d: Open MPI aborts on '%.100s', which is "
                       "longer than %d characters; use shorter host names, or --emit hydra",
                       rank, text->data + start, RANKFILE_ENTRY_BYTES);
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

dart_ret_t dart_emit_rankfile(dart_emission_t *emission) {
  DART_TRY(dart_emit_check_names(emission, DART_LAUNCHER_OPENMPI));
  if (splits_a_core(emission->plan))
    tell_flags(emission, " --use-hwthread-cpus");
  if (dart_hostfile_has_logins(&emission->plan->file))
    dart_buffer_append_text(&emission->notes,
                            "a rankfile holds no users or ports; pass the --hostfile too\n");
  bool counts_hwthreads = false;
  return dart_emit_rank_lines(emission, &emission->text, &counts_hwthreads);
}

/* ---- Hydra ---- */

/* How many ranks the host takes in its first turn. */
static int32_t first_block(const dart_plan_t *plan, int32_t host) {
  const int32_t *ranks = dart_plan_ranks(plan, host);
  int32_t block = 1;
  while (block < plan->hosts[host].num_ranks && ranks[block] == ranks[0] + block)
    block++;
  return block;
}

/* Whether going round the hosts, with the same blocks each time, gives the plan. */
static dart_ret_t check_rounds(const dart_emission_t *emission, bool *wraps) {
  const dart_plan_t *plan = emission->plan;
  int32_t round = 0;
  for (int32_t i = 0; i < emission->num_used; i++)
    round += first_block(plan, emission->used_hosts[i]);
  *wraps = round < plan->num_ranks;
  const int32_t last = emission->used_hosts[emission->num_used - 1];
  bool is_regular = *dart_plan_ranks(plan, last) + first_block(plan, last) == round;
  for (int32_t rank = round; rank < plan->num_ranks; rank++)
    is_regular &= plan->host_of_rank[rank] == plan->host_of_rank[rank - round];
  if (!is_regular)
    return DART_FAIL(
        DART_ERR_INVAL,
        "Hydra cannot express this order of ranks: it would have to list a host twice, "
        "and then takes it for two nodes without shared memory; use --rank-by slot, or "
        "--emit rankfile with Open MPI");
  return DART_OK;
}

dart_ret_t dart_emit_hydra_binding(const dart_host_bindings_t *bindings, dart_buffer_t *text) {
  const size_t start = text->size;
  for (int32_t binding = 0; binding < bindings->count; binding++) {
    dart_buffer_append_text(text, binding == 0 ? "user:" : ",");
    dart_emit_mask(bindings->at[binding].mask, '+', text);
  }
  if (text->size - start > HYDRA_LINE_BYTES - 2 * DART_LIMIT_HOST_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL,
                     "Hydra cannot read the masks of %d ranks on one line; use --emit rankfile",
                     bindings->count);
  return DART_OK;
}

dart_ret_t dart_emit_hydra_lines(const dart_emission_t *emission, bool with_bindings,
                                 dart_buffer_t *text, bool *wraps) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(dart_emit_check_names(emission, DART_LAUNCHER_HYDRA));
  DART_TRY(check_rounds(emission, wraps));
  for (int32_t i = 0; i < emission->num_used; i++) {
    const int32_t number = emission->used_hosts[i];
    const dart_plan_host_t *host = &plan->hosts[number];
    const char *name = dart_plan_host_name(plan, number);
    if (host->entry >= 0 && plan->file.entries[host->entry].port >= 0)
      return DART_FAIL(DART_ERR_INVAL, "Hydra has no port=; set the port of %s in ~/.ssh/config",
                       name);
    if (with_bindings && i > 0 && plan->hosts[emission->used_hosts[i - 1]].name == host->name)
      return DART_FAIL(DART_ERR_INVAL, "Hydra would merge the two turns of %s; list it once", name);
    dart_buffer_printf(text, "%s:%d", name, first_block(plan, number));
    if (host->entry >= 0 && plan->file.entries[host->entry].user >= 0)
      dart_buffer_printf(text, " user=%s",
                         dart_intern_key(&plan->file.texts, plan->file.entries[host->entry].user));
    if (with_bindings && plan->binding_sets[host->bindings].is_bound) {
      dart_buffer_append_text(text, " binding=");
      DART_TRY(dart_emit_hydra_binding(&plan->binding_sets[host->bindings].bindings, text));
    }
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

static dart_ret_t emit_hydra_file(dart_emission_t *emission, bool with_bindings) {
  dart_buffer_t lines = {0};
  bool wraps = false;
  const dart_ret_t result = dart_emit_hydra_lines(emission, with_bindings, &lines, &wraps);
  if (result == DART_OK && wraps)
    tell_flags(emission, "");
  return append_and_release(emission, &lines, result);
}

dart_ret_t dart_emit_machinefile(dart_emission_t *emission) {
  note_lost_bindings(emission, "hydra");
  return emit_hydra_file(emission, false);
}

dart_ret_t dart_emit_hydra(dart_emission_t *emission) {
  return emit_hydra_file(emission, dart_plan_is_bound(emission->plan));
}
