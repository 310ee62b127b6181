# shellcheck shell=bash
# Sourced by the README's two commands: the Debian packages that they need, and a way to get them.

# shellcheck disable=SC2034 # the lists are for those who source this
build_packages=(
  cmake
  gcc
  libc6-dev
  libhwloc-dev
  libjansson-dev
  libyaml-dev
  libmpich-dev
  libpapi-dev
  make
  mpich
  pkg-config
)

# shellcheck disable=SC2034
check_packages=(
  abigail-tools
  ccache
  chromium
  clang
  clang-format
  clang-tidy
  dpkg-dev
  eslint
  file
  flake8
  g++
  gcovr
  gfortran
  git
  hwloc-nox
  iproute2
  jq
  lammps
  libclang-rt-dev
  libcmocka-dev
  libgtest-dev
  libomp-dev
  libmetis-dev
  libopenmpi-dev
  libpmix-dev
  libreadline8
  libscotch-dev
  libsimgrid-dev
  libxml2-utils
  locales
  mypy
  ninja-build
  node-typescript
  openmpi-bin
  procps
  python3
  python3-mpi4py
  python3-pip
  python3-pytest
  scdoc
  shellcheck
  slurm-wlm-basic-plugins
  time
  valgrind
)

# shellcheck disable=SC2034
qemu_packages=(
  kmod
  qemu-system-x86
)

is_installed() {
  dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null | grep -qx installed
}

# need_packages PACKAGE...: installs those that are missing, and says so first.
need_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the like of: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    # hwloc's programs come in two packages that exclude each other.
    is_installed "$package" || is_installed "${package%-nox}" || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "These packages are missing. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  echo "Installing the packages that are missing: ${missing[*]}" >&2
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}
