/*
 * A launcher puts pipes between its ranks and the terminal, and Hydra also starts them in sessions
 * of their own, where /dev/tty is gone. So this follows standard error up through the parents.
 */
#include "dart-nodemap/terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
  MOST_ANCESTORS = 6 /* a wrapper script or two, the launcher's proxy, the launcher, and a shell */
};

/* 0 if it is unknown. */
static long parent_of(long process) {
  static const char key[] = "\nPPid:";
  char path[64];
  snprintf(path, sizeof path, "/proc/%ld/status", process);
  dart_buffer_t status = {0};
  const char *line = dart_file_read_optional(path, &status) == DART_OK
                         ? strstr(dart_buffer_text(&status), key)
                         : NULL;
  const long parent = line ? strtol(line + strlen(key), NULL, 10) : 0;
  dart_buffer_release(&status);
  return parent;
}

static FILE *open_if_terminal(const char *path) {
  const int descriptor = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0)
    return NULL;
  FILE *terminal = isatty(descriptor) ? fdopen(descriptor, "w") : NULL;
  if (!terminal)
    close(descriptor);
  return terminal;
}

FILE *terminal_open(void) {
  long process = getpid();
  for (int generation = 0; generation <= MOST_ANCESTORS && process > 1; generation++) {
    char path[64];
    struct stat file;
    snprintf(path, sizeof path, "/proc/%ld/fd/%d", process, STDERR_FILENO);
    if (stat(path, &file) != 0)
      return NULL;
    if (!S_ISFIFO(file.st_mode) && !S_ISSOCK(file.st_mode))
      return S_ISCHR(file.st_mode) ? open_if_terminal(path) : NULL;
    process = parent_of(process);
  }
  return NULL;
}
