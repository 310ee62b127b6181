#include "domain/build.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/totals.h"

enum {
  INDEX_NETWORK,
  INDEX_NODE,
  INDEX_GROUP,
  INDEX_NUMA,
  INDEX_CACHE,
  INDEX_LEAF,
  NUM_INDEXES
};

typedef struct {
  size_t domains, ids;
} tree_size_t;

typedef struct {
  int32_t id;
  dart_place_t place;
} member_t;

/* With shuffled ranks these are accessed at random, so `parent` is copied here to save a miss. */
typedef struct {
  member_t *end;  /* of its members so far */
  int32_t parent; /* its branch's */
} node_cursor_t;

typedef struct {
  int32_t *ids;
  int32_t count, filled;
  int32_t next; /* the nearest part above it with an array of its own; -1 if there is none */
  bool shares_ids;
} part_cursor_t;

typedef struct {
  const dart_outline_t *outline;
  const dart_job_t *job;
  dart_store_t *store;
  dart_team_t team;

  /* The unused rest of each region of the block. */
  dart_domain_t *domains;
  dart_domain_t **pointers;
  int32_t *ids;

  int next_index[NUM_INDEXES];
  int32_t **branch_ids;
  member_t *members; /* node by node, and ascending in each */
  node_cursor_t *nodes;
  part_cursor_t *parts; /* of the host that is being built */
} builder_t;

static int32_t count_hosts(const dart_job_t *job, int32_t node) {
  return job->nodes[node + 1].first_host - job->nodes[node].first_host;
}

static void add_node_size(const dart_outline_t *outline, const dart_branch_t *node,
                          tree_size_t *size) {
  const dart_job_t *job = outline->job;
  const int32_t first = job->nodes[node->subject].first_host;
  const int32_t *parts = dart_job_host_class(job, first)->parts_at;
  const bool has_main = job->hosts[first].card < 0;
  const int32_t groups =
      count_hosts(job, node->subject) + (has_main ? parts[DART_LEVEL_GROUP] - 1 : 0);
  const int32_t numas = has_main ? parts[DART_LEVEL_NUMA] : 0;
  const int32_t caches = has_main && outline->flags & DART_TREE_CACHE ? parts[DART_LEVEL_CACHE] : 0;
  size->domains += (size_t)(groups + numas + caches);
  size->domains += outline->flags & DART_TREE_LEAFLESS ? 0 : (size_t)node->num_units;
  /* An only child shares its parent's array of units. */
  size->ids += (size_t)node->num_units *
               (size_t)((groups > 1) + (numas > parts[DART_LEVEL_GROUP]) + (caches > numas));
}

static tree_size_t measure_tree(const dart_outline_t *outline) {
  tree_size_t size = {.domains = (size_t)outline->num_branches - 1};
  for (int32_t i = 0; i < outline->num_branches; i++) {
    size.ids += (size_t)outline->branches[i].num_units;
    if (outline->branches[i].scope == DART_LOCALITY_SCOPE_NODE)
      add_node_size(outline, &outline->branches[i], &size);
  }
  return size;
}

size_t dart_tree_bytes(const dart_outline_t *outline) {
  const tree_size_t size = measure_tree(outline);
  return size.domains * (sizeof(dart_domain_t) + sizeof(dart_domain_t *)) +
         size.ids * sizeof(int32_t);
}

/* `count` is at least 1. */
static void reserve_children(builder_t *builder, dart_domain_t *domain, int count) {
  domain->children = builder->pointers;
  domain->private_next_label = (uint32_t)count;
  builder->pointers += count;
}

static void set_units(dart_domain_t *domain, int32_t *ids, int32_t count) {
  domain->num_units = count;
  domain->unit_ids = count > 0 ? (dart_global_unit_t *)ids : NULL;
}

static void start_domain(builder_t *builder, dart_domain_t *domain, dart_locality_scope_t scope) {
  domain->scope = scope;
  domain->team = builder->team;
  domain->private_host = DART_NO_HOST;
  domain->private_part = DART_PART_NONE;
  dart_domain_seal(domain, builder->store);
  dart_domain_mark(domain, DART_IS_INTACT, true);
}

