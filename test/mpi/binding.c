/* Binds real ranks and threads, which start on two CPUs, and asks the kernel where they are. */
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "mpi/scenario.h"
#include "support/faults.h"
#include "support/forbid.h"
#include "support/tree.h"

static cpu_set_t launched;

static cpu_set_t mask_of(pthread_t thread) {
  cpu_set_t mask;
  CHECK(pthread_getaffinity_np(thread, sizeof mask, &mask) == 0);
  return mask;
}

static bool has_mask(pthread_t thread, cpu_set_t expected) {
  const cpu_set_t mask = mask_of(thread);
  return CPU_EQUAL(&mask, &expected);
}

static cpu_set_t just(int cpu) {
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(cpu, &mask);
  return mask;
}

static void go_back_to_launch(void) {
  CHECK(sched_setaffinity(0, sizeof launched, &launched) == 0);
}

static void start(void) {
  go_back_to_launch();
  CHECK_OK(dart_init(NULL, NULL));
}

static dart_binding_state_t binding_state(void) {
  dart_binding_state_t state = DART_BINDING_NONE;
  CHECK_OK(dart_binding_state(&state));
  return state;
}

/* The one CPU that the library says a unit has. */
static int cpu_of(int unit) {
  dart_job_t *job = NULL;
  int cpu = -1;
  int count = 0;
  CHECK_OK(dart_job_current(&job));
  CHECK_OK(dart_job_unit_cpus(job, DART_GLOBAL_UNIT_ID(unit), 1, &cpu, &count));
  dart_job_destroy(job);
  CHECK(count == 1);
  return cpu;
}

static int own_cpu(void) {
  return cpu_of(rank_in(MPI_COMM_WORLD));
}

/* Each host's units take its two CPUs, half of them each. */
static void check_bound(void) {
  const int cpu = own_cpu();
  CHECK(binding_state() == DART_BINDING_DONE);
  CHECK(CPU_ISSET(cpu, &launched) && has_mask(pthread_self(), just(cpu)));
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm sharers = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
  MPI_Comm_split(host, sched_getcpu(), 0, &sharers);
  CHECK(2 * size_of(sharers) == size_of(host));
  MPI_Comm_free(&sharers);
  MPI_Comm_free(&host);
}

static void check_unbound(dart_binding_state_t state) {
  CHECK(binding_state() == state && has_mask(pthread_self(), launched));
}

/* A thread that only waits, as a library's would. */
typedef struct {
  pthread_t thread;
  pthread_barrier_t end;
} bystander_t;

static void *stand_by(void *end) {
  pthread_barrier_wait(end);
  return NULL;
}

static void bystander_start(bystander_t *bystander) {
  pthread_barrier_init(&bystander->end, NULL, 2);
  CHECK(pthread_create(&bystander->thread, NULL, stand_by, &bystander->end) == 0);
}

static void bystander_end(bystander_t *bystander) {
  pthread_barrier_wait(&bystander->end);
  pthread_join(bystander->thread, NULL);
  pthread_barrier_destroy(&bystander->end);
}

/* The pointers into a team that a program may keep across a binding. */
typedef struct {
  dart_team_t team;
  dart_domain_locality_t *root, *leaf;
  dart_unit_locality_t *record;
} view_t;

static view_t look_at(dart_team_t team) {
  view_t view = {.team = team};
  dart_team_unit_t me;
  CHECK_OK(dart_team_myid(team, &me));
  CHECK_OK(dart_domain_team_locality(team, ".", &view.root));
  CHECK_OK(dart_unit_locality(team, me, &view.record));
  CHECK_OK(dart_domain_find(view.root, view.record->domain_tag, &view.leaf));
  CHECK(view.leaf->unit_ids[0].id == rank_in(MPI_COMM_WORLD));
  return view;
}

static dart_team_t team_of_one(void) {
  dart_group_t group = DART_GROUP_NULL;
  dart_team_t team = DART_TEAM_NULL;
  CHECK_OK(dart_group_create(&group));
  CHECK_OK(dart_group_addmember(group, DART_GLOBAL_UNIT_ID(rank_in(MPI_COMM_WORLD))));
  CHECK_OK(dart_team_create(DART_TEAM_ALL, group, &team));
  dart_group_destroy(&group);
  return team;
}

static bool has_one_cpu(const dart_domain_locality_t *leaf) {
  return !strpbrk(test_cpus_of(leaf), ",-");
}

/* Collective. A record names the first CPU of its unit's mask. */
static bool records_differ(const dart_unit_locality_t *own) {
  int first = own->hwinfo.cpu_id;
  MPI_Bcast(&first, 1, MPI_INT, 0, MPI_COMM_WORLD);
  return !scenario_all(own->hwinfo.cpu_id == first);
}

