/* The job file and the wire form: both must hold all of a job. */
#include <dash/dart/if/dart_device.h>
#include <string.h>

#include "base/file.h"
#include "job/io/job_file.h"
#include "job/io/wire.h"
#include "job/rebind.h"
#include "network/network.h"
#include "support/tree.h"

static dart_job_t *load_version_1(void) {
  dart_job_t *job = NULL;
  assert_ok(dart_job_load(test_source_path("test/job/data/job-v1.json"), &job));
  return job;
}

static void check_version_1(dart_job_t *job) {
  assert_string_equal(job->name, "every key of version 1");
  assert_true(job->num_units == 11 && job->num_nodes == 5);
  const dart_binding_t *binding = dart_job_binding(job, dart_job_locate(job, 5));
  assert_true(binding->cpuset.count == 4 && binding->settings.quota == 1.5);
  assert_int_equal(binding->settings.omp_threads, 4);
  assert_int_equal(dart_job_binding(job, dart_job_locate(job, 1))->settings.max_threads, 1);
  const int32_t twin = dart_job_locate(job, 7).host;
  assert_int_equal(job->hosts[twin].machine, twin - 1);
  assert_int_equal(dart_network_hops_between(job->network, 0, 4), 1);
  const dart_layout_t *layout = dart_job_host_class(job, 0)->layout;
  assert_true(layout->kinds[1].source == DART_MHZ_MODEL && layout->memories[2].os_index == 255);
  assert_string_equal(layout->kinds[0].core_type, "big");
  dart_hwinfo_t info;
  assert_ok(dart_job_hwinfo(job, DART_GLOBAL_UNIT_ID(3), &info));
  assert_true(info.numa_id == 1 && info.max_shmem_mbps == 9000 && info.min_cpu_mhz == 1000);
  assert_true(info.system_memory_bytes == 1024 && info.numa_memory_bytes == 1000);
  assert_true(info.cache_ids[1] == 2 && info.cache_sizes[1] == 2097152);

  dart_domain_t *root = test_tree_of(job, 0);
  assert_string_equal(test_units_of(test_find(root, ".1")), "1-5:2,10");
  assert_string_equal(test_find(root, ".1.2")->host, "h2-mic0");
  assert_int_equal(test_find(root, ".1.3")->num_cores, 57);
  assert_string_equal(test_find(root, ".3")->host, "twin <1>");
  assert_string_equal(test_units_of(test_find(root, ".3")), "7,9");
  assert_true(test_find(root, ".0.0.0.0")->dmhz == 2850);
  assert_true(test_find(root, ".4")->max_cpu_mhz == 2500 && test_find(root, ".4")->num_numa == 4);
  dart_device_t devices[2];
  int count = 0;
  assert_ok(dart_domain_devices(test_find(root, ".0"), DART_DEVICE_ANY, 2, devices, &count));
  assert_true(count == 2 && devices[0].vendor == DART_VENDOR_AMD && devices[0].index == 3);
  assert_string_equal(devices[0].pci_address, "0000:c1:00.0");
  assert_true(strcmp(devices[1].name, "mlx5_0") == 0 && !devices[1].is_usable);
  assert_ok(dart_domain_destroy(root));
}

/* One file was typed, and the other is what the first release saved of it. */
static void version_1_opens_whole(void **state) {
  (void)state;
  check_version_1(load_version_1());
  dart_job_t *saved = NULL;
  assert_ok(dart_job_load(test_source_path("test/job/data/job-v1-saved.json"), &saved));
  check_version_1(saved);
}

