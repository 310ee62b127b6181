/* The wrappers of MPI_Init and MPI_Init_thread, which discover the job for the other wrappers. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/text.h"
#include "discover/discover.h"
#include "preload/preload.h"

enum {
  MODE_OFF = 1,
  MODE_COLLECTIVES = 2,
  MODE_REPORT = 4
};

static const struct {
  const char *word;
  int mode;
} mode_words[] = {{"on", 0},
                  {"1", 0},
                  {"off", MODE_OFF},
                  {"0", MODE_OFF},
                  {"collectives", MODE_COLLECTIVES},
                  {"report", MODE_REPORT}};

static dart_ret_t read_mode(int *mode) {
  static const char separators[] = ", \t\r\n";
  const char *word = getenv("DART_NODEMAP");
  for (; word && *(word += strspn(word, separators)); word += strcspn(word, separators)) {
    const size_t length = strcspn(word, separators);
    size_t i = 0;
    while (i < DART_COUNT_OF(mode_words) &&
           dart_skip_word(word, mode_words[i].word) != word + length)
      i++;
    if (i == DART_COUNT_OF(mode_words))
      return DART_FAIL(DART_ERR_INVAL,
                       "DART_NODEMAP holds '%.*s', and takes on, off, collectives and report",
                       (int)DART_MIN(length, 80), word);
    *mode |= mode_words[i].mode;
  }
  return DART_OK;
}

static void release(void) {
  dart_preload_release_collectives();
  dart_job_destroy(dart_preload.job);
  dart_preload.job = NULL;
}

static int release_at_finalize(MPI_Comm comm, int key, void *value, void *context) {
  (void)comm;
  (void)key;
  (void)value;
  (void)context;
  release();
  return MPI_SUCCESS;
}

/* MPI_Finalize deletes the attributes of MPI_COMM_SELF, whichever language calls it. */
static dart_ret_t hook_into_finalize(void) {
  int key = MPI_KEYVAL_INVALID;
  DART_TRY(
      DART_MPI(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, release_at_finalize, &key, NULL));
  const dart_ret_t result = DART_MPI(MPI_Comm_set_attr, MPI_COMM_SELF, key, NULL);
  MPI_Comm_free_keyval(&key);
  return result;
}

/* Until MPI_Init returns, the program cannot use MPI_COMM_WORLD, so it needs no copy. */
static dart_ret_t start(void) {
  int mode = 0;
  DART_TRY(
      dart_agree(MPI_COMM_WORLD, dart_rank_in(MPI_COMM_WORLD) == 0 ? read_mode(&mode) : DART_OK));
  DART_TRY(DART_MPI(MPI_Bcast, &mode, 1, MPI_INT, 0, MPI_COMM_WORLD));
  if (mode & MODE_OFF)
    return DART_OK;
  dart_preload.wants_report = (mode & MODE_REPORT) != 0;
  dart_discovery_t found = {0};
  DART_TRY(dart_discover(dart_mpi_transport(MPI_COMM_WORLD), hook_into_finalize(), &found));
  dart_preload.job = found.job;
  return mode & MODE_COLLECTIVES ? dart_preload_prepare_collectives() : DART_OK;
}

void dart_preload_start(void) {
  static bool has_started;
  if (has_started)
    return;
  has_started = dart_preload_is_busy = true;
  MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
  MPI_Comm_get_errhandler(MPI_COMM_WORLD, &handler);
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (start() != DART_OK) {
    if (dart_rank_in(MPI_COMM_WORLD) == 0)
      dart_preload_warn("ranks keep MPI's own order");
    release();
  }
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
  MPI_Errhandler_free(&handler);
  dart_preload_is_busy = false;
}

DART_API int MPI_Init(int *argc, char ***argv) {
  const int code = PMPI_Init(argc, argv);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  return code;
}

DART_API int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
  const int code = PMPI_Init_thread(argc, argv, required, provided);
  if (code == MPI_SUCCESS)
    dart_preload_start();
  return code;
}
