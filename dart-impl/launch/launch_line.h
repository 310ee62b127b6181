/* The words of a plan as a whole: the launcher that they choose, and a launch line pasted after
 * "--". */
#ifndef DART_LAUNCH_LAUNCH_LINE_H
#define DART_LAUNCH_LAUNCH_LINE_H

#include "launch/launcher.h"

/* Reads all words, which end in NULL, into an empty request. Warnings are appended. */
dart_ret_t dart_request_read(dart_request_t *request, const char *const *words,
                             dart_buffer_t *warnings);

/* Appends a line if the surroundings speak for another launcher than the default. */
void dart_note_likely_launcher(dart_buffer_t *warnings);

#endif
