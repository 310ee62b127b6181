/* From hwloc to a layout, on machines that the test makes up. */
#include <hwloc.h>
#include <string.h>

#include "hardware/describe.h"
#include "hardware/process.h"
#include "hardware/survey.h"
#include "support/tree.h"

typedef struct {
  const char *cpus, *type, *base, *top;
} kind_spec_t;

static hwloc_topology_t open_synthetic(const char *description) {
  hwloc_topology_t topology = NULL;
  require(hwloc_topology_init(&topology) == 0);
  require(hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) == 0);
  require(hwloc_topology_set_synthetic(topology, description) == 0);
  require(hwloc_topology_load(topology) == 0);
  return topology;
}

static const char *export_and_close(hwloc_topology_t topology) {
  const char *path = test_scratch_path("machine.xml");
  require(hwloc_topology_export_xml(topology, path, 0) == 0);
  hwloc_topology_destroy(topology);
  return path;
}

static dart_layout_t *layout_of(const char *topology, int32_t mhz) {
  dart_layout_t *layout = NULL;
  assert_ok(dart_describe_topology(topology, mhz, &layout, NULL));
  return layout;
}

static const char *machine_of_kinds(const char *model, const kind_spec_t *kinds, size_t count) {
  hwloc_topology_t topology = open_synthetic("pack:1 core:8 pu:1");
  hwloc_obj_add_info(hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0), "CPUModel", model);
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  for (size_t i = 0; i < count && kinds[i].cpus; i++) {
    struct hwloc_info_s infos[] = {{"CoreType", (char *)kinds[i].type},
                                   {"FrequencyBaseMHz", (char *)kinds[i].base},
                                   {"FrequencyMaxMHz", (char *)kinds[i].top}};
    hwloc_bitmap_list_sscanf(cpus, kinds[i].cpus);
    require(hwloc_cpukinds_register(topology, cpus, -1, 3, infos, 0) == 0);
  }
  hwloc_bitmap_free(cpus);
  return export_and_close(topology);
}

static void cores_are_sorted_into_kinds(void **state) {
  static const struct {
    const char *model;
    kind_spec_t kinds[3];
    const char *expected; /* cores, base clock, top clock and source of each kind */
  } rows[] = {
      {"X @ 2.70GHz", {{0}}, "8 2700 -1 cpu_model;"},
      {"X @ 2.01GHz", {{0}}, "8 2010 -1 cpu_model;"},
      {"X @ 900MHz", {{0}}, "8 900 -1 cpu_model;"},
      {"X 2.70GHz", {{0}}, "8 -1 -1 unknown;"},
      {"X @ 2.70GHz", {{"0-7", "", "2100", "3000"}}, "8 2100 3000 base_frequency;"},
      {"X @ 2.7GHz", {{"0-7", "", "", "3000"}}, "8 2700 3000 cpu_model;"},
      {"X",
       {{"0-3", "", "2000", "4600"}, {"4-7", "", "2100", "5000"}},
       "8 2000 5000 base_frequency;"},
      {"X",
       {{"0-1", "", "", "4200"}, {"2-4", "", "", "5000"}, {"5-6", "", "", "4600"}},
       "5 4600 5000 max_frequency;2 4200 4200 max_frequency;1 -1 -1 unknown;"},
      {"X",
       {{"0-5", "Atom", "", "3900"}, {"6-7", "Core", "", "4000"}},
       "2 4000 4000 max_frequency;6 3900 3900 max_frequency;"},
  };
  (void)state;
  for (size_t i = 0; i < DART_COUNT_OF(rows); i++) {
    dart_layout_t *layout = layout_of(machine_of_kinds(rows[i].model, rows[i].kinds, 3), 0);
    dart_buffer_t text = {0};
    for (int32_t number = 0; number < layout->num_kinds; number++) {
      const dart_kind_t *kind = &layout->kinds[number];
      int cores = 0;
      for (int32_t core = 0; core < layout->num_cores; core++)
        cores += layout->cores[core].kind == number;
      dart_buffer_printf(&text, "%d %d %d %s;", cores, kind->base_mhz, kind->top_mhz,
                         dart_mhz_source_names[kind->source]);
    }
    assert_string_equal(text.data, rows[i].expected);
    dart_buffer_release(&text);
    dart_layout_release(layout);
  }
}

static void a_stated_clock_comes_first(void **state) {
  (void)state;
  dart_layout_t *layout =
      layout_of(machine_of_kinds("X", &(kind_spec_t){"0-7", "", "2100", "3000"}, 1), 1234);
  assert_true(layout->kinds[0].base_mhz == 1234 && layout->kinds[0].top_mhz == 3000);
  dart_layout_release(layout);
}

