#include "census.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/intern.h"

/* Each kind has a key, so that a domain finds its like at once, however many kinds there are. */
typedef struct {
  dump_census_t *census;
  const dart_job_t *job;
  dart_buffer_t key;
  dump_contents_t contents;
  dart_intern_t kinds;
  dart_intern_t size_steps;
  int32_t *model_sizes; /* the first size seen in each of those steps */
  int32_t size_capacity;
} counter_t;

/* Replaces a memory's size by the first one within 1% of it that hosts of this host class have
 * shown. */
static dart_ret_t round_size(counter_t *counter, int32_t host_class, int32_t memory, int32_t *mib) {
  static const int32_t offsets[] = {0, -1, 1};
  if (*mib <= 0)
    return DART_OK;
  const int32_t step = (int32_t)(log(*mib) / log(1.01));
  int32_t number = -1;
  for (size_t i = 0; i < DART_COUNT_OF(offsets); i++) {
    const int32_t near[] = {host_class, memory, step + offsets[i]};
    number = dart_intern_find(&counter->size_steps, near, sizeof near);
    if (number >= 0 && abs(counter->model_sizes[number] - *mib) <=
                           DART_MAX(counter->model_sizes[number], *mib) / 100) {
      *mib = counter->model_sizes[number];
      return DART_OK;
    }
  }
  const int32_t own[] = {host_class, memory, step};
  DART_TRY(dart_intern_add(&counter->size_steps, own, sizeof own, &number));
  DART_TRY(DART_RESERVE(counter->model_sizes, counter->size_capacity, number + 1));
  counter->model_sizes[number] = *mib;
  return DART_OK;
}

/* What edits have left of a node: its domains, and the bindings of their units. */
static dart_ret_t describe_contents(counter_t *counter, const dump_entry_t *entry) {
  const dump_contents_t *contents = &counter->contents;
  DART_TRY(dump_contents_list(&counter->contents, entry));
  const int32_t first_host = counter->job->nodes[entry->domain->node_id].first_host;
  for (int32_t number = 0; number < contents->num_rooms; number++) {
    const dump_room_t *room = &contents->rooms[number];
    const int32_t facts[] = {
        room->parent,        room->host - first_host,    room->num_slots,
        room->domain->scope, room->domain->private_part, room->domain->num_cores};
    dart_buffer_append(&counter->key, facts, sizeof facts);
    dart_pack_text(&counter->key, room->domain->domain_tag + strlen(entry->domain->domain_tag));
  }
  for (int32_t slot = 0; slot < contents->num_slots; slot++) {
    dart_pack_int(&counter->key, contents->slots[slot].place.binding);
    dart_pack_int(&counter->key, contents->slots[slot].label);
  }
  return DART_OK;
}

static dart_ret_t describe_node(counter_t *counter, int32_t entry) {
  const dart_job_t *job = counter->job;
  const dart_domain_t *node = counter->census->entries[entry].domain;
  const bool is_node = node->scope == DART_LOCALITY_SCOPE_NODE;
  dart_pack_int(&counter->key, is_node ? -1 : entry);
  if (!is_node)
    return DART_OK;
  dart_pack_int(&counter->key,
                job->nodes[node->node_id + 1].first_host - job->nodes[node->node_id].first_host);
  for (int32_t host = job->nodes[node->node_id].first_host;
       host < job->nodes[node->node_id + 1].first_host; host++) {
    dart_pack_int(&counter->key, job->hosts[host].host_class);
    dart_pack_int(&counter->key, job->hosts[host].card);
    for (int32_t memory = 0; memory < dart_job_host_class(job, host)->layout->num_memories;
         memory++) {
      int32_t mib = dart_job_memory_mib(job, host)[memory];
      DART_TRY(round_size(counter, job->hosts[host].host_class, memory, &mib));
      dart_pack_int(&counter->key, mib);
    }
  }
  return dart_domain_has(node, DART_IS_INTACT)
             ? DART_OK
             : describe_contents(counter, &counter->census->entries[entry]);
}

/* Domains above the nodes are alike if their children are, in any order. */
static dart_ret_t describe_children(counter_t *counter, int32_t parent) {
  const dump_entry_t *entries = counter->census->entries;
  int32_t *kinds = DART_NEW(int32_t, entries[parent].domain->num_domains);
  if (!kinds)
    return DART_ERR_NOMEM;
  int32_t count = 0;
  for (int32_t child = parent + 1; child < entries[parent].end; child = entries[child].end)
    kinds[count++] = entries[child].kind;
  const dart_ret_t result = dart_ids_sort(kinds, count);
  dart_buffer_append(&counter->key, kinds, (size_t)count * sizeof *kinds);
  free(kinds);
  return result;
}

static bool is_node_or_less(const dart_domain_t *domain) {
  const dart_domain_t *first = domain;
  while (first->scope == DART_LOCALITY_SCOPE_GROUP && first->num_domains > 0)
    first = first->children[0];
  return domain->scope == DART_LOCALITY_SCOPE_NODE || first->scope > DART_LOCALITY_SCOPE_NODE;
}

