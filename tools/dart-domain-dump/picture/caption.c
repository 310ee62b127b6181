#include "caption.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/ranges.h"
#include "dart-domain-dump/lines.h"
#include "domain/totals.h"

enum {
  LIST_COLUMNS = 28
};

static void put_count(dump_pen_t *pen, int64_t count, const char *noun) {
  dump_pen_separate(pen);
  dump_append_count(&pen->text, count, noun);
  dump_pen_put(pen, DUMP_INK_PLAIN);
}

static void put_cores(dump_pen_t *pen, const dart_domain_t *domain) {
  put_count(pen, domain->num_cores, "core");
  if (domain->max_threads > domain->min_threads)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "(%d-%d CPUs each)", domain->min_threads,
                    domain->max_threads);
  else if (domain->max_threads > 1)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "(%d CPUs each)", domain->max_threads);
}

static void put_clock(dump_pen_t *pen, int low_mhz, int high_mhz) {
  if (low_mhz <= 0)
    return;
  dump_pen_separate(pen);
  dart_append_real(&pen->text, low_mhz / 1000.0, 2);
  if (high_mhz > low_mhz) {
    dart_buffer_append_text(&pen->text, "-");
    dart_append_real(&pen->text, high_mhz / 1000.0, 2);
  }
  dump_pen_printf(pen, DUMP_INK_PLAIN, " GHz");
}

static void put_size(dump_pen_t *pen, int64_t bytes) {
  if (bytes <= 0)
    return;
  dump_pen_separate(pen);
  dump_append_size(&pen->text, bytes);
  dump_pen_put(pen, DUMP_INK_PLAIN);
}

static void put_list(dump_pen_t *pen, dump_ink_t ink, const char *noun, const int32_t *ids,
                     int32_t count) {
  dart_buffer_printf(&pen->text, "%s%s ", noun, count > 1 && ink == DUMP_INK_PLAIN ? "s" : "");
  dart_ranges_format(ids, count, LIST_COLUMNS, &pen->text);
  dump_pen_put(pen, ink);
}

static void put_cpus(dump_pen_t *pen, const dart_cpuset_t *cpus) {
  if (dart_cpuset_count(cpus) == 0)
    return;
  dump_pen_separate(pen);
  dart_buffer_append_text(&pen->text, dart_cpuset_count(cpus) > 1 ? "CPUs " : "CPU ");
  dart_cpuset_format(cpus, &pen->text);
  if (pen->text.size > LIST_COLUMNS + strlen("CPUs ")) {
    dart_buffer_truncate(&pen->text, LIST_COLUMNS);
    const char *comma = strrchr(pen->text.data, ',');
    dart_buffer_truncate(&pen->text, comma ? (size_t)(comma - pen->text.data) : LIST_COLUMNS);
    dart_buffer_append_text(&pen->text, ",...");
  }
  dump_pen_put(pen, DUMP_INK_PLAIN);
}

dart_ret_t dump_put_units(dump_scene_t *scene, const dump_contents_t *contents,
                          const int32_t *leaves, int32_t count) {
  dump_pen_t *pen = &scene->pen;
  dump_pen_printf(pen, DUMP_INK_PLAIN, count == 0 ? "no units" : count == 1 ? "unit" : "units");
  if (count == 0)
    return DART_OK;
  int32_t *units = DART_NEW(int32_t, count);
  if (!units)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < count; i++)
    units[i] = contents->leaves[leaves[i]].unit;
  dart_ret_t result = dart_ids_sort(units, count);
  dart_ranges_format(units, count, LIST_COLUMNS, &pen->text);
  free(units);
  if (scene->is_for_page && scene->view->job->num_nodes > 1) /* the page may put longer ids here */
    dump_pen_reserve(pen,
                     DART_MIN(count, 2) * (dump_count_digits(scene->view->job->num_units) + 1));

  dart_buffer_t attribute = {0};
  dart_buffer_append_text(&attribute, "data-leaves=\"");
  dart_ranges_format(leaves, count, 0, &attribute);
  dart_buffer_append_text(&attribute, "\"");
  if (result == DART_OK)
    result = dart_buffer_status(&attribute);
  dump_pen_put_marked(pen, scene->is_for_page ? attribute.data : NULL);
  dart_buffer_release(&attribute);
  return result;
}

