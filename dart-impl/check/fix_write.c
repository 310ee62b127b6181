/* A fix as flags, and in words. */
#include "check/fix.h"

#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "launch/emit/emit.h"

enum {
  MOST_LISTED_HOSTS = 32
};

static int32_t units_on_model(const dart_fix_t *fix) {
  return fix->goals.goals[0].num_units;
}

static bool changes_size(const dart_fix_t *fix) {
  return fix->goals.num_units != fix->goals.loads->job->num_units;
}

static const dart_candidate_t *or_masks(const dart_fix_t *fix, const dart_candidate_t *trial) {
  return trial->is_possible ? trial : &fix->masks;
}

static bool can_list_hosts(const dart_node_loads_t *loads) {
  if (loads->num_machines > MOST_LISTED_HOSTS)
    return false;
  for (int32_t host = 0; host < loads->job->num_hosts; host++)
    if (loads->machines[host].num_hosts > 0 &&
        !dart_is_plain_name(dart_job_host_name(loads->job, host)))
      return false;
  return true;
}

/* Appends "FLAG a:2,b:4 ", if the hosts are few. */
static void write_hosts(const dart_fix_t *fix, const char *flag, dart_buffer_t *text) {
  const dart_node_loads_t *loads = fix->goals.loads;
  if (!can_list_hosts(loads))
    return;
  for (int32_t host = 0, listed = 0; host < loads->job->num_hosts; host++)
    if (loads->machines[host].num_hosts > 0)
      dart_buffer_printf(text, "%s%s:%d", listed++ == 0 ? flag : ",",
                         dart_job_host_name(loads->job, host),
                         dart_goals_of(&fix->goals, host).num_units);
  dart_buffer_append_text(text, " ");
}

static void write_size(const dart_fix_t *fix, const char *flag, dart_buffer_t *text) {
  if (changes_size(fix))
    dart_buffer_printf(text, "%s%d ", flag, fix->goals.num_units);
}

static void write_threads(const dart_candidate_t *trial, const char *flag, dart_buffer_t *text) {
  if (trial->threads > 0)
    dart_buffer_printf(text, "%sOMP_NUM_THREADS=%d", flag, trial->threads);
}

void dart_fix_write_openmpi(const dart_fix_t *fix, dart_buffer_t *text) {
  if (!fix->goals.is_uniform)
    write_hosts(fix, "--host ", text);
  write_size(fix, "-n ", text);
  if (fix->openmpi.is_possible) {
    dart_buffer_append_text(text, dart_buffer_text(&fix->openmpi.flags));
    write_threads(&fix->openmpi, " -x ", text);
    return;
  }
  if (fix->goals.is_uniform)
    dart_buffer_printf(text, "--map-by ppr:%d:node ", units_on_model(fix));
  dart_buffer_append_text(text, "--bind-to none");
  if (units_on_model(fix) > fix->goals.goals[0].sample->layout->num_cores)
    dart_buffer_append_text(text, " --use-hwthread-cpus");
  write_threads(&fix->masks, " -x ", text);
  dart_buffer_printf(text, " sh -c '%s' %s", dart_taskset_script,
                     strchr(dart_buffer_text(&fix->masks.flags), ':') + 1);
}

void dart_fix_write_hydra(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_node_loads_t *loads = fix->goals.loads;
  if (!fix->goals.is_uniform || loads->has_split_host)
    write_hosts(fix, "-hosts ", text);
  write_size(fix, "-n ", text);
  if (fix->goals.is_uniform && loads->num_machines > 1)
    dart_buffer_printf(text, "-ppn %d ", units_on_model(fix));
  dart_buffer_append_text(text, dart_buffer_text(&or_masks(fix, &fix->hydra)->flags));
  write_threads(or_masks(fix, &fix->hydra), " -genv ", text);
}

void dart_fix_write_slurm(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_candidate_t *trial = or_masks(fix, &fix->slurm);
  write_size(fix, "--ntasks=", text);
  if (fix->goals.is_uniform)
    dart_buffer_printf(text, "--ntasks-per-node=%d ", units_on_model(fix));
  else
    dart_buffer_append_text(text, "--distribution=arbitrary ");
  if (fix->slurm.is_possible) {
    dart_buffer_printf(text, "--cpus-per-task=%d %s--cpu-bind=cores",
                       trial->bindings.at[0].mask.count,
                       fix->goals.is_uniform ? "--distribution=block:block " : "");
  } else {
    dart_buffer_append_text(text, "--whole --cpu-bind=mask_cpu");
    for (int32_t binding = 0; binding < trial->bindings.count; binding++) {
      dart_buffer_append_text(text, binding == 0 ? ":" : ",");
      dart_emit_hex_mask(trial->bindings.at[binding].mask, text);
    }
  }
  write_threads(trial, " --export=ALL,", text);
}

/* ---- In words ---- */

