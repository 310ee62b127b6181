/* Writing the items of a JSON array so that a person can read them: filled lines, indented. */
#ifndef DART_JOB_IO_JSON_LIST_H
#define DART_JOB_IO_JSON_LIST_H

#include "job/cpulist.h"

typedef struct {
  dart_buffer_t *text;
  int indent;      /* of the lines after the first */
  bool one_a_line; /* otherwise lines are filled */
  int32_t count;   /* so far */
  size_t line_start;
} dart_json_list_t;

/* Appends the opening bracket. */
dart_json_list_t dart_json_list_open(dart_buffer_t *text, int indent, bool one_a_line);

/* Appends what comes before the next item. */
void dart_json_list_next(dart_json_list_t *list);
void dart_json_list_close(const dart_json_list_t *list);

/* Appends CPUs as a JSON string, such as "0-3,8". */
void dart_json_append_cpus(dart_buffer_t *text, const dart_cpuset_t *cpus);
void dart_json_append_cpulist(dart_buffer_t *text, dart_cpulist_t cpus);

/* Appends `, "key": number`, unless the number is below `lowest`. */
void dart_json_append_field(dart_buffer_t *text, const char *key, int64_t number, int64_t lowest);

#endif
