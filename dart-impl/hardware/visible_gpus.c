#include "hardware/visible_gpus.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/number.h"
#include "base/task.h"
#include "base/text.h"
#include "job/host_class.h"

static int32_t count_items(const char *list) {
  int32_t count = list && *list;
  for (; list && (list = strchr(list, ',')); list++)
    count++;
  return DART_MIN(count, DART_LIMIT_DEVICES);
}

void dart_gpu_limits_from_variables(char *const *variables, dart_gpu_limits_t *limits) {
  static const char *const names[DART_SLURM_GPUS] = {
      "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "ROCR_VISIBLE_DEVICES",
      "HIP_VISIBLE_DEVICES",  "ZE_AFFINITY_MASK",  "ZE_FLAT_DEVICE_HIERARCHY"};
  for (int i = 0; i < DART_SLURM_GPUS; i++)
    limits->variables[i] = dart_exact_variable_in(variables, names[i]);
  /* A step inherits the batch script's SLURM_JOB_GPUS, which are those of the first host. */
  const bool is_step = dart_variable_in(variables, "SLURM_STEP_ID") != NULL;
  const char *num_hosts = dart_variable_in(variables, "SLURM_JOB_NUM_NODES");
  const char *of_job = !is_step || (num_hosts && strcmp(num_hosts, "1") == 0)
                           ? dart_variable_in(variables, "SLURM_JOB_GPUS")
                           : NULL;
  const char *of_step = dart_variable_in(variables, "SLURM_STEP_GPUS");
  limits->variables[DART_SLURM_GPUS] = of_step || is_step ? of_step : of_job;
  const char *on_node = dart_variable_in(variables, "SLURM_GPUS_ON_NODE");
  int64_t granted = 0;
  if (on_node)
    dart_scan_digits(&on_node, &granted);
  granted = DART_MAX(granted, count_items(of_step));
  if (granted > 0 || !is_step) /* a step may ask for none of its job's */
    granted = DART_MAX(granted, count_items(of_job));
  limits->num_granted = (int32_t)DART_MIN(granted, DART_LIMIT_DEVICES);
  limits->scheduler = granted > 0 || dart_variable_in(variables, "SLURM_JOB_ID")
                          ? DART_SCHEDULER_SLURM
                      : dart_variable_in(variables, "PBS_JOBID LSB_JOBID FLUX_JOB_ID SGE_O_HOST")
                          ? DART_SCHEDULER_OTHER
                          : DART_SCHEDULER_NONE;
}

void dart_gpu_limits_pack(const dart_gpu_limits_t *limits, dart_buffer_t *out) {
  int64_t present = 0;
  for (int i = 0; i < DART_NUM_GPU_VARIABLES; i++)
    present |= (limits->variables[i] != NULL) << i;
  dart_pack_int(out, present);
  for (int i = 0; i < DART_NUM_GPU_VARIABLES; i++)
    if (limits->variables[i])
      dart_pack_text(out, limits->variables[i]);
  dart_pack_int(out, limits->scheduler);
  dart_pack_int(out, limits->num_granted);
  dart_gpu_files_pack(&limits->files, out);
}

void dart_gpu_limits_unpack(dart_unpacker_t *in, dart_gpu_limits_t *limits) {
  const int64_t present = dart_unpack_int(in);
  for (int i = 0; i < DART_NUM_GPU_VARIABLES; i++)
    limits->variables[i] = present >> i & 1 ? dart_unpack_text(in) : NULL;
  limits->scheduler = (dart_scheduler_t)dart_unpack_within(in, 0, DART_SCHEDULER_OTHER);
  limits->num_granted = dart_unpack_within(in, 0, DART_LIMIT_DEVICES);
  dart_gpu_files_unpack(in, &limits->files);
}

enum {
  NO_GPU = -1,
  UNKNOWN_GPU = -2
};

/* One item of a variable's list, without the spaces around it. Longer ones name no GPU. */
typedef struct {
  char text[2 * DART_GPU_UUID_SIZE];
} item_t;

