/* Random edits of random clusters, some of them short of memory, against the model. */
#include <string.h>

#include "model.h"
#include "support/faults.h"

enum {
  SEQUENCES = 3000,
  STEPS = 8,
  MOST_DOMAINS = 2048,
  MOST_TAGS = 4
};

/* An edit changes `model`, and then does the same to `root`. */
typedef struct {
  uint64_t random;
  model_cluster_t cluster;
  model_t *model;
  dart_domain_t *root;
  model_t *domains[MOST_DOMAINS];
  int num_domains;
  char texts[MOST_TAGS][128];
  const char *tags[MOST_TAGS];
  int num_tags;
  bool is_invalid; /* the library must refuse this edit */
} trial_t;

static model_t *pick(trial_t *trial, int first) {
  return trial->domains[first + test_random(&trial->random, trial->num_domains - first)];
}

static void pick_tags(trial_t *trial) {
  trial->num_tags = 1 + test_random(&trial->random, MOST_TAGS);
  for (int i = 0; i < trial->num_tags; i++)
    trial->tags[i] = memcpy(trial->texts[i], pick(trial, 1)->tag, sizeof trial->texts[i]);
}

static void maybe_run_short(trial_t *trial) {
  if (test_random(&trial->random, 4) == 0)
    faults_arm(test_random(&trial->random, 24));
}

static dart_ret_t try_select(trial_t *trial) {
  model_t *top = test_random(&trial->random, 4) == 0 ? trial->model : pick(trial, 0);
  dart_domain_t *domain = test_find(trial->root, top->tag);
  model_select(top, trial->num_tags, trial->tags);
  maybe_run_short(trial);
  return dart_domain_select(domain, trial->num_tags, trial->tags);
}

static dart_ret_t try_exclude(trial_t *trial) {
  model_exclude(trial->model, trial->num_tags, trial->tags);
  maybe_run_short(trial);
  return dart_domain_exclude(trial->root, trial->num_tags, trial->tags);
}

static dart_ret_t try_group(trial_t *trial) {
  const model_t *group = model_group(trial->model, trial->num_tags, trial->tags);
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  maybe_run_short(trial);
  DART_TRY(dart_domain_group(trial->root, trial->num_tags, trial->tags, tag));
  assert_string_equal(tag, group->tag);
  return DART_OK;
}

static dart_ret_t try_move(trial_t *trial) {
  model_t *moved = pick(trial, 1);
  model_t *parent = pick(trial, 0);
  const int index = test_random(&trial->random, parent->count + 2) - 1;
  dart_domain_t *domain = test_find(trial->root, moved->tag);
  dart_domain_t *new_parent = test_find(trial->root, parent->tag);
  trial->is_invalid = parent->unit >= 0 || model_is_within(parent->tag, moved->tag);
  if (!trial->is_invalid)
    model_move(moved, parent, index);
  maybe_run_short(trial);
  return dart_domain_move_subdomain(domain, new_parent, index);
}

static void strip_units(model_t *model, dart_domain_t *domain) {
  for (int i = model->count - 1; i >= 0; i--) {
    const char *tag = domain->children[i]->domain_tag;
    if (model->children[i]->unit < 0) {
      strip_units(model->children[i], domain->children[i]);
      continue;
    }
    model_exclude(model, 1, &tag);
    assert_ok(dart_domain_exclude(domain, 1, &tag));
  }
}

/* Adds a copy of some of the tree's own hardware, as a clone or in a struct of ours. */
static dart_ret_t try_add(trial_t *trial) {
  model_t *copy = model_copy(pick(trial, 1));
  model_t *parent = pick(trial, 0);
  dart_domain_t own = {0};
  dart_domain_t *clone = &own;
  if (test_random(&trial->random, 2) == 0)
    assert_ok(dart_domain_clone(test_find(trial->root, copy->tag), &clone));
  else
    assert_ok(dart_domain_assign(&own, test_find(trial->root, copy->tag)));
  if (test_random(&trial->random, 4) > 0)
    strip_units(copy, clone);
  model_compare(&trial->cluster, copy, clone);
  const int index = test_random(&trial->random, parent->count + 2) - 1;
  trial->is_invalid = parent->unit >= 0 || clone->num_units > 0;
  dart_domain_t *domain = test_find(trial->root, parent->tag);
  model_insert(parent, copy, index);
  maybe_run_short(trial);
  const dart_ret_t result = dart_domain_add_subdomain(domain, clone, index);
  if (result != DART_OK) {
    test_check_tree(clone);
    assert_ok(dart_domain_destroy(clone));
  }
  return result;
}

