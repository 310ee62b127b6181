/*
 * Packing a series of numbers that mostly go up in steps, such as 0,1,2,3 or 0,64,1,65. Those take
 * a few bytes at any length, and others little more than they would one by one.
 */
#ifndef DART_BASE_SERIES_H
#define DART_BASE_SERIES_H

#include "base/pack.h"

void dart_series_pack(const int32_t *numbers, int32_t count, dart_buffer_t *out);

/* The numbers are from `low` to `high`, also if it fails. */
void dart_series_unpack(dart_unpacker_t *in, int32_t low, int32_t high, int32_t *numbers,
                        int32_t count);

#endif
