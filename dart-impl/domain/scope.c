#include "domain/scope.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/text.h"
#include "domain/outline.h"

/* The first name of a scope is the one that is printed. */
static const struct {
  const char *name;
  dart_locality_scope_t scope;
} scopes[] = {
    {"global", DART_LOCALITY_SCOPE_GLOBAL},
    {"group", DART_LOCALITY_SCOPE_GROUP},
    {"network", DART_LOCALITY_SCOPE_NETWORK},
    {"node", DART_LOCALITY_SCOPE_NODE},
    {"proc_group", DART_LOCALITY_SCOPE_PROC_GROUP},
    {"module", DART_LOCALITY_SCOPE_MODULE},
    {"numa", DART_LOCALITY_SCOPE_NUMA},
    {"unit", DART_LOCALITY_SCOPE_UNIT},
    {"package", DART_LOCALITY_SCOPE_PACKAGE},
    {"uncore", DART_LOCALITY_SCOPE_UNCORE},
    {"cache", DART_LOCALITY_SCOPE_CACHE},
    {"core", DART_LOCALITY_SCOPE_CORE},
    {"cpu", DART_LOCALITY_SCOPE_CPU},
};

static const char *find_name(dart_locality_scope_t scope) {
  for (size_t i = 0; i < DART_COUNT_OF(scopes); i++)
    if (scopes[i].scope == scope)
      return scopes[i].name;
  return NULL;
}

const char *dart_scope_name(dart_locality_scope_t scope) {
  const char *name = find_name(scope);
  return name ? name : "undefined";
}

dart_ret_t dart_scope_check(dart_locality_scope_t scope) {
  return find_name(scope) ? DART_OK : DART_FAIL(DART_ERR_INVAL, "%d is no scope", (int)scope);
}

dart_ret_t dart_scope_parse(const char *name, dart_locality_scope_t *scope) {
  for (size_t i = 0; i < DART_COUNT_OF(scopes); i++)
    if (dart_is_word(name, scopes[i].name)) {
      *scope = scopes[i].scope;
      return DART_OK;
    }
  return DART_FAIL(
      DART_ERR_INVAL,
      "'%.80s' is no scope; trees have global, group, network, node, proc_group, numa, "
      "cache, and unit or core",
      name);
}

static bool is_word(const char *text, size_t length, const char *word) {
  return dart_skip_word(text, word) == text + length;
}

dart_ret_t dart_levels_parse(const char *text, unsigned *flags) {
  static const char separators[] = ", \t\r\n";
  for (size_t length = 0; *(text += strspn(text, separators)); text += length) {
    length = strcspn(text, separators);
    if (is_word(text, length, "network"))
      *flags |= DART_TREE_NETWORK;
    else if (is_word(text, length, "cache"))
      *flags |= DART_TREE_CACHE;
    else if (!is_word(text, length, "none"))
      return DART_FAIL(DART_ERR_INVAL, "'%.*s' is no optional level; those are network and cache",
                       (int)DART_MIN(length, 80), text);
  }
  return DART_OK;
}

dart_ret_t dart_tree_flags_from_environment(unsigned *flags) {
  static const char *const leaf_scopes[] = {"unit", "core"};
  const char *levels = getenv("DART_TREE_LEVELS");
  *flags = 0;
  if (levels && dart_levels_parse(levels, flags) != DART_OK)
    return DART_FAIL_WITHIN(DART_ERR_INVAL, "DART_TREE_LEVELS");
  int is_core = 0;
  DART_TRY(
      dart_getenv_choice("DART_LEAF_SCOPE", leaf_scopes, DART_COUNT_OF(leaf_scopes), &is_core));
  *flags |= is_core ? DART_TREE_CORE_LEAVES : 0;
  return DART_OK;
}

dart_ret_t dart_class_scope_check(dart_locality_scope_t scope) {
  DART_TRY(dart_scope_check(scope));
  if (scope == DART_LOCALITY_SCOPE_GROUP || scope == DART_LOCALITY_SCOPE_UNCORE ||
      scope == DART_LOCALITY_SCOPE_CPU)
    return DART_FAIL(DART_ERR_INVAL, "units cannot be divided at the scope %s", find_name(scope));
  return DART_OK;
}

static int32_t lowest_switch(const dart_job_t *job, int32_t node) {
  return job->network && job->network->num_groups > 0 ? job->network->group_of[node] : -1;
}

int64_t dart_unit_class(const dart_job_t *job, int32_t unit, dart_locality_scope_t scope) {
  const dart_place_t place = dart_job_locate(job, unit);
  const dart_host_t *host = &job->hosts[place.host];
  switch (scope) {
  case DART_LOCALITY_SCOPE_GLOBAL:
    return 0;
  case DART_LOCALITY_SCOPE_NETWORK:
    return lowest_switch(job, host->node) + 1;
  case DART_LOCALITY_SCOPE_NODE:
    return host->node;
  case DART_LOCALITY_SCOPE_UNIT:
    return unit;
  default:
    break;
  }
  /* A card is one processor group, with no NUMA domains below it. */
  const bool is_whole = host->card >= 0 && scope <= DART_LOCALITY_SCOPE_NUMA;
  return (int64_t)place.host << 32 |
         (is_whole
              ? 0
              : dart_host_class_domain(&job->host_classes[host->host_class], place.binding, scope));
}

static bool share_switch(const dart_job_t *job, int32_t node_a, int32_t node_b) {
  int32_t a = lowest_switch(job, node_a);
  int32_t b = lowest_switch(job, node_b);
  /* Groups are in pre-order, so the later of two is never above the other. */
  while (a != b)
    if (a > b)
      a = job->network->groups[a].parent;
    else
      b = job->network->groups[b].parent;
  return dart_switch_group_is_shown(job->network, a);
}

dart_locality_scope_t dart_closest_scope(const dart_job_t *job, unsigned flags, int32_t a,
                                         int32_t b) {
  if (a == b)
    return flags & DART_TREE_CORE_LEAVES ? DART_LOCALITY_SCOPE_CORE : DART_LOCALITY_SCOPE_UNIT;
  const dart_place_t place_a = dart_job_locate(job, a);
  const dart_place_t place_b = dart_job_locate(job, b);
  const int32_t node_a = job->hosts[place_a.host].node;
  const int32_t node_b = job->hosts[place_b.host].node;
  if (node_a != node_b)
    return flags & DART_TREE_NETWORK && share_switch(job, node_a, node_b)
               ? DART_LOCALITY_SCOPE_NETWORK
               : DART_LOCALITY_SCOPE_GLOBAL;
  if (place_a.host != place_b.host)
    return DART_LOCALITY_SCOPE_NODE;
  if (job->hosts[place_a.host].card >= 0)
    return DART_LOCALITY_SCOPE_PROC_GROUP;
  const dart_part_t *parts = dart_job_host_class(job, place_a.host)->parts;
  int32_t part_a = dart_parent_part(job, place_a, flags);
  for (int32_t part_b = dart_parent_part(job, place_b, flags); part_a != part_b;) {
    part_a = parts[part_a].parent;
    part_b = parts[part_b].parent;
  }
  return parts[part_a].scope;
}
