#!/usr/bin/env bash
# Bash's completion offers each program's options, and only values that the program takes.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=tools/completion/dart-locality.bash
source "$DART_TEST_SOURCE/tools/completion/dart-locality.bash"

# offers WORD...: for the last.
offers() {
  COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
  _dart_locality "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
  echo "${COMPREPLY[*]}"
}

expect_equal "$(offers dart-domain-dump --ht)" --html
expect_equal "$(offers dart-plan -n 4 --traf)" --traffic
expect_equal "$(offers dart-plan --emit = rank)" "rankfile rank-order"
expect_equal "$(offers dart-plan --hostfile '')" ""
expect_equal "$(offers dart-plan -- ./app --traf)" ""
expect_equal "$(offers dart-run --dry)" --dry-run
expect_contains "$(offers dart-watch --save d dart-ru)" dart-run
expect_equal "$(offers dart-nodemap pr)" probe
expect_equal "$(offers dart-nodemap map --gr)" --graph

# A refusal lists the right values.
for option in "dart-plan --launcher" "dart-plan --emit" "dart-run --pin"; do
  read -ra words <<<"$option"
  "${words[@]}" wrong 2>refusal && fail "$option takes anything"
  for value in $(offers "${words[@]}" ''); do expect_contains "$(<refusal)" "$value"; done
done
