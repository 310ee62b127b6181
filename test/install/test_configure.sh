#!/usr/bin/env bash
# Configuring the source archive as a site would: its options, the choice of MPI, and Spack's recipe.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
unset MPI_HOME

unpack_source_archive
source=$PWD/dart-locality-$version
for entry in .ci CMakeLists.txt LICENSE dart-if dart-impl doc test tools; do
  diff --recursive --exclude __pycache__ "$DART_TEST_SOURCE/$entry" "$source/$entry"
done
[[ -x $source/test/check && -x $source/test/bed/launch ]] || fail "the archive lost its modes"

# A machine whose pkg-config knows hwloc, jansson and libyaml, but neither PAPI nor cmocka.
mkdir known
for module in hwloc jansson yaml-0.1; do
  printf 'Name: %s\nDescription:\nVersion: %s\nCflags: %s\nLibs: %s\n' $module \
    "$(pkg-config --modversion $module)" "$(pkg-config --cflags $module)" \
    "$(pkg-config --libs $module)" >known/$module.pc
done
configure() {
  PKG_CONFIG_LIBDIR=$PWD/known PKG_CONFIG_PATH='' cmake -S "$source" -DDART_WITH_FORTRAN=OFF -B "$@"
}
expect_failure 'PAPI was not found. Install it, or pass -DDART_WITH_PAPI=OFF' configure plain
expect_failure cmocka configure plain -DDART_WITH_PAPI=OFF
quietly configure plain -DBUILD_TESTING=OFF

quietly configure core -DDART_WITH_PAPI=OFF -DDART_WITH_MPI=OFF
expect_equal "$(cached core MPI_C_COMPILER)" ""
expect_equal "$(cd core/generated && echo ./*.pc)" "./dart-locality-core.pc ./dart-locality-hosted.pc"

# expect_mpi BUILD-FOLDER SUFFIX
expect_mpi() {
  expect_equal "$(PKG_CONFIG_PATH=$1/generated pkg-config --variable=mpicc dart-locality)" "/usr/bin/mpicc$2"
  expect_equal "$(cached "$1" MPIEXEC_EXECUTABLE)" "/usr/bin/mpiexec$2"
}
if [[ $(command -v mpicc) -ef /usr/bin/mpicc && -x /usr/bin/mpicc.mpich && -x /usr/bin/mpicc.openmpi ]]; then
  expect_mpi plain .mpich
  for choice in C_COMPILER=mpicc Fortran_COMPILER=mpifort; do
    quietly configure "${choice%=*}" -DDART_WITH_PAPI=OFF -DBUILD_TESTING=OFF "-DMPI_$choice.openmpi"
    expect_mpi "${choice%=*}" .openmpi
  done
fi

# The manual names each of our options, and the recipe sets only those, and asks for our versions.
recipe=$source/tools/spack/packages/dart-locality/package.py
options=$(grep -oP '^ *(option|set)\(\K(DART|BUILD)_\w+' "$source/CMakeLists.txt")
for option in $options; do
  grep -qw "$option" "$source/doc/installing.md" || fail "doc/installing.md omits $option"
done
set_by_recipe=$(grep -oP 'define\w*\("\K(DART|BUILD)_\w+' "$recipe")
for option in $set_by_recipe; do
  grep -qx "$option" <<<"$options" || fail "the recipe sets $option, which is no option"
done
needed=$(grep -oP '\w+>=[\d.]+' "$source/dart-impl/cmake/Dependencies.cmake")
for package in $needed; do
  expect_contains "$(<"$recipe")" "depends_on(\"${package/>=/@}:\")"
done

# An MPI in a folder of its own, as a loaded module puts it on the PATH.
mkdir -p site/bin site/lib
library=$(ldd "$DART_TEST_BUILD/bin/dart-domain-dump" | grep -oP '=> \K\S*/libmpi(ch)?\.so\S*') ||
  skip "the build's MPI is no shared libmpi"
ln -s "$library" site/lib/libmpi.so
ln -s "$DART_TEST_MPIEXEC" site/bin/mpiexec
printf '#!/bin/sh\n[ "$*" = -show ] && echo "cc %s -L%s -lmpi"\n' "${mpi_flags[*]}" "$PWD/site/lib" \
  >site/bin/mpicc
chmod +x site/bin/mpicc
PATH=$PWD/site/bin:$PATH quietly configure module -DDART_WITH_PAPI=OFF -DBUILD_TESTING=OFF
expect_equal "$(cached module MPIEXEC_EXECUTABLE)" "$PWD/site/bin/mpiexec"
expect_contains "$(<module/generated/dart-locality.pc)" "-L$PWD/site/lib -Wl,-rpath,$PWD/site/lib -lmpi"
