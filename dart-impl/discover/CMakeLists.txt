target_sources(dart_core_internal PRIVATE
  by_leaders.c
  by_slices.c
  choices.c
  discover.c
  exchange.c
  fallback.c
  neighbours.c
  network_detect.c
  peers.c
  survey.c
)
