#include "mpi/library.h"

#include <string.h>

dart_ret_t dart_mpi_check(int code, const char *call) {
  if (code == MPI_SUCCESS)
    return DART_OK;
  char text[MPI_MAX_ERROR_STRING] = "";
  int length = 0;
  MPI_Error_string(code, text, &length);
  /* MPICH gives a stack of calls, whose last line is the cause. */
  const char *last_line = strrchr(text, '\n');
  return DART_FAIL(DART_ERR_OTHER, "%s failed: %s", call, last_line ? last_line + 1 : text);
}

bool dart_mpi_is_running(void) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started && !has_ended;
}

dart_ret_t dart_check_mpi_is_running(void) {
  if (!dart_mpi_is_running())
    return DART_FAIL(DART_ERR_NOTINIT, "MPI is not running: call MPI_Init or dart_init first");
  return DART_OK;
}

#if defined(OPEN_MPI)
static const char own_mpi[] = "Open MPI", other_mpi[] = "MPICH";
#else
static const char own_mpi[] = "MPICH", other_mpi[] = "Open MPI";
#endif

dart_ret_t dart_check_mpi_library(void) {
  /* This call takes no handle, so it is safe in either. MPICH's text may have 8,192 bytes. */
  char version[8192 + MPI_MAX_LIBRARY_VERSION_STRING] = "";
  int length = 0;
  MPI_Get_library_version(version, &length);
  if (strncmp(version, other_mpi, strlen(other_mpi)) != 0)
    return DART_OK;
  return DART_FAIL(DART_ERR_OTHER,
                   "the program is linked with %s, but this dart-locality is built for %s: build "
                   "both with the same MPI",
                   other_mpi, own_mpi);
}

int dart_rank_in(MPI_Comm comm) {
  int rank = 0;
  MPI_Comm_rank(comm, &rank);
  return rank;
}

int dart_size_of(MPI_Comm comm) {
  int size = 0;
  MPI_Comm_size(comm, &size);
  return size;
}

dart_ret_t dart_check_callers_comm(MPI_Comm comm) {
  int is_inter = 0;
  if (comm == MPI_COMM_NULL)
    return DART_FAIL(DART_ERR_INVAL, "the communicator is MPI_COMM_NULL");
#ifndef SMPI_H /* SimGrid has no intercommunicators, and aborts if asked */
  DART_TRY(DART_MPI(MPI_Comm_test_inter, comm, &is_inter));
#endif
  return is_inter ? DART_FAIL(DART_ERR_INVAL, "the communicator is an intercommunicator") : DART_OK;
}

void dart_free_comm(MPI_Comm *comm) {
  if (*comm != MPI_COMM_NULL)
    MPI_Comm_free(comm);
  *comm = MPI_COMM_NULL;
}
