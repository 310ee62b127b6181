#!/usr/bin/env bash
# Real programs under the preload, unmodified: Debian's mpi4py and LAMMPS, which link Open MPI.
# shellcheck source=test/support/script.sh
source "$DART_TEST_SOURCE/test/support/script.sh"
[[ $DART_TEST_MPI == openmpi && -z $DART_TEST_SANITIZE ]] || skip "it needs a plain Open MPI build"
need_namespaces
need_program lmp
/usr/bin/python3 -c 'import mpi4py' 2>/dev/null || skip "mpi4py is not installed"

cat >smooth.py <<'END'
from mpi4py import MPI

cart: MPI.Cartcomm = MPI.COMM_WORLD.Create_cart([2, 4], periods=[False, False], reorder=True)
value: int = cart.rank**2
for _ in range(3):
    value += sum(other or 0 for other in cart.neighbor_allgather(value))
values: "list[int] | None" = cart.gather(value)
moved: bool = MPI.COMM_WORLD.allreduce(cart.rank != MPI.COMM_WORLD.rank, op=MPI.LOR)
if cart.rank == 0:
    print("moved" if moved else "unmoved", values)
END
two=(--hosts "a:4,b:4" -n 8)
read -r how values < <(launch "${two[@]}" /usr/bin/python3 smooth.py)
expect_equal "$how" unmoved
expect_equal "$(launch "${two[@]}" with-preload /usr/bin/python3 smooth.py)" "moved $values"

cat >melt.in <<'END'
processors 2 4 1 grid twolevel 1 1 1 1 map cart/reorder file ${grid}
units lj
lattice fcc 0.8442
region box block 0 6 0 12 0 4
create_box 1 box
create_atoms 1 box
mass 1 1.0
velocity all create 1.44 87287 loop geom
pair_style lj/cut 2.5
pair_coeff 1 1 1.0 1.0 2.5
fix 1 all nve
run 20
print "energies $(pe:%.9f) $(ke:%.9f)"
END
printf 'SwitchName=s1 Nodes=a,d\nSwitchName=s2 Nodes=b,c\nSwitchName=t Switches=s[1-2]\n' >tree.conf
melt() {
  launch --hosts a:2,b:2,c:2,d:2 -n 8 with-preload "DART_NODEMAP=$1" "DART_NETWORK=$PWD/tree.conf" \
    lmp -log none -var grid "$1.grid" -in melt.in | grep '^energies'
}
plain=$(melt off)
expect_equal "$(melt on)" "$plain"
if cmp -s off.grid on.grid; then
  fail "LAMMPS's ranks did not move"
fi
