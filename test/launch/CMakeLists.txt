dart_add_unit_test(test_hostfile)
foreach(name test_policy test_launch_bindings test_emit)
  dart_add_unit_test(${name} SOURCES planning.c)
endforeach()
