target_sources(dart_core_internal PRIVATE
  bind.c
  bootstrap.c
  measure.c
  memory.c
)
