#include "base/number.h"

#include <math.h>
#include <stdlib.h>

#include "base/text.h"

bool dart_scan_digits(const char **cursor, int64_t *number) {
  *number = 0;
  if (!dart_is_digit(**cursor))
    return false;
  char *end = NULL;
  *number = strtoll(*cursor, &end, 10);
  *cursor = end;
  return true;
}

dart_ret_t dart_parse_int(const char *text, const char *what, int32_t low, int32_t high,
                          int32_t *number) {
  char *end = NULL;
  const long long value = strtoll(text, &end, 10);
  if (end == text || *dart_skip_spaces(end) != '\0')
    return DART_FAIL(DART_ERR_INVAL, "%s must be a whole number, not '%.80s'", what, text);
  if (value < low)
    return DART_FAIL(DART_ERR_INVAL, "%s must be at least %d, not %.80s", what, low, text);
  if (value > high)
    return DART_FAIL(DART_ERR_INVAL, "%s is %.80s, past the limit of %d", what, text, high);
  *number = (int32_t)value;
  return DART_OK;
}

dart_ret_t dart_parse_choice(const char *text, const char *what, const char *const *names,
                             size_t count, int *choice) {
  const int index = dart_name_index(text, names, count);
  if (index >= 0) {
    *choice = index;
    return DART_OK;
  }
  dart_error_set("%s is '%.80s', and must be one of:", what, text);
  for (size_t i = 0; i < count; i++)
    if (names[i])
      dart_error_set("%s %s", dart_last_error(), names[i]);
  return DART_ERR_INVAL;
}

double dart_round(double number, int decimals) {
  const double scale = pow(10, decimals);
  return round(number * scale) / scale + 0.0; /* adding 0 turns -0 into 0 */
}

void dart_append_real(dart_buffer_t *buffer, double number, int decimals) {
  const locale_t usual = uselocale(dart_c_locale());
  dart_buffer_printf(buffer, "%#.*f", decimals, dart_round(number, decimals));
  uselocale(usual);
  if (buffer->failed)
    return;
  size_t size = buffer->size;
  while (buffer->data[size - 1] == '0')
    size--;
  dart_buffer_truncate(buffer, size - (buffer->data[size - 1] == '.'));
}
