/* The "watch" of a job file. */
#include "base/array.h"
#include "base/json_write.h"
#include "base/limits.h"
#include "base/number.h"
#include "base/text.h"
#include "job/io/job_file.h"

static const char unknown[] = "unknown";
static const double latest_time = 1e12;

static dart_ret_t read_unit(const dart_json_t *json, json_t *object, dart_unit_usage_t *unit) {
  static const char *const keys[] = {
      "!pid",    "rank",      "name",      "!seconds",   "busy_threads", "variables", "crowded",
      "stacked", "contended", "throttled", "neighbours", "remote",       "cpus_busy", NULL};
  *unit = (dart_unit_usage_t){.rank = -1, .name = "", .variables = "", .neighbours = ""};
  DART_TRY(dart_json_check_object(json, object, "a watched unit", keys));
  DART_TRY(dart_json_get_int(json, object, "pid", 1, INT32_MAX, &unit->pid));
  DART_TRY(dart_json_get_int(json, object, "rank", 0, DART_LIMIT_UNITS - 1, &unit->rank));
  DART_TRY(dart_json_get_int(json, object, "busy_threads", 0, INT32_MAX, &unit->busy_threads));
  DART_TRY(dart_json_get_real(json, object, "seconds", 0, latest_time, &unit->seconds));
  DART_TRY(dart_json_get_text(json, object, "name", &unit->name));
  DART_TRY(dart_json_get_text(json, object, "variables", &unit->variables));
  DART_TRY(dart_json_get_text(json, object, "neighbours", &unit->neighbours));
  for (int loss = 0; loss < DART_NUM_LOSSES; loss++) {
    const char *word = json_string_value(json_object_get(object, dart_loss_names[loss]));
    if (word && dart_is_word(word, unknown))
      unit->losses[loss] = DART_LOSS_UNKNOWN;
    else
      DART_TRY(dart_json_get_real(json, object, dart_loss_names[loss], 0, 1, &unit->losses[loss]));
  }
  return DART_OK;
}

static dart_ret_t read_cpus_busy(const dart_json_t *json, json_t *object, dart_arena_t *arena,
                                 dart_unit_usage_t *unit) {
  json_t *array = NULL;
  int32_t *percents = NULL;
  DART_TRY(dart_json_get_array(json, object, "cpus_busy", &array));
  const size_t count = json_array_size(array);
  if (count == 0)
    return DART_OK;
  if (count > DART_LIMIT_CPUS)
    return DART_JSON_FAIL(json, object, "\"cpus_busy\" has more than %d items", DART_LIMIT_CPUS);
  DART_TRY(DART_ARENA_ALLOC(arena, percents, (int32_t)count));
  for (size_t cpu = 0; cpu < count; cpu++) {
    const json_t *item = json_array_get(array, cpu);
    if (!json_is_integer(item) || json_integer_value(item) < 0 || json_integer_value(item) > 100)
      return DART_JSON_FAIL(json, object, "\"cpus_busy\" takes whole numbers from 0 to 100");
    percents[cpu] = (int32_t)json_integer_value(item);
  }
  unit->num_cpus = (int32_t)count;
  unit->cpus_busy = percents;
  return DART_OK;
}

dart_ret_t dart_usage_read(const dart_json_t *json, json_t *object, int32_t num_units,
                           dart_usage_t **usage) {
  static const char *const keys[] = {"launch", "hosts", "gaps",   "ranks",
                                     "start",  "end",   "!units", NULL};
  dart_watch_scope_t scope = {"", "", ""};
  json_t *units = NULL;
  if (!object)
    return DART_OK;
  DART_TRY(dart_json_check_object(json, object, "\"watch\"", keys));
  DART_TRY(dart_json_get_text(json, object, "launch", &scope.launch));
  DART_TRY(dart_json_get_text(json, object, "hosts", &scope.hosts));
  DART_TRY(dart_json_get_text(json, object, "gaps", &scope.gaps));
  DART_TRY(dart_json_get_int(json, object, "ranks", 0, DART_LIMIT_UNITS, &scope.num_ranks));
  DART_TRY(dart_json_get_real(json, object, "start", 0, latest_time, &scope.start));
  scope.end = scope.start;
  DART_TRY(dart_json_get_real(json, object, "end", scope.start, latest_time, &scope.end));
  DART_TRY(dart_json_get_array(json, object, "units", &units));
  if (json_array_size(units) != (size_t)num_units)
    return DART_JSON_FAIL(json, object, "\"units\" has %zu items, for a job of %d units",
                          json_array_size(units), num_units);
  DART_TRY(dart_usage_new(&scope, num_units, usage));
  for (int32_t i = 0; i < num_units; i++) {
    dart_unit_usage_t unit;
    DART_TRY(read_unit(json, json_array_get(units, (size_t)i), &unit));
    DART_TRY(dart_unit_usage_copy(&(*usage)->arena, &unit, &(*usage)->units[i]));
    DART_TRY(read_cpus_busy(json, json_array_get(units, (size_t)i), &(*usage)->arena,
                            &(*usage)->units[i]));
  }
  return DART_OK;
}

static json_t *text_or_null(const char *text) {
  return dart_json_string(*text ? text : NULL);
}

static json_t *unit_to_json(const dart_unit_usage_t *unit) {
  json_t *object = json_pack("{si so so so si so so}", "pid", unit->pid, "rank",
                             dart_json_at_least(unit->rank, 0), "name", text_or_null(unit->name),
                             "seconds", dart_json_rounded(unit->seconds, 2), "busy_threads",
                             unit->busy_threads, "variables", text_or_null(unit->variables),
                             "neighbours", text_or_null(unit->neighbours));
  for (int loss = 0; loss < DART_NUM_LOSSES; loss++)
    if (dart_round(unit->losses[loss], 3) != 0)
      object = dart_json_put(object, dart_loss_names[loss],
                             unit->losses[loss] < 0 ? json_string(unknown)
                                                    : dart_json_rounded(unit->losses[loss], 3));
  if (unit->num_cpus > 0)
    object = dart_json_put(object, "cpus_busy", dart_json_ints(unit->cpus_busy, unit->num_cpus));
  return dart_json_without_nulls(object);
}

void dart_usage_write(const dart_usage_t *usage, dart_json_writer_t *out) {
  const dart_watch_scope_t *scope = &usage->scope;
  const size_t flags = out->flags;
  out->flags = JSON_REAL_PRECISION(14);
  dart_json_open(out, "watch", '{');
  dart_json_write_fields(
      out, dart_json_without_nulls(json_pack(
               "{so so so so so so}", "launch", text_or_null(scope->launch), "hosts",
               text_or_null(scope->hosts), "gaps", text_or_null(scope->gaps), "ranks",
               dart_json_at_least(scope->num_ranks, 1), "start", dart_json_rounded(scope->start, 2),
               "end", dart_json_rounded(scope->end, 2))));
  dart_json_open(out, "units", '[');
  for (int32_t unit = 0; unit < usage->count; unit++)
    dart_json_write(out, NULL, unit_to_json(&usage->units[unit]));
  dart_json_close(out, ']');
  dart_json_close(out, '}');
  out->flags = flags;
}
