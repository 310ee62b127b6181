# The code is compiled once, into two internal archives that the programs and tests link. The
# installed libraries hold the same objects, and export only what the public headers declare.
set(public_headers ${PROJECT_SOURCE_DIR}/dart-if/include)
list(TRANSFORM dependencies PREPEND PkgConfig::DART_ OUTPUT_VARIABLE core_dependencies)
list(APPEND core_dependencies Threads::Threads ${CMAKE_DL_LIBS} m)

function(dart_add_archive archive)
  add_library(${archive} STATIC)
  dart_strict_warnings(${archive})
  set_target_properties(${archive} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endfunction()

# dart_add_library(NAME PUBLIC-NAME OBJECTS...). DartLocalityConfig.cmake finds the dependencies of
# an installed library anew, so that no path of the build's machine is exported.
function(dart_add_library library public_name)
  add_library(${library} ${ARGN})
  add_library(DartLocality::${public_name} ALIAS ${library})
  target_include_directories(${library} INTERFACE "$<BUILD_INTERFACE:${public_headers}>")
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${core_dependencies}>")
  set_target_properties(${library} PROPERTIES EXPORT_NAME ${public_name}
    LINKER_LANGUAGE C VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

dart_add_archive(dart_core_internal)
target_include_directories(dart_core_internal PUBLIC ${public_headers} ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(dart_core_internal PUBLIC
  _GNU_SOURCE DART_WITH_PAPI=$<BOOL:${DART_WITH_PAPI}>)
target_link_libraries(dart_core_internal PUBLIC ${core_dependencies})
# A folder uses only those before it.
foreach(layer base network job hardware domain bind map launch check discover live run)
  add_subdirectory(${layer})
endforeach()
dart_add_library(dart-locality-core core $<TARGET_OBJECTS:dart_core_internal>)
add_subdirectory(hosted)

if(DART_WITH_MPI)
  dart_add_archive(dart_mpi_internal)
  target_link_libraries(dart_mpi_internal PUBLIC dart_core_internal MPI::MPI_C)
  add_subdirectory(mpi)
  add_subdirectory(preload)
  dart_add_library(dart-locality dart
    $<TARGET_OBJECTS:dart_core_internal> $<TARGET_OBJECTS:dart_mpi_internal>)
  target_link_libraries(dart-locality PUBLIC $<BUILD_INTERFACE:MPI::MPI_C>)
  # Otherwise mpi.h makes a C++ program need the library of the bindings that MPI 3.0 removed.
  target_compile_definitions(dart-locality INTERFACE
    $<$<COMPILE_LANGUAGE:CXX>:MPICH_SKIP_MPICXX> $<$<COMPILE_LANGUAGE:CXX>:OMPI_SKIP_MPICXX>)
endif()
