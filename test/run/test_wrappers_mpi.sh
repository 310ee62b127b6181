#!/usr/bin/env bash
# Both wrappers under real launchers, on two hosts of a pretended node. Arguments name the MPIs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_namespaces
unset "${!OMP_@}"
node="pack:2 [numa] core:2 pu:2"
first=0,1,2,3 second=4,5,6,7

check_mpi() {
  local on_node=(with-mpi "$1" with-node "$node") as_usual=()
  # This is Open MPI's default for two ranks, which `launch` would turn off.
  [[ $1 == mpich* ]] || as_usual=(--bind-to core:if-supported --map-by core)
  "${on_node[@]}" launch --hosts a:2,b:1 -n 3 "${as_usual[@]}" \
    dart-watch --save "$1" dart-run --report print_mask >masks 2>reports
  expect_equal "$(sort masks)" "0 a $first 2"$'\n'"1 a $second 2"$'\n'"2 b $first,$second 4"
  expect_equal "$(grep : reports | sort)" $'a: 2 ranks\nb: 1 rank'
  dart-domain-dump --job "$1" --json >job.json 2>err
  expect_json job.json '.root.children | map([.host, .unit_ids])' '[["a",[0,1]],["b",[2]]]'
  rm "$1/a.json"
  dart-domain-dump --job "$1" >/dev/null 2>>err
  expect_equal "$(<err)" \
    "dart-domain-dump: warning: Missing ranks: 0-1 of 3; the units are numbered without them."

  # Two jobs start together on one host, each within the CPUs that the user gave its launcher.
  cat >two-jobs <<END
taskset -c $first launch -n 2 dart-run print_mask >one &
taskset -c $second launch -n 2 sh -c 'dart-run print_mask; true' >two
wait
launch -n 2 taskset -c 2-5 dart-run print_mask >three
END
  "${on_node[@]}" with-hosts -- bash two-jobs
  expect_equal "$(for job in one two three; do sort $job | cut -d ' ' -f 3; done | xargs)" \
    "0,1 2,3 4,5 6,7 2,3 4,5"
}

(($# > 0)) || set -- mpich openmpi
for mpi in "$@"; do
  need_mpi "$mpi"
  check_mpi "$mpi"
done
