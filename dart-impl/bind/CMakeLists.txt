target_sources(dart_core_internal PRIVATE
  bind.c
  cpus.c
  cut.c
  fair.c
  machine.c
  setting.c
  threads.c
)
