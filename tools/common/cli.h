/* What the programs share: exit statuses, messages, and output that notices a failed write. */
#ifndef DART_TOOLS_CLI_H
#define DART_TOOLS_CLI_H

#include <dash/dart/if/dart_check.h>

#include "base/buffer.h"

enum {
  CLI_EXIT_FINE = 0,
  CLI_EXIT_FINDINGS = 1,
  CLI_EXIT_REFUSED = 2
};

/* Names the program for messages, and turns a closed pipe or a full file into a write error. */
void cli_start(const char *program);

/* Prints "PROGRAM: TEXT" on standard error, with control characters made harmless. */
void cli_complain(const char *format, ...) DART_PRINTF(1, 2);

/* The error for what getopt_long returned, '?' or ':'. The option string must start with ':'. */
dart_ret_t cli_refuse_option(int code, char *const *argv);

void cli_print_version(void);

/* Whether standard output is a terminal, and NO_COLOR is unset. */
bool cli_wants_color(void);

/* Writes `text` to standard output and empties it. */
dart_ret_t cli_write(dart_buffer_t *text);

/* The same, but only once it has grown large: call it often to stream long output. */
dart_ret_t cli_write_if_full(dart_buffer_t *text);

/* Flushes the output, prints dart_last_error() after a failure, and yields the exit status. */
int cli_finish(dart_ret_t result);

/* The same, but findings make it CLI_EXIT_FINDINGS. `diagnosis` may be NULL. */
int cli_finish_check(dart_ret_t result, const dart_diagnosis_t *diagnosis);

#endif
