/* Loading a job from its file, or from a watch's folder, which has a job file for each host. */
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/array.h"
#include "job/builder.h"
#include "job/io/job_file.h"
#include "job/io/watch_folder.h"
#include "job/io/wire.h"
#include "job/job.h"

/* Hosts that are alike keep the job of just the first of them. */
typedef struct {
  dart_job_t *job;
  int32_t bindings; /* the builder's number, or -1 */
} model_t;

typedef struct {
  dart_watch_folder_t folder;
  dart_intern_t keys; /* of the models */
  model_t *models;
  int32_t num_models, capacity;
  dart_buffer_t key, gaps;
  dart_job_builder_t *builder;
  dart_usage_t *usage;
  dart_arena_t arena;
} loader_t;

static dart_ret_t load_file(const char *path, dart_job_t **job) {
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, path);
  if (result == DART_OK)
    result = dart_job_read(&document, job);
  dart_document_release(&document);
  return result;
}

/* -1 unless the job is the watch of one host. A host's idle cards are implied. */
static int32_t watched_host_of(const dart_job_t *job) {
  if (!job->usage || job->num_units == 0)
    return -1;
  const int32_t host = dart_job_locate(job, 0).host;
  return dart_job_host_class(job, host)->bindings.count == job->num_units ? host : -1;
}

