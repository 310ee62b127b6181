target_sources(dart_mpi_internal PRIVATE
  bind.c
  collective.c
  discover.c
  fortran_handles.c
  group.c
  init.c
  measure.c
  memory.c
  network_detect.c
  network_probe.c
  nodemap.c
  query.c
  reorder.c
  sharing.c
  team.c
  team_split.c
  team_table.c
)

add_subdirectory(preload)
