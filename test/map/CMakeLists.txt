foreach(name test_mesh_bound test_mesh_dims test_mesh_faults test_mesh_map test_mesh_random)
  dart_add_unit_test(${name} SOURCES mesh_case.c)
endforeach()
target_link_options(test_mesh_faults PRIVATE LINKER:--wrap=calloc,--wrap=realloc)
