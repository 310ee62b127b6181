#include "discover/network_detect.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/log.h"
#include "base/text.h"
#include "discover/fallback.h"
#include "hardware/process.h"
#include "job/job.h"
#include "network/sources/address.h"
#include "network/sources/site.h"
#include "network/wiring.h"

/* A source with neither `address` nor `load` is the transport's probe. */
typedef struct {
  const char *name;                              /* for DART_NETWORK; may be NULL */
  dart_ret_t (*address)(dart_buffer_t *address); /* if each node knows its own place */
  dart_ret_t (*load)(dart_network_t **network);  /* if unit 0 can learn all of it */
  bool (*is_present)(void);                      /* whether to try it by default */
} source_t;

int32_t dart_node_leader(const dart_job_t *job, int32_t node) {
  if (node == dart_job_node_of(job, 0))
    return 0;
  for (int32_t host = job->nodes[node].first_host; host < job->nodes[node + 1].first_host; host++)
    if (dart_job_host_class(job, host)->bindings.count > 0)
      return dart_job_unit_at(job, host, 0);
  return -1;
}

static dart_ret_t join_addresses(const source_t *source, const dart_job_t *job,
                                 const dart_messages_t *all, dart_network_t **network) {
  const char **addresses = DART_NEW(const char *, job->num_nodes);
  const char **names = addresses ? dart_job_node_names(job) : NULL;
  for (int32_t node = 0; names && node < job->num_nodes; node++)
    addresses[node] = node < all->count ? all->bytes + all->starts[node] : "";
  const dart_ret_t result =
      names ? dart_network_from_addresses(source->name ? source->name : "slurm", addresses, names,
                                          job->num_nodes, network)
            : DART_ERR_NOMEM;
  free(names);
  free(addresses);
  return result;
}

static dart_ret_t find_by_address(const source_t *source, const dart_peer_set_t *all,
                                  const dart_job_t *job, dart_network_t **network) {
  const int32_t node = dart_job_node_of(job, all->rank);
  const bool leads = dart_node_leader(job, node) == all->rank;
  dart_peer_set_t leaders;
  dart_buffer_t address = {0};
  dart_messages_t gathered = {0};
  dart_ret_t result = leads ? source->address(&address) : DART_OK;
  if (leads)
    dart_pack_text(&address, ""); /* ends it with a NUL */
  result = dart_peers_split(all, result, leads ? node : -1, &leaders);
  if (result == DART_OK)
    result = dart_gather_bytes(&leaders, result, &address, &gathered);
  if (result == DART_OK && all->rank == 0)
    result = join_addresses(source, job, &gathered, network);
  dart_gathered_release(&gathered);
  dart_buffer_release(&address);
  dart_peers_release(&leaders);
  return result;
}

static dart_ret_t find_by_loading(const source_t *source, const dart_job_t *job,
                                  dart_network_t **network) {
  dart_network_t *whole = NULL;
  dart_ret_t result = source->load(&whole);
  if (result == DART_OK)
    result = dart_network_bind_to_job(whole, job, network);
  dart_network_destroy(whole);
  return result;
}

/* Collective. Only rank 0 gets the network. The caller must still agree on the result. */
static dart_ret_t find(const source_t *source, const dart_peer_set_t *all, const dart_job_t *job,
                       dart_network_t **network) {
  if (source->address)
    return find_by_address(source, all, job, network);
  if (source->load)
    return all->rank == 0 ? find_by_loading(source, job, network) : DART_OK;
  dart_probe_report_t report = {0};
  if (!all->transport.probe)
    return DART_FAIL(DART_ERR_INVAL, "this transport cannot time messages between nodes");
  DART_TRY(all->transport.probe(&all->transport, job, network, &report));
  if (report.num_placed < report.num_nodes)
    dart_log(DART_LOG_WARN, "the probe's budget ran out with %d of %d nodes placed",
             report.num_placed, report.num_nodes);
  return DART_OK;
}

dart_ret_t dart_address_of_system(const char *root, dart_buffer_t *address) {
  const size_t size = address->size;
  dart_buffer_t xname = {0};
  dart_buffer_t cname = {0};
  const dart_ret_t result = dart_read_cray_names(root, &xname, &cname);
  dart_address_from_xname(dart_skip_spaces(dart_buffer_text(&xname)), address);
  if (address->size == size)
    dart_address_from_cname(dart_skip_spaces(dart_buffer_text(&cname)), dart_runs_on_gemini(),
                            address);
  dart_buffer_release(&xname);
  dart_buffer_release(&cname);
  return result == DART_OK ? dart_buffer_status(address) : result;
}

static dart_ret_t address_of_this_system(dart_buffer_t *address) {
  return dart_address_of_system("", address);
}

static dart_ret_t load_named(dart_network_t **network) {
  return dart_network_open(getenv("DART_NETWORK"), network);
}

