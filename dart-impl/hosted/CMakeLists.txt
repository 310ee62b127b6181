# The locality-only library. It is always shared, since an archive would show its inner names to the
# runtime, and -Bsymbolic keeps its own calls inside it whatever the runtime defines.
add_library(dart-locality-hosted SHARED hosted.c $<TARGET_OBJECTS:dart_core_internal>)
add_library(DartLocality::hosted ALIAS dart-locality-hosted)
dart_strict_warnings(dart-locality-hosted)
target_include_directories(dart-locality-hosted PRIVATE ${PROJECT_SOURCE_DIR}/dart-if/hosted)
target_link_libraries(dart-locality-hosted PRIVATE $<BUILD_INTERFACE:dart_core_internal>)
target_link_options(dart-locality-hosted PRIVATE
  LINKER:-Bsymbolic LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(dart-locality-hosted PROPERTIES
  EXPORT_NAME hosted C_VISIBILITY_PRESET hidden LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# Its headers are the core's under another path, and take DART's basic types from the runtime.
set(hosted_headers ${PROJECT_BINARY_DIR}/generated/dart-locality-hosted)
file(GLOB headers ${public_headers}/dash/dart/if/dart_*.h ${PROJECT_SOURCE_DIR}/dart-if/hosted/*.h)
list(FILTER headers EXCLUDE REGEX
     "/dart_(base_types|types|config|communication|initialization|team_.*|query|mpi.*|fortran)\\.h$")
foreach(header IN LISTS headers)
  get_filename_component(name ${header} NAME)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
  file(READ ${header} text)
  string(REPLACE "#include <dash/dart/if/dart_base_types.h>\n" "" text "${text}")
  string(REPLACE "<dash/dart/if/dart_types.h>" "<dart-locality/dart_locality_types.h>" text "${text}")
  string(REPLACE "<dash/dart/if/" "<dart-locality/" text "${text}")
  file(GENERATE OUTPUT ${hosted_headers}/dart-locality/${name} CONTENT "${text}")
endforeach()
target_include_directories(dart-locality-hosted INTERFACE "$<BUILD_INTERFACE:${hosted_headers}>")
