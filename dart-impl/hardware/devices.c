/* From hwloc's PCI functions and OS devices to one entry for each GPU and network card. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "hardware/topology.h"

enum {
  PCI_NVIDIA = 0x10de,
  PCI_AMD = 0x1002,
  PCI_INTEL = 0x8086,
  PCI_CRAY = 0x17db,

  CLASS_NETWORK = 0x02, /* these three are the upper byte of a class */
  CLASS_DISPLAY = 0x03,
  CLASS_ACCELERATOR = 0x12,
  CLASS_INFINIBAND = 0x0207,
  CLASS_FABRIC = 0x0208,
  CLASS_OLD_INFINIBAND = 0x0c06,

  FIRST_RANDOM_DOMAIN = 0x200
};

/* What is known of one physical device so far. */
typedef struct {
  hwloc_obj_t object; /* its first PCI function, or an OS device that has none */
  dart_layout_device_t device;
  bool is_native_fabric, has_rdma, is_onboard;
} found_t;

typedef struct {
  hwloc_topology_t topology;
  found_t *found;
  int32_t count, capacity;
} finder_t;

static const struct hwloc_pcidev_attr_s *pci_of(hwloc_obj_t object) {
  return object->type == HWLOC_OBJ_PCI_DEVICE ? &object->attr->pcidev : NULL;
}