/* `list` becomes NULL after the last. */
static item_t take_item(const char **list) {
  item_t item = {0};
  const char *start = dart_skip_spaces(*list);
  const size_t length = strcspn(start, ",");
  memcpy(item.text, start, DART_MIN(length, sizeof item.text - 1));
  dart_trim(item.text);
  *list = start[length] ? start + length + 1 : NULL;
  return item;
}

static bool lists(const dart_gpu_list_t *list, int32_t device) {
  for (int32_t i = 0; i < list->count; i++)
    if (list->at[i] == device)
      return true;
  return false;
}

static void add_once(dart_gpu_list_t *list, int32_t device) {
  if (device >= 0 && !lists(list, device))
    list->at[list->count++] = device;
}

typedef struct {
  const dart_layout_t *layout;
  const dart_gpu_limits_t *limits;
  dart_visible_gpus_t *gpus;
  dart_vendor_t vendor;
} finder_t;

/* The number that the vendor's variable has for the GPU at that place in `opened`. */
static int32_t number_at(const dart_layout_t *layout, const dart_visible_gpus_t *gpus,
                         int32_t place) {
  return gpus->is_renumbered ? place : layout->devices[gpus->opened.at[place]].index;
}

static int32_t find_by_number(const finder_t *finder, int64_t number) {
  for (int32_t i = 0; i < finder->gpus->opened.count; i++)
    if (number_at(finder->layout, finder->gpus, i) == number)
      return finder->gpus->opened.at[i];
  return NO_GPU;
}

/* The start of a UUID will do, if just one GPU has it. */
static int32_t find_by_uuid(const finder_t *finder, const dart_gpu_list_t *among,
                            const char *start) {
  int32_t found = NO_GPU;
  bool knows_all = true;
  bool knows_instances = false;
  for (int32_t i = 0; i < among->count; i++) {
    const char *uuid = finder->layout->devices[among->at[i]].identity.uuid;
    knows_all &= *uuid != '\0';
    knows_instances |= dart_skip_word(uuid, "MIG-") != NULL;
    if (dart_skip_word(uuid, start) && found >= 0)
      return NO_GPU;
    found = dart_skip_word(uuid, start) ? among->at[i] : found;
  }
  const bool is_certain = knows_all && (knows_instances || !dart_skip_word(start, "MIG-")) &&
                          !strchr(start, '/'); /* as older drivers name an instance */
  return found >= 0 || is_certain ? found : UNKNOWN_GPU;
}

/* Unless told otherwise CUDA counts the fastest first, and it alone knows which that is. */
static bool has_cuda_order(const finder_t *finder) {
  const char *order = finder->limits->variables[DART_CUDA_DEVICE_ORDER];
  const dart_gpu_list_t *opened = &finder->gpus->opened;
  for (int32_t i = 1; i < opened->count; i++)
    if (finder->layout->devices[opened->at[i]].identity.model !=
        finder->layout->devices[opened->at[0]].identity.model)
      return order && strcmp(order, "PCI_BUS_ID") == 0;
  return true;
}

/* Each of these three fills `visible`, and returns false if that cannot be known. */

/* CUDA stops at a bad item, takes "1x" for 1, and shows nothing if a GPU is named twice. */
static bool read_as_cuda(const finder_t *finder, const char *list, dart_gpu_list_t *visible) {
  const bool has_uuids = dart_skip_word(list, "GPU-") || dart_skip_word(list, "MIG-");
  while (list) {
    const item_t item = take_item(&list);
    const char *digits = item.text + (*item.text == '+');
    int64_t number = 0;
    int32_t device = NO_GPU;
    if (has_uuids && strlen(item.text) > strlen("GPU-"))
      device = find_by_uuid(finder, &finder->gpus->opened, item.text);
    else if (!has_uuids && dart_scan_digits(&digits, &number))
      device = find_by_number(finder, number);
    if (device < 0 || lists(visible, device)) {
      visible->count = device < 0 ? visible->count : 0;
      if (device == UNKNOWN_GPU)
        return false;
      break;
    }
    add_once(visible, device);
  }
  return has_uuids || visible->count % DART_MAX(finder->gpus->opened.count, 1) == 0 ||
         has_cuda_order(finder);
}

