#!/usr/bin/env bash
# dart-watch on real processes. What it expects holds on a busy machine too.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
unset "${!OMP_@}"

expect_refusal "needs --save DIR" dart-watch touch ran
expect_refusal "limit of 3600 seconds" dart-watch --save d --interval 1e9 touch ran
expect_refusal "--interval takes a number of seconds above 0, and got 'nan'" dart-watch --interval nan
expect_refusal "need --pid" dart-watch --save d --json touch ran
expect_refusal "just one of" dart-watch --pid 1 --name a
expect_refusal "give a program" dart-watch
expect_refusal "a list takes commas" dart-watch --pid 1 2
expect_refusal "'1,x' is no list" dart-watch --pid 1,x
expect_refusal "there is no process 4194305 on this host" dart-watch --pid 4194305
expect_refusal "no process of yours on this host is called 'no such name'" dart-watch --name "no such name"
expect_refusal "a finding to ignore" dart-watch --pid $$ --ignore nothing
[[ ! -e ran ]] || fail "a bad option started the program"
mkdir empty
expect_refusal "empty is a folder with no file that dart-watch has saved" dart-domain-dump --job empty

# shellcheck source=test/run/transparent.sh
source "$DART_TEST_SOURCE/test/run/transparent.sh"
expect_transparent dart-watch --save brief/run
expect_contains "$(dart-domain-dump --job brief/run --check)" "1 unit was watched for less than a second"

touch file
expect_equal "$(dart-watch --save file/d echo ran 2>err)" ran
expect_equal "$(<err)" "dart-watch: warning: this host is not watched: cannot make the folder file/d: Not a directory"
# shellcheck disable=SC2016 # the inner shell expands it
dart-watch --save gone --interval 0.05 sh -c 'rm -r gone; touch gone; until [ -s err ]; do sleep 0.1; done; sleep 0.3' 2>>err 3>err
expect_equal "$(grep -c . err)" 1
expect_contains "$(<err)" "dart-watch: warning: the watch ends here: cannot save gone/"

# Ranks that sleep. One has a child of the same name, and that name is no plain word.
name=$'s) 1\e[1m"<b>'$((RANDOM % 900))
cp "$(command -v sleep)" "$name"
pids=()
for rank in 1 0; do
  # shellcheck disable=SC2016 # the inner shell expands them
  env SECRET=hidden OMP_PLACES=cores MPI_LOCALNRANKS=2 PMI_SIZE=2 {PMI_RANK,MPI_LOCALRANKID}=$rank \
    sh -c '"$0" 100 & echo $! >>children; exec "$0" 100' "./$name" &
  pids+=($!)
done
cleanups+=("kill ${pids[*]} \$(<children)")
until [[ $(grep -lsF "$name" /proc/[0-9]*/comm | wc -l) == 4 ]]; do sleep 0.1; done
dart-watch --name "$name" --seconds 0.1 >table || (($? == 1))
expect_equal "$(awk '/asleep/ { print $1, $2, $3, $(NF - 4) }' table)" "0 0 ${pids[1]} 2"$'\n'"1 1 ${pids[0]} 2"
expect_contains "$(<table)" 's) 1\x1b[1m"<b>'
dart-watch --pid "${pids[*]}" --seconds 0.1 --save asleep --json >watched.json || (($? == 1))
dart-domain-dump --job asleep --json | diff - watched.json
expect_json asleep/*.json '.watch.units[0] | [.name, .variables]' "$(jq -nc --arg name "$name" '[$name, "OMP_PLACES=cores"]')"
! grep -r hidden asleep || fail "a variable was kept that places nothing"

if ((EUID == 0)) && setpriv --reuid=65534 true 2>/dev/null; then
  chmod 755 .
  cp "$(command -v dart-watch)" .
  expect_refusal "process ${pids[0]} is another user's" setpriv --reuid=65534 ./dart-watch --pid "${pids[0]}"
  expect_refusal "only another user's" setpriv --reuid=65534 ./dart-watch --name "$name"
fi

# The program outlives its watcher unharmed, and its file stays whole.
echo "$PWD/killed" >folder
# shellcheck disable=SC2016 # the inner shell expands it
dart-watch --save "$PWD/killed" sh -c 'kill -KILL $(grep -lsxzFf folder /proc/[0-9]*/cmdline | cut -d / -f 3); echo alive' >out 2>&1
expect_equal "$(<out)" alive
dart-domain-dump --job killed >/dev/null

if [[ -z $DART_TEST_SANITIZE ]] && unshare -rm true 2>/dev/null; then
  expect_equal "$(unshare -rm sh -c 'mount -t tmpfs none /proc && dart-watch --save d echo ran' 2>&1)" \
    $'dart-watch: warning: this host is not watched: /proc shows none of the processes\nran'
  expect_equal "$(unshare -rm sh -c 'mount -t tmpfs -o size=4k none empty && echo >empty/full &&
    dart-watch --save empty echo ran && ls -A empty' 2>&1)" \
    "dart-watch: warning: this host is not watched: cannot save empty/$HOSTNAME.json: No space left on device"$'\nran\nfull'
fi

# Stacked threads wait for each other whatever else runs. The program is a script's child.
need_program busy
[[ -e /proc/self/schedstat ]] || skip "the kernel keeps no statistics"
need_two_cpus
OMP_NUM_THREADS=2 OMP_PLACES=threads OMP_PROC_BIND=master dart-watch --save stacked sh -c 'busy 2.2; true' >/dev/null
dart-domain-dump --job stacked --json >stacked.json
expect_json stacked.json '.findings[] | select(.id == "threads-stacked") | [.severity, .lost_fraction > 0.2, (.harm | test("busy, pid.*2 busy threads"))]' \
  '["fault",true,true]'
expect_contains "$(jq -r '.findings[0].fix["dart-run"]' stacked.json)" "--pin close"
expect_contains "$(dart-domain-dump --job stacked --html)" "--pin close"
