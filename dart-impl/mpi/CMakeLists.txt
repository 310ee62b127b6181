target_sources(dart_mpi_internal PRIVATE
  collective.c
  discover.c
  group.c
  init.c
  query.c
  team.c
  team_split.c
  team_table.c
)
