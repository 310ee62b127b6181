/* Slurm's switches, blocks, rings and tori as a wiring, and a tree written as a topology.conf. */
#include "network/sources/slurm.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "network/sources/formats.h"

enum {
  DEFAULT_BLOCK_LEVELS = 0x1f /* without block sizes, Slurm joins 2, 4, 8 and 16 blocks */
};

struct dart_slurm_mention {
  const char *file; /* with the line: where the switch is defined, or else first named */
  int32_t line;
  bool is_defined;
  int32_t children_left; /* whose levels are still unknown */
};

static dart_ret_t mention(dart_slurm_t *slurm, const char *name, int32_t *number) {
  const int32_t known = slurm->wiring->switch_names.count;
  DART_TRY(DART_RESERVE(slurm->mentions, slurm->mention_capacity, known + 1));
  slurm->mentions[known] = (struct dart_slurm_mention){slurm->file, .line = slurm->line};
  return dart_wiring_switch(slurm->wiring, name, number);
}

static dart_ret_t define(dart_slurm_t *slurm, const char *name) {
  DART_TRY(mention(slurm, name, &slurm->current));
  struct dart_slurm_mention *defined = &slurm->mentions[slurm->current];
  const bool is_here = defined->file == slurm->file;
  if (defined->is_defined)
    return DART_FAIL(DART_ERR_INVAL, "'%s' is already defined on line %d%s%s", name, defined->line,
                     is_here ? "" : " of ", is_here ? "" : defined->file);
  *defined = (struct dart_slurm_mention){slurm->file, slurm->line, .is_defined = true};
  return DART_OK;
}

static dart_ret_t visit_list(const char *list, dart_hostlist_visitor_t *visit, void *context) {
  return list && *list ? dart_hostlist_expand(list, visit, context) : DART_OK;
}

/* Trees */

static dart_ret_t add_node(const char *name, void *context) {
  const dart_slurm_t *slurm = context;
  return dart_wiring_plug_named(slurm->wiring, name, slurm->current);
}

static dart_ret_t add_child(const char *name, void *context) {
  dart_slurm_t *slurm = context;
  int32_t child = 0;
  DART_TRY(mention(slurm, name, &child));
  if (child == slurm->current)
    return DART_FAIL(DART_ERR_INVAL, "a cycle of switches: '%s' is below itself", name);
  return dart_wiring_link(slurm->wiring, child, slurm->current);
}

dart_ret_t dart_slurm_add_switch(dart_slurm_t *slurm, const char *name, const char *nodes,
                                 const char *children) {
  DART_TRY(define(slurm, name));
  DART_TRY(visit_list(nodes, add_node, slurm));
  return visit_list(children, add_child, slurm);
}

static dart_ret_t refuse_switch(const dart_slurm_t *slurm, int32_t number, const char *before,
                                const char *after) {
  return DART_FAIL(DART_ERR_INVAL, "%s:%d: %s '%s' %s", slurm->mentions[number].file,
                   slurm->mentions[number].line, before,
                   dart_intern_key(&slurm->wiring->switch_names, number), after);
}

/* Switches without a level are on a cycle or above one, so descending from one reaches it. */
static dart_ret_t refuse_cycle(const dart_slurm_t *slurm, int32_t *child_of) {
  const dart_pairs_t *links = &slurm->wiring->links;
  int32_t at = 0;
  for (int32_t i = 0; i < links->count; i++)
    if (slurm->mentions[links->at[i].from].children_left > 0)
      at = child_of[links->at[i].to] = links->at[i].from;
  for (int32_t step = 0; step < slurm->wiring->switch_names.count; step++)
    at = child_of[at];
  return refuse_switch(slurm, at, "a cycle of switches:", "is below itself");
}

