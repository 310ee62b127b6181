/* From hwloc's PCI functions and OS devices to the GPUs that a program sees. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"
#include "hardware/found_devices.h"

enum {
  PCI_NVIDIA = 0x10de,
  PCI_AMD = 0x1002,
  PCI_INTEL = 0x8086,
  CLASS_DISPLAY = 0x03, /* these two are the upper byte of a class */
  CLASS_ACCELERATOR = 0x12
};

/*
 * The management libraries number all GPUs that the process may open. The N of cudaN is of no use:
 * it follows this process's CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER.
 */
static const char *const libraries[DART_NUM_VENDORS] = {
    [DART_VENDOR_NVIDIA] = "nvml", [DART_VENDOR_AMD] = "rsmi", [DART_VENDOR_INTEL] = "ze"};

/* The N of an OS device that is named PREFIX N, or -1. With `subnumber`, of one named PREFIX N.K.
 */
static int32_t number_of(hwloc_obj_t device, const char *prefix, int32_t *subnumber) {
  const char *at = device->name ? dart_skip_word(device->name, prefix) : NULL;
  int64_t number = 0;
  int64_t part = 0;
  if (!at || !dart_scan_digits(&at, &number) || number > DART_LIMIT_DEVICE_INDEX ||
      (*at++ == '.') != (subnumber != NULL))
    return -1;
  if (subnumber && (!dart_scan_digits(&at, &part) || part >= DART_LIMIT_DEVICES))
    return -1;
  if (subnumber)
    *subnumber = (int32_t)part;
  return (int32_t)number;
}

static int32_t count_named(hwloc_obj_t object, const char *prefix) {
  int32_t count = 0;
  DART_OS_DEVICES_EACH(each, object)
    count += number_of(each, prefix, NULL) >= 0;
  return count;
}

static bool owns_gpu_memory(hwloc_topology_t topology, hwloc_obj_t function) {
  for (hwloc_obj_t node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, NULL); node;
       node = node->next_cousin) {
    const char *owner = hwloc_obj_get_info_by_name(node, "PCIBusID");
    if (owner && node->subtype && dart_skip_word(node->subtype, "GPU") &&
        hwloc_get_pcidev_by_busidstring(topology, owner) == function)
      return true;
  }
  return false;
}

/* For an hwloc without GPU plugins. DART_VENDOR_OTHER if the ids do not prove a GPU. */
static dart_vendor_t vendor_by_ids(const struct hwloc_pcidev_attr_s *pci) {
  if (pci->class_id >> 8 != CLASS_DISPLAY && pci->class_id >> 8 != CLASS_ACCELERATOR)
    return DART_VENDOR_OTHER;
  if (pci->vendor_id == PCI_NVIDIA)
    return DART_VENDOR_NVIDIA;
  /* In that range are the Rage and early Radeon chips, which servers have for their consoles. */
  if (pci->vendor_id == PCI_AMD && (pci->device_id < 0x3000 || pci->device_id >= 0x6000))
    return DART_VENDOR_AMD;
  /* The graphics in an Intel CPU are on bus 0, and its accelerators are no GPUs. */
  if (pci->vendor_id == PCI_INTEL && pci->bus != 0 && pci->class_id >> 8 == CLASS_DISPLAY)
    return DART_VENDOR_INTEL;
  return DART_VENDOR_OTHER;
}

bool dart_is_gpu(hwloc_topology_t topology, hwloc_obj_t object, dart_vendor_t *vendor) {
  const struct hwloc_pcidev_attr_s *pci = dart_pci_of(object);
  *vendor = pci ? vendor_by_ids(pci) : DART_VENDOR_OTHER;
  for (int each = DART_VENDOR_NVIDIA; each < DART_NUM_VENDORS; each++)
    if (count_named(object, libraries[each]) > 0)
      *vendor = (dart_vendor_t)each;
  if (count_named(object, "cuda") > 0 || (pci && owns_gpu_memory(topology, object)))
    *vendor = DART_VENDOR_NVIDIA;
  if (*vendor != DART_VENDOR_OTHER)
    return true;
  DART_OS_DEVICES_EACH(each, object) {
    const char *type = hwloc_obj_get_info_by_name(each, "OpenCLDeviceType");
    if (pci && type && strcmp(type, "GPU") == 0)
      return true;
  }
  return false;
}

