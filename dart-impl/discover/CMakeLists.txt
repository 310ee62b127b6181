target_sources(dart_core_internal PRIVATE
  exchange.c
)
