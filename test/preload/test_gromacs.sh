#!/usr/bin/env bash
# Debian's GROMACS under the preload. It links Open MPI, asks for `reorder` with -ddorder cartesian
# and ranks for PME, and stops if rank 0 is renumbered. `test/check gromacs` runs this.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
need_program gmx_mpi
need_namespaces

printf '#include "oplsaa.ff/%s.itp"\n' forcefield spc >topol.top
printf '[ system ]\nwater\n[ molecules ]\n' >>topol.top
printf '%s\n' nsteps=20 nstcalcenergy=10 nstenergy=10 coulombtype=pme fourierspacing=0.14 rcoulomb=0.8 \
  rvdw=0.8 gen-vel=yes gen-seed=1 ld-seed=1 >grompp.mdp
{ gmx solvate -cs spc216 -box 5.586 5.586 3.724 -p topol.top -o conf.gro && gmx grompp; } >setup.log 2>&1 ||
  fail "$(<setup.log)"

# simulate MODE HOSTS PME-RANKS X Y Z: prints the potential and kinetic energy of every tenth step.
simulate() {
  LAUNCH_TIMEOUT=100 with-mpi openmpi launch --hosts "$2" -n $(($3 + $4 * $5 * $6)) \
    with-preload "DART_NODEMAP=$1" GMX_MAXBACKUP=-1 gmx_mpi mdrun -ddorder cartesian -npme "$3" \
    -dd "${@:4}" -ntomp 1 -pin off -dlb no -notunepme \
    -reprod >"$1.log" 2>&1 || fail "$(<"$1.log")"
  printf '%s\n' Potential Kinetic | GMX_MAXBACKUP=-1 gmx energy -xvg none >/dev/null 2>&1
  cat energy.xvg
}

compare() {
  simulate off "$@" >plain
  simulate report "$@" >mapped
  # The sums meet in another order, in single precision.
  paste plain mapped | awk 'function differ(a, b) { return (a - b) ^ 2 > (1e-6 * a) ^ 2 }
    differ($2, $5) || differ($3, $6) { bad = 1 } END { exit bad || NR != 3 }' ||
    fail "the energies differ: $(paste plain mapped)"
  if [[ $DART_TEST_MPI != openmpi ]]; then
    expect_equal "$(grep -c 'passes all calls through' report.log)" 1
    return
  fi
  grep -m 1 '^dart-nodemap: ' report.log | tee gain || true
  [[ $(<gain) =~ :\ ([0-9]+)\ edges.*order\ ([0-9]+) ]] || fail "no mesh was mapped"
  ((BASH_REMATCH[1] < BASH_REMATCH[2])) || fail "no rank has moved"
  paste plain mapped
}

# The PME ranks fill whole planes. Otherwise GROMACS takes old ranks for cells of the new mesh.
compare a:2,b:3,c:4 3 3 2 1
compare a:8,b:8,c:8,d:6 10 5 2 2
