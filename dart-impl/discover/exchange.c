#include "discover/exchange.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/ranges.h"
#include "job/builder.h"
#include "job/io/wire.h"

/*
 * The details of a report are sent only on request. A request is a mask with bit 1 << detail for
 * each. There is one for each leader, up to the last that is asked.
 */
enum {
  MASKS_PER_BYTE = 8 / DART_NUM_DETAILS
};

typedef struct {
  uint64_t hashes[DART_NUM_DETAILS];
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  int32_t num_sizes;
  int32_t sizes[DART_LIMIT_MEMORIES];
} sample_t;

/* 48 bits pack into 7 bytes. */
static uint64_t hash_of(const dart_host_report_t *report, int detail) {
  return dart_hash(report->packed[detail].data, report->packed[detail].size) >> 16;
}

void dart_exchange_sample(const dart_host_report_t *root, dart_buffer_t *sample) {
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_pack_int(sample, (int64_t)hash_of(root, detail));
  dart_pack_text(sample, root->name);
  dart_pack_int(sample, root->layout->num_memories);
  for (int32_t i = 0; i < root->layout->num_memories; i++)
    dart_pack_int(sample, root->layout->memories[i].typical_mib);
}

static dart_ret_t read_sample(const dart_buffer_t *bytes, sample_t *sample) {
  if (!bytes) {
    memset(sample, 0, offsetof(sample_t, sizes));
    return DART_OK;
  }
  dart_unpacker_t in = dart_unpacker_of(bytes->data, bytes->size);
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    sample->hashes[detail] = (uint64_t)dart_unpack_int(&in);
  snprintf(sample->name, sizeof sample->name, "%s", dart_unpack_text(&in));
  sample->num_sizes = dart_unpack_within(&in, 0, DART_LIMIT_MEMORIES);
  for (int32_t i = 0; i < sample->num_sizes; i++)
    sample->sizes[i] = dart_unpack_within(&in, -1, DART_LIMIT_MEMORY_MIB);
  return dart_unpack_status(&in);
}

/* A size is sent as its difference from the sample's, or else from the previous size. */
static int32_t expected_size(const sample_t *sample, int32_t memory, int32_t previous) {
  return memory < sample->num_sizes ? sample->sizes[memory] : previous;
}

dart_ret_t dart_exchange_hardware(const dart_host_report_t *own, const dart_buffer_t *sample,
                                  dart_buffer_t *summary) {
  sample_t root;
  DART_TRY(read_sample(sample, &root));
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_pack_int(summary, (int64_t)(hash_of(own, detail) ^ root.hashes[detail]));
  dart_name_pack(own->name, root.name, summary);
  for (int32_t i = 0, previous = 0; i < own->layout->num_memories; i++) {
    const int32_t size = own->layout->memories[i].typical_mib;
    dart_pack_int(summary, (int64_t)size - expected_size(&root, i, previous));
    previous = size;
  }
  return dart_buffer_status(summary);
}

void dart_exchange_units(uint32_t boot_id, const int32_t *ids, int32_t count,
                         dart_buffer_t *summary) {
  dart_pack_int(summary, boot_id);
  for (int32_t done = 0; done < count;) {
    const dart_range_t range = dart_range_at(ids + done, count - done);
    dart_pack_int(summary, range.first);
    dart_pack_int(summary, range.count);
    if (range.count > 1)
      dart_pack_int(summary, range.stride);
    done += range.count;
  }
}

dart_ret_t dart_exchange_summary(const dart_host_report_t *own, const dart_buffer_t *sample,
                                 dart_buffer_t *summary) {
  DART_TRY(dart_exchange_hardware(own, sample, summary));
  dart_exchange_units(own->boot_id, own->unit_ids, own->bindings.count, summary);
  return dart_buffer_status(summary);
}

dart_ret_t dart_exchange_number(dart_unpacker_t *in, dart_intern_t seen[DART_NUM_DETAILS],
                                int32_t numbers[DART_NUM_DETAILS], int *unseen) {
  *unseen = 0;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++) {
    const int64_t hash = dart_unpack_int(in);
    const int32_t known = seen[detail].count;
    DART_TRY(dart_intern_add(&seen[detail], &hash, sizeof hash, &numbers[detail]));
    *unseen |= (numbers[detail] == known) << detail;
  }
  return dart_unpack_status(in);
}

static void add_request(dart_buffer_t *requests, int32_t leader, int details) {
  const size_t place = (size_t)leader / MASKS_PER_BYTE;
  while (requests->size <= place && !requests->failed)
    dart_buffer_append(requests, "", 1);
  if (!requests->failed)
    ((uint8_t *)requests->data)[place] |=
        (uint8_t)(details << leader % MASKS_PER_BYTE * DART_NUM_DETAILS);
}

dart_ret_t dart_exchange_requests(dart_messages_t summaries, dart_buffer_t *requests) {
  dart_intern_t seen[DART_NUM_DETAILS] = {0};
  dart_ret_t result = DART_OK;
  for (int32_t leader = 0; leader < summaries.count && result == DART_OK; leader++) {
    dart_unpacker_t in = dart_message_of(summaries, leader);
    int32_t numbers[DART_NUM_DETAILS];
    int unseen = 0;
    result = dart_exchange_number(&in, seen, numbers, &unseen);
    if (unseen != 0)
      add_request(requests, leader, unseen);
  }
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_intern_release(&seen[detail]);
  return result == DART_OK ? dart_buffer_status(requests) : result;
}

