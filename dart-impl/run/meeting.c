#include "run/meeting.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/text.h"

enum {
  PROTOCOL = 1,
  USUAL_PATIENCE = 4, /* seconds */
  RETRY_MS = 5
};

/* In multiples of the patience. A guest waits longer than a chair, who also has its work to do. */
static const double open_ended = 0.25, longest_gathering = 3, longest_visit = 5;

typedef struct {
  const dart_meeting_t *meeting;
  double patience;
  struct sockaddr_un address;
  socklen_t address_size;
  dart_attendance_t attendance;
} venue_t;

/* Hosts of a test bed, and containers, may share their sockets and differ only by name. */
static dart_ret_t find_address(venue_t *venue) {
  const dart_lineage_t *lineage = venue->meeting->lineage;
  struct utsname system = {0};
  uname(&system);
  dart_buffer_t key = {0};
  dart_task_name_launch(&lineage->task, environ, &key);
  if (key.size == 0)
    dart_buffer_append_int(&key, lineage->launcher_pid);
  dart_buffer_printf(&key, " %s %ld %d", system.nodename, (long)geteuid(), PROTOCOL);
  venue->address.sun_family = AF_UNIX;
  const int length =
      snprintf(venue->address.sun_path + 1, sizeof venue->address.sun_path - 1, "%.40s-%016" PRIx64,
               venue->meeting->purpose, dart_hash(dart_buffer_text(&key), key.size));
  venue->address_size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
  const dart_ret_t result = dart_buffer_status(&key);
  dart_buffer_release(&key);
  return result;
}

static bool is_readable_by(int socket, double deadline) {
  for (;;) {
    const double left = DART_MAX(0, deadline - dart_monotonic_seconds());
    const int count = poll(&(struct pollfd){socket, POLLIN, 0}, 1, (int)(left * 1000) + 1);
    if (count >= 0 || errno != EINTR)
      return count > 0;
  }
}

static bool is_own_user(int socket, int32_t *pid) {
  struct ucred peer = {0};
  socklen_t size = sizeof peer;
  const bool is_known = getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0;
  *pid = peer.pid;
  return is_known && peer.uid == geteuid();
}

/* A packet is the guest's local rank, and then the bytes. */
static bool send_packet(int socket, int32_t local_rank, const dart_buffer_t *bytes) {
  struct iovec parts[] = {{&local_rank, sizeof local_rank}, {bytes->data, bytes->size}};
  return sendmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL) > 0;
}

static bool receive_packet(int socket, double deadline, int32_t *local_rank, dart_buffer_t *bytes) {
  const ssize_t size =
      (is_readable_by(socket, deadline) ? recv(socket, NULL, 0, MSG_PEEK | MSG_TRUNC) : 0) -
      (ssize_t)sizeof *local_rank;
  char *data = size >= 0 ? DART_NEW(char, size) : NULL;
  struct iovec parts[] = {{local_rank, sizeof *local_rank}, {data, (size_t)size}};
  const bool has_come =
      data && recvmsg(socket, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, 0) > 0;
  if (has_come)
    dart_buffer_append(bytes, data, (size_t)size);
  free(data);
  return has_come;
}

/* A local rank that is taken belongs to the next meeting, and its owner will try again. */
static bool seat(dart_attendance_t *attendance, dart_attendee_t attendee) {
  for (int32_t i = 0; i < attendance->count; i++)
    if (attendance->at[i].local_rank == attendee.local_rank)
      return false;
  if (attendee.message.failed || attendee.local_rank < 0 ||
      attendee.local_rank >= DART_LIMIT_HOST_UNITS ||
      DART_RESERVE(attendance->at, attendance->capacity, attendance->count + 1) != DART_OK)
    return false;
  int32_t at = attendance->count++;
  for (; at > 0 && attendance->at[at - 1].local_rank > attendee.local_rank; at--)
    attendance->at[at] = attendance->at[at - 1];
  attendance->at[at] = attendee;
  attendance->expected = DART_MAX(attendance->expected, attendee.local_rank + 1);
  return true;
}

/* If the launcher does not say how many will come, a short silence ends it. */
static void gather(venue_t *venue, int listener) {
  dart_attendance_t *attendance = &venue->attendance;
  const bool is_open_ended = venue->meeting->lineage->task.local_size < 0;
  const double latest = dart_monotonic_seconds() + venue->patience * longest_gathering;
  for (double last = dart_monotonic_seconds();
       is_open_ended || attendance->count < attendance->expected;) {
    const bool has_gap = attendance->count < attendance->expected;
    const double deadline = DART_MIN(latest, last + venue->patience * (has_gap ? 1 : open_ended));
    if (dart_monotonic_seconds() > deadline + venue->patience ||
        !is_readable_by(listener, deadline))
      return;
    dart_attendee_t guest = {.socket = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)};
    if (guest.socket < 0)
      return;
    if (is_own_user(guest.socket, &guest.pid) &&
        receive_packet(guest.socket, deadline, &guest.local_rank, &guest.message) &&
        seat(attendance, guest)) {
      last = dart_monotonic_seconds();
    } else {
      close(guest.socket);
      dart_buffer_release(&guest.message);
    }
  }
}

