#!/usr/bin/env bash
# The preload records the bytes that a program knows it has sent, and reorders its graphs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq

# Prints the sender, the receiver and the bytes of each pair.
recorded_bytes() {
  jq -r '[.sends[] | .from as $from | [.to, .bytes] | transpose[] | [$from] + .] | group_by(.[:2])[]
    | "\(.[0][0]) \(.[0][1]) \(map(.[2]) | add)"' "$1"
}

for mode in "" threads; do
  launch -n 6 with-preload DART_TRAFFIC_FILE=traffic.json known_traffic $mode >known
  (($(wc -l <known) >= 6)) || fail "the program knows too little"
  recorded_bytes traffic.json | diff known -
done
expect_json traffic.json '[.format, .version, .num_ranks, .sends[0].messages]' '["dart-traffic",1,6,[300]]'
expect_contains "$(dart-nodemap map --graph traffic.json --nodes '2*3')" "bytes"

# Only rank 0 needs the variable, and the mapping may be off.
launch -n 1 with-preload DART_NODEMAP=off DART_TRAFFIC_FILE=first.json known_traffic threads : \
  -n 5 with-preload known_traffic threads >/dev/null
cmp traffic.json first.json

launch -n 6 with-preload DART_TRAFFIC_FILE=missing/traffic.json known_traffic threads 2>warning | diff known -
expect_equal "$(wc -l <warning)" 1
expect_contains "$(<warning)" "missing/traffic.json"

# The hosts are from a file, since MPICH 5's own MPI_Dist_graph_create hangs across test hosts.
echo '{"format": "dart-job", "version": 1, "nodes": [{"hosts": "n[1-3]", "layout": {"cores": 2}, "units": 2}]}' >job.json
expect_equal "$(DART_JOB_FILE=job.json launch -n 6 with-preload graph_checks)" 33330000

[[ $DART_TEST_MPICC != *5/bin/* ]] || exit 0 # conda-forge's Fortran modules are for another compiler
compiler=$(dirname "$DART_TEST_MPICC")/$(basename "$DART_TEST_MPICC" | sed s/mpicc/mpif90/)
"$compiler" --version >/dev/null 2>&1 || skip "$compiler has no Fortran compiler behind it"
sed s/1-3/1-2/ job.json >two.json
for binding in MPIF_H USE_MPI USE_MPI_F08; do
  "$compiler" "-D$binding" -w -fallow-argument-mismatch -ffree-line-length-none -o "$binding" \
    "$DART_TEST_SOURCE/test/preload/known_traffic.F90"
  ranks=$(DART_JOB_FILE=two.json launch -n 4 with-preload "DART_TRAFFIC_FILE=$binding.json" "./$binding")
  expect_equal "$binding $(tr 0123 1122 <<<"$ranks")" "$binding 1212"
  expect_equal "$binding $(recorded_bytes "$binding.json" | paste -sd,)" \
    "$binding 0 1 768,0 3 1016,1 0 1016,1 2 768,2 1 1016,2 3 768,3 0 768,3 2 1016"
done
