/* What check/ and a launcher tell each other, to turn a better placement into flags. */
#ifndef DART_LAUNCH_FIX_FLAGS_H
#define DART_LAUNCH_FIX_FLAGS_H

#include "job/bindings.h"
#include "launch/objects.h"

enum {
  DART_MOST_GOALS = 8
};

typedef struct {
  const dart_layout_t *layout;
  int32_t num_ranks;
} dart_fix_host_t;

/* The placement that a fix aims at. */
typedef struct {
  const dart_layout_t *layout; /* of the host that the flags are made for */
  int32_t ranks_per_host;      /* on that host */
  int32_t most_threads;        /* of one of those ranks */
  const dart_host_bindings_t *masks;
  int32_t size, num_hosts; /* of the job */
  int32_t new_size;        /* of the job; 0 if it stays */
  const char *hosts;       /* each with its ranks, as "a:2,b:4"; NULL if they cannot be listed */
  dart_fix_host_t kinds[DART_MOST_GOALS]; /* one of each kind of host */
  int num_kinds;                          /* 0 if there are too many */
  bool is_uniform;                        /* all hosts run as many ranks */
  bool may_pass_slots;                    /* some host gets more ranks than it had */
  bool are_hosts_alike, has_several_hosts, has_split_host;
} dart_fix_target_t;

/* A launcher proposes plain flags, the plainest first. check/ tries each with its model. */
typedef struct dart_fix_search {
  const dart_fix_target_t *target;
  const struct dart_launcher *launcher;
  dart_buffer_t flags;
  dart_arena_t scratch;
  dart_ret_t (*try_flags)(struct dart_fix_search *search); /* which empties `flags` */
} dart_fix_search_t;

typedef struct {
  const char *flags; /* the best that were proposed, or NULL if the target's masks are to be used */
  int32_t threads;   /* the OMP_NUM_THREADS to set, or 0 */
} dart_fix_choice_t;

typedef dart_ret_t dart_fix_proposer_t(dart_fix_search_t *search);

/* Appends the whole fix, as words for a shell. */
typedef void dart_fix_writer_t(const dart_fix_target_t *target, const dart_fix_choice_t *choice,
                               dart_buffer_t *text);

#endif
