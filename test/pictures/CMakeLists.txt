# dart_add_python_test(NAME [LABELS ...]) runs NAME.py, which needs only the standard library.
function(dart_add_python_test name)
  dart_register_test(${name} COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/${name}.py ${ARGN})
endfunction()

dart_add_python_test(test_svg)
dart_add_python_test(test_page LABELS once)
