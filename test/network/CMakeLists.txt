foreach(name test_network test_network_files test_probe test_slurm_files)
  dart_add_unit_test(${name} SOURCES network_support.c)
endforeach()
