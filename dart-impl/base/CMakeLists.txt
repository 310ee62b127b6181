target_sources(dart_core_internal PRIVATE
  arena.c
  array.c
  buffer.c
  cpuset.c
  document.c
  error.c
  file.c
  host_file.c
  hostlist.c
  intern.c
  json.c
  log.c
  pack.c
  ranges.c
  text.c
  version.c
)
