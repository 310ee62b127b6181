# The package is Python over one shared library, so it suits every interpreter and every MPI.
# python/ in the build folder holds it, ready to import.
set(package ${PROJECT_BINARY_DIR}/python/dart_locality)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/dart_locality
     dart_locality/*.py dart_locality/py.typed)
foreach(file IN LISTS files)
  configure_file(dart_locality/${file} ${package}/${file} COPYONLY)
endforeach()

set(DART_PYTHON_DIR "" CACHE STRING
    "Where to install the Python package, under the prefix. By default where python3 looks")
if(DART_INSTALL)
  # The prefix may change until the install runs, as it does for the .deb.
  install(CODE "set(python_dir [[${DART_PYTHON_DIR}]])")
  install(SCRIPT ${PROJECT_SOURCE_DIR}/dart-impl/cmake/PythonDir.cmake)
  list(TRANSFORM files PREPEND dart_locality/)
  install(FILES ${files} DESTINATION \${python_dir}/dart_locality)
  install(TARGETS dart-locality-python DESTINATION \${python_dir}/dart_locality)
endif()
