#include "hardware/gpu_files.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/file.h"
#include "base/text.h"

enum {
  FUNCTION_BITS = 7,
  PARTITION_SHIFT = 28
};

typedef struct {
  const char *root;
  dart_gpu_files_t *files;
  dart_buffer_t text; /* of the file that describes the current GPU */
} reader_t;

/* What follows the key at the start of a line, or "". */
static const char *field(const reader_t *reader, const char *key) {
  const char *text = dart_buffer_text(&reader->text);
  for (const char *at = text; (at = strstr(at, key)); at++)
    if (at == text || at[-1] == '\n')
      return dart_skip_spaces(at + strlen(key));
  return "";
}

static int64_t number_field(const reader_t *reader, const char *key) {
  return (int64_t)strtoull(field(reader, key), NULL, 10);
}

/* Reads such as 0000:c1:00.0. */
static int64_t scan_address(const char *text) {
  int64_t numbers[4] = {0};
  for (size_t i = 0; i < DART_COUNT_OF(numbers) && *text; i++) {
    char *end = NULL;
    numbers[i] = (uint32_t)strtoul(text, &end, 16);
    text = end + (*end != '\0');
  }
  return dart_pci_address(numbers[0], numbers[1], numbers[2], numbers[3]);
}

/* The kernel asks the device cgroup here too. Opening the file could start the GPU, for seconds. */
static bool can_open(const reader_t *reader, const char *name, int64_t minor) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, minor < 0 ? "%s/dev/%s" : "%s/dev/%s%" PRId64, reader->root, name,
           minor);
  return access(path, R_OK | W_OK) == 0;
}

static void add_file(dart_gpu_files_t *files, const dart_gpu_file_t *file) {
  DART_EACH(const dart_gpu_file_t, it, files->at, files->count)
    if (it->identity.address == file->identity.address && it->part == file->part)
      return;
  if (files->count < DART_LIMIT_DEVICES)
    files->at[files->count++] = *file;
}

static void read_nvidia(reader_t *reader) {
  if (!*field(reader, "Device Minor:"))
    return;
  dart_gpu_file_t file = {DART_VENDOR_NVIDIA,
                          .identity.address = scan_address(field(reader, "Bus Location:"))};
  const char *uuid = field(reader, "GPU UUID:");
  const int length = (int)strcspn(uuid, "?\n"); /* it has question marks until the GPU has run */
  if (uuid[length] != '?')
    snprintf(file.identity.uuid, sizeof file.identity.uuid, "%.*s", length, uuid);
  reader->files->vendors |= 1U << DART_VENDOR_NVIDIA;
  if (can_open(reader, "nvidia", number_field(reader, "Device Minor:")))
    add_file(reader->files, &file);
}

/*
 * A node is a CPU, or a partition of a GPU. One that the cgroup withholds cannot be read. Kernels
 * put the partition's number in place of the PCI function, or in the highest bits.
 */
static void read_amd(reader_t *reader) {
  reader->files->vendors |= 1U << DART_VENDOR_AMD;
  if (number_field(reader, "simd_count ") == 0 || !can_open(reader, "kfd", -1) ||
      !can_open(reader, "dri/renderD", number_field(reader, "drm_render_minor ")))
    return;
  const uint32_t location = (uint32_t)number_field(reader, "location_id ");
  dart_gpu_file_t file = {
      DART_VENDOR_AMD, (int32_t)(location >> PARTITION_SHIFT | (location & FUNCTION_BITS)),
      .identity.address = dart_pci_address((uint32_t)number_field(reader, "domain "),
                                           location >> 8 & 0xff, location >> 3 & 0x1f, 0)};
  const uint64_t id = (uint64_t)number_field(reader, "unique_id ");
  if (id != 0)
    snprintf(file.identity.uuid, sizeof file.identity.uuid, "GPU-%016" PRIx64, id);
  add_file(reader->files, &file);
}

