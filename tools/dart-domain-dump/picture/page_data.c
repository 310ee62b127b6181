/*
 * Each kind is described once. An entry then needs just its names and its unit ids, and those are
 * a first id and a pattern of offsets, which all nodes share in any regular order of ranks.
 */
#include "page_data.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/json_write.h"
#include "base/ranges.h"
#include "caption.h"
#include "domain/scope.h"
#include "domain/totals.h"
#include "internal/cli.h"
#include "job/io/job_file.h"
#include "job/usage.h"

typedef struct {
  const dump_scene_t *scene;
  const dart_job_t *job;
  dart_json_writer_t out;
  dump_contents_t contents;
  dart_intern_t patterns;
  dart_buffer_t text; /* scratch */
  int32_t *numbers;   /* scratch, one for each leaf */
  int32_t capacity;
} writer_t;

static int32_t first_host_of(const writer_t *writer) {
  const int32_t host = writer->contents.subdomains[0].host;
  return host < 0 ? -1 : writer->job->nodes[writer->job->hosts[host].node].first_host;
}

static dart_ret_t list_contents(writer_t *writer, const dump_entry_t *entry) {
  DART_TRY(dump_contents_list(&writer->contents, entry->domain, entry->is_node));
  return DART_RESERVE(writer->numbers, writer->capacity, writer->contents.num_leaves + 1);
}

/* The last components of the tags of the subdomain's leaves, in the order of their unit ids. */
static json_t *labels_to_json(writer_t *writer, const dump_subdomain_t *subdomain) {
  const dump_leaf_t *leaves = writer->contents.leaves + subdomain->first_leaf;
  const int32_t count = subdomain->num_leaves > 0 ? subdomain->domain->num_units : 0;
  for (int32_t i = 0; i < count; i++)
    writer->numbers[i] = -1;
  for (int32_t i = 0; i < subdomain->num_leaves; i++)
    writer
        ->numbers[dart_ids_lower_bound(dart_domain_ids(subdomain->domain), count, leaves[i].unit)] =
        (int32_t)leaves[i].label;
  int32_t kept = 0;
  for (int32_t i = 0; i < count; i++)
    if (writer->numbers[i] >= 0)
      writer->numbers[kept++] = writer->numbers[i];
  dart_buffer_t text = {0};
  dart_ranges_format(writer->numbers, dart_domain_is_leaf(subdomain->domain) ? 0 : kept, 0, &text);
  return dart_json_take_text(&text);
}

/* Writes an item of the open array. "<" is escaped, since it could end the script element. */
static dart_ret_t put_record(writer_t *writer, json_t *record) {
  dart_buffer_truncate(&writer->text, 0);
  dart_json_append(&writer->text, record, writer->out.flags);
  DART_TRY(dart_buffer_status(&writer->text));
  dart_json_start(&writer->out, NULL);
  for (const char *at = writer->text.data; *at;) {
    const size_t length = strcspn(at, "<");
    dart_buffer_append(writer->out.text, at, length);
    dart_buffer_append_text(writer->out.text, at[length] ? "\\u003c" : "");
    at += length + (at[length] != '\0');
  }
  return cli_write_if_full(writer->out.text);
}

/* The name and the details of a card or a kind of core; null for any other domain. */
static json_t *processors_to_json(const dart_job_t *job, const dump_subdomain_t *subdomain,
                                  const dart_cpuset_t *cpus) {
  if (subdomain->domain->scope != DART_LOCALITY_SCOPE_PROC_GROUP || subdomain->host < 0)
    return json_null();
  dart_buffer_t name = {0};
  const char *core_type = dump_name_processors(job, subdomain, cpus, &name);
  return json_pack("{so so s[ii]}", "name", dart_json_take_text(&name), "coreType",
                   dart_json_string(core_type), "cpusEach", subdomain->domain->min_threads,
                   subdomain->domain->max_threads);
}

