/* The host files and rankfiles that make Open MPI follow a plan. */
#include <string.h>

#include "launch/launchers/openmpi.h"

enum {
  RANKFILE_ENTRY_BYTES =
      63 /* Open MPI 4 aborts on a longer "HOST slot=LIST", and 5 cuts such a LIST */
};

/* `shortened` has the earlier names, as Open MPI cuts them. */
static dart_ret_t check_name(const dart_emission_t *emission, int32_t index,
                             dart_intern_t *shortened) {
  const char *name = emission->used_names[index];
  const size_t length = dart_short_name_length(name);
  if (memchr(name, '_', length) && !dart_openmpi_is_5(emission->plan->launcher))
    return DART_FAIL(DART_ERR_INVAL, "Open MPI refuses the underscore in '%s'; use its address",
                     name);
  int32_t first = 0;
  DART_TRY(dart_intern_add(shortened, name, length, &first));
  if (first != index && !emission->plan->rules.keeps_names)
    return DART_FAIL(DART_ERR_INVAL,
                     "Open MPI would take '%s' and '%s' for one host; use addresses",
                     emission->used_names[first], name);
  return DART_OK;
}

dart_ret_t dart_openmpi_check_names(const dart_emission_t *emission) {
  dart_intern_t shortened = {0};
  dart_ret_t result = dart_emit_check_names(emission);
  for (int32_t i = 0; i < emission->num_names && result == DART_OK; i++)
    result = check_name(emission, i, &shortened);
  dart_intern_release(&shortened);
  return result;
}

void dart_openmpi_keep_names(const dart_plan_t *plan, dart_buffer_t *text) {
  if (plan->rules.keeps_names)
    dart_buffer_append_text(text, dart_openmpi_is_5(plan->launcher)
                                      ? " --prtemca prte_keep_fqdn_hostnames 1"
                                      : " --mca orte_keep_fqdn_hostnames 1");
}

/* Starts a file with the flags in `lines`, if it needs any. */
static void write_needs(dart_emission_t *emission) {
  const dart_launcher_t *launcher = emission->plan->launcher;
  dart_openmpi_keep_names(emission->plan, &emission->lines);
  if (emission->lines.size > 0)
    dart_emit_needed_flags(emission, dart_buffer_text(&emission->lines));
  dart_settings_note(dart_openmpi_is_5(launcher) ? launcher->settings : dart_openmpi4_settings,
                     &emission->notes);
}

static void write_login(const dart_plan_t *plan, int32_t host, dart_buffer_t *text) {
  const int32_t entry = plan->hosts[host].entry;
  if (entry >= 0 && plan->file.entries[entry].user >= 0)
    dart_buffer_printf(text, "%s@",
                       dart_intern_key(&plan->file.texts, plan->file.entries[entry].user));
  dart_buffer_append_text(text, dart_plan_host_name(plan, host));
}

