/* Where the units of one host sit. A seat is all that the job knows of a unit, but for its id. */
#ifndef DART_JOB_SEATING_H
#define DART_JOB_SEATING_H

#include "job/cpulist.h"

/* 0 stands for none in each. */
typedef struct {
  double quota;        /* its even part of a cgroup's CPU quota, in CPUs */
  int32_t mhz;         /* DART_CPU_MHZ */
  int32_t max_threads; /* DART_MAX_UNIT_THREADS */
  int32_t omp_threads; /* OMP_NUM_THREADS */
} dart_seat_settings_t;

typedef struct {
  dart_cpulist_t mask;   /* the CPUs that it may run on */
  dart_cpulist_t cpuset; /* those that it could be bound to; empty for all of the host's */
  dart_seat_settings_t settings;
} dart_seat_t;

/* Start it as {0}. */
typedef struct {
  dart_seat_t *seats;
  int32_t count, capacity;
  int32_t stored_cpus; /* in the lists that it holds */
  dart_arena_t arena;
} dart_seating_t;

/* Appends a seat. `cpuset` may be NULL. */
dart_ret_t dart_seating_add(dart_seating_t *seating, const dart_cpuset_t *mask,
                            const dart_cpuset_t *cpuset, dart_seat_settings_t settings);
dart_ret_t dart_seating_add_copy(dart_seating_t *seating, const dart_seat_t *seat);

/* Appends the last seat again, at no cost for each CPU. */
dart_ret_t dart_seating_repeat_last(dart_seating_t *seating);
void dart_seating_release(dart_seating_t *seating);

bool dart_seat_settings_are_equal(dart_seat_settings_t a, dart_seat_settings_t b);
bool dart_seats_are_equal(const dart_seat_t *a, const dart_seat_t *b);

/* How many seats, from `first` on, are equal to it. */
int32_t dart_seating_count_repeats(const dart_seating_t *seating, int32_t first);

void dart_seat_settings_pack(dart_seat_settings_t settings, dart_buffer_t *out);
dart_seat_settings_t dart_seat_settings_unpack(dart_unpacker_t *in);
void dart_seat_pack(const dart_seat_t *seat, dart_buffer_t *out);
void dart_seating_pack(const dart_seating_t *seating, dart_buffer_t *out);

/* Fills an empty seating. */
dart_ret_t dart_seating_unpack(dart_unpacker_t *in, dart_seating_t *seating);

#endif
