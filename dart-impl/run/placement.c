#include "run/placement.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/array.h"
#include "base/task.h"
#include "bind/place.h"
#include "job/builder.h"

typedef struct {
  const dart_ranks_t *ranks;
  const dart_run_options_t *options;
  dart_placement_t *placement;
  dart_visible_gpus_t *visible; /* of each rank */
  dart_host_class_t offered, placed;
  dart_host_bindings_t final; /* with just the GPUs that each rank then sees */
  dart_job_builder_t *builder;
  dart_arena_t arena;
} maker_t;

dart_ret_t dart_run_options_read(const dart_run_options_t *given, dart_run_options_t *options) {
  *options = (dart_run_options_t){0};
  if (given && given->size < offsetof(dart_run_options_t, cards) + sizeof given->cards)
    return DART_FAIL(DART_ERR_INVAL, "the options' size must be sizeof(dart_run_options_t)");
  if (given)
    memcpy(options, given, DART_MIN(given->size, sizeof *options));
  if (options->threads < 0 || options->threads > DART_LIMIT_CPUS || options->reserve < 0 ||
      options->reserve > DART_LIMIT_CPUS)
    return DART_FAIL(DART_ERR_INVAL, "threads and reserved cores are from 0 to the limit of %d",
                     DART_LIMIT_CPUS);
  if ((unsigned)options->pin > DART_PIN_SPREAD || (unsigned)options->gpus > DART_RUN_GPUS_NONE)
    return DART_FAIL(DART_ERR_INVAL, "the options' pin or gpus is none of its constants");
  const dart_task_launcher_t *launcher = dart_task_read(environ).launcher;
  if (options->gpus == DART_RUN_GPUS_DEFAULT)
    options->gpus =
        launcher && launcher->picks_gpu_by_local_rank ? DART_RUN_GPUS_KEEP : DART_RUN_GPUS_OWN;
  return DART_OK;
}

/* Limits a rank to the GPUs among `devices`. */
static dart_ret_t give_gpus(maker_t *maker, const int32_t *devices, int32_t count,
                            dart_binding_t *binding) {
  const dart_layout_t *layout = maker->ranks->layout;
  dart_cpuset_t indexes = {0};
  for (int32_t i = 0; i < count; i++)
    if (layout->devices[devices[i]].kind == DART_DEVICE_GPU &&
        layout->devices[devices[i]].index >= 0)
      dart_cpuset_add(&indexes, layout->devices[devices[i]].index);
  binding->gpu_access = DART_GPUS_LISTED;
  return dart_cpulist_from_set(&maker->arena, &indexes, &binding->gpus);
}

static dart_ret_t offer(maker_t *maker, int32_t rank) {
  const dart_ranks_t *ranks = maker->ranks;
  const dart_gpu_list_t *visible = &maker->visible[rank].visible;
  dart_binding_t binding = ranks->offers->at[rank];
  dart_visible_gpus_find(ranks->layout, &ranks->gpus[rank], &maker->visible[rank]);
  DART_TRY(dart_visible_gpus_state(ranks->layout, &maker->visible[rank], &maker->arena, &binding));
  if (maker->options->gpus == DART_RUN_GPUS_NONE)
    DART_TRY(give_gpus(maker, NULL, 0, &binding));
  else if (maker->options->gpus == DART_RUN_GPUS_KEEP && visible->count > 0)
    DART_TRY(
        give_gpus(maker, &visible->at[ranks->local_ranks[rank] % visible->count], 1, &binding));
  return dart_host_bindings_append(&maker->offered.bindings, &binding);
}

static void add_change(dart_buffer_t *changes, const char *change) {
  dart_buffer_append(changes, change, strlen(change) + 1);
}

