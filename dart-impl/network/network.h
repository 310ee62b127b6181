/*
 * The network description: plain, read-only data, whatever its source.
 *
 * A network from a file names its hosts. A job's network is *bound*: its host n is the job's node
 * n, and it holds no names. "torus:8x8x8" holds none either.
 */
#ifndef DART_NETWORK_NETWORK_H
#define DART_NETWORK_NETWORK_H

#include <stdatomic.h>

#include <dash/dart/if/dart_network.h>

#include "base/arena.h"
#include "base/intern.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/pack.h"

enum {
  DART_NO_PATH = -1,
  DART_NETWORK_SOURCE_SIZE = 32
};

/* Lists of numbers, end to end. List i is at[first[i]] to at[first[i + 1] - 1], ascending. */
typedef struct {
  int32_t count;
  int32_t *first, *at;
} dart_lists_t;

/* Either the hosts on one switch, or two or more groups that higher switches join. */
typedef struct {
  const char *name;         /* of one of its highest switches */
  int32_t parent;           /* -1 for a root */
  int32_t depth;            /* 0 for a root */
  int32_t num_children;     /* 0 for a lowest group */
  int32_t first, num_hosts; /* its hosts are adjacent in `hosts_in_order` */
} dart_switch_group_t;

/* Several hosts may sit at one position, and positions may be empty. */
typedef struct {
  int32_t num_dims;
  int32_t dims[DART_LIMIT_NETWORK_DIMS];
  bool wraps[DART_LIMIT_NETWORK_DIMS];
} dart_grid_t;

struct dart_network {
  dart_network_kind_t kind;
  char source[DART_NETWORK_SOURCE_SIZE]; /* such as "topology.conf" or "probe" */
  const char *origin;                    /* for messages: the file, or else the source */
  int32_t num_hosts;
  dart_intern_t host_names; /* empty if the hosts have none */
  int32_t *hosts_in_order;  /* an order that keeps near hosts together */

  /* A torus or mesh. Otherwise grid.num_dims is 0. */
  dart_grid_t grid;
  int32_t *positions; /* of each host, row-major: in the grid, or in its one of `tori` */

  /* A graph of switches. Otherwise the counts are 0. */
  dart_intern_t switch_names;
  dart_lists_t neighbors;   /* of each switch */
  int32_t *levels;          /* of each switch: 1 for a leaf */
  dart_lists_t attachments; /* each distinct set of switches that a host is plugged into */
  int32_t *attachment_of;   /* of each host */
  struct dart_router *router;
  dart_network_t *as_grid; /* if the switches are wired as a grid: the hosts at their positions */
  dart_grid_t *tori;       /* of each switch, if all stand for separate rings or tori */

  /* The forest of groups, in pre-order, with siblings by lowest host. One root may hold all. */
  int32_t num_groups;
  dart_switch_group_t *groups;
  int32_t *group_of; /* each host's lowest group */

  dart_arena_t arena;
  atomic_int references;
};

extern const char *const dart_network_kind_names[DART_NETWORK_MESH + 1];

/* A network with only its hosts. That completes a flat one, which without hosts binds to any job.
 */
dart_ret_t dart_network_new(dart_network_kind_t kind, const char *source, int32_t num_hosts,
                            dart_network_t **network);

/* Copies each host's row-major position. With NULL, the hosts fill the grid in that order. */
dart_ret_t dart_network_new_grid(const char *source, const dart_grid_t *grid, int32_t num_hosts,
                                 const int32_t *positions, dart_network_t **network);

/* Adds a reference, which dart_network_destroy drops. Accepts NULL. */
dart_network_t *dart_network_retain(const dart_network_t *network);

static inline bool dart_network_is_grid(const dart_network_t *network) {
  return network->grid.num_dims > 0;
}

static inline const char *dart_network_switch_name(const dart_network_t *network, int32_t number) {
  return dart_intern_key(&network->switch_names, number);
}

static inline int32_t dart_list_size(const dart_lists_t *lists, int32_t list) {
  return lists->first[list + 1] - lists->first[list];
}

