/* Reading and writing numbers, the same way in every locale. */
#ifndef DART_BASE_NUMBER_H
#define DART_BASE_NUMBER_H

#include "base/buffer.h"

/* Reads digits and moves past them; false if there are none. Saturates at INT64_MAX. */
bool dart_scan_digits(const char **cursor, int64_t *number);

/* Reads all of `text` as a whole number from `low` to `high`. The error calls it `what`. */
dart_ret_t dart_parse_int(const char *text, const char *what, int32_t low, int32_t high,
                          int32_t *number);

/* Reads one of `names`, as dart_name_index does. The error lists them. */
dart_ret_t dart_parse_choice(const char *text, const char *what, const char *const *names,
                             size_t count, int *choice);

double dart_round(double number, int decimals);

/* Appends a finite number with a decimal point and at most `decimals` digits after it. */
void dart_append_real(dart_buffer_t *buffer, double number, int decimals);

#endif
