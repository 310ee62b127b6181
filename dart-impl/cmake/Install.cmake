# The headers, libraries, programs and CMake package. Each file finds the others by relative paths,
# so an install can be moved.
include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/DartLocality)
set(manual_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/dart-locality)
set(module_dir ${CMAKE_INSTALL_LIBDIR}/dart-locality/fortran)

install(DIRECTORY dart-if/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY doc/ DESTINATION ${manual_dir} PATTERN CMakeLists.txt EXCLUDE)
install(FILES LICENSE DESTINATION ${manual_dir} RENAME copyright)
install(TARGETS ${programs})
foreach(program IN LISTS programs) # bash-completion loads the file that has a command's name
  install(FILES tools/completion/dart-locality.bash RENAME ${program}
          DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions)
endforeach()

# One file of targets for each component, so that a project loads only what it can use.
function(dart_install_component name)
  install(TARGETS ${ARGN} EXPORT DartLocality${name}
          INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT DartLocality${name} NAMESPACE DartLocality:: DESTINATION ${config_dir})
endfunction()

dart_install_component(Core dart-locality-core)
# Its headers have a folder of their own, so that its flags never hide a runtime's <dash/dart/if>.
install(TARGETS dart-locality-hosted EXPORT DartLocalityHosted
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dart-locality-hosted)
install(EXPORT DartLocalityHosted NAMESPACE DartLocality:: DESTINATION ${config_dir})
install(DIRECTORY ${PROJECT_BINARY_DIR}/generated/dart-locality-hosted
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
if(DART_WITH_MPI)
  dart_install_component(Dart dart-locality dart-nodemap-preload)
  install(FILES ${CMAKE_CURRENT_LIST_DIR}/DartLocalityMpi.cmake DESTINATION ${config_dir})
  install(FILES dart-if/fortran/dart_locality.f90
          DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/dash/dart/if)
endif()
set(fortran_compiler "")
if(with_fortran)
  dart_install_component(Fortran dart-locality-fortran)
  target_include_directories(dart-locality-fortran INTERFACE $<INSTALL_INTERFACE:${module_dir}>)
  get_target_property(modules dart-locality-fortran Fortran_MODULE_DIRECTORY)
  install(DIRECTORY ${modules}/ DESTINATION ${module_dir} FILES_MATCHING PATTERN "*.mod")
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_Fortran_COMPILER_VERSION}")
  set(fortran_compiler "${CMAKE_Fortran_COMPILER_ID} ${major}")
endif()

set(static_dependency_files "")
if(NOT BUILD_SHARED_LIBS)
  set(static_dependency_files ${dependency_files})
endif()
file(RELATIVE_PATH config_to_headers ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/DartLocality
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/DartLocalityConfig.cmake.in
               ${PROJECT_BINARY_DIR}/generated/DartLocalityConfig.cmake @ONLY)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/generated/DartLocalityConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/generated/DartLocalityConfig.cmake
              ${PROJECT_BINARY_DIR}/generated/DartLocalityConfigVersion.cmake
        DESTINATION ${config_dir})
