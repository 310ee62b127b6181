/* The forms that a plan is written in, and the plans that each must refuse. */
#include <string.h>

#include "planning.h"

#define NODE "package:2 numa:1 core:3 pu:2"
#define OMP(flag, n) flag "OMP_NUM_THREADS=" #n flag "OMP_PLACES=cores" flag "OMP_PROC_BIND=close\n"

/* An `expected` that starts with '*' need only be part of the text. */
static void expect_form(const char *form, const plan_case_t *cases, size_t count) {
  for (const plan_case_t *it = cases; it < cases + count; it++) {
    dart_plan_t *plan = NULL;
    char *text = NULL;
    assert_ok(plan_from(NODE, it->hostfile, it->options, &plan));
    const dart_ret_t result = strcmp(form, "suggest") == 0 ? dart_plan_suggest(plan, "table", &text)
                                                           : dart_plan_emit(plan, form, &text);
    const char *actual = result == DART_OK ? text : dart_last_error();
    const bool is_part = *it->expected == '!' || *it->expected == '*';
    if ((result == DART_OK) == (*it->expected == '!') ||
        (is_part ? !strstr(actual, it->expected + 1) : strcmp(actual, it->expected) != 0))
      test_fail_at(__FILE__, __LINE__, "%s of '%s': expected '%s', got '%s'", form, it->options,
                   it->expected, actual);
    free(text);
    dart_plan_destroy(plan);
  }
}

#define EXPECT_FORM(form, ...)                                                                     \
  do {                                                                                             \
    static const plan_case_t cases[] = {__VA_ARGS__};                                              \
    expect_form(form, cases, DART_COUNT_OF(cases));                                                \
  } while (0)

static void writes_host_files(void **state) {
  (void)state;
  EXPECT_FORM("hosts", {"a:1\nb:1", "-n 3", "a\nb\na\n"});
  EXPECT_FORM("hostfile", {"a:2\nb:1 user=me\nc:1", "-n 3", "a slots=2\nme@b slots=1\n"},
              {"a slots=2 port=22\nb slots=1", "--bynode",
               "# Launch with -n 3 --map-by node\na slots=2 port=22\nb slots=1\n"},
              {"a:2\nb:1", "-n 4", "# Launch with -n 4 --map-by seq\na\na\nb\na\n"},
              {"a:1\nlogin:1", "", "# Launch with -n 2 --map-by seq\na\nlogin\n"},
              {"a.x:1\na.y:1", "", "!'a.x' and 'a.y' for one host"}, {"a_b:1", "", "!underscore"});
  EXPECT_FORM("machinefile", {"me@a slots=2\nb slots=1", "", "a:2 user=me\nb:1\n"},
              {"a slots=2\nb slots=1", "--bynode", "# Launch with -n 3\na:1\nb:1\n"},
              {"a:1\nb:1\na:2", "", "a:1\nb:1\na:2\n"},
              {"a slots=1\nb slots=3", "--bynode", "a:1\nb:3\n"},
              {"a slots=2\nb slots=3", "--bynode", "!Hydra cannot express"},
              {"a port=22", "", "!no port="});
  EXPECT_FORM("poem", {"a", "", "!choose from table, hosts"});
}

static void writes_bindings(void **state) {
  (void)state;
  EXPECT_FORM(
      "rankfile", {"a", "--threads 2", "rank 0=a slot=0-1\nrank 1=a slot=3-4\n"},
      {"a:1", "", "rank 0=a slot=0-5\n"},
      {"a:1", "-bind-to user:1+4-5",
       "# Launch with -n 1 --use-hwthread-cpus\nrank 0=a slot=1,4-5\n"},
      {"a23456789b23456789c23456789d23456789e23456789f23456789g23", "-n 1", "!longer than 63"});
  EXPECT_FORM(
      "hydra",
      {"a\nb", "--threads 2 -n 5", "a:3 binding=user:0-3,4-7,8-11\nb:2 binding=user:0-3,6-9\n"},
      {"a\nb", "--threads 3 --bynode",
       "# Launch with -n 4\na:1 binding=user:0-5,6-11\nb:1 binding=user:0-5,6-11\n"},
      {"a:2", "", "a:2\n"}, {"a:9000", "-bind-to core", "!on one line"},
      {"a:1\nlogin\na:1", "-bind-to core -skip-launch-node", "!would merge"});
  EXPECT_FORM(
      "slurm",
      {"n1\nn2", "--threads 3 -x FOO=1~2",
       "#!/bin/sh\n#SBATCH --nodes=2 --exclusive\nsrun --ntasks-per-node=2 --cpus-per-task=6 "
       "--cpu-bind=cores env 'FOO=1 2' OMP_NUM_THREADS=3 OMP_PLACES=cores OMP_PROC_BIND=close "
       "\"$@\"\n"},
      {"n1\nn2", "--threads 3 -n 3 --bynode", "*srun --ntasks=3 --distribution=cyclic --cpus"},
      {"n2\nn1", "--threads 3 -n 3",
       "*\nn2*2\nn1\nEND OF HOSTS\nsrun --ntasks=3 --distribution=arbitrary"},
      {"a", "--threads 1 -n 2", "*--distribution=block:block --cpus-per-task=2 --cpu-bind=cores"},
      {"a", "--threads 3 --bind-to hwthread", "*=3 --threads-per-core=1 --cpu-bind=threads"},
      {"a:2", "-bind-to user:5,0-1", "*srun --ntasks-per-node=2 --cpu-bind=mask_cpu:0x20,0x3 "},
      {"a:1", "-n 13", "*--overcommit --cpu-bind=none"},
      {"a\nb", "--threads 2 -n 5", "!one list of masks"});
}

