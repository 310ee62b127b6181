/*
 * The output of ibnetdiscover. By default it has a record for each device, and a line for each of
 * its cables. With -p each line is one port. Either way each cable is listed at both ends,
 * which is how a truncated file is detected.
 */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "network/sources/formats.h"

typedef enum {
  DEVICE_OTHER, /* a router, or an adapter that is part of a switch */
  DEVICE_SWITCH,
  DEVICE_ADAPTER,
  DEVICE_UNNAMED_ADAPTER
} device_kind_t;

typedef struct {
  device_kind_t kind;
  const char *name; /* an adapter's host, or a switch's description; it points into the document */
  int32_t line;     /* that first mentions it */
  bool has_own_cables;
  int32_t number; /* of a switch, in the wiring */
} device_t;

typedef struct {
  const dart_document_t *document;
  dart_intern_t ids;
  device_t *devices;
  int32_t device_capacity;
  dart_pairs_t cables;
  int32_t current; /* the device whose record is being read, or -1 */
} reader_t;

static bool starts_record(const char *line) {
  return dart_starts_with_word(line, "Switch") || dart_starts_with_word(line, "Ca") ||
         dart_starts_with_word(line, "Hca") || dart_starts_with_word(line, "Rt");
}

static bool starts_port(const char *line) {
  return dart_starts_with_word(line, "SW") || dart_starts_with_word(line, "CA") ||
         dart_starts_with_word(line, "RT");
}

