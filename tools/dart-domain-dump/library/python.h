/*
 * What the Python package needs beside the core library: the dump's JSON and pictures as texts, and
 * calls that spare it from repeating C's structs. Only that package uses them.
 */
#ifndef DUMP_LIBRARY_PYTHON_H
#define DUMP_LIBRARY_PYTHON_H

#include <dash/dart/if/dart_bootstrap.h>
#include <dash/dart/if/dart_job_query.h>

typedef struct {
  int rank, num_units;
  bool has_broadcast;
  /* A broadcast, or an allgather if `root` is -1. */
  void (*step)(const void *mine, size_t bytes, int root, void *output, bool *has_succeeded);
} dart_python_peers_t;

DART_API dart_ret_t dart_python_discover(dart_python_peers_t *peers, dart_job_t **job_out);
DART_API dart_ret_t dart_python_bind_units(dart_python_peers_t *peers, const dart_job_t *job,
                                           dart_bind_policy_t policy, dart_job_t **bound_out);

/* The flags of the environment, with `levels` in place of DART_TREE_LEVELS unless it is NULL. */
DART_API dart_ret_t dart_python_tree_flags(const char *levels, unsigned *flags_out);
DART_API dart_ret_t dart_python_scope(const char *name, dart_locality_scope_t *scope_out);
DART_API dart_ret_t dart_python_tree(const dart_job_t *job, unsigned flags,
                                     dart_job_team_t **team_out);

/* These lend their texts. */
DART_API dart_ret_t dart_python_host(const dart_job_t *job, dart_global_unit_t unit,
                                     const char **name_out);
DART_API dart_ret_t dart_python_tag(dart_job_team_t *team, dart_team_unit_t unit,
                                    const char **tag_out);

/* The dump's JSON with --depth 0, and its SVG or page. The caller frees the text. */
DART_API dart_ret_t dart_python_domain(dart_job_team_t *team, const char *tag, char **text_out);
DART_API dart_ret_t dart_python_picture(const dart_job_t *job, unsigned flags, const char *tag,
                                        bool is_page, char **text_out);
DART_API void dart_python_free(void *memory);

#endif
