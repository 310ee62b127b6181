#include "scale/workload.h"

#include <dash/dart/if/dart.h>

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "domain/unit_set.h"
#include "mpi/runtime.h"

enum {
  SOME_TEAM = 1
};

static dart_team_state_t pretended_teams[SOME_TEAM + 1];

void pretend_team(dart_team_t team, const dart_job_t *job, dart_members_t members, unsigned flags) {
  dart_locality_init(&pretended_teams[team].locality, job, members, flags, team);
  atomic_store(&dart_runtime.teams[team], &pretended_teams[team]);
}

void end_pretended_team(dart_team_t team) {
  atomic_store(&dart_runtime.teams[team], NULL);
  dart_locality_release(&pretended_teams[team].locality);
}

dart_ret_t workload_open(workload_t *workload, job_recipe_t recipe, const char *path) {
  *workload = (workload_t){.path = path, .chosen = DART_NEW(int32_t, recipe.num_units)};
  if (!workload->chosen)
    return DART_ERR_NOMEM;
  for (int32_t unit = 0; unit < recipe.num_units; unit++)
    if (dart_hash(&unit, sizeof unit) & 1)
      workload->chosen[workload->num_chosen++] = unit;
  DART_TRY(exchange_prepare(recipe, &workload->exchange));
  DART_TRY(exchange_collect(&workload->exchange, &workload->wire));
  return exchange_receive(&workload->wire, &workload->job);
}

void workload_close(workload_t *workload) {
  exchange_release(&workload->exchange);
  dart_buffer_release(&workload->wire);
  dart_job_destroy(workload->job);
  dart_domain_destroy(workload->tree);
  dart_group_destroy(&workload->all_units);
  dart_group_destroy(&workload->chosen_units);
  free(workload->tags);
  free(workload->tag_texts);
  free(workload->chosen);
}

static dart_ret_t need_nothing(workload_t *workload) {
  (void)workload;
  return DART_OK;
}

static dart_ret_t need_tree(workload_t *workload) {
  if (workload->tree && !workload->is_tree_edited)
    return DART_OK;
  dart_domain_destroy(workload->tree);
  workload->is_tree_edited = false;
  return dart_job_tree(workload->job, 0, &workload->tree);
}

