/* A script that goes before the program, and shows each rank just its own GPUs. */
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"
#include "base/text.h"
#include "job/job.h"
#include "launch/emit/forms.h"

/* The launchers' own variables come first, since Slurm's are also set in a batch script. */
static const char local_rank[] = "${OMPI_COMM_WORLD_LOCAL_RANK:-${MPI_LOCALRANKID:-"
                                 "${PALS_LOCAL_RANKID:-${SLURM_LOCALID:-}}}}";
static const char global_rank[] =
    "${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMIX_RANK:-${PALS_RANKID:-${SLURM_PROCID:-}}}}}";

/*
 * The plan knows the node, but not which of its GPUs the job will get, so the script picks at run
 * time. Its variables live in subshells, or they could replace some of the program's.
 */
static const char picking[] =
    "\n"
    "# The GPUs that Slurm gave the job here, for when the vendor's variable is unset.\n"
    "granted() {\n"
    "  [ -z \"${SLURM_STEP_ID-}\" ] || set -- \"${SLURM_STEP_GPUS-none}\"\n"
    "  [ -z \"${SLURM_JOB_ID-}\" ] || set -- \"${1-${SLURM_JOB_GPUS-none}}\"\n"
    "  echo \"${SLURM_STEP_GPUS-${1-all}}\"\n"
    "}\n"
    "\n"
    "# at LIST PLACES: the items at those places, from 0.\n"
    "at() (\n"
    "  set -f && IFS=', ' && items=\n"
    "  for place in $2; do\n"
    "    n=0\n"
    "    for item in $1; do\n"
    "      [ \"$n\" != \"$place\" ] || items=$items,$item\n"
    "      n=$((n + 1))\n"
    "    done\n"
    "  done\n"
    "  echo \"${items#,}\"\n"
    ")\n"
    "\n"
    "# pick VISIBLE PLANNED SLOT RANKS COUNT: the planned ones if all COUNT are visible, and else "
    "an\n"
    "# even part of those that are. As for the runtime, the list ends at its first bad item.\n"
    "pick() (\n"
    "  [ \"$1\" != all ] || { echo \"$2\" && exit; }\n"
    "  set -f && IFS=', ' && good=, && n=0\n"
    "  for item in $1; do\n"
    "    case $good in *,\"$item\",*) break ;; esac\n"
    "    case $item in\n"
    "    GPU-?* | MIG-?*) ;;\n"
    "    '' | *[!0-9]* | ?????*) break ;;\n"
    "    *) [ \"$item\" -lt \"$5\" ] || break ;;\n"
    "    esac\n"
    "    good=$good$item, && n=$((n + 1))\n"
    "  done\n"
    "  [ \"$n\" -gt 0 ] || { echo \"$0: warning: the job was given no GPU here\" >&2 && exit; }\n"
    "  case $n:$good in\n"
    "  \"$5\":*-*) at \"${good#,}\" \"$2\" && exit ;;\n"
    "  \"$5\":*) echo \"$2\" && exit ;;\n"
    "  esac\n"
    "  # If Slurm shows this task only some of the step's GPUs, fewer ranks share them.\n"
    "  ranks=$4 && step=${SLURM_GPUS_ON_NODE-}\n"
    "  case $step in [1-9] | [1-9][0-9]) [ \"$step\" -le \"$n\" ] || ranks=$((($4 * n + step - 1) "
    "/ "
    "step)) ;; esac\n"
    "  place=$(($3 % ranks * n / ranks)) && places=$place\n"
    "  while [ $((place += 1)) -lt $((($3 % ranks + 1) * n / ranks)) ]; do places=$places,$place; "
    "done\n"
    "  at \"${good#,}\" \"$places\"\n"
    ")\n";

/* The script's functions that set the variables. Each takes PLANNED SLOT RANKS COUNT first. */
enum {
  USES_NVIDIA = DART_VENDOR_NVIDIA,
  USES_AMD = DART_VENDOR_AMD,
  USES_INTEL = DART_VENDOR_INTEL,
  USES_MIG,
  NUM_SETTERS
};

