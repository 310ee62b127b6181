target_sources(dart_core_internal PRIVATE
  convert.c
  describe.c
  kinds.c
  papi_clock.c
  topology.c
)
