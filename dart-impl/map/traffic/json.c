/*
 * The traffic file. jansson would take gigabytes for that of a large job, so it gets the file
 * without the items of "sends", and then those one at a time.
 */
#include "map/traffic/formats.h"

#include <inttypes.h>
#include <string.h>

#include "base/array.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

/* The end of the string, array or object that starts at `at`, or the end of the text. */
static const char *skip_value(const char *at) {
  bool is_quoted = false;
  for (int64_t depth = 0; *at;) {
    const char c = *at++;
    is_quoted ^= c == '"';
    at += is_quoted && c == '\\' && *at;
    depth += is_quoted ? 0 : (c == '[' || c == '{') - (c == ']' || c == '}');
    if (depth == 0 && !is_quoted)
      break;
  }
  return at;
}

/* The bracket that opens the root's "sends", or NULL. */
static const char *find_sends(const char *text) {
  static const char key[] = "\"sends\"";
  for (const char *at = strchr(text, '{') + 1; *(at += strcspn(at, "\"[{")); at = skip_value(at)) {
    if (strncmp(at, key, strlen(key)) != 0)
      continue;
    const char *colon = dart_skip_spaces(at + strlen(key));
    if (*colon == ':' && *dart_skip_spaces(colon + 1) == '[')
      return dart_skip_spaces(colon + 1);
  }
  return NULL;
}

static int32_t count_lines(const char *from, const char *to) {
  int32_t count = 0;
  while ((from = memchr(from, '\n', (size_t)(to - from))) && ++from)
    count++;
  return count;
}

/* The items leave their line ends behind, so that errors have the right line. */
static dart_ret_t read_head(const dart_document_t *document, const char *sends,
                            int32_t *num_ranks) {
  static const char *const keys[] = {"!format", "!version", "!num_ranks", "!sends", NULL};
  const char *text = document->text.data;
  const char *end = sends ? skip_value(sends) : text + document->text.size;
  dart_document_t head = {.name = document->name};
  dart_buffer_append(&head.text, text, (size_t)((sends ? sends + 1 : end) - text));
  for (int32_t lines = sends ? count_lines(sends, end) : 0; lines > 0; lines--)
    dart_buffer_append_text(&head.text, "\n");
  if (sends && *end)
    dart_buffer_append_text(&head.text, end - 1);
  dart_json_t json = {0};
  json_t *array = NULL;
  int32_t version = 0;
  dart_ret_t result = dart_buffer_status(&head.text);
  if (result == DART_OK && sends && *end == '\0')
    result = DART_FAIL(DART_ERR_INVAL, "%s:%d: the file is cut short", document->name,
                       count_lines(text, end - 1) + 1);
  if (result == DART_OK)
    result = dart_json_parse(&json, &head);
  if (result == DART_OK)
    result = dart_json_check_format(&json, "dart-traffic", DART_TRAFFIC_VERSION, &version);
  if (result == DART_OK)
    result = dart_json_check_object(&json, json.root, "a traffic file", keys);
  if (result == DART_OK)
    result = dart_json_get_int(&json, json.root, "num_ranks", 1, DART_LIMIT_UNITS, num_ranks);
  if (result == DART_OK)
    result = dart_json_get_array(&json, json.root, "sends", &array);
  if (result == DART_OK && !sends)
    result = DART_JSON_FAIL(&json, json.root, "the key \"sends\" must be written plainly");
  dart_json_release(&json);
  dart_document_release(&head);
  return result;
}

/* Tools that know only doubles write large whole numbers with an exponent. */
static dart_ret_t read_number(const json_t *value, const char *key, int64_t highest,
                              int64_t *number) {
  const double real = json_real_value(value);
  const bool is_whole =
      json_is_real(value) && real > -0x1p62 && real < 0x1p62 && real == (double)(int64_t)real;
  if (!json_is_integer(value) && !is_whole)
    return DART_FAIL(DART_ERR_INVAL, "\"%s\" needs a whole number", key);
  *number = is_whole ? (int64_t)real : json_integer_value(value);
  if (*number < 0)
    return DART_FAIL(DART_ERR_INVAL, "%" PRId64 " in \"%s\" is negative", *number, key);
  if (*number > highest)
    return DART_FAIL(DART_ERR_INVAL, "%" PRId64 " in \"%s\" is past the last rank, %" PRId64,
                     *number, key, highest);
  return DART_OK;
}

static dart_ret_t read_sender(const json_t *item, int32_t num_ranks, dart_flows_t *flows) {
  const json_t *to = json_object_get(item, "to");
  const json_t *bytes = json_object_get(item, "bytes");
  if (!json_is_array(to) || !json_is_array(bytes) || json_array_size(to) != json_array_size(bytes))
    return DART_FAIL(DART_ERR_INVAL,
                     "an item of \"sends\" needs the arrays \"to\" and \"bytes\", of one length");
  int64_t sender = 0;
  DART_TRY(read_number(json_object_get(item, "from"), "from", num_ranks - 1, &sender));
  for (size_t i = 0; i < json_array_size(to); i++) {
    int64_t receiver = 0;
    int64_t weight = 0;
    DART_TRY(read_number(json_array_get(to, i), "to", num_ranks - 1, &receiver));
    DART_TRY(read_number(json_array_get(bytes, i), "bytes", INT64_MAX, &weight));
    DART_TRY(dart_flows_add(flows, (int32_t)sender, (int32_t)receiver, weight));
  }
  return DART_OK;
}

/* Leaves reader->at where the error is. */
static dart_ret_t read_senders(dart_traffic_reader_t *reader, int32_t num_ranks) {
  for (char before = '['; *reader->at == before; before = ',') {
    reader->at = dart_skip_spaces(reader->at + 1);
    if (before == '[' && *reader->at == ']')
      break;
    const size_t size = (size_t)(skip_value(reader->at) - reader->at);
    if (size > DART_LIMIT_FILE_BYTES)
      return DART_FAIL(DART_ERR_INVAL, "an item of \"sends\" is past the limit of %d MiB",
                       DART_LIMIT_FILE_BYTES >> 20);
    json_error_t error;
    json_t *item = json_loadb(reader->at, size, JSON_REJECT_DUPLICATES, &error);
    if (!item && (error.text[0] == '\0' || json_error_code(&error) == json_error_out_of_memory))
      return DART_FAIL_NOMEM();
    if (!item) {
      reader->at += DART_MAX(error.position - 1, 0);
      return DART_FAIL(DART_ERR_INVAL, "not valid JSON: %s", error.text);
    }
    const dart_ret_t result = read_sender(item, num_ranks, &reader->flows);
    json_decref(item);
    DART_TRY(result);
    reader->at = dart_skip_spaces(reader->at + size);
  }
  return *reader->at == ']' ? DART_OK
                            : DART_FAIL(DART_ERR_INVAL, "not valid JSON: ',' or ']' expected");
}

dart_ret_t dart_traffic_read_json(dart_traffic_reader_t *reader) {
  dart_document_t *document = &reader->document;
  int32_t num_ranks = 0;
  reader->at = find_sends(document->text.data);
  DART_TRY(read_head(document, reader->at, &num_ranks));
  const dart_ret_t result = read_senders(reader, num_ranks);
  if (result != DART_OK) {
    document->line = count_lines(document->text.data, reader->at) + 1;
    return DART_FAIL_AT_LINE(result, document);
  }
  reader->traffic.is_in_bytes = true;
  return dart_flows_to_graph(reader->flows.at, reader->flows.count, num_ranks, reader->arena,
                             &reader->traffic.graph);
}
