#include "view.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "domain/scope.h"
#include "internal/cli.h"

/* The library ignores unknown tags, but on a command line they are most likely typos. */
static void warn_of_unknown_tags(const dart_domain_t *root, const dump_edit_t *edit) {
  for (int i = 0; i < edit->num_tags; i++)
    if (!dart_domain_lookup(root, edit->tags[i]))
      cli_complain("warning: there is no domain %s", edit->tags[i]);
}

static dart_ret_t apply_edit(dart_domain_t *root, const dump_edit_t *edit) {
  char group_tag[DART_TAG_SIZE];
  if (edit->kind != DUMP_GROUP)
    warn_of_unknown_tags(root, edit);
  switch (edit->kind) {
  case DUMP_SELECT:
    return dart_domain_select(root, edit->num_tags, edit->tags);
  case DUMP_EXCLUDE:
    return dart_domain_exclude(root, edit->num_tags, edit->tags);
  default:
    return dart_domain_group(root, edit->num_tags, edit->tags, group_tag);
  }
}

static dart_ret_t find_top(dump_view_t *view, const char *tag) {
  char above[DART_TAG_SIZE];
  const char *last_dot = strrchr(tag, '.');
  snprintf(above, sizeof above, "%.*s", (int)(last_dot - tag), tag);
  const dart_domain_t *parent = dart_domain_lookup(view->root, above);
  const long index = strtol(last_dot + 1, NULL, 10);
  if (parent && dart_domain_has(parent, DART_IS_LEAFLESS) && index < parent->num_units) {
    view->top = dart_domain_child(parent, (int)index, &view->leaf);
    return DART_OK;
  }
  dart_domain_t *found = NULL;
  DART_TRY(dart_domain_find(view->root, tag, &found));
  view->top = found;
  return DART_OK;
}

/* A piece of a launch gets no verdict, but its tree can still be shown. */
static dart_ret_t diagnose(dump_view_t *view) {
  const dump_options_t *options = view->options;
  if (view->job->launched_tasks > 0 && !options->checks) {
    dart_job_refuse_as_torn(view->job);
    cli_complain("warning: %s", dart_last_error());
    return DART_OK;
  }
  if (!options->checks && options->form != DUMP_JSON && options->form != DUMP_HTML)
    return DART_OK;
  DART_TRY(options->topology || options->job_file
               ? dart_job_check(view->job, options->threads, &view->diagnosis)
               : dart_job_check_under(view->job, options->threads, NULL, &view->diagnosis));
  return dart_diagnosis_ignore(view->diagnosis, dart_buffer_text(&options->ignored));
}

dart_ret_t dump_view_open(dump_view_t *view, const dart_job_t *job, const dump_options_t *options) {
  *view = (dump_view_t){.options = options, .job = job};
  DART_TRY(diagnose(view));
  unsigned flags = 0;
  DART_TRY(dart_tree_flags_from_environment(&flags));
  if (options->has_levels)
    flags = (flags & DART_TREE_CORE_LEAVES) | options->levels;
  if (options->num_edits == 0 && options->num_parts == 0)
    flags |= DART_TREE_LEAFLESS;
  const dart_members_t all = dart_members_all(job->num_units);
  DART_TRY(dart_tree_of_members(job, &all, flags, &view->root));
  for (int i = 0; i < options->num_edits; i++)
    DART_TRY(apply_edit(view->root, &options->edits[i]));
  DART_TRY(find_top(view, options->tag));
  if (options->num_parts == 0)
    return DART_OK;
  view->parts = DART_NEW(dart_domain_t, options->num_parts);
  if (!view->parts)
    return DART_ERR_NOMEM;
  DART_TRY(
      dart_domain_split_scope(view->top, options->split_scope, options->num_parts, view->parts));
  view->num_parts = options->num_parts;
  return DART_OK;
}

void dump_view_close(dump_view_t *view) {
  for (int part = 0; part < view->num_parts; part++)
    dart_domain_destroy(&view->parts[part]);
  free(view->parts);
  dart_domain_destroy(view->root);
  dart_diagnosis_destroy(view->diagnosis);
}
