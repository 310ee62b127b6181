dart-plan(1)

# NAME

dart-plan - predict where an MPI launcher puts each rank, and make it do better

# SYNOPSIS

*dart-plan* [_option_...] [_launcher-flag_...] [*--* _program_ [_argument_...]]

*dart-plan* [_option_...] *--* srun|mpirun|mpiexec [_flag_...] _program_...

# DESCRIPTION

*dart-plan* reads a host file and a launcher's flags, and shows the host and the
CPUs of each rank. It can write the files and the command that make Open MPI,
Hydra or Slurm follow a plan. It starts nothing, and looks up no host name.

It plans what a file or flag means, and warns as _FILE_:_LINE_: on standard error
where the launcher would refuse or misread it.

The second form reads a pasted launch line, and picks its launcher.

Every option takes one dash or two, and its value after a space or "=".

# OPTIONS

*--hostfile* _file_, *-machinefile* _file_, *-f* _file_
	The hosts, as bare names, _host_ slots=_N_, _host_:_N_ or bracket lists.

*--hosts* _list_
	The same, as in a:4,n[01-16]. With neither option, the hosts are the
	allocation in the environment, or else the launching host.

*-n* _N_, *-np* _N_
	The number of ranks. By default they fill the slots.

*--launcher* openmpi|openmpi5|hydra|srun|openmpi1|mpich1
	Open MPI 4 or 5, MPICH's Hydra, Slurm's srun, or the classic rules of Open MPI
	or MPICH. The default is hydra for _host_:_N_, and otherwise openmpi.

*--local* _host_
	The host that will run the launcher. The default is this one.

*--topology* [_hosts_=]_topology_
	An hwloc XML file or synthetic string, for the bracket list _hosts_ or for
	all others. It may be repeated. The default is this machine.

*--threads* _T_
	Give each rank _T_ cores of its own, within one NUMA domain where that is
	possible. Launch such a plan with what *--emit* writes.

*--traffic* _file_
	Keep the plan's hosts and CPUs, but order the ranks so that little traffic
	leaves the hosts. _file_ is as for *dart-nodemap map --graph*. Rank 0 stays on
	its host. Launch such a plan with what *--emit* writes.

*--dims* _sizes_, *--periodic*[=_flags_]
	The same for a program that lays its ranks on a grid, such as 16x8x8, with the
	last size varying fastest.

*--fabric* _network_, *--effort max*
	With those two: the network as *dart-nodemap*(1) takes it, and a search of some
	seconds.

*--strict*
	Refuse what the launcher would refuse or misread.

*--suggest*
	List the splits into ranks and threads that fit the hardware, and recommend
	one, as a table or with *--emit json*.

*--check*
	Also say what is wrong with the placement, and how to mend it, as
	*dart-domain-dump*(1) does. The findings follow the table, or are part of the
	JSON; with any other form they go to standard error.

*--ignore* _id_,...
	Waive these findings, such as *idle-cores*. It may be repeated.

*--emit* _form_
	What to print; see *FORMS*.

*--save* _file_
	Also write a job file, for *dart-domain-dump --job*.

*--help*, *--version*
	Print that, and exit.

# LAUNCHER FLAGS

An _object_ is hwthread, core, l1cache, l2cache, l3cache, numa or socket.

Open MPI
	*--map-by* slot|node|seq|_object_|ppr:_N_:node|ppr:_N_:_object_, with the
	modifiers :PE=_N_, :SPAN, :OVERSUBSCRIBE and :NOOVERSUBSCRIBE;
	*--rank-by* slot|node|_object_;
	*--bind-to* none|_object_[:overload-allowed];
	*--byslot*, *--bynode*, *--npernode* _N_, *--pernode*, *--npersocket* _N_,
	*--cpus-per-proc* _N_, *--use-hwthread-cpus*, *--oversubscribe*,
	*--nooversubscribe*, *--nolocal*, *--cpu-set* _list_, *--rankfile* _file_;
	and *--host* _list_, which selects Open MPI
	and gives a bare name one slot.

Open MPI 5
	The same, with package for socket, the modifier :HWTCPUS,
	*--map-by* pe-list=_list_|rankfile:file=_file_, *--rank-by* slot|node|fill|span
	and *--prtemca*.

