#include "common/program.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dash/dart/if/dart_error.h>
#include <dash/dart/if/dart_version.h>

static const char *program_name = "dart";
static bool is_reported;
static sighandler_t on_closed_pipe, on_full_file;

void cli_start(const char *program) {
  program_name = program;
  on_closed_pipe = signal(SIGPIPE, SIG_IGN);
  on_full_file = signal(SIGXFSZ, SIG_IGN);
}

void cli_restore_signals(void) {
  signal(SIGPIPE, on_closed_pipe);
  signal(SIGXFSZ, on_full_file);
}

void cli_complain(const char *format, ...) {
  char *text = NULL;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&text, format, arguments) < 0)
    text = NULL;
  va_end(arguments);
  char *printable = NULL;
  fprintf(stderr, "%s: %s\n", program_name,
          dart_printable(text, &printable) == DART_OK ? printable : "out of memory");
  free(text);
  free(printable);
}

dart_ret_t cli_refused(void) {
  is_reported = true;
  return DART_ERR_INVAL;
}

void cli_print_version(void) {
  printf("%s (dart-locality) %s\n", program_name, dart_version());
}

bool cli_wants_color(void) {
  const char *refusal = getenv("NO_COLOR");
  const char *terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
         !(terminal && strcmp(terminal, "dumb") == 0);
}

static dart_ret_t fail_to_write(void) {
  if (errno != EPIPE) /* a reader that has left, as `head` does, needs no message */
    cli_complain("cannot write to standard output: %s", strerror(errno));
  return cli_refused();
}

dart_ret_t cli_put(const char *bytes, size_t size) {
  return fwrite(bytes, 1, size, stdout) == size ? DART_OK : fail_to_write();
}

int cli_finish(dart_ret_t result) {
  if (result == DART_OK && (fflush(stdout) != 0 || ferror(stdout)))
    result = fail_to_write();
  if (result != DART_OK && !is_reported)
    cli_complain("%s", dart_last_error());
  return result == DART_OK ? CLI_EXIT_FINE : CLI_EXIT_REFUSED;
}

int cli_finish_check(dart_ret_t result, const dart_diagnosis_t *diagnosis) {
  int num_faults = 0;
  if (result == DART_OK && diagnosis)
    result = dart_diagnosis_count_faults(diagnosis, &num_faults);
  const int status = cli_finish(result);
  return status == CLI_EXIT_FINE && num_faults > 0 ? CLI_EXIT_FINDINGS : status;
}
