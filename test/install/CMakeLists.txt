foreach(name configure dash deb exports fetch_content headers moved_install)
  dart_add_script_test(test_${name} LABELS once)
endforeach()
# It compiles the library once more, so it should start early.
set_tests_properties(test_fetch_content PROPERTIES COST 100 TIMEOUT 900)
