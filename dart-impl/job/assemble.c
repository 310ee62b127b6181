/* The builder's last step: from a list of hosts to ordered nodes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "job/builder_state.h"

enum {
  CARD_THREADS = 4
};

/* A host and its sort keys. */
typedef struct {
  int32_t lowest_unit; /* its own at first, then its node's */
  int32_t owner;       /* its node's main host, or else its first card */
  int32_t card, host;
} entry_t;

typedef struct {
  dart_job_builder_t *builder;
  entry_t *entries;
  int32_t entry_capacity;
  dart_intern_t names; /* full and short host names, for cards to look up */
  int32_t *named_host;
  int32_t named_capacity;
  dart_intern_t cards_present, card_sizes, machines;
  int32_t *card_binding_sets, *first_on_machine;
  int32_t card_capacity, machine_capacity;
} assembly_t;

static const char *name_of(const dart_job_builder_t *builder, int32_t host) {
  return builder->names.data + builder->hosts[host].name;
}

static int32_t num_units_of(const dart_job_builder_t *builder, int32_t host) {
  return builder->job->host_classes[builder->hosts[host].host_class].bindings.count;
}

static int32_t lowest_unit_of(const dart_job_builder_t *builder, int32_t host) {
  const int32_t *units = builder->unit_ids + builder->hosts[host].first_unit;
  int32_t lowest = INT32_MAX;
  for (int32_t index = num_units_of(builder, host) - 1; index >= 0; index--)
    lowest = DART_MIN(lowest, units[index]);
  return lowest;
}

static dart_ret_t check_unit_ids(const dart_job_builder_t *builder) {
  bool *is_taken = DART_NEW(bool, builder->num_units);
  if (!is_taken)
    return DART_ERR_NOMEM;
  dart_ret_t result = DART_OK;
  for (int32_t i = 0; i < builder->num_units && result == DART_OK; i++) {
    const int32_t unit = builder->unit_ids[i];
    if (unit < 0 || unit >= builder->num_units)
      result = DART_FAIL(DART_ERR_INVAL, "the job has %d units, so it can have no unit %d",
                         builder->num_units, unit);
    else if (is_taken[unit])
      result = DART_FAIL(DART_ERR_INVAL, "unit %d is given twice", unit);
    else
      is_taken[unit] = true;
  }
  free(is_taken);
  return result;
}

/* If hosts share a name, it refers to the one with the lowest unit, whatever their order. */
static dart_ret_t register_name(assembly_t *assembly, const char *name, size_t length,
                                int32_t host) {
  const int32_t known = assembly->names.count;
  int32_t number = 0;
  DART_TRY(DART_RESERVE(assembly->named_host, assembly->named_capacity, known + 1));
  DART_TRY(dart_intern_add(&assembly->names, name, length, &number));
  const entry_t *entries = assembly->entries;
  if (number == known ||
      (entries[host].card < 0 &&
       entries[host].lowest_unit < entries[assembly->named_host[number]].lowest_unit))
    assembly->named_host[number] = host;
  return DART_OK;
}

static dart_ret_t join_card(assembly_t *assembly, entry_t *card) {
  char owner[DART_LOCALITY_HOST_MAX_SIZE] = "";
  dart_card_number(name_of(assembly->builder, card->host), owner);
  /* A card often lacks its host's domain, or has one that the host lacks. */
  const size_t label_length = strcspn(owner, ".");
  DART_TRY(register_name(assembly, owner, label_length, card->host));
  const int32_t exact = dart_intern_find(&assembly->names, owner, strlen(owner));
  card->owner =
      assembly->named_host[exact >= 0 ? exact
                                      : dart_intern_find(&assembly->names, owner, label_length)];
  const int32_t key[2] = {card->owner, card->card};
  int32_t number = 0;
  return dart_intern_add(&assembly->cards_present, key, sizeof key, &number);
}

static dart_ret_t join_cards(assembly_t *assembly) {
  const dart_job_builder_t *builder = assembly->builder;
  bool has_cards = false;
  DART_TRY(DART_RESERVE(assembly->entries, assembly->entry_capacity, builder->num_hosts));
  for (int32_t host = 0; host < builder->num_hosts; host++) {
    assembly->entries[host] =
        (entry_t){lowest_unit_of(builder, host), host, builder->hosts[host].card, host};
    has_cards |= builder->hosts[host].card >= 0;
  }
  for (int32_t host = 0; has_cards && host < builder->num_hosts; host++) {
    const char *name = name_of(builder, host);
    if (builder->hosts[host].card >= 0)
      continue;
    DART_TRY(register_name(assembly, name, strlen(name), host));
    DART_TRY(register_name(assembly, name, strcspn(name, "."), host));
  }
  for (int32_t host = 0; has_cards && host < builder->num_hosts; host++)
    if (builder->hosts[host].card >= 0)
      DART_TRY(join_card(assembly, &assembly->entries[host]));
  return DART_OK;
}

