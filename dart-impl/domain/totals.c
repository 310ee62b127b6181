#include "domain/totals.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"

void dart_totals_add(dart_totals_t *sum, const dart_totals_t *more) {
  dart_figures_add(&sum->figures, &more->figures);
  sum->memory_bytes =
      DART_MIN(sum->memory_bytes, INT64_MAX - more->memory_bytes) + more->memory_bytes;
  sum->knows_memory |= more->knows_memory;
  if (more->num_nodes == 0 || (sum->num_nodes > 0 && sum->node == more->node))
    return;
  sum->num_nodes += more->num_nodes;
  sum->node = more->node;
}

static dart_totals_t totals_on_host(const dart_job_t *job, int32_t host, dart_figures_t figures,
                                    int64_t bytes) {
  /* A card's cores are another kind than its host's, even where nothing is known of either. */
  figures.core_type ^= job->hosts[host].card >= 0;
  return (dart_totals_t){figures, DART_MAX(bytes, 0), bytes >= 0, 1, job->hosts[host].node};
}

dart_totals_t dart_totals_of_part(const dart_job_t *job, int32_t host, int32_t part) {
  const dart_part_t *hardware = &dart_job_host_class(job, host)->parts[part];
  return totals_on_host(job, host, hardware->figures, dart_job_part_bytes(job, host, hardware));
}

/* Some CPUs of one host. A piece with no CPUs still makes the host's node count. */
typedef struct {
  int32_t host;
  int32_t part; /* -1 if they are not just one part */
  dart_cpulist_t cpus;
  bool is_in_node; /* the walk came through a NODE domain */
} piece_t;

typedef struct {
  const dart_job_t *job;
  piece_t *pieces;
  int32_t count, capacity;
  dart_totals_t declared;
} collector_t;

static dart_ret_t add_piece(collector_t *collector, piece_t piece) {
  DART_TRY(DART_RESERVE(collector->pieces, collector->capacity, (int64_t)collector->count + 1));
  if (piece.part >= 0)
    piece.cpus = dart_job_host_class(collector->job, piece.host)->parts[piece.part].cpus;
  collector->pieces[collector->count++] = piece;
  return DART_OK;
}

static void add_declared(collector_t *collector, const dart_domain_t *domain) {
  const double cpus = (double)domain->num_cores * DART_MAX(domain->min_threads, 1);
  const dart_totals_t stated = {
      .figures = {.num_cores = DART_MIN(DART_MAX(domain->num_cores, 0), DART_LIMIT_CPUS),
                  .num_numa = DART_MIN(DART_MAX(domain->num_numa, 0), DART_LIMIT_MEMORIES),
                  .min_threads = domain->min_threads,
                  .max_threads = domain->max_threads,
                  .min_mhz = domain->min_cpu_mhz,
                  .max_mhz = domain->max_cpu_mhz,
                  .lowest_max_mhz = domain->max_cpu_mhz,
                  .capacity = {.by = {domain->dmhz, 0, cpus},
                               .dmhz = domain->dmhz,
                               .sources = domain->dmhz > 0 ? 1U << DART_MHZ_SETTING
                                                           : 1U << DART_MHZ_UNKNOWN,
                               .lacks_top = true}},
      .memory_bytes = DART_MAX(domain->memory_bytes, 0),
      .knows_memory = domain->memory_bytes > 0};
  dart_totals_add(&collector->declared, &stated);
}

static dart_ret_t collect(collector_t *collector, const dart_domain_t *domain, bool is_in_node) {
  const dart_job_t *job = collector->job;
  const int32_t host = domain->private_host;
  const bool is_node = domain->scope == DART_LOCALITY_SCOPE_NODE;
  is_in_node |= is_node;
  if (dart_domain_is_leaf(domain)) {
    const dart_binding_t *binding =
        dart_job_binding(job, dart_job_locate(job, domain->unit_ids[0].id));
    return add_piece(collector, (piece_t){host, -1, binding->mask, is_in_node});
  }
  if (domain->private_part == DART_PART_DECLARED)
    add_declared(collector, domain);
  if (host >= 0) {
    const bool has_part = dart_domain_has(domain, DART_IS_INTACT | DART_IS_LEAF_PARENT);
    const int32_t end =
        is_node && has_part ? job->nodes[job->hosts[host].node + 1].first_host : host + 1;
    for (int32_t each = host; each < end; each++)
      DART_TRY(add_piece(collector,
                         (piece_t){each, has_part ? domain->private_part : -1, {0}, is_in_node}));
    if (dart_domain_has(domain, DART_IS_INTACT))
      return DART_OK;
  }
  for (int i = 0; i < domain->num_domains; i++)
    DART_TRY(collect(collector, domain->children[i], is_in_node));
  return DART_OK;
}