static void check_units_of_version_2(const dart_job_t *job) {
  const dart_binding_t *units = job->host_classes->bindings.at;
  const dart_layout_t *layout = job->host_classes->layout;
  assert_int_equal(job->launched_tasks, 8);
  assert_true(units[0].allocation.count == 6 && units[0].settings.allocated_gpus == 2);
  assert_string_equal(units[0].settings.omp_places, "cores");
  assert_int_equal(units[0].settings.omp_proc_bind, DART_OMP_BIND_PRIMARY);
  assert_true(units[1].gpu_access == DART_GPUS_UNKNOWN && units[1].settings.allocated_cpus == 6);
  assert_true(units[2].gpu_access == DART_GPUS_LISTED && units[2].gpus.count == 0);
  assert_true(layout->kinds[0].capacity == 1024 && layout->devices[1].part == 1);
  dart_device_t devices[4];
  int count = 0;
  assert_ok(
      dart_job_unit_devices(job, DART_GLOBAL_UNIT_ID(0), DART_DEVICE_ANY, 4, devices, &count));
  assert_true(count == 2 && devices[0].index == 1 && strcmp(devices[1].name, "near") == 0);
}

static void version_2_keeps_the_facts_of_units(void **state) {
  (void)state;
  dart_job_t *jobs[3] = {0};
  assert_ok(dart_job_load(test_source_path("test/job/data/job-v2-units.json"), &jobs[0]));
  assert_ok(dart_job_save(jobs[0], test_scratch_path("units.json")));
  assert_ok(dart_job_load(test_scratch_path("units.json"), &jobs[1]));
  assert_ok(dart_job_restate(jobs[0], (dart_unit_settings_t){.max_threads = 9}, &jobs[2]));
  for (size_t i = 0; i < DART_COUNT_OF(jobs); i++) {
    check_units_of_version_2(jobs[i]);
    test_expect_same_when_sent(jobs[i]);
    dart_job_destroy(jobs[i]);
  }
}

static void a_saved_job_is_the_same_job(void **state) {
  (void)state;
  dart_job_t *job = load_version_1();
  dart_job_t *loaded = NULL;
  dart_buffer_t first = {0};
  dart_buffer_t second = {0};
  const char *path = test_scratch_path("saved.json");
  assert_ok(dart_job_save(job, path));
  assert_ok(dart_job_load(path, &loaded));
  assert_ok(dart_file_read(path, &first));
  assert_ok(dart_job_write(loaded, &second));
  assert_string_equal(first.data, second.data);
  check_version_1(loaded);
  dart_buffer_release(&first);
  dart_buffer_release(&second);
  dart_job_destroy(job);
}

static void a_card_joins_the_same_namesake_in_any_order(void **state) {
  (void)state;
  dart_domain_t *root = test_tree("'nodes': [{'hosts': 'n,n-mic0', 'layout': {'cores': 1}},"
                                  "          {'hosts': 'n', 'layout': {'cores': 2}, 'units': 1}]",
                                  0);
  assert_string_equal(test_find(root, ".0.1")->host, "n-mic0");
  assert_int_equal(test_find(root, ".1")->num_cores, 1);
  assert_ok(dart_domain_destroy(root));
}

static void a_sent_job_is_the_same_job(void **state) {
  (void)state;
  dart_job_t *job = load_version_1();
  dart_buffer_t bytes = {0};
  dart_job_pack(job, &bytes);
  dart_job_destroy(job);
  for (size_t size = 0; size < bytes.size; size++) {
    dart_unpacker_t cut = dart_unpacker_of(bytes.data, size);
    assert_int_not_equal(dart_job_unpack(&cut, &job), DART_OK);
  }
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  assert_ok(dart_job_unpack(&in, &job));
  check_version_1(job);
  dart_buffer_release(&bytes);
}

static dart_ret_t change_nothing(void *calls, int32_t unit, dart_cpuset_t *mask,
                                 dart_unit_settings_t *settings) {
  (void)mask;
  (void)settings;
  *(int *)calls += unit;
  return DART_OK;
}

static void rebinding_keeps_all_else(void **state) {
  (void)state;
  dart_job_t *job = load_version_1();
  dart_job_t *same = NULL;
  int sum = 0;
  assert_ok(dart_job_rebind(job, NULL, change_nothing, &sum, &same));
  assert_int_equal(sum, 55);
  dart_job_destroy(job);
  check_version_1(same);
}

