#include <stdio.h>
#include <string.h>

#include "base/array.h"
#include "base/file.h"
#include "base/hostlist.h"
#include "base/json_write.h"
#include "base/ranges.h"
#include "job/io/job_file.h"
#include "job/job.h"
#include "network/network.h"

typedef struct {
  const dart_job_t *job;
  dart_json_writer_t out;
  dart_intern_t layouts;     /* numbered by their addresses */
  int32_t *saved_host_class; /* each host class's number in the file, from 1; 0 if it is left out */
  bool *is_split;            /* for each host: whether it shares its machine with another */
  int32_t *ids;              /* scratch, for one host */
  const char **names;        /* scratch, for one entry */
  int32_t num_units;         /* so far */
} writer_t;

/* The key of an entry in "layouts" or "seatings". */
typedef struct {
  char text[24];
} name_t;

static name_t name_of(const char *stem, int32_t number) {
  name_t name;
  snprintf(name.text, sizeof name.text, "%s%d", stem, number);
  return name;
}

static dart_ret_t write_layouts(writer_t *writer) {
  const dart_job_t *job = writer->job;
  dart_json_open(&writer->out, "layouts", '{');
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_layout_t *layout = dart_job_host_class(job, host)->layout;
    const int32_t known = writer->layouts.count;
    int32_t number = -1;
    if (!job->hosts[host].is_implied)
      DART_TRY(dart_intern_add(&writer->layouts, &layout, sizeof layout, &number));
    if (number == known)
      dart_json_write(&writer->out, name_of("layout", number + 1).text,
                      dart_layout_to_json(layout));
  }
  dart_json_close(&writer->out, '}');
  return DART_OK;
}

static void write_bindings(writer_t *writer) {
  const dart_job_t *job = writer->job;
  dart_json_open(&writer->out, "seatings", '{');
  for (int32_t host = 0, count = 0; host < job->num_hosts; host++) {
    const dart_host_bindings_t *bindings = &dart_job_host_class(job, host)->bindings;
    int32_t *number = &writer->saved_host_class[job->hosts[host].host_class];
    if (*number > 0 || bindings->count == 0)
      continue;
    *number = ++count;
    dart_json_write(&writer->out, name_of("seating", count).text,
                    dart_host_bindings_to_json(bindings));
  }
  dart_json_close(&writer->out, '}');
}

static bool is_plain_name(const char *name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-";
  return *name && name[strspn(name, plain)] == '\0';
}

static json_t *names_to_json(const writer_t *writer, int32_t first, int32_t count) {
  bool are_plain = true;
  for (int32_t i = 0; i < count; i++) {
    writer->names[i] = dart_job_host_name(writer->job, first + i);
    are_plain = are_plain && is_plain_name(writer->names[i]);
  }
  if (are_plain) {
    dart_buffer_t list = {0};
    dart_hostlist_fold(writer->names, count, &list);
    return dart_json_take_text(&list);
  }
  json_t *names = json_array();
  for (int32_t i = 0; i < count; i++)
    names = dart_json_push(names, dart_json_string(writer->names[i]));
  return names;
}

/* Whether the ids continue from those so far, with these steps between hosts and within one. */
static bool follows_order(const writer_t *writer, int32_t first, int32_t count, int32_t host_step,
                          int32_t unit_step) {
  const int32_t num_units = dart_job_host_class(writer->job, first)->bindings.count;
  for (int32_t i = 0; i < count; i++)
    for (int32_t index = 0; index < num_units; index++)
      if (dart_job_unit_at(writer->job, first + i, index) !=
          writer->num_units + i * host_step + index * unit_step)
        return false;
  return true;
}

static json_t *unit_ids_to_json(const writer_t *writer, int32_t host) {
  const int32_t num_units = dart_job_host_class(writer->job, host)->bindings.count;
  for (int32_t index = 0; index < num_units; index++)
    writer->ids[index] = dart_job_unit_at(writer->job, host, index);
  dart_buffer_t ranges = {0};
  dart_ranges_format(writer->ids, num_units, 0, &ranges);
  return dart_json_take_text(&ranges);
}

static json_t *memory_sizes_to_json(const writer_t *writer, int32_t host) {
  json_t *sizes = json_array();
  for (int32_t i = 0; i < dart_job_host_class(writer->job, host)->layout->num_memories; i++)
    sizes = dart_json_push(sizes, dart_json_at_least(dart_job_memory_mib(writer->job, host)[i], 0));
  return sizes;
}

static void write_each_host(writer_t *writer, const char *key, int32_t first, int32_t count,
                            json_t *(*to_json)(const writer_t *writer, int32_t host)) {
  dart_json_open(&writer->out, key, '[');
  for (int32_t host = first; host < first + count; host++)
    dart_json_write(&writer->out, NULL, to_json(writer, host));
  dart_json_close(&writer->out, ']');
}

