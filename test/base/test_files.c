/* Reading files as people save them, and saving them when the system says no. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/document.h"
#include "base/file.h"
#include "base/limits.h"
#include "support/test.h"

/* The bytes that the disk has room for, and whether it says so only at fsync, as NFS does. */
static size_t room = SIZE_MAX;
static bool fails_late;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap option fixes these names
ssize_t __real_write(int file, const void *bytes, size_t size);

ssize_t __wrap_write(int file, const void *bytes, size_t size) {
  size = DART_MIN(size, room);
  room -= size;
  errno = ENOSPC;
  return size > 0 ? __real_write(file, bytes, size) : -1;
}

int __wrap_fsync(int file) {
  (void)file;
  errno = EDQUOT;
  return fails_late ? -1 : 0;
}
// NOLINTEND(bugprone-reserved-identifier)

static dart_ret_t save(const char *path, const char *text) {
  dart_buffer_t contents = {0};
  dart_buffer_append_text(&contents, text);
  const dart_ret_t result = dart_file_save(path, &contents);
  dart_buffer_release(&contents);
  return result;
}

static void expect_file(const char *path, const char *expected) {
  dart_buffer_t contents = {0};
  assert_ok(dart_file_read(path, &contents));
  test_expect_text(&contents, expected);
}

static int count_files(const char *folder) {
  DIR *listing = opendir(folder);
  require(listing);
  int count = -2;
  while (readdir(listing))
    count++;
  closedir(listing);
  return count;
}

static void a_save_follows_a_link_and_keeps_the_permissions(void **state) {
  (void)state;
  const char *path = test_write_file("real", "old");
  const char *link = test_scratch_path("link");
  require(chmod(path, 0640) == 0 && symlink("real", link) == 0);
  assert_ok(save(link, "new"));
  expect_file(path, "new");
  struct stat status;
  require(stat(path, &status) == 0 && (status.st_mode & 0777) == 0640);
}

static void a_failed_save_leaves_the_old_file_and_no_other(void **state) {
  (void)state;
  const char *path = test_write_file("full/file", "old");
  for (size_t left = 0; left < 3; left++) {
    room = left;
    assert_fails(save(path, "new"), DART_ERR_OTHER, "full/file: No space left on device");
  }
  room = SIZE_MAX;
  fails_late = true;
  assert_fails(save(path, "new"), DART_ERR_OTHER, "quota exceeded");
  fails_late = false;

  struct rlimit usual;
  require(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, usual.rlim_max}) == 0);
  const dart_ret_t result = save(path, "new");
  require(setrlimit(RLIMIT_FSIZE, &usual) == 0);
  assert_fails(result, DART_ERR_OTHER, "File too large");

  assert_fails(dart_file_save(path, &(dart_buffer_t){.failed = true}), DART_ERR_NOMEM, "memory");
  expect_file(path, "old");
  assert_int_equal(count_files(test_scratch_path("full")), 1);
  assert_fails(save(test_scratch_path("full"), "new"), DART_ERR_OTHER, "Is a directory");
  assert_fails(save("/dev/full", "new"), DART_ERR_OTHER, "No space left on device");
}

static const char *path_of(int descriptor) {
  static char path[32];
  snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
  return path;
}

static int pipe_ends[2];

static void close_reader(int number) {
  (void)number;
  close(pipe_ends[0]);
}

static void a_reader_that_leaves_is_an_error_and_no_signal(void **state) {
  (void)state;
  signal(SIGPIPE, SIG_DFL);
  signal(SIGIO, close_reader); /* at the first bytes, of more than a pipe holds */
  require(pipe(pipe_ends) == 0 && fcntl(pipe_ends[0], F_SETOWN, getpid()) == 0 &&
          fcntl(pipe_ends[0], F_SETFL, O_ASYNC) == 0);
  dart_buffer_t contents = {0};
  dart_buffer_printf(&contents, "%*s", 4 << 20, "");
  assert_fails(dart_file_save(path_of(pipe_ends[1]), &contents), DART_ERR_OTHER, "Broken pipe");
  dart_buffer_release(&contents);
  close(pipe_ends[1]);
  sigset_t blocked;
  require(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPIPE));
}