/* A subdomain's leaves are followed by those of the subdomains within it. */
static dart_ret_t put_units_of_subdomain(dump_scene_t *scene, const dump_contents_t *contents,
                                         const dump_subdomain_t *subdomain) {
  const int32_t count = subdomain->domain->num_units;
  int32_t *leaves = DART_NEW(int32_t, count);
  if (!leaves)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < count; i++)
    leaves[i] = subdomain->first_leaf + i;
  dump_pen_separate(&scene->pen);
  const dart_ret_t result = dump_put_units(scene, contents, leaves, count);
  free(leaves);
  return result;
}

/* Names the NUMA nodes, by OS number, or the sockets that hold those CPUs. */
static dart_ret_t put_owners(dump_pen_t *pen, const dart_layout_t *layout,
                             const dart_cpuset_t *cpus, dart_locality_scope_t scope) {
  const bool is_numa = scope == DART_LOCALITY_SCOPE_NUMA;
  dart_cpuset_t owners = {0};
  DART_CPUSET_EACH(cpu, cpus) {
    const int32_t owner = dart_layout_owner(layout, dart_layout_core_of(layout, cpu), scope);
    if (owner >= 0)
      dart_cpuset_add(&owners, owner);
  }
  int32_t *ids = DART_NEW(int32_t, dart_cpuset_count(&owners));
  if (!ids)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  DART_CPUSET_EACH(owner, &owners)
    ids[count++] = is_numa ? layout->memories[owner].os_index : owner;
  const dart_ret_t result = dart_ids_sort(ids, count);
  if (count > 0)
    put_list(pen, is_numa ? DUMP_INK_TITLE : DUMP_INK_PLAIN, is_numa ? "NUMA" : "socket", ids,
             count);
  else if (is_numa)
    dump_pen_printf(pen, DUMP_INK_TITLE, "No NUMA node");
  free(ids);
  return result;
}

static dart_ret_t put_numa(dump_pen_t *pen, const dart_layout_t *layout,
                           const dart_cpuset_t *cpus) {
  DART_TRY(put_owners(pen, layout, cpus, DART_LOCALITY_SCOPE_NUMA));
  return layout->num_packages > 1 ? put_owners(pen, layout, cpus, DART_LOCALITY_SCOPE_PACKAGE)
                                  : DART_OK;
}

static int32_t first_core(const dart_layout_t *layout, const dart_cpuset_t *cpus) {
  const int32_t cpu = dart_cpuset_next(cpus, -1);
  return cpu < 0 ? 0 : dart_layout_core_of(layout, cpu);
}

/* Kinds are sorted by top clock, so the first is the fastest only if the clocks are known. */
static const char *name_kind(const dart_layout_t *layout, int32_t kind) {
  const int32_t top_mhz = layout->kinds[kind].top_mhz;
  if (layout->num_kinds == 1 || top_mhz < 0 || layout->kinds[1].top_mhz < 0 ||
      layout->kinds[0].top_mhz == layout->kinds[1].top_mhz)
    return "Processors";
  return kind == 0 ? "Fast cores" : "Slower cores";
}

static void put_kind(dump_pen_t *pen, const dart_layout_t *layout, const dart_cpuset_t *cpus) {
  const int32_t kind = layout->cores[first_core(layout, cpus)].kind;
  dump_pen_printf(pen, DUMP_INK_TITLE, "%s", name_kind(layout, kind));
  if (layout->num_kinds > 1 && *layout->kinds[kind].core_type)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "%s", layout->kinds[kind].core_type);
}

