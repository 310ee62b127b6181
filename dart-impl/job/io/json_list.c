#include "job/io/json_list.h"

enum {
  WRAP_COLUMN = 80
};

dart_json_list_t dart_json_list_open(dart_buffer_t *text, int indent, bool one_a_line) {
  size_t line_start = text->size;
  while (line_start > 0 && text->data[line_start - 1] != '\n')
    line_start--;
  dart_buffer_append_text(text, "[");
  return (dart_json_list_t){text, indent, one_a_line, 0, line_start};
}

void dart_json_list_next(dart_json_list_t *list) {
  const bool is_first = list->count++ == 0;
  if (!is_first)
    dart_buffer_append_text(list->text, ",");
  if (list->one_a_line || (!is_first && list->text->size - list->line_start > WRAP_COLUMN)) {
    list->line_start = list->text->size;
    dart_buffer_printf(list->text, "\n%*s", list->indent, "");
  } else if (!is_first) {
    dart_buffer_append_text(list->text, " ");
  }
}

void dart_json_list_close(const dart_json_list_t *list) {
  if (list->one_a_line && list->count > 0)
    dart_buffer_printf(list->text, "\n%*s", list->indent - 2, "");
  dart_buffer_append_text(list->text, "]");
}

void dart_json_append_cpus(dart_buffer_t *text, const dart_cpuset_t *cpus) {
  dart_buffer_append_text(text, "\"");
  dart_cpuset_format(cpus, text);
  dart_buffer_append_text(text, "\"");
}

void dart_json_append_cpulist(dart_buffer_t *text, dart_cpulist_t cpus) {
  dart_cpuset_t set = {0};
  dart_cpulist_add_to(cpus, &set);
  dart_json_append_cpus(text, &set);
}

void dart_json_append_field(dart_buffer_t *text, const char *key, int64_t number, int64_t lowest) {
  if (number < lowest)
    return;
  dart_buffer_printf(text, ", \"%s\": ", key);
  dart_buffer_append_int(text, number);
}
