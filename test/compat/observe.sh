# shellcheck shell=bash
# Runs a release's tables against the build, for `record` and for the tests.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
compat=$DART_TEST_SOURCE/test/compat
headers=$DART_TEST_SOURCE/dart-if/include
module=$DART_TEST_SOURCE/dart-if/fortran/dart_locality.f90
mapfile -t variables < <(compgen -e | grep -P '^(DART_(?!TEST)|SLURM|PBS|LSB|PE_|OMP_|NO_COLOR)')
unset "${variables[@]}"
export LC_ALL=C

# ---- What the rows of the tables call. A release's rows stay, so these keep their meaning. ----

# shellcheck disable=SC2034 # the rows use it
scopes='[.root | recurse(.children[0]; . != null) | .scope]'

has() { if [[ $(cat) == *"$1"* ]]; then echo yes; else echo no; fi; }
on_node() { "$1" --topology 'pack:2 numa:1 l3:1 l2:2 l1:2 core:1 pu:2' "${@:2}"; }
plan_json() { on_node dart-plan --emit json "${@:2}" | jq -c "$1"; }
# Each rank's host, and then each rank's CPUs.
plan() {
  on_node dart-plan --emit hosts "$@" &&
    on_node dart-plan --emit json "$@" | grep -oP '"cpus":\s*"\K[^"]*'
}
openmpi() { plan --launcher openmpi --hosts a:4,b:4 "$@"; }
hydra() { plan --launcher hydra --hosts a:2,b:1 "$@"; }
passes_on() { on_node dart-plan --hosts a:1 --launcher "$@" --emit command | has " ${*:2}"; }
emit() {
  on_node dart-plan --launcher openmpi --hosts a:2,b:1 --map-by socket --bind-to core --emit "$1" \
    -- app x
}
dump() { dart-domain-dump --job input/switches.json --json "${@:2}" | jq -c "$1"; }
four_units() {
  on_node dart-domain-dump --unit=all{,,,} --json |
    jq -c '[.. | select(.scope? == "unit")] | sort_by(.unit_ids) | map(.cpus)'
}
map() { dart-nodemap map --json "${@:2}" | jq -c "$1"; }
in_color() {
  script -qec 'dart-domain-dump --job input/switches.json' /dev/null </dev/null | has $'\e['
}
live() { HWLOC_SYNTHETIC='core:3 pu:1' launch -n 1 dart-domain-dump --json | jq -c "$1"; }
network() {
  launch -n 1 dart-domain-dump --save new/live.json >/dev/null &&
    jq -c '.network | [.kind, .source, (.switches | length)]' new/live.json
}
preloaded() { DART_JOB_FILE=input/switches.json launch -n 4 with-preload "$scratch/preloaded"; }

# ---- Running the tables ----

# enter FOLDER: goes to a copy of a release's folder, where the rows may write into new/.
enter() {
  cd "$(mktemp -d -p "$scratch")"
  cp -r "$1/." .
  mkdir new
}

prepare_mpi() {
  need_namespaces
  need_program script
  "$DART_TEST_MPICC" -D_GNU_SOURCE -shared -fPIC "$compat/preloaded.c" -o "$scratch/preloaded.so" -ldl
  "$DART_TEST_MPICC" "$scratch/preloaded.so" -o "$scratch/preloaded"
  mkdir "$scratch/mocks"
  printf '#!/bin/sh\ncat input/fabric.ibnetdiscover\n' >"$scratch/mocks/ibnetdiscover"
  chmod +x "$scratch/mocks/ibnetdiscover"
  PATH=$scratch/mocks:$PATH
}

# result_of COMMAND: its output on one line, and its exit status unless that is 0. There is one such
# line for each choice in an <a|b>.
result_of() {
  local command=$1 choices choice output status=0 pattern='<([^<>|]*(\|[^<>|]*)+)>'
  if [[ $command =~ $pattern ]]; then
    local before=${command%%"${BASH_REMATCH[0]}"*} after=${command#*"${BASH_REMATCH[0]}"}
    IFS='|' read -ra choices <<<"${BASH_REMATCH[1]}"
    for choice in "${choices[@]}"; do result_of "$before$choice$after"; done
    return
  fi
  output=$(eval "$command" 2>/dev/null </dev/null) || status=$?
  output=${output//$'\n'/ }
  ((status == 0)) || output+="${output:+ }(status $status)"
  echo "${output:-(nothing)}"
}

# observe_table FILE prints the table again, with the build's results.
observe_table() {
  local line results
  while IFS= read -r line; do
    if [[ -n $line && $line != '#'* ]]; then
      results=$(result_of "${line% => *}" | uniq)
      line="${line% => *} => ${results//$'\n'/ BUT ALSO }"
    fi
    echo "$line"
  done <"$1"
}

# observe_outputs writes the build's version of each file of outputs.txt into new/.
observe_outputs() {
  local name command saved
  while read -r name command; do
    [[ -n $name && $name != '#'* ]] || continue
    saved=new/$name
    (eval "$command") >printed 2>errors </dev/null || (($? == 1)) || fail "$command: $(<errors)"
    [[ -e $saved ]] || mv printed "$saved"
  done <outputs.txt
}

# observe_constants FILE prints each line's expression again, with its value in the headers.
observe_constants() {
  {
    printf '#include <%s>\n' stdio.h stdint.h dash/dart/if/dart.h dash/dart/if/dart_mpi.h
    echo 'int main(void) {'
    sed -E 's/ => .*//; s/.*/printf("& => %ld\\n", (long)(intptr_t)(&));/' "$1"
    echo '}'
  } >new/constants.c
  "$DART_TEST_MPICC" -I "$headers" new/constants.c -o new/constants && new/constants
}

list_headers() {
  (cd "$headers" && find . -name '*.h' -printf '%P\n' | sort)
}

list_fortran_names() {
  sed -z 's/&\n//g' "$module" | grep -oP '^[^!]*\bpublic :: \K[^!]*' | grep -oiP '\bdart_\w+' | sort
}
