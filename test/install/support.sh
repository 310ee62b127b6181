# shellcheck shell=bash
# For the tests that use the library from outside. Their programs and commands are the manual's own.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
[[ -z $DART_TEST_SANITIZE ]] || skip "a sanitized library is not for installing"
unset LD_LIBRARY_PATH CMAKE_PREFIX_PATH DESTDIR
! command -v ninja >/dev/null || export CMAKE_GENERATOR=Ninja

# cached BUILD-FOLDER VARIABLE
cached() {
  sed -n "s/^$2:[A-Z]*=//p" "$1/CMakeCache.txt"
}

libdir=$(cached "$DART_TEST_BUILD" CMAKE_INSTALL_LIBDIR)
version=$(cached "$DART_TEST_BUILD" CMAKE_PROJECT_VERSION)

# shellcheck disable=SC2034 # for those who source this
# What the build's MPI needs to compile.
read -ra mpi_flags < <(sed -n 's/^Cflags: \S*//p' "$DART_TEST_BUILD/generated/dart-locality.pc")

need_fortran() {
  [[ -e $DART_TEST_BUILD/test/bin/calls_with_mpi_f08 ]] || skip "the build has no Fortran with mpi_f08"
  need_program gfortran
}

# Prints the command's output only if it fails.
quietly() {
  "$@" >"$scratch/output" 2>&1 || fail "$*: $(<"$scratch/output")"
}

# expect_failure WORDS COMMAND...: line breaks in the output count as spaces, as CMake folds it.
expect_failure() {
  local words=$1
  shift
  ! "$@" >"$scratch/output" 2>&1 || fail "this should have failed: $*"
  expect_contains "$(tr -s ' \n' ' ' <"$scratch/output")" "$words"
}

# manual_block PAGE WORDS: the first block of code in doc/PAGE.md that holds the words.
manual_block() {
  awk -v words="$2" '
    /^```/ { if (inside && index(block, words)) { found = 1; exit } inside = !inside; block = ""; next }
    { block = block $0 "\n" }
    END { if (found) printf "%s", block; exit !found }' "$DART_TEST_SOURCE/doc/$1.md"
}

write_project() {
  mkdir "$1"
  manual_block installing 'int main' >"$1/threads.c"
  manual_block fortran 'program rows' >"$1/rows.f90"
  manual_block installing 'project(app' >"$1/CMakeLists.txt"
}

# build_project SOURCE BUILD CMAKE-ARGUMENT...
build_project() {
  quietly cmake -S "$1" -B "$2" "${@:3}"
  quietly cmake --build "$2" -j 2
}

# expect_run PROGRAM: threads or rows, as two units of which one has three times the other's speed.
expect_run() {
  local output expected=$'unit 0: threads 6\nunit 1: threads 4'
  [[ $1 != */rows ]] || expected=$'unit 0: threads 6, rows 6000\nunit 1: threads 4, rows 2000'
  output=$(DART_JOB_FILE=$DART_TEST_SOURCE/test/install/job.json launch -n 2 "$1" | sort)
  expect_equal "$output" "$expected"
}

# expect_loaded PROGRAM PREFIX: the program finds our shared library there.
expect_loaded() {
  [[ $(cached "$DART_TEST_BUILD" BUILD_SHARED_LIBS) != OFF ]] || return 0
  local file
  file=$(ldd "$1" | sed -n 's/.*libdart-locality\S* => \(.*\) (0x.*/\1/p')
  expect_contains "$(realpath "$file")" "$(realpath "$2")/"
}

# expect_cmake_use PREFIX: builds the manual's project in ./app, with no word about MPI.
expect_cmake_use() {
  write_project app
  build_project app app/build -DCMAKE_PREFIX_PATH="$1"
  expect_equal "$(realpath "$(cached app/build MPIEXEC_EXECUTABLE)")" "$(realpath "$DART_TEST_MPIEXEC")"
  expect_run app/build/threads
  expect_run app/build/rows
}

# expect_pkgconfig_use PREFIX: runs the manual's commands in ./by-hand.
expect_pkgconfig_use() {
  export PKG_CONFIG_PATH=$1/$libdir/pkgconfig
  expect_equal "$(pkg-config --modversion dart-locality)" "$version"
  expect_equal "$(realpath "$(pkg-config --variable=mpiexec dart-locality)")" \
    "$(realpath "$DART_TEST_MPIEXEC")"
  write_project by-hand
  (cd by-hand && quietly bash -ec "$(manual_block installing 'cc threads.c' | grep '^cc ')
    $(manual_block fortran 'gfortran rows.f90')")
  expect_run by-hand/threads
  expect_run by-hand/rows
}

# expect_core_use PROGRAM: it is core_user.c, and has no MPI in it.
expect_core_use() {
  expect_equal "$("$1" "$DART_TEST_SOURCE/test/install/job.json")" "$version: 7 cores"
  [[ $(ldd "$1") != *libmpi* ]] || fail "$1 is linked with MPI"
}

# Unpacks the source archive as ./dart-locality-VERSION.
unpack_source_archive() {
  quietly cpack --config "$DART_TEST_BUILD/CPackSourceConfig.cmake" -B "$scratch/archive"
  tar xf "archive/dart-locality-$version.tar.gz"
}
