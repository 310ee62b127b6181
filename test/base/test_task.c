/* The launchers' variables, as each really sets them. */
#include "base/task.h"
#include "support/test.h"

#define STEP                                                                                       \
  "SLURM_JOB_ID=7", "SLURM_STEP_ID=2", "SLURM_STEP_NUM_TASKS=11", "SLURM_PROCID=9",                \
      "SLURM_LOCALID=1", "SLURM_NODEID=2", "SLURM_STEP_TASKS_PER_NODE=4(x2),3",                    \
      "SLURM_STEP_NODELIST=n[1-3]", "PMI_RANK=9", "PMI_SIZE=11"

static void expect_task(char *const *variables, const char *expected) {
  const dart_task_t task = dart_task_read(variables);
  dart_buffer_t text = {0};
  dart_buffer_printf(&text, "%s %d/%d %d/%d %s:", task.launcher ? task.launcher->name : "none",
                     task.rank, task.size, task.local_rank, task.local_size,
                     task.hosts ? task.hosts : "");
  dart_task_name_launch(&task, variables, &text);
  test_expect_text(&text, expected);
}
#define EXPECT_TASK(expected, ...) expect_task((char *const[]){__VA_ARGS__, NULL}, expected)

static void each_launcher_is_read(void **state) {
  (void)state;
  EXPECT_TASK("srun 9/11 1/3 n[1-3]:srun 7 2", STEP);
  EXPECT_TASK("hydra 5/-1 1/2 :", "PMI_ID=5", "MPI_LOCALRANKID=1", "MPI_LOCALNRANKS=2");
  EXPECT_TASK("pals 13/-1 1/12 :pals a-b", "PALS_RANKID=13", "PALS_LOCAL_RANKID=1",
              "PALS_LOCAL_SIZE=12", "PALS_APID=a-b");
  EXPECT_TASK("flux 2/4 2/4 :flux f3", "FLUX_TASK_RANK=2", "FLUX_TASK_LOCAL_ID=2",
              "FLUX_JOB_SIZE=4", "FLUX_JOB_NNODES=1", "FLUX_JOB_ID=f3", "PALS_RANKID=2");
  EXPECT_TASK("flux 2/4 0/-1 :", "FLUX_TASK_RANK=2", "FLUX_TASK_LOCAL_ID=0", "FLUX_JOB_SIZE=4",
              "FLUX_JOB_NNODES=2");
}

static void the_inner_launcher_counts(void **state) {
  (void)state;
  EXPECT_TASK("torchrun 12/16 4/8 :", STEP, "RANK=12", "WORLD_SIZE=16", "LOCAL_RANK=4",
              "LOCAL_WORLD_SIZE=8");
  EXPECT_TASK("openmpi 3/4 1/2 :openmpi 28", STEP, "OMPI_COMM_WORLD_RANK=3",
              "OMPI_COMM_WORLD_SIZE=4", "OMPI_COMM_WORLD_LOCAL_RANK=1",
              "OMPI_COMM_WORLD_LOCAL_SIZE=2", "PMIX_NAMESPACE=28");
}

static void a_job_script_is_one_rank(void **state) {
  (void)state;
  EXPECT_TASK("none 0/1 0/1 :", "SLURM_JOB_ID=7", "SLURM_PROCID=0", "SLURM_LOCALID=0",
              "SLURM_NTASKS=8", "SLURM_TASKS_PER_NODE=8", "RANK=3", "LOCAL_RANK=3");
}

static void nonsense_is_unknown(void **state) {
  (void)state;
  EXPECT_TASK("none 0/1 0/1 :", "MPI_LOCALRANKID=-1", "MPI_LOCALNRANKS=2");
  EXPECT_TASK("hydra -1/-1 2/-1 :", "MPI_LOCALRANKID=2", "MPI_LOCALNRANKS=2", "PMI_RANK=1x",
              "PMI_SIZE=99999999999999999999");
  EXPECT_TASK("srun 9/11 1/-1 n[1-3]:srun 7 2", "SLURM_NODEID=3", STEP);
  EXPECT_TASK("srun 9/11 1/-1 n[1-3]:srun 7 2", "SLURM_STEP_TASKS_PER_NODE=4(x", STEP);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_launcher_is_read), cmocka_unit_test(the_inner_launcher_counts),
      cmocka_unit_test(a_job_script_is_one_rank), cmocka_unit_test(nonsense_is_unknown)};
  return cmocka_run_group_tests_name("task", tests, NULL, NULL);
}
