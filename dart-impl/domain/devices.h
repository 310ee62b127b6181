/* The devices of a domain. */
#ifndef DART_DOMAIN_DEVICES_H
#define DART_DOMAIN_DEVICES_H

#include "domain/store.h"

typedef struct {
  int32_t host;
  int32_t number; /* in the `devices` of the host's layout */
} dart_device_ref_t;

/* Start it as {0}, and free `at`. */
typedef struct {
  dart_device_ref_t *at;
  int32_t count, capacity;
} dart_device_list_t;

/* Replaces the list by what dart_domain_devices returns. */
dart_ret_t dart_domain_list_devices(const dart_domain_t *domain, unsigned kinds,
                                    dart_device_list_t *list);

static inline const dart_layout_device_t *dart_job_device(const dart_job_t *job,
                                                          dart_device_ref_t ref) {
  return &dart_job_host_class(job, ref.host)->layout->devices[ref.number];
}

/* The device's `is_usable` in the public struct. */
static inline bool dart_job_may_use(const dart_job_t *job, dart_device_ref_t ref) {
  return dart_host_class_may_use(dart_job_host_class(job, ref.host), dart_job_device(job, ref));
}

#endif
