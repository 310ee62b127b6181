/* The GPUs that a process has, by its variables and its device files, and narrowing them. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "hardware/topology.h"
#include "hardware/visible_gpus.h"
#include "support/test.h"

#define SETS "cpuset=\"0x1\" complete_cpuset=\"0x1\" nodeset=\"0x1\" complete_nodeset=\"0x1\""
#define PCI(bus, type, inside)                                                                     \
  "<object type=\"PCIDev\" pci_busid=\"0000:" bus ":00.0\" pci_type=\"" type                       \
  " [0000:0000] 00\">" inside "</object>\n"
#define OS(name, inside)                                                                           \
  "<object type=\"OSDev\" name=\"" name "\" osdev_type=\"1\">" inside "</object>"
#define INFO(name, value) "<info name=\"" name "\" value=\"" value "\"/>"
#define A100 "0302 [10de:20b0]"
#define MI300 "1200 [1002:74a0]"
#define MAX1550 "0380 [8086:0bd6]"
#define NVML(n, uuid) OS("nvml" #n, INFO("NVIDIAUUID", uuid))

static const char nvidia[] =
    PCI("01", A100, NVML(0, "GPU-aa10")) PCI("02", A100, NVML(1, "GPU-aa20"))
        PCI("03", A100, NVML(2, "GPU-bb30")) PCI("04", A100, NVML(3, "GPU-cc40"));
static const char bare_nvidia[] =
    PCI("01", A100, "") PCI("02", A100, "") PCI("03", A100, "") PCI("04", A100, "");
static const char mixed_nvidia[] = PCI("01", A100, "") PCI("02", "0302 [10de:2330]", "");
static const char mig[] =
    PCI("01", A100, NVML(0, "GPU-aa10") NVML(1, "MIG-1111") NVML(2, "MIG-2222"));
static const char cuda_mig[] = PCI("01", A100, NVML(0, "GPU-aa10") OS("cuda0", "") OS("cuda1", ""))
    PCI("02", A100, NVML(1, "GPU-aa20") OS("cuda2", "") OS("cuda3", ""));
static const char amd[] =
    PCI("01", MI300, OS("rsmi0", INFO("AMDUUID", "a1")) OS("rsmi1", INFO("AMDUUID", "a2")))
        PCI("02", MI300, OS("rsmi2", INFO("AMDUUID", "b1")) OS("rsmi3", INFO("AMDUUID", "b2")));
static const char bare_amd[] = PCI("01", MI300, "") PCI("02", MI300, "");
static const char intel[] = PCI("18", MAX1550, OS("ze0", OS("ze0.0", "") OS("ze0.1", "")))
    PCI("42", MAX1550, OS("ze1", OS("ze1.0", "") OS("ze1.1", "")));
static const char flat_intel[] =
    PCI("18", MAX1550, OS("ze0", "") OS("ze1", "")) PCI("42", MAX1550, OS("ze2", "") OS("ze3", ""));
static const char bare_intel[] = PCI("18", MAX1550, "") PCI("42", MAX1550, "");

static dart_layout_t *layout_of(const char *devices, const dart_gpu_files_t *of_job) {
  dart_buffer_t xml = {0};
  dart_buffer_printf(&xml,
                     "<?xml version=\"1.0\"?>\n<topology version=\"2.0\">\n"
                     "<object type=\"Machine\" os_index=\"0\" " SETS ">\n"
                     "<object type=\"NUMANode\" os_index=\"0\" " SETS "/>\n"
                     "<object type=\"PU\" os_index=\"0\" " SETS "/>\n%s</object>\n</topology>\n",
                     devices);
  hwloc_topology_t topology = NULL;
  assert_ok(dart_topology_load(test_write_file("node.xml", xml.data), &topology));
  dart_cpuset_t first = {0};
  dart_cpuset_add(&first, 0);
  dart_layout_t *layout = NULL;
  assert_ok(dart_layout_from_topology(
      topology, &(dart_topology_view_t){&first, &first, .gpu_files = of_job}, &layout));
  hwloc_topology_destroy(topology);
  dart_buffer_release(&xml);
  return layout;
}

/*
 * Expects such as "2,3 of 4 -> NAME=1": the indexes that are visible, the job's count, and the last
 * change that leaves only the last of them. `settings` are parted by spaces.
 */
