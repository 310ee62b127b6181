/* Judging one way to bind the units of a fix, with the model of the launcher that would do it. */
#ifndef DART_CHECK_CANDIDATE_H
#define DART_CHECK_CANDIDATE_H

#include "check/fix_goal.h"
#include "launch/launcher.h"

/* {0} is no candidate, and worse than any. */
typedef struct {
  bool is_possible;              /* the launcher would start the job */
  dart_buffer_t flags;           /* empty for a list of masks */
  dart_host_bindings_t bindings; /* on the model host, as is all that follows but `elsewhere` */
  int32_t threads;               /* the OMP_NUM_THREADS that goes with it; 0 to leave that alone */
  int64_t lost_threads;
  int64_t needlessly_lost; /* those of them that a placement could clearly have kept */
  dart_faults_t found, present;
  dart_faults_t elsewhere; /* found on the other kinds of machine */
  int32_t fastest_kind;    /* of the cores that it uses */
  bool is_lopsided;        /* some unit gets much less than its part */
  bool is_exact;           /* every unit has one core for each of its threads */
  bool overlaps;
  bool splits_cores; /* among units that could each have whole ones */
  bool strays;       /* in a fix for remote-device, a mask reaches past the devices' NUMA domains */
} dart_candidate_t;

/* How much a comparison looks at. */
typedef enum {
  DART_COMPARE_CURE, /* the fault in hand, contention for CPUs and cores, and the threads */
  DART_COMPARE_ALL   /* also the other faults, and then even and disjoint masks */
} dart_comparison_t;

/* Each of these replaces `best` if the new candidate is better. The first empties `flags`. */
dart_ret_t dart_candidate_try_flags(const dart_goals_t *goals, const dart_launcher_t *launcher,
                                    dart_buffer_t *flags, dart_candidate_t *best);
dart_ret_t dart_candidate_try_masks(const dart_goals_t *goals, const dart_host_bindings_t *masks,
                                    dart_candidate_t *best);

/* Whether to look no further. */
bool dart_candidate_is_perfect(const dart_candidate_t *candidate);

/* Negative if `a` is better, and positive if it is worse. */
int dart_candidate_compare(const dart_candidate_t *a, const dart_candidate_t *b, dart_fault_t fault,
                           dart_comparison_t comparison);

void dart_candidate_release(dart_candidate_t *candidate);

#endif