static dart_ret_t try_assign(trial_t *trial) {
  dart_domain_t *clone = NULL;
  maybe_run_short(trial);
  DART_TRY(dart_domain_clone(trial->root, &clone));
  const dart_ret_t result = dart_domain_assign(trial->root, clone);
  assert_ok(dart_domain_destroy(clone));
  return result;
}

static int list_outermost(model_t *model, dart_locality_scope_t scope, const char **tags) {
  int count = model->scope == scope;
  if (count == 1)
    *tags = model->tag;
  for (int i = 0; model->scope != scope && i < model->count; i++)
    count += list_outermost(model->children[i], scope, tags + count);
  return count;
}

static dart_ret_t try_split(trial_t *trial) {
  const dart_locality_scope_t scope = pick(trial, 1)->scope;
  static const char *tags[MOST_DOMAINS];
  const int count = list_outermost(trial->model, scope, tags);
  const int num_parts = 1 + test_random(&trial->random, 3);
  dart_domain_t parts[3];
  maybe_run_short(trial);
  DART_TRY(dart_domain_split_scope(trial->root, scope, num_parts, parts));
  faults_disarm();
  for (int part = 0, first = 0; part < num_parts; part++) {
    const int length = (count - first + num_parts - part - 1) / (num_parts - part);
    model_t *expected = model_copy(trial->model);
    model_select(expected, length, tags + first);
    model_compare(&trial->cluster, expected, &parts[part]);
    model_destroy(expected);
    assert_ok(dart_domain_destroy(&parts[part]));
    first += length;
  }
  return DART_OK;
}

static dart_ret_t take_step(trial_t *trial) {
  static dart_ret_t (*const edits[])(trial_t *) = {try_select, try_exclude, try_group, try_group,
                                                   try_move,   try_move,    try_add,   try_add,
                                                   try_assign, try_split};
  model_t *before = model_copy(trial->model);
  pick_tags(trial);
  trial->is_invalid = false;
  const dart_ret_t result = edits[test_random(&trial->random, DART_COUNT_OF(edits))](trial);
  if (faults_disarm())
    assert_int_equal(result, DART_ERR_NOMEM);
  else
    assert_int_equal(result, trial->is_invalid || model_longest_tag(trial->model) > 31
                                 ? DART_ERR_INVAL
                                 : DART_OK);
  model_destroy(result == DART_OK ? before : trial->model);
  trial->model = result == DART_OK ? trial->model : before;
  model_compare(&trial->cluster, trial->model, trial->root);
  return result;
}

static void random_edits_match_the_model(void **state) {
  (void)state;
  static trial_t trial;
  int outcomes[DART_ERR_NOMEM + 1] = {0};
  for (uint64_t seed = 1; seed <= SEQUENCES; seed++) {
    dart_job_t *job = NULL;
    trial.random = seed;
    trial.model = model_generate(&trial.random, &trial.cluster, &job);
    trial.root = test_tree_of(job, 0);
    model_compare(&trial.cluster, trial.model, trial.root);
    for (int step = 0; step < STEPS && trial.model->count > 0; step++) {
      trial.num_domains = model_list(trial.model, trial.domains, MOST_DOMAINS);
      outcomes[take_step(&trial)]++;
    }
    model_destroy(trial.model);
    assert_ok(dart_domain_destroy(trial.root));
  }
  assert_true(outcomes[DART_OK] > 3 * SEQUENCES);
  assert_true(outcomes[DART_ERR_INVAL] > SEQUENCES / 4 && outcomes[DART_ERR_NOMEM] > SEQUENCES / 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(random_edits_match_the_model)};
  return cmocka_run_group_tests_name("random_edits", tests, NULL, NULL);
}
