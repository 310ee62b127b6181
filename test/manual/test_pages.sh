#!/usr/bin/env bash
# The manual against the code: its links lead somewhere, and its reference leaves nothing out.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
cd "$DART_TEST_SOURCE"

anchors_of() {
  sed -nE 's/^#+ //p' "$1" | tr '[:upper:] ' '[:lower:]-' | tr -cd 'a-z0-9_\n-'
}

for page in README.md doc/*.md; do
  while read -r link; do
    target=$page
    [[ $link == '#'* ]] || target=$(dirname "$page")/${link%#*}
    [[ $link != ../* ]] || fail "$page links to $link, which an install lacks"
    [[ -e $target ]] || fail "$page links to $link, which is missing"
    [[ $link != *'#'* ]] || grep -qx -e "${link#*#}" <<<"$(anchors_of "$target")" ||
      fail "$page links to $link, which is no heading"
  done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
  [[ $page == *README.md ]] || grep -qF "(${page#doc/})" doc/README.md || fail "the index omits $page"
done

calls=$(grep -ohP 'DART_API [^(]*\b\Kdart_\w+(?=\()' --exclude=dart_fortran.h \
  dart-if/include/dash/dart/if/*.h)
variables=$(grep -rohP '"\KDART_[A-Z_]+(?=")' dart-impl tools --include='*.c')
for name in $calls $variables; do
  grep -qw "$name" doc/reference.md || fail "doc/reference.md omits $name"
done
# shellcheck disable=SC2016 # these backticks are Markdown's
expect_equal "$(grep -oP '\w+(?=`°)' doc/reference.md | LC_ALL=C sort)" \
  "$(sed -n 's/^core //p' test/install/exports.txt)"

# The README's program is one that the tests run.
# shellcheck disable=SC2016 # these backticks are Markdown's
expect_contains "$(<doc/examples/thread_share.c)" "$(sed -n '/^```c$/,/^```$/{//!p}' README.md)"