/* Each switch is one level above its highest child. */
static dart_ret_t assign_levels(const dart_slurm_t *slurm, dart_arena_t *scratch) {
  const int32_t count = slurm->wiring->switch_names.count;
  int32_t *levels = slurm->wiring->levels;
  int32_t *queue = NULL;
  DART_TRY(DART_ARENA_ALLOC(scratch, queue, count));
  dart_lists_t parents;
  DART_TRY(dart_lists_from_pairs(scratch, &slurm->wiring->links, count, false, &parents));
  for (int32_t i = 0; i < parents.first[count]; i++)
    slurm->mentions[parents.at[i]].children_left++;
  int32_t length = 0;
  for (int32_t number = 0; number < count; number++) {
    if (!slurm->mentions[number].is_defined)
      return refuse_switch(slurm, number, "the switch", "is never defined: is the file cut short?");
    levels[number] = 1;
    if (slurm->mentions[number].children_left == 0)
      queue[length++] = number;
  }
  for (int32_t i = 0; i < length; i++)
    DART_LIST_EACH(parent, &parents, queue[i]) {
      levels[*parent] = DART_MAX(levels[*parent], levels[queue[i]] + 1);
      if (--slurm->mentions[*parent].children_left == 0)
        queue[length++] = *parent;
    }
  return length == count ? DART_OK : refuse_cycle(slurm, queue);
}

/* Blocks */

dart_ret_t dart_slurm_add_block(dart_slurm_t *slurm, const char *name, const char *nodes) {
  DART_TRY(dart_slurm_add_switch(slurm, name, nodes, NULL));
  return dart_pairs_add(&slurm->blocks, slurm->current, slurm->current);
}

dart_ret_t dart_slurm_add_block_size(dart_slurm_t *slurm, const char *size) {
  int32_t nodes = 0;
  DART_TRY(dart_parse_int(size, "a block size", 1, INT32_MAX, &nodes));
  if (slurm->base_size == 0)
    slurm->base_size = nodes;
  const int32_t blocks = nodes / slurm->base_size;
  if (nodes % slurm->base_size != 0 || (blocks & (blocks - 1)) != 0)
    return DART_FAIL(DART_ERR_INVAL, "the block size %d is not %d times a power of two", nodes,
                     slurm->base_size);
  slurm->block_levels |= (uint32_t)blocks;
  return DART_OK;
}

/* Puts a switch above each run of `width` base blocks. */
static dart_ret_t aggregate_blocks(dart_slurm_t *slurm, int32_t width) {
  for (int32_t i = 0, below = -1; i < slurm->blocks.count; i++) {
    if (i % width == 0) {
      char name[40] = "all blocks";
      if (width < slurm->blocks.count)
        snprintf(name, sizeof name, "blocks %d-%d", i, i + width - 1);
      DART_TRY(define(slurm, name));
    }
    int32_t *highest = &slurm->blocks.at[i].to;
    if (*highest != below)
      DART_TRY(dart_wiring_link(slurm->wiring, below = *highest, slurm->current));
    *highest = slurm->current;
  }
  return DART_OK;
}

/* The file says nothing of what joins the largest blocks, but a job may span them. */
static dart_ret_t join_blocks(dart_slurm_t *slurm) {
  const uint32_t levels = slurm->base_size > 0 ? slurm->block_levels : DEFAULT_BLOCK_LEVELS;
  for (int32_t width = 2; width < slurm->blocks.count; width *= 2)
    if (levels & (uint32_t)width)
      DART_TRY(aggregate_blocks(slurm, width));
  return aggregate_blocks(slurm, slurm->blocks.count);
}

/* Rings and tori */

typedef struct {
  dart_slurm_t *slurm;
  const int32_t *anchor, *dims;
  int32_t count;
} region_t;

static dart_ret_t count_node(const char *name, void *context) {
  (void)name;
  ++*(int32_t *)context;
  return DART_OK;
}

static dart_ret_t place_node(const char *name, void *context) {
  region_t *region = context;
  const dart_grid_t *grid = &region->slurm->wiring->tori[region->slurm->current];
  int32_t position = 0;
  for (int32_t axis = 0, rest = region->count++; axis < grid->num_dims; axis++) {
    position = position * grid->dims[axis] + region->anchor[axis] + rest % region->dims[axis];
    rest /= region->dims[axis];
  }
  DART_TRY(add_node(name, region->slurm));
  return dart_wiring_place(region->slurm->wiring, position);
}

dart_ret_t dart_slurm_add_ring(dart_slurm_t *slurm, const char *name, const char *nodes) {
  int32_t count = 0;
  DART_TRY(visit_list(nodes, count_node, &count));
  const dart_grid_t ring = {1, {DART_MAX(count, 1)}, {true}};
  DART_TRY(define(slurm, name));
  DART_TRY(dart_wiring_make_torus(slurm->wiring, &ring));
  return visit_list(nodes, place_node, &(region_t){slurm, &(int32_t){0}, .dims = ring.dims});
}

