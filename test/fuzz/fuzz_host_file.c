/*
 * A host file gives a plan or a refusal, under the flags in its first line if that starts with
 * "#!". A plan can be written in each form, or is refused there, and makes a job of its size.
 */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"
#include "launch/emit/forms.h"
#include "support/faults.h"

enum {
  MOST_WORDS = 16,
  MOST_RANKS = 200
};

static dart_ret_t read_hosts(dart_document_t *document, void *file) {
  return dart_hostfile_read(file, document);
}

/* A path to the bytes, until the next call. */
static const char *as_file(const uint8_t *data, size_t size) {
  static int file = -1;
  static char path[32];
  if (file < 0)
    file = memfd_create("hosts", 0);
  require(ftruncate(file, 0) == 0 && pwrite(file, data, size, 0) == (ssize_t)size);
  snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  return path;
}

/* Appends the flags of a first line that starts with #!. An input must not name other files. */
static void add_flags(const char **words, char *text) {
  text[strncmp(text, "#!", 2) == 0 ? strcspn(text, "\n") : 0] = '\0';
  char *rest = text + strspn(text, "#!");
  for (int count = 0; count < MOST_WORDS && (words[count] = strtok_r(NULL, " ", &rest));)
    count += !dart_option_is(words[count], "topology");
}

static void check_plan(const dart_plan_t *plan) {
  for (int i = 0; dart_form_at(i); i++) {
    const dart_form_t *form = dart_form_at(i);
    char *text = NULL;
    const dart_ret_t result = dart_plan_emit(plan, form->name, &text);
    require(result == DART_OK ? *text != '\0' : result == DART_ERR_INVAL);
    free(text);
  }
  dart_job_t *job = NULL;
  size_t size = 0;
  if (dart_plan_job(plan, &job) == DART_OK)
    require(dart_job_size(job, &size) == DART_OK && size == (size_t)plan->num_ranks);
  dart_job_destroy(job);
}

static void plan_launch(const uint8_t *data, size_t size) {
  char *text = fuzz_text(data, size);
  const char *words[6 + MOST_WORDS + 1] = {"--local",    "login",
                                           "--hostfile", as_file(data, size),
                                           "--topology", "pack:2 [numa] core:2 pu:2"};
  add_flags(words + 6, text);
  dart_plan_t *plan = NULL;
  faults_cap(FUZZ_LARGEST_ALLOCATION);
  const dart_ret_t result = dart_plan_create(words, &plan);
  faults_cap(SIZE_MAX);
  require(result == DART_OK || result == DART_ERR_INVAL || result == DART_ERR_NOMEM);
  if (result == DART_OK && plan->num_ranks <= MOST_RANKS)
    check_plan(plan);
  dart_plan_destroy(plan);
  free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dart_hostfile_t file = {0};
  if (fuzz_read(data, size, read_hosts, &file)) {
    require(file.num_entries > 0);
    plan_launch(data, size);
  }
  dart_hostfile_release(&file);
  return 0;
}
