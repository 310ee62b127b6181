/* What the renderers draw: the job's tree after the edits, from the chosen domain. */
#ifndef DUMP_VIEW_H
#define DUMP_VIEW_H

#include "check/diagnosis.h"
#include "domain/build.h"
#include "domain/leaf.h"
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

#endif
