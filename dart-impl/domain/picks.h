/* The domains that an edit names by tag, as a small tree of the ways to them. */
#ifndef DART_DOMAIN_PICKS_H
#define DART_DOMAIN_PICKS_H

#include "base/intern.h"
#include "domain/store.h"

typedef enum {
  DART_PICK_NONE,
  DART_PICK_ABOVE, /* a named domain is below it */
  DART_PICK_NAMED
} dart_pick_t;

/* Start it as {0}. The marks are kept here, since the tree may not be written to yet. */
typedef struct {
  dart_intern_t addresses;
  dart_pick_t *picks;
  int32_t capacity;
} dart_picks_t;

/* Names `domain`, which is `top` or below it. */
dart_ret_t dart_picks_add(dart_picks_t *picks, const dart_domain_t *top,
                          const dart_domain_t *domain);
dart_pick_t dart_picks_of(const dart_picks_t *picks, const dart_domain_t *domain);
void dart_picks_release(dart_picks_t *picks);

#endif
