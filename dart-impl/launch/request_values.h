/* The values of --map-by, --rank-by and --bind-to: parts between colons or commas. */
#ifndef DART_LAUNCH_REQUEST_VALUES_H
#define DART_LAUNCH_REQUEST_VALUES_H

#include "launch/request.h"

/* What an option's reader works on. It may narrow the flag's `launchers`, by the value. */
typedef struct {
  dart_request_t *request;
  dart_rules_t *rules;
  dart_flag_t flag;
  const char *const **words; /* those after the value, for a flag that takes two */
} dart_reading_t;

dart_ret_t dart_read_map_by(dart_reading_t *reading);
dart_ret_t dart_read_rank_by(dart_reading_t *reading);
dart_ret_t dart_read_bind_to(dart_reading_t *reading);

/* Fails, and says that the flag takes `choices` in place of its value. */
dart_ret_t dart_reading_refuse(const dart_reading_t *reading, const char *choices);

/* Whether the text has only the characters of a list such as 0-3,4+6. */
bool dart_is_mask_list(const char *text);

#endif