/* Each file lists all hosts, so a copy for each would grow with the square of their number. */
static dart_ret_t keep_text(dart_arena_t *arena, const char **text, const char *last) {
  *text = strcmp(*text, last) == 0 ? last : dart_arena_copy_text(arena, *text);
  return *text ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t keep_host(loader_t *loader, const dart_job_t *job, int32_t host) {
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  dart_arena_t *arena = &loader->arena;
  dart_host_file_t *file = &loader->folder.files[loader->folder.count++];
  *file = (dart_host_file_t){.name = dart_arena_copy_text(arena, dart_job_host_name(job, host)),
                             .scope = job->usage->scope,
                             .num_units = job->num_units,
                             .units = DART_ARENA_NEW(arena, dart_unit_usage_t, job->num_units),
                             .bindings = DART_ARENA_NEW(arena, int32_t, job->num_units),
                             .memory_mib = dart_arena_copy(arena, dart_job_memory_mib(job, host),
                                                           host_class->layout->num_memories,
                                                           sizeof(int32_t))};
  if (!file->name || !file->units || !file->bindings || !file->memory_mib)
    return DART_ERR_NOMEM;
  const dart_watch_scope_t *last = file > loader->folder.files ? &file[-1].scope : NULL;
  DART_TRY(keep_text(arena, &file->scope.launch, last ? last->launch : ""));
  DART_TRY(keep_text(arena, &file->scope.hosts, last ? last->hosts : ""));
  for (int32_t unit = 0; unit < job->num_units; unit++) {
    file->bindings[unit] = dart_job_locate(job, unit).binding;
    DART_TRY(dart_unit_usage_copy(arena, &job->usage->units[unit], &file->units[unit]));
  }
  dart_buffer_truncate(&loader->key, 0);
  dart_layout_pack(host_class->layout, false, &loader->key);
  dart_host_bindings_pack(&host_class->bindings, &loader->key);
  DART_TRY(dart_buffer_status(&loader->key));
  DART_TRY(DART_RESERVE(loader->models, loader->capacity, loader->num_models + 1));
  DART_TRY(dart_intern_add(&loader->keys, loader->key.data, loader->key.size, &file->model));
  if (file->model == loader->num_models)
    loader->models[loader->num_models++] = (model_t){dart_job_retain(job), -1};
  return DART_OK;
}

/* Hidden files are a watcher's unfinished ones, or an editor's. */
static int is_job_file(const struct dirent *entry) {
  const char *ending = strrchr(entry->d_name, '.');
  return *entry->d_name != '.' && ending && strcmp(ending, ".json") == 0;
}

static dart_ret_t read_host(loader_t *loader, const char *folder, const char *name) {
  char path[PATH_MAX + NAME_MAX + 2];
  dart_job_t *job = NULL;
  snprintf(path, sizeof path, "%s/%s", folder, name);
  dart_ret_t result = load_file(path, &job);
  const int32_t host = result == DART_OK ? watched_host_of(job) : -1;
  if (host >= 0)
    result = keep_host(loader, job, host);
  dart_job_destroy(job);
  if (host >= 0 || result == DART_ERR_NOMEM)
    return result;
  /* One damaged or foreign file must not cost the report on all the other hosts. */
  if (loader->folder.num_unread++ == 0)
    loader->folder.first_unread =
        dart_arena_copy_text(&loader->arena, result == DART_OK ? path : dart_last_error());
  return loader->folder.first_unread ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t read_hosts(loader_t *loader, const char *folder) {
  struct dirent **entries = NULL;
  const int count = scandir(folder, &entries, is_job_file, versionsort);
  if (count < 0)
    return DART_FAIL(errno == ENOMEM ? DART_ERR_NOMEM : DART_ERR_INVAL, "cannot read %s: %s",
                     folder, strerror(errno));
  dart_ret_t result =
      count <= DART_LIMIT_HOSTS
          ? DART_ARENA_ALLOC(&loader->arena, loader->folder.files, count)
          : DART_FAIL(DART_ERR_INVAL, "%s is past the limit of %d hosts", folder, DART_LIMIT_HOSTS);
  for (int i = 0; i < count; i++) {
    if (result == DART_OK)
      result = read_host(loader, folder, entries[i]->d_name);
    free(entries[i]);
  }
  free(entries);
  if (result == DART_OK && loader->folder.count == 0)
    return DART_FAIL(DART_ERR_INVAL, "%s is a folder with no file that dart-watch has saved%s%s",
                     folder, loader->folder.num_unread > 0 ? "; see " : "",
                     loader->folder.num_unread > 0 ? loader->folder.first_unread : "");
  return result;
}

/* `ids` has the id of each of the file's units. */
static dart_ret_t add_host(loader_t *loader, const dart_host_file_t *file, const int32_t *ids) {
  model_t *model = &loader->models[file->model];
  const dart_host_class_t *host_class =
      dart_job_host_class(model->job, watched_host_of(model->job));
  if (model->bindings < 0) {
    int32_t layout = 0;
    DART_TRY(dart_job_builder_add_layout(loader->builder, host_class->layout, &layout));
    DART_TRY(dart_job_builder_add_bindings(loader->builder, layout, &host_class->bindings,
                                           &model->bindings));
  }
  int32_t *by_binding = NULL;
  DART_TRY(DART_ARENA_ALLOC(&loader->arena, by_binding, file->num_units));
  for (int32_t i = 0; i < file->num_units; i++) {
    by_binding[file->bindings[i]] = ids[i];
    DART_TRY(dart_unit_usage_copy(&loader->usage->arena, &file->units[i],
                                  &loader->usage->units[ids[i]]));
  }
  return dart_job_builder_add_host(
      loader->builder,
      &(dart_host_spec_t){file->name, model->bindings, by_binding, file->memory_mib});
}

static dart_ret_t load_folder(loader_t *loader, const char *path, dart_job_t **job) {
  dart_watch_folder_t *folder = &loader->folder;
  dart_watch_scope_t scope;
  int32_t *ids = NULL;
  int32_t num_units = 0;
  DART_TRY(read_hosts(loader, path));
  DART_TRY(dart_watch_folder_sift(folder, &scope, &loader->gaps, &loader->arena));
  DART_TRY(dart_watch_folder_number_units(folder, &ids, &num_units, &loader->arena));
  DART_TRY(dart_usage_new(&scope, num_units, &loader->usage));
  DART_TRY(dart_job_builder_new(NULL, &loader->builder));
  for (int32_t i = 0; i < folder->count; ids += folder->files[i++].num_units)
    DART_TRY(add_host(loader, &folder->files[i], ids));
  DART_TRY(dart_job_builder_finish(loader->builder, job));
  (*job)->usage = loader->usage;
  loader->usage = NULL;
  return DART_OK;
}

dart_ret_t dart_job_load(const char *path, dart_job_t **job_out) {
  DART_REQUIRE(path);
  DART_REQUIRE(job_out);
  *job_out = NULL;
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
    return load_file(path, job_out);
  loader_t loader = {0};
  const dart_ret_t result = load_folder(&loader, path, job_out);
  for (int32_t i = 0; i < loader.num_models; i++)
    dart_job_destroy(loader.models[i].job);
  free(loader.models);
  dart_usage_destroy(loader.usage);
  dart_job_builder_destroy(loader.builder);
  dart_intern_release(&loader.keys);
  dart_buffer_release(&loader.key);
  dart_buffer_release(&loader.gaps);
  dart_arena_release(&loader.arena);
  return result;
}