/* Past the limit they are left out, as the layout would. */
static dart_ret_t add_gpu(dart_found_list_t *gpus, const dart_found_t *card, hwloc_obj_t device,
                          int32_t number, int32_t subnumber) {
  if (gpus->count == DART_LIMIT_DEVICES)
    return DART_OK;
  DART_TRY(DART_RESERVE(gpus->at, gpus->capacity, gpus->count + 1));
  dart_found_t *gpu = &gpus->at[gpus->count++];
  *gpu = *card;
  gpu->number = number;
  gpu->subnumber = subnumber;
  char *uuid = gpu->device.identity.uuid;
  const char *of_nvidia = device ? hwloc_obj_get_info_by_name(device, "NVIDIAUUID") : NULL;
  const char *of_amd = device ? hwloc_obj_get_info_by_name(device, "AMDUUID") : NULL;
  if (of_nvidia)
    snprintf(uuid, DART_GPU_UUID_SIZE, "%s", of_nvidia);
  else if (of_amd && !strchr(of_amd, '-')) /* AMD SMI's, with dashes, is not the one of ROCr */
    snprintf(uuid, DART_GPU_UUID_SIZE, "GPU-%016llx", strtoull(of_amd, NULL, 16));
  return DART_OK;
}

static bool is_mig_instance(hwloc_obj_t device) {
  const char *uuid = hwloc_obj_get_info_by_name(device, "NVIDIAUUID");
  return uuid && dart_skip_word(uuid, "MIG-");
}

/* hwloc puts a card's tiles below it, and some files have them beside it. */
static dart_ret_t add_tiles(dart_found_list_t *gpus, const dart_found_t *card, hwloc_obj_t first,
                            int32_t number) {
  int32_t tile = 0;
  for (hwloc_obj_t each = first; each; each = each->next_sibling)
    if (number_of(each, "ze", &tile) == number)
      DART_TRY(add_gpu(gpus, card, NULL, number, tile));
  return DART_OK;
}

static dart_ret_t add_those_of_library(dart_found_list_t *gpus, const dart_found_t *card) {
  const char *library = libraries[card->device.vendor];
  bool has_instances = false;
  int32_t lowest = -1;
  DART_OS_DEVICES_EACH(each, card->object) {
    has_instances |= number_of(each, library, NULL) >= 0 && is_mig_instance(each);
    lowest = lowest >= 0 ? lowest : number_of(each, library, NULL);
  }
  /* NVML shows a card once, while CUDA shows each of its MIG instances. */
  if (count_named(card->object, "cuda") > DART_MAX(1, count_named(card->object, library))) {
    DART_OS_DEVICES_EACH(each, card->object)
      if (number_of(each, "cuda", NULL) >= 0)
        DART_TRY(add_gpu(gpus, card, is_mig_instance(each) ? each : NULL, lowest,
                         number_of(each, "cuda", NULL)));
    return DART_OK;
  }
  DART_OS_DEVICES_EACH(each, card->object) {
    const int32_t number = number_of(each, library, NULL);
    const int32_t before = gpus->count;
    if (number < 0 || (has_instances && !is_mig_instance(each)))
      continue;
    DART_TRY(add_tiles(gpus, card, each->io_first_child, number));
    DART_TRY(add_tiles(gpus, card, each->parent->io_first_child, number));
    if (gpus->count == before)
      DART_TRY(add_gpu(gpus, card, each, number, -1));
  }
  return DART_OK;
}

/* What the PCI ids and the kernel's files tell of a card. */
static dart_ret_t add_without_library(dart_found_list_t *gpus, const dart_found_t *card,
                                      const dart_gpu_files_t *files) {
  const int32_t before = gpus->count;
  const int32_t model = card->device.identity.model;
  /* The models of the Data Center GPU Max that have two tiles. */
  if (card->device.vendor == DART_VENDOR_INTEL &&
      (model == 0x0b69 || model == 0x0bd0 || model == 0x0bd5 || model == 0x0bd6))
    for (int32_t tile = 0; tile < 2; tile++)
      DART_TRY(add_gpu(gpus, card, NULL, -1, tile));
  for (int32_t i = 0; i < files->count && card->device.vendor == DART_VENDOR_AMD; i++)
    if (dart_gpu_file_is_on(&files->at[i], &card->device))
      DART_TRY(add_gpu(gpus, card, NULL, -1, files->at[i].part));
  return gpus->count > before ? DART_OK : add_gpu(gpus, card, NULL, -1, -1);
}

static int compare_numbers(const void *left, const void *right) {
  const dart_found_t *a = left;
  const dart_found_t *b = right;
  return a->number != b->number ? DART_COMPARE(a->number, b->number)
                                : DART_COMPARE(a->subnumber, b->subnumber);
}

