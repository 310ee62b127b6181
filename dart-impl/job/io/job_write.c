#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/ranges.h"
#include "base/text.h"
#include "job/io/bindings_json.h"
#include "job/io/job_file.h"
#include "job/io/json_list.h"
#include "job/io/layout_json.h"
#include "job/job.h"
#include "network/network.h"

typedef struct {
  const dart_job_t *job;
  dart_buffer_t *text;
  dart_intern_t layouts;     /* numbered by their addresses */
  int32_t *saved_host_class; /* each host class's number in the file, from 1; 0 if it is left out */
  bool *is_split;            /* for each host: whether it shares its machine with another */
  int32_t *ids;              /* scratch, for one host */
  const char **names;        /* scratch, for one entry */
  int32_t num_units;         /* so far */
} writer_t;

static dart_ret_t write_layouts(writer_t *writer) {
  const dart_job_t *job = writer->job;
  dart_buffer_append_text(writer->text, ",\n  \"layouts\": {");
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_layout_t *layout = dart_job_host_class(job, host)->layout;
    const int32_t known = writer->layouts.count;
    int32_t number = -1;
    if (!job->hosts[host].is_implied)
      DART_TRY(dart_intern_add(&writer->layouts, &layout, sizeof layout, &number));
    if (number != known)
      continue;
    dart_buffer_printf(writer->text, "%s\n    \"layout%d\": ", number > 0 ? "," : "", number + 1);
    dart_layout_write(layout, true, writer->text);
  }
  dart_buffer_append_text(writer->text, "\n  }");
  return DART_OK;
}

static void write_binding_sets(writer_t *writer) {
  const dart_job_t *job = writer->job;
  int32_t count = 0;
  dart_buffer_append_text(writer->text, ",\n  \"seatings\": {");
  for (int32_t host = 0; host < job->num_hosts; host++) {
    int32_t *number = &writer->saved_host_class[job->hosts[host].host_class];
    if (*number > 0 || dart_job_host_class(job, host)->bindings.count == 0)
      continue;
    *number = ++count;
    dart_buffer_printf(writer->text, "%s\n    \"seating%d\": ", count > 1 ? "," : "", count);
    dart_host_bindings_write(&dart_job_host_class(job, host)->bindings, writer->text);
  }
  dart_buffer_append_text(writer->text, count > 0 ? "\n  }" : "}");
}

static bool is_plain_name(const char *name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return *name && name[strspn(name, plain)] == '\0';
}

static void write_names(writer_t *writer, int32_t first, int32_t count) {
  bool are_plain = true;
  for (int32_t i = 0; i < count; i++) {
    writer->names[i] = dart_job_host_name(writer->job, first + i);
    are_plain = are_plain && is_plain_name(writer->names[i]);
  }
  if (are_plain) {
    dart_buffer_append_text(writer->text, "\"");
    dart_hostlist_fold(writer->names, count, writer->text);
    dart_buffer_append_text(writer->text, "\"");
    return;
  }
  dart_json_list_t list = dart_json_list_open(writer->text, 6, false);
  for (int32_t i = 0; i < count; i++) {
    dart_json_list_next(&list);
    dart_append_json(writer->text, writer->names[i]);
  }
  dart_json_list_close(&list);
}

/* Whether the ids go on from those so far, by these steps from host to host and binding to binding.
 */
static bool follows_order(const writer_t *writer, int32_t first, int32_t count, int32_t host_step,
                          int32_t binding_step) {
  const int32_t bindings = dart_job_host_class(writer->job, first)->bindings.count;
  for (int32_t i = 0; i < count; i++)
    for (int32_t binding = 0; binding < bindings; binding++)
      if (dart_job_unit_at(writer->job, first + i, binding) !=
          writer->num_units + i * host_step + binding * binding_step)
        return false;
  return true;
}

static void write_unit_ids(writer_t *writer, int32_t first, int32_t count) {
  const int32_t bindings = dart_job_host_class(writer->job, first)->bindings.count;
  if (follows_order(writer, first, count, bindings, 1))
    return;
  if (follows_order(writer, first, count, 1, count)) {
    dart_buffer_append_text(writer->text, ", \"order\": \"cyclic\"");
    return;
  }
  dart_buffer_append_text(writer->text, ",\n     \"unit_ids\": ");
  dart_json_list_t list = dart_json_list_open(writer->text, 6, false);
  for (int32_t host = first; host < first + count; host++) {
    for (int32_t binding = 0; binding < bindings; binding++)
      writer->ids[binding] = dart_job_unit_at(writer->job, host, binding);
    dart_json_list_next(&list);
    dart_buffer_append_text(writer->text, "\"");
    dart_ranges_format(writer->ids, bindings, 0, writer->text);
    dart_buffer_append_text(writer->text, "\"");
  }
  dart_json_list_close(&list);
}

