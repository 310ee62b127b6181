# The tests of dart-impl/check. The name test/check belongs to the script that runs all tests.
dart_add_unit_test(test_diagnosis)
target_link_libraries(test_diagnosis PRIVATE dart_test_faults)
dart_add_unit_test(test_fixes LABELS once)
