/* A layout's wire format. Every unit reads it at start-up, where JSON would be ten times slower. */
#include "job/io/wire.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/pack.h"

/* The fields of a core that refer to its caches, kind and package. Each is sent as a series. */
enum {
  OWNER_KIND = DART_LOCALITY_MAX_CACHE_LEVELS, /* the caches come first */
  OWNER_PACKAGE,
  NUM_OWNERS
};

static int32_t *owner_of(dart_core_t *core, int owner) {
  return owner == OWNER_KIND      ? &core->kind
         : owner == OWNER_PACKAGE ? &core->package
                                  : &core->caches[owner];
}

static void pack_cores(const dart_layout_t *layout, int32_t *series, dart_buffer_t *out) {
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++)
    series[cpu] = layout->cpus[cpu].os_index;
  dart_series_pack(series, layout->num_cpus, out);
  for (int32_t core = 0; core < layout->num_cores; core++)
    series[core] = layout->cores[core].num_cpus;
  dart_series_pack(series, layout->num_cores, out);
  for (int owner = 0; owner < NUM_OWNERS; owner++) {
    for (int32_t core = 0; core < layout->num_cores; core++)
      series[core] = *owner_of(&layout->cores[core], owner);
    dart_series_pack(series, layout->num_cores, out);
  }
}

static void pack_caches(const dart_layout_t *layout, dart_buffer_t *out) {
  for (int32_t first = 0, count = 0; first < layout->num_caches; first += count) {
    count = dart_layout_count_like_caches(layout, first);
    dart_pack_int(out, count);
    dart_pack_int(out, layout->caches[first].level);
    dart_pack_int(out, layout->caches[first].bytes);
    dart_pack_int(out, layout->caches[first].line_bytes);
  }
}

static void pack_memory(const dart_numa_t *memory, bool with_size, dart_buffer_t *out) {
  dart_pack_int(out, memory->os_index);
  dart_pack_int(out, memory->kind);
  dart_pack_int(out, memory->mbps);
  dart_pack_int(out, with_size ? memory->typical_mib : -1);
  dart_cpulist_pack(memory->cpus, out);
}

static void pack_device(const dart_layout_device_t *device, dart_buffer_t *out) {
  dart_pack_int(out, device->kind);
  dart_pack_int(out, device->vendor);
  dart_pack_int(out, device->index);
  dart_pack_int(out, device->part);
  dart_pack_int(out, device->num_bridges);
  for (int32_t i = 0; i < device->num_bridges; i++)
    dart_pack_int(out, device->bridges[i]);
  dart_pack_int(out, device->is_usable);
  dart_pack_int(out, device->package);
  dart_pack_text(out, device->pci);
  dart_pack_text(out, device->name);
  dart_cpulist_pack(device->cpus, out);
}

void dart_layout_pack(const dart_layout_t *layout, bool with_sizes, dart_buffer_t *out) {
  dart_pack_int(out, layout->num_cpus);
  dart_pack_int(out, layout->num_cores);
  dart_pack_int(out, layout->num_packages);
  dart_pack_int(out, layout->num_kinds);
  dart_pack_int(out, layout->num_caches);
  for (int32_t i = 0; i < layout->num_kinds; i++) {
    dart_pack_text(out, layout->kinds[i].core_type);
    dart_pack_int(out, layout->kinds[i].base_mhz);
    dart_pack_int(out, layout->kinds[i].top_mhz);
    dart_pack_int(out, layout->kinds[i].source);
    dart_pack_int(out, layout->kinds[i].capacity);
  }
  pack_caches(layout, out);
  int32_t *series = DART_NEW(int32_t, layout->num_cpus);
  if (series)
    pack_cores(layout, series, out);
  out->failed |= !series;
  free(series);
  dart_pack_int(out, layout->num_memories);
  for (int32_t i = 0; i < layout->num_memories; i++)
    pack_memory(&layout->memories[i], with_sizes, out);
  dart_pack_int(out, layout->num_cards);
  for (int32_t i = 0; i < layout->num_cards; i++) {
    dart_pack_int(out, layout->cards[i].number);
    dart_pack_int(out, layout->cards[i].num_cores);
  }
  dart_pack_int(out, layout->num_devices);
  for (int32_t i = 0; i < layout->num_devices; i++)
    pack_device(&layout->devices[i], out);
}

