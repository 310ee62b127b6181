#include "scene_node.h"

#include <stdlib.h>

#include "base/array.h"
#include "caption.h"
#include "domain/totals.h"

typedef struct {
  dump_thread_t thread;
  dump_box_t *box; /* the innermost box that contains it, or NULL if it is outside the view */
} cpu_t;

typedef struct {
  dump_scene_t *scene;
  const dump_contents_t *contents;
  int32_t depth;
  dump_box_t **boxes; /* of each subdomain; NULL below the depth */

  /* For the current host. */
  int32_t host;
  const dart_host_class_t *host_class;
  cpu_t *cpus; /* in the layout's order */
  dart_cpuset_t set;
} filler_t;

/* The cores of a box, sorted so that each zone's are together. */
typedef struct {
  int32_t kind, numa, core;
} sorted_core_t;

static cpu_t *cpu_of(const filler_t *filler, int32_t os_index) {
  return &filler->cpus[dart_layout_cpu_index(filler->host_class->layout, os_index)];
}

static dart_cpulist_t mask_of(const filler_t *filler, int32_t leaf) {
  return filler->host_class->bindings.at[filler->contents->leaves[leaf].place.binding].mask;
}

/* All the host's units count, so a core whose unit an edit has removed does not look idle. */
static void count_loads(filler_t *filler) {
  const dart_layout_t *layout = filler->host_class->layout;
  const dart_host_bindings_t *bindings = &filler->host_class->bindings;
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++)
    filler->cpus[cpu].thread = (dump_thread_t){layout->cpus[cpu].os_index, 0, -1, -1};
  for (int32_t binding = 0, repeats = 0; binding < bindings->count; binding += repeats) {
    repeats = dart_host_bindings_count_repeats(bindings, binding);
    for (int32_t i = 0; i < bindings->at[binding].mask.count; i++)
      cpu_of(filler, bindings->at[binding].mask.at[i])->thread.load += repeats;
  }
}

static dump_core_state_t state_of(const dump_core_t *core) {
  if (core->busiest->load != 1)
    return core->busiest->load == 0 ? DUMP_CORE_IDLE : DUMP_CORE_SHARED;
  for (int32_t i = 0; i < core->num_threads; i++)
    if (core->threads[i].load > 0 && core->threads[i].leaf != core->busiest->leaf)
      return DUMP_CORE_SPLIT;
  return core->busiest->leaf < 0 ? DUMP_CORE_ELSEWHERE : DUMP_CORE_OWNED;
}

static dart_ret_t add_cores(filler_t *filler, dump_box_t *box, const sorted_core_t *sorted,
                            int32_t count) {
  dump_scene_t *scene = filler->scene;
  dump_core_t *cores = DART_ARENA_NEW(&scene->arena, dump_core_t, count);
  if (!cores)
    return DART_ERR_NOMEM;
  for (int32_t i = 0; i < count; i++) {
    const dart_core_t *hardware = &filler->host_class->layout->cores[sorted[i].core];
    dump_thread_t *threads = DART_ARENA_NEW(&scene->arena, dump_thread_t, hardware->num_cpus);
    if (!threads)
      return DART_ERR_NOMEM;
    cores[i] =
        (dump_core_t){.num_threads = hardware->num_cpus, .threads = threads, .busiest = threads};
    for (int32_t thread = 0; thread < hardware->num_cpus; thread++) {
      cpu_t *cpu = &filler->cpus[hardware->first_cpu + thread];
      cpu->box = box;
      threads[thread] = cpu->thread;
      if (cpu->thread.load > cores[i].busiest->load)
        cores[i].busiest = &threads[thread];
    }
    cores[i].state = state_of(&cores[i]);
    scene->has_state[cores[i].state] = true;
    scene->has_threads |= hardware->num_cpus > 1 && cores[i].state == DUMP_CORE_OWNED;
  }
  box->cores = cores;
  box->num_cores = count;
  return DART_OK;
}

static int compare_zones(const sorted_core_t *a, const sorted_core_t *b) {
  return a->kind != b->kind ? DART_COMPARE(a->kind, b->kind) : DART_COMPARE(a->numa, b->numa);
}

static int compare_cores(const void *left, const void *right) {
  const sorted_core_t *a = left;
  const sorted_core_t *b = right;
  return compare_zones(a, b) != 0 ? compare_zones(a, b) : DART_COMPARE(a->core, b->core);
}

/* The tree merges domains that a unit spans. Zones show the original borders within the box. */
static dart_ret_t add_zones(filler_t *filler, dump_box_t *box, const sorted_core_t *sorted,
                            int32_t count) {
  const dart_layout_t *layout = filler->host_class->layout;
  if (count == 0 || compare_zones(&sorted[0], &sorted[count - 1]) == 0)
    return add_cores(filler, box, sorted, count);
  for (int32_t first = 0, end = 0; first < count; first = end) {
    dart_cpuset_clear(&filler->set);
    for (; end < count && compare_zones(&sorted[first], &sorted[end]) == 0; end++)
      dart_layout_core_cpus(layout, sorted[end].core, &filler->set);
    dump_box_t *zone = NULL;
    DART_TRY(dump_scene_add_box(filler->scene, box, DUMP_BOX_ZONE, &zone));
    DART_TRY(dump_caption_zone(filler->scene, zone, layout, &filler->set,
                               sorted[0].kind != sorted[count - 1].kind));
    DART_TRY(add_cores(filler, zone, sorted + first, end - first));
  }
  return DART_OK;
}

