# A program sees only the public headers, unless it also links dart_tools_internal.
add_library(dart_program STATIC common/program.c common/wrapper.c)
target_include_directories(dart_program PUBLIC . ${PROJECT_SOURCE_DIR}/dart-if/include)
target_compile_definitions(dart_program PUBLIC _GNU_SOURCE)
target_link_libraries(dart_program INTERFACE $<LINK_ONLY:dart_core_internal>)
dart_strict_warnings(dart_program)

add_library(dart_tools_internal STATIC internal/cli.c)
target_link_libraries(dart_tools_internal PUBLIC dart_program dart_core_internal)
dart_strict_warnings(dart_tools_internal)

# dart_add_program(NAME SOURCE...) builds a program. It holds the library's code itself, so it
# runs from any folder.
function(dart_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE dart_program)
  dart_strict_warnings(${name})
endfunction()

set(programs dart-plan dart-run dart-watch)
if(DART_WITH_MPI)
  list(APPEND programs dart-domain-dump dart-nodemap)
endif()
foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
if(NOT DART_WITH_MPI) # for its renderers, which the Python package has too
  add_subdirectory(dart-domain-dump)
endif()
set(programs ${programs} PARENT_SCOPE)
