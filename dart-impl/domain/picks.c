#include "domain/picks.h"

#include <stdlib.h>

#include "base/array.h"

dart_ret_t dart_picks_add(dart_picks_t *picks, const dart_domain_t *top,
                          const dart_domain_t *domain) {
  for (dart_pick_t pick = DART_PICK_NAMED;; pick = DART_PICK_ABOVE, domain = domain->parent) {
    const int32_t known = picks->addresses.count;
    int32_t number = 0;
    DART_TRY(DART_RESERVE(picks->picks, picks->capacity, (int64_t)known + 1));
    DART_TRY(dart_intern_add(&picks->addresses, &domain, sizeof domain, &number));
    if (number == known || pick == DART_PICK_NAMED)
      picks->picks[number] = pick;
    if (number < known || domain == top)
      return DART_OK;
  }
}

dart_pick_t dart_picks_of(const dart_picks_t *picks, const dart_domain_t *domain) {
  const int32_t number = dart_intern_find(&picks->addresses, &domain, sizeof domain);
  return number < 0 ? DART_PICK_NONE : picks->picks[number];
}

void dart_picks_release(dart_picks_t *picks) {
  dart_intern_release(&picks->addresses);
  free(picks->picks);
}
