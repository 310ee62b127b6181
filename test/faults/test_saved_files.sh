#!/usr/bin/env bash
# Each kind of file gives the same result however it was saved, and under any locale.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
seeds=$DART_TEST_SOURCE/test/fuzz/seeds

read_job() { dart-domain-dump --job "$1" --levels network --json --save /dev/stdout; }
read_node() { dart-domain-dump --topology "$1" --json; }
read_hosts() { dart-plan --hostfile "$1" --topology 'core:4 pu:1' --emit rankfile 2>/dev/null; }
read_network() { dart-nodemap show --network "$1" --json; }

crlf() { sed 's/$/\r/'; }
byte_order_mark() { printf '\xef\xbb\xbf' && cat; }
utf16() { crlf | iconv -f UTF-8 -t UTF-16; }
blank_lines() { sed '1s/^/\n/; s/$/\n/'; }
stray_spaces() { sed -E 's/^/ \t/; s/$/  /; s/"(core|numa|cyclic|torus)"([,}])/" \1 "\2/'; }
no_last_newline() { printf %s "$(cat)"; }
no_break_spaces() { sed 's/ /\xc2\xa0/g'; }
capital_keys() { sed -E 's/(switchname|switches|binding|ifhn)=/\U&/Ig'; }

# Turkish has a decimal comma, and its I is not the capital of i.
mkdir 'my files' locales
localedef -i tr_TR -f ISO-8859-9 locales/tr_TR || skip "the locales package is not installed"

# check READER FILE [VARIANT...]
check() {
  local reader=$1 file=$2 expected variant
  shift 2
  expected=$($reader "$file")
  for variant in crlf byte_order_mark utf16 blank_lines stray_spaces no_last_newline "$@"; do
    $variant <"$file" >'my files/a copy'
    [[ $($reader 'my files/a copy') == "$expected" ]] || fail "$file differs with $variant"
  done
  capital_keys <"$file" >capitals
  expect_equal "$(LOCPATH=$PWD/locales LD_LIBRARY_PATH=$DART_TEST_BUILD/test/lib \
    LD_PRELOAD=libturkish_locale.so $reader capitals)" "$expected"
}

for file in "$seeds"/job_file/*.json; do check read_job "$file"; done
for file in "$seeds"/host_file/*; do check read_hosts "$file" no_break_spaces; done
for file in "$seeds"/network_file/*.json; do check read_network "$file"; done
for file in "$seeds"/network_file/{*.conf,fabric.[imp]*}; do
  check read_network "$file" no_break_spaces
done
need_program lstopo-no-graphics
lstopo-no-graphics -i 'pack:2 [numa] core:2 pu:2' node.xml
check read_node node.xml
