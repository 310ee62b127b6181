/*
 * Hops between hosts. A grid is calculated, and a tree is walked. Any other graph is searched from
 * both ends, until an attachment's searches have cost as much as one through the whole graph. Its
 * answers are then kept, in a table of bounded size.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "network/wiring.h"

enum {
  MOST_TABLE_ENTRIES = 16 << 20, /* all rows fit up to 4,096 attachments */
  MOST_PLUGS_IN_FOREST = 8,      /* of one host: each pair of them takes a walk */
  FIXED_STEPS = 16,              /* what any search costs, counted in links */
  UNREACHED = UINT16_MAX
};

struct dart_router {
  int32_t *depths, *queue; /* of each switch in a forest; otherwise room for a search, all -1 */
  int32_t *parents;        /* in a forest: -1 for a root */

  pthread_mutex_t lock; /* guards searches, and also the table if attachments share its rows */
  int32_t num_rows;
  uint16_t *rows;         /* NULL for a forest */
  atomic_int *row_owners; /* an attachment's number plus 1, or 0 */
  int32_t *steps_spent;   /* of each attachment, since its row was last filled */
};

int32_t dart_switches_search(const dart_lists_t *neighbors, int32_t *queue, int32_t num_starts,
                             int32_t *distances) {
  for (int32_t i = 0; i < num_starts; i++)
    distances[queue[i]] = 0;
  int32_t length = num_starts;
  for (int32_t i = 0; i < length && length < neighbors->count; i++)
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
  bool is_walked = 2 * tree_links == neighbors->first[neighbors->count];
  const int32_t num_attachments = network->attachments.count;
  for (int32_t attachment = 0; attachment < num_attachments; attachment++)
    is_walked &= dart_list_size(&network->attachments, attachment) <= MOST_PLUGS_IN_FOREST;
  if (is_walked)
    return DART_OK;

  /* Allocated now, so that no query can fail. Rows cost no pages until they are filled. */
  memset(router->depths, -1, (size_t)neighbors->count * sizeof *router->depths);
  DART_TRY(DART_ARENA_ALLOC(&network->arena, router->steps_spent, num_attachments));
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
  memset(router->depths, -1, (size_t)network->neighbors.count * sizeof *router->depths);
}

/* One end of a search. The two fill the router's queue from its ends, and mark with their `side`.
 */
typedef struct {
  int32_t side, step;
  int32_t *first, *level, *end;
} front_t;

/* Adds the switches of a list to the front. True if the other end has reached one of them. */
static bool advance(int32_t *marks, front_t *front, const dart_lists_t *lists, int32_t list) {
  DART_LIST_EACH(next, lists, list) {
    if (marks[*next] == !front->side)
      return true;
    if (marks[*next] < 0) {
      marks[*next] = front->side;
      front->end[-front->side] = *next;
      front->end += front->step;
    }
  }
  return false;
}

static int32_t search_from_both_ends(const dart_network_t *network, int32_t from, int32_t to) {
  struct dart_router *router = network->router;
  int32_t *first = router->queue;
  int32_t *last = first + network->neighbors.count;
  front_t fronts[] = {{0, 1, first, first, first}, {1, -1, last, last, last}};
  advance(router->depths, &fronts[0], &network->attachments, from);
  bool have_met = advance(router->depths, &fronts[1], &network->attachments, to);
  int32_t links = 0;
  for (; !have_met; links++) {
    front_t *front = &fronts[fronts[0].end - fronts[0].level > fronts[1].level - fronts[1].end];
    if (front->level == front->end)
      break;
    for (const int32_t *end = front->end; front->level != end && !have_met;
         front->level += front->step) {
      const int32_t number = front->level[-front->side];
      router->steps_spent[from] += 2 * dart_list_size(&network->neighbors, number);
      have_met = advance(router->depths, front, &network->neighbors, number);
    }
  }
  for (front_t *front = fronts; front < fronts + 2; front++)
    for (; front->first != front->end; front->first += front->step)
      router->depths[front->first[-front->side]] = -1;
  router->steps_spent[from] +=
      (int32_t)(fronts[0].end - first + last - fronts[1].end) + FIXED_STEPS;
  return have_met ? DART_MIN(links, UNREACHED - 1) : UNREACHED;
}

static int32_t links_in_graph(const dart_network_t *network, int32_t from, int32_t to) {
  struct dart_router *router = network->router;
  const dart_lists_t *attachments = &network->attachments;
  atomic_int *owner = &router->row_owners[from % router->num_rows];
  uint16_t *row = router->rows + (int64_t)(from % router->num_rows) * attachments->count;
  int32_t links = 0;
  if (router->num_rows == attachments->count && atomic_load(owner) == from + 1) {
    links = row[to];
  } else {
    pthread_mutex_lock(&router->lock);
    const int32_t steps_of_row =
        network->neighbors.first[network->neighbors.count] + attachments->first[attachments->count];
    if (router->steps_spent[from] >= steps_of_row) {
      fill_row(network, from, row);
      router->steps_spent[from] = 0;
      atomic_store(owner, from + 1);
    }
    links = atomic_load(owner) == from + 1 ? row[to] : search_from_both_ends(network, from, to);
    pthread_mutex_unlock(&router->lock);
  }
  return links == UNREACHED ? DART_NO_PATH : links;
}

int32_t dart_grid_hops(const dart_grid_t *grid, int32_t a, int32_t b) {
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
  if (network->tori && network->attachment_of[a] != network->attachment_of[b])
    return DART_NO_PATH;
  if (network->positions)
    return dart_grid_hops(dart_network_grid_of(network, a), network->positions[a],
                          network->positions[b]);
  if (network->kind == DART_NETWORK_FLAT || network->attachment_of[a] == network->attachment_of[b])
    return 2;
  if (network->as_grid)
    return dart_network_hops_between(network->as_grid, a, b) + 2;
  const int32_t from = network->attachment_of[a];
  const int32_t to = network->attachment_of[b];
  const int32_t links = network->router->rows ? links_in_graph(network, from, to)
                                              : links_in_forest(network, from, to);
  return links == DART_NO_PATH ? DART_NO_PATH : links + 2;
}
