#include "job/io/watch_folder.h"

#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/intern.h"
#include "base/limits.h"
#include "base/ranges.h"
#include "base/text.h"

enum {
  LIST_COLUMNS = 400
};

static void start_sentence(dart_buffer_t *gaps) {
  dart_buffer_append_text(gaps, gaps->size > 0 ? " " : "");
}

/* Yields whether any of the file's ranks is taken, and then takes them if `marks`. */
static bool take_ranks(const dart_host_file_t *file, int32_t num_ranks, bool marks,
                       bool *is_taken) {
  bool collides = false;
  for (int32_t i = 0; i < file->num_units; i++) {
    const int32_t rank = file->units[i].rank;
    if (rank >= 0 && rank < num_ranks) {
      collides |= is_taken[rank];
      is_taken[rank] |= marks;
    }
  }
  return collides;
}

/* Where launches have no names, an earlier one has ended, and has another size or the same ranks.
 */
static bool is_stale(const dart_host_file_t *file, const dart_watch_scope_t *newest,
                     bool *is_taken) {
  if (*file->scope.launch || *newest->launch)
    return strcmp(file->scope.launch, newest->launch) != 0;
  return file->scope.end < newest->start && (file->scope.num_ranks != newest->num_ranks ||
                                             take_ranks(file, newest->num_ranks, false, is_taken));
}

static dart_ret_t drop_stale(dart_watch_folder_t *folder, const dart_watch_scope_t *newest,
                             bool *is_taken, dart_buffer_t *gaps, dart_arena_t *arena) {
  const char **stale = NULL;
  int32_t num_stale = 0;
  DART_TRY(DART_ARENA_ALLOC(arena, stale, folder->count));
  DART_EACH(const dart_host_file_t, file, folder->files, folder->count)
    if (file->scope.end >= newest->start && !is_stale(file, newest, is_taken))
      take_ranks(file, newest->num_ranks, true, is_taken);
  for (int32_t i = 0; i < folder->count; i++)
    if (is_stale(&folder->files[i], newest, is_taken)) {
      stale[num_stale++] = folder->files[i].name;
    } else {
      take_ranks(&folder->files[i], newest->num_ranks, true, is_taken);
      folder->files[i - num_stale] = folder->files[i];
    }
  folder->count -= num_stale;
  if (num_stale > 0) {
    dart_buffer_append_text(gaps, "Left out, as of an earlier run: ");
    dart_hostlist_fold(stale, num_stale, gaps);
    dart_buffer_append_text(gaps, ".");
  }
  return DART_OK;
}

typedef struct {
  dart_intern_t present; /* without their domains */
  dart_intern_t missing;
  int32_t num_called;
} roll_t;

static dart_ret_t call_host(const char *name, void *context) {
  roll_t *roll = context;
  int32_t number = 0;
  roll->num_called++;
  return dart_intern_find(&roll->present, name, strcspn(name, ".")) >= 0
             ? DART_OK
             : dart_intern_add(&roll->missing, name, strlen(name), &number);
}

static dart_ret_t name_missing_hosts(const dart_watch_folder_t *folder, const char *hosts,
                                     roll_t *roll, dart_buffer_t *gaps, dart_arena_t *arena) {
  for (int32_t i = 0, number = 0; i < folder->count; i++)
    DART_TRY(dart_intern_add(&roll->present, folder->files[i].name,
                             strcspn(folder->files[i].name, "."), &number));
  DART_TRY(dart_hostlist_expand(hosts, call_host, roll));
  /* A scheduler may know all hosts by other names than their own. */
  if (roll->missing.count == 0 || roll->missing.count == roll->num_called)
    return DART_OK;
  const char **names = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, names, roll->missing.count));
  for (int32_t i = 0; i < roll->missing.count; i++)
    names[i] = dart_intern_key(&roll->missing, i);
  start_sentence(gaps);
  dart_buffer_printf(gaps, "Missing host%s: ", dart_plural(roll->missing.count));
  dart_hostlist_fold(names, roll->missing.count, gaps);
  dart_buffer_append_text(gaps, ".");
  return DART_OK;
}

static dart_ret_t name_missing_ranks(const bool *is_taken, int32_t num_ranks, dart_buffer_t *gaps,
                                     dart_arena_t *arena) {
  int32_t *missing = NULL;
  int32_t count = 0;
  DART_TRY(DART_ARENA_ALLOC(arena, missing, num_ranks));
  for (int32_t rank = 0; rank < num_ranks; rank++)
    if (!is_taken[rank])
      missing[count++] = rank;
  if (count == 0)
    return DART_OK;
  start_sentence(gaps);
  dart_buffer_printf(gaps, "Missing rank%s: ", dart_plural(count));
  dart_ranges_format(missing, count, LIST_COLUMNS, gaps);
  dart_buffer_printf(gaps, " of %d%s.", num_ranks,
                     missing[0] < num_ranks - count ? "; the units are numbered without them" : "");
  return DART_OK;
}

dart_ret_t dart_watch_folder_sift(dart_watch_folder_t *folder, dart_watch_scope_t *scope,
                                  dart_buffer_t *gaps, dart_arena_t *arena) {
  *scope = folder->files[0].scope;
  for (int32_t i = 1; i < folder->count; i++)
    if (folder->files[i].scope.start > scope->start)
      *scope = folder->files[i].scope;
  bool *is_taken = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, is_taken, scope->num_ranks));
  DART_TRY(drop_stale(folder, scope, is_taken, gaps, arena));
  roll_t roll = {0};
  const dart_ret_t result = name_missing_hosts(folder, scope->hosts, &roll, gaps, arena);
  dart_intern_release(&roll.present);
  dart_intern_release(&roll.missing);
  DART_TRY(result);
  DART_TRY(name_missing_ranks(is_taken, scope->num_ranks, gaps, arena));
  if (folder->num_unread > 0) {
    start_sentence(gaps);
    dart_buffer_printf(gaps, "Not read as a host's watch: %d file%s, such as %s.",
                       folder->num_unread, dart_plural(folder->num_unread), folder->first_unread);
  }
  for (int32_t i = 0; i < folder->count; i++) {
    scope->start = DART_MIN(scope->start, folder->files[i].scope.start);
    scope->end = DART_MAX(scope->end, folder->files[i].scope.end);
  }
  scope->gaps = dart_buffer_text(gaps);
  return dart_buffer_status(gaps);
}

dart_ret_t dart_watch_folder_number_units(const dart_watch_folder_t *folder, int32_t **ids,
                                          int32_t *count, dart_arena_t *arena) {
  int64_t total = 0;
  for (int32_t i = 0; i < folder->count; i++)
    total += folder->files[i].num_units;
  if (total > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "the job is past the limit of %d units", DART_LIMIT_UNITS);
  dart_keyed_t *order = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, order, total));
  DART_TRY(DART_ARENA_ALLOC(arena, *ids, total));
  *count = 0;
  DART_EACH(const dart_host_file_t, file, folder->files, folder->count)
    for (int32_t i = 0; i < file->num_units; i++, ++*count)
      order[*count] =
          (dart_keyed_t){file->units[i].rank < 0 ? INT32_MAX : file->units[i].rank, *count};
  dart_keyed_sort(order, *count);
  for (int32_t id = 0; id < *count; id++)
    (*ids)[order[id].index] = id;
  return DART_OK;
}
