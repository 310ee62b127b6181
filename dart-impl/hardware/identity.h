/* What identifies this host, apart from its name. */
#ifndef DART_HARDWARE_IDENTITY_H
#define DART_HARDWARE_IDENTITY_H

#include "base/buffer.h"

/* A short hash that is equal on hosts that share a kernel. 0 if unknown. */
dart_ret_t dart_read_boot_id(uint32_t *boot_id);

/* The node's location on a Cray EX, and on an XC or XE. Each is "" on other systems. */
dart_ret_t dart_read_cray_names(const char *root, dart_buffer_t *xname, dart_buffer_t *cname);
bool dart_runs_on_gemini(void);

#endif
