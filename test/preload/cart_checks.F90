! An ordinary Fortran program for the preload. It prints the world rank at each position of a mesh.
! Define MPIF_H, USE_MPI or USE_MPI_F08. Any argument makes it start with MPI_Init_thread.
program cart_checks
#if defined(USE_MPI_F08)
  use mpi_f08
  implicit none
  type(MPI_Comm) :: cart
#define ERROR
#define ONLY_ERROR
#else
#if defined(USE_MPI)
  use mpi
  implicit none
#else
  implicit none
  include 'mpif.h'
#endif
  integer :: cart, error
#define ERROR , error
#define ONLY_ERROR error
#endif
  integer, parameter :: dims(2) = [4, 1]
  logical, parameter :: periods(2) = [.true., .false.]
  integer :: rank, place, mapped, provided, ranks(4), stated(2), coordinates(2)
  logical :: wraps(2)

  if (command_argument_count() > 0) then
    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided ERROR)
    if (provided < MPI_THREAD_FUNNELED) error stop 'no thread level'
  else
    call MPI_Init(ONLY_ERROR)
  end if
  call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)

  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, .false., cart ERROR)
  call MPI_Comm_rank(cart, place ERROR)
  if (place /= rank) error stop 'a rank moved without reorder'
  call MPI_Comm_free(cart ERROR)

  call MPI_Cart_map(MPI_COMM_WORLD, 2, dims, periods, mapped ERROR)
  call MPI_Cart_create(MPI_COMM_WORLD, 2, dims, periods, .true., cart ERROR)
  call MPI_Comm_rank(cart, place ERROR)
  if (place /= mapped) error stop 'MPI_Cart_map differs'
  call MPI_Cart_get(cart, 2, stated, wraps, coordinates ERROR)
  if (any(stated /= dims) .or. any(wraps .neqv. periods)) error stop 'another mesh'

  ranks = 0
  ranks(place + 1) = rank
  call MPI_Allreduce(MPI_IN_PLACE, ranks, 4, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD ERROR)
  if (rank == 0) print '(4i1)', ranks
  call MPI_Comm_free(cart ERROR)
  call MPI_Finalize(ONLY_ERROR)
end program cart_checks
