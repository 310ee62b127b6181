/*
 * Each line is an edit: a letter, and then tags. Whatever they are, the tree keeps its invariants,
 * and an edit that fails changes nothing.
 */
#include <string.h>

#include "fuzz/fuzz.h"
#include "support/tree.h"

enum {
  MOST_EDITS = 24,
  MOST_TAGS = 8
};

static const dart_job_t *cluster(void) {
  static dart_job_t *job;
  if (!job)
    job = test_job("'nodes': [{'hosts': 'a[1-2]', 'layout': {'cores': 4, 'numa': 2}, 'units': 2},"
                   "          {'hosts': 'b', 'layout': {'cores': 2}, 'units': ['0', 'all']},"
                   "          {'hosts': 'b-mic0', 'layout': {'cores': 2}}]");
  return job;
}

static dart_ret_t add_copy(dart_domain_t *parent, const dart_domain_t *source, int index) {
  dart_domain_t *copy = NULL;
  assert_ok(dart_domain_clone(source, &copy));
  test_check_tree(copy);
  const dart_ret_t result = dart_domain_add_subdomain(parent, copy, index);
  if (result != DART_OK)
    assert_ok(dart_domain_destroy(copy));
  return result;
}

static dart_ret_t split(const dart_domain_t *domain, int num_parts) {
  dart_domain_t parts[MOST_TAGS] = {0};
  DART_TRY(dart_domain_split_scope(domain, DART_LOCALITY_SCOPE_NUMA, num_parts, parts));
  for (int i = 0; i < num_parts; i++) {
    test_check_tree(&parts[i]);
    assert_ok(dart_domain_destroy(&parts[i]));
  }
  return DART_OK;
}

/* The first tag names the domain that the edit works on. */
static dart_ret_t edit(dart_domain_t *root, char letter, int count, const char **tags) {
  dart_domain_t *domain = NULL;
  dart_domain_t *other = NULL;
  char group[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  DART_TRY(dart_domain_find(root, tags[0], &domain));
  require(strcmp(domain->domain_tag, tags[0]) == 0);
  switch (letter) {
  case 's':
    return dart_domain_select(domain, count - 1, tags + 1);
  case 'x':
    return dart_domain_exclude(domain, count - 1, tags + 1);
  case 'g':
    DART_TRY(dart_domain_group(domain, count - 1, tags + 1, group));
    require(test_find(root, group)->scope == DART_LOCALITY_SCOPE_GROUP);
    return DART_OK;
  case 'm':
    DART_TRY(dart_domain_find(root, tags[count - 1], &other));
    return dart_domain_move_subdomain(domain, other, count - 3);
  case 'a':
    DART_TRY(dart_domain_find(root, tags[count - 1], &other));
    return other->level == 0 ? DART_OK : add_copy(domain, other, count - 3);
  default:
    return split(domain, count);
  }
}

static void run_line(dart_domain_t *root, char *line) {
  const char *tags[MOST_TAGS];
  int count = 0;
  for (char *rest = line + 1; count < MOST_TAGS && (tags[count] = strtok_r(NULL, " ", &rest));)
    count++;
  if (count == 0)
    return;
  dart_domain_t *before = NULL;
  assert_ok(dart_domain_clone(root, &before));
  if (edit(root, *line, count, tags) == DART_OK)
    test_check_tree(root);
  else
    test_expect_equal_trees(root, before);
  assert_ok(dart_domain_destroy(before));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = fuzz_text(data, size);
  dart_domain_t *root = NULL;
  assert_ok(dart_job_tree(cluster(), 0, &root));
  char *rest = text;
  char *line = NULL;
  for (int done = 0; done < MOST_EDITS && (line = strtok_r(NULL, "\n", &rest)); done++)
    run_line(root, line);
  assert_ok(dart_domain_destroy(root));
  free(text);
  return 0;
}
