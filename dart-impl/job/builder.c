#include "job/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/text.h"
#include "job/builder_state.h"
#include "job/io/wire.h"

static dart_ret_t check_name(const char *name, const char *what) {
  if (strlen(name) > DART_LIMIT_HOST_NAME_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "the %s '%.40s...' is past the limit of %d bytes", what, name,
                     DART_LIMIT_HOST_NAME_BYTES);
  return DART_OK;
}

dart_ret_t dart_job_builder_new(const char *name, dart_job_builder_t **builder) {
  *builder = NULL;
  DART_TRY(check_name(name ? name : "", "job name"));
  dart_job_builder_t *made = DART_NEW(dart_job_builder_t, 1);
  if (!made || !(made->job = DART_NEW(dart_job_t, 1))) {
    free(made);
    return DART_ERR_NOMEM;
  }
  snprintf(made->job->name, sizeof made->job->name, "%s", name ? name : "");
  *builder = made;
  return DART_OK;
}

void dart_job_builder_destroy(dart_job_builder_t *builder) {
  if (!builder)
    return;
  dart_job_destroy(builder->job);
  for (int32_t layout = 0; layout < builder->num_layouts; layout++)
    dart_layout_release(builder->layouts[layout].layout);
  free(builder->layouts);
  free(builder->binding_sets);
  free(builder->hosts);
  free(builder->unit_ids);
  free(builder->memory_mib);
  free(builder->sorted);
  dart_buffer_release(&builder->key);
  dart_buffer_release(&builder->names);
  dart_intern_release(&builder->layout_keys);
  dart_intern_release(&builder->binding_keys);
  dart_intern_release(&builder->host_class_keys);
  dart_arena_release(&builder->arena);
  free(builder);
}

static dart_ret_t count_distinct_cpus(dart_job_builder_t *builder, int32_t count) {
  builder->distinct_cpus += count;
  if (builder->distinct_cpus > DART_LIMIT_DISTINCT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "the distinct layouts and masks are past the limit of %d CPUs",
                     DART_LIMIT_DISTINCT_CPUS);
  return DART_OK;
}

/* Adds the builder's scratch key to one of its tables, and empties it. */
static dart_ret_t add_key(dart_job_builder_t *builder, dart_intern_t *table, int32_t *number) {
  DART_TRY(dart_buffer_status(&builder->key));
  DART_TRY(dart_intern_add(table, builder->key.data, builder->key.size, number));
  dart_buffer_truncate(&builder->key, 0);
  return DART_OK;
}

/* Reserves `count` more sizes, and returns the index of the first. */
static dart_ret_t reserve_memory_sizes(dart_job_builder_t *builder, int32_t count, int32_t *first) {
  *first = builder->num_memory_sizes;
  DART_TRY(
      DART_RESERVE(builder->memory_mib, builder->capacity.memory_mib, (int64_t)*first + count + 1));
  builder->num_memory_sizes += count;
  return DART_OK;
}

dart_ret_t dart_job_builder_add_layout(dart_job_builder_t *builder, dart_layout_t *layout,
                                       int32_t *layout_number) {
  if (builder->num_layouts == DART_LIMIT_LAYOUTS)
    return DART_FAIL(DART_ERR_INVAL,
                     "the job is past the limit of %d layouts; hosts that are alike can name one",
                     DART_LIMIT_LAYOUTS);
  DART_TRY(count_distinct_cpus(builder, DART_MAX(layout->os_limit, layout->memory_cpus)));
  DART_TRY(DART_RESERVE(builder->layouts, builder->capacity.layouts, builder->num_layouts + 1));
  dart_builder_layout_t entry = {0};
  DART_TRY(reserve_memory_sizes(builder, layout->num_memories, &entry.typical_memory));
  for (int32_t memory = 0; memory < layout->num_memories; memory++)
    builder->memory_mib[entry.typical_memory + memory] = layout->memories[memory].typical_mib;

  int32_t key = 0;
  dart_layout_pack(layout, false, &builder->key);
  DART_TRY(add_key(builder, &builder->layout_keys, &key));
  int32_t *first_equal = dart_intern_value(&builder->layout_keys, key);
  entry.first_equal = *first_equal = *first_equal < 0 ? builder->num_layouts : *first_equal;
  entry.layout = dart_layout_retain(layout);
  builder->layouts[builder->num_layouts] = entry;
  *layout_number = builder->num_layouts++;
  return DART_OK;
}

