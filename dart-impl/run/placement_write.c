/* A placement as a table and as JSON. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/json_write.h"
#include "base/ranges.h"
#include "base/text.h"
#include "check/tree_json.h"
#include "job/io/job_file.h"
#include "launch/emit/columns.h"
#include "run/placement.h"

typedef struct {
  const dart_host_class_t *host_class;
  const dart_binding_t *binding;
  const dart_share_t *share;
} rank_t;

static rank_t rank_at(const dart_placement_t *placement, int32_t unit) {
  const dart_job_t *job = placement->job;
  const dart_place_t place = dart_job_locate(job, unit);
  return (rank_t){dart_job_host_class(job, place.host), dart_job_binding(job, place),
                  dart_job_share(job, place)};
}

static json_t *rank_to_json(const dart_placement_t *placement, int32_t unit) {
  const rank_t rank = rank_at(placement, unit);
  const dart_buffer_t *changes = &placement->changes[unit];
  json_t *devices = json_array();
  json_t *set = json_object();
  json_t *unset = json_array();
  for (int32_t i = 0; i < rank.share->num_devices; i++)
    devices = dart_json_push(
        devices, dart_device_to_json(placement->job,
                                     (dart_device_ref_t){dart_job_locate(placement->job, unit).host,
                                                         rank.share->devices[i]}));
  for (size_t at = 0; at < changes->size; at += strlen(changes->data + at) + 1) {
    const char *change = changes->data + at;
    const char *sign = strchr(change, '=');
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(change, "="), change);
    if (sign)
      set = dart_json_put(set, name, dart_json_string(sign + 1));
    else
      unset = dart_json_push(unset, json_string(name));
  }
  return json_pack("{si so si so so so}", "local_rank", placement->local_ranks[unit], "cpus",
                   dart_cpulist_to_json(rank.binding->mask), "threads",
                   rank.binding->settings.omp_threads, "devices", devices, "env", set, "unset",
                   unset);
}

dart_ret_t dart_placement_json(const dart_placement_t *placement, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(placement);
  dart_buffer_t text = {0};
  dart_json_writer_t out = {.text = &text};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out, json_pack("{ss si}", "format", "dart-run", "version", 1));
  dart_json_open(&out, "ranks", '[');
  for (int32_t unit = 0; unit < placement->count; unit++) {
    dart_json_start(&out, NULL);
    dart_json_append(&text, rank_to_json(placement, unit), 0);
  }
  dart_json_close(&out, ']');
  dart_json_close(&out, '}');
  return dart_buffer_hand_over(&text, DART_OK, text_out);
}

/* The cells of a row after its CPUs. Neighbours whose cells are equal share the row. */
static void describe(const dart_placement_t *placement, int32_t unit, dart_buffer_t *text) {
  const rank_t rank = rank_at(placement, unit);
  const dart_layout_t *layout = rank.host_class->layout;
  dart_cpuset_t cores = {0};
  dart_cpuset_t memories = {0};
  for (int32_t i = 0; i < rank.binding->mask.count; i++) {
    const int32_t core = dart_layout_core_of(layout, rank.binding->mask.at[i]);
    dart_cpuset_add(&cores, core);
    dart_cpuset_add(&memories, DART_MAX(0, layout->cores[core].numa));
  }
  dart_buffer_truncate(text, 0);
  dart_buffer_printf(text, "%d\t%d\t", dart_cpuset_count(&cores),
                     rank.binding->settings.omp_threads);
  dart_cpuset_format(&memories, text);
  dart_buffer_append_text(text, "\t");
  const size_t start = text->size;
  for (int32_t i = 0; i < rank.share->num_devices; i++) {
    const dart_layout_device_t *device = &layout->devices[rank.share->devices[i]];
    if (device->kind == DART_DEVICE_ETHERNET)
      continue;
    dart_buffer_append_text(text, text->size > start ? " " : "");
    if (device->kind == DART_DEVICE_GPU && device->index >= 0)
      dart_buffer_printf(text, "gpu%d", device->index);
    else
      dart_append_printable(text, *device->name ? device->name : device->pci);
  }
  dart_buffer_append_text(text, text->size > start ? "" : "-");
}

static void write_rows(const dart_placement_t *placement, dart_columns_t *columns) {
  dart_buffer_t row = {0};
  dart_buffer_t next = {0};
  for (int32_t first = 0, end = 0; first < placement->count; first = end) {
    dart_cpuset_t cpus = {0};
    describe(placement, first, &row);
    do {
      dart_cpulist_add_to(rank_at(placement, end++).binding->mask, &cpus);
      if (end < placement->count)
        describe(placement, end, &next);
    } while (end < placement->count &&
             strcmp(dart_buffer_text(&row), dart_buffer_text(&next)) == 0);
    dart_ranges_format(placement->local_ranks + first, end - first, 0, dart_columns_cell(columns));
    dart_cpuset_format(&cpus, dart_columns_cell(columns));
    dart_buffer_append_text(dart_columns_cell(columns), dart_buffer_text(&row));
  }
  columns->cells.failed |= row.failed || next.failed;
  dart_buffer_release(&row);
  dart_buffer_release(&next);
}

dart_ret_t dart_placement_report(const dart_placement_t *placement, char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(placement);
  dart_buffer_t text = {0};
  dart_append_printable(&text, dart_job_node_name(placement->job, 0));
  dart_buffer_printf(&text, ": %d rank%s\n", placement->count, dart_plural(placement->count));
  dart_columns_t columns =
      dart_columns_start("local ranks\tcpus\tcores each\tthreads each\tnuma\tdevices");
  write_rows(placement, &columns);
  return dart_buffer_hand_over(&text, dart_columns_finish(&columns, &text), text_out);
}