/* ROCr stops at a bad or repeated item. HIP then picks from what is left, and skips repeats. */
static bool read_as_rocm(const finder_t *finder, const char *list, const char *of_hip,
                         dart_gpu_list_t *visible) {
  dart_gpu_list_t agents = list ? (dart_gpu_list_t){0} : finder->gpus->opened;
  for (int32_t device = 0; list && device >= 0;) {
    const item_t item = take_item(&list);
    char *end = NULL;
    const long number = strtol(item.text, &end, 0);
    device = dart_skip_word(item.text, "GPU-") && item.text[strlen("GPU-")]
                 ? find_by_uuid(finder, &finder->gpus->opened, item.text)
             : *item.text && !*end ? find_by_number(finder, number)
                                   : NO_GPU;
    if (device == UNKNOWN_GPU)
      return false;
    device = lists(&agents, device) ? NO_GPU : device;
    add_once(&agents, device);
  }
  if (!of_hip)
    *visible = agents;
  for (int32_t device = 0; of_hip && device >= 0;) {
    const item_t item = take_item(&of_hip);
    const char *digits = item.text;
    int64_t number = 0;
    device = dart_skip_word(item.text, "GPU-") ? find_by_uuid(finder, &agents, item.text)
             : dart_scan_digits(&digits, &number) && !*digits && number < agents.count
                 ? agents.at[number]
                 : NO_GPU;
    if (device == UNKNOWN_GPU)
      return false;
    add_once(visible, device);
  }
  return true;
}

/* Level Zero skips bad items, and keeps its own order. Only COMPOSITE has CARD and CARD.TILE. */
static bool read_as_level_zero(const finder_t *finder, const char *mask, dart_gpu_list_t *visible) {
  const char *hierarchy = finder->limits->variables[DART_ZE_FLAT_DEVICE_HIERARCHY];
  const bool counts_cards = hierarchy && strcmp(hierarchy, "COMPOSITE") == 0;
  const dart_gpu_list_t *opened = &finder->gpus->opened;
  for (int32_t i = 0, card = -1; i < opened->count; i++) {
    const int32_t part = finder->layout->devices[opened->at[i]].part;
    card += part <= 0;
    for (const char *list = mask; list;) {
      const item_t item = take_item(&list);
      const char *at = item.text;
      int64_t number = 0;
      int64_t tile = DART_MAX(part, 0);
      if (!dart_scan_digits(&at, &number) || (*at == '.' && !counts_cards))
        continue;
      if (*at++ == '.' && !dart_scan_digits(&at, &tile))
        continue;
      if (number == (counts_cards ? card : number_at(finder->layout, finder->gpus, i)) &&
          tile == DART_MAX(part, 0))
        add_once(visible, opened->at[i]);
    }
  }
  return true;
}

static dart_gpu_access_t read_variables(const finder_t *finder) {
  const char *const *variables = finder->limits->variables;
  const char *cuda = variables[DART_CUDA_VISIBLE_DEVICES];
  const char *rocr = variables[DART_ROCR_VISIBLE_DEVICES];
  const char *hip =
      variables[DART_HIP_VISIBLE_DEVICES] ? variables[DART_HIP_VISIBLE_DEVICES] : cuda;
  const char *mask = variables[DART_ZE_AFFINITY_MASK];
  dart_gpu_list_t *visible = &finder->gpus->visible;
  visible->count = 0;
  bool is_known = true;
  if (finder->vendor == DART_VENDOR_NVIDIA && cuda) {
    is_known = read_as_cuda(finder, cuda, visible);
  } else if (finder->vendor == DART_VENDOR_AMD && (rocr || hip)) {
    is_known = read_as_rocm(finder, rocr, hip, visible);
  } else if (finder->vendor == DART_VENDOR_INTEL && mask && *mask && strcmp(mask, "default") != 0) {
    is_known = read_as_level_zero(finder, mask, visible);
  } else {
    *visible = finder->gpus->opened;
    return DART_GPUS_ANY;
  }
  return is_known ? DART_GPUS_LISTED : DART_GPUS_UNKNOWN;
}

