#include "domain/selection.h"

#include <stdlib.h>

#include "base/array.h"

dart_ret_t dart_selection_add(dart_selection_t *selection, const dart_domain_t *top,
                              const dart_domain_t *domain) {
  for (dart_mark_t mark = DART_MARK_NAMED;; mark = DART_MARK_ABOVE, domain = domain->parent) {
    const int32_t known = selection->addresses.count;
    int32_t number = 0;
    DART_TRY(DART_RESERVE(selection->marks, selection->capacity, (int64_t)known + 1));
    DART_TRY(dart_intern_add(&selection->addresses, &domain, sizeof domain, &number));
    if (number == known || mark == DART_MARK_NAMED)
      selection->marks[number] = mark;
    if (number < known || domain == top)
      return DART_OK;
  }
}

dart_mark_t dart_selection_of(const dart_selection_t *selection, const dart_domain_t *domain) {
  const int32_t number = dart_intern_find(&selection->addresses, &domain, sizeof domain);
  return number < 0 ? DART_MARK_NONE : selection->marks[number];
}

void dart_selection_release(dart_selection_t *selection) {
  dart_intern_release(&selection->addresses);
  free(selection->marks);
}
