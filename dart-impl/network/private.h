/* What the files that make up a network share among themselves. */
#ifndef DART_NETWORK_PRIVATE_H
#define DART_NETWORK_PRIVATE_H

#include "network/wiring.h"

/* Derives the forest of groups, and the order of the hosts, from each switch's number of hosts. */
dart_ret_t dart_network_form_groups(dart_network_t *network, const int32_t *load,
                                    dart_arena_t *scratch);

dart_ret_t dart_network_add_router(dart_network_t *network);
void dart_router_release(struct dart_router *router);

/*
 * Breadth-first search from the first `num_starts` switches in `queue`. Goes only where `distances`
 * is negative, and sets it. Returns how many switches the queue then holds.
 */
int32_t dart_switches_search(const dart_lists_t *neighbors, int32_t *queue, int32_t num_starts,
                             int32_t *distances);

/* Each switch's distance from the nearest of an attachment's switches, or -1. */
void dart_attachment_search(const dart_network_t *network, int32_t attachment, int32_t *queue,
                            int32_t *distances);

#endif
