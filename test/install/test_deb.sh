#!/usr/bin/env bash
# The .deb: what it holds and depends on, and programs built against it where it is unpacked.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
need_program dpkg-shlibdeps
need_program file
need_fortran
mpi_package=$(dpkg-query --search "$(realpath "$DART_TEST_MPIEXEC")" 2>/dev/null) ||
  skip "the build's MPI is not Debian's"

quietly cpack --config "$DART_TEST_BUILD/CPackConfig.cmake" -B "$PWD"
deb=dart-locality_${version}_$(dpkg --print-architecture).deb
depends=$(dpkg-deb --field "$deb" Depends)
for package in libhwloc libjansson libyaml "${mpi_package%%:*}" "lib$DART_TEST_MPI-dev"; do
  expect_contains "$depends" "$package"
done
# This machine built it, and so has all that it may depend on.
echo 'Source: probe' >control
dpkg-checkbuilddeps -I -d "$depends" control
expect_equal "$(dpkg-deb --contents "$deb" | grep -vP '^(l|.r..r-.r-.)\S* root/root .* \./usr/')" ""

dpkg-deb --extract "$deb" root
prefix=$PWD/root/usr
for program in dart-domain-dump dart-plan dart-nodemap dart-run dart-watch; do
  expect_contains "$("$prefix/bin/$program" --version)" "$version"
done
if [[ $(cached "$DART_TEST_BUILD" DART_SCDOC) == /* ]]; then
  for source in "$DART_TEST_SOURCE"/doc/man/*.1.scd; do
    expect_contains "$(zcat "$prefix/share/man/man1/$(basename "$source" .scd).gz")" SYNOPSIS
  done
fi

expect_equal "$(PYTHONPATH=$prefix/lib/python3/dist-packages python3 -B -c \
  'import dart_locality as d; print(d.__version__, len(d.discover().units))')" "$version 1"

expect_pkgconfig_use "$prefix"
expect_loaded by-hand/threads "$prefix"
# As on a system whose /lib is a link, and whose PATH leads CMake there first.
ln -s usr/lib root/lib
expect_cmake_use "$PWD/root"
expect_loaded app/build/rows "$prefix"

(cd by-hand && rm rows && quietly bash -ec "$(manual_block fortran fortran_source)")
expect_run by-hand/rows

read -ra flags < <(pkg-config --cflags --libs dart-locality-core)
cc "$DART_TEST_SOURCE/test/install/core_user.c" -o core_user "${flags[@]}"
expect_core_use ./core_user