static json_t *subdomain_to_json(writer_t *writer, const dump_subdomain_t *subdomain) {
  const dart_domain_t *domain = subdomain->domain;
  dart_cpuset_t cpus = {0};
  if (subdomain->host >= 0 && dart_domain_cpus(domain, &cpus) != DART_OK)
    return NULL;
  return json_pack(
      "{ss ss si si si si si s[ii] sI si si so so so}", "scope", dart_scope_name(domain->scope),
      "suffix", domain->domain_tag + strlen(writer->contents.subdomains[0].domain->domain_tag),
      "parent", subdomain->parent, "host",
      subdomain->host < 0 ? 0 : subdomain->host - first_host_of(writer), "nodes", domain->num_nodes,
      "units", domain->num_units, "cores", domain->num_cores, "mhz", domain->min_cpu_mhz,
      domain->max_cpu_mhz, "bytes", (json_int_t)domain->memory_bytes, "firstLeaf",
      subdomain->first_leaf, "numLeaves", subdomain->num_leaves, "cpus", dart_cpuset_to_json(&cpus),
      "labels", labels_to_json(writer, subdomain), "processors",
      processors_to_json(writer->job, subdomain, &cpus));
}

static json_t *binding_to_json(const dart_job_t *job, dart_place_t place) {
  const dart_share_t *share = dart_job_share(job, place);
  json_t *array =
      json_pack("[o i i i o]", dart_cpulist_to_json(dart_job_binding(job, place)->mask),
                dart_job_binding(job, place)->settings.omp_threads, share->thread_limit,
                share->figures.num_cores, dart_json_rounded(dart_share_weight(job, share), 3));
  for (int32_t i = 0; i < share->num_devices; i++) {
    dart_buffer_t name = {0};
    dump_append_device_name(
        &name, dart_job_device(job, (dart_device_ref_t){place.host, share->devices[i]}));
    array = dart_json_push(array, dart_json_take_text(&name));
  }
  return array;
}

static dart_ret_t put_kind(writer_t *writer, const dump_entry_t *entry) {
  DART_TRY(list_contents(writer, entry));
  json_t *subdomains = json_array();
  for (int32_t subdomain = 0; subdomain < writer->contents.num_subdomains; subdomain++)
    subdomains = dart_json_push(subdomains,
                                subdomain_to_json(writer, &writer->contents.subdomains[subdomain]));
  json_t *bindings = json_array();
  for (int32_t leaf = 0; leaf < writer->contents.num_leaves; leaf++)
    bindings =
        dart_json_push(bindings, binding_to_json(writer->job, writer->contents.leaves[leaf].place));
  return put_record(writer, json_pack("{so so}", "subdomains", subdomains, "bindings", bindings));
}

static dart_ret_t put_kinds(writer_t *writer) {
  const dump_catalog_t *catalog = writer->scene->catalog;
  int32_t *first_entries = DART_NEW(int32_t, catalog->num_kinds);
  if (!first_entries)
    return DART_ERR_NOMEM;
  for (int32_t entry = catalog->num_entries - 1; entry >= 0; entry--)
    first_entries[catalog->entries[entry].kind] = entry;
  dart_ret_t result = DART_OK;
  for (int32_t kind = 0; kind < catalog->num_kinds && result == DART_OK; kind++)
    result = put_kind(writer, &catalog->entries[first_entries[kind]]);
  free(first_entries);
  return result;
}

