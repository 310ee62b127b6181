/* Finding the runs of siblings that are alike, so that each run is printed once. */
#ifndef DUMP_FOLD_H
#define DUMP_FOLD_H

#include "view.h"

/* Alike in all but names, ids, CPU numbers, and memory sizes that are within 1%. */
bool dump_are_alike(const dart_domain_t *a, const dart_domain_t *b);

/* How many children, from `first` on, are like that one. */
int dump_count_alike(const dart_domain_t *parent, int first);

/* The units of some children together, ascending. The caller frees them. */
dart_ret_t dump_units_of_run(const dart_domain_t *parent, int first, int end, int32_t **ids,
                             int32_t *count);

/* Appends their hosts as a host list. */
dart_ret_t dump_hosts_of_run(const dart_domain_t *parent, int first, int end, dart_buffer_t *list);

#endif
