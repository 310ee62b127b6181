/* Finding GPUs and network cards, assigning them to units, and keeping them in files. */
#include <stdio.h>
#include <string.h>

#include <dash/dart/if/dart_device.h>

#include "base/file.h"
#include "base/json_write.h"
#include "hardware/describe.h"
#include "job/io/job_file.h"
#include "job/io/wire.h"
#include "support/tree.h"

enum {
  MOST = 32
};

/* Such as "nvidia0 fabric:ib0 !ethernet:", where ! is not usable. Valid until the next call. */
static const char *names_of(const dart_device_t *devices, int count) {
  static char text[1000];
  size_t length = 0;
  *text = '\0';
  require(count <= MOST);
  for (const dart_device_t *it = devices; it < devices + count; it++) {
    length +=
        (size_t)sprintf(text + length, "%s%s", length > 0 ? " " : "", it->is_usable ? "" : "!");
    if (it->kind == DART_DEVICE_GPU)
      length += (size_t)sprintf(text + length, "%s%d", dart_vendor_names[it->vendor], it->index);
    else
      length += (size_t)sprintf(text + length, "%s:%s", dart_device_kind_names[it->kind], it->name);
  }
  return text;
}

static const char *of_domain(const dart_domain_t *root, const char *tag, unsigned kinds) {
  dart_device_t devices[MOST];
  int count = 0;
  assert_ok(dart_domain_devices(test_find(root, tag), kinds, MOST, devices, &count));
  return names_of(devices, count);
}

/* Each unit's devices, separated by bars. Destroys the job. */
static void expect_dealt(dart_job_t *job, unsigned kinds, const char *expected) {
  dart_buffer_t text = {0};
  for (int32_t unit = 0; unit < job->num_units; unit++) {
    dart_device_t devices[MOST];
    int count = 0;
    assert_ok(dart_job_unit_devices(job, DART_GLOBAL_UNIT_ID(unit), kinds, MOST, devices, &count));
    dart_buffer_printf(&text, "%s%s", unit > 0 ? " | " : "", names_of(devices, count));
  }
  assert_string_equal(dart_buffer_text(&text), expected);
  dart_buffer_release(&text);
  dart_job_destroy(job);
}

static dart_job_t *describe(const char *topology, const char *const *units) {
  int count = 0;
  while (units && units[count])
    count++;
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, count, units, 0, &job));
  return job;
}

#define UNITS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define EXAMPLE test_source_path("doc/examples/gpu-node.xml")

#define SETS "cpuset=\"0x1\" complete_cpuset=\"0x1\" nodeset=\"0x1\" complete_nodeset=\"0x1\""
#define PCI(address, type, inside)                                                                 \
  "<object type=\"PCIDev\" pci_busid=\"" address "\" pci_type=\"" type " [0000:0000] 00\">" inside \
  "</object>\n"
#define OS(name, type) "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"" #type "\"/>"
#define NVIDIA "0302 [10de:20b0]"
#define ETHERNET "0200 [8086:1533]"

static void finds_each_physical_device_once(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {PCI("0000:01:00.0", NVIDIA, OS("cuda0", 5) OS("opencl0d0", 5) OS("nvml0", 1) OS("card1", 1)),
       "nvidia0"},
      /* CUDA's own numbers follow the environment, so the addresses decide. */
      {PCI("0000:01:00.0", NVIDIA, OS("cuda1", 5)) PCI("0000:02:00.0", NVIDIA, ""),
       "nvidia0 nvidia1"},
      {PCI("0000:01:00.0", NVIDIA, "") PCI("0000:02:00.0", NVIDIA, OS("nvml0", 1)),
       "nvidia0 !nvidia-1"},
      {PCI("0000:01:00.0", "0380 [1002:7408]", OS("rsmi3", 1) OS("opencl0d0", 5)), "amd3"},
      {PCI("0000:01:00.0", "1200 [1002:74a1]", ""), "amd0"},
      {PCI("0000:18:00.0", "0380 [8086:0bd5]", OS("ze0", 5)), "intel0"},
      /* The consoles of servers, and the graphics in a laptop's CPU. */
      {PCI("0000:01:00.0", "0300 [1a03:2000]", OS("card0", 1))
           PCI("0000:02:00.0", "0300 [102b:0522]", "") PCI("0000:03:00.0", "0300 [1002:515e]", "")
               PCI("0000:00:02.0", "0300 [8086:a7a0]", ""),
       ""},
      {PCI("0000:01:00.0", ETHERNET, OS("eno1", 2)) PCI("0000:01:00.1", ETHERNET, OS("eno2", 2))
           PCI("0000:05:00.0", "0207 [15b3:101b]", OS("ib0", 2) OS("mlx5_0", 3)),
       "fabric:mlx5_0 ethernet:eno1,eno2"},
      {PCI("0000:01:00.0", ETHERNET, OS("eno1", 2) OS("irdma0", 3))
           PCI("0000:05:00.0", "0200 [15b3:101d]", OS("ens1", 2) OS("mlx5_0", 3)),
       "fabric:mlx5_0 ethernet:irdma0"},
      {PCI("0000:01:00.0", "0200 [17db:0501]", OS("hsn0", 2)), "fabric:hsn0"},
      {PCI("0000:01:00.0", ETHERNET, OS("enx020000000001", 2)), "ethernet:"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_buffer_t xml = {0};
    dart_buffer_printf(&xml,
                       "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n"
                       "<object type=\"Machine\" os_index=\"0\" " SETS ">\n"
                       "<object type=\"NUMANode\" os_index=\"0\" " SETS "/>\n"
                       "<object type=\"PU\" os_index=\"0\" " SETS "/>\n%s</object>\n</topology>\n",
                       cases[i][0]);
    dart_domain_t *root = test_tree_of(describe(test_write_file("node.xml", xml.data), NULL), 0);
    assert_string_equal(of_domain(root, ".0", DART_DEVICE_ANY), cases[i][1]);
    dart_domain_destroy(root);
    dart_buffer_release(&xml);
  }
}

