target_sources(dart_core_internal PRIVATE
  discover.c
  exchange.c
  fallback.c
  network_detect.c
  peers.c
)
