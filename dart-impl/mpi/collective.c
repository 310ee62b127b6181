#include "mpi/collective.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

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

dart_ret_t dart_mpi_agree(MPI_Comm comm, dart_ret_t mine) {
  const int rank = dart_rank_in(comm);
  const int vote = mine == DART_OK ? INT_MAX : rank;
  int culprit = INT_MAX;
  DART_TRY(DART_MPI(MPI_Allreduce, &vote, &culprit, 1, MPI_INT, MPI_MIN, comm));
  if (culprit == INT_MAX)
    return DART_OK;
  struct {
    dart_ret_t code;
    char text[DART_ERROR_SIZE];
  } failure = {.code = mine};
  snprintf(failure.text, sizeof failure.text, "%s", dart_last_error());
  DART_TRY(DART_MPI(MPI_Bcast, &failure, (int)sizeof failure, MPI_BYTE, culprit, comm));
  return DART_FAIL(failure.code, "%s", failure.text);
}

static dart_ret_t check_message(const dart_buffer_t *bytes) {
  DART_TRY(dart_buffer_status(bytes));
  if (bytes->size > INT_MAX)
    return DART_FAIL(DART_ERR_OTHER, "a message is past MPI's limit of %d bytes", INT_MAX);
  return DART_OK;
}

dart_ret_t dart_broadcast_bytes(MPI_Comm comm, dart_ret_t so_far, dart_buffer_t *bytes) {
  const bool is_root = dart_rank_in(comm) == 0;
  if (so_far == DART_OK && is_root)
    so_far = check_message(bytes);
  int size = so_far == DART_OK && is_root ? (int)bytes->size : 0;
  DART_TRY(DART_MPI(MPI_Bcast, &size, 1, MPI_INT, 0, comm));
  if (so_far == DART_OK && !is_root) {
    dart_buffer_release(bytes);
    bytes->data = DART_NEW(char, (int64_t)size + 1);
    if (bytes->data)
      *bytes = (dart_buffer_t){bytes->data, (size_t)size, (size_t)size + 1, false};
    else
      so_far = DART_ERR_NOMEM;
  }
  DART_TRY(dart_agree(comm, so_far));
  return size == 0 ? DART_OK : DART_MPI(MPI_Bcast, bytes->data, size, MPI_BYTE, 0, comm);
}

static dart_ret_t make_room_for(const int *sizes, int ranks, dart_gathered_t *all) {
  for (int rank = 0; rank < ranks; rank++) {
    if (sizes[rank] > INT_MAX - all->starts[rank])
      return DART_FAIL(DART_ERR_OTHER, "a gather is past MPI's limit of %d bytes", INT_MAX);
    all->starts[rank + 1] = all->starts[rank] + sizes[rank];
  }
  all->bytes = DART_NEW(char, all->starts[ranks]);
  return all->bytes ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_gather_bytes(MPI_Comm comm, dart_ret_t so_far, const dart_buffer_t *mine,
                             dart_gathered_t *all) {
  *all = (dart_gathered_t){0};
  const bool is_root = dart_rank_in(comm) == 0;
  const int ranks = dart_size_of(comm);
  int *sizes = NULL;
  dart_ret_t result = so_far == DART_OK ? check_message(mine) : so_far;
  if (result == DART_OK && is_root) {
    sizes = DART_NEW(int, ranks);
    all->starts = DART_NEW(int, (int64_t)ranks + 1);
    result = sizes && all->starts ? DART_OK : DART_ERR_NOMEM;
  }
  const int size = (int)mine->size;
  result = dart_agree(comm, result);
  if (result == DART_OK) {
    result = DART_MPI(MPI_Gather, &size, 1, MPI_INT, sizes, 1, MPI_INT, 0, comm);
    if (result == DART_OK && is_root)
      result = make_room_for(sizes, ranks, all);
    result = dart_agree(comm, result);
  }
  if (result == DART_OK)
    result = DART_MPI(MPI_Gatherv, dart_buffer_text(mine), size, MPI_BYTE, all->bytes, sizes,
                      all->starts, MPI_BYTE, 0, comm);
  free(sizes);
  if (result != DART_OK)
    dart_gathered_release(all);
  return result;
}

void dart_gathered_release(dart_gathered_t *all) {
  free(all->bytes);
  free(all->starts);
  *all = (dart_gathered_t){0};
}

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
