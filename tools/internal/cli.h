/* For dart-domain-dump and dart-nodemap, which use the library's private errors and buffers. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "base/buffer.h"
#include "common/program.h"

/* The error for what getopt_long returned, '?' or ':'. The option string must start with ':'. */
dart_ret_t cli_refuse_option(int code, char *const *argv);

/* Writes `text` to standard output and empties it. */
dart_ret_t cli_write(dart_buffer_t *text);

/* The same, but only once it has grown large: call it often to stream long output. */
dart_ret_t cli_write_if_full(dart_buffer_t *text);

#endif