static void lists_those_of_each_domain(void **state) {
  (void)state;
  dart_domain_t *root = test_node_tree(EXAMPLE, UNITS("2", "3", "4"), 0);
  assert_string_equal(of_domain(root, ".", DART_DEVICE_ANY),
                      "nvidia0 nvidia1 nvidia2 nvidia3 fabric:mlx5_0 fabric:mlx5_1 ethernet:eno1");
  assert_string_equal(of_domain(root, ".0.0.0", DART_DEVICE_ANY), "ethernet:eno1");
  assert_string_equal(of_domain(root, ".0.0.3", DART_DEVICE_GPU), "nvidia2 nvidia3");
  assert_string_equal(of_domain(root, ".0.0.1.1", DART_DEVICE_ANY), "nvidia1 fabric:mlx5_0");

  dart_device_t two[2] = {0};
  int count = 0;
  assert_ok(dart_domain_devices(test_find(root, ".0.0.3"), DART_DEVICE_ANY, 1, two, &count));
  assert_int_equal(count, 3);
  assert_string_equal(two[0].pci_address, "0000:c1:00.0");
  assert_int_equal(two[0].numa_id, 3);
  assert_int_equal(two[1].kind, 0);
  assert_fails(dart_domain_devices(root, 8, 0, NULL, &count), DART_ERR_INVAL, "kinds");
  assert_fails(dart_domain_devices(root, 1, 1, NULL, &count), DART_ERR_INVAL, "NULL");
  assert_fails(dart_domain_devices(root, 1, -1, two, &count), DART_ERR_INVAL, "negative");

  assert_ok(dart_domain_exclude(root, 1, (const char *[]){".0.0.1"}));
  assert_string_equal(of_domain(root, ".0", DART_DEVICE_GPU), "nvidia2 nvidia3");
  dart_domain_destroy(root);
}

static void assigns_the_nearest_evenly(void **state) {
  (void)state;
  expect_dealt(describe(EXAMPLE, UNITS("all")), DART_DEVICE_ANY,
               "nvidia0 nvidia1 nvidia2 nvidia3 fabric:mlx5_0 fabric:mlx5_1");
  expect_dealt(describe(EXAMPLE, UNITS("4-7", "0-3")), DART_DEVICE_ANY,
               "nvidia2 nvidia3 fabric:mlx5_1 | nvidia0 nvidia1 fabric:mlx5_0");
  expect_dealt(describe(EXAMPLE, UNITS("0-1", "2-3", "4-5", "6-7")), DART_DEVICE_GPU,
               "nvidia1 | nvidia0 | nvidia3 | nvidia2");
  expect_dealt(describe(EXAMPLE, UNITS("0", "1", "2", "3")), DART_DEVICE_GPU,
               "nvidia0 | nvidia1 | nvidia0 | nvidia1");
  expect_dealt(describe(EXAMPLE, UNITS("all", "all", "all", "2")), DART_DEVICE_GPU,
               "nvidia1 | nvidia2 | nvidia3 | nvidia0");
  expect_dealt(test_job("'nodes': [{'hosts': 'a', 'units': 2, 'layout': {'cores': 2, 'devices': ["
                        "{'kind': 'ethernet', 'name': 'eth0'}, {'kind': 'gpu', 'vendor': 'intel'},"
                        "{'kind': 'gpu', 'vendor': 'amd', 'usable': false},"
                        "{'kind': 'gpu', 'vendor': 'amd'}]}}]"),
               DART_DEVICE_ANY, "amd0 ethernet:eth0 | amd0 ethernet:eth0");
}

static void write_layout_of(const char *topology, dart_buffer_t *text) {
  dart_job_t *job = describe(topology, NULL);
  dart_json_append(text, dart_layout_to_json(job->host_classes[0].layout), 0);
  dart_job_destroy(job);
}

