set(assets page.css page.html page.js page_findings.js page_index.js picture.css)
list(TRANSFORM assets PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/picture/assets/)
add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.c "-DINPUTS=${assets}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/picture/embed.cmake
  DEPENDS ${assets} picture/embed.cmake
  VERBATIM)

add_library(dart_dump_renderers OBJECT
  fold.c
  lines.c
  picture/arrange.c
  picture/caption.c
  picture/catalog.c
  picture/contents.c
  picture/findings.c
  picture/label.c
  picture/page_data.c
  picture/paint.c
  picture/scene.c
  picture/scene_build.c
  picture/scene_node.c
  render_json.c
  render_picture.c
  view.c
  ${CMAKE_CURRENT_BINARY_DIR}/assets.c
)
target_link_libraries(dart_dump_renderers PRIVATE dart_tools_internal)

if(DART_WITH_MPI)
  dart_add_program(dart-domain-dump main.c options.c render_text.c source.c text_devices.c)
  target_link_libraries(dart-domain-dump
    PRIVATE dart_dump_renderers dart_tools_internal dart_mpi_internal)
endif()

# The Python package's library: the core library's code, with the renderers.
add_library(dart-locality-python MODULE library/capture.c library/python.c ../internal/cli.c
  $<TARGET_OBJECTS:dart_dump_renderers> $<TARGET_OBJECTS:dart_core_internal>)
target_include_directories(dart-locality-python PRIVATE ..)
target_link_libraries(dart-locality-python PRIVATE dart_core_internal)
target_link_options(dart-locality-python PRIVATE LINKER:-Bsymbolic)
set_target_properties(dart-locality-python PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/dart_locality)
foreach(target dart_dump_renderers dart-locality-python)
  dart_strict_warnings(${target})
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
endforeach()
