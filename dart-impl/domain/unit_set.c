#include "domain/unit_set.h"

#include <stdlib.h>

#include "base/array.h"

/* The bits are mixed well, so that evenly spaced ids do not collide more than others. */
static uint32_t hash_slot(const dart_unit_set_t *set, int32_t unit) {
  uint32_t bits = (uint32_t)unit * UINT32_C(0x9e3779b1);
  bits = (bits ^ bits >> 16) * UINT32_C(0x85ebca6b);
  return (uint32_t)((uint64_t)bits * set->num_slots >> 32);
}

static uint32_t slot_after(const dart_unit_set_t *set, uint32_t slot) {
  return slot + 1 < set->num_slots ? slot + 1 : 0;
}

/* The unit's slot, or the empty one where it would go. */
static uint32_t find_slot(const dart_unit_set_t *set, int32_t unit) {
  uint32_t slot = hash_slot(set, unit);
  while (set->slots[slot] != 0 && set->slots[slot] != unit + 1)
    slot = slot_after(set, slot);
  return slot;
}

static dart_ret_t reserve(dart_unit_set_t *set, int32_t count) {
  if (2 * (uint32_t)count <= set->num_slots)
    return DART_OK;
  dart_unit_set_t grown = {.count = set->count,
                           .num_slots = DART_MAX(2 * (uint32_t)count, DART_GROWN(set->num_slots))};
  DART_TRY(DART_ALLOC(grown.slots, grown.num_slots));
  for (uint32_t slot = 0; slot < set->num_slots; slot++)
    if (set->slots[slot] != 0)
      grown.slots[find_slot(&grown, set->slots[slot] - 1)] = set->slots[slot];
  free(set->slots);
  *set = grown;
  return DART_OK;
}

dart_ret_t dart_unit_set_add(dart_unit_set_t *set, int32_t unit) {
  DART_TRY(reserve(set, set->count + 1));
  int32_t *slot = &set->slots[find_slot(set, unit)];
  set->count += *slot == 0;
  *slot = unit + 1;
  return DART_OK;
}

dart_ret_t dart_unit_set_new(const int32_t *ids, int32_t count, dart_unit_set_t **set) {
  dart_unit_set_t *made = DART_NEW(dart_unit_set_t, 1);
  dart_ret_t result = made ? reserve(made, count) : DART_ERR_NOMEM;
  for (int32_t i = 0; i < count && result == DART_OK; i++)
    result = dart_unit_set_add(made, ids[i]);
  if (result == DART_OK)
    *set = made;
  else
    dart_unit_set_destroy(made);
  return result;
}

void dart_unit_set_destroy(dart_unit_set_t *set) {
  if (set)
    free(set->slots);
  free(set);
}

bool dart_unit_set_has(const dart_unit_set_t *set, int32_t unit) {
  return set->count > 0 && set->slots[find_slot(set, unit)] != 0;
}

void dart_unit_set_remove(dart_unit_set_t *set, int32_t unit) {
  if (!dart_unit_set_has(set, unit))
    return;
  uint32_t slot = find_slot(set, unit);
  set->slots[slot] = 0;
  set->count--;
  /* The entries after the gap may have probed past it, so they are reinserted. */
  while (set->slots[slot = slot_after(set, slot)] != 0) {
    const int32_t entry = set->slots[slot];
    set->slots[slot] = 0;
    set->slots[find_slot(set, entry - 1)] = entry;
  }
}

void dart_unit_set_fill(const dart_unit_set_t *set, int32_t *ids) {
  for (uint32_t slot = 0; slot < set->num_slots; slot++)
    if (set->slots[slot] != 0)
      *ids++ = set->slots[slot] - 1;
}

dart_ret_t dart_unit_set_list(const dart_unit_set_t *set, int32_t **ids) {
  int32_t *list = NULL;
  DART_TRY(DART_ALLOC(list, set->count));
  dart_unit_set_fill(set, list);
  const dart_ret_t result = dart_ids_sort(list, set->count);
  if (result == DART_OK)
    *ids = list;
  else
    free(list);
  return result;
}
