/* Domains are serialized one at a time, so that a million of them never sit in memory as JSON. */
#include "check/tree_json.h"

#include <stdlib.h>

#include "base/json_write.h"
#include "check/diagnosis.h"
#include "domain/build.h"
#include "domain/devices.h"
#include "domain/leaf.h"
#include "domain/locality.h"
#include "domain/memories.h"
#include "domain/scope.h"
#include "domain/totals.h"
#include "job/io/job_file.h"

/* Enough digits for the 9 decimals of a weight, and too few to show binary rounding. */
#define FIELDS (JSON_EMBED | JSON_REAL_PRECISION(15))

/* Unknown figures are negative in the tree, and null here. */
static json_t *known(int64_t number) {
  return dart_json_at_least(number, 0);
}

static json_t *known_real(double number) {
  return number < 0 ? json_null() : dart_json_rounded(number, 9);
}

static const char *name_clock_source(unsigned sources) {
  if (sources == 0 || sources & 1U << DART_MHZ_UNKNOWN)
    return NULL;
  for (unsigned source = 0; source < DART_MHZ_NUM_SOURCES; source++)
    if (sources == 1U << source)
      return dart_mhz_source_names[source];
  return "mixed";
}

static json_t *place_to_json(const dart_domain_t *domain) {
  return json_pack("{ss ss so so so so so so so so}", "domain_tag", domain->domain_tag, "scope",
                   dart_scope_name(domain->scope), "level", known(domain->level), "relative_index",
                   known(domain->relative_index), "global_index", known(domain->global_index),
                   "host", dart_json_string(domain->host), "node_id", known(domain->node_id),
                   "num_nodes", known(domain->num_nodes), "num_numa", known(domain->num_numa),
                   "num_units", known(domain->num_units));
}

static json_t *figures_to_json(const dart_domain_t *domain) {
  const bool is_leaf = dart_domain_is_leaf(domain);
  dart_capacity_t capacity;
  if (dart_domain_capacity(domain, &capacity) != DART_OK)
    return NULL;
  return json_pack(
      "{so so so so so so so ss? so so so sb sb sb}", "thread_limit",
      known(is_leaf ? dart_leaf_share(domain)->thread_limit : -1), "num_cores",
      known(domain->num_cores), "num_threads", known(domain->num_threads), "min_threads",
      known(domain->min_threads), "max_threads", known(domain->max_threads), "min_cpu_mhz",
      known(domain->min_cpu_mhz), "max_cpu_mhz", known(domain->max_cpu_mhz), "mhz_source",
      name_clock_source(capacity.sources), "dmhz", known_real(domain->dmhz), "weight",
      known_real(is_leaf ? dart_leaf_weight(domain) : -1), "memory_bytes",
      known(domain->memory_bytes), "is_symmetric", domain->is_symmetric, "is_homogeneous",
      domain->is_homogeneous, "shares_memory", domain->num_nodes == 1);
}

static json_t *cpus_to_json(const dart_domain_t *domain) {
  dart_cpuset_t cpus = {0};
  return dart_domain_cpus(domain, &cpus) == DART_OK ? dart_cpuset_to_json(&cpus) : NULL;
}

static json_t *memories_to_json(const dart_domain_t *domain) {
  dart_memory_list_t list;
  if (dart_domain_list_memories(domain, &list) != DART_OK)
    return NULL;
  json_t *array = json_array();
  for (int32_t i = 0; i < list.count; i++) {
    json_t *memory = json_pack("{ss so so so}", "kind", dart_memory_kind_names[list.at[i].kind],
                               "bytes", known(list.at[i].bytes), "os_index",
                               known(list.at[i].os_index), "mbps", known(list.at[i].mbps));
    if (list.at[i].card >= 0)
      memory = dart_json_put(memory, "card", json_integer(list.at[i].card));
    array = dart_json_push(array, memory);
  }
  free(list.at);
  return array;
}

json_t *dart_device_to_json(const dart_job_t *job, dart_device_ref_t ref) {
  const dart_layout_device_t *device = dart_job_device(job, ref);
  return json_pack("{ss ss? so so so so so sb}", "kind", dart_device_kind_names[device->kind],
                   "vendor",
                   device->kind == DART_DEVICE_GPU ? dart_vendor_names[device->vendor] : NULL,
                   "index", known(device->index), "part", known(device->part), "name",
                   dart_json_string(*device->name ? device->name : NULL), "pci_address",
                   dart_json_string(*device->pci ? device->pci : NULL), "numa_id",
                   known(dart_device_numa(device)), "is_usable", dart_job_may_use(job, ref));
}

