#!/usr/bin/env bash
# libdart-nodemap under programs that know nothing of it.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces

# An open 2x4 mesh on two hosts has 2 edges between them at best, and 4 in rank order.
two=(--hosts "a:4,b:4" -n 8)
expect_equal "$(launch "${two[@]}" with-preload DART_NODEMAP=report cart_checks \
  world:2x4:00:1 world:2x4:00:0 reversed:2x4:00:1 world:4x2:00:1 world:2x1x3:000:1 \
  world:3x3:00:1 2>report)" "cut 2 moved
cut 4 unmoved
cut 2 moved
cut 2 unmoved
cut 2 moved
errors 1"
expect_contains "$(<report)" \
  "dart-nodemap: 2x4 mesh: 2 edges between nodes (rank order 4, lower bound 2)"

expect_equal "$(launch --hosts a:4,b:8 -n 12 with-preload cart_checks thread odd:2x3:00:1 \
  2>errors)" "cut 2 moved"
expect_equal "$(<errors)" ""

# In rank order, the two ranks of b lie on a diagonal of a 2x2 mesh.
three=(--hosts "a:1,b:2,c:1")
expect_equal "$(launch "${three[@]}" -n 4 cart_checks_linked world:2x2:00:1)" "cut 3 moved"

# Rank 0's settings hold for all.
expect_equal "$(launch "${three[@]}" -n 1 with-preload DART_NODEMAP=off cart_checks \
  world:2x2:00:1 : -n 3 with-preload cart_checks world:2x2:00:1)" "cut 4 unmoved"

# expect_fallback WORDS SETTING: the program runs in MPI's order, with one warning.
expect_fallback() {
  expect_equal "$(launch "${three[@]}" -n 4 with-preload "$2" cart_checks world:2x2:00:1 \
    2>warning)" "cut 4 unmoved"
  expect_equal "$(wc -l <warning)" 1
  expect_contains "$(<warning)" "$1"
}
echo "SwitchName=s Nodes=a" >partial.conf
expect_fallback "partial.conf: the network has no host 'b'" "DART_NETWORK=$PWD/partial.conf"
printf 'SwitchName=s Nodes=a,b,c Switches=t\nSwitchName=t Switches=s\n' >cycle.conf
expect_fallback "cycle.conf:1: a cycle of switches" "DART_NETWORK=$PWD/cycle.conf"
expect_equal "$(launch "${three[@]}" -n 4 with-preload DART_NETWORK_FILE=missing cart_checks \
  world:2x2:00:1 2>warning)" "cut 3 moved"
expect_equal "$(grep -c 'DART_NETWORK_FILE is not used' warning)" 1
expect_fallback "DART_NODEMAP holds 'fast'" DART_NODEMAP=report,fast

printf 'SwitchName=s1 Nodes=a,d\nSwitchName=s2 Nodes=b,c\nSwitchName=t Switches=s[1-2]\n' >tree.conf
four=(--hosts "a:2,b:1,c:3,d:2" -n 8 with-preload "DART_NETWORK=$PWD/tree.conf")
expect_equal "$(launch "${four[@]}" DART_NODEMAP=collectives collective_checks)" \
  "bcast sums allgather checked"
expect_equal "$(launch --hosts a:1,b:1,d:1 -n 3 with-preload "DART_NETWORK=$PWD/tree.conf" \
  collective_checks)" checked
expect_contains "$(launch --hosts a:1,b:1,d:1 -n 3 with-preload "DART_NETWORK=$PWD/tree.conf" \
  DART_NODEMAP=report cart_checks world:3:0:1 2>&1)" "6 hops (rank order 8; source: topology.conf)"
expect_equal "$(launch --hosts a:2,b:2 -n 4 env "DART_NETWORK_FILE=$PWD/tree.conf" \
  SLURM_TOPOLOGY_ADDR=t.s1.a nodemap_faults 2>warning)" survived
expect_equal "$(<warning)" "dart-nodemap: warning: out of memory; this mesh keeps MPI's own order"

if readelf -d "$DART_TEST_BUILD/lib/libdart-nodemap.so" | grep -E 'NEEDED.*lib(dart|mpi)'; then
  fail "the preload needs an MPI, or another library of ours"
fi
if nm -D --undefined-only "$DART_TEST_BUILD/lib/libdart-nodemap.so" | grep -i mpi; then
  fail "mpi/unlinked.h lacks these"
fi
