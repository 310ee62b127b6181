/* Reading the words of a plan, and writing its flags out again. */
#ifndef DART_LAUNCH_REQUEST_H
#define DART_LAUNCH_REQUEST_H

#include "launch/launcher.h"

/*
 * The first step: finds the launcher that --launcher names among all the words, which end in NULL.
 * Its options then take precedence over those of the other launchers.
 */
dart_ret_t dart_request_choose_launcher(dart_request_t *request, const char *const *words);

/* Reads the option at `*words`, and moves past it. */
dart_ret_t dart_request_take(dart_request_t *request, const char *const **words);
dart_ret_t dart_request_take_all(dart_request_t *request, const char *const *words);

/*
 * Appends the flags that the launcher knows, each after a space, spelt as it wants them, for a
 * shell. Those that move no rank go to `extras`.
 */
void dart_request_format_flags(const dart_request_t *request, const dart_launcher_t *launcher,
                               dart_buffer_t *placing, dart_buffer_t *extras);

#endif
