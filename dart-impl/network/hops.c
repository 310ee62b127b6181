/*
 * Hops between hosts. A tree is walked. Any other graph is searched once from each attachment that
 * is asked about, and the answers are kept in a table of bounded size.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  MOST_TABLE_ENTRIES = 16 << 20, /* all rows fit up to 4,096 attachments */
  UNREACHED = UINT16_MAX
};

struct dart_router {
  int32_t *depths, *queue; /* of each switch in a forest; otherwise room for a search */
  int32_t *parents;        /* in a forest: -1 for a root */

  pthread_mutex_t lock; /* guards searches, and also the table if attachments share its rows */
  int32_t num_rows;
  uint16_t *rows;         /* NULL for a forest */
  atomic_int *row_owners; /* an attachment's number plus 1, or 0 */
};

int32_t dart_switches_search(const dart_lists_t *neighbors, int32_t *queue, int32_t num_starts,
                             int32_t *distances) {
  for (int32_t i = 0; i < num_starts; i++)
    distances[queue[i]] = 0;
  int32_t length = num_starts;
  for (int32_t i = 0; i < length; i++)
    DART_LIST_EACH(next, neighbors, queue[i]) {
      if (distances[*next] < 0) {
        distances[*next] = distances[queue[i]] + 1;
        queue[length++] = *next;
      }
    }
  return length;
}

void dart_attachment_search(const dart_network_t *network, int32_t attachment, int32_t *queue,
                            int32_t *distances) {
  memset(distances, -1, (size_t)network->neighbors.count * sizeof *distances);
  const dart_lists_t *lists = &network->attachments;
  const int32_t num_starts = dart_list_size(lists, attachment);
  memcpy(queue, lists->at + lists->first[attachment], (size_t)num_starts * sizeof *queue);
  dart_switches_search(&network->neighbors, queue, num_starts, distances);
}

dart_ret_t dart_network_add_router(dart_network_t *network) {
  struct dart_router *router = DART_ARENA_NEW(&network->arena, struct dart_router, 1);
  if (!router)
    return DART_ERR_NOMEM;
  pthread_mutex_init(&router->lock, NULL);
  network->router = router;
  const dart_lists_t *neighbors = &network->neighbors;
  DART_TRY(DART_ARENA_ALLOC(&network->arena, router->depths, neighbors->count));
  DART_TRY(DART_ARENA_ALLOC(&network->arena, router->queue, neighbors->count));
  DART_TRY(DART_ARENA_ALLOC(&network->arena, router->parents, neighbors->count));
  memset(router->depths, -1, (size_t)neighbors->count * sizeof *router->depths);
  int32_t tree_links = 0;
  for (int32_t number = 0; number < neighbors->count; number++) {
    if (router->depths[number] < 0) {
      router->queue[0] = number;
      tree_links += dart_switches_search(neighbors, router->queue, 1, router->depths) - 1;
    }
    router->parents[number] = -1;
    DART_LIST_EACH(next, neighbors, number) {
      if (router->depths[*next] < router->depths[number])
        router->parents[number] = *next;
    }
  }
  if (2 * tree_links == neighbors->first[neighbors->count])
    return DART_OK;

  /* Allocated now, so that no query can fail. Rows cost no pages until they are filled. */
  const int32_t num_attachments = network->attachments.count;
  router->num_rows = DART_MIN(num_attachments, MOST_TABLE_ENTRIES / num_attachments);
  router->rows =
      DART_ARENA_NEW(&network->arena, uint16_t, (int64_t)router->num_rows * num_attachments);
  router->row_owners = DART_ARENA_NEW(&network->arena, atomic_int, router->num_rows);
  return router->rows && router->row_owners ? DART_OK : DART_ERR_NOMEM;
}

void dart_router_release(struct dart_router *router) {
  if (router)
    pthread_mutex_destroy(&router->lock);
}

static int32_t shorter(int32_t a, int32_t b) {
  return a == DART_NO_PATH || (b != DART_NO_PATH && b < a) ? b : a;
}

static int32_t links_in_tree(const struct dart_router *router, int32_t a, int32_t b) {
  int32_t links = 0;
  for (; a != b; links++) {
    int32_t *deeper = router->depths[a] >= router->depths[b] ? &a : &b;
    *deeper = router->parents[*deeper];
    if (*deeper < 0)
      return DART_NO_PATH;
  }
  return links;
}

static int32_t links_in_forest(const dart_network_t *network, int32_t from, int32_t to) {
  int32_t links = DART_NO_PATH;
  DART_LIST_EACH(a, &network->attachments, from) {
    DART_LIST_EACH(b, &network->attachments, to) {
      links = shorter(links, links_in_tree(network->router, *a, *b));
    }
  }
  return links;
}

static void fill_row(const dart_network_t *network, int32_t from, uint16_t *row) {
  struct dart_router *router = network->router;
  dart_attachment_search(network, from, router->queue, router->depths);
  for (int32_t to = 0; to < network->attachments.count; to++) {
    int32_t links = DART_NO_PATH;
    DART_LIST_EACH(into, &network->attachments, to) {
      links = shorter(links, router->depths[*into]);
    }
    row[to] = (uint16_t)(links == DART_NO_PATH ? UNREACHED : DART_MIN(links, UNREACHED - 1));
  }
}

static int32_t links_in_graph(const dart_network_t *network, int32_t from, int32_t to) {
  struct dart_router *router = network->router;
  atomic_int *owner = &router->row_owners[from % router->num_rows];
  uint16_t *row = router->rows + (int64_t)(from % router->num_rows) * network->attachments.count;
  uint16_t links = 0;
  if (router->num_rows == network->attachments.count && atomic_load(owner) == from + 1) {
    links = row[to];
  } else {
    pthread_mutex_lock(&router->lock);
    if (atomic_load(owner) != from + 1) {
      fill_row(network, from, row);
      atomic_store(owner, from + 1);
    }
    links = row[to];
    pthread_mutex_unlock(&router->lock);
  }
  return links == UNREACHED ? DART_NO_PATH : links;
}

static int32_t hops_on_grid(const dart_grid_t *grid, int32_t a, int32_t b) {
  int32_t hops = 0;
  for (int32_t axis = grid->num_dims - 1; axis >= 0; axis--) {
    const int32_t size = grid->dims[axis];
    hops += dart_grid_axis_hops(grid, axis, abs(a % size - b % size));
    a /= size;
    b /= size;
  }
  return hops;
}

int32_t dart_network_hops_between(const dart_network_t *network, int32_t a, int32_t b) {
  if (a == b)
    return 0;
  if (dart_network_is_grid(network))
    return hops_on_grid(&network->grid, network->positions[a], network->positions[b]);
  if (network->kind == DART_NETWORK_FLAT || network->attachment_of[a] == network->attachment_of[b])
    return 2;
  const int32_t from = network->attachment_of[a];
  const int32_t to = network->attachment_of[b];
  const int32_t links = network->router->rows ? links_in_graph(network, from, to)
                                              : links_in_forest(network, from, to);
  return links == DART_NO_PATH ? DART_NO_PATH : links + 2;
}
