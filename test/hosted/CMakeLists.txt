# It sees only its own headers and the library's, and exports its names as a shared runtime would.
add_executable(nested_teams nested_teams.c tiny_runtime.c)
target_include_directories(nested_teams PRIVATE include)
target_compile_definitions(nested_teams PRIVATE _DEFAULT_SOURCE)
target_link_libraries(nested_teams PRIVATE DartLocality::hosted Threads::Threads)
set_target_properties(nested_teams PROPERTIES ENABLE_EXPORTS ON)
dart_add_script_test(test_hosted)
dart_add_script_test(test_hosted_install LABELS once)
