#!/usr/bin/env bash
# An install that was moved, to a folder with a space in its name.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
need_fortran

quietly cmake --install "$DART_TEST_BUILD" --prefix "$PWD/first"
prefix="$PWD/moved here"
mv first "$prefix"
expect_equal "$(grep -rlIF -e "$PWD/first" -e "$DART_TEST_SOURCE/" -e "$DART_TEST_BUILD/" "$prefix")" ""
for file in "$prefix"/bin/* "$prefix/$libdir"/*.so; do
  [[ $(readelf --dynamic "$file") != *"$DART_TEST_BUILD"* ]] || fail "$file looks in the build folder"
done
launch -n 2 "$prefix/bin/dart-domain-dump" --json >dump.json
expect_json dump.json .root.unit_ids '[0,1]'

expect_cmake_use "$prefix"
expect_loaded app/build/threads "$prefix"

# With another compiler than the install's, the project compiles the module itself.
sed -i '/^find_package/i set(CMAKE_Fortran_COMPILER_VERSION 99.0)' app/CMakeLists.txt
rm -r "$prefix/$libdir/dart-locality/fortran" app/build/rows
build_project app app/build
expect_run app/build/rows

mkdir small
cat >small/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(small LANGUAGES C)
find_package(DartLocality \${WANTED} REQUIRED)
add_executable(core_user "$DART_TEST_SOURCE/test/install/core_user.c")
target_link_libraries(core_user PRIVATE DartLocality::core)
END
small() {
  cmake -S small -B small/build -DCMAKE_PREFIX_PATH="$prefix" "$@"
}
expect_failure 'compatible with requested version "99"' small -DWANTED=99
expect_failure 'The components are core, hosted, dart' small -DWANTED='COMPONENTS;cart'
build_project small small/build -DWANTED='COMPONENTS;core'
expect_core_use small/build/core_user
expect_equal "$(cached small/build MPI_C_COMPILER)" ""

# The other MPI is refused by CMake, and by the library in a program that was linked by hand.
other=mpicc.openmpi
[[ $DART_TEST_MPI == mpich ]] || other=mpicc.mpich
if command -v $other >/dev/null; then
  expect_failure "this project's C uses another" small -DWANTED= -DMPI_C_COMPILER=$other
  if [[ -e $prefix/$libdir/libdart-locality.so ]]; then
    quietly $other app/threads.c -o mixed -I "$prefix/include" -Wl,--no-as-needed \
      "$prefix/$libdir/libdart-locality.so" -Wl,-rpath,"$prefix/$libdir"
    expect_failure "build both with the same MPI" launch -n 1 ./mixed
  fi
fi
