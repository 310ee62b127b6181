#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/escape.h"
#include "base/number.h"
#include "base/ranges.h"
#include "base/text.h"
#include "domain/memories.h"
#include "domain/scope.h"
#include "domain/totals.h"
#include "fold.h"
#include "internal/cli.h"
#include "lines.h"
#include "network/network.h"
#include "render.h"
#include "text_devices.h"

enum {
  LIST_COLUMNS = 48,
  SHORTEST_FOLD = 3 /* folding two domains would not save a line */
};

typedef struct {
  dump_lines_t lines;
  bool unfolds;
  bool has_merged; /* some domain that was printed */
} printer_t;

static void append_span(dart_buffer_t *text, int low, int high) {
  dart_buffer_printf(text, low == high ? "%d" : "%d-%d", low, high);
}

/* The whole size, and the part of it that is not plain DRAM: "28 GiB (4 GiB HBM)". */
static dart_ret_t put_memory(dump_lines_t *lines, const dart_domain_t *domain) {
  if (domain->memory_bytes <= 0)
    return DART_OK;
  dart_memory_list_t list = {0};
  if (dart_domain_is_within_node(domain))
    DART_TRY(dart_domain_list_memories(domain, &list));
  int64_t bytes[DART_NUM_MEMORY_KINDS] = {0};
  for (int32_t i = 0; i < list.count; i++)
    bytes[list.at[i].kind] += DART_MAX(list.at[i].bytes, 0);
  free(list.at);
  dump_append_size(&lines->item, domain->memory_bytes);
  bool has_other = false;
  for (int kind = DART_MEMORY_DRAM + 1; kind < DART_NUM_MEMORY_KINDS; kind++)
    if (bytes[kind] > 0) {
      dart_buffer_append_text(&lines->item, has_other ? ", " : " (");
      dump_append_size(&lines->item, bytes[kind]);
      dart_buffer_printf(&lines->item, " %s", dart_memory_kind_names[kind]);
      has_other = true;
    }
  dart_buffer_append_text(&lines->item, has_other ? ")" : "");
  dump_line_put(lines, DUMP_PLAIN);
  return DART_OK;
}

/* --all gives whole lists, which may take several lines. */
static void put_ids(printer_t *printer, const int32_t *ids, int32_t count, dump_style_t style) {
  dart_buffer_printf(&printer->lines.item, count > 0 ? "unit%s " : "no units", dart_plural(count));
  dart_ranges_format(ids, count, printer->unfolds ? 0 : LIST_COLUMNS, &printer->lines.item);
  dump_line_put(&printer->lines, style);
}

static void put_cpus(dump_lines_t *lines, const dart_cpuset_t *cpus, dump_style_t style) {
  const int32_t count = dart_cpuset_count(cpus);
  if (count == 0)
    return;
  dart_buffer_printf(&lines->item, "CPU%s ", dart_plural(count));
  dart_cpuset_format(cpus, &lines->item);
  dump_line_put(lines, style);
}

static void put_dmhz(dump_lines_t *lines, const dart_domain_t *domain) {
  if (domain->dmhz <= 0)
    return;
  dart_buffer_append_text(&lines->item, "dmhz ");
  dart_append_real(&lines->item, domain->dmhz, 0);
  dump_line_put(lines, DUMP_PLAIN);
}

static void put_share(dump_lines_t *lines, const dart_domain_t *leaf) {
  const int threads = dart_leaf_share(leaf)->thread_limit;
  dump_line_printf(lines, DUMP_PLAIN, "%d thread%s on %d core%s", threads, dart_plural(threads),
                   leaf->num_cores, dart_plural(leaf->num_cores));
  put_dmhz(lines, leaf);
  dart_buffer_append_text(&lines->item, "weight ");
  dart_append_real(&lines->item, dart_leaf_weight(leaf), 3);
  dump_line_put(lines, DUMP_PLAIN);
}

