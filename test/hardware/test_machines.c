/* Captures of real machines: their expected trees, and the invariants under many placements. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/document.h"
#include "hardware/describe.h"
#include "job/builder.h"
#include "job/io/job_file.h"
#include "support/tree.h"

typedef enum {
  UNBOUND,
  ONE_A_CORE,
  ONE_A_SOCKET,
  OVERLAPPING,
  NUM_PLACEMENTS
} placement_t;

static void append_figure(dart_buffer_t *row, int group, double figure) {
  dart_buffer_append_text(row, group == 0 ? "\t" : " | ");
  dart_buffer_printf(row, figure < 0 ? "unknown" : "%.0f", figure);
}

static void describe_as_row(const dart_domain_t *node, dart_buffer_t *row) {
  dart_buffer_printf(row, "%d", node->num_domains);
  for (int i = 0; i < node->num_domains; i++) {
    const dart_domain_t *group = node->children[i];
    dart_buffer_printf(row, "%s%s", i == 0 ? "\t" : " | ", group->num_domains == 0 ? "none" : "");
    for (int numa = 0; numa < group->num_domains; numa++)
      dart_buffer_printf(row, "%s%d", numa > 0 ? "," : "", group->children[numa]->num_cores);
  }
  dart_buffer_printf(row, "\t%d", node->num_cores);
  for (int i = 0; i < node->num_domains; i++)
    append_figure(row, i, node->children[i]->min_cpu_mhz);
  for (int i = 0; i < node->num_domains; i++)
    append_figure(row, i, node->children[i]->dmhz);
}

static void place_units(const dart_layout_t *layout, placement_t placement,
                        dart_host_bindings_t *bindings) {
  uint64_t random = 7;
  const int32_t counts[NUM_PLACEMENTS] = {7, layout->num_cores, layout->num_packages, 9};
  for (int32_t unit = 0; unit < counts[placement]; unit++) {
    dart_cpuset_t mask = {0};
    const int32_t start = test_random(&random, layout->num_cores);
    for (int32_t core = 0; core < layout->num_cores; core++)
      if (placement == UNBOUND || (placement == ONE_A_CORE && core == unit) ||
          (placement == ONE_A_SOCKET && layout->cores[core].package == unit) ||
          (placement == OVERLAPPING && core >= start && core <= start + unit))
        dart_layout_core_cpus(layout, core, &mask);
    assert_ok(dart_host_bindings_add(bindings, &mask, NULL, (dart_unit_settings_t){0}));
  }
}

static dart_job_t *make_job(dart_layout_t *layout, placement_t placement) {
  dart_host_bindings_t bindings = {0};
  place_units(layout, placement, &bindings);
  int32_t *ids = DART_NEW(int32_t, bindings.count);
  require(ids);
  uint64_t random = 3;
  for (int32_t unit = 0; unit < bindings.count; unit++) {
    const int32_t other = test_random(&random, unit + 1);
    ids[unit] = ids[other];
    ids[other] = unit;
  }
  dart_job_builder_t *builder = NULL;
  dart_job_t *job = NULL;
  int32_t number = 0;
  assert_ok(dart_job_builder_new(NULL, &builder));
  assert_ok(dart_job_builder_add_layout(builder, layout, &number));
  assert_ok(dart_job_builder_add_bindings(builder, number, &bindings, &number));
  assert_ok(dart_job_builder_add_host(builder, &(dart_host_spec_t){"n", number, ids}));
  assert_ok(dart_job_builder_finish(builder, &job));
  dart_job_builder_destroy(builder);
  dart_host_bindings_release(&bindings);
  free(ids);
  return job;
}

/* Children partition their parent's CPUs, and units get no more than is there. */
static void check_cpus(const dart_domain_t *domain) {
  dart_cpuset_t own = {0};
  assert_ok(dart_cpuset_parse(&own, test_cpus_of(domain)));
  double dmhz = 0;
  int cores = 0;
  for (int i = 0; i < domain->num_domains; i++) {
    const dart_domain_t *child = domain->children[i];
    dart_cpuset_t cpus = {0};
    assert_ok(dart_cpuset_parse(&cpus, test_cpus_of(child)));
    DART_CPUSET_EACH(cpu, &cpus)
      assert_true(dart_cpuset_has(&own, cpu));
    check_cpus(child);
    dmhz += child->dmhz;
    cores += child->num_cores;
  }
  if (domain->num_domains > 0 && !dart_domain_is_leaf(domain->children[0]))
    assert_int_equal(cores, domain->num_cores);
  assert_true(domain->dmhz < 0 || dmhz <= domain->dmhz + 1e-6);
}

static void check_placement(dart_layout_t *layout, placement_t placement) {
  dart_job_t *job = make_job(layout, placement);
  test_expect_same_when_sent(job);
  dart_job_t *loaded = NULL;
  const char *path = test_scratch_path("machine.json");
  assert_ok(dart_job_save(job, path));
  assert_ok(dart_job_load(path, &loaded));
  dart_domain_t *root = test_tree_of(job, DART_TREE_CACHE);
  dart_domain_t *again = test_tree_of(loaded, DART_TREE_CACHE);
  test_expect_equal_trees(root, again);
  const dart_domain_t *node = root->children[0];
  for (int i = 0; i < node->num_domains; i++)
    check_cpus(node->children[i]);
  if (placement == UNBOUND)
    assert_int_equal(test_find(root, ".0.0.0")->num_cores, layout->num_cores);
  assert_ok(dart_domain_destroy(root));
  assert_ok(dart_domain_destroy(again));
}

static void check_machine(const char *file, const char *expected) {
  char name[256];
  snprintf(name, sizeof name, "machines/%s", file);
  dart_domain_t *root = test_node_tree(test_shared_path(name), NULL, 0);
  dart_buffer_t row = {0};
  describe_as_row(root->children[0], &row);
  if (strcmp(dart_buffer_text(&row), expected) != 0)
    test_fail_at(__FILE__, __LINE__, "%s gives %s, not %s", file, row.data, expected);
  dart_buffer_release(&row);
  assert_ok(dart_domain_destroy(root));
  dart_layout_t *layout = NULL;
  assert_ok(dart_describe_topology(test_shared_path(name), 0, &layout, NULL));
  for (placement_t placement = 0; placement < NUM_PLACEMENTS; placement++)
    check_placement(layout, placement);
  dart_layout_release(layout);
}

static void each_machine_gives_its_tree(void **state) {
  (void)state;
  dart_document_t table;
  assert_ok(dart_document_load(&table, test_shared_path("machines/EXPECTED.tsv")));
  int count = 0;
  for (char *line = NULL; dart_document_next_line(&table, &line) == DART_OK && line;) {
    char *tab = strchr(line, '\t');
    if (table.line == 1 || !tab)
      continue;
    *tab = '\0';
    check_machine(line, tab + 1);
    count++;
  }
  assert_true(count >= 21);
  dart_document_release(&table);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(each_machine_gives_its_tree)};
  return cmocka_run_group_tests_name("machines", tests, NULL, NULL);
}
