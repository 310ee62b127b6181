/* A job file gives a sound tree and a diagnosis, and the same job again after saving it, or sending
 * it. */
#include <dash/dart/if/dart_bind.h>
#include <dash/dart/if/dart_check.h>
#include <dash/dart/if/dart_device.h>

#include "fuzz/fuzz.h"
#include "job/io/job_file.h"
#include "job/io/wire.h"
#include "job/job.h"
#include "support/tree.h"

/* Larger trees teach nothing new, and take long to check. */
enum {
  MOST_UNITS = 400,
  MOST_CPUS = 2000
};

static dart_ret_t read_job(dart_document_t *document, void *job) {
  return dart_job_read(document, job);
}

static bool is_small(const dart_job_t *job) {
  int64_t cpus = 0;
  for (int32_t host = 0; host < job->num_hosts; host++)
    cpus += dart_job_host_class(job, host)->layout->num_cpus;
  return job->num_units <= MOST_UNITS && cpus <= MOST_CPUS;
}

static void expect_same_job(dart_job_t *copy, const dart_buffer_t *saved, const dart_domain_t *tree,
                            unsigned flags) {
  dart_buffer_t again = {0};
  assert_ok(dart_job_write(copy, &again));
  fuzz_expect_same(&again, saved);
  dart_domain_t *other = NULL;
  if (tree) {
    assert_ok(dart_job_tree(copy, flags, &other));
    test_expect_equal_trees(tree, other);
    assert_ok(dart_domain_destroy(other));
  }
  dart_job_destroy(copy);
}

static void check_copies(const dart_job_t *job, const dart_domain_t *tree, unsigned flags) {
  dart_buffer_t saved = {0};
  dart_job_t *copy = NULL;
  assert_ok(dart_job_write(job, &saved));
  fuzz_read_back(&saved, read_job, &copy);
  expect_same_job(copy, &saved, tree, flags);

  dart_buffer_t wire = {0};
  dart_job_pack(job, &wire);
  dart_unpacker_t in = dart_unpacker_of(wire.data, wire.size);
  assert_ok(dart_job_unpack(&in, &copy));
  require(in.next == in.end);
  assert_ok(dart_usage_copy(job->usage, &copy->usage)); /* which is never sent */
  expect_same_job(copy, &saved, tree, flags);
  dart_buffer_release(&wire);
  dart_buffer_release(&saved);
}

static void ask_about_units(const dart_job_t *job) {
  for (dart_global_unit_t unit = {0}; unit.id < job->num_units; unit.id++) {
    dart_hwinfo_t hwinfo;
    dart_device_t device;
    int cpus[3];
    int count = 0;
    assert_ok(dart_job_hwinfo(job, unit, &hwinfo));
    assert_ok(dart_job_unit_devices(job, unit, DART_DEVICE_ANY, 1, &device, &count));
    assert_ok(dart_job_thread_cpus(job, unit, DART_COUNT_OF(cpus), DART_THREADS_SPREAD, cpus));
  }
}

static void diagnose_and_bind(const dart_job_t *job, dart_bind_policy_t policy) {
  dart_diagnosis_t *diagnosis = NULL;
  char *report = NULL;
  assert_ok(dart_job_check(job, 0, &diagnosis));
  assert_ok(dart_diagnosis_report(diagnosis, &report));
  free(report);
  dart_diagnosis_destroy(diagnosis);
  dart_job_t *bound = NULL;
  assert_ok(dart_job_bind(job, policy, &bound));
  require(bound->num_units == job->num_units);
  dart_job_destroy(bound);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dart_job_t *job = NULL;
  if (!fuzz_read(data, size, read_job, &job))
    return 0;
  const unsigned flags = size & (DART_TREE_NETWORK | DART_TREE_CACHE | DART_TREE_CORE_LEAVES);
  dart_domain_t *tree = NULL;
  if (is_small(job)) {
    assert_ok(dart_job_tree(job, flags, &tree));
    test_check_tree(tree);
    ask_about_units(job);
    diagnose_and_bind(job, size & 8 ? DART_BIND_SPREAD : DART_BIND_COMPACT);
  }
  check_copies(job, tree, flags);
  assert_ok(dart_domain_destroy(tree));
  dart_job_destroy(job);
  return 0;
}
