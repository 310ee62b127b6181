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
  int32_t num_quotas;   /* of its own group and of that one's ancestors */
  dart_quota_t quotas[DART_MAX_QUOTAS];
} dart_cgroup_limits_t;

/* `root` is put before each path: "" for the real files. What is missing is no limit. */
dart_ret_t dart_cgroup_read(const char *root, dart_cgroup_limits_t *limits);

#endif
