/* What the tests of networks share. */
#ifndef DART_TEST_NETWORK_SUPPORT_H
#define DART_TEST_NETWORK_SUPPORT_H

#include "network/wiring.h"
#include "support/test.h"

/* Reads the text as a file called "net". */
dart_ret_t read_network(const char *text, size_t size, dart_network_t **network);
dart_network_t *network_of(const char *text);

int hops(const dart_network_t *network, const char *a, const char *b);

/* Asserts the forest, as in "top(a(0 2) b(1))". */
void expect_groups(const dart_network_t *network, const char *expected);

/* Asserts that all hops are equal, where host n of `part` is hosts[n], or n, of `whole`. */
void expect_same_hops(const dart_network_t *part, const dart_network_t *whole,
                      const int32_t *hosts);

/* Three levels: each pod has `width` leaves and as many upper switches. Hosts are numbered. */
dart_network_t *fat_tree(int32_t pods, int32_t width, int32_t hosts_a_leaf);

/* The numbers below `count`, in a seeded order, to free. */
int32_t *shuffled(int32_t count, uint64_t seed);

#endif
