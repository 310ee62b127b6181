dart_add_script_test(test_headers LABELS once)
