/* Large jobs, made in one process by the same exchange that dart_init runs between many. */
#ifndef DART_TEST_GENERATED_JOB_H
#define DART_TEST_GENERATED_JOB_H

#include "job/job.h"

typedef enum {
  ORDER_BLOCKS,
  ORDER_NODES,    /* round robin over the nodes */
  ORDER_SOCKETS,  /* in blocks, and within a node round robin over its sockets */
  ORDER_SHUFFLED, /* any rank on any core of any node */
  NUM_ORDERS
} rank_order_t;

extern const char *const order_names[NUM_ORDERS];

enum {
  MOST_LAYOUTS = 16
};

/*
 * A node has two sockets and one unit on each core, and the last may be partly filled. Layouts
 * differ in their clocks, and take turns. Each NUMA node's size is up to 256 MiB off.
 */
typedef struct {
  int32_t num_units;
  int32_t node_units; /* 128, on 8 NUMA nodes, or 56, on 4 */
  rank_order_t order;
  int32_t num_layouts;
} job_recipe_t;

typedef struct {
  dart_buffer_t bytes;
  int *starts;
} gathered_t;

/* What the leaders have sent and received when the first of them can put the job together. */
typedef struct {
  int32_t num_nodes;
  dart_buffer_t sample, requests;
  gathered_t summaries, details;
  size_t layout_bytes; /* of each distinct layout, once */
} exchange_t;

/* Release it after a failure too. */
dart_ret_t exchange_prepare(job_recipe_t recipe, exchange_t *exchange);
void exchange_release(exchange_t *exchange);

/* Unit 0's work, up to the bytes that it sends to all. */
dart_ret_t exchange_collect(const exchange_t *exchange, dart_buffer_t *wire);

/* Every other unit's work. */
dart_ret_t exchange_receive(const dart_buffer_t *wire, dart_job_t **job);

/* The most that any unit receives, with the sizes that go ahead of the gathered messages. */
size_t exchange_bytes_received(const exchange_t *exchange, const dart_buffer_t *wire);

/* All of the above. */
dart_ret_t generate_job(job_recipe_t recipe, dart_job_t **job);

#endif
