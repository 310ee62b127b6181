#include "common/wrapper.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
  EXIT_CANNOT_RUN = 126,
  EXIT_NOT_FOUND = 127
};

dart_ret_t cli_refuse_word(int code, char *const *argv) {
  if (code == ':')
    return CLI_REFUSE("%s needs a value (see --help)", argv[optind - 1]);
  if (optopt > ' ' && optopt <= '~')
    return CLI_REFUSE("unknown option -%c (see --help)", optopt);
  return CLI_REFUSE("unknown option %s (see --help)", argv[optind - 1]);
}

dart_ret_t cli_read_count(const char *option, const char *text, int lowest, int *count) {
  char *end = NULL;
  const long long number = strtoll(text, &end, 10);
  if (end == text || *end || number < lowest || number > INT_MAX)
    return CLI_REFUSE("%s takes a whole number from %d on, and got '%s'", option, lowest, text);
  *count = (int)number;
  return DART_OK;
}

dart_ret_t cli_read_seconds(const char *option, const char *text, double *seconds) {
  char *end = NULL;
  *seconds = strtod(text, &end);
  if (end == text || *end || !(*seconds > 0))
    return CLI_REFUSE("%s takes a number of seconds above 0, and got '%s'", option, text);
  return DART_OK;
}

dart_ret_t cli_read_choice(const char *option, const char *text, const char *const *names,
                           int *choice) {
  char list[128] = "";
  for (int i = 0; names[i]; i++) {
    if (strcmp(text, names[i]) == 0) {
      *choice = i + 1;
      return DART_OK;
    }
    const size_t length = strlen(list);
    snprintf(list + length, sizeof list - length, "%s%s",
             i == 0         ? ""
             : names[i + 1] ? ", "
                            : " or ",
             names[i]);
  }
  return CLI_REFUSE("%s takes %s, and got '%s'", option, list, text);
}

void cli_warn(const char *warning) {
  if (warning && *warning)
    cli_complain("warning: %s", warning);
}

int cli_become(char *const *program) {
  cli_restore_signals();
  execvp(program[0], program);
  const int cause = errno;
  cli_complain("cannot run %s: %s", program[0], strerror(cause));
  return cause == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}
