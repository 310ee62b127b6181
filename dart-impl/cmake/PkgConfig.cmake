# The pkg-config files. They spell out their dependencies' flags and require no other package's
# file: MPIs name theirs differently or have none, and hwloc's asks for libraries that few have.

function(dart_escape_spaces out)
  list(TRANSFORM ARGN REPLACE " " "\\\\ ")
  set(${out} "${ARGN}" PARENT_SCOPE)
endfunction()

# The flags that link these library files, and find them again at run time.
function(dart_link_flags out)
  set(folders)
  set(libraries)
  foreach(file IN LISTS ARGN)
    if(file MATCHES "^(.*)/lib([^/]+)\\.(so|a|dylib)$")
      set(folder ${CMAKE_MATCH_1})
      list(APPEND libraries -l${CMAKE_MATCH_2})
      if(NOT folder IN_LIST CMAKE_PLATFORM_IMPLICIT_LINK_DIRECTORIES
         AND NOT folder MATCHES "^(/usr)?/lib/${CMAKE_LIBRARY_ARCHITECTURE}$")
        list(APPEND folders -L${folder} -Wl,-rpath,${folder})
      endif()
    elseif(file MATCHES "^[-/]")
      list(APPEND libraries ${file})
    else()
      list(APPEND libraries -l${file})
    endif()
  endforeach()
  list(REMOVE_DUPLICATES folders)
  dart_escape_spaces(flags ${folders} ${libraries})
  set(${out} "${flags}" PARENT_SCOPE)
endfunction()

# Sets mpi_cflags and mpi_libs for a language.
function(dart_mpi_flags language)
  set(folders ${MPI_${language}_INCLUDE_DIRS})
  set(files ${MPI_${language}_LIBRARIES})
  if(NOT files) # The compiler is a wrapper.
    _dart_mpi_builtin_files(files ${language})
    foreach(folder IN LISTS CMAKE_${language}_IMPLICIT_INCLUDE_DIRECTORIES)
      if(EXISTS ${folder}/mpi.h OR EXISTS ${folder}/mpi.mod)
        list(APPEND folders ${folder})
      endif()
    endforeach()
  endif()
  list(TRANSFORM folders PREPEND -I)
  dart_escape_spaces(cflags ${folders})
  dart_link_flags(libs ${files})
  set(mpi_cflags "${cflags}" PARENT_SCOPE)
  set(mpi_libs "${libs}" PARENT_SCOPE)
endfunction()

function(dart_install_pkgconfig name)
  cmake_parse_arguments(PARSE_ARGV 1 pc "" "DESCRIPTION;REQUIRES" "VARIABLES;CFLAGS;LIBS;PRIVATE")
  list(JOIN pc_VARIABLES "\n" pc_VARIABLES)
  foreach(field CFLAGS LIBS PRIVATE)
    list(JOIN pc_${field} " " pc_${field})
  endforeach()
  set(folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_headers ${folder} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(RELATIVE_PATH to_prefix ${folder} ${CMAKE_INSTALL_PREFIX})
  string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
  set(file ${PROJECT_BINARY_DIR}/generated/${name}.pc)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/library.pc.in ${file} @ONLY)
  install(FILES ${file} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

# A static build has no other form, so it links with or without --static.
dart_link_flags(dependency_flags ${dependency_files} ${system_libraries})
if(BUILD_SHARED_LIBS)
  list(PREPEND dependency_flags PRIVATE)
endif()

dart_install_pkgconfig(dart-locality-core
  DESCRIPTION "Locality trees, launch plans and mesh maps, without MPI"
  CFLAGS [[-I${includedir}]] LIBS ${dependency_flags})

dart_install_pkgconfig(dart-locality-hosted
  DESCRIPTION "DART's locality calls, for a runtime with DART's teams"
  CFLAGS [[-I${includedir}/dart-locality-hosted]])

if(DART_WITH_MPI)
  dart_mpi_flags(C)
  _dart_mpi_companion(mpicxx "${mpi_wrapper}" CXX)
  _dart_mpi_companion(mpifort "${mpi_wrapper}" Fortran)
  dart_install_pkgconfig(dart-locality
    DESCRIPTION "${PROJECT_DESCRIPTION}"
    VARIABLES "mpicc=${mpi_wrapper}" "mpicxx=${mpicxx}" "mpifort=${mpifort}"
              "mpiexec=${mpi_launcher}"
              [[fortran_source=${includedir}/dash/dart/if/dart_locality.f90]]
    CFLAGS [[-I${includedir}]] ${mpi_cflags} -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX
    LIBS ${mpi_libs} ${dependency_flags})
endif()

if(with_fortran)
  dart_mpi_flags(Fortran)
  dart_install_pkgconfig(dart-locality-fortran
    DESCRIPTION "The Fortran module of dart-locality, compiled by ${fortran_compiler}"
    REQUIRES "dart-locality = ${PROJECT_VERSION}"
    CFLAGS [[-I${libdir}/dart-locality/fortran]] ${mpi_cflags} LIBS ${mpi_libs})
endif()