static dart_ret_t put_hardware(printer_t *printer, const dart_domain_t *domain) {
  dump_lines_t *lines = &printer->lines;
  if (domain->num_nodes > 1)
    dump_line_printf(lines, DUMP_PLAIN, "%d nodes", domain->num_nodes);
  dart_buffer_printf(&lines->item, "%d core%s", domain->num_cores, dart_plural(domain->num_cores));
  if (domain->max_threads > 1) {
    dart_buffer_append_text(&lines->item, " x ");
    append_span(&lines->item, domain->min_threads, domain->max_threads);
  }
  dump_line_put(lines, DUMP_PLAIN);
  if (domain->min_cpu_mhz > 0) {
    append_span(&lines->item, domain->min_cpu_mhz, domain->max_cpu_mhz);
    dump_line_printf(lines, DUMP_PLAIN, " MHz");
  }
  put_dmhz(lines, domain);
  DART_TRY(put_memory(lines, domain));
  put_ids(printer, dart_domain_ids(domain), domain->num_units, DUMP_PLAIN);
  return DART_OK;
}

static void put_remarks(printer_t *printer, const dart_domain_t *domain) {
  const dart_job_t *job = domain->private_store->job;
  if (domain->private_host >= 0 && domain->private_part < DART_PART_DECLARED &&
      dart_job_host_class(job, domain->private_host)->parts[domain->private_part].is_merged) {
    printer->has_merged = true;
    if (domain->scope == DART_LOCALITY_SCOPE_NUMA && domain->num_numa > 1)
      dump_line_printf(&printer->lines, DUMP_WARNING, "merged: %d NUMA nodes", domain->num_numa);
    else
      dump_line_printf(&printer->lines, DUMP_WARNING, "merged");
  }
  for (int i = 0; i < domain->num_aliases; i++)
    dump_line_printf(&printer->lines, DUMP_FAINT, "alias %s", domain->aliases[i]->domain_tag);
}

/* A host name is printed on the first line, on nodes, and where it differs from the parent's. */
static bool shows_host(const dart_domain_t *domain, size_t indent) {
  if (domain->scope == DART_LOCALITY_SCOPE_GLOBAL)
    return *domain->private_store->job->name != '\0';
  return *domain->host && (indent == 0 || domain->scope == DART_LOCALITY_SCOPE_NODE ||
                           strcmp(domain->host, domain->parent->host) != 0);
}

static dart_ret_t print_line(printer_t *printer, const dart_domain_t *domain, size_t indent) {
  dump_lines_t *lines = &printer->lines;
  dump_line_start(lines, indent, 4);
  dart_buffer_printf(&lines->item, "%s %s", domain->domain_tag, dart_scope_name(domain->scope));
  if (dart_domain_is_leaf(domain))
    dart_buffer_printf(&lines->item, "%s %d",
                       domain->scope == DART_LOCALITY_SCOPE_UNIT ? "" : " of unit",
                       domain->unit_ids[0].id);
  dump_line_put(lines, DUMP_STRONG);
  if (shows_host(domain, indent)) {
    dart_append_printable(&lines->item, domain->host);
    dump_line_put(lines, DUMP_STRONG);
  }
  if (dart_domain_is_leaf(domain))
    put_share(lines, domain);
  else
    DART_TRY(put_hardware(printer, domain));
  dart_cpuset_t cpus = {0};
  if (dart_domain_is_within_node(domain) &&
      (domain->scope != DART_LOCALITY_SCOPE_NODE || indent == 0))
    DART_TRY(dart_domain_cpus(domain, &cpus));
  put_cpus(lines, &cpus, DUMP_PLAIN);
  if (dart_domain_is_within_node(domain) && domain->scope > DART_LOCALITY_SCOPE_PROC_GROUP)
    DART_TRY(dump_put_devices(lines, domain));
  if (dart_leaf_has_unknown_gpus(domain))
    dump_line_printf(lines, DUMP_WARNING, "GPUs unknown");
  put_remarks(printer, domain);
  return dump_line_end(lines);
}