static void other_memories_add_no_domains(void **state) {
  (void)state;
  hwloc_topology_t topology = open_synthetic(
      "[numa(memory=8GiB)] pack:2 [numa(memory=1GiB)] [numa(memory=4GiB)] core:2 pu:2");
  for (hwloc_obj_t node = NULL;
       (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));)
    if (node->attr->numanode.local_memory == 1 << 30)
      node->subtype = strdup("MCDRAM");
  const char *path = export_and_close(topology);
  dart_domain_t *root = test_node_tree(path, NULL, 0);
  assert_int_equal(test_find(root, ".0.0")->num_domains, 2);
  assert_int_equal(test_find(root, ".0")->num_numa, 2);
  assert_int_equal(test_find(root, ".0.0.1")->memory_bytes >> 30, 13);
  assert_int_equal(test_find(root, ".0")->memory_bytes >> 30, 18);
  assert_ok(dart_domain_destroy(root));
  dart_layout_t *layout = layout_of(path, 0);
  assert_int_equal(layout->memories[layout->cores[3].numa].kind, DART_MEMORY_DRAM);
  assert_int_equal(layout->memories[layout->cores[3].numa].typical_mib, 4096);
  dart_layout_release(layout);
}

static void only_what_is_allowed_is_there(void **state) {
  (void)state;
  hwloc_topology_t topology = open_synthetic("pack:3 numa:1 l3:1 core:2 pu:2");
  hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
  hwloc_bitmap_t memories = hwloc_bitmap_alloc();
  hwloc_bitmap_list_sscanf(cpus, "1-3,8-11");
  hwloc_bitmap_list_sscanf(memories, "0-1");
  require(hwloc_topology_allow(topology, cpus, memories, HWLOC_ALLOW_FLAG_CUSTOM) == 0);
  hwloc_bitmap_free(cpus);
  hwloc_bitmap_free(memories);
  dart_domain_t *root = test_node_tree(export_and_close(topology), NULL, 0);
  assert_string_equal(test_cpus_of(test_find(root, ".0.0.0")), "1-3");
  assert_true(root->num_cores == 4 && root->min_threads == 1 && root->max_threads == 2);
  assert_int_equal(test_find(root, ".0.0.1")->num_numa, 0);
  assert_ok(dart_domain_destroy(root));
}

static void a_topology_that_cannot_be_read_is_refused(void **state) {
  (void)state;
  dart_job_t *job = NULL;
  const char *const units[] = {"0", "7-8"};
  assert_fails(dart_job_describe(test_scratch_path("none.xml"), 1, 0, NULL, 0, &job),
               DART_ERR_INVAL, "none.xml");
  assert_fails(dart_job_describe(test_write_file("cut.xml", "<topology"), 1, 0, NULL, 0, &job),
               DART_ERR_INVAL, "not an XML topology");
  assert_fails(dart_job_describe("cores:many", 1, 0, NULL, 0, &job), DART_ERR_INVAL, "synthetic");
  assert_fails(dart_job_describe("pack:999 core:999 pu:9", 1, 0, NULL, 0, &job), DART_ERR_INVAL,
               "limit");
  assert_fails(dart_job_describe("core:8 pu:1", 1, 2, units, 0, &job), DART_ERR_INVAL, "no CPU 8");
  assert_fails(dart_job_describe("core:8 pu:1", 0, 0, NULL, 0, &job), DART_ERR_INVAL, "0 nodes");
  setenv("HWLOC_XMLFILE", test_scratch_path("none.xml"), 1);
  assert_fails(dart_job_describe(NULL, 1, 0, NULL, 0, &job), DART_ERR_INVAL, "HWLOC_XMLFILE");
  unsetenv("HWLOC_XMLFILE");
  assert_null(job);
}

static void a_quota_is_divided_among_the_units_under_it(void **state) {
  (void)state;
  /* All three are under a group with 3 CPUs, and the last is also under one with half a CPU. */
  dart_buffer_t bytes = {0};
  int starts[4] = {0};
  for (int32_t unit = 0; unit < 3; unit++) {
    dart_process_t process = {
        unit, .limits = {.num_quotas = 1 + unit / 2, .quotas = {{10, 3}, {11, 0.5}}}};
    dart_cpuset_add(&process.mask, unit);
    dart_process_pack(&process, &bytes);
    starts[unit + 1] = (int)bytes.size;
  }
  setenv("HWLOC_SYNTHETIC", "core:4 pu:1", 1);
  for (int is_this_system = 0; is_this_system < 2; is_this_system++) {
    setenv("HWLOC_THISSYSTEM", is_this_system ? "1" : "0", 1);
    dart_host_report_t report = {0};
    bool is_real = false;
    assert_ok(dart_survey_host((dart_messages_t){3, bytes.data, starts}, &report, &is_real));
    const dart_binding_t *bindings = report.bindings.at;
    assert_int_equal(is_real, is_this_system);
    assert_int_equal(bindings[1].mask.count, is_real ? 1 : 4);
    assert_true(bindings[1].settings.quota == (is_real ? 1 : 0) &&
                bindings[2].settings.quota == (is_real ? 0.5 : 0));
    dart_host_report_release(&report);
  }
  unsetenv("HWLOC_SYNTHETIC");
  unsetenv("HWLOC_THISSYSTEM");
  dart_buffer_release(&bytes);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(cores_are_sorted_into_kinds),
      cmocka_unit_test(a_stated_clock_comes_first),
      cmocka_unit_test(other_memories_add_no_domains),
      cmocka_unit_test(only_what_is_allowed_is_there),
      cmocka_unit_test(a_topology_that_cannot_be_read_is_refused),
      cmocka_unit_test(a_quota_is_divided_among_the_units_under_it),
  };
  return cmocka_run_group_tests_name("topology", tests, NULL, NULL);
}