static dart_ret_t settle(maker_t *maker, int32_t rank) {
  const dart_run_options_t *options = maker->options;
  const dart_share_t *share = &maker->placed.shares[rank];
  dart_binding_t binding = maker->placed.bindings.at[rank];
  dart_buffer_t *changes = &maker->placement->changes[rank];
  if (options->threads > 0 || maker->offered.bindings.at[rank].settings.omp_threads == 0)
    dart_buffer_printf(changes, "OMP_NUM_THREADS=%d%c", binding.settings.omp_threads, 0);
  if (options->pin != DART_PIN_NONE) {
    dart_buffer_printf(changes, "OMP_PROC_BIND=%s%cOMP_PLACES=%s%c",
                       dart_omp_bind_names[binding.settings.omp_proc_bind], 0,
                       binding.settings.omp_places, 0);
    add_change(changes, "GOMP_CPU_AFFINITY");
    add_change(changes, "KMP_AFFINITY");
  }
  if (options->gpus == DART_RUN_GPUS_OWN && maker->visible[rank].visible.count > 0) {
    dart_visible_gpus_narrow(maker->ranks->layout, &maker->visible[rank], share->devices,
                             share->num_devices, changes);
    DART_TRY(give_gpus(maker, share->devices, share->num_devices, &binding));
  }
  if (options->cards)
    dart_name_cards(maker->ranks->layout, share, changes);
  DART_TRY(dart_buffer_status(changes));
  return dart_host_bindings_append(&maker->final, &binding);
}

static dart_ret_t make(maker_t *maker) {
  const dart_ranks_t *ranks = maker->ranks;
  dart_placement_t *placement = maker->placement;
  const int32_t count = ranks->offers->count;
  DART_TRY(DART_ALLOC(placement->changes, count));
  placement->count = count;
  placement->local_ranks = dart_array_copy(ranks->local_ranks, count, sizeof(int32_t));
  if (!placement->local_ranks)
    return DART_ERR_NOMEM;
  DART_TRY(DART_ARENA_ALLOC(&maker->arena, maker->visible, count));
  for (int32_t rank = 0; rank < count; rank++)
    DART_TRY(offer(maker, rank));
  DART_TRY(dart_place_ranks(&maker->offered, maker->options, &maker->placed, &placement->warning));
  for (int32_t rank = 0; rank < count; rank++)
    DART_TRY(settle(maker, rank));

  /* A many-core card's name would make the builder attach it to a host. */
  char owner[DART_LOCALITY_HOST_MAX_SIZE];
  const bool is_named = *ranks->host_name && dart_card_number(ranks->host_name, owner) < 0;
  dart_host_spec_t host = {.name = is_named ? ranks->host_name : "node0"};
  int32_t layout = 0;
  DART_TRY(dart_job_builder_new(NULL, &maker->builder));
  DART_TRY(dart_job_builder_add_layout(maker->builder, ranks->layout, &layout));
  DART_TRY(dart_job_builder_add_bindings(maker->builder, layout, &maker->final, &host.bindings));
  DART_TRY(dart_job_builder_add_host(maker->builder, &host));
  DART_TRY(dart_job_builder_finish(maker->builder, &placement->job));
  return dart_buffer_status(&placement->warning);
}

dart_ret_t dart_placement_make(const dart_ranks_t *ranks, const dart_run_options_t *options,
                               dart_placement_t **placement) {
  maker_t maker = {ranks, options};
  DART_TRY(DART_ALLOC(maker.placement, 1));
  maker.offered.layout = dart_layout_retain(ranks->layout);
  const dart_ret_t result = make(&maker);
  if (result == DART_OK)
    *placement = maker.placement;
  else
    dart_placement_destroy(maker.placement);
  dart_job_builder_destroy(maker.builder);
  dart_host_class_release(&maker.offered);
  dart_host_class_release(&maker.placed);
  dart_host_bindings_release(&maker.final);
  dart_arena_release(&maker.arena);
  return result;
}

dart_ret_t dart_placement_job(const dart_placement_t *placement, const dart_job_t **job_out) {
  DART_REQUIRE(placement);
  DART_REQUIRE(job_out);
  *job_out = placement->job;
  return DART_OK;
}

dart_ret_t dart_placement_warning(const dart_placement_t *placement, const char **text_out) {
  DART_REQUIRE(placement);
  DART_REQUIRE(text_out);
  *text_out = dart_buffer_text(&placement->warning);
  return DART_OK;
}

void dart_placement_destroy(dart_placement_t *placement) {
  if (!placement)
    return;
  for (int32_t rank = 0; rank < placement->count; rank++)
    dart_buffer_release(&placement->changes[rank]);
  free(placement->changes);
  free(placement->local_ranks);
  dart_job_destroy(placement->job);
  dart_buffer_release(&placement->warning);
  free(placement);
}
