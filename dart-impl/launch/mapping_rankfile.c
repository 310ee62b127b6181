/* Placing ranks as a rankfile says. */
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "launch/launcher.h"

/* Adds the cores "*", "0-3" or "0,2" of one socket. */
static bool scan_socket_cores(const dart_layout_t *layout, int64_t socket, const char **cursor,
                              dart_cpuset_t *cpus) {
  int32_t base = 0;
  int32_t count = 0;
  for (int32_t core = layout->num_cores - 1; core >= 0; core--) {
    if (dart_object_of_core(layout, DART_OBJECT_SOCKET, core) == socket) {
      base = core;
      count++;
    }
  }
  int64_t first = 0;
  int64_t last = count - 1;
  if (**cursor == '*') {
    ++*cursor;
    return count > 0 && dart_add_logical_cpus(layout, false, base, base + last, cpus);
  }
  for (bool is_list = false;; is_list = true, ++*cursor) {
    /* Open MPI misreads a list that has a range in it. */
    if (!dart_scan_range(cursor, &first, &last) || last >= count ||
        (first < last && (is_list || **cursor == ',')))
      return false;
    dart_add_logical_cpus(layout, false, base + first, base + last, cpus);
    if (**cursor != ',')
      return true;
  }
}

/* Reads "0-3,8", "1:0-3", "1:*" or "S1", up to a semicolon. */
static bool scan_slots(const dart_layout_t *layout, bool counts_hwthreads, const char **cursor,
                       dart_cpuset_t *cpus) {
  const bool names_socket = **cursor == 'S' || **cursor == 's';
  *cursor += names_socket;
  int64_t first = 0;
  int64_t last = 0;
  for (bool is_list = false;; is_list = true, ++*cursor) {
    if (!dart_scan_range(cursor, &first, &last))
      return false;
    if (**cursor == ':') {
      ++*cursor;
      return !is_list && first == last && scan_socket_cores(layout, first, cursor, cpus);
    }
    if (!names_socket && !dart_add_logical_cpus(layout, counts_hwthreads, first, last, cpus))
      return false;
    for (int64_t socket = first; names_socket && socket <= last; socket++)
      if (!scan_socket_cores(layout, socket, &(const char *){"*"}, cpus))
        return false;
    if (**cursor != ',')
      return true;
  }
}

static dart_ret_t fail_at(const dart_rankfile_t *file, const dart_rank_line_t *line) {
  return DART_FAIL_WITHIN(DART_ERR_INVAL, "%s:%d", dart_buffer_text(&file->path), line->line);
}

static dart_ret_t add_mask(const dart_placer_t *placer, int32_t rank, dart_cpuset_t *cpus) {
  const dart_plan_t *plan = placer->plan;
  const dart_rank_line_t *line = ((const dart_rank_line_t *const *)placer->masks)[rank];
  const dart_layout_t *layout = dart_plan_layout(plan, plan->host_of_rank[rank]);
  const char *text = dart_intern_key(&plan->rankfile.texts, line->slots);
  const bool counts_hwthreads = plan->rules.counts_hwthreads;
  for (const char *cursor = text; scan_slots(layout, counts_hwthreads, &cursor, cpus);) {
    if (*cursor == '\0')
      return DART_OK;
    if (*cursor++ != ';')
      break;
  }
  dart_error_set("cannot plan slot=%.80s; write a list such as 0-3,6 of the host's %d %s, or a "
                 "socket and its cores, as in 1:0-3 or 0:*;1:0,2",
                 text, counts_hwthreads ? layout->num_cpus : layout->num_cores,
                 counts_hwthreads ? "hardware threads" : "cores");
  return fail_at(&plan->rankfile, line);
}

/* By its name, or as +nN by its place. -1 if the plan lacks it. */
static int32_t find_host(const dart_plan_t *plan, const char *name) {
  int64_t place = 0;
  const char *digits = name + strspn(name, "+n");
  if (strncmp(name, "+n", 2) == 0 && dart_scan_digits(&digits, &place) && *digits == '\0')
    return place < plan->num_hosts ? (int32_t)place : -1;
  if (dart_plan_is_local(plan, dart_plan_shortens_names(plan), name))
    return plan->local_host;
  const int32_t number = dart_plan_find_name(plan, name);
  int32_t host = number; /* or later, if a name stands for several nodes */
  while (host >= 0 && plan->hosts[host].name != number)
    host++;
  return host;
}

static dart_ret_t place_line(dart_placer_t *placer, const dart_rank_line_t *line,
                             const dart_rank_line_t **line_of_rank) {
  dart_plan_t *plan = placer->plan;
  const char *name = dart_intern_key(&plan->rankfile.texts, line->host);
  const int32_t host = find_host(plan, name);
  if (line_of_rank[line->rank])
    return DART_FAIL(DART_ERR_INVAL, "rank %d was placed on line %d; keep one of them", line->rank,
                     line_of_rank[line->rank]->line);
  if (host < 0)
    return DART_FAIL(DART_ERR_INVAL,
                     "'%.80s' is not among the hosts; add it to --host or the --hostfile", name);
  line_of_rank[line->rank] = line;
  plan->host_of_rank[line->rank] = host;
  placer->counts[host]++;
  return DART_OK;
}

dart_ret_t dart_place_by_rankfile(dart_placer_t *placer) {
  dart_plan_t *plan = placer->plan;
  const dart_rankfile_t *file = &plan->rankfile;
  const char *path = dart_buffer_text(&file->path);
  DART_TRY(dart_quirks_judge(&file->quirks, path, plan->launcher->title, plan->launcher->quirks,
                             plan->request.is_strict, &plan->warnings));
  plan->has_native_flags &= !dart_quirks_defeat(&file->quirks, plan->launcher->quirks);
  if (file->lines[0].rank != 0) {
    dart_error_set(
        "%s: Open MPI refuses a rankfile that does not start with rank 0; move its line up", path);
    DART_TRY(dart_plan_warn_of_flags(plan));
  }
  DART_TRY(dart_placer_set_size(placer, file->num_lines));
  const dart_rank_line_t **line_of_rank =
      DART_ARENA_NEW(&placer->scratch, const dart_rank_line_t *, plan->num_ranks);
  if (!line_of_rank)
    return DART_ERR_NOMEM;
  DART_EACH(const dart_rank_line_t, line, file->lines, file->num_lines)
    if (line->rank < plan->num_ranks && place_line(placer, line, line_of_rank) != DART_OK)
      return fail_at(file, line);
  for (int32_t rank = 0; rank < plan->num_ranks; rank++)
    if (!line_of_rank[rank])
      return DART_FAIL(DART_ERR_INVAL, "%s has no line for rank %d; add one, or lower -n", path,
                       rank);
  placer->masks = line_of_rank;
  placer->add_mask = add_mask;
  return DART_OK;
}
