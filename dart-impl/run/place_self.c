/* Placing the ranks of a real launch. Each tells the chair of itself, and hears where to go. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "hardware/affinity.h"
#include "hardware/process.h"
#include "hardware/survey.h"
#include "run/meeting.h"
#include "run/offer.h"
#include "run/placement.h"

typedef struct {
  dart_run_options_t options;
  dart_proc_t proc;
  dart_lineage_t lineage;
  dart_buffer_t message, answer, warning;
  dart_arena_t arena;

  /* The chair's. */
  dart_buffer_t processes;
  dart_host_report_t host;
  dart_host_bindings_t offers, all_offers;
  dart_placement_t *placement;
} placer_t;

/* Whether OMP_NUM_THREADS is the launcher's own makeshift, and not the user's wish. */
static bool has_launchers_threads(placer_t *placer, int32_t threads) {
  const dart_task_launcher_t *launcher = placer->lineage.task.launcher;
  if (threads != 1 || !launcher || !dart_variable_in(environ, launcher->sets_one_thread))
    return false;
  char **inherited = dart_proc_variables(&placer->proc, placer->lineage.launcher_pid);
  const bool is_new = inherited && !dart_variable_in(inherited, "OMP_NUM_THREADS");
  free(inherited);
  return is_new;
}

/* The message is an error's text; or else "", the launcher's mask, and a packed process. */
static void introduce(placer_t *placer) {
  dart_process_t process;
  if (dart_process_inspect(placer->lineage.task.local_rank, &process) != DART_OK) {
    dart_pack_text(&placer->message, dart_last_error());
    return;
  }
  if (has_launchers_threads(placer, process.settings.omp_threads))
    process.settings.omp_threads = 0;
  dart_cpuset_t launcher_mask = {0};
  const int32_t launcher = placer->lineage.launcher_pid;
  if (launcher > 0)
    dart_proc_thread_mask(&placer->proc, launcher, launcher, &launcher_mask);
  dart_pack_text(&placer->message, "");
  dart_cpuset_pack(&launcher_mask, &placer->message);
  dart_process_pack(&process, &placer->message);
}

static dart_ret_t hear(placer_t *placer, const dart_attendee_t *attendee, dart_launched_t *rank,
                       dart_gpu_limits_t *gpus) {
  dart_unpacker_t in = dart_unpacker_of(attendee->message.data, attendee->message.size);
  const char *failure = dart_unpack_text(&in);
  if (*failure)
    return DART_FAIL(DART_ERR_OTHER, "local rank %d: %s", attendee->local_rank, failure);
  dart_cpuset_t launcher_mask = {0};
  dart_process_t process = {0};
  dart_cpuset_unpack(&in, &launcher_mask);
  dart_buffer_append(&placer->processes, in.next, (size_t)(in.end - in.next));
  DART_TRY(dart_process_unpack(&in, &process));
  rank->local_rank = attendee->local_rank;
  *gpus = process.gpus;
  DART_TRY(dart_buffer_status(&placer->processes));
  return dart_cpulist_from_set(&placer->arena, &launcher_mask, &rank->launcher_mask);
}

/* Ranks that did not come keep their places, if it is plain what they would be offered. */
static dart_ret_t place_all(placer_t *placer, const dart_attendance_t *attendance,
                            const dart_gpu_limits_t *heard, bool fills_in) {
  const int32_t count = fills_in ? attendance->expected : attendance->count;
  int32_t *local_ranks = NULL;
  dart_gpu_limits_t *gpus = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, local_ranks, count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, gpus, count));
  for (int32_t i = 0, like = 0; i < count; i++) {
    local_ranks[i] = fills_in ? i : attendance->at[i].local_rank;
    like += like + 1 < attendance->count && attendance->at[like].local_rank < local_ranks[i];
    dart_binding_t offer = placer->offers.at[like];
    offer.settings.quota *= (double)attendance->count / attendance->expected;
    gpus[i] = heard[like];
    gpus[i].has_whole_host = offer.gpu_access != DART_GPUS_UNKNOWN;
    DART_TRY(dart_host_bindings_append(&placer->all_offers, &offer));
  }
  const dart_ranks_t ranks = {placer->host.name, placer->host.layout, &placer->all_offers,
                              local_ranks, gpus};
  return dart_placement_make(&ranks, &placer->options, &placer->placement);
}

