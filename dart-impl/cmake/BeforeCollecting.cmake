# cpack runs this before it collects a package's files.
if(NOT CPACK_INSTALL_CMAKE_PROJECTS) # The source archive.
  foreach(file IN LISTS CPACK_DART_TOP_FILES)
    if(EXISTS "${file}")
      file(COPY "${file}" DESTINATION "${CMAKE_INSTALL_PREFIX}")
    endif()
  endforeach()
elseif(CPACK_GENERATOR STREQUAL "DEB" AND CPACK_DART_NEEDED_FILES
       AND NOT CPACK_DEBIAN_PACKAGE_DEPENDS)
  execute_process(COMMAND dpkg-query --search ${CPACK_DART_NEEDED_FILES}
                  OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX MATCHALL "\n[a-z0-9.+-]+:" owners "\n${owners}")
  list(TRANSFORM owners REPLACE "[\n:]" "")
  list(REMOVE_DUPLICATES owners)
  list(JOIN owners ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
endif()
