dart_add_unit_test(test_allocations LABELS sanitized)
target_link_libraries(test_allocations PRIVATE dart_test_faults)

dart_add_mpi_program(collective_faults)
target_link_libraries(collective_faults PRIVATE dart_test_faults)
dart_add_script_test(test_collective_faults LABELS mpi)
# Its thousands of short collectives crawl beside a busy process.
set_tests_properties(test_collective_faults PROPERTIES RUN_SERIAL ON)

add_library(broken_papi MODULE broken_papi.c)
add_library(turkish_locale MODULE turkish_locale.c)
dart_add_script_test(test_limits LABELS once)
dart_add_script_test(test_saved_files LABELS once)
dart_add_script_test(test_system_faults LABELS once)