static dart_ret_t find_card_bindings(assembly_t *assembly, int32_t num_cores, int32_t *bindings) {
  const int32_t known = assembly->card_sizes.count;
  int32_t size = 0;
  DART_TRY(DART_RESERVE(assembly->card_binding_sets, assembly->card_capacity, known + 1));
  DART_TRY(dart_intern_add(&assembly->card_sizes, &num_cores, sizeof num_cores, &size));
  if (size == known) {
    dart_layout_t *layout = NULL;
    int32_t layout_number = 0;
    DART_TRY(dart_layout_new(&layout));
    dart_ret_t result = dart_layout_add_cores(layout, num_cores, CARD_THREADS);
    if (result == DART_OK)
      result = dart_layout_finish(layout);
    if (result == DART_OK)
      result = dart_job_builder_add_layout(assembly->builder, layout, &layout_number);
    dart_layout_release(layout);
    DART_TRY(result);
    DART_TRY(dart_job_builder_add_bindings(assembly->builder, layout_number,
                                           &(dart_host_bindings_t){0},
                                           &assembly->card_binding_sets[size]));
  }
  *bindings = assembly->card_binding_sets[size];
  return DART_OK;
}

static dart_ret_t add_idle_card(assembly_t *assembly, int32_t owner, dart_card_t card) {
  dart_job_builder_t *builder = assembly->builder;
  const char *host = name_of(builder, owner);
  const int label_length = (int)strcspn(host, ".");
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  snprintf(name, sizeof name, "%.*s-mic%d%s", label_length, host, card.number, host + label_length);
  dart_host_spec_t spec = {.name = name};
  DART_TRY(find_card_bindings(assembly, card.num_cores, &spec.bindings));
  DART_TRY(DART_RESERVE(assembly->entries, assembly->entry_capacity, builder->num_hosts + 1));
  DART_TRY(dart_job_builder_add_host(builder, &spec));
  const int32_t added = builder->num_hosts - 1;
  builder->hosts[added].card = (int16_t)card.number;
  builder->hosts[added].is_implied = true;
  assembly->entries[added] = (entry_t){INT32_MAX, owner, card.number, added};
  return DART_OK;
}

static dart_ret_t add_idle_cards(assembly_t *assembly) {
  const dart_job_builder_t *builder = assembly->builder;
  for (int32_t host = 0; host < builder->num_hosts; host++) {
    const dart_layout_t *layout =
        builder->job->host_classes[builder->hosts[host].host_class].layout;
    for (int32_t i = 0; builder->hosts[host].card < 0 && i < layout->num_cards; i++) {
      const int32_t key[2] = {host, layout->cards[i].number};
      if (dart_intern_find(&assembly->cards_present, key, sizeof key) < 0)
        DART_TRY(add_idle_card(assembly, host, layout->cards[i]));
    }
  }
  return DART_OK;
}

static int compare_entries(const void *left, const void *right) {
  const entry_t *a = left;
  const entry_t *b = right;
  if (a->lowest_unit != b->lowest_unit)
    return DART_COMPARE(a->lowest_unit, b->lowest_unit);
  if (a->owner != b->owner)
    return DART_COMPARE(a->owner, b->owner);
  return a->card != b->card ? DART_COMPARE(a->card, b->card) : DART_COMPARE(a->host, b->host);
}

static void order_hosts(assembly_t *assembly) {
  const dart_job_builder_t *builder = assembly->builder;
  entry_t *entries = assembly->entries;
  for (int32_t host = 0; host < builder->num_hosts; host++) {
    int32_t *lowest = &entries[entries[host].owner].lowest_unit;
    *lowest = DART_MIN(*lowest, entries[host].lowest_unit);
  }
  for (int32_t host = 0; host < builder->num_hosts; host++)
    entries[host].lowest_unit = entries[entries[host].owner].lowest_unit;
  qsort(entries, (size_t)builder->num_hosts, sizeof *entries, compare_entries);
}