/* Slurm numbers all of a host's GPUs, hidden ones too, and takes an Intel card for one. */
static int32_t slurm_number_of(const dart_layout_t *layout, const dart_layout_device_t *gpu) {
  int32_t number = gpu->index;
  DART_EACH(const dart_layout_device_t, it, layout->devices, layout->num_devices)
    if (it->vendor == gpu->vendor && !it->is_usable)
      number += it->identity.address < gpu->identity.address &&
                (it->part <= 0 || gpu->vendor != DART_VENDOR_INTEL);
    else if (it->vendor == gpu->vendor && gpu->vendor == DART_VENDOR_INTEL)
      number -= it->part > 0 && it->index <= gpu->index;
  return number;
}

static dart_gpu_list_t read_slurm_list(const finder_t *finder) {
  const dart_gpu_list_t *opened = &finder->gpus->opened;
  dart_gpu_list_t granted = {0};
  dart_cpuset_t numbers = {0};
  if (dart_cpuset_parse(&numbers, finder->limits->variables[DART_SLURM_GPUS]) == DART_OK)
    for (int32_t i = 0; i < opened->count; i++)
      if (dart_cpuset_has(&numbers,
                          slurm_number_of(finder->layout, &finder->layout->devices[opened->at[i]])))
        add_once(&granted, opened->at[i]);
  return granted;
}

static bool is_within(const dart_gpu_list_t *list, const dart_gpu_list_t *other) {
  for (int32_t i = 0; i < list->count; i++)
    if (!lists(other, list->at[i]))
      return false;
  return true;
}

static void follow_slurm(const finder_t *finder, bool knows_files) {
  const dart_gpu_limits_t *limits = finder->limits;
  dart_visible_gpus_t *gpus = finder->gpus;
  if (!limits->variables[DART_SLURM_GPUS]) {
    /* GPUs that Slurm neither grants nor withholds may be another job's, on a shared host. */
    if (gpus->access == DART_GPUS_ANY && limits->num_granted == 0 &&
        !(knows_files && limits->has_whole_host)) {
      gpus->access = knows_files && gpus->opened.count > 0 ? DART_GPUS_UNKNOWN : DART_GPUS_LISTED;
      gpus->visible.count = 0;
    }
    return;
  }
  const dart_gpu_list_t granted = read_slurm_list(finder);
  const char *cuda = limits->variables[DART_CUDA_VISIBLE_DEVICES];
  const bool names_the_same = gpus->access == DART_GPUS_UNKNOWN && cuda &&
                              !dart_skip_word(cuda, "MIG-") && count_items(cuda) == granted.count;
  if (gpus->access == DART_GPUS_ANY || names_the_same) {
    gpus->access = DART_GPUS_LISTED;
    /* The hidden partitions of a card cannot be counted, so Slurm's numbers may match none. */
    gpus->visible = granted.count == 0 && knows_files ? gpus->opened : granted;
  } else if (!knows_files && granted.count > 0 && !is_within(&gpus->visible, &granted)) {
    /* Slurm counts from 0 where its cgroup hides the other GPUs. */
    gpus->opened = granted;
    gpus->is_renumbered = true;
    gpus->access = read_variables(finder);
  }
}

