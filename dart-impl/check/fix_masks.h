/* The masks of a fix: the divider's, on the best choice of a host's CPUs. */
#ifndef DART_CHECK_FIX_MASKS_H
#define DART_CHECK_FIX_MASKS_H

#include "check/candidate.h"

/* `threads` has what each unit of the model host is to run. */
dart_ret_t dart_fix_find_masks(const dart_goals_t *goals, const int32_t *threads,
                               dart_candidate_t *best);

#endif
