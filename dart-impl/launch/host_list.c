/* From the mentions in a host file to the hosts that a launcher sees, each with its topology. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "hardware/describe.h"
#include "launch/plan.h"

size_t dart_short_name_length(const char *name) {
  const size_t length = strlen(name);
  const bool is_address = strspn(name, "0123456789.") == length || strchr(name, ':');
  return is_address || *name == '.' ? length : strcspn(name, ".");
}

static bool is_loopback(const char *name) {
  static const char *const names[] = {"localhost", "localhost.localdomain", "127.0.0.1", "::1"};
  return dart_name_index(name, names, DART_COUNT_OF(names)) >= 0;
}

bool dart_plan_is_local(const dart_plan_t *plan, dart_launcher_t launcher, const char *name) {
  const size_t length = dart_short_name_length(name);
  if (is_loopback(name) || strcmp(name, plan->local) == 0)
    return true;
  if (length != dart_short_name_length(plan->local) || strncmp(name, plan->local, length) != 0)
    return false;
  return dart_launcher_is_in(launcher, DART_BY_ANY_OPENMPI) || name[length] == '\0' ||
         plan->local[length] == '\0';
}

typedef struct {
  dart_plan_t *plan;
  const dart_request_t *request;
  bool is_openmpi;
  int32_t previous_name; /* of the last entry, in the file's `names` */
} host_list_t;

static int32_t add_host(dart_plan_t *plan, int32_t name, int32_t entry) {
  plan->hosts[plan->num_hosts] =
      (dart_plan_host_t){.name = name, .entry = entry, .binding = -1, .bindings = -1};
  return plan->num_hosts++;
}

static dart_ret_t add_local_host(dart_plan_t *plan, const char *name, size_t length,
                                 int32_t entry) {
  int32_t number = 0;
  DART_TRY(dart_intern_add(&plan->names, name, length, &number));
  plan->local_host = add_host(plan, number, entry);
  return DART_OK;
}

/* Open MPI moves the launching host to the front. */
static dart_ret_t put_local_host_first(const host_list_t *host_list) {
  dart_plan_t *plan = host_list->plan;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const char *name = dart_hostfile_name(&plan->file, entry);
    if (dart_plan_is_local(plan, plan->launcher, name)) {
      name = host_list->request->local ? plan->local : name;
      return add_local_host(plan, name, dart_short_name_length(name), entry);
    }
  }
  return DART_OK;
}

/* Finds or adds the entry's host. */
static dart_ret_t find_host(const host_list_t *host_list, int32_t entry, bool is_local,
                            int32_t *host) {
  dart_plan_t *plan = host_list->plan;
  const bool splits = plan->launcher == DART_LAUNCHER_HYDRA && !plan->packs_threads;
  if (is_local && plan->local_host >= 0 && !splits) {
    *host = plan->local_host;
    return DART_OK;
  }
  const char *name = dart_hostfile_name(&plan->file, entry);
  const size_t length = host_list->is_openmpi ? dart_short_name_length(name) : strlen(name);
  int32_t number = 0;
  DART_TRY(dart_intern_add(&plan->names, name, length, &number));
  if (!splits) /* then hosts and names have the same numbers */
    *host = number < plan->num_hosts ? number : add_host(plan, number, entry);
  else if (plan->file.entries[entry].name == host_list->previous_name)
    *host = plan->num_hosts - 1;
  else
    *host = add_host(plan, number, entry);
  if (is_local && plan->local_host < 0)
    plan->local_host = *host;
  return DART_OK;
}

static void note_repeat(dart_plan_t *plan, int32_t first, int32_t entry) {
  dart_hostfile_t *file = &plan->file;
  const dart_host_entry_t *mention = &file->entries[entry];
  const char *name = dart_hostfile_name(file, entry);
  const char *first_name = dart_hostfile_name(file, first);
  if (mention->name != file->entries[first].name && !is_loopback(name) && !is_loopback(first_name))
    dart_quirks_note(&file->quirks, DART_QUIRK_MERGED_NAMES, mention->line, "%.46s' and '%.46s",
                     first_name, name);
  if (mention->slots >= 0 && file->origin == DART_HOSTS_FROM_FILE)
    dart_quirks_note(&file->quirks, DART_QUIRK_SECOND_COUNT, mention->line, "%.80s slots=%d", name,
                     mention->slots);
}

static dart_ret_t count_entry(const host_list_t *host_list, int32_t entry, dart_plan_host_t *host) {
  dart_plan_t *plan = host_list->plan;
  const dart_host_entry_t *mention = &plan->file.entries[entry];
  const bool is_repeat = host->entry != entry;
  if (is_repeat && host_list->is_openmpi)
    note_repeat(plan, host->entry, entry);
  const bool has_bare_ceiling = is_repeat && mention->slots < 0; /* which then sets no slots */
  host->slots += has_bare_ceiling ? 1 : dart_host_entry_count(mention, 1);
  host->ceiling = DART_MAX(host->ceiling, mention->max_slots);
  host->has_count |= is_repeat || dart_host_entry_count(mention, -1) >= 0 ||
                     host_list->request->has_openmpi_host_list;
  if (plan->rules.mapping.way == DART_WAY_SEQ && mention->slots < 0 && mention->max_slots >= 0)
    dart_quirks_note(&plan->file.quirks, DART_QUIRK_CEILING_IN_SEQUENCE, mention->line,
                     "max_slots=%d", mention->max_slots);
  if (mention->binding >= 0 && host->binding >= 0)
    dart_quirks_note(&plan->file.quirks, DART_QUIRK_SECOND_BINDING, mention->line, "binding=%s",
                     dart_intern_key(&plan->file.texts, mention->binding));
  if (mention->binding >= 0)
    host->binding = mention->binding;
  if (host->slots > DART_LIMIT_HOST_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: '%s' is past the limit of %d slots a host",
                     dart_buffer_text(&plan->file.source), mention->line,
                     dart_hostfile_name(&plan->file, entry), DART_LIMIT_HOST_UNITS);
  return DART_OK;
}

