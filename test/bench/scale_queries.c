/* Single calls, on units and tags from all over a job. Callgrind counts just what is inside them.
 */
#include <dash/dart/if/dart.h>

#include <stdlib.h>
#include <string.h>
#include <valgrind/callgrind.h>

#include "base/array.h"
#include "base/intern.h"
#include "scale.h"

enum {
  PROBES = 24
};

#define COUNT(kind, call)                                                                          \
  do {                                                                                             \
    CALLGRIND_ZERO_STATS;                                                                          \
    (call);                                                                                        \
    CALLGRIND_DUMP_STATS_AT(kind);                                                                 \
  } while (0)

/* From the first to the last. */
static int32_t probe_among(int32_t count, int probe) {
  return (int32_t)((int64_t)(count - 1) * probe / (PROBES - 1));
}

static void ask_about_units(dart_team_t team, int32_t count) {
  for (int probe = 0; probe < PROBES; probe++) {
    const dart_team_unit_t unit = {probe_among(count, probe)};
    const dart_team_unit_t other = {count - 1 - unit.id};
    bool shares = false;
    int threads = 0;
    int cores = 0;
    double weight = 0;
    COUNT("memory", must(dart_units_share_memory(team, unit, other, &shares)));
    COUNT("threads", must(dart_unit_thread_limit(team, unit, &threads, &cores)));
    COUNT("weight", must(dart_unit_weight(team, unit, &weight)));
  }
}

static void find_tags(const char *kind, const dart_domain_t *root, char (*tags)[DART_TAG_SIZE]) {
  CALLGRIND_START_INSTRUMENTATION;
  for (int probe = 0; probe < PROBES; probe++) {
    dart_domain_t *found = NULL;
    COUNT(found ? kind : "miss", dart_domain_find(root, tags[probe], &found));
  }
  CALLGRIND_STOP_INSTRUMENTATION;
}

/*
 * The first child on each level of the way to a leaf goes, so that no label is at its own index.
 * So do half the other nodes, in no pattern, which makes the longest search.
 */
static void prune_ways(dart_domain_t *root, dart_domain_t *const *leaves) {
  const char **tags = DART_NEW(const char *, PROBES *DART_TAG_MAX_DEPTH + root->num_domains);
  must(tags ? DART_OK : DART_ERR_NOMEM);
  int count = 0;
  for (int probe = 0; probe < PROBES; probe++)
    for (const dart_domain_t *above = leaves[probe]->parent; above; above = above->parent)
      if (above->num_domains > 1)
        tags[count++] = above->children[0]->domain_tag;
  for (int node = 0, probe = 0; node < root->num_domains; node++) {
    while (probe_among(root->num_domains, probe) < node)
      probe++;
    if (probe_among(root->num_domains, probe) != node && dart_hash(&node, sizeof node) & 1)
      tags[count++] = root->children[node]->domain_tag;
  }
  must(dart_domain_exclude(root, count, tags));
  free(tags);
}

static void find_leaves(void) {
  dart_domain_t *root = NULL;
  dart_domain_t *leaves[PROBES];
  char tags[PROBES][DART_TAG_SIZE];
  must(dart_domain_team_locality(DART_TEAM_ALL, ".", &root));
  for (int probe = 0; probe < PROBES; probe++) {
    dart_domain_t *domain = root->children[probe_among(root->num_domains, probe)];
    /* Every third is a first leaf, which the pruning takes. */
    while (domain->num_domains > 0) {
      int child = domain->num_domains - 1;
      while (child > 0 && (domain->children[child]->num_units == 0 ||
                           (probe % 3 == 1 && dart_domain_is_leaf(domain->children[child]))))
        child--;
      domain = domain->children[child];
    }
    leaves[probe] = domain;
    memcpy(tags[probe], domain->domain_tag, DART_TAG_SIZE);
  }
  find_tags("find", root, tags);
  prune_ways(root, leaves);
  find_tags("pruned", root, tags);
}

void measure_queries(const workload_t *workload) {
  const dart_team_t some_team = 1;
  dart_members_t members;
  must(dart_members_init(&members, workload->chosen, workload->num_chosen));
  pretend_team(some_team, workload->job, members, 0);
  pretend_team(DART_TEAM_ALL, workload->job, dart_members_all(workload->job->num_units),
               DART_TREE_CACHE);
  CALLGRIND_START_INSTRUMENTATION;
  ask_about_units(DART_TEAM_ALL, workload->job->num_units);
  ask_about_units(some_team, workload->num_chosen);
  CALLGRIND_STOP_INSTRUMENTATION;
  find_leaves();
  end_pretended_team(some_team);
  end_pretended_team(DART_TEAM_ALL);
}
