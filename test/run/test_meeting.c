/* The wrappers' meeting, among forked processes. */
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "run/meeting.h"
#include "support/test.h"

enum {
  MOST_GUESTS = 16,
  NOBODY = 65534
};

/* What a guest does, and what it then learns. */
typedef struct {
  int32_t launch, local_rank, local_size;
  double patience;
  bool dies_as_chair;
  pid_t pid;
  char answer[128], warning[128];
} guest_t;

static guest_t *guests; /* shared with the children */
static int num_guests;

static dart_ret_t tell_all(void *context, dart_attendance_t *attendance) {
  const guest_t *guest = context;
  if (guest->dies_as_chair)
    raise(SIGKILL);
  for (int32_t to = 0; to < attendance->count; to++)
    for (int32_t from = 0; from < attendance->count; from++)
      dart_buffer_append_text(&attendance->at[to].answer, attendance->at[from].message.data);
  return DART_OK;
}

static guest_t *start(guest_t plan) {
  guest_t *guest = &guests[num_guests++];
  *guest = plan;
  const int32_t test = getpid();
  const pid_t pid = fork();
  if (pid > 0) {
    guest->pid = pid;
    return guest;
  }
  const dart_lineage_t lineage = {{.local_rank = plan.local_rank, .local_size = plan.local_size},
                                  test * 8 + plan.launch};
  dart_buffer_t message = {0};
  dart_buffer_t answer = {0};
  dart_buffer_t warning = {0};
  char purpose[32];
  snprintf(purpose, sizeof purpose, "dart-test-%d", test);
  dart_buffer_printf(&message, "%c%d ", 'a' + plan.launch, plan.local_rank);
  const dart_meeting_t meeting = {purpose,  &lineage, &message,
                                  tell_all, guest,    plan.patience > 0 ? plan.patience : 60};
  const dart_ret_t result = dart_meet(&meeting, &answer, &warning);
  snprintf(guest->answer, sizeof guest->answer, "%s", dart_buffer_text(&answer));
  snprintf(guest->warning, sizeof guest->warning, "%s", dart_buffer_text(&warning));
  _exit(result != DART_OK);
}

static void finish(const guest_t *guest, const char *answer) {
  int status = 0;
  assert_int_equal(waitpid(guest->pid, &status, 0), guest->pid);
  assert_int_equal(status, guest->dies_as_chair ? SIGKILL : 0);
  assert_string_equal(guest->answer, answer);
}

/* Finds the socket that a chair of this test listens at. */
static bool find_address(struct sockaddr_un *address, socklen_t *size) {
  char start[32];
  char line[512];
  const char *name = NULL;
  snprintf(start, sizeof start, "@dart-test-%d-", getpid());
  FILE *sockets = fopen("/proc/net/unix", "r");
  require(sockets);
  while (!name && fgets(line, sizeof line, sockets))
    name = strstr(line, " 00010000 ") ? strstr(line, start) : NULL;
  fclose(sockets);
  *address = (struct sockaddr_un){AF_UNIX};
  const size_t length = name ? strcspn(name, "\n") : 1;
  if (name)
    memcpy(address->sun_path + 1, name + 1, length - 1);
  *size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
  return name != NULL;
}

static socklen_t await_chair(struct sockaddr_un *address) {
  socklen_t size = 0;
  while (!find_address(address, &size))
    usleep(2000);
  return size;
}

