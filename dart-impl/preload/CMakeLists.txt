# Always a shared library, and one that needs no other library of ours, nor any MPI. So it has its own
# objects of the sources that call MPI.
add_library(dart-nodemap-preload SHARED cartesian.c collectives.c fortran.c graphs.c preload.c
  start.c topology.c record/counters.c record/file.c record/handles.c record/models.c
  record/requests.c record/wrap_collectives.c record/wrap_messages.c
  ../mpi/collective.c ../mpi/library.c ../mpi/loaded.c ../mpi/network_probe.c ../mpi/reorder.c
  ../mpi/reorder_graph.c)
target_link_libraries(dart-nodemap-preload PRIVATE dart_core_internal)
target_include_directories(dart-nodemap-preload SYSTEM PRIVATE
  $<TARGET_PROPERTY:MPI::MPI_C,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(dart-nodemap-preload PRIVATE
  $<TARGET_PROPERTY:MPI::MPI_C,INTERFACE_COMPILE_DEFINITIONS>)
target_compile_options(dart-nodemap-preload PRIVATE -include mpi/unlinked.h)
# Its few thread-local variables are read for each message.
target_compile_options(dart-nodemap-preload PRIVATE -ftls-model=initial-exec)
# A compiler that is MPI's wrapper names the library by itself.
target_link_options(dart-nodemap-preload PRIVATE
  LINKER:--as-needed,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
dart_strict_warnings(dart-nodemap-preload)
set_target_properties(dart-nodemap-preload PROPERTIES
  OUTPUT_NAME dart-nodemap EXPORT_NAME nodemap
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  C_VISIBILITY_PRESET hidden LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(DartLocality::nodemap ALIAS dart-nodemap-preload)
