/* The terminal of whoever launched this rank. */
#ifndef DART_NODEMAP_TERMINAL_H
#define DART_NODEMAP_TERMINAL_H

#include <stdio.h>

/* The terminal that standard error leads to on this host, or NULL. The caller closes it. */
FILE *terminal_open(void);

#endif