static dart_ret_t enter(counter_t *counter, const dart_domain_t *domain, int32_t parent) {
  dump_census_t *census = counter->census;
  const int32_t entry = census->num_entries;
  const bool is_node = is_node_or_less(domain);
  DART_TRY(DART_RESERVE(census->entries, census->capacity, entry + 1));
  census->entries[census->num_entries++] =
      (dump_entry_t){.domain = domain, .parent = parent, .is_node = is_node};
  for (int i = 0; !is_node && i < domain->num_domains; i++)
    DART_TRY(enter(counter, domain->children[i], entry));
  census->entries[entry].end = census->num_entries;

  dart_buffer_truncate(&counter->key, 0);
  dart_pack_int(&counter->key, is_node ? DART_LOCALITY_SCOPE_NODE : domain->scope);
  DART_TRY(is_node ? describe_node(counter, entry) : describe_children(counter, entry));
  DART_TRY(dart_buffer_status(&counter->key));
  return dart_intern_add(&counter->kinds, counter->key.data, counter->key.size,
                         &census->entries[entry].kind);
}

dart_ret_t dump_census_take(dump_census_t *census, const dump_view_t *view) {
  *census = (dump_census_t){0};
  counter_t counter = {.census = census, .job = view->job};
  dart_ret_t result = view->num_parts == 0 ? enter(&counter, view->top, -1) : DART_OK;
  for (int part = 0; part < view->num_parts && result == DART_OK; part++)
    result = enter(&counter, &view->parts[part], -1);
  census->num_kinds = counter.kinds.count;
  dart_buffer_release(&counter.key);
  dump_contents_release(&counter.contents);
  dart_intern_release(&counter.kinds);
  dart_intern_release(&counter.size_steps);
  free(counter.model_sizes);
  return result;
}

void dump_census_release(dump_census_t *census) {
  free(census->entries);
}

/* Colours go by slot, so this order gives neighbours different ones. */
static int compare_slots(const void *left, const void *right) {
  const dump_slot_t *a = left;
  const dump_slot_t *b = right;
  return a->first_cpu != b->first_cpu ? DART_COMPARE(a->first_cpu, b->first_cpu)
                                      : DART_COMPARE(a->place.binding, b->place.binding);
}

static dart_ret_t add_slot(dump_contents_t *contents, const dart_domain_t *leaf) {
  DART_TRY(DART_RESERVE(contents->slots, contents->slot_capacity, contents->num_slots + 1));
  const int32_t unit = leaf->unit_ids[0].id;
  const dart_job_t *job = leaf->private_store->job;
  const dart_place_t place = dart_job_locate(job, unit);
  contents->slots[contents->num_slots++] =
      (dump_slot_t){unit, place, dart_job_share(job, place)->first_cpu, leaf->private_label};
  return DART_OK;
}

/* A group has no host of its own, and takes its first child's. */
static int32_t host_of(const dart_domain_t *domain) {
  while (domain->private_host < 0 && domain->num_domains > 0)
    domain = domain->children[0];
  return DART_MAX(domain->private_host, -1);
}

static dart_ret_t add_room(dump_contents_t *contents, const dart_domain_t *domain, int32_t parent,
                           bool is_in_node) {
  const int count = is_in_node ? dart_domain_count_children(domain) : 0;
  dump_room_t room = {.domain = domain,
                      .parent = parent,
                      .depth = parent < 0 ? 0 : contents->rooms[parent].depth + 1,
                      .host = is_in_node ? host_of(domain) : -1,
                      .first_slot = contents->num_slots};
  if (dart_domain_is_leaf(domain))
    DART_TRY(add_slot(contents, domain));
  for (int i = 0; i < count; i++) {
    dart_domain_t scratch;
    const dart_domain_t *child = dart_domain_child(domain, i, &scratch);
    if (dart_domain_is_leaf(child))
      DART_TRY(add_slot(contents, child));
    else
      room.num_rooms++;
  }
  room.num_slots = contents->num_slots - room.first_slot;
  if (room.num_slots > 1)
    qsort(contents->slots + room.first_slot, (size_t)room.num_slots, sizeof *contents->slots,
          compare_slots);

  const int32_t number = contents->num_rooms;
  DART_TRY(DART_RESERVE(contents->rooms, contents->room_capacity, number + 1));
  contents->rooms[contents->num_rooms++] = room;
  for (int i = 0; room.num_rooms > 0 && i < count; i++)
    if (!dart_domain_is_leaf(domain->children[i]))
      DART_TRY(add_room(contents, domain->children[i], number, true));
  return DART_OK;
}

dart_ret_t dump_contents_list(dump_contents_t *contents, const dump_entry_t *entry) {
  contents->num_rooms = contents->num_slots = 0;
  return add_room(contents, entry->domain, -1, entry->is_node);
}

void dump_contents_release(dump_contents_t *contents) {
  free(contents->rooms);
  free(contents->slots);
}
