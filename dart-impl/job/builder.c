#include "job/builder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/text.h"
#include "job/draft.h"
#include "job/layout_json.h"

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
  if (!made || dart_job_new(&made->job) != DART_OK) {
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
  free(builder->seatings);
  free(builder->hosts);
  free(builder->unit_ids);
  free(builder->memory_mib);
  free(builder->first_equal_layout);
  free(builder->sorted_seats);
  dart_buffer_release(&builder->names);
  dart_intern_release(&builder->layout_keys);
  dart_intern_release(&builder->seat_keys);
  dart_intern_release(&builder->shape_keys);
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

static dart_ret_t intern_buffer(dart_intern_t *table, const dart_buffer_t *key, int32_t *number) {
  DART_TRY(dart_buffer_status(key));
  return dart_intern_add(table, dart_buffer_text(key), key->size, number);
}

/* Makes room for `count` more sizes, and yields their place. */
static dart_ret_t reserve_memory_sizes(dart_job_builder_t *builder, int32_t count, int32_t *first) {
  *first = builder->num_memory_sizes;
  DART_TRY(
      DART_RESERVE(builder->memory_mib, builder->capacity.memory_mib, (int64_t)*first + count + 1));
  builder->num_memory_sizes += count;
  return DART_OK;
}

dart_ret_t dart_job_builder_add_layout(dart_job_builder_t *builder, dart_layout_t *layout,
                                       int32_t *layout_number) {
  const int32_t known = builder->layout_keys.count;
  if (builder->num_layouts == DART_LIMIT_LAYOUTS)
    return DART_FAIL(DART_ERR_INVAL,
                     "the job is past the limit of %d layouts; hosts that are alike can name one",
                     DART_LIMIT_LAYOUTS);
  DART_TRY(count_distinct_cpus(builder, DART_MAX(layout->os_limit, layout->memory_cpus)));
  DART_TRY(DART_RESERVE(builder->layouts, builder->capacity.layouts, builder->num_layouts + 1));
  DART_TRY(
      DART_RESERVE(builder->first_equal_layout, builder->capacity.first_equal_layout, known + 1));
  dart_draft_layout_t entry = {0};
  DART_TRY(reserve_memory_sizes(builder, layout->num_memories, &entry.typical_memory));
  for (int32_t memory = 0; memory < layout->num_memories; memory++)
    builder->memory_mib[entry.typical_memory + memory] = layout->memories[memory].typical_mib;

  dart_buffer_t key = {0};
  dart_layout_write(layout, false, &key);
  const dart_ret_t result = intern_buffer(&builder->layout_keys, &key, &entry.distinct);
  dart_buffer_release(&key);
  DART_TRY(result);
  if (entry.distinct == known)
    builder->first_equal_layout[known] = builder->num_layouts;
  entry.layout = dart_layout_retain(layout);
  builder->layouts[builder->num_layouts] = entry;
  *layout_number = builder->num_layouts++;
  return DART_OK;
}

typedef struct {
  int32_t key, seat;
} keyed_seat_t;

static int compare_keyed_seats(const void *left, const void *right) {
  const keyed_seat_t *a = left;
  const keyed_seat_t *b = right;
  return a->key != b->key ? DART_COMPARE(a->key, b->key) : DART_COMPARE(a->seat, b->seat);
}

/* Hosts have one shape if they have the same seats in any order, as shuffled ranks make them. */
static dart_ret_t sort_seats(dart_job_builder_t *builder, const dart_seating_t *seating,
                             keyed_seat_t *sorted, dart_buffer_t *scratch) {
  for (int32_t seat = 0; seat < seating->count; seat++) {
    sorted[seat].seat = seat;
    if (seat > 0 && dart_seats_are_equal(&seating->seats[seat], &seating->seats[seat - 1])) {
      sorted[seat].key = sorted[seat - 1].key;
      continue;
    }
    dart_buffer_truncate(scratch, 0);
    dart_seat_pack(&seating->seats[seat], scratch);
    DART_TRY(intern_buffer(&builder->seat_keys, scratch, &sorted[seat].key));
  }
  qsort(sorted, (size_t)seating->count, sizeof *sorted, compare_keyed_seats);
  return DART_OK;
}

static dart_ret_t add_shape(dart_job_builder_t *builder, int32_t distinct_layout,
                            const dart_seating_t *seating, const keyed_seat_t *sorted) {
  dart_job_t *job = builder->job;
  dart_layout_t *layout = builder->layouts[builder->first_equal_layout[distinct_layout]].layout;
  if (job->num_shapes == DART_LIMIT_LAYOUTS)
    return DART_FAIL(DART_ERR_INVAL,
                     "the job is past the limit of %d hosts that differ in their layouts or masks",
                     DART_LIMIT_LAYOUTS);
  DART_TRY(count_distinct_cpus(builder, layout->num_cpus + seating->stored_cpus));
  DART_TRY(DART_RESERVE(job->shapes, builder->capacity.shapes, job->num_shapes + 1));
  DART_TRY(
      DART_RESERVE(builder->sorted_seats, builder->capacity.sorted_seats, job->num_shapes + 1));
  int32_t *seats = DART_ARENA_NEW(&builder->arena, int32_t, seating->count);
  if (!seats)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < seating->count; i++)
    seats[i] = sorted[i].seat;
  builder->sorted_seats[job->num_shapes] = seats;

  dart_shape_t *shape = &job->shapes[job->num_shapes++];
  *shape = (dart_shape_t){.layout = dart_layout_retain(layout)};
  DART_TRY(DART_RESERVE(shape->seating.seats, shape->seating.capacity, seating->count));
  for (int32_t seat = 0; seat < seating->count; seat++)
    if (seat > 0 && dart_seats_are_equal(&seating->seats[seat], &seating->seats[seat - 1]))
      DART_TRY(dart_seating_repeat_last(&shape->seating));
    else
      DART_TRY(dart_seating_add_copy(&shape->seating, &seating->seats[seat]));
  return dart_shape_derive(shape);
}