static void serial_numbers_make_no_difference(void **state) {
  (void)state;
  dart_buffer_t xml = {0};
  assert_ok(dart_file_read(EXAMPLE, &xml));
  static const char *const serials[] = {"GPU-0000", "0200:000", "02:00:00"};
  for (size_t i = 0; i < DART_COUNT_OF(serials); i++) {
    char *serial = strstr(xml.data, serials[i]);
    require(serial);
    serial[7] = '9';
  }
  dart_buffer_t layouts[2] = {0};
  write_layout_of(EXAMPLE, &layouts[0]);
  write_layout_of(test_write_file("twin.xml", xml.data), &layouts[1]);
  assert_string_equal(layouts[0].data, layouts[1].data);
  dart_buffer_release(&layouts[0]);
  dart_buffer_release(&layouts[1]);
  dart_buffer_release(&xml);
}

static void survives_the_file_and_the_wire(void **state) {
  (void)state;
  static const char dealt[] = "nvidia0 nvidia1 fabric:mlx5_0 | nvidia2 nvidia3 fabric:mlx5_1";
  dart_job_t *job = describe(EXAMPLE, UNITS("0", "4"));
  dart_job_t *copy = NULL;
  assert_ok(dart_job_save(job, test_scratch_path("job.json")));
  assert_ok(dart_job_load(test_scratch_path("job.json"), &copy));
  expect_dealt(copy, DART_DEVICE_ANY, dealt);
  dart_buffer_t wire = {0};
  dart_job_pack(job, &wire);
  dart_unpacker_t in = dart_unpacker_of(wire.data, wire.size);
  assert_ok(dart_job_unpack(&in, &copy));
  expect_dealt(copy, DART_DEVICE_ANY, dealt);
  dart_buffer_release(&wire);
  dart_job_destroy(job);
}

static void refuses_bad_devices_in_a_file(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"{'kind': 'tpu'}", "tpu"},
      {"{'vendor': 'amd'}", "kind"},
      {"{'kind': 'fabric', 'index': 0}", "only a GPU"},
      {"{'kind': 'gpu', 'cpus': '9'}", "9"},
      {"{'kind': 'gpu', 'package': 0}", "package"},
      {"{'kind': 'gpu', 'pci': '0000:00:00.0 and much more'}", "limit of 19 bytes"},
      {"{'kind': 'gpu', 'vendor': 'amd'}, {'kind': 'gpu', 'vendor': 'amd', 'index': 0}",
       "two amd GPUs have the index 0"}};
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    char body[300];
    snprintf(body, sizeof body,
             "'nodes': [{'hosts': 'a', 'layout': {'cores': 2, 'devices': [%s]}}]", cases[i][0]);
    dart_job_t *job = NULL;
    assert_fails(test_parse_job(body, &job), DART_ERR_INVAL, cases[i][1]);
  }
}

static void knows_the_captured_machines(void **state) {
  (void)state;
  expect_dealt(describe(test_shared_path("machines/tioga-mi250x.xml"),
                        UNITS("0-7", "8-15", "16-23", "24-31", "32-39", "40-47", "48-55", "56-63")),
               DART_DEVICE_ANY,
               "amd4 fabric:hsi2 | amd5 fabric:hsi2 | amd2 fabric:hsi1 | amd3 fabric:hsi1 | "
               "amd6 fabric:hsi3 | amd7 fabric:hsi3 | amd0 fabric:hsi0 | amd1 fabric:hsi0");
  expect_dealt(describe(test_shared_path("machines/epyc-2s-turin-4gpu.xml"), UNITS("all")),
               DART_DEVICE_GPU, "nvidia0 nvidia1 nvidia2 nvidia3");
  expect_dealt(describe(test_shared_path("machines/knl-snc4-flat.xml"), UNITS("all")),
               DART_DEVICE_ANY, "fabric:mlx5_0");
  expect_dealt(describe(test_shared_path("machines/power9-lassen-4gpu.xml"), UNITS("all")),
               DART_DEVICE_ANY,
               "nvidia0 nvidia1 nvidia2 nvidia3 fabric:mlx5_0,mlx5_1 fabric:mlx5_2,mlx5_3");
  expect_dealt(describe(test_shared_path("machines/xeon-2s-broadwell.xml"), UNITS("0")),
               DART_DEVICE_ANY, "fabric:hfi1_0");
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_physical_device_once),
                                     cmocka_unit_test(lists_those_of_each_domain),
                                     cmocka_unit_test(assigns_the_nearest_evenly),
                                     cmocka_unit_test(serial_numbers_make_no_difference),
                                     cmocka_unit_test(survives_the_file_and_the_wire),
                                     cmocka_unit_test(refuses_bad_devices_in_a_file),
                                     cmocka_unit_test(knows_the_captured_machines)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
