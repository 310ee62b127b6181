/* The model of srun, and launch lines that are pasted after "--". */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "planning.h"

#define NODE "package:2 numa:1 core:3 pu:2"
#define SRUN "--launcher srun "

static void expect_launch(const json_t *launch) {
  char options[100];
  snprintf(options, sizeof options, SRUN "--strict --hosts n[1-%d]",
           (int)json_integer_value(json_object_get(launch, "nodes")));
  plan_expect_record(launch, "ranks", options);
  if (json_object_get(launch, "ranks_in_22_05")) {
    setenv("SLURM_WORKING_CLUSTER", "c:control:6817:9728:109", 1);
    plan_expect_record(launch, "ranks_in_22_05", options);
    unsetenv("SLURM_WORKING_CLUSTER");
  }
}

/* Steps of Slurm 25.11.7 as they really went, and of 22.05.8 where that differed. */
static void predicts_recorded_launches(void **state) {
  (void)state;
  assert_int_equal(plan_read_records("test/launch/data/srun.jsonl", expect_launch), 160);
}

static void reads_flags_as_typed(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a", SRUN "-lun2 -c4 --cpu_bind=v,core -K1 --mpi pmi2 -I", "0-3 6-9"},
      {"a", SRUN "--ntasks 2 -c 4 -mblock:block --cpu-bind cores", "0-3 4-7"},
      {"a", SRUN "-n3 --cpu-bind=mask_cpu:c*2,0x300,verbose", "2-3 2-3 8-9"},
      {"a", SRUN "-n3 --cpu-bind=map_ldom:1,0", "6-11 0-5 6-11"},
      {"a", SRUN "-n2 --cpu-bind=ldoms", "0-5 6-11"},
      {"a", SRUN "-n2 -c2 --hint=nomultithread", "0,2 6,8"},
      {"a", SRUN "-n2 -c2 --hint=nomultithread --cpu-bind=cores", "0-1 6-7"},
      {"a", SRUN "-n2 -c2 --cpu-bind=mask_cpu:0x3,0xc", "!leave out -c and --exact"},
      {"a", SRUN "-n2 -c2 --cpu-bind=rank_ldom", "!whole node"},
      {"a", SRUN "-n2 --exclusive --whole", "!keep one of them"},
      {"a", SRUN "-n2 -c4 --threads-per-core=1", "!where -c counts cores"},
      {"a", SRUN "-n13", "!--overcommit"},
      {"a", SRUN "-N2", "!a lower -N"},
      {"a", SRUN "-n1 --gpus=1", "!needs 1 GPUs on a"},
      {"a", SRUN "--cpu-bind=rank", "!--cpu-bind takes"},
      {"a", SRUN "--cpu-bind=mask_cpu:0xg", "!--cpu-bind takes"},
      {"a", SRUN "-m plane", "!-m takes"},
      {"a", SRUN "-B2:2", "!srun's -B may move ranks"},
      {"a", SRUN "--mem-per-cpu=1G", "!srun's --mem-per-cpu may move ranks"},
      {"a", SRUN "--map-by socket", "!flag for --launcher openmpi"},
      {"a", "--ntasks-per-node=2", "!flag for --launcher srun"},
      {"a", SRUN "-lz", "!unknown option -lz"},
      {"a", SRUN "-ln", "!-n needs a value"},
      {"a", SRUN "--threads 3", "0-5 6-11"}};
  plan_expect(NODE, SHOW_CPUS, cases, DART_COUNT_OF(cases));
}

static void chooses_nodes(void **state) {
  (void)state;
  static const plan_case_t cases[] = {{"n10\nn2\nn1", SRUN, "n1 n2 n10"},
                                      {"a\nb\nc", SRUN "-n2", "a b"},
                                      {"a\nb\nc", SRUN "-N2 -c6", "a a b b"},
                                      {"a\nb\nc", SRUN "-N2 -n4 -x b", "a a c c"},
                                      {"a\nb\nc", SRUN "-n4 -x b", "!asks for 3 nodes, and has 2"},
                                      {"a\nb\nc", SRUN "-n2 -N1 -r2", "c c"},
                                      {"a\nb\nc", SRUN "-n2 -N1 -w c", "c c"},
                                      {"a\nb\nc", SRUN "-n2 -w c", "a c"},
                                      {"a\nb\nc", SRUN "-n3 -c6 -m block,Pack", "a a b"},
                                      {"a\nb\nc", SRUN "-w c,a,c -m arbitrary", "c a c"},
                                      {"a:3\nb:1", SRUN, "a a a b"},
                                      {"a\nb", SRUN "-n1 -w a,b", "!names 2 nodes"},
                                      {"a\nb", SRUN "-w c", "!not among the job's hosts"},
                                      {"a\nb", SRUN "-n3 -w a,b -m arbitrary", "!write -n 2"},
                                      {NULL, SRUN "-N2 -n3", "node1 node1 node2"},
                                      {NULL, SRUN "-w x[1-2]", "x1 x2"}};
  plan_expect(NODE, SHOW_HOSTS, cases, DART_COUNT_OF(cases));
}

static void reads_pasted_lines(void **state) {
  (void)state;
  static const plan_case_t cases[] = {
      {"a", "-- srun -n2 -c4 --cpu-bind=cores ./app -n 3", "0-3 6-9"},
      {"a", "-- OMP_NUM_THREADS=2 /opt/slurm/srun -n1 -c2 env A=1 ./app", "0-1"},
      {"a:2", "-- mpiexec.hydra -n 2 -bind-to socket ./app", "0-5 6-11"},
      {"a:2", "-- mpirun -ppn 1 -n 1 ./app", "0-11"},
      {"a:2", "--launcher openmpi -- mpiexec -n 2 --map-by socket:PE=2 ./app", "0-3 6-9"},
      {"a", "--threads 3 -- srun -n1 ./app", "0-5"},
      {"a slots=1", "-n 1 -- srun -n2 ./app", "0-1"},
      {"a", "-- srun -n1 ./a : -n1 ./b", "!heterogeneous"},
      {"a", "-- srun --threads=2 ./app", "!put it before --"},
      {"a", "-- SLURM_HINT=nomultithread srun ./app", "!before dart-plan"},
      {"a", "-- srun --frobnicate ./app", "!unknown option --frobnicate"}};
  plan_expect(NODE, SHOW_CPUS, cases, DART_COUNT_OF(cases));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(predicts_recorded_launches), cmocka_unit_test(reads_flags_as_typed),
      cmocka_unit_test(chooses_nodes), cmocka_unit_test(reads_pasted_lines)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
