/* A network file of any source keeps its hops when it is saved, sent, or cut down to some hosts. */
#include <string.h>

#include "fuzz/fuzz.h"
#include "network/sources/formats.h"

enum {
  SAMPLE_SIZE = 6
};

static dart_ret_t read_network(dart_document_t *document, void *network) {
  return dart_network_read(document, network);
}

typedef struct {
  const dart_network_t *network;
  int32_t hosts[SAMPLE_SIZE];
} sample_t;

/* `hosts` are the sample's hosts in the copy, which this destroys. */
static void expect_same_hops(const sample_t *sample, dart_network_t *copy, const int32_t *hosts) {
  for (int a = 0; a < SAMPLE_SIZE; a++)
    for (int b = 0; b < a; b++)
      require(sample->hosts[a] == sample->hosts[b] ||
              dart_network_hops_between(copy, hosts[a], hosts[b]) ==
                  dart_network_hops_between(sample->network, sample->hosts[b], sample->hosts[a]));
  dart_network_destroy(copy);
}

/* Saving may renumber hosts that have names. */
static void check_saved(const sample_t *sample) {
  const dart_intern_t *names = &sample->network->host_names;
  dart_buffer_t text = {0};
  dart_network_t *copy = NULL;
  dart_network_write_json(sample->network, &text);
  if (!strstr(text.data, "\xef\xbf\xbd")) { /* JSON cannot hold a name that is not UTF-8 */
    fuzz_read_back(&text, read_network, &copy);
    require(copy->num_hosts == sample->network->num_hosts);
    int32_t hosts[SAMPLE_SIZE];
    for (int i = 0; i < SAMPLE_SIZE; i++) {
      const char *name = names->count > 0 ? dart_intern_key(names, sample->hosts[i]) : NULL;
      hosts[i] = name ? dart_intern_find(&copy->host_names, name, strlen(name)) : sample->hosts[i];
      require(hosts[i] >= 0);
    }
    expect_same_hops(sample, copy, hosts);
  }
  dart_buffer_truncate(&text, 0);
  if (dart_network_write_slurm(sample->network, &text) == DART_OK) {
    fuzz_read_back(&text, read_network, &copy);
    require(copy->num_hosts == sample->network->num_hosts);
    dart_network_destroy(copy);
  }
  dart_buffer_release(&text);
}

static void check_sent_and_selected(const sample_t *sample) {
  dart_buffer_t wire = {0};
  dart_network_t *copy = NULL;
  dart_network_pack(sample->network, &wire);
  dart_unpacker_t in = dart_unpacker_of(wire.data, wire.size);
  assert_ok(dart_network_unpack(&in, &copy));
  expect_same_hops(sample, copy, sample->hosts);
  dart_buffer_release(&wire);

  assert_ok(dart_network_select(sample->network, sample->hosts, SAMPLE_SIZE, &copy));
  expect_same_hops(sample, copy, (const int32_t[SAMPLE_SIZE]){0, 1, 2, 3, 4, 5});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  dart_network_t *network = NULL;
  if (!fuzz_read(data, size, read_network, &network))
    return 0;
  if (network->num_hosts > 0) {
    sample_t sample = {.network = network};
    uint64_t random = size;
    for (int i = 0; i < SAMPLE_SIZE; i++)
      sample.hosts[i] = test_random(&random, network->num_hosts);
    check_saved(&sample);
    check_sent_and_selected(&sample);
  }
  dart_network_destroy(network);
  return 0;
}
