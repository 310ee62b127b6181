/* Trying a launcher's flags on the goals of a fix, with the planner's model of that launcher. */
#ifndef DART_CHECK_FIX_TRIAL_H
#define DART_CHECK_FIX_TRIAL_H

#include "check/fix_goal.h"
#include "launch/hosts/quirks.h"

/* {0} is no trial, and worse than any. */
typedef struct {
  bool is_possible; /* the launcher would start the job */
  dart_buffer_t flags;
  dart_host_bindings_t bindings; /* on the model, as is all that follows but `elsewhere` */
  int32_t threads; /* the OMP_NUM_THREADS that goes with the flags; 0 to leave it alone */
  int64_t lost_threads, needlessly_lost; /* the second counts only what is far from inevitable */
  dart_faults_t found, present;
  dart_faults_t elsewhere; /* found on the other kinds of machine */
  int32_t fastest_kind;    /* of the cores that it uses */
  bool is_lopsided;        /* some unit gets much less than its part */
  bool overlaps;
  bool strays; /* in a fix for remote-device, a mask reaches past the devices' NUMA domains */
} dart_candidate_t;

/* How much of a trial a comparison looks at. */
typedef enum {
  DART_CARE_CURE,    /* the fault in hand, the fights over CPUs, and the threads */
  DART_CARE_NICETIES /* also the other faults, and then even and disjoint masks */
} dart_care_t;

/* Tries `flags`, and makes that the best trial if it is better. Empties the buffer. */
dart_ret_t dart_candidate_enter(const dart_goals_t *goals, dart_launcher_t launcher,
                                dart_buffer_t *flags, dart_candidate_t *best);

/* Negative if `a` is better, and positive if it is worse. */
int dart_candidate_compare(const dart_candidate_t *a, const dart_candidate_t *b, dart_fault_t fault,
                           dart_care_t care);

void dart_candidate_release(dart_candidate_t *trial);

#endif
