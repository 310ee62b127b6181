! An ordinary Fortran program of 4 ranks for the preload. Define MPIF_H, USE_MPI or USE_MPI_F08.
! On the ranks in reverse, each sends 127 items of 8 bytes to the next, and 96 to the former. It
! prints the world rank of each vertex of a graph whose edges are 0-2 and 1-3.
program known_traffic
#if defined(USE_MPI_F08)
  use mpi_f08
#define HANDLE(kind) type(kind)
#define ERROR
#define ONLY_ERROR
#else
#if defined(USE_MPI)
  use mpi
#endif
#define HANDLE(kind) integer
#define ERROR , error
#define ONLY_ERROR error
#endif
  implicit none
#if defined(MPIF_H)
  include 'mpif.h'
#endif
  HANDLE(MPI_Comm) :: comm, graph
  HANDLE(MPI_Datatype) :: pair
  HANDLE(MPI_Request) :: request
  HANDLE(MPI_Win) :: window
  integer :: out(1000) = 0, in(1000), exposed(1000), counts(0:3), starts(0:3), ranks(4)
  integer :: world_rank, me, next, former, error

  call MPI_Init(ONLY_ERROR)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank ERROR)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -world_rank, comm ERROR)
  me = 3 - world_rank
  next = mod(me + 1, 4)
  former = mod(me + 3, 4)
  call MPI_Type_vector(2, 1, 3, MPI_INTEGER, pair ERROR)
  call MPI_Type_commit(pair ERROR)

  call MPI_Pcontrol(0)
  call MPI_Alltoall(out, 1, pair, in, 1, pair, comm ERROR)
  call MPI_Pcontrol(1)
  call MPI_Irecv(in, 1, pair, former, 0, comm, request ERROR)
  call MPI_Send(out, 1, pair, next, 0, comm ERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE ERROR)
  call MPI_Issend(out, 2, pair, next, 0, comm, request ERROR)
  call MPI_Recv(in, 2, pair, former, 0, comm, MPI_STATUS_IGNORE ERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE ERROR)
  call MPI_Send_init(out, 4, pair, next, 0, comm, request ERROR)
  call MPI_Start(request ERROR)
  call MPI_Recv(in, 4, pair, former, 0, comm, MPI_STATUS_IGNORE ERROR)
  call MPI_Wait(request, MPI_STATUS_IGNORE ERROR)
  call MPI_Request_free(request ERROR)
  call MPI_Sendrecv(out, 8, pair, next, 0, in, 8, pair, former, 0, comm, MPI_STATUS_IGNORE ERROR)

  call MPI_Win_create(exposed, 4000_MPI_ADDRESS_KIND, 4, MPI_INFO_NULL, comm, window ERROR)
  call MPI_Win_fence(0, window ERROR)
  call MPI_Put(out, 16, pair, next, 0_MPI_ADDRESS_KIND, 16, pair, window ERROR)
  call MPI_Get(in, 32, pair, former, 500_MPI_ADDRESS_KIND, 32, pair, window ERROR)
  call MPI_Get(in(501), 32, pair, next, 500_MPI_ADDRESS_KIND, 32, pair, window ERROR)
  call MPI_Win_fence(0, window ERROR)
  call MPI_Win_free(window ERROR)

  counts = 0
  counts([next, former]) = 64
  starts = 0
  starts(next) = 64
  call MPI_Alltoallv(MPI_IN_PLACE, [0, 0, 0, 0], starts, pair, in, counts, starts, pair, comm ERROR)

  call MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 1, [ieor(world_rank, 2)], MPI_UNWEIGHTED, &
    1, [ieor(world_rank, 2)], MPI_UNWEIGHTED, MPI_INFO_NULL, .true., graph ERROR)
  out(1) = world_rank
  call MPI_Allgather(out, 1, MPI_INTEGER, ranks, 1, MPI_INTEGER, graph ERROR)
  if (world_rank == 0) print '(4i1)', ranks
  call MPI_Finalize(ONLY_ERROR)
end program