static int compare_pieces(const void *left, const void *right) {
  return DART_COMPARE(((const piece_t *)left)->host, ((const piece_t *)right)->host);
}

static dart_ret_t collect_by_host(collector_t *collector, const dart_domain_t *domain) {
  DART_TRY(collect(collector, domain, false));
  for (int32_t i = 1; i < collector->count; i++)
    if (collector->pieces[i].host < collector->pieces[i - 1].host) {
      qsort(collector->pieces, (size_t)collector->count, sizeof(piece_t), compare_pieces);
      break;
    }
  return DART_OK;
}

/* Returns true if one host's pieces cover the whole host. Otherwise `cpus` gains their CPUs. */
static bool unite_pieces(const dart_job_t *job, const piece_t *pieces, int32_t count,
                         dart_cpuset_t *cpus) {
  bool is_in_node = false;
  for (int32_t i = 0; i < count; i++) {
    if (pieces[i].part == DART_PART_WHOLE)
      return true;
    if (i == 0 || pieces[i].cpus.at != pieces[i - 1].cpus.at)
      dart_cpulist_add_to(pieces[i].cpus, cpus);
    is_in_node |= pieces[i].is_in_node;
  }
  /* A node that has all its CPUs also has the memories that are local to none. */
  return is_in_node &&
         dart_cpuset_count(cpus) == dart_job_host_class(job, pieces->host)->layout->num_cpus;
}

static dart_totals_t totals_of_pieces(const dart_job_t *job, const piece_t *pieces, int32_t count) {
  const int32_t host = pieces->host;
  if (count == 1 && pieces->part >= 0)
    return dart_totals_of_part(job, host, pieces->part);
  const dart_host_class_t *host_class = dart_job_host_class(job, host);
  dart_cpuset_t cpus = {0};
  if (unite_pieces(job, pieces, count, &cpus))
    return dart_totals_of_part(job, host, DART_PART_WHOLE);
  int64_t bytes = -1;
  for (int32_t memory = 0; memory < host_class->layout->num_memories; memory++) {
    const int64_t size = dart_job_memory_bytes(job, host, &memory, 1);
    if (size >= 0 && dart_cpulist_meets(host_class->layout->memories[memory].cpus, &cpus))
      bytes = DART_MAX(bytes, 0) + size;
  }
  return totals_on_host(job, host, dart_host_class_measure(host_class, &cpus), bytes);
}

dart_ret_t dart_totals_of_domain(const dart_job_t *job, const dart_domain_t *domain,
                                 dart_totals_t *totals) {
  collector_t collector = {.job = job};
  const dart_ret_t result = collect_by_host(&collector, domain);
  *totals = collector.declared;
  for (int32_t first = 0, end = 0; result == DART_OK && first < collector.count; first = end) {
    while (end < collector.count && collector.pieces[end].host == collector.pieces[first].host)
      end++;
    const dart_totals_t on_host = totals_of_pieces(job, collector.pieces + first, end - first);
    dart_totals_add(totals, &on_host);
  }
  free(collector.pieces);
  return result;
}

dart_ret_t dart_domain_capacity(const dart_domain_t *domain, dart_capacity_t *capacity) {
  const dart_job_t *job = domain->private_store->job;
  dart_totals_t totals = {0};
  if (dart_domain_is_leaf(domain))
    totals.figures = dart_job_share(job, dart_job_locate(job, domain->unit_ids[0].id))->figures;
  else
    DART_TRY(dart_totals_of_domain(job, domain, &totals));
  *capacity = totals.figures.capacity;
  return DART_OK;
}

dart_ret_t dart_domain_cpus(const dart_domain_t *domain, dart_cpuset_t *cpus) {
  collector_t collector = {.job = domain->private_store->job};
  const dart_ret_t result = collect_by_host(&collector, domain);
  dart_cpuset_clear(cpus);
  for (int32_t i = 0, host = -1; i < collector.count; i++) {
    const piece_t *piece = &collector.pieces[i];
    host = host < 0 && piece->cpus.count > 0 ? piece->host : host;
    if (piece->host == host)
      dart_cpulist_add_to(piece->cpus, cpus);
  }
  free(collector.pieces);
  return result;
}