static void a_regular_cluster_is_saved_in_a_few_lines(void **state) {
  (void)state;
  dart_job_t *job = test_job("'nodes': [{'hosts': 'n[0001-4000]', 'order': 'cyclic', 'units': 8,"
                             "'layout': {'cores': 8, 'numa': 2}}]");
  dart_buffer_t text = {0};
  assert_ok(dart_job_write(job, &text));
  assert_true(text.size < 700);
  assert_non_null(strstr(text.data, "\"n[0001-4000]\""));
  dart_buffer_release(&text);
  dart_job_destroy(job);
}

#define LAYOUT(keys) "'nodes': [{'hosts': 'a',\n'layout': {" keys "}}]"
#define ENTRY(keys) "'nodes': [{'hosts': 'a,b', 'layout': {'cores': 2},\n" keys "}]"

static void errors_name_the_place_and_the_cause(void **state) {
  static const char *const rows[][2] = {
      {"'nodes': []", ": nodes: the job has no node"},
      {"'name': 'x'", "has no \"nodes\""},
      {"'nodes': [],\n'layouts': []", ": layouts: \"layouts\" must be an object"},
      {"'nodes': [\n{'hosts': 'a', 'layout': 'big'}]",
       ": nodes[0].layout: \"layouts\" has none named \"big\""},
      {"'nodes': [\n{'hosts': 'a[2-', 'layout': {'cores': 1}}]", ": nodes[0].hosts: "},
      {"'nodes': [\n{'hosts': [1], 'layout': {'cores': 1}}]",
       ": nodes[0].hosts: a host name must be a string"},
      {"'nodes': [\n{'hosts': [], 'layout': {'cores': 1}}]", ": nodes[0].hosts: \"hosts\" must be"},
      {LAYOUT("'core': 1"), ": nodes[0].layout.core: a layout has the unknown key \"core\""},
      {LAYOUT("'cores': '8'"), ": nodes[0].layout.cores: \"cores\" must be a whole number"},
      {LAYOUT("'cores': []"), ": nodes[0].layout.cores: the layout has no core"},
      {LAYOUT("'cores': ['0-1', '1']"), ": nodes[0].layout.cores[1]: CPU 1 is in two cores"},
      {LAYOUT("'cores': ['']"), ": nodes[0].layout.cores[0]: a core has no CPU"},
      {LAYOUT("'cores': ['0'], 'threads': 2"), ": nodes[0].layout: \"threads\" needs"},
      {LAYOUT("'cores': 9000, 'threads': 2"), "limit of 16384 CPUs"},
      {LAYOUT("'cores': 8, 'numa': 3"),
       ": nodes[0].layout.numa: \"numa\" is 3, which does not divide"},
      {LAYOUT("'cores': 2, 'threads': 2, 'packages': ['0-2']"), "CPU 2, but not CPU 3"},
      {LAYOUT("'cores': 2, 'packages': ['0-1', '1']"), "CPU 1 is in more than one package"},
      {LAYOUT("'cores': 2, 'numa': 1, 'memories': []"), "not both"},
      {LAYOUT("'cores': 2, 'memories': [{'cpus': 0, 'kind': 'tape'}]"), "must be one of: dram"},
      {LAYOUT("'cores': 2, 'cards': [{'cores': 1}, {'cores': 1, 'number': 0}]"), "two cards"},
      {ENTRY("'units': ['0', '2']"),
       ": nodes[0].units[1]: the machine has no CPU 2; its CPUs are 0-1"},
      {ENTRY("'units': ['']"), ": nodes[0].units[0]: a unit has no CPU"},
      {ENTRY("'units': [[0]]"), ": nodes[0].units[0]: expected a list of CPUs"},
      {ENTRY("'units': [{'cpus': '0', 'cpuset': '1'}]"), ": nodes[0].units[0]: CPU 0 is outside"},
      {ENTRY("'units': [{'cpus': '0', 'cpuset': '0-1', 'allocation': '0'}]"),
       "CPU 1 is outside the unit's \"allocation\""},
      {ENTRY("'units': [{'cpus': '0', 'gpus': 'many'}]"), "units[0].gpus: expected a list of GPU"},
      {ENTRY("'units': [{'cpus': '0', 'gpus': 0}]"),
       "nodes[0].units: a unit has GPU 0, and the host"},
      {ENTRY("'units': [{'cpus': '0', 'omp_proc_bind': 'tight'}]"), "must be one of: false"},
      {LAYOUT("'cores': 2, 'devices': [{'kind': 'gpu', 'bridges': [1, 2, 3, 4, 5]}]"),
       "limit of 4"},
      {ENTRY("'units': 'socket'"), ": nodes[0].units: \"units\" is \"socket\""},
      {ENTRY("'units': 'cache'"), "the layout states none"},
      {ENTRY("'units': 1, 'unit_ids': ['0']"),
       ": nodes[0].unit_ids: \"unit_ids\" has 1 items, for 2 hosts"},
      {ENTRY("'units': 1, 'unit_ids': ['0', '1-2']"),
       ": nodes[0].unit_ids[1]: the host has 1 units, and 2 ids"},
      {ENTRY("'units': 1, 'unit_ids': ['1', '1']"), "unit 1 is given twice"},
      {ENTRY("'units': 1, 'unit_ids': ['0', '2']"), "can have no unit 2"},
      {ENTRY("'memory_mib': [[1], [1, 2]]"),
       ": nodes[0].memory_mib[1]: expected an array of 1 sizes"},
      {"'nodes': [{'hosts': 'n[1-300]', 'layout': {'cores': 1}, 'units': 65536}]",
       "limit of 16777216"},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_job_t *job = NULL;
    assert_fails(test_parse_job(rows[i][0], &job), DART_ERR_INVAL, rows[i][1]);
    assert_null(job);
  }
}

