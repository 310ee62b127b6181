/* What unit 0's variables choose for all units, since launchers do not always forward them. */
#ifndef DART_DISCOVER_CHOICES_H
#define DART_DISCOVER_CHOICES_H

#include "base/error.h"

typedef enum {
  DART_SHARE_AUTO, /* the trees that are large enough to gain from it */
  DART_SHARE_NEVER,
  DART_SHARE_ALWAYS
} dart_sharing_t;

typedef struct {
  unsigned tree_flags;    /* DART_TREE_LEVELS and DART_LEAF_SCOPE */
  dart_sharing_t sharing; /* DART_SHARE_TREES */
  int bind_policy;        /* DART_BIND: a dart_bind_policy_t, or DART_BIND_UNASKED */
} dart_choices_t;

enum {
  DART_CHOICE_BITS = 8
};

/* Reads the variables into DART_CHOICE_BITS bits, which travel with an agreement. */
dart_ret_t dart_choices_read(uint32_t *bits);
dart_choices_t dart_choices_of(uint32_t bits);

#endif
