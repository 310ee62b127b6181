/* Each host class is judged once, so the rest is a few passes over the hosts and the units. */
#include "check/diagnosis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/ranges.h"
#include "base/text.h"
#include "check/confine.h"
#include "check/fix.h"
#include "check/measured.h"
#include "check/run_fix.h"

typedef struct {
  const dart_job_t *job;
  dart_node_loads_t loads;
  dart_verdict_t *verdicts; /* by host class */
  dart_faults_t *measured;  /* by host; NULL unless the job was watched */
  dart_diagnosis_t *diagnosis;
  dart_buffer_t text;
} examiner_t;

/* Where one fault shows. */
typedef struct {
  dart_fault_t fault;
  int32_t num_hosts, num_units; /* the units are all those of the hosts */
  int32_t model;                /* the host with the fewest CPUs for each unit */
  int64_t idle_cores, idle_gpus;
} extent_t;

static const dart_verdict_t *verdict_of(const examiner_t *examiner, int32_t host) {
  return &examiner->verdicts[examiner->job->hosts[host].host_class];
}

/* The faults that all of a host's units have, because of the other hosts. */
static dart_faults_t faults_among_hosts(const examiner_t *examiner, int32_t host) {
  const int32_t number = examiner->job->hosts[host].machine;
  const dart_machine_load_t *machine = &examiner->loads.machines[number];
  const dart_peers_t *peers = dart_node_loads_peers(&examiner->loads, number);
  const bool is_above_mean = machine->load * peers->num_machines > peers->total_load;
  return (machine->num_hosts > 1 ? DART_FAULT_BIT(DART_FAULT_SPLIT_HOST) : 0) |
         (is_above_mean ? DART_FAULT_BIT(DART_FAULT_UNEVEN_NODES) : 0);
}

/* Adds those to `own`. A part of a split host cannot tell which cores and GPUs the other parts use.
 */
static dart_faults_t with_other_hosts(const examiner_t *examiner, int32_t host, dart_faults_t own) {
  const dart_faults_t faults = own | faults_among_hosts(examiner, host);
  const bool is_split = faults & DART_FAULT_BIT(DART_FAULT_SPLIT_HOST);
  const dart_faults_t of_idleness = DART_FAULT_BIT(DART_FAULT_IDLE_CORES) |
                                    DART_FAULT_BIT(DART_FAULT_SHARED_GPU) |
                                    DART_FAULT_BIT(DART_FAULT_IDLE_GPUS);
  return is_split ? faults & ~of_idleness : faults;
}

static dart_faults_t faults_of_host(const examiner_t *examiner, int32_t host) {
  if (dart_is_idle_card(examiner->job, host))
    return 0;
  const dart_faults_t measured = examiner->measured ? examiner->measured[host] : 0;
  return with_other_hosts(examiner, host, verdict_of(examiner, host)->found) | measured;
}

static double crowding_of(const dart_job_t *job, int32_t host) {
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  return (double)host_class->bindings.count / host_class->layout->num_cpus;
}

static void measure_faults(const examiner_t *examiner, extent_t extents[DART_NUM_FAULTS]) {
  const dart_job_t *job = examiner->job;
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_faults_t faults = faults_of_host(examiner, host);
    for (int fault = 0; faults >> fault != 0; fault++) {
      extent_t *extent = &extents[fault];
      if (!(faults & DART_FAULT_BIT(fault)))
        continue;
      if (extent->num_hosts++ == 0 || crowding_of(job, host) > crowding_of(job, extent->model))
        extent->model = host;
      extent->fault = (dart_fault_t)fault;
      extent->num_units += dart_job_host_class(job, host)->bindings.count;
      extent->idle_cores += verdict_of(examiner, host)->idle_cores;
      extent->idle_gpus += verdict_of(examiner, host)->idle_gpus;
    }
  }
}

/* Moves the text into the diagnosis. */
static dart_ret_t keep_text(examiner_t *examiner, const char **kept) {
  DART_TRY(dart_buffer_status(&examiner->text));
  *kept = dart_arena_copy_text(&examiner->diagnosis->arena, dart_buffer_text(&examiner->text));
  dart_buffer_truncate(&examiner->text, 0);
  return *kept ? DART_OK : DART_ERR_NOMEM;
}

