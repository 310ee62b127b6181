/*
 * The meeting of one launch's wrappers on a host. The first to come chairs it: it hears a message
 * from each, and answers each. They meet at a socket that has no file, so a kill leaves nothing,
 * and each end checks that the other is of its own user.
 */
#ifndef DART_RUN_MEETING_H
#define DART_RUN_MEETING_H

#include "run/lineage.h"

typedef struct {
  int32_t local_rank;
  int32_t pid; /* as the chair sees it; 0 if it cannot */
  dart_buffer_t message, answer;
  int socket;
} dart_attendee_t;

/* Those who came, by local rank. */
typedef struct {
  dart_attendee_t *at;
  int32_t count, capacity;
  int32_t expected; /* more than any of their local ranks */
} dart_attendance_t;

typedef struct {
  const char *purpose; /* meetings for different ones keep apart */
  const dart_lineage_t *lineage;
  const dart_buffer_t *message;

  /* Fills in the answers. If it fails, all get empty ones, and dart_meet fails for the chair. */
  dart_ret_t (*chair)(void *context, dart_attendance_t *attendance);
  void *context;
  double patience; /* the seconds to wait for the next to come; 0 for the usual */
} dart_meeting_t;

/*
 * Appends this process's answer. One that cannot reach the others chairs a meeting of its own.
 * Only a chair gets a `warning`, which names the ranks that it missed.
 */
dart_ret_t dart_meet(const dart_meeting_t *meeting, dart_buffer_t *answer, dart_buffer_t *warning);

#endif
