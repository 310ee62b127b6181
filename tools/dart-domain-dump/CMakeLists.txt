set(assets page.css page.html page.js page_index.js picture.css)
list(TRANSFORM assets PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/picture/assets/)
add_custom_command(OUTPUT assets.c
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=assets.c "-DINPUTS=${assets}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/picture/embed.cmake
  DEPENDS ${assets} picture/embed.cmake
  VERBATIM)

dart_add_program(dart-domain-dump
  fold.c
  lines.c
  main.c
  options.c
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
  render_text.c
  source.c
  text_devices.c
  view.c
  ${CMAKE_CURRENT_BINARY_DIR}/assets.c
)
target_link_libraries(dart-domain-dump PRIVATE dart_tools_internal dart_mpi_internal)
