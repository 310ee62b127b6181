#include "base/shared_segment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/array.h"

#define NAME_FORMAT "dart-locality-%016" PRIx64

enum {
  PATH_SIZE = 64,
  FIRST_PAUSE_NS = 50 * 1000,
  LONGEST_PAUSE_NS = 4 * 1000 * 1000
};

static dart_ret_t fail(const char *call) {
  return DART_FAIL(DART_ERR_OTHER, "%s: %s", call, strerror(errno));
}

static int64_t now_ns(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static bool has_inode(int fd, uint64_t inode) {
  struct stat status;
  return fstat(fd, &status) == 0 && status.st_ino == inode;
}

uint64_t dart_segment_cookie(void) {
  return (uint64_t)now_ns() ^ (uint64_t)getpid() << 40;
}

dart_ret_t dart_segment_create(dart_segment_t *file) {
  return dart_segment_create_as(dart_segment_cookie(), file);
}

dart_ret_t dart_segment_create_as(uint64_t cookie, dart_segment_t *file) {
  char name[PATH_SIZE];
  snprintf(name, sizeof name, NAME_FORMAT, cookie);
  const int fd = memfd_create(name, MFD_CLOEXEC);
  if (fd < 0)
    return fail("memfd_create");
  struct stat status;
  if (fchmod(fd, S_IRUSR | S_IWUSR) != 0 || fstat(fd, &status) != 0) {
    const dart_ret_t result = fail("memfd_create");
    close(fd);
    return result;
  }
  *file = (dart_segment_t){cookie, status.st_ino, getpid(), fd};
  return DART_OK;
}

/*
 * In another container the same pid is an unrelated process, whose files must not be opened. So
 * this checks the link's name first.
 */
static dart_ret_t open_checked(const char *path, const dart_segment_t *file, int *fd) {
  char expected[PATH_SIZE];
  char target[PATH_SIZE] = "";
  snprintf(expected, sizeof expected, NAME_FORMAT, file->cookie);
  if (readlink(path, target, sizeof target - 1) < 0)
    return fail(path);
  if (strstr(target, expected)) {
    *fd = open(path, O_RDWR | O_CLOEXEC);
    if (*fd < 0)
      return fail(path);
    if (file->inode == 0 || has_inode(*fd, file->inode))
      return DART_OK;
    close(*fd);
  }
  return DART_FAIL(DART_ERR_OTHER, "%s is not the file that was offered", path);
}

dart_ret_t dart_segment_join(const dart_segment_t *offered, dart_segment_t *file) {
  char path[PATH_SIZE];
  int fd = -1;
  snprintf(path, sizeof path, "/proc/%d/fd/%d", offered->pid, offered->fd);
  DART_TRY(open_checked(path, offered, &fd));
  struct stat status = {0};
  fstat(fd, &status);
  *file = (dart_segment_t){offered->cookie, status.st_ino, getpid(), fd};
  return DART_OK;
}

void dart_segment_release(dart_segment_t *file) {
  /* A program that closes all its descriptors may have reused this number for another file. */
  if (has_inode(file->fd, file->inode))
    close(file->fd);
  file->fd = -1;
}

dart_ret_t dart_segment_open(const dart_segment_t *file, int *fd) {
  char path[PATH_SIZE];
  snprintf(path, sizeof path, "/proc/self/fd/%d", file->fd);
  return open_checked(path, file, fd);
}

static struct flock lock_of(int32_t lock, short type) {
  return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = lock, .l_len = 1};
}

/* Polls, since fcntl has no timeout, and the holder may be stopped in a debugger. */
dart_ret_t dart_segment_lock(int fd, int32_t lock, dart_lock_kind_t kind, int32_t timeout_ms) {
  struct flock wanted = lock_of(lock, kind == DART_LOCK_SHARED ? F_RDLCK : F_WRLCK);
  const int64_t deadline = now_ns() + (int64_t)timeout_ms * 1000000;
  struct timespec pause = {.tv_nsec = FIRST_PAUSE_NS};
  while (fcntl(fd, F_OFD_SETLK, &wanted) != 0) {
    if (errno != EAGAIN && errno != EACCES && errno != EINTR)
      return fail("fcntl");
    if (now_ns() >= deadline)
      return DART_FAIL(DART_ERR_OTHER, "another process has held the lock for %d ms", timeout_ms);
    nanosleep(&pause, NULL);
    pause.tv_nsec = DART_MIN(2 * pause.tv_nsec, LONGEST_PAUSE_NS);
  }
  return DART_OK;
}

void dart_segment_unlock(int fd, int32_t lock) {
  struct flock none = lock_of(lock, F_UNLCK);
  fcntl(fd, F_OFD_SETLK, &none);
}

bool dart_segment_is_locked(int fd, int32_t lock) {
  struct flock rival = lock_of(lock, F_WRLCK);
  return fcntl(fd, F_OFD_GETLK, &rival) != 0 || rival.l_type != F_UNLCK;
}

dart_ret_t dart_segment_read(int fd, uint64_t offset, void *bytes, size_t size) {
  memset(bytes, 0, size);
  return pread(fd, bytes, size, (off_t)offset) < 0 ? fail("pread") : DART_OK;
}

/* Growing a file past RLIMIT_FSIZE would raise SIGXFSZ. */
static dart_ret_t check_size_limit(uint64_t end) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) != 0)
    return fail("getrlimit");
  if (end > limit.rlim_cur)
    return DART_FAIL(DART_ERR_OTHER, "%" PRIu64 " bytes are past the limit on the size of files",
                     end);
  return DART_OK;
}

dart_ret_t dart_segment_write(int fd, uint64_t offset, const void *bytes, size_t size) {
  DART_TRY(check_size_limit(offset + size));
  return pwrite(fd, bytes, size, (off_t)offset) == (ssize_t)size ? DART_OK : fail("pwrite");
}

dart_ret_t dart_segment_append(int fd, const dart_buffer_t *bytes) {
  struct stat status;
  DART_TRY(dart_buffer_status(bytes));
  if (fcntl(fd, F_SETFL, O_APPEND) != 0 || fstat(fd, &status) != 0)
    return fail("fcntl");
  /* On Linux, O_APPEND overrides the offset. */
  return dart_segment_write(fd, (uint64_t)status.st_size, bytes->data, bytes->size);
}

dart_ret_t dart_segment_read_all(int fd, dart_buffer_t *bytes) {
  char block[4096];
  ssize_t count = 0;
  for (off_t done = 0; (count = pread(fd, block, sizeof block, done)) > 0; done += count)
    dart_buffer_append(bytes, block, (size_t)count);
  return count < 0 ? fail("pread") : dart_buffer_status(bytes);
}

dart_ret_t dart_segment_clear(int fd) {
  return ftruncate(fd, 0) == 0 ? DART_OK : fail("ftruncate");
}

dart_ret_t dart_segment_allocate(int fd, uint64_t offset, uint64_t size) {
  /* A signal rolls back a whole call, so under a profiler a large one would never finish. */
  const uint64_t step = 1 << 20;
  DART_TRY(check_size_limit(offset + size));
  for (uint64_t done = 0; done < size;)
    if (fallocate(fd, 0, (off_t)(offset + done), (off_t)DART_MIN(step, size - done)) == 0)
      done += step;
    else if (errno != EINTR)
      return fail("fallocate");
  return DART_OK;
}

dart_ret_t dart_segment_discard(int fd, uint64_t offset, uint64_t size) {
  if (fallocate(fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)offset, (off_t)size) != 0)
    return fail("fallocate");
  return DART_OK;
}
