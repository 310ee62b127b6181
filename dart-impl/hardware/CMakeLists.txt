target_sources(dart_core_internal PRIVATE
  cgroup.c
  convert.c
  describe.c
  kinds.c
  papi_clock.c
  process.c
  survey.c
  topology.c
)
