# Always static: the names that a compiler gives a module's procedures are no interface to keep.
add_library(dart-locality-fortran STATIC dart_locality.f90)
add_library(DartLocality::fortran ALIAS dart-locality-fortran)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(dart-locality-fortran PROPERTIES
  EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
target_include_directories(dart-locality-fortran INTERFACE $<BUILD_INTERFACE:${modules}>)
target_link_libraries(dart-locality-fortran
  PUBLIC dart-locality INTERFACE $<BUILD_INTERFACE:MPI::MPI_Fortran>)
if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  target_compile_options(dart-locality-fortran PRIVATE
    -std=f2008 -Wall -Wextra -Wpedantic $<$<BOOL:${DART_WERROR}>:-Werror>)
endif()
