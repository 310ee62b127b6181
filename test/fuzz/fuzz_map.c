/* Any network that can be read gets a valid map, of a mesh and nodes that its bytes choose. */
#include "fuzz/fuzz.h"
#include "map/mesh_case.h"
#include "network/sources/formats.h"

enum {
  MOST_NODES = 12
};

static dart_ret_t read_network(dart_document_t *document, void *network) {
  return dart_network_read(document, network);
}

static void map_onto(const dart_network_t *network, uint64_t seed) {
  mesh_case_t c = {0};
  for (int d = 0; d < 2; d++) {
    c.dims[d] = 1 + test_random(&seed, 4);
    c.periods[d] = test_random(&seed, 2);
  }
  int32_t hosts[MOST_NODES + 1];
  const int32_t usual = 2 + test_random(&seed, 2);
  const bool are_equal = test_random(&seed, 2);
  while (c.num_ranks < case_positions(&c)) {
    hosts[c.num_nodes] = test_random(&seed, network->num_hosts);
    case_add_nodes(&c, 1, are_equal || c.num_nodes > 6 ? usual : 1 + test_random(&seed, 4), 2);
  }
  assert_ok(dart_network_select(network, hosts, c.num_nodes, &c.network));
  case_map(&c);
  case_release(&c);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dart_network_t *network = NULL;
  if (fuzz_read(data, size, read_network, &network) && network->num_hosts > 0)
    map_onto(network, dart_hash(data, size));
  dart_network_destroy(network);
  return 0;
}