static dart_ret_t put_hosts_of_run(dump_lines_t *lines, const dart_domain_t *parent, int first,
                                   int end) {
  dart_buffer_t list = {0};
  const dart_ret_t result = dump_hosts_of_run(parent, first, end, &list);
  if (list.size > LIST_COLUMNS) {
    size_t cut = LIST_COLUMNS;
    while (cut > 1 && (list.data[cut] & 0xc0) == 0x80)
      cut--;
    dart_buffer_truncate(&list, cut);
    dart_buffer_append_text(&list, "...");
  }
  dart_append_printable(&lines->item, dart_buffer_text(&list));
  dump_line_put(lines, DUMP_FAINT);
  dart_buffer_release(&list);
  return result;
}

static dart_ret_t put_cpus_of_run(dump_lines_t *lines, const dart_domain_t *parent, int first,
                                  int end) {
  dart_cpuset_t all = {0};
  dart_cpuset_t cpus = {0};
  for (int i = first; i < end; i++) {
    dart_domain_t scratch;
    DART_TRY(dart_domain_cpus(dart_domain_child(parent, i, &scratch), &cpus));
    dart_cpuset_unite(&all, &cpus);
  }
  put_cpus(lines, &all, DUMP_FAINT);
  return DART_OK;
}

static dart_ret_t print_fold(printer_t *printer, const dart_domain_t *parent, int first, int end,
                             size_t indent) {
  dump_lines_t *lines = &printer->lines;
  dart_domain_t scratch;
  const dart_domain_t *last = dart_domain_child(parent, end - 1, &scratch);
  dump_line_start(lines, indent, 4);
  dump_line_printf(lines, DUMP_FAINT, "and %d more like it, to %s", end - first, last->domain_tag);
  const bool has_own_host = shows_host(last, indent);
  if (has_own_host)
    DART_TRY(put_hosts_of_run(lines, parent, first, end));
  int32_t *ids = NULL;
  int32_t count = 0;
  const dart_ret_t result = dump_units_of_run(parent, first, end, &ids, &count);
  if (result == DART_OK)
    put_ids(printer, ids, count, DUMP_FAINT);
  free(ids);
  DART_TRY(result);
  if (!has_own_host && dart_domain_is_within_node(parent)) {
    DART_TRY(put_cpus_of_run(lines, parent, first, end));
    DART_TRY(dump_put_gpus_of_run(lines, parent, first, end));
  }
  return dump_line_end(lines);
}

static dart_ret_t print_domain(printer_t *printer, const dart_domain_t *domain, int32_t depth,
                               size_t indent) {
  DART_TRY(print_line(printer, domain, indent));
  if (domain->scope == DART_LOCALITY_SCOPE_NODE && depth > 0)
    DART_TRY(dump_print_node_devices(&printer->lines, domain, indent + 2));
  for (int i = 0; depth > 0 && i < dart_domain_count_children(domain);) {
    dart_domain_t scratch;
    DART_TRY(print_domain(printer, dart_domain_child(domain, i, &scratch), depth - 1, indent + 2));
    const int alike = printer->unfolds ? 1 : dump_count_alike(domain, i);
    if (alike >= SHORTEST_FOLD)
      DART_TRY(print_fold(printer, domain, i + 1, i + alike, indent + 2));
    i += alike >= SHORTEST_FOLD ? alike : 1;
  }
  return DART_OK;
}

/* Idle cards that only hwloc reports are skipped, since DART_CPU_MHZ does not apply to them. */
static bool lacks_clock_of_host(const dart_job_t *job) {
  for (int32_t host = 0; host < job->num_hosts; host++) {
    const dart_part_t *whole = &dart_job_host_class(job, host)->parts[DART_PART_WHOLE];
    if (!job->hosts[host].is_implied && dart_capacity_dmhz(&whole->figures.capacity) < 0)
      return true;
  }
  return false;
}

