/* Whole files: read within the size limit, and saved atomically. */
#ifndef DART_BASE_FILE_H
#define DART_BASE_FILE_H

#include <glob.h>

#include "base/buffer.h"

/* Appends the file's bytes, also those of a pipe. A missing file is DART_ERR_NOTFOUND. */
dart_ret_t dart_file_read(const char *path, dart_buffer_t *contents);
dart_ret_t dart_file_read_up_to(const char *path, size_t limit, dart_buffer_t *contents);

/* The same for optional files, as in /proc and /sys: an unreadable one counts as empty. */
dart_ret_t dart_file_read_optional(const char *path, dart_buffer_t *contents);

/* The paths that are `folder`, taken literally, and then `pattern`. Call globfree in any case. */
dart_ret_t dart_file_find(const char *folder, const char *pattern, glob_t *found);

/*
 * Replaces the file in one step, or leaves it as it was. Follows a symbolic link and keeps the
 * permissions. A device, a pipe, or the file that standard output or error goes to, is written to
 * directly. Fails if `contents` has failed.
 */
dart_ret_t dart_file_save(const char *path, const dart_buffer_t *contents);

/* The same, a part at a time. The producer appends the next, and tells whether more will follow. */
typedef bool dart_file_producer_t(void *context, dart_buffer_t *part);
dart_ret_t dart_file_save_parts(const char *path, dart_file_producer_t *produce, void *context);

#endif