static void write_entry(writer_t *writer, int32_t first, int32_t count) {
  const dart_host_t *host = &writer->job->hosts[first];
  const dart_layout_t *layout = dart_job_host_class(writer->job, first)->layout;
  const int32_t num_units = dart_job_host_class(writer->job, first)->bindings.count;
  const name_t layout_name =
      name_of("layout", dart_intern_find(&writer->layouts, &layout, sizeof layout) + 1);
  const name_t units_name = name_of("seating", writer->saved_host_class[host->host_class]);
  const bool is_block = follows_order(writer, first, count, num_units, 1);
  const bool is_cyclic = !is_block && follows_order(writer, first, count, 1, count);
  bool has_own_sizes = false;
  for (int32_t other = first; other < first + count; other++)
    for (int32_t i = 0; i < layout->num_memories; i++)
      has_own_sizes |=
          dart_job_memory_mib(writer->job, other)[i] != layout->memories[i].typical_mib;
  json_t *fields =
      json_pack("{so ss ss? so ss?}", "hosts", names_to_json(writer, first, count), "layout",
                layout_name.text, "units", num_units > 0 ? units_name.text : NULL, "machine",
                writer->is_split[first] ? json_integer(host->machine + 1) : json_null(), "order",
                is_cyclic ? "cyclic" : NULL);
  dart_json_open(&writer->out, NULL, '{');
  dart_json_write_fields(&writer->out, dart_json_without_nulls(fields));
  if (!is_block && !is_cyclic)
    write_each_host(writer, "unit_ids", first, count, unit_ids_to_json);
  if (has_own_sizes)
    write_each_host(writer, "memory_mib", first, count, memory_sizes_to_json);
  dart_json_close(&writer->out, '}');
  writer->num_units += count * num_units;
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
  dart_json_open(&writer->out, "nodes", '[');
  for (int32_t first = 0, end = 1; first < job->num_hosts; first = end++) {
    if (job->hosts[first].is_implied)
      continue;
    while (joins_entry(writer, first, end))
      end++;
    write_entry(writer, first, end - first);
  }
  dart_json_close(&writer->out, ']');
}

static int32_t version_of(const dart_job_t *job) {
  int32_t version = DART_MAX(job->launched_tasks > 0 || job->usage ? 2 : 1,
                             dart_network_file_version(job->network));
  for (int32_t i = 0; i < job->num_host_classes; i++) {
    const int32_t of_layout = dart_layout_version(job->host_classes[i].layout);
    const int32_t of_bindings = dart_host_bindings_version(&job->host_classes[i].bindings);
    version = DART_MAX(version, DART_MAX(of_layout, of_bindings));
  }
  return version;
}

static dart_ret_t write_job(writer_t *writer) {
  const dart_job_t *job = writer->job;
  dart_json_open(&writer->out, NULL, '{');
  dart_json_write_fields(
      &writer->out, json_pack("{ss si}", "format", DART_JOB_FORMAT, "version", version_of(job)));
  if (*job->name)
    dart_json_write(&writer->out, "name", dart_json_string(job->name));
  if (job->launched_tasks > 0)
    dart_json_write(&writer->out, "launched_tasks", json_integer(job->launched_tasks));
  DART_TRY(write_layouts(writer));
  write_bindings(writer);
  write_nodes(writer);
  if (job->usage)
    dart_usage_write(job->usage, &writer->out);
  if (job->network)
    dart_json_write(&writer->out, "network", dart_network_to_json(job->network));
  dart_json_close(&writer->out, '}');
  return dart_buffer_status(writer->out.text);
}

dart_ret_t dart_job_write(const dart_job_t *job, dart_buffer_t *text) {
  int32_t most_units = 0;
  for (int32_t host_class = 0; host_class < job->num_host_classes; host_class++)
    most_units = DART_MAX(most_units, job->host_classes[host_class].bindings.count);
  dart_arena_t arena = {0};
  writer_t writer = {.job = job,
                     .out.text = text,
                     .saved_host_class = DART_ARENA_NEW(&arena, int32_t, job->num_host_classes),
                     .is_split = DART_ARENA_NEW(&arena, bool, job->num_hosts),
                     .ids = DART_ARENA_NEW(&arena, int32_t, most_units),
                     .names = DART_ARENA_NEW(&arena, const char *, job->num_hosts)};
  const dart_ret_t result = writer.saved_host_class && writer.is_split && writer.ids && writer.names
                                ? write_job(&writer)
                                : DART_ERR_NOMEM;
  dart_intern_release(&writer.layouts);
  dart_arena_release(&arena);
  return result;
}

dart_ret_t dart_job_save(const dart_job_t *job, const char *path) {
  DART_REQUIRE(job);
  DART_REQUIRE(path);
  dart_buffer_t text = {0};
  dart_ret_t result = dart_job_write(job, &text);
  /* Never replace a file by one that is too large to load. */
  if (result == DART_OK)
    result = dart_json_check_limits(path, &text);
  if (result == DART_OK)
    result = dart_file_save(path, &text);
  dart_buffer_release(&text);
  return result;
}
