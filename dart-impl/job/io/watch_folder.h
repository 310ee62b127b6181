/* Which files of a watch's folder make up one job, and what is missing from it. */
#ifndef DART_JOB_IO_WATCH_FOLDER_H
#define DART_JOB_IO_WATCH_FOLDER_H

#include "base/buffer.h"
#include "job/usage.h"

typedef struct {
  const char *name;
  dart_watch_scope_t scope; /* without its gaps */
  int32_t num_units;
  dart_unit_usage_t *units;

  /* The loader's. */
  int32_t model;
  int32_t *bindings; /* each unit's index among the model's */
  const int32_t *memory_mib;
} dart_host_file_t;

typedef struct {
  dart_host_file_t *files;
  int32_t count; /* at least 1 */
  int32_t num_unread;
  const char *first_unread; /* its path, with the reason if it is damaged */
} dart_watch_folder_t;

/* Removes the files that earlier runs have left. `scope` is of the rest, with its text in `gaps`.
 */
dart_ret_t dart_watch_folder_sift(dart_watch_folder_t *folder, dart_watch_scope_t *scope,
                                  dart_buffer_t *gaps, dart_arena_t *arena);

/* The ids of all units, file after file. They go by rank, and leave no room for missing ones. */
dart_ret_t dart_watch_folder_number_units(const dart_watch_folder_t *folder, int32_t **ids,
                                          int32_t *count, dart_arena_t *arena);

#endif
