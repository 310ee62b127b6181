#include "mpi/library.h"

#include <string.h>

#include "mpi/loaded.h"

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

bool dart_mpi_has_ended(void) {
  int flag = 0;
  MPI_Finalized(&flag);
  return flag;
}

bool dart_mpi_is_running(void) {
  int has_started = 0;
  MPI_Initialized(&has_started);
  return has_started && !dart_mpi_has_ended();
}

dart_ret_t dart_check_mpi_is_ready_for(MPI_Comm comm) {
  if (dart_mpi_has_ended())
    return DART_FAIL(DART_ERR_NOTINIT, "MPI is not running: MPI_Finalize has been called");
  /* Without MPI_Init, any communicator that is not predefined comes from a session. */
  const bool is_predefined =
      comm == MPI_COMM_NULL || comm == MPI_COMM_WORLD || comm == MPI_COMM_SELF;
  if ((is_predefined || !DART_MPI_HAS_SESSIONS) && !dart_mpi_is_running())
    return DART_FAIL(DART_ERR_NOTINIT, "MPI is not running: call MPI_Init or dart_init first");
  return DART_OK;
}

dart_ret_t dart_check_mpi_library(void) {
  if (!dart_mpi_sees_other_interface())
    return DART_OK;
  /* An MPI that is linked statically is unknown too. */
  const dart_mpi_interface_t loaded = dart_mpi_loaded_interface();
  if (loaded == DART_MPI_UNKNOWN || dart_mpi_check_interface(loaded) == DART_OK)
    return DART_OK;
  return DART_FAIL(DART_ERR_OTHER, "%s: build both with the same MPI", dart_last_error());
}

#ifdef MPI_ABI_VERSION /* which has no MPI_Fint */
MPI_Comm dart_comm_from_fortran(int handle) {
  return MPI_Comm_fromint(handle);
}

int dart_comm_to_fortran(MPI_Comm comm) {
  return MPI_Comm_toint(comm);
}
#else
_Static_assert(sizeof(MPI_Fint) == sizeof(int), "Fortran's INTEGER and LOGICAL are passed as int");

MPI_Comm dart_comm_from_fortran(int handle) {
  return MPI_Comm_f2c(handle);
}

int dart_comm_to_fortran(MPI_Comm comm) {
  return MPI_Comm_c2f(comm);
}
#endif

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