/* A box draws the cores that are in none of its child boxes, and those of its own units. */
static dart_ret_t add_grid(filler_t *filler, dump_box_t *box) {
  const dart_layout_t *layout = filler->host_class->layout;
  sorted_core_t *sorted = DART_NEW(sorted_core_t, layout->num_cores);
  if (!sorted)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++) {
    const int32_t core = layout->cpus[cpu].core;
    if ((filler->cpus[cpu].box == box || filler->cpus[cpu].thread.leaf >= 0) &&
        (count == 0 || sorted[count - 1].core != core))
      sorted[count++] = (sorted_core_t){layout->cores[core].kind, layout->cores[core].numa, core};
  }
  qsort(sorted, (size_t)count, sizeof *sorted, compare_cores);
  const dart_ret_t result = add_zones(filler, box, sorted, count);
  free(sorted);
  return result;
}

/* Marks or unmarks the CPUs of the units directly below the subdomain. */
static void mark_units(filler_t *filler, const dump_subdomain_t *subdomain, bool is_set) {
  for (int32_t leaf = subdomain->first_leaf; leaf < subdomain->first_leaf + subdomain->num_leaves;
       leaf++) {
    const dart_cpulist_t mask = mask_of(filler, leaf);
    for (int32_t i = 0; i < mask.count; i++) {
      dump_thread_t *thread = &cpu_of(filler, mask.at[i])->thread;
      thread->leaf = is_set ? leaf : -1;
      thread->unit = is_set ? filler->contents->leaves[leaf].unit : -1;
    }
  }
}

/* A shared core is too small for the ids of its units, so they go in the caption. */
static dart_ret_t name_sharers(filler_t *filler, dump_box_t *box,
                               const dump_subdomain_t *subdomain) {
  int32_t *leaves = DART_NEW(int32_t, subdomain->num_leaves);
  if (!leaves)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t leaf = subdomain->first_leaf; leaf < subdomain->first_leaf + subdomain->num_leaves;
       leaf++) {
    const dart_cpulist_t mask = mask_of(filler, leaf);
    int32_t i = 0;
    while (i < mask.count && cpu_of(filler, mask.at[i])->thread.load == 1)
      i++;
    if (i < mask.count)
      leaves[count++] = leaf;
  }
  dart_ret_t result = DART_OK;
  if (count > 0) {
    dump_pen_printf(&filler->scene->pen, DUMP_INK_ALERT, "on shared CPUs:");
    result = dump_put_units(filler->scene, filler->contents, leaves, count);
  }
  free(leaves);
  return result == DART_OK ? dump_scene_end_line(filler->scene, box) : result;
}

static bool is_drawn_here(const filler_t *filler, int32_t subdomain) {
  return filler->boxes[subdomain] && filler->contents->subdomains[subdomain].host == filler->host;
}

static dart_ret_t find_boxes_of_cpus(filler_t *filler) {
  for (int32_t subdomain = 0; subdomain < filler->contents->num_subdomains; subdomain++)
    if (is_drawn_here(filler, subdomain)) {
      DART_TRY(dart_domain_cpus(filler->contents->subdomains[subdomain].domain, &filler->set));
      DART_CPUSET_EACH(cpu, &filler->set)
        if (dart_layout_cpu_index(filler->host_class->layout, cpu) >= 0)
          cpu_of(filler, cpu)->box = filler->boxes[subdomain];
    }
  return DART_OK;
}

static dart_ret_t add_grids(filler_t *filler) {
  for (int32_t number = 0; number < filler->contents->num_subdomains; number++) {
    const dump_subdomain_t *subdomain = &filler->contents->subdomains[number];
    const bool is_leaf = dart_domain_is_leaf(subdomain->domain);
    const bool has_cores =
        subdomain->num_leaves > 0 || dart_domain_has(subdomain->domain, DART_IS_LEAF_PARENT);
    if (!is_drawn_here(filler, number) || !has_cores ||
        (subdomain->depth >= filler->depth && !is_leaf))
      continue;
    mark_units(filler, subdomain, true);
    DART_TRY(add_grid(filler, filler->boxes[number]));
    mark_units(filler, subdomain, false);
    DART_TRY(name_sharers(filler, filler->boxes[number], subdomain));
  }
  return DART_OK;
}

static dump_box_t *common_box(dump_box_t *a, dump_box_t *b) {
  while (a && b && a != b)
    if (a->depth > b->depth)
      a = a->parent;
    else
      b = b->parent;
  return a ? a : b;
}

