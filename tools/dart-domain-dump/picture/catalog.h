/* Classifying the nodes of a view, and the domains above them, so that each kind is drawn once. */
#ifndef DUMP_CATALOG_H
#define DUMP_CATALOG_H

#include "dart-domain-dump/view.h"

/* A node, a domain above the nodes, or the top of a view that starts within a node. */
typedef struct {
  const dart_domain_t *domain;
  int32_t parent; /* -1 for the top of the view, and for each part of a split */
  int32_t end;    /* the first entry that is not below it */
  int32_t kind;   /* equal for entries that differ only in names, ids and about 1% of memory */
  bool is_node;   /* the domains below it are not entries: contents.h lists them */
} dump_entry_t;

typedef struct {
  dump_entry_t *entries; /* in pre-order */
  int32_t num_entries, capacity;
  int32_t num_kinds;
} dump_catalog_t;

/* Release it after a failure too. */
dart_ret_t dump_catalog_build(dump_catalog_t *catalog, const dump_view_t *view);
void dump_catalog_release(dump_catalog_t *catalog);

#endif
