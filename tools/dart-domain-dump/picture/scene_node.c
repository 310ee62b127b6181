/* The lower half of a scene: the domains, cores, memories and devices within one node. */
#include <stdlib.h>

#include "base/array.h"
#include "caption.h"
#include "domain/totals.h"
#include "scene.h"

typedef struct {
  dump_thread_t thread;
  dump_box_t *home; /* the innermost box that holds it, or NULL if it is outside the view */
} cpu_t;

typedef struct {
  dump_scene_t *scene;
  const dump_contents_t *contents;
  int32_t depth;
  dump_box_t **boxes; /* of each room; NULL below the depth */

  /* For the host in hand. */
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

static dart_cpulist_t mask_of(const filler_t *filler, int32_t slot) {
  return filler->host_class->bindings.at[filler->contents->slots[slot].place.binding].mask;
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
    if (core->threads[i].load > 0 && core->threads[i].slot != core->busiest->slot)
      return DUMP_CORE_SPLIT;
  return core->busiest->slot < 0 ? DUMP_CORE_ELSEWHERE : DUMP_CORE_OWNED;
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
      cpu->home = box;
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

/* The tree merges what a unit straddles. The picture still shows the borders that it crosses. */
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

/* A box draws the cores that none of its boxes holds, and those of its own units. */
static dart_ret_t add_grid(filler_t *filler, dump_box_t *box) {
  const dart_layout_t *layout = filler->host_class->layout;
  sorted_core_t *sorted = DART_NEW(sorted_core_t, layout->num_cores);
  if (!sorted)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t cpu = 0; cpu < layout->num_cpus; cpu++) {
    const int32_t core = layout->cpus[cpu].core;
    if ((filler->cpus[cpu].home == box || filler->cpus[cpu].thread.slot >= 0) &&
        (count == 0 || sorted[count - 1].core != core))
      sorted[count++] = (sorted_core_t){layout->cores[core].kind, layout->cores[core].numa, core};
  }
  qsort(sorted, (size_t)count, sizeof *sorted, compare_cores);
  const dart_ret_t result = add_zones(filler, box, sorted, count);
  free(sorted);
  return result;
}

/* Marks the CPUs of the room's own units, or takes the marks off again. */
static void mark_units(filler_t *filler, const dump_room_t *room, bool is_set) {
  for (int32_t slot = room->first_slot; slot < room->first_slot + room->num_slots; slot++) {
    const dart_cpulist_t mask = mask_of(filler, slot);
    for (int32_t i = 0; i < mask.count; i++) {
      dump_thread_t *thread = &cpu_of(filler, mask.at[i])->thread;
      thread->slot = is_set ? slot : -1;
      thread->unit = is_set ? filler->contents->slots[slot].unit : -1;
    }
  }
}

/* A shared core has no room for the ids of its units, so they go in the caption. */
static dart_ret_t name_sharers(filler_t *filler, dump_box_t *box, const dump_room_t *room) {
  int32_t *slots = DART_NEW(int32_t, room->num_slots);
  if (!slots)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t slot = room->first_slot; slot < room->first_slot + room->num_slots; slot++) {
    const dart_cpulist_t mask = mask_of(filler, slot);
    int32_t i = 0;
    while (i < mask.count && cpu_of(filler, mask.at[i])->thread.load == 1)
      i++;
    if (i < mask.count)
      slots[count++] = slot;
  }
  dart_ret_t result = DART_OK;
  if (count > 0) {
    dump_pen_printf(&filler->scene->pen, DUMP_INK_ALERT, "on shared CPUs:");
    result = dump_put_units(filler->scene, filler->contents, slots, count);
  }
  free(slots);
  return result == DART_OK ? dump_scene_end_line(filler->scene, box) : result;
}

static bool is_drawn_here(const filler_t *filler, int32_t room) {
  return filler->boxes[room] && filler->contents->rooms[room].host == filler->host;
}

static dart_ret_t find_homes(filler_t *filler) {
  for (int32_t room = 0; room < filler->contents->num_rooms; room++)
    if (is_drawn_here(filler, room)) {
      DART_TRY(dart_domain_cpus(filler->contents->rooms[room].domain, &filler->set));
      DART_CPUSET_EACH(cpu, &filler->set)
        if (dart_layout_cpu_index(filler->host_class->layout, cpu) >= 0)
          cpu_of(filler, cpu)->home = filler->boxes[room];
    }
  return DART_OK;
}

