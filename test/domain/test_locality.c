/* A team's locality: the answers that it gives without a tree must agree with its tree. */
#include "domain/locality.h"
#include "domain/scope.h"
#include "support/tree.h"

static const char cluster[] =
    "'layouts': {'host': {'cores': 8, 'numa': 2, 'mhz': 2000, 'caches': [{'level': 3, 'cpus': 4}],"
    "  'cards': [{'cores': 2}]}},"
    "'nodes': [{'hosts': 'n[0-11]', 'layout': 'host', 'order': 'cyclic', 'units': [7, 0, 4, 1, "
    "'2-3']},"
    "  {'hosts': 'n3-mic1,n12-mic0', 'layout': {'cores': 4, 'mhz': 500}, 'units': 2}],"
    "'network': {'kind': 'switches', 'switches': [{'name': 'a', 'hosts': 'n[0-3]'},"
    "  {'name': 'b', 'hosts': 'n[4-7]'}, {'name': 'c', 'hosts': 'n[8-12]'},"
    "  {'name': 'ab', 'links': ['a', 'b']}, {'name': 'top', 'links': ['ab', 'c']}]}";

static void open_team(dart_locality_t *team, const int32_t *ids, int32_t count, unsigned flags) {
  dart_job_t *job = test_job(cluster);
  dart_members_t members;
  assert_ok(dart_members_init(&members, ids, count));
  dart_locality_init(team, job, members, flags, 5);
  dart_job_destroy(job);
}

static dart_unit_locality_t *record_of(dart_locality_t *team, int32_t unit) {
  dart_unit_locality_t *record = NULL;
  assert_ok(dart_locality_record(team, unit, &record));
  return record;
}

static dart_domain_t *root_of(dart_locality_t *team) {
  dart_domain_t *root = NULL;
  assert_ok(dart_locality_root(team, &root));
  test_check_tree(root);
  return root;
}

static dart_locality_scope_t scope_above(const dart_domain_t *a, const dart_domain_t *b) {
  while (a != b)
    if (a->level > b->level)
      a = a->parent;
    else
      b = b->parent;
  return a->scope;
}

static void check_local_ranks(const dart_locality_t *team, int32_t unit,
                              const dart_domain_t *leaf) {
  for (const dart_domain_t *above = leaf->parent; above->scope >= DART_LOCALITY_SCOPE_NODE;
       above = above->parent) {
    int rank = 0;
    int count = 0;
    dart_locality_local_rank(team, unit, above->scope, &rank, &count);
    assert_int_equal(count, above->num_units);
    assert_int_equal(above->unit_ids[rank].id, leaf->unit_ids[0].id);
  }
}

static void random_teams_agree_with_their_trees(void **state) {
  (void)state;
  uint64_t random = 11;
  for (unsigned trial = 0; trial < 64; trial++) {
    int32_t ids[64];
    int32_t count = 0;
    for (int32_t unit = 0; unit < 64; unit++)
      if (unit == 63 || test_random(&random, 1 + (int32_t)trial / 8) == 0)
        ids[count++] = unit;
    dart_locality_t team;
    open_team(&team, ids, count, trial % 8);
    double total = 0;
    for (int32_t unit = 0; unit < count; unit++) {
      assert_int_equal(record_of(&team, unit)->unit.id, unit);
      total += dart_locality_weight(&team, unit);
    }
    assert_null(atomic_load(&team.tree));
    assert_near(total, count);
    const dart_domain_t *root = root_of(&team);
    assert_true(root->team == 5 && root->num_units == count);
    for (int32_t unit = 0; unit < count; unit++) {
      const int32_t other = test_random(&random, count);
      const dart_domain_t *leaf = test_find(root, record_of(&team, unit)->domain_tag);
      assert_true(dart_domain_is_leaf(leaf) && leaf->unit_ids[0].id == ids[unit]);
      assert_string_equal(leaf->host, record_of(&team, unit)->hwinfo.host);
      assert_int_equal(dart_closest_scope(team.job, team.flags, ids[unit], ids[other]),
                       scope_above(leaf, test_find(root, record_of(&team, other)->domain_tag)));
      check_local_ranks(&team, unit, leaf);
    }
    dart_locality_release(&team);
  }
}

static void records_follow_edits(void **state) {
  (void)state;
  dart_locality_t team;
  open_team(&team, (int32_t[]){5, 6, 7, 17}, 4, 0);
  const dart_unit_locality_t *early = record_of(&team, 0);
  assert_string_equal(early->domain_tag, ".0.0.1.0");
  dart_domain_t *root = root_of(&team);
  dart_domain_t *saved = NULL;
  assert_ok(dart_domain_clone(root, &saved));
  assert_fails(dart_domain_destroy(root), DART_ERR_INVAL, "borrowed from a team");

  char tag[DART_TAG_SIZE];
  assert_ok(dart_domain_group(root, 2, (const char *[]){".0", ".2"}, tag));
  assert_string_equal(early->domain_tag, ".3.0.0.1.0");
  assert_string_equal(record_of(&team, 2)->domain_tag, ".3.1.0.1.0");
  assert_string_equal(record_of(&team, 1)->domain_tag, ".1.0.1.0");

  const dart_domain_t *group = test_find(root, tag);
  assert_ok(dart_domain_assign(root, saved));
  test_expect_equal_trees(root_of(&team), saved);
  assert_string_equal(early->domain_tag, ".0.0.1.0");
  assert_int_equal(group->num_units, 3);
  assert_fails(dart_domain_assign(root, saved->children[0]), DART_ERR_INVAL, "a root");

  assert_ok(dart_domain_group(root, 1, (const char *[]){".0"}, tag));
  dart_locality_drop_trees(&team);
  assert_string_equal(early->domain_tag, ".0.0.1.0");
  test_expect_equal_trees(root_of(&team), saved);
  dart_locality_release(&team);
  test_check_tree(saved);
  assert_ok(dart_domain_destroy(saved));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(random_teams_agree_with_their_trees),
      cmocka_unit_test(records_follow_edits),
  };
  return cmocka_run_group_tests_name("locality", tests, NULL, NULL);
}
