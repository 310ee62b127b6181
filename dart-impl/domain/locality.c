#include "domain/locality.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/build.h"
#include "domain/scope.h"

enum {
  PAGE_RECORDS = 256
};

struct dart_record_page {
  dart_unit_locality_t *records[PAGE_RECORDS];
};

struct dart_team_tree {
  dart_store_t *store;
  bool is_shared;
};

static void weigh_members(dart_locality_t *locality) {
  const int32_t count = locality->members.count;
  dart_capacity_t sum = locality->job->capacity;
  if (count < locality->job->num_units) {
    sum = (dart_capacity_t){0};
    for (int32_t unit = 0; unit < count; unit++)
      dart_capacity_add(&sum, &dart_locality_share(locality, unit)->figures.capacity);
  }
  locality->basis = dart_capacity_basis(&sum);
  locality->mean_capacity = sum.by[locality->basis] / DART_MAX(count, 1);
}

void dart_locality_init(dart_locality_t *locality, const dart_job_t *job, dart_members_t members,
                        unsigned flags, dart_team_t team) {
  *locality = (dart_locality_t){.job = dart_job_retain(job),
                                .members = members,
                                .flags = flags,
                                .team = team,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
  weigh_members(locality);
}

static int32_t count_pages(const dart_locality_t *locality) {
  return (locality->members.count + PAGE_RECORDS - 1) / PAGE_RECORDS;
}

static dart_unit_locality_t *find_record(const dart_locality_t *locality, int32_t unit) {
  const struct dart_record_page *page =
      locality->pages ? locality->pages[unit / PAGE_RECORDS] : NULL;
  return page ? page->records[unit % PAGE_RECORDS] : NULL;
}

static void write_tag(const dart_locality_t *locality, dart_unit_locality_t *record, int32_t unit) {
  if (locality->moved_leaves && locality->moved_leaves[unit])
    memcpy(record->domain_tag, locality->moved_leaves[unit]->domain_tag, DART_TAG_SIZE);
  else
    dart_outline_unit_tag(&locality->outline, dart_members_at(&locality->members, unit),
                          record->domain_tag);
}

static void write_record(const dart_locality_t *locality, dart_unit_locality_t *record,
                         int32_t unit) {
  record->unit.id = unit;
  record->team = locality->team;
  dart_job_hwinfo(locality->job, DART_GLOBAL_UNIT_ID(dart_members_at(&locality->members, unit)),
                  &record->hwinfo);
  /* CORE leaves are for DASH, which divides by these figures. */
  if (locality->flags & DART_TREE_CORE_LEAVES)
    dart_hwinfo_assume(locality->job, &record->hwinfo);
  write_tag(locality, record, unit);
}

/* Detaches the current tree, so that edits of it no longer update the records. */
static void retire_tree(dart_locality_t *locality) {
  dart_store_t *tree = atomic_exchange(&locality->tree, NULL);
  if (tree)
    tree->watcher = (dart_tree_watcher_t){0};
  free(locality->moved_leaves);
  locality->moved_leaves = NULL;
}

static void close_trees(dart_locality_t *locality) {
  retire_tree(locality);
  while (locality->num_trees > 0) {
    const struct dart_team_tree *tree = &locality->trees[--locality->num_trees];
    if (tree->is_shared)
      dart_pool_close_tree(locality->pool, tree->store);
    else
      dart_store_destroy(tree->store);
  }
}

void dart_locality_drop_trees(dart_locality_t *locality) {
  const bool was_edited = locality->moved_leaves != NULL;
  close_trees(locality);
  for (int32_t unit = 0; was_edited && unit < locality->members.count; unit++)
    if (find_record(locality, unit))
      write_tag(locality, find_record(locality, unit), unit);
}

void dart_locality_release(dart_locality_t *locality) {
  close_trees(locality);
  for (int32_t page = 0; locality->pages && page < count_pages(locality); page++) {
    for (int i = 0; locality->pages[page] && i < PAGE_RECORDS; i++)
      free(locality->pages[page]->records[i]);
    free(locality->pages[page]);
  }
  free(locality->pages);
  free(locality->trees);
  dart_outline_release(&locality->outline);
  dart_members_release(&locality->members);
  dart_job_destroy(locality->job);
  pthread_mutex_destroy(&locality->lock);
}

static dart_ret_t ensure_outline(dart_locality_t *locality) {
  if (locality->outline.branches)
    return DART_OK;
  const dart_ret_t result =
      dart_outline_init(&locality->outline, locality->job, &locality->members, locality->flags);
  if (result != DART_OK)
    dart_outline_release(&locality->outline);
  return result;
}

static dart_ret_t prepare_for_edit(void *context) {
  dart_locality_t *locality = context;
  if (!locality->moved_leaves)
    locality->moved_leaves = DART_NEW(const dart_domain_t *, locality->members.count);
  return locality->moved_leaves ? DART_OK : DART_ERR_NOMEM;
}

static void follow_leaf(void *context, const dart_domain_t *leaf) {
  const dart_locality_t *locality = context;
  const int32_t unit = dart_members_index(&locality->members, leaf->unit_ids[0].id);
  if (unit < 0)
    return;
  locality->moved_leaves[unit] = leaf;
  dart_unit_locality_t *record = find_record(locality, unit);
  if (record)
    write_tag(locality, record, unit);
}

static dart_ret_t ensure_tree(dart_locality_t *locality) {
  if (atomic_load(&locality->tree))
    return DART_OK;
  DART_TRY(ensure_outline(locality));
  DART_TRY(DART_RESERVE(locality->trees, locality->tree_capacity, locality->num_trees + 1));
  dart_store_t *store =
      locality->pool ? dart_pool_open_tree(locality->pool, &locality->outline, locality->team)
                     : NULL;
  const bool is_shared = store != NULL;
  if (!is_shared)
    DART_TRY(dart_tree_build(&locality->outline, locality->team, &store));
  store->root_kind = DART_ROOT_BORROWED;
  store->watcher = (dart_tree_watcher_t){prepare_for_edit, follow_leaf, locality};
  locality->trees[locality->num_trees++] = (struct dart_team_tree){store, is_shared};
  atomic_store(&locality->tree, store);
  return DART_OK;
}

dart_ret_t dart_locality_root(dart_locality_t *locality, dart_domain_t **root) {
  if (!atomic_load(&locality->tree)) {
    pthread_mutex_lock(&locality->lock);
    const dart_ret_t result = ensure_tree(locality);
    pthread_mutex_unlock(&locality->lock);
    DART_TRY(result);
  }
  *root = atomic_load(&locality->tree)->root;
  return DART_OK;
}

static dart_ret_t ensure_record(dart_locality_t *locality, int32_t unit) {
  DART_TRY(ensure_outline(locality));
  if (!locality->pages &&
      !(locality->pages = DART_NEW(struct dart_record_page *, count_pages(locality))))
    return DART_ERR_NOMEM;
  struct dart_record_page **page = &locality->pages[unit / PAGE_RECORDS];
  if (!*page && !(*page = DART_NEW(struct dart_record_page, 1)))
    return DART_ERR_NOMEM;
  dart_unit_locality_t **record = &(*page)->records[unit % PAGE_RECORDS];
  if (*record)
    return DART_OK;
  DART_TRY(DART_ALLOC(*record, 1));
  write_record(locality, *record, unit);
  return DART_OK;
}

dart_ret_t dart_locality_record(dart_locality_t *locality, int32_t unit,
                                dart_unit_locality_t **record) {
  pthread_mutex_lock(&locality->lock);
  const dart_ret_t result = ensure_record(locality, unit);
  *record = find_record(locality, unit);
  pthread_mutex_unlock(&locality->lock);
  return result;
}

dart_ret_t dart_locality_prepare_job(const dart_locality_t *locality, const dart_job_t *job,
                                     dart_outline_t *outline) {
  *outline = (dart_outline_t){0};
  return locality->pages ? dart_outline_init(outline, job, &locality->members, locality->flags)
                         : DART_OK;
}

void dart_locality_commit_job(dart_locality_t *locality, const dart_job_t *job,
                              dart_outline_t *outline) {
  dart_job_t *old = locality->job;
  locality->job = dart_job_retain(job);
  dart_job_destroy(old);
  retire_tree(locality);
  dart_outline_release(&locality->outline);
  locality->outline = *outline;
  *outline = (dart_outline_t){0};
  weigh_members(locality);
  for (int32_t unit = 0; locality->pages && unit < locality->members.count; unit++)
    if (find_record(locality, unit))
      write_record(locality, find_record(locality, unit), unit);
}

dart_ret_t dart_locality_local_rank(const dart_locality_t *locality, int32_t unit,
                                    dart_locality_scope_t scope, int *rank, int *count) {
  DART_TRY(dart_class_scope_check(scope));
  if (scope < DART_LOCALITY_SCOPE_NODE)
    return DART_FAIL(DART_ERR_INVAL, "a local rank is within a node, and %s is above that",
                     dart_scope_name(scope));
  int unwanted[2];
  rank = rank ? rank : &unwanted[0];
  count = count ? count : &unwanted[1];
  const dart_job_t *job = locality->job;
  const int32_t global = dart_members_at(&locality->members, unit);
  const int64_t class = dart_unit_class(job, global, scope);
  const dart_node_t *node = &job->nodes[dart_job_node_of(job, global)];
  *rank = *count = 0;
  for (int32_t host = node->first_host; host < node[1].first_host; host++)
    for (int32_t binding = 0; binding < dart_job_host_class(job, host)->bindings.count; binding++) {
      const int32_t other = dart_job_unit_at(job, host, binding);
      if (dart_unit_class(job, other, scope) != class ||
          dart_members_index(&locality->members, other) < 0)
        continue;
      ++*count;
      *rank += other < global;
    }
  return DART_OK;
}

/* It builds a new tree, since the units may have edited the team's tree differently. */
dart_ret_t dart_locality_split_balanced(const dart_locality_t *locality, int num_parts,
                                        dart_split_t *split) {
  if (num_parts < 1 || num_parts > locality->members.count)
    return DART_FAIL(DART_ERR_INVAL, "a team of %d units cannot be split into %d",
                     locality->members.count, num_parts);
  dart_domain_t *root = NULL;
  DART_TRY(dart_tree_of_members(locality->job, &locality->members,
                                locality->flags | DART_TREE_LEAFLESS, &root));
  const dart_ret_t result = dart_split_balanced(NULL, root, num_parts, split);
  dart_domain_destroy(root);
  return result;
}
