/* A fix in words. */
#include <stdio.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/text.h"
#include "check/fix.h"

/* Unless the launcher is known, the advice is for the first that can follow any masks. */
static const dart_candidate_t *described(const dart_fix_t *fix, const dart_launcher_t *known) {
  for (int i = 0; i < dart_num_launchers; i++)
    if (known ? dart_launchers[i] == known
              : dart_launchers[i]->fix_key && !dart_launchers[i]->masks_need_shell)
      return dart_fix_choice(fix, i);
  return &fix->masks;
}

typedef struct {
  int32_t fewest, most;
} widths_t;

static widths_t measure_masks(const dart_candidate_t *candidate) {
  widths_t widths = {INT32_MAX, 0};
  for (int32_t unit = 0; unit < candidate->bindings.count; unit++) {
    widths.fewest = DART_MIN(widths.fewest, candidate->bindings.at[unit].mask.count);
    widths.most = DART_MAX(widths.most, candidate->bindings.at[unit].mask.count);
  }
  return widths;
}

static void write_widths(widths_t widths, dart_buffer_t *text) {
  dart_buffer_printf(text, "%d", widths.fewest);
  if (widths.most > widths.fewest)
    dart_buffer_printf(text, " to %d", widths.most);
  dart_buffer_printf(text, " CPU%s", dart_plural(widths.most));
}

static void advise_units(const dart_fix_t *fix, dart_buffer_t *text) {
  const dart_goals_t *goals = &fix->goals;
  const dart_node_loads_t *loads = goals->loads;
  if (goals->fault == DART_FAULT_SPLIT_HOST)
    dart_buffer_append_text(text, "List each host once, and start its units in one container. ");
  if (fix->target.new_size > 0)
    dart_buffer_printf(text, "Start %d unit%s in place of %d. ", goals->num_units,
                       dart_plural(goals->num_units), loads->job->num_units);
  if (goals->fault == DART_FAULT_UNEVEN_NODES ||
      fix->target.ranks_per_host != loads->machines[goals->model].num_units)
    if (loads->num_machines > 1)
      dart_buffer_printf(text, "Put %d unit%s on each such node. ", fix->target.ranks_per_host,
                         dart_plural(fix->target.ranks_per_host));
}

static void advise_masks(const dart_fix_t *fix, const dart_candidate_t *chosen,
                         dart_buffer_t *text) {
  int64_t num_threads = 0;
  for (int32_t unit = 0; unit < chosen->bindings.count; unit++)
    num_threads += DART_MAX(1, dart_stated_threads(&chosen->bindings.at[unit], chosen->threads));
  dart_buffer_append_text(text, "Bind each unit to ");
  write_widths(measure_masks(chosen), text);
  dart_buffer_append_text(text, chosen->overlaps ? "" : " of its own");
  if (fix->goals.fault == DART_FAULT_MIXED_CORE_KINDS)
    dart_buffer_append_text(text, ", of one kind");
  else if (fix->goals.fault == DART_FAULT_STRADDLES_NUMA)
    dart_buffer_append_text(text, ", in one NUMA domain");
  else if (fix->goals.fault == DART_FAULT_REMOTE_DEVICE)
    dart_buffer_append_text(text, ", beside a device");
  if (chosen->threads > 0)
    dart_buffer_printf(text, ", and %s %d",
                       chosen->lost_threads > 0 ? "lower its threads to" : "set its threads to",
                       chosen->threads);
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

/* Says where a launcher's flags do other than the advice has said. */
static void advise_difference(const char *title, const dart_candidate_t *chosen,
                              const dart_candidate_t *usual, dart_buffer_t *text) {
  const widths_t widths = measure_masks(chosen);
  const widths_t said = measure_masks(usual);
  if (widths.fewest != said.fewest || widths.most != said.most ||
      chosen->threads != usual->threads) {
    dart_buffer_printf(text, " Under %s, a unit gets ", title);
    write_widths(widths, text);
    if (chosen->threads != usual->threads && chosen->threads > 0)
      dart_buffer_printf(text, " and %d thread%s", chosen->threads, dart_plural(chosen->threads));
    else if (chosen->threads != usual->threads)
      dart_buffer_append_text(text, " and keeps its threads");
    dart_buffer_append_text(text, chosen->overlaps && !usual->overlaps ? ", shared with neighbours."
                                                                       : ".");
  } else if (chosen->overlaps && !usual->overlaps) {
    dart_buffer_printf(text, " Under %s, neighbours share their CPUs.", title);
  }
}

static void advise_limits(const dart_fix_t *fix, const dart_launcher_t *known,
                          dart_buffer_t *text) {
  const dart_goals_t *goals = &fix->goals;
  const dart_node_loads_t *loads = goals->loads;
  const dart_candidate_t *usual = described(fix, known);
  const bool stays_uneven =
      !dart_peers_are_even(dart_node_loads_peers(loads, goals->model)) && goals->is_uniform &&
      goals->num_units < (int64_t)fix->target.ranks_per_host * loads->num_machines;
  name_faults(" That leaves ",
              usual->found | (stays_uneven ? DART_FAULT_BIT(DART_FAULT_UNEVEN_NODES) : 0), text);
  if (!goals->is_uniform && !fix->target.hosts)
    dart_buffer_append_text(
        text, " The nodes take different numbers of units, which the host file must state.");
  const char *model = dart_job_host_name(loads->job, goals->model);
  const bool is_partial = goals->has_more_goals || usual->elsewhere != 0;
  for (int i = 0; i < dart_num_launchers; i++) {
    if (known || !dart_launchers[i]->fix_key)
      continue;
    const char *title = dart_launchers[i]->title;
    const dart_candidate_t *chosen = dart_fix_choice(fix, i);
    char lead[64];
    snprintf(lead, sizeof lead, " %s's flags leave ", title);
    name_faults(lead, chosen->found & ~usual->found, text);
    advise_difference(title, chosen, usual, text);
    if (!is_partial && chosen->elsewhere != 0) {
      dart_buffer_printf(text, " %s's flags suit only such nodes as ", title);
      dart_append_printable(text, model);
      dart_buffer_append_text(text, ".");
    }
  }
  if (is_partial) {
    dart_buffer_append_text(text, " The flags are made for nodes like ");
    dart_append_printable(text, model);
    dart_buffer_append_text(text, "; dart-plan --emit rankfile or hydra gives each node its own.");
  }
}

void dart_fix_write_advice(const dart_fix_t *fix, const dart_launcher_t *known,
                           dart_buffer_t *text) {
  advise_units(fix, text);
  advise_masks(fix, described(fix, known), text);
  advise_limits(fix, known, text);
}
