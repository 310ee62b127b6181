dart-nodemap(1)

# NAME

dart-nodemap - show and measure networks, and map meshes and traffic onto them

# SYNOPSIS

*dart-nodemap map* (*--dims* _SIZES_ | *--graph* _FILE_) (*--nodes* _LIST_ | *--hostfile* _FILE_ | *--job* _FILE_) [_OPTION_...]

*dart-nodemap show* *--network* _NETWORK_ [*--json*] [*--save* _FILE_]

*dart-nodemap distance* *--network* _NETWORK_ _HOST_ _HOST_

*mpiexec* ... *dart-nodemap probe* [*--save* _FILE_] [*--json*] [*--seconds* _N_] [*--progress*]

# DESCRIPTION

A _NETWORK_ is *flat*, a shape such as *torus:8x8x8* or *mesh:16x16*, or a file: Slurm's
topology.conf, a topology.yaml (or _FILE_#_NAME_ for another topology than its default), saved
output of *scontrol show topology*, or of *ibnetdiscover*(8) in the default or the *-p* format, SCore's
PM/Myrinet wiring, or a JSON network file. The hosts of a shape are numbered row-major from 0.

Only *probe* needs an MPI launcher. Each command takes *--help*.

# MAP

Places a mesh or any graph of ranks on nodes, so that few of its edges cross the network, and prints the cost
beside that of rank order and the lower bound.

*--dims* _SIZES_
	The mesh, such as 50x48. A size of 0 is chosen to suit the nodes.

*--domain* _SIZES_
	The grid points of the domain, such as 2000x500. They choose the free sizes and the weights.

*--periodic*[=_FLAGS_]
	Wrap round in every dimension, or in some, such as 1,0,1.

*--weights* _LIST_
	What an edge along each dimension costs, such as 4,1.

*--graph* _FILE_
	In place of a mesh: a traffic file that libdart-nodemap.so has recorded under
	*DART_TRAFFIC_FILE*, a METIS graph or a Matrix Market matrix.

*--nodes* _LIST_
	Counts of nodes and their ranks, such as 10\*56,6\*128. The ranks fill the nodes in order.

*--hostfile* _FILE_
	A host file. The ranks fill its hosts in order.

*--job* _FILE_
	A job file, with its NUMA domains and its network.

*--network* _NETWORK_
	The network between the nodes.

*--effort* *max*
	Search for some seconds.

*--json*
	Print the map and its costs as JSON.

*--svg*[=_FILE_]
	Draw the map, on standard output or into _FILE_. For a graph, that is its matrix before and after.

# SHOW

Prints the hosts, grouped by their switches.

*--json*
	Print JSON, with *kind*, *source* and *hosts*, and either *switches* and *groups* or *dims*,
	*periodic* and *coordinates*.

*--save* _FILE_
	Also write the network: as a topology.conf of its groups if _FILE_ ends in .conf, and else as
	JSON.

# DISTANCE

Prints the links on a shortest path through switches: 2 for two hosts on one switch. It is an error
if there is no path.

# PROBE

Finds the switches, or the torus, between the job's nodes from the latency and throughput of
messages, and prints them as *show* does. One rank a node is enough. Where the times show no clear
and repeated gap, the network is flat.

*--save* _FILE_, *--json*
	As for *show*.

*--seconds* _N_
	Stop measuring after _N_ seconds, with a warning if nodes are left.

*--progress*
	Show progress on standard error. Without it, progress goes to the launcher's terminal, if rank 0
	runs on the same host.

# ENVIRONMENT

*DART_PROBE_SECONDS*
	The default of *--seconds*, which is otherwise 60.

*DART_NETWORK*
	Gives a saved network to later jobs that use libdart-locality or preload libdart-nodemap.so.

# EXIT STATUS

0 on success, and 2 for bad usage or bad input.

# SEE ALSO

*dart-domain-dump*(1), *dart-plan*(1), *topology.conf*(5), *topology.yaml*(5), *ibnetdiscover*(8)
