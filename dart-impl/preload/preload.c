/* The preload's state, and its warnings. */
#include "preload/preload.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/escape.h"
#include "base/task.h"
#include "base/text.h"
#include "discover/discover.h"

dart_preload_t dart_preload;
_Thread_local bool dart_preload_is_nested;

static const struct {
  const char *word;
  int mode;
} mode_words[] = {{"on", 0},
                  {"1", 0},
                  {"off", DART_MODE_OFF},
                  {"0", DART_MODE_OFF},
                  {"collectives", DART_MODE_COLLECTIVES},
                  {"report", DART_MODE_REPORT}};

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

/* A job that this one spawns inherits the variable, and would replace the file. */
static bool wants_recording(void) {
  MPI_Comm parent = MPI_COMM_NULL;
  return dart_getenv("DART_TRAFFIC_FILE") && MPI_Comm_get_parent(&parent) == MPI_SUCCESS &&
         parent == MPI_COMM_NULL;
}

dart_ret_t dart_preload_discover(MPI_Comm comm, dart_ret_t so_far, dart_preload_t *found) {
  if (so_far == DART_OK && dart_rank_in(comm) == 0)
    so_far = read_mode(&found->mode);
  DART_TRY(dart_agree(comm, so_far));
  if (found == &dart_preload && dart_rank_in(comm) == 0 && wants_recording())
    found->mode |= DART_MODE_RECORD;
  DART_TRY(DART_MPI(MPI_Bcast, &found->mode, 1, MPI_INT, 0, comm));
  dart_discovery_t discovery = {0};
  if (!(found->mode & DART_MODE_OFF))
    DART_TRY(dart_discover(dart_mpi_transport(comm), DART_OK, &discovery));
  found->job = discovery.job;
  return DART_OK;
}

void dart_preload_say(const char *consequence) {
  dart_buffer_t cause = {0};
  dart_append_printable(&cause, dart_last_error());
  fprintf(stderr, "dart-nodemap: warning: %s; %s\n",
          cause.failed ? "out of memory" : dart_buffer_text(&cause), consequence);
  dart_buffer_release(&cause);
}

void dart_preload_warn(const char *consequence) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&has_warned))
    dart_preload_say(consequence);
}

/* Where MPI cannot be asked for the rank, the launcher's variables choose the one that speaks. */
static void warn_without_mpi(const char *consequence) {
  int mode = 0;
  if (dart_task_read(environ).rank <= 0 && (read_mode(&mode) != DART_OK || !(mode & DART_MODE_OFF)))
    dart_preload_warn(consequence);
}

static bool fits;

static void check_fit(void) {
  fits = dart_mpi_check_interface(dart_mpi_loaded_interface()) == DART_OK;
  if (!fits && dart_find_first("PMPI_Init"))
    warn_without_mpi("the preload passes all calls through");
}

bool dart_preload_fits(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, check_fit);
  return fits;
}

void *dart_preload_next(const char *name) {
  void *next = dart_find_next(name);
  if (next)
    return next;
  fprintf(stderr, "dart-nodemap: the program calls %s, but has loaded no MPI library with it\n",
          name);
  _exit(EXIT_FAILURE);
}

void dart_preload_check_start(void) {
  static const char *const names[] = {"MPI_Init", "MPI_Init_thread", "mpi_init_", "mpi_init_f08_"};
  const char *shadow = NULL;
  for (size_t i = 0; !dart_preload.has_started && !shadow && i < DART_COUNT_OF(names); i++)
    shadow = dart_find_shadow(names[i]);
  int has_run = 0;
  if (shadow && dart_find_first("PMPI_Initialized"))
    MPI_Initialized(&has_run); /* which is the same in every binary interface */
  if (!has_run || !dart_preload_fits())
    return;
  dart_error_set("%s comes before the preload, and keeps MPI_Init from it", shadow);
  warn_without_mpi("ranks keep MPI's own order unless libdart-nodemap is listed first");
}

static pid_t first_process;

__attribute__((constructor)) static void note_process(void) {
  first_process = getpid();
}

/* A tool that takes all of our calls leaves no earlier chance to say so. */
__attribute__((destructor)) static void check_at_exit(void) {
  if (getpid() == first_process)
    dart_preload_check_start();
}