void dart_visible_gpus_find(const dart_layout_t *layout, const dart_gpu_limits_t *limits,
                            dart_visible_gpus_t *gpus) {
  *gpus = (dart_visible_gpus_t){0};
  finder_t finder = {layout, limits, gpus, DART_VENDOR_OTHER};
  int32_t num_dealt = 0;
  int32_t tiles = 1;
  for (int32_t i = 0; i < layout->num_devices; i++) {
    const dart_layout_device_t *device = &layout->devices[i];
    if (device->index < 0 || !dart_device_is_dealt(layout, device))
      continue;
    num_dealt++;
    finder.vendor = device->vendor;
    tiles = device->vendor == DART_VENDOR_INTEL ? DART_MAX(tiles, device->part + 1) : 1;
    if (!dart_gpu_files_know(&limits->files, device->vendor) ||
        dart_gpu_files_have(&limits->files, device))
      add_once(&gpus->opened, i);
  }
  if (num_dealt == 0)
    return;
  gpus->is_renumbered = gpus->opened.count < num_dealt;
  gpus->access = read_variables(&finder);
  if (limits->scheduler == DART_SCHEDULER_SLURM)
    follow_slurm(&finder, dart_gpu_files_know(&limits->files, finder.vendor));
  if (gpus->access == DART_GPUS_UNKNOWN)
    gpus->visible.count = 0;
  if (gpus->access == DART_GPUS_ANY && gpus->is_renumbered)
    gpus->access = DART_GPUS_LISTED;
  /* Under a scheduler, a GPU that no unit is shown may be another job's. */
  if (limits->scheduler != DART_SCHEDULER_NONE && gpus->access == DART_GPUS_LISTED)
    gpus->num_allocated = DART_MAX(limits->num_granted * tiles, gpus->visible.count);
  gpus->num_allocated = DART_MIN(gpus->num_allocated, DART_LIMIT_DEVICES);
}

dart_ret_t dart_visible_gpus_state(const dart_layout_t *layout, const dart_visible_gpus_t *gpus,
                                   dart_arena_t *arena, dart_binding_t *binding) {
  dart_cpuset_t indexes = {0};
  for (int32_t i = 0; i < gpus->visible.count && gpus->access == DART_GPUS_LISTED; i++)
    dart_cpuset_add(&indexes, layout->devices[gpus->visible.at[i]].index);
  binding->gpu_access = gpus->access;
  binding->settings.allocated_gpus = gpus->num_allocated;
  return dart_cpulist_from_set(arena, &indexes, &binding->gpus);
}

void dart_visible_gpus_narrow(const dart_layout_t *layout, const dart_visible_gpus_t *gpus,
                              const int32_t *devices, int32_t count, dart_buffer_t *changes) {
  /* The last takes the list. The others fix the numbering, or would filter the list again. */
  static const char *const variables[DART_NUM_VENDORS][5] = {
      [DART_VENDOR_NVIDIA] = {"CUDA_DEVICE_ORDER=PCI_BUS_ID", "CUDA_VISIBLE_DEVICES="},
      [DART_VENDOR_AMD] = {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL",
                           "ROCR_VISIBLE_DEVICES="},
      [DART_VENDOR_INTEL] = {"ZE_ENABLE_PCI_ID_DEVICE_ORDER=1", "ZE_FLAT_DEVICE_HIERARCHY=FLAT",
                             "ZE_AFFINITY_MASK="}};
  const char *separator = NULL;
  for (int32_t place = 0; place < gpus->opened.count; place++) {
    const dart_layout_device_t *gpu = &layout->devices[gpus->opened.at[place]];
    bool is_wanted = false;
    for (int32_t i = 0; i < count; i++)
      is_wanted |= devices[i] == gpus->opened.at[place] && lists(&gpus->visible, devices[i]);
    if (!is_wanted)
      continue;
    for (const char *const *it = variables[gpu->vendor]; !separator && *it; it++)
      dart_buffer_append(changes, *it, strlen(*it) + (it[1] != NULL));
    dart_buffer_append_text(changes, separator ? separator : "");
    if (dart_skip_word(gpu->identity.uuid, "MIG-"))
      dart_buffer_append_text(changes, gpu->identity.uuid);
    else
      dart_buffer_append_int(changes, number_at(layout, gpus, place));
    separator = ",";
  }
  if (separator)
    dart_buffer_append(changes, "", 1);
}
