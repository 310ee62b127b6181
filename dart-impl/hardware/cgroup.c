#include "hardware/cgroup.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "base/text.h"

/* A controller's group, and that group's folder. Its visible ancestors end at the mount point. */
typedef struct {
  const char *controller;
  const char *group; /* NULL if the process is in none */
  bool is_v2;
  char path[PATH_MAX]; /* "" if it is not mounted */
  size_t mount_length;
  int hidden_levels; /* of folders between the mount point and the rest of `path` */
} folder_t;

enum {
  CPU,
  CPUSET,
  NUM_FOLDERS
};

/* Cuts off what comes before the next separator. "" after the end. */
static char *take(char **rest, const char *separator) {
  static char nothing[1];
  return *rest ? strsep(rest, separator) : nothing;
}

static bool lists(const char *list, const char *word) {
  for (const char *at = list; (at = strstr(at, word)); at++)
    if ((at == list || at[-1] == ',') && strcspn(at, ",") == strlen(word))
      return true;
  return false;
}

/* mountinfo writes a space, and a few others, as a backslash and three octal digits. */
static const char *unescape(char *field) {
  for (char *at = field; (at = strchr(at, '\\')) && strlen(at) > 3; at++) {
    *at = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
    memmove(at + 1, at + 4, strlen(at + 3));
  }
  return field;
}

/* A line of /proc/self/cgroup. A v1 hierarchy with the controller wins, since v2 then lacks it. */
static void read_membership(char *line, folder_t *folders) {
  take(&line, ":");
  const char *controllers = take(&line, ":");
  for (folder_t *folder = folders; line && folder < folders + NUM_FOLDERS; folder++)
    if ((!folder->group || folder->is_v2) &&
        (!*controllers || lists(controllers, folder->controller))) {
      folder->group = line;
      folder->is_v2 = !*controllers;
    }
}

static int skip_ups(const char **path) {
  int count = 0;
  for (; strncmp(*path, "/..", 3) == 0 && ((*path)[3] == '/' || !(*path)[3]); *path += 3)
    count++;
  return count;
}

/*
 * A container mounts just its own subtree, whose `top` is then missing from the path. In a cgroup
 * namespace, a mount from outside has a `top` such as "/../..", which hides the folders' names.
 */
static void set_path(folder_t *folder, const char *root, const char *top, const char *mount) {
  const char *group = folder->group;
  const int levels = skip_ups(&top) - skip_ups(&group);
  if (levels < 0 || (levels > 0 && *top))
    return;
  folder->hidden_levels = levels;
  const size_t hidden = strcmp(top, "/") == 0 ? 0 : strlen(top);
  if (strncmp(group, top, hidden) != 0 || (group[hidden] != '\0' && group[hidden] != '/'))
    return;
  const char *below = strcmp(group, "/") == 0 ? "" : group + hidden;
  folder->mount_length = strlen(root) + strlen(mount);
  if (snprintf(folder->path, PATH_MAX, "%s%s%s", root, mount, below) >= PATH_MAX)
    folder->path[0] = '\0';
}

/* A line of /proc/self/mountinfo. */
static void read_mount(char *line, const char *root, folder_t *folders) {
  for (int skipped = 0; skipped < 3; skipped++)
    take(&line, " ");
  const char *top = unescape(take(&line, " "));
  const char *mount = unescape(take(&line, " "));
  while (line && strcmp(take(&line, " "), "-") != 0)
    continue;
  const char *type = take(&line, " ");
  take(&line, " ");
  const char *options = take(&line, " ");
  for (folder_t *folder = folders; folder < folders + NUM_FOLDERS; folder++)
    if (folder->group && !*folder->path &&
        strcmp(type, folder->is_v2 ? "cgroup2" : "cgroup") == 0 &&
        (folder->is_v2 || lists(options, folder->controller)))
      set_path(folder, root, top, mount);
}

static bool go_to_parent(folder_t *folder) {
  char *slash = strrchr(folder->path + folder->mount_length, '/');
  if (slash)
    *slash = '\0';
  return slash != NULL;
}

/* Replaces the contents. */
static dart_ret_t read_in(const char *folder, const char *name, dart_buffer_t *contents) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  dart_buffer_truncate(contents, 0);
  return dart_file_read_optional(path, contents);
}

static bool has_line(const char *text, int64_t number) {
  for (int64_t each = 0; dart_scan_digits(&text, &each); text = dart_skip_spaces(text))
    if (each == number)
      return true;
  return false;
}

/* Fills in the hidden names: they are those of the folder at that depth which has the process. */
static dart_ret_t find_hidden_path(folder_t *folder, int32_t pid, dart_buffer_t *text) {
  if (!*folder->path || folder->hidden_levels == 0)
    return DART_OK;
  char below[PATH_MAX];
  snprintf(below, sizeof below, "%s", folder->path + folder->mount_length);
  folder->path[folder->mount_length] = '\0';
  dart_buffer_truncate(text, 0);
  for (int level = 0; level < folder->hidden_levels; level++)
    dart_buffer_append_text(text, "/*");
  dart_buffer_append_text(text, "/");
  DART_TRY(dart_buffer_status(text));
  glob_t found;
  dart_ret_t result = dart_file_find(folder->path, text->data, &found);
  bool is_found = false;
  for (size_t i = 0; i < found.gl_pathc && result == DART_OK && !is_found; i++) {
    const int length = (int)strlen(found.gl_pathv[i]) - 1;
    if (snprintf(folder->path, PATH_MAX, "%.*s%s", length, found.gl_pathv[i], below) >= PATH_MAX)
      continue;
    result = read_in(folder->path, "cgroup.procs", text);
    is_found = has_line(dart_buffer_text(text), pid);
  }
  if (!is_found)
    folder->path[0] = '\0';
  globfree(&found);
  return result;
}

