/* Reading JSON that people write: typed fields, and errors that give the file and the place. */
#ifndef DART_BASE_JSON_H
#define DART_BASE_JSON_H

#include <jansson.h>

#include "base/document.h"

typedef struct {
  const dart_document_t *document; /* borrowed */
  json_t *root;
} dart_json_t;

/* Refuses a text that is past the limits on size, depth and values. */
dart_ret_t dart_json_check_limits(const char *name, const dart_buffer_t *text);

/* Parses within those limits. Release it after a failure too. */
dart_ret_t dart_json_parse(dart_json_t *json, const dart_document_t *document);
void dart_json_release(dart_json_t *json);

/* Puts the file and the path of `value`, such as nodes[2].layout, before the present error text. */
void dart_json_blame(const dart_json_t *json, const json_t *value);
#define DART_JSON_FAIL_WITHIN(code, json, value) (dart_json_blame((json), (value)), (code))
#define DART_JSON_FAIL(json, value, ...)                                                           \
  (dart_error_set(__VA_ARGS__), dart_json_blame((json), (value)), DART_ERR_INVAL)

/* Returns `result`. If that is DART_ERR_INVAL, it adds the path of `value` to the error text. */
static inline dart_ret_t dart_json_blame_if_invalid(const dart_json_t *json, const json_t *value,
                                                    dart_ret_t result) {
  return result == DART_ERR_INVAL ? DART_JSON_FAIL_WITHIN(result, json, value) : result;
}

/* An object's field, or NULL if that is missing or null. */
static inline json_t *dart_json_field(const json_t *object, const char *key) {
  json_t *value = json_object_get(object, key);
  return json_is_null(value) ? NULL : value;
}

/* Checks the root's "format", and that its "version" is from 1 to `newest`. */
dart_ret_t dart_json_check_format(const dart_json_t *json, const char *format, int32_t newest,
                                  int32_t *version);

/*
 * Checks that `value` is an object with no keys but `keys`, which ends in NULL, and "comment".
 * A key written as "!name" is required. Errors call the object `what`.
 */
dart_ret_t dart_json_check_object(const dart_json_t *json, json_t *value, const char *what,
                                  const char *const *keys);

/* Reads one value, which errors call `what`. A NULL or null value leaves the output alone. */
dart_ret_t dart_json_int(const dart_json_t *json, const json_t *value, const char *what,
                         int64_t low, int64_t high, int64_t *number);

/* These read one field of an object. A missing or null field leaves the output alone. */
dart_ret_t dart_json_get_int(const dart_json_t *json, const json_t *object, const char *key,
                             int32_t low, int32_t high, int32_t *number);
dart_ret_t dart_json_get_real(const dart_json_t *json, const json_t *object, const char *key,
                              double low, double high, double *number);
dart_ret_t dart_json_get_bool(const dart_json_t *json, const json_t *object, const char *key,
                              bool *flag);
dart_ret_t dart_json_get_text(const dart_json_t *json, const json_t *object, const char *key,
                              const char **text);
dart_ret_t dart_json_get_array(const dart_json_t *json, const json_t *object, const char *key,
                               json_t **array);
dart_ret_t dart_json_get_choice(const dart_json_t *json, const json_t *object, const char *key,
                                const char *const *names, size_t count, int *choice);

#endif
