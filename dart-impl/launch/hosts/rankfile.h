/* Open MPI's rankfile, in lines of "rank N=HOST slot=LIST". */
#ifndef DART_LAUNCH_HOSTS_RANKFILE_H
#define DART_LAUNCH_HOSTS_RANKFILE_H

#include "base/intern.h"
#include "launch/hosts/quirks.h"

typedef struct {
  int32_t rank, line;
  int32_t host, slots; /* in `texts` */
} dart_rank_line_t;

/* Start it as {0}. */
typedef struct {
  dart_buffer_t path;
  dart_rank_line_t *lines; /* in the file's order */
  int32_t num_lines, capacity;
  dart_intern_t texts;
  dart_quirks_t quirks;
} dart_rankfile_t;

/* Reads at least one line from `path`, or fails. Release the result after a failure too. */
dart_ret_t dart_rankfile_load(dart_rankfile_t *file);
void dart_rankfile_release(dart_rankfile_t *file);

#endif
