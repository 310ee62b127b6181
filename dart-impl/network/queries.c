/* The public queries on a network. */
#include "base/number.h"
#include "network/network.h"

dart_ret_t dart_network_describe(const dart_network_t *network, dart_network_kind_t *kind_out,
                                 const char **source_out, int *num_hosts_out) {
  DART_REQUIRE(network);
  if (kind_out)
    *kind_out = network->kind;
  if (source_out)
    *source_out = network->source;
  if (num_hosts_out)
    *num_hosts_out = network->num_hosts;
  return DART_OK;
}

static dart_ret_t find_host(const dart_network_t *network, const char *name, int32_t *host) {
  if (network->host_names.count > 0)
    return dart_network_find_hosts(network, &name, 1, host);
  const int32_t count = network->num_hosts > 0 ? network->num_hosts : DART_LIMIT_HOSTS;
  if (dart_parse_int(name, "a host", 0, count - 1, host) != DART_OK)
    return DART_FAIL(DART_ERR_NOTFOUND,
                     "%s: the network has no host '%s': its hosts are numbered from 0 to %d",
                     network->origin, name, count - 1);
  return DART_OK;
}

dart_ret_t dart_network_hops(const dart_network_t *network, const char *host_a, const char *host_b,
                             int *hops_out) {
  DART_REQUIRE(network);
  DART_REQUIRE(host_a);
  DART_REQUIRE(host_b);
  DART_REQUIRE(hops_out);
  int32_t a = 0;
  int32_t b = 0;
  DART_TRY(find_host(network, host_a, &a));
  DART_TRY(find_host(network, host_b, &b));
  *hops_out = dart_network_hops_between(network, a, b);
  return DART_OK;
}
