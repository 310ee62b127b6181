/* Where else Open MPI finds hosts: several --host, a rankfile, and the default host file. */
#include <string.h>

#include "base/array.h"
#include "launch/launcher.h"

static dart_ret_t read_list(dart_plan_t *plan, const char *source, dart_buffer_t *list) {
  dart_ret_t result = dart_buffer_status(list);
  if (result == DART_OK)
    result = dart_hostfile_from_list(&plan->file, source, dart_buffer_text(list));
  dart_buffer_release(list);
  return result;
}

dart_ret_t dart_plan_read_host_flags(dart_plan_t *plan) {
  const dart_request_t *request = &plan->request;
  if (request->hostfile && request->launcher && !(request->launcher->syntax & DART_SYNTAX_OPENMPI))
    return DART_FAIL(DART_ERR_INVAL, "the hosts are given twice; use one --hostfile or --hosts");
  if (request->hostfile)
    dart_buffer_append_text(&plan->warnings,
                            "warning: --host makes Open MPI ignore the --hostfile, "
                            "with its slots; give the counts as --host HOST:N\n");
  dart_buffer_t list = {0};
  for (int32_t i = 0; i < request->num_flags; i++)
    if (dart_option_is(request->flags[i].name, "host H"))
      dart_buffer_printf(&list, "%s%s", list.size > 0 ? "," : "", request->flags[i].value);
  return read_list(plan, "--hosts", &list);
}

dart_ret_t dart_plan_read_rankfile(dart_plan_t *plan) {
  const dart_rules_t *rules = &plan->request.rules;
  if (!rules->rankfile || plan->rankfile.num_lines > 0)
    return DART_OK;
  dart_buffer_append(&plan->rankfile.path, rules->rankfile, rules->rankfile_length);
  return dart_rankfile_load(&plan->rankfile);
}

/* A slot for each line. */
static dart_ret_t read_ranks_hosts(dart_plan_t *plan) {
  const dart_rankfile_t *file = &plan->rankfile;
  const char *path = dart_buffer_text(&file->path);
  dart_buffer_t list = {0};
  DART_EACH(const dart_rank_line_t, line, file->lines, file->num_lines) {
    const char *name = dart_intern_key(&file->texts, line->host);
    if (*name == '+') {
      dart_buffer_release(&list);
      return DART_FAIL(DART_ERR_INVAL,
                       "%s:%d: '%.80s' counts hosts, and none are given; give --host", path,
                       line->line, name);
    }
    dart_buffer_printf(&list, "%s slots=1 ", name);
  }
  return read_list(plan, path, &list);
}

dart_ret_t dart_plan_read_default_hosts(dart_plan_t *plan) {
  if (plan->request.rules.rankfile)
    return read_ranks_hosts(plan);
  if (plan->request.default_hostfile) {
    const dart_ret_t result = dart_hostfile_load(&plan->file, plan->request.default_hostfile);
    if (!plan->file.is_blank) /* as the one that Open MPI installs is */
      return result;
    dart_hostfile_release(&plan->file);
  }
  return dart_hostfile_from_list(&plan->file, "the launching host", plan->local);
}