static dart_domain_t *add_child(builder_t *builder, dart_domain_t *parent,
                                dart_locality_scope_t scope, int index_kind, const char *host) {
  dart_domain_t *child = builder->domains++;
  start_domain(builder, child, scope);
  memcpy(child->host, host, strnlen(host, sizeof child->host - 1));
  child->level = parent->level + 1;
  child->global_index = builder->next_index[index_kind]++;
  child->relative_index = parent->num_domains;
  child->private_label = (uint32_t)parent->num_domains;
  child->parent = parent;
  memcpy(child->domain_tag, parent->domain_tag, DART_TAG_SIZE);
  dart_tag_append(child->domain_tag, dart_tag_stem(parent->domain_tag), child->private_label);
  parent->children[parent->num_domains++] = child;
  return child;
}

static const dart_part_t *part_of(const dart_domain_t *parent) {
  return &dart_job_host_class(parent->private_store->job, parent->private_host)
              ->parts[parent->private_part];
}

static void set_share(dart_domain_t *leaf, const dart_domain_t *parent, int index) {
  const dart_job_t *job = parent->private_store->job;
  const dart_part_t *part = part_of(parent);
  const dart_share_t *share = dart_job_share(
      job, part->has_unequal_shares ? dart_job_locate(job, parent->unit_ids[index].id)
                                    : (dart_place_t){parent->private_host, part->first_binding});
  dart_domain_set_figures(leaf, &share->figures);
  leaf->num_threads = share->num_threads;
}

static inline void number_leaf(dart_domain_t *leaf, const dart_domain_t *parent, size_t stem,
                               int index) {
  dart_tag_append(leaf->domain_tag, stem, (uint32_t)index);
  leaf->relative_index = index;
  leaf->private_label = (uint32_t)index;
  leaf->unit_ids = parent->unit_ids + index;
}

/* Fills in a zeroed leaf, except for its global index. */
static void make_leaf(const dart_domain_t *parent, int index, dart_domain_t *leaf) {
  memcpy(leaf->host, parent->host, strlen(parent->host));
  memcpy(leaf->domain_tag, parent->domain_tag, DART_TAG_SIZE);
  number_leaf(leaf, parent, strlen(parent->domain_tag), index);
  leaf->scope = parent->private_store->flags & DART_TREE_CORE_LEAVES ? DART_LOCALITY_SCOPE_CORE
                                                                     : DART_LOCALITY_SCOPE_UNIT;
  leaf->level = parent->level + 1;
  leaf->parent = dart_domain_writable(parent);
  leaf->is_symmetric = 1;
  leaf->team = parent->team;
  leaf->private_part = DART_PART_LEAF;
  leaf->private_host = parent->private_host;
  leaf->num_units = 1;
  leaf->num_nodes = 1;
  leaf->node_id = parent->node_id;
  leaf->shared_mem_bytes = parent->shared_mem_bytes;
  leaf->memory_bytes = parent->memory_bytes;
  dart_domain_seal(leaf, parent->private_store);
  set_share(leaf, parent, index);
}

const dart_domain_t *dart_domain_child(const dart_domain_t *domain, int index,
                                       dart_domain_t *scratch) {
  if (!dart_domain_has(domain, DART_IS_LEAFLESS))
    return domain->children[index];
  memset(scratch, 0, sizeof *scratch);
  make_leaf(domain, index, scratch);
  scratch->global_index = (int)domain->private_next_label + index;
  return scratch;
}

/* The hot loop of building: it copies the first leaf, except for the padding of its host name. */
static void make_leaves(builder_t *builder, dart_domain_t *parent) {
  const size_t after_host = offsetof(dart_domain_t, domain_tag);
  const size_t host_length = strlen(parent->host);
  const size_t stem = strlen(parent->domain_tag);
  const int count = parent->num_domains = parent->num_units;
  dart_domain_t *const leaves = builder->domains;
  builder->domains += count;
  if (count == 0)
    return;
  reserve_children(builder, parent, count);
  make_leaf(parent, 0, parent->children[0] = leaves);
  leaves->global_index = builder->next_index[INDEX_LEAF];
  for (int i = 1; i < count; i++) {
    dart_domain_t *leaf = parent->children[i] = leaves + i;
    memcpy(leaf->host, parent->host, host_length);
    memcpy((char *)leaf + after_host, (const char *)leaves + after_host, sizeof *leaf - after_host);
    number_leaf(leaf, parent, stem, i);
    leaf->global_index += i;
  }
  for (int i = part_of(parent)->has_unequal_shares ? 1 : count; i < count; i++)
    set_share(&leaves[i], parent, i);
}

