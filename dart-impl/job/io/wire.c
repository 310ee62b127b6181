#include "job/io/wire.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "job/job.h"
#include "network/network.h"

/* A host's flags say which of its less common fields follow. */
enum {
  HOST_STARTS_NODE = 1,
  HOST_IS_CARD = 2,
  HOST_IS_IMPLIED = 4,
  HOST_SHARES_MACHINE = 8,
  HOST_HAS_OWN_SIZES = 16,
  HOST_ALL_FLAGS = 31
};

static void pack_host_classes(const dart_job_t *job, dart_buffer_t *out) {
  dart_intern_t layouts = {0}; /* the first host class with each */
  dart_pack_int(out, job->num_host_classes);
  for (int32_t number = 0, layout = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    out->failed |= dart_intern_add(&layouts, &host_class->layout, sizeof host_class->layout,
                                   &layout) != DART_OK;
    if (out->failed)
      break;
    int32_t *first = dart_intern_value(&layouts, layout);
    *first = *first < 0 ? number : *first;
    dart_pack_int(out, *first);
    if (*first == number)
      dart_layout_pack(host_class->layout, true, out);
    dart_host_bindings_pack(&host_class->bindings, out);
  }
  dart_intern_release(&layouts);
}

static void pack_host(const dart_job_t *job, int32_t number, dart_buffer_t *out) {
  const dart_host_t *host = &job->hosts[number];
  const dart_layout_t *layout = dart_job_host_class(job, number)->layout;
  const int32_t *sizes = dart_job_memory_mib(job, number);
  const char *name = dart_job_host_name(job, number);
  int flags = (job->nodes[host->node].first_host == number ? HOST_STARTS_NODE : 0) |
              (host->card >= 0 ? HOST_IS_CARD : 0) | (host->is_implied ? HOST_IS_IMPLIED : 0) |
              (host->machine != number ? HOST_SHARES_MACHINE : 0);
  for (int32_t i = 0; i < layout->num_memories; i++)
    flags |= sizes[i] != layout->memories[i].typical_mib ? HOST_HAS_OWN_SIZES : 0;
  dart_pack_int(out, flags);
  dart_pack_int(out, host->host_class);
  dart_name_pack(name, number > 0 ? dart_job_host_name(job, number - 1) : "", out);
  if (flags & HOST_IS_CARD)
    dart_pack_int(out, host->card);
  if (flags & HOST_IS_CARD && flags & HOST_STARTS_NODE)
    dart_name_pack(dart_job_node_name(job, host->node), name, out);
  if (flags & HOST_SHARES_MACHINE)
    dart_pack_int(out, host->machine);
  for (int32_t i = 0; flags & HOST_HAS_OWN_SIZES && i < layout->num_memories; i++)
    dart_pack_int(out, (int64_t)sizes[i] - layout->memories[i].typical_mib);
}

static void pack_hosts(const dart_job_t *job, dart_buffer_t *out) {
  dart_pack_text(out, job->name);
  dart_pack_int(out, job->launched_tasks);
  pack_host_classes(job, out);
  dart_pack_int(out, job->num_hosts);
  for (int32_t host = 0; host < job->num_hosts; host++)
    pack_host(job, host, out);
}

void dart_job_pack(const dart_job_t *job, dart_buffer_t *out) {
  pack_hosts(job, out);
  dart_unit_map_pack(&job->map, out);
  dart_network_pack(job->network, out);
}

dart_ret_t dart_job_hash(const dart_job_t *job, uint64_t *hash) {
  dart_buffer_t bytes = {0};
  pack_hosts(job, &bytes);
  dart_pack_int(&bytes, (int64_t)dart_unit_map_hash(&job->map));
  dart_network_pack(job->network, &bytes);
  const dart_ret_t result = dart_buffer_status(&bytes);
  if (result == DART_OK)
    *hash = dart_hash(bytes.data, bytes.size);
  dart_buffer_release(&bytes);
  return result;
}

typedef struct {
  dart_unpacker_t *in;
  dart_job_t *job;
  char name[DART_LOCALITY_HOST_MAX_SIZE]; /* of the last host */
  dart_buffer_t names;
  int32_t *sizes, *typical_sizes; /* `typical_sizes` indexes `sizes`, by host class */
  int32_t num_sizes, size_capacity, num_units;
} decoder_t;

static dart_ret_t add_sizes(decoder_t *decoder, const dart_layout_t *layout, bool has_own,
                            int32_t *first) {
  *first = decoder->num_sizes;
  DART_TRY(DART_RESERVE(decoder->sizes, decoder->size_capacity,
                        (int64_t)decoder->num_sizes + layout->num_memories));
  for (int32_t i = 0; i < layout->num_memories; i++) {
    const int32_t typical = layout->memories[i].typical_mib;
    decoder->sizes[decoder->num_sizes++] =
        typical +
        (has_own ? dart_unpack_within(decoder->in, -1 - typical, DART_LIMIT_MEMORY_MIB - typical)
                 : 0);
  }
  return DART_OK;
}

