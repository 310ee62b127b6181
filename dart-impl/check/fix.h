/* The cure for a fault: a better placement, in words and as each launcher's flags. */
#ifndef DART_CHECK_FIX_H
#define DART_CHECK_FIX_H

#include "check/fix_trial.h"

/* The best that was found of each sort. */
typedef struct {
  dart_goals_t goals;
  dart_candidate_t masks; /* as Hydra's list, which every launcher can be made to follow */
  dart_candidate_t openmpi,
      hydra;              /* plain flags; not possible if the masks are to be used instead */
  dart_candidate_t slurm; /* the same for equal runs of whole cores, tried as Hydra's flags */
} dart_fix_t;

/* `model` is a machine with the fault, and `known` all that it has. Release the fix after a failure
 * too. */
dart_ret_t dart_fix_find(dart_fix_t *fix, const dart_node_loads_t *loads, dart_fault_t fault,
                         int32_t model, dart_faults_t known);
void dart_fix_release(dart_fix_t *fix);

typedef void dart_fix_writer_t(const dart_fix_t *fix, dart_buffer_t *text);
dart_fix_writer_t dart_fix_write_advice;
dart_fix_writer_t dart_fix_write_openmpi, dart_fix_write_hydra, dart_fix_write_slurm;

#endif