static dart_ret_t match_seats(dart_job_builder_t *builder, const keyed_seat_t *sorted,
                              int32_t count, dart_draft_seating_t *entry) {
  const int32_t *of_shape = builder->sorted_seats[entry->shape];
  int32_t same = 0;
  while (same < count && sorted[same].seat == of_shape[same])
    same++;
  if (same == count)
    return DART_OK;
  int32_t *seats = DART_ARENA_NEW(&builder->arena, int32_t, count);
  if (!seats)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < count; i++)
    seats[sorted[i].seat] = of_shape[i];
  entry->shape_seats = seats;
  return DART_OK;
}

static dart_ret_t find_shape(dart_job_builder_t *builder, const dart_seating_t *seating,
                             keyed_seat_t *sorted, dart_buffer_t *key,
                             dart_draft_seating_t *entry) {
  const int32_t distinct_layout = builder->layouts[entry->layout].distinct;
  DART_TRY(sort_seats(builder, seating, sorted, key));
  dart_buffer_truncate(key, 0);
  dart_pack_int(key, distinct_layout);
  for (int32_t i = 0; i < seating->count; i++)
    dart_pack_int(key, sorted[i].key);
  DART_TRY(intern_buffer(&builder->shape_keys, key, &entry->shape));
  if (entry->shape == builder->job->num_shapes)
    DART_TRY(add_shape(builder, distinct_layout, seating, sorted));
  return match_seats(builder, sorted, seating->count, entry);
}

dart_ret_t dart_job_builder_add_seating(dart_job_builder_t *builder, int32_t layout_number,
                                        const dart_seating_t *seating, int32_t *seating_number) {
  DART_TRY(DART_RESERVE(builder->seatings, builder->capacity.seatings, builder->num_seatings + 1));
  keyed_seat_t *sorted = DART_NEW(keyed_seat_t, seating->count);
  if (!sorted)
    return DART_ERR_NOMEM;
  dart_draft_seating_t entry = {.layout = layout_number};
  dart_buffer_t key = {0};
  const dart_ret_t result = find_shape(builder, seating, sorted, &key, &entry);
  dart_buffer_release(&key);
  free(sorted);
  DART_TRY(result);
  builder->seatings[builder->num_seatings] = entry;
  *seating_number = builder->num_seatings++;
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

static dart_ret_t store_memory_sizes(dart_job_builder_t *builder, const dart_draft_layout_t *layout,
                                     const int32_t *sizes, int32_t *first) {
  const int32_t count = layout->layout->num_memories;
  const size_t bytes = (size_t)count * sizeof *sizes;
  *first = layout->typical_memory;
  if (!sizes || memcmp(builder->memory_mib + *first, sizes, bytes) == 0)
    return DART_OK;
  DART_TRY(reserve_memory_sizes(builder, count, first));
  memcpy(builder->memory_mib + *first, sizes, bytes);
  return DART_OK;
}

static dart_ret_t check_growth(const dart_job_builder_t *builder, const dart_shape_t *shape) {
  if (builder->num_hosts == DART_LIMIT_HOSTS)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d hosts", DART_LIMIT_HOSTS);
  if (shape->seating.count > DART_LIMIT_UNITS - builder->num_units)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d units", DART_LIMIT_UNITS);
  if (builder->total_cpus + shape->layout->num_cpus > INT32_MAX)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d CPUs", INT32_MAX);
  return DART_OK;
}

dart_ret_t dart_job_builder_add_host(dart_job_builder_t *builder, const dart_host_spec_t *host) {
  const dart_draft_seating_t *seating = &builder->seatings[host->seating];
  const dart_shape_t *shape = &builder->job->shapes[seating->shape];
  const int32_t count = shape->seating.count;
  DART_TRY(check_name(host->name, "host name"));
  DART_TRY(check_growth(builder, shape));
  DART_TRY(DART_RESERVE(builder->hosts, builder->capacity.hosts, builder->num_hosts + 1));
  DART_TRY(DART_RESERVE(builder->unit_ids, builder->capacity.unit_ids,
                        (int64_t)builder->num_units + count + 1));
  char owner[DART_LOCALITY_HOST_MAX_SIZE];
  dart_draft_host_t entry = {.shape = seating->shape,
                             .name = (int32_t)builder->names.size,
                             .first_unit = builder->num_units,
                             .card = dart_card_number(host->name, owner),
                             .boot_id = host->boot_id};
  DART_TRY(store_memory_sizes(builder, &builder->layouts[seating->layout], host->memory_mib,
                              &entry.memory));
  dart_pack_text(&builder->names, host->name);
  DART_TRY(dart_buffer_status(&builder->names));
  DART_TRY(dart_check_all_name_bytes(builder->names.size));

  int32_t *units = builder->unit_ids + builder->num_units;
  for (int32_t seat = 0; seat < count; seat++)
    units[seating->shape_seats ? seating->shape_seats[seat] : seat] =
        host->unit_ids ? host->unit_ids[seat] : builder->num_units + seat;
  builder->num_units += count;
  builder->total_cpus += shape->layout->num_cpus;
  builder->hosts[builder->num_hosts++] = entry;
  return DART_OK;
}
