#!/usr/bin/env bash
# bench_traffic.sh BUILD-FOLDER recording | growth | replay GRAPH...
#   recording  the instructions that the preload adds to a message, while it is off and on
#   growth     the instructions and the memory to map 1,000,000 ranks, against 100,000
#   replay     the time of an exchange along each METIS graph on SimGrid's fat tree, before and after
# It fails if a target is missed.
# shellcheck disable=SC2317 # the parts are called by their names
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
build=$(readlink -f "$1")
PATH=$build/bin:$build/test/bin:$here/../bed:$PATH
files=$(mktemp -d)
trap 'rm -rf "$files"' EXIT
status=0

instructions() {
  valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file="$files/counts" "$@" >/dev/null 2>&1
  awk '/^summary/ { print $2 }' "$files/counts"
}

each_message() {
  echo $((($(instructions repeat_sends "$1" 400000) - $(instructions repeat_sends "$1" 0)) / 400000))
}

part_recording() {
  local kind bare off on
  for kind in immediate persistent; do
    bare=$(each_message "$kind")
    off=$(LD_PRELOAD=$build/lib/libdart-nodemap.so each_message "$kind")
    on=$(LD_PRELOAD=$build/lib/libdart-nodemap.so DART_TRAFFIC_FILE=$files/traffic each_message "$kind")
    echo "$kind: $bare instructions a message, $((off - bare)) more while off, $((on - bare)) more while on"
    ((on - bare <= 100)) || status=1
  done
}

part_growth() {
  local kind size counts memory map ranks
  for kind in grid mesh; do
    counts=() memory=()
    for size in 100000 1000000; do
      "$here/make_graphs.py" --one "$kind" "$size" >"$files/graph"
      read -r ranks _ <"$files/graph"
      map=(dart-nodemap map --graph "$files/graph" --nodes "$(((ranks - 1) / 100))*100,$(((ranks - 1) % 100 + 1))")
      counts+=("$(($(instructions "${map[@]}") * size / ranks))")
      /usr/bin/time -f '%M %U' -o "$files/time" "${map[@]}" >/dev/null
      read -r kib seconds <"$files/time"
      memory+=($((kib * size / ranks)))
      echo "$kind of $ranks ranks: $seconds s, $((kib / 1024)) MiB"
    done
    awk "BEGIN { a = ${counts[1]} / ${counts[0]}; b = ${memory[1]} / ${memory[0]}
      printf \"$kind: %.1f times the instructions, %.1f times the memory\n\", a, b
      exit a > 12 || b > 12 }" || status=1
  done
}

# replay GRAPH RANKS-A-NODE PLACES: the heaviest edge carries 256 KiB. SimGrid would take hours over
# the many that then carry less than 1 KiB, so those are left out.
replay() {
  awk -v places="$3" -v size=$((64 * $2)) 'BEGIN { split(places, place) }
    /^%/ || !seen++ { next }
    { lines[++count] = $0; for (i = 2; i <= NF; i += 2) if ($i > most) most = $i }
    END {
      for (v = 1; v <= count; v++)
        for (i = split(lines[v], word) - 1; i > 0; i -= 2)
          if (256 * word[i + 1] >= most)
            out[place[v]] = out[place[v]] " " place[word[i]] " " int(262144 * word[i + 1] / most)
      for (rank = 0; rank < size; rank++) print out[rank]
    }' "$1" >"$files/partners"
  simulate fat-tree "$2" simulated_replay "$files/partners"
}

part_replay() {
  local graph ranks each before after leaf first
  for ((leaf = 0; leaf < 8; leaf++)); do
    echo "SwitchName=s$leaf Nodes=n[$((8 * leaf))-$((8 * leaf + 7))]"
  done >"$files/tree.conf"
  echo "SwitchName=top Switches=s[0-7]" >>"$files/tree.conf"
  echo "| Graph | Weight between nodes, over rank order's | Rank order, µs | Mapped, µs | Gain |"
  for graph in "$@"; do
    ranks=$(awk '!/^%/ { print $1; exit }' "$graph")
    each=$(((ranks + 63) / 64))
    for ((first = 0; first < ranks; first += each)); do
      echo "n$((first / each)):$((ranks - first < each ? ranks - first : each))"
    done >"$files/hosts"
    dart-nodemap map --graph "$graph" --hostfile "$files/hosts" --network "$files/tree.conf" --json >"$files/map"
    before=$(replay "$graph" "$each" "$(seq -s ' ' 0 $((ranks - 1)))")
    after=$(replay "$graph" "$each" "$(jq -r '.rank_at | join(" ")' "$files/map")")
    printf '| %s | %.2f | %d | %d | %.2f |\n' "$(basename "$graph" .graph)" \
      "$(jq '.cut / .rank_order_cut' "$files/map")" "$before" "$after" "$(jq -n "$before / $after")"
  done
}

"part_$2" "${@:3}"
exit $status
