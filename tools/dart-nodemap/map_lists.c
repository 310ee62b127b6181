#include "dart-nodemap/map_lists.h"

#include <string.h>

#include "base/array.h"
#include "base/number.h"
#include "base/text.h"

/* Reads a number, with any spaces round it. */
static bool scan_number(const char **cursor, int64_t *number) {
  *cursor = dart_skip_spaces(*cursor);
  const bool found = dart_scan_digits(cursor, number);
  *cursor = dart_skip_spaces(*cursor);
  return found;
}

static bool skip_one_of(const char **cursor, const char *marks) {
  const bool found = **cursor != '\0' && strchr(marks, **cursor);
  *cursor += found;
  return found;
}

dart_ret_t map_list_parse(map_list_t *list, const char *text, const char *what, int32_t low,
                          int32_t high) {
  const char *cursor = text;
  bool is_well_formed = true;
  list->count = 0;
  do {
    int64_t number = 0;
    is_well_formed = scan_number(&cursor, &number);
    if (!is_well_formed)
      break;
    if (number < low || number > high)
      return DART_FAIL(DART_ERR_INVAL, "%s %.80s: each number must be from %d to the limit of %d",
                       what, text, low, high);
    if (list->count == DART_LIMIT_MESH_DIMS)
      return DART_FAIL(DART_ERR_INVAL, "%s has more than the limit of %d dimensions", what,
                       DART_LIMIT_MESH_DIMS);
    list->at[list->count++] = (int)number;
  } while (skip_one_of(&cursor, "xX,"));
  if (!is_well_formed || *cursor != '\0')
    return DART_FAIL(DART_ERR_INVAL,
                     "%s takes whole numbers with x or a comma between, not '%.80s'", what, text);
  return DART_OK;
}

dart_ret_t map_list_fit(map_list_t *list, const char *what, int num_dims) {
  if (list->count != 1 && list->count != num_dims)
    return DART_FAIL(DART_ERR_INVAL, "%s has %d numbers, but the mesh has %d dimension%s", what,
                     list->count, num_dims, num_dims == 1 ? "" : "s");
  while (list->count < num_dims)
    list->at[list->count++] = list->at[0];
  return DART_OK;
}

dart_ret_t map_nodes_add(map_nodes_t *nodes, int64_t count, int64_t size) {
  if (count > DART_LIMIT_HOSTS - nodes->num_nodes)
    return DART_FAIL(DART_ERR_INVAL, "there are more than the limit of %d nodes", DART_LIMIT_HOSTS);
  if (size > DART_LIMIT_UNITS || count * size > DART_LIMIT_UNITS - nodes->num_ranks)
    return DART_FAIL(DART_ERR_INVAL, "there are more than the limit of %d ranks", DART_LIMIT_UNITS);
  DART_TRY(DART_RESERVE(nodes->node_of, nodes->capacity, nodes->num_ranks + count * size));
  for (int64_t n = 0; n < count; n++, nodes->num_nodes++)
    for (int64_t r = 0; r < size; r++)
      nodes->node_of[nodes->num_ranks++] = nodes->num_nodes;
  return DART_OK;
}

dart_ret_t map_nodes_parse(map_nodes_t *nodes, const char *text) {
  const char *cursor = text;
  bool is_well_formed = true;
  do {
    int64_t count = 1;
    int64_t size = 0;
    is_well_formed = scan_number(&cursor, &size);
    if (is_well_formed && skip_one_of(&cursor, "*xX")) {
      count = size;
      is_well_formed = scan_number(&cursor, &size);
    }
    if (!is_well_formed)
      break;
    if (count == 0 || size == 0)
      return DART_FAIL(DART_ERR_INVAL, "--nodes %.80s: each number must be 1 or more", text);
    DART_TRY(map_nodes_add(nodes, count, size));
  } while (skip_one_of(&cursor, ","));
  if (!is_well_formed || *cursor != '\0')
    return DART_FAIL(DART_ERR_INVAL,
                     "--nodes takes a list of NODES*RANKS, such as 10*56,6*128, not '%.80s'", text);
  return DART_OK;
}