dart_ret_t dart_slurm_add_torus(dart_slurm_t *slurm, const char *name, const int32_t dims[3]) {
  DART_TRY(define(slurm, name));
  return dart_wiring_make_torus(slurm->wiring,
                                &(dart_grid_t){3, {dims[0], dims[1], dims[2]}, {true, true, true}});
}

dart_ret_t dart_slurm_add_region(dart_slurm_t *slurm, const int32_t anchor[3],
                                 const int32_t dims[3], const char *nodes) {
  for (int32_t axis = 0; axis < 3; axis++)
    if (anchor[axis] + dims[axis] > slurm->wiring->tori[slurm->current].dims[axis])
      return DART_FAIL(DART_ERR_INVAL, "the region does not fit into the torus");
  int32_t count = 0;
  DART_TRY(visit_list(nodes, count_node, &count));
  if (count != dims[0] * dims[1] * dims[2])
    return DART_FAIL(DART_ERR_INVAL, "there are %d nodes for %dx%dx%d positions", count, dims[0],
                     dims[1], dims[2]);
  return visit_list(nodes, place_node, &(region_t){slurm, anchor, .dims = dims});
}

dart_ret_t dart_slurm_finish(dart_slurm_t *slurm, dart_ret_t so_far) {
  dart_ret_t result = so_far;
  if (result == DART_OK && slurm->blocks.count > 0 && (result = join_blocks(slurm)) != DART_OK)
    dart_error_prefix("%s:%d", slurm->file, slurm->line);
  if (result == DART_OK && slurm->mentions)
    result = assign_levels(slurm, &slurm->wiring->scratch);
  free(slurm->mentions);
  free(slurm->blocks.at);
  return result;
}

/* Writing */

static dart_ret_t write_nodes(const dart_network_t *network, int32_t first, int32_t count,
                              const char **names, dart_buffer_t *text) {
  for (int32_t i = 0; i < count; i++) {
    names[i] = dart_intern_key(&network->host_names, network->hosts_in_order[first + i]);
    if (strpbrk(names[i], "[],#=\"\\ \t\n\v\f\r"))
      return DART_FAIL(DART_ERR_INVAL, "a topology.conf cannot hold the host '%s': save as JSON",
                       names[i]);
  }
  dart_buffer_append_text(text, " Nodes=");
  dart_hostlist_fold(names, count, text);
  return DART_OK;
}

/* Slurm wants a tree, so this writes the groups. Their own names may be invalid or repeated. */
static dart_ret_t write_groups(const dart_network_t *network, const char **names,
                               dart_buffer_t *text) {
  const dart_switch_group_t whole = {.num_hosts = network->num_hosts}; /* of a flat network */
  for (int32_t number = 0; number < DART_MAX(network->num_groups, 1); number++) {
    const dart_switch_group_t *group = network->num_groups > 0 ? &network->groups[number] : &whole;
    dart_buffer_printf(text, "SwitchName=s%d", number);
    if (group->num_children == 0)
      DART_TRY(write_nodes(network, group->first, group->num_hosts, names, text));
    for (int32_t child = number + 1, found = 0; found < group->num_children; child++)
      if (network->groups[child].parent == number)
        dart_buffer_printf(text, "%ss%d", found++ == 0 ? " Switches=" : ",", child);
    dart_buffer_append_text(text, "\n");
  }
  return DART_OK;
}

dart_ret_t dart_network_write_slurm(const dart_network_t *network, dart_buffer_t *text) {
  if (dart_network_is_grid(network))
    return DART_FAIL(DART_ERR_INVAL, "a topology.conf cannot hold a %s: save as JSON",
                     dart_network_kind_names[network->kind]);
  if (network->tori)
    return DART_FAIL(DART_ERR_INVAL, "rings and tori can only be saved as JSON");
  if (network->host_names.count == 0)
    return DART_FAIL(DART_ERR_INVAL, "a topology.conf needs the hosts' names: save as JSON");
  const char **names = DART_NEW(const char *, network->num_hosts);
  const dart_ret_t result = names ? write_groups(network, names, text) : DART_ERR_NOMEM;
  free(names);
  return result;
}