static void units(void) {
  start();
  bystander_t bystander;
  bystander_start(&bystander);
  const view_t before[] = {look_at(DART_TEAM_ALL), look_at(team_of_one())};
  check_unbound(DART_BINDING_NONE);
  CHECK(!records_differ(before[0].record));
  CHECK_OK(dart_bind_thread(1, 2, DART_THREADS_CLOSE, NULL));

  CHECK_OK(dart_bind_units(DART_BIND_COMPACT));
  CHECK_OK(dart_restore_thread());
  check_bound();
  CHECK(has_mask(bystander.thread, just(own_cpu())));
  bystander_end(&bystander);
  for (const view_t *old = before; old < before + DART_COUNT_OF(before); old++) {
    const view_t now = look_at(old->team);
    CHECK(now.root != old->root && has_one_cpu(now.leaf) && !has_one_cpu(old->leaf));
    CHECK(now.record == old->record && records_differ(old->record));
  }
  CHECK(has_one_cpu(look_at(team_of_one()).leaf));

  CHECK_OK(dart_bind_units(DART_BIND_SPREAD));
  check_bound();
  CHECK(!has_one_cpu(before[0].leaf));
}

/* Four units. A second policy starts from the masks of the launch, not from the first policy's. */
static void policies(void) {
  start();
  CHECK_OK(dart_bind_units(DART_BIND_COMPACT));
  check_bound();
  CHECK(cpu_of(0) == cpu_of(1));
  CHECK_OK(dart_bind_units(DART_BIND_SPREAD));
  check_bound();
  CHECK(cpu_of(0) == cpu_of(2));
}

static void bound_at_start(void) {
  start();
  check_bound();
}

static void unbound_at_start(void) {
  start();
  check_unbound(DART_BINDING_NONE);
}

static void bad_setting(void) {
  CHECK_FAILS(dart_init(NULL, NULL), DART_ERR_INVAL, "DART_BIND is 'tight'");
  CHECK(!dart_initialized() && has_mask(pthread_self(), launched));
}

static void bad_arguments(void) {
  CHECK_FAILS(dart_bind_units(DART_BIND_COMPACT), DART_ERR_NOTINIT, "dart_init");
  CHECK_FAILS(dart_bind_thread(0, 1, DART_THREADS_CLOSE, NULL), DART_ERR_NOTINIT, "dart_init");
  start();
  const bool is_first = rank_in(MPI_COMM_WORLD) == 0;
  CHECK_FAILS(dart_bind_units(is_first ? DART_BIND_COMPACT : DART_BIND_SPREAD), DART_ERR_INVAL,
              "same binding policy");
  CHECK_FAILS(dart_bind_units((dart_bind_policy_t)7), DART_ERR_INVAL, "7 is neither");
  CHECK_FAILS(dart_bind_thread(2, 2, DART_THREADS_CLOSE, NULL), DART_ERR_INVAL, "no thread 2");
  CHECK_FAILS(dart_bind_thread(-1, 2, DART_THREADS_CLOSE, NULL), DART_ERR_INVAL, "no thread -1");
  check_unbound(DART_BINDING_NONE);
}

/* It must come last, since the kernel never lifts its filter. */
static void refused(void) {
  start();
  bystander_t bystander;
  bystander_start(&bystander);
  const view_t before = look_at(DART_TEAM_ALL);
  const bool is_refused = rank_in(MPI_COMM_WORLD) == 1;
  if (scenario_all(!is_refused || test_forbid_system_call(SYS_sched_setaffinity, EPERM))) {
    CHECK_FAILS(dart_bind_units(DART_BIND_COMPACT), DART_ERR_OTHER, "unit 1: the system refuses");
    if (is_refused)
      CHECK_FAILS(dart_bind_thread(0, 1, DART_THREADS_CLOSE, NULL), DART_ERR_OTHER, "refuses");
    check_unbound(DART_BINDING_NONE);
    CHECK(has_mask(bystander.thread, launched) && look_at(DART_TEAM_ALL).root == before.root);
    CHECK_OK(dart_exit());
    setenv("DART_BIND", "spread", 1);
    CHECK_FAILS(dart_init(NULL, NULL), DART_ERR_OTHER, "DART_BIND: unit 1: the system refuses");
    CHECK(has_mask(pthread_self(), launched));
  } else {
    printf("no filters\n");
  }
  bystander_end(&bystander);
}

/* With DART_BIND, on a job that is only described and has a CPU for each unit. */
static void described(void) {
  start();
  CHECK(cpu_of(0) != cpu_of(1));
  CHECK_FAILS(dart_bind_units(DART_BIND_COMPACT), DART_ERR_INVAL, "nothing on the real machine");
  CHECK_FAILS(dart_bind_thread(0, 1, DART_THREADS_CLOSE, NULL), DART_ERR_INVAL,
              "nothing on the real machine");
  check_unbound(DART_BINDING_PREVIEW);
}

