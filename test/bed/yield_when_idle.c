/* Preloaded under MPICH, whose idle ranks otherwise spin and starve the busy ones. */
#include <dlfcn.h>
#include <sched.h>

unsigned ucp_worker_progress(void *worker) {
  static unsigned (*real)(void *);
  if (!real)
    *(void **)&real = dlsym(RTLD_NEXT, "ucp_worker_progress");
  /* Python and other hosts load MPI privately, where RTLD_NEXT does not look. */
  if (!real)
    *(void **)&real = dlsym(dlopen("libucp.so.0", RTLD_LAZY), "ucp_worker_progress");
  const unsigned events = real(worker);
  if (events == 0)
    sched_yield();
  return events;
}
