#include "mpi/collective.h"

dart_ret_t dart_split_comm(MPI_Comm comm, dart_ret_t so_far, int color, int key, MPI_Comm *part) {
  *part = MPI_COMM_NULL;
  DART_TRY(dart_agree(comm, so_far));
  dart_ret_t result = DART_MPI(MPI_Comm_split, comm, color, key, part);
  if (result != DART_OK)
    *part = MPI_COMM_NULL;
  else if (*part != MPI_COMM_NULL)
    result = DART_MPI(MPI_Comm_set_errhandler, *part, MPI_ERRORS_RETURN);
  result = dart_agree(comm, result);
  if (result != DART_OK)
    dart_free_comm(part);
  return result;
}

dart_ret_t dart_agree_on_number(MPI_Comm comm, dart_ret_t so_far, int64_t number,
                                const char *what) {
  DART_TRY(dart_agree(comm, so_far));
  const int64_t mine[2] = {number, ~number};
  int64_t highest[2] = {0};
  DART_TRY(DART_MPI(MPI_Allreduce, mine, highest, 2, MPI_INT64_T, MPI_MAX, comm));
  if (highest[0] != ~highest[1])
    return DART_FAIL(DART_ERR_INVAL, "the units do not all pass the same %s", what);
  return DART_OK;
}