/* Sorts the bindings, so that hosts with the same ones in another order share a host class. */
static dart_ret_t sort_bindings(dart_job_builder_t *builder, const dart_host_bindings_t *bindings) {
  DART_TRY(DART_RESERVE(builder->sorted, builder->capacity.sorted, bindings->count));
  for (int32_t index = 0, key = 0; index < bindings->count; index++) {
    if (index == 0 || !dart_bindings_are_equal(&bindings->at[index], &bindings->at[index - 1])) {
      dart_binding_pack(&bindings->at[index], &builder->key);
      DART_TRY(add_key(builder, &builder->binding_keys, &key));
    }
    builder->sorted[index] = (dart_keyed_t){key, index};
  }
  dart_keyed_sort(builder->sorted, bindings->count);
  return DART_OK;
}

static dart_ret_t add_host_class(dart_job_builder_t *builder, dart_layout_t *layout,
                                 const dart_host_bindings_t *bindings) {
  dart_job_t *job = builder->job;
  if (job->num_host_classes == DART_LIMIT_LAYOUTS)
    return DART_FAIL(DART_ERR_INVAL,
                     "the job is past the limit of %d hosts that differ in their layouts or masks",
                     DART_LIMIT_LAYOUTS);
  DART_TRY(count_distinct_cpus(builder, layout->num_cpus + bindings->stored_cpus));
  DART_TRY(
      DART_RESERVE(job->host_classes, builder->capacity.host_classes, job->num_host_classes + 1));
  dart_host_class_t *host_class = &job->host_classes[job->num_host_classes++];
  *host_class = (dart_host_class_t){.layout = dart_layout_retain(layout)};
  DART_TRY(dart_host_bindings_copy(&host_class->bindings, bindings));
  return dart_host_class_derive(host_class);
}

