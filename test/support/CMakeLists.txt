add_library(dart_test_support STATIC test.c)
target_include_directories(dart_test_support PUBLIC ${PROJECT_SOURCE_DIR}/test)
target_link_libraries(dart_test_support PUBLIC dart_core_internal PkgConfig::CMOCKA)
