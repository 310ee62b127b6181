/* What Linux's control groups, v1 or v2, allow this process. */
#ifndef DART_HARDWARE_CGROUP_H
#define DART_HARDWARE_CGROUP_H

#include "base/cpuset.h"

enum {
  DART_MAX_QUOTAS = 16
};

typedef struct {
  int64_t group; /* equal for processes of one host that are under the same group */
  double cpus;
} dart_quota_t;

typedef struct {
  dart_cpuset_t cpuset; /* empty if no group states one */
  dart_cpuset_t of_job; /* of the Slurm job, if its group is visible; otherwise empty */
  int32_t num_quotas;   /* of its own group and of that one's ancestors */
  dart_quota_t quotas[DART_MAX_QUOTAS];
} dart_cgroup_limits_t;

/* `root` is put before each path: "" for the real files. What is missing is no limit. */
dart_ret_t dart_cgroup_read(const char *root, dart_cgroup_limits_t *limits);

/*
 * The same for another process, as this one's mounts show it. 0 is this process. Unless it is NULL,
 * `quota_folders` gets the folder of each quota, with a NUL.
 */
dart_ret_t dart_cgroup_read_of(const char *root, int32_t pid, dart_cgroup_limits_t *limits,
                               dart_buffer_t *quota_folders);

#endif
