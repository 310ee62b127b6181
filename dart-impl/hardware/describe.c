#include "hardware/describe.h"

#include <stdio.h>

#include "hardware/topology.h"
#include "job/builder.h"

dart_ret_t dart_describe_topology(const char *topology, int32_t mhz, dart_layout_t **layout,
                                  char host_name[DART_LOCALITY_HOST_MAX_SIZE]) {
  hwloc_topology_t loaded = NULL;
  DART_TRY(dart_topology_load(topology, &loaded));
  dart_cpuset_t cpus = {0};
  dart_cpuset_t memories = {0};
  const dart_topology_view_t view = {&cpus, &memories, mhz,
                                     .may_ask_papi = !topology && !dart_topology_is_replaced()};
  dart_ret_t result = dart_cpuset_from_hwloc(hwloc_topology_get_allowed_cpuset(loaded), &cpus);
  if (result == DART_OK)
    result = dart_cpuset_from_hwloc(hwloc_topology_get_allowed_nodeset(loaded), &memories);
  if (result == DART_OK)
    result = dart_layout_from_topology(loaded, &view, layout);
  const char *name = hwloc_obj_get_info_by_name(hwloc_get_root_obj(loaded), "HostName");
  if (host_name)
    snprintf(host_name, DART_LOCALITY_HOST_MAX_SIZE, "%s", name ? name : "");
  hwloc_topology_destroy(loaded);
  return result;
}

static dart_ret_t bind_units(const dart_layout_t *layout, int count, const char *const *unit_cpus,
                             dart_host_bindings_t *bindings) {
  dart_cpuset_t mask = {0};
  for (int unit = 0; unit < count; unit++) {
    if (!unit_cpus[unit])
      return DART_FAIL(DART_ERR_INVAL, "the CPUs of unit %d are NULL", unit);
    dart_ret_t result = dart_layout_parse_cpus(layout, unit_cpus[unit], &mask);
    if (result == DART_OK)
      result = dart_host_bindings_add(bindings, &mask, NULL, (dart_unit_settings_t){0});
    if (result != DART_OK)
      return DART_FAIL_WITHIN(result, "unit %d on '%.80s'", unit, unit_cpus[unit]);
  }
  return DART_OK;
}

static dart_ret_t copy_node(dart_job_builder_t *builder, dart_layout_t *layout,
                            const dart_host_bindings_t *bindings, const char *stated_name,
                            int num_nodes) {
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  /* A card described alone is a node. Its name would make the builder attach it to a host. */
  const bool keeps_name = num_nodes == 1 && *stated_name && dart_card_number(stated_name, name) < 0;
  dart_host_spec_t host = {.name = keeps_name ? stated_name : name};
  int32_t layout_number = 0;
  DART_TRY(dart_job_builder_add_layout(builder, layout, &layout_number));
  DART_TRY(dart_job_builder_add_bindings(builder, layout_number, bindings, &host.bindings));
  for (int node = 0; node < num_nodes; node++) {
    snprintf(name, sizeof name, "node%d", node);
    DART_TRY(dart_job_builder_add_host(builder, &host));
  }
  return DART_OK;
}

static dart_ret_t check_counts(int num_nodes, int units_per_node, int mhz) {
  if (num_nodes < 1 || num_nodes > DART_LIMIT_HOSTS)
    return DART_FAIL(DART_ERR_INVAL, "%d nodes: there must be from 1 to the limit of %d", num_nodes,
                     DART_LIMIT_HOSTS);
  if (units_per_node < 0 || (int64_t)units_per_node * num_nodes > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "%d units a node: a job has from 0 to the limit of %d units",
                     units_per_node, DART_LIMIT_UNITS);
  if (mhz < 0 || mhz > DART_LIMIT_MHZ)
    return DART_FAIL(DART_ERR_INVAL, "%d MHz: a clock is from 1 to the limit of %d", mhz,
                     DART_LIMIT_MHZ);
  return DART_OK;
}

dart_ret_t dart_job_describe(const char *topology, int num_nodes, int units_per_node,
                             const char *const *unit_cpus, int mhz, dart_job_t **job_out) {
  DART_REQUIRE(job_out);
  *job_out = NULL;
  DART_TRY(check_counts(num_nodes, units_per_node, mhz));
  if (units_per_node > 0)
    DART_REQUIRE(unit_cpus);
  char name[DART_LOCALITY_HOST_MAX_SIZE];
  dart_layout_t *layout = NULL;
  DART_TRY(dart_describe_topology(topology, mhz, &layout, name));
  dart_host_bindings_t bindings = {0};
  dart_job_builder_t *builder = NULL;
  dart_ret_t result = bind_units(layout, units_per_node, unit_cpus, &bindings);
  if (result == DART_OK)
    result = dart_job_builder_new(NULL, &builder);
  if (result == DART_OK)
    result = copy_node(builder, layout, &bindings, name, num_nodes);
  if (result == DART_OK)
    result = dart_job_builder_finish(builder, job_out);
  dart_job_builder_destroy(builder);
  dart_host_bindings_release(&bindings);
  dart_layout_release(layout);
  return result;
}