static void expect_gpus(const dart_layout_t *layout, const char *settings,
                        const dart_gpu_files_t *files, const char *expected) {
  char line[300];
  char *variables[10] = {0};
  snprintf(line, sizeof line, "%s", settings);
  char *rest = line;
  for (int i = 0; (variables[i] = strtok_r(NULL, " ", &rest)); i++)
    continue;
  static dart_gpu_limits_t sent;
  static dart_gpu_limits_t limits;
  sent = (dart_gpu_limits_t){0};
  if (files)
    sent.files = *files;
  dart_gpu_limits_from_variables(variables, &sent);
  dart_buffer_t wire = {0};
  dart_gpu_limits_pack(&sent, &wire);
  dart_unpacker_t in = dart_unpacker_of(wire.data, wire.size);
  dart_gpu_limits_unpack(&in, &limits);
  dart_visible_gpus_t gpus;
  dart_visible_gpus_find(layout, &limits, &gpus);

  dart_buffer_t text = {0};
  dart_buffer_append_text(&text, gpus.access == DART_GPUS_ANY       ? "any "
                                 : gpus.access == DART_GPUS_UNKNOWN ? "unknown"
                                                                    : "");
  for (int32_t i = 0; i < gpus.visible.count; i++)
    dart_buffer_printf(&text, "%s%d", i > 0 ? "," : "", layout->devices[gpus.visible.at[i]].index);
  if (gpus.num_allocated > 0)
    dart_buffer_printf(&text, " of %d", gpus.num_allocated);
  if (strstr(expected, "->")) {
    dart_buffer_t changes = {0};
    dart_visible_gpus_narrow(layout, &gpus, &gpus.visible.at[gpus.visible.count - 1], 1, &changes);
    dart_buffer_append_text(&text, " ->");
    for (size_t at = 0; at < changes.size; at += strlen(changes.data + at) + 1)
      dart_buffer_printf(&text, " %s", changes.data + at);
    dart_buffer_release(&changes);
  }
  if (strcmp(dart_buffer_text(&text), expected) != 0)
    test_fail_at(__FILE__, __LINE__, "%s: expected '%s', got '%s'", settings, expected,
                 dart_buffer_text(&text));
  dart_buffer_release(&text);
  dart_buffer_release(&wire);
}

#define CUDA "CUDA_VISIBLE_DEVICES="
#define ROCR "ROCR_VISIBLE_DEVICES="
#define HIP "HIP_VISIBLE_DEVICES="
#define MASK "ZE_AFFINITY_MASK="
#define COMPOSITE "ZE_FLAT_DEVICE_HIERARCHY=COMPOSITE "
#define STEP "SLURM_JOB_ID=7 SLURM_STEP_ID=0 "
#define SETS_CUDA " -> CUDA_DEVICE_ORDER=PCI_BUS_ID " CUDA
#define SETS_ROCR " -> HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL " ROCR
#define SETS_MASK " -> ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_FLAT_DEVICE_HIERARCHY=FLAT " MASK

