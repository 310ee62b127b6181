#!/usr/bin/env bash
# Real control groups, where this machine lets the test make some below its own.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_two_cpus
leaves='[.. | objects | select(.scope == "unit")] | sort_by(.unit_ids)'

# own_group CONTROLLER: the folder of this process's group, in v1 or else v2.
own_group() {
  local path
  path=$(sed -nE "s/^[0-9]+:([^:]*,)?$1(,[^:]*)?://p" /proc/self/cgroup)
  if [[ -n $path ]]; then
    echo "/sys/fs/cgroup/$1$path"
  else
    echo "/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup)"
  fi
}

make_group() {
  mkdir "$1" 2>/dev/null || skip "this machine allows no control groups"
  cleanups=("rmdir $(printf %q "$1")" "${cleanups[@]}")
}

cat >in-group <<'END'
#!/bin/sh
echo $$ >"$1/cgroup.procs" && shift && exec "$@"
END
chmod +x in-group
dump=(taskset -c "$first_cpu,$second_cpu" dart-domain-dump --json --mhz 1000)

# The quota is on the parent of the units' group.
job=$(own_group cpu)/dart-test-$$
make_group "$job"
make_group "$job/step"
if [[ -e $job/cpu.max ]]; then
  echo "150000 100000" >"$job/cpu.max"
else
  { echo 150000 >"$job/cpu.cfs_quota_us"; } 2>/dev/null || skip "this machine allows no quota"
fi
launch -n 1 ./in-group "$job/step" "${dump[@]}" >one.json
expect_json one.json "$leaves | map([.thread_limit, .dmhz])" '[[1,1500]]'
launch -n 2 ./in-group "$job/step" "${dump[@]}" >two.json
expect_json two.json "$leaves | map(.dmhz)" '[750,750]'

# With a cpuset for each task, the leader must still see the other's CPU.
sets=$(own_group cpuset)
[[ -e $sets/cpuset.effective_mems ]] || exit 0
for cpu in "$first_cpu" "$second_cpu"; do
  make_group "$sets/dart-test-$$-$cpu"
  cat "$sets/cpuset.effective_mems" >"$sets/dart-test-$$-$cpu/cpuset.mems"
  echo "$cpu" >"$sets/dart-test-$$-$cpu/cpuset.cpus"
done
launch -n 1 ./in-group "$sets/dart-test-$$-$first_cpu" dart-domain-dump --json : \
  -n 1 ./in-group "$sets/dart-test-$$-$second_cpu" dart-domain-dump --json >sets.json
expect_json sets.json "$leaves | map(.cpus)" "[\"$first_cpu\",\"$second_cpu\"]"
launch -n 1 ./in-group "$sets/dart-test-$$-$second_cpu" dart-domain-dump --json >one-set.json
expect_json one-set.json '.root.children[0].cpus' "\"$second_cpu\""
