# The examples see only the public headers and the libraries that users get.
function(dart_add_example name)
  add_executable(${name} ${PROJECT_SOURCE_DIR}/doc/examples/${name}.c)
  target_link_libraries(${name} PRIVATE ${ARGN})
  dart_strict_warnings(${name})
endfunction()

foreach(name numa_window rebalance scatter_by_weight thread_share two_level_allreduce)
  dart_add_example(${name} DartLocality::dart)
endforeach()
dart_add_example(walk_tree DartLocality::core)
dart_add_example(forked_units DartLocality::core Threads::Threads)
find_package(OpenMP REQUIRED COMPONENTS C)
dart_add_example(openmp_threads DartLocality::dart OpenMP::OpenMP_C)
dart_add_example(pinned_threads DartLocality::dart OpenMP::OpenMP_C)

dart_add_script_test(test_commands)
dart_add_script_test(test_layers LABELS once)
dart_add_script_test(test_pages LABELS once)
