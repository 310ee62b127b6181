/*
 * Writing JSON with jansson. NULL in place of a value stands for a lack of memory, and each call
 * here takes over the values that it is given. So calls can be nested, and checked once at the end.
 */
#ifndef DART_BASE_JSON_WRITE_H
#define DART_BASE_JSON_WRITE_H

#include <jansson.h>

#include "base/buffer.h"

/* A string of any bytes: malformed UTF-8 becomes U+FFFD. NULL gives null. */
json_t *dart_json_string(const char *text);

/* The buffer's text as a string. Releases the buffer. */
json_t *dart_json_take_text(dart_buffer_t *text);

/* null if the number is below `lowest`. */
json_t *dart_json_at_least(int64_t number, int64_t lowest);

/* Rounded to `decimals` digits after the point, and whole if that makes it so. */
json_t *dart_json_rounded(double number, int decimals);
json_t *dart_json_ints(const int32_t *numbers, int32_t count);

/* These return the container, or free it and return NULL. */
json_t *dart_json_push(json_t *array, json_t *item);
json_t *dart_json_put(json_t *object, const char *key, json_t *item);
json_t *dart_json_without_nulls(json_t *object);

/* Appends a value on one line. `flags` are those of json_dumps. */
void dart_json_append(dart_buffer_t *text, json_t *value, size_t flags);

/* Appends an array that may have millions of items, for which jansson would take 40 bytes each. */
void dart_json_append_ints(dart_buffer_t *text, const int32_t *numbers, int32_t count);

/*
 * Writes a document a record at a time, so that a large one is never all in jansson's memory.
 * Start it as {.text = buffer}. `key` is NULL for the root and for the items of an array.
 */
typedef struct {
  dart_buffer_t *text;
  size_t flags; /* of json_dumps */
  int depth;
  bool has_item; /* in the innermost open container */
} dart_json_writer_t;

/* Starts an item, whose value the caller then appends to the text. */
void dart_json_start(dart_json_writer_t *writer, const char *key);

/* Open and close a container, by its brackets. */
void dart_json_open(dart_json_writer_t *writer, const char *key, char bracket);
void dart_json_close(dart_json_writer_t *writer, char bracket);

/* A value with objects inside it gets a line for each item. Any other takes one line. */
void dart_json_write(dart_json_writer_t *writer, const char *key, json_t *value);

/* Writes each of the object's fields into the open object. */
void dart_json_write_fields(dart_json_writer_t *writer, json_t *object);

#endif
