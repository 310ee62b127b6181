dart_add_program(dart-domain-dump
  fold.c
  lines.c
  main.c
  options.c
  render_json.c
  render_text.c
  source.c
  view.c
)
target_link_libraries(dart-domain-dump PRIVATE dart_mpi_internal)
