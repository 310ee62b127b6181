add_library(dart_test_support STATIC forbid.c test.c tree.c)
target_include_directories(dart_test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(dart_test_support PUBLIC dart_core_internal PkgConfig::CMOCKA)

add_library(dart_test_faults OBJECT faults.c)
target_link_libraries(dart_test_faults PUBLIC dart_test_support)
target_link_options(dart_test_faults INTERFACE
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc)
