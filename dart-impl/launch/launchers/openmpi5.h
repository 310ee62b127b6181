/*
 * Open MPI 5 leaves launching to PRRTE, which binds each rank as it maps it. So a host takes no
 * more ranks than it has free CPUs for, and both steps are one model.
 */
#ifndef DART_LAUNCH_LAUNCHERS_OPENMPI5_H
#define DART_LAUNCH_LAUNCHERS_OPENMPI5_H

#include "launch/launchers/openmpi.h"

enum {
  DART_SYNTAX_OF_OPENMPI5 =
      DART_SYNTAX_OPENMPI | DART_SYNTAX_OPENMPI5 | DART_SYNTAX_PACKAGE | DART_SYNTAX_SIGN
};

extern const dart_option_t dart_openmpi5_options[];
extern const dart_setting_t dart_openmpi5_settings[];
const char *dart_openmpi5_variable_prefix(const dart_flag_t *flag);
dart_ret_t dart_openmpi5_settle_flags(const dart_request_t *request, dart_rules_t *rules,
                                      dart_buffer_t *warnings);

/* Fills in the default mapping, ranking and binding, and refuses those that do not go together. */
dart_ret_t dart_openmpi5_complete_rules(dart_rules_t *rules, int32_t job_size);

/* The objects of a topology that the rules name. */
typedef struct {
  const dart_layout_t *layout;
  dart_objects_t mapped, bound, packages;
} dart_prte_shape_t;

typedef struct {
  const dart_prte_shape_t *shape;
  int32_t host, slots, ceiling; /* a ceiling of 0 is none */
  int32_t num_ranks;
  int32_t place;  /* among the nodes, by their first ranks */
  bool is_closed; /* it takes no more turns */
  uint8_t *cpus;  /* the state of each; NULL until it binds a rank */
} dart_prte_node_t;

typedef struct {
  int32_t turn, place, object, order; /* ranks are numbered by these, the first before the next */
  int32_t host;
  dart_span_t mask; /* empty if it is unbound */
} dart_prte_rank_t;

typedef struct {
  dart_rules_t rules;       /* complete */
  bool has_default_binding; /* which a host with too few CPUs drops */
  int32_t size;
  dart_prte_node_t *nodes; /* those that it may use */
  int32_t num_nodes, num_used;
  dart_prte_rank_t *ranks;
  int32_t num_ranks;
  bool needs_packages; /* a rank found no package with room for all its CPUs */
  dart_arena_t *arena;
} dart_prte_job_t;

dart_ret_t dart_prte_list_shape(const dart_rules_t *rules, const dart_layout_t *layout,
                                dart_arena_t *arena, dart_prte_shape_t *shape);

/* Fills in `ranks`, by their numbers. The slots must suffice, unless the rules oversubscribe. */
dart_ret_t dart_prte_map(dart_prte_job_t *job);

/* The parts of that which concern one node's CPUs. A turn sees those that were free at its start.
 */
dart_ret_t dart_prte_start_turn(const dart_prte_job_t *job, dart_prte_node_t *node);
int32_t dart_prte_count_free(const dart_prte_job_t *job, const dart_prte_node_t *node,
                             dart_span_t span);

/* Takes CPUs for a rank within the object, or NULL for the whole node. False if it finds none. */
bool dart_prte_bind(dart_prte_job_t *job, dart_prte_node_t *node, const dart_span_t *object,
                    dart_span_t *mask);

#endif
