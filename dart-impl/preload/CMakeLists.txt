# Always a shared library, and one that needs no other library of ours.
add_library(dart-nodemap-preload SHARED cartesian.c collectives.c fortran.c preload.c start.c)
target_link_libraries(dart-nodemap-preload PRIVATE dart_mpi_internal ${CMAKE_DL_LIBS})
target_link_options(dart-nodemap-preload PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
dart_strict_warnings(dart-nodemap-preload)
set_target_properties(dart-nodemap-preload PROPERTIES
  OUTPUT_NAME dart-nodemap EXPORT_NAME nodemap
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  C_VISIBILITY_PRESET hidden LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(DartLocality::nodemap ALIAS dart-nodemap-preload)
