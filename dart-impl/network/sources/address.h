/*
 * Sources in which each node knows its own place: the system's identity, and the scheduler.
 * An address is the path from the top switch down to the node, with a '/' between the parts.
 * In a ring or torus it starts with a '/' for each axis, as in "///pod1:2:3:1/n7".
 */
#ifndef DART_NETWORK_SOURCES_ADDRESS_H
#define DART_NETWORK_SOURCES_ADDRESS_H

#include "network/network.h"

/* Appends this node's address from Slurm's variables, or nothing if it has none. */
dart_ret_t dart_address_of_scheduler(dart_buffer_t *address);

/* The same, but only in a tree. Of blocks, rings and tori, Slurm's file tells more. */
dart_ret_t dart_address_of_scheduler_tree(dart_buffer_t *address);

/* The same from given names. A Gemini blade has two routers, and an Aries blade one. */
void dart_address_from_xname(const char *xname, dart_buffer_t *address);
void dart_address_from_cname(const char *cname, bool is_gemini, dart_buffer_t *address);
void dart_address_from_slurm(const char *path, const char *pattern, dart_buffer_t *address);

/*
 * A bound network from each node's address. DART_ERR_NOTFOUND if one has none, or if nodes of
 * different names have the same, as when a launcher copies one node's environment to all.
 */
dart_ret_t dart_network_from_addresses(const char *source, const char *const *addresses,
                                       const char *const *names, int32_t count,
                                       dart_network_t **network);

#endif