static void put_cache(dump_pen_t *pen, const dart_layout_t *layout, const dart_cpuset_t *cpus,
                      bool is_merged) {
  const int32_t number =
      dart_layout_owner(layout, first_core(layout, cpus), DART_LOCALITY_SCOPE_CACHE);
  if (number < 0 || is_merged) {
    dump_pen_printf(pen, DUMP_INK_TITLE, is_merged ? "Caches" : "No known cache");
    return;
  }
  dump_pen_printf(pen, DUMP_INK_TITLE, "L%d", layout->caches[number].level);
  if (layout->caches[number].bytes > 0) {
    dump_append_size(&pen->text, layout->caches[number].bytes);
    dump_pen_put(pen, DUMP_INK_PLAIN);
  }
}

static bool is_merged(const dart_job_t *job, const dart_domain_t *domain) {
  return domain->private_host >= 0 && domain->private_part < DART_PART_DECLARED &&
         dart_job_host_class(job, domain->private_host)->parts[domain->private_part].is_merged;
}

const char *dump_name_processors(const dart_job_t *job, const dump_subdomain_t *subdomain,
                                 const dart_cpuset_t *cpus, dart_buffer_t *name) {
  const dart_layout_t *layout = dart_job_host_class(job, subdomain->host)->layout;
  const int32_t kind = layout->cores[first_core(layout, cpus)].kind;
  const bool is_mixed = is_merged(job, subdomain->domain);
  if (job->hosts[subdomain->host].card >= 0)
    dart_buffer_printf(name, "Card mic%d", job->hosts[subdomain->host].card);
  else
    dart_buffer_append_text(name, is_mixed ? "Processors" : name_kind(layout, kind));
  return is_mixed || layout->num_kinds == 1 ? "" : layout->kinds[kind].core_type;
}

static void put_processors(dump_scene_t *scene, const dump_subdomain_t *subdomain,
                           const dart_cpuset_t *cpus) {
  const char *core_type = dump_name_processors(scene->view->job, subdomain, cpus, &scene->pen.text);
  dump_pen_put(&scene->pen, DUMP_INK_TITLE);
  if (*core_type)
    dump_pen_printf(&scene->pen, DUMP_INK_PLAIN, "%s", core_type);
}

static dart_ret_t put_title(dump_scene_t *scene, const dump_box_t *box,
                            const dump_subdomain_t *subdomain, const dart_cpuset_t *cpus) {
  const dart_job_t *job = scene->view->job;
  dump_pen_t *pen = &scene->pen;
  const dart_domain_t *domain = subdomain->domain;
  if (box->style == DUMP_BOX_GROUP || box->style == DUMP_BOX_UNIT || subdomain->host < 0) {
    dump_pen_printf(pen, DUMP_INK_TITLE, box->style == DUMP_BOX_UNIT ? "Unit" : "Group");
    return DART_OK;
  }
  const dart_layout_t *layout = dart_job_host_class(job, subdomain->host)->layout;
  if (box->style == DUMP_BOX_NUMA)
    return put_numa(pen, layout, cpus);
  if (box->style == DUMP_BOX_CACHE)
    put_cache(pen, layout, cpus, is_merged(job, domain));
  else
    put_processors(scene, subdomain, cpus);
  return DART_OK;
}

static dart_ret_t caption_node(dump_scene_t *scene, dump_box_t *box,
                               const dump_contents_t *contents) {
  dump_pen_t *pen = &scene->pen;
  const dart_domain_t *node = contents->subdomains[0].domain;
  if (box->copies > 1)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "shown:");
  dump_pen_printf(pen, DUMP_INK_HOST, "%s", node->host);
  dump_pen_printf(pen, DUMP_INK_TAG, "%s", node->domain_tag);
  put_count(pen, node->num_cores, "core");
  put_size(pen, node->memory_bytes);
  DART_TRY(put_units_of_subdomain(scene, contents, &contents->subdomains[0]));
  return dump_scene_end_line(scene, box);
}