static int set_up(void **state) {
  (void)state;
  num_guests = 0;
  guests = mmap(NULL, MOST_GUESTS * sizeof *guests, PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return guests == MAP_FAILED;
}

static void two_launches_keep_apart(void **state) {
  (void)state;
  for (int32_t rank = 3; rank >= 0; rank--)
    for (int32_t launch = 0; launch < 2; launch++)
      start((guest_t){launch, rank, 4});
  for (int i = 0; i < num_guests; i++) {
    finish(&guests[i], i % 2 == 0 ? "a0 a1 a2 a3 " : "b0 b1 b2 b3 ");
    assert_string_equal(guests[i].warning, "");
  }
  struct sockaddr_un address;
  assert_false(find_address(&address, &(socklen_t){0}));
}

static void a_rank_that_comes_twice_waits_for_the_next_meeting(void **state) {
  (void)state;
  for (int i = 0; i < 4; i++)
    start((guest_t){0, i / 2, 2});
  for (int i = 0; i < num_guests; i++)
    finish(&guests[i], "a0 a1 ");
}

static void the_chair_names_those_who_never_come(void **state) {
  (void)state;
  const guest_t *alone = start((guest_t){0, 1, 5, .patience = 0.05});
  finish(alone, "a1 ");
  assert_string_equal(alone->warning,
                      "going on without local ranks 0,2-4 of 5, which did not come");
}

static void without_a_local_size_a_silence_ends_it(void **state) {
  (void)state;
  const guest_t *alone = start((guest_t){0, 0, -1, .patience = 0.05});
  finish(alone, "a0 ");
  assert_string_equal(alone->warning, "");
}

static void another_takes_over_from_a_chair_that_dies(void **state) {
  (void)state;
  struct sockaddr_un address;
  const guest_t *first = start((guest_t){0, 0, 2, .dies_as_chair = true});
  await_chair(&address);
  const guest_t *second = start((guest_t){0, 1, 2});
  finish(first, "");
  finish(start((guest_t){0, 0, 2}), "a0 a1 ");
  finish(second, "a0 a1 ");
}

/* The stranger's exit status is 0 if it learns nothing. */
static pid_t start_stranger(const struct sockaddr_un *address, socklen_t size, bool is_chair) {
  const pid_t pid = fork();
  if (pid > 0)
    return pid;
  struct {
    int32_t local_rank;
    char text[4];
  } packet = {1, "x1 "};
  if (setuid(NOBODY) != 0)
    _exit(2);
  int end = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  if ((is_chair ? bind(end, (const struct sockaddr *)address, size) || listen(end, 1)
                : connect(end, (const struct sockaddr *)address, size)) != 0)
    _exit(3);
  end = is_chair ? accept(end, NULL, NULL) : end;
  send(end, &packet, sizeof packet, MSG_NOSIGNAL);
  _exit(recv(end, &packet, sizeof packet, 0) > 0);
}

static void expect_nothing_learnt(pid_t stranger) {
  int status = 0;
  assert_int_equal(waitpid(stranger, &status, 0), stranger);
  assert_int_equal(status, 0);
}

static void another_user_can_neither_join_nor_chair(void **state) {
  (void)state;
  if (geteuid() != 0 || seteuid(NOBODY) != 0)
    skip();
  assert_int_equal(seteuid(0), 0);
  struct sockaddr_un address;
  const guest_t *first = start((guest_t){0, 0, 2});
  const socklen_t size = await_chair(&address);
  expect_nothing_learnt(start_stranger(&address, size, false));
  finish(start((guest_t){0, 1, 2}), "a0 a1 ");
  finish(first, "a0 a1 ");

  const pid_t stranger = start_stranger(&address, size, true);
  await_chair(&address);
  const guest_t *alone = start((guest_t){0, 0, 2});
  finish(alone, "a0 ");
  assert_string_equal(alone->warning, "going on without local rank 1 of 2, which did not come");
  expect_nothing_learnt(stranger);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(two_launches_keep_apart, set_up),
      cmocka_unit_test_setup(a_rank_that_comes_twice_waits_for_the_next_meeting, set_up),
      cmocka_unit_test_setup(the_chair_names_those_who_never_come, set_up),
      cmocka_unit_test_setup(without_a_local_size_a_silence_ends_it, set_up),
      cmocka_unit_test_setup(another_takes_over_from_a_chair_that_dies, set_up),
      cmocka_unit_test_setup(another_user_can_neither_join_nor_chair, set_up)};
  return cmocka_run_group_tests_name("meeting", tests, NULL, NULL);
}
