/* What a builder has collected. builder.c fills it, and assemble.c makes the job from it. */
#ifndef DART_JOB_DRAFT_H
#define DART_JOB_DRAFT_H

#include "base/intern.h"
#include "job/builder.h"
#include "job/job.h"

typedef struct {
  dart_layout_t *layout;  /* retained; as it was given, with its own typical memory sizes */
  int32_t distinct;       /* equal for equal layouts */
  int32_t typical_memory; /* in `memory_mib` */
} dart_draft_layout_t;

typedef struct {
  int32_t layout, shape;
  const int32_t *shape_seats; /* the shape's seat for each one given; NULL if they are the same */
} dart_draft_seating_t;

typedef struct {
  int32_t shape, name, memory;
  int32_t first_unit; /* in `unit_ids`, which has one for each of the shape's seats */
  int16_t card;
  bool is_implied;
  uint64_t boot_id;
} dart_draft_host_t;

struct dart_job_builder {
  dart_job_t *job; /* has the name and the shapes so far */
  dart_draft_layout_t *layouts;
  dart_draft_seating_t *seatings;
  dart_draft_host_t *hosts;
  int32_t *unit_ids, *memory_mib;
  int32_t num_layouts, num_seatings, num_hosts, num_units, num_memory_sizes;
  dart_buffer_t names;

  dart_intern_t layout_keys, seat_keys, shape_keys;
  int32_t *first_equal_layout;  /* for each distinct one */
  const int32_t **sorted_seats; /* of each shape, in the order of its key */
  int64_t distinct_cpus, total_cpus;
  struct {
    int32_t layouts, seatings, hosts, unit_ids, memory_mib, shapes, first_equal_layout,
        sorted_seats;
  } capacity;
  dart_arena_t arena;
};

#endif
