/*
 * A file in memory that the processes of one host share. It has no name in any folder, so nothing
 * is left of it when the last of them ends, however that is.
 */
#ifndef DART_BASE_SHARED_SEGMENT_H
#define DART_BASE_SHARED_SEGMENT_H

#include "base/error.h"

/* All that another process needs to open the file. It is plain data, to send as it is. */
typedef struct {
  uint64_t cookie, inode;
  int32_t pid, fd;
} dart_segment_t;

/* These two yield this process's own hold on the file, which ends with dart_segment_release. */
dart_ret_t dart_segment_create(dart_segment_t *file);
dart_ret_t dart_segment_join(const dart_segment_t *offered, dart_segment_t *file);
void dart_segment_release(dart_segment_t *file);

/*
 * A descriptor with locks of its own, which exclude other threads too. They last until it is closed
 * and all that was mapped through it is unmapped, in this process and in any that it forked.
 */
dart_ret_t dart_segment_open(const dart_segment_t *file, int *fd);

/* Locks are numbered, and have nothing to do with the file's contents. */
typedef enum {
  DART_LOCK_SHARED,
  DART_LOCK_EXCLUSIVE
} dart_lock_kind_t;

dart_ret_t dart_segment_lock(int fd, int32_t lock, dart_lock_kind_t kind, int32_t patience_ms);
void dart_segment_unlock(int fd, int32_t lock);

/* Whether the lock is held through another descriptor. In doubt, it is. */
bool dart_segment_is_locked(int fd, int32_t lock);

/* What was never written reads as zeros. */
dart_ret_t dart_segment_read(int fd, uint64_t offset, void *bytes, size_t size);
dart_ret_t dart_segment_write(int fd, uint64_t offset, const void *bytes, size_t size);

/* Gives a stretch its memory now, where a lack of it is an error, and not a signal. */
dart_ret_t dart_segment_allocate(int fd, uint64_t offset, uint64_t size);

/* Gives the memory back, which makes it zeros again. */
dart_ret_t dart_segment_discard(int fd, uint64_t offset, uint64_t size);

#endif
