#include "base/json.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"

/*
 * jansson has no limits of its own, and needs up to 80 times a text's size, so the stated limits
 * must be checked before it starts. This counts brackets and commas outside strings.
 */
static dart_ret_t check_limits(const char *name, const dart_buffer_t *text, int *longest_token) {
  if (text->size > DART_LIMIT_FILE_BYTES)
    return DART_FAIL(DART_ERR_INVAL, "%s: the file is past the limit of %d MiB", name,
                     DART_LIMIT_FILE_BYTES >> 20);
  int32_t depth = 0;
  int32_t values = 1;
  bool is_quoted = false;
  for (const char *at = dart_buffer_text(text), *token = at; *at; at++) {
    is_quoted ^= *at == '"';
    at += is_quoted && *at == '\\' && at[1];
    *longest_token = DART_MAX(*longest_token, (int)(at - token) + 1);
    if (is_quoted || !strchr("[]{},", *at))
      continue;
    token = at;
    depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    if (depth > DART_LIMIT_JSON_DEPTH)
      return DART_FAIL(DART_ERR_INVAL, "%s: the nesting is past the limit of %d levels", name,
                       DART_LIMIT_JSON_DEPTH);
    values += strchr("[{,", *at) && !strchr("]}", *dart_skip_spaces(at + 1));
    if (values > DART_LIMIT_JSON_VALUES)
      return DART_FAIL(DART_ERR_INVAL, "%s: the file is past the limit of %d values", name,
                       DART_LIMIT_JSON_VALUES);
  }
  return DART_OK;
}

dart_ret_t dart_json_check_limits(const char *name, const dart_buffer_t *text) {
  int longest_token = 0;
  return check_limits(name, text, &longest_token);
}

/*
 * doc/limits.md promises DART_ERR_NOMEM when memory runs out, which json_loadb alone cannot keep.
 * If jansson 2.14 cannot grow its token buffer, it drops the character and goes on: a name changes,
 * or a lost quote makes it read past the end. So it first parses a string of spaces longer than any
 * token, and never has to grow the buffer again. The length is odd so that the doubling buffer does
 * not have to grow just at that string's closing quote.
 */
static dart_ret_t load_after_padding(const dart_buffer_t *text, int longest_token, json_t **root) {
  const int padding = longest_token | 1;
  dart_buffer_t padded = {0};
  dart_buffer_printf(&padded, "[\"%*s\",%s]", padding, "", dart_buffer_text(text));
  void *room = padded.failed ? NULL : dart_array_new(padding, 4);
  bool lacks_memory = !room;
  free(room);
  if (!lacks_memory) {
    errno = 0;
    json_t *pair = json_loadb(padded.data, padded.size, JSON_REJECT_DUPLICATES, NULL);
    lacks_memory = !pair && errno == ENOMEM; /* which jansson reports as a syntax error */
    *root = json_array_size(pair) == 2 ? json_incref(json_array_get(pair, 1)) : NULL;
    json_decref(pair);
  }
  dart_buffer_release(&padded);
  return lacks_memory ? DART_FAIL_NOMEM() : DART_OK;
}

/* Parses again without the padding, so that the message has the right position and context. */
static dart_ret_t refuse_syntax(const dart_document_t *document) {
  json_error_t error;
  json_decref(json_loadb(document->text.data, document->text.size, JSON_REJECT_DUPLICATES, &error));
  if (error.text[0] == '\0')
    return DART_FAIL_NOMEM();
  return DART_FAIL(
      DART_ERR_INVAL, "%s:%d: not valid JSON: %s%s", document->name, error.line, error.text,
      json_error_code(&error) == json_error_invalid_utf8 ? "; convert the file to UTF-8" : "");
}

