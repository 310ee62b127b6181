#include "mesh_case.h"

#include <string.h>

void case_add_nodes(mesh_case_t *c, int32_t count, int32_t size, int32_t num_domains) {
  const size_t bytes = (size_t)(c->num_ranks + count * size + 1) * sizeof(int32_t);
  int32_t *node_of = realloc(c->node_of, bytes);
  int32_t *numa_of = realloc(c->numa_of, bytes);
  require(node_of && numa_of);
  c->node_of = node_of;
  c->numa_of = numa_of;
  c->has_numa |= num_domains > 1;
  for (int32_t n = 0; n < count; n++, c->num_nodes++) {
    for (int32_t r = 0; r < size; r++, c->num_ranks++) {
      node_of[c->num_ranks] = c->num_nodes;
      numa_of[c->num_ranks] = r % num_domains;
    }
  }
}

void case_shuffle(int32_t *items, int32_t count, uint64_t seed) {
  for (int32_t i = count - 1; i > 0; i--) {
    const int32_t j = test_random(&seed, i + 1);
    const int32_t item = items[i];
    items[i] = items[j];
    items[j] = item;
  }
}

void case_shuffle_ranks(mesh_case_t *c, uint64_t seed) {
  case_shuffle(c->node_of, c->num_ranks, seed);
  case_shuffle(c->numa_of, c->num_ranks, seed);
}

void case_use_switches(mesh_case_t *c, const char *topology, uint64_t seed) {
  dart_network_t *whole = NULL;
  assert_ok(dart_network_open(test_write_file("topology.conf", topology), &whole));
  int32_t *hosts = DART_NEW(int32_t, c->num_nodes);
  require(hosts && c->num_nodes <= whole->num_hosts);
  for (int32_t n = 0; n < c->num_nodes; n++)
    hosts[n] = n;
  case_shuffle(hosts, c->num_nodes, seed);
  assert_ok(dart_network_select(whole, hosts, c->num_nodes, &c->network));
  dart_network_destroy(whole);
  free(hosts);
}

dart_mesh_t case_mesh(const mesh_case_t *c) {
  dart_mesh_t mesh = {0, c->dims, c->periods, c->has_weights ? c->weights : NULL};
  while (c->dims[mesh.num_dims] != 0)
    mesh.num_dims++;
  return mesh;
}

dart_map_ranks_t case_ranks(const mesh_case_t *c) {
  return (dart_map_ranks_t){c->num_ranks, c->node_of, c->has_numa ? c->numa_of : NULL, c->network};
}

int32_t case_positions(const mesh_case_t *c) {
  int32_t count = 1;
  for (int d = 0; c->dims[d] != 0; d++)
    count *= c->dims[d];
  return count;
}

static void add_edge(const mesh_case_t *c, int32_t a, int32_t b, int64_t weight,
                     dart_mesh_cost_t *cost) {
  if (c->node_of[a] == c->node_of[b]) {
    cost->numa_cut += c->numa_of[a] != c->numa_of[b] ? weight : 0;
    return;
  }
  const int32_t hops =
      c->network ? dart_network_hops_between(c->network, c->node_of[a], c->node_of[b]) : 2;
  cost->cut += weight;
  cost->hops += weight * (hops == DART_NO_PATH ? 128 : hops);
  if (c->network && c->network->kind == DART_NETWORK_SWITCHES &&
      (c->network->tori ? hops == DART_NO_PATH : hops != 2))
    cost->switch_cut += weight;
}

dart_mesh_cost_t case_cost(const mesh_case_t *c, const int32_t *rank_at) {
  const int32_t count = case_positions(c);
  dart_mesh_cost_t cost = {0};
  for (int32_t d = 0, stride = count; c->dims[d] != 0; d++) {
    stride /= c->dims[d];
    for (int32_t p = 0; p < count; p++) {
      const int32_t at = p / stride % c->dims[d];
      const int32_t next = p + ((at + 1) % c->dims[d] - at) * stride;
      if (next > p || (c->periods[d] && c->dims[d] > 2))
        add_edge(c, rank_at ? rank_at[p] : p, rank_at ? rank_at[next] : next,
                 c->has_weights ? c->weights[d] : 1, &cost);
    }
  }
  return cost;
}

static int compare_to_rank_order(const mesh_case_t *c) {
  const dart_mesh_cost_t a = c->report.cost;
  const dart_mesh_cost_t b = c->report.rank_order;
  const int64_t hops_first = c->network && dart_network_is_grid(c->network) ? a.hops - b.hops : 0;
  const int64_t differences[] = {hops_first, a.cut - b.cut, a.hops - b.hops,
                                 a.switch_cut - b.switch_cut, a.numa_cut - b.numa_cut};
  for (size_t i = 0; i < DART_COUNT_OF(differences); i++)
    if (differences[i] != 0)
      return DART_COMPARE(differences[i], 0);
  return 0;
}

void case_map(mesh_case_t *c) {
  const int32_t count = case_positions(c);
  const dart_mesh_t mesh = case_mesh(c);
  const dart_map_ranks_t ranks = case_ranks(c);
  free(c->rank_at);
  c->rank_at = DART_NEW(int32_t, count);
  bool *is_placed = DART_NEW(bool, c->num_ranks);
  require(c->rank_at && is_placed);
  assert_ok(dart_mesh_map_ranks(&ranks, &mesh, c->effort, c->rank_at, &c->report));

  assert_int_equal(c->rank_at[0], 0);
  bool has_moved = false;
  for (int32_t p = 0; p < count; p++) {
    require(c->rank_at[p] >= 0 && c->rank_at[p] < c->num_ranks && !is_placed[c->rank_at[p]]);
    is_placed[c->rank_at[p]] = true;
    has_moved |= c->rank_at[p] != p;
  }
  free(is_placed);
  const dart_mesh_cost_t mapped = case_cost(c, c->rank_at);
  const dart_mesh_cost_t in_order = case_cost(c, NULL);
  assert_memory_equal(&c->report.cost, &mapped, sizeof mapped);
  assert_memory_equal(&c->report.rank_order, &in_order, sizeof in_order);
  assert_int_equal(compare_to_rank_order(c), has_moved ? -1 : 0);
  require(c->report.lower_bound <= mapped.cut);
}

void case_release(mesh_case_t *c) {
  free(c->node_of);
  free(c->numa_of);
  free(c->rank_at);
  dart_network_destroy(c->network);
  memset(c, 0, sizeof *c);
}
