/* What the programs share that go between a launcher and another program. */
#ifndef CLI_WRAPPER_H
#define CLI_WRAPPER_H

#include "common/program.h"

/* Complains of what getopt_long has just returned as '?' or ':'. */
dart_ret_t cli_refuse_word(int code, char *const *argv);

/* Each reads the value of an option, or complains. `names` end in NULL, and the first is number 1.
 */
dart_ret_t cli_read_count(const char *option, const char *text, int lowest, int *count);
dart_ret_t cli_read_seconds(const char *option, const char *text, double *seconds);
dart_ret_t cli_read_choice(const char *option, const char *text, const char *const *names,
                           int *choice);

/* Prints the warning, unless it is NULL or empty. */
void cli_warn(const char *warning);

/* Becomes the program, with the signals as cli_start found them. Else it returns a shell's status.
 */
int cli_become(char *const *program);

#endif
