/* random_hops NETWORK COUNT asks for the hops between random hosts, and prints their sum. */
#include <stdio.h>
#include <stdlib.h>

#include "map/random.h"
#include "network/network.h"

int main(int argc, char **argv) {
  dart_network_t *network = NULL;
  if (argc != 3 || dart_network_open(argv[1], &network) != DART_OK) {
    fprintf(stderr, "usage: random_hops NETWORK COUNT\n%s\n", dart_last_error());
    return 2;
  }
  uint64_t random = 1;
  long sum = 0;
  for (long left = strtol(argv[2], NULL, 10); left > 0; left--) {
    const int32_t from = dart_map_random(&random, network->num_hosts);
    sum += dart_network_hops_between(network, from, dart_map_random(&random, network->num_hosts));
  }
  printf("%ld\n", sum);
  dart_network_destroy(network);
  return 0;
}