static dart_ret_t list_units(examiner_t *examiner, const extent_t *extent,
                             dart_finding_t *finding) {
  const dart_job_t *job = examiner->job;
  const dart_faults_t bit = DART_FAULT_BIT(extent->fault);
  int32_t *ids = NULL;
  DART_TRY(DART_ARENA_ALLOC(&examiner->diagnosis->arena, ids, extent->num_units));
  int32_t count = 0;
  for (int32_t unit = 0; unit < job->num_units; unit++) {
    const dart_place_t place = dart_job_locate(job, unit);
    const dart_faults_t own = verdict_of(examiner, place.host)->of_binding[place.binding];
    if ((with_other_hosts(examiner, place.host, own) | dart_measured_faults(job, unit)) & bit)
      ids[count++] = unit;
  }
  _Static_assert(sizeof(dart_global_unit_t) == sizeof *ids, "a unit is just its id");
  finding->unit_ids = (const dart_global_unit_t *)ids;
  finding->num_units = (size_t)count;
  dart_ranges_format(ids, count, 0, &examiner->text);
  return keep_text(examiner, &finding->units);
}

static dart_ret_t list_hosts(examiner_t *examiner, const extent_t *extent,
                             dart_finding_t *finding) {
  const dart_job_t *job = examiner->job;
  const char **names = DART_NEW(const char *, extent->num_hosts);
  bool *is_listed = DART_NEW(bool, job->num_hosts);
  const bool has_memory = names && is_listed;
  int32_t count = 0;
  for (int32_t host = 0; host < job->num_hosts && has_memory; host++)
    if (faults_of_host(examiner, host) & DART_FAULT_BIT(extent->fault) &&
        !is_listed[job->hosts[host].machine]) {
      is_listed[job->hosts[host].machine] = true;
      names[count++] = dart_job_host_name(job, host);
    }
  dart_hostlist_fold(names, count, &examiner->text);
  free(is_listed);
  free(names);
  return has_memory ? keep_text(examiner, &finding->hosts) : DART_ERR_NOMEM;
}

static void write_count(dart_buffer_t *text, double count, const char *noun, const char *rest) {
  dart_append_real(text, count, 2);
  dart_buffer_printf(text, " %s%s%s", noun, count == 1 ? "" : "s", rest);
}

static void write_overlap(const dart_job_t *job, dart_place_t place, dart_buffer_t *text) {
  const dart_host_bindings_t *bindings = &dart_job_host_class(job, place.host)->bindings;
  const dart_cpulist_t mask = bindings->at[place.binding].mask;
  dart_cpuset_t own = {0};
  dart_cpuset_t common = {0};
  dart_cpulist_add_to(mask, &own);
  int32_t other = 0;
  while (!dart_cpulist_meets(bindings->at[other].mask, &own) ||
         dart_cpulist_is_equal(bindings->at[other].mask, mask))
    other++;
  dart_cpulist_add_to(bindings->at[other].mask, &common);
  dart_cpuset_intersect(&common, &own);
  dart_buffer_printf(text, "and unit %d overlap in part, on CPU%s ",
                     dart_job_unit_at(job, place.host, other),
                     dart_plural(dart_cpuset_count(&common)));
  dart_cpuset_format(&common, text);
  dart_buffer_append_text(text, ", so their threads may collide there.");
}

