#include "base/ranges.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

bool dart_ranges_remain(const char *cursor) {
  return *dart_skip_spaces(cursor) != '\0';
}

static dart_ret_t scan_number(const char **cursor, int32_t highest, int32_t *number) {
  const char *first = dart_skip_spaces(*cursor);
  int64_t value = 0;
  *cursor = first;
  if (!dart_scan_digits(cursor, &value))
    return *first ? DART_FAIL(DART_ERR_INVAL, "expected a number at '%.20s'", first)
                  : DART_FAIL(DART_ERR_INVAL, "expected a number at the end");
  if (value > highest)
    return DART_FAIL(DART_ERR_INVAL, "%.*s is past the limit of %d",
                     *cursor - first < 24 ? (int)(*cursor - first) : 24, first, highest);
  *cursor = dart_skip_spaces(*cursor);
  *number = (int32_t)value;
  return DART_OK;
}

dart_ret_t dart_range_scan(const char **cursor, int32_t highest, dart_range_t *range) {
  int32_t first = 0;
  DART_TRY(scan_number(cursor, highest, &first));
  int32_t last = first;
  int32_t stride = 1;
  if (**cursor == '-') {
    ++*cursor;
    DART_TRY(scan_number(cursor, highest, &last));
    if (**cursor == ':') {
      ++*cursor;
      DART_TRY(scan_number(cursor, highest, &stride));
    }
  }
  if (last < first)
    return DART_FAIL(DART_ERR_INVAL, "the range %d-%d runs backwards", first, last);
  if (stride == 0)
    return DART_FAIL(DART_ERR_INVAL, "the range %d-%d has a stride of 0", first, last);
  if (**cursor != ',' && **cursor != '\0')
    return DART_FAIL(DART_ERR_INVAL, "expected a comma at '%.20s'", *cursor);
  if (**cursor == ',' && !dart_ranges_remain(++*cursor))
    return DART_FAIL(DART_ERR_INVAL, "expected a number after the last comma");
  *range = (dart_range_t){first, (last - first) / stride + 1, stride};
  return DART_OK;
}

dart_range_t dart_range_at(const int32_t *ids, int32_t count) {
  const dart_range_t single = {ids[0], 1, 1};
  if (count < 2 || ids[1] <= ids[0])
    return single;
  dart_range_t range = {ids[0], 2, ids[1] - ids[0]};
  while (range.count < count && ids[range.count] - ids[range.count - 1] == range.stride)
    range.count++;
  return range.stride == 1 || range.count > 2 ? range : single;
}

void dart_range_format(dart_range_t range, dart_buffer_t *text) {
  dart_buffer_append_int(text, range.first);
  if (range.count < 2)
    return;
  dart_buffer_append_text(text, "-");
  dart_buffer_append_int(text, range.first + (int64_t)(range.count - 1) * range.stride);
  if (range.stride == 1)
    return;
  dart_buffer_append_text(text, ":");
  dart_buffer_append_int(text, range.stride);
}

void dart_ranges_format(const int32_t *ids, int32_t count, size_t width, dart_buffer_t *text) {
  static const char more[] = ",...";
  const size_t start = text->size;
  size_t last_cut = start; /* the last place where `more` still fits */
  for (int32_t done = 0; done < count;) {
    const dart_range_t range = dart_range_at(ids + done, count - done);
    if (done > 0)
      dart_buffer_append_text(text, ",");
    dart_range_format(range, text);
    if (done == 0 || text->size - start + strlen(more) <= width)
      last_cut = text->size;
    if (width > 0 && done > 0 && text->size - start > width) {
      dart_buffer_truncate(text, last_cut);
      dart_buffer_append_text(text, more);
      return;
    }
    done += range.count;
  }
}
