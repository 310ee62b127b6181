#include "common/cli.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <dash/dart/if/dart_version.h>

#include "base/escape.h"

static const char *program_name = "dart";
static bool reader_has_left;

void cli_start(const char *program) {
  program_name = program;
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
}

void cli_complain(const char *format, ...) {
  char text[2 * DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  dart_buffer_t printable = {0};
  dart_append_printable(&printable, text);
  fprintf(stderr, "%s: %s\n", program_name,
          printable.failed ? "out of memory" : dart_buffer_text(&printable));
  dart_buffer_release(&printable);
}

dart_ret_t cli_refuse_option(int code, char *const *argv) {
  if (code == ':')
    return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", argv[optind - 1]);
  if (optopt > ' ' && optopt <= '~')
    return DART_FAIL(DART_ERR_INVAL, "unknown option -%c (see --help)", optopt);
  return DART_FAIL(DART_ERR_INVAL, "unknown option %s (see --help)", argv[optind - 1]);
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
  reader_has_left = errno == EPIPE;
  return DART_FAIL(DART_ERR_OTHER, "cannot write to standard output: %s", strerror(errno));
}

dart_ret_t cli_write(dart_buffer_t *text) {
  DART_TRY(dart_buffer_status(text));
  if (fwrite(dart_buffer_text(text), 1, text->size, stdout) != text->size)
    return fail_to_write();
  dart_buffer_truncate(text, 0);
  return DART_OK;
}

dart_ret_t cli_write_if_full(dart_buffer_t *text) {
  return text->size < (1U << 16) && !text->failed ? DART_OK : cli_write(text);
}

int cli_finish(dart_ret_t result) {
  if (result == DART_OK && (fflush(stdout) != 0 || ferror(stdout)))
    result = fail_to_write();
  if (result == DART_OK)
    return CLI_EXIT_FINE;
  if (!reader_has_left) /* as under `head`, which needs no message */
    cli_complain("%s", dart_last_error());
  return CLI_EXIT_REFUSED;
}

int cli_finish_check(dart_ret_t result, const dart_diagnosis_t *diagnosis) {
  int num_findings = 0;
  if (result == DART_OK && diagnosis)
    result = dart_diagnosis_count(diagnosis, &num_findings);
  const int status = cli_finish(result);
  return status == CLI_EXIT_FINE && num_findings > 0 ? CLI_EXIT_FINDINGS : status;
}