static void describe_clocks(const dart_job_t *job, const dart_capacity_t *hardware,
                            dart_buffer_t *text) {
  static const char *const sources[DART_MHZ_NUM_SOURCES] = {
      [DART_MHZ_SETTING] = "DART_CPU_MHZ or --mhz", [DART_MHZ_JOB_FILE] = "the job file",
      [DART_MHZ_BASE] = "the base frequency",       [DART_MHZ_MODEL] = "the CPU's model name",
      [DART_MHZ_TOP] = "the top frequency",         [DART_MHZ_PAPI] = "PAPI"};
  bool is_first = true;
  for (unsigned source = DART_MHZ_UNKNOWN + 1; source < DART_MHZ_NUM_SOURCES; source++)
    if (hardware->sources & 1U << source) {
      dart_buffer_printf(text, "%s %s", is_first ? "Base clocks are from" : " and",
                         sources[source]);
      is_first = false;
    }
  dart_buffer_append_text(text, is_first ? "" : ". ");
  if (!(hardware->sources & 1U << DART_MHZ_UNKNOWN))
    return;
  if (lacks_clock_of_host(job))
    dart_buffer_printf(text, "%s is unknown; DART_CPU_MHZ or --mhz can state it. ",
                       is_first ? "The clock" : "A clock");
  else
    dart_buffer_append_text(text,
                            "An idle card has no known clock, so comparisons with it count CPUs. ");
}

static dart_ret_t print_network(dump_lines_t *lines, const dart_network_t *network) {
  if (!network)
    return DART_OK;
  dump_line_start(lines, 0, 0);
  dart_buffer_printf(&lines->item, "Network: %s (source: ", dart_network_kind_names[network->kind]);
  dart_append_printable(&lines->item, network->source);
  dart_buffer_append_text(&lines->item, ").");
  dump_line_put_words(lines, DUMP_FAINT);
  return dump_line_end(lines);
}

static dart_ret_t print_notes(printer_t *printer, const dump_view_t *view) {
  static const char *const bases[DART_NUM_BASES] = {
      [DART_BASIS_BASE_CLOCK] = "",
      [DART_BASIS_TOP_CLOCK] = "Weights go by top clocks, since some base clocks are unknown.",
      [DART_BASIS_CPU_COUNT] =
          "In weights every CPU counts as 1, or as its capacity where the kernel states one."};
  dump_lines_t *lines = &printer->lines;
  dart_capacity_t hardware;
  DART_TRY(dart_domain_capacity(view->top, &hardware));
  DART_TRY(dump_line_end(lines));
  dump_line_start(lines, 0, 0);
  describe_clocks(view->job, &hardware, &lines->item);
  dart_buffer_append_text(&lines->item, bases[dart_capacity_basis(&view->job->capacity)]);
  dump_line_put_words(lines, DUMP_FAINT);
  DART_TRY(dump_line_end(lines));
  DART_TRY(print_network(lines, view->job->network));
  if (!printer->has_merged || view->options->checks) /* the findings have better advice */
    return DART_OK;
  dump_line_start(lines, 0, 0);
  dart_buffer_append_text(&lines->item,
                          "Domains are merged where a unit is unbound, or its CPUs span several. "
                          "To part them, bind the units with one of:");
  dump_line_put_words(lines, DUMP_WARNING);
  DART_TRY(dump_line_end(lines));
  dump_line_start(lines, 2, 0);
  dump_line_printf(lines, DUMP_WARNING, "mpiexec --bind-to core");
  dump_line_printf(lines, DUMP_WARNING, "srun --cpu-bind=cores");
  dump_line_printf(lines, DUMP_WARNING, "DART_BIND=compact");
  return dump_line_end(lines);
}

static dart_ret_t print_view(printer_t *printer, const dump_view_t *view) {
  if (view->num_parts == 0)
    DART_TRY(print_domain(printer, view->top, view->options->depth, 0));
  for (int part = 0; part < view->num_parts; part++) {
    dart_buffer_printf(&printer->lines.out, "%sPart %d of %d:\n", part > 0 ? "\n" : "", part + 1,
                       view->num_parts);
    DART_TRY(print_domain(printer, &view->parts[part], view->options->depth, 0));
  }
  DART_TRY(print_notes(printer, view));
  if (view->options->checks) {
    dart_buffer_append_text(&printer->lines.out, "\n");
    dart_diagnosis_write_text(view->diagnosis, &printer->lines.out);
  }
  return DART_OK;
}

dart_ret_t dump_render_text(const dump_view_t *view) {
  printer_t printer = {.lines.has_color = cli_wants_color(), .unfolds = view->options->unfolds};
  return dump_lines_finish(&printer.lines, print_view(&printer, view));
}