/* Matches the bindings last sorted to those of their host class. */
static dart_ret_t match_bindings(dart_job_builder_t *builder, const dart_keyed_t *of_class,
                                 int32_t count, dart_builder_bindings_t *entry) {
  if (count == 0 || memcmp(builder->sorted, of_class, (size_t)count * sizeof *of_class) == 0)
    return DART_OK;
  int32_t *indices = DART_ARENA_NEW(&builder->arena, int32_t, count);
  for (int32_t i = 0; indices && i < count; i++)
    indices[builder->sorted[i].index] = of_class[i].index;
  entry->index_in_class = indices;
  return indices ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_job_builder_add_bindings(dart_job_builder_t *builder, int32_t layout_number,
                                         const dart_host_bindings_t *bindings,
                                         int32_t *bindings_number) {
  DART_TRY(DART_RESERVE(builder->binding_sets, builder->capacity.binding_sets,
                        builder->num_binding_sets + 1));
  dart_builder_bindings_t *entry = &builder->binding_sets[builder->num_binding_sets];
  *entry = (dart_builder_bindings_t){.layout = layout_number};
  const int32_t layout = builder->layouts[layout_number].first_equal;
  DART_TRY(sort_bindings(builder, bindings));
  dart_pack_int(&builder->key, layout);
  for (int32_t i = 0; i < bindings->count; i++)
    dart_pack_int(&builder->key, builder->sorted[i].key);
  DART_TRY(add_key(builder, &builder->host_class_keys, &entry->host_class));
  int32_t *first = dart_intern_value(&builder->host_class_keys, entry->host_class);
  if (*first < 0) {
    DART_TRY(add_host_class(builder, builder->layouts[layout].layout, bindings));
    entry->sorted =
        dart_arena_copy(&builder->arena, builder->sorted, bindings->count, sizeof(dart_keyed_t));
    if (!entry->sorted)
      return DART_ERR_NOMEM;
    *first = builder->num_binding_sets;
  }
  DART_TRY(match_bindings(builder, builder->binding_sets[*first].sorted, bindings->count, entry));
  *bindings_number = builder->num_binding_sets++;
  return DART_OK;
}

int16_t dart_card_number(const char *name, char host[DART_LOCALITY_HOST_MAX_SIZE]) {
  static const char mark[] = "-mic";
  const char *domain = name + strcspn(name, ".");
  const char *digits = domain;
  while (digits > name && dart_is_digit(digits[-1]))
    digits--;
  const int length = (int)(digits - name) - (int)strlen(mark);
  int64_t number = 0;
  if (length < 1 || strncmp(name + length, mark, strlen(mark)) != 0 ||
      !dart_scan_digits(&digits, &number) || number >= DART_LIMIT_CARDS)
    return -1;
  snprintf(host, DART_LOCALITY_HOST_MAX_SIZE, "%.*s%s", length, name, domain);
  return (int16_t)number;
}

static dart_ret_t store_memory_sizes(dart_job_builder_t *builder,
                                     const dart_builder_layout_t *layout, const int32_t *sizes,
                                     int32_t *first) {
  const int32_t count = layout->layout->num_memories;
  const size_t bytes = (size_t)count * sizeof *sizes;
  *first = layout->typical_memory;
  if (!sizes || memcmp(builder->memory_mib + *first, sizes, bytes) == 0)
    return DART_OK;
  DART_TRY(reserve_memory_sizes(builder, count, first));
  memcpy(builder->memory_mib + *first, sizes, bytes);
  return DART_OK;
}

static dart_ret_t check_growth(const dart_job_builder_t *builder,
                               const dart_host_class_t *host_class) {
  if (builder->num_hosts == DART_LIMIT_HOSTS)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d hosts", DART_LIMIT_HOSTS);
  if (host_class->bindings.count > DART_LIMIT_UNITS - builder->num_units)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d units", DART_LIMIT_UNITS);
  if (builder->total_cpus + host_class->layout->num_cpus > INT32_MAX)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d CPUs", INT32_MAX);
  return DART_OK;
}

dart_ret_t dart_job_builder_add_host(dart_job_builder_t *builder, const dart_host_spec_t *host) {
  const dart_builder_bindings_t *bindings = &builder->binding_sets[host->bindings];
  const dart_host_class_t *host_class = &builder->job->host_classes[bindings->host_class];
  const int32_t count = host_class->bindings.count;
  DART_TRY(check_name(host->name, "host name"));
  DART_TRY(check_growth(builder, host_class));
  DART_TRY(DART_RESERVE(builder->hosts, builder->capacity.hosts, builder->num_hosts + 1));
  DART_TRY(DART_RESERVE(builder->unit_ids, builder->capacity.unit_ids,
                        (int64_t)builder->num_units + count + 1));
  char owner[DART_LOCALITY_HOST_MAX_SIZE];
  dart_builder_host_t entry = {.host = {.host_class = bindings->host_class,
                                        .name = (int32_t)builder->names.size,
                                        .card = dart_card_number(host->name, owner)},
                               .first_unit = builder->num_units,
                               .boot_id = host->boot_id,
                               .lowest_unit = INT32_MAX,
                               .owner = builder->num_hosts,
                               .number = builder->num_hosts};
  DART_TRY(store_memory_sizes(builder, &builder->layouts[bindings->layout], host->memory_mib,
                              &entry.host.memory));
  dart_pack_text(&builder->names, host->name);
  DART_TRY(dart_buffer_status(&builder->names));
  DART_TRY(dart_check_all_name_bytes(builder->names.size));

  int32_t *units = builder->unit_ids + builder->num_units;
  for (int32_t index = 0; index < count; index++) {
    const int32_t unit = host->unit_ids ? host->unit_ids[index] : builder->num_units + index;
    units[bindings->index_in_class ? bindings->index_in_class[index] : index] = unit;
    entry.lowest_unit = DART_MIN(entry.lowest_unit, unit);
  }
  builder->num_units += count;
  builder->total_cpus += host_class->layout->num_cpus;
  builder->hosts[builder->num_hosts++] = entry;
  return DART_OK;
}
