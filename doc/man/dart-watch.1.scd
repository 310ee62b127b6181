dart-watch(1)

# NAME

dart-watch - see where a program's threads run, what they wait for, and what that costs

# SYNOPSIS

_LAUNCHER_ *dart-watch* *--save* _DIR_ [*--interval* _SECONDS_] [*--*] _PROGRAM_ [_ARGUMENT_...]

*dart-watch* (*--pid* _LIST_ | *--name* _NAME_ | *--slurm-job* _ID_) [_OPTION_...]

# DESCRIPTION

The first form becomes the program, under any launcher that *dart-run*(1) knows. One watcher on each
host follows all ranks there, and keeps a file in _DIR_ up to date. *dart-domain-dump --job* _DIR_
reads the folder as one job, also while it runs. A watch that fails costs one warning, and the
program runs on.

The second form looks at processes that already run on this host. It stops none, and needs no
privilege. It prints each rank's threads and the findings.

A rank is a process with its descendants. The findings of *dart-domain-dump --check* then use the
threads that were really busy, and these are added: *threads-stacked*, *cpu-contention*,
*throttled*, *remote-memory*, and the note *unused-cpus*.

# OPTIONS

*--save* _DIR_
	Keep the file _HOST_.json in _DIR_, which is made if need be. Nothing is printed, unless with
	*--json*.

*--interval* _SECONDS_
	The longest time between samples, from 0.01 to 3600. The default is 2. The first ones are at
	most half a second apart.

*--pid* _LIST_
	Watch these processes, with commas or spaces between.

*--name* _NAME_
	Watch your processes of this name. Their children and their launchers are no units of their own.

*--slurm-job* _ID_
	Watch this host's ranks of the Slurm job.

*--seconds* _S_
	How long to watch those. The default is 2. Less than a second measures nothing.

*--json*
	Print the tree and the findings, as *dart-domain-dump --json* does.

*--ignore* _ID_,...
	Waive these findings.

*--help*, *--version*
	Print the usage or the version.

# EXIT STATUS

In the first form, the program's; 126 if that cannot be run, and 127 if it is missing. In the second,
1 if a fault is printed, and otherwise 0. It is 2 for a bad option, and for a process that is gone
or is another user's.

# EXAMPLES

```
srun dart-watch --save watched ./app
srun --overlap --jobid 4711 --ntasks-per-node=1 dart-watch --slurm-job 4711 --save watched
dart-domain-dump --job watched --check
```

# SEE ALSO

*dart-domain-dump*(1), *dart-run*(1), *proc*(5)
