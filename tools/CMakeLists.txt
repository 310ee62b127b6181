add_library(dart_tools_common STATIC common/cli.c)
target_include_directories(dart_tools_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(dart_tools_common PUBLIC dart_core_internal)
dart_strict_warnings(dart_tools_common)

# dart_add_program(NAME SOURCE...) builds a program. It holds the library's code itself, so it
# runs from any folder.
function(dart_add_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE dart_tools_common)
  dart_strict_warnings(${name})
endfunction()

set(programs dart-plan)
if(DART_WITH_MPI)
  list(APPEND programs dart-domain-dump dart-nodemap)
endif()
foreach(program IN LISTS programs)
  add_subdirectory(${program})
endforeach()
set(programs ${programs} PARENT_SCOPE)
