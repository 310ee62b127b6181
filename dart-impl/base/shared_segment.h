/*
 * An anonymous file in memory (a memfd) that the processes of one host share. It has no path, so
 * the kernel frees it when the last of them exits or crashes.
 */
#ifndef DART_BASE_SHARED_SEGMENT_H
#define DART_BASE_SHARED_SEGMENT_H

#include "base/buffer.h"

/* All that another process needs to open the file. It is plain data, to send as it is. */
typedef struct {
  uint64_t cookie, inode; /* an offer may have 0 for the inode, to go by the cookie alone */
  int32_t pid, fd;
} dart_segment_t;

/* These give this process its own descriptor, which dart_segment_release closes. */
dart_ret_t dart_segment_create(dart_segment_t *file);
dart_ret_t dart_segment_join(const dart_segment_t *offered, dart_segment_t *file);
void dart_segment_release(dart_segment_t *file);

/* For a caller that shortens the cookie, to send it in fewer bytes. */
uint64_t dart_segment_cookie(void);
dart_ret_t dart_segment_create_as(uint64_t cookie, dart_segment_t *file);

/*
 * Opens a descriptor whose locks also exclude other threads. They last until it is closed and all
 * mappings made through it are gone, in this process and in any that it forked.
 */
dart_ret_t dart_segment_open(const dart_segment_t *file, int *fd);

/* Locks are numbered, and have nothing to do with the file's contents. */
typedef enum {
  DART_LOCK_SHARED,
  DART_LOCK_EXCLUSIVE
} dart_lock_kind_t;

dart_ret_t dart_segment_lock(int fd, int32_t lock, dart_lock_kind_t kind, int32_t timeout_ms);
void dart_segment_unlock(int fd, int32_t lock);

/* Whether the lock is held through another descriptor. Also true if the query fails. */
bool dart_segment_is_locked(int fd, int32_t lock);

/* What was never written reads as zeros. */
dart_ret_t dart_segment_read(int fd, uint64_t offset, void *bytes, size_t size);
dart_ret_t dart_segment_write(int fd, uint64_t offset, const void *bytes, size_t size);

/* The file as a mailbox. What several processes append at once stays in whole pieces. */
dart_ret_t dart_segment_append(int fd, const dart_buffer_t *bytes);
dart_ret_t dart_segment_read_all(int fd, dart_buffer_t *bytes);
dart_ret_t dart_segment_clear(int fd);

/* Allocates a range now, so that a lack of memory is an error here and not a later SIGBUS. */
dart_ret_t dart_segment_allocate(int fd, uint64_t offset, uint64_t size);

/* Frees a range, which then reads as zeros. */
dart_ret_t dart_segment_discard(int fd, uint64_t offset, uint64_t size);

#endif
