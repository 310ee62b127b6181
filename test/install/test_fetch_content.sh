#!/usr/bin/env bash
# FetchContent of a git repository that holds the source archive. That is a static build, and with
# no PAPI here, so it is then installed and used too.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
need_program git
need_fortran
unset "${!GIT_@}"
export GIT_CONFIG_GLOBAL=/dev/null

unpack_source_archive
repository=$PWD/dart-locality-$version
git -C "$repository" init --quiet --initial-branch main
git -C "$repository" add .
git -C "$repository" -c user.name=test -c user.email=test@localhost commit --quiet -m Archive

write_project outer
manual_block installing FetchContent_Declare | sed "s|/srv/dart-locality|$repository|" >fetch.cmake
sed -i -e '/^find_package/{r fetch.cmake' -e 'd}' outer/CMakeLists.txt
options=(-DDART_WITH_PAPI=OFF -DCMAKE_INSTALL_LIBDIR="$libdir")
[[ $DART_TEST_MPICC == "$(command -v mpicc).mpich" ]] || options+=(-DMPI_C_COMPILER="$DART_TEST_MPICC")
build_project outer build "${options[@]}"
expect_run build/threads
expect_run build/rows
[[ $(ldd build/threads) != *@(libdart|libpapi)* ]] || fail "threads needs: $(ldd build/threads)"

# The enclosing project keeps its settings, and gets nothing that it did not ask for.
expect_equal "$(cached build CMAKE_BUILD_TYPE)$(cached build BUILD_SHARED_LIBS)" ""
expect_equal "$(find build -name dart-plan -type f -o -name CTestTestfile.cmake)" ""
quietly cmake --install build --prefix "$PWD/static"
[[ ! -e static ]] || fail "it installed $(find static -type f)"

build_project outer build -DDART_INSTALL=ON
quietly cmake --install build --prefix "$PWD/static"
rm -rf build
expect_cmake_use "$PWD/static"
expect_pkgconfig_use "$PWD/static"
