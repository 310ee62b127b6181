#include "map/target.h"

#include <string.h>

#include "base/array.h"
#include "job/job.h"

/* NULL for a flat network, which may list no hosts and so must not limit the node numbers. */
static const dart_network_t *wired_network(const dart_map_ranks_t *ranks) {
  return ranks->network && ranks->network->kind != DART_NETWORK_FLAT ? ranks->network : NULL;
}

dart_ret_t dart_map_check_ranks(const dart_map_ranks_t *ranks) {
  if (ranks->count < 1 || ranks->count > DART_LIMIT_UNITS)
    return DART_FAIL(DART_ERR_INVAL, "a map needs from 1 to the limit of %d ranks, not %d",
                     DART_LIMIT_UNITS, ranks->count);
  const int32_t num_hosts = wired_network(ranks) ? ranks->network->num_hosts : DART_LIMIT_HOSTS;
  for (int32_t r = 0; r < ranks->count; r++)
    if (ranks->node_of[r] < 0 || ranks->node_of[r] >= num_hosts)
      return DART_FAIL(DART_ERR_INVAL, "rank %d is on node %d, but the %s %d nodes", r,
                       ranks->node_of[r], wired_network(ranks) ? "network has" : "limit is",
                       num_hosts);
  return DART_OK;
}

dart_ret_t dart_map_ranks_of_job(const dart_job_t *job, int32_t count, const dart_unit_t *units,
                                 dart_arena_t *arena, dart_map_ranks_t *ranks) {
  if (count < 1 || count > job->num_units)
    return DART_FAIL(DART_ERR_INVAL, "there must be from 1 to the job's %d ranks, not %d",
                     job->num_units, count);
  int32_t *node_of = DART_ARENA_NEW(arena, int32_t, count);
  int32_t *numa_of = DART_ARENA_NEW(arena, int32_t, count);
  if (!node_of || !numa_of)
    return DART_ERR_NOMEM;
  for (int32_t r = 0; r < count; r++) {
    const int32_t unit = units ? units[r] : r;
    DART_TRY(dart_job_check_unit(job, unit));
    const dart_place_t place = dart_job_locate(job, unit);
    node_of[r] = job->hosts[place.host].node;
    numa_of[r] = dart_job_share(job, place)->parts[DART_LEVEL_NUMA];

    /* A node may have several hosts, such as coprocessor cards. Their domains must not collide. */
    for (int32_t host = job->nodes[node_of[r]].first_host; host < place.host; host++)
      numa_of[r] += dart_job_host_class(job, host)->num_parts;
  }
  *ranks = (dart_map_ranks_t){count, node_of, numa_of, job->network};
  return DART_OK;
}

static dart_ret_t list_nodes(const dart_map_ranks_t *ranks, int32_t count, dart_arena_t *arena,
                             dart_map_target_t *target) {
  const dart_network_t *network = wired_network(ranks);
  int32_t num_hosts = network ? network->num_hosts : 0;
  for (int32_t r = 0; !network && r < count; r++)
    num_hosts = DART_MAX(num_hosts, ranks->node_of[r] + 1);
  dart_map_nodes_t *nodes = &target->nodes;
  nodes->network = network;
  DART_TRY(DART_ARENA_ALLOC(arena, nodes->sizes, DART_MIN(num_hosts, count)));
  DART_TRY(DART_ARENA_ALLOC(arena, nodes->hosts, DART_MIN(num_hosts, count)));
  DART_TRY(DART_ARENA_ALLOC(arena, target->node_index, num_hosts));

  int32_t *size_then_index = target->node_index;
  for (int32_t r = 0; r < count; r++)
    size_then_index[ranks->node_of[r]]++;
  for (int32_t i = 0; i < num_hosts; i++) {
    const int32_t host = network ? network->hosts_in_order[i] : i;
    if (size_then_index[host] == 0)
      continue;
    nodes->hosts[nodes->count] = host;
    nodes->sizes[nodes->count] = size_then_index[host];
    size_then_index[host] = nodes->count++;
  }
  return dart_map_nodes_locate(nodes, arena);
}