static dart_ret_t put_entry(writer_t *writer, int32_t number) {
  const dump_entry_t *entry = &writer->scene->catalog->entries[number];
  DART_TRY(list_contents(writer, entry));
  const dump_contents_t *contents = &writer->contents;
  const int32_t lowest = contents->num_leaves > 0 ? entry->domain->unit_ids[0].id : 0;
  for (int32_t leaf = 0; leaf < contents->num_leaves; leaf++)
    writer->numbers[leaf] = contents->leaves[leaf].unit - lowest;
  dart_buffer_truncate(&writer->text, 0);
  dart_ranges_format(writer->numbers, contents->num_leaves, 0, &writer->text);
  DART_TRY(dart_buffer_status(&writer->text));
  int32_t pattern = 0;
  DART_TRY(dart_intern_add(&writer->patterns, dart_buffer_text(&writer->text), writer->text.size,
                           &pattern));
  json_t *record = json_pack("[s i i i i i o]", entry->domain->domain_tag, entry->parent,
                             entry->kind, writer->scene->fold_of[number], lowest, pattern,
                             dart_json_string(entry->domain->host));

  /* The node's host names follow, unless its only host has the entry's name. */
  const dart_job_t *job = writer->job;
  const int32_t first = first_host_of(writer);
  const int32_t end = first < 0 ? first : job->nodes[job->hosts[first].node + 1].first_host;
  if (end != first + 1 || strcmp(dart_job_host_name(job, first), entry->domain->host) != 0)
    for (int32_t host = first; host < end; host++)
      record = dart_json_push(record, dart_json_string(dart_job_host_name(job, host)));
  return put_record(writer, record);
}

static dart_ret_t put_watched_units(writer_t *writer) {
  const dart_usage_t *usage = writer->job->usage;
  for (int32_t id = 0; usage && id < usage->count; id++) {
    const dart_unit_usage_t *unit = &usage->units[id];
    const double *losses = unit->losses;
    DART_TRY(put_record(writer, json_pack("[o i o o o o o o]", dart_json_string(unit->name),
                                          unit->pid, dart_json_rounded(unit->seconds, 1),
                                          dart_json_rounded(losses[DART_LOSS_CROWDED], 2),
                                          dart_json_rounded(losses[DART_LOSS_CONTENDED], 2),
                                          dart_json_rounded(losses[DART_LOSS_THROTTLED], 2),
                                          dart_json_rounded(losses[DART_LOSS_REMOTE], 2),
                                          dart_json_string(unit->neighbours))));
  }
  return DART_OK;
}

static dart_ret_t put_busy_cpus(writer_t *writer) {
  const dart_job_t *job = writer->job;
  for (int32_t id = 0; job->usage && id < job->usage->count; id++) {
    const dart_unit_usage_t *unit = &job->usage->units[id];
    if (unit->num_cpus > 0)
      DART_TRY(put_record(writer, json_pack("[o o]",
                                            dart_json_string(dart_job_host_name(
                                                job, dart_job_locate(job, id).host)),
                                            dart_json_ints(unit->cpus_busy, unit->num_cpus))));
  }
  return DART_OK;
}

static dart_ret_t put_all(writer_t *writer) {
  dart_json_writer_t *out = &writer->out;
  dart_json_open(out, NULL, '{');
  dart_json_open(out, "kinds", '[');
  DART_TRY(put_kinds(writer));
  dart_json_close(out, ']');
  dart_json_open(out, "entries", '[');
  for (int32_t number = 0; number < writer->scene->catalog->num_entries; number++)
    DART_TRY(put_entry(writer, number));
  dart_json_close(out, ']');
  dart_json_open(out, "patterns", '[');
  for (int32_t pattern = 0; pattern < writer->patterns.count; pattern++)
    DART_TRY(put_record(writer, json_string(dart_intern_key(&writer->patterns, pattern))));
  dart_json_close(out, ']');
  dart_json_open(out, "watched", '[');
  DART_TRY(put_watched_units(writer));
  dart_json_close(out, ']');
  dart_json_open(out, "busy", '[');
  DART_TRY(put_busy_cpus(writer));
  dart_json_close(out, ']');
  dart_json_close(out, '}');
  return DART_OK;
}

dart_ret_t dump_write_page_data(const dump_scene_t *scene, dart_buffer_t *out) {
  writer_t writer = {.scene = scene,
                     .job = scene->view->job,
                     .out = {.text = out, .flags = JSON_COMPACT | JSON_REAL_PRECISION(15)}};
  const dart_ret_t result = put_all(&writer);
  dump_contents_release(&writer.contents);
  dart_intern_release(&writer.patterns);
  dart_buffer_release(&writer.text);
  free(writer.numbers);
  return result;
}
