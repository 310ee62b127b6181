# With DART_FUZZ each target is a libFuzzer program, and its test a short seeded search. In other
# builds its test replays the seeds.
add_library(dart_fuzz_support OBJECT fuzz.c)
target_link_libraries(dart_fuzz_support PUBLIC dart_test_support)
if(NOT DART_FUZZ)
  target_sources(dart_fuzz_support PRIVATE replay.c)
endif()

add_custom_target(fuzzers)
foreach(parser cpu_list host_file host_list job_file map network_file tags traffic)
  set(name fuzz_${parser})
  add_executable(${name} ${name}.c)
  add_dependencies(fuzzers ${name})
  target_link_libraries(${name} PRIVATE dart_fuzz_support dart_test_faults)
  file(GLOB seeds seeds/${parser}/*)
  if(DART_FUZZ)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    # So that each run tries the same inputs, it keeps no corpus, takes no hint from addresses, and
    # looks for leaks only at the end.
    list(JOIN seeds "," seeds)
    dart_register_test(${name} LABELS fuzz COMMAND ${name} -seed=1 -runs=2000 -use_cmp=0
                       -detect_leaks=0 -max_len=4096 -print_funcs=0
                       -dict=${CMAKE_CURRENT_SOURCE_DIR}/words.dict -seed_inputs=${seeds})
  else()
    dart_register_test(${name} COMMAND ${name} ${seeds})
  endif()
endforeach()
target_sources(fuzz_map PRIVATE ../map/mesh_case.c)

if(DART_FUZZ)
  target_sources(fuzz_job_file PRIVATE json_mutator.c)
  target_sources(fuzz_network_file PRIVATE json_mutator.c)
else()
  # Compiled all the same, for the linters.
  add_library(dart_json_mutator OBJECT json_mutator.c)
  target_link_libraries(dart_json_mutator PRIVATE dart_test_support)
endif()
