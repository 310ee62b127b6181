/* Which host each rank goes to. */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "planning.h"

#define SLOTS "t slots=2\na slots=2\nc slots=2\nh slots=4\n"
#define CEILINGS                                                                                   \
  "t slots=2 maxslots=2\na slots=2 maxslots=2\nc slots=2 maxslots=2\nh slots=4 maxslots=4\n"
#define COLONS "t:2\na:2\nc:2\nh:4\n"

static void expect_launch(const json_t *launch) {
  const char *local = json_string_value(json_object_get(launch, "local"));
  char options[200];
  snprintf(options, sizeof options, "--strict --launcher %s --local %s -np %d %s",
           json_string_value(json_object_get(launch, "launcher")), local ? local : "login",
           (int)json_integer_value(json_object_get(launch, "np")),
           json_string_value(json_object_get(launch, "args")));
  const json_t *hosts = json_object_get(launch, "hosts");
  dart_buffer_t expected = {0};
  dart_buffer_append_text(&expected, hosts ? "" : "!");
  for (size_t i = 0; i < json_array_size(hosts); i++)
    dart_buffer_printf(&expected, "%s%s", i > 0 ? " " : "",
                       json_string_value(json_array_get(hosts, i)));
  const plan_case_t it = {json_string_value(json_object_get(launch, "hostfile")), options,
                          expected.data};
  plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, &it, 1);
  dart_buffer_release(&expected);
}

/* Launches of Open MPI 4.1.4 and Hydra 4.0.2, as they really went. */
static void predicts_recorded_launches(void **state) {
  (void)state;
  assert_int_equal(plan_read_records("test/launch/data/launches.jsonl", expect_launch), 176);
}

static void follows_classic_rules(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {SLOTS, "--launcher openmpi1 -np 10", "t t a a c c h h h h"},
      {SLOTS, "--launcher openmpi1 -np 13 --byslot", "t t a a c c h h h h t t a"},
      {SLOTS, "--launcher openmpi1 -np=10 -bynode", "t a c h t a c h t a"},
      {CEILINGS, "--launcher openmpi1 --strict -np 10 --bynode", "t a c h t a c h h h"},
      {CEILINGS, "--launcher openmpi1 -np 11 --bynode", "!10 that the hosts' ceilings"},
      {SLOTS, "--launcher openmpi1 -np 11 --nooversubscribe", "!more than the 10 slots"},
      {"a\nb\n", "--launcher openmpi1", "a b"},
      {COLONS, "--launcher mpich1 --strict --local t -np 10", "t t a c h a c h h h"},
      {COLONS, "--launcher mpich1 --local c -np 12", "c t a c h t a h h h t a"},
      {COLONS, "--launcher mpich1 -np 4", "login t a c"},
      {"a:2\n", "--launcher mpich1 --ncpus=2", "login login a a"},
      {"a\na\nb\n", "--launcher mpich1 -np 5", "login a a b a"},
      {COLONS, "--launcher mpich1 --local t -nolocal", "a c h a c h h h"},
  };
  plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, cases, DART_COUNT_OF(cases));
}

