# The install runs this. Unless python_dir is set, it becomes the folder under the prefix in which
# the prefix's own python3, or else the PATH's, looks for packages. Failing that, it is Debian's.
find_program(python python3 HINTS "${CMAKE_INSTALL_PREFIX}/bin")
if(python AND NOT python_dir)
  execute_process(COMMAND "${python}" -c [[
import os, site, sys
folders = site.getsitepackages() + [site.getusersitepackages()]
below = [os.path.relpath(folder, sys.argv[1]) for folder in folders]
print(next((folder for folder in below if folder.startswith("lib")), ""), end="")]]
    "${CMAKE_INSTALL_PREFIX}" OUTPUT_VARIABLE python_dir ERROR_QUIET)
endif()
if(NOT python_dir)
  set(python_dir lib/python3/dist-packages)
endif()