static void name_absent(const dart_attendance_t *attendance, dart_buffer_t *warning) {
  dart_cpuset_t absent = {0};
  for (int32_t rank = 0, i = 0; rank < DART_MIN(attendance->expected, DART_LIMIT_CPUS); rank++)
    if (i < attendance->count && attendance->at[i].local_rank == rank)
      i++;
    else
      dart_cpuset_add(&absent, rank);
  dart_buffer_printf(warning, "going on without local rank%s ",
                     dart_plural(attendance->expected - attendance->count));
  dart_cpuset_format(&absent, warning);
  dart_buffer_printf(warning, " of %d, which did not come", attendance->expected);
}

/* `listener` is -1 for a meeting of one. It is closed before any answer, to free the address. */
static dart_ret_t chair(venue_t *venue, int listener, dart_buffer_t *answer,
                        dart_buffer_t *warning) {
  const dart_meeting_t *meeting = venue->meeting;
  dart_attendance_t *attendance = &venue->attendance;
  dart_attendee_t self = {meeting->lineage->task.local_rank, getpid(), .socket = -1};
  dart_buffer_append(&self.message, dart_buffer_text(meeting->message), meeting->message->size);
  attendance->expected = meeting->lineage->task.local_size;
  const bool is_seated = seat(attendance, self);
  if (is_seated && listener >= 0)
    gather(venue, listener);
  if (listener >= 0)
    close(listener);
  if (!is_seated) {
    dart_buffer_release(&self.message);
    return DART_FAIL_NOMEM();
  }
  /* Where nobody can reach anybody, one of them says so. */
  if (attendance->count < attendance->expected && (listener >= 0 || self.local_rank == 0))
    name_absent(attendance, warning);
  dart_ret_t result = meeting->chair(meeting->context, attendance);
  for (int32_t i = 0; i < attendance->count && result == DART_OK; i++)
    result = dart_buffer_status(&attendance->at[i].answer);
  DART_EACH(dart_attendee_t, one, attendance->at, attendance->count) {
    if (result != DART_OK)
      dart_buffer_truncate(&one->answer, 0);
    if (one->socket < 0) {
      dart_buffer_append(answer, dart_buffer_text(&one->answer), one->answer.size);
    } else {
      send_packet(one->socket, one->local_rank, &one->answer);
      close(one->socket);
    }
    dart_buffer_release(&one->message);
    dart_buffer_release(&one->answer);
  }
  free(attendance->at);
  return result;
}

typedef enum {
  VISIT_ANSWERED,
  VISIT_MISSED, /* the chair is not listening yet, has died, or has no seat for this rank */
  VISIT_REFUSED /* another user holds the address */
} visit_t;

static visit_t visit(const venue_t *venue, int socket, double deadline, dart_buffer_t *answer) {
  int32_t local_rank = venue->meeting->lineage->task.local_rank;
  int32_t pid = 0;
  if (connect(socket, (const struct sockaddr *)&venue->address, venue->address_size) != 0)
    return VISIT_MISSED;
  if (!is_own_user(socket, &pid))
    return VISIT_REFUSED;
  return send_packet(socket, local_rank, venue->meeting->message) &&
                 receive_packet(socket, deadline, &local_rank, answer)
             ? VISIT_ANSWERED
             : VISIT_MISSED;
}

dart_ret_t dart_meet(const dart_meeting_t *meeting, dart_buffer_t *answer, dart_buffer_t *warning) {
  venue_t venue = {meeting, .patience = meeting->patience > 0 ? meeting->patience : USUAL_PATIENCE};
  DART_TRY(dart_buffer_status(meeting->message));
  DART_TRY(find_address(&venue));
  const double deadline = dart_monotonic_seconds() + venue.patience * longest_visit;
  for (visit_t outcome = VISIT_MISSED; meeting->lineage->task.local_size != 1 &&
                                       outcome == VISIT_MISSED &&
                                       dart_monotonic_seconds() < deadline;) {
    const int end = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (end < 0)
      break;
    if (bind(end, (const struct sockaddr *)&venue.address, venue.address_size) == 0 &&
        listen(end, SOMAXCONN) == 0)
      return chair(&venue, end, answer, warning);
    outcome = errno == EADDRINUSE ? visit(&venue, end, deadline, answer) : VISIT_REFUSED;
    close(end);
    if (outcome == VISIT_ANSWERED)
      return dart_buffer_status(answer);
    poll(NULL, 0, RETRY_MS);
  }
  return chair(&venue, -1, answer, warning);
}
