#!/usr/bin/env bash
# dart-plan as users run it: files as they save them, messages, exit statuses and saved jobs.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}" PE_HOSTFILE
need_program jq

plan() {
  dart-plan --local login --topology "package:2 numa:1 core:2 pu:1" "$@"
}

expect_contains "$(dart-plan --help)" "rankfile"
expect_contains "$(dart-plan --version)" "dart-plan (dart-locality)"
expect_equal "$(plan --emit hosts | xargs)" "login login login login"
expect_equal "$(SLURM_JOB_NODELIST="n[1-2]" SLURM_TASKS_PER_NODE=2,1 plan -emit=hosts | xargs)" \
  "n1 n1 n2"

mkdir "my files"
file="my files/hosts"
printf 'a slots=2\nb slots=1 max_slots=2\n' >"$file"
plan --hostfile "$file" --emit json >clean.json 2>err
expect_equal "$(<err)" ""
expect_json clean.json '[.format, .version, .launcher, .num_ranks, .threads]' \
  '["dart-plan",1,"openmpi",3,null]'
expect_json clean.json '.hosts[1]' \
  '{"name":"b","slots":1,"max_slots":2,"num_cores":4,"num_ranks":1,"state":"full"}'
expect_json clean.json '.ranks[1]' '{"rank":1,"host":"a","cpus":"2-3","bound":true}'

# expect_forgiven WORDS: the file gives the clean plan with a warning, which --strict makes fatal.
expect_forgiven() {
  plan --hostfile "$file" --launcher openmpi --emit json >odd.json 2>err
  expect_equal "$(jq -c .ranks odd.json)" "$(jq -c .ranks clean.json)"
  if [[ -z $1 ]]; then
    expect_equal "$(<err)" ""
  else
    expect_contains "$(<err)" "$file:$1"
    expect_refusal "$file:${1%%:*}: Open MPI" plan --hostfile "$file" --launcher openmpi --strict
  fi
}
while IFS='|' read -r text words; do
  printf '%b' "$text" >"$file"
  expect_forgiven "$words"
done <<'END'
\n a\tslots = 2 \n\nb slots=1|
a slots=2\r\nb slots=1\r\n|1: warning: Open MPI refuses the CRLF
\xef\xbb\xbfa slots=2\nb slots=1\n|1: warning: Open MPI fails on the byte order mark
a slots=2\nb Slots=1\n|2: warning: Open MPI refuses the capitals in 'Slots=1'
a slots=2\nb maxslots=1\n|2: warning: Open MPI refuses 'maxslots=1'; write max_slots=
a:2\nb:1\n|1: warning: Open MPI finds no count
a slots=2 b slots=1\n|1: warning: Open MPI reads one host a line
END
printf 'a slots=2\nb slots=1\n' | iconv -t UTF-16 >"$file"
expect_forgiven "1: warning: Open MPI cannot read the encoding"

# Open MPI does merge these, so even a strict plan only warns.
printf 'a.east\na.west\n' >"$file"
expect_equal "$(plan --hostfile "$file" --strict --emit hosts 2>err | xargs)" "a a"
expect_contains "$(<err)" "$file:2: warning: Open MPI cuts names at the first dot"

printf 'a\nb slots=many\n' >"$file"
expect_refusal "$file:2: 'slots=many'" plan --hostfile "$file"
expect_refusal "missing" plan --hostfile missing
expect_refusal "--oversubscribe" plan --hosts a -n 5
expect_refusal "unexpected word 'hosts'" plan hosts
expect_refusal "no form 'xml'" plan --emit xml
expect_refusal "table or json" plan --suggest --emit hosts
expect_refusal "no plan to --save" plan --suggest --save job.json
expect_refusal "nonsense" dart-plan --topology nonsense
expect_refusal "cannot write" sh -c 'dart-plan --topology pu:1 >/dev/full'

expect_equal "$(plan --hosts a -n 1 --bind-to none --emit command -- ./app -n 'x y')" \
  "mpirun --host a:1 -n 1 --map-by slot --bind-to none ./app -n 'x y'"
plan --hosts a,b --bynode --threads 2 --emit hostfile >/dev/null 2>err
expect_contains "$(<err)" "needs -n 4 --map-by node"
expect_contains "$(<err)" "holds no bindings"

plan --suggest --hosts "a,gpu[1-2]" --topology "gpu[1-2]=package:1 core:8 pu:1" --emit json >advice.json
expect_json advice.json '[.topologies[] | [.num_hosts, (.splits[] | select(.recommended).threads)]]' \
  '[[1,2],[2,8]]'

# A form that cannot express the plan leaves no job file behind.
expect_refusal "cannot express" plan --host a:2,b:3 --bynode --emit hydra --save job.json
[[ ! -e job.json ]] || fail "a job was saved"

# A fix gives whole cores where there is one for each rank.
dart-plan --hosts a --topology "numa:1 core:7 pu:2" --threads 3 --check --emit json >odd.json || (($? == 1))
expect_json odd.json '.findings[0].fix | [.hydra, .openmpi, .openmpi5] | map(sub(".*[ :]"; ""))' \
  '["0-7,8-13","0-7,8-13","0-7,8-13"]'

# Evening out the hosts takes b past its slots.
plan --host a:3,b:1 --check --emit json >uneven.json || (($? == 1))
expect_json uneven.json '.findings[] | select(.id == "uneven-nodes").fix.openmpi5' \
  '"--map-by ppr:2:node:PE=2 --bind-to core --oversubscribe"'
expect_refusal "OMP_NUM_THREADS must be" plan -x OMP_NUM_THREADS=4,x
