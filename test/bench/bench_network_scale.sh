#!/usr/bin/env bash
# bench_network_scale.sh BUILD-FOLDER
# Networks with a switch for each host, wired as a 3D torus, of 1,000 and 10,000 hosts. Prints how
# the instructions (callgrind) of a map and of a hops query grow, and exits with 1 if they grow more
# than 12 times. A torus that lacks every hundredth cable is measured too, but has no such limit.
set -euo pipefail
build=$(realpath "$1")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# torus X Y Z GAP: leaves out every GAP-th cable.
torus() {
  awk -v X="$1" -v Y="$2" -v Z="$3" -v gap="$4" '
    function link(x, y, z) { return ++cables % gap ? " s" (x % X * Y + y % Y) * Z + z % Z : "" }
    BEGIN {
      print "{\"format\": \"dart-network\", \"version\": 1, \"switches\": ["
      for (x = 0; x < X; x++) for (y = 0; y < Y; y++) for (z = 0; z < Z; z++) {
        printf "%s{\"name\": \"s%d\", \"hosts\": \"n%d\", \"links\": \"%s\"}\n", n ? "," : "", n, n,
          link(x + 1, y, z) link(x, y + 1, z) link(x, y, z + 1)
        n++
      }
      print "]}"
    }'
}

instructions() {
  valgrind --tool=callgrind --callgrind-out-file=counts "$@" >/dev/null 2>log ||
    { cat log >&2 && return 1; }
  awk '/^summary:/ { print $2 }' counts
}

# measure X Y Z GAP: prints the instructions of the whole program that maps, and of one query.
measure() {
  local hosts=$(($1 * $2 * $3)) queries=10000 map hops
  torus "$@" >network.json
  echo "n[0-$((hosts - 1))] slots=8" >hosts
  map=$(instructions "$build/bin/dart-nodemap" map --hostfile hosts --network network.json \
    --periodic --dims "$((2 * $1))x$((2 * $2))x$((2 * $3))")
  hops=$(instructions --toggle-collect=dart_network_hops_between \
    "$build/test/bin/random_hops" network.json $queries)
  echo "$map $((hops / queries))"
}

status=0
names=(map hops)
printf '%-8s %-5s %11s %11s %5s\n' torus what small large ratio
for kind in whole:1000000 damaged:100; do
  read -ra small < <(measure 10 10 10 "${kind#*:}")
  read -ra large < <(measure 25 20 20 "${kind#*:}")
  for i in 0 1; do
    printf '%-8s %-5s %11d %11d %3d.%d\n' "${kind%:*}" "${names[i]}" "${small[i]}" "${large[i]}" \
      $((large[i] / small[i])) $((10 * large[i] / small[i] % 10))
    [[ $kind == damaged* ]] || ((large[i] <= 12 * small[i])) || status=1
  done
done
exit "$status"
