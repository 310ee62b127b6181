/* The builder's last step: from a list of hosts to ordered nodes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "job/builder_state.h"

enum {
  CARD_THREADS = 4
};

typedef struct {
  dart_job_builder_t *builder;
  dart_intern_t names; /* full and short host names, for cards to look up their host */
  dart_intern_t cards_present;
  dart_intern_t card_sizes; /* the binding set for each number of cores */
  dart_intern_t machines;   /* the first host for each boot id and name */
} assembly_t;

static const char *name_of(const dart_job_builder_t *builder, int32_t host) {
  return builder->names.data + builder->hosts[host].host.name;
}

static dart_ret_t check_unit_ids(const dart_job_builder_t *builder) {
  bool *is_taken = NULL;
  DART_TRY(DART_ALLOC(is_taken, builder->num_units));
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
  const dart_builder_host_t *hosts = assembly->builder->hosts;
  int32_t number = 0;
  DART_TRY(dart_intern_add(&assembly->names, name, length, &number));
  int32_t *named = dart_intern_value(&assembly->names, number);
  if (*named < 0 ||
      (hosts[host].host.card < 0 && hosts[host].lowest_unit < hosts[*named].lowest_unit))
    *named = host;
  return DART_OK;
}

static dart_ret_t join_card(assembly_t *assembly, dart_builder_host_t *card) {
  char owner[DART_LOCALITY_HOST_MAX_SIZE] = "";
  dart_card_number(name_of(assembly->builder, card->number), owner);
  /* A card often lacks its host's domain, or has one that the host lacks. */
  const size_t label_length = strcspn(owner, ".");
  DART_TRY(register_name(assembly, owner, label_length, card->number));
  int32_t number = dart_intern_find(&assembly->names, owner, strlen(owner));
  if (number < 0)
    number = dart_intern_find(&assembly->names, owner, label_length);
  card->owner = *dart_intern_value(&assembly->names, number);
  const int32_t key[2] = {card->owner, card->host.card};
  return dart_intern_add(&assembly->cards_present, key, sizeof key, &number);
}

static dart_ret_t join_cards(assembly_t *assembly) {
  const dart_job_builder_t *builder = assembly->builder;
  bool has_cards = false;
  for (int32_t host = 0; host < builder->num_hosts; host++)
    has_cards |= builder->hosts[host].host.card >= 0;
  for (int32_t host = 0; has_cards && host < builder->num_hosts; host++) {
    const char *name = name_of(builder, host);
    if (builder->hosts[host].host.card >= 0)
      continue;
    DART_TRY(register_name(assembly, name, strlen(name), host));
    DART_TRY(register_name(assembly, name, strcspn(name, "."), host));
  }
  for (int32_t host = 0; host < builder->num_hosts; host++)
    if (builder->hosts[host].host.card >= 0)
      DART_TRY(join_card(assembly, &builder->hosts[host]));
  return DART_OK;
}

static dart_ret_t add_card_bindings(dart_job_builder_t *builder, int32_t num_cores,
                                    int32_t *bindings) {
  dart_layout_t *layout = NULL;
  int32_t layout_number = 0;
  DART_TRY(dart_layout_new(&layout));
  dart_ret_t result = dart_layout_add_cores(layout, num_cores, CARD_THREADS);
  if (result == DART_OK)
    result = dart_layout_finish(layout);
  if (result == DART_OK)
    result = dart_job_builder_add_layout(builder, layout, &layout_number);
  dart_layout_release(layout);
  DART_TRY(result);
  return dart_job_builder_add_bindings(builder, layout_number, &(dart_host_bindings_t){0},
                                       bindings);
}

static dart_ret_t add_idle_card(assembly_t *assembly, int32_t owner, dart_card_t card) {
  dart_job_builder_t *builder = assembly->builder;
  const char *host = name_of(builder, owner);
  const int label_length = (int)strcspn(host, ".");
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  snprintf(name, sizeof name, "%.*s-mic%d%s", label_length, host, card.number, host + label_length);
  int32_t size = 0;
  DART_TRY(dart_intern_add(&assembly->card_sizes, &card.num_cores, sizeof card.num_cores, &size));
  int32_t *bindings = dart_intern_value(&assembly->card_sizes, size);
  if (*bindings < 0)
    DART_TRY(add_card_bindings(builder, card.num_cores, bindings));
  DART_TRY(
      dart_job_builder_add_host(builder, &(dart_host_spec_t){.name = name, .bindings = *bindings}));
  dart_builder_host_t *added = &builder->hosts[builder->num_hosts - 1];
  added->host.card = (int16_t)card.number;
  added->host.is_implied = true;
  added->owner = owner;
  return DART_OK;
}

static dart_ret_t add_idle_cards(assembly_t *assembly) {
  const dart_job_builder_t *builder = assembly->builder;
  for (int32_t host = 0; host < builder->num_hosts; host++) {
    const dart_host_t added = builder->hosts[host].host;
    const dart_layout_t *layout = builder->job->host_classes[added.host_class].layout;
    for (int32_t i = 0; added.card < 0 && i < layout->num_cards; i++) {
      const int32_t key[2] = {host, layout->cards[i].number};
      if (dart_intern_find(&assembly->cards_present, key, sizeof key) < 0)
        DART_TRY(add_idle_card(assembly, host, layout->cards[i]));
    }
  }
  return DART_OK;
}