/* In the order in which they are tried. The first handles any DART_NETWORK that names no other. */
static const source_t sources[] = {
    {NULL, .load = load_named},
    {"system", .address = address_of_this_system},
    {NULL, .address = dart_address_of_scheduler_tree},
    {"ibnetdiscover", .load = dart_site_run_ibnetdiscover},
    {"probe"},
    {NULL, .load = dart_site_load_file, .is_present = dart_site_has_file},
    {NULL, .load = dart_site_load_slurm, .is_present = dart_site_has_slurm},
    {"slurm", .address = dart_address_of_scheduler},
};

typedef struct {
  unsigned to_try; /* a bit for each source */
  bool is_forced;
  dart_ret_t result;
} plan_t;

static plan_t make_plan(bool is_from_file) {
  const char *setting = getenv("DART_NETWORK");
  plan_t plan = {.is_forced = setting && *setting && !dart_is_word(setting, "auto")};
  if (plan.is_forced) {
    plan.to_try = dart_is_word(setting, "none") || dart_is_word(setting, "off") ? 0 : 1;
    for (size_t i = 0; i < DART_COUNT_OF(sources); i++)
      if (sources[i].name && dart_is_word(setting, sources[i].name))
        plan.to_try = 1U << i;
    return plan;
  }
  for (size_t i = 0; i < DART_COUNT_OF(sources) && !is_from_file && plan.result == DART_OK; i++) {
    dart_buffer_t address = {0};
    if (sources[i].address)
      plan.result = sources[i].address(&address);
    if (address.size > 0 || (sources[i].is_present && sources[i].is_present()))
      plan.to_try |= 1U << i;
    dart_buffer_release(&address);
  }
  return plan;
}

dart_ret_t dart_network_has_source(bool is_from_file, bool *answer) {
  const plan_t plan = make_plan(is_from_file);
  *answer = plan.to_try != 0 || (plan.is_forced && is_from_file);
  return plan.result;
}

dart_ret_t dart_broadcast_network(const dart_peer_set_t *all, dart_ret_t so_far,
                                  dart_network_t **network) {
  const bool is_root = all->rank == 0;
  dart_buffer_t bytes = {0};
  if (so_far == DART_OK && is_root)
    dart_network_pack(*network, &bytes);
  dart_ret_t result = dart_broadcast_bytes(all, so_far, &bytes);
  if (result == DART_OK) {
    dart_unpacker_t in = dart_unpacker_of(bytes.data, bytes.size);
    result = dart_peers_agree(all, is_root ? DART_OK : dart_network_unpack(&in, network));
  }
  dart_buffer_release(&bytes);
  return dart_network_keep_if(result, network);
}

/* Someone named this file and expects it to count, so silence would mislead. */
static void warn_of_named_file(void) {
  static atomic_flag has_warned = ATOMIC_FLAG_INIT;
  if (atomic_flag_test_and_set(&has_warned))
    return;
  dart_buffer_t cause = {0};
  dart_append_printable(&cause, dart_last_error());
  fprintf(stderr, "dart-locality: warning: DART_NETWORK_FILE is not used: %s\n",
          cause.failed ? "out of memory" : dart_buffer_text(&cause));
  dart_buffer_release(&cause);
}

dart_ret_t dart_detect_network(const dart_peer_set_t *all, bool is_from_file, dart_job_t *job) {
  const bool is_root = all->rank == 0;
  plan_t plan = {0};
  if (is_root)
    plan = make_plan(is_from_file);
  DART_TRY(dart_peers_broadcast(all, &plan, sizeof plan));
  if (plan.result != DART_OK)
    return dart_peers_agree(all, is_root ? plan.result : DART_OK);

  dart_network_t *network = NULL;
  for (size_t i = 0; i < DART_COUNT_OF(sources) && !network; i++) {
    if ((plan.to_try >> i & 1) == 0)
      continue;
    dart_ret_t result = find(&sources[i], all, job, &network);
    result = dart_broadcast_network(all, result, &network);
    if (result != DART_OK && plan.is_forced)
      return DART_FAIL_WITHIN(result, "DART_NETWORK");
    if (result == DART_ERR_NOMEM)
      return result;
    DART_TRY(dart_fallback_status(all));
    /* A broken site-wide source must not stop a job that never asked for it. */
    if (result != DART_OK && is_root && sources[i].load == dart_site_load_file)
      warn_of_named_file();
    else if (result != DART_OK && is_root)
      dart_log(DART_LOG_WARN, "passing over a source of the network: %s", dart_last_error());
  }
  if (network || plan.is_forced) {
    dart_network_destroy(job->network);
    job->network = network;
  }
  if (is_root && job->network)
    dart_log(DART_LOG_INFO, "the network comes from the source '%s'", job->network->source);
  return DART_OK;
}
