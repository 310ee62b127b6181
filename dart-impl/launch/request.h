/* Reading the words of a plan, and writing its flags out again. */
#ifndef DART_LAUNCH_REQUEST_H
#define DART_LAUNCH_REQUEST_H

#include "launch/launcher.h"

dart_option_reader_t dart_read_variable;

/* Whether the word, which may be NULL, is NAME=VALUE. */
bool dart_is_assignment(const char *word);
dart_ret_t dart_request_take_variable(dart_request_t *request, const char *assignment);

/* Whether the words start with "env NAME=VALUE" or the taskset script, which count as flags. */
bool dart_request_starts_wrapper(const char *const *words);

/* Reads the option at `*words`, and moves past it. */
dart_ret_t dart_request_take(dart_request_t *request, const char *const **words);
dart_ret_t dart_request_take_all(dart_request_t *request, const char *const *words);

/* The same for a few flags of our own making, parted by spaces. It cuts up the text. */
dart_ret_t dart_request_take_text(dart_request_t *request, char *text);

/* Appends a space and the flag, spelt as the launcher wants it, for a shell. */
void dart_flag_format(const dart_flag_t *flag, const dart_launcher_t *launcher,
                      dart_buffer_t *text);

/*
 * Appends the flags that the launcher knows, each after a space, spelt as it wants them, for a
 * shell. Those that move no rank go to `extras`.
 */
void dart_request_format_flags(const dart_request_t *request, const dart_launcher_t *launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras);

#endif
