/* From the entries of a host file to the hosts that a launcher sees. */
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "launch/launcher.h"

enum {
  IS_SHARED = -2 /* as the value of a short name */
};

size_t dart_short_name_length(const char *name) {
  const size_t length = strlen(name);
  const bool is_address = strspn(name, "0123456789.") == length || strchr(name, ':');
  return is_address || *name == '.' ? length : strcspn(name, ".");
}

static bool is_loopback(const char *name) {
  static const char *const names[] = {"localhost", "localhost.localdomain", "127.0.0.1", "::1"};
  return dart_name_index(name, names, DART_COUNT_OF(names)) >= 0;
}

bool dart_plan_is_local(const dart_plan_t *plan, bool shortens_names, const char *name) {
  const size_t length = dart_short_name_length(name);
  if (is_loopback(name) || strcmp(name, plan->local) == 0)
    return true;
  if (length != dart_short_name_length(plan->local) || strncmp(name, plan->local, length) != 0)
    return false;
  return shortens_names || name[length] == '\0' || plan->local[length] == '\0';
}

bool dart_plan_shortens_names(const dart_plan_t *plan) {
  return plan->launcher->shortens_names && !plan->rules.keeps_names;
}

int32_t dart_plan_find_name(const dart_plan_t *plan, const char *name) {
  const size_t length = dart_short_name_length(name);
  int32_t number = dart_intern_find(&plan->names, name, strlen(name));
  if (number < 0)
    number = dart_intern_find(&plan->names, name, length);
  if (number >= 0)
    return number;
  number = dart_intern_find(&plan->short_names, name, length);
  return number < 0 ? -1 : DART_MAX(-1, *dart_intern_value(&plan->short_names, number));
}

/* Lists the short forms of the file's names, and marks those that stand for several. */
static dart_ret_t list_short_names(dart_plan_t *plan) {
  const dart_intern_t *names = &plan->file.names;
  for (int32_t i = 0; i < names->count; i++) {
    const char *name = dart_intern_key(names, i);
    const size_t length = dart_short_name_length(name);
    const int32_t num_known = plan->short_names.count;
    int32_t number = 0;
    if (name[length] == '\0')
      continue;
    DART_TRY(dart_intern_add(&plan->short_names, name, length, &number));
    if (number < num_known || dart_intern_find(names, name, length) >= 0)
      *dart_intern_value(&plan->short_names, number) = IS_SHARED;
  }
  return DART_OK;
}

/* A host keeps its name, unless the launcher merges it with another. Both then get the short one.
 */
static dart_ret_t add_name(dart_plan_t *plan, const char *name, int32_t *number) {
  const size_t length = dart_short_name_length(name);
  const int32_t short_name = dart_intern_find(&plan->short_names, name, length);
  int32_t *owner = short_name < 0 ? NULL : dart_intern_value(&plan->short_names, short_name);
  const bool is_shared = owner && *owner == IS_SHARED;
  DART_TRY(dart_intern_add(&plan->names, name,
                           is_shared && dart_plan_shortens_names(plan) ? length : strlen(name),
                           number));
  if (owner && !is_shared)
    *owner = *number;
  return DART_OK;
}

static int32_t add_host(dart_plan_t *plan, int32_t name, int32_t entry) {
  plan->hosts[plan->num_hosts] =
      (dart_plan_host_t){.name = name, .entry = entry, .binding = -1, .bindings = -1};
  return plan->num_hosts++;
}

static dart_ret_t add_local_host(dart_plan_t *plan, const char *name, int32_t entry) {
  int32_t number = 0;
  DART_TRY(add_name(plan, name, &number));
  plan->local_host = add_host(plan, number, entry);
  return DART_OK;
}

static dart_ret_t put_local_host_first(dart_plan_t *plan) {
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const char *name = dart_hostfile_name(&plan->file, entry);
    if (dart_plan_is_local(plan, dart_plan_shortens_names(plan), name))
      return add_local_host(plan, plan->request.local && is_loopback(name) ? plan->local : name,
                            entry);
  }
  return DART_OK;
}

