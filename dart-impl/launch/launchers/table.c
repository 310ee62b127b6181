#include <unistd.h>

#include "base/array.h"
#include "base/environment.h"
#include "base/task.h"
#include "base/text.h"
#include "launch/launcher.h"

/* One row for each launcher. Its file defines the record dart_NAME_launcher. */
#define LAUNCHERS(ROW)                                                                             \
  ROW(openmpi)                                                                                     \
  ROW(openmpi5)                                                                                    \
  ROW(hydra)                                                                                       \
  ROW(srun)                                                                                        \
  ROW(openmpi1)                                                                                    \
  ROW(mpich1)

#define DECLARE(name) extern const dart_launcher_t dart_##name##_launcher;
#define LIST(name) &dart_##name##_launcher,

LAUNCHERS(DECLARE)

const dart_launcher_t *const dart_launchers[] = {LAUNCHERS(LIST) NULL};
const int dart_num_launchers = (int)DART_COUNT_OF(dart_launchers) - 1;

const dart_launcher_t *dart_launcher_find(const char *name) {
  for (const dart_launcher_t *const *it = dart_launchers; *it; it++)
    if (dart_name_index(name, (const char *[]){(*it)->name, (*it)->fix_key}, 2) >= 0)
      return *it;
  return NULL;
}

const dart_launcher_t *dart_launcher_of_task(void) {
  const dart_task_launcher_t *task = environ ? dart_task_read(environ).launcher : NULL;
  for (const dart_launcher_t *const *it = dart_launchers; task && *it; it++)
    if ((*it)->mark && dart_skip_word((*it)->name, task->name) && dart_getenv((*it)->mark))
      return *it;
  return task ? dart_launcher_find(task->name) : NULL;
}
