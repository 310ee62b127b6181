#include "base/json_write.h"

#include <math.h>

#include "base/escape.h"
#include "base/number.h"

json_t *dart_json_string(const char *text) {
  if (!text)
    return json_null();
  dart_buffer_t clean = {0};
  dart_append_utf8(&clean, text);
  json_t *string = clean.failed ? NULL : json_string(dart_buffer_text(&clean));
  dart_buffer_release(&clean);
  return string;
}

json_t *dart_json_take_text(dart_buffer_t *text) {
  json_t *string = text->failed ? NULL : dart_json_string(dart_buffer_text(text));
  dart_buffer_release(text);
  return string;
}

json_t *dart_json_at_least(int64_t number, int64_t lowest) {
  return number < lowest ? json_null() : json_integer(number);
}

json_t *dart_json_rounded(double number, int decimals) {
  const double rounded = dart_round(number, decimals);
  return rounded == floor(rounded) ? json_integer((json_int_t)rounded) : json_real(rounded);
}

json_t *dart_json_ints(const int32_t *numbers, int32_t count) {
  json_t *array = json_array();
  for (int32_t i = 0; i < count; i++)
    array = dart_json_push(array, json_integer(numbers[i]));
  return array;
}

json_t *dart_json_push(json_t *array, json_t *item) {
  if (json_array_append_new(array, item) == 0)
    return array;
  json_decref(array);
  return NULL;
}

json_t *dart_json_put(json_t *object, const char *key, json_t *item) {
  if (json_object_set_new(object, key, item) == 0)
    return object;
  json_decref(object);
  return NULL;
}

json_t *dart_json_without_nulls(json_t *object) {
  for (void *at = json_object_iter(object), *next = NULL; at; at = next) {
    next = json_object_iter_next(object, at);
    if (json_is_null(json_object_iter_value(at)))
      json_object_del(object, json_object_iter_key(at));
  }
  return object;
}

/* jansson escapes only ASCII's controls, but JSON is read on terminals too. */
static int append_chunk(const char *chunk, size_t size, void *text) {
  size_t done = 0;
  for (size_t at = 0; at < size; at++) {
    const int32_t control = (uint8_t)chunk[at] >= 0xc0 ? dart_utf8_control(chunk + at) : -1;
    if (control < 0)
      continue;
    dart_buffer_append(text, chunk + done, at - done);
    dart_buffer_printf(text, "\\u%04x", (unsigned)control);
    done = at + dart_utf8_length(chunk + at);
  }
  dart_buffer_append(text, chunk + done, size - done);
  return 0;
}

void dart_json_append(dart_buffer_t *text, json_t *value, size_t flags) {
  if (!value || json_dump_callback(value, append_chunk, text, flags | JSON_ENCODE_ANY) != 0)
    text->failed = true;
  json_decref(value);
}

void dart_json_append_ints(dart_buffer_t *text, const int32_t *numbers, int32_t count) {
  dart_buffer_append_text(text, "[");
  for (int32_t i = 0; i < count; i++) {
    dart_buffer_append_text(text, i > 0 ? ", " : "");
    dart_buffer_append_int(text, numbers[i]);
  }
  dart_buffer_append_text(text, "]");
}

void dart_json_start(dart_json_writer_t *writer, const char *key) {
  if (writer->depth > 0)
    dart_buffer_printf(writer->text, "%s\n%*s", writer->has_item ? "," : "", 2 * writer->depth, "");
  if (key)
    dart_buffer_printf(writer->text, "\"%s\": ", key);
  writer->has_item = true;
}

void dart_json_open(dart_json_writer_t *writer, const char *key, char bracket) {
  dart_json_start(writer, key);
  dart_buffer_append(writer->text, &bracket, 1);
  writer->depth++;
  writer->has_item = false;
}

void dart_json_close(dart_json_writer_t *writer, char bracket) {
  writer->depth--;
  if (writer->has_item)
    dart_buffer_printf(writer->text, "\n%*s", 2 * writer->depth, "");
  dart_buffer_printf(writer->text, "%c%s", bracket, writer->depth == 0 ? "\n" : "");
  writer->has_item = true;
}

static bool holds_objects(json_t *value) {
  for (size_t i = 0; i < json_array_size(value); i++)
    if (json_is_object(json_array_get(value, i)))
      return true;
  for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
    if (json_is_object(json_object_iter_value(at)) || holds_objects(json_object_iter_value(at)))
      return true;
  return false;
}

void dart_json_write(dart_json_writer_t *writer, const char *key, json_t *value) {
  if (!holds_objects(value)) {
    dart_json_start(writer, key);
    dart_json_append(writer->text, value, writer->flags);
  } else if (json_is_object(value)) {
    dart_json_open(writer, key, '{');
    dart_json_write_fields(writer, value);
    dart_json_close(writer, '}');
  } else {
    dart_json_open(writer, key, '[');
    for (size_t i = 0; i < json_array_size(value); i++)
      dart_json_write(writer, NULL, json_incref(json_array_get(value, i)));
    dart_json_close(writer, ']');
    json_decref(value);
  }
}

void dart_json_write_fields(dart_json_writer_t *writer, json_t *object) {
  writer->text->failed |= !object;
  for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
    dart_json_write(writer, json_object_iter_key(at), json_incref(json_object_iter_value(at)));
  json_decref(object);
}