/* Finds or adds the entry's host. */
static dart_ret_t find_host(dart_plan_t *plan, int32_t entry, int32_t previous_name, bool is_local,
                            int32_t *host) {
  const bool splits = plan->launcher->splits_repeated_hosts && !plan->packs_threads;
  if (is_local && plan->local_host >= 0 && !splits) {
    *host = plan->local_host;
    return DART_OK;
  }
  int32_t number = 0;
  DART_TRY(add_name(plan, dart_hostfile_name(&plan->file, entry), &number));
  if (!splits) /* then hosts and names have the same numbers */
    *host = number < plan->num_hosts ? number : add_host(plan, number, entry);
  else if (plan->file.entries[entry].name == previous_name)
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

static dart_ret_t count_entry(dart_plan_t *plan, int32_t entry, dart_plan_host_t *host) {
  const dart_host_entry_t *mention = &plan->file.entries[entry];
  const bool is_repeat = host->entry != entry;
  if (is_repeat && plan->launcher->shortens_names)
    note_repeat(plan, host->entry, entry);
  const bool has_bare_ceiling = is_repeat && mention->slots < 0; /* its max_slots adds no slots */
  host->slots += has_bare_ceiling ? 1 : dart_host_entry_count(mention, 1);
  host->ceiling = DART_MAX(host->ceiling, mention->max_slots);
  host->has_count |=
      is_repeat || dart_host_entry_count(mention, -1) >= 0 || plan->request.has_openmpi_host_list;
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

static dart_ret_t add_entries(dart_plan_t *plan) {
  int32_t previous_name = -1;
  for (int32_t entry = 0; entry < plan->file.num_entries; entry++) {
    const dart_host_entry_t *mention = &plan->file.entries[entry];
    const bool is_local = dart_plan_is_local(plan, dart_plan_shortens_names(plan),
                                             dart_hostfile_name(&plan->file, entry));
    int32_t *host = &plan->host_of_entry[entry];
    *host = -1;
    if (!plan->launcher->keeps_empty_hosts && dart_host_entry_count(mention, 1) == 0)
      continue;
    if (!is_local || !plan->rules.skips_local) {
      DART_TRY(find_host(plan, entry, previous_name, is_local, host));
      DART_TRY(count_entry(plan, entry, &plan->hosts[*host]));
    }
    previous_name = mention->name;
  }
  return DART_OK;
}

dart_ret_t dart_plan_list_hosts(dart_plan_t *plan) {
  const int32_t num_entries = plan->file.num_entries;
  const int32_t most_hosts =
      plan->launcher->splits_repeated_hosts ? num_entries : plan->file.names.count + 1;
  plan->local_host = -1;
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->hosts, most_hosts));
  DART_TRY(DART_ARENA_ALLOC(&plan->arena, plan->host_of_entry, num_entries));

  if (plan->launcher->shortens_names)
    DART_TRY(list_short_names(plan));
  const dart_local_use_t use = plan->launcher->local_use;
  const bool is_listed_by_flag = plan->request.hostfile || plan->request.host_list;
  if ((use == DART_LOCAL_FIRST || (use == DART_LOCAL_FIRST_BY_DEFAULT && !is_listed_by_flag)) &&
      !plan->rules.skips_local)
    DART_TRY(put_local_host_first(plan));
  DART_TRY(add_entries(plan));
  if (use == DART_LOCAL_ALWAYS && !plan->rules.skips_local && plan->local_host < 0) {
    DART_TRY(add_local_host(plan, plan->local, -1));
    plan->hosts[plan->local_host].slots = 1;
  }
  if (plan->request.local_slots > 0 && plan->local_host >= 0) {
    plan->hosts[plan->local_host].slots = plan->request.local_slots;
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
