# The library's MPI layer once more, against SimGrid's MPI and with the flags of its smpicc.
# SimGrid loads a copy of a program for each rank, so all of our code is linked into the program.
find_program(SMPIRUN smpirun)
find_path(SMPI_INCLUDE_DIR smpi_helpers.h PATH_SUFFIXES smpi)
find_library(SIMGRID_LIBRARY simgrid)

# dart_add_simulated_program(NAME SOURCE...) builds a program for `simulate`, if SimGrid is there.
function(dart_add_simulated_program name)
  if(TARGET dart_smpi)
    add_library(${name} MODULE ${ARGN})
    target_link_libraries(${name} PRIVATE dart_smpi)
    target_link_options(${name} PRIVATE LINKER:--strip-debug) # each rank gets a copy on disk
    set_target_properties(${name} PROPERTIES
      PREFIX "" SUFFIX ".smpi" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endif()
endfunction()

# Sanitizers cannot follow SimGrid's switching of stacks.
if(NOT SMPIRUN OR NOT SMPI_INCLUDE_DIR OR NOT SIMGRID_LIBRARY OR DART_SANITIZE)
  return()
endif()

add_library(dart_smpi STATIC $<TARGET_PROPERTY:dart_mpi_internal,SOURCES>)
target_include_directories(dart_smpi SYSTEM PUBLIC ${SMPI_INCLUDE_DIR})
target_include_directories(dart_smpi PUBLIC ${PROJECT_SOURCE_DIR}/test ${PROJECT_SOURCE_DIR}/tools)
target_compile_options(dart_smpi PUBLIC "SHELL:-include smpi_helpers.h")
target_link_options(dart_smpi PUBLIC LINKER:-z,defs)
target_link_libraries(dart_smpi PUBLIC dart_core_internal ${SIMGRID_LIBRARY})
set_target_properties(dart_smpi PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_COMPILE_COMMANDS OFF)

get_target_property(sources dart-nodemap SOURCES)
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/tools/dart-nodemap/)
dart_add_simulated_program(simulated-nodemap ${sources}
  ${PROJECT_SOURCE_DIR}/tools/internal/cli.c ${PROJECT_SOURCE_DIR}/tools/common/program.c)
