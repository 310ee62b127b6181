/* A script that goes before the program, and shows each rank just its own GPUs. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "job/job.h"
#include "launch/emit/forms.h"

/* The launchers' own variables come first, since Slurm's are also set in a batch script. */
static const char local_rank[] = "${OMPI_COMM_WORLD_LOCAL_RANK:-${MPI_LOCALRANKID:-"
                                 "${PALS_LOCAL_RANKID:-${SLURM_LOCALID:-}}}}";
static const char global_rank[] =
    "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${PALS_RANKID:-${SLURM_PROCID:-}}}}}";

/* The indexes follow each. Other variables that select GPUs are unset, or they would filter again.
 */
static const char *const commands[DART_NUM_VENDORS] = {
    [DART_VENDOR_NVIDIA] = "export CUDA_DEVICE_ORDER=PCI_BUS_ID CUDA_VISIBLE_DEVICES=",
    [DART_VENDOR_AMD] = "unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL; "
                        "export ROCR_VISIBLE_DEVICES=",
    [DART_VENDOR_INTEL] = "export ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_AFFINITY_MASK="};

typedef struct {
  dart_job_t *job;
  dart_intern_t commands; /* "" is that of a rank without a GPU */
  int32_t **of_binding;   /* each host class's numbers in `commands` */
  int32_t largest;        /* the host class with the most ranks */
  dart_buffer_t command;
  dart_arena_t arena;
} wrapper_t;

static void write_command(const dart_host_class_t *host_class, int32_t local,
                          dart_buffer_t *command) {
  const dart_share_t *share = &host_class->shares[local];
  dart_buffer_truncate(command, 0);
  for (int32_t i = 0; i < share->num_devices; i++) {
    const dart_layout_device_t *device = &host_class->layout->devices[share->devices[i]];
    if (device->index >= 0 && commands[device->vendor])
      dart_buffer_printf(command, "%s%d", command->size > 0 ? "," : commands[device->vendor],
                         device->index);
  }
}

static dart_ret_t number_commands(wrapper_t *wrapper) {
  const dart_job_t *job = wrapper->job;
  DART_TRY(DART_ARENA_ALLOC(&wrapper->arena, wrapper->of_binding, job->num_host_classes));
  bool has_gpu = false;
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    DART_TRY(
        DART_ARENA_ALLOC(&wrapper->arena, wrapper->of_binding[number], host_class->bindings.count));
    for (int32_t local = 0; local < host_class->bindings.count; local++) {
      write_command(host_class, local, &wrapper->command);
      has_gpu |= wrapper->command.size > 0;
      DART_TRY(dart_buffer_status(&wrapper->command));
      DART_TRY(dart_intern_add(&wrapper->commands, dart_buffer_text(&wrapper->command),
                               wrapper->command.size, &wrapper->of_binding[number][local]));
    }
    if (host_class->bindings.count > job->host_classes[wrapper->largest].bindings.count)
      wrapper->largest = number;
  }
  if (!has_gpu)
    return DART_FAIL(DART_ERR_INVAL,
                     "the plan's hosts have no GPU of NVIDIA, AMD or Intel; give --topology the "
                     "file that 'lstopo node.xml' writes on a GPU node");
  return DART_OK;
}

/* Whether a rank's number on its host tells its GPUs. */
static bool goes_by_local_rank(const wrapper_t *wrapper) {
  const dart_job_t *job = wrapper->job;
  for (int32_t host_class = 0; host_class < job->num_host_classes; host_class++)
    if (memcmp(wrapper->of_binding[host_class], wrapper->of_binding[wrapper->largest],
               (size_t)job->host_classes[host_class].bindings.count * sizeof(int32_t)) != 0)
      return false;
  return true;
}

/* For launchers that set no local rank. If ranks are in blocks, the global rank gives it. */
static void write_local_rank_fallback(const dart_job_t *job, int32_t block, dart_buffer_t *text) {
  for (int32_t unit = 0; unit < job->num_units; unit++)
    if (dart_job_locate(job, unit).binding != unit % block)
      return;
  dart_buffer_printf(text,
                     "global=%s\n"
                     "[ -n \"$rank\" ] || [ -z \"$global\" ] || rank=$((global %% %d))\n",
                     global_rank, block);
}

/* One branch for each command, with all the ranks that run it. */
static dart_ret_t write_branches(const wrapper_t *wrapper, bool by_local_rank,
                                 dart_buffer_t *text) {
  const dart_job_t *job = wrapper->job;
  dart_buffer_t *ranks = NULL;
  DART_TRY(DART_ALLOC(ranks, wrapper->commands.count));
  const int32_t count =
      by_local_rank ? job->host_classes[wrapper->largest].bindings.count : job->num_units;
  for (int32_t rank = 0; rank < count; rank++) {
    const dart_place_t place = dart_job_locate(job, rank);
    dart_buffer_t *list =
        &ranks[by_local_rank
                   ? wrapper->of_binding[wrapper->largest][rank]
                   : wrapper->of_binding[job->hosts[place.host].host_class][place.binding]];
    dart_buffer_append_text(list, list->size > 0 ? " | " : "");
    dart_buffer_append_int(list, rank);
  }
  for (int32_t i = 0; i < wrapper->commands.count; i++) {
    dart_buffer_append(text, dart_buffer_text(&ranks[i]), ranks[i].size);
    dart_buffer_printf(text, ") %s ;;\n", dart_intern_key(&wrapper->commands, i));
    text->failed |= ranks[i].failed;
    dart_buffer_release(&ranks[i]);
  }
  free(ranks);
  return DART_OK;
}

static dart_ret_t write_script(dart_emission_t *emission, wrapper_t *wrapper) {
  dart_buffer_t *text = &emission->text;
  DART_TRY(dart_plan_job(emission->plan, &wrapper->job));
  DART_TRY(number_commands(wrapper));
  const bool by_local_rank = goes_by_local_rank(wrapper);
  dart_buffer_printf(
      text,
      "#!/bin/sh\n"
      "# Gives each rank its nearest GPUs. Launch as planned, with this script before "
      "the program.\n"
      "rank=%s\n",
      by_local_rank ? local_rank : global_rank);
  if (by_local_rank)
    write_local_rank_fallback(wrapper->job,
                              wrapper->job->host_classes[wrapper->largest].bindings.count, text);
  dart_buffer_append_text(text, "case $rank in\n");
  DART_TRY(write_branches(wrapper, by_local_rank, text));
  dart_buffer_printf(
      text,
      "*)\n"
      "  echo \"$0: the plan has no %s '$rank'; launch the job as it was planned\" >&2\n"
      "  exit 2\n"
      "  ;;\n"
      "esac\n"
      "exec",
      by_local_rank ? "local rank" : "rank");
  dart_emit_program(emission);
  dart_buffer_append_text(text, " \"$@\"\n");
  if (!emission->plan->is_bound && emission->plan->num_ranks > emission->num_used)
    dart_buffer_append_text(&emission->notes,
                            "the ranks are unbound, so they will not stay near their GPUs\n");
  return DART_OK;
}

dart_ret_t dart_emit_gpu_wrapper(dart_emission_t *emission) {
  wrapper_t wrapper = {0};
  const dart_ret_t result = write_script(emission, &wrapper);
  dart_job_destroy(wrapper.job);
  dart_intern_release(&wrapper.commands);
  dart_buffer_release(&wrapper.command);
  dart_arena_release(&wrapper.arena);
  return result;
}
