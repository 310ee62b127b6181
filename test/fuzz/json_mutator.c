/*
 * Changing bytes mostly breaks the syntax, and then tests only jansson. This changes values, and
 * carries them between inputs, so that the search reaches our own readers.
 */
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/json_write.h"
#include "support/test.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

typedef struct {
  json_t *parent, *value;
  const char *key; /* NULL in an array */
  size_t index;
} spot_t;

typedef struct {
  uint64_t random;
  int32_t seen;
  spot_t chosen;
} draw_t;

/* Leaves each value below `parent` equally likely to be chosen. */
static void draw_below(draw_t *draw, json_t *parent) {
  void *field = json_object_iter(parent);
  for (size_t i = 0; field || i < json_array_size(parent); i++) {
    const spot_t spot = {parent, field ? json_object_iter_value(field) : json_array_get(parent, i),
                         json_object_iter_key(field), i};
    if (test_random(&draw->random, ++draw->seen) == 0)
      draw->chosen = spot;
    draw_below(draw, spot.value);
    field = json_object_iter_next(parent, field);
  }
}

static spot_t draw_spot(json_t *root, uint64_t *random) {
  draw_t draw = {.random = *random};
  draw_below(&draw, root);
  *random = draw.random;
  return draw.chosen;
}

static json_t *vary(const json_t *value, uint64_t *random) {
  if (!json_is_string(value))
    return json_integer(test_random(random, 8) > 0
                            ? test_random(random, 10) - 1
                            : (INT64_C(1) << test_random(random, 34)) - test_random(random, 2));
  char text[80] = "";
  snprintf(text, sizeof text, "%s", json_string_value(value));
  text[LLVMFuzzerMutate((uint8_t *)text, DART_MAX(strlen(text), 1), sizeof text - 1)] = '\0';
  return dart_json_string(text);
}

/* `other` is from this input, or from the one before. */
static void change(spot_t spot, spot_t other, uint64_t *random) {
  const int32_t choice = test_random(random, 8);
  if (choice == 0 && spot.key) {
    json_object_del(spot.parent, spot.key);
  } else if (choice == 0) {
    json_array_remove(spot.parent, spot.index);
  } else if (choice <= 2 && spot.key && other.key) {
    json_object_set_new(spot.parent, other.key, json_deep_copy(other.value));
  } else if (choice <= 2 && !spot.key) {
    json_array_append_new(spot.parent, json_deep_copy(spot.value));
  } else {
    json_t *value = choice == 3 ? json_deep_copy(other.value) : vary(spot.value, random);
    if (spot.key)
      json_object_set_new(spot.parent, spot.key, value);
    else
      json_array_set_new(spot.parent, spot.index, value);
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
  static json_t *before;
  uint64_t random = seed;
  json_t *root = test_random(&random, 4) > 0 ? json_loadb((char *)data, size, 0, NULL) : NULL;
  const spot_t spot = draw_spot(root, &random);
  const spot_t other = draw_spot(before && test_random(&random, 2) ? before : root, &random);
  size_t new_size = 0;
  if (spot.value && other.value)
    change(spot, other, &random);
  if (root) {
    new_size = json_dumpb(root, (char *)data, max_size, JSON_COMPACT);
    /* libFuzzer goes on with one input for a while, so this keeps the same one for longer. */
    if (!before || test_random(&random, 16) == 0) {
      json_decref(before);
      before = json_incref(root);
    }
    json_decref(root);
  }
  return new_size > 0 && new_size <= max_size ? new_size : LLVMFuzzerMutate(data, size, max_size);
}