typedef struct {
  dart_unpacker_t *in;
  dart_layout_t *layout;
  int32_t num_cpus, num_cores;
  int32_t *series; /* room for two series */
  dart_cpuset_t cpus;
} decoder_t;

static dart_ret_t unpack_kinds(dart_unpacker_t *in, dart_layout_t *layout) {
  DART_TRY(DART_RESERVE(layout->kinds, layout->capacity.kinds, layout->num_kinds));
  for (int32_t i = 0; i < layout->num_kinds; i++) {
    dart_kind_t *kind = &layout->kinds[i];
    kind->core_type = dart_arena_copy_text(&layout->arena, dart_unpack_text(in));
    if (!kind->core_type)
      return DART_ERR_NOMEM;
    kind->base_mhz = dart_unpack_within(in, -1, DART_LIMIT_MHZ);
    kind->top_mhz = dart_unpack_within(in, -1, DART_LIMIT_MHZ);
    kind->source = (dart_mhz_source_t)dart_unpack_within(in, 0, DART_MHZ_NUM_SOURCES - 1);
    kind->capacity = dart_unpack_within(in, 0, INT32_MAX);
  }
  return DART_OK;
}

static dart_ret_t unpack_caches(dart_unpacker_t *in, dart_layout_t *layout) {
  DART_TRY(DART_RESERVE(layout->caches, layout->capacity.caches, layout->num_caches));
  for (int32_t done = 0; done < layout->num_caches;) {
    const int32_t end = done + dart_unpack_within(in, 1, layout->num_caches - done);
    dart_cache_t cache = {.level = dart_unpack_within(in, 1, DART_LOCALITY_MAX_CACHE_LEVELS)};
    cache.bytes = dart_unpack_int(in);
    cache.line_bytes = dart_unpack_within(in, -1, INT32_MAX);
    while (done < end) {
      cache.index = layout->caches_at_level[cache.level - 1]++;
      layout->caches[done++] = cache;
    }
  }
  return DART_OK;
}

static dart_ret_t unpack_cores(decoder_t *decoder) {
  dart_layout_t *layout = decoder->layout;
  int32_t *cpus = decoder->series;
  int32_t *sizes = cpus + decoder->num_cpus;
  dart_series_unpack(decoder->in, 0, DART_LIMIT_CPUS - 1, cpus, decoder->num_cpus);
  dart_series_unpack(decoder->in, 1, decoder->num_cpus, sizes, decoder->num_cores);
  DART_TRY(DART_RESERVE(layout->cpus, layout->capacity.cpus, decoder->num_cpus));
  DART_TRY(DART_RESERVE(layout->cores, layout->capacity.cores, decoder->num_cores));
  for (int32_t core = 0, first = 0; core < decoder->num_cores; first += sizes[core++]) {
    decoder->in->failed |= sizes[core] > decoder->num_cpus - first;
    DART_TRY(dart_unpack_status(decoder->in));
    dart_cpuset_clear(&decoder->cpus);
    dart_cpulist_add_to((dart_cpulist_t){.at = cpus + first, .count = sizes[core]}, &decoder->cpus);
    DART_TRY(dart_layout_add_core(layout, &decoder->cpus));
  }
  return DART_OK;
}

static void unpack_owners(const decoder_t *decoder) {
  dart_layout_t *layout = decoder->layout;
  for (int owner = 0; owner < NUM_OWNERS; owner++) {
    const int32_t count = owner == OWNER_KIND      ? layout->num_kinds
                          : owner == OWNER_PACKAGE ? layout->num_packages
                                                   : layout->num_caches;
    dart_series_unpack(decoder->in, -1, count - 1, decoder->series, layout->num_cores);
    for (int32_t core = 0; core < layout->num_cores; core++)
      *owner_of(&layout->cores[core], owner) = decoder->series[core];
  }
}

