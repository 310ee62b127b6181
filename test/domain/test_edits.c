/* Each edit's contract, and its refusals. test_random_edits.c covers their mixtures. */
#include <string.h>

#include "support/tree.h"

#define TAGS(...)                                                                                  \
  (int)DART_COUNT_OF(((const char *[]){__VA_ARGS__})), (const char *[]) {                          \
    __VA_ARGS__                                                                                    \
  }

static dart_domain_t *root;

/* Twelve nodes of two NUMA domains, each with two cores and two units. */
static int set_up(void **state) {
  (void)state;
  root = test_tree("'nodes': [{'hosts': 'n[0-11]', 'units': 'core',"
                   "'layout': {'cores': 4, 'numa': 2, 'mhz': 1000, 'memory_mib': 1}}]",
                   0);
  return 0;
}

static int tear_down(void **state) {
  (void)state;
  test_check_tree(root);
  assert_ok(dart_domain_destroy(root));
  return 0;
}

static void excluding_1_keeps_10(void **state) {
  (void)state;
  dart_domain_t *gone = test_find(root, ".1");
  assert_ok(dart_domain_exclude(root, TAGS(".1", ".77")));
  assert_int_equal(test_find(root, ".10")->relative_index, 9);
  assert_int_equal(test_find(root, ".10")->global_index, 10);
  assert_true(root->num_nodes == 11 && root->num_cores == 44 && root->dmhz == 44000);
  assert_string_equal(test_units_of(gone), "4-7");
  assert_fails(dart_domain_exclude(gone, TAGS(".1.0")), DART_ERR_INVAL, "removed from its tree");
  assert_fails(dart_domain_exclude(root, TAGS(".")), DART_ERR_INVAL, "from itself");
}

static void selecting_an_inner_domain_keeps_its_units(void **state) {
  (void)state;
  assert_ok(dart_domain_select(root, TAGS(".", ".3")));
  assert_int_equal(root->num_units, 48);
  assert_ok(dart_domain_select(root, TAGS(".3.0.1")));
  assert_string_equal(test_units_of(root), "14-15");
  assert_true(root->num_cores == 2 && root->node_id == 3 && root->memory_bytes == 1 << 20);
  assert_string_equal(root->host, "n3");
}

static void an_edit_of_an_inner_domain_reaches_the_root(void **state) {
  (void)state;
  assert_ok(dart_domain_exclude(test_find(root, ".2"), TAGS(".2.0.0", ".3")));
  assert_true(root->num_cores == 46 && root->num_units == 46 && !root->is_symmetric);
}

static void splitting_at_node_scope_keeps_the_units(void **state) {
  (void)state;
  dart_domain_t parts[5];
  dart_domain_t moved[5];
  memset(parts, 0xa5, sizeof parts);
  assert_ok(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_NODE, 5, parts));
  static const char *const units[] = {"0-11", "12-23", "24-31", "32-39", "40-47"};
  for (int i = 0; i < 5; i++) {
    test_check_tree(&parts[i]);
    assert_string_equal(test_units_of(&parts[i]), units[i]);
  }
  /* A growing std::vector moves its structs like this. */
  memcpy(moved, parts, sizeof parts);
  memset(parts, 0, sizeof parts);
  assert_ok(dart_domain_exclude(&moved[4], TAGS(".10")));
  test_check_tree(&moved[4]);
  for (int i = 0; i < 5; i++)
    assert_ok(dart_domain_destroy(&moved[i]));
  assert_fails(dart_domain_destroy(&moved[0]), DART_ERR_INVAL, "destroyed");
}

static void surplus_parts_are_empty(void **state) {
  (void)state;
  dart_domain_t parts[3];
  assert_ok(dart_domain_split_scope(test_find(root, ".1"), DART_LOCALITY_SCOPE_NUMA, 3, parts));
  assert_string_equal(test_units_of(&parts[1]), "6-7");
  assert_true(parts[2].num_cores == 0 && parts[2].num_units == 0 && parts[2].children == NULL);
  for (int i = 0; i < 3; i++)
    assert_ok(dart_domain_destroy(&parts[i]));
  assert_fails(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_NODE, 0, parts), DART_ERR_INVAL,
               "0 parts");
  assert_fails(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_GROUP, 1, parts),
               DART_ERR_NOTFOUND, "group");
}

