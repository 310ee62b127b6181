/* What all programs share: exit statuses, messages, and output that notices a failed write. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H

#include <dash/dart/if/dart_check.h>

enum {
  CLI_EXIT_FINE = 0,
  CLI_EXIT_FINDINGS = 1,
  CLI_EXIT_REFUSED = 2
};

/* Names the program for messages, and turns a closed pipe or a full file into a write error. */
void cli_start(const char *program);
void cli_restore_signals(void);

/* Prints "PROGRAM: TEXT" on standard error, with control characters made harmless. */
void cli_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Complains, and returns a failure that cli_finish will not report again. */
#define CLI_REFUSE(...) (cli_complain(__VA_ARGS__), cli_refused())
dart_ret_t cli_refused(void);

void cli_print_version(void);

/* Whether standard output is a terminal, and NO_COLOR is unset. */
bool cli_wants_color(void);

/* Writes to standard output. */
dart_ret_t cli_put(const char *bytes, size_t size);

/* Flushes the output, prints dart_last_error() after a failure, and returns the exit status. */
int cli_finish(dart_ret_t result);

/* The same, but faults make it CLI_EXIT_FINDINGS. `diagnosis` may be NULL. */
int cli_finish_check(dart_ret_t result, const dart_diagnosis_t *diagnosis);

#endif
