#include "text_devices.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/ranges.h"
#include "domain/build.h"
#include "domain/devices.h"
#include "job/host_class.h"

enum {
  LIST_COLUMNS = 32
};

static dart_ret_t put_users(dump_lines_t *lines, const dart_job_t *job, dart_device_ref_t ref) {
  const dart_host_class_t *host_class = dart_job_host_class(job, ref.host);
  int32_t *units = DART_NEW(int32_t, host_class->bindings.count);
  if (!units)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t binding = 0; binding < host_class->bindings.count; binding++)
    for (int32_t i = 0; i < host_class->shares[binding].num_devices; i++)
      if (host_class->shares[binding].devices[i] == ref.number)
        units[count++] = dart_job_unit_at(job, ref.host, binding);
  if (count > 0) {
    dart_buffer_append_text(&lines->item, count > 1 ? "units " : "unit ");
    dart_ranges_format(units, count, LIST_COLUMNS, &lines->item);
    dump_line_put(lines, DUMP_PLAIN);
  }
  free(units);
  return DART_OK;
}

static dart_ret_t print_device(dump_lines_t *lines, const dart_job_t *job, dart_device_ref_t ref,
                               size_t indent) {
  const dart_layout_device_t *device = dart_job_device(job, ref);
  dump_line_start(lines, indent, 4);
  dart_buffer_append_text(&lines->item, dart_device_kind_names[device->kind]);
  if (device->vendor != DART_VENDOR_OTHER)
    dart_buffer_printf(&lines->item, " %s", dart_vendor_names[device->vendor]);
  if (device->index >= 0)
    dart_buffer_printf(&lines->item, " %d", device->index);
  dart_buffer_append_text(&lines->item, *device->name ? " " : "");
  dart_append_printable(&lines->item, device->name);
  dump_line_put(lines, DUMP_PLAIN);
  dart_append_printable(&lines->item, device->pci);
  if (device->part >= 0)
    dart_buffer_printf(&lines->item, "%spart %d", *device->pci ? " " : "", device->part);
  dump_line_put(lines, DUMP_PLAIN);
  if (dart_device_numa(device) >= 0)
    dump_line_printf(
        lines, DUMP_PLAIN, "NUMA node %d",
        dart_job_host_class(job, ref.host)->layout->memories[dart_device_numa(device)].os_index);
  if (!dart_job_may_use(job, ref))
    dump_line_printf(lines, DUMP_FAINT, "not usable");
  DART_TRY(put_users(lines, job, ref));
  return dump_line_end(lines);
}

dart_ret_t dump_print_node_devices(dump_lines_t *lines, const dart_domain_t *node, size_t indent) {
  dart_device_list_t list = {0};
  dart_ret_t result = dart_domain_list_devices(node, DART_DEVICE_ANY, &list);
  for (int32_t i = 0; i < list.count && result == DART_OK; i++)
    result = print_device(lines, node->private_store->job, list.at[i], indent);
  free(list.at);
  return result;
}

/* Adds the assignable GPUs' indexes to `gpus`, and fabric cards' names to `cards`, unless NULL. */
static dart_ret_t gather(const dart_domain_t *domain, dart_cpuset_t *gpus, dart_buffer_t *cards) {
  const dart_job_t *job = domain->private_store->job;
  dart_device_list_t list = {0};
  const dart_ret_t result = dart_domain_list_devices(domain, DART_DEVICE_ANY, &list);
  for (int32_t i = 0; i < list.count && result == DART_OK; i++) {
    const dart_layout_device_t *device = dart_job_device(job, list.at[i]);
    if (!dart_host_class_has_device(dart_job_host_class(job, list.at[i].host), device))
      continue;
    if (device->index >= 0)
      dart_cpuset_add(gpus, device->index);
    if (cards && device->kind == DART_DEVICE_FABRIC) {
      dart_buffer_append_text(cards, cards->size > 0 ? "," : "");
      dart_append_printable(cards, *device->name ? device->name : device->pci);
    }
  }
  free(list.at);
  return result;
}

static void put_gpus(dump_lines_t *lines, const dart_cpuset_t *gpus, dump_style_t style) {
  const int32_t count = dart_cpuset_count(gpus);
  if (count == 0)
    return;
  dart_buffer_append_text(&lines->item, count > 1 ? "GPUs " : "GPU ");
  dart_cpuset_format(gpus, &lines->item);
  dump_line_put(lines, style);
}

dart_ret_t dump_put_devices(dump_lines_t *lines, const dart_domain_t *domain) {
  dart_cpuset_t gpus = {0};
  dart_buffer_t cards = {0};
  dart_ret_t result = gather(domain, &gpus, &cards);
  if (result == DART_OK)
    result = dart_buffer_status(&cards);
  put_gpus(lines, &gpus, DUMP_PLAIN);
  dart_buffer_append_text(&lines->item, dart_buffer_text(&cards));
  dump_line_put(lines, DUMP_PLAIN);
  dart_buffer_release(&cards);
  return result;
}

dart_ret_t dump_put_gpus_of_run(dump_lines_t *lines, const dart_domain_t *parent, int first,
                                int end) {
  dart_cpuset_t gpus = {0};
  for (int i = first; i < end; i++) {
    dart_domain_t scratch;
    DART_TRY(gather(dart_domain_child(parent, i, &scratch), &gpus, NULL));
  }
  put_gpus(lines, &gpus, DUMP_FAINT);
  return DART_OK;
}
