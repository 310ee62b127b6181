foreach(name abi names outputs)
  dart_add_script_test(test_${name} LABELS once)
endforeach()
foreach(table flags variables)
  dart_register_test(test_released_${table} LABELS once
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/test_usage.sh ${table}.txt)
endforeach()

# observe.sh compiles this itself, so that `record` also works on a build from before it.
add_library(preloaded_for_lint OBJECT EXCLUDE_FROM_ALL preloaded.c)
target_compile_definitions(preloaded_for_lint PRIVATE _GNU_SOURCE)
target_link_libraries(preloaded_for_lint PRIVATE MPI::MPI_C)
