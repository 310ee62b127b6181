#include "hardware/identity.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"
#include "base/intern.h"

dart_ret_t dart_read_boot_id(uint32_t *boot_id) {
  dart_buffer_t text = {0};
  const dart_ret_t result = dart_file_read_optional("/proc/sys/kernel/random/boot_id", &text);
  *boot_id = text.size > 0 ? (uint32_t)(dart_hash(text.data, text.size) >> 38) | 1 : 0;
  dart_buffer_release(&text);
  return result;
}

dart_ret_t dart_read_cray_names(const char *root, dart_buffer_t *xname, dart_buffer_t *cname) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/etc/cray/xname", root);
  DART_TRY(dart_file_read_optional(path, xname));
  snprintf(path, sizeof path, "%s/proc/cray_xt/cname", root);
  return dart_file_read_optional(path, cname);
}

bool dart_runs_on_gemini(void) {
#if defined(__CRAYXE)
  return true;
#else
  struct utsname system;
  return uname(&system) == 0 && strstr(system.release, "cray_gem") != NULL;
#endif
}
