/*
 * The GPUs and network cards of a domain, and those that each unit should use. All calls are local
 * and thread-safe. Only dart_unit_devices needs dart_init; the others are in both libraries.
 */
#ifndef DART_IF_DEVICE_H
#define DART_IF_DEVICE_H

#include <dash/dart/if/dart_job.h>

DART_BEGIN_DECLS

/** Each is a bit, so that a call can ask for several. */
typedef enum {
  DART_DEVICE_GPU = 1,      /**< A compute GPU. Display-only adapters do not count. */
  DART_DEVICE_FABRIC = 2,   /**< InfiniBand, Omni-Path, Slingshot and their like. */
  DART_DEVICE_ETHERNET = 4, /**< Any other network card. */
  DART_DEVICE_NETWORK = DART_DEVICE_FABRIC | DART_DEVICE_ETHERNET,
  DART_DEVICE_ANY = DART_DEVICE_GPU | DART_DEVICE_NETWORK
} dart_device_kind_t;

/** A GPU's vendor, and the variable whose numbering its index follows. */
typedef enum {
  DART_VENDOR_OTHER = 0,
  DART_VENDOR_NVIDIA = 1, /**< CUDA_VISIBLE_DEVICES, with CUDA_DEVICE_ORDER=PCI_BUS_ID. */
  DART_VENDOR_AMD = 2,    /**< ROCR_VISIBLE_DEVICES. */
  DART_VENDOR_INTEL = 3   /**< ZE_AFFINITY_MASK. */
} dart_vendor_t;

#define DART_DEVICE_PCI_MAX_SIZE 20
#define DART_DEVICE_NAME_MAX_SIZE 64

/** One physical device, however many ports and OS devices it has. Unknown is -1 or "". */
typedef struct {
  dart_device_kind_t kind;
  dart_vendor_t vendor; /**< Of a GPU. */
  int index;            /**< Of a GPU, among its vendor's. */
  int node_id;          /**< Of the node that has it. */
  int numa_id;          /**< As in dart_hwinfo_t, if it is local to just one NUMA domain. */
  bool is_usable;       /**< False without a driver, or if hidden from the job: unassigned. */
  char pci_address[DART_DEVICE_PCI_MAX_SIZE]; /**< Such as "0000:c1:00.0". */
  char name[DART_DEVICE_NAME_MAX_SIZE];       /**< A card's ports, such as "mlx5_0,mlx5_1". */
} dart_device_t;

/**
 * Counts a domain's devices of the given kinds, and writes the first `capacity` of them to the
 * caller's array, which may be NULL if that is 0. They are sorted by node, kind, and index or
 * address. A node has all of its devices, a domain within it those that are local to its CPUs, and
 * a leaf those of its unit.
 */
DART_API dart_ret_t dart_domain_devices(const dart_domain_locality_t *domain, unsigned kinds,
                                        int capacity, dart_device_t *devices_out, int *count_out);

/**
 * The same for the devices that a unit should use: its nearest GPUs and its nearest network cards,
 * distributed evenly among the job's units that are equally near. It gets Ethernet only on a node
 * that has no fabric.
 */
DART_API dart_ret_t dart_unit_devices(dart_team_t team, dart_team_unit_t unit, unsigned kinds,
                                      int capacity, dart_device_t *devices_out, int *count_out);

/** The same for a unit of a job description. */
DART_API dart_ret_t dart_job_unit_devices(const dart_job_t *job, dart_global_unit_t unit,
                                          unsigned kinds, int capacity, dart_device_t *devices_out,
                                          int *count_out);

DART_END_DECLS

#endif
