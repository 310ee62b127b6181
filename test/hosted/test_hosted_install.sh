#!/usr/bin/env bash
# The installed locality-only library collides with a runtime in no symbol and no header.
# shellcheck source=test/install/support.sh
source "$DART_TEST_SOURCE/test/install/support.sh"
export LC_ALL=C PKG_CONFIG_PATH=$PWD/prefix/$libdir/pkgconfig
here=$DART_TEST_SOURCE/test/hosted
quietly cmake --install "$DART_TEST_BUILD" --prefix "$PWD/prefix"

library=prefix/$libdir/libdart-locality-hosted.so
expect_equal "$(nm --dynamic --defined-only --format=posix "$library" | cut -d ' ' -f 1 | sort)" \
  "$({
    sed -n 's/^core //p' "$DART_TEST_SOURCE/test/install/exports.txt" | grep -vx dart_config
    printf 'dart_%s\n' hosted_{init,exit,job} team_locality_{init,finalize} unit_locality \
      domain_team_locality
  } | sort)"
# No call of its own goes through the dynamic linker, where a runtime's could take its place.
expect_equal "$(readelf --relocs --wide "$library" | grep -c ' dart_')" 0

read -ra flags < <(pkg-config --cflags --libs dart-locality-hosted)
expect_equal "$(ls "${flags[0]#-I}")" dart-locality
for header in "${flags[0]#-I}"/dart-locality/*; do
  printf '#include <%s>\n' dash/dart/if/dart_types.h "dart-locality/${header##*/}" |
    cc -fsyntax-only -Werror -I "$here/include" "${flags[0]}" -xc -
done
cc "$here"/*.c "${flags[@]}" -I "$here/include" -pthread -o by_hand
expect_equal "$(./by_hand | wc -l)" 8

mkdir app
cat >app/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.18)
project(app C)
find_package(DartLocality REQUIRED COMPONENTS hosted)
add_executable(app "$here/nested_teams.c" "$here/tiny_runtime.c")
target_include_directories(app PRIVATE "$here/include")
target_link_libraries(app PRIVATE DartLocality::hosted pthread)
END
build_project app app/build -DCMAKE_PREFIX_PATH="$PWD/prefix"
expect_equal "$(app/build/app | wc -l)" 8
