#!/usr/bin/env bash
# Debian's LAMMPS is recorded, planned and launched again, on hosts with real links.
# `test/check lammps` runs this.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program lmp
need_shared_data
if [[ -z ${DART_TEST_HAS_UPLINK-} ]]; then
  need_namespaces
  with-mpi openmpi with-uplink 10gbit h0,h1,h2,h3 h4,h5,h6,h7 bash "${BASH_SOURCE[0]}"
  exit
fi
mkdir bin
ln -s /usr/bin/mpirun.openmpi bin/mpirun
PATH=$PWD/bin:$PATH

plan=(dart-plan --launcher openmpi --hosts 'h[0-7]:6' --bind-to none)

link_bytes() {
  ip -json -stats link | jq '[.[] | select(.ifname | startswith("port")).stats64.rx.bytes] | add'
}

# run LOG [PLAN-OPTION...] -- PROGRAM...: prints the bytes that the hosts have sent.
run() {
  local before
  before=$(link_bytes)
  "${plan[@]}" --emit command --mca mpi_yield_when_idle 1 "${@:2}" | tee "$1.sh" | timeout 250 sh >"$1" ||
    fail "$(cat "$1.sh" "$1")"
  echo $(($(link_bytes) - before))
}

results() {
  sed -n '/^ *Step/,/^Loop/p' "$1" | grep -v ^Loop
}

lammps=(lmp -in "$DART_TEST_SHARED/graphs/lammps-rcb.in" -log none)
plain=$(run plain -- with-preload DART_TRAFFIC_FILE=traffic.json "${lammps[@]}")
ordered=$(run ordered --traffic traffic.json -- "${lammps[@]}")
expect_equal "$(results plain | wc -l)" 3
expect_equal "$(results ordered)" "$(results plain)"

planned=$("${plan[@]}" --traffic traffic.json --emit json | jq '.order | .rank_order_cut - .cut')
echo "The links carried $plain bytes, and then $((plain - ordered)) fewer. The plan said $planned fewer."
((planned > 0 && 10 * (plain - ordered) > 9 * planned && 10 * (plain - ordered) < 11 * planned)) ||
  fail "the plan is not what the links show"
