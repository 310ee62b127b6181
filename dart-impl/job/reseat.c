#include "job/reseat.h"

#include <stdlib.h>

#include "base/array.h"
#include "job/builder.h"
#include "job/layout_pack.h"
#include "job/network.h"

typedef struct {
  const dart_job_t *job;
  dart_reseater_t *change;
  void *context;
  int32_t idle_mhz; /* unless 0, the base clock of hosts with no unit */
  dart_job_builder_t *builder;
  int32_t *layout_of_shape;     /* the builder's number plus 1, or 0 */
  const int32_t *class_of_host; /* may be NULL */
  int32_t *seating_of_class;    /* the builder's number plus 1, or 0 */
  int32_t *unit_ids;
  int32_t id_capacity;
} reseating_t;

static dart_ret_t seat_again(reseating_t *work, int32_t host, dart_seating_t *seating) {
  const dart_seating_t *old = &dart_job_shape(work->job, host)->seating;
  dart_cpuset_t mask = {0};
  dart_cpuset_t cpuset = {0};
  for (int32_t seat = 0; seat < old->count; seat++) {
    dart_seat_settings_t settings = old->seats[seat].settings;
    dart_cpuset_clear(&mask);
    dart_cpuset_clear(&cpuset);
    dart_cpulist_add_to(old->seats[seat].mask, &mask);
    dart_cpulist_add_to(old->seats[seat].cpuset, &cpuset);
    DART_TRY(work->change(work->context, work->unit_ids[seat], &mask, &settings));
    DART_TRY(dart_seating_add(seating, &mask, &cpuset, settings));
  }
  return DART_OK;
}

static dart_ret_t find_seating(reseating_t *work, int32_t host, int32_t layout, int32_t *number) {
  int32_t *known = work->class_of_host ? &work->seating_of_class[work->class_of_host[host]] : NULL;
  if (known && *known > 0) {
    *number = *known - 1;
    return DART_OK;
  }
  dart_seating_t seating = {0};
  dart_ret_t result = seat_again(work, host, &seating);
  if (result == DART_OK)
    result = dart_job_builder_add_seating(work->builder, layout, &seating, number);
  dart_seating_release(&seating);
  if (result == DART_OK && known)
    *known = *number + 1;
  return result;
}

static dart_ret_t add_layout_with_clock(dart_job_builder_t *builder, const dart_layout_t *layout,
                                        int32_t mhz, int32_t *number) {
  dart_buffer_t bytes = {0};
  dart_layout_t *copy = NULL;
  dart_layout_pack(layout, true, &bytes);
  dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
  dart_ret_t result = dart_buffer_status(&bytes);
  if (result == DART_OK)
    result = dart_layout_unpack(&in, &copy);
  for (int32_t kind = 0; result == DART_OK && kind < copy->num_kinds; kind++) {
    copy->kinds[kind].base_mhz = mhz;
    copy->kinds[kind].source = DART_MHZ_SETTING;
  }
  if (result == DART_OK)
    result = dart_job_builder_add_layout(builder, copy, number);
  dart_layout_release(copy);
  dart_buffer_release(&bytes);
  return result;
}

static dart_ret_t add_host(reseating_t *work, int32_t host) {
  const dart_job_t *job = work->job;
  int32_t *layout = &work->layout_of_shape[job->hosts[host].shape];
  if (*layout == 0) {
    const dart_shape_t *shape = dart_job_shape(job, host);
    DART_TRY(work->idle_mhz > 0 && shape->seating.count == 0
                 ? add_layout_with_clock(work->builder, shape->layout, work->idle_mhz, layout)
                 : dart_job_builder_add_layout(work->builder, shape->layout, layout));
    ++*layout;
  }
  dart_host_spec_t spec = {.name = dart_job_host_name(job, host),
                           .memory_mib = dart_job_memory_mib(job, host),
                           .boot_id = (uint64_t)job->hosts[host].machine + 1};
  const int32_t num_seats = dart_job_shape(job, host)->seating.count;
  DART_TRY(DART_RESERVE(work->unit_ids, work->id_capacity, num_seats));
  for (int32_t seat = 0; seat < num_seats; seat++)
    work->unit_ids[seat] = dart_job_unit_at(job, host, seat);
  spec.unit_ids = work->unit_ids;
  DART_TRY(find_seating(work, host, *layout - 1, &spec.seating));
  return dart_job_builder_add_host(work->builder, &spec);
}

static dart_ret_t reseat(reseating_t work, dart_job_t **changed) {
  const dart_job_t *job = work.job;
  work.layout_of_shape = DART_NEW(int32_t, job->num_shapes);
  work.seating_of_class = DART_NEW(int32_t, work.class_of_host ? job->num_hosts : 0);
  dart_ret_t result = work.layout_of_shape && work.seating_of_class
                          ? dart_job_builder_new(job->name, &work.builder)
                          : DART_ERR_NOMEM;
  for (int32_t host = 0; host < job->num_hosts && result == DART_OK; host++)
    if (!job->hosts[host].is_implied)
      result = add_host(&work, host);
  if (result == DART_OK)
    result = dart_job_builder_finish(work.builder, changed);
  if (result == DART_OK)
    (*changed)->network = dart_network_retain(job->network);
  dart_job_builder_destroy(work.builder);
  free(work.layout_of_shape);
  free(work.seating_of_class);
  free(work.unit_ids);
  return result;
}

dart_ret_t dart_job_reseat(const dart_job_t *job, dart_reseater_t *change, void *context,
                           dart_job_t **changed) {
  return dart_job_reseat_alike(job, NULL, change, context, changed);
}

dart_ret_t dart_job_reseat_alike(const dart_job_t *job, const int32_t *class_of_host,
                                 dart_reseater_t *change, void *context, dart_job_t **changed) {
  return reseat((reseating_t){job, change, context, .class_of_host = class_of_host}, changed);
}

static dart_ret_t apply_settings(void *stated, int32_t unit, dart_cpuset_t *mask,
                                 dart_seat_settings_t *settings) {
  (void)unit;
  (void)mask;
  dart_seat_settings_override(settings, *(const dart_seat_settings_t *)stated);
  return DART_OK;
}

dart_ret_t dart_job_restate(const dart_job_t *job, dart_seat_settings_t stated,
                            dart_job_t **changed) {
  return reseat((reseating_t){job, apply_settings, &stated, .idle_mhz = stated.mhz}, changed);
}

void dart_seat_settings_override(dart_seat_settings_t *settings, dart_seat_settings_t stated) {
  settings->quota = stated.quota > 0 ? stated.quota : settings->quota;
  settings->mhz = stated.mhz > 0 ? stated.mhz : settings->mhz;
  settings->max_threads = stated.max_threads > 0 ? stated.max_threads : settings->max_threads;
  settings->omp_threads = stated.omp_threads > 0 ? stated.omp_threads : settings->omp_threads;
}
