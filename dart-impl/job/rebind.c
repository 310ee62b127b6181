#include "job/rebind.h"

#include <stdlib.h>

#include "base/array.h"
#include "job/builder.h"
#include "job/io/wire.h"

typedef struct {
  const dart_job_t *job;
  dart_rebinder_t *change;
  void *context;
  int32_t idle_mhz; /* unless 0, the base clock of hosts with no unit */
  dart_job_builder_t *builder;
  int32_t *layout_of_host_class; /* the builder's number plus 1, or 0 */
  const int32_t *class_of_host;  /* may be NULL */
  int32_t *bindings_of_class;    /* the builder's number plus 1, or 0 */
  int32_t *unit_ids;
  int32_t id_capacity;
} rebinding_t;

static dart_ret_t change_bindings(rebinding_t *work, int32_t host, dart_host_bindings_t *bindings) {
  const dart_host_bindings_t *old = &dart_job_host_class(work->job, host)->bindings;
  dart_cpuset_t mask = {0};
  for (int32_t index = 0; index < old->count; index++) {
    dart_binding_t binding = old->at[index];
    dart_cpuset_clear(&mask);
    dart_cpulist_add_to(binding.mask, &mask);
    DART_TRY(work->change(work->context, work->unit_ids[index], &mask, &binding.settings));
    DART_TRY(dart_host_bindings_append_on(bindings, &binding, &mask));
  }
  return DART_OK;
}

static dart_ret_t find_bindings(rebinding_t *work, int32_t host, int32_t layout, int32_t *number) {
  int32_t *known = work->class_of_host ? &work->bindings_of_class[work->class_of_host[host]] : NULL;
  if (known && *known > 0) {
    *number = *known - 1;
    return DART_OK;
  }
  dart_host_bindings_t bindings = {0};
  dart_ret_t result = change_bindings(work, host, &bindings);
  if (result == DART_OK)
    result = dart_job_builder_add_bindings(work->builder, layout, &bindings, number);
  dart_host_bindings_release(&bindings);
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

static dart_ret_t add_host(rebinding_t *work, int32_t host) {
  const dart_job_t *job = work->job;
  int32_t *layout = &work->layout_of_host_class[job->hosts[host].host_class];
  if (*layout == 0) {
    const dart_host_class_t *host_class = dart_job_host_class(job, host);
    DART_TRY(work->idle_mhz > 0 && host_class->bindings.count == 0
                 ? add_layout_with_clock(work->builder, host_class->layout, work->idle_mhz, layout)
                 : dart_job_builder_add_layout(work->builder, host_class->layout, layout));
    ++*layout;
  }
  dart_host_spec_t spec = {.name = dart_job_host_name(job, host),
                           .memory_mib = dart_job_memory_mib(job, host),
                           .boot_id = (uint64_t)job->hosts[host].machine + 1};
  const int32_t num_bindings = dart_job_host_class(job, host)->bindings.count;
  DART_TRY(DART_RESERVE(work->unit_ids, work->id_capacity, num_bindings));
  for (int32_t index = 0; index < num_bindings; index++)
    work->unit_ids[index] = dart_job_unit_at(job, host, index);
  spec.unit_ids = work->unit_ids;
  DART_TRY(find_bindings(work, host, *layout - 1, &spec.bindings));
  return dart_job_builder_add_host(work->builder, &spec);
}

static dart_ret_t rebind(rebinding_t work, dart_job_t **changed) {
  const dart_job_t *job = work.job;
  work.layout_of_host_class = DART_NEW(int32_t, job->num_host_classes);
  work.bindings_of_class = DART_NEW(int32_t, work.class_of_host ? job->num_hosts : 0);
  dart_ret_t result = work.layout_of_host_class && work.bindings_of_class
                          ? dart_job_builder_new(job->name, &work.builder)
                          : DART_ERR_NOMEM;
  for (int32_t host = 0; host < job->num_hosts && result == DART_OK; host++)
    if (!job->hosts[host].is_implied)
      result = add_host(&work, host);
  if (result == DART_OK)
    result = dart_job_builder_finish(work.builder, changed);
  if (result == DART_OK) {
    (*changed)->network = dart_network_retain(job->network);
    (*changed)->launched_tasks = job->launched_tasks;
  }
  dart_job_builder_destroy(work.builder);
  free(work.layout_of_host_class);
  free(work.bindings_of_class);
  free(work.unit_ids);
  return result;
}

dart_ret_t dart_job_rebind(const dart_job_t *job, const int32_t *class_of_host,
                           dart_rebinder_t *change, void *context, dart_job_t **changed) {
  return rebind((rebinding_t){job, change, context, .class_of_host = class_of_host}, changed);
}

static dart_ret_t apply_settings(void *stated, int32_t unit, dart_cpuset_t *mask,
                                 dart_unit_settings_t *settings) {
  (void)unit;
  (void)mask;
  dart_unit_settings_override(settings, *(const dart_unit_settings_t *)stated);
  return DART_OK;
}

dart_ret_t dart_job_restate(const dart_job_t *job, dart_unit_settings_t stated,
                            dart_job_t **changed) {
  dart_usage_t *usage = NULL;
  dart_ret_t result = dart_usage_copy(job->usage, &usage);
  if (result == DART_OK)
    result = rebind((rebinding_t){job, apply_settings, &stated, .idle_mhz = stated.mhz}, changed);
  if (result == DART_OK)
    (*changed)->usage = usage;
  else
    dart_usage_destroy(usage);
  return result;
}