/* An answer is the mask, which is empty on a host that is only described, and then the changes. */
static dart_ret_t chair(void *context, dart_attendance_t *attendance) {
  placer_t *placer = context;
  const int32_t count = attendance->count;
  int *starts = NULL;
  dart_launched_t *ranks = NULL;
  dart_gpu_limits_t *gpus = NULL;
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, starts, count + 1));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, ranks, count));
  DART_TRY(DART_ARENA_ALLOC(&placer->arena, gpus, count));
  for (int32_t i = 0; i < count; i++) {
    DART_TRY(hear(placer, &attendance->at[i], &ranks[i], &gpus[i]));
    starts[i + 1] = (int)placer->processes.size;
  }
  bool is_real = false;
  bool are_alike = false;
  DART_TRY(dart_survey_host((dart_messages_t){count, placer->processes.data, starts}, &placer->host,
                            &is_real));
  gethostname(placer->host.name, sizeof placer->host.name - 1);
  for (int32_t i = 0; i < count; i++)
    ranks[i].binding = &placer->host.bindings.at[i];
  DART_TRY(dart_offer_cpus(placer->host.layout, ranks, count,
                           is_real ? &placer->lineage.task : &(dart_task_t){.num_granted = -1},
                           &placer->offers, &are_alike));
  const bool fills_in = are_alike || !is_real;
  DART_TRY(place_all(placer, attendance, gpus, fills_in));
  const dart_placement_t *placement = placer->placement;
  for (int32_t i = 0; i < count; i++) {
    const int32_t unit = fills_in ? ranks[i].local_rank : i;
    const dart_place_t place = dart_job_locate(placement->job, unit);
    dart_cpulist_pack(is_real ? dart_job_binding(placement->job, place)->mask : (dart_cpulist_t){0},
                      &attendance->at[i].answer);
    dart_buffer_append(&attendance->at[i].answer, dart_buffer_text(&placement->changes[unit]),
                       placement->changes[unit].size);
  }
  if (placer->warning.size == 0)
    dart_buffer_append_text(
        &placer->warning, is_real ? dart_buffer_text(&placement->warning)
                                  : "hwloc's variables describe another host, so no rank is bound");
  return DART_OK;
}

static dart_ret_t apply_change(char *change) {
  const char *name = strsep(&change, "=");
  return (change ? setenv(name, change, 1) : unsetenv(name)) == 0 ? DART_OK : DART_FAIL_NOMEM();
}

/* The variables are set even if the binding is refused, since they still divide threads and GPUs.
 */
static dart_ret_t obey(placer_t *placer) {
  dart_buffer_t *answer = &placer->answer;
  dart_unpacker_t in = dart_unpacker_of(answer->data, answer->size);
  dart_cpuset_t cpus = {0};
  dart_cpulist_t mask;
  dart_cpuset_unpack(&in, &cpus);
  DART_TRY(dart_unpack_status(&in));
  for (size_t at = (size_t)(in.next - answer->data), length; at < answer->size; at += length + 1) {
    length = strlen(answer->data + at);
    DART_TRY(apply_change(answer->data + at));
  }
  DART_TRY(dart_cpulist_from_set(&placer->arena, &cpus, &mask));
  dart_affinity_change_t change = {0};
  const dart_ret_t result = mask.count > 0 ? dart_affinity_move_process(mask, &change) : DART_OK;
  dart_affinity_finish(&change, result == DART_OK);
  return result;
}

static void warn_instead(placer_t *placer, const char *outcome) {
  dart_buffer_truncate(&placer->warning, 0);
  dart_buffer_printf(&placer->warning, "%s: %s", outcome, dart_last_error());
}

dart_ret_t dart_place_self(const dart_run_options_t *options, dart_placement_t **placement_out,
                           char **warning_out) {
  DART_REQUIRE(warning_out);
  *warning_out = NULL;
  if (placement_out)
    *placement_out = NULL;
  placer_t placer = {.proc.root = "", .host.skips_papi = true};
  DART_TRY(dart_run_options_read(options, &placer.options));
  placer.lineage = dart_lineage_trace(&placer.proc, environ, getppid());
  introduce(&placer);
  const dart_meeting_t meeting = {"dart-run", &placer.lineage, &placer.message, chair, &placer};
  if (dart_meet(&meeting, &placer.answer, &placer.warning) != DART_OK)
    warn_instead(&placer, "this host's ranks stay as they were launched");
  else if (placer.answer.size > 0 && obey(&placer) != DART_OK)
    warn_instead(&placer, "this rank keeps its CPUs");
  if (placement_out)
    *placement_out = placer.placement;
  else
    dart_placement_destroy(placer.placement);
  if (placer.warning.size > 0 || placer.warning.failed)
    dart_buffer_hand_over(&placer.warning, DART_OK, warning_out);
  dart_buffer_release(&placer.warning);
  dart_buffer_release(&placer.message);
  dart_buffer_release(&placer.answer);
  dart_buffer_release(&placer.processes);
  dart_host_report_release(&placer.host);
  dart_host_bindings_release(&placer.offers);
  dart_host_bindings_release(&placer.all_offers);
  dart_proc_release(&placer.proc);
  dart_arena_release(&placer.arena);
  return DART_OK;
}
