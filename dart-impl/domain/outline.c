#include "domain/outline.h"

#include <stdlib.h>

#include "base/array.h"

bool dart_switch_group_is_shown(const dart_network_t *network, int32_t group) {
  return group >= 0 && (network->groups[group].num_children == 0 ||
                        network->groups[group].num_hosts < network->num_hosts);
}

static dart_ret_t add_branch(dart_outline_t *outline, dart_locality_scope_t scope, int32_t subject,
                             int32_t parent, int32_t *branch) {
  DART_TRY(DART_RESERVE(outline->branches, outline->capacity, outline->num_branches + 1));
  *branch = outline->num_branches++;
  outline->branches[*branch] =
      (dart_branch_t){.scope = scope,
                      .subject = subject,
                      .parent = parent,
                      .label = parent < 0 ? 0 : outline->branches[parent].num_children++};
  return DART_OK;
}

/* Branches are added when their first unit is seen, which orders siblings by lowest unit id. */
static dart_ret_t find_switch(dart_outline_t *outline, int32_t *branch_of_group, int32_t group,
                              int32_t *branch) {
  const dart_network_t *network = outline->job->network;
  *branch = 0;
  if (!dart_switch_group_is_shown(network, group))
    return DART_OK;
  if (network->groups[group].depth >= DART_TAG_MAX_DEPTH)
    return dart_refuse_long_tag();
  if (branch_of_group[group] == 0) {
    int32_t parent = 0;
    DART_TRY(find_switch(outline, branch_of_group, network->groups[group].parent, &parent));
    DART_TRY(
        add_branch(outline, DART_LOCALITY_SCOPE_NETWORK, group, parent, &branch_of_group[group]));
  }
  *branch = branch_of_group[group];
  return DART_OK;
}

static dart_ret_t add_units(dart_outline_t *outline, int32_t *branch_of_group, int32_t node,
                            int32_t count) {
  int32_t *branch = &outline->branch_of_node[node];
  if (*branch == 0) {
    int32_t parent = 0;
    if (branch_of_group)
      DART_TRY(
          find_switch(outline, branch_of_group, outline->job->network->group_of[node], &parent));
    DART_TRY(add_branch(outline, DART_LOCALITY_SCOPE_NODE, node, parent, branch));
  }
  outline->branches[*branch].num_units += count;
  return DART_OK;
}

static dart_ret_t add_nodes(dart_outline_t *outline, int32_t *branch_of_group) {
  const dart_job_t *job = outline->job;
  /* The team of all units has the job's order of nodes, and also those that have no unit. */
  if (outline->members->count == job->num_units) {
    for (int32_t host = 0; host < job->num_hosts; host++)
      DART_TRY(add_units(outline, branch_of_group, job->hosts[host].node,
                         dart_job_host_class(job, host)->bindings.count));
    return DART_OK;
  }
  for (int32_t i = 0; i < outline->members->count; i++)
    DART_TRY(add_units(outline, branch_of_group,
                       dart_job_node_of(job, dart_members_at(outline->members, i)), 1));
  return DART_OK;
}

static dart_ret_t link_branches(dart_outline_t *outline) {
  dart_branch_t *branches = outline->branches;
  DART_TRY(DART_ALLOC(outline->children, outline->num_branches));
  for (int32_t i = 1; i < outline->num_branches; i++)
    branches[i].first_child = branches[i - 1].first_child + branches[i - 1].num_children;
  for (int32_t i = outline->num_branches - 1; i > 0; i--) {
    dart_branch_t *parent = &branches[branches[i].parent];
    outline->children[parent->first_child + branches[i].label] = i;
    parent->num_units += branches[i].num_units;
  }
  return DART_OK;
}