dart_ret_t dump_caption_subdomain(dump_scene_t *scene, dump_box_t *box,
                                  const dump_contents_t *contents, int32_t number) {
  if (box->style == DUMP_BOX_NODE)
    return caption_node(scene, box, contents);
  dump_pen_t *pen = &scene->pen;
  const dump_subdomain_t *subdomain = &contents->subdomains[number];
  const dart_domain_t *domain = subdomain->domain;
  dart_cpuset_t cpus = {0};
  DART_TRY(dart_domain_cpus(domain, &cpus));
  DART_TRY(put_title(scene, box, subdomain, &cpus));
  if (number == 0)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "on %s", domain->host);
  dump_pen_printf(pen, DUMP_INK_TAG, "%s", domain->domain_tag);
  if (is_merged(scene->view->job, domain))
    dump_pen_printf(pen, DUMP_INK_ALERT, "merged");

  /* A box with child boxes is wide enough to have its whole caption on one line. */
  const bool is_last_drawn = box->depth > scene->view->options->depth;
  if (subdomain->num_subdomains == 0 || is_last_drawn)
    DART_TRY(dump_scene_end_line(scene, box));
  if (box->style == DUMP_BOX_PROCESSORS) {
    put_cores(pen, domain);
    put_clock(pen, domain->min_cpu_mhz, domain->max_cpu_mhz);
  } else {
    put_cpus(pen, &cpus);
  }
  if (is_last_drawn || box->style == DUMP_BOX_GROUP)
    DART_TRY(put_units_of_subdomain(scene, contents, subdomain));
  return dump_scene_end_line(scene, box);
}

dart_ret_t dump_caption_zone(dump_scene_t *scene, dump_box_t *box, const dart_layout_t *layout,
                             const dart_cpuset_t *cpus, bool names_kind) {
  if (names_kind)
    put_kind(&scene->pen, layout, cpus);
  if (!names_kind || layout->num_memories > 1)
    DART_TRY(put_numa(&scene->pen, layout, cpus));
  DART_TRY(dump_scene_end_line(scene, box));
  put_cpus(&scene->pen, cpus);
  return dump_scene_end_line(scene, box);
}

dart_ret_t dump_caption_fold(dump_scene_t *scene, dump_box_t *box, const char *const *names,
                             int32_t count) {
  dump_pen_t *pen = &scene->pen;
  dump_append_count(&pen->text, count,
                    box->style == DUMP_BOX_NODE     ? "identical node"
                    : box->style == DUMP_BOX_SWITCH ? "identical switch"
                                                    : "identical group");
  dump_pen_put(pen, DUMP_INK_TITLE);
  if (box->style != DUMP_BOX_GROUP) {
    dart_hostlist_fold(names, count, &pen->text);
    dump_pen_put(pen, DUMP_INK_PLAIN);
  }
  return dump_scene_end_line(scene, box);
}

dart_ret_t dump_caption_summary(dump_scene_t *scene, dump_box_t *box, const dart_domain_t *domain) {
  dump_pen_t *pen = &scene->pen;
  if (box->copies > 1) {
    dump_pen_printf(pen, DUMP_INK_PLAIN, "in each");
  } else {
    const char *name = box->style == DUMP_BOX_JOB      ? scene->view->job->name
                       : box->style == DUMP_BOX_SWITCH ? domain->host
                                                       : "";
    dump_pen_printf(pen, DUMP_INK_TITLE, "%s%s%s",
                    box->style == DUMP_BOX_JOB      ? "Job"
                    : box->style == DUMP_BOX_SWITCH ? "Switch"
                                                    : "Group",
                    *name ? " " : "", name);
    if (box->style != DUMP_BOX_JOB)
      dump_pen_printf(pen, DUMP_INK_TAG, "%s", domain->domain_tag);
  }
  put_count(pen, domain->num_nodes, "node");
  put_count(pen, domain->num_cores, "core");
  put_count(pen, domain->num_units, "unit");
  return dump_scene_end_line(scene, box);
}

