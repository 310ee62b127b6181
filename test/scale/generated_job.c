#include "scale/generated_job.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/intern.h"
#include "discover/exchange.h"
#include "hardware/describe.h"
#include "job/io/wire.h"

const char *const order_names[NUM_ORDERS] = {"blocks", "nodes", "sockets", "shuffled"};

enum {
  MOST_NODE_UNITS = 128,
  NUMA_MIB = 32768,
  SPREAD_MIB = 256
};

typedef struct {
  job_recipe_t recipe;
  int32_t num_nodes;
  int32_t *unit_on_core;      /* for each core of the job; -1 for an idle one */
  dart_host_bindings_t cores; /* a binding on each core of a node */
  dart_host_report_t of_layout[MOST_LAYOUTS];
} cluster_t;

static uint64_t random_at(int32_t first, int32_t second) {
  const int32_t key[2] = {first, second};
  return dart_hash(key, sizeof key);
}

static int32_t core_of_unit(const cluster_t *cluster, int32_t unit) {
  const int32_t each = cluster->recipe.node_units;
  switch (cluster->recipe.order) {
  case ORDER_NODES:
    return unit % cluster->num_nodes * each + unit / cluster->num_nodes;
  case ORDER_SOCKETS:
    return unit / each * each + unit % 2 * (each / 2) + unit % each / 2;
  default:
    return unit;
  }
}

static dart_ret_t place_units(cluster_t *cluster) {
  const int32_t num_cores = cluster->num_nodes * cluster->recipe.node_units;
  int32_t *units = cluster->unit_on_core = DART_NEW(int32_t, num_cores);
  if (!units)
    return DART_ERR_NOMEM;
  for (int32_t core = 0; core < num_cores; core++)
    units[core] = -1;
  for (int32_t unit = 0; unit < cluster->recipe.num_units; unit++)
    units[core_of_unit(cluster, unit)] = unit;
  /* Unit 0 stays, so that the first node is the root of the exchange. */
  for (int32_t core = 2;
       cluster->recipe.order == ORDER_SHUFFLED && core < cluster->recipe.num_units; core++) {
    const int32_t other = 1 + (int32_t)(random_at(core, -1) % (uint64_t)core);
    units[core] = units[other];
    units[other] = core;
  }
  return DART_OK;
}

static dart_ret_t describe_nodes(cluster_t *cluster) {
  const char *topology = cluster->recipe.node_units == MOST_NODE_UNITS
                             ? "pack:2 numa:4 l3:2 l2:8 l1d:1 core:1 pu:2"
                             : "pack:2 l3:1 numa:2 l2:14 l1d:1 core:1 pu:2";
  for (int32_t i = 0; i < cluster->recipe.num_layouts; i++) {
    dart_host_report_t *report = &cluster->of_layout[i];
    DART_TRY(dart_describe_topology(topology, 2000 + 100 * i, &report->layout, NULL));
    DART_TRY(dart_host_report_finish(report));
  }
  for (int32_t core = 0; core < cluster->recipe.node_units; core++) {
    dart_cpuset_t mask = {0};
    dart_layout_core_cpus(cluster->of_layout[0].layout, core, &mask);
    DART_TRY(dart_host_bindings_add(&cluster->cores, &mask, NULL, (dart_unit_settings_t){0}));
  }
  return DART_OK;
}

typedef struct {
  dart_host_report_t report; /* borrows all that it points to */
  dart_binding_t bindings[MOST_NODE_UNITS];
  int32_t unit_ids[MOST_NODE_UNITS];
} leader_t;

/* Valid until the next node is surveyed. */
static void survey_node(cluster_t *cluster, int32_t node, leader_t *leader) {
  const int32_t *units = cluster->unit_on_core + (size_t)node * (size_t)cluster->recipe.node_units;
  int32_t count = 0;
  for (int32_t core = 0; core < cluster->recipe.node_units; core++) {
    if (units[core] < 0)
      continue;
    int32_t place = count++;
    for (; place > 0 && leader->unit_ids[place - 1] > units[core]; place--) {
      leader->unit_ids[place] = leader->unit_ids[place - 1];
      leader->bindings[place] = leader->bindings[place - 1];
    }
    leader->unit_ids[place] = units[core];
    leader->bindings[place] = cluster->cores.at[core];
  }
  const dart_host_bindings_t bindings = {.at = leader->bindings, .count = count};
  dart_host_report_t *model = &cluster->of_layout[node % cluster->recipe.num_layouts];
  dart_buffer_truncate(&model->packed[DART_DETAIL_BINDINGS], 0);
  dart_host_bindings_pack(&bindings, &model->packed[DART_DETAIL_BINDINGS]);
  for (int32_t i = 0; i < model->layout->num_memories; i++)
    model->layout->memories[i].typical_mib = NUMA_MIB - (int32_t)(random_at(node, i) % SPREAD_MIB);
  leader->report = *model;
  leader->report.bindings = bindings;
  leader->report.unit_ids = leader->unit_ids;
  leader->report.boot_id = (uint32_t)(random_at(node, -2) >> 38) | 1;
  snprintf(leader->report.name, sizeof leader->report.name, "nid%06d.hpc.example", node);
}

