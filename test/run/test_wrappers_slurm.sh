#!/usr/bin/env bash
# Both wrappers under the real srun, on two pretended nodes.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
if [[ ${1-} != --inside ]]; then
  with-slurm "pack:2 [numa] core:2 pu:2" 2 bash "$0" --inside || exit
  exit
fi
unset "${!OMP_@}"
step=(timeout 120 srun -I60)

salloc -Q --exclusive -N2 "${step[@]}" -n3 --cpu-bind=cores dart-watch --save saved dart-run print_mask >masks
expect_equal "$(sort masks)" $'0 n1 0,1,2,3 2\n1 n1 4,5,6,7 2\n2 n2 0,1,2,3,4,5,6,7 4'
rm saved/n2.json
expect_contains "$(dart-domain-dump --job saved --check)" "Missing host: n2. Missing rank: 2 of 3."

# What Slurm has kept from a step may be another step's.
salloc -Q --exclusive -N1 "${step[@]}" -n2 -c2 dart-run print_mask >masks
expect_equal "$(sort masks)" $'0 n1 0,1 1\n1 n1 4,5 1'

# Two jobs share a node without cgroups, and neither takes the other's CPUs.
cat >rank <<'END'
#!/bin/sh
print_mask >"$1.$SLURM_PROCID"
until [ -e finish ]; do sleep 0.2; done
END
chmod +x rank
cleanups+=("touch finish" wait)
for job in one two; do
  "${step[@]}" -J $job -w n1 -n2 -c2 --distribution=block:block dart-run ./rank $job &
done
until [[ -s one.0 && -s one.1 && -s two.0 && -s two.1 ]]; do sleep 0.1; done
expect_equal "$(cut -d ' ' -f 3 one.? two.? | sort | xargs)" "0,1 2,3 4,5 6,7"
touch finish
wait
rm finish

# A running job is covered from outside. Its batch script and its srun are no units.
id=$(sbatch --parsable -o batch.out -N2 -n4 --wrap 'srun dart-run ./rank batch')
until [[ -s batch.0 && -s batch.1 && -s batch.2 && -s batch.3 ]]; do sleep 0.1; done
"${step[@]}" --overlap --jobid "$id" -N2 -n2 --ntasks-per-node=1 \
  dart-watch --slurm-job "$id" --seconds 0.2 --save running
dart-domain-dump --job running --save running.json >/dev/null
expect_json running.json '.watch | [.gaps, (.units | map([.rank, .name]))]' \
  '[null,[[0,"rank"],[1,"rank"],[2,"rank"],[3,"rank"]]]'
expect_refusal "no process of yours on this host is in the Slurm job '999'" dart-watch --slurm-job 999
