#include "network/network_support.h"

#include <stdio.h>
#include <string.h>

#include "network/sources/formats.h"

dart_ret_t read_network(const char *text, size_t size, dart_network_t **network) {
  *network = NULL;
  dart_document_t document;
  dart_ret_t result = dart_document_from_bytes(&document, "net", text, size);
  if (result == DART_OK)
    result = dart_network_read(&document, network);
  dart_document_release(&document);
  return result;
}

dart_network_t *network_of(const char *text) {
  dart_network_t *network = NULL;
  assert_ok(read_network(text, strlen(text), &network));
  return network;
}

int hops(const dart_network_t *network, const char *a, const char *b) {
  int count = 0;
  assert_ok(dart_network_hops(network, a, b, &count));
  return count;
}

static void append_children(const dart_network_t *network, int32_t parent, dart_buffer_t *text) {
  const char *between = "";
  for (int32_t number = 0; number < network->num_groups; number++) {
    const dart_switch_group_t *group = &network->groups[number];
    if (group->parent != parent)
      continue;
    assert_int_equal(group->depth, parent < 0 ? 0 : network->groups[parent].depth + 1);
    dart_buffer_printf(text, "%s%s(", between, group->name);
    append_children(network, number, text);
    for (int32_t i = 0; group->num_children == 0 && i < group->num_hosts; i++) {
      const int32_t host = network->hosts_in_order[group->first + i];
      assert_int_equal(network->group_of[host], number);
      dart_buffer_printf(text, "%s%d", i > 0 ? " " : "", host);
    }
    dart_buffer_append_text(text, ")");
    between = " ";
  }
}

void expect_groups(const dart_network_t *network, const char *expected) {
  dart_buffer_t text = {0};
  append_children(network, -1, &text);
  assert_string_equal(dart_buffer_text(&text), expected);
  dart_buffer_release(&text);
}

void expect_same_hops(const dart_network_t *part, const dart_network_t *whole,
                      const int32_t *hosts) {
  for (int32_t a = 0; a < part->num_hosts; a++)
    for (int32_t b = 0; b < part->num_hosts; b++)
      require(dart_network_hops_between(part, a, b) ==
              dart_network_hops_between(whole, hosts ? hosts[a] : a, hosts ? hosts[b] : b));
}

static int32_t switch_called(dart_wiring_t *wiring, const char *kind, int32_t row, int32_t column) {
  char name[64];
  int32_t number = 0;
  snprintf(name, sizeof name, "%s%d-%d", kind, row, column);
  assert_ok(dart_wiring_switch(wiring, name, &number));
  return number;
}

dart_network_t *fat_tree(int32_t pods, int32_t width, int32_t hosts_a_leaf) {
  dart_wiring_t wiring = {0};
  for (int32_t pod = 0; pod < pods; pod++)
    for (int32_t i = 0; i < width; i++) {
      const int32_t leaf = switch_called(&wiring, "leaf", pod, i);
      const int32_t upper = switch_called(&wiring, "pod", pod, i);
      for (int32_t host = 0; host < hosts_a_leaf; host++)
        assert_ok(dart_wiring_plug(&wiring, wiring.num_hosts, leaf));
      for (int32_t j = 0; j < width; j++) {
        assert_ok(dart_wiring_link(&wiring, leaf, switch_called(&wiring, "pod", pod, j)));
        assert_ok(dart_wiring_link(&wiring, upper, switch_called(&wiring, "core", i, j)));
      }
    }
  dart_network_t *network = NULL;
  assert_ok(dart_wiring_finish(&wiring, DART_OK, "test", &network));
  return network;
}

int32_t *shuffled(int32_t count, uint64_t seed) {
  int32_t *numbers = DART_NEW(int32_t, count);
  require(numbers);
  for (int32_t i = 0; i < count; i++) {
    const int32_t other = test_random(&seed, i + 1);
    numbers[i] = numbers[other];
    numbers[other] = i;
  }
  return numbers;
}
