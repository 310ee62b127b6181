/*
 * The preload links no MPI, since that one would take the place of the program's own. So all of its
 * sources start with this header, which finds each of MPI's names when it is first used.
 *
 * These are the PMPI_ functions: other tools should count the program's calls, and not ours.
 */
#ifndef DART_MPI_UNLINKED_H
#define DART_MPI_UNLINKED_H

#include <mpi.h>

#include "mpi/loaded.h"

#define DART_PMPI(name) DART_FOUND(dart_find_first, "P" #name, P##name)

#ifdef OMPI_PREDEFINED_GLOBAL /* Open MPI's handles are the addresses of variables */
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global)                                                       \
  ((type)(void *)DART_FOUND(dart_find_first, #global, char))
#endif

#if defined(MPI_ABI_VERSION)
#define MPI_Comm_fromint DART_PMPI(MPI_Comm_fromint)
#define MPI_Comm_toint DART_PMPI(MPI_Comm_toint)
#define MPI_Op_fromint DART_PMPI(MPI_Op_fromint)
#define MPI_Request_fromint DART_PMPI(MPI_Request_fromint)
#define MPI_Type_fromint DART_PMPI(MPI_Type_fromint)
#define MPI_Win_fromint DART_PMPI(MPI_Win_fromint)
#elif !defined(MPI_Comm_f2c)
#define MPI_Op_f2c DART_PMPI(MPI_Op_f2c)
#define MPI_Request_f2c DART_PMPI(MPI_Request_f2c)
#define MPI_Type_f2c DART_PMPI(MPI_Type_f2c)
#define MPI_Win_f2c DART_PMPI(MPI_Win_f2c)
#define MPI_Comm_c2f DART_PMPI(MPI_Comm_c2f)
#define MPI_Comm_f2c DART_PMPI(MPI_Comm_f2c)
#endif

#define MPI_Allgather DART_PMPI(MPI_Allgather)
#define MPI_Allreduce DART_PMPI(MPI_Allreduce)
#define MPI_Bcast DART_PMPI(MPI_Bcast)
#define MPI_Cart_create DART_PMPI(MPI_Cart_create)
#define MPI_Cart_shift DART_PMPI(MPI_Cart_shift)
#define MPI_Cartdim_get DART_PMPI(MPI_Cartdim_get)
#define MPI_Comm_call_errhandler DART_PMPI(MPI_Comm_call_errhandler)
#define MPI_Comm_create_keyval DART_PMPI(MPI_Comm_create_keyval)
#define MPI_Comm_free DART_PMPI(MPI_Comm_free)
#define MPI_Comm_free_keyval DART_PMPI(MPI_Comm_free_keyval)
#define MPI_Comm_get_attr DART_PMPI(MPI_Comm_get_attr)
#define MPI_Comm_get_errhandler DART_PMPI(MPI_Comm_get_errhandler)
#define MPI_Comm_get_parent DART_PMPI(MPI_Comm_get_parent)
#define MPI_Comm_group DART_PMPI(MPI_Comm_group)
#define MPI_Comm_rank DART_PMPI(MPI_Comm_rank)
#define MPI_Comm_remote_group DART_PMPI(MPI_Comm_remote_group)
#define MPI_Comm_remote_size DART_PMPI(MPI_Comm_remote_size)
#define MPI_Comm_set_attr DART_PMPI(MPI_Comm_set_attr)
#define MPI_Comm_set_errhandler DART_PMPI(MPI_Comm_set_errhandler)
#define MPI_Comm_size DART_PMPI(MPI_Comm_size)
#define MPI_Comm_split DART_PMPI(MPI_Comm_split)
#define MPI_Comm_split_type DART_PMPI(MPI_Comm_split_type)
#define MPI_Comm_test_inter DART_PMPI(MPI_Comm_test_inter)
#define MPI_Dist_graph_neighbors DART_PMPI(MPI_Dist_graph_neighbors)
#define MPI_Dist_graph_neighbors_count DART_PMPI(MPI_Dist_graph_neighbors_count)
#define MPI_Errhandler_free DART_PMPI(MPI_Errhandler_free)
#define MPI_Error_string DART_PMPI(MPI_Error_string)
#define MPI_Finalized DART_PMPI(MPI_Finalized)
#define MPI_Gather DART_PMPI(MPI_Gather)
#define MPI_Gatherv DART_PMPI(MPI_Gatherv)
#define MPI_Get_count DART_PMPI(MPI_Get_count)
#define MPI_Get_processor_name DART_PMPI(MPI_Get_processor_name)
#define MPI_Graph_neighbors DART_PMPI(MPI_Graph_neighbors)
#define MPI_Graph_neighbors_count DART_PMPI(MPI_Graph_neighbors_count)
#define MPI_Group_compare DART_PMPI(MPI_Group_compare)
#define MPI_Group_difference DART_PMPI(MPI_Group_difference)
#define MPI_Group_free DART_PMPI(MPI_Group_free)
#define MPI_Group_size DART_PMPI(MPI_Group_size)
#define MPI_Group_translate_ranks DART_PMPI(MPI_Group_translate_ranks)
#define MPI_Ibarrier DART_PMPI(MPI_Ibarrier)
#define MPI_Initialized DART_PMPI(MPI_Initialized)
#define MPI_Irecv DART_PMPI(MPI_Irecv)
#define MPI_Isend DART_PMPI(MPI_Isend)
#define MPI_Op_commutative DART_PMPI(MPI_Op_commutative)
#define MPI_Recv DART_PMPI(MPI_Recv)
#define MPI_Scatter DART_PMPI(MPI_Scatter)
#define MPI_Send DART_PMPI(MPI_Send)
#define MPI_Sendrecv DART_PMPI(MPI_Sendrecv)
#define MPI_Test DART_PMPI(MPI_Test)
#define MPI_Topo_test DART_PMPI(MPI_Topo_test)
#define MPI_Type_commit DART_PMPI(MPI_Type_commit)
#define MPI_Type_contiguous DART_PMPI(MPI_Type_contiguous)
#define MPI_Type_contiguous_c DART_PMPI(MPI_Type_contiguous_c)
#define MPI_Type_create_keyval DART_PMPI(MPI_Type_create_keyval)
#define MPI_Type_free DART_PMPI(MPI_Type_free)
#define MPI_Type_free_keyval DART_PMPI(MPI_Type_free_keyval)
#define MPI_Type_get_attr DART_PMPI(MPI_Type_get_attr)
#define MPI_Type_get_extent DART_PMPI(MPI_Type_get_extent)
#define MPI_Type_set_attr DART_PMPI(MPI_Type_set_attr)
#define MPI_Type_size_x DART_PMPI(MPI_Type_size_x)
#define MPI_Win_create_keyval DART_PMPI(MPI_Win_create_keyval)
#define MPI_Win_free_keyval DART_PMPI(MPI_Win_free_keyval)
#define MPI_Win_get_attr DART_PMPI(MPI_Win_get_attr)
#define MPI_Win_get_group DART_PMPI(MPI_Win_get_group)
#define MPI_Win_set_attr DART_PMPI(MPI_Win_set_attr)
#define MPI_Wtime DART_PMPI(MPI_Wtime)

#endif