static const char *const setters[NUM_SETTERS] = {
    [USES_NVIDIA] = "\n"
                    "nvidia() {\n"
                    "  set -- \"$(pick \"${CUDA_VISIBLE_DEVICES-${5-$(granted)}}\" \"$@\")\"\n"
                    "  [ -z \"$1\" ] || export CUDA_DEVICE_ORDER=PCI_BUS_ID "
                    "CUDA_VISIBLE_DEVICES=\"$1\"\n"
                    "}\n",
    [USES_AMD] =
        "\n"
        "# HIP's variable counts within ROCr's, and would filter the result again.\n"
        "amd() {\n"
        "  set -- \"$(\n"
        "    of_hip=${HIP_VISIBLE_DEVICES-${CUDA_VISIBLE_DEVICES-${ROCR_VISIBLE_DEVICES-$(granted)"
        "}}}\n"
        "    visible=${ROCR_VISIBLE_DEVICES-$of_hip}\n"
        "    [ \"$of_hip\" = \"$visible\" ] || visible=$(at \"$visible\" \"$of_hip\")\n"
        "    pick \"$visible\" \"$@\"\n"
        "  )\"\n"
        "  [ -n \"$1\" ] || return 0\n"
        "  unset HIP_VISIBLE_DEVICES CUDA_VISIBLE_DEVICES GPU_DEVICE_ORDINAL\n"
        "  export ROCR_VISIBLE_DEVICES=\"$1\"\n"
        "}\n",
    [USES_INTEL] =
        "\n"
        "# Slurm and a COMPOSITE mask count cards, each of $5 tiles.\n"
        "intel() {\n"
        "  set -- \"$(\n"
        "    set -f && IFS=, && visible=${ZE_AFFINITY_MASK:-$(granted)} && tiles=\n"
        "    if [ -z \"${ZE_AFFINITY_MASK-}\" ] || [ \"${ZE_FLAT_DEVICE_HIERARCHY-}\" = COMPOSITE "
        "]; then\n"
        "      for item in $visible; do\n"
        "        case $item in\n"
        "        [0-9].[0-9] | [1-9][0-9].[0-9]) tiles=$tiles,$((${item%.*} * $5 + ${item#*.})) "
        ";;\n"
        "        [0-9] | [1-9][0-9]) tiles=$tiles,$(seq -s , $((item * $5)) $((item * $5 + $5 - "
        "1))) ;;\n"
        "        *) tiles=$tiles,$item ;;\n"
        "        esac\n"
        "      done\n"
        "      visible=${tiles#,}\n"
        "    fi\n"
        "    pick \"$visible\" \"$@\"\n"
        "  )\"\n"
        "  [ -z \"$1\" ] ||\n"
        "    export ZE_ENABLE_PCI_ID_DEVICE_ORDER=1 ZE_FLAT_DEVICE_HIERARCHY=FLAT "
        "ZE_AFFINITY_MASK=\"$1\"\n"
        "}\n",
    [USES_MIG] =
        "\n"
        "# MIG instances go by their UUIDs, which differ from host to host. $5 is the planned "
        "host's.\n"
        "mig() {\n"
        "  nvidia \"$1\" \"$2\" \"$3\" \"$4\" \"$(\n"
        "    all=$(nvidia-smi -L 2>/dev/null | tr -d ')' |\n"
        "      awk '/UUID/ { n += (/^GPU/ || id[n] ~ /^MIG/); id[n] = $NF }\n"
        "           END { for (i = 1; i <= n; i++) printf \"%s,\", id[i] }')\n"
        "    if [ \"$(granted)\" = all ]; then echo \"${all:-$5}\"; else at \"${all:-$5}\" "
        "\"$(granted)\"; fi\n"
        "  )\"\n"
        "}\n"};

typedef struct {
  dart_job_t *job;
  dart_intern_t commands; /* "" is that of a rank without a GPU */
  int32_t **of_binding;   /* each host class's numbers in `commands` */
  int32_t largest;        /* the host class with the most ranks */
  unsigned setters;       /* a bit for each that is called */
  dart_buffer_t command;
  dart_arena_t arena;
} wrapper_t;

/* What the commands of one host class have in common. */
typedef struct {
  int32_t count, tiles; /* one more than the highest index, and than the highest part */
  int32_t num_ranks;    /* that have a GPU */
  int32_t next_slot[DART_LIMIT_DEVICES]; /* of the ranks whose first GPU is that device */
  dart_vendor_t vendor;
  bool has_instances;
} host_gpus_t;

static bool is_numbered_gpu(const dart_layout_t *layout, int32_t number) {
  return layout->devices[number].index >= 0 &&
         layout->devices[number].vendor != DART_VENDOR_OTHER &&
         dart_device_is_dealt(layout, &layout->devices[number]);
}

/* GPUs come first among a share's devices. -1 if it has none that a variable could name. */
static int32_t first_gpu(const dart_host_class_t *host_class, int32_t local) {
  const dart_share_t *share = &host_class->shares[local];
  return share->num_devices > 0 && is_numbered_gpu(host_class->layout, share->devices[0])
             ? share->devices[0]
             : -1;
}

