target_sources(dart_mpi_internal PRIVATE
  collective.c
)
