/* The wrappers of MPI_Init and MPI_Init_thread, which discover the job for the other wrappers. */
#include "preload/preload.h"

#include "job/job.h"
#include "preload/record/record.h"

static void release(void) {
  dart_preload_release_collectives();
  dart_job_destroy(dart_preload.job);
  dart_preload.job = NULL;
}

/* MPI_COMM_NULL_COPY_FN may be a function of the MPI library. */
static int copy_nothing(MPI_Comm comm, int key, void *context, void *value, void *copy, int *flag) {
  (void)comm;
  (void)key;
  (void)context;
  (void)value;
  (void)copy;
  *flag = 0;
  return MPI_SUCCESS;
}

static int release_at_finalize(MPI_Comm comm, int key, void *value, void *context) {
  (void)comm;
  (void)key;
  (void)value;
  (void)context;
  dart_record_finish();
  release();
  return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF, whichever language calls it. */
static dart_ret_t hook_into_finalize(void) {
  int key = MPI_KEYVAL_INVALID;
  DART_TRY(DART_MPI(MPI_Comm_create_keyval, copy_nothing, release_at_finalize, &key, NULL));
  const dart_ret_t result = DART_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
  return result;
}

/* Until MPI_Init returns, the program cannot use MPI_COMM_WORLD, so it needs no copy. */
static dart_ret_t start(void) {
  DART_TRY(dart_preload_discover(MPI_COMM_WORLD, hook_into_finalize(), &dart_preload));
  const bool routes = dart_preload.job && (dart_preload.mode & DART_MODE_COLLECTIVES);
  return routes ? dart_preload_prepare_collectives() : DART_OK;
}

void dart_preload_start(void) {
  if (dart_preload.has_started)
    return;
  dart_preload.has_started = true;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (start() != DART_OK) {
    if (dart_rank_in(MPI_COMM_WORLD) == 0)
      dart_preload_warn("ranks keep MPI's own order");
    release();
  }
  if (dart_preload.mode & DART_MODE_RECORD)
    dart_record_start();
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
}

DART_WRAPPER(MPI_Init, int *argc, char ***argv) {
  const int code = DART_NEXT(MPI_Init)(argc, argv);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  return code;
}

DART_WRAPPER(MPI_Init_thread, int *argc, char ***argv, int required, int *provided) {
  const int code = DART_NEXT(MPI_Init_thread)(argc, argv, required, provided);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  return code;
}