static bool leaves_agree(const dart_domain_t *parent) {
  dart_domain_t scratch[2];
  if (!part_of(parent)->has_unequal_shares || parent->num_units == 0)
    return true;
  const dart_domain_t *first = dart_domain_child(parent, 0, &scratch[0]);
  for (int i = 1; i < parent->num_units; i++)
    if (!dart_domains_agree(first, dart_domain_child(parent, i, &scratch[1])))
      return false;
  return true;
}

static void add_leaves(builder_t *builder, dart_domain_t *parent) {
  dart_domain_mark(parent, DART_IS_LEAF_PARENT, true);
  if (builder->outline->flags & DART_TREE_LEAFLESS) {
    /* Without leaves, private_next_label holds the global index of the first leaf. */
    dart_domain_mark(parent, DART_IS_LEAFLESS, true);
    parent->private_next_label = (uint32_t)builder->next_index[INDEX_LEAF];
  } else {
    make_leaves(builder, parent);
  }
  builder->next_index[INDEX_LEAF] += parent->num_units;
  parent->is_symmetric = leaves_agree(parent);
}

/* Reserves each part's array of unit ids. An only child shares its parent's array. */
static void reserve_part_ids(builder_t *builder, const dart_domain_t *node,
                             const dart_part_t *parts, int32_t top, int32_t end) {
  part_cursor_t *cursors = builder->parts;
  for (int32_t part = end - 1; part > top; part--)
    cursors[parts[part].parent].count += cursors[part].count;
  const part_cursor_t of_node = {.ids = dart_domain_ids(node), .next = -1, .shares_ids = true};
  for (int32_t part = top; part < end; part++) {
    const int32_t parent = parts[part].parent;
    const part_cursor_t *above = parent < top ? &of_node : &cursors[parent];
    const bool is_only_child =
        parent < top ? node->private_next_label == 1 : parts[parent].num_children == 1;
    cursors[part].ids = is_only_child ? above->ids : builder->ids;
    cursors[part].next = above->shares_ids ? above->next : parent;
    cursors[part].shares_ids = is_only_child;
    builder->ids += is_only_child ? 0 : cursors[part].count;
  }
}

/* Gives each part of the host its array of the node's units, which stay ascending. */
static void distribute_units(builder_t *builder, const dart_domain_t *node, int32_t host) {
  const dart_job_t *job = builder->job;
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  const dart_level_t level =
      builder->outline->flags & DART_TREE_CACHE ? DART_LEVEL_CACHE : DART_LEVEL_NUMA;
  const bool is_card = job->hosts[host].card >= 0;
  const int32_t end = is_card ? 1 : host_class->num_parts;
  const member_t *const last = builder->nodes[job->hosts[host].node].end;
  const member_t *const first = last - node->num_units;
  part_cursor_t *const cursors = memset(builder->parts, 0, (size_t)end * sizeof *cursors);
  for (const member_t *member = first; member < last; member++)
    if (member->place.host == host)
      cursors[is_card ? DART_PART_WHOLE : host_class->shares[member->place.binding].parts[level]]
          .count++;
  reserve_part_ids(builder, node, host_class->parts, is_card ? DART_PART_WHOLE : 1, end);
  for (const member_t *member = first; member < last; member++) {
    if (member->place.host != host)
      continue;
    for (int32_t part = is_card ? DART_PART_WHOLE
                                : host_class->shares[member->place.binding].parts[level];
         part >= 0; part = cursors[part].next)
      cursors[part].ids[cursors[part].filled++] = member->id;
  }
}

