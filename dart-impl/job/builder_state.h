/* What a builder has collected. builder.c fills it, and assemble.c makes the job from it. */
#ifndef DART_JOB_BUILDER_STATE_H
#define DART_JOB_BUILDER_STATE_H

#include "base/array.h"
#include "job/builder.h"
#include "job/job.h"

typedef struct {
  dart_layout_t *layout;  /* retained; as it was given, with its own typical memory sizes */
  int32_t first_equal;    /* the number of the first layout that is equal to it */
  int32_t typical_memory; /* in `memory_mib` */
} dart_builder_layout_t;

typedef struct {
  int32_t layout, host_class;
  const int32_t *index_in_class; /* of each given binding; NULL if in the same order */
  const dart_keyed_t *sorted;    /* only in the first set of each host class */
} dart_builder_bindings_t;

typedef struct {
  dart_host_t host;   /* without its node and machine */
  int32_t first_unit; /* in `unit_ids`, which has one for each of the host class's bindings */
  uint64_t boot_id;

  /* The sort keys. */
  int32_t lowest_unit; /* its own at first, then its node's */
  int32_t owner;       /* the number of its node's main host, or else of its first card */
  int32_t number;      /* in the order of adding */
} dart_builder_host_t;

struct dart_job_builder {
  dart_job_t *job; /* has the name and the host classes so far */
  dart_builder_layout_t *layouts;
  dart_builder_bindings_t *binding_sets;
  dart_builder_host_t *hosts;
  int32_t *unit_ids, *memory_mib;
  int32_t num_layouts, num_binding_sets, num_hosts, num_units, num_memory_sizes;
  dart_buffer_t names;

  /* The value of a layout's or a host class's key is the first layout or binding set with it. */
  dart_intern_t layout_keys, binding_keys, host_class_keys;
  dart_buffer_t key;    /* scratch */
  dart_keyed_t *sorted; /* scratch */
  int64_t distinct_cpus, total_cpus;
  struct {
    int32_t layouts, binding_sets, hosts, unit_ids, memory_mib, host_classes, sorted;
  } capacity;
  dart_arena_t arena;
};

#endif