/* Only many levels of switches can make a tag too long, so a generous bound will do. */
static dart_ret_t check_tags(const dart_outline_t *outline) {
  const dart_job_t *job = outline->job;
  for (int32_t i = 1; i < outline->num_branches; i++) {
    const dart_branch_t *node = &outline->branches[i];
    if (node->scope != DART_LOCALITY_SCOPE_NODE)
      continue;
    const int32_t host = job->nodes[node->subject].first_host;
    const int32_t *parts = dart_job_host_class(job, host)->parts_at;
    const int32_t num_hosts = job->nodes[node->subject + 1].first_host - host;
    size_t length = dart_label_length((uint32_t)(parts[DART_LEVEL_GROUP] + num_hosts - 2)) +
                    dart_label_length((uint32_t)parts[DART_LEVEL_NUMA] - 1) +
                    dart_label_length((uint32_t)DART_MAX(node->num_units - 1, 0));
    if (outline->flags & DART_TREE_CACHE && parts[DART_LEVEL_CACHE] > 0)
      length += dart_label_length((uint32_t)parts[DART_LEVEL_CACHE] - 1);
    for (; node->parent >= 0; node = &outline->branches[node->parent])
      length += dart_label_length((uint32_t)node->label);
    if (length >= DART_TAG_SIZE)
      return dart_refuse_long_tag();
  }
  return DART_OK;
}

dart_ret_t dart_outline_init(dart_outline_t *outline, const dart_job_t *job,
                             const dart_members_t *members, unsigned flags) {
  *outline = (dart_outline_t){.job = job, .members = members, .flags = flags};
  const int32_t num_groups =
      flags & DART_TREE_NETWORK && job->network ? job->network->num_groups : 0;
  int32_t root = 0;
  DART_TRY(add_branch(outline, DART_LOCALITY_SCOPE_GLOBAL, 0, -1, &root));
  outline->branch_of_node = DART_NEW(int32_t, job->num_nodes);
  int32_t *branch_of_group = DART_NEW(int32_t, num_groups);
  const dart_ret_t result = outline->branch_of_node && branch_of_group
                                ? add_nodes(outline, num_groups > 0 ? branch_of_group : NULL)
                                : DART_ERR_NOMEM;
  free(branch_of_group);
  DART_TRY(result);
  DART_TRY(link_branches(outline));
  return check_tags(outline);
}

void dart_outline_release(dart_outline_t *outline) {
  free(outline->branches);
  free(outline->children);
  free(outline->branch_of_node);
  *outline = (dart_outline_t){0};
}

static size_t write_branch_tag(const dart_outline_t *outline, int32_t branch, char *tag) {
  if (branch == 0)
    return 0;
  const size_t stem = write_branch_tag(outline, outline->branches[branch].parent, tag);
  return dart_tag_append(tag, stem, (uint32_t)outline->branches[branch].label);
}

static size_t append_part(const dart_host_class_t *host_class, int32_t part, char *tag,
                          size_t stem) {
  if (part == DART_PART_WHOLE)
    return stem;
  stem = append_part(host_class, host_class->parts[part].parent, tag, stem);
  return dart_tag_append(tag, stem, (uint32_t)host_class->parts[part].index_in_parent);
}

/* Cards come after the main host's processor groups. */
static int32_t label_of_card(const dart_job_t *job, int32_t card) {
  const int32_t first = job->nodes[job->hosts[card].node].first_host;
  if (job->hosts[first].card >= 0)
    return card - first;
  return dart_job_host_class(job, first)->parts_at[DART_LEVEL_GROUP] + card - first - 1;
}

void dart_outline_unit_tag(const dart_outline_t *outline, int32_t unit, char tag[DART_TAG_SIZE]) {
  const dart_job_t *job = outline->job;
  const dart_place_t place = dart_job_locate(job, unit);
  const dart_host_class_t *host_class = dart_job_host_class(job, place.host);
  const int32_t parent = dart_parent_part(job, place, outline->flags);
  size_t stem =
      write_branch_tag(outline, outline->branch_of_node[job->hosts[place.host].node], tag);
  stem = parent == DART_PART_WHOLE
             ? dart_tag_append(tag, stem, (uint32_t)label_of_card(job, place.host))
             : append_part(host_class, parent, tag, stem);
  uint32_t label = 0;
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++) {
    if (dart_parent_part(job, (dart_place_t){place.host, binding}, outline->flags) != parent)
      continue;
    const int32_t other = dart_job_unit_at(job, place.host, binding);
    label += other < unit && dart_members_index(outline->members, other) >= 0;
  }
  dart_tag_append(tag, stem, label);
}