static inline int32_t dart_network_first_switch(const dart_network_t *network, int32_t host) {
  return network->attachments.at[network->attachments.first[network->attachment_of[host]]];
}

/* The grid that a host has a position in. The network must have positions. */
static inline const dart_grid_t *dart_network_grid_of(const dart_network_t *network, int32_t host) {
  return network->tori ? &network->tori[dart_network_first_switch(network, host)] : &network->grid;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `item` is the name of a new pointer
#define DART_LIST_EACH(item, lists, list)                                                          \
  for (const int32_t *item = (lists)->at + (lists)->first[list];                                   \
       item < (lists)->at + (lists)->first[(list) + 1]; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* The hosts on each switch of a graph. */
dart_ret_t dart_network_list_plugged(const dart_network_t *network, dart_arena_t *arena,
                                     dart_lists_t *plugged);

/* Sorts ascending `indices`, such as those of hosts, by key_of[index]. Ties keep their order. */
void dart_sort_by_key(const int32_t *key_of, int32_t *indices, int32_t count);

/* The number of positions. Refuses a grid that is past the limits. */
dart_ret_t dart_grid_measure(const dart_grid_t *grid, int32_t *num_positions);
void dart_grid_coordinates(const dart_grid_t *grid, int32_t position, int32_t *coordinates);

/* The links between two places `apart` from each other along one axis of the grid. */
static inline int32_t dart_grid_axis_hops(const dart_grid_t *grid, int32_t axis, int32_t apart) {
  return grid->wraps[axis] && 2 * apart > grid->dims[axis] ? grid->dims[axis] - apart : apart;
}

int32_t dart_grid_hops(const dart_grid_t *grid, int32_t a, int32_t b);

/*
 * The links on a shortest path between two hosts: 0 from a host to itself, 2 on one switch or a
 * flat network, 1 between neighbours on a grid. DART_NO_PATH if no switches join the two.
 */
int32_t dart_network_hops_between(const dart_network_t *network, int32_t a, int32_t b);

/*
 * Finds the hosts of these names. Case does not matter, and "n1" matches "n1.example.org" either
 * way round. A name that is missing is DART_ERR_NOTFOUND. The network must have names.
 */
dart_ret_t dart_network_find_hosts(const dart_network_t *network, const char *const *names,
                                   int32_t count, int32_t *hosts);

/*
 * A network without names, whose host n is hosts[n]; they may repeat. It has the same hops, and
 * few switches beyond those that the hops need.
 */
dart_ret_t dart_network_select(const dart_network_t *network, const int32_t *hosts, int32_t count,
                               dart_network_t **part);

/* Selects the hosts of these names, or the first `count` if the network has no names. */
dart_ret_t dart_network_bind(const dart_network_t *network, const char *const *names, int32_t count,
                             dart_network_t **bound);

/* A copy of a bound network whose hosts have these names, which must differ. */
dart_ret_t dart_network_name_hosts(const dart_network_t *network, const char *const *names,
                                   dart_network_t **named);

/* Host names are left out. A NULL network unpacks as NULL. */
void dart_network_pack(const dart_network_t *network, dart_buffer_t *out);
dart_ret_t dart_network_unpack(dart_unpacker_t *in, dart_network_t **network);

/* The oldest version of the network file, and of the job file, that can hold the network. */
static inline int dart_network_file_version(const dart_network_t *network) {
  return network && network->tori ? 2 : 1;
}

/* The value of a job file's "network", to json_decref. NULL for lack of memory. */
json_t *dart_network_to_json(const dart_network_t *network);

/* Reads such a value, or a text that dart_network_from_shape takes. Bind the result. */
dart_ret_t dart_network_from_json(const dart_json_t *json, json_t *value, dart_network_t **network);

/* Whether the text is "flat", or starts with "torus:" or "mesh:". */
bool dart_network_is_shape(const char *text);
dart_ret_t dart_network_from_shape(const char *text, dart_network_t **network);

#endif
