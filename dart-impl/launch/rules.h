/* Where ranks go, in the terms that the launchers share. */
#ifndef DART_LAUNCH_RULES_H
#define DART_LAUNCH_RULES_H

#include "launch/objects.h"
#include "launch/slurm_step.h"

/* How ranks are mapped, ranked or bound. */
typedef enum {
  DART_WAY_DEFAULT,
  DART_WAY_NONE, /* binding only */
  DART_WAY_SLOT,
  DART_WAY_NODE,
  DART_WAY_SEQ,      /* mapping only */
  DART_WAY_OBJECT,   /* round robin over the objects, `count` at a time */
  DART_WAY_PPR,      /* mapping only: `count` ranks on each object */
  DART_WAY_LIST,     /* binding only: Hydra's user:LIST */
  DART_WAY_FILL,     /* ranking only: object by object; those of the mapping if `count` is 0 */
  DART_WAY_SPAN,     /* ranking only: the same, but round robin over the objects of all hosts */
  DART_WAY_RANKFILE, /* this and the next only name a policy in the table */
  DART_WAY_CPU_LIST
} dart_way_t;

typedef struct {
  dart_way_t way;
  dart_object_t object;
  int32_t count;
  const char *list;
} dart_rule_t;

/* The flags that decide where ranks go. Start it as {0}, which is the launcher's default. */
typedef struct {
  dart_rule_t mapping, ranking, binding;
  int32_t cpus_per_rank;   /* Open MPI's PE or srun's -c, or 0 */
  int32_t ranks_per_host;  /* Hydra's -ppn, or 0 */
  bool counts_hwthreads;   /* Open MPI binds to hardware threads, and not to cores */
  bool has_hwthread_slots; /* a host without a count has a slot for each CPU */
  bool may_oversubscribe, may_not_oversubscribe, may_overload;
  bool overloads_default_binding; /* as --oversubscribe does, unlike the modifier of --map-by */
  bool skips_local;
  bool spans;           /* the mapping takes all hosts' objects for one row */
  bool keeps_names;     /* Open MPI does not cut them at the first dot */
  bool is_ordered;      /* each rank gets one CPU of `cpu_list`, and not all */
  const char *cpu_list; /* Open MPI's logical CPUs, up to a colon or the end; may be NULL */
  const char *rank_map; /* Hydra's host of each rank; may be NULL */
  const char *rankfile; /* may be NULL */
  size_t rankfile_length;
  dart_slurm_step_t step;
} dart_rules_t;

static inline bool dart_rule_is(dart_rule_t rule, dart_object_t object) {
  return rule.way == DART_WAY_OBJECT && rule.object == object;
}

static inline bool dart_rule_has_objects(dart_rule_t rule) {
  return rule.way == DART_WAY_OBJECT || rule.way == DART_WAY_PPR;
}

/* Whether the ranks of a host are numbered by their objects. */
static inline bool dart_rule_ranks_objects(dart_rule_t rule) {
  return rule.way == DART_WAY_OBJECT || rule.way == DART_WAY_FILL || rule.way == DART_WAY_SPAN;
}

/* The objects that such a ranking goes by. */
static inline dart_object_t dart_rules_ranked_object(const dart_rules_t *rules) {
  if (rules->ranking.count > 0)
    return rules->ranking.object;
  return dart_rule_has_objects(rules->mapping) ? rules->mapping.object : DART_OBJECT_CORE;
}

/* Appends the rule as the value of its flag. */
void dart_rule_format(dart_rule_t rule, dart_buffer_t *text);

#endif
