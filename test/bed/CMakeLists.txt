# These are also loaded into programs that are not ours, and so have no sanitizer.
foreach(preload keep_groups pretend_affinity skip_disconnect yield_when_idle)
  add_library(${preload} MODULE ${preload}.c)
  target_compile_definitions(${preload} PRIVATE _GNU_SOURCE)
  target_compile_options(${preload} PRIVATE -fno-sanitize=all)
  target_link_options(${preload} PRIVATE -fno-sanitize=all)
  target_link_libraries(${preload} PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
endforeach()

add_executable(print_mask print_mask.c)
target_compile_definitions(print_mask PRIVATE _GNU_SOURCE)
add_dependencies(print_mask keep_groups pretend_affinity)

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  add_executable(print_thread_masks print_thread_masks.c)
  target_compile_definitions(print_thread_masks PRIVATE _GNU_SOURCE)
  target_link_libraries(print_thread_masks PRIVATE OpenMP::OpenMP_C)
endif()

dart_add_script_test(test_slurm_bed LABELS once)
dart_add_script_test(test_mpi_beds LABELS launchers5)

add_subdirectory(simgrid)