static void more_cards_than_could_be_saved_are_refused(void **state) {
  (void)state;
  dart_buffer_t body = {0};
  dart_buffer_append_text(&body, "'nodes': [{'hosts': 'a', 'layout': {'cores': 1, 'cards': [");
  for (int card = 0; card < DART_LIMIT_CARDS; card++)
    dart_buffer_append_text(&body, "{'cores': 2},");
  dart_buffer_append_text(&body, "{'cores': 2}]}}]");
  dart_job_t *job = NULL;
  assert_fails(test_parse_job(body.data, &job), DART_ERR_INVAL, "limit of 64 cards");
  dart_buffer_release(&body);
}

static void other_files_are_refused(void **state) {
  (void)state;
  dart_job_t *job = NULL;
  assert_fails(dart_job_load(
                   test_write_file("new.json", "{\"format\": \"dart-job\", \"version\": 3}"), &job),
               DART_ERR_INVAL, "version 3 is newer");
  assert_fails(
      dart_job_load(test_write_file("tree.json", "{\"format\": \"dart-domain-tree\"}"), &job),
      DART_ERR_INVAL, "found dart-domain-tree");
  assert_fails(dart_job_load(test_scratch_path("missing.json"), &job), DART_ERR_NOTFOUND,
               "missing.json");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(version_1_opens_whole),
      cmocka_unit_test(version_2_keeps_the_facts_of_units),
      cmocka_unit_test(a_saved_job_is_the_same_job),
      cmocka_unit_test(a_card_joins_the_same_namesake_in_any_order),
      cmocka_unit_test(a_sent_job_is_the_same_job),
      cmocka_unit_test(rebinding_keeps_all_else),
      cmocka_unit_test(a_regular_cluster_is_saved_in_a_few_lines),
      cmocka_unit_test(errors_name_the_place_and_the_cause),
      cmocka_unit_test(more_cards_than_could_be_saved_are_refused),
      cmocka_unit_test(other_files_are_refused),
  };
  return cmocka_run_group_tests_name("job_file", tests, NULL, NULL);
}
