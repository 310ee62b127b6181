#include "python.h"

#include <stdlib.h>

#include "capture.h"
#include "dart-domain-dump/render.h"
#include "domain/scope.h"

static int step(const dart_python_peers_t *peers, const void *mine, size_t bytes, int root,
                void *output) {
  bool has_succeeded = false;
  peers->step(mine, bytes, root, output, &has_succeeded);
  return !has_succeeded;
}

static int allgather(void *peers, const void *mine, size_t bytes, void *all) {
  return step(peers, mine, bytes, -1, all);
}

static int broadcast(void *peers, void *data, size_t bytes, int root) {
  return step(peers, data, bytes, root, data);
}

static dart_bootstrap_t bootstrap_of(dart_python_peers_t *peers) {
  return (dart_bootstrap_t){sizeof(dart_bootstrap_t),
                            peers->rank,
                            peers->num_units,
                            peers,
                            allgather,
                            peers->has_broadcast ? broadcast : NULL};
}

dart_ret_t dart_python_discover(dart_python_peers_t *peers, dart_job_t **job_out) {
  const dart_bootstrap_t bootstrap = bootstrap_of(peers);
  return dart_job_discover(&bootstrap, job_out);
}

dart_ret_t dart_python_bind_units(dart_python_peers_t *peers, const dart_job_t *job,
                                  dart_bind_policy_t policy, dart_job_t **bound_out) {
  const dart_bootstrap_t bootstrap = bootstrap_of(peers);
  return dart_job_bind_units(job, &bootstrap, policy, bound_out);
}

dart_ret_t dart_python_tree_flags(const char *levels, unsigned *flags_out) {
  DART_TRY(dart_tree_flags_from_environment(flags_out));
  if (!levels)
    return DART_OK;
  *flags_out &= DART_TREE_CORE_LEAVES;
  return dart_levels_parse(levels, flags_out);
}

dart_ret_t dart_python_scope(const char *name, dart_locality_scope_t *scope_out) {
  return dart_scope_parse(name, scope_out);
}

dart_ret_t dart_python_tree(const dart_job_t *job, unsigned flags, dart_job_team_t **team_out) {
  DART_REQUIRE(job);
  return dart_job_team_create(job, DART_TEAM_ALL, job->num_units, NULL, flags, team_out);
}

dart_ret_t dart_python_host(const dart_job_t *job, dart_global_unit_t unit, const char **name_out) {
  DART_REQUIRE(job);
  DART_TRY(dart_job_check_unit(job, unit.id));
  *name_out = dart_job_host_name(job, dart_job_locate(job, unit.id).host);
  return DART_OK;
}

dart_ret_t dart_python_tag(dart_job_team_t *team, dart_team_unit_t unit, const char **tag_out) {
  dart_unit_locality_t *record = NULL;
  DART_TRY(dart_job_team_unit_locality(team, unit, &record));
  *tag_out = record->domain_tag;
  return DART_OK;
}

dart_ret_t dart_python_domain(dart_job_team_t *team, const char *tag, char **text_out) {
  dart_domain_t *domain = NULL;
  DART_TRY(dart_job_team_domain(team, tag, &domain));
  const dump_view_t view = {
      .options = &(dump_options_t){0}, .job = domain->private_store->job, .top = domain};
  return dump_capture(dump_render_json, &view, text_out);
}

dart_ret_t dart_python_picture(const dart_job_t *job, unsigned flags, const char *tag, bool is_page,
                               char **text_out) {
  DART_REQUIRE(job);
  if (*tag != '.')
    return DART_FAIL(DART_ERR_INVAL, "a tag starts with a dot");
  const dump_options_t options = {.has_levels = true,
                                  .levels = flags,
                                  .tag = tag,
                                  .depth = INT32_MAX,
                                  .form = is_page ? DUMP_HTML : DUMP_SVG};
  dump_view_t view;
  dart_ret_t result = dump_view_open(&view, job, &options);
  if (result == DART_OK)
    result = dump_capture(is_page ? dump_render_html : dump_render_svg, &view, text_out);
  dump_view_close(&view);
  return result;
}

void dart_python_free(void *memory) {
  free(memory);
}
