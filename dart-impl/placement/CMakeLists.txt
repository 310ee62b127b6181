target_sources(dart_core_internal PRIVATE
  hostfile.c
  quirks.c
  scheduler.c
)