static dart_ret_t add_grids(filler_t *filler) {
  for (int32_t number = 0; number < filler->contents->num_rooms; number++) {
    const dump_room_t *room = &filler->contents->rooms[number];
    const bool is_leaf = dart_domain_is_leaf(room->domain);
    const bool has_cores = room->num_slots > 0 || dart_domain_has(room->domain, DART_IS_FLOOR);
    if (!is_drawn_here(filler, number) || !has_cores || (room->depth >= filler->depth && !is_leaf))
      continue;
    mark_units(filler, room, true);
    DART_TRY(add_grid(filler, filler->boxes[number]));
    mark_units(filler, room, false);
    DART_TRY(name_sharers(filler, filler->boxes[number], room));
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

/* The innermost box around those of the CPUs that are in view, or NULL. Groups are no hardware. */
static dump_box_t *box_around(const filler_t *filler, dart_cpulist_t cpus) {
  dump_box_t *const top = filler->boxes[0];
  dump_box_t *box = cpus.count == 0 && top->style == DUMP_BOX_NODE ? top : NULL;
  for (int32_t i = 0; i < cpus.count; i++)
    box = common_box(box, cpu_of(filler, cpus.at[i])->home);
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

/* `slots` is scratch space for all of them. A device of just one unit takes its colour. */
static dart_ret_t add_device(filler_t *filler, int32_t number, int32_t *slots) {
  const dart_layout_device_t *device = &filler->host_class->layout->devices[number];
  dump_box_t *box = box_around(filler, device->cpus);
  if (!box)
    return DART_OK;
  dump_device_use_t use = {{filler->host, number}, slots, 0};
  for (int32_t slot = 0; slot < filler->contents->num_slots; slot++)
    if (should_use(filler, filler->contents->slots[slot].place, number))
      slots[use.num_slots++] = slot;
  dump_box_t *chip = NULL;
  DART_TRY(dump_scene_add_box(
      filler->scene, box, device->kind == DART_DEVICE_GPU ? DUMP_BOX_GPU : DUMP_BOX_NIC, &chip));
  chip->slot = use.num_slots == 1 ? slots[0] : -1;
  return dump_caption_device(filler->scene, chip, filler->contents, use);
}

static dart_ret_t add_devices(filler_t *filler, unsigned kinds) {
  int32_t *slots = DART_NEW(int32_t, filler->contents->num_slots);
  dart_ret_t result = slots ? DART_OK : DART_ERR_NOMEM;
  for (int32_t i = 0; i < filler->host_class->layout->num_devices && result == DART_OK; i++)
    if (filler->host_class->layout->devices[i].kind & kinds)
      result = add_device(filler, i, slots);
  free(slots);
  return result;
}

static dart_ret_t fill_host(filler_t *filler) {
  count_loads(filler);
  DART_TRY(find_homes(filler));
  DART_TRY(add_grids(filler));
  DART_TRY(add_devices(filler, DART_DEVICE_GPU));
  DART_TRY(add_memories(filler));
  return add_devices(filler, DART_DEVICE_NETWORK);
}

static dart_ret_t fill_rooms(filler_t *filler) {
  const dart_job_t *job = filler->scene->view->job;
  const dump_room_t *rooms = filler->contents->rooms;
  for (int32_t room = 1; room < filler->contents->num_rooms; room++)
    if (rooms[room].depth <= filler->depth) {
      dump_box_t **box = &filler->boxes[room];
      DART_TRY(dump_scene_add_box(filler->scene, filler->boxes[rooms[room].parent],
                                  dump_style_of(rooms[room].domain), box));
      (*box)->room = room;
      DART_TRY(dump_caption_room(filler->scene, *box, filler->contents, room));
    }
  if (rooms[0].host < 0)
    return DART_OK;
  const dart_node_t *node = &job->nodes[job->hosts[rooms[0].host].node];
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
                     .boxes = DART_NEW(dump_box_t *, contents->num_rooms)};
  if (!filler.boxes)
    return DART_ERR_NOMEM;
  filler.boxes[0] = box;
  const dart_ret_t result = fill_rooms(&filler);
  free(filler.boxes);
  return result;
}
