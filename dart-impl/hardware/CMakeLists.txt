target_sources(dart_core_internal PRIVATE
  affinity.c
  benchmark.c
  cgroup.c
  convert.c
  describe.c
  devices.c
  kinds.c
  pages.c
  papi_calls.c
  proc.c
  process.c
  survey.c
  topology.c
  topology_limits.c
)
