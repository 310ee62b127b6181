/* cmocka, and the assertions and helpers that most tests want. */
#ifndef DART_TEST_H
#define DART_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "base/array.h"
#include "base/buffer.h"

/* Fails the test. Unlike cmocka's own, it tells the analyser that it does not return. */
_Noreturn void test_fail_at(const char *file, int line, const char *format, ...) DART_PRINTF(3, 4);

#define require(condition)                                                                         \
  ((condition) ? (void)0 : test_fail_at(__FILE__, __LINE__, "%s is false", #condition))

#define assert_ok(call)                                                                            \
  ((call) == DART_OK ? (void)0                                                                     \
                     : test_fail_at(__FILE__, __LINE__, "%s: %s", #call, dart_last_error()))

/* Asserts the code, and that the error text holds `words`. */
#define assert_fails(call, code, words) test_expect_failure(call, code, words, __FILE__, __LINE__)
void test_expect_failure(dart_ret_t result, dart_ret_t code, const char *words, const char *file,
                         int line);

#define assert_near(actual, expected) test_expect_near(actual, expected, __FILE__, __LINE__)
void test_expect_near(double actual, double expected, const char *file, int line);

/* Asserts the buffer's contents, and releases it. */
void test_expect_text(dart_buffer_t *text, const char *expected);

/* Each path is valid until eight more have been asked for. */
const char *test_source_path(const char *relative);

/* Skips the test if the shared data is missing. */
const char *test_shared_path(const char *relative);

/* A path in a folder, with a space in its name, that is removed at exit. */
const char *test_scratch_path(const char *name);
const char *test_write_file(const char *name, const char *text);

typedef struct {
  const char *path, *text;
} test_file_t;

/* Writes files, up to one with no path, and their folders. Returns the path of `root`. */
const char *test_write_folder(const char *root, const test_file_t *files);

/* A seeded number from 0 to `bound` - 1. */
int32_t test_random(uint64_t *state, int32_t bound);

#endif
