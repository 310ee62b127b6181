/* --topology: the hardware of each host, and the slots that follow from it. */
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "hardware/describe.h"
#include "launch/launcher.h"

/* The '=' of HOSTS=TOPOLOGY, or NULL. A path or a synthetic description may hold one too. */
static const char *find_host_set_end(const char *text) {
  const char *end = text + strcspn(text, "=(:/");
  return *end == '=' && access(text, F_OK) != 0 ? end : NULL;
}

typedef struct {
  const dart_plan_t *plan;
  int32_t *topology_of_name;
  int32_t topology;
  bool has_matched;
} host_set_t;

static dart_ret_t give_topology(const char *name, void *context) {
  host_set_t *set = context;
  const int32_t number = dart_plan_find_name(set->plan, name);
  if (number >= 0) {
    set->topology_of_name[number] = set->topology;
    set->has_matched = true;
  }
  return DART_OK;
}

/* Topology 0 is for the hosts that no set names. */
static dart_ret_t read_topology_option(dart_plan_t *plan, const char *option,
                                       int32_t *topology_of_name) {
  char *text = dart_arena_copy_text(&plan->arena, option);
  if (!text)
    return DART_ERR_NOMEM;
  const char *end = find_host_set_end(text);
  if (!end) {
    plan->topologies[0].source = text;
    return DART_OK;
  }
  text[end - text] = '\0';
  host_set_t set = {plan, topology_of_name, plan->num_topologies, false};
  plan->topologies[plan->num_topologies++].source = end + 1;
  const dart_ret_t result = dart_hostlist_expand(text, give_topology, &set);
  if (result != DART_OK)
    return DART_FAIL_WITHIN(result, "--topology");
  if (!set.has_matched) {
    dart_buffer_append_text(&plan->warnings, "warning: --topology names no host of the plan: ");
    dart_append_printable(&plan->warnings, text);
    dart_buffer_append_text(&plan->warnings, "\n");
  }
  return DART_OK;
}

static dart_ret_t set_slots(dart_plan_t *plan, dart_plan_host_t *host) {
  dart_plan_topology_t *topology = &plan->topologies[host->topology];
  if (!topology->layout)
    DART_TRY(dart_describe_topology(topology->source, 0, &topology->layout, NULL));
  const int32_t ranks_per_host = plan->rules.ranks_per_host;
  if (!host->has_count && ranks_per_host > 0)
    host->slots = ranks_per_host;
  if (!host->has_count && plan->launcher->has_slot_per_core)
    host->slots =
        plan->rules.has_hwthread_slots ? topology->layout->num_cpus : topology->layout->num_cores;
  host->quota = ranks_per_host > 0 ? ranks_per_host : host->slots;
  return DART_OK;
}

dart_ret_t dart_plan_assign_topologies(dart_plan_t *plan) {
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->topologies, plan->request.num_flags + 1));
  int32_t *topology_of_name = NULL;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, topology_of_name, plan->names.count));
  plan->num_topologies = 1;
  for (int32_t i = 0; i < plan->request.num_flags; i++)
    if (dart_option_is(plan->request.flags[i].name, "topology"))
      DART_TRY(read_topology_option(plan, plan->request.flags[i].value, topology_of_name));
  DART_EACH(dart_plan_host_t, host, plan->hosts, plan->num_hosts) {
    host->topology = topology_of_name[host->name];
    DART_TRY(set_slots(plan, host));
  }
  return DART_OK;
}
