/* Lists of numbers as people write them: "0-3,8", and "0-14:2" for every second one. */
#ifndef DART_BASE_RANGES_H
#define DART_BASE_RANGES_H

#include "base/buffer.h"

typedef struct {
  int32_t first, count, stride;
} dart_range_t;

/* Whether anything but spaces is left of a list. */
bool dart_ranges_remain(const char *cursor);

/* Reads one range of numbers up to `highest`, and the comma after it. */
dart_ret_t dart_range_scan(const char **cursor, int32_t highest, dart_range_t *range);

/* The ascending range that `ids` starts with. Only three ids or more make a stride above 1. */
dart_range_t dart_range_at(const int32_t *ids, int32_t count);

void dart_range_format(dart_range_t range, dart_buffer_t *text);

/* Appends ids in their order, as ranges. If `width` is not 0, it truncates there with ",...". */
void dart_ranges_format(const int32_t *ids, int32_t count, size_t width, dart_buffer_t *text);

#endif