dart_ret_t dart_map_select_first(const dart_map_ranks_t *ranks, int32_t count, dart_arena_t *arena,
                                 dart_map_target_t *target) {
  *target = (dart_map_target_t){.numa_of = ranks->numa_of};
  DART_TRY(list_nodes(ranks, count, arena, target));
  const dart_map_nodes_t *nodes = &target->nodes;
  DART_TRY(DART_ARENA_ALLOC(arena, target->first_rank, nodes->count + 1));
  DART_TRY(DART_ARENA_ALLOC(arena, target->ranks, count));
  int32_t *next_place = target->first_rank + 1;
  for (int32_t n = 1; n < nodes->count; n++)
    next_place[n] = next_place[n - 1] + nodes->sizes[n - 1];
  for (int32_t r = 0; r < count; r++)
    target->ranks[next_place[target->node_index[ranks->node_of[r]]]++] = r;
  for (int32_t n = 0; ranks->numa_of && n < nodes->count; n++)
    dart_sort_by_key(ranks->numa_of, target->ranks + target->first_rank[n], nodes->sizes[n]);
  return DART_OK;
}

/* Lowest near `home`: on the fullest of the nearest switches, or in a corner of the grid. */
static void rate_nodes(const dart_map_nodes_t *nodes, int32_t home, int32_t *remoteness_of) {
  const bool has_switches = nodes->network && nodes->num_dims == 0;
  for (int32_t first = 0, end = 0; first < nodes->count; first = end) {
    int32_t remoteness = 0;
    do
      remoteness -= has_switches ? nodes->sizes[end] : 0;
    while (++end < nodes->count && has_switches &&
           dart_map_node_group(nodes, end, INT32_MAX) ==
               dart_map_node_group(nodes, first, INT32_MAX));
    if (has_switches)
      remoteness -= DART_LIMIT_UNITS * dart_map_nodes_shared_depth(nodes, home, first);
    for (int32_t d = 0; d < nodes->num_dims; d++) {
      const int32_t apart =
          dart_map_node_coordinates(nodes, first)[d] - dart_map_node_coordinates(nodes, home)[d];
      remoteness = DART_MAX(remoteness, apart >= 0 ? 2 * apart : 1 - 2 * apart);
    }
    for (int32_t n = first; n < end; n++)
      remoteness_of[n] = remoteness;
  }
}

/* Rotates a node's ranks so that they start with rank 0, which is the first of its NUMA domain. */
static void start_with_rank_zero(int32_t *ranks, int32_t count, int32_t *spare) {
  int32_t zero = 0;
  while (ranks[zero] != 0)
    zero++;
  for (int32_t i = 0; i < count; i++)
    spare[i] = ranks[(zero + i) % count];
  memcpy(ranks, spare, (size_t)count * sizeof *ranks);
}

dart_ret_t dart_map_select_closest(const dart_map_ranks_t *ranks, int32_t count,
                                   dart_arena_t *arena, dart_map_target_t *target) {
  DART_TRY(dart_map_select_first(ranks, ranks->count, arena, target));
  const dart_map_nodes_t all = target->nodes;
  int32_t *keys = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, keys, 3 * (int64_t)all.count));
  int32_t *closest = keys + all.count;
  int32_t *largest = closest + all.count; /* indices into `closest`, which breaks the ties */
  const int32_t home = target->node_index[ranks->node_of[0]];
  int32_t *spare = NULL;
  DART_TRY(DART_ARENA_ALLOC(arena, spare, all.sizes[home]));
  start_with_rank_zero(target->ranks + target->first_rank[home], all.sizes[home], spare);
  rate_nodes(&all, home, keys);
  for (int32_t n = 0; n < all.count; n++)
    closest[n] = largest[n] = n;
  dart_sort_by_key(keys, closest, all.count);
  for (int32_t i = 0; i < all.count; i++)
    keys[i] = closest[i] == home ? INT32_MIN : -all.sizes[closest[i]];
  dart_sort_by_key(keys, largest, all.count);
  for (int32_t i = 0, wanted = count; i < all.count; i++) {
    int32_t *size = &all.sizes[closest[largest[i]]];
    *size = DART_MIN(*size, wanted);
    wanted -= *size;
  }

  dart_map_nodes_t *nodes = &target->nodes;
  *nodes = (dart_map_nodes_t){.sizes = all.sizes, .hosts = all.hosts, .network = all.network};
  for (int32_t n = 0, taken = 0; n < all.count; n++) {
    const int32_t size = all.sizes[n];
    if (size == 0)
      continue;
    memmove(target->ranks + taken, target->ranks + target->first_rank[n],
            (size_t)size * sizeof *target->ranks);
    target->node_index[all.hosts[n]] = nodes->count;
    target->first_rank[nodes->count] = taken;
    nodes->hosts[nodes->count] = all.hosts[n];
    nodes->sizes[nodes->count++] = size;
    taken += size;
  }
  target->first_rank[nodes->count] = count;
  return dart_map_nodes_locate(nodes, arena);
}
