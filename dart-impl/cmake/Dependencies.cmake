find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(DART_HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.4)
pkg_check_modules(DART_JANSSON REQUIRED IMPORTED_TARGET jansson>=2.13)
if(DART_WITH_PAPI)
  pkg_check_modules(DART_PAPI IMPORTED_TARGET papi)
  if(NOT DART_PAPI_FOUND)
    message(FATAL_ERROR "PAPI was not found. Install it, or pass -DDART_WITH_PAPI=OFF.")
  endif()
endif()

# Debian points a plain mpicc at Open MPI once both are installed. MPICH is the default here,
# unless the caller, an enclosing project or a loaded module has chosen an MPI.
if(is_top_level AND NOT DEFINED MPI_EXECUTABLE_SUFFIX AND NOT MPI_C_COMPILER AND NOT MPI_HOME
   AND NOT MPIEXEC_EXECUTABLE AND NOT DEFINED ENV{MPI_HOME} AND NOT CMAKE_C_COMPILER MATCHES "mpi[^/]*$")
  find_program(DART_PLAIN_MPICC mpicc)
  mark_as_advanced(DART_PLAIN_MPICC)
  if(EXISTS "${DART_PLAIN_MPICC}.mpich")
    set(MPI_EXECUTABLE_SUFFIX .mpich CACHE STRING "Picks one of several MPIs, such as .openmpi")
  endif()
endif()
find_package(MPI 3.0 REQUIRED COMPONENTS C)
