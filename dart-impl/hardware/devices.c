/* From hwloc's PCI functions and OS devices to one entry for each GPU and network card. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "hardware/found_devices.h"

enum {
  PCI_CRAY = 0x17db,
  PCI_AMAZON = 0x1d0f,

  CLASS_NETWORK = 0x02, /* the upper byte of a class */
  CLASS_INFINIBAND = 0x0207,
  CLASS_FABRIC = 0x0208,
  CLASS_OLD_INFINIBAND = 0x0c06,

  FIRST_RANDOM_DOMAIN = 0x200
};

typedef struct {
  hwloc_topology_t topology;
  dart_found_list_t found; /* one for each card */
} finder_t;

static bool starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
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

/* ---- Network cards ---- */

/* From hwloc 3 on a device has several types, and an OpenFabrics one is a network device too. */
static bool is_os_device(hwloc_obj_t object, unsigned type) {
  if (object->type != HWLOC_OBJ_OS_DEVICE)
    return false;
#if HWLOC_API_VERSION >= 0x00030000
  return (object->attr->osdev.types & type) != 0;
#else
  return object->attr->osdev.type == type;
#endif
}

static bool is_network_card(hwloc_obj_t object) {
  const struct hwloc_pcidev_attr_s *pci = dart_pci_of(object);
  if (pci)
    return pci->class_id >> 8 == CLASS_NETWORK || pci->class_id == CLASS_OLD_INFINIBAND;
  /* An interface with a port belongs to an OpenFabrics device, which is listed instead. */
  return is_os_device(object, HWLOC_OBJ_OSDEV_OPENFABRICS) ||
         (is_os_device(object, HWLOC_OBJ_OSDEV_NETWORK) &&
          !hwloc_obj_get_info_by_name(object, "Port"));
}

/* Names that systemd or a vendor makes of a MAC address, a GUID or a random PCI domain. */
static bool is_host_specific(hwloc_obj_t object, const char *name) {
  const bool is_random = dart_pci_of(object) && has_random_address(dart_pci_of(object));
  return starts_with(name, "enx") || starts_with(name, "wlx") || starts_with(name, "ibx") ||
         starts_with(name, "rocex") || (is_random && strchr(name, 'P'));
}

static void add_port_name(dart_found_t *card, hwloc_obj_t function, const char *port) {
  char *name = card->device.name;
  const size_t length = strlen(name);
  if (!is_host_specific(function, port) && length + 1 + strlen(port) < sizeof card->device.name)
    snprintf(name + length, sizeof card->device.name - length, "%s%s", length > 0 ? "," : "", port);
}

/* A port goes by the name that MPI and UCX know: its OpenFabrics one, if it has one. */
static void add_ports(dart_found_t *card, hwloc_obj_t function) {
  const struct hwloc_pcidev_attr_s *pci = dart_pci_of(function);
  card->is_native_fabric |=
      pci && (pci->class_id == CLASS_INFINIBAND || pci->class_id == CLASS_FABRIC ||
              pci->class_id == CLASS_OLD_INFINIBAND || pci->vendor_id == PCI_CRAY);
  bool has_rdma = false;
  DART_OS_DEVICES_EACH(each, function) {
    const char *address = hwloc_obj_get_info_by_name(each, "Address");
    card->is_native_fabric |= address && strlen(address) == 20 * 3 - 1; /* as IP over IB has */
    card->is_onboard |= starts_with(each->name, "eno");
    card->device.is_usable = true;
    has_rdma |= is_os_device(each, HWLOC_OBJ_OSDEV_OPENFABRICS);
  }
  card->has_rdma |= has_rdma;
  DART_OS_DEVICES_EACH(each, function)
    if (is_os_device(each, has_rdma ? HWLOC_OBJ_OSDEV_OPENFABRICS : HWLOC_OBJ_OSDEV_NETWORK))
      add_port_name(card, function, each->name);
}

static bool is_below(hwloc_obj_t object, hwloc_obj_t bridge) {
  while (object && object != bridge)
    object = object->parent;
  return object != NULL;
}

static bool is_pcie_switch(hwloc_obj_t object) {
  return object->type == HWLOC_OBJ_BRIDGE &&
         object->attr->bridge.upstream_type == HWLOC_OBJ_BRIDGE_PCI;
}

static bool shares_switch_with_gpu(const dart_found_list_t *gpus, const dart_found_t *card) {
  for (hwloc_obj_t above = card->object->parent; is_pcie_switch(above); above = above->parent)
    for (int32_t i = 0; i < gpus->count; i++)
      if (is_below(gpus->at[i].object, above))
        return true;
  return false;
}

