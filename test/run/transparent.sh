# shellcheck shell=bash

# status_of COMMAND...
status_of() {
  local status=0
  "$@" 2>>statuses.err || status=$?
  echo $status
}

# expect_transparent WRAPPER...: a program's input, output, status, signals, files and children are
# what they would be without it.
# shellcheck disable=SC2016 # the inner shells expand them
expect_transparent() {
  local state='grep -E "^Sig(Ign|Blk|Pnd)|^ShdPnd" /proc/self/status; ls /proc/self/fd; echo $PPID'
  expect_equal "$(echo in | "$@" -- sh -c 'cat; echo "$0" >&2' --smt 2>&1)" $'in\n--smt'
  expect_equal "$(status_of "$@" sh -c 'exit 3')" 3
  expect_equal "$(status_of "$@" sh -c 'kill -TERM $$')" 143
  expect_equal "$(status_of "$@" ./missing)" 127
  expect_equal "$(status_of "$@" /)" 126
  expect_contains "$(<statuses.err)" "cannot run ./missing: No such file"
  expect_equal "$(status_of "$@" perl -e 'exit(wait() == -1 ? 0 : 1)')" 0
  sh -c "$state" >plain
  "$@" sh -c "$state" >wrapped
  diff plain wrapped
  expect_equal "$(env --ignore-signal=PIPE,CHLD "$@" grep SigIgn /proc/self/status)" \
    "$(env --ignore-signal=PIPE,CHLD grep SigIgn /proc/self/status)"
}