/* Describes the harm with the first unit concerned as its example. */
static void write_unit_harm(examiner_t *examiner, dart_fault_t fault, int32_t unit) {
  dart_buffer_t *text = &examiner->text;
  const dart_place_t place = dart_job_locate(examiner->job, unit);
  const dart_host_class_t *host_class = dart_job_host_class(examiner->job, place.host);
  const dart_binding_t *binding = dart_job_binding(examiner->job, place);
  const int32_t threads =
      DART_MAX(1, dart_stated_threads(binding, examiner->loads.circumstances.threads));
  dart_cpuset_t homes = {0};
  dart_buffer_printf(text, "Unit %d ", unit);
  switch (fault) {
  case DART_FAULT_OVERSUBSCRIBED:
    dart_buffer_append_text(text, "gets ");
    dart_append_real(text, host_class->shares[place.binding].cpus, 3);
    dart_buffer_append_text(text, " of a CPU, so it takes turns with others and holds up the job.");
    break;
  case DART_FAULT_THREADS_EXCEED_CPUS:
    dart_buffer_printf(text, "runs %d threads on ", threads);
    write_count(text, host_class->shares[place.binding].cpus, "CPU",
                ", so they wait for each other.");
    break;
  case DART_FAULT_QUOTA_BELOW_THREADS:
    dart_buffer_append_text(text, "runs ");
    write_count(text, threads, "thread", " on a quota of ");
    write_count(text, binding->settings.quota, "CPU", ", so the kernel keeps stopping it.");
    break;
  case DART_FAULT_SHARED_GPU:
    dart_buffer_append_text(text, "takes turns with others on a GPU, while ");
    write_count(text, verdict_of(examiner, place.host)->idle_gpus, "GPU",
                " of the job on its node would be free.");
    break;
  case DART_FAULT_OVERLAPPING_MASKS:
    write_overlap(examiner->job, place, text);
    break;
  case DART_FAULT_MIXED_CORE_KINDS:
    dart_buffer_append_text(text,
                            "spans fast and slow cores, so its threads wait for the slowest.");
    break;
  case DART_FAULT_STRADDLES_NUMA:
    dart_buffer_append_text(text, "spans several NUMA domains, so much of its memory is remote.");
    break;
  default:
    dart_buffer_printf(
        text, "runs in another NUMA domain than its %s, so each transfer takes a detour.",
        dart_host_class_device_homes(host_class, true, &homes) == DART_DEVICE_GPU ? "GPU"
                                                                                  : "network card");
  }
}

static void write_harm(examiner_t *examiner, const extent_t *extent,
                       const dart_finding_t *finding) {
  dart_buffer_t *text = &examiner->text;
  const int32_t machine = examiner->job->hosts[extent->model].machine;
  const dart_peers_t *peers = dart_node_loads_peers(&examiner->loads, machine);
  switch (extent->fault) {
  case DART_FAULT_SPLIT_HOST:
    dart_buffer_printf(text,
                       "MPI takes one host for %d nodes, which share no memory and each claim all "
                       "of its CPUs.",
                       examiner->loads.machines[machine].num_hosts);
    break;
  case DART_FAULT_UNBOUND:
    dart_buffer_append_text(text, "Each may run anywhere on its node, so they displace each other "
                                  "and lose their caches.");
    break;
  case DART_FAULT_UNEVEN_NODES:
    dart_buffer_printf(text,
                       "Equal nodes carry from %" PRId64 " to %" PRId64
                       " %s, so the job waits for the fullest.",
                       peers->least_load, examiner->loads.machines[peers->fullest].load,
                       peers->most_threads > 1 ? "threads" : "units");
    break;
  case DART_FAULT_IDLE_CORES:
    dart_buffer_printf(text,
                       "The units' masks leave out %" PRId64 " of the job's cores, so %s no work.",
                       extent->idle_cores, extent->idle_cores == 1 ? "it does" : "they do");
    break;
  case DART_FAULT_IDLE_GPUS:
    dart_buffer_printf(text, "No unit uses %" PRId64 " of the job's GPUs, so %s no work.",
                       extent->idle_gpus, extent->idle_gpus == 1 ? "it does" : "they do");
    break;
  default:
    write_unit_harm(examiner, extent->fault, finding->unit_ids[0].id);
  }
}

/* Whether a unit is kept from some of the GPUs that the job has on its host. */
static bool hides_gpus(const dart_host_class_t *host_class) {
  for (int32_t unit = 0; unit < host_class->bindings.count; unit++)
    if (host_class->bindings.at[unit].gpu_access == DART_GPUS_LISTED &&
        host_class->bindings.at[unit].gpus.count < host_class->gpus.count)
      return true;
  return false;
}

/* What masks cannot mend: the variables that OpenMP and the GPUs' runtimes go by. */
static void advise_variables(const dart_goals_t *goals, dart_buffer_t *text) {
  const dart_host_class_t *sample = goals->goals[0].sample;
  if (dart_openmp_is_in_the_way(&sample->bindings))
    dart_buffer_append_text(text, " Let OpenMP use each unit's whole mask, with OMP_PLACES=cores "
                                  "and OMP_PROC_BIND=close.");
  if ((goals->fault == DART_FAULT_SHARED_GPU || goals->fault == DART_FAULT_IDLE_GPUS ||
       goals->fault == DART_FAULT_REMOTE_DEVICE) &&
      hides_gpus(sample))
    dart_buffer_append_text(text, " Drop --gpu-bind, or whatever else picks the units' GPUs, and "
                                  "let the script of dart-plan --emit gpu-wrapper pick them.");
}

