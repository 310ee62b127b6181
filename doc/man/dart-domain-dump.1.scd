dart-domain-dump(1)

# NAME

dart-domain-dump - print, draw and check the locality tree of an MPI job

# SYNOPSIS

\[*mpiexec* _flag_...] *dart-domain-dump* [_option_...]

*dart-domain-dump* *--topology* _topology_ [*--unit* _cpus_]... [_option_...]

*dart-domain-dump* *--job* _file_ [_option_...]

# DESCRIPTION

*dart-domain-dump* shows the nodes, kinds of core and NUMA domains of a job, and
the units (MPI processes) on each. Started by a launcher, it describes that
launch, and unit 0 prints; started alone, it is a job of one unit. With
*--topology* or *--job* it starts no MPI, and does not look at this machine.

Each domain has a _tag_: the root is ".", its children are .0 and .1, and
theirs .0.0 and so on.

# OPTIONS

## The source

*--topology* _topology_
	One node, as an hwloc XML file or a synthetic string such as
	'pack:2 core:8 pu:2'.

*--unit* _cpus_
	Put one unit on those CPUs of that node: OS numbers such as 0-3,8, or *all*.
	It may be repeated. Without it, the node has no units.

*--nodes* _N_
	Make _N_ copies of that node. Their units are numbered node by node.

*--job* _file_
	A job file, typed by hand or written by *--save* here or in *dart-plan*(1).

*--mhz* _N_
	The base clock, in place of what the source states. An idle card that only
	its host knows of keeps an unknown clock.

## The tree

Edits apply in their order. _tags_ is a list such as .0.1,.2.

*--levels* _list_
	Add the levels *network* (switches above the nodes), *cache* (last-level
	caches below NUMA), both, or *none*.

*--select* _tags_
	Keep just these domains, with what is above and below them.

*--exclude* _tags_
	Remove these domains.

*--group* _tags_
	Move these domains under a new group.

*--split* _scope_:_N_
	After the edits, deal the domains of a scope, such as node or numa, into _N_
	parts, and show each.

## The diagnosis

*--check*
	Say what is wrong with the placement, and exit with 1 on a fault. Each finding
	has an id, a severity, the units concerned, the harm, and the fix as flags for
	Open MPI, Hydra and Slurm. Findings are those of the whole job, whatever the
	edits and *--tag*.

*--ignore* _id_,...
	Waive these findings, such as *idle-cores*. It may be repeated.

*--threads* _N_
	The threads that each unit will run, in place of its *OMP_NUM_THREADS*.

## The output

It goes to standard output, as text unless one of *--json*, *--svg* and *--html*
is given.

*--tag* _tag_
	Start at this domain.

*--depth* _N_
	Stop _N_ levels below it.

*--all*
	Do not fold domains that are alike, in the text or in a picture.

*--json*
	Print each domain, and the findings, as JSON.

*--svg*
	Print a picture: nested boxes, with cores coloured by unit, and with
	memories and devices. *--check* adds the findings below it.

*--html*
	Print one web page that needs no other file, with that picture, the
	findings, details on a click, and a search by unit, host or tag.

*--save* _file_
	Also write the whole job, unedited, as a job file.

*-h*, *--help*, *--version*
	Print that, and exit.

# FINDINGS

split-host
	Two nodes have one host name and boot id, so each claims all its CPUs.

oversubscribed
	A unit's share is less than one CPU.

unbound
	Several units of a node may each run anywhere on it.

threads-exceed-cpus, quota-below-threads
	A unit has more threads than its share of CPUs, or than its CPU quota.

uneven-nodes
	Equal nodes carry unequal loads.

shared-gpu
	Units share a GPU while another of the job's is unused.

mixed-core-kinds
	A unit spans fast and slow cores.

straddles-numa, remote-device
	A unit spans NUMA domains, or is far from its device, and another placement
	would avoid that.

idle-cores
	Some of the job's cores are in no unit's mask. The job's cores are those of
	its allocation.

overlapping-masks, idle-gpus
	Masks overlap in part, or one of the job's GPUs is unused. These two are
	notes, which leave the exit status at 0.

A job whose launcher started more tasks than MPI sees is not judged: *--check*
exits with 2, and names the cure.

# ENVIRONMENT

*OMP_NUM_THREADS*, *OMP_PLACES*, *OMP_PROC_BIND*
	Each unit's threads and their places, for the diagnosis. A job file has its own.

*CUDA_VISIBLE_DEVICES*, *ROCR_VISIBLE_DEVICES*, *HIP_VISIBLE_DEVICES*, *ZE_AFFINITY_MASK*
	With Slurm's variables, the GPUs that each unit of a running job has.

*DART_BIND*
	compact or spread: bind the units first. For a described job, show what that
	would do, and bind nothing.

*DART_CPU_MHZ*, *DART_TREE_LEVELS*
	The defaults of *--mhz* and *--levels*.

*DART_MAX_UNIT_THREADS*
	Caps each unit's thread limit.

*DART_LEAF_SCOPE*
	core gives the leaves that scope, in place of unit.

*DART_NETWORK*
	The network of a running job, for *--levels network*; see *dart-nodemap*(1).

*DART_JOB_FILE*
	A job file that stands in for the machine in a running job.

*NO_COLOR*
	Keeps the text plain on a terminal.

# EXIT STATUS

0 on success. 1 if *--check* finds a fault. 2 for bad usage, bad input, or output
that could not be written. In a running job, all units exit with the same status.

# EXAMPLES

```
mpiexec -n 4 dart-domain-dump --check --threads 8
srun dart-domain-dump --save job.json --html >job.html
dart-domain-dump --job job.json --tag .17 --svg >node.svg
dart-domain-dump --topology 'pack:2 [numa] core:4 pu:2' --unit 0-7 --unit 8-15
```

# SEE ALSO

*dart-plan*(1), *dart-nodemap*(1), *lstopo*(1), *mpiexec*(1)
