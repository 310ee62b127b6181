/* The stated limits. Each refusal names its limit, and doc/limits.md lists them all. */
#ifndef DART_BASE_LIMITS_H
#define DART_BASE_LIMITS_H

enum {
  DART_LIMIT_FILE_BYTES = 64 << 20,
  DART_LIMIT_LINE_BYTES = 1 << 20, /* in line-based files */
  DART_LIMIT_JSON_DEPTH = 32,
  DART_LIMIT_JSON_VALUES = 4 << 20,
  DART_LIMIT_YAML_ANCHORS = 1 << 14,
  DART_LIMIT_INCLUDE_DEPTH = 16,
  DART_LIMIT_INCLUDES = 1 << 12,
  DART_LIMIT_XML_DEPTH = 128,
  DART_LIMIT_HOSTS = 1 << 20,
  DART_LIMIT_HOST_ENTRIES = 1 << 22, /* mentions of hosts in one host file */
  DART_LIMIT_HOST_NAME_BYTES = 255,
  DART_LIMIT_ALL_NAME_BYTES = 64 << 20, /* of all hosts, after expanding lists */
  DART_LIMIT_UNITS = 1 << 24,
  DART_LIMIT_HOST_UNITS = 1 << 16,
  DART_LIMIT_CPUS = 1 << 14,        /* CPU numbers are below it; Linux stops at 8,192 */
  DART_LIMIT_LISTED_CPUS = 1 << 16, /* in one CPU list, with repeats */
  DART_LIMIT_MEMORIES = 1 << 12,    /* NUMA nodes in a host; Linux stops at 1,024 */
  DART_LIMIT_MEMORY_MIB = 1 << 30,  /* in one NUMA node */
  DART_LIMIT_CARDS = 64,
  DART_LIMIT_DEVICES = 256, /* GPUs and network cards in a host */
  DART_LIMIT_DEVICE_INDEX = DART_LIMIT_CPUS - 1,
  DART_LIMIT_LAYOUTS = 1 << 16,       /* in a job; also the limit on host classes */
  DART_LIMIT_DISTINCT_CPUS = 1 << 23, /* in the layouts and masks that differ, summed */
  DART_LIMIT_MHZ = 1000000,
  DART_LIMIT_MEASURE_SECONDS = 3600,
  DART_LIMIT_SWITCHES = 1 << 20,
  DART_LIMIT_CABLES = 1 << 23, /* between switches; separately, to hosts */
  DART_LIMIT_SWITCH_LEVELS = 32,
  DART_LIMIT_NETWORK_DIMS = 8,
  DART_LIMIT_MESH_POSITIONS = 1 << 24,
  DART_LIMIT_MESH_DIMS = 64,
  DART_LIMIT_MESH_WEIGHT = 1000000,
  DART_LIMIT_DRAWN_POSITIONS = 1 << 20, /* of a mesh, in a picture */
  DART_LIMIT_GRAPH_BYTES = 512 << 20,   /* in a file of traffic */
  DART_LIMIT_FLOWS = 1 << 26,           /* from one rank to another, in traffic */
};

#endif