static dart_ret_t add_entries(host_list_t *host_list) {
  dart_plan_t *plan = host_list->plan;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const dart_host_entry_t *mention = &plan->file.entries[entry];
    const bool is_local =
        dart_plan_is_local(plan, plan->launcher, dart_hostfile_name(&plan->file, entry));
    int32_t *host = &plan->host_of_entry[entry];
    *host = -1;
    if (!host_list->is_openmpi && dart_host_entry_count(mention, 1) == 0)
      continue;
    if (!is_local || !plan->rules.skips_local) {
      DART_TRY(find_host(host_list, entry, is_local, host));
      DART_TRY(count_entry(host_list, entry, &plan->hosts[*host]));
    }
    host_list->previous_name = mention->name;
  }
  return DART_OK;
}

dart_ret_t dart_plan_list_hosts(dart_plan_t *plan, const dart_request_t *request) {
  const int32_t num_entries = plan->file.num_entries;
  const int32_t most_hosts =
      plan->launcher == DART_LAUNCHER_HYDRA ? num_entries : plan->file.names.count + 1;
  plan->local_host = -1;
  plan->hosts = DART_ARENA_NEW(&plan->arena, dart_plan_host_t, most_hosts);
  plan->host_of_entry = DART_ARENA_NEW(&plan->arena, int32_t, num_entries);
  if (!plan->hosts || !plan->host_of_entry)
    return DART_ERR_NOMEM;

  host_list_t host_list = {plan, request, dart_launcher_is_in(plan->launcher, DART_BY_ANY_OPENMPI),
                           -1};
  if (plan->launcher == DART_LAUNCHER_OPENMPI && !plan->rules.skips_local)
    DART_TRY(put_local_host_first(&host_list));
  DART_TRY(add_entries(&host_list));
  if (plan->launcher == DART_LAUNCHER_MPICH1 && !plan->rules.skips_local && plan->local_host < 0) {
    DART_TRY(add_local_host(plan, plan->local, strlen(plan->local), -1));
    plan->hosts[plan->local_host].slots = 1;
  }
  if (request->local_slots > 0 && plan->local_host >= 0) {
    plan->hosts[plan->local_host].slots = request->local_slots;
    plan->hosts[plan->local_host].has_count = true;
  }
  if (plan->num_hosts == 0)
    return DART_FAIL(DART_ERR_INVAL, "%s",
                     plan->rules.skips_local
                         ? "no host is left but the launching one; list another, or leave out "
                           "--nolocal and -skip-launch-node"
                         : "no host has a slot; raise a count");
  return DART_OK;
}

/* ---- Topologies ---- */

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
  int32_t number = dart_intern_find(&set->plan->names, name, strlen(name));
  if (number < 0)
    number = dart_intern_find(&set->plan->names, name, dart_short_name_length(name));
  if (number >= 0) {
    set->topology_of_name[number] = set->topology;
    set->has_matched = true;
  }
  return DART_OK;
}

/* Topology 0 is for the hosts that no set names. */
static dart_ret_t read_topology_option(dart_plan_t *plan, const char *option,
                                       int32_t *topology_of_name, dart_buffer_t *warnings) {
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
    dart_buffer_append_text(warnings, "warning: --topology names no host of the plan: ");
    dart_append_printable(warnings, text);
    dart_buffer_append_text(warnings, "\n");
  }
  return DART_OK;
}

static dart_ret_t equip_host(dart_plan_t *plan, dart_plan_host_t *host) {
  dart_plan_topology_t *topology = &plan->topologies[host->topology];
  if (!topology->layout)
    DART_TRY(dart_describe_topology(topology->source, 0, &topology->layout, NULL));
  const int32_t ranks_per_host = plan->rules.ranks_per_host;
  if (!host->has_count && ranks_per_host > 0)
    host->slots = ranks_per_host;
  if (!host->has_count && plan->launcher == DART_LAUNCHER_OPENMPI)
    host->slots =
        plan->rules.has_hwthread_slots ? topology->layout->num_cpus : topology->layout->num_cores;
  host->quota = ranks_per_host > 0 ? ranks_per_host : host->slots;
  return DART_OK;
}

dart_ret_t dart_plan_assign_topologies(dart_plan_t *plan, const dart_request_t *request,
                                       dart_buffer_t *warnings) {
  plan->topologies =
      DART_ARENA_NEW(&plan->arena, dart_plan_topology_t, request->num_topologies + 1);
  int32_t *topology_of_name = DART_ARENA_NEW(&plan->arena, int32_t, plan->names.count);
  if (!plan->topologies || !topology_of_name)
    return DART_ERR_NOMEM;
  plan->num_topologies = 1;
  for (int32_t i = 0; i < request->num_topologies; i++)
    DART_TRY(read_topology_option(plan, request->topologies[i], topology_of_name, warnings));
  for (dart_plan_host_t *host = plan->hosts; host < plan->hosts + plan->num_hosts; host++) {
    host->topology = topology_of_name[host->name];
    DART_TRY(equip_host(plan, host));
  }
  return DART_OK;
}