static void writes_commands(void **state) {
  (void)state;
  EXPECT_FORM("command", {"a slots=2", "-np=2 --map-by=socket", "*/hosts' -n 2 --map-by socket\n"},
              {"a:2", "--ppn=1", "*/hosts' -n 1 -ppn 1\n"},
              {"a:2", "--launcher mpich1 --nolocal", "*/hosts' -np 2 -nolocal\n"},
              {"a maxslots=3", "--map-by socket",
               "mpirun --host a:3 -n 3 --map-by socket --bind-to socket\n"},
              {"a\nb", "--threads 3",
               "mpirun --host a:2,b:2 -n 4 --map-by slot:PE=3 --bind-to core" OMP(" -x ", 3)},
              {"a\nb", "--threads 2 --bynode",
               "*--map-by ppr:1:socket:PE=2 --rank-by node --bind-to core -x"},
              {"a", "--threads 2 -n 3",
               "mpirun --host a:3 -n 3 --map-by slot:PE=2 --bind-to core" OMP(" -x ", 2)},
              {"a", "--threads 2 -n 3 --topology a=pack:2~numa:1~l3:2~core:3~pu:1",
               "printf '%s\\n' 'rank 0=a slot=0-1' 'rank 1=a slot=2,5' 'rank 2=a slot=3-4' "
               ">dart-plan.rankfile && mpirun --host a:3 -n 3 --rankfile dart-plan.rankfile" OMP(
                   " -x ", 2)},
              {"a", "--threads 3 --bind-to none", "*--bind-to none -x OMP_NUM_THREADS=3\n"},
              {"me@a", "--threads 6", "*'me@a slots=1' >dart-plan.hostfile && mpirun --hostfile"},
              {"a:2\nb:1", "--threads 3",
               "mpiexec.hydra -hosts a:2,b:1 -n 3 -bind-to user:0-5,6-11" OMP(" -genv ", 3)},
              {"a:3\nb:2", "--threads 2",
               "*>dart-plan.machinefile && mpiexec.hydra -f dart-plan.machinefile"},
              {"a", "--launcher openmpi1 --threads 2", "!--emit rankfile"});
}

#define V5 "--launcher openmpi5 "

static void writes_for_new_versions(void **state) {
  (void)state;
  EXPECT_FORM("command",
              {"a slots=2", V5 "--map-by package --display map",
               "*/hosts' -n 2 --map-by package --display map\n"},
              {"a\nlogin", V5 "--threads 3",
               "mpirun --host a:2,login:2 -n 4 --map-by slot:PE=3 --bind-to core" OMP(" -x ", 3)},
              {NULL, V5 "--host a:3 --map-by package --rank-by slot",
               "mpirun --host a:3 -n 3 --map-by package --rank-by slot --bind-to package\n"},
              {"a", V5 "--threads 4 -n 1",
               "*>dart_plan.rankfile && mpirun --host a:1 -n 1 --map-by "
               "rankfile:file=dart_plan.rankfile -x"},
              {NULL, "--hosts a,b,c -n 4 --launcher hydra -rankmap 0,2,2,0",
               "mpiexec.hydra -hosts a:1,c:2 -n 4 -rankmap 0,1,1,0\n"});
  EXPECT_FORM("rankfile", {"a slots=2", V5 "-bind-to user:0,0-1",
                           "# Launch with -n 2 --host a:2 --bind-to :overload-allowed "
                           "--use-hwthread-cpus\nrank 0=a slot=0\nrank 1=a slot=0-1\n"});
  EXPECT_FORM("hostfile",
              {"a slots=1\nb slots=3", V5 "--rank-by node --map-by slot",
               "# Launch with -n 4 --map-by slot\na slots=1\nb slots=3\n"},
              {"a slots=2\nb slots=2", V5 "--bynode", "*-n 4 --map-by slot --rank-by node\n"},
              {"a\nb\nb\na", V5 "--map-by seq", "*-n 4 --map-by seq --bind-to none\na\nb\nb\na\n"});
  EXPECT_FORM("machinefile",
              {"a:2\nb:2", "-rankmap 0,1,1,0", "# Launch with -n 4 -rankmap 0,1,1,0\na:1\nb:2\n"});
}

