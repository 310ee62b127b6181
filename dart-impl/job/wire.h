/* A job description as the bytes that unit 0 sends to all others. */
#ifndef DART_JOB_WIRE_H
#define DART_JOB_WIRE_H

#include <dash/dart/if/dart_job.h>

#include "base/pack.h"

/* Each distinct layout and seating once, and then a few bytes a host. */
void dart_job_pack(const dart_job_t *job, dart_buffer_t *out);
dart_ret_t dart_job_unpack(dart_unpacker_t *in, dart_job_t **job);

/* Each process that holds the same job finds the same hash, whichever way it came by it. */
dart_ret_t dart_job_hash(const dart_job_t *job, uint64_t *hash);

/* Host names mostly repeat one another. These send just the middle, where `name` is new. */
void dart_name_pack(const char *name, const char *like, dart_buffer_t *out);

/* `name` holds the `like` on entry. */
void dart_name_unpack(dart_unpacker_t *in, char name[DART_LOCALITY_HOST_MAX_SIZE]);

#endif
