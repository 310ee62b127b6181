# With DART_FUZZ each target is a libFuzzer program, and its test a short seeded search. In other
# builds its test replays the seeds.
add_library(dart_fuzz_support OBJECT fuzz.c)
target_link_libraries(dart_fuzz_support PUBLIC dart_test_support)
if(NOT DART_FUZZ)
  target_sources(dart_fuzz_support PRIVATE replay.c)
endif()

add_custom_target(fuzzers)
foreach(parser cpu_list host_file host_list job_file network_file tags)
  set(name fuzz_${parser})
  add_executable(${name} ${name}.c)
  add_dependencies(fuzzers ${name})
  target_link_libraries(${name} PRIVATE dart_fuzz_support dart_test_faults)
  if(DART_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    dart_register_test(${name} LABELS fuzz COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run
                       ${PROJECT_BINARY_DIR} ${parser} -seed=1 -runs=2000 -verbosity=0)
  else()
    file(GLOB seeds seeds/${parser}/*)
    dart_register_test(${name} COMMAND ${name} ${seeds})
  endif()
endforeach()

if(DART_FUZZ)
  target_sources(fuzz_job_file PRIVATE json_mutator.c)
  target_sources(fuzz_network_file PRIVATE json_mutator.c)
else()
  # Compiled all the same, for the linters.
  add_library(dart_json_mutator OBJECT json_mutator.c)
  target_link_libraries(dart_json_mutator PRIVATE dart_test_support)
endif()
