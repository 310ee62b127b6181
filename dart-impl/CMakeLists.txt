# The code is compiled once, into two internal archives that the programs and tests link. The
# installed libraries hold the same objects, and export only what the public headers declare.
set(public_headers ${PROJECT_SOURCE_DIR}/dart-if/include)
set(core_dependencies PkgConfig::DART_HWLOC PkgConfig::DART_JANSSON Threads::Threads m)
if(DART_WITH_PAPI)
  list(APPEND core_dependencies PkgConfig::DART_PAPI)
endif()

add_library(dart_core_internal STATIC)
target_include_directories(dart_core_internal PUBLIC ${public_headers} ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(dart_core_internal PUBLIC
  _GNU_SOURCE DART_WITH_PAPI=$<BOOL:${DART_WITH_PAPI}>)
target_link_libraries(dart_core_internal PUBLIC ${core_dependencies})

add_library(dart_mpi_internal STATIC)
target_link_libraries(dart_mpi_internal PUBLIC dart_core_internal MPI::MPI_C)

foreach(archive dart_core_internal dart_mpi_internal)
  dart_strict_warnings(${archive})
  set_target_properties(${archive} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()

# A folder uses only those before it.
foreach(layer base job hardware domain placement network mpi)
  add_subdirectory(${layer})
endforeach()

add_library(dart-locality-core $<TARGET_OBJECTS:dart_core_internal>)
add_library(dart-locality $<TARGET_OBJECTS:dart_core_internal> $<TARGET_OBJECTS:dart_mpi_internal>)
target_link_libraries(dart-locality PUBLIC MPI::MPI_C)
foreach(library dart-locality dart-locality-core)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${public_headers}>)
  target_link_libraries(${library} PRIVATE ${core_dependencies})
  set_target_properties(${library} PROPERTIES
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endforeach()
add_library(DartLocality::dart ALIAS dart-locality)
add_library(DartLocality::core ALIAS dart-locality-core)
