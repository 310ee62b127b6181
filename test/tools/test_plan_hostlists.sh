#!/usr/bin/env bash
# Host lists expand as Slurm expands them.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
# shellcheck source=test/tools/plan_support.sh
source "$DART_TEST_SOURCE/test/tools/plan_support.sh"
need_program scontrol
need_namespaces

printf 'ClusterName=test\nSlurmctldHost=localhost\n' >slurm.conf
export SLURM_CONF=$PWD/slurm.conf

lists=("r[1-2]n[08-11],gpu7" "n[9-010]" "n[1,1,03],n1" "[8-11]" "a[1-2][3-4]" "a,,b c")
for ((round = 0; round < ${PLAN_ROUNDS:-30}; round++)); do
  list=
  for separator in "" ","; do
    list+=$separator
    draw 5
    for ((brackets = drawn; brackets > 0; brackets--)); do
      pick n gpu- r0x ""
      list+=$picked
      pick 1-3 08-11 "7,2" "099-101,5" "0,00" 4
      list+="[$picked]"
    done
    [[ $list == *"]" ]] || list+=login
  done
  lists+=("$list")
done

for list in "${lists[@]}"; do
  in_bed scontrol show hostnames "$list" >expected
  dart-plan --hosts "$list" --launcher hydra --topology pu:1 --emit hosts | diff - expected ||
    fail "$list expands otherwise"
done
