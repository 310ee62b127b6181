/* jansson would hold all of a million domains in memory, so this writes them as it goes. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "common/cli.h"
#include "domain/devices.h"
#include "domain/memories.h"
#include "domain/scope.h"
#include "domain/totals.h"
#include "render.h"

/* One append, of a length that is known once this is inlined: keys are most of the output. */
static inline void put_key(dart_buffer_t *out, const char *key) {
  const size_t length = strlen(key);
  char text[64] = ", \"";
  memcpy(text + 3, key, length + 1);
  memcpy(text + 3 + length, "\": ", 4);
  dart_buffer_append(out, text, length + 6);
}

/* These write null for what is negative or NULL. */
static inline void put_int(dart_buffer_t *out, const char *key, int64_t number) {
  put_key(out, key);
  if (number < 0)
    dart_buffer_append_text(out, "null");
  else
    dart_buffer_append_int(out, number);
}

static void put_real(dart_buffer_t *out, const char *key, double number) {
  put_key(out, key);
  if (number < 0)
    dart_buffer_append_text(out, "null");
  else
    dart_append_real(out, number, 9);
}

static inline void put_text(dart_buffer_t *out, const char *key, const char *text) {
  put_key(out, key);
  if (text)
    dart_append_json(out, text);
  else
    dart_buffer_append_text(out, "null");
}

static inline void put_bool(dart_buffer_t *out, const char *key, bool flag) {
  put_key(out, key);
  dart_buffer_append_text(out, flag ? "true" : "false");
}

static dart_ret_t put_units(dart_buffer_t *out, const dart_domain_t *domain) {
  put_int(out, "num_units", domain->num_units);
  put_key(out, "unit_ids");
  dart_buffer_append_text(out, "[");
  for (int i = 0; i < domain->num_units; i++) {
    dart_buffer_append_text(out, i > 0 ? ", " : "");
    dart_buffer_append_int(out, domain->unit_ids[i].id);
    DART_TRY(cli_write_if_full(out));
  }
  dart_buffer_append_text(out, "]");
  return DART_OK;
}

static const char *name_clock_source(unsigned sources) {
  if (sources == 0 || sources & 1U << DART_MHZ_UNKNOWN)
    return NULL;
  for (unsigned source = 0; source < DART_MHZ_NUM_SOURCES; source++)
    if (sources == 1U << source)
      return dart_mhz_source_names[source];
  return "mixed";
}

static dart_ret_t put_figures(dart_buffer_t *out, const dart_domain_t *domain) {
  const bool is_leaf = dart_domain_is_leaf(domain);
  dart_capacity_t capacity;
  DART_TRY(dart_domain_capacity(domain, &capacity));
  put_int(out, "thread_limit", is_leaf ? dump_share_of(domain)->thread_limit : -1);
  put_int(out, "num_cores", domain->num_cores);
  put_int(out, "num_threads", domain->num_threads);
  put_int(out, "min_threads", domain->min_threads);
  put_int(out, "max_threads", domain->max_threads);
  put_int(out, "min_cpu_mhz", domain->min_cpu_mhz);
  put_int(out, "max_cpu_mhz", domain->max_cpu_mhz);
  put_text(out, "mhz_source", name_clock_source(capacity.sources));
  put_real(out, "dmhz", domain->dmhz);
  put_real(out, "weight", is_leaf ? dump_weight_of(domain) : -1);
  put_int(out, "memory_bytes", domain->memory_bytes);
  put_bool(out, "is_symmetric", domain->is_symmetric);
  put_bool(out, "is_homogeneous", domain->is_homogeneous);
  put_bool(out, "shares_memory", domain->num_nodes == 1);
  return DART_OK;
}

static dart_ret_t put_cpus(dart_buffer_t *out, const dart_domain_t *domain) {
  if (!dump_is_within_node(domain))
    return DART_OK;
  dart_cpuset_t cpus = {0};
  DART_TRY(dart_domain_cpus(domain, &cpus));
  put_key(out, "cpus");
  dart_buffer_append_text(out, "\"");
  dart_cpuset_format(&cpus, out);
  dart_buffer_append_text(out, "\"");
  return DART_OK;
}

static dart_ret_t put_memories(dart_buffer_t *out, const dart_domain_t *domain) {
  if (!dump_is_within_node(domain))
    return DART_OK;
  dart_memory_list_t list;
  DART_TRY(dart_domain_list_memories(domain, &list));
  put_key(out, "memories");
  dart_buffer_append_text(out, "[");
  for (int32_t i = 0; i < list.count; i++) {
    dart_buffer_append_text(out, i > 0 ? ", {\"kind\": " : "{\"kind\": ");
    dart_append_json(out, dart_memory_kind_names[list.at[i].kind]);
    put_int(out, "bytes", list.at[i].bytes);
    put_int(out, "os_index", list.at[i].os_index);
    put_int(out, "mbps", list.at[i].mbps);
    if (list.at[i].card >= 0)
      put_int(out, "card", list.at[i].card);
    dart_buffer_append_text(out, "}");
  }
  dart_buffer_append_text(out, "]");
  free(list.at);
  return DART_OK;
}