static dart_ret_t unpack_memory(decoder_t *decoder) {
  dart_unpacker_t *in = decoder->in;
  dart_numa_t memory = {.os_index = dart_unpack_within(in, -1, INT32_MAX)};
  memory.kind = (dart_memory_kind_t)dart_unpack_within(in, 0, DART_NUM_MEMORY_KINDS - 1);
  memory.mbps = dart_unpack_within(in, -1, INT32_MAX);
  memory.typical_mib = dart_unpack_within(in, -1, DART_LIMIT_MEMORY_MIB);
  dart_cpuset_unpack(in, &decoder->cpus);
  DART_TRY(dart_unpack_status(in));
  return dart_layout_add_memory(decoder->layout, &decoder->cpus, memory);
}

static dart_ret_t unpack_card(decoder_t *decoder) {
  dart_card_t card = {.number = dart_unpack_within(decoder->in, 0, DART_LIMIT_CARDS - 1)};
  card.num_cores = dart_unpack_within(decoder->in, 1, DART_LIMIT_CPUS / 4);
  DART_TRY(dart_unpack_status(decoder->in));
  return dart_layout_add_card(decoder->layout, card);
}

static dart_ret_t unpack_device(decoder_t *decoder) {
  dart_unpacker_t *in = decoder->in;
  dart_layout_device_t device = {0};
  device.kind = (dart_device_kind_t)dart_unpack_within(in, 0, DART_NUM_DEVICE_KINDS - 1);
  device.vendor = (dart_vendor_t)dart_unpack_within(in, 0, DART_NUM_VENDORS - 1);
  device.index = dart_unpack_within(in, -1, DART_LIMIT_DEVICE_INDEX);
  device.part = dart_unpack_within(in, -1, DART_LIMIT_DEVICES - 1);
  device.num_bridges = dart_unpack_within(in, 0, DART_MOST_BRIDGES);
  for (int32_t i = 0; i < device.num_bridges; i++)
    device.bridges[i] = dart_unpack_within(in, 0, INT32_MAX);
  device.is_usable = dart_unpack_within(in, 0, 1);
  device.package = dart_unpack_within(in, -1, decoder->layout->num_packages - 1);
  snprintf(device.pci, sizeof device.pci, "%s", dart_unpack_text(in));
  snprintf(device.name, sizeof device.name, "%s", dart_unpack_text(in));
  dart_cpuset_unpack(in, &decoder->cpus);
  in->failed |= !dart_device_kind_names[device.kind];
  DART_TRY(dart_unpack_status(in));
  return dart_layout_add_device(decoder->layout, &decoder->cpus, device);
}

static dart_ret_t unpack_each(decoder_t *decoder, dart_ret_t (*unpack)(decoder_t *decoder)) {
  for (int32_t left = dart_unpack_within(decoder->in, 0, INT32_MAX); left > 0; left--)
    DART_TRY(unpack(decoder));
  return dart_unpack_status(decoder->in);
}

static dart_ret_t unpack_layout(decoder_t *decoder) {
  dart_unpacker_t *in = decoder->in;
  dart_layout_t *layout = decoder->layout;
  decoder->num_cpus = dart_unpack_within(in, 1, DART_LIMIT_CPUS);
  decoder->num_cores = dart_unpack_within(in, 1, decoder->num_cpus);
  layout->num_packages = dart_unpack_within(in, 0, decoder->num_cores);
  layout->num_kinds = dart_unpack_within(in, 1, decoder->num_cores);
  layout->num_caches =
      dart_unpack_within(in, 0, DART_LOCALITY_MAX_CACHE_LEVELS * decoder->num_cores);
  DART_TRY(DART_ALLOC(decoder->series, decoder->num_cpus + decoder->num_cores));
  DART_TRY(unpack_kinds(in, layout));
  DART_TRY(unpack_caches(in, layout));
  DART_TRY(unpack_cores(decoder));
  unpack_owners(decoder);
  DART_TRY(unpack_each(decoder, unpack_memory));
  DART_TRY(unpack_each(decoder, unpack_card));
  DART_TRY(unpack_each(decoder, unpack_device));
  return dart_layout_finish(layout);
}

dart_ret_t dart_layout_unpack(dart_unpacker_t *in, dart_layout_t **layout) {
  decoder_t decoder = {.in = in};
  DART_TRY(dart_layout_new(&decoder.layout));
  const dart_ret_t result = unpack_layout(&decoder);
  if (result == DART_OK)
    *layout = decoder.layout;
  else
    dart_layout_release(decoder.layout);
  free(decoder.series);
  return result;
}