static dart_ret_t need_tree_to_edit(workload_t *workload) {
  DART_TRY(need_tree(workload));
  workload->is_tree_edited = true;
  if (workload->tags)
    return DART_OK;
  int count = 0;
  dart_domain_t **numas = NULL;
  DART_TRY(dart_domain_scope_domains(workload->tree, DART_LOCALITY_SCOPE_NUMA, &count, &numas));
  workload->tags = DART_NEW(const char *, count);
  workload->tag_texts = dart_array_new(count, DART_TAG_SIZE);
  for (int i = 0; workload->tags && workload->tag_texts && i < count; i += 2)
    workload->tags[workload->num_tags++] =
        memcpy(workload->tag_texts[i], numas[i]->domain_tag, DART_TAG_SIZE);
  free(numas);
  return workload->num_tags > 0 ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t need_groups(workload_t *workload) {
  DART_TRY(need_tree(workload));
  if (workload->chosen_units)
    return DART_OK;
  DART_TRY(dart_unit_set_new(dart_domain_ids(workload->tree), workload->tree->num_units,
                             &workload->all_units));
  return dart_unit_set_new(workload->chosen, workload->num_chosen, &workload->chosen_units);
}

static dart_ret_t save_job(workload_t *workload) {
  workload->is_saved = true;
  return dart_job_save(workload->job, workload->path);
}

static dart_ret_t need_file(workload_t *workload) {
  return workload->is_saved ? DART_OK : save_job(workload);
}

static dart_ret_t load_job(workload_t *workload) {
  dart_job_t *job = NULL;
  DART_TRY(dart_job_load(workload->path, &job));
  dart_job_destroy(job);
  return DART_OK;
}

static dart_ret_t collect_job(workload_t *workload) {
  dart_buffer_t wire = {0};
  const dart_ret_t result = exchange_collect(&workload->exchange, &wire);
  dart_buffer_release(&wire);
  return result;
}

static dart_ret_t receive_job(workload_t *workload) {
  dart_job_t *job = NULL;
  DART_TRY(exchange_receive(&workload->wire, &job));
  dart_job_destroy(job);
  return DART_OK;
}

static dart_ret_t build_tree(workload_t *workload) {
  dart_domain_t *root = NULL;
  DART_TRY(dart_job_tree(workload->job, 0, &root));
  return dart_domain_destroy(root);
}

static dart_ret_t build_team_tree(workload_t *workload) {
  dart_members_t members;
  dart_domain_t *root = NULL;
  DART_TRY(dart_members_init(&members, workload->chosen, workload->num_chosen));
  pretend_team(SOME_TEAM, workload->job, members, 0);
  const dart_ret_t result = dart_domain_team_locality(SOME_TEAM, ".", &root);
  end_pretended_team(SOME_TEAM);
  return result;
}

static dart_ret_t clone_tree(workload_t *workload) {
  dart_domain_t *copy = NULL;
  DART_TRY(dart_domain_clone(workload->tree, &copy));
  return dart_domain_destroy(copy);
}

static dart_ret_t select_domains(workload_t *workload) {
  return dart_domain_select(workload->tree, workload->num_tags, workload->tags);
}

static dart_ret_t group_domains(workload_t *workload) {
  char tag[DART_TAG_SIZE];
  return dart_domain_group(workload->tree, workload->num_tags, workload->tags, tag);
}

static dart_ret_t split_tree(workload_t *workload) {
  const int count = workload->job->num_nodes;
  dart_domain_t *parts = DART_NEW(dart_domain_t, count);
  const dart_ret_t result =
      parts ? dart_domain_split_scope(workload->tree, DART_LOCALITY_SCOPE_NODE, count, parts)
            : DART_ERR_NOMEM;
  for (int i = 0; result == DART_OK && i < count; i++)
    dart_domain_destroy(&parts[i]);
  free(parts);
  return result;
}

static dart_ret_t combine_groups(workload_t *workload) {
  dart_group_t made[3] = {0};
  dart_ret_t result = dart_group_create(&made[0]);
  for (int i = 0; i < workload->tree->num_domains; i += 2) {
    const dart_domain_t *node = workload->tree->children[i];
    for (int unit = 0; result == DART_OK && unit < node->num_units; unit++)
      result = dart_group_addmember(made[0], node->unit_ids[unit]);
  }
  if (result == DART_OK)
    result = dart_group_union(made[0], workload->chosen_units, &made[1]);
  if (result == DART_OK)
    result = dart_group_intersect(made[0], workload->chosen_units, &made[2]);
  for (size_t i = 0; i < DART_COUNT_OF(made); i++)
    dart_group_destroy(&made[i]);
  return result;
}

static void destroy_groups(dart_group_t *groups, size_t count) {
  for (size_t i = 0; groups && i < count; i++)
    dart_group_destroy(&groups[i]);
}

static dart_ret_t split_groups(workload_t *workload) {
  const size_t count = (size_t)workload->job->num_nodes;
  size_t made = 0;
  dart_group_t *parts = DART_NEW(dart_group_t, 3 * (int64_t)count);
  dart_ret_t result =
      parts ? dart_group_split(workload->all_units, count, &made, parts) : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = dart_group_locality_split(workload->chosen_units, workload->tree,
                                       DART_LOCALITY_SCOPE_CACHE, count, &made, parts + count);
  if (result == DART_OK)
    result = dart_group_balanced_split(workload->all_units, workload->tree, count, &made,
                                       parts + 2 * count);
  destroy_groups(parts, 3 * count);
  free(parts);
  return result;
}

const operation_t operations[] = {
    {"Init, on unit 0", need_nothing, collect_job},
    {"Init, on any other", need_nothing, receive_job},
    {"Tree", need_nothing, build_tree},
    {"Tree of a team of half the units", need_nothing, build_team_tree},
    {"Clone", need_tree, clone_tree},
    {"Split into nodes", need_tree, split_tree},
    {"Groups: add, unite, intersect", need_groups, combine_groups},
    {"Groups: split evenly, by cache, by weight", need_groups, split_groups},
    {"Select half the NUMA domains", need_tree_to_edit, select_domains},
    {"Group half the NUMA domains", need_tree_to_edit, group_domains},
    {"Save", need_nothing, save_job},
    {"Load", need_file, load_job},
    {0},
};
