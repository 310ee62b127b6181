# cpack runs this on the files that it has collected. Debian wants its man pages compressed.
if(CPACK_GENERATOR STREQUAL "DEB")
  file(GLOB_RECURSE pages "${CPACK_TEMPORARY_DIRECTORY}/*.[1-9]")
  list(FILTER pages INCLUDE REGEX "/man/man[1-9]/[^/]*$")
  if(pages)
    execute_process(COMMAND gzip --best --no-name ${pages} COMMAND_ERROR_IS_FATAL ANY)
  endif()
endif()