/* Slots number the ranks in the order of their GPUs, so a part of the GPUs is dealt alike. */
static host_gpus_t survey_gpus(const dart_host_class_t *host_class) {
  const dart_layout_t *layout = host_class->layout;
  host_gpus_t host = {.tiles = 1};
  for (int32_t local = 0; local < host_class->bindings.count; local++)
    if (first_gpu(host_class, local) >= 0)
      host.next_slot[first_gpu(host_class, local)]++;
  for (int32_t number = 0; number < layout->num_devices; number++) {
    const dart_layout_device_t *gpu = &layout->devices[number];
    if (!is_numbered_gpu(layout, number))
      continue;
    host.num_ranks += host.next_slot[number];
    host.next_slot[number] = host.num_ranks - host.next_slot[number];
    host.count = gpu->index + 1;
    host.tiles = DART_MAX(host.tiles, gpu->part + 1);
    host.vendor = gpu->vendor;
    host.has_instances |= gpu->vendor == DART_VENDOR_NVIDIA &&
                          (gpu->part >= 0 || dart_skip_word(gpu->identity.uuid, "MIG-"));
  }
  return host;
}

/* What CUDA_VISIBLE_DEVICES takes for each GPU. A topology file may have any text for a UUID. */
static void append_instances(const dart_layout_t *layout, dart_buffer_t *command) {
  const char *separator = " ";
  for (int32_t number = 0; number < layout->num_devices; number++) {
    const char *uuid = layout->devices[number].identity.uuid;
    if (!is_numbered_gpu(layout, number))
      continue;
    if (*uuid && dart_is_plain_name(uuid))
      dart_buffer_printf(command, "%s%s", separator, uuid);
    else
      dart_buffer_printf(command, "%s%d", separator, layout->devices[number].index);
    separator = ",";
  }
}

static void write_command(wrapper_t *wrapper, const dart_host_class_t *host_class, int32_t local,
                          host_gpus_t *host) {
  const dart_share_t *share = &host_class->shares[local];
  dart_buffer_t *command = &wrapper->command;
  dart_buffer_truncate(command, 0);
  if (first_gpu(host_class, local) < 0)
    return;
  wrapper->setters |= 1U << host->vendor | (unsigned)host->has_instances << USES_MIG;
  dart_buffer_append_text(command, host->has_instances ? "mig" : dart_vendor_names[host->vendor]);
  for (int32_t i = 0; i < share->num_devices; i++)
    if (is_numbered_gpu(host_class->layout, share->devices[i]))
      dart_buffer_printf(command, "%c%d", i > 0 ? ',' : ' ',
                         host_class->layout->devices[share->devices[i]].index);
  dart_buffer_printf(command, " %d %d %d", host->next_slot[share->devices[0]]++, host->num_ranks,
                     host->count);
  if (host->vendor == DART_VENDOR_INTEL)
    dart_buffer_printf(command, " %d", host->tiles);
  if (host->has_instances)
    append_instances(host_class->layout, command);
}

static dart_ret_t number_commands(wrapper_t *wrapper) {
  const dart_job_t *job = wrapper->job;
  DART_TRY(DART_ARENA_ALLOC(&wrapper->arena, wrapper->of_binding, job->num_host_classes));
  for (int32_t number = 0; number < job->num_host_classes; number++) {
    const dart_host_class_t *host_class = &job->host_classes[number];
    host_gpus_t host = survey_gpus(host_class);
    DART_TRY(
        DART_ARENA_ALLOC(&wrapper->arena, wrapper->of_binding[number], host_class->bindings.count));
    for (int32_t local = 0; local < host_class->bindings.count; local++) {
      write_command(wrapper, host_class, local, &host);
      DART_TRY(dart_buffer_status(&wrapper->command));
      DART_TRY(dart_intern_add(&wrapper->commands, dart_buffer_text(&wrapper->command),
                               wrapper->command.size, &wrapper->of_binding[number][local]));
    }
    if (host_class->bindings.count > job->host_classes[wrapper->largest].bindings.count)
      wrapper->largest = number;
  }
  if (wrapper->setters == 0)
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
  dart_buffer_printf(text,
                     "#!/bin/sh\n"
                     "# Gives each rank its nearest GPUs, of those that the job was given. Launch "
                     "as planned, with this\n# script before the program.\n%s",
                     picking);
  for (int setter = 0; setter < NUM_SETTERS; setter++)
    if (wrapper->setters >> setter & 1)
      dart_buffer_append_text(text, setters[setter]);
  dart_buffer_printf(text, "\nrank=%s\n", by_local_rank ? local_rank : global_rank);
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
