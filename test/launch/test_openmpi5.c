/* The model of Open MPI 5. The rules are those that seeded_launches.py checks on the real one. */
#include "planning.h"

#define NODE "package:2 numa:1 l3:2 core:2 pu:2"
#define V5 "--launcher openmpi5 "
#define TWO "a slots=4\nb slots=4"

static void expect_launch(const json_t *launch) {
  plan_expect_record(launch, "ranks", V5 "--strict");
}

/* Maps of Open MPI 5.0.11, as it displayed them. */
static void predicts_recorded_launches(void **state) {
  (void)state;
  assert_int_equal(plan_read_records("test/launch/data/openmpi5.jsonl", expect_launch), 150);
}

static void maps_and_binds(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a slots=1\nlogin slots=1", V5, "a/0-1 login/0-1"},
      {TWO, V5 "-n 4 --map-by package:PE=2", "a/0-3 a/4-7 a/8-11 a/12-15"},
      {TWO, V5 "-n 3 --mapby package:SPAN", "a/0-7 a/8-15 b/0-7"},
      {TWO, V5 "-n 4 --map-by ppr:2:package:SPAN", "a/0-7 a/8-15 a/0-7 a/8-15"},
      {TWO, V5 "-n 3 --map-by ppr:2:package --rank-by fill", "a/0-7 a/0-7 a/8-15"},
      {"a slots=1\nb slots=1", V5 "-n 3 --oversubscribe", "a/0-15 a/0-15 a/0-15"},
      {"a slots=1\nb slots=1", V5 "-n 3 --byslot --oversubscribe --bind-to-core",
       "a/0-1 a/2-3 b/0-1"},
      {"a slots=9\nb slots=2", V5 "-n 11 --map-by slot --rank-by node --cpus-per-proc 1",
       "a/0-15 b/0-1 a/0-15 b/2-3 a/0-15 a/0-15 a/0-15 a/0-15 a/0-15 a/0-15 a/0-15"},
      {"a slots=9", V5 "--bind-to l3cache:overload-allowed --rank-by slot",
       "a/0-3 a/4-7 a/8-11 a/12-15 a/0-3 a/4-7 a/8-11 a/12-15 a/0-3"},
      {"a", V5 "--map-by :PE=3", "a/0-5 a/8-13"},
      {"a", V5 "-n 2 --map-by slot:PE=3:HWTCPUS", "a/0-2 a/3-5"},
      {"a", V5 "-n 2 --use-hwthread-cpus", "a/0 a/1"},
      {"a\nlogin", V5 "--map-by ppr:1:node:NOLOCAL", "a/0-1"},
      {"a\nb\na", V5 "--map-by seq", "a/0-1 b/0-1 a/2-3"},
      {"a\nb", V5 "-ppn 1", "a/0-1 b/0-1"},
      {"a slots=2", V5 "--map-by package --rank-by core", "a/0-7 a/8-15"},
      {"a", V5 "--threads 4", "a/0-7 a/8-15"},
      {TWO, V5 "--threads 2 --map-by package --rank-by fill -n 4", "a/0-3 a/4-7 a/8-11 a/12-15"}};
  plan_expect(NODE, SHOW_BOTH, cases, DART_COUNT_OF(cases));
}

static void takes_lists_of_cpus(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {TWO, V5 "--cpu-set 1,2", "a/2-5 a/2-5"},
      {TWO, V5 "--cpu-set 1-2 -n 2", "a/2-5 b/2-5"},
      {TWO, V5 "--map-by pe-list=5,1:ORDERED -n 3", "a/10-11 a/2-3 b/10-11"},
      {TWO, V5 "--cpu-set 1-2 -n 3", "!1 of 3 ranks are left over"},
      {TWO, V5 "--cpu-set 3,4", "!across packages"},
      {TWO, V5 "--map-by pe-list=8:ORDERED", "!the host lacks"},
      {TWO, V5 "--map-by pe-list=1,2:PE=2", "!cannot plan a list of CPUs with PE"},
      {TWO, V5 "--cpu-set 1 --bind-to none", "!write --bind-to core"}};
  plan_expect(NODE, SHOW_BOTH, cases, DART_COUNT_OF(cases));
}

static void refuses_with_a_cure(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a", V5 "--map-by ppr:1:node:PE=8", "!binds no rank across packages"},
      {"a", V5 "-n 3 --map-by package:PE=3", "!after 2 of 3 ranks of PE=3"},
      {"a", V5 "--map-by core:PE=2", "!write --map-by slot:PE=2"},
      {"a", V5 "--map-by slot:PE=2 --bind-to none", "!write --bind-to core"},
      {"a", V5 "--map-by l3cache --bind-to package",
       "!write --map-by package, or --bind-to l3cache"},
      {"a", V5 "--bind-to hwthread", "!pass --use-hwthread-cpus"},
      {"a slots=9", V5, "!only 8 of 9 ranks; lower -n, or pass --bind-to none"},
      {"a slots=1\nb slots=7", V5 "--map-by node", "!write --map-by slot --rank-by node"},
      {"a slots=1 max_slots=2", V5 "-n 3 --oversubscribe", "!loops for ever"},
      {"a", V5 "--map-by slot --rank-by fill", "!need objects"},
      {"a", V5 "--map-by package -N 1", "!only one of --map-by, -N"},
      {"a", V5 "--bind-to core --bindto none", "!a second --bindto"},
      {"a", V5 "--oversubscribe --nooversubscribe", "!only one of --oversubscribe"},
      {"a", V5 "--strict --rank-by core", "!ranks only by slot, node, fill or span"},
      {"a", V5 "--strict --map-by package:PE=2,SPAN", "!Open MPI 5 by a colon"},
      {"a", V5 "--strict --map-by=package", "!write a space"},
      {"a", V5 "--prtemca hwloc_default_cpu_list 1",
       "!cannot plan --prtemca hwloc_default_cpu_list"},
      {"a", V5 "--dvm search", "!cannot plan --dvm"},
      {"a", "--strict --map-by socket:HWTCPUS", "!needs --launcher openmpi5"},
      {"a", "--strict --map-by socket:PE=2:SPAN", "!Open MPI 4 parts two modifiers by a comma"},
      {"a", "--strict --display map", "!a flag for --launcher openmpi5"}};
  plan_expect(NODE, SHOW_BOTH, cases, DART_COUNT_OF(cases));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(predicts_recorded_launches),
      cmocka_unit_test(maps_and_binds),
      cmocka_unit_test(takes_lists_of_cpus),
      cmocka_unit_test(refuses_with_a_cure),
  };
  return cmocka_run_group_tests_name("openmpi5", tests, NULL, NULL);
}