dart_ret_t dart_domain_visit_hosts(const dart_domain_t *domain, dart_host_visitor_t *visit,
                                   void *context) {
  const dart_job_t *job = domain->private_store->job;
  collector_t collector = {.job = job};
  dart_ret_t result = collect_by_host(&collector, domain);
  dart_cpuset_t cpus = {0};
  for (int32_t first = 0, end = 0; result == DART_OK && first < collector.count; first = end) {
    const int32_t host = collector.pieces[first].host;
    while (end < collector.count && collector.pieces[end].host == host)
      end++;
    dart_cpuset_clear(&cpus);
    const bool is_whole = unite_pieces(job, collector.pieces + first, end - first, &cpus);
    result = visit(context, host, is_whole ? NULL : &cpus);
  }
  free(collector.pieces);
  return result;
}

void dart_domain_set_figures(dart_domain_t *domain, const dart_figures_t *figures) {
  const bool is_empty = figures->num_cores == 0;
  domain->num_cores = figures->num_cores;
  domain->num_numa = figures->num_numa;
  domain->num_threads = domain->min_threads = is_empty ? -1 : figures->min_threads;
  domain->max_threads = is_empty ? -1 : figures->max_threads;
  domain->min_cpu_mhz = is_empty ? -1 : figures->min_mhz;
  domain->max_cpu_mhz = is_empty ? -1 : figures->max_mhz;
  domain->is_homogeneous = dart_figures_are_homogeneous(figures);
  domain->dmhz = dart_capacity_dmhz(&figures->capacity);
}

void dart_domain_set_totals(dart_domain_t *domain, const dart_totals_t *totals) {
  dart_domain_set_figures(domain, &totals->figures);
  domain->num_nodes = totals->num_nodes;
  domain->node_id = totals->num_nodes == 1 ? totals->node : -1;
  domain->memory_bytes = totals->knows_memory || domain->num_cores == 0 ? totals->memory_bytes : -1;
  domain->shared_mem_bytes =
      totals->num_nodes == 1 ? (int)DART_MIN(domain->memory_bytes, INT_MAX) : 0;
}

/* The card that a domain of one node lies within, or else that node. */
static const char *name_in_node(const dart_domain_t *domain, const dart_job_t *job) {
  bool is_one_host = domain->scope == DART_LOCALITY_SCOPE_GROUP && domain->num_domains > 0;
  for (int i = 0; is_one_host && i < domain->num_domains; i++) {
    const dart_domain_t *child = domain->children[i];
    is_one_host = child->num_nodes == 1 && strcmp(child->host, domain->children[0]->host) == 0 &&
                  (child->private_host >= 0 || child->scope == DART_LOCALITY_SCOPE_GROUP);
  }
  return is_one_host ? domain->children[0]->host : dart_job_node_name(job, domain->node_id);
}

void dart_domain_update_host(dart_domain_t *domain, const dart_job_t *job) {
  const bool is_root = domain->scope == DART_LOCALITY_SCOPE_GLOBAL;
  if (job && (is_root || domain->scope == DART_LOCALITY_SCOPE_GROUP))
    snprintf(domain->host, sizeof domain->host, "%s",
             is_root && *job->name    ? job->name
             : domain->num_nodes == 1 ? name_in_node(domain, job)
                                      : "");
}

bool dart_domains_agree(const dart_domain_t *a, const dart_domain_t *b) {
  return a->num_cores == b->num_cores && a->num_threads == b->num_threads &&
         a->min_threads == b->min_threads && a->max_threads == b->max_threads &&
         a->min_cpu_mhz == b->min_cpu_mhz && a->max_cpu_mhz == b->max_cpu_mhz &&
         a->num_numa == b->num_numa && fabs(a->dmhz - b->dmhz) <= 1e-12 * fabs(a->dmhz);
}

bool dart_children_agree(const dart_domain_t *domain) {
  for (int i = 1; i < domain->num_domains; i++)
    if (!dart_domains_agree(domain->children[0], domain->children[i]))
      return false;
  return true;
}