dart_ret_t dart_json_parse(dart_json_t *json, const dart_document_t *document) {
  *json = (dart_json_t){.document = document};
  if (*dart_skip_spaces(dart_buffer_text(&document->text)) == '\0')
    return DART_FAIL(DART_ERR_INVAL, "%s:1: the file is empty", document->name);
  int longest_token = 0;
  DART_TRY(check_limits(document->name, &document->text, &longest_token));
  DART_TRY(load_after_padding(&document->text, longest_token, &json->root));
  return json->root ? DART_OK : refuse_syntax(document);
}

void dart_json_release(dart_json_t *json) {
  json_decref(json->root);
  json->root = NULL;
}

/* Appends the keys and indices that lead from `value` to `target`, if it is there. */
static bool find_path(json_t *value, const json_t *target, dart_buffer_t *path) {
  const size_t size = path->size;
  for (size_t i = 0; value != target && i < json_array_size(value); i++) {
    dart_buffer_printf(path, "[%zu]", i);
    if (find_path(json_array_get(value, i), target, path))
      return true;
    dart_buffer_truncate(path, size);
  }
  for (void *at = json_object_iter(value); value != target && at;
       at = json_object_iter_next(value, at)) {
    dart_buffer_printf(path, "%s%.80s", size > 0 ? "." : "", json_object_iter_key(at));
    if (find_path(json_object_iter_value(at), target, path))
      return true;
    dart_buffer_truncate(path, size);
  }
  return value == target;
}

void dart_json_blame(const dart_json_t *json, const json_t *value) {
  dart_buffer_t path = {0};
  if (find_path(json->root, value, &path) && path.size > 0 && !path.failed)
    dart_error_prefix("%s", path.data);
  dart_error_prefix("%s", json->document->name);
  dart_buffer_release(&path);
}

dart_ret_t dart_json_check_format(const dart_json_t *json, const char *format, int32_t newest,
                                  int32_t *version) {
  const char *stated = json_string_value(json_object_get(json->root, "format"));
  if (!stated || strcmp(stated, format) != 0)
    return DART_JSON_FAIL(json, json->root, "expected \"format\": \"%s\", and found %.80s", format,
                          stated ? stated : "none");
  *version = 0;
  DART_TRY(dart_json_get_int(json, json->root, "version", 1, INT32_MAX, version));
  if (*version == 0)
    return DART_JSON_FAIL(json, json->root, "the file has no \"version\"");
  if (*version > newest)
    return DART_JSON_FAIL(json, json_object_get(json->root, "version"),
                          "version %d is newer than this release reads (up to %d): upgrade "
                          "dart-locality",
                          *version, newest);
  return DART_OK;
}

static bool is_absent(const json_t *value) {
  return !value || json_is_null(value);
}

/* true, false and null are one object each in jansson, so they have no path of their own. */
static const json_t *culprit(const json_t *object, const json_t *value) {
  return is_absent(value) || json_is_boolean(value) ? object : value;
}

static bool is_listed(const char *key, const char *const *keys) {
  for (; *keys; keys++)
    if (strcmp(key, *keys + (**keys == '!')) == 0)
      return true;
  return strcmp(key, "comment") == 0;
}

static dart_ret_t refuse_key(const dart_json_t *json, const json_t *at, const char *what,
                             const char *key, const char *const *keys) {
  dart_error_set("%s has the unknown key \"%.80s\"; its keys are", what, key);
  for (size_t i = 0; keys[i]; i++)
    dart_error_set("%s%s %s", dart_last_error(), i > 0 ? "," : "", keys[i] + (*keys[i] == '!'));
  return DART_JSON_FAIL_WITHIN(DART_ERR_INVAL, json, at);
}

dart_ret_t dart_json_check_object(const dart_json_t *json, json_t *value, const char *what,
                                  const char *const *keys) {
  if (!json_is_object(value))
    return DART_JSON_FAIL(json, value, "%s must be an object", what);
  for (void *field = json_object_iter(value); field; field = json_object_iter_next(value, field))
    if (!is_listed(json_object_iter_key(field), keys))
      return refuse_key(json, culprit(value, json_object_iter_value(field)), what,
                        json_object_iter_key(field), keys);
  for (; *keys; keys++)
    if (**keys == '!' && is_absent(json_object_get(value, *keys + 1)))
      return DART_JSON_FAIL(json, value, "%s has no \"%s\"", what, *keys + 1);
  return DART_OK;
}