static void grouping_siblings_keeps_the_others_in_place(void **state) {
  (void)state;
  const dart_domain_t *bystander = test_find(root, ".5");
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  assert_ok(dart_domain_group(root, TAGS(".4", ".1", ".4", ".1.0"), tag));
  assert_string_equal(tag, ".12");
  assert_ptr_equal(test_find(root, ".5"), bystander);
  assert_string_equal(test_units_of(test_find(root, ".12.1.0.1")), "18-19");
  assert_true(test_find(root, tag)->scope == DART_LOCALITY_SCOPE_GROUP && !root->is_symmetric);
  assert_int_equal(root->num_cores, 48);
}

static void copied_levels_are_aliases_and_count_once(void **state) {
  (void)state;
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  assert_ok(dart_domain_group(root, TAGS(".0.0.0.1", ".0.0.1.0"), tag));
  assert_string_equal(tag, ".0.0.2");
  const dart_domain_t *copy = test_find(root, ".0.0.2.1");
  require(copy->num_aliases == 1);
  assert_ptr_equal(copy->aliases[0], test_find(root, ".0.0.1"));
  assert_int_equal(test_find(root, ".0")->num_cores, 4);
  assert_ok(dart_domain_exclude(root, TAGS(".0.0.1")));
  assert_int_equal(copy->num_aliases, 0);
  assert_int_equal(test_find(root, ".0")->num_cores, 4);
}

static void a_group_within_a_card_has_the_name_of_the_card(void **state) {
  (void)state;
  dart_domain_t *tree = test_tree("'nodes': [{'hosts': 'n,n-mic0', 'units': 2,"
                                  "'layout': {'cores': 2}}]",
                                  0);
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  assert_ok(dart_domain_group(tree, TAGS(".0.1.0"), tag));
  assert_string_equal(test_find(tree, tag)->host, "n-mic0");
  assert_ok(dart_domain_group(tree, TAGS(tag, ".0.1.1"), tag));
  assert_string_equal(test_find(tree, tag)->host, "n-mic0");
  assert_ok(dart_domain_group(tree, TAGS(tag, ".0.0"), tag));
  assert_string_equal(test_find(tree, tag)->host, "n");
  assert_ok(dart_domain_destroy(tree));
}

static void a_group_may_not_make_a_tag_too_long(void **state) {
  (void)state;
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE] = ".0";
  for (int depth = 0; depth < 11; depth++)
    assert_ok(dart_domain_group(root, TAGS(tag), tag));
  dart_domain_t *before = NULL;
  assert_ok(dart_domain_clone(root, &before));
  assert_fails(dart_domain_group(root, TAGS(tag), tag), DART_ERR_INVAL, "31 characters");
  test_expect_equal_trees(root, before);
  assert_ok(dart_domain_destroy(before));
}

