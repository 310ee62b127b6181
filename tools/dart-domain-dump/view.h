/* What the renderers draw: the job's tree after the edits, from the chosen domain. */
#ifndef DUMP_VIEW_H
#define DUMP_VIEW_H

#include "check/diagnosis.h"
#include "domain/build.h"
#include "options.h"

/* The tree may be built without leaves (DART_TREE_LEAFLESS), so use dart_domain_child. */
typedef struct {
  const dump_options_t *options;
  const dart_job_t *job;
  const dart_domain_t *top;
  dart_domain_t *parts; /* those of --split */
  int num_parts;
  dart_diagnosis_t *diagnosis; /* of the whole job; NULL for a text or an SVG without --check */

  dart_domain_t *root;
  dart_domain_t leaf; /* storage for `top`, if that is a leaf that was not built */
} dump_view_t;

/* Close it after a failure too. */
dart_ret_t dump_view_open(dump_view_t *view, const dart_job_t *job, const dump_options_t *options);
void dump_view_close(dump_view_t *view);

/* Whether CPU numbers mean something for the domain. */
static inline bool dump_is_within_node(const dart_domain_t *domain) {
  return domain->num_nodes == 1 && domain->scope != DART_LOCALITY_SCOPE_GLOBAL &&
         domain->scope != DART_LOCALITY_SCOPE_NETWORK;
}

const dart_share_t *dump_share_of(const dart_domain_t *leaf);

/* Whether it is a unit that cannot tell which GPUs it has. */
bool dump_has_unknown_gpus(const dart_domain_t *domain);

/* A unit's capacity, divided by the mean of the whole job's units. */
double dump_weight_of(const dart_domain_t *leaf);
double dump_weight_of_share(const dart_job_t *job, const dart_share_t *share);

#endif
