#include "hardware/topology.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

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

/* hwloc builds a synthetic machine of any size, which would take it hours. */
static dart_ret_t check_synthetic_size(const char *description) {
  int64_t cpus = 1;
  int depth = 0;
  for (const char *at = description; *at;) {
    const bool starts_count = at == description || at[-1] == ':' || dart_is_space(at[-1]);
    int64_t count = 0;
    depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
    if (depth > 0 || !starts_count || !dart_scan_digits(&at, &count))
      at++;
    else if (count > DART_LIMIT_CPUS || (cpus *= count) > DART_LIMIT_CPUS)
      return DART_FAIL(DART_ERR_INVAL, "the topology '%.80s' is past the limit of %d CPUs",
                       description, DART_LIMIT_CPUS);
  }
  return DART_OK;
}

static bool is_synthetic(const char *source) {
  return access(source, F_OK) != 0 && !strchr(source, '/') && !strstr(source, ".xml") &&
         (strchr(source, ':') || dart_is_digit(*dart_skip_spaces(source)));
}

static dart_ret_t refuse_xml(const char *path, const dart_buffer_t *xml) {
  if (strstr(dart_buffer_text(xml), "<topology version=\"3"))
    return DART_FAIL(DART_ERR_INVAL,
                     "%s is in hwloc 3's format, which this hwloc cannot read: export it with "
                     "lstopo --export-xml-flags v2",
                     path);
  return DART_FAIL(DART_ERR_INVAL, "%s is not an XML topology that hwloc can read", path);
}

/* Reads the file here, since hwloc would take the real machine in place of a bad one. */
static dart_ret_t load_xml(hwloc_topology_t topology, const char *path) {
  dart_buffer_t xml = {0};
  dart_ret_t result = dart_file_read(path, &xml);
  /* hwloc's own parser, which it uses without libxml2, knows neither of these. */
  const size_t mark = strncmp(dart_buffer_text(&xml), "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
  size_t kept = 0;
  for (size_t i = mark; i < xml.size; i++)
    if (xml.data[i] != '\r' && (kept > 0 || !dart_is_space(xml.data[i])))
      xml.data[kept++] = xml.data[i];
  dart_buffer_truncate(&xml, kept);
  if (result == DART_OK &&
      (hwloc_topology_set_xmlbuffer(topology, dart_buffer_text(&xml), (int)xml.size + 1) != 0 ||
       hwloc_topology_load(topology) != 0))
    result = refuse_xml(path, &xml);
  dart_buffer_release(&xml);
  return result == DART_ERR_NOTFOUND ? DART_ERR_INVAL : result;
}

static dart_ret_t load_synthetic(hwloc_topology_t topology, const char *description) {
  DART_TRY(check_synthetic_size(description));
  if (hwloc_topology_set_synthetic(topology, description) != 0 ||
      hwloc_topology_load(topology) != 0)
    return DART_FAIL(DART_ERR_INVAL,
                     "'%.200s' is no file, nor a synthetic topology such as 'pack:2 core:8 pu:2'",
                     description);
  return DART_OK;
}

static const char *replacement(const char *name) {
  const char *value = getenv(name);
  return value && *value ? value : NULL;
}

bool dart_topology_is_replaced(void) {
  return replacement("HWLOC_SYNTHETIC") || replacement("HWLOC_XMLFILE");
}

static dart_ret_t load_from(hwloc_topology_t topology, const char *source) {
  if (source)
    return is_synthetic(source) ? load_synthetic(topology, source) : load_xml(topology, source);
  if (dart_topology_is_replaced()) {
    const char *synthetic = replacement("HWLOC_SYNTHETIC");
    const dart_ret_t result = synthetic ? load_synthetic(topology, synthetic)
                                        : load_xml(topology, replacement("HWLOC_XMLFILE"));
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