static void variables_are_read_as_the_runtime_does(void **state) {
  (void)state;
  static const char *const cases[][3] = {
      {nvidia, ROCR "0 " MASK "0", "any 0,1,2,3"},
      {nvidia, CUDA, ""},
      {nvidia, CUDA "NoDevFiles", ""},
      {nvidia, CUDA "3,1", "3,1" SETS_CUDA "1"},
      {nvidia, CUDA "0,2,-1,1", "0,2"},
      {nvidia, CUDA "1,4,2", "1"},
      {nvidia, CUDA "1gpu,2", "1,2"},
      {nvidia, CUDA "1,2,1", ""},
      {nvidia, CUDA "GPU-cc40,GPU-b", "3,2" SETS_CUDA "2"},
      {nvidia, CUDA "GPU-bb,GPU-aa,GPU-cc", "2"},
      {nvidia, CUDA "GPU-dd", ""},
      {nvidia, CUDA "MIG-1111", "unknown"},
      {bare_nvidia, CUDA "GPU-aa10", "unknown"},
      {mixed_nvidia, CUDA "1", "unknown"},
      {mixed_nvidia, CUDA "1,0", "1,0"},
      {mixed_nvidia, CUDA "1 CUDA_DEVICE_ORDER=PCI_BUS_ID", "1"},
      {mig, "", "any 1,2" SETS_CUDA "MIG-2222"},
      {mig, CUDA "MIG-1111", "1"},
      {cuda_mig, "", "any 0,1,2,3" SETS_CUDA "3"},
      {cuda_mig, CUDA "MIG-1111", "unknown"},

      {amd, "", "any 0,1,2,3" SETS_ROCR "3"},
      {amd, ROCR, ""},
      {amd, HIP, ""},
      {amd, ROCR "3,0x1,3,2", "3,1"},
      {amd, ROCR "1x", ""},
      {amd, ROCR "0,gpu-00000000000000B2", "0,3"},
      {amd, ROCR "3,2,1 " HIP "1,1,0 " CUDA "2", "2,3" SETS_ROCR "3"},
      {amd, ROCR "2,3 " CUDA "2,3", ""},
      {amd, HIP "GPU-00000000000000b1", "2"},
      {amd, "GPU_DEVICE_ORDINAL=1", "any 0,1,2,3"},
      {bare_amd, ROCR "GPU-00000000000000b1", "unknown"},

      {intel, MASK, "any 0,1,2,3" SETS_MASK "3"},
      {intel, MASK "1", "1"},
      {intel, MASK "3,9,0.1,2", "2,3"},
      {intel, COMPOSITE MASK "1", "2,3"},
      {intel, COMPOSITE MASK "0.1,1.0,1.2", "1,2" SETS_MASK "2"},
      {flat_intel, COMPOSITE MASK "1.1", "3"},
      {bare_intel, MASK "2", "2"},

      {nvidia, STEP, ""},
      {nvidia, STEP "SLURM_JOB_GPUS=0,1 SLURM_JOB_NUM_NODES=1", ""},
      {nvidia, "SLURM_JOB_ID=7 SLURM_JOB_GPUS=1,3", "1,3 of 2"},
      {nvidia, STEP "SLURM_GPUS_ON_NODE=4 SLURM_STEP_GPUS=0 " CUDA "0", "0 of 4"},
      {nvidia, STEP "SLURM_JOB_GPUS=0,1,2 SLURM_STEP_GPUS=1 " CUDA "1", "1 of 1"},
      /* Under a cgroup, Slurm numbers the variable from 0. */
      {nvidia, STEP "SLURM_STEP_GPUS=2,3 " CUDA "0,1", "2,3 of 2" SETS_CUDA "1"},
      {bare_nvidia, STEP "SLURM_STEP_GPUS=2 " CUDA "GPU-bb30", "2 of 1"},
      {intel, STEP "SLURM_STEP_GPUS=1", "2,3 of 2"},
      {nvidia, "PBS_JOBID=7 " CUDA "2", "2 of 1"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    dart_layout_t *layout = layout_of(cases[i][0], NULL);
    expect_gpus(layout, cases[i][1], NULL, cases[i][2]);
    dart_layout_release(layout);
  }
}

static const dart_gpu_files_t *read_files(const char *root, const test_file_t *files) {
  static dart_gpu_files_t found[2];
  static int next;
  next = 1 - next;
  assert_ok(dart_gpu_files_read(test_write_folder(root, files), &found[next]));
  return &found[next];
}

/* The minors do not follow the addresses. */
#define NVIDIA_GPU(bus, minor, uuid)                                                               \
  {                                                                                                \
    "proc/driver/nvidia/gpus/0000:" bus ":00.0/information",                                       \
        "Model: \t\t A100\nGPU UUID: \t " uuid "\nBus Location: \t 0000:" bus                      \
        ":00.0\nDevice Minor: \t " minor "\n"                                                      \
  }
#define NVIDIA_GPUS                                                                                \
  NVIDIA_GPU("01", "3", "GPU-aa10"), NVIDIA_GPU("02", "2", "GPU-aa20"),                            \
      NVIDIA_GPU("03", "1", "GPU-bb30"), NVIDIA_GPU("04", "0", "GPU-????")

static void a_cgroup_renumbers_nvidia_gpus(void **state) {
  (void)state;
  const dart_gpu_files_t *of_job = read_files(
      "job", (test_file_t[]){NVIDIA_GPUS, {"dev/nvidia1", ""}, {"dev/nvidia0", ""}, {0}});
  const dart_gpu_files_t *of_task =
      read_files("task", (test_file_t[]){NVIDIA_GPUS, {"dev/nvidia0", ""}, {0}});
  /* Without NVML, and with an NVML that ran in the cgroup of the first task. */
  const char *const nodes[] = {bare_nvidia,
                               PCI("01", A100, "") PCI("02", A100, "")
                                   PCI("03", A100, NVML(0, "GPU-bb30")) PCI("04", A100, "")};
  for (size_t i = 0; i < DART_COUNT_OF(nodes); i++) {
    dart_layout_t *layout = layout_of(nodes[i], of_job);
    assert_string_equal(layout->devices[1].pci, "0000:04:00.0");
    assert_true(layout->devices[1].index == 1 && !layout->devices[2].is_usable);
    expect_gpus(layout, "", of_job, "any 0,1");
    expect_gpus(layout, CUDA "GPU-bb", of_job, "0");
    expect_gpus(layout, CUDA "GPU-cc", of_job, "unknown");
    expect_gpus(layout, STEP, of_job, "unknown");
    expect_gpus(layout, STEP "SLURM_STEP_GPUS=3", of_job, "1 of 1");
    expect_gpus(layout, "", of_task, "1" SETS_CUDA "0");
    expect_gpus(layout, STEP "SLURM_GPUS_ON_NODE=2 SLURM_STEP_GPUS=3 " CUDA "0", of_task, "1 of 2");
    expect_gpus(layout, CUDA "1", of_task, "");
    dart_layout_release(layout);
  }
}

#define KFD_NODE(number, location, minor)                                                          \
  {                                                                                                \
    "sys/class/kfd/kfd/topology/nodes/" number "/properties",                                      \
        "cpu_cores_count 0\nsimd_count 304\nlocation_id " location                                 \
        "\ndomain 0\ndrm_render_minor " minor "\nunique_id " minor "\n"                            \
  }

static void the_kernel_tells_of_partitions_and_cards(void **state) {
  (void)state;
  const dart_gpu_files_t *files = read_files(
      "amd", (test_file_t[]){{"sys/class/kfd/kfd/topology/nodes/0/properties", "simd_count 0\n"},
                             KFD_NODE("1", "256", "128"),
                             KFD_NODE("2", "257", "129"),
                             KFD_NODE("3", "512", "136"),
                             KFD_NODE("4", "268435968", "137"),
                             {"dev/kfd", ""},
                             {"dev/dri/renderD128", ""},
                             {"dev/dri/renderD129", ""},
                             {"dev/dri/renderD137", ""},
                             {0}});
  const char *const nodes[] = {bare_amd, amd};
  for (size_t i = 0; i < DART_COUNT_OF(nodes); i++) {
    dart_layout_t *layout = layout_of(nodes[i], files);
    assert_true(layout->num_devices == 3 && layout->devices[2].part == 1);
    expect_gpus(layout, ROCR "GPU-0000000000000089,0", files, "2,0");
    dart_layout_release(layout);
  }
  files = read_files("intel", (test_file_t[]){{"sys/class/drm/renderD128/device/uevent",
                                               "PCI_ID=8086:0BD6\nPCI_SLOT_NAME=0000:18:00.0\n"},
                                              {"sys/class/drm/renderD129/device/uevent",
                                               "PCI_ID=8086:0BD6\nPCI_SLOT_NAME=0000:42:00.0\n"},
                                              {"dev/dri/renderD129", ""},
                                              {0}});
  dart_layout_t *layout = layout_of(bare_intel, files);
  assert_string_equal(layout->devices[0].pci, "0000:42:00.0");
  expect_gpus(layout, STEP "SLURM_STEP_GPUS=1", files, "0,1 of 2");
  dart_layout_release(layout);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(variables_are_read_as_the_runtime_does),
                                     cmocka_unit_test(a_cgroup_renumbers_nvidia_gpus),
                                     cmocka_unit_test(the_kernel_tells_of_partitions_and_cards)};
  return cmocka_run_group_tests_name("visible_gpus", tests, NULL, NULL);
}
