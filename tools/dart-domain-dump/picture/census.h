/* Sorting the nodes of a view, and the domains above them, into kinds that one picture can show. */
#ifndef DUMP_CENSUS_H
#define DUMP_CENSUS_H

#include "dart-domain-dump/view.h"

/* A node, a domain above the nodes, or the top of a view that starts within a node. */
typedef struct {
  const dart_domain_t *domain;
  int32_t parent; /* -1 for the top of the view, and for each part of a split */
  int32_t end;    /* the first entry that is not below it */
  int32_t kind;   /* equal for those that differ just in names, ids and about 1% of memory */
  bool is_node;   /* what is below it has no entries, but contents */
} dump_entry_t;

typedef struct {
  dump_entry_t *entries; /* in pre-order */
  int32_t num_entries, capacity;
  int32_t num_kinds;
} dump_census_t;

/* Release it after a failure too. */
dart_ret_t dump_census_take(dump_census_t *census, const dump_view_t *view);
void dump_census_release(dump_census_t *census);

/* An entry's own domain, or one below it that is no leaf. */
typedef struct {
  const dart_domain_t *domain;
  int32_t parent, depth;
  int32_t host;                  /* -1 if it has no hardware */
  int32_t first_slot, num_slots; /* its leaves */
  int32_t num_rooms;             /* its other children */
} dump_room_t;

typedef struct {
  int32_t unit;
  dart_place_t place;
  int32_t first_cpu;
  uint32_t label; /* the end of its tag */
} dump_slot_t;

/* Start it as {0}. Entries of one kind have the same rooms, and the same binding in each slot. */
typedef struct {
  dump_room_t *rooms; /* in pre-order */
  dump_slot_t *slots;
  int32_t num_rooms, num_slots;
  int32_t room_capacity, slot_capacity;
} dump_contents_t;

/* Replaces the contents by the entry's. One that is no node has just its own room. */
dart_ret_t dump_contents_list(dump_contents_t *contents, const dump_entry_t *entry);
void dump_contents_release(dump_contents_t *contents);

#endif