/* Returns the next part that is not below this one. */
static int32_t add_part(builder_t *builder, dart_domain_t *parent, int32_t host, int32_t number) {
  const dart_host_class_t *host_class = dart_job_host_class(builder->job, host);
  const dart_part_t *part = &host_class->parts[number];
  const bool is_card = number == DART_PART_WHOLE;
  const dart_locality_scope_t scope = is_card ? DART_LOCALITY_SCOPE_PROC_GROUP : part->scope;
  const int index_kind = scope == DART_LOCALITY_SCOPE_PROC_GROUP ? INDEX_GROUP
                         : scope == DART_LOCALITY_SCOPE_NUMA     ? INDEX_NUMA
                                                                 : INDEX_CACHE;
  dart_domain_t *domain =
      add_child(builder, parent, scope, index_kind, dart_job_host_name(builder->job, host));
  domain->private_host = host;
  domain->private_part = (uint16_t)number;
  set_units(domain, builder->parts[number].ids, builder->parts[number].count);
  const dart_totals_t totals = dart_totals_of_part(builder->job, host, number);
  dart_domain_set_totals(domain, &totals);

  int32_t next = number + 1;
  const bool hides_caches =
      scope == DART_LOCALITY_SCOPE_NUMA && !(builder->outline->flags & DART_TREE_CACHE);
  if (is_card || part->num_children == 0 || hides_caches) {
    add_leaves(builder, domain);
    return next + part->num_children;
  }
  reserve_children(builder, domain, part->num_children);
  for (int32_t i = 0; i < part->num_children; i++)
    next = add_part(builder, domain, host, next);
  domain->is_symmetric = dart_children_agree(domain);
  return next;
}

static dart_totals_t fill_node(builder_t *builder, dart_domain_t *domain, int32_t node) {
  const dart_job_t *job = builder->job;
  const int32_t first = job->nodes[node].first_host;
  const int32_t main_groups =
      job->hosts[first].card < 0 ? dart_job_host_class(job, first)->parts_at[DART_LEVEL_GROUP] : 1;
  domain->private_host = first;
  domain->private_part = DART_PART_WHOLE;
  reserve_children(builder, domain, main_groups + count_hosts(job, node) - 1);
  const member_t *members = builder->nodes[node].end - domain->num_units;
  for (int i = 0; i < domain->num_units; i++)
    domain->unit_ids[i].id = members[i].id;
  dart_totals_t totals = {0};
  for (int32_t host = first; host < first + count_hosts(job, node); host++) {
    distribute_units(builder, domain, host);
    if (job->hosts[host].card >= 0)
      add_part(builder, domain, host, DART_PART_WHOLE);
    else
      for (int32_t part = 1; part < dart_job_host_class(job, host)->num_parts;)
        part = add_part(builder, domain, host, part);
    const dart_totals_t whole = dart_totals_of_part(job, host, DART_PART_WHOLE);
    dart_totals_add(&totals, &whole);
  }
  return totals;
}

static dart_totals_t fill_branch(builder_t *builder, dart_domain_t *domain, int32_t number) {
  const dart_outline_t *outline = builder->outline;
  const dart_branch_t *branch = &outline->branches[number];
  dart_totals_t totals = {0};
  set_units(domain, builder->branch_ids[number] - branch->num_units, branch->num_units);
  if (branch->scope == DART_LOCALITY_SCOPE_NODE)
    totals = fill_node(builder, domain, branch->subject);
  else if (branch->num_children > 0)
    reserve_children(builder, domain, branch->num_children);
  for (int32_t i = 0; i < branch->num_children; i++) {
    const int32_t below = outline->children[branch->first_child + i];
    const int32_t subject = outline->branches[below].subject;
    const bool is_node = outline->branches[below].scope == DART_LOCALITY_SCOPE_NODE;
    dart_domain_t *child = add_child(builder, domain, outline->branches[below].scope,
                                     is_node ? INDEX_NODE : INDEX_NETWORK,
                                     is_node ? dart_job_node_name(builder->job, subject)
                                             : builder->job->network->groups[subject].name);
    child->private_host = DART_FIRST_SWITCH - subject;
    const dart_totals_t of_child = fill_branch(builder, child, below);
    dart_totals_add(&totals, &of_child);
  }
  dart_domain_set_totals(domain, &totals);
  domain->is_symmetric = dart_children_agree(domain);
  return totals;
}

/*
 * Distributes the members to nodes and switches in one ascending pass, so nothing needs sorting.
 * Afterwards, each of `branch_ids` points at the end of its array.
 */
