# The strict warnings, for the source alone. Tests get the compiler's usual ones.
function(dart_strict_warnings target)
  if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wcast-qual -Wstrict-prototypes
      -Wmissing-prototypes -Wold-style-definition -Wwrite-strings -Wformat=2 -Wundef -Wvla
      -Wno-missing-field-initializers # Rows of tables leave out the fields that are zero.
      $<$<BOOL:${DART_WERROR}>:-Werror>)
  endif()
endfunction()
