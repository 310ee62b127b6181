target_sources(dart_core_internal PRIVATE
  bind.c
  blocks.c
  cpus.c
  divide.c
  fair.c
  machine.c
  near_gpus.c
  place.c
  threads.c
)
