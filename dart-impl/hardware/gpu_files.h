/* The GPUs whose device files a process can open. A vendor's runtime numbers just those. */
#ifndef DART_HARDWARE_GPU_FILES_H
#define DART_HARDWARE_GPU_FILES_H

#include "job/layout.h"

typedef struct {
  dart_vendor_t vendor;
  int32_t part; /* of an AMD card; 0 for its first partition, and for other vendors */
  dart_gpu_identity_t identity;
} dart_gpu_file_t;

/* {0} knows nothing. */
typedef struct {
  unsigned vendors; /* a bit for each whose driver lists its GPUs */
  int32_t count;
  dart_gpu_file_t at[DART_LIMIT_DEVICES];
} dart_gpu_files_t;

static inline int64_t dart_pci_address(int64_t domain, int64_t bus, int64_t slot,
                                       int64_t function) {
  return domain << 16 | bus << 8 | slot << 3 | function;
}

static inline bool dart_gpu_files_know(const dart_gpu_files_t *files, dart_vendor_t vendor) {
  return (files->vendors >> vendor & 1) != 0;
}

/* Those of this process. It opens none. `root` is put before each path: "" for the real files. */
dart_ret_t dart_gpu_files_read(const char *root, dart_gpu_files_t *files);

/* Whether the file is one of the device's card. */
bool dart_gpu_file_is_on(const dart_gpu_file_t *file, const dart_layout_device_t *device);
bool dart_gpu_files_have(const dart_gpu_files_t *files, const dart_layout_device_t *device);
void dart_gpu_files_unite(dart_gpu_files_t *files, const dart_gpu_files_t *more);

void dart_gpu_files_pack(const dart_gpu_files_t *files, dart_buffer_t *out);
void dart_gpu_files_unpack(dart_unpacker_t *in, dart_gpu_files_t *files);

#endif
