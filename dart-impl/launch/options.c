#include "launch/options.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

const char dart_taskset_script[] =
    "exec taskset -c $(echo $0 | cut -d, -f$((OMPI_COMM_WORLD_LOCAL_RANK+1)) | tr + ,) \"$@\"";
const char dart_lenient_taskset_script[] =
    "taskset -pc $(echo $0, | cut -d, -f$((OMPI_COMM_WORLD_LOCAL_RANK+1)) | tr + ,) $$ >/dev/null "
    "2>&1; exec \"$@\"";

bool dart_option_is(const char *word, const char *names) {
  if (*word != '-')
    return false;
  word += word[1] == '-' ? 2 : 1;
  return dart_word_list_find(names, word, strcspn(word, "="), false) != NULL;
}

const dart_option_t *dart_option_find(const dart_option_t *table, const char *word) {
  for (; table && table->names; table++)
    if (dart_option_is(word, table->names))
      return table;
  return NULL;
}

static void *field_of(const dart_reading_t *reading) {
  return (char *)reading->request + reading->flag.option->field;
}

dart_ret_t dart_read_switch(dart_reading_t *reading) {
  *(bool *)field_of(reading) = true;
  return DART_OK;
}

dart_ret_t dart_read_number(dart_reading_t *reading) {
  const dart_flag_t *flag = &reading->flag;
  return dart_parse_int(flag->value, flag->name, 1, flag->option->highest, field_of(reading));
}

dart_ret_t dart_read_extra(dart_reading_t *reading) {
  reading->flag.role = DART_FLAG_EXTRA;
  return DART_OK;
}

dart_ret_t dart_reading_take_second_value(dart_reading_t *reading) {
  if (!**reading->words)
    return DART_FAIL(DART_ERR_INVAL, "%s %.80s needs a value", reading->flag.name,
                     reading->flag.value);
  reading->flag.second_value = *(*reading->words)++;
  return DART_OK;
}

dart_ret_t dart_reading_refuse(const dart_reading_t *reading, const char *choices) {
  return DART_FAIL(DART_ERR_INVAL, "%s takes %s, not '%.80s'", reading->flag.name, choices,
                   reading->flag.value);
}

bool dart_is_mask_list(const char *text) {
  return *text != '\0' && text[strspn(text, "0123456789,+-")] == '\0';
}