/* `fix` is NULL for a finding that no other masks would mend. */
static dart_ret_t write_fix(examiner_t *examiner, dart_fault_t fault, const dart_fix_t *fix,
                            dart_finding_t *finding) {
  dart_diagnosis_t *diagnosis = examiner->diagnosis;
  if (fix) {
    dart_fix_write_advice(fix, diagnosis->launcher, &examiner->text);
    advise_variables(&fix->goals, &examiner->text);
  } else {
    dart_measured_write_advice(fault, &examiner->text);
  }
  DART_TRY(keep_text(examiner, &finding->advice));
  const int index = diagnosis->count - 1;
  DART_TRY(DART_ARENA_ALLOC(&diagnosis->arena, diagnosis->fixes[index], dart_num_launchers));
  for (int i = 0; i < dart_num_launchers; i++)
    if (dart_launchers[i]->fix_key) {
      if (fix)
        dart_fix_write_flags(fix, i, &examiner->text);
      else
        dart_measured_write_flags(examiner->job, fault, finding, dart_launchers[i]->fix_key,
                                  &examiner->text);
      if (fix && dart_openmp_is_in_the_way(&fix->goals.goals[0].sample->bindings))
        dart_buffer_printf(&examiner->text, "%s OMP_PLACES=cores OMP_PROC_BIND=close",
                           strstr(dart_buffer_text(&examiner->text), " env ") ? "" : " env");
      DART_TRY(keep_text(examiner, &diagnosis->fixes[index][i]));
    }
  DART_TRY(dart_diagnosis_fix(diagnosis, index, "openmpi", &finding->fix_openmpi));
  DART_TRY(dart_diagnosis_fix(diagnosis, index, "hydra", &finding->fix_hydra));
  return dart_diagnosis_fix(diagnosis, index, "slurm", &finding->fix_slurm);
}

static dart_ret_t add_fix(examiner_t *examiner, const extent_t *extent, dart_finding_t *finding) {
  const dart_fault_t cause = dart_fault_cause(extent->fault);
  if (cause == DART_NUM_FAULTS)
    return write_fix(examiner, extent->fault, NULL, finding);
  dart_fix_t fix;
  dart_ret_t result =
      dart_fix_find(&fix, &examiner->loads, cause, examiner->job->hosts[extent->model].machine,
                    faults_of_host(examiner, extent->model));
  if (result == DART_OK)
    result = write_fix(examiner, extent->fault, &fix, finding);
  dart_fix_release(&fix);
  return result;
}

static dart_ret_t add_run_fix(examiner_t *examiner, const extent_t *extent) {
  int32_t *hosts = NULL;
  int32_t count = 0;
  DART_TRY(DART_ALLOC(hosts, extent->num_hosts));
  for (int32_t host = 0; host < examiner->job->num_hosts; host++)
    if (faults_of_host(examiner, host) & DART_FAULT_BIT(extent->fault))
      hosts[count++] = host;
  const dart_ret_t result = dart_run_fix_write(&examiner->loads, examiner->verdicts, extent->fault,
                                               hosts, count, &examiner->text);
  free(hosts);
  DART_TRY(result);
  return keep_text(examiner, &examiner->diagnosis->run_fixes[extent->fault]);
}

static dart_ret_t add_finding(examiner_t *examiner, const extent_t *extent) {
  examiner->diagnosis->faults[examiner->diagnosis->count] = extent->fault;
  dart_finding_t *finding = &examiner->diagnosis->findings[examiner->diagnosis->count++];
  finding->id = dart_fault_ids[extent->fault];
  DART_TRY(list_units(examiner, extent, finding));
  DART_TRY(list_hosts(examiner, extent, finding));
  if (!dart_fault_is_measured(extent->fault))
    write_harm(examiner, extent, finding);
  examiner->diagnosis->lost_fractions[extent->fault] =
      dart_measured_write_harm(examiner->job, extent->fault, finding, &examiner->text);
  DART_TRY(keep_text(examiner, &finding->harm));
  DART_TRY(add_fix(examiner, extent, finding));
  return add_run_fix(examiner, extent);
}

