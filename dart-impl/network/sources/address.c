#include "network/sources/address.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/text.h"
#include "network/wiring.h"

/* Matches each letter of `fields` followed by a number, and notes where each number ends. */
static bool split_location(const char *text, const char *fields, int *ends, int64_t *last) {
  const char *cursor = text;
  for (; *fields; fields++) {
    if (*cursor++ != *fields || !dart_scan_digits(&cursor, last))
      return false;
    *ends++ = (int)(cursor - text);
  }
  return *dart_skip_spaces(cursor) == '\0';
}

/* x3000c0s19b1n0. The switches serve a chassis, so the slot and the board add no level. */
void dart_address_from_xname(const char *xname, dart_buffer_t *address) {
  int ends[5];
  int64_t node = 0;
  if (split_location(xname, "xcsbn", ends, &node))
    dart_buffer_printf(address, "system/%.*s/%.*s/%.*s", ends[0], xname, ends[1], xname, ends[4],
                       xname);
}

/* c12-3c1s7n2: the cabinet's column and row, the chassis, the blade and the node. */
void dart_address_from_cname(const char *cname, bool is_gemini, dart_buffer_t *address) {
  int ends[5];
  int64_t node = 0;
  if (!split_location(cname, "c-csn", ends, &node))
    return;
  dart_buffer_printf(address, "system/%.*s/%.*s/%.*s", ends[1], cname, ends[2], cname, ends[3],
                     cname);
  if (is_gemini)
    dart_buffer_append_text(address, node < 2 ? "g0" : "g1");
  dart_buffer_printf(address, "/%.*s", ends[4], cname);
}

/* A node's own name may hold dots, so the pattern tells how many parts are switches. */
void dart_address_from_slurm(const char *path, const char *pattern, dart_buffer_t *address) {
  const size_t size = address->size;
  if (pattern && dart_skip_word(pattern, "block."))
    dart_buffer_append_text(address, "all_blocks/");
  /* "ring:position.node" or "torus:x:y:z.node" */
  for (const char *at = pattern; at && (at = strchr(at, ':')); at++)
    dart_buffer_append_text(address, "/");
  const size_t start = address->size;
  bool is_whole = !strchr(path, '/');
  for (const char *dot = strchr(pattern ? pattern : path, '.'); dot && is_whole;
       dot = strchr(dot + 1, '.')) {
    const size_t length = strcspn(path, ".");
    is_whole = path[length] == '.';
    /* Slurm leaves a part empty for each level that a short branch of its tree lacks. */
    if (length > 0)
      dart_buffer_printf(address, "%.*s/", (int)length, path);
    path += length + is_whole;
  }
  if (is_whole && address->size > start)
    dart_buffer_append_text(address, path);
  else
    dart_buffer_truncate(address, size);
}

dart_ret_t dart_address_of_scheduler(dart_buffer_t *address) {
  const char *path = getenv("SLURM_TOPOLOGY_ADDR");
  const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
  if (path)
    dart_address_from_slurm(path, pattern && *pattern ? pattern : NULL, address);
  return dart_buffer_status(address);
}

dart_ret_t dart_address_of_scheduler_tree(dart_buffer_t *address) {
  const char *pattern = getenv("SLURM_TOPOLOGY_ADDR_PATTERN");
  const bool is_tree = !pattern || !*pattern || dart_skip_word(pattern, "switch.");
  return is_tree ? dart_address_of_scheduler(address) : DART_OK;
}

/* Slurm names all of a node's switches on one level as a list, such as "spine[1-4]". */
typedef struct {
  dart_wiring_t wiring;
  dart_intern_t paths; /* those whose switches are linked already */
  dart_intern_t nodes;
  dart_buffer_t part;
  dart_pairs_t switches; /* of the present path: each one's level and number */
  int32_t level;
  dart_pairs_t coordinates; /* in a ring or torus: each node's in turn, with their axes */
} path_reader_t;

static dart_ret_t add_switch(const char *name, void *context) {
  path_reader_t *reader = context;
  int32_t number = 0;
  DART_TRY(dart_wiring_switch(&reader->wiring, name, &number));
  reader->wiring.levels[number] = DART_MAX(reader->wiring.levels[number], reader->level);
  return dart_pairs_add(&reader->switches, reader->level, number);
}

static dart_ret_t link_levels(path_reader_t *reader) {
  const dart_pair_t *switches = reader->switches.at;
  for (int32_t upper = 0; upper < reader->switches.count; upper++)
    for (int32_t lower = upper + 1;
         lower < reader->switches.count && switches[lower].from >= switches[upper].from - 1;
         lower++)
      if (switches[lower].from < switches[upper].from)
        DART_TRY(dart_wiring_link(&reader->wiring, switches[upper].to, switches[lower].to));
  return DART_OK;
}

