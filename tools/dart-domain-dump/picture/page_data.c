/*
 * Each kind is described once. An entry then needs just its names and its unit ids, and those are
 * a first id and a pattern of offsets, which all nodes share in any regular order of ranks.
 */
#include "page_data.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/ranges.h"
#include "base/text.h"
#include "caption.h"
#include "common/cli.h"
#include "domain/scope.h"
#include "domain/totals.h"

typedef struct {
  const dump_scene_t *scene;
  const dart_job_t *job;
  dart_buffer_t *out;
  dump_contents_t contents;
  dart_intern_t patterns;
  dart_buffer_t text; /* scratch */
  int32_t *numbers;   /* scratch, one for each slot */
  int32_t capacity;
} writer_t;

static int32_t first_host_of(const writer_t *writer) {
  const int32_t host = writer->contents.rooms[0].host;
  return host < 0 ? -1 : writer->job->nodes[writer->job->hosts[host].node].first_host;
}

static dart_ret_t list_contents(writer_t *writer, const dump_entry_t *entry) {
  DART_TRY(dump_contents_list(&writer->contents, entry));
  return DART_RESERVE(writer->numbers, writer->capacity, writer->contents.num_slots + 1);
}

/* The ends of the tags of the room's leaves, in the order of their unit ids. */
static void put_labels(writer_t *writer, const dump_room_t *room) {
  const dump_slot_t *slots = writer->contents.slots + room->first_slot;
  const int32_t count = room->num_slots > 0 ? room->domain->num_units : 0;
  for (int32_t i = 0; i < count; i++)
    writer->numbers[i] = -1;
  for (int32_t i = 0; i < room->num_slots; i++)
    writer->numbers[dart_ids_lower_bound(dart_domain_ids(room->domain), count, slots[i].unit)] =
        (int32_t)slots[i].label;
  int32_t kept = 0;
  for (int32_t i = 0; i < count; i++)
    if (writer->numbers[i] >= 0)
      writer->numbers[kept++] = writer->numbers[i];
  dart_buffer_append_text(writer->out, ",\"labels\":\"");
  dart_ranges_format(writer->numbers, dart_domain_is_leaf(room->domain) ? 0 : kept, 0, writer->out);
  dart_buffer_append_text(writer->out, "\"");
}

static dart_ret_t put_room(writer_t *writer, const dump_room_t *room) {
  dart_buffer_t *out = writer->out;
  const dart_domain_t *domain = room->domain;
  dart_cpuset_t cpus = {0};
  if (room->host >= 0)
    DART_TRY(dart_domain_cpus(domain, &cpus));
  dart_buffer_printf(
      out,
      "{\"scope\":\"%s\",\"suffix\":\"%s\",\"parent\":%d,\"host\":%d,\"nodes\":%d,\"units\":%d,"
      "\"cores\":%d,\"mhz\":[%d,%d],\"bytes\":%lld,\"firstSlot\":%d,\"numSlots\":%d,\"cpus\":\"",
      dart_scope_name(domain->scope),
      domain->domain_tag + strlen(writer->contents.rooms[0].domain->domain_tag), room->parent,
      room->host < 0 ? 0 : room->host - first_host_of(writer), domain->num_nodes, domain->num_units,
      domain->num_cores, domain->min_cpu_mhz, domain->max_cpu_mhz, (long long)domain->memory_bytes,
      room->first_slot, room->num_slots);
  dart_cpuset_format(&cpus, out);
  dart_buffer_append_text(out, "\"");
  put_labels(writer, room);
  dart_buffer_append_text(out, "}");
  return DART_OK;
}

static dart_ret_t put_binding(writer_t *writer, const dump_slot_t *slot) {
  dart_buffer_t *out = writer->out;
  const dart_share_t *share = dart_job_share(writer->job, slot->place);
  dart_buffer_append_text(out, "[\"");
  dart_cpulist_format(dart_job_binding(writer->job, slot->place)->mask, out);
  dart_buffer_printf(out, "\",%d,%d,", share->thread_limit, share->figures.num_cores);
  dart_append_real(out, dump_weight_of_share(writer->job, share), 3);
  for (int32_t i = 0; i < share->num_devices; i++) {
    dart_buffer_truncate(&writer->text, 0);
    dump_append_device_name(
        &writer->text,
        dart_job_device(writer->job, (dart_device_ref_t){slot->place.host, share->devices[i]}));
    dart_buffer_append_text(out, ",");
    dart_append_json(out, dart_buffer_text(&writer->text));
  }
  dart_buffer_append_text(out, "]");
  return dart_buffer_status(&writer->text);
}

