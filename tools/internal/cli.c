#include "internal/cli.h"

#include <getopt.h>
#include <unistd.h>

dart_ret_t cli_refuse_option(int code, char *const *argv) {
  if (code == ':')
    return DART_FAIL(DART_ERR_INVAL, "%s needs a value (see --help)", argv[optind - 1]);
  if (optopt > ' ' && optopt <= '~')
    return DART_FAIL(DART_ERR_INVAL, "unknown option -%c (see --help)", optopt);
  return DART_FAIL(DART_ERR_INVAL, "unknown option %s (see --help)", argv[optind - 1]);
}

dart_ret_t cli_write(dart_buffer_t *text) {
  DART_TRY(dart_buffer_status(text));
  DART_TRY(cli_put(dart_buffer_text(text), text->size));
  dart_buffer_truncate(text, 0);
  return DART_OK;
}

dart_ret_t cli_write_if_full(dart_buffer_t *text) {
  return text->size < (1U << 16) && !text->failed ? DART_OK : cli_write(text);
}
