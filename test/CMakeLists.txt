pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/lib)
add_compile_options(-Wall)

set(DART_SHARED_DATA ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH
    "Other people's machine and network files. Tests that need them skip when it is missing")
set(DART_TEST_PROGRAMS ${PROJECT_SOURCE_DIR}/build-check/programs CACHE PATH
    "Where test/check puts the programs that it does not install, such as Slurm")
option(DART_TEST_UNITS "Build the unit tests by default" ON)
set(DART_TEST_XML_DIR "" CACHE PATH "Where cmocka writes JUnit-style XML; empty for plain text")

include(CheckSymbolExists)
set(CMAKE_REQUIRED_LIBRARIES MPI::MPI_C)
check_symbol_exists(OPEN_MPI mpi.h DART_MPI_IS_OPEN_MPI)
unset(CMAKE_REQUIRED_LIBRARIES)
if(DART_MPI_IS_OPEN_MPI)
  set(mpi_flavor openmpi)
else()
  set(mpi_flavor mpich)
endif()

set(test_environment
  DART_TEST_SOURCE=${PROJECT_SOURCE_DIR}
  DART_TEST_BUILD=${PROJECT_BINARY_DIR}
  DART_TEST_SHARED=${DART_SHARED_DATA}
  DART_TEST_PROGRAMS=${DART_TEST_PROGRAMS}
  DART_TEST_MPI=${mpi_flavor}
  DART_TEST_MPIEXEC=${MPIEXEC_EXECUTABLE}
  DART_TEST_MPICC=${MPI_C_COMPILER}
  DART_TEST_SANITIZE=${DART_SANITIZE}
  # hwloc's plugins leak, and one of them tries to open X displays.
  HWLOC_PLUGINS_PATH=/nonexistent
  ASAN_OPTIONS=verify_asan_link_order=0:allocator_may_return_null=1
  UCX_MEM_EVENTS=no)

# The wrappers of conda-forge would call its compilers, which know where the libraries are.
get_filename_component(mpi_prefix ${MPI_C_COMPILER}/../.. ABSOLUTE)
if(EXISTS ${mpi_prefix}/conda-meta)
  list(APPEND test_environment OMPI_CC=gcc OMPI_CXX=g++ OMPI_FC=gfortran
       MPICH_CC=gcc MPICH_CXX=g++ MPICH_FC=gfortran LD_RUN_PATH=${mpi_prefix}/lib)
endif()

# Labels choose the builds that a test runs in:
#   mpi         also in the Open MPI build
#   mpi5        also in the builds against Open MPI 5 and MPICH 5, which have only the programs of
#               tools/, test/bed and test/preload
#   once        only in the main build: it is slow, or gains nothing from sanitizers
#   sanitized   not in the step main: it is slow, needs no MPI, and finds more under sanitizers
#   launchers5  only in the main build, and in the step mpi5: it starts those two through with-mpi
#   qemu        only in the main build, and in the step qemu: it runs inside with-qemu
function(dart_register_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;LABELS")
  set(environment ${test_environment})
  if(DART_TEST_XML_DIR)
    list(APPEND environment CMOCKA_MESSAGE_OUTPUT=xml
         CMOCKA_XML_FILE=${DART_TEST_XML_DIR}/${name}-%g.xml)
  endif()
  add_test(NAME ${name} COMMAND ${test_COMMAND})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${test_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 300)
  if(qemu IN_LIST test_LABELS)
    set_tests_properties(${name} PROPERTIES TIMEOUT 1800)
  endif()
endfunction()

# dart_add_unit_test(NAME [SOURCES ...] [LABELS ...]) builds NAME.c with cmocka, and runs it.
function(dart_add_unit_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LABELS")
  add_executable(${name} ${name}.c ${test_SOURCES})
  target_link_libraries(${name} PRIVATE dart_test_support)
  if(NOT DART_TEST_UNITS AND NOT mpi IN_LIST test_LABELS)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  dart_register_test(${name} COMMAND ${name} LABELS ${test_LABELS})
endfunction()

# dart_add_script_test(NAME [LABELS ...]) runs NAME.sh, which sources support/script.sh.
function(dart_add_script_test name)
  dart_register_test(${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
endfunction()

# dart_add_mpi_program(NAME [SOURCE...]) builds NAME.c, for a script to launch.
function(dart_add_mpi_program name)
  add_executable(${name} ${name}.c ${ARGN})
  target_link_libraries(${name} PRIVATE dart_mpi_internal dart_test_support)
endfunction()

foreach(folder support bed base network job hardware domain bind map launch findings discover live hosted run
               mpi preload tools pictures scale fortran python install compat manual faults fuzz bench)
  add_subdirectory(${folder})
endforeach()
