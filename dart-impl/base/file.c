#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/limits.h"

/* Returns 0 or an errno value. */
static int read_all(const char *path, size_t limit, dart_buffer_t *contents) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return errno;
  int cause = 0;
  for (size_t total = 0; cause == 0 && !contents->failed;) {
    char chunk[8192];
    const ssize_t size = read(file, chunk, sizeof chunk);
    if (size == 0)
      break;
    if (size < 0)
      cause = errno == EINTR ? 0 : errno;
    else if ((total += (size_t)size) > limit)
      cause = EFBIG;
    else
      dart_buffer_append(contents, chunk, (size_t)size);
  }
  close(file);
  return cause;
}

dart_ret_t dart_file_read(const char *path, dart_buffer_t *contents) {
  return dart_file_read_up_to(path, DART_LIMIT_FILE_BYTES, contents);
}

dart_ret_t dart_file_read_up_to(const char *path, size_t limit, dart_buffer_t *contents) {
  struct stat status;
  const bool is_too_large =
      stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > (off_t)limit;
  const int cause = is_too_large ? EFBIG : read_all(path, limit, contents);
  if (cause == EFBIG)
    return DART_FAIL(DART_ERR_INVAL, "%s: the file is past the size limit of %zu MiB", path,
                     limit >> 20);
  if (cause != 0)
    return DART_FAIL(cause == ENOENT ? DART_ERR_NOTFOUND : DART_ERR_INVAL, "cannot read %s: %s",
                     path, strerror(cause));
  return dart_buffer_status(contents);
}

dart_ret_t dart_file_read_optional(const char *path, dart_buffer_t *contents) {
  const size_t former_size = contents->size;
  if (read_all(path, DART_LIMIT_FILE_BYTES, contents) != 0)
    dart_buffer_truncate(contents, former_size);
  return dart_buffer_status(contents);
}

/* Either all the contents, or a producer of their parts. */
typedef struct {
  const dart_buffer_t *whole;
  dart_file_producer_t *produce;
  void *context;
  rlim_t room;
} source_t;

static int write_part(int file, const dart_buffer_t *contents, source_t *source) {
  if (contents->failed || contents->size > source->room)
    return contents->failed ? ENOMEM : EFBIG;
  source->room -= contents->size;
  for (size_t done = 0; done < contents->size;) {
    const ssize_t size = write(file, contents->data + done, contents->size - done);
    if (size < 0 && errno != EINTR)
      return errno;
    done += size > 0 ? (size_t)size : 0;
  }
  return 0;
}

static int write_all(int file, source_t *source) {
  if (source->whole)
    return write_part(file, source->whole, source);
  dart_buffer_t part = {0};
  int cause = 0;
  for (bool has_more = source->produce; has_more && cause == 0; dart_buffer_truncate(&part, 0)) {
    has_more = source->produce(source->context, &part);
    cause = write_part(file, &part, source);
  }
  dart_buffer_release(&part);
  return cause;
}

/* Writing to a closed pipe must not raise SIGPIPE in the caller's process. */
static int write_directly(const char *path, source_t *contents) {
  const int file = open(path, O_WRONLY | O_CLOEXEC);
  if (file < 0)
    return errno;
  sigset_t broken_pipe;
  sigset_t usual;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &usual);
  const int cause = write_all(file, contents);
  if (cause == EPIPE && !sigismember(&usual, SIGPIPE))
    sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
  pthread_sigmask(SIG_SETMASK, &usual, NULL);
  return close(file) != 0 && cause == 0 ? errno : cause;
}

/* Creates a new file beside `path`. Unlike mkstemp's, its permissions follow the umask. */
static int create_beside(const char *path, char temporary[PATH_MAX]) {
  const char *slash = strrchr(path, '/');
  const int folder_length = slash ? (int)(slash - path) + 1 : 0;
  for (int attempt = 0; attempt < 100; attempt++) {
    if (snprintf(temporary, PATH_MAX, "%.*s.dart-%ld-%d.tmp", folder_length, path, (long)getpid(),
                 attempt) >= PATH_MAX) {
      errno = ENAMETOOLONG;
      return -1;
    }
    const int file = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file >= 0 || errno != EEXIST)
      return file;
  }
  return -1;
}

static int replace(const char *path, const struct stat *former, source_t *contents) {
  /* Writing past this limit would end the process with SIGXFSZ. */
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0)
    contents->room = limit.rlim_cur;
  if (former && access(path, W_OK) != 0)
    return errno;
  char temporary[PATH_MAX];
  const int file = create_beside(path, temporary);
  if (file < 0)
    return errno;
  if (former)
    (void)fchmod(file, former->st_mode & 0777); /* not every file system has permissions */
  int cause = write_all(file, contents);
  if (cause == 0 && fsync(file) != 0 && errno != EINVAL)
    cause = errno;
  if (close(file) != 0 && cause == 0)
    cause = errno;
  if (cause == 0 && rename(temporary, path) != 0)
    cause = errno;
  if (cause != 0)
    unlink(temporary);
  return cause;
}

/* Under a scheduler, /dev/stdout leads to the job's log, which must not be replaced. */
static bool is_open_as(int stream, const struct stat *file) {
  struct stat status;
  return fstat(stream, &status) == 0 && status.st_dev == file->st_dev &&
         status.st_ino == file->st_ino;
}

static dart_ret_t save(const char *path, source_t *contents) {
  struct stat former;
  char target[PATH_MAX];
  int cause = 0;
  if (stat(path, &former) != 0)
    cause = replace(path, NULL, contents);
  else if (!S_ISREG(former.st_mode))
    cause = write_directly(path, contents);
  else if (is_open_as(STDOUT_FILENO, &former))
    cause = write_all(STDOUT_FILENO, contents);
  else if (is_open_as(STDERR_FILENO, &former))
    cause = write_all(STDERR_FILENO, contents);
  else
    cause = realpath(path, target) ? replace(target, &former, contents) : errno;
  if (cause != 0)
    return DART_FAIL(DART_ERR_OTHER, "cannot save %s: %s", path, strerror(cause));
  return DART_OK;
}

dart_ret_t dart_file_find(const char *folder, const char *pattern, glob_t *found) {
  *found = (glob_t){0};
  dart_buffer_t whole = {0};
  for (; *folder; folder++)
    dart_buffer_printf(&whole, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
  dart_buffer_append_text(&whole, pattern);
  const bool has_memory = !whole.failed && glob(whole.data, 0, NULL, found) != GLOB_NOSPACE;
  dart_buffer_release(&whole);
  return has_memory ? DART_OK : DART_FAIL_NOMEM();
}

dart_ret_t dart_file_save(const char *path, const dart_buffer_t *contents) {
  DART_TRY(dart_buffer_status(contents));
  return save(path, &(source_t){.whole = contents, .room = RLIM_INFINITY});
}

dart_ret_t dart_file_save_parts(const char *path, dart_file_producer_t *produce, void *context) {
  return save(path, &(source_t){NULL, produce, context, RLIM_INFINITY});
}