static void append_local_cpus(dart_buffer_t *text, dart_cpulist_t cpus) {
  dart_buffer_printf(text, "\nLocal CPUs: %s", cpus.count > 0 ? "" : "none");
  dart_cpulist_format(cpus, text);
}

dart_ret_t dump_caption_memory(dump_scene_t *scene, dump_box_t *chip, int32_t host,
                               int32_t memory) {
  static const char *const names[DART_NUM_MEMORY_KINDS] = {[DART_MEMORY_DRAM] = "DRAM",
                                                           [DART_MEMORY_HBM] = "HBM",
                                                           [DART_MEMORY_NVM] = "NVM",
                                                           [DART_MEMORY_GPU] = "GPU memory",
                                                           [DART_MEMORY_CXL] = "CXL"};
  dump_pen_t *pen = &scene->pen;
  const dart_numa_t *numa = &dart_job_host_class(scene->view->job, host)->layout->memories[memory];
  const int64_t bytes = dart_job_memory_bytes(scene->view->job, host, &memory, 1);
  dart_buffer_append_text(&pen->text, names[numa->kind]);
  if (bytes >= 0) {
    dart_buffer_append_text(&pen->text, " ");
    dump_append_size(&pen->text, bytes);
  }
  dump_pen_put(pen, DUMP_INK_PLAIN);
  DART_TRY(dump_scene_end_line(scene, chip));

  dart_buffer_printf(&pen->text, "NUMA node: %d", numa->os_index);
  append_local_cpus(&pen->text, numa->cpus);
  if (numa->mbps > 0)
    dart_buffer_printf(&pen->text, "\nBandwidth: %d MB/s", numa->mbps);
  return dump_pen_finish_plain(pen, &scene->arena, &chip->about);
}

void dump_append_device_name(dart_buffer_t *text, const dart_layout_device_t *device) {
  const char *name = *device->name ? device->name : device->pci;
  if (device->kind != DART_DEVICE_GPU)
    dart_buffer_append_text(text, *name ? name : dart_device_kind_names[device->kind]);
  else if (device->index >= 0)
    dart_buffer_printf(text, "GPU %d", device->index);
  else
    dart_buffer_printf(text, "GPU%s%s", *name ? " " : "", name);
}

dart_ret_t dump_caption_device(dump_scene_t *scene, dump_box_t *chip,
                               const dump_contents_t *contents, dump_device_use_t use) {
  dump_pen_t *pen = &scene->pen;
  const dart_layout_device_t *device = dart_job_device(scene->view->job, use.ref);
  const bool is_usable = dart_job_may_use(scene->view->job, use.ref);
  dump_append_device_name(&pen->text, device);
  dump_pen_put(pen, device->kind == DART_DEVICE_GPU ? DUMP_INK_TITLE : DUMP_INK_PLAIN);
  if (use.num_leaves > 0 || !is_usable)
    dump_pen_separate(pen);
  if (use.num_leaves > 0)
    DART_TRY(dump_put_units(scene, contents, use.leaves, use.num_leaves));
  else if (!is_usable)
    dump_pen_printf(pen, DUMP_INK_PLAIN, "not usable");
  DART_TRY(dump_scene_end_line(scene, chip));

  dart_buffer_printf(&pen->text, "Kind: %s", dart_device_kind_names[device->kind]);
  if (device->vendor != DART_VENDOR_OTHER)
    dart_buffer_printf(&pen->text, "\nVendor: %s", dart_vendor_names[device->vendor]);
  if (*device->pci) {
    dart_buffer_append_text(&pen->text, "\nPCI address: ");
    dart_append_printable(&pen->text, device->pci);
  }
  append_local_cpus(&pen->text, device->cpus);
  return dump_pen_finish_plain(pen, &scene->arena, &chip->about);
}