static void a_save_to_standard_output_adds_to_the_log_that_it_goes_to(void **state) {
  (void)state;
  const char *path = test_write_file("log", "earlier ");
  const int log = open(path, O_WRONLY | O_APPEND);
  const int usual = dup(STDOUT_FILENO);
  require(fflush(stdout) == 0 && dup2(log, STDOUT_FILENO) >= 0);
  const dart_ret_t result = save("/dev/stdout", "saved");
  require(dup2(usual, STDOUT_FILENO) >= 0 && close(usual) == 0 && close(log) == 0);
  assert_ok(result);
  expect_file(path, "earlier saved");
}

static void what_cannot_be_read_says_why(void **state) {
  (void)state;
  dart_buffer_t contents = {0};
  assert_fails(dart_file_read(test_scratch_path("gone"), &contents), DART_ERR_NOTFOUND,
               "gone: No such file");
  assert_fails(dart_file_read(test_scratch_path(""), &contents), DART_ERR_INVAL, "Is a directory");
  assert_ok(dart_file_read_optional(test_scratch_path("gone"), &contents));
  test_expect_text(&contents, "");
}

#define BYTES(literal) literal, sizeof(literal) - 1

static void each_encoding_and_line_end_gives_the_same_lines(void **state) {
  (void)state;
  static const struct {
    const char *bytes;
    size_t size;
  } files[] = {{BYTES("x\n\né🌳")},
               {BYTES("x\r\n\r\né🌳\r\n")},
               {BYTES("x\r\ré🌳\r")},
               {BYTES("\xef\xbb\xbfx\n\n\xef\xbb\xbfé🌳\n")},
               {BYTES("\xff\xfex\0\r\0\n\0\n\0\xe9\0\x3c\xd8\x33\xdf")},
               {BYTES("\xfe\xff\0x\0\n\0\n\0\xe9\xd8\x3c\xdf\x33")}};
  for (size_t i = 0; i < DART_COUNT_OF(files); i++) {
    dart_document_t document;
    dart_buffer_t lines = {0};
    char *line = NULL;
    assert_ok(dart_document_from_bytes(&document, "in", files[i].bytes, files[i].size));
    while (dart_document_next_line(&document, &line) == DART_OK && line)
      dart_buffer_printf(&lines, "%d<%s>", document.line, line);
    test_expect_text(&lines, "1<x>2<>3<é🌳>");
    dart_document_release(&document);
  }
}

static void expect_no_text(const char *bytes, size_t size, const char *words) {
  dart_document_t document;
  assert_fails(dart_document_from_bytes(&document, "in", bytes, size), DART_ERR_INVAL, words);
  dart_document_release(&document);
}

static void what_is_no_text_is_refused(void **state) {
  (void)state;
  expect_no_text(BYTES("one\r\ntw\0o"), "in:2: a NUL byte");
  expect_no_text(BYTES("x\0\n\0"), "convert the file to UTF-8");
  expect_no_text(BYTES("\xff\xfex\0y"), "UTF-16, and is cut short");
}

static void a_line_may_be_as_long_as_the_limit(void **state) {
  (void)state;
  dart_buffer_t text = {0};
  dart_buffer_printf(&text, "%*s\n%*s", DART_LIMIT_LINE_BYTES, "", DART_LIMIT_LINE_BYTES + 1, "");
  dart_document_t document;
  char *line = NULL;
  assert_ok(dart_document_from_bytes(&document, "in", text.data, text.size));
  assert_ok(dart_document_next_line(&document, &line));
  assert_fails(dart_document_next_line(&document, &line), DART_ERR_INVAL,
               "in:2: the line is past the length limit of 1048576 bytes");
  dart_document_release(&document);
  dart_buffer_release(&text);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_save_follows_a_link_and_keeps_the_permissions),
      cmocka_unit_test(a_failed_save_leaves_the_old_file_and_no_other),
      cmocka_unit_test(a_reader_that_leaves_is_an_error_and_no_signal),
      cmocka_unit_test(a_save_to_standard_output_adds_to_the_log_that_it_goes_to),
      cmocka_unit_test(what_cannot_be_read_says_why),
      cmocka_unit_test(each_encoding_and_line_end_gives_the_same_lines),
      cmocka_unit_test(what_is_no_text_is_refused),
      cmocka_unit_test(a_line_may_be_as_long_as_the_limit),
  };
  return cmocka_run_group_tests_name("files", tests, NULL, NULL);
}
