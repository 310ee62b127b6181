/* Making plans from one line of options, and comparing them with short texts. */
#ifndef TEST_LAUNCH_PLANNING_H
#define TEST_LAUNCH_PLANNING_H

#include <dash/dart/if/dart_plan.h>

#include <jansson.h>

#include "support/test.h"

/* 2 sockets of 2 NUMA domains of 2 L3 caches of 2 cores of 2 threads: core c has CPUs 2c, 2c+1. */
#define PLAN_BIG_NODE "package:2 numa:2 l3:2 core:2 pu:2"
#define PLAN_SMALL_NODE "core:2 pu:1"

/* Saves a synthetic topology with only the CPUs of a hex mask, and gives the file's path. */
const char *plan_restricted_node(const char *synthetic, const char *mask);

/*
 * `hostfile` is the file's text, or NULL. `options` are parted by spaces, with ~ for a space
 * within one. They come after
 * "--local login", which they may override.
 */
dart_ret_t plan_from(const char *topology, const char *hostfile, const char *options,
                     dart_plan_t **plan);

typedef enum {
  SHOW_HOSTS, /* a b a */
  SHOW_CPUS,  /* 0-1 2-3 */
  SHOW_BOTH,  /* a/0-1 b/0-1 */
} show_t;

typedef struct {
  const char *hostfile, *options;
  const char *expected; /* after a '!', words of the error */
} plan_case_t;

void plan_expect(const char *topology, show_t show, const plan_case_t *cases, size_t count);

/* Hands each line of a file of recorded launches to `expect`, and gives their number. */
int plan_read_records(const char *path, void (*expect)(const json_t *launch));

/* Plans a record's `topology`, `hostfile` and `flags` after `options`, and expects its `key`. */
void plan_expect_record(const json_t *launch, const char *key, const char *options);

#endif
