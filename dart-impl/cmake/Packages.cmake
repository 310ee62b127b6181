# `cpack` makes the .deb, and `cpack --config CPackSourceConfig.cmake` the source archive.
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME dart-locality)
set(CPACK_PACKAGE_VENDOR "the dart-locality contributors")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The maintainer of the .deb")
mark_as_advanced(CPACK_PACKAGE_CONTACT)
set(CPACK_PACKAGE_DESCRIPTION "Libraries, headers and programs that find where each rank runs,
plan launches, bind threads, and map Cartesian meshes onto the network.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_STRIP_FILES ON)

set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
# What users of the package need beyond the shared libraries, which dpkg-shlibdeps finds.
set(CPACK_DART_NEEDED_FILES ${static_dependency_files})
if(DART_WITH_MPI)
  _dart_mpi_builtin_files(builtin C)
  list(APPEND CPACK_DART_NEEDED_FILES ${mpi_wrapper} ${mpi_launcher} ${MPI_C_LIBRARIES} ${builtin})
endif()

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME dart-locality-${PROJECT_VERSION})
# The archive holds the project's own top level, and no build folder or whatever else lies there.
set(CPACK_SOURCE_INSTALLED_DIRECTORIES)
foreach(folder .ci dart-if dart-impl doc test tools)
  list(APPEND CPACK_SOURCE_INSTALLED_DIRECTORIES ${PROJECT_SOURCE_DIR}/${folder} /${folder})
endforeach()
set(CPACK_SOURCE_IGNORE_FILES "/__pycache__/" "~$" "\\.swp$")
set(CPACK_DART_TOP_FILES .clang-format .clang-tidy .gitignore CMakeLists.txt LICENSE README.md
    pyproject.toml)
list(TRANSFORM CPACK_DART_TOP_FILES PREPEND ${PROJECT_SOURCE_DIR}/)

set(CPACK_INSTALL_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/BeforeCollecting.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/BeforePacking.cmake)
include(CPack)
