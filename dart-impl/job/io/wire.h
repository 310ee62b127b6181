/* A job description as the bytes that unit 0 sends to all others. */
#ifndef DART_JOB_IO_WIRE_H
#define DART_JOB_IO_WIRE_H

#include "job/layout.h"

/* Writes each distinct layout and host class once, and then a few bytes per host. */
void dart_job_pack(const dart_job_t *job, dart_buffer_t *out);
dart_ret_t dart_job_unpack(dart_unpacker_t *in, dart_job_t **job);

/* Equal jobs have equal hashes, whether they were built, loaded or received. */
dart_ret_t dart_job_hash(const dart_job_t *job, uint64_t *hash);

/* Without the memory sizes, hosts of one model yield the same bytes. */
void dart_layout_pack(const dart_layout_t *layout, bool with_sizes, dart_buffer_t *out);

/* Yields a finished layout, which the caller releases. */
dart_ret_t dart_layout_unpack(dart_unpacker_t *in, dart_layout_t **layout);

#endif