static void repeats_flags_that_move_no_rank(void **state) {
  (void)state;
  EXPECT_FORM(
      "command",
      {"a slots=2", "--report-bindings --bynode --mca btl self,vader -x PATH -x A=b;c --strict",
       "*/hosts' -n 2 --bynode --report-bindings --mca btl self,vader -x PATH -x 'A=b;c'\n"},
      {"a", "--threads 3 -x OMP_PLACES=threads -genv A 1",
       "*--bind-to core -x OMP_PLACES=threads -x A=1 -x OMP_NUM_THREADS=3\n"},
      {"a:2", "-genv OMP_NUM_THREADS 2 -env A=b=c -x PATH --l --strict",
       "*/hosts' -n 2 -genv A b=c -l -genv OMP_NUM_THREADS=2\n"},
      {"a slots=1", "--tag-output -wdir /x --timeout 9 -x OMP_NUM_THREADS=1,2",
       "*/hosts' -n 1 --tag-output -wdir /x --timeout 9 -x OMP_NUM_THREADS=1,2\n"},
      {"a:1", "-prepend-rank -iface ib0 -genvlist A,B",
       "*/hosts' -n 1 -prepend-rank -iface ib0 -genvlist A,B\n"},
      {"a:1", "--launcher mpich1 -x A=1 -x OMP_NUM_THREADS=2",
       "*-np 2 -genv A 1 -genv OMP_NUM_THREADS=2\n"},
      {"a:2", "--report-bindings", "mpiexec.hydra -hosts a:2 -n 2\n"});
}

static void lets_no_name_inject(void **state) {
  (void)state;
  static const char *const forms[] = {"command", "slurm", "rankfile", "hydra", "hostfile"};
  static const plan_case_t cases[] = {{"a;reboot", "", "!not safe"},
                                      {"$(reboot)", "", "!not safe"},
                                      {"-oProxyCommand", "", "!not safe"}};
  for (size_t i = 0; i < DART_COUNT_OF(forms); i++)
    expect_form(forms[i], cases, DART_COUNT_OF(cases));
  EXPECT_FORM("json", {"<b>\"", "-n 1", "*\"host\": \"<b>\\\"\""});
}

static void reports_hosts(void **state) {
  (void)state;
  EXPECT_FORM(
      "table", {"a:1\nb:2", "-n 4", "*\na     1      2      oversubscribed  0,3\n"},
      {"a:1\nb:2", "-n 2", "*\nb     2      1      undersubscribed  1\n"},
      {"a:1", "-ppn 2", "*\na     1      2      oversubscribed"},
      {"a:1", "", "*Launcher: hydra (chosen for the dialect: host:N)\n"},
      {"a:1\nb:1\na:1", "", "*counts as another node"},
      {"a", "--threads 3", "*\n1     a     1       1     3-5    6-11\n"},
      {"n[01-50]", "--threads 2 -n 99", "*\nn[01-49]  3      2      undersubscribed  0-97\n"},
      {"n[01-50]", "--threads 1 -n 296", "*\n5     n01   1       1     5      10-11\n294 "});
}

static void suggests_splits(void **state) {
  (void)state;
  EXPECT_FORM("suggest",
              {"a", "--topology package:2~numa:1~core:28~pu:2",
               "*\n4x14   0           one NUMA domain, socket\n2x28   0           one NUMA domain, "
               "socket\n1x56   0           one node\n\nRecommended: 2x28"},
              {"a", "--topology package:2~numa:1~core:28~pu:2", "*\n56x1 "},
              {"a", "--topology package:2~numa:2~core:7~pu:1", "*Recommended: 4x7"},
              {"a", "--topology package:2~numa:1~l3:4~core:8~pu:1", "*Recommended: 8x8"},
              {"a", "--topology package:1~numa:1~l3:4~core:2~pu:1", "*Recommended: 1x8"});

  /* With NUMA domains of 12 and 10 cores, 2x10 is listed, but --check would find its idle cores. */
  dart_plan_t *plan = NULL;
  char *text = NULL;
  assert_ok(
      plan_from(plan_restricted_node("package:2 numa:1 core:12 pu:1", "0x3fffff"), "a", "", &plan));
  assert_ok(dart_plan_suggest(plan, "table", &text));
  require(strstr(text, "\n2x10 ") && strstr(text, "Recommended: 11x2"));
  free(text);
  dart_plan_destroy(plan);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(writes_host_files),       cmocka_unit_test(writes_bindings),
      cmocka_unit_test(writes_commands),         cmocka_unit_test(lets_no_name_inject),
      cmocka_unit_test(reports_hosts),           cmocka_unit_test(suggests_splits),
      cmocka_unit_test(writes_for_new_versions), cmocka_unit_test(repeats_flags_that_move_no_rank),
  };
  return cmocka_run_group_tests_name("emit", tests, NULL, NULL);
}