dart_ret_t dart_exchange_details(const dart_host_report_t *own, int32_t leader,
                                 const dart_buffer_t *requests, dart_buffer_t *details) {
  const size_t place = (size_t)leader / MASKS_PER_BYTE;
  const int masks = place < requests->size ? (uint8_t)requests->data[place] : 0;
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    if (masks >> (leader % MASKS_PER_BYTE * DART_NUM_DETAILS + detail) & 1)
      dart_buffer_append(details, own->packed[detail].data, own->packed[detail].size);
  return dart_buffer_status(details);
}

/* Entry n holds the nth distinct layout, set of bindings, and pair of both. */
typedef struct {
  int32_t layout, num_memories; /* `layout` and `pair` are the builder's numbers */
  dart_unpacker_t bindings;
  int32_t pair, num_units;
} known_t;

typedef struct {
  sample_t sample;
  dart_job_builder_t *builder;
  dart_intern_t seen[DART_NUM_DETAILS], pair_keys;
  int32_t sizes[DART_LIMIT_MEMORIES];
  int32_t unit_ids[DART_LIMIT_HOST_UNITS];
  known_t known[]; /* one for each host, at most */
} collector_t;

static void read_sizes(collector_t *collector, dart_unpacker_t *in, int32_t count) {
  for (int32_t i = 0; i < count; i++) {
    const int32_t expected =
        expected_size(&collector->sample, i, i > 0 ? collector->sizes[i - 1] : 0);
    collector->sizes[i] =
        expected + dart_unpack_within(in, -1 - expected, DART_LIMIT_MEMORY_MIB - expected);
  }
}

/* A layout's typical memory sizes are those of its first host, which come next in `summary`. */
static dart_ret_t add_layout(collector_t *collector, dart_unpacker_t *details,
                             dart_unpacker_t summary, known_t *known) {
  dart_layout_t *layout = NULL;
  DART_TRY(dart_layout_unpack(details, &layout));
  known->num_memories = layout->num_memories;
  read_sizes(collector, &summary, layout->num_memories);
  for (int32_t i = 0; i < layout->num_memories; i++)
    layout->memories[i].typical_mib = collector->sizes[i];
  const dart_ret_t result = dart_job_builder_add_layout(collector->builder, layout, &known->layout);
  dart_layout_release(layout);
  return result;
}

static dart_ret_t add_pair(dart_job_builder_t *builder, int32_t layout, dart_unpacker_t in,
                           known_t *known) {
  dart_host_bindings_t bindings = {0};
  dart_ret_t result = dart_host_bindings_unpack(&in, &bindings);
  known->num_units = bindings.count;
  if (result == DART_OK)
    result = dart_job_builder_add_bindings(builder, layout, &bindings, &known->pair);
  dart_host_bindings_release(&bindings);
  return result;
}

static void read_unit_ids(dart_unpacker_t *in, int32_t count, int32_t *ids) {
  for (int32_t done = 0; done < count;) {
    const int32_t first = dart_unpack_within(in, 0, DART_LIMIT_UNITS);
    const int32_t length = dart_unpack_within(in, 1, count - done);
    const int32_t stride =
        length > 1 ? dart_unpack_within(in, 1, DART_LIMIT_UNITS / (length - 1)) : 1;
    for (int32_t i = 0; i < length; i++)
      ids[done++] = first + i * stride;
  }
}

static dart_ret_t add_host(collector_t *collector, dart_unpacker_t summary,
                           dart_unpacker_t details) {
  int32_t numbers[DART_NUM_DETAILS];
  int unseen = 0;
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  DART_TRY(dart_exchange_number(&summary, collector->seen, numbers, &unseen));
  memcpy(name, collector->sample.name, sizeof name);
  dart_name_unpack(&summary, name);
  known_t *layout = &collector->known[numbers[DART_DETAIL_LAYOUT]];
  dart_unpacker_t *bindings = &collector->known[numbers[DART_DETAIL_BINDINGS]].bindings;
  if (unseen & 1 << DART_DETAIL_LAYOUT)
    DART_TRY(add_layout(collector, &details, summary, layout));
  if (unseen & 1 << DART_DETAIL_BINDINGS)
    *bindings = details;
  const int32_t num_pairs = collector->pair_keys.count;
  int32_t number = 0;
  DART_TRY(dart_intern_add(&collector->pair_keys, numbers, sizeof numbers, &number));
  known_t *known = &collector->known[number];
  if (number == num_pairs)
    DART_TRY(add_pair(collector->builder, layout->layout, *bindings, known));
  read_sizes(collector, &summary, layout->num_memories);
  const uint64_t boot_id = (uint64_t)dart_unpack_int(&summary);
  read_unit_ids(&summary, known->num_units, collector->unit_ids);
  DART_TRY(dart_unpack_status(&summary));
  return dart_job_builder_add_host(
      collector->builder,
      &(dart_host_spec_t){name, known->pair, collector->unit_ids, collector->sizes, boot_id});
}

dart_ret_t dart_exchange_job(const dart_buffer_t *sample, dart_messages_t summaries,
                             dart_messages_t details, dart_job_t **job) {
  collector_t *collector =
      dart_array_new(1, sizeof *collector + (size_t)summaries.count * sizeof(known_t));
  if (!collector)
    return DART_ERR_NOMEM;
  dart_ret_t result = read_sample(sample, &collector->sample);
  if (result == DART_OK)
    result = dart_job_builder_new(NULL, &collector->builder);
  for (int32_t leader = 0; leader < summaries.count && result == DART_OK; leader++)
    result =
        add_host(collector, dart_message_of(summaries, leader), dart_message_of(details, leader));
  if (result == DART_OK)
    result = dart_job_builder_finish(collector->builder, job);
  dart_job_builder_destroy(collector->builder);
  for (int detail = 0; detail < DART_NUM_DETAILS; detail++)
    dart_intern_release(&collector->seen[detail]);
  dart_intern_release(&collector->pair_keys);
  free(collector);
  return result;
}