/* Iterates over a PCI function's OS devices. For an OS device, it yields just that device. */
static hwloc_obj_t next_os_device(hwloc_obj_t object, hwloc_obj_t previous) {
  if (!pci_of(object))
    return previous ? NULL : object;
  hwloc_obj_t next = previous ? previous->next_sibling : object->io_first_child;
  while (next && (next->type != HWLOC_OBJ_OS_DEVICE || !next->name))
    next = next->next_sibling;
  return next;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is the name of a new variable
#define EACH_OS_DEVICE(each, object)                                                               \
  for (hwloc_obj_t each = next_os_device((object), NULL); each;                                    \
       each = next_os_device((object), each))
// NOLINTEND(bugprone-macro-parentheses)

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The lowest N among the object's OS devices of the name PREFIX N, or -1. */
static int32_t number_in(hwloc_obj_t object, const char *prefix) {
  int64_t lowest = DART_LIMIT_DEVICE_INDEX + 1;
  EACH_OS_DEVICE(each, object) {
    const char *digits = starts_with(each->name, prefix) ? each->name + strlen(prefix) : "";
    int64_t number = 0;
    if (dart_scan_digits(&digits, &number))
      lowest = DART_MIN(lowest, number);
  }
  return lowest <= DART_LIMIT_DEVICE_INDEX ? (int32_t)lowest : -1;
}

static void format_address(const struct hwloc_pcidev_attr_s *pci,
                           char address[DART_DEVICE_PCI_MAX_SIZE]) {
  snprintf(address, DART_DEVICE_PCI_MAX_SIZE, "%04x:%02x:%02x.%x", (unsigned)pci->domain, pci->bus,
           pci->dev & 0x1fU, pci->func & 7U);
}

/*
 * Hyper-V gives each device that it passes through bus 0 in a PCI domain that is random for each
 * machine. With those addresses, no two nodes of such a cloud would share a layout.
 */
static bool has_random_address(const struct hwloc_pcidev_attr_s *pci) {
  return pci->domain >= FIRST_RANDOM_DOMAIN && pci->bus == 0;
}

/* ---- GPUs ---- */

static bool owns_gpu_memory(hwloc_topology_t topology, const struct hwloc_pcidev_attr_s *pci) {
  char address[DART_DEVICE_PCI_MAX_SIZE];
  format_address(pci, address);
  for (hwloc_obj_t node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, NULL); node;
       node = node->next_cousin) {
    const char *owner = hwloc_obj_get_info_by_name(node, "PCIBusID");
    if (owner && node->subtype && starts_with(node->subtype, "GPU") && strcmp(owner, address) == 0)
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

static bool is_gpu(hwloc_topology_t topology, hwloc_obj_t object, dart_vendor_t *vendor) {
  const struct hwloc_pcidev_attr_s *pci = pci_of(object);
  if (number_in(object, "cuda") >= 0 || number_in(object, "nvml") >= 0 ||
      (pci && owns_gpu_memory(topology, pci)))
    *vendor = DART_VENDOR_NVIDIA;
  else if (number_in(object, "rsmi") >= 0)
    *vendor = DART_VENDOR_AMD;
  else if (number_in(object, "ze") >= 0)
    *vendor = DART_VENDOR_INTEL;
  else
    *vendor = pci ? vendor_by_ids(pci) : DART_VENDOR_OTHER;
  if (*vendor != DART_VENDOR_OTHER)
    return true;
  EACH_OS_DEVICE(each, object) {
    const char *type = hwloc_obj_get_info_by_name(each, "OpenCLDeviceType");
    if (pci && type && strcmp(type, "GPU") == 0)
      return true;
  }
  return false;
}

/*
 * The management libraries number all GPUs that the job may open, whatever the environment says.
 * The N of cudaN is of no use: it follows this process's CUDA_VISIBLE_DEVICES and
 * CUDA_DEVICE_ORDER. Without a library, GPUs are numbered by PCI address, as it would do.
 */
static void number_gpus(finder_t *finder, dart_vendor_t vendor, const char *library) {
  bool has_library = false;
  for (int32_t i = 0; i < finder->count; i++)
    has_library |= number_in(finder->found[i].object, library) >= 0;
  for (int32_t i = 0, next = 0; i < finder->count; i++) {
    dart_layout_device_t *device = &finder->found[i].device;
    if (device->vendor != vendor)
      continue;
    device->index = has_library ? number_in(finder->found[i].object, library) : next++;
    device->is_usable = device->index >= 0;
  }
}

/* ---- Network cards ---- */

static bool is_os_device(hwloc_obj_t object, hwloc_obj_osdev_type_t type) {
  return object->type == HWLOC_OBJ_OS_DEVICE && object->attr->osdev.type == type;
}

static bool is_network_card(hwloc_obj_t object) {
  const struct hwloc_pcidev_attr_s *pci = pci_of(object);
  if (pci)
    return pci->class_id >> 8 == CLASS_NETWORK || pci->class_id == CLASS_OLD_INFINIBAND;
  /* An interface with a port belongs to an OpenFabrics device, which is listed instead. */
  return is_os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS) ||
         (is_os_device(object, HWLOC_OBJ_OSDEV_NETWORK) &&
          !hwloc_obj_get_info_by_name(object, "Port"));
}

/* Names that systemd or a vendor makes of a MAC address, a GUID or a random PCI domain. */
static bool is_host_specific(hwloc_obj_t object, const char *name) {
  const bool is_random = pci_of(object) && has_random_address(pci_of(object));
  return starts_with(name, "enx") || starts_with(name, "wlx") || starts_with(name, "ibx") ||
         starts_with(name, "rocex") || (is_random && strchr(name, 'P'));
}

static void add_port_name(found_t *card, hwloc_obj_t function, const char *port) {
  char *name = card->device.name;
  const size_t length = strlen(name);
  if (!is_host_specific(function, port) && length + 1 + strlen(port) < sizeof card->device.name)
    snprintf(name + length, sizeof card->device.name - length, "%s%s", length > 0 ? "," : "", port);
}

/* A port goes by the name that MPI and UCX know: its OpenFabrics one, if it has one. */
static void add_ports(found_t *card, hwloc_obj_t function) {
  const struct hwloc_pcidev_attr_s *pci = pci_of(function);
  card->is_native_fabric |=
      pci && (pci->class_id == CLASS_INFINIBAND || pci->class_id == CLASS_FABRIC ||
              pci->class_id == CLASS_OLD_INFINIBAND || pci->vendor_id == PCI_CRAY);
  bool has_rdma = false;
  EACH_OS_DEVICE(each, function) {
    const char *address = hwloc_obj_get_info_by_name(each, "Address");
    card->is_native_fabric |= address && strlen(address) == 20 * 3 - 1; /* as IP over IB has */
    card->is_onboard |= starts_with(each->name, "eno");
    card->device.is_usable = true;
    has_rdma |= is_os_device(each, HWLOC_OBJ_OSDEV_OPENFABRICS);
  }
  card->has_rdma |= has_rdma;
  EACH_OS_DEVICE(each, function)
  if (is_os_device(each, has_rdma ? HWLOC_OBJ_OSDEV_OPENFABRICS : HWLOC_OBJ_OSDEV_NETWORK))
    add_port_name(card, function, each->name);
}

/* Ethernet with RDMA is the fabric only of a host that has no other, and never if it is onboard. */
static void classify_cards(finder_t *finder) {
  bool has_native = false;
  bool has_driver = false;
  for (int32_t i = 0; i < finder->count; i++) {
    const found_t *card = &finder->found[i];
    has_native |= card->is_native_fabric && card->device.is_usable;
    has_driver |= card->device.kind != DART_DEVICE_GPU && card->device.is_usable;
  }
  for (int32_t i = 0; i < finder->count; i++) {
    found_t *card = &finder->found[i];
    if (card->is_native_fabric || (card->has_rdma && !has_native && !card->is_onboard))
      card->device.kind = DART_DEVICE_FABRIC;
    /* A topology with no interface at all does not show which cards have drivers. */
    card->device.is_usable |= card->device.kind != DART_DEVICE_GPU && !has_driver;
  }
}

/* ---- Both ---- */

static bool share_a_slot(hwloc_obj_t left, hwloc_obj_t right) {
  const struct hwloc_pcidev_attr_s *a = pci_of(left);
  const struct hwloc_pcidev_attr_s *b = pci_of(right);
  return a && b && a->domain == b->domain && a->bus == b->bus && a->dev == b->dev &&
         a->vendor_id == b->vendor_id;
}

static bool share_a_mac(hwloc_obj_t card, hwloc_obj_t interface) {
  const char *mac = pci_of(interface) ? NULL : hwloc_obj_get_info_by_name(interface, "Address");
  EACH_OS_DEVICE(each, card) {
    const char *other = hwloc_obj_get_info_by_name(each, "Address");
    if (mac && other && strcmp(mac, other) == 0)
      return true;
  }
  return false;
}

/* The known card of which this is another port or the paravirtual interface, or NULL. */
static found_t *find_card(finder_t *finder, hwloc_obj_t object) {
  for (int32_t i = finder->count - 1; i >= 0; i--) {
    found_t *card = &finder->found[i];
    if (card->device.kind != DART_DEVICE_GPU &&
        (share_a_slot(card->object, object) || share_a_mac(card->object, object)))
      return card;
  }
  return NULL;
}

/* Without PCI, nothing tells which cudaN is which nvmlN, so only one library's are taken. */
static bool repeats_a_gpu(const finder_t *finder, hwloc_obj_t object, dart_vendor_t vendor) {
  for (int32_t i = 0; i < finder->count && !pci_of(object); i++) {
    hwloc_obj_t other = finder->found[i].object;
    if (finder->found[i].device.vendor == vendor &&
        (pci_of(other) || other->name[0] != object->name[0]))
      return true;
  }
  return false;
}

static dart_ret_t examine(finder_t *finder, hwloc_obj_t object) {
  dart_vendor_t vendor = DART_VENDOR_OTHER;
  const bool computes = is_gpu(finder->topology, object, &vendor);
  if (computes ? repeats_a_gpu(finder, object, vendor) : !is_network_card(object))
    return DART_OK;
  found_t *found = computes ? NULL : find_card(finder, object);
  if (!found) {
    DART_TRY(DART_RESERVE(finder->found, finder->capacity, (int64_t)finder->count + 1));
    found = &finder->found[finder->count++];
    *found = (found_t){.object = object,
                       .device = {.kind = computes ? DART_DEVICE_GPU : DART_DEVICE_ETHERNET,
                                  .vendor = vendor,
                                  .index = -1,
                                  .is_usable = computes}};
    if (pci_of(object) && !has_random_address(pci_of(object)))
      format_address(pci_of(object), found->device.pci);
  }
  if (!computes)
    add_ports(found, object);
  return DART_OK;
}

static uint64_t address_of(hwloc_obj_t function) {
  const struct hwloc_pcidev_attr_s *pci = &function->attr->pcidev;
  return (uint64_t)pci->domain << 24 | (uint64_t)pci->bus << 16 | (uint64_t)pci->dev << 8 |
         pci->func;
}

static int compare_addresses(const void *left, const void *right) {
  return DART_COMPARE(address_of(*(const hwloc_obj_t *)left),
                      address_of(*(const hwloc_obj_t *)right));
}

static dart_ret_t examine_all(finder_t *finder) {
  const int count = hwloc_get_nbobjs_by_type(finder->topology, HWLOC_OBJ_PCI_DEVICE);
  hwloc_obj_t *functions = NULL;
  DART_TRY(DART_ALLOC(functions, count));
  for (int i = 0; i < count; i++)
    functions[i] = hwloc_get_next_pcidev(finder->topology, i > 0 ? functions[i - 1] : NULL);
  qsort(functions, (size_t)count, sizeof(hwloc_obj_t), compare_addresses);
  dart_ret_t result = DART_OK;
  for (int i = 0; i < count && result == DART_OK; i++)
    result = examine(finder, functions[i]);
  free(functions);
  for (hwloc_obj_t each = hwloc_get_next_osdev(finder->topology, NULL); each && result == DART_OK;
       each = each->next_cousin)
    if (each->name && !pci_of(each->parent) && each->parent->type != HWLOC_OBJ_OS_DEVICE)
      result = examine(finder, each);
  return result;
}

static dart_ret_t add_to_layout(hwloc_topology_t topology, found_t *found, dart_layout_t *layout) {
  hwloc_obj_t home = hwloc_get_non_io_ancestor_obj(topology, found->object);
  hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, found->object);
  dart_cpuset_t cpus = {0};
  found->device.package = -1;
  for (const dart_cpu_t *cpu = layout->cpus; cpu < layout->cpus + layout->num_cpus; cpu++) {
    if (hwloc_bitmap_isset(home->cpuset, (unsigned)cpu->os_index))
      dart_layout_core_cpus(layout, cpu->core, &cpus);
    if (package && hwloc_bitmap_isset(package->cpuset, (unsigned)cpu->os_index))
      found->device.package = layout->cores[cpu->core].package;
  }
  return dart_layout_add_device(layout, &cpus, found->device);
}

dart_ret_t dart_layout_add_devices_of(hwloc_topology_t topology, dart_layout_t *layout) {
  finder_t finder = {.topology = topology};
  dart_ret_t result = examine_all(&finder);
  number_gpus(&finder, DART_VENDOR_NVIDIA, "nvml");
  number_gpus(&finder, DART_VENDOR_AMD, "rsmi");
  number_gpus(&finder, DART_VENDOR_INTEL, "ze");
  classify_cards(&finder);
  /* Thousands of virtual functions must not stop a job, so what is past the limit is left out. */
  for (unsigned kind = DART_DEVICE_GPU; kind <= DART_DEVICE_ETHERNET; kind *= 2)
    for (int32_t i = 0; i < finder.count && result == DART_OK; i++)
      if (finder.found[i].device.kind == kind && layout->num_devices < DART_LIMIT_DEVICES)
        result = add_to_layout(topology, &finder.found[i], layout);
  free(finder.found);
  return result;
}
