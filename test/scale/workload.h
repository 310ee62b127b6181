/* The operations whose cost must follow the number of units, and a generated job to run them on. */
#ifndef DART_TEST_WORKLOAD_H
#define DART_TEST_WORKLOAD_H

#include "domain/locality.h"
#include "scale/generated_job.h"

typedef struct {
  exchange_t exchange;
  dart_buffer_t wire;
  dart_job_t *job;
  const char *path; /* borrowed; where the job is saved */

  /* Each of these is made for the first operation that needs it. */
  dart_domain_locality_t *tree;
  bool is_tree_edited, is_saved;
  int num_tags;
  const char **tags; /* of every other NUMA domain */
  char (*tag_texts)[DART_TAG_SIZE];
  int32_t num_chosen;
  int32_t *chosen; /* about half the units, in no pattern */
  dart_group_t all_units, chosen_units;
} workload_t;

typedef struct {
  const char *name;
  dart_ret_t (*prepare)(workload_t *workload); /* not to be measured */
  dart_ret_t (*run)(workload_t *workload);     /* it also frees what it makes */
} operation_t;

/* The last has no name. */
extern const operation_t operations[];

/* Close it after a failure too. */
dart_ret_t workload_open(workload_t *workload, job_recipe_t recipe, const char *path);
void workload_close(workload_t *workload);

/* Lets the public queries answer for `team`, as if in a running job. It takes over `members`. */
void pretend_team(dart_team_t team, const dart_job_t *job, dart_members_t members, unsigned flags);
void end_pretended_team(dart_team_t team);

#endif
