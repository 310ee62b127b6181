/* Starting and ending the library. */
#include <dash/dart/if/dart_mpi.h>

#include <stdlib.h>
#include <unistd.h>

#include "base/array.h"
#include "base/log.h"
#include "base/task.h"
#include "mpi/runtime.h"

/* MPI stays up after a failed dart_init, for a retry. This finalizes it if none succeeds. */
static void end_abandoned_mpi(void) {
  if (dart_runtime.owns_mpi && !dart_initialized() && dart_mpi_is_running())
    MPI_Finalize();
}

static dart_ret_t check_can_start(void) {
  if (dart_initialized())
    return DART_FAIL(DART_ERR_OTHER, "dart_init has been called already, and dart_exit has not");
  return dart_check_mpi_library();
}

static dart_ret_t start_mpi(int *argc, char ***argv, int thread_level) {
  DART_TRY(check_can_start());
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started && !dart_mpi_is_running())
    return DART_FAIL(DART_ERR_OTHER, "MPI has ended, and cannot start again: to repeat dart_init, "
                                     "call MPI_Init first");
  if (has_started)
    return DART_OK;
  int provided = 0;
  DART_TRY(
      DART_MPI(MPI_Init_thread, argv ? argc : NULL, argc ? argv : NULL, thread_level, &provided));
  dart_runtime.owns_mpi = true;
  return DART_OK;
}

/*
 * A task that cannot reach its launcher runs as a world of its own, and MPI does not say so. Under
 * srun --pty, only the task with the shell runs the program.
 */
static void look_for_other_tasks(dart_job_t *job) {
  /* A program that has only sessions has no MPI_COMM_WORLD to compare with. */
  if (!environ || job->own.origin == DART_ORIGIN_JOB_FILE || !dart_mpi_is_running())
    return;
  const dart_task_t task = dart_task_read(environ);
  if (task.size <= dart_size_of(MPI_COMM_WORLD) ||
      (task.launcher->host_index && getenv("SLURM_PTY_PORT")))
    return;
  job->launched_tasks = task.size;
  dart_job_refuse_as_torn(job);
  dart_log(DART_LOG_WARN, "%s", dart_last_error());
}

/*
 * Communicators are most of what a start costs. So on one host, the one that discovery has made for
 * the host becomes the library's own, and the caller gets the first.
 */
static dart_ret_t keep_comms(MPI_Comm *host, dart_team_state_t *all) {
  if (dart_size_of(*host) == dart_size_of(all->comm)) {
    all->callers_comm = all->comm;
    all->comm = *host;
    *host = MPI_COMM_NULL;
  } else {
    MPI_Comm copy = MPI_COMM_NULL;
    const dart_ret_t copied = DART_MPI(MPI_Comm_dup, all->comm, &copy);
    all->callers_comm = copied == DART_OK ? copy : MPI_COMM_NULL;
    DART_TRY(dart_agree(all->comm, copied));
  }
  if (dart_runtime.callers_handler != MPI_ERRHANDLER_NULL)
    MPI_Comm_set_errhandler(all->callers_comm, dart_runtime.callers_handler);
  return DART_OK;
}

static dart_ret_t find_job(dart_team_state_t *all, dart_ret_t so_far) {
  const dart_peer_set_t peers = dart_mpi_peers(all->comm);
  dart_discovery_t found = {.keeps_host = true, .reads_choices = true};
  DART_TRY(dart_discover(peers.transport, so_far, &found));
  MPI_Comm host = dart_comm_of(found.host);
  dart_ret_t result = dart_live_bind_as_chosen(&peers, &found);
  dart_runtime.job = found.job;
  dart_runtime.tree_flags = found.choices.tree_flags;
  if (result == DART_OK) {
    dart_runtime.pool =
        dart_share_pool(host, found.choices.sharing, found.job, found.choices.tree_flags);
    look_for_other_tasks(found.job);
    result = keep_comms(&host, all);
  }
  dart_free_comm(&host);
  return result;
}

