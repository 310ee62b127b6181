/* The plain facts of one unit. A new one is a field here and a row in `dart_unit_fields`. */
#ifndef DART_JOB_SETTINGS_H
#define DART_JOB_SETTINGS_H

#include "base/pack.h"

typedef enum {
  DART_OMP_BIND_UNSET,
  DART_OMP_BIND_FALSE,
  DART_OMP_BIND_TRUE,
  DART_OMP_BIND_PRIMARY, /* also called master */
  DART_OMP_BIND_CLOSE,
  DART_OMP_BIND_SPREAD,
  DART_NUM_OMP_BINDS
} dart_omp_bind_t;

extern const char *const dart_omp_bind_names[DART_NUM_OMP_BINDS];

/* A field is 0 if it is not set. */
typedef struct {
  double quota;           /* its even part of a cgroup's CPU quota, in CPUs */
  int32_t mhz;            /* DART_CPU_MHZ */
  int32_t max_threads;    /* DART_MAX_UNIT_THREADS */
  int32_t shmem_mbps;     /* DASH_MAX_SHMEM_MBPS */
  int32_t omp_threads;    /* OMP_NUM_THREADS */
  int32_t omp_proc_bind;  /* a dart_omp_bind_t */
  const char *omp_places; /* OMP_PLACES or GOMP_CPU_AFFINITY; borrowed, but in stored bindings */

  /* How many the job has on the unit's host, where a scheduler tells that but not which. */
  int32_t allocated_cpus, allocated_gpus;
} dart_unit_settings_t;

typedef enum {
  DART_FIELD_COUNT,  /* an int32_t from 1 to `highest` */
  DART_FIELD_CHOICE, /* an int32_t up to `highest`, with `names` */
  DART_FIELD_REAL,   /* a positive double up to `highest` */
  DART_FIELD_TEXT
} dart_field_type_t;

typedef struct {
  const char *key; /* in a job file */
  size_t offset;
  const char *const *names;
  dart_field_type_t type;
  int32_t highest;
  int32_t version; /* of the job file that first had it */
} dart_unit_field_t;

/* Ends with a NULL key. */
extern const dart_unit_field_t dart_unit_fields[];

// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define DART_FIELD_IN(settings, field, type) (*(type *)((char *)(settings) + (field)->offset))
// NOLINTEND(bugprone-macro-parentheses)

bool dart_unit_field_is_set(const dart_unit_field_t *field, dart_unit_settings_t settings);
bool dart_unit_settings_are_equal(dart_unit_settings_t a, dart_unit_settings_t b);

/* Copies the fields of `stated` that are set. */
void dart_unit_settings_override(dart_unit_settings_t *settings, dart_unit_settings_t stated);

void dart_unit_settings_pack(dart_unit_settings_t settings, dart_buffer_t *out);

/* Its texts point into the packed bytes. */
dart_unit_settings_t dart_unit_settings_unpack(dart_unpacker_t *in);

#endif