static dart_ret_t unpack_host_classes(decoder_t *decoder) {
  dart_job_t *job = decoder->job;
  const int32_t count = dart_unpack_within(decoder->in, 1, DART_LIMIT_DISTINCT_CPUS);
  DART_TRY(DART_ALLOC(job->host_classes, count));
  DART_TRY(DART_ALLOC(decoder->typical_sizes, count));
  for (int32_t number = 0; number < count; number++) {
    dart_host_class_t *host_class = &job->host_classes[job->num_host_classes++];
    const int32_t first = dart_unpack_within(decoder->in, 0, number);
    DART_TRY(dart_unpack_status(decoder->in));
    if (first == number)
      DART_TRY(dart_layout_unpack(decoder->in, &host_class->layout));
    else
      host_class->layout = dart_layout_retain(job->host_classes[first].layout);
    DART_TRY(dart_host_bindings_unpack(decoder->in, &host_class->bindings));
    DART_TRY(dart_host_class_derive(host_class));
    DART_TRY(add_sizes(decoder, host_class->layout, false, &decoder->typical_sizes[number]));
  }
  return DART_OK;
}

static int32_t add_name(decoder_t *decoder, const char *name) {
  const int32_t place = (int32_t)decoder->names.size;
  dart_pack_text(&decoder->names, name);
  return place;
}

static dart_ret_t unpack_host(decoder_t *decoder, int32_t number) {
  dart_unpacker_t *in = decoder->in;
  dart_job_t *job = decoder->job;
  dart_host_t *host = &job->hosts[number];
  const int32_t flags = dart_unpack_within(in, 0, HOST_ALL_FLAGS);
  host->host_class = dart_unpack_within(in, 0, job->num_host_classes - 1);
  decoder->num_units += dart_job_host_class(job, number)->bindings.count;
  in->failed |= decoder->num_units > DART_LIMIT_UNITS;
  dart_name_unpack(in, decoder->name);
  host->name = add_name(decoder, decoder->name);
  host->card = (int16_t)(flags & HOST_IS_CARD ? dart_unpack_within(in, 0, DART_LIMIT_CARDS) : -1);
  host->is_implied = flags & HOST_IS_IMPLIED;
  if (flags & HOST_STARTS_NODE || number == 0) {
    dart_node_t *node = &job->nodes[job->num_nodes++];
    *node = (dart_node_t){number, host->name};
    if (flags & HOST_IS_CARD) {
      char name[DART_LOCALITY_HOST_MAX_SIZE];
      memcpy(name, decoder->name, sizeof name);
      dart_name_unpack(in, name);
      node->name = add_name(decoder, name);
    }
  }
  host->node = job->num_nodes - 1;
  host->machine = flags & HOST_SHARES_MACHINE ? dart_unpack_within(in, 0, number) : number;
  host->memory = decoder->typical_sizes[host->host_class];
  if (flags & HOST_HAS_OWN_SIZES)
    DART_TRY(add_sizes(decoder, dart_job_host_class(job, number)->layout, true, &host->memory));
  return dart_unpack_status(in);
}

static dart_ret_t unpack_hosts(decoder_t *decoder) {
  dart_job_t *job = decoder->job;
  job->num_hosts = dart_unpack_within(decoder->in, 1, DART_LIMIT_HOSTS);
  DART_TRY(DART_ALLOC(job->hosts, job->num_hosts));
  DART_TRY(DART_ALLOC(job->nodes, job->num_hosts + 1));
  for (int32_t host = 0; host < job->num_hosts; host++)
    DART_TRY(unpack_host(decoder, host));
  job->nodes[job->num_nodes].first_host = job->num_hosts;
  DART_TRY(dart_buffer_status(&decoder->names));
  job->names = dart_array_copy(decoder->names.data, (int64_t)decoder->names.size, 1);
  job->memory_mib = dart_array_copy(decoder->sizes, decoder->num_sizes, sizeof(int32_t));
  return job->names && job->memory_mib ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t unpack_job(decoder_t *decoder) {
  dart_job_t *job = decoder->job;
  snprintf(job->name, sizeof job->name, "%s", dart_unpack_text(decoder->in));
  job->launched_tasks = dart_unpack_within(decoder->in, 0, INT32_MAX);
  DART_TRY(unpack_host_classes(decoder));
  DART_TRY(unpack_hosts(decoder));
  int32_t *first_binding = dart_job_sum_hosts(job);
  if (!first_binding)
    return DART_ERR_NOMEM;
  DART_TRY(dart_unit_map_unpack(&job->map, decoder->in, job->num_hosts, first_binding));
  DART_TRY(dart_network_unpack(decoder->in, &job->network));
  return dart_unpack_status(decoder->in);
}

dart_ret_t dart_job_unpack(dart_unpacker_t *in, dart_job_t **job) {
  decoder_t decoder = {.in = in, .job = DART_NEW(dart_job_t, 1)};
  const dart_ret_t result = decoder.job ? unpack_job(&decoder) : DART_ERR_NOMEM;
  if (result == DART_OK)
    *job = decoder.job;
  else
    dart_job_destroy(decoder.job);
  dart_buffer_release(&decoder.names);
  free(decoder.sizes);
  free(decoder.typical_sizes);
  return result;
}