typedef struct {
  int index, cpu;
} pin_t;

static void *pin_and_restore(void *argument) {
  pin_t *pin = argument;
  const cpu_set_t before = mask_of(pthread_self());
  CHECK_OK(dart_restore_thread());
  CHECK_OK(dart_bind_thread(0, 1, DART_THREADS_SPREAD, NULL));
  CHECK_OK(dart_bind_thread(pin->index, 3, DART_THREADS_CLOSE, &pin->cpu));
  CHECK(has_mask(pthread_self(), just(pin->cpu)) && sched_getcpu() == pin->cpu);
  CHECK_OK(dart_restore_thread());
  CHECK(has_mask(pthread_self(), before));
  return NULL;
}

static void check_pins(const pin_t *pins) {
  CHECK(pins[0].cpu != pins[1].cpu && pins[2].cpu == pins[0].cpu);
}

static void pthreads(void) {
  start();
  pthread_t threads[3];
  pin_t pins[] = {{.index = 0}, {.index = 1}, {.index = 2}};
  for (int i = 0; i < 3; i++)
    CHECK(pthread_create(&threads[i], NULL, pin_and_restore, &pins[i]) == 0);
  for (int i = 0; i < 3; i++)
    pthread_join(threads[i], NULL);
  check_pins(pins);
  check_unbound(DART_BINDING_NONE);

  /* Two unbound units pin their first threads to different CPUs. A pin can always be undone. */
  int cpus[2];
  CHECK_OK(dart_bind_thread(0, 1, DART_THREADS_CLOSE, NULL));
  MPI_Allgather((int[]){sched_getcpu()}, 1, MPI_INT, cpus, 1, MPI_INT, MPI_COMM_WORLD);
  CHECK(cpus[0] != cpus[1]);
  CHECK_OK(dart_exit());
  CHECK_OK(dart_restore_thread());
  CHECK(has_mask(pthread_self(), launched));
}

/* With OMP_PROC_BIND, the main thread is pinned before the program starts. */
static void openmp(void) {
  CHECK_OK(dart_init(NULL, NULL));
  pin_t pins[] = {{.index = 0}, {.index = 1}, {.index = 2}};
  pthread_t threads[3];
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (int i = 0; i < 3; i++) {
    threads[i] = pthread_self();
    pin_and_restore(&pins[i]);
  }
  CHECK(!pthread_equal(threads[0], threads[1]));
  check_pins(pins);

  CHECK_OK(dart_bind_units(DART_BIND_COMPACT));
  const cpu_set_t mask = just(own_cpu());
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (int i = 0; i < 3; i++)
    CHECK(has_mask(pthread_self(), mask));
}

static view_t view_before_fault;

static dart_ret_t bind_compactly(void) {
  return dart_bind_units(DART_BIND_COMPACT);
}

static void check_and_restart(bool has_succeeded) {
  if (has_succeeded) {
    check_bound();
    CHECK_OK(dart_exit());
    start();
    view_before_fault = look_at(DART_TEAM_ALL);
    look_at(team_of_one());
  }
  check_unbound(DART_BINDING_NONE);
  CHECK(look_at(DART_TEAM_ALL).root == view_before_fault.root);
  CHECK(!records_differ(view_before_fault.record));
}

static dart_ret_t start_bound(void) {
  return dart_init(NULL, NULL);
}

static void check_and_end(bool has_succeeded) {
  if (has_succeeded) {
    check_bound();
    CHECK_OK(dart_exit());
    go_back_to_launch();
  }
  CHECK(!dart_initialized() && has_mask(pthread_self(), launched));
}

static void faults(void) {
  start();
  view_before_fault = look_at(DART_TEAM_ALL);
  look_at(team_of_one());
  scenario_fail_each_allocation(bind_compactly, 0, check_and_restart);
  CHECK_OK(dart_exit());

  /* dart_init binds last. */
  const int64_t before = faults_count_allocations();
  start();
  const int64_t unbound = faults_count_allocations() - before;
  CHECK_OK(dart_exit());
  setenv("DART_BIND", "compact", 1);
  scenario_fail_each_allocation(start_bound, unbound, check_and_end);
  unsetenv("DART_BIND");
}

int main(int argc, char **argv) {
  static const scenario_t scenarios[] = {
      {"units", units},
      {"policies", policies},
      {"bound-at-start", bound_at_start},
      {"unbound-at-start", unbound_at_start},
      {"bad-setting", bad_setting},
      {"bad-arguments", bad_arguments},
      {"refused", refused},
      {"described", described},
      {"pthreads", pthreads},
      {"openmp", openmp},
      {"faults", faults},
  };
  launched = mask_of(pthread_self());
  return scenario_main(argc, argv, scenarios, DART_COUNT_OF(scenarios));
}
