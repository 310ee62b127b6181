/* The lists of --cpu-bind and --gpu-bind. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "launch/launchers/srun.h"

static const char hex_digits[] = "0123456789abcdefABCDEF";

static bool read_hex_mask(const char *digits, size_t length, dart_cpuset_t *set) {
  for (size_t i = 0; i < length; i++) {
    const char digit[] = {digits[length - 1 - i], '\0'};
    const long bits = strtol(digit, NULL, 16);
    if (bits != 0 && i >= DART_LIMIT_CPUS / 4)
      return false;
    for (int32_t bit = 0; bit < 4; bit++)
      if (bits >> bit & 1)
        dart_cpuset_add(set, 4 * (int32_t)i + bit);
  }
  return true;
}

/* Reads ITEM or ITEM*REPEATS. What follows a false result is not a part of the list. */
static bool scan_item(const dart_task_list_t *list, const char **text, dart_cpuset_t *set,
                      int64_t *repeats) {
  const char *digits = dart_skip_word(*text, "0x");
  const int base = digits ? 16 : list->base;
  digits = digits ? digits : *text;
  const size_t length = strspn(digits, base == 16 ? hex_digits : "0123456789");
  const char *end = digits + length;
  *repeats = 1;
  if (*end == '*') {
    end++;
    if (!dart_scan_digits(&end, repeats))
      return false;
  }
  if (length == 0 || *repeats == 0 || (*end != ',' && *end != '\0'))
    return false;
  *text = end;
  dart_cpuset_clear(set);
  if (list->has_masks && base == 16)
    return read_hex_mask(digits, length, set);
  const unsigned long long number = strtoull(digits, NULL, base);
  for (int32_t bit = 0; bit < 64 && list->has_masks; bit++)
    if (number >> bit & 1)
      dart_cpuset_add(set, bit);
  if (!list->has_masks)
    dart_cpuset_add(set, (int32_t)DART_MIN(number, DART_LIMIT_CPUS - 1));
  return true;
}

bool dart_task_list_scan(const char **text, dart_task_list_t *list) {
  dart_cpuset_t set = {0};
  int64_t repeats = 0;
  list->start = list->end = *text;
  for (const char *next = *text; scan_item(list, &next, &set, &repeats); next += *next == ',')
    *text = list->end = next;
  return list->end > list->start;
}

void dart_task_cursor_advance(dart_task_cursor_t *cursor) {
  if (cursor->repeats == 0) {
    const bool starts_over = !cursor->next || cursor->next == cursor->list->end;
    cursor->next = starts_over ? cursor->list->start : cursor->next + 1;
    scan_item(cursor->list, &cursor->next, &cursor->item, &cursor->repeats);
  }
  cursor->repeats--;
}

static void write_hex_mask(dart_cpulist_t mask, dart_buffer_t *text) {
  dart_buffer_append_text(text, "0x");
  int32_t next = mask.count - 1;
  for (int32_t digit = mask.at[next] / 4; digit >= 0; digit--) {
    unsigned bits = 0;
    for (; next >= 0 && mask.at[next] / 4 == digit; next--)
      bits |= 1U << mask.at[next] % 4;
    dart_buffer_append(text, &hex_digits[bits], 1);
  }
}

void dart_srun_write_masks(const dart_host_bindings_t *bindings, dart_buffer_t *text) {
  dart_buffer_append_text(text, "--cpu-bind=mask_cpu");
  for (int32_t rank = 0; rank < bindings->count; rank++) {
    dart_buffer_append_text(text, rank == 0 ? ":" : ",");
    write_hex_mask(bindings->at[rank].mask, text);
  }
}
