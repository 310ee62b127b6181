add_library(generated_job STATIC generated_job.c)
target_include_directories(generated_job PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(generated_job PUBLIC dart_core_internal)

dart_add_unit_test(test_pool)
target_link_libraries(test_pool PRIVATE generated_job)
target_link_options(test_pool PRIVATE LINKER:--wrap=dart_tree_build_in,--wrap=fallocate)

dart_add_mpi_program(shared_trees)
dart_add_script_test(test_shared_trees LABELS mpi)