static void follows_flags(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {SLOTS, "", "t t a a c c h h h h"},
      {SLOTS, "-n 7 --rank-by node", "t a c h t a c"},
      {SLOTS, "-n 6 -map-by=NODE --rank-by slot", "t t a a c h"},
      {SLOTS, "--npernode 1", "t a c h"},
      {SLOTS, "--npernode 2 --bynode", "t a c h t a c h"},
      {SLOTS, "--npernode 1 --map-by slot -n 3", "t t a"},
      {SLOTS, "--npernode 1 -n 5", "!more than the 4 that 1 a node give"},
      {SLOTS, "--map-by ppr:3:node:OVERSUBSCRIBE -n 4", "t t t a"},
      {SLOTS, "--map-by ppr:3:node", "!t would get 3 ranks, more than its 2 slots"},
      {SLOTS, "-n 11", "!pass --oversubscribe"},
      {"a\nb\na\n", "--map-by seq -n 3", "a b a"},
      {"a\nb\na\n", "--map-by seq -n 4", "!a line for each"},
      {"a slots=0\nb slots=2\n", "--bynode", "b b"},
      {"a slots=0\nb slots=0\nc slots=1\nd slots=2\n", "-n 6 --oversubscribe", "a c c d d d"},
      {"a\n", "--topology core:1~pu:2 --map-by hwthread", "a"},
      {"a\n", "--topology core:1~pu:2 --bind-to hwthread", "a a"},
      {"a slots=0\nb slots=0\n", "--oversubscribe --strict", "a"},
      {"a slots=0\nb slots=0\n", "--oversubscribe --strict --map-by node", "a"},
      {"a slots=2\n", "-n 3 --map-by :OVERSUBSCRIBE --strict", "a a a"},
      {"a slots=2\nb slots=2\n", "--map-by :OVERSUBSCRIBE --npernode 1", "a b"},
      {"a slots=2\nb slots=2\n", "--map-by :OVERSUBSCRIBE --bynode", "a b a b"},
      {"a slots=0\nb slots=0\n", "--oversubscribe --strict --map-by ppr:1:core", "a a b b"},
      {"a slots=0\n", "", "!no host has a slot"},
      {"a\nlocalhost slots=1\nlogin.site\n", "", "login login a a"},
      {"login\n", "--nolocal", "!no host is left"},
      {COLONS, "-ppn=1", "t a c h"},
      {"a:1\nlogin\na:2\n", "--skip-launch-node", "a a a"},
      {NULL, "--hosts n[1-2]", "n1 n1 n2 n2"},
      {NULL, "--hosts a:1,b:2 -n 4", "a b b a"},
      {NULL, "--host a,b:2,a", "a a b b"},

      {NULL, "--hosts n[1-3] --topology n2=core:3~pu:1", "n1 n1 n2 n2 n2 n3 n3"},
  };
  plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, cases, DART_COUNT_OF(cases));
}

/* Each is planned as it was meant, with a warning, and refused by --strict. */
static void takes_hosts_in_other_ways(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {SLOTS, "--host c:3,x --strict", "c c c x"},
      {NULL, "--host a -H b:2", "a b b"},
      {NULL, "--host a:2,b --map-by seq -n 2", "a b"},
      {SLOTS, "--host c --launcher hydra", "!given twice"},
      {NULL, "--hosts a --host b", "!given twice"},
      {NULL, "--hosts a~2~b --launcher hydra", "a a b"},
      {SLOTS, "-n 5 --map-by core:SPAN", "t t a a c"},
      {SLOTS, "-n 9 --map-by core:SPAN --rank-by core:span", "t t a a c c h h t"},
      {SLOTS, "--map-by node --rank-by core:span", "!beside --map-by core"},
      {COLONS, "-n 5 -rankmap 0,3,3", "t h h t h"},
      {COLONS, "-rankmap 0,4", "!no host from 0 to 3 for rank 1"},
      {COLONS, "-rankmap (vector,(0,2,2))", "!as in 0,1,1,0"},
      {COLONS, "-order-nodes ascending", "!cannot plan -order-nodes"},
      {SLOTS, "--app file", "!cannot plan --app, which may move ranks; plan one program"}};
  plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, cases, DART_COUNT_OF(cases));
}

