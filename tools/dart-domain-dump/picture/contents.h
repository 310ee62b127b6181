/* The domains and units within one node, as flat arrays. */
#ifndef DUMP_CONTENTS_H
#define DUMP_CONTENTS_H

#include "domain/build.h"

/* The top domain, or one below it that is not a leaf. */
typedef struct {
  const dart_domain_t *domain;
  int32_t parent, depth;
  int32_t host;                   /* -1 if it has no hardware */
  int32_t first_leaf, num_leaves; /* its leaves */
  int32_t num_subdomains;         /* its other children */
} dump_subdomain_t;

typedef struct {
  int32_t unit;
  dart_place_t place;
  int32_t first_cpu;
  uint32_t label; /* the last component of its tag */
} dump_leaf_t;

/* Start it as {0}. Nodes of one kind have the same subdomains, and the same bindings. */
typedef struct {
  dump_subdomain_t *subdomains; /* in pre-order */
  dump_leaf_t *leaves;
  int32_t num_subdomains, num_leaves;
  int32_t subdomain_capacity, leaf_capacity;
} dump_contents_t;

/* Replaces the contents by those of `top`. Unless `is_node`, only `top` itself is listed. */
dart_ret_t dump_contents_list(dump_contents_t *contents, const dart_domain_t *top, bool is_node);
void dump_contents_release(dump_contents_t *contents);

#endif
