dart_add_script_test(test_python LABELS once)
dart_add_script_test(test_pip LABELS once)