static dart_ret_t read_int(const dart_json_t *json, const json_t *value, const json_t *at,
                           const char *what, int64_t low, int64_t high, int64_t *number) {
  if (is_absent(value))
    return DART_OK;
  const double real = json_number_value(value);
  if (!json_is_number(value) || real != floor(real))
    return DART_JSON_FAIL(json, at, "\"%s\" must be a whole number, without quotes", what);
  if (real < (double)low)
    return DART_JSON_FAIL(json, at, "\"%s\" must be at least %" PRId64, what, low);
  if (real > (double)high || real >= 0x1p63)
    return DART_JSON_FAIL(json, at, "\"%s\" is past the limit of %" PRId64, what, high);
  *number = json_is_integer(value) ? json_integer_value(value) : (int64_t)real;
  return DART_OK;
}

dart_ret_t dart_json_int(const dart_json_t *json, const json_t *value, const char *what,
                         int64_t low, int64_t high, int64_t *number) {
  return read_int(json, value, value, what, low, high, number);
}

dart_ret_t dart_json_get_int(const dart_json_t *json, const json_t *object, const char *key,
                             int32_t low, int32_t high, int32_t *number) {
  const json_t *value = json_object_get(object, key);
  int64_t wide = *number;
  DART_TRY(read_int(json, value, culprit(object, value), key, low, high, &wide));
  *number = (int32_t)wide;
  return DART_OK;
}

dart_ret_t dart_json_get_real(const dart_json_t *json, const json_t *object, const char *key,
                              double low, double high, double *number) {
  const json_t *value = json_object_get(object, key);
  if (is_absent(value))
    return DART_OK;
  const double real = json_number_value(value);
  if (!json_is_number(value) || real < low || real > high)
    return DART_JSON_FAIL(json, culprit(object, value), "\"%s\" must be a number from %g to %g",
                          key, low, high);
  *number = real;
  return DART_OK;
}

dart_ret_t dart_json_get_bool(const dart_json_t *json, const json_t *object, const char *key,
                              bool *flag) {
  const json_t *value = dart_json_field(object, key);
  if (value && !json_is_boolean(value))
    return DART_JSON_FAIL(json, value, "\"%s\" must be true or false", key);
  *flag = value ? json_is_true(value) : *flag;
  return DART_OK;
}

dart_ret_t dart_json_get_text(const dart_json_t *json, const json_t *object, const char *key,
                              const char **text) {
  const json_t *value = dart_json_field(object, key);
  if (value && !json_is_string(value))
    return DART_JSON_FAIL(json, culprit(object, value), "\"%s\" must be a string", key);
  *text = value ? json_string_value(value) : *text;
  return DART_OK;
}

dart_ret_t dart_json_get_array(const dart_json_t *json, const json_t *object, const char *key,
                               json_t **array) {
  json_t *value = dart_json_field(object, key);
  if (value && !json_is_array(value))
    return DART_JSON_FAIL(json, culprit(object, value), "\"%s\" must be an array", key);
  *array = value ? value : *array;
  return DART_OK;
}

dart_ret_t dart_json_get_choice(const dart_json_t *json, const json_t *object, const char *key,
                                const char *const *names, size_t count, int *choice) {
  const char *name = NULL;
  DART_TRY(dart_json_get_text(json, object, key, &name));
  if (name && dart_parse_choice(name, "the value", names, count, choice) != DART_OK)
    return DART_JSON_FAIL_WITHIN(DART_ERR_INVAL, json, json_object_get(object, key));
  return DART_OK;
}
