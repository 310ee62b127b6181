#include "hardware/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

typedef struct {
  const char *root;
  dart_buffer_t memberships, mounts; /* /proc/self/cgroup and /proc/self/mountinfo */
  dart_buffer_t contents;            /* of the file last read */
  dart_cgroup_limits_t *limits;
} reader_t;

/* A group's folder. Its visible ancestors end at the mount point. */
typedef struct {
  char path[PATH_MAX];
  size_t mount_length;
  bool is_v2;
} folder_t;

typedef struct {
  const char *at;
  size_t length;
} span_t;

/* Takes what comes before the next of `separators`, and moves past that. */
static span_t take(span_t *rest, const char *separators) {
  span_t piece = {rest->at, 0};
  while (piece.length < rest->length && !strchr(separators, rest->at[piece.length]))
    piece.length++;
  const size_t used = piece.length + (piece.length < rest->length);
  *rest = (span_t){rest->at + used, rest->length - used};
  return piece;
}

static bool is_text(span_t span, const char *text) {
  return span.length == strlen(text) && memcmp(span.at, text, span.length) == 0;
}

static bool lists(span_t list, const char *word) {
  while (list.length > 0)
    if (is_text(take(&list, ","), word))
      return true;
  return false;
}

static span_t span_of(const dart_buffer_t *buffer) {
  return (span_t){dart_buffer_text(buffer), buffer->size};
}

/* mountinfo writes a space, and a few others, as a backslash and three octal digits. */
static void unescape(span_t field, char text[PATH_MAX]) {
  size_t length = 0;
  for (size_t i = 0; i < field.length && length + 1 < PATH_MAX; i++) {
    text[length++] = field.at[i];
    if (field.at[i] == '\\' && i + 3 < field.length) {
      text[length - 1] =
          (char)((field.at[i + 1] & 3) << 6 | (field.at[i + 2] & 7) << 3 | (field.at[i + 3] & 7));
      i += 3;
    }
  }
  text[length] = '\0';
}

/* A v1 hierarchy that has the controller wins, since v2 then cannot have it. */
static bool find_membership(const reader_t *reader, const char *controller, span_t *group,
                            bool *is_v2) {
  *is_v2 = false;
  for (span_t lines = span_of(&reader->memberships); lines.length > 0;) {
    span_t line = take(&lines, "\n");
    take(&line, ":");
    const span_t controllers = take(&line, ":");
    if (controllers.length > 0 && !lists(controllers, controller))
      continue;
    *group = line;
    *is_v2 = controllers.length == 0;
    if (!*is_v2)
      return true;
  }
  return *is_v2;
}

static bool is_mount_of(span_t fields, const char *controller, bool is_v2) {
  while (fields.length > 0 && !is_text(take(&fields, " "), "-"))
    continue;
  const span_t type = take(&fields, " ");
  take(&fields, " ");
  return is_v2 ? is_text(type, "cgroup2") : is_text(type, "cgroup") && lists(fields, controller);
}

static bool find_folder(const reader_t *reader, const char *controller, folder_t *folder) {
  span_t group = {"", 0};
  if (!find_membership(reader, controller, &group, &folder->is_v2))
    return false;
  for (span_t lines = span_of(&reader->mounts); lines.length > 0;) {
    span_t fields = take(&lines, "\n");
    if (!is_mount_of(fields, controller, folder->is_v2))
      continue;
    for (int skipped = 0; skipped < 3; skipped++)
      take(&fields, " ");
    /* A container mounts just its own subtree, whose top is then missing from the path. */
    char top[PATH_MAX];
    char mount[PATH_MAX];
    unescape(take(&fields, " "), top);
    unescape(take(&fields, " "), mount);
    const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (group.length < hidden || memcmp(group.at, top, hidden) != 0 ||
        (group.length > hidden && group.at[hidden] != '/'))
      continue;
    const int below = is_text(group, "/") ? 0 : (int)(group.length - hidden);
    folder->mount_length = strlen(reader->root) + strlen(mount);
    if (snprintf(folder->path, sizeof folder->path, "%s%s%.*s", reader->root, mount, below,
                 group.at + hidden) < (int)sizeof folder->path)
      return true;
  }
  return false;
}

static bool go_to_parent(folder_t *folder) {
  char *slash = strrchr(folder->path + folder->mount_length, '/');
  if (slash)
    *slash = '\0';
  return slash != NULL;
}

static dart_ret_t read_in(const char *folder, const char *name, dart_buffer_t *contents) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  return dart_file_read_optional(path, contents);
}

/* v2 has "QUOTA PERIOD" in one file, and v1 in two. No quota is "max", or -1. */
static dart_ret_t read_quota(reader_t *reader, const folder_t *folder) {
  dart_buffer_truncate(&reader->contents, 0);
  DART_TRY(
      read_in(folder->path, folder->is_v2 ? "cpu.max" : "cpu.cfs_quota_us", &reader->contents));
  if (!dart_is_digit(*dart_buffer_text(&reader->contents)))
    return DART_OK;
  if (!folder->is_v2) {
    dart_buffer_append_text(&reader->contents, " ");
    DART_TRY(read_in(folder->path, "cpu.cfs_period_us", &reader->contents));
    DART_TRY(dart_buffer_status(&reader->contents));
  }
  const char *at = dart_buffer_text(&reader->contents);
  int64_t quota = 0;
  int64_t period = 0;
  struct stat status;
  dart_scan_digits(&at, &quota);
  at = dart_skip_spaces(at);
  dart_scan_digits(&at, &period);
  dart_cgroup_limits_t *limits = reader->limits;
  if (quota > 0 && period > 0 && limits->num_quotas < DART_MAX_QUOTAS &&
      stat(folder->path, &status) == 0)
    limits->quotas[limits->num_quotas++] =
        (dart_quota_t){(int64_t)status.st_ino, (double)quota / (double)period};
  return DART_OK;
}

static dart_ret_t read_cpuset(reader_t *reader, folder_t *folder) {
  static const char *const names[] = {"cpuset.cpus.effective", "cpuset.effective_cpus",
                                      "cpuset.cpus"};
  do {
    for (size_t i = folder->is_v2 ? 0 : 1; i < (folder->is_v2 ? 1 : 3); i++) {
      dart_buffer_truncate(&reader->contents, 0);
      DART_TRY(read_in(folder->path, names[i], &reader->contents));
      if (dart_is_digit(*dart_buffer_text(&reader->contents)) &&
          dart_cpuset_parse(&reader->limits->cpuset, reader->contents.data) == DART_OK)
        return DART_OK;
    }
  } while (go_to_parent(folder));
  dart_cpuset_clear(&reader->limits->cpuset);
  return DART_OK;
}

static dart_ret_t read_limits(reader_t *reader) {
  DART_TRY(read_in(reader->root, "proc/self/cgroup", &reader->memberships));
  DART_TRY(read_in(reader->root, "proc/self/mountinfo", &reader->mounts));
  folder_t folder;
  for (bool has_more = find_folder(reader, "cpu", &folder); has_more;
       has_more = go_to_parent(&folder))
    DART_TRY(read_quota(reader, &folder));
  return find_folder(reader, "cpuset", &folder) ? read_cpuset(reader, &folder) : DART_OK;
}

dart_ret_t dart_cgroup_read(const char *root, dart_cgroup_limits_t *limits) {
  *limits = (dart_cgroup_limits_t){0};
  reader_t reader = {.root = root, .limits = limits};
  const dart_ret_t result = read_limits(&reader);
  dart_buffer_release(&reader.memberships);
  dart_buffer_release(&reader.mounts);
  dart_buffer_release(&reader.contents);
  return result;
}