/* v2 has "QUOTA PERIOD" in one file, and v1 in two. No quota is "max", or -1. */
static dart_ret_t read_quota(const folder_t *folder, dart_buffer_t *text,
                             dart_cgroup_limits_t *limits) {
  int64_t quota = 0;
  int64_t period = 0;
  DART_TRY(read_in(folder->path, folder->is_v2 ? "cpu.max" : "cpu.cfs_quota_us", text));
  const char *at = dart_buffer_text(text);
  if (dart_scan_digits(&at, &quota) && !folder->is_v2) {
    DART_TRY(read_in(folder->path, "cpu.cfs_period_us", text));
    at = dart_buffer_text(text);
  }
  at = dart_skip_spaces(at);
  dart_scan_digits(&at, &period);
  struct stat status;
  if (quota > 0 && period > 0 && limits->num_quotas < DART_MAX_QUOTAS &&
      stat(folder->path, &status) == 0)
    limits->quotas[limits->num_quotas++] =
        (dart_quota_t){(int64_t)status.st_ino, (double)quota / (double)period};
  return DART_OK;
}

static dart_ret_t read_cpuset(folder_t *folder, dart_buffer_t *text, dart_cpuset_t *cpuset) {
  static const char *const names[] = {"cpuset.cpus.effective", "cpuset.effective_cpus",
                                      "cpuset.cpus"};
  for (bool has_more = *folder->path; has_more; has_more = go_to_parent(folder))
    for (size_t i = folder->is_v2 ? 0 : 1; i < (folder->is_v2 ? 1 : 3); i++) {
      DART_TRY(read_in(folder->path, names[i], text));
      if (dart_is_digit(*dart_buffer_text(text)) &&
          dart_cpuset_parse(cpuset, text->data) == DART_OK)
        return DART_OK;
    }
  dart_cpuset_clear(cpuset);
  return DART_OK;
}

/* A Slurm job's group has several names, but always holds the groups step_NAME. */
static dart_ret_t read_cpusets(folder_t *folder, dart_buffer_t *text,
                               dart_cgroup_limits_t *limits) {
  folder_t job = *folder;
  char *step = *job.path ? strstr(job.path + job.mount_length, "/step_") : NULL;
  if (step) {
    *step = '\0';
    DART_TRY(read_cpuset(&job, text, &limits->of_job));
  }
  return read_cpuset(folder, text, &limits->cpuset);
}

static dart_ret_t read_limits(const char *root, int32_t pid, dart_buffer_t *memberships,
                              dart_buffer_t *text, dart_cgroup_limits_t *limits,
                              dart_buffer_t *quota_folders) {
  folder_t folders[NUM_FOLDERS] = {[CPU] = {"cpu"}, [CPUSET] = {"cpuset"}};
  char name[32] = "proc/self/cgroup";
  if (pid > 0)
    snprintf(name, sizeof name, "proc/%d/cgroup", pid);
  DART_TRY(read_in(root, name, memberships));
  for (char *lines = memberships->data; lines;)
    read_membership(strsep(&lines, "\n"), folders);
  DART_TRY(read_in(root, "proc/self/mountinfo", text));
  for (char *lines = text->data; lines;)
    read_mount(strsep(&lines, "\n"), root, folders);
  for (folder_t *folder = folders; folder < folders + NUM_FOLDERS; folder++)
    DART_TRY(find_hidden_path(folder, pid > 0 ? pid : getpid(), text));
  for (bool has_more = *folders[CPU].path; has_more; has_more = go_to_parent(&folders[CPU])) {
    const int32_t known = limits->num_quotas;
    DART_TRY(read_quota(&folders[CPU], text, limits));
    if (quota_folders && limits->num_quotas > known)
      dart_buffer_append(quota_folders, folders[CPU].path, strlen(folders[CPU].path) + 1);
  }
  return read_cpusets(&folders[CPUSET], text, limits);
}

dart_ret_t dart_cgroup_read(const char *root, dart_cgroup_limits_t *limits) {
  return dart_cgroup_read_of(root, 0, limits, NULL);
}

dart_ret_t dart_cgroup_read_of(const char *root, int32_t pid, dart_cgroup_limits_t *limits,
                               dart_buffer_t *quota_folders) {
  *limits = (dart_cgroup_limits_t){0};
  dart_buffer_t memberships = {0};
  dart_buffer_t text = {0};
  const dart_ret_t result = read_limits(root, pid, &memberships, &text, limits, quota_folders);
  dart_buffer_release(&memberships);
  dart_buffer_release(&text);
  return result;
}