static json_t *devices_to_json(const dart_domain_t *domain) {
  dart_device_list_t list = {0};
  json_t *array =
      dart_domain_list_devices(domain, DART_DEVICE_ANY, &list) == DART_OK ? json_array() : NULL;
  for (int32_t i = 0; i < list.count; i++)
    array = dart_json_push(array, dart_device_to_json(domain->private_store->job, list.at[i]));
  free(list.at);
  return array;
}

/* The fields that come after the unit ids, but for the children. */
static json_t *contents_to_json(const dart_domain_t *domain) {
  json_t *object = figures_to_json(domain);
  if (dart_domain_is_within_node(domain)) {
    object = dart_json_put(object, "cpus", cpus_to_json(domain));
    object = dart_json_put(object, "memories", memories_to_json(domain));
    object = dart_json_put(object, "devices", devices_to_json(domain));
  }
  if (dart_leaf_has_unknown_gpus(domain))
    object = dart_json_put(object, "has_unknown_gpus", json_true());
  json_t *aliases = json_array();
  for (int i = 0; i < domain->num_aliases; i++)
    aliases = dart_json_push(aliases, json_string(domain->aliases[i]->domain_tag));
  object = dart_json_put(object, "aliases", aliases);
  return dart_json_put(object, "num_domains", json_integer(dart_domain_count_children(domain)));
}

/* One domain a line. `depth` is how many more levels to write. */
static dart_ret_t put_domain(const dart_tree_json_t *view, dart_json_writer_t *out, const char *key,
                             const dart_domain_t *domain, int32_t depth) {
  dart_json_start(out, key);
  dart_buffer_append_text(out->text, "{");
  dart_json_append(out->text, place_to_json(domain), FIELDS);
  dart_buffer_append_text(out->text, ", \"unit_ids\": ");
  dart_json_append_ints(out->text, dart_domain_ids(domain), domain->num_units);
  dart_buffer_append_text(out->text, ", ");
  dart_json_append(out->text, contents_to_json(domain), FIELDS);
  dart_buffer_append_text(out->text, ", \"children\": [");
  dart_json_writer_t children = {.text = out->text, .depth = out->depth + 1};
  for (int i = 0, count = depth > 0 ? dart_domain_count_children(domain) : 0; i < count; i++) {
    dart_domain_t scratch;
    DART_TRY(put_domain(view, &children, NULL, dart_domain_child(domain, i, &scratch), depth - 1));
  }
  dart_buffer_append_text(out->text, "]}");
  return view->drain ? view->drain(out->text) : DART_OK;
}

dart_ret_t dart_tree_json_write(const dart_tree_json_t *view, dart_buffer_t *text) {
  static const char *const bases[DART_NUM_BASES] = {"base_clock", "top_clock", "cpu_count"};
  const char *basis =
      view->job->num_units > 0 ? bases[dart_capacity_basis(&view->job->capacity)] : NULL;
  dart_json_writer_t out = {text, JSON_REAL_PRECISION(15)};
  dart_json_open(&out, NULL, '{');
  dart_json_write_fields(&out, json_pack("{ss si ss?}", "format", "dart-domain-tree", "version", 1,
                                         "weight_basis", basis));
  DART_TRY(put_domain(view, &out, "root", view->top, view->depth));
  if (view->num_parts > 0) {
    dart_json_open(&out, "parts", '[');
    for (int part = 0; part < view->num_parts; part++)
      DART_TRY(put_domain(view, &out, NULL, &view->parts[part], view->depth));
    dart_json_close(&out, ']');
  }
  dart_json_write(&out, "findings",
                  view->diagnosis ? dart_diagnosis_to_json(view->diagnosis) : json_null());
  dart_json_close(&out, '}');
  return dart_buffer_status(text);
}

dart_ret_t dart_job_json(const dart_job_t *job, const dart_diagnosis_t *diagnosis,
                         char **text_out) {
  DART_REQUIRE(text_out);
  *text_out = NULL;
  DART_REQUIRE(job);
  unsigned flags = 0;
  dart_domain_t *root = NULL;
  dart_buffer_t text = {0};
  DART_TRY(dart_tree_flags_from_environment(&flags));
  DART_TRY(dart_job_tree(job, flags, &root));
  const dart_ret_t result =
      dart_tree_json_write(&(dart_tree_json_t){job, root, .depth = INT32_MAX, diagnosis}, &text);
  dart_domain_destroy(root);
  return dart_buffer_hand_over(&text, result, text_out);
}