/* A torus grows to hold each of its nodes, since no address tells its size. */
static dart_ret_t add_place(path_reader_t *reader, const char *address, int32_t node) {
  dart_wiring_t *wiring = &reader->wiring;
  const int32_t num_dims = (int32_t)strspn(address, "/");
  const char *name = address + num_dims;
  const char *cursor = name + strcspn(name, ":/");
  dart_buffer_truncate(&reader->part, 0);
  dart_buffer_append(&reader->part, name, (size_t)(cursor - name));
  DART_TRY(dart_buffer_status(&reader->part));
  const int32_t known = wiring->switch_names.count;
  int32_t number = 0;
  DART_TRY(dart_wiring_switch(wiring, dart_buffer_text(&reader->part), &number));
  if (number == known)
    DART_TRY(dart_wiring_make_torus(wiring, &(dart_grid_t){num_dims, .dims = {1, 1, 1}}));
  if (number >= wiring->num_tori || wiring->tori[number].num_dims != num_dims)
    return DART_FAIL(DART_ERR_INVAL, "it is of another kind than those before");
  for (int32_t axis = 0; axis < num_dims; axis++) {
    int64_t at = 0;
    if (*cursor++ != ':' || !dart_scan_digits(&cursor, &at) || at >= DART_LIMIT_HOSTS)
      return DART_FAIL(DART_ERR_INVAL, "it lacks a coordinate");
    int32_t *size = &wiring->tori[number].dims[axis];
    *size = DART_MAX(*size, (int32_t)at + 1);
    DART_TRY(
        dart_pairs_add(&reader->coordinates, number * DART_LIMIT_NETWORK_DIMS + axis, (int32_t)at));
  }
  DART_TRY(dart_grid_measure(&wiring->tori[number], &(int32_t){0}));
  DART_TRY(dart_wiring_plug(wiring, node, number));
  return dart_wiring_place(wiring, 0);
}

/*
 * Slurm gives a job an unbroken piece of each axis. So one that has position 0 and then a gap runs
 * over the wrap. Any other axis is left open, since its wrap may be further out.
 */
static dart_ret_t settle_places(path_reader_t *reader) {
  dart_wiring_t *wiring = &reader->wiring;
  dart_lists_t used;
  DART_TRY(dart_lists_from_pairs(&wiring->scratch, &reader->coordinates,
                                 wiring->num_tori * DART_LIMIT_NETWORK_DIMS, false, &used));
  const dart_pair_t *next = reader->coordinates.at;
  for (int32_t node = 0; node < wiring->places.count; node++) {
    dart_grid_t *grid = &wiring->tori[next->from / DART_LIMIT_NETWORK_DIMS];
    for (int32_t axis = 0; axis < grid->num_dims; axis++, next++) {
      wiring->places.at[node].to = wiring->places.at[node].to * grid->dims[axis] + next->to;
      grid->wraps[axis] = used.at[used.first[next->from]] == 0 &&
                          dart_list_size(&used, next->from) < grid->dims[axis];
    }
  }
  return DART_OK;
}

static dart_ret_t add_address(path_reader_t *reader, const char *address, int32_t node) {
  if (*address == '/')
    return add_place(reader, address, node);
  if (reader->wiring.num_tori > 0)
    return DART_FAIL(DART_ERR_INVAL, "it is of another kind than those before");
  reader->level = 0;
  for (const char *at = address; *at; at++)
    reader->level += *at == '/';
  reader->switches.count = 0;
  const char *next = address;
  for (; reader->level > 0; reader->level--) {
    const size_t length = strcspn(next, "/");
    dart_buffer_truncate(&reader->part, 0);
    dart_buffer_append(&reader->part, next, length);
    DART_TRY(dart_buffer_status(&reader->part));
    DART_TRY(dart_hostlist_expand(dart_buffer_text(&reader->part), add_switch, reader));
    next += length + 1;
  }
  for (int32_t i = 0; i < reader->switches.count; i++)
    if (reader->switches.at[i].from == 1)
      DART_TRY(dart_wiring_plug(&reader->wiring, node, reader->switches.at[i].to));
  if (reader->wiring.num_hosts <= node)
    return DART_FAIL(DART_ERR_INVAL, "it names no switch");
  const int32_t known = reader->paths.count;
  int32_t number = 0;
  DART_TRY(dart_intern_add(&reader->paths, address, (size_t)(next - address), &number));
  return number == known ? link_levels(reader) : DART_OK;
}

static dart_ret_t add_addresses(path_reader_t *reader, const char *source,
                                const char *const *addresses, const char *const *names,
                                int32_t count) {
  /* The first node with each distinct address. */
  int32_t *first_with = NULL;
  DART_TRY(DART_ARENA_ALLOC(&reader->wiring.scratch, first_with, count));
  for (int32_t node = 0; node < count; node++) {
    if (*addresses[node] == '\0')
      return DART_FAIL(DART_ERR_NOTFOUND, "the source '%s' has no address for the host '%s'",
                       source, names[node]);
    const int32_t known = reader->nodes.count;
    int32_t number = 0;
    DART_TRY(dart_intern_add(&reader->nodes, addresses[node], strlen(addresses[node]), &number));
    if (number == known)
      first_with[number] = node;
    const char *first_name = names[first_with[number]];
    if (strcmp(first_name, names[node]) != 0)
      return DART_FAIL(DART_ERR_NOTFOUND,
                       "the source '%s' gives the hosts '%s' and '%s' the same address, %.200s",
                       source, first_name, names[node], addresses[node]);
    const dart_ret_t result = add_address(reader, addresses[node], node);
    if (result != DART_OK)
      return DART_FAIL_WITHIN(result == DART_ERR_NOMEM ? result : DART_ERR_NOTFOUND,
                              "the address of the host '%s', %.200s", names[node], addresses[node]);
  }
  return reader->wiring.num_tori > 0 ? settle_places(reader) : DART_OK;
}

dart_ret_t dart_network_from_addresses(const char *source, const char *const *addresses,
                                       const char *const *names, int32_t count,
                                       dart_network_t **network) {
  path_reader_t reader = {0};
  const dart_ret_t result = add_addresses(&reader, source, addresses, names, count);
  dart_intern_release(&reader.paths);
  dart_intern_release(&reader.nodes);
  dart_buffer_release(&reader.part);
  free(reader.switches.at);
  free(reader.coordinates.at);
  return dart_wiring_finish(&reader.wiring, result, source, network);
}
