/* Which of a host's devices each of its units should use. */
#ifndef DART_JOB_DEVICES_H
#define DART_JOB_DEVICES_H

#include "job/host_class.h"

/*
 * Whether units get this device at all. Of the usable ones they get the GPUs of one vendor, the one
 * with most, and Ethernet only where there is no fabric.
 */
bool dart_device_is_dealt(const dart_layout_t *layout, const dart_layout_device_t *device);

/* The last step of dart_host_class_derive: fills in the devices of each share. */
dart_ret_t dart_host_class_deal_devices(dart_host_class_t *host_class);

#endif
