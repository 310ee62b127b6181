#include "support/tree.h"

#include <limits.h>
#include <string.h>

#include "base/ranges.h"
#include "domain/totals.h"
#include "job/io/job_file.h"
#include "job/io/wire.h"

dart_ret_t test_parse_job(const char *body, dart_job_t **job) {
  dart_buffer_t text = {0};
  dart_buffer_printf(&text, "{'format': 'dart-job', 'version': 1, %s}", body);
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] == '\'')
      text.data[i] = '"';
  dart_document_t document;
  dart_ret_t result = dart_document_from_bytes(&document, "job.json", text.data, text.size);
  if (result == DART_OK)
    result = dart_job_read(&document, job);
  dart_document_release(&document);
  dart_buffer_release(&text);
  return result;
}

dart_job_t *test_job(const char *body) {
  dart_job_t *job = NULL;
  assert_ok(test_parse_job(body, &job));
  return job;
}

dart_domain_t *test_tree_of(dart_job_t *job, unsigned flags) {
  dart_domain_t *root = NULL;
  assert_ok(dart_job_tree(job, flags, &root));
  dart_job_destroy(job);
  test_check_tree(root);
  return root;
}

dart_domain_t *test_tree(const char *body, unsigned flags) {
  return test_tree_of(test_job(body), flags);
}

dart_domain_t *test_node_tree(const char *topology, const char *const *units, unsigned flags) {
  int count = 0;
  while (units && units[count])
    count++;
  dart_job_t *job = NULL;
  assert_ok(dart_job_describe(topology, 1, count, units, 0, &job));
  return test_tree_of(job, flags);
}

void test_expect_same_when_sent(const dart_job_t *job) {
  dart_buffer_t bytes[2] = {0};
  dart_buffer_t files[2] = {0};
  dart_job_t *received = NULL;
  dart_job_pack(job, &bytes[0]);
  dart_unpacker_t in = dart_unpacker_of(bytes[0].data, bytes[0].size);
  assert_ok(dart_job_unpack(&in, &received));
  dart_job_pack(received, &bytes[1]);
  assert_ok(dart_job_write(job, &files[0]));
  assert_ok(dart_job_write(received, &files[1]));
  assert_string_equal(files[0].data, files[1].data);
  assert_int_equal(bytes[0].size, bytes[1].size);
  assert_memory_equal(bytes[0].data, bytes[1].data, bytes[0].size);
  for (int i = 0; i < 2; i++) {
    dart_buffer_release(&bytes[i]);
    dart_buffer_release(&files[i]);
  }
  dart_job_destroy(received);
}

dart_domain_t *test_find(const dart_domain_t *root, const char *tag) {
  dart_domain_t *found = NULL;
  assert_ok(dart_domain_find(root, tag, &found));
  return found;
}

static dart_buffer_t ranges;

const char *test_units_of(const dart_domain_t *domain) {
  dart_buffer_truncate(&ranges, 0);
  dart_ranges_format(dart_domain_ids(domain), domain->num_units, 0, &ranges);
  return dart_buffer_text(&ranges);
}

const char *test_cpus_of(const dart_domain_t *domain) {
  dart_cpuset_t cpus = {0};
  assert_ok(dart_domain_cpus(domain, &cpus));
  dart_buffer_truncate(&ranges, 0);
  dart_cpuset_format(&cpus, &ranges);
  return dart_buffer_text(&ranges);
}

#define holds(condition)                                                                           \
  ((condition)                                                                                     \
       ? (void)0                                                                                   \
       : test_fail_at(__FILE__, __LINE__, "at %s, not %s", domain->domain_tag, #condition))

static void check_aliases(const dart_domain_t *root, const dart_domain_t *domain) {
  holds((domain->num_aliases == 0) == (domain->aliases == NULL));
  for (int i = 0; i < domain->num_aliases; i++) {
    const dart_domain_t *alias = domain->aliases[i];
    holds(alias != domain && test_find(root, alias->domain_tag) == alias);
    holds(alias->scope == domain->scope && alias->num_aliases == domain->num_aliases);
  }
}

static void check_child(const dart_domain_t *domain, int index) {
  const dart_domain_t *child = domain->children[index];
  const size_t stem = strcmp(domain->domain_tag, ".") == 0 ? 0 : strlen(domain->domain_tag);
  holds(child->parent == domain && child->relative_index == index);
  holds(child->level == domain->level + 1 && child->team == domain->team);
  holds(strncmp(child->domain_tag, domain->domain_tag, stem) == 0);
  holds(strrchr(child->domain_tag, '.') == child->domain_tag + stem);
  holds(child->num_cores <= domain->num_cores && child->num_nodes <= domain->num_nodes);
  holds(!dart_domain_is_leaf(child) || child->memory_bytes == domain->memory_bytes);
  for (int i = 0; i < child->num_units; i++) {
    const int32_t unit = child->unit_ids[i].id;
    const int32_t at = dart_ids_lower_bound(dart_domain_ids(domain), domain->num_units, unit);
    holds(at < domain->num_units && domain->unit_ids[at].id == unit);
  }
}

static void check_domain(const dart_domain_t *root, const dart_domain_t *domain) {
  holds(test_find(root, domain->domain_tag) == domain);
  holds(domain->private_store == root->private_store && dart_domain_is_sealed(domain));
  holds(!dart_domain_has(domain, DART_IS_SAVED | DART_IS_DIRTY | DART_IS_MOVED));
  holds((domain->num_domains == 0) == (domain->children == NULL));
  holds((domain->num_nodes == 1) == (domain->node_id >= 0));
  holds(domain->min_threads <= domain->max_threads && domain->min_cpu_mhz <= domain->max_cpu_mhz);
  holds(domain->shared_mem_bytes ==
        (domain->num_nodes == 1 ? DART_MIN(domain->memory_bytes, INT_MAX) : 0));
  for (int i = 1; i < domain->num_units; i++)
    holds(domain->unit_ids[i - 1].id < domain->unit_ids[i].id);
  check_aliases(root, domain);
  int units = dart_domain_is_leaf(domain) || domain->private_part == DART_PART_DECLARED
                  ? domain->num_units
                  : 0;
  for (int i = 0; i < domain->num_domains; i++) {
    check_child(domain, i);
    check_domain(root, domain->children[i]);
    units += domain->children[i]->num_units;
  }
  holds(units == domain->num_units);
}

void test_check_tree(const dart_domain_t *root) {
  check_domain(root, root);
}

void test_expect_equal_trees(const dart_domain_t *a, const dart_domain_t *b) {
  const dart_domain_t *domain = a;
  holds(strcmp(a->host, b->host) == 0 && strcmp(a->domain_tag, b->domain_tag) == 0);
  holds(a->scope == b->scope && a->level == b->level && a->global_index == b->global_index);
  holds(a->num_domains == b->num_domains && a->num_units == b->num_units);
  holds(a->num_nodes == b->num_nodes && a->node_id == b->node_id);
  holds(a->is_symmetric == b->is_symmetric && a->is_homogeneous == b->is_homogeneous);
  holds(dart_domains_agree(a, b) && a->dmhz == b->dmhz && a->memory_bytes == b->memory_bytes);
  holds(a->num_aliases == b->num_aliases);
  for (int i = 0; i < a->num_units; i++)
    holds(a->unit_ids[i].id == b->unit_ids[i].id);
  for (int i = 0; i < a->num_domains; i++)
    test_expect_equal_trees(a->children[i], b->children[i]);
}
