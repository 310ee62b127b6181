/* When a watch takes its samples, and when it saves them. */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/array.h"
#include "run/watch.h"

/* All in seconds. */
static const double usual_interval = 2, first_interval = 0.5, rarest_save = 60;
static const double shortest_interval = 0.01, longest_interval = 3600;

dart_ret_t dart_watch_check_interval(double interval) {
  if (interval == 0 || (interval >= shortest_interval && interval <= longest_interval))
    return DART_OK;
  return DART_FAIL(DART_ERR_INVAL, "the interval must be from 0.01 to the limit of 3600 seconds");
}

/* A descriptor that becomes readable when the process ends, or -1, which poll ignores. */
static int open_pidfd(int32_t pid) {
#ifdef SYS_pidfd_open
  return (int)syscall(SYS_pidfd_open, pid, 0);
#else
  return -1;
#endif
}

/* Returns early once all units have ended, so that the watcher does not outlive the job. */
static void wait_until(const dart_watch_t *watch, double time) {
  for (int32_t unit = 0; unit < watch->count; unit++) {
    if (!watch->units[unit].is_running)
      continue;
    const int32_t pid = watch->units[unit].target.pid;
    struct pollfd end = {open_pidfd(pid), POLLIN, 0};
    bool has_ended = end.fd < 0 && kill(pid, 0) != 0 && errno == ESRCH;
    for (double left; !has_ended && (left = time - dart_monotonic_seconds()) > 0;)
      has_ended = poll(&end, 1, (int)(left * 1000) + 1) > 0;
    if (end.fd >= 0)
      close(end.fd);
    if (!has_ended)
      return;
  }
}

dart_ret_t dart_watch_follow(dart_watch_t *watch, double seconds, double interval,
                             const char *folder) {
  DART_REQUIRE(watch);
  DART_TRY(dart_watch_check_interval(interval));
  if (!(seconds > 0))
    return DART_FAIL(DART_ERR_INVAL, "the time to watch must be more than 0 seconds");
  const double end = watch->sample.time + seconds;
  double saved = watch->sample.time; /* these are times of samples */
  double measured = saved;
  for (int num_running = 1; num_running > 0 && watch->sample.time < end;) {
    /* A short run gets enough samples to tell a burst, and a long one costs little. */
    const double age = watch->sample.time - watch->first_time;
    const double step =
        DART_MIN(interval > 0 ? interval : usual_interval, DART_MAX(first_interval, age / 8));
    wait_until(watch, watch->sample.time + 1.25 * step < end ? watch->sample.time + step : end);
    DART_TRY(dart_watch_sample(watch, &num_running));
    measured = num_running > 0 ? watch->sample.time : measured;
    /* Thousands of hosts may share the file system, so a file is saved as it gets a fifth older. */
    if (folder && measured - saved >= DART_MIN(rarest_save, age / 5) && measured > saved) {
      DART_TRY(dart_watch_save(watch, folder));
      saved = measured;
    }
  }
  return folder && measured > saved ? dart_watch_save(watch, folder) : DART_OK;
}
