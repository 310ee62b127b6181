add_library(generated_job STATIC generated_job.c)
target_include_directories(generated_job PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(generated_job PUBLIC dart_core_internal)

dart_add_unit_test(test_pool)
target_link_libraries(test_pool PRIVATE generated_job)
target_link_options(test_pool PRIVATE LINKER:--wrap=dart_tree_build_in,--wrap=fallocate)

dart_add_mpi_program(shared_trees)
dart_add_script_test(test_shared_trees LABELS mpi)

add_library(scale_workload OBJECT heap.c workload.c)
target_link_libraries(scale_workload PUBLIC generated_job dart_mpi_internal)
target_link_options(scale_workload INTERFACE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free)
dart_add_unit_test(test_costs LABELS once)
target_link_libraries(test_costs PRIVATE scale_workload)

set(metered hwloc_topology_load PAPI_library_init MPI_Bcast MPI_Allreduce MPI_Gather MPI_Gatherv
            MPI_Allgather MPI_Comm_dup MPI_Comm_split MPI_Comm_split_type)
list(TRANSFORM metered PREPEND LINKER:--wrap=)
dart_add_mpi_program(init_costs init_meter.c)
dart_add_simulated_program(simulated_init_costs init_costs.c init_meter.c)
foreach(program init_costs simulated_init_costs)
  if(TARGET ${program})
    target_link_libraries(${program} PRIVATE ${CMAKE_DL_LIBS})
    target_link_options(${program} PRIVATE ${metered})
  endif()
endforeach()
set_target_properties(init_costs PROPERTIES ENABLE_EXPORTS ON)
dart_add_script_test(test_init_costs LABELS once)