/* A topology with no interface at all does not show which cards have drivers. */
static void find_usable_cards(dart_found_list_t *cards) {
  bool has_driver = false;
  DART_EACH(const dart_found_t, card, cards->at, cards->count)
    has_driver |= card->device.kind != DART_DEVICE_GPU && card->device.is_usable;
  DART_EACH(dart_found_t, card, cards->at, cards->count)
    card->device.is_usable |= !has_driver;
}

/*
 * Ethernet with RDMA is the fabric of a host that has no other, but never if it is onboard. It also
 * is where it is Amazon's EFA, or where more of it sits beside the GPUs. InfiniBand then only
 * serves storage, or manages NVLink.
 */
static void classify_cards(dart_found_list_t *cards, const dart_found_list_t *gpus) {
  bool has_native = false;
  bool has_efa = false;
  int32_t beside_gpus[2] = {0}; /* by is_native_fabric */
  DART_EACH(const dart_found_t, card, cards->at, cards->count) {
    const struct hwloc_pcidev_attr_s *pci = dart_pci_of(card->object);
    if (!card->device.is_usable || !(card->is_native_fabric || card->has_rdma))
      continue;
    has_native |= card->is_native_fabric;
    has_efa |= pci && pci->vendor_id == PCI_AMAZON;
    beside_gpus[card->is_native_fabric] += shares_switch_with_gpu(gpus, card);
  }
  const bool outranks_native = has_efa || beside_gpus[false] > DART_MAX(beside_gpus[true], 1);
  DART_EACH(dart_found_t, card, cards->at, cards->count)
    if (card->is_native_fabric
            ? !outranks_native
            : card->has_rdma && !card->is_onboard && (outranks_native || !has_native))
      card->device.kind = DART_DEVICE_FABRIC;
}

/* ---- Both ---- */

static bool share_a_slot(hwloc_obj_t left, hwloc_obj_t right) {
  const struct hwloc_pcidev_attr_s *a = dart_pci_of(left);
  const struct hwloc_pcidev_attr_s *b = dart_pci_of(right);
  return a && b && a->domain == b->domain && a->bus == b->bus && a->dev == b->dev &&
         a->vendor_id == b->vendor_id;
}

static bool share_a_mac(hwloc_obj_t card, hwloc_obj_t interface) {
  const char *mac =
      dart_pci_of(interface) ? NULL : hwloc_obj_get_info_by_name(interface, "Address");
  DART_OS_DEVICES_EACH(each, card) {
    const char *other = hwloc_obj_get_info_by_name(each, "Address");
    if (mac && other && strcmp(mac, other) == 0)
      return true;
  }
  return false;
}

/* The known card of which this is another port or the paravirtual interface, or NULL. */
static dart_found_t *find_card(finder_t *finder, hwloc_obj_t object) {
  for (int32_t i = finder->found.count - 1; i >= 0; i--) {
    dart_found_t *card = &finder->found.at[i];
    if (card->device.kind != DART_DEVICE_GPU &&
        (share_a_slot(card->object, object) || share_a_mac(card->object, object)))
      return card;
  }
  return NULL;
}

/* Without PCI, nothing tells which cudaN is which nvmlN, so only one library's are taken. */
static bool repeats_a_gpu(const finder_t *finder, hwloc_obj_t object, dart_vendor_t vendor) {
  /* Older releases of hwloc find no PCI device for the later partitions of an AMD card. */
  if (vendor == DART_VENDOR_AMD)
    return false;
  for (int32_t i = 0; i < finder->found.count && !dart_pci_of(object); i++) {
    hwloc_obj_t other = finder->found.at[i].object;
    if (finder->found.at[i].device.vendor == vendor &&
        (dart_pci_of(other) || other->name[0] != object->name[0]))
      return true;
  }
  return false;
}

static int64_t address_of(hwloc_obj_t function) {
  const struct hwloc_pcidev_attr_s *pci = &function->attr->pcidev;
  return dart_pci_address(pci->domain, pci->bus, pci->dev, pci->func);
}

