/* Quotas and cpusets, from made-up /proc and /sys folders. */
#include "hardware/cgroup.h"
#include "support/test.h"

static void read_limits(const char *root, const test_file_t *files, dart_cgroup_limits_t *limits) {
  assert_ok(dart_cgroup_read(test_write_folder(root, files), limits));
}

static void v2_is_read_up_through_the_ancestors(void **state) {
  static const test_file_t files[] = {{"proc/self/cgroup", "0::/slurm/job:7/task\n"},
                                      {"proc/self/mountinfo",
                                       "1 0 8:1 / / rw - ext4 /dev/sda rw\n"
                                       "2 1 0:2 / /c\\040g rw shared:4 - cgroup2 cgroup2 rw\n"},
                                      {"c g/slurm/job:7/task/cpu.max", "max 100000\n"},
                                      {"c g/slurm/job:7/cpu.max", "250000 100000\n"},
                                      {"c g/slurm/job:7/cpuset.cpus.effective", "2-5\n"},
                                      {"c g/cpu.max", "400000 50000\n"},
                                      {"c g/cpuset.cpus.effective", "0-63\n"},
                                      {0}};
  (void)state;
  dart_cgroup_limits_t limits;
  read_limits("v2", files, &limits);
  assert_int_equal(limits.num_quotas, 2);
  assert_true(limits.quotas[0].cpus == 2.5 && limits.quotas[1].cpus == 8);
  assert_true(limits.quotas[0].group != limits.quotas[1].group);
  assert_true(dart_cpuset_count(&limits.cpuset) == 4 && dart_cpuset_has(&limits.cpuset, 5));
}

static void v1_is_read_inside_a_container(void **state) {
  static const test_file_t files[] = {
      {"proc/self/cgroup", "0::/\n4:cpu,cpuacct:/box/1/inner\n3:cpuset:/box/1\n"},
      {"proc/self/mountinfo", "1 0 0:1 / /unified rw - cgroup2 none rw\n"
                              "2 0 0:2 /box/1 /set rw - cgroup none rw,cpuset\n"
                              "3 0 0:3 /box/10 /other rw - cgroup none rw,cpu,cpuacct\n"
                              "4 0 0:3 /box/1 /cpu rw - cgroup none rw,cpu,cpuacct"},
      {"cpu/inner/cpu.cfs_quota_us", "-1\n"},
      {"cpu/cpu.cfs_quota_us", "50000\n"},
      {"cpu/cpu.cfs_period_us", "100000\n"},
      {"set/cpuset.cpus", "1,3\n"},
      {0}};
  (void)state;
  dart_cgroup_limits_t limits;
  read_limits("v1", files, &limits);
  assert_true(limits.num_quotas == 1 && limits.quotas[0].cpus == 0.5);
  assert_int_equal(dart_cpuset_count(&limits.cpuset), 2);
}

/* In a cgroup namespace with the mount from outside, the group must be found by its processes. */
static void a_step_finds_its_job(void **state) {
  static const test_file_t files[] = {
      {"proc/77/cgroup", "0::/task_0\n"},
      {"proc/self/mountinfo", "2 1 0:2 /../.. /c[g] rw - cgroup2 cgroup2 rw\n"},
      {"c[g]/job_6/step_0/task_0/cgroup.procs", "7\n777\n"},
      {"c[g]/job_6/cpuset.cpus.effective", "0-1\n"},
      {"c[g]/job_7/step_0/task_0/cgroup.procs", "76\n77\n"},
      {"c[g]/job_7/step_0/cpuset.cpus.effective", "2-3\n"},
      {"c[g]/job_7/cpuset.cpus.effective", "2-7\n"},
      {0}};
  (void)state;
  dart_cgroup_limits_t limits;
  assert_ok(dart_cgroup_read_of(test_write_folder("namespace", files), 77, &limits, NULL));
  assert_true(dart_cpuset_count(&limits.cpuset) == 2 && dart_cpuset_has(&limits.cpuset, 3));
  assert_int_equal(dart_cpuset_count(&limits.of_job), 6);
}

static void what_is_missing_or_garbled_is_no_limit(void **state) {
  static const test_file_t files[] = {
      {"proc/self/cgroup", "0::/a\n"},
      {"proc/self/mountinfo", "2 1 0:2 / /cg rw - cgroup2 none rw\nshort line\n"},
      {"cg/a/cpu.max", "5000\n"},
      {"cg/a/cpuset.cpus.effective", "0-3,x\n"},
      {0}};
  (void)state;
  dart_cgroup_limits_t limits;
  read_limits("garbled", files, &limits);
  assert_true(limits.num_quotas == 0 && dart_cpuset_count(&limits.cpuset) == 0);
  read_limits("nothing", &(test_file_t){0}, &limits);
  assert_true(limits.num_quotas == 0 && dart_cpuset_count(&limits.cpuset) == 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(v2_is_read_up_through_the_ancestors),
      cmocka_unit_test(v1_is_read_inside_a_container),
      cmocka_unit_test(a_step_finds_its_job),
      cmocka_unit_test(what_is_missing_or_garbled_is_no_limit),
  };
  return cmocka_run_group_tests_name("cgroup", tests, NULL, NULL);
}