static void bad_arguments_are_refused(void **state) {
  (void)state;
  char tag[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  dart_domain_t blank = {0};
  dart_domain_t *node = test_find(root, ".0");
  assert_fails(dart_domain_select(root, -1, NULL), DART_ERR_INVAL, "negative");
  assert_fails(dart_domain_select(root, 1, NULL), DART_ERR_INVAL, "NULL");
  assert_fails(dart_domain_exclude(root, TAGS(".0", "1")), DART_ERR_INVAL, "malformed");
  assert_fails(dart_domain_select(&blank, TAGS(".0")), DART_ERR_INVAL, "not made by");
  assert_fails(dart_domain_group(root, 0, NULL, tag), DART_ERR_INVAL, "at least one");
  assert_fails(dart_domain_group(root, TAGS(".0", ".99"), tag), DART_ERR_NOTFOUND, ".99");
  assert_fails(dart_domain_group(root, TAGS("."), tag), DART_ERR_INVAL, "itself");
  assert_fails(dart_domain_move_subdomain(node, node->children[0], 0), DART_ERR_INVAL, "cycle");
  assert_fails(dart_domain_move_subdomain(root, node, 0), DART_ERR_INVAL, "cycle");
  assert_fails(dart_domain_move_subdomain(node, root, 13), DART_ERR_INVAL, "index 13");
  assert_fails(dart_domain_move_subdomain(node, test_find(root, ".1.0.0.0"), 0), DART_ERR_INVAL,
               "is a unit");
  assert_fails(dart_domain_add_subdomain(node, root, 0), DART_ERR_INVAL, "cycle");
  assert_fails(dart_domain_assign(node, root), DART_ERR_INVAL, "inside a tree");
  assert_fails(dart_domain_destroy(node), DART_ERR_INVAL, "borrowed");
  assert_int_equal(root->num_units, 48);
}

static void adding_takes_ownership(void **state) {
  (void)state;
  dart_domain_t *copy = NULL;
  assert_ok(dart_domain_clone(test_find(root, ".2"), &copy));
  assert_fails(dart_domain_add_subdomain(root, copy, -1), DART_ERR_INVAL, "unit 8 is in the tree");
  assert_fails(dart_domain_add_subdomain(root, copy->children[0], -1), DART_ERR_INVAL, "clone");
  assert_fails(dart_domain_move_subdomain(copy->children[0], root, -1), DART_ERR_INVAL,
               "another tree");
  assert_ok(dart_domain_exclude(root, TAGS(".2")));
  assert_ok(dart_domain_add_subdomain(root, copy, 0));
  assert_ptr_equal(root->children[0], copy);
  assert_string_equal(copy->children[0]->domain_tag, ".12.0");
  assert_true(root->num_cores == 48 && root->is_symmetric);

  dart_domain_t *foreign = test_tree("'nodes': [{'hosts': 'x', 'layout': {'cores': 1}}]", 0);
  assert_fails(dart_domain_add_subdomain(root, foreign, -1), DART_ERR_INVAL, "another job");
  assert_ok(dart_domain_destroy(foreign));
}

static void a_created_domain_takes_children_or_states_its_own_figures(void **state) {
  (void)state;
  dart_domain_t *holder = NULL;
  dart_domain_t *declared = NULL;
  dart_domain_t node = {0};
  assert_ok(dart_domain_create(&holder));
  assert_ok(dart_domain_assign(&node, test_find(root, ".7")));
  assert_ok(dart_domain_add_subdomain(holder, &node, -1));
  assert_ok(dart_domain_create(&declared));
  dart_global_unit_t units[] = {{99}};
  declared->num_cores = 3;
  declared->min_threads = declared->max_threads = 1;
  declared->min_cpu_mhz = declared->max_cpu_mhz = 500;
  declared->dmhz = 1500;
  declared->num_units = 1;
  declared->unit_ids = units;
  assert_ok(dart_domain_add_subdomain(holder, declared, -1));
  units[0].id = 0;
  test_check_tree(holder);
  assert_string_equal(test_units_of(holder), "28-31,99");
  assert_true(holder->num_cores == 7 && holder->dmhz == 5500);
  assert_ok(dart_domain_destroy(holder));
}

static void assigning_keeps_the_address(void **state) {
  (void)state;
  dart_domain_t *copy = NULL;
  assert_ok(dart_domain_create(&copy));
  assert_ok(dart_domain_assign(copy, root));
  assert_ok(dart_domain_assign(copy, copy));
  test_expect_equal_trees(copy, root);
  assert_ok(dart_domain_assign(copy, test_find(copy, ".11.0")));
  test_check_tree(copy);
  test_expect_equal_trees(copy, test_find(root, ".11.0"));
  assert_null(copy->parent);
  assert_ok(dart_domain_destroy(copy));
  assert_ok(dart_domain_destroy(NULL));
}

#define with_tree(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      with_tree(excluding_1_keeps_10),
      with_tree(selecting_an_inner_domain_keeps_its_units),
      with_tree(an_edit_of_an_inner_domain_reaches_the_root),
      with_tree(splitting_at_node_scope_keeps_the_units),
      with_tree(surplus_parts_are_empty),
      with_tree(grouping_siblings_keeps_the_others_in_place),
      with_tree(copied_levels_are_aliases_and_count_once),
      cmocka_unit_test(a_group_within_a_card_has_the_name_of_the_card),
      with_tree(a_group_may_not_make_a_tag_too_long),
      with_tree(bad_arguments_are_refused),
      with_tree(adding_takes_ownership),
      with_tree(a_created_domain_takes_children_or_states_its_own_figures),
      with_tree(assigning_keeps_the_address),
  };
  return cmocka_run_group_tests_name("edits", tests, NULL, NULL);
}
