dart_add_unit_test(test_exchange)

dart_add_unit_test(test_transport SOURCES forked_job.c LABELS sanitized)
target_link_libraries(test_transport PRIVATE dart_test_faults)
target_link_options(test_transport PRIVATE LINKER:--wrap=hwloc_topology_load)
