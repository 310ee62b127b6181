cmake_minimum_required(VERSION 3.18)

# dart_version.h is the one place that states the version.
file(STRINGS dart-if/include/dash/dart/if/dart_version.h version_lines
     REGEX "^#define DART_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version_lines REPLACE "^.* " "")
list(JOIN version_lines "." version)
project(DartLocality VERSION ${version} LANGUAGES C
        DESCRIPTION "The locality tree of a whole MPI job")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" is_top_level)
option(DART_WITH_PAPI "Use PAPI for clock rates and counters" ON)
option(DART_WERROR "Treat the compiler's warnings on the source as errors" OFF)
set(DART_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(is_top_level)
  option(BUILD_SHARED_LIBS "Build shared libraries" ON)
  option(BUILD_TESTING "Build the tests" ON)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The build type" FORCE)
  endif()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(DART_SANITIZE)
  add_compile_options(-fsanitize=${DART_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DART_SANITIZE})
endif()

include(GNUInstallDirs)
include(dart-impl/cmake/Dependencies.cmake)
include(dart-impl/cmake/Warnings.cmake)

add_subdirectory(dart-impl)
add_subdirectory(tools)
include(dart-impl/cmake/Install.cmake)

if(is_top_level AND BUILD_TESTING)
  enable_testing()
  add_subdirectory(test)
endif()