static int compare_hosts(const void *left, const void *right) {
  const dart_builder_host_t *a = left;
  const dart_builder_host_t *b = right;
  if (a->lowest_unit != b->lowest_unit)
    return DART_COMPARE(a->lowest_unit, b->lowest_unit);
  if (a->owner != b->owner)
    return DART_COMPARE(a->owner, b->owner);
  return a->host.card != b->host.card ? DART_COMPARE(a->host.card, b->host.card)
                                      : DART_COMPARE(a->number, b->number);
}

static void order_hosts(dart_builder_host_t *hosts, int32_t count) {
  for (int32_t host = 0; host < count; host++) {
    int32_t *lowest = &hosts[hosts[host].owner].lowest_unit;
    *lowest = DART_MIN(*lowest, hosts[host].lowest_unit);
  }
  for (int32_t host = 0; host < count; host++)
    hosts[host].lowest_unit = hosts[hosts[host].owner].lowest_unit;
  qsort(hosts, (size_t)count, sizeof *hosts, compare_hosts);
}

static dart_ret_t find_machine(assembly_t *assembly, int32_t host, int32_t *machine) {
  const uint64_t boot_id = assembly->builder->hosts[host].boot_id;
  *machine = host;
  if (boot_id == 0)
    return DART_OK;
  char key[DART_LOCALITY_HOST_MAX_SIZE + sizeof boot_id];
  memcpy(key, &boot_id, sizeof boot_id);
  const char *end = stpcpy(key + sizeof boot_id, name_of(assembly->builder, host));
  int32_t number = 0;
  DART_TRY(dart_intern_add(&assembly->machines, key, (size_t)(end - key), &number));
  int32_t *first = dart_intern_value(&assembly->machines, number);
  *machine = *first = *first < 0 ? host : *first;
  return DART_OK;
}

/* A node is named after its main host. If it has only cards, HOST is taken from HOST-micN. */
static int32_t name_node(dart_job_builder_t *builder, int32_t first_host) {
  char owner[DART_LOCALITY_HOST_MAX_SIZE];
  if (dart_card_number(name_of(builder, first_host), owner) < 0)
    return builder->hosts[first_host].host.name;
  const int32_t name = (int32_t)builder->names.size;
  dart_pack_text(&builder->names, owner);
  return name;
}

static dart_ret_t fill_hosts(assembly_t *assembly, dart_job_t *job) {
  dart_job_builder_t *builder = assembly->builder;
  job->num_hosts = builder->num_hosts;
  DART_TRY(DART_ALLOC(job->hosts, job->num_hosts));
  DART_TRY(DART_ALLOC(job->nodes, job->num_hosts + 1));
  for (int32_t host = 0; host < job->num_hosts; host++) {
    if (host == 0 || builder->hosts[host].owner != builder->hosts[host - 1].owner)
      job->nodes[job->num_nodes++] = (dart_node_t){host, name_node(builder, host)};
    DART_TRY(dart_buffer_status(&builder->names));
    job->hosts[host] = builder->hosts[host].host;
    job->hosts[host].node = job->num_nodes - 1;
    DART_TRY(find_machine(assembly, host, &job->hosts[host].machine));
  }
  job->nodes[job->num_nodes].first_host = job->num_hosts;
  job->names = dart_array_copy(builder->names.data, (int64_t)builder->names.size, 1);
  job->memory_mib =
      dart_array_copy(builder->memory_mib, builder->num_memory_sizes, sizeof(int32_t));
  return job->names && job->memory_mib ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t map_units(const dart_job_builder_t *builder, dart_job_t *job) {
  int32_t *units = DART_NEW(int32_t, builder->num_units);
  int32_t *first_binding = units ? dart_job_sum_hosts(job) : NULL;
  if (!first_binding) {
    free(units);
    return DART_ERR_NOMEM;
  }
  for (int32_t host = 0; host < job->num_hosts; host++)
    memcpy(units + first_binding[host], builder->unit_ids + builder->hosts[host].first_unit,
           (size_t)(first_binding[host + 1] - first_binding[host]) * sizeof *units);
  return dart_unit_map_init(&job->map, job->num_hosts, first_binding, units);
}

static dart_ret_t assemble(assembly_t *assembly) {
  dart_job_builder_t *builder = assembly->builder;
  if (builder->num_hosts == 0)
    return DART_FAIL(DART_ERR_INVAL, "the job has no node");
  DART_TRY(check_unit_ids(builder));
  DART_TRY(join_cards(assembly));
  DART_TRY(add_idle_cards(assembly));
  order_hosts(builder->hosts, builder->num_hosts);
  DART_TRY(fill_hosts(assembly, builder->job));
  return map_units(builder, builder->job);
}

dart_ret_t dart_job_builder_finish(dart_job_builder_t *builder, dart_job_t **job) {
  assembly_t assembly = {.builder = builder};
  const dart_ret_t result = assemble(&assembly);
  dart_intern_release(&assembly.names);
  dart_intern_release(&assembly.cards_present);
  dart_intern_release(&assembly.card_sizes);
  dart_intern_release(&assembly.machines);
  DART_TRY(result);
  *job = builder->job;
  builder->job = NULL;
  return DART_OK;
}
