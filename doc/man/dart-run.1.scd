dart-run(1)

# NAME

dart-run - give each rank its own cores, threads and GPUs, and become the program

# SYNOPSIS

_LAUNCHER_ *dart-run* [_OPTION_...] [*--*] _PROGRAM_ [_ARGUMENT_...]

*dart-run* *--dry-run* *--ranks* _N_ [*--topology* _SOURCE_] [*--json*] [_OPTION_...]

# DESCRIPTION

The launcher is srun, Open MPI's or Hydra's mpiexec, Cray PALS, Flux, torchrun, or none. The program
needs no MPI. The ranks of a host meet, and divide the CPUs that their job has there. Each gets
whole cores, within one NUMA domain and one kind of core where the counts allow, next to a GPU of
its own.

A launcher's default binding is no limit. What a scheduler, a cpuset or *taskset*(1) has withheld
is never taken. If a rank does not come, the others go on after 4 seconds. If the system refuses a
binding, the program runs as it was launched. Each costs a warning.

# OPTIONS

*--threads* _T_
	Give each rank _T_ cores and _T_ threads, whatever *OMP_NUM_THREADS* says. With *--smt*, give
	it the cores that hold _T_ CPUs.

*--smt*
	Run a thread for each CPU, in place of each core.

*--spread*
	Let consecutive ranks take the NUMA domains in turn. By default they are neighbours.

*--pin* *close*|*spread*
	Have OpenMP pin each thread. Not for Python programs, whose later threads would all stay on the
	first core.

*--reserve* _N_
	Leave the first _N_ cores of each NUMA domain to the system.

*--gpus* *own*|*keep*|*none*
	*own* narrows the vendor's variable to the rank's GPUs, within those that it could see. *keep*
	leaves the variable alone, and puts local rank i next to GPU i. It is the default under torchrun.
	*none* ignores the GPUs.

*--cards*
	Name the rank's fabric cards to UCX, NCCL and libfabric.

*--report*
	Print each host's placement on standard error.

*--dry-run*
	Run nothing, and print the placement of *--ranks* _N_ on this host.

*--topology* _SOURCE_
	In a dry run, take an hwloc XML file or synthetic string in place of this host.

*--json*
	Print the dry run as JSON.

*--help*, *--version*
	Print the usage or the version.

# ENVIRONMENT

*OMP_NUM_THREADS*
	Set to the rank's cores, within any cgroup quota, unless the user has set it.

*OMP_PROC_BIND*, *OMP_PLACES*
	Set by *--pin*, which also unsets *GOMP_CPU_AFFINITY* and *KMP_AFFINITY*.

*CUDA_VISIBLE_DEVICES*, *ROCR_VISIBLE_DEVICES*, *ZE_AFFINITY_MASK*
	Read, and narrowed by *--gpus own*.

# EXIT STATUS

The program's. It is 2 for a bad option, 126 if the program cannot be run, and 127 if it is missing.

# EXAMPLES

```
mpiexec -n 8 dart-run ./app
torchrun --nproc_per_node 8 --no_python dart-run python3 train.py
```

# SEE ALSO

*dart-watch*(1), *dart-plan*(1), *hwloc-bind*(1)
