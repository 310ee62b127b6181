/* What is known of a host's devices while hwloc's tree is read. Private to this folder. */
#ifndef DART_HARDWARE_FOUND_DEVICES_H
#define DART_HARDWARE_FOUND_DEVICES_H

#include "hardware/topology.h"

typedef struct {
  hwloc_obj_t object; /* its first PCI function, or an OS device that has none */
  dart_layout_device_t device;
  int32_t number, subnumber; /* of a GPU, in its vendor's library; -1 for none */
  bool is_native_fabric, has_rdma, is_onboard;
} dart_found_t;

/* Start it as {0}, and free `at`. */
typedef struct {
  dart_found_t *at;
  int32_t count, capacity;
} dart_found_list_t;

static inline const struct hwloc_pcidev_attr_s *dart_pci_of(hwloc_obj_t object) {
  return object->type == HWLOC_OBJ_PCI_DEVICE ? &object->attr->pcidev : NULL;
}

/* Iterates over a PCI function's OS devices. For an OS device, it yields just that device. */
static inline hwloc_obj_t dart_next_os_device(hwloc_obj_t object, hwloc_obj_t previous) {
  if (!dart_pci_of(object))
    return previous ? NULL : object;
  hwloc_obj_t next = previous ? previous->next_sibling : object->io_first_child;
  while (next && (next->type != HWLOC_OBJ_OS_DEVICE || !next->name))
    next = next->next_sibling;
  return next;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name of a new variable
#define DART_OS_DEVICES_EACH(each, object)                                                         \
  for (hwloc_obj_t each = dart_next_os_device((object), NULL); each;                               \
       each = dart_next_os_device((object), each))
// NOLINTEND(bugprone-macro-parentheses)

bool dart_is_gpu(hwloc_topology_t topology, hwloc_obj_t object, dart_vendor_t *vendor);

/* Appends what programs see of the GPU cards: each partition, tile or instance, with its index. */
dart_ret_t dart_list_gpus(const dart_found_list_t *cards, const dart_topology_view_t *view,
                          dart_found_list_t *gpus);

#endif
