/* The domains that an edit names by tag, and their ancestors. */
#ifndef DART_DOMAIN_SELECTION_H
#define DART_DOMAIN_SELECTION_H

#include "base/intern.h"
#include "domain/store.h"

typedef enum {
  DART_MARK_NONE,
  DART_MARK_ABOVE, /* a named domain is below it */
  DART_MARK_NAMED
} dart_mark_t;

/* Start it as {0}. The marks are kept here, since the tree may not be written to yet. */
typedef struct {
  dart_intern_t addresses;
  dart_mark_t *marks;
  int32_t capacity;
} dart_selection_t;

/* Adds `domain`, which is `top` or below it. */
dart_ret_t dart_selection_add(dart_selection_t *selection, const dart_domain_t *top,
                              const dart_domain_t *domain);
dart_mark_t dart_selection_of(const dart_selection_t *selection, const dart_domain_t *domain);
void dart_selection_release(dart_selection_t *selection);

#endif
