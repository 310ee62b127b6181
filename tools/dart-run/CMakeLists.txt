# Every rank starts it, and it needs no clock rate. Loading PAPI would double what that costs, so
# the calls come in their form without PAPI, which the linker then prefers to the archive's.
add_library(dart_without_papi OBJECT ${PROJECT_SOURCE_DIR}/dart-impl/hardware/papi_calls.c)
target_include_directories(dart_without_papi PRIVATE
  ${PROJECT_SOURCE_DIR}/dart-impl ${PROJECT_SOURCE_DIR}/dart-if/include)
target_compile_definitions(dart_without_papi PRIVATE _GNU_SOURCE DART_WITH_PAPI=0)

dart_add_program(dart-run main.c $<TARGET_OBJECTS:dart_without_papi>)
target_link_options(dart-run PRIVATE LINKER:--as-needed)
