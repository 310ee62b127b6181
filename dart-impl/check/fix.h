/* The cure for a fault: a better placement, in words and as each launcher's flags. */
#ifndef DART_CHECK_FIX_H
#define DART_CHECK_FIX_H

#include "check/candidate.h"

typedef struct {
  dart_goals_t goals;
  dart_fix_target_t target;
  dart_buffer_t hosts;     /* the target's */
  dart_candidate_t masks;  /* the best list of masks, which every launcher can be made to follow */
  dart_candidate_t *flags; /* of each launcher: its plain flags, if they are good enough */
} dart_fix_t;

/* `model` is a machine with the fault, and `known` all its faults. Release it after a failure too.
 */
dart_ret_t dart_fix_find(dart_fix_t *fix, const dart_node_loads_t *loads, dart_fault_t fault,
                         int32_t model, dart_faults_t known);
void dart_fix_release(dart_fix_t *fix);

/* Its first step. `threads` has what each unit of the model host is to run. */
dart_ret_t dart_fix_find_masks(const dart_goals_t *goals, const int32_t *threads,
                               dart_candidate_t *best);

/* What the fix uses under a launcher, by its place in the table. */
static inline const dart_candidate_t *dart_fix_choice(const dart_fix_t *fix, int launcher) {
  return fix->flags[launcher].is_possible ? &fix->flags[launcher] : &fix->masks;
}

void dart_fix_write_flags(const dart_fix_t *fix, int launcher, dart_buffer_t *text);

/* It describes the flags of the `known` launcher. If that is NULL, it says where the launchers
 * differ. */
void dart_fix_write_advice(const dart_fix_t *fix, const dart_launcher_t *known,
                           dart_buffer_t *text);

#endif