static dart_ret_t examine(finder_t *finder, hwloc_obj_t object) {
  dart_vendor_t vendor = DART_VENDOR_OTHER;
  const bool computes = dart_is_gpu(finder->topology, object, &vendor);
  if (computes ? repeats_a_gpu(finder, object, vendor) : !is_network_card(object))
    return DART_OK;
  dart_found_t *found = computes ? NULL : find_card(finder, object);
  if (!found) {
    DART_TRY(
        DART_RESERVE(finder->found.at, finder->found.capacity, (int64_t)finder->found.count + 1));
    found = &finder->found.at[finder->found.count++];
    *found = (dart_found_t){.object = object,
                            .device = {.kind = computes ? DART_DEVICE_GPU : DART_DEVICE_ETHERNET,
                                       .vendor = vendor,
                                       .index = -1,
                                       .part = -1,
                                       .is_usable = computes}};
    if (dart_pci_of(object))
      found->device.identity =
          (dart_gpu_identity_t){address_of(object), dart_pci_of(object)->device_id, ""};
    if (dart_pci_of(object) && !has_random_address(dart_pci_of(object)))
      format_address(dart_pci_of(object), found->device.pci);
  }
  if (!computes)
    add_ports(found, object);
  return DART_OK;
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
    if (each->name && !dart_pci_of(each->parent) && each->parent->type != HWLOC_OBJ_OS_DEVICE)
      result = examine(finder, each);
  return result;
}

static dart_ret_t add_to_layout(hwloc_topology_t topology, dart_found_t *found,
                                dart_layout_t *layout) {
  hwloc_obj_t home = hwloc_get_non_io_ancestor_obj(topology, found->object);
  hwloc_obj_t package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, found->object);
  dart_cpuset_t cpus = {0};
  found->device.package = -1;
  DART_EACH(const dart_cpu_t, cpu, layout->cpus, layout->num_cpus) {
    if (hwloc_bitmap_isset(home->cpuset, (unsigned)cpu->os_index))
      dart_layout_core_cpus(layout, cpu->core, &cpus);
    if (package && hwloc_bitmap_isset(package->cpuset, (unsigned)cpu->os_index))
      found->device.package = layout->cores[cpu->core].package;
  }
  return dart_layout_add_device(layout, &cpus, found->device);
}

/* How many devices are below the bridge, or 0 unless both a GPU and a network card are. */
static int32_t count_mixed(const dart_found_list_t *all, hwloc_obj_t bridge) {
  int32_t counts[2] = {0};
  DART_EACH(const dart_found_t, it, all->at, all->count)
    counts[it->device.kind == DART_DEVICE_GPU] += is_below(it->object, bridge);
  return counts[0] > 0 && counts[1] > 0 ? counts[0] + counts[1] : 0;
}

/* Notes the bridges that bring a GPU closer to some cards than to others. Returns the next number.
 */
static int32_t number_bridges(dart_found_list_t *all, hwloc_obj_t bridge, int32_t outer,
                              int32_t next) {
  const int32_t count = count_mixed(all, bridge);
  for (dart_found_t *it = all->at; count > 0 && count < outer && it < all->at + all->count; it++)
    if (is_below(it->object, bridge) && it->device.num_bridges < DART_MOST_BRIDGES)
      it->device.bridges[it->device.num_bridges++] = next;
  next += count > 0 && count < outer;
  for (hwloc_obj_t inner = bridge->io_first_child; inner && count > 0; inner = inner->next_sibling)
    next = number_bridges(all, inner, count, next);
  return next;
}

static dart_ret_t find_all(finder_t *finder, const dart_topology_view_t *view,
                           dart_found_list_t *all) {
  dart_found_list_t *cards = &finder->found;
  DART_TRY(examine_all(finder));
  DART_TRY(dart_list_gpus(cards, view, all));
  find_usable_cards(cards);
  classify_cards(cards, all);
  /* Thousands of virtual functions must not stop a job, so what is past the limit is left out. */
  for (unsigned kind = DART_DEVICE_FABRIC; kind <= DART_DEVICE_ETHERNET; kind *= 2)
    for (int32_t i = 0; i < cards->count && all->count < DART_LIMIT_DEVICES; i++)
      if (cards->at[i].device.kind == kind) {
        DART_TRY(DART_RESERVE(all->at, all->capacity, all->count + 1));
        all->at[all->count++] = cards->at[i];
      }
  int32_t next = 0;
  for (hwloc_obj_t each = hwloc_get_next_bridge(finder->topology, NULL); each;
       each = each->next_cousin)
    if (each->parent->type != HWLOC_OBJ_BRIDGE)
      next = number_bridges(all, each, all->count, next);
  return DART_OK;
}

dart_ret_t dart_layout_add_devices_of(hwloc_topology_t topology, const dart_topology_view_t *view,
                                      dart_layout_t *layout) {
  finder_t finder = {.topology = topology};
  dart_found_list_t all = {0};
  dart_ret_t result = find_all(&finder, view, &all);
  for (int32_t i = 0; i < all.count && result == DART_OK; i++)
    result = add_to_layout(topology, &all.at[i], layout);
  free(finder.found.at);
  free(all.at);
  return result;
}
