/* A layout's wire format. Every unit reads it at start-up, where JSON would be ten times slower. */
#ifndef DART_JOB_IO_LAYOUT_PACK_H
#define DART_JOB_IO_LAYOUT_PACK_H

#include "job/layout.h"

/* Without the memory sizes, hosts of one model yield the same bytes. */
void dart_layout_pack(const dart_layout_t *layout, bool with_sizes, dart_buffer_t *out);

/* Yields a finished layout, which the caller releases. */
dart_ret_t dart_layout_unpack(dart_unpacker_t *in, dart_layout_t **layout);

#endif
