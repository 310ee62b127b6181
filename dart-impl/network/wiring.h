/* Making a graph of switches, cable by cable, from any source. */
#ifndef DART_NETWORK_WIRING_H
#define DART_NETWORK_WIRING_H

#include "network/network.h"

typedef struct {
  int32_t from, to;
} dart_pair_t;

/* Start it as {0}, and free `at`. */
typedef struct {
  dart_pair_t *at;
  int32_t count, capacity;
} dart_pairs_t;

/* Refuses more pairs than the limit on cables. */
dart_ret_t dart_pairs_add(dart_pairs_t *pairs, int32_t from, int32_t to);

/* List n gets, once each, every `to` whose `from` is n. With `both_ways`, the reverse too. */
dart_ret_t dart_lists_from_pairs(dart_arena_t *arena, const dart_pairs_t *pairs, int32_t num_lists,
                                 bool both_ways, dart_lists_t *lists);

/* Start it as {0}. Its hosts are either all named or all numbered. Cables may be stated twice. */
typedef struct {
  dart_intern_t host_names, switch_names;
  int32_t num_hosts;
  dart_pairs_t plugs; /* from a host to a switch */
  dart_pairs_t links;
  int32_t *levels; /* a source that knows a switch's level sets it; 0 means to derive it */
  int32_t level_capacity;
  dart_grid_t *tori; /* of each switch, if all stand for rings or tori */
  int32_t num_tori, torus_capacity;
  dart_pairs_t places;  /* from a host to its position in one of those */
  bool is_flat;         /* set in place of all that, for a flat network of any hosts */
  const char *topology; /* which one to read, from a file that has several; NULL for its default */
  dart_arena_t scratch; /* for temporary arrays, also those of the source */
} dart_wiring_t;

/* The number of the switch of this name, which is added if it is new. */
dart_ret_t dart_wiring_switch(dart_wiring_t *wiring, const char *name, int32_t *number);
dart_ret_t dart_wiring_link(dart_wiring_t *wiring, int32_t a, int32_t b);
dart_ret_t dart_wiring_plug(dart_wiring_t *wiring, int32_t host, int32_t into);
dart_ret_t dart_wiring_plug_named(dart_wiring_t *wiring, const char *host, int32_t into);

/* Lets the newest switch stand for a ring or torus. If it is the only one, the network is that. */
dart_ret_t dart_wiring_make_torus(dart_wiring_t *wiring, const dart_grid_t *grid);

/* Gives the host that was last plugged in its row-major position in such a one. */
dart_ret_t dart_wiring_place(dart_wiring_t *wiring, int32_t position);

/* Makes the network if `so_far` is DART_OK, and else returns that. It always releases the wiring.
 */
dart_ret_t dart_wiring_finish(dart_wiring_t *wiring, dart_ret_t so_far, const char *source,
                              dart_network_t **network);

/* Adds a host's name to a table, if it is new. Refuses what is past the limits. */
dart_ret_t dart_host_names_add(dart_intern_t *names, const char *name, int32_t *number);

/* Records the file that a network came from. Call it only before the network is shared. */
dart_ret_t dart_network_set_origin(dart_network_t *network, const char *origin);

/* Ends a constructor: after a failure, destroys the network and leaves NULL. Returns `result`. */
dart_ret_t dart_network_keep_if(dart_ret_t result, dart_network_t **network);

/* What dart_wiring_finish derives, and the searches that it shares with the queries. */

/* Derives the forest of groups, and the order of the hosts, from each switch's number of hosts. */
dart_ret_t dart_network_form_groups(dart_network_t *network, const int32_t *load,
                                    dart_arena_t *scratch);

/* The position's index in snake order, in which consecutive positions are neighbours. */
int32_t dart_grid_snake_index(const dart_grid_t *grid, int32_t position);

/* Sets `as_grid` if the switches are wired as a whole torus or mesh. */
dart_ret_t dart_network_find_grid(dart_network_t *network, dart_arena_t *scratch);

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