static void distribute_members(builder_t *builder) {
  const dart_outline_t *outline = builder->outline;
  const dart_job_t *job = builder->job;
  member_t *members = builder->members;
  for (int32_t i = 0; i < outline->num_branches; i++) {
    const dart_branch_t *branch = &outline->branches[i];
    builder->branch_ids[i] = builder->ids;
    builder->ids += branch->num_units;
    if (branch->scope == DART_LOCALITY_SCOPE_NODE) {
      builder->branch_ids[i] = builder->ids; /* fill_node writes them */
      builder->nodes[branch->subject] = (node_cursor_t){members, branch->parent};
      members += branch->num_units;
    }
  }
  const bool has_cards = job->num_hosts > job->num_nodes;
  for (int32_t i = 0; i < outline->members->count; i++) {
    const int32_t unit = dart_members_at(outline->members, i);
    const dart_place_t place = dart_job_locate(job, unit);
    node_cursor_t *cursor = &builder->nodes[has_cards ? job->hosts[place.host].node : place.host];
    *cursor->end++ = (member_t){unit, place};
    for (int32_t branch = cursor->parent; branch >= 0; branch = outline->branches[branch].parent)
      *builder->branch_ids[branch]++ = unit;
  }
}

dart_ret_t dart_tree_build_in(const dart_outline_t *outline, dart_team_t team, dart_store_t *store,
                              void *block) {
  const dart_job_t *job = outline->job;
  int32_t most_parts = 0;
  for (int32_t host_class = 0; host_class < job->num_host_classes; host_class++)
    most_parts = DART_MAX(most_parts, job->host_classes[host_class].num_parts);
  const tree_size_t size = measure_tree(outline);
  builder_t builder = {
      .outline = outline,
      .job = job,
      .store = store,
      .team = team,
      .domains = block,
      .branch_ids = DART_NEW(int32_t *, outline->num_branches),
      .members = dart_store_alloc(store, (size_t)outline->members->count * sizeof(member_t)),
      .nodes = DART_NEW(node_cursor_t, job->num_nodes),
      .parts = DART_NEW(part_cursor_t, most_parts)};
  builder.pointers = (dart_domain_t **)(builder.domains + size.domains);
  builder.ids = (int32_t *)(builder.pointers + size.domains);
  const bool is_allocated = builder.branch_ids && builder.members && builder.nodes && builder.parts;
  if (is_allocated) {
    store->flags = outline->flags;
    distribute_members(&builder);
    start_domain(&builder, store->root, DART_LOCALITY_SCOPE_GLOBAL);
    store->root->domain_tag[0] = '.';
    fill_branch(&builder, store->root, 0);
    dart_domain_update_host(store->root, job);
  }
  free(builder.branch_ids);
  dart_store_free(builder.members);
  free(builder.nodes);
  free(builder.parts);
  return is_allocated ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_tree_build(const dart_outline_t *outline, dart_team_t team, dart_store_t **store) {
  dart_store_t *made = NULL;
  DART_TRY(dart_store_new(outline->job, &made));
  const size_t bytes = dart_tree_bytes(outline);
  void *block = dart_store_alloc(made, bytes);
  const dart_ret_t result =
      block ? dart_tree_build_in(outline, team, made, block)
            : DART_FAIL(DART_ERR_NOMEM, "out of memory for a tree of %zu MiB", (bytes >> 20) + 1);
  if (result == DART_OK)
    *store = made;
  else
    dart_store_destroy(made);
  return result;
}

dart_ret_t dart_tree_of_members(const dart_job_t *job, const dart_members_t *members,
                                unsigned flags, dart_domain_t **root) {
  dart_outline_t outline;
  dart_store_t *store = NULL;
  dart_ret_t result = dart_outline_init(&outline, job, members, flags);
  if (result == DART_OK)
    result = dart_tree_build(&outline, DART_TEAM_ALL, &store);
  dart_outline_release(&outline);
  *root = store ? store->root : NULL;
  return result;
}

dart_ret_t dart_tree_flags_check(unsigned flags, const char *call) {
  if (flags > (DART_TREE_NETWORK | DART_TREE_CACHE | DART_TREE_CORE_LEAVES))
    return DART_FAIL(DART_ERR_INVAL, "%s: 0x%x holds an unknown flag", call, flags);
  return DART_OK;
}

dart_ret_t dart_job_tree(const dart_job_t *job, unsigned flags, dart_domain_t **root_out) {
  DART_REQUIRE(job);
  DART_REQUIRE(root_out);
  DART_TRY(dart_tree_flags_check(flags, __func__));
  const dart_members_t all = dart_members_all(job->num_units);
  return dart_tree_of_members(job, &all, flags, root_out);
}
