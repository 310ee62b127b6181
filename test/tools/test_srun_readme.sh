#!/usr/bin/env bash
# The README's batch script runs as written, on two sockets of 28 cores with and without hyperthreads.
# shellcheck source=test/tools/slurm_support.sh
source "$DART_TEST_SOURCE/test/tools/slurm_support.sh"
[[ $DART_TEST_MPI == mpich ]] || skip "only MPICH starts under srun --mpi=pmi2"
on_clusters 4 "pack:2 [numa] core:28 pu:2(indexes=2*56:1*2)" "pack:2 [numa] core:28 pu:1"

awk '/^#!\/bin\/bash/ { is_script = 1 } /^```/ { is_script = 0 } is_script' "$DART_TEST_SOURCE/README.md" >job
ln -s "$(command -v print_mask)" app
cp "$DART_TEST_BUILD/test/lib/libyield_when_idle.so" /run/bed
output=$(LD_PRELOAD=/run/bed/libyield_when_idle.so:$LD_PRELOAD batch job)
expect_contains "$output" "No findings"
sockets=("$(hwloc-calc --po -I pu package:0 | tr , '\n' | sort -n | paste -sd,)"
  "$(hwloc-calc --po -I pu package:1 | tr , '\n' | sort -n | paste -sd,)")
expect_equal "$(grep '^[0-7] n' <<<"$output" | sort -n)" \
  "$(for rank in {0..7}; do echo "$rank n$((rank / 2 + 1)) ${sockets[rank % 2]} 28"; done)"
