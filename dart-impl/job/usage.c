#include "job/usage.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

const char *const dart_loss_names[DART_NUM_LOSSES] = {[DART_LOSS_CROWDED] = "crowded",
                                                      [DART_LOSS_STACKED] = "stacked",
                                                      [DART_LOSS_CONTENDED] = "contended",
                                                      [DART_LOSS_THROTTLED] = "throttled",
                                                      [DART_LOSS_REMOTE] = "remote"};

int32_t dart_usage_stated_threads(const dart_unit_usage_t *unit) {
  static const char key[] = "OMP_NUM_THREADS=";
  const char *found = strstr(unit->variables, key);
  const char *value = found ? found + strlen(key) : "";
  int64_t threads = 0;
  return dart_scan_digits(&value, &threads) && threads <= INT32_MAX ? (int32_t)threads : 0;
}

static dart_ret_t keep(dart_arena_t *arena, const char **text) {
  *text = **text ? dart_arena_copy_text(arena, *text) : "";
  return *text ? DART_OK : DART_ERR_NOMEM;
}

dart_ret_t dart_usage_new(const dart_watch_scope_t *scope, int32_t count, dart_usage_t **usage) {
  DART_TRY(DART_ALLOC(*usage, 1));
  dart_usage_t *made = *usage;
  *made = (dart_usage_t){.scope = *scope, .count = count};
  DART_TRY(keep(&made->arena, &made->scope.launch));
  DART_TRY(keep(&made->arena, &made->scope.hosts));
  DART_TRY(keep(&made->arena, &made->scope.gaps));
  return DART_ARENA_ALLOC(&made->arena, made->units, count);
}

dart_ret_t dart_unit_usage_copy(dart_arena_t *arena, const dart_unit_usage_t *unit,
                                dart_unit_usage_t *copy) {
  *copy = *unit;
  if (unit->num_cpus > 0 &&
      !(copy->cpus_busy = dart_arena_copy(arena, unit->cpus_busy, unit->num_cpus, sizeof(int32_t))))
    return DART_ERR_NOMEM;
  DART_TRY(keep(arena, &copy->name));
  DART_TRY(keep(arena, &copy->variables));
  return keep(arena, &copy->neighbours);
}

dart_ret_t dart_usage_copy(const dart_usage_t *usage, dart_usage_t **copy) {
  *copy = NULL;
  if (!usage)
    return DART_OK;
  DART_TRY(dart_usage_new(&usage->scope, usage->count, copy));
  for (int32_t unit = 0; unit < usage->count; unit++)
    DART_TRY(dart_unit_usage_copy(&(*copy)->arena, &usage->units[unit], &(*copy)->units[unit]));
  return DART_OK;
}

void dart_usage_destroy(dart_usage_t *usage) {
  if (usage)
    dart_arena_release(&usage->arena);
  free(usage);
}
