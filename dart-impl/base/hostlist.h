/* Slurm's bracket host lists, such as "r[1-2]n[08-11],gpu7". No name is ever looked up. */
#ifndef DART_BASE_HOSTLIST_H
#define DART_BASE_HOSTLIST_H

#include "base/buffer.h"

typedef dart_ret_t dart_hostlist_visitor_t(const char *name, void *context);

/*
 * Visits each name, in order and with repeats, until the visitor fails. Commas and spaces separate
 * the entries. A malformed list, or one past the limit on hosts, is refused before any visit.
 */
dart_ret_t dart_hostlist_expand(const char *list, dart_hostlist_visitor_t *visit, void *context);

/* Checks the limit on stored names, since a short list can expand to gigabytes. */
dart_ret_t dart_check_all_name_bytes(size_t bytes);

/* Appends a list that expands to `names`, provided that none holds a bracket, comma or space. */
void dart_hostlist_fold(const char *const *names, int32_t count, dart_buffer_t *list);

#endif
