/*
 * The process that watches a host's ranks. It is no rank's parent or child, and holds none of their
 * files, so nothing that happens to it can reach the job.
 */
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/array.h"
#include "base/escape.h"
#include "run/meeting.h"
#include "run/watch.h"

enum {
  REPORT_FD = 3,
  START_MS = 6000 /* then the ranks go on, though the first file is not there yet */
};

typedef struct {
  const char *folder;
  double interval;
  dart_proc_t proc;
  dart_lineage_t lineage;
  dart_target_t *targets; /* by local rank */
  int32_t count;
  dart_buffer_t warning;
} order_t;

static void close_from(int first) {
#ifdef SYS_close_range
  if (syscall(SYS_close_range, first, ~0U, 0) == 0)
    return;
#endif
  for (long fd = first, limit = DART_MIN(sysconf(_SC_OPEN_MAX), 1 << 16); fd < limit; fd++)
    close((int)fd);
}

/* A launcher waits for the end of the ranks' output, and a terminal's signals are for the ranks. */
static void detach(int report) {
  setsid();
  signal(SIGPIPE, SIG_IGN);
  dup2(report, REPORT_FD);
  close_from(REPORT_FD + 1);
  const int nothing = open("/dev/null", O_RDWR);
  for (int fd = 0; fd < REPORT_FD; fd++)
    if (dup2(nothing, fd) < 0)
      close(fd);
}

static void say(int fd, const char *text) {
  while (write(fd, text, strlen(text)) < 0 && errno == EINTR)
    continue;
  close(fd);
}

static void warn_through_rank(const dart_watch_t *watch) {
  dart_buffer_t line = {0};
  dart_buffer_append_text(&line, "dart-watch: warning: the watch ends here: ");
  dart_append_printable(&line, dart_last_error());
  dart_buffer_append_text(&line, "\n");
  int fd = -1;
  for (int32_t unit = 0; unit < watch->count && fd < 0; unit++)
    if (watch->units[unit].is_running)
      fd = dart_proc_open_stderr(watch->units[unit].target.pid);
  if (fd >= 0)
    say(fd, dart_buffer_text(&line));
  dart_buffer_release(&line);
}

static _Noreturn void be_watcher(const order_t *order, int report) {
  detach(report);
  dart_buffer_t launch = {0};
  dart_watch_t *watch = NULL;
  const dart_watch_scope_t scope = dart_watch_scope_of(&order->lineage.task, environ, &launch);
  const bool has_started =
      dart_watch_start("", order->targets, order->count, &scope, &watch) == DART_OK &&
      dart_watch_save(watch, order->folder) == DART_OK;
  say(REPORT_FD, has_started ? "" : dart_last_error());
  if (has_started && dart_watch_follow(watch, INFINITY, order->interval, order->folder) != DART_OK)
    warn_through_rank(watch);
  _exit(0);
}

/* The program must not find a child, or its signal, that it did not make. */
static dart_ret_t fork_watcher(const order_t *order, const int ends[2]) {
  sigset_t child_signal;
  sigset_t usual;
  sigemptyset(&child_signal);
  sigaddset(&child_signal, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &child_signal, &usual);
  const pid_t child = fork();
  if (child == 0) {
    const pid_t watcher = fork();
    if (watcher == 0)
      be_watcher(order, ends[1]);
    say(ends[1], watcher < 0 ? strerror(errno) : "");
    _exit(0);
  }
  const int cause = errno;
  while (child > 0 && waitpid(child, NULL, 0) < 0 && errno == EINTR)
    continue;
  if (child > 0)
    sigtimedwait(&child_signal, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  return child > 0 ? DART_OK : DART_FAIL(DART_ERR_OTHER, "cannot fork: %s", strerror(cause));
}

static dart_ret_t start_watcher(const order_t *order) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot make a pipe: %s", strerror(errno));
  dart_ret_t result = fork_watcher(order, ends);
  close(ends[1]);
  char failure[DART_ERROR_SIZE] = "";
  if (result == DART_OK && poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, START_MS) > 0 &&
      read(ends[0], failure, sizeof failure - 1) > 0)
    result = DART_FAIL(DART_ERR_OTHER, "%s", failure);
  close(ends[0]);
  return result;
}

/* A rank that is late, or has no wrapper, is still a child of the launcher. */
static dart_ret_t find_absent(order_t *order) {
  dart_census_t census = {0};
  const dart_ret_t result = dart_census_update(&census, &order->proc, -1, 0);
  for (int32_t i = 0; result == DART_OK && i < census.count; i++) {
    if (census.at[i].stat.parent != order->lineage.launcher_pid)
      continue;
    char **variables = dart_proc_variables(&order->proc, census.at[i].pid);
    dart_task_t task;
    if (variables && dart_task_read_as(order->lineage.task.launcher, variables, &task) &&
        task.local_rank < order->count && order->targets[task.local_rank].pid == 0)
      order->targets[task.local_rank] = (dart_target_t){census.at[i].pid, task.rank};
    free(variables);
  }
  dart_census_release(&census);
  return result;
}

static dart_ret_t chair(void *context, dart_attendance_t *attendance) {
  order_t *order = context;
  DART_TRY(DART_ALLOC(order->targets, attendance->expected));
  order->count = attendance->expected;
  DART_EACH(const dart_attendee_t, one, attendance->at, attendance->count) {
    dart_unpacker_t in = dart_unpacker_of(one->message.data, one->message.size);
    order->targets[one->local_rank] =
        (dart_target_t){one->pid, dart_unpack_within(&in, -1, DART_LIMIT_UNITS)};
  }
  if (attendance->count < attendance->expected)
    DART_TRY(find_absent(order));
  return start_watcher(order);
}

dart_ret_t dart_watch_self(const char *folder, double interval, char **warning_out) {
  DART_REQUIRE(warning_out);
  *warning_out = NULL;
  DART_REQUIRE(folder);
  DART_TRY(dart_watch_check_interval(interval));
  order_t order = {folder, interval, .proc.root = ""};
  order.lineage = dart_lineage_trace(&order.proc, environ, getppid());
  dart_buffer_t message = {0};
  dart_buffer_t answer = {0};
  dart_pack_int(&message, order.lineage.task.launcher ? order.lineage.task.rank : -1);
  const dart_meeting_t meeting = {"dart-watch", &order.lineage, &message, chair, &order};
  if (dart_meet(&meeting, &answer, &order.warning) != DART_OK) {
    dart_buffer_truncate(&order.warning, 0);
    dart_buffer_printf(&order.warning, "this host is not watched: %s", dart_last_error());
  }
  free(order.targets);
  dart_proc_release(&order.proc);
  dart_buffer_release(&message);
  dart_buffer_release(&answer);
  if (order.warning.size > 0 || order.warning.failed)
    return dart_buffer_hand_over(&order.warning, DART_OK, warning_out);
  return DART_OK;
}