static dart_ret_t add_card(dart_found_list_t *gpus, const dart_found_t *card,
                           const dart_gpu_files_t *files, bool asks_library) {
  const int32_t first = gpus->count;
  if (asks_library)
    DART_TRY(add_those_of_library(gpus, card));
  const bool is_named = gpus->count > first;
  if (!is_named)
    DART_TRY(add_without_library(gpus, card, files));
  const int32_t count = gpus->count - first;
  if (count > 1)
    qsort(gpus->at + first, (size_t)count, sizeof *gpus->at, compare_numbers);
  for (int32_t i = 0; i < count; i++) {
    dart_layout_device_t *gpu = &gpus->at[first + i].device;
    const int32_t part = is_named ? i : gpus->at[first + i].subnumber;
    gpu->part = count > 1 || part > 0 ? part : -1;
    DART_EACH(const dart_gpu_file_t, it, files->at, files->count)
      if (dart_gpu_file_is_on(it, gpu) && *it->identity.uuid &&
          (gpu->vendor == DART_VENDOR_AMD ? it->part == DART_MAX(part, 0) : count == 1) &&
          !dart_skip_word(gpu->identity.uuid, "MIG-"))
        memcpy(gpu->identity.uuid, it->identity.uuid, sizeof gpu->identity.uuid);
  }
  return DART_OK;
}

/*
 * Whether the library that hwloc asked shows just the GPUs that the job can open. It ran in one
 * unit, and a scheduler may give each unit a cgroup of its own.
 */
static bool library_agrees(const dart_found_t *gpus, int32_t count, const dart_gpu_files_t *files) {
  DART_EACH(const dart_found_t, gpu, gpus, count)
    if ((gpu->number >= 0) != dart_gpu_files_have(files, &gpu->device))
      return false;
  DART_EACH(const dart_gpu_file_t, file, files->at, files->count) {
    bool is_shown = file->vendor != DART_VENDOR_AMD || gpus->device.vendor != DART_VENDOR_AMD;
    DART_EACH(const dart_found_t, gpu, gpus, count)
      is_shown |=
          dart_gpu_file_is_on(file, &gpu->device) && file->part == DART_MAX(gpu->device.part, 0);
    if (!is_shown)
      return false;
  }
  return true;
}

/* Without a library, GPUs are numbered by PCI address, as it would do. */
static void number_gpus(dart_found_t *gpus, int32_t count, const dart_gpu_files_t *files) {
  bool has_library = false;
  bool has_subnumbers = false;
  DART_EACH(const dart_found_t, gpu, gpus, count) {
    has_library |= gpu->number >= 0;
    has_subnumbers |= gpu->number >= 0 && gpu->subnumber >= 0;
  }
  int32_t next = 0;
  DART_EACH(dart_found_t, gpu, gpus, count) {
    dart_layout_device_t *device = &gpu->device;
    device->is_usable = has_library ? gpu->number >= 0
                                    : !dart_gpu_files_know(files, device->vendor) ||
                                          dart_gpu_files_have(files, device);
    if (!device->is_usable)
      continue;
    device->index = !has_library ? next++ : has_subnumbers ? 0 : gpu->number;
    for (const dart_found_t *other = gpus; has_subnumbers && other < gpus + count; other++)
      device->index += other->number >= 0 && compare_numbers(other, gpu) < 0;
  }
}

static dart_ret_t add_vendor(const dart_found_list_t *cards, dart_vendor_t vendor,
                             const dart_gpu_files_t *files, bool asks_library,
                             dart_found_list_t *gpus) {
  const int32_t first = gpus->count;
  DART_EACH(const dart_found_t, card, cards->at, cards->count)
    if (card->device.kind == DART_DEVICE_GPU && card->device.vendor == vendor)
      DART_TRY(add_card(gpus, card, files, asks_library));
  if (gpus->count == first || vendor == DART_VENDOR_OTHER)
    return DART_OK;
  if (asks_library && dart_gpu_files_know(files, vendor) &&
      !library_agrees(gpus->at + first, gpus->count - first, files)) {
    gpus->count = first;
    return add_vendor(cards, vendor, files, false, gpus);
  }
  number_gpus(gpus->at + first, gpus->count - first, files);
  return DART_OK;
}

dart_ret_t dart_list_gpus(const dart_found_list_t *cards, const dart_topology_view_t *view,
                          dart_found_list_t *gpus) {
  static const dart_gpu_files_t none;
  for (int vendor = 0; vendor < DART_NUM_VENDORS; vendor++)
    DART_TRY(add_vendor(cards, (dart_vendor_t)vendor, view->gpu_files ? view->gpu_files : &none,
                        libraries[vendor] && !(vendor == DART_VENDOR_INTEL && view->has_tile_mask),
                        gpus));
  return DART_OK;
}