/* The innermost box around the CPUs that are in view, or NULL. GROUP boxes do not count. */
static dump_box_t *box_around(const filler_t *filler, dart_cpulist_t cpus) {
  dump_box_t *const top = filler->boxes[0];
  dump_box_t *box = cpus.count == 0 && top->style == DUMP_BOX_NODE ? top : NULL;
  for (int32_t i = 0; i < cpus.count; i++)
    box = common_box(box, cpu_of(filler, cpus.at[i])->box);
  while (box && box != top && box->style == DUMP_BOX_GROUP)
    box = box->parent;
  return box;
}

static dart_ret_t add_memories(filler_t *filler) {
  const dart_layout_t *layout = filler->host_class->layout;
  for (int32_t memory = 0; memory < layout->num_memories; memory++) {
    dump_box_t *box = box_around(filler, layout->memories[memory].cpus);
    dump_box_t *chip = NULL;
    if (box) {
      DART_TRY(dump_scene_add_box(filler->scene, box, DUMP_BOX_MEMORY, &chip));
      DART_TRY(dump_caption_memory(filler->scene, chip, filler->host, memory));
    }
  }
  return DART_OK;
}

static bool should_use(const filler_t *filler, dart_place_t place, int32_t device) {
  const dart_share_t *share = dart_job_share(filler->scene->view->job, place);
  for (int32_t i = 0; i < share->num_devices && place.host == filler->host; i++)
    if (share->devices[i] == device)
      return true;
  return false;
}

/* `leaves` is scratch space, one for each unit. A device with a single user gets its colour. */
static dart_ret_t add_device(filler_t *filler, int32_t number, int32_t *leaves) {
  const dart_layout_device_t *device = &filler->host_class->layout->devices[number];
  dump_box_t *box = box_around(filler, device->cpus);
  if (!box)
    return DART_OK;
  dump_device_use_t use = {{filler->host, number}, leaves, 0};
  for (int32_t leaf = 0; leaf < filler->contents->num_leaves; leaf++)
    if (should_use(filler, filler->contents->leaves[leaf].place, number))
      leaves[use.num_leaves++] = leaf;
  dump_box_t *chip = NULL;
  DART_TRY(dump_scene_add_box(
      filler->scene, box, device->kind == DART_DEVICE_GPU ? DUMP_BOX_GPU : DUMP_BOX_NIC, &chip));
  chip->leaf = use.num_leaves == 1 ? leaves[0] : -1;
  return dump_caption_device(filler->scene, chip, filler->contents, use);
}

static dart_ret_t add_devices(filler_t *filler, unsigned kinds) {
  int32_t *leaves = DART_NEW(int32_t, filler->contents->num_leaves);
  dart_ret_t result = leaves ? DART_OK : DART_ERR_NOMEM;
  for (int32_t i = 0; i < filler->host_class->layout->num_devices && result == DART_OK; i++)
    if (filler->host_class->layout->devices[i].kind & kinds)
      result = add_device(filler, i, leaves);
  free(leaves);
  return result;
}

static dart_ret_t fill_host(filler_t *filler) {
  count_loads(filler);
  DART_TRY(find_boxes_of_cpus(filler));
  DART_TRY(add_grids(filler));
  DART_TRY(add_devices(filler, DART_DEVICE_GPU));
  DART_TRY(add_memories(filler));
  return add_devices(filler, DART_DEVICE_NETWORK);
}

static dart_ret_t fill_subdomains(filler_t *filler) {
  const dart_job_t *job = filler->scene->view->job;
  const dump_subdomain_t *subdomains = filler->contents->subdomains;
  for (int32_t subdomain = 1; subdomain < filler->contents->num_subdomains; subdomain++)
    if (subdomains[subdomain].depth <= filler->depth) {
      dump_box_t **box = &filler->boxes[subdomain];
      DART_TRY(dump_scene_add_box(filler->scene, filler->boxes[subdomains[subdomain].parent],
                                  dump_style_of(subdomains[subdomain].domain), box));
      (*box)->subdomain = subdomain;
      DART_TRY(dump_caption_subdomain(filler->scene, *box, filler->contents, subdomain));
    }
  if (subdomains[0].host < 0)
    return DART_OK;
  const dart_node_t *node = &job->nodes[job->hosts[subdomains[0].host].node];
  for (filler->host = node[0].first_host; filler->host < node[1].first_host; filler->host++) {
    filler->host_class = dart_job_host_class(job, filler->host);
    filler->cpus = DART_NEW(cpu_t, filler->host_class->layout->num_cpus);
    const dart_ret_t result = filler->cpus ? fill_host(filler) : DART_ERR_NOMEM;
    free(filler->cpus);
    DART_TRY(result);
  }
  return DART_OK;
}

dart_ret_t dump_scene_fill_node(dump_scene_t *scene, dump_box_t *box,
                                const dump_contents_t *contents, int32_t depth) {
  filler_t filler = {.scene = scene,
                     .contents = contents,
                     .depth = depth,
                     .boxes = DART_NEW(dump_box_t *, contents->num_subdomains)};
  if (!filler.boxes)
    return DART_ERR_NOMEM;
  filler.boxes[0] = box;
  const dart_ret_t result = fill_subdomains(&filler);
  free(filler.boxes);
  return result;
}
