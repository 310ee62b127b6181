/* Opening and saving network files of any kind. */
#include "network/sources/formats.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/json_write.h"
#include "base/text.h"

static const dart_network_format_t *const formats[] = {
    &dart_slurm_format, &dart_slurm_yaml_format, &dart_ibnetdiscover_format, &dart_myrinet_format};

static const char json_format[] = "dart-network";
enum {
  JSON_VERSION = 2
};

static const dart_network_format_t *recognize(const char *text) {
  for (text = dart_skip_spaces(text); *text; text = dart_skip_spaces(text + strcspn(text, "\n")))
    for (size_t i = 0; i < DART_COUNT_OF(formats); i++)
      if (formats[i]->recognizes(text))
        return formats[i];
  return NULL;
}

static dart_ret_t read_json(const dart_document_t *document, dart_network_t **network) {
  dart_json_t json;
  int32_t version = 0;
  dart_ret_t result = dart_json_parse(&json, document);
  if (result == DART_OK)
    result = dart_json_check_format(&json, json_format, JSON_VERSION, &version);
  if (result == DART_OK)
    result = dart_network_from_json(&json, json.root, network);
  dart_json_release(&json);
  return result;
}

static dart_ret_t refuse_unknown(char *line, void *context) {
  (void)context;
  return DART_FAIL(DART_ERR_INVAL,
                   "'%.40s' starts no network file: expected a topology.conf or topology.yaml, "
                   "the output of ibnetdiscover, Myrinet wiring or JSON",
                   line);
}

static dart_ret_t read_topology(dart_document_t *document, const char *topology,
                                dart_network_t **network) {
  *network = NULL;
  const char *text = dart_skip_spaces(dart_buffer_text(&document->text));
  if (topology && recognize(text) != &dart_slurm_yaml_format)
    return DART_FAIL(DART_ERR_INVAL, "%s: only a topology.yaml has topologies to choose from",
                     document->name);
  if (*text == '{' || *text == '\0')
    return read_json(document, network);
  dart_replace_no_break_spaces(&document->text);
  const dart_network_format_t *format = recognize(document->text.data);
  if (!format) {
    DART_TRY(dart_network_read_lines(document, refuse_unknown, NULL));
    return DART_FAIL(DART_ERR_INVAL, "%s:%d: the file holds only comments: is it cut short?",
                     document->name, document->line);
  }
  dart_wiring_t wiring = {.topology = topology};
  const dart_ret_t read = format->read(document, &wiring);
  const dart_ret_t result = dart_wiring_finish(&wiring, read, format->source, network);
  if (result != DART_OK)
    return read != DART_OK ? read : DART_FAIL_AT_LINE(result, document);
  return dart_network_keep_if(dart_network_set_origin(*network, document->name), network);
}

dart_ret_t dart_network_read(dart_document_t *document, dart_network_t **network) {
  return read_topology(document, NULL, network);
}

dart_ret_t dart_network_open(const char *shape_or_path, dart_network_t **network_out) {
  DART_REQUIRE(network_out);
  *network_out = NULL;
  DART_REQUIRE(shape_or_path);
  if (dart_network_is_shape(shape_or_path))
    return dart_network_from_shape(shape_or_path, network_out);
  const char *mark = strrchr(shape_or_path, '#');
  const bool chooses = mark && mark - shape_or_path < PATH_MAX && access(shape_or_path, F_OK) != 0;
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%.*s", chooses ? (int)(mark - shape_or_path) : 0, shape_or_path);
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, chooses ? path : shape_or_path);
  if (result == DART_OK)
    result = read_topology(&document, chooses ? mark + 1 : NULL, network_out);
  dart_document_release(&document);
  return result;
}

void dart_network_write_json(const dart_network_t *network, dart_buffer_t *text) {
  dart_json_writer_t writer = {.text = text};
  dart_json_open(&writer, NULL, '{');
  dart_json_write_fields(&writer, json_pack("{ss si}", "format", json_format, "version",
                                            dart_network_file_version(network)));
  dart_json_write_fields(&writer, dart_network_to_json(network));
  dart_json_close(&writer, '}');
}

dart_ret_t dart_network_save(const dart_network_t *network, const char *path) {
  DART_REQUIRE(network);
  DART_REQUIRE(path);
  const char *suffix = strrchr(path, '.');
  dart_buffer_t text = {0};
  dart_ret_t result = DART_OK;
  if (suffix && strcmp(suffix, ".conf") == 0)
    result = dart_network_write_slurm(network, &text);
  else
    dart_network_write_json(network, &text);
  if (result == DART_OK)
    result = dart_file_save(path, &text);
  dart_buffer_release(&text);
  return result;
}