static dart_ret_t find_machine(assembly_t *assembly, int32_t place, int32_t *machine) {
  const int32_t host = assembly->entries[place].host;
  const uint64_t boot_id = assembly->builder->hosts[host].boot_id;
  *machine = place;
  if (boot_id == 0)
    return DART_OK;
  char key[DART_LOCALITY_HOST_MAX_SIZE + sizeof boot_id];
  const size_t length = strlen(name_of(assembly->builder, host));
  memcpy(key, &boot_id, sizeof boot_id);
  memcpy(key + sizeof boot_id, name_of(assembly->builder, host), length + 1);
  const int32_t known = assembly->machines.count;
  int32_t number = 0;
  DART_TRY(DART_RESERVE(assembly->first_on_machine, assembly->machine_capacity, known + 1));
  DART_TRY(dart_intern_add(&assembly->machines, key, sizeof boot_id + length, &number));
  if (number == known)
    assembly->first_on_machine[number] = place;
  *machine = assembly->first_on_machine[number];
  return DART_OK;
}

/* A node is named after its main host. If it has only cards, HOST is taken from HOST-micN. */
static int32_t name_node(dart_job_builder_t *builder, int32_t first_host) {
  char owner[DART_LOCALITY_HOST_MAX_SIZE];
  if (builder->names.failed || dart_card_number(name_of(builder, first_host), owner) < 0)
    return builder->hosts[first_host].name;
  const int32_t name = (int32_t)builder->names.size;
  dart_pack_text(&builder->names, owner);
  return name;
}

static dart_ret_t fill_hosts(assembly_t *assembly, dart_job_t *job) {
  dart_job_builder_t *builder = assembly->builder;
  job->num_hosts = builder->num_hosts;
  job->hosts = DART_NEW(dart_host_t, job->num_hosts);
  job->nodes = DART_NEW(dart_node_t, job->num_hosts + 1);
  if (!job->hosts || !job->nodes)
    return DART_ERR_NOMEM;
  for (int32_t place = 0; place < job->num_hosts; place++) {
    const entry_t *entry = &assembly->entries[place];
    const dart_builder_host_t *added = &builder->hosts[entry->host];
    if (place == 0 || entry->owner != entry[-1].owner)
      job->nodes[job->num_nodes++] = (dart_node_t){place, name_node(builder, entry->host)};
    DART_TRY(dart_buffer_status(&builder->names));
    job->hosts[place] = (dart_host_t){.host_class = added->host_class,
                                      .node = job->num_nodes - 1,
                                      .name = added->name,
                                      .memory = added->memory,
                                      .card = added->card,
                                      .is_implied = added->is_implied};
    DART_TRY(find_machine(assembly, place, &job->hosts[place].machine));
  }
  job->nodes[job->num_nodes].first_host = job->num_hosts;
  job->names = dart_array_copy(builder->names.data, (int64_t)builder->names.size, 1);
  job->memory_mib =
      dart_array_copy(builder->memory_mib, builder->num_memory_sizes, sizeof(int32_t));
  return job->names && job->memory_mib ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t map_units(const assembly_t *assembly, dart_job_t *job) {
  const dart_job_builder_t *builder = assembly->builder;
  int32_t *first_binding = DART_NEW(int32_t, builder->num_hosts + 1);
  int32_t *units = DART_NEW(int32_t, builder->num_units);
  if (!first_binding || !units) {
    free(first_binding);
    free(units);
    return DART_ERR_NOMEM;
  }
  for (int32_t place = 0; place < builder->num_hosts; place++) {
    const int32_t host = assembly->entries[place].host;
    first_binding[place + 1] = first_binding[place] + num_units_of(builder, host);
    memcpy(units + first_binding[place], builder->unit_ids + builder->hosts[host].first_unit,
           (size_t)num_units_of(builder, host) * sizeof *units);
  }
  job->num_units = builder->num_units;
  return dart_unit_map_init(&job->map, builder->num_hosts, first_binding, units);
}

static dart_ret_t assemble(assembly_t *assembly) {
  dart_job_builder_t *builder = assembly->builder;
  if (builder->num_hosts == 0)
    return DART_FAIL(DART_ERR_INVAL, "the job has no node");
  DART_TRY(check_unit_ids(builder));
  DART_TRY(join_cards(assembly));
  DART_TRY(add_idle_cards(assembly));
  order_hosts(assembly);
  DART_TRY(fill_hosts(assembly, builder->job));
  DART_TRY(map_units(assembly, builder->job));
  dart_job_sum_capacity(builder->job);
  return DART_OK;
}

dart_ret_t dart_job_builder_finish(dart_job_builder_t *builder, dart_job_t **job) {
  assembly_t assembly = {.builder = builder};
  const dart_ret_t result = assemble(&assembly);
  free(assembly.entries);
  free(assembly.named_host);
  free(assembly.card_binding_sets);
  free(assembly.first_on_machine);
  dart_intern_release(&assembly.names);
  dart_intern_release(&assembly.cards_present);
  dart_intern_release(&assembly.card_sizes);
  dart_intern_release(&assembly.machines);
  DART_TRY(result);
  *job = builder->job;
  builder->job = NULL;
  return DART_OK;
}
