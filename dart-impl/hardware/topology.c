#include "hardware/topology.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/document.h"
#include "base/environment.h"
#include "base/number.h"

dart_ret_t dart_cpuset_from_hwloc(hwloc_const_bitmap_t bitmap, dart_cpuset_t *cpus) {
  dart_cpuset_clear(cpus);
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    if (cpu >= DART_LIMIT_CPUS)
      return DART_FAIL(DART_ERR_INVAL, "the machine is past the limit of %d CPUs", DART_LIMIT_CPUS);
    dart_cpuset_add(cpus, cpu);
  }
  return DART_OK;
}

int32_t dart_hwloc_number(const char *text, int32_t highest) {
  int64_t number = 0;
  return text && dart_scan_digits(&text, &number) && number > 0 && number <= highest
             ? (int32_t)number
             : -1;
}

/*
 * Reads the file here, since hwloc would take the real machine in place of a bad one. Its own
 * parser, which it uses without libxml2, also rejects most text before the root element.
 */
static dart_ret_t load_xml(hwloc_topology_t topology, const char *path) {
  dart_document_t document;
  dart_ret_t result = dart_document_load(&document, path);
  const char *root = strstr(dart_buffer_text(&document.text), "<topology");
  const char *xml = root ? root : dart_buffer_text(&document.text);
  if (result == DART_OK)
    result = dart_check_xml_limits(path, xml);
  if (result == DART_OK &&
      (hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1) != 0 ||
       hwloc_topology_load(topology) != 0))
    result = DART_FAIL(DART_ERR_INVAL,
                       "%s is not an XML topology that hwloc can read; from hwloc 3, export it "
                       "with lstopo --export-xml-flags v2",
                       path);
  dart_document_release(&document);
  return result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result;
}

static dart_ret_t load_synthetic(hwloc_topology_t topology, const char *description) {
  DART_TRY(dart_check_synthetic_limits(description));
  if (hwloc_topology_set_synthetic(topology, description) != 0 ||
      hwloc_topology_load(topology) != 0)
    return DART_FAIL(DART_ERR_INVAL,
                     "'%.200s' is no file, nor a synthetic topology such as 'pack:2 core:8 pu:2'",
                     description);
  return DART_OK;
}

bool dart_topology_is_replaced(void) {
  return dart_getenv("HWLOC_SYNTHETIC") || dart_getenv("HWLOC_XMLFILE");
}

static dart_ret_t load_from(hwloc_topology_t topology, const char *source) {
  if (source)
    return access(source, F_OK) == 0 ? load_xml(topology, source)
                                     : load_synthetic(topology, source);
  if (dart_topology_is_replaced()) {
    const char *synthetic = dart_getenv("HWLOC_SYNTHETIC");
    const dart_ret_t result = synthetic ? load_synthetic(topology, synthetic)
                                        : load_xml(topology, dart_getenv("HWLOC_XMLFILE"));
    return result == DART_OK
               ? result
               : DART_FAIL_WITHIN(result, "%s", synthetic ? "HWLOC_SYNTHETIC" : "HWLOC_XMLFILE");
  }
  if (hwloc_topology_load(topology) != 0)
    return DART_FAIL(DART_ERR_OTHER, "hwloc cannot describe this machine: %s", strerror(errno));
  return DART_OK;
}

dart_ret_t dart_topology_load(const char *source, hwloc_topology_t *topology) {
  if (hwloc_topology_init(topology) != 0)
    return DART_FAIL_NOMEM();
  /* hwloc's x86 backend would move the calling thread over every CPU, other jobs' too. */
  unsigned long flags = HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED;
#if HWLOC_API_VERSION >= 0x00020500
  flags |= HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
#endif
  hwloc_topology_set_flags(*topology, flags);
  hwloc_topology_set_io_types_filter(*topology, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
  const dart_ret_t result = load_from(*topology, source);
  if (result != DART_OK) {
    hwloc_topology_destroy(*topology);
    *topology = NULL;
  }
  return result;
}