dart_order_t dart_openmpi_order(const dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  if (plan->names.count < plan->num_hosts)
    return DART_ORDER_OTHER;
  for (int32_t i = 1; i < emission->num_used && !dart_openmpi_is_5(plan->launcher); i++)
    if (dart_plan_is_local(plan, !plan->rules.keeps_names,
                           dart_plan_host_name(plan, emission->used_hosts[i])))
      return DART_ORDER_OTHER; /* it would be moved to the front */

  bool is_by_slot = true;
  bool is_by_node = true;
  for (int32_t rank = 1; rank < plan->num_ranks; rank++) {
    const int32_t host = plan->host_of_rank[rank];
    const int32_t previous = plan->host_of_rank[rank - 1];
    const int32_t place = plan->binding_of_rank[rank];
    const int32_t previous_place = plan->binding_of_rank[rank - 1];
    is_by_slot &= place == 0 || host == previous;
    is_by_node &=
        place > previous_place || (place == previous_place &&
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

void dart_openmpi_host_list(const dart_emission_t *emission, dart_buffer_t *text) {
  for (int32_t i = 0; i < emission->num_used; i++)
    dart_buffer_printf(text, "%s%s:%d", i > 0 ? "," : "",
                       dart_plan_host_name(emission->plan, emission->used_hosts[i]),
                       emission->plan->hosts[emission->used_hosts[i]].num_ranks);
}

void dart_openmpi_slots_lines(const dart_emission_t *emission, dart_buffer_t *text) {
  for (int32_t i = 0; i < emission->num_used; i++) {
    const int32_t host = emission->used_hosts[i];
    write_login(emission->plan, host, text);
    dart_buffer_printf(text, " slots=%d", emission->plan->hosts[host].num_ranks);
    end_openmpi_line(emission->plan, host, text);
  }
}

static dart_ret_t emit_hostfile(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  DART_TRY(dart_openmpi_check_names(emission));
  const dart_order_t order = dart_openmpi_order(emission);
  /* Open MPI 5 would stop at the cores, and its --map-by node fails on uneven hosts. */
  if (order == DART_ORDER_OTHER)
    dart_buffer_append_text(&emission->lines, dart_openmpi_is_5(plan->launcher)
                                                  ? " --map-by seq --bind-to none"
                                                  : " --map-by seq");
  else if (dart_openmpi_is_5(plan->launcher))
    dart_buffer_printf(&emission->lines, " --map-by slot%s",
                       order == DART_ORDER_BY_NODE ? " --rank-by node" : "");
  else if (order == DART_ORDER_BY_NODE)
    dart_buffer_append_text(&emission->lines, " --map-by node");
  write_needs(emission);
  dart_emit_note_lost_bindings(emission, "rankfile");
  if (order != DART_ORDER_OTHER) {
    dart_openmpi_slots_lines(emission, &emission->text);
    return DART_OK;
  }
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    write_login(plan, plan->host_of_rank[rank], &emission->text);
    end_openmpi_line(plan, plan->host_of_rank[rank], &emission->text);
  }
  return DART_OK;
}

static bool splits_a_core(const dart_plan_t *plan) {
  dart_cpuset_t cores = {0};
  for (int32_t i = 0; i < plan->num_binding_sets; i++) {
    const dart_layout_t *layout = plan->topologies[plan->binding_sets[i].topology].layout;
    const dart_host_bindings_t *bindings = &plan->binding_sets[i].bindings;
    for (int32_t local = 0; local < bindings->count; local++) {
      int32_t num_cpus = 0;
      dart_objects_touched(layout, DART_OBJECT_CORE, bindings->at[local].mask, &cores);
      DART_CPUSET_EACH(core, &cores) {
        num_cpus += layout->cores[core].num_cpus;
      }
      if (num_cpus != bindings->at[local].mask.count)
        return true;
    }
  }
  return false;
}

void dart_openmpi_rankfile_flags(const dart_plan_t *plan, dart_buffer_t *text) {
  bool overlaps = false;
  for (int32_t i = 0; i < plan->num_binding_sets; i++)
    overlaps |= dart_bindings_overlap(&plan->binding_sets[i].bindings);
  if (overlaps && dart_openmpi_is_5(plan->launcher))
    dart_buffer_append_text(text, " --bind-to :overload-allowed");
  if (splits_a_core(plan))
    dart_buffer_append_text(text, " --use-hwthread-cpus");
}

dart_ret_t dart_openmpi_rank_lines(const dart_emission_t *emission, dart_buffer_t *text) {
  const dart_plan_t *plan = emission->plan;
  const dart_object_t unit = splits_a_core(plan) ? DART_OBJECT_HWTHREAD : DART_OBJECT_CORE;
  dart_cpuset_t numbers = {0};
  for (int32_t rank = 0; rank < plan->num_ranks; rank++) {
    const int32_t host = plan->host_of_rank[rank];
    const char *name = dart_plan_host_name(plan, host);
    dart_objects_touched(dart_plan_layout(plan, host), unit, dart_plan_mask(plan, rank), &numbers);
    dart_buffer_printf(text, "rank %d=%s slot=", rank, name);
    const size_t start = text->size;
    dart_cpuset_format(&numbers, text);
    size_t length = text->size - start;
    if (!dart_openmpi_is_5(plan->launcher))
      length += (plan->rules.keeps_names ? strlen(name) : dart_short_name_length(name)) +
                strlen(" slot=");
    if (length > RANKFILE_ENTRY_BYTES)
      return DART_FAIL(
          DART_ERR_INVAL,
          "a rankfile cannot express rank %d: Open MPI fails on '%s slot=%.100s', which is "
          "longer than %d characters; use shorter host names, or --emit hydra",
          rank, name, dart_buffer_text(text) + start, RANKFILE_ENTRY_BYTES);
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

static dart_ret_t emit_rankfile(dart_emission_t *emission) {
  const dart_plan_t *plan = emission->plan;
  const bool is_5 = dart_openmpi_is_5(plan->launcher);
  DART_TRY(dart_openmpi_check_names(emission));
  if (is_5 && dart_emit_can_list_hosts(emission)) {
    dart_buffer_append_text(&emission->lines, " --host ");
    dart_openmpi_host_list(emission, &emission->lines);
  }
  dart_openmpi_rankfile_flags(plan, &emission->lines);
  write_needs(emission);
  if (dart_hostfile_has_logins(&plan->file))
    dart_buffer_append_text(&emission->notes,
                            "a rankfile holds no users or ports; pass the --hostfile too\n");
  else if (is_5 && !dart_emit_can_list_hosts(emission))
    dart_buffer_append_text(&emission->notes,
                            "Open MPI 5 needs the hosts too; pass what --emit hostfile writes\n");
  if (is_5)
    dart_buffer_append_text(&emission->notes,
                            "pass it as --map-by rankfile:file=PATH, with no hyphen in the path\n");
  return dart_openmpi_rank_lines(emission, &emission->text);
}

const dart_form_t dart_openmpi_forms[] = {
    {"hostfile", "a host file for Open MPI, in lines of HOST slots=N", emit_hostfile, "openmpi"},
    {"rankfile", "an Open MPI rankfile, with each rank's host and cores", .emit = emit_rankfile},
    {0}};
