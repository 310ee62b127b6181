/* Queries, teams and bytes of a job, which need no dart_init. */
#include <dash/dart/if/dart.h>

#include <string.h>

#include "support/tree.h"

/* Units 0 to 3 have a core each, in two NUMA domains. Units 4 and 5 have two slower ones each. */
static dart_job_t *two_nodes(void) {
  return test_job("'nodes': [{'hosts': 'a', 'layout': {'cores': 4, 'numa': 2, 'mhz': 3000}, "
                  "'units': [{'cpus': '0'}, {'cpus': '1'}, {'cpus': '2'}, {'cpus': '3'}]}, "
                  "{'hosts': 'b', 'layout': {'cores': 4, 'mhz': 750}, "
                  "'units': [{'cpus': '0-1'}, {'cpus': '2-3'}]}]");
}

static void a_job_answers_for_its_units(void **state) {
  (void)state;
  dart_job_t *job = two_nodes();
  const dart_global_unit_t units[] = {{0}, {1}, {2}, {3}, {4}, {5}, {6}};
  dart_locality_scope_t scope = DART_LOCALITY_SCOPE_UNDEFINED;
  double figure = 0;
  bool shares = false;
  int first = 0;
  int second = 0;
  assert_ok(dart_job_units_share_memory(job, units[0], units[3], &shares));
  assert_true(shares);
  assert_ok(dart_job_units_share_memory(job, units[0], units[4], &shares));
  assert_false(shares);
  assert_ok(dart_job_units_closest_scope(job, 0, units[2], units[3], &scope));
  assert_int_equal(scope, DART_LOCALITY_SCOPE_NUMA);
  assert_ok(dart_job_unit_local_rank(job, units[3], DART_LOCALITY_SCOPE_NUMA, &first, &second));
  require(first == 1 && second == 2);
  assert_ok(dart_job_unit_thread_limit(job, units[5], &first, &second));
  require(first == 2 && second == 2);
  assert_ok(dart_job_unit_dmhz(job, units[5], &figure));
  assert_near(figure, 1500);
  assert_ok(dart_job_unit_weight(job, units[5], &figure));
  assert_near(figure, 0.6);

  assert_fails(dart_job_unit_weight(job, units[6], &figure), DART_ERR_INVAL, "no unit 6");
  assert_fails(dart_job_units_share_memory(job, units[0], units[6], &shares), DART_ERR_INVAL,
               "no unit 6");
  assert_fails(dart_job_units_closest_scope(job, 64, units[0], units[1], &scope), DART_ERR_INVAL,
               "unknown flag");
  assert_fails(dart_job_unit_local_rank(job, units[0], DART_LOCALITY_SCOPE_GLOBAL, NULL, NULL),
               DART_ERR_INVAL, "within a node");
  dart_job_destroy(job);
}

static void a_team_keeps_the_order_of_its_units(void **state) {
  (void)state;
  static const dart_unit_t units[] = {5, 3, 0, 4, 2};
  dart_job_t *job = two_nodes();
  dart_job_team_t *team = NULL;
  assert_ok(dart_job_team_create(job, 17, 5, units, 0, &team));
  dart_job_destroy(job);
  for (int unit = 0; unit < 5; unit++) {
    dart_unit_locality_t *record = NULL;
    dart_domain_locality_t *leaf = NULL;
    assert_ok(dart_job_team_unit_locality(team, DART_TEAM_UNIT_ID(unit), &record));
    assert_ok(dart_job_team_domain(team, record->domain_tag, &leaf));
    require(record->unit.id == unit && record->team == 17 && leaf->team == 17);
    assert_int_equal(leaf->unit_ids[0].id, units[unit]);
  }
  int parts[5];
  int count = 0;
  int rank = 0;
  double weights[5];
  assert_ok(dart_job_team_weights(team, weights));
  assert_near(weights[0], 0.625);
  assert_near(weights[1], 1.25);
  assert_ok(dart_job_team_local_rank(team, DART_TEAM_UNIT_ID(1), DART_LOCALITY_SCOPE_NODE, &rank,
                                     &count));
  require(rank == 2 && count == 3);
  assert_ok(dart_job_team_split_scope(team, DART_LOCALITY_SCOPE_NUMA, parts, &count));
  assert_memory_equal(parts, ((int[]){0, 1, 2, 0, 1}), sizeof parts);
  assert_int_equal(count, 3);
  assert_ok(dart_job_team_split_balanced(team, 4, parts));
  assert_memory_equal(parts, ((int[]){3, 2, 0, 3, 1}), sizeof parts);
  assert_fails(dart_job_team_split_balanced(team, 6, parts), DART_ERR_INVAL, "cannot be split");
  assert_fails(
      dart_job_team_local_rank(team, DART_TEAM_UNIT_ID(5), DART_LOCALITY_SCOPE_NODE, NULL, NULL),
      DART_ERR_INVAL, "no unit 5 in team 17");
  dart_job_team_destroy(team);
}

static void a_bad_team_is_refused(void **state) {
  (void)state;
  dart_job_t *job = two_nodes();
  dart_job_team_t *team = NULL;
  assert_fails(dart_job_team_create(job, 1, 3, (dart_unit_t[]){4, 1, 4}, 0, &team), DART_ERR_INVAL,
               "unit 4 twice");
  assert_fails(dart_job_team_create(job, 1, 2, (dart_unit_t[]){0, 6}, 0, &team), DART_ERR_INVAL,
               "no unit 6");
  assert_fails(dart_job_team_create(job, 1, 0, NULL, 0, &team), DART_ERR_INVAL, "not 0");
  assert_fails(dart_job_team_create(job, 1, 7, NULL, 0, &team), DART_ERR_INVAL, "not 7");
  assert_null(team);
  dart_job_destroy(job);
}

static void the_bytes_are_the_job_file(void **state) {
  (void)state;
  dart_job_t *jobs[2] = {two_nodes()};
  void *bytes[2] = {0};
  size_t sizes[2] = {0};
  assert_ok(dart_job_to_bytes(jobs[0], &bytes[0], &sizes[0]));
  assert_int_equal(strlen(bytes[0]), sizes[0]);
  assert_ok(dart_job_load(test_write_file("job.json", bytes[0]), &jobs[1]));
  dart_job_destroy(jobs[1]);
  assert_ok(dart_job_from_bytes(bytes[0], sizes[0], &jobs[1]));
  assert_ok(dart_job_to_bytes(jobs[1], &bytes[1], &sizes[1]));
  assert_string_equal(bytes[0], bytes[1]);
  for (int i = 0; i < 2; i++) {
    free(bytes[i]);
    dart_job_destroy(jobs[i]);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(a_job_answers_for_its_units),
                                     cmocka_unit_test(a_team_keeps_the_order_of_its_units),
                                     cmocka_unit_test(a_bad_team_is_refused),
                                     cmocka_unit_test(the_bytes_are_the_job_file)};
  return cmocka_run_group_tests_name("job teams", tests, NULL, NULL);
}