static bool has_prefix(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool recognizes(const char *line) {
  if (has_prefix(line, "vendid=") || has_prefix(line, "DR path "))
    return true;
  if (!starts_record(line) && !starts_port(line))
    return false;
  line += strcspn(line, " \t\n");
  return dart_is_digit(line[strspn(line, " \t")]) && line[strcspn(line, "\"'\n")] > '\n';
}

static bool names_a_device(const char *word) {
  static const char *const prefixes[] = {"HCA-", "mlx", "mthca", "hfi", "qib", "ibp"};
  for (size_t i = 0; i < DART_COUNT_OF(prefixes); i++)
    if (has_prefix(word, prefixes[i]))
      return true;
  return false;
}

/* A host describes its adapter as "HOST DEVICE". Until it boots, the vendor's text is there. */
static device_kind_t classify_adapter(const char *description) {
  static const char *const vendors[] = {"Mellanox", "NVIDIA",   "QLogic",     "Voltaire",
                                        "Intel",    "Cornelis", "InfiniHost", "ConnectX"};
  if (strstr(description, "Aggregation Node"))
    return DEVICE_OTHER;
  const char *second = dart_skip_spaces(description + strcspn(description, " \t"));
  if (*description == '\0' || description[strcspn(description, "[ \t")] == '[' ||
      (*second == '\0' && has_prefix(description, "HCA-")))
    return DEVICE_UNNAMED_ADAPTER;
  for (size_t i = 0; i < DART_COUNT_OF(vendors); i++)
    if (*second && !names_a_device(second) && strstr(description, vendors[i]))
      return DEVICE_UNNAMED_ADAPTER;
  return DEVICE_ADAPTER;
}

/* `type` is the word that starts the device's record or line. */
static void describe(device_t *device, const char *type, char *description) {
  device->name = description = dart_trim(description);
  if (*type == 'S' || *type == 'R') {
    device->kind = *type == 'S' ? DEVICE_SWITCH : DEVICE_OTHER;
    return;
  }
  device->kind = classify_adapter(description);
  description[strcspn(description, " \t")] = '\0';
}

static dart_ret_t find_device(reader_t *reader, const char *id, size_t length, int32_t *number) {
  const int32_t known = reader->ids.count;
  DART_TRY(DART_RESERVE(reader->devices, reader->device_capacity, known + 1));
  reader->devices[known] = (device_t){.line = reader->document->line};
  return dart_intern_add(&reader->ids, id, length, number);
}

static dart_ret_t refuse_line(const char *expected) {
  return DART_FAIL(DART_ERR_INVAL, "expected %s: is the file cut short?", expected);
}

/* Switch 36 "S-0002c9020040b0e0"  # "leaf 1" enhanced port 0 lid 4 lmc 0 */
static dart_ret_t read_record(reader_t *reader, char *line) {
  char *id = strchr(line, '"');
  char *id_end = id ? strchr(++id, '"') : NULL;
  if (!id_end)
    return refuse_line("a device's id in quotes");
  DART_TRY(find_device(reader, id, (size_t)(id_end - id), &reader->current));
  char *description = strchr(id_end + 1, '"');
  char *end = description ? strrchr(++description, '"') : id_end;
  if (!end)
    return refuse_line("a device's description in quotes");
  *end = '\0';
  describe(&reader->devices[reader->current], line, description ? description : id);
  return DART_OK;
}

/* [12]  "H-0002c9030002982b"[1](2c9030002982c)  # "n1 HCA-1" lid 7 4xQDR */
static dart_ret_t read_cable(reader_t *reader, const char *line) {
  if (reader->current < 0)
    return DART_FAIL(DART_ERR_INVAL, "a port stands before any Switch or Ca record");
  const char *id = strchr(line, '"');
  const char *id_end = id ? strchr(++id, '"') : NULL;
  if (!id_end)
    return refuse_line("the id of the port's peer in quotes");
  int32_t peer = 0;
  DART_TRY(find_device(reader, id, (size_t)(id_end - id), &peer));
  reader->devices[reader->current].has_own_cables = true;
  return dart_pairs_add(&reader->cables, reader->current, peer);
}

static dart_ret_t find_by_guid(reader_t *reader, const char *text, int32_t *number) {
  const char *guid = strstr(text, "0x");
  if (!guid)
    return refuse_line("a GUID");
  return find_device(reader, guid, strcspn(guid, " \t"), number);
}

/* CA 7 1 0x0002c9030002982c 4x QDR - SW 4 12 0x0002c9020040b0e0 ( 'n1 HCA-1' - 'leaf 1' ) */
static dart_ret_t read_port(reader_t *reader, char *line) {
  char *description = strchr(line, '\'');
  char *end = description ? strrchr(description + 1, '\'') : NULL;
  if (!end)
    return refuse_line("a description in quotes");
  *description++ = '\0';
  const char *dash = strchr(line, '-');
  if (!dash)
    return DART_OK; /* nothing is plugged in */
  end = strstr(description, "' - '");
  if (!end || !strchr(end + strlen("' - '"), '\''))
    return refuse_line("the descriptions of both ends");
  *end = '\0';
  int32_t own = 0;
  int32_t peer = 0;
  DART_TRY(find_by_guid(reader, line, &own));
  DART_TRY(find_by_guid(reader, dash, &peer));
  describe(&reader->devices[own], line, description);
  reader->devices[own].has_own_cables = true;
  return dart_pairs_add(&reader->cables, own, peer);
}

/* Skips headings, GUID lines, and any warnings or traces that were saved with the output. */
static dart_ret_t read_line(char *line, void *context) {
  if (starts_record(line))
    return read_record(context, line);
  if (starts_port(line))
    return read_port(context, line);
  return line[0] == '[' && dart_is_digit(line[1]) ? read_cable(context, line) : DART_OK;
}

static dart_ret_t at_device(const reader_t *reader, int32_t device, dart_ret_t result) {
  if (result == DART_OK)
    return DART_OK;
  return DART_FAIL_WITHIN(result, "%s:%d", reader->document->name, reader->devices[device].line);
}

/* Unmanaged switches all have one description, so a repeated one gets the id after it. */
static dart_ret_t add_switch(const reader_t *reader, int32_t number, dart_wiring_t *wiring) {
  device_t *device = &reader->devices[number];
  dart_buffer_t name = {0};
  dart_buffer_append_text(&name, device->name);
  while (!name.failed &&
         (name.size == 0 || dart_intern_find(&wiring->switch_names, name.data, name.size) >= 0))
    dart_buffer_printf(&name, "%s(%s)", name.size > 0 ? " " : "",
                       dart_intern_key(&reader->ids, number));
  dart_ret_t result = dart_buffer_status(&name);
  if (result == DART_OK)
    result = dart_wiring_switch(wiring, name.data, &device->number);
  dart_buffer_release(&name);
  return result;
}

/* Plugs in the adapters of one kind. An unnamed one gets its id as its name. */
static dart_ret_t plug_adapters(const reader_t *reader, device_kind_t kind, dart_wiring_t *wiring) {
  for (int32_t i = 0; i < 2 * reader->cables.count; i++) {
    const dart_pair_t cable = reader->cables.at[i / 2];
    const int32_t adapter = i % 2 == 0 ? cable.from : cable.to;
    const device_t *peer = &reader->devices[i % 2 == 0 ? cable.to : cable.from];
    if (reader->devices[adapter].kind != kind || peer->kind != DEVICE_SWITCH)
      continue;
    const char *host = kind == DEVICE_ADAPTER ? reader->devices[adapter].name
                                              : dart_intern_key(&reader->ids, adapter);
    DART_TRY(at_device(reader, adapter, dart_wiring_plug_named(wiring, host, peer->number)));
  }
  return DART_OK;
}

static dart_ret_t wire(const reader_t *reader, dart_wiring_t *wiring) {
  for (int32_t i = 0; i < reader->cables.count; i++) {
    const int32_t peer = reader->cables.at[i].to;
    if (!reader->devices[peer].has_own_cables)
      return DART_FAIL(DART_ERR_INVAL,
                       "%s:%d: the file is cut short: it ends without the ports of %.80s, which "
                       "line %d names",
                       reader->document->name, reader->document->line,
                       dart_intern_key(&reader->ids, peer), reader->devices[peer].line);
  }
  for (int32_t number = 0; number < reader->ids.count; number++)
    if (reader->devices[number].kind == DEVICE_SWITCH)
      DART_TRY(at_device(reader, number, add_switch(reader, number, wiring)));
  for (int32_t i = 0; i < reader->cables.count; i++) {
    const device_t *a = &reader->devices[reader->cables.at[i].from];
    const device_t *b = &reader->devices[reader->cables.at[i].to];
    if (a->kind == DEVICE_SWITCH && b->kind == DEVICE_SWITCH)
      DART_TRY(dart_wiring_link(wiring, a->number, b->number));
  }
  /* Nothing tells which unnamed adapters share a host, so they count only if all are unnamed. */
  DART_TRY(plug_adapters(reader, DEVICE_ADAPTER, wiring));
  return wiring->num_hosts > 0 ? DART_OK : plug_adapters(reader, DEVICE_UNNAMED_ADAPTER, wiring);
}

static dart_ret_t read_file(dart_document_t *document, dart_wiring_t *wiring) {
  reader_t reader = {.document = document, .current = -1};
  dart_ret_t result = dart_network_read_lines(document, read_line, &reader);
  if (result == DART_OK && reader.cables.count == 0)
    result = DART_FAIL(DART_ERR_INVAL, "%s:%d: the file lists no cables: is it cut short?",
                       document->name, document->line);
  if (result == DART_OK)
    result = wire(&reader, wiring);
  dart_intern_release(&reader.ids);
  free(reader.devices);
  free(reader.cables.at);
  return result;
}

const dart_network_format_t dart_ibnetdiscover_format = {"ibnetdiscover", recognizes, read_file};
