dart_add_unit_test(test_bootstrap SOURCES ../discover/forked_job.c)

dart_add_unit_test(test_allgather_bytes SOURCES ../discover/forked_job.c)
target_compile_definitions(test_allgather_bytes PRIVATE FORKED_UNITS=24)

dart_add_mpi_program(both_discoveries)
dart_add_script_test(test_same_job LABELS mpi)

pkg_check_modules(PMIX QUIET IMPORTED_TARGET pmix)
if(PMIX_FOUND)
  add_executable(pmix_units ${PROJECT_SOURCE_DIR}/doc/examples/pmix_units.c)
  target_link_libraries(pmix_units PRIVATE DartLocality::core PkgConfig::PMIX)
endif()
dart_add_script_test(test_pmix LABELS once)
