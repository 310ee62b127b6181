/* What a plan is asked to be: dart-plan's options, and the launchers' own flags. */
#ifndef DART_LAUNCH_REQUEST_H
#define DART_LAUNCH_REQUEST_H

#include "launch/hosts/quirks.h"
#include "launch/objects.h"

/* How ranks are mapped, ranked or bound. */
typedef enum {
  DART_WAY_DEFAULT,
  DART_WAY_NONE, /* binding only */
  DART_WAY_SLOT,
  DART_WAY_NODE,
  DART_WAY_SEQ,    /* mapping only */
  DART_WAY_OBJECT, /* round robin over the objects, `count` at a time */
  DART_WAY_PPR,    /* mapping only: `count` ranks on each object */
  DART_WAY_LIST    /* binding only: Hydra's user:LIST */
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
  int32_t cpus_per_rank;   /* Open MPI's PE, or 0 */
  int32_t ranks_per_host;  /* Hydra's -ppn, or 0 */
  bool counts_hwthreads;   /* as the CPUs that Open MPI binds to */
  bool has_hwthread_slots; /* and as the slots of a host without a count */
  bool may_oversubscribe, may_not_oversubscribe, may_overload;
  bool overloads_default_binding; /* as --oversubscribe does, unlike the modifier of --map-by */
  bool skips_local;
} dart_rules_t;

/* The extras are those that move no rank. A launch line repeats them, however it places ranks. */
typedef enum {
  DART_FLAG_OF_PLAN,
  DART_FLAG_EXTRA,
  DART_FLAG_EXTRA_VARIABLE
} dart_flag_role_t;

/* A flag as it was typed. */
typedef struct {
  char name[32];
  dart_flag_role_t role;
  const char *value, *second_value; /* each may be NULL */
  unsigned launchers;               /* those that know it */
  const char *cure;                 /* for the others; may be NULL */
} dart_flag_t;

/* Start it as {0}. It borrows the words that it was parsed from. */
typedef struct {
  const char *hostfile, *host_list, *local;
  bool has_openmpi_host_list; /* --host, where a bare name is one slot */
  bool names_launcher, is_strict;
  dart_launcher_t launcher;
  int32_t num_ranks, threads, local_slots; /* 0 unless given */
  int32_t omp_threads; /* from -x or -genv, which leave the binding to the launcher */
  dart_rules_t rules;
  dart_rule_t shorthand; /* from --npernode and its like, which --map-by overrides */
  bool has_map_by, has_taskset;
  bool pins_threads;  /* with an OMP_PLACES or OMP_PROC_BIND of its own */
  dart_way_t old_way; /* from --byslot or --bynode */

  const char **topologies;
  int32_t num_topologies, topology_capacity;
  dart_flag_t *flags;
  int32_t num_flags, flag_capacity;
} dart_request_t;

/* Matches "-name", "--name" and either with "=VALUE" against names parted by spaces. */
bool dart_option_is(const char *word, const char *names);

/* Moves past the option at `*words` and its value, which is NULL unless it `has_value`. */
dart_ret_t dart_option_take(const char *const **words, bool has_value, const char **value);

/*
 * Open MPI 4 takes masks only from a file. In a launch line, the words "sh -c SCRIPT LIST" before
 * the program do instead: each rank picks its own from a LIST like that of Hydra's user:.
 */
extern const char dart_taskset_script[];
bool dart_words_are_taskset(const char *const *words);

/* Reads the option at `*words`, which ends in NULL, and moves past it. */
dart_ret_t dart_request_take(dart_request_t *request, const char *const **words);

/*
 * The rules that the flags mean to a launcher. Flags that it does not know keep their meaning,
 * with a warning, or are refused if the request is strict. `are_native` tells if there were none.
 */
dart_ret_t dart_request_rules(const dart_request_t *request, dart_launcher_t launcher,
                              dart_rules_t *rules, bool *are_native, dart_buffer_t *warnings);

/*
 * For what we can plan and the launcher would not follow. The present error text becomes a warning,
 * or is the failure of a strict request.
 */
dart_ret_t dart_request_forgive(const dart_request_t *request, dart_buffer_t *warnings);

/*
 * Appends the launcher's own flags, each after a space, spelt as it wants them, for a shell. Those
 * that move no rank go to `extras`.
 */
void dart_request_format_flags(const dart_request_t *request, dart_launcher_t launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras);

/* Reads what follows --bind-to, or binding= in Hydra's file. A list is borrowed from `text`. */
dart_ret_t dart_rule_parse_binding(const char *text, dart_rules_t *rules);

/* Appends the rule as the value of its flag. */
void dart_rule_format(dart_rule_t rule, dart_buffer_t *text);

void dart_request_release(dart_request_t *request);

#endif