static dart_ret_t put_kind(writer_t *writer, const dump_entry_t *model) {
  dart_buffer_t *out = writer->out;
  DART_TRY(list_contents(writer, model));
  dart_buffer_append_text(out, "\n{\"rooms\":[");
  for (int32_t room = 0; room < writer->contents.num_rooms; room++) {
    dart_buffer_append_text(out, room > 0 ? "," : "");
    DART_TRY(put_room(writer, &writer->contents.rooms[room]));
  }
  dart_buffer_append_text(out, "],\"seats\":[");
  for (int32_t slot = 0; slot < writer->contents.num_slots; slot++) {
    dart_buffer_append_text(out, slot > 0 ? "," : "");
    DART_TRY(put_binding(writer, &writer->contents.slots[slot]));
  }
  dart_buffer_append_text(out, "]}");
  return cli_write_if_full(out);
}

static dart_ret_t put_kinds(writer_t *writer) {
  const dump_census_t *census = writer->scene->census;
  int32_t *models = DART_NEW(int32_t, census->num_kinds);
  if (!models)
    return DART_ERR_NOMEM;
  for (int32_t entry = census->num_entries - 1; entry >= 0; entry--)
    models[census->entries[entry].kind] = entry;
  dart_ret_t result = DART_OK;
  for (int32_t kind = 0; kind < census->num_kinds && result == DART_OK; kind++) {
    dart_buffer_append_text(writer->out, kind > 0 ? "," : "");
    result = put_kind(writer, &census->entries[models[kind]]);
  }
  free(models);
  return result;
}

static dart_ret_t put_units(writer_t *writer, const dump_entry_t *entry) {
  const dump_contents_t *contents = &writer->contents;
  const int32_t lowest = contents->num_slots > 0 ? entry->domain->unit_ids[0].id : 0;
  for (int32_t slot = 0; slot < contents->num_slots; slot++)
    writer->numbers[slot] = contents->slots[slot].unit - lowest;
  dart_buffer_truncate(&writer->text, 0);
  dart_ranges_format(writer->numbers, contents->num_slots, 0, &writer->text);
  DART_TRY(dart_buffer_status(&writer->text));
  int32_t pattern = 0;
  DART_TRY(dart_intern_add(&writer->patterns, dart_buffer_text(&writer->text), writer->text.size,
                           &pattern));
  dart_buffer_printf(writer->out, "%d,%d", lowest, pattern);
  return DART_OK;
}

/* The entry's own name, and then its node's hosts, unless there is just one of that name. */
static void put_names(writer_t *writer, const dump_entry_t *entry) {
  const dart_job_t *job = writer->job;
  dart_buffer_append_text(writer->out, ",");
  dart_append_json(writer->out, entry->domain->host);
  const int32_t first = first_host_of(writer);
  const int32_t end = first < 0 ? first : job->nodes[job->hosts[first].node + 1].first_host;
  if (end == first + 1 && strcmp(dart_job_host_name(job, first), entry->domain->host) == 0)
    return;
  for (int32_t host = first; host < end; host++) {
    dart_buffer_append_text(writer->out, ",");
    dart_append_json(writer->out, dart_job_host_name(job, host));
  }
}

static dart_ret_t put_all(writer_t *writer) {
  const dump_census_t *census = writer->scene->census;
  dart_buffer_t *out = writer->out;
  dart_buffer_append_text(out, "{\"kinds\":[");
  DART_TRY(put_kinds(writer));
  dart_buffer_append_text(out, "],\n\"entries\":[");
  for (int32_t number = 0; number < census->num_entries; number++) {
    const dump_entry_t *entry = &census->entries[number];
    DART_TRY(list_contents(writer, entry));
    dart_buffer_printf(out, "%s\n[\"%s\",%d,%d,%d,", number > 0 ? "," : "",
                       entry->domain->domain_tag, entry->parent, entry->kind,
                       writer->scene->fold_of[number]);
    DART_TRY(put_units(writer, entry));
    put_names(writer, entry);
    dart_buffer_append_text(out, "]");
    DART_TRY(cli_write_if_full(out));
  }
  dart_buffer_append_text(out, "],\n\"patterns\":[");
  for (int32_t pattern = 0; pattern < writer->patterns.count; pattern++) {
    dart_buffer_printf(out, "%s\n\"%s\"", pattern > 0 ? "," : "",
                       dart_intern_key(&writer->patterns, pattern));
    DART_TRY(cli_write_if_full(out));
  }
  dart_buffer_append_text(out, "]}");
  return DART_OK;
}

dart_ret_t dump_write_page_data(const dump_scene_t *scene, dart_buffer_t *out) {
  writer_t writer = {.scene = scene, .job = scene->view->job, .out = out};
  const dart_ret_t result = put_all(&writer);
  dump_contents_release(&writer.contents);
  dart_intern_release(&writer.patterns);
  dart_buffer_release(&writer.text);
  free(writer.numbers);
  return result;
}