static void write_memory_sizes(const writer_t *writer, int32_t first, int32_t count) {
  const dart_layout_t *layout = dart_job_host_class(writer->job, first)->layout;
  bool are_typical = true;
  for (int32_t host = first; host < first + count; host++)
    for (int32_t i = 0; i < layout->num_memories; i++)
      are_typical &= dart_job_memory_mib(writer->job, host)[i] == layout->memories[i].typical_mib;
  if (are_typical)
    return;
  dart_buffer_append_text(writer->text, ",\n     \"memory_mib\": ");
  dart_json_list_t list = dart_json_list_open(writer->text, 6, false);
  for (int32_t host = first; host < first + count; host++) {
    dart_json_list_next(&list);
    for (int32_t i = 0; i < layout->num_memories; i++) {
      const int32_t mib = dart_job_memory_mib(writer->job, host)[i];
      dart_buffer_append_text(writer->text, i == 0 ? "[" : ", ");
      if (mib < 0)
        dart_buffer_append_text(writer->text, "null");
      else
        dart_buffer_append_int(writer->text, mib);
    }
    dart_buffer_append_text(writer->text, "]");
  }
  dart_json_list_close(&list);
}

static void write_entry(writer_t *writer, int32_t first, int32_t count) {
  const dart_host_t *host = &writer->job->hosts[first];
  const dart_host_class_t *host_class = dart_job_host_class(writer->job, first);
  dart_buffer_append_text(writer->text, "{\"hosts\": ");
  write_names(writer, first, count);
  dart_buffer_printf(
      writer->text, ", \"layout\": \"layout%d\"",
      dart_intern_find(&writer->layouts, &host_class->layout, sizeof host_class->layout) + 1);
  if (host_class->bindings.count > 0)
    dart_buffer_printf(writer->text, ", \"units\": \"seating%d\"",
                       writer->saved_host_class[host->host_class]);
  dart_json_append_field(writer->text, "machine", writer->is_split[first] ? host->machine + 1 : 0,
                         1);
  write_unit_ids(writer, first, count);
  write_memory_sizes(writer, first, count);
  dart_buffer_append_text(writer->text, "}");
  writer->num_units += count * host_class->bindings.count;
}

static bool joins_entry(const writer_t *writer, int32_t first, int32_t host) {
  const dart_host_t *hosts = writer->job->hosts;
  return host < writer->job->num_hosts && hosts[host].host_class == hosts[first].host_class &&
         !hosts[host].is_implied && !writer->is_split[first] && !writer->is_split[host];
}

static void write_nodes(writer_t *writer) {
  const dart_job_t *job = writer->job;
  for (int32_t host = 0; host < job->num_hosts; host++)
    if (job->hosts[host].machine != host)
      writer->is_split[host] = writer->is_split[job->hosts[host].machine] = true;
  dart_buffer_append_text(writer->text, ",\n  \"nodes\": ");
  dart_json_list_t list = dart_json_list_open(writer->text, 4, true);
  for (int32_t first = 0, end = 1; first < job->num_hosts; first = end++) {
    if (job->hosts[first].is_implied)
      continue;
    while (joins_entry(writer, first, end))
      end++;
    dart_json_list_next(&list);
    write_entry(writer, first, end - first);
  }
  dart_json_list_close(&list);
}

static dart_ret_t write_job(writer_t *writer) {
  dart_buffer_t *text = writer->text;
  dart_buffer_printf(text, "{\n  \"format\": \"%s\",\n  \"version\": %d", DART_JOB_FORMAT,
                     DART_JOB_VERSION);
  if (*writer->job->name) {
    dart_buffer_append_text(text, ",\n  \"name\": ");
    dart_append_json(text, writer->job->name);
  }
  DART_TRY(write_layouts(writer));
  write_binding_sets(writer);
  write_nodes(writer);
  if (writer->job->network) {
    json_t *network = dart_network_to_json(writer->job->network);
    dart_buffer_append_text(text, ",\n  \"network\": ");
    dart_json_append(text, network);
    json_decref(network);
  }
  dart_buffer_append_text(text, "\n}\n");
  return dart_buffer_status(text);
}

dart_ret_t dart_job_write(const dart_job_t *job, dart_buffer_t *text) {
  int32_t most_bindings = 0;
  for (int32_t host_class = 0; host_class < job->num_host_classes; host_class++)
    most_bindings = DART_MAX(most_bindings, job->host_classes[host_class].bindings.count);
  writer_t writer = {.job = job,
                     .text = text,
                     .saved_host_class = DART_NEW(int32_t, job->num_host_classes),
                     .is_split = DART_NEW(bool, job->num_hosts),
                     .ids = DART_NEW(int32_t, most_bindings),
                     .names = DART_NEW(const char *, job->num_hosts)};
  const dart_ret_t result = writer.saved_host_class && writer.is_split && writer.ids && writer.names
                                ? write_job(&writer)
                                : DART_ERR_NOMEM;
  dart_intern_release(&writer.layouts);
  free(writer.saved_host_class);
  free(writer.is_split);
  free(writer.ids);
  free(writer.names);
  return result;
}

dart_ret_t dart_job_save(const dart_job_t *job, const char *path) {
  DART_REQUIRE(job);
  DART_REQUIRE(path);
  dart_buffer_t text = {0};
  dart_ret_t result = dart_job_write(job, &text);
  /* A file that no release could open again is not worth an old one. */
  if (result == DART_OK)
    result = dart_json_check_limits(path, &text);
  if (result == DART_OK)
    result = dart_file_save(path, &text);
  dart_buffer_release(&text);
  return result;
}