static void read_intel(reader_t *reader, const char *path) {
  if (!dart_skip_word(field(reader, "PCI_ID="), "8086:"))
    return;
  reader->files->vendors |= 1U << DART_VENDOR_INTEL;
  const char *minor = strstr(path + strlen(reader->root), "renderD") + strlen("renderD");
  if (can_open(reader, "dri/renderD", strtol(minor, NULL, 10)))
    add_file(reader->files,
             &(dart_gpu_file_t){DART_VENDOR_INTEL,
                                .identity.address = scan_address(field(reader, "PCI_SLOT_NAME="))});
}

static dart_ret_t read_vendor(reader_t *reader, dart_vendor_t vendor, const char *pattern) {
  glob_t found;
  dart_ret_t result = dart_file_find(reader->root, pattern, &found);
  for (size_t i = 0; i < found.gl_pathc && result == DART_OK; i++) {
    dart_buffer_truncate(&reader->text, 0);
    result = dart_file_read_optional(found.gl_pathv[i], &reader->text);
    if (vendor == DART_VENDOR_NVIDIA)
      read_nvidia(reader);
    else if (vendor == DART_VENDOR_AMD)
      read_amd(reader);
    else
      read_intel(reader, found.gl_pathv[i]);
  }
  globfree(&found);
  return result;
}

dart_ret_t dart_gpu_files_read(const char *root, dart_gpu_files_t *files) {
  static const char *const patterns[DART_NUM_VENDORS] = {
      [DART_VENDOR_NVIDIA] = "/proc/driver/nvidia/gpus/*/information",
      [DART_VENDOR_AMD] = "/sys/class/kfd/kfd/topology/nodes/*/properties",
      [DART_VENDOR_INTEL] = "/sys/class/drm/renderD*/device/uevent"};
  reader_t reader = {.root = root, .files = files};
  dart_ret_t result = DART_OK;
  files->vendors = 0;
  files->count = 0;
  for (int vendor = DART_VENDOR_NVIDIA; vendor < DART_NUM_VENDORS && result == DART_OK; vendor++)
    result = read_vendor(&reader, (dart_vendor_t)vendor, patterns[vendor]);
  dart_buffer_release(&reader.text);
  return result;
}

bool dart_gpu_file_is_on(const dart_gpu_file_t *file, const dart_layout_device_t *device) {
  const int64_t ignored = file->vendor == DART_VENDOR_AMD ? FUNCTION_BITS : 0;
  return file->vendor == device->vendor &&
         file->identity.address == (device->identity.address & ~ignored);
}

bool dart_gpu_files_have(const dart_gpu_files_t *files, const dart_layout_device_t *device) {
  DART_EACH(const dart_gpu_file_t, it, files->at, files->count)
    if (dart_gpu_file_is_on(it, device) &&
        (it->vendor != DART_VENDOR_AMD || it->part == DART_MAX(device->part, 0)))
      return true;
  return false;
}

void dart_gpu_files_unite(dart_gpu_files_t *files, const dart_gpu_files_t *more) {
  files->vendors |= more->vendors;
  for (int32_t i = 0; i < more->count; i++)
    add_file(files, &more->at[i]);
}

void dart_gpu_files_pack(const dart_gpu_files_t *files, dart_buffer_t *out) {
  dart_pack_int(out, files->vendors);
  dart_pack_int(out, files->count);
  DART_EACH(const dart_gpu_file_t, it, files->at, files->count) {
    dart_pack_int(out, it->vendor);
    dart_pack_int(out, it->part);
    dart_pack_int(out, it->identity.address);
    dart_pack_text(out, it->identity.uuid);
  }
}

void dart_gpu_files_unpack(dart_unpacker_t *in, dart_gpu_files_t *files) {
  files->vendors = (unsigned)dart_unpack_within(in, 0, (1 << DART_NUM_VENDORS) - 1);
  files->count = dart_unpack_within(in, 0, DART_LIMIT_DEVICES);
  DART_EACH(dart_gpu_file_t, it, files->at, files->count) {
    *it = (dart_gpu_file_t){.vendor = (dart_vendor_t)dart_unpack_within(in, 0, DART_VENDOR_INTEL)};
    it->part = dart_unpack_within(in, 0, DART_LIMIT_DEVICES - 1);
    it->identity.address = dart_unpack_int(in);
    snprintf(it->identity.uuid, sizeof it->identity.uuid, "%s", dart_unpack_text(in));
  }
}
