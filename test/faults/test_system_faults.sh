#!/usr/bin/env bash
# The programs with a full disk, a closed pipe, a PAPI that does not start, and no /sys or cgroups.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program jq
if [[ ${1-} != --in-namespaces ]]; then # so that the mounts below stay private
  need_namespaces
  with-hosts -- bash "${BASH_SOURCE[0]}" --in-namespaces
  exit
fi

# Each prints more than a pipe holds.
dump=(dart-domain-dump --topology 'core:8 pu:1' --unit all --nodes 2000 --json)
plan=(dart-plan --topology 'core:8 pu:1' --host 'n[1-2000]:8' --emit json)
show=(dart-nodemap show --network torus:200x200 --json)
map=(dart-nodemap map --dims 200x200 --nodes '400*100' --json)

mkdir disk
mount -t tmpfs -o size=4k tmpfs disk
cleanups+=("umount disk")
echo old >disk/file
expect_refusal "No space left on device" "${dump[@]}" --save disk/file
expect_refusal "No space left on device" "${plan[@]}" --save disk/file
expect_refusal "No space left on device" "${show[@]}" --save disk/file
expect_refusal "No space left on device" dart-nodemap map --dims 4 --nodes '2*2' --svg=disk/file
expect_equal "$(ls -A disk) $(<disk/file)" "file old"

to_full_disk() {
  "$@" >/dev/full
}
# As under `head`, where a message would be noise.
expect_quiet_end() {
  local status=0
  "$@" 2>errors | head -c 1 >/dev/null || status=$?
  expect_equal "$status $(grep -v warning errors)" "2 "
}
for check in "expect_refusal space to_full_disk" expect_quiet_end; do
  $check "${dump[@]}"
  $check "${plan[@]}"
  $check "${show[@]}"
  $check "${map[@]}"
done

live=(dart-domain-dump --json)
# PAPI is asked only where nothing else states the clock.
if [[ $(launch -n 1 "${live[@]}") == *'"papi"'* ]]; then
  launch -n 2 preloading "$DART_TEST_BUILD/test/lib/libbroken_papi.so" env DART_LOG_LEVEL=warn \
    "${live[@]}" >tree.json 2>warnings
  expect_contains "$(<warnings)" "PAPI did not start"
  expect_json tree.json '.root | [.num_units, .min_cpu_mhz, .dmhz]' '[2,null,null]'
else
  echo "PAPI is not the source of the clock here, so its failure is not tested"
fi

export UCX_LOG_FILE=stderr # it complains of a missing /sys on standard output
for hidden in /sys/fs/cgroup /sys; do
  [[ -d $hidden ]] || continue
  mount -t tmpfs tmpfs "$hidden"
  launch -n 2 "${live[@]}" >tree.json
  expect_json tree.json '[.root.num_units, .root.num_nodes, .root.num_cores > 0]' '[2,1,true]'
done