static dart_ret_t examine(examiner_t *examiner, int32_t threads) {
  const dart_job_t *job = examiner->job;
  examiner->diagnosis->has_units = job->num_units > 0;
  dart_measured_write_gaps(job, &examiner->text);
  DART_TRY(keep_text(examiner, &examiner->diagnosis->gaps));
  if (job->num_units == 0)
    return DART_OK;
  DART_TRY(dart_node_loads_count(&examiner->loads, job, threads));
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    DART_TRY(dart_host_class_judge(host_class, examiner->loads.circumstances,
                                   &examiner->verdicts[number]));
    examiner->diagnosis->has_unknown_gpus |= host_class->gpus.are_unknown;
    for (int32_t binding = 0; binding < host_class->bindings.count; binding++)
      examiner->diagnosis->knows_threads |=
          dart_stated_threads(&host_class->bindings.at[binding], threads) > 0;
  }
  if (job->usage)
    DART_TRY(DART_ALLOC(examiner->measured, job->num_hosts));
  for (int32_t unit = 0; job->usage && unit < job->num_units; unit++)
    examiner->measured[dart_job_locate(job, unit).host] |= dart_measured_faults(job, unit);
  extent_t extents[DART_NUM_FAULTS] = {0};
  measure_faults(examiner, extents);
  for (int fault = 0; fault < DART_NUM_FAULTS; fault++)
    if (extents[fault].num_hosts > 0)
      DART_TRY(add_finding(examiner, &extents[fault]));
  return DART_OK;
}

static dart_ret_t check(const dart_job_t *job, int threads, const dart_launcher_t *launcher,
                        dart_diagnosis_t **diagnosis_out) {
  if (threads < 0)
    return DART_FAIL(DART_ERR_INVAL, "the number of threads is %d; give 0 for each unit's own",
                     threads);
  if (job->launched_tasks > 0)
    return dart_job_refuse_as_torn(job);
  dart_job_t view;
  dart_ret_t result = dart_job_confine(job, threads, &view);
  examiner_t examiner = {.job = &view,
                         .verdicts = DART_NEW(dart_verdict_t, job->num_host_classes),
                         .diagnosis = DART_NEW(dart_diagnosis_t, 1)};
  if (examiner.diagnosis)
    examiner.diagnosis->launcher = launcher && launcher->fix_key ? launcher : NULL;
  if (result == DART_OK)
    result = examiner.verdicts && examiner.diagnosis ? examine(&examiner, threads) : DART_ERR_NOMEM;
  for (int32_t host_class = 0; host_class < job->num_host_classes && examiner.verdicts;
       host_class++)
    free(examiner.verdicts[host_class].of_binding);
  free(examiner.verdicts);
  free(examiner.measured);
  dart_node_loads_release(&examiner.loads);
  dart_buffer_release(&examiner.text);
  dart_job_view_release(&view);
  if (result == DART_OK)
    *diagnosis_out = examiner.diagnosis;
  else
    dart_diagnosis_destroy(examiner.diagnosis);
  return result;
}

dart_ret_t dart_job_check(const dart_job_t *job, int threads, dart_diagnosis_t **diagnosis_out) {
  DART_REQUIRE(diagnosis_out);
  *diagnosis_out = NULL;
  DART_REQUIRE(job);
  return check(job, threads, NULL, diagnosis_out);
}

dart_ret_t dart_job_check_under(const dart_job_t *job, int threads, const char *launcher,
                                dart_diagnosis_t **diagnosis_out) {
  DART_REQUIRE(diagnosis_out);
  *diagnosis_out = NULL;
  DART_REQUIRE(job);
  const dart_launcher_t *known = launcher ? dart_launcher_find(launcher) : dart_launcher_of_task();
  if (launcher && !known)
    return DART_FAIL(DART_ERR_INVAL, "there is no launcher '%.80s'", launcher);
  return check(job, threads, known, diagnosis_out);
}

dart_ret_t dart_diagnosis_count(const dart_diagnosis_t *diagnosis, int *count_out) {
  DART_REQUIRE(diagnosis);
  DART_REQUIRE(count_out);
  *count_out = diagnosis->count;
  return DART_OK;
}

