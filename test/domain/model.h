/*
 * A plain model of a tree, to compare the library with. It shares no code with it: it stores only
 * the shape, works on tags as text, and counts every figure anew from bit masks.
 */
#ifndef DART_TEST_MODEL_H
#define DART_TEST_MODEL_H

#include "support/tree.h"

enum {
  MODEL_HOSTS = 13,
  MODEL_CHILDREN = 64
};

typedef struct {
  int num_numa, cores_per_numa, threads, mhz;
  int sharers[64]; /* the units on each core */
} model_host_t;

typedef struct {
  int num_hosts, num_units;
  model_host_t hosts[MODEL_HOSTS];
} model_cluster_t;

typedef struct model {
  char tag[128];
  dart_locality_scope_t scope;
  int host, numa, core, unit; /* -1 where they do not apply */
  int next_label, count;
  struct model *parent, *children[MODEL_CHILDREN];
} model_t;

/* A random cluster: its model, and its job. */
model_t *model_generate(uint64_t *random, model_cluster_t *cluster, dart_job_t **job);
model_t *model_copy(const model_t *model);
void model_destroy(model_t *model);

/* Lists the domains in pre-order, and returns their number. */
int model_list(model_t *model, model_t **list, int room);
model_t *model_find(model_t *root, const char *tag);
bool model_is_within(const char *tag, const char *ancestor);
size_t model_longest_tag(const model_t *model);

void model_select(model_t *model, int count, const char **tags);
void model_exclude(model_t *model, int count, const char **tags);
void model_insert(model_t *parent, model_t *child, int index);
void model_move(model_t *model, model_t *parent, int index);
model_t *model_group(model_t *root, int count, const char **tags);

void model_compare(const model_cluster_t *cluster, model_t *model, const dart_domain_t *root);

#endif