srun
	*-N*, *-n*, *-c*, *--ntasks-per-node*, *--ntasks-per-socket*,
	*--ntasks-per-core*, *--distribution*, *--cpu-bind*, *--hint*,
	*--threads-per-core*, *--exact*, *--exclusive*, *--whole*, *--overcommit*,
	*--nodelist*, *--nodefile*, *--exclude*, *--relative*, *--gpus*,
	*--gpus-per-node*, *--gpus-per-task*, *--ntasks-per-gpu*, *--gres* and
	*--gpu-bind*, written as for *srun*(1). A flag that moves no rank is passed
	on, and any other is refused.

Hydra
	*-ppn* _N_, *-rankmap* _list_, *-skip-launch-node*, *-map-by* _object_[:_N_], and
	*-bind-to* none|_object_[:_N_]|user:_list_.

Open MPI and Hydra
	*-x* or *-genv* OMP_NUM_THREADS=_T_ states the threads, and leaves the binding
	to the launcher. A fix that *--check* prints is accepted as it is.

Only repeated by *--emit command*
	Other variables, as *-x* _name_[=_value_], or *-genv* or *-env* _name_ _value_;
	*-wdir* _folder_; Open MPI's *--mca* _key_ _value_, unless it is a setting,
	*--report-bindings*, *--display-map*, *--display-allocation*, *--tag-output*,
	*--timestamp-output* and *--allow-run-as-root*; and Hydra's *-l*,
	*-prepend-rank*, *-genvall* and *-print-all-exitcodes*.

MPICH 1
	*-nolocal*, and *--ncpus* _N_ for the slots of the launching host.

# FORMS

A form that cannot express the plan is refused. A file that needs flags names
them in its first line.

table
	Each host with its ranks, and whether it is oversubscribed or
	undersubscribed; then each rank's CPUs. This is the default.

hosts
	The host of each rank, one a line.

json
	The whole plan.

hostfile, machinefile
	A host file for Open MPI, or for Hydra, without bindings.

rankfile
	A file for Open MPI's *--rankfile*.

hydra
	A host file for Hydra, with bindings.

slurm
	A batch script with the plainest flags of srun that give the plan. Its
	arguments are the program.

command
	The launch line, with its OpenMP variables and _program_. Where flags are not
	enough, it first writes a file named dart-plan.\* in the current folder.

rank-order
	The file MPICH_RANK_ORDER of Cray MPICH, with the ranks of a host on each line.

gpu-wrapper
	A script that goes before the program, and sets *CUDA_VISIBLE_DEVICES*,
	*ROCR_VISIBLE_DEVICES* or *ZE_AFFINITY_MASK* to each rank's nearest GPUs,
	of those that the job was given.

# ENVIRONMENT

*OMP_NUM_THREADS* gives *--check* the threads, unless an option does.

The first that is set gives the hosts: *SLURM_HOSTFILE*; *SLURM_JOB_NODELIST* or
*SLURM_NODELIST*, with *SLURM_TASKS_PER_NODE* or *SLURM_JOB_CPUS_PER_NODE*;
*PBS_NODEFILE*; *LSB_DJOB_HOSTFILE*, *LSB_MCPU_HOSTS* or *LSB_HOSTS*;
*PE_HOSTFILE*.

The plan follows the variables that its launcher reads in place of flags, such as
*OMPI_MCA_hwloc_base_binding_policy*, *PRTE_MCA_rmaps_default_mapping_policy*,
*HYDRA_BINDING* and *SLURM_CPUS_PER_TASK*. The table names those that took effect.

# EXIT STATUS

0 if there is a plan. 1 if *--check* finds a fault. 2 for bad usage, bad input, a
launch that cannot happen, or a form that cannot express it.

# EXAMPLES

```
dart-plan --hostfile hosts -np 10 --map-by node
dart-plan --topology node.xml --check -- srun -N2 -n8 -c4 ./solver
dart-plan --topology node.xml --suggest
dart-plan --hosts 'n[01-16]' --topology node.xml --threads 8 --emit command -- ./solver
```

# SEE ALSO

*dart-domain-dump*(1), *dart-nodemap*(1), *lstopo*(1), *mpiexec*(1), *srun*(1)
