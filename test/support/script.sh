# shellcheck shell=bash
# Sourced by every test script. CTest sets the DART_TEST_ variables. The script runs in a scratch
# folder, with the programs on its PATH, and stops at its first failure.
set -euo pipefail

PATH=$DART_TEST_BUILD/bin:$DART_TEST_BUILD/test/bin:$DART_TEST_SOURCE/test/bed:$PATH:/usr/sbin:/sbin
PATH=$PATH:${DART_TEST_PROGRAMS-}/slurm/usr/bin
scratch=$(mktemp -d)
cleanups=()
clean_up() {
  local command
  for command in "${cleanups[@]}"; do eval "$command" || true; done
  rm -rf "$scratch"
}
trap clean_up EXIT
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
cd "$scratch"
# In the test bed every user is root, and Open MPI would give them all one session folder.
export OMPI_MCA_orte_tmpdir_base=$scratch PRTE_MCA_prte_tmpdir_base=$scratch

fail() {
  echo "FAILED at line ${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# expect_equal ACTUAL EXPECTED
expect_equal() {
  [[ $1 == "$2" ]] || fail "expected '$2', got '$1'"
}

# expect_contains TEXT WORDS
expect_contains() {
  [[ $1 == *"$2"* ]] || fail "expected '$2' in '$1'"
}

# expect_json FILE FILTER EXPECTED: compares what jq prints on one line.
expect_json() {
  expect_equal "$(jq -c "$2" "$1")" "$3"
}

# expect_refusal WORDS COMMAND...: exit status 2, with WORDS on standard error.
expect_refusal() {
  local words=$1 status=0
  shift
  "$@" >"$scratch/refused.out" 2>"$scratch/refused.err" || status=$?
  ((status == 2)) || fail "expected exit status 2, got $status: $* $(<"$scratch/refused.err")"
  expect_contains "$(<"$scratch/refused.err")" "$words"
}

need_program() {
  command -v "$1" >/dev/null || skip "$1 is not installed"
}

# need_python MODULE: sets `python` to one that has it. Debian's has Debian's modules.
need_python() {
  for python in /usr/bin/python3 python3; do
    "$python" -c "import $1" 2>/dev/null && return
  done
  skip "no python3 has $1"
}

need_shared_data() {
  [[ -d $DART_TEST_SHARED ]] || skip "the shared data is missing"
}

need_namespaces() {
  with-hosts -- true 2>/dev/null || skip "this machine allows no namespaces"
}

need_qemu() {
  [[ -n ${DART_TEST_IN_QEMU-} ]] || skip "it runs in \`test/check qemu\`"
}

# need_mpi mpich|openmpi|mpich5|openmpi5: for with-mpi.
need_mpi() {
  with-mpi "$1" true || exit
}

# build_for mpich|openmpi|mpich5|openmpi5: prints the folder in which test/check has built the
# project against that MPI, or fails if it has not.
build_for() {
  local folder=${DART_TEST_BUILD%/*}/${1/%mpich/main}
  [[ -e $folder/lib/libdart-nodemap.so ]] && echo "$folder"
}

# Sets first_cpu and second_cpu to two CPUs that the test may use.
need_two_cpus() {
  need_program hwloc-calc
  IFS=, read -r first_cpu second_cpu _ < <(hwloc-calc --po -I pu "$(hwloc-bind --get)")
  [[ -n $first_cpu && -n $second_cpu ]] || skip "the test needs two CPUs"
}
