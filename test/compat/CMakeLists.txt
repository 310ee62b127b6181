dart_add_script_test(test_abi LABELS once)
