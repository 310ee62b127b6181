/* The algorithms from which launchers give each rank a host. All take linear time. */
#ifndef DART_LAUNCH_MAPPING_H
#define DART_LAUNCH_MAPPING_H

#include "launch/plan.h"

/* A host's turn in a round: it takes `block` ranks, until it has taken `left`. */
typedef struct {
  int32_t host, block, left;
} dart_turn_t;

typedef struct dart_placer {
  dart_plan_t *plan;
  bool may_oversubscribe;
  int32_t num_placed;
  dart_turn_t *turns; /* room for one an entry or host */
  int32_t num_turns;
  int32_t *counts; /* scratch, one a host */

  /* A launcher may set these, which matter only without -n. */
  int32_t least_size;
  bool is_sized_by_slots; /* ppr starts no more ranks than there are slots */

  /* A mapping that also binds sets these. Each host then gets a binding=, with its ranks' masks. */
  dart_ret_t (*add_mask)(const struct dart_placer *placer, int32_t rank, dart_cpuset_t *cpus);
  const void *masks;
  dart_arena_t scratch; /* which lasts until then */
} dart_placer_t;

/* Runs a launcher's mapping, and then lists each host's ranks. */
dart_ret_t dart_plan_place_ranks(dart_plan_t *plan, bool may_oversubscribe,
                                 dart_ret_t (*place)(dart_placer_t *placer));

/* By slot, by node, per resource or in sequence, as --map-by and --rank-by say. */
dart_ret_t dart_place_by_rules(dart_placer_t *placer);

/* As the plan's rankfile says, whatever the slots are. It leaves each host's ranks in `counts`. */
dart_ret_t dart_place_by_rankfile(dart_placer_t *placer);

/* Round robin over the hosts, as often as it takes, in blocks of their quotas or singly. */
dart_ret_t dart_place_in_rounds(dart_placer_t *placer, bool stops_at_ceilings);

/* Whether the flags leave the order of the ranks to the launcher's own mapping. */
static inline bool dart_rules_leave_order(const dart_rules_t *rules) {
  return rules->ranking.way == DART_WAY_DEFAULT && rules->mapping.way != DART_WAY_SEQ &&
         rules->mapping.way != DART_WAY_PPR && !rules->spans && !rules->rank_map &&
         !rules->rankfile;
}

/* The parts of a mapping. These set the number of ranks: from -n, or else to `fill` or the slots.
 */
dart_ret_t dart_placer_set_size(dart_placer_t *placer, int64_t fill);
dart_ret_t dart_placer_fill_slots(dart_placer_t *placer);
void dart_placer_add_turn(dart_placer_t *placer, int32_t host, int32_t block, int32_t left);

/* Goes round the turns until they or the ranks run out. */
void dart_placer_deal(dart_placer_t *placer);

/* Sets `counts` to the number of such objects on each host. `flag` is as for dart_objects_list. */
dart_ret_t dart_placer_count_objects(dart_placer_t *placer, dart_object_t object, const char *flag,
                                     int32_t *counts);

/* Refuse the job's size, or a host's in `counts`, if it is past the slots and may not be. */
dart_ret_t dart_placer_check_size(const dart_placer_t *placer);
dart_ret_t dart_placer_check_counts(const dart_placer_t *placer);

/* Whether ppr leaves the host out, because it has no slots. */
bool dart_placer_skips(const dart_placer_t *placer, int32_t host);
int64_t dart_plan_total_quota(const dart_plan_t *plan);

#endif