static void release_runtime(void) {
  atomic_store(&dart_runtime.is_initialized, false);
  for (int64_t team = DART_MIN(dart_runtime.ids_used, INT16_MAX); team >= 0; team--)
    dart_team_remove((dart_team_t)team);
  if (dart_runtime.callers_handler != MPI_ERRHANDLER_NULL && !dart_mpi_has_ended())
    MPI_Errhandler_free(&dart_runtime.callers_handler);
  dart_pool_destroy(dart_runtime.pool);
  dart_runtime.pool = NULL;
  dart_job_destroy(dart_runtime.job);
  dart_runtime.job = NULL;
  dart_runtime.ids_used = 0;
}

static dart_ret_t start_on(MPI_Comm callers, dart_ret_t so_far) {
  MPI_Comm comm = MPI_COMM_NULL;
  DART_TRY(DART_MPI(MPI_Comm_dup, callers, &comm));
  dart_runtime.my_id = dart_rank_in(comm);
  dart_runtime.callers_handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(comm, &dart_runtime.callers_handler);
  MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
  dart_team_state_t all = {.comm = comm, .callers_comm = MPI_COMM_NULL};
  dart_team_state_t *kept = so_far == DART_OK ? DART_NEW(dart_team_state_t, 1) : NULL;
  const dart_ret_t result = find_job(&all, so_far == DART_OK && !kept ? DART_ERR_NOMEM : so_far);
  if (result == DART_OK && kept) {
    *kept = all;
    dart_team_enter(kept, dart_members_all(dart_runtime.job->num_units), DART_TEAM_ALL);
    atomic_store(&dart_runtime.is_initialized, true);
    return DART_OK;
  }
  free(kept);
  dart_free_comm(&all.callers_comm);
  dart_free_comm(&all.comm);
  dart_log(DART_LOG_ERROR, "dart_init failed: %s", dart_last_error());
  release_runtime();
  static bool will_end_mpi;
  if (dart_runtime.owns_mpi && !will_end_mpi)
    will_end_mpi = atexit(end_abandoned_mpi) == 0;
  return result;
}

dart_ret_t dart_init(int *argc, char ***argv) {
  /* The programs that ask for thread limits have threads, though those do not call MPI. */
  DART_TRY(start_mpi(argc, argv, MPI_THREAD_FUNNELED));
  return start_on(MPI_COMM_WORLD, DART_OK);
}

dart_ret_t dart_init_thread(int *argc, char ***argv, dart_thread_support_level_t *provided_out) {
  DART_TRY(start_mpi(argc, argv, MPI_THREAD_MULTIPLE));
  DART_TRY(start_on(MPI_COMM_WORLD, DART_CHECK_POINTER(provided_out)));
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  if (provided_out)
    *provided_out = level == MPI_THREAD_MULTIPLE ? DART_THREAD_MULTIPLE : DART_THREAD_SINGLE;
  return DART_OK;
}

dart_ret_t dart_init_comm(MPI_Comm comm) {
  DART_TRY(check_can_start());
  if (dart_check_mpi_is_ready_for(comm) != DART_OK)
    return DART_FAIL(DART_ERR_OTHER, "dart_init_comm needs MPI to be running");
  DART_TRY(dart_check_callers_comm(comm));
  return start_on(comm, DART_OK);
}

dart_ret_t dart_exit(void) {
  if (!dart_initialized())
    return DART_FAIL(DART_ERR_OTHER, "dart_exit has no dart_init before it");
  release_runtime();
  const bool ends_mpi = dart_runtime.owns_mpi && dart_mpi_is_running();
  dart_runtime.owns_mpi = false;
  return ends_mpi ? dart_mpi_check(MPI_Finalize(), "MPI_Finalize") : DART_OK;
}

void dart_abort(int exit_status) {
  if (dart_mpi_is_running())
    MPI_Abort(MPI_COMM_WORLD, exit_status);
  else if (dart_initialized() && !dart_mpi_has_ended())
    MPI_Abort(dart_runtime.teams[DART_TEAM_ALL]->comm, exit_status);
  exit(exit_status);
}
