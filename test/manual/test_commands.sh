#!/usr/bin/env bash
# Runs each "$ " command in the manual's console blocks, and compares its output with the lines
# below it, where "..." stands for any lines. A command that shows no output must succeed.
# Arguments, if any, name the pages.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
shopt -s extglob

mkdir bin
printf '#!/bin/sh\nexec launch "$@"\n' >bin/mpiexec
chmod +x bin/mpiexec
PATH=$PWD/bin:$PATH
num_run=0
num_wrong=0

# check PLACE COMMAND EXPECTED-LINE...
check() {
  local place=$1 command=$2 pattern='' line actual status=0
  shift 2
  for line in "$@"; do
    if [[ $line == ... ]]; then
      pattern+='*'
    else
      pattern+=${line//@([][\\*?+@!()|])/\\&}$'\n'
    fi
  done
  (cd page && bash -o pipefail -c "$command") >output 2>&1 </dev/null || status=$?
  actual=$(<output)
  [[ -z $actual ]] || actual+=$'\n'
  ((++num_run))
  # shellcheck disable=SC2053 # it is a pattern
  if [[ $actual != $pattern ]] || (($# == 0 && status != 0)); then
    echo "$place: exit status $status from: $command"
    diff <(printf '%s\n' "$@") output || true
    ((++num_wrong))
  fi
}

# Each page starts with a fresh copy of the examples, and its commands run in order.
check_page() {
  local page=$1 number=0 is_inside=false line place command='' expected=()
  rm -rf page
  mkdir -p page/doc
  cp -r "$DART_TEST_SOURCE/doc/examples" page/doc
  while IFS= read -r line; do
    ((++number))
    if ! $is_inside; then
      [[ $line != '```console' ]] || is_inside=true
    elif [[ $command == *[\\\|] && ${#expected[@]} == 0 ]]; then
      command+=$'\n'$line
    elif [[ $line == '$ '* || $line == '```' ]]; then
      [[ -z $command ]] || check "$place" "$command" "${expected[@]}"
      place=$page:$number command=${line:2} expected=()
      [[ $line != '```' ]] || is_inside=false command=
    else
      expected+=("$line")
    fi
  done <"$DART_TEST_SOURCE/$page"
}

pages=("$@")
(($# > 0)) || mapfile -t pages < <(cd "$DART_TEST_SOURCE" && printf '%s\n' README.md doc/*.md)
for page in "${pages[@]}"; do check_page "$page"; done
((num_run > 0)) || fail "the pages show no command"
((num_wrong == 0)) || fail "$num_wrong of $num_run commands do not do what the manual shows"
