/* Which of a host's devices each of its units should use. */
#ifndef DART_JOB_DEVICES_H
#define DART_JOB_DEVICES_H

#include "job/host_class.h"

/*
 * Whether the device is assigned to units at all. It must be usable. Of GPUs, only those of the
 * vendor with the most are assigned, and Ethernet cards only if the host has no fabric card.
 */
bool dart_device_is_dealt(const dart_layout_t *layout, const dart_layout_device_t *device);

/* The last step of dart_host_class_derive: fills in the devices of each share. */
dart_ret_t dart_host_class_assign_devices(dart_host_class_t *host_class);

#endif
