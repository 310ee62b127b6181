#include "support/test.h"

#include <ftw.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

void test_fail_at(const char *file, int line, const char *format, ...) {
  char text[2 * DART_ERROR_SIZE];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%s:%d: %s\n", file, line, text);
  _assert_true(0, text, file, line);
  abort();
}

void test_expect_failure(dart_ret_t result, dart_ret_t code, const char *words, const char *file,
                         int line) {
  if (result != code || !strstr(dart_last_error(), words))
    test_fail_at(file, line, "expected code %d with '%s', got %d with '%s'", code, words, result,
                 dart_last_error());
}

void test_expect_near(double actual, double expected, const char *file, int line) {
  if (!(fabs(actual - expected) <= 1e-9 * fmax(1, fabs(expected))))
    test_fail_at(file, line, "expected %.12g, got %.12g", expected, actual);
}

void test_expect_text(dart_buffer_t *text, const char *expected) {
  assert_ok(dart_buffer_status(text));
  assert_string_equal(dart_buffer_text(text), expected);
  dart_buffer_release(text);
}

static char *join(const char *folder, const char *name) {
  static char paths[8][PATH_MAX];
  static size_t uses;
  char *path = paths[uses++ % DART_COUNT_OF(paths)];
  require(snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX);
  return path;
}

const char *test_source_path(const char *relative) {
  const char *source = getenv("DART_TEST_SOURCE");
  return join(source ? source : ".", relative);
}

const char *test_shared_path(const char *relative) {
  const char *shared = getenv("DART_TEST_SHARED");
  if (!shared || access(shared, R_OK) != 0)
    skip();
  return join(shared ? shared : "", relative);
}

static char scratch[PATH_MAX];
static pid_t scratch_owner;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

static void remove_scratch(void) {
  if (getpid() == scratch_owner)
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *test_scratch_path(const char *name) {
  if (!scratch[0]) {
    const char *temporary = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/dart test.XXXXXX", temporary ? temporary : "/tmp");
    require(mkdtemp(scratch));
    scratch_owner = getpid();
    atexit(remove_scratch);
  }
  char *path = join(scratch, name);
  for (char *slash = strchr(path + strlen(scratch) + 1, '/'); slash;
       slash = strchr(slash + 1, '/')) {
    *slash = '\0';
    mkdir(path, 0700);
    *slash = '/';
  }
  return path;
}

const char *test_write_file(const char *name, const char *text) {
  const char *path = test_scratch_path(name);
  FILE *file = fopen(path, "w");
  require(file);
  fputs(text, file);
  require(fclose(file) == 0);
  return path;
}

int32_t test_random(uint64_t *state, int32_t bound) {
  *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (int32_t)((*state >> 33) % (uint64_t)bound);
}

const char *test_write_folder(const char *root, const test_file_t *files) {
  for (; files->path; files++) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, files->path);
    for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
      *slash = '\0';
      mkdir(test_scratch_path(path), 0700);
    }
    test_write_file(path, files->text);
  }
  return test_scratch_path(root);
}