static void advise_units(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_goals_t *goals = &fix->goals;
  const dart_node_loads_t *loads = goals->loads;
  if (goals->fault == DART_FAULT_SPLIT_HOST)
    dart_buffer_append_text(text, "List each host once, and start its units in one container. ");
  if (changes_size(fix))
    dart_buffer_printf(text, "Start %d unit%s in place of %d. ", goals->num_units,
                       dart_plural(goals->num_units), loads->job->num_units);
  if (goals->fault == DART_FAULT_UNEVEN_NODES ||
      units_on_model(fix) != loads->machines[goals->model].num_units)
    if (loads->num_machines > 1)
      dart_buffer_printf(text, "Put %d unit%s on each such node. ", units_on_model(fix),
                         dart_plural(units_on_model(fix)));
}

static void advise_masks(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_candidate_t *trial = or_masks(fix, &fix->hydra);
  int32_t fewest = INT32_MAX;
  int32_t most = 0;
  int64_t num_threads = 0;
  for (int32_t binding = 0; binding < trial->bindings.count; binding++) {
    num_threads += DART_MAX(1, dart_stated_threads(&trial->bindings.at[binding], trial->threads));
    fewest = DART_MIN(fewest, trial->bindings.at[binding].mask.count);
    most = DART_MAX(most, trial->bindings.at[binding].mask.count);
  }
  dart_buffer_printf(text, "Bind each unit to %d", fewest);
  if (most > fewest)
    dart_buffer_printf(text, " to %d", most);
  dart_buffer_printf(text, " CPU%s%s", dart_plural(most), trial->overlaps ? "" : " of its own");
  if (fix->goals.fault == DART_FAULT_MIXED_CORE_KINDS)
    dart_buffer_append_text(text, ", of one kind");
  else if (fix->goals.fault == DART_FAULT_STRADDLES_NUMA)
    dart_buffer_append_text(text, ", in one NUMA domain");
  else if (fix->goals.fault == DART_FAULT_REMOTE_DEVICE)
    dart_buffer_append_text(text, ", beside a device");
  if (trial->threads > 0)
    dart_buffer_printf(text, ", and %s %d",
                       trial->lost_threads > 0 ? "lower its threads to" : "set its threads to",
                       trial->threads);
  dart_buffer_append_text(text, ".");
  if (fix->goals.fault == DART_FAULT_IDLE_CORES &&
      num_threads < fix->goals.goals[0].sample->layout->num_cores)
    dart_buffer_append_text(text, " It takes more threads or more units to keep them all busy.");
  if (fix->goals.fault == DART_FAULT_QUOTA_BELOW_THREADS)
    dart_buffer_append_text(text, " Only the container's or the scheduler's settings can raise the "
                                  "quota.");
}

static void name_faults(const char *lead, dart_faults_t faults, dart_buffer_t *text) {
  for (int fault = 0; fault < DART_NUM_FAULTS; fault++)
    if (faults & DART_FAULT_BIT(fault)) {
      dart_buffer_printf(text, "%s%s%s", lead, dart_fault_ids[fault],
                         faults >> fault > 1 ? "" : ".");
      lead = ", ";
    }
}

static void advise_limits(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_goals_t *goals = &fix->goals;
  const dart_node_loads_t *loads = goals->loads;
  const dart_candidate_t *hydra = or_masks(fix, &fix->hydra);
  const dart_candidate_t *openmpi = or_masks(fix, &fix->openmpi);
  const bool stays_uneven = !dart_peers_are_even(dart_node_loads_peers(loads, goals->model)) &&
                            goals->is_uniform &&
                            goals->num_units < (int64_t)units_on_model(fix) * loads->num_machines;
  name_faults(" That leaves ",
              hydra->found | (stays_uneven ? DART_FAULT_BIT(DART_FAULT_UNEVEN_NODES) : 0), text);
  name_faults(" Open MPI's flags leave ", openmpi->found & ~hydra->found, text);
  if (openmpi->overlaps && !hydra->overlaps)
    dart_buffer_append_text(text, " Under Open MPI, neighbours share their CPUs.");
  if (!goals->is_uniform)
    dart_buffer_printf(text, " The nodes take different numbers of units, which %s must state.",
                       can_list_hosts(loads) ? "SLURM_HOSTFILE" : "the host file");
  const bool is_partial = goals->has_more_goals || (hydra->elsewhere | openmpi->elsewhere) != 0;
  if (!is_partial && or_masks(fix, &fix->slurm)->elsewhere == 0)
    return;
  dart_buffer_append_text(text, is_partial ? " The flags are made for nodes like "
                                           : " Slurm's flags suit only such nodes as ");
  dart_append_printable(text, dart_job_host_name(loads->job, goals->model));
  dart_buffer_append_text(
      text, is_partial ? "; dart-plan --emit rankfile or hydra gives each node its own." : ".");
}

void dart_fix_write_advice(const dart_fix_t *fix, dart_buffer_t *text) {
  advise_units(fix, text);
  advise_masks(fix, text);
  advise_limits(fix, text);
}
