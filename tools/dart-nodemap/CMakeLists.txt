dart_add_program(dart-nodemap
  main.c
  map_command.c
  map_lists.c
  map_svg.c
  map_view.c
  network_view.c
  probe_command.c
  show_command.c
  terminal.c
  traffic_svg.c
)
target_link_libraries(dart-nodemap PRIVATE dart_tools_internal dart_mpi_internal)
