foreach(name configure dash deb exports fetch_content headers moved_install)
  dart_add_script_test(test_${name} LABELS once)
endforeach()
# It compiles the library once more, so it should start early.
set_tests_properties(test_fetch_content PROPERTIES COST 100 TIMEOUT 900)

# The scripts compile these against an install. The targets tell clang-tidy and editors the flags.
add_library(outside_programs OBJECT EXCLUDE_FROM_ALL core_user.c)
target_link_libraries(outside_programs PRIVATE DartLocality::dart)
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  target_sources(outside_programs PRIVATE dash/dash_usage.cpp)
endif()
