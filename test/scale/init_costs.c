/*
 * init_costs dart|baseline [XML-TOPOLOGY]
 * What starting up costs a real job. In the baseline every rank loads hwloc and allgathers 316
 * bytes. Rank 0 prints each figure as a name, a tab and a number.
 */
#include <dash/dart/if/dart.h>
#include <dash/dart/if/dart_mpi.h>

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "job/io/wire.h"
#include "job/job.h"
#include "scale/init_meter.h"

enum {
  BASELINE_BYTES = 316
};

static int rank, num_ranks;

static void must(bool succeeded) {
  if (succeeded)
    return;
  fprintf(stderr, "init_costs: rank %d failed: %s\n", rank, dart_last_error());
  MPI_Abort(MPI_COMM_WORLD, 2);
}

static void report(const char *name, MPI_Op over_ranks, double own) {
  double all = 0;
  MPI_Reduce(&own, &all, 1, MPI_DOUBLE, over_ranks, 0, MPI_COMM_WORLD);
  if (rank == 0)
    printf("%s\t%.10g\n", name, all);
}

static void start_as_baseline(void) {
  hwloc_topology_t topology = NULL;
  const char own[BASELINE_BYTES] = "";
  char *all = dart_array_new(num_ranks, BASELINE_BYTES);
  must(all && hwloc_topology_init(&topology) == 0 && hwloc_topology_load(topology) == 0);
  hwloc_topology_destroy(topology);
  MPI_Allgather(own, BASELINE_BYTES, MPI_BYTE, all, BASELINE_BYTES, MPI_BYTE, MPI_COMM_WORLD);
  free(all);
}

static void report_job(void) {
  dart_job_t *job = NULL;
  must(dart_job_current(&job) == DART_OK);
  report("nodes", MPI_MAX, job->num_nodes);
  dart_buffer_t layout = {0};
  dart_layout_pack(job->host_classes[0].layout, true, &layout);
  report("layout_bytes", MPI_MAX, (double)layout.size);
  dart_buffer_release(&layout);
  dart_job_destroy(job);
}

static void report_new_team(void) {
  dart_team_t team = DART_TEAM_NULL;
  dart_domain_locality_t *root = NULL;
  dart_unit_locality_t *record = NULL;
  meter_start();
  must(dart_team_split_balanced(DART_TEAM_ALL, DART_MIN(2, num_ranks), &team, NULL) == DART_OK);
  must(dart_domain_team_locality(team, ".", &root) == DART_OK);
  must(dart_unit_locality(team, DART_TEAM_UNIT_ID(0), &record) == DART_OK);
  const meter_t used = meter_stop();
  report("team_loads", MPI_SUM, used.hwloc_loads + used.papi_loads);
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &num_ranks);
  const bool is_baseline = argc > 1 && strcmp(argv[1], "baseline") == 0;
  /* Not before, since MPI loads hwloc too. */
  if (argc > 2)
    setenv("HWLOC_XMLFILE", argv[2], 1);
  MPI_Barrier(MPI_COMM_WORLD);

  meter_start();
  const double start = MPI_Wtime();
  if (is_baseline)
    start_as_baseline();
  else
    must(dart_init(NULL, NULL) == DART_OK);
  const double seconds = MPI_Wtime() - start;
  const meter_t used = meter_stop();
  MPI_Barrier(MPI_COMM_WORLD);

  report("hwloc_loads", MPI_SUM, used.hwloc_loads);
  report("papi_loads", MPI_SUM, used.papi_loads);
  report("received_bytes", MPI_MAX, (double)used.received_bytes);
  report("mpi_calls", MPI_MAX, used.mpi_calls);
  report("seconds", MPI_MAX, seconds);
  report("cpu_seconds", MPI_SUM, used.cpu_seconds);
  report("mpi_seconds", MPI_SUM, used.mpi_seconds);
  report("waiting_seconds", MPI_SUM, used.waiting_seconds);
  if (!is_baseline) {
    report_job();
    report_new_team();
    must(dart_exit() == DART_OK);
  }
  return MPI_Finalize();
}