static void put_device(dart_buffer_t *out, const dart_layout_device_t *device) {
  dart_buffer_append_text(out, "{\"kind\": ");
  dart_append_json(out, dart_device_kind_names[device->kind]);
  put_text(out, "vendor",
           device->kind == DART_DEVICE_GPU ? dart_vendor_names[device->vendor] : NULL);
  put_int(out, "index", device->index);
  put_text(out, "name", *device->name ? device->name : NULL);
  put_text(out, "pci_address", *device->pci ? device->pci : NULL);
  put_int(out, "numa_id", dart_device_numa(device));
  put_bool(out, "is_usable", device->is_usable);
  dart_buffer_append_text(out, "}");
}

static dart_ret_t put_devices(dart_buffer_t *out, const dart_domain_t *domain) {
  if (!dump_is_within_node(domain))
    return DART_OK;
  dart_device_list_t list = {0};
  const dart_ret_t result = dart_domain_list_devices(domain, DART_DEVICE_ANY, &list);
  put_key(out, "devices");
  dart_buffer_append_text(out, "[");
  for (int32_t i = 0; i < list.count; i++) {
    dart_buffer_append_text(out, i > 0 ? ", " : "");
    put_device(out, dart_job_device(domain->private_store->job, list.at[i]));
  }
  dart_buffer_append_text(out, "]");
  free(list.at);
  return result;
}

static void put_aliases(dart_buffer_t *out, const dart_domain_t *domain) {
  put_key(out, "aliases");
  dart_buffer_append_text(out, "[");
  for (int i = 0; i < domain->num_aliases; i++)
    dart_buffer_printf(out, "%s\"%s\"", i > 0 ? ", " : "", domain->aliases[i]->domain_tag);
  dart_buffer_append_text(out, "]");
}

/* One domain a line. `depth` is how many more levels to write. */
static dart_ret_t put_domain(dart_buffer_t *out, const dart_domain_t *domain, int32_t depth,
                             int indent) {
  dart_buffer_append_text(out, "\n");
  dart_buffer_append_spaces(out, (size_t)indent);
  dart_buffer_append_text(out, "{\"domain_tag\": ");
  dart_append_json(out, domain->domain_tag);
  put_text(out, "scope", dart_scope_name(domain->scope));
  put_int(out, "level", domain->level);
  put_int(out, "relative_index", domain->relative_index);
  put_int(out, "global_index", domain->global_index);
  put_text(out, "host", domain->host);
  put_int(out, "node_id", domain->node_id);
  put_int(out, "num_nodes", domain->num_nodes);
  put_int(out, "num_numa", domain->num_numa);
  DART_TRY(put_units(out, domain));
  DART_TRY(put_figures(out, domain));
  DART_TRY(put_cpus(out, domain));
  DART_TRY(put_memories(out, domain));
  DART_TRY(put_devices(out, domain));
  put_aliases(out, domain);
  const int count = dart_domain_count_children(domain);
  put_int(out, "num_domains", count);
  put_key(out, "children");
  dart_buffer_append_text(out, "[");
  for (int i = 0; depth > 0 && i < count; i++) {
    dart_domain_t scratch;
    dart_buffer_append_text(out, i > 0 ? "," : "");
    DART_TRY(put_domain(out, dart_domain_child(domain, i, &scratch), depth - 1, indent + 1));
  }
  dart_buffer_append_text(out, "]}");
  return cli_write_if_full(out);
}

static dart_ret_t put_view(dart_buffer_t *out, const dump_view_t *view) {
  static const char *const bases[DART_NUM_BASES] = {"base_clock", "top_clock", "cpu_count"};
  dart_buffer_append_text(out, "{\"format\": \"dart-domain-tree\", \"version\": 1");
  put_text(out, "weight_basis",
           view->job->num_units > 0 ? bases[dart_capacity_basis(&view->job->capacity)] : NULL);
  dart_buffer_append_text(out, ", \"root\":");
  DART_TRY(put_domain(out, view->top, view->options->depth, 1));
  for (int part = 0; part < view->num_parts; part++) {
    dart_buffer_append_text(out, part == 0 ? ",\n\"parts\": [" : ",");
    DART_TRY(put_domain(out, &view->parts[part], view->options->depth, 1));
  }
  dart_buffer_append_text(out, view->num_parts > 0 ? "],\n \"findings\": " : ",\n \"findings\": ");
  dart_diagnosis_write_json(view->diagnosis, out);
  dart_buffer_append_text(out, "}\n");
  return cli_write(out);
}

dart_ret_t dump_render_json(const dump_view_t *view) {
  dart_buffer_t out = {0};
  const dart_ret_t result = put_view(&out, view);
  dart_buffer_release(&out);
  return result;
}