dart_ret_t dart_diagnosis_count_faults(const dart_diagnosis_t *diagnosis, int *count_out) {
  DART_REQUIRE(diagnosis);
  DART_REQUIRE(count_out);
  *count_out = 0;
  for (int i = 0; i < diagnosis->count; i++)
    *count_out += !dart_finding_is_note(diagnosis, &diagnosis->findings[i]);
  return DART_OK;
}

static dart_ret_t read_ids(const char *ids, dart_faults_t *faults) {
  for (size_t length = 0; *(ids += strspn(ids, ", ")); ids += length) {
    char id[64];
    int fault = 0;
    length = strcspn(ids, ", ");
    snprintf(id, sizeof id, "%.*s", (int)DART_MIN(length, sizeof id), ids);
    DART_TRY(dart_parse_choice(id, "a finding to ignore", dart_fault_ids, DART_NUM_FAULTS, &fault));
    *faults |= DART_FAULT_BIT(fault);
  }
  return DART_OK;
}

dart_ret_t dart_diagnosis_ignore(dart_diagnosis_t *diagnosis, const char *ids) {
  DART_REQUIRE(ids);
  dart_faults_t waived = 0;
  DART_TRY(read_ids(ids, &waived));
  if (!diagnosis)
    return DART_OK;
  int kept = 0;
  for (int i = 0; i < diagnosis->count; i++) {
    const dart_faults_t bit = DART_FAULT_BIT(diagnosis->faults[i]);
    diagnosis->ignored |= waived & bit;
    diagnosis->findings[kept] = diagnosis->findings[i];
    diagnosis->faults[kept] = diagnosis->faults[i];
    diagnosis->fixes[kept] = diagnosis->fixes[i];
    kept += !(waived & bit);
  }
  diagnosis->count = kept;
  return DART_OK;
}

dart_ret_t dart_diagnosis_finding(const dart_diagnosis_t *diagnosis, int index,
                                  const dart_finding_t **finding_out) {
  DART_REQUIRE(diagnosis);
  DART_REQUIRE(finding_out);
  if (index < 0 || index >= diagnosis->count)
    return DART_FAIL(DART_ERR_INVAL, "there is no finding %d: the diagnosis has %d", index,
                     diagnosis->count);
  *finding_out = &diagnosis->findings[index];
  return DART_OK;
}

dart_ret_t dart_diagnosis_severity(const dart_diagnosis_t *diagnosis, int index,
                                   dart_severity_t *severity_out) {
  const dart_finding_t *finding = NULL;
  DART_REQUIRE(severity_out);
  DART_TRY(dart_diagnosis_finding(diagnosis, index, &finding));
  *severity_out = dart_fault_severity(diagnosis->faults[index]);
  return DART_OK;
}

dart_ret_t dart_diagnosis_fix(const dart_diagnosis_t *diagnosis, int index, const char *launcher,
                              const char **fix_out) {
  const dart_finding_t *finding = NULL;
  DART_REQUIRE(launcher);
  DART_REQUIRE(fix_out);
  DART_TRY(dart_diagnosis_finding(diagnosis, index, &finding));
  if (strcmp(launcher, "dart-run") == 0) {
    *fix_out = diagnosis->run_fixes[diagnosis->faults[index]];
    return DART_OK;
  }
  const dart_launcher_t *found = dart_launcher_find(launcher);
  for (int i = 0; i < dart_num_launchers; i++)
    if (dart_launchers[i] == found && found->fix_key) {
      *fix_out = diagnosis->fixes[index][i];
      return DART_OK;
    }
  return DART_FAIL(DART_ERR_NOTFOUND, "there are no fixes for a launcher called '%.80s'", launcher);
}

dart_ret_t dart_diagnosis_lost_fraction(const dart_diagnosis_t *diagnosis, int index,
                                        double *fraction_out) {
  const dart_finding_t *finding = NULL;
  DART_REQUIRE(fraction_out);
  DART_TRY(dart_diagnosis_finding(diagnosis, index, &finding));
  *fraction_out = diagnosis->lost_fractions[diagnosis->faults[index]];
  return DART_OK;
}

void dart_diagnosis_destroy(dart_diagnosis_t *diagnosis) {
  if (diagnosis)
    dart_arena_release(&diagnosis->arena);
  free(diagnosis);
}