static dart_messages_t messages_of(const exchange_t *exchange, const gathered_t *gathered) {
  return (dart_messages_t){exchange->num_nodes, gathered->bytes.data, gathered->starts};
}

static dart_ret_t ask_leaders(cluster_t *cluster, exchange_t *exchange) {
  leader_t leader;
  survey_node(cluster, 0, &leader);
  dart_exchange_sample(&leader.report, &exchange->sample);
  exchange->layout_bytes = (size_t)DART_MIN(cluster->recipe.num_layouts, cluster->num_nodes) *
                           leader.report.packed[DART_DETAIL_LAYOUT].size;
  for (int32_t node = 0; node < cluster->num_nodes; node++) {
    survey_node(cluster, node, &leader);
    DART_TRY(dart_exchange_summary(&leader.report, &exchange->sample, &exchange->summaries.bytes));
    exchange->summaries.starts[node + 1] = (int)exchange->summaries.bytes.size;
  }
  DART_TRY(
      dart_exchange_requests(messages_of(exchange, &exchange->summaries), &exchange->requests));
  for (int32_t node = 0; node < cluster->num_nodes; node++) {
    survey_node(cluster, node, &leader);
    DART_TRY(
        dart_exchange_details(&leader.report, node, &exchange->requests, &exchange->details.bytes));
    exchange->details.starts[node + 1] = (int)exchange->details.bytes.size;
  }
  return DART_OK;
}

dart_ret_t exchange_prepare(job_recipe_t recipe, exchange_t *exchange) {
  cluster_t cluster = {.recipe = recipe,
                       .num_nodes = (recipe.num_units + recipe.node_units - 1) / recipe.node_units};
  *exchange = (exchange_t){.num_nodes = cluster.num_nodes,
                           .summaries.starts = DART_NEW(int, cluster.num_nodes + 1),
                           .details.starts = DART_NEW(int, cluster.num_nodes + 1)};
  dart_ret_t result = exchange->summaries.starts && exchange->details.starts ? place_units(&cluster)
                                                                             : DART_ERR_NOMEM;
  if (result == DART_OK)
    result = describe_nodes(&cluster);
  if (result == DART_OK)
    result = ask_leaders(&cluster, exchange);
  for (int32_t i = 0; i < recipe.num_layouts; i++)
    dart_host_report_release(&cluster.of_layout[i]);
  dart_host_bindings_release(&cluster.cores);
  free(cluster.unit_on_core);
  return result;
}

void exchange_release(exchange_t *exchange) {
  dart_buffer_release(&exchange->sample);
  dart_buffer_release(&exchange->requests);
  dart_buffer_release(&exchange->summaries.bytes);
  dart_buffer_release(&exchange->details.bytes);
  free(exchange->summaries.starts);
  free(exchange->details.starts);
}

dart_ret_t exchange_collect(const exchange_t *exchange, dart_buffer_t *wire) {
  const dart_messages_t summaries = messages_of(exchange, &exchange->summaries);
  dart_buffer_t requests = {0};
  const dart_ret_t result = dart_exchange_requests(summaries, &requests);
  dart_buffer_release(&requests);
  DART_TRY(result);
  dart_job_t *job = NULL;
  DART_TRY(dart_exchange_job(&exchange->sample, summaries,
                             messages_of(exchange, &exchange->details), &job));
  dart_job_pack(job, wire);
  dart_job_destroy(job);
  return dart_buffer_status(wire);
}

dart_ret_t exchange_receive(const dart_buffer_t *wire, dart_job_t **job) {
  dart_unpacker_t in = dart_unpacker_of(wire->data, wire->size);
  return dart_job_unpack(&in, job);
}

size_t exchange_bytes_received(const exchange_t *exchange, const dart_buffer_t *wire) {
  const size_t by_root = exchange->summaries.bytes.size + exchange->details.bytes.size +
                         2 * sizeof(int) * (size_t)exchange->num_nodes;
  const size_t by_leader = exchange->sample.size + exchange->requests.size + wire->size;
  return DART_MAX(by_root, by_leader);
}

dart_ret_t generate_job(job_recipe_t recipe, dart_job_t **job) {
  exchange_t exchange;
  dart_buffer_t wire = {0};
  dart_ret_t result = exchange_prepare(recipe, &exchange);
  if (result == DART_OK)
    result = exchange_collect(&exchange, &wire);
  if (result == DART_OK)
    result = exchange_receive(&wire, job);
  exchange_release(&exchange);
  dart_buffer_release(&wire);
  return result;
}