static void forgives_what_launchers_refuse(void **state) {
  (void)state;
  static const struct {
    plan_case_t lenient;
    const char *words;
  } cases[] = {
      {{COLONS, "--launcher openmpi -n 3", "t t a"}, "hosts:1: "},
      {{"a slots=1\nb slots=1\na slots=2\n", "", "a a a b"}, "hosts:3: "},
      {{"a max_slots=2\n", "--map-by seq -n 1", "a"}, "core 0"},
      {{"a binding=core\na binding=core\n", "--launcher hydra", "a a"}, "hosts:2: "},
      {{COLONS, "--local t -nolocal -n 3", "a a c"}, "write -skip-launch-node"},
      {{COLONS, "--map-by node -n 5", "t a c h t"}, "'--map-by node'"},
      {{COLONS, "--npernode 1", "t a c h"}, "Hydra has -ppn"},
      {{SLOTS, "-ppn 1", "t a c h"}, "Open MPI has --npernode"},
      {{SLOTS, "--bynode --rank-by slot -n 5", "t t a c h"}, "beside --byslot"},
      {{"a\nlogin\n", "--nolocal", "a a"}, "give -n 2"},
      {{"a\n", "--map-by ppr:1:numa", "a"}, "give -n 1"},
  };
  for (size_t i = 0; i < DART_COUNT_OF(cases); i++) {
    const plan_case_t *it = &cases[i].lenient;
    plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, it, 1);
    dart_plan_t *plan = NULL;
    const char *warnings = NULL;
    assert_ok(plan_from(PLAN_SMALL_NODE, it->hostfile, it->options, &plan));
    assert_ok(dart_plan_warnings(plan, &warnings));
    require(strstr(warnings, cases[i].words));
    dart_plan_destroy(plan);
    char options[100];
    snprintf(options, sizeof options, "--strict %s", it->options);
    assert_fails(plan_from(PLAN_SMALL_NODE, it->hostfile, options, &plan), DART_ERR_INVAL,
                 cases[i].words);
  }
}

static void refuses_bad_options(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {NULL, "-n ten", "!-n must be a whole number"},
      {NULL, "-np 0", "!at least 1"},
      {NULL, "-n 99999999999", "!limit of 16777216"},
      {NULL, "-n", "!needs a value"},
      {NULL, "--strict=yes", "!takes no value"},
      {NULL, "--fast", "!unknown option --fast"},
      {NULL, "-genv OMP_NUM_THREADS", "!-genv OMP_NUM_THREADS needs a value"},
      {NULL, "-x =1", "!takes a variable"},
      {NULL, "--mca rmaps_base_topology t.xml", "!may move ranks"},
      {NULL, "--launcher aprun", "!takes openmpi, "},
      {NULL, "--local a~b", "!one host name"},
      {NULL, "--map-by rack", "!takes slot, node"},
      {NULL, "--map-by ppr:2", "!takes ppr:N:"},
      {NULL, "--map-by ppr:x:node", "!whole number"},
      {NULL, "--map-by core:DEVICE=a", "!cannot plan 'DEVICE=a'"},
      {NULL, "--rank-by luck", "!takes slot, node"},
      {NULL, "--bind-to desk", "!takes none"},
      {NULL, "--bind-to core:tight", "!overload-allowed"},
      {NULL, "--bind-to user:0;1", "!such as 0-3,4+6"},
      {NULL, "--byslot --bynode", "!contradicts"},
      {NULL, "--bynode --map-by slot", "!contradicts"},
      {NULL, "--oversubscribe --nooversubscribe", "!only one"},
      {"a\n", "--hosts b", "!given twice"},
      {NULL, "--topology n[1=core:1", "!--topology: "},
      {"a:1\n", "-n 70000", "!limit of 65536 a host"},
      {"a:65536\na:1\n", "", "!limit of 65536 slots"},
      {"n[1-300]:65536\n", "", "!limit of 16777216 ranks"},
  };
  plan_expect(PLAN_SMALL_NODE, SHOW_HOSTS, cases, DART_COUNT_OF(cases));
}

static void checks_arguments(void **state) {
  (void)state;
  dart_plan_t *plan = NULL;
  const char *name = NULL;
  assert_fails(dart_plan_create(NULL, &plan), DART_ERR_INVAL, "words is NULL");
  assert_ok(plan_from(PLAN_SMALL_NODE, NULL, "--hosts a", &plan));
  assert_fails(dart_plan_host(plan, 2, &name), DART_ERR_INVAL, "no rank 2");
  assert_fails(dart_plan_host(plan, -1, &name), DART_ERR_INVAL, "no rank -1");
  dart_plan_destroy(plan);
  dart_plan_destroy(NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(predicts_recorded_launches),
      cmocka_unit_test(follows_classic_rules),
      cmocka_unit_test(follows_flags),
      cmocka_unit_test(takes_hosts_in_other_ways),
      cmocka_unit_test(forgives_what_launchers_refuse),
      cmocka_unit_test(refuses_bad_options),
      cmocka_unit_test(checks_arguments),
  };
  return cmocka_run_group_tests_name("policy", tests, NULL, NULL);
}
