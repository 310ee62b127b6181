#include "model.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static model_t *new_model(dart_locality_scope_t scope, int host, int numa) {
  model_t *model = malloc(sizeof *model);
  require(model);
  *model = (model_t){".", scope, host, numa, .core = -1, .unit = -1};
  return model;
}

static void retag(model_t *model, int label) {
  const char *above = model->parent->tag;
  snprintf(model->tag, sizeof model->tag, "%.100s.%d", above[1] ? above : "", label);
  for (int i = 0; i < model->count; i++)
    retag(model->children[i], (int)strtol(strrchr(model->children[i]->tag, '.') + 1, NULL, 10));
}

static void place(model_t *parent, model_t *child, int index) {
  require(parent->count < MODEL_CHILDREN);
  index = index < 0 || index > parent->count ? parent->count : index;
  for (int i = parent->count++; i > index; i--)
    parent->children[i] = parent->children[i - 1];
  parent->children[index] = child;
  child->parent = parent;
}

void model_insert(model_t *parent, model_t *child, int index) {
  place(parent, child, index);
  retag(child, parent->next_label++);
}

static model_t *take_out(model_t *parent, int index) {
  model_t *child = parent->children[index];
  for (parent->count--; index < parent->count; index++)
    parent->children[index] = parent->children[index + 1];
  return child;
}

static model_t *add_node(model_t *root, int host, int num_numa) {
  model_t *node = new_model(DART_LOCALITY_SCOPE_NODE, host, -1);
  model_insert(root, node, -1);
  model_insert(node, new_model(DART_LOCALITY_SCOPE_PROC_GROUP, host, -1), -1);
  for (int numa = 0; numa < num_numa; numa++)
    model_insert(node->children[0], new_model(DART_LOCALITY_SCOPE_NUMA, host, numa), -1);
  return node;
}

model_t *model_generate(uint64_t *random, model_cluster_t *cluster, dart_job_t **job) {
  const bool is_wide = test_random(random, 4) == 0;
  *cluster = (model_cluster_t){.num_hosts = is_wide ? 11 + test_random(random, 3)
                                                    : 1 + test_random(random, 3)};
  cluster->num_units = 1 + test_random(random, 30);
  for (int i = 0; i < cluster->num_hosts; i++) {
    model_host_t *host = &cluster->hosts[i];
    host->num_numa = 1 + test_random(random, test_random(random, 8) == 0 ? 12 : 2);
    host->cores_per_numa = 1 + test_random(random, 3);
    host->threads = 1 + test_random(random, 2);
    host->mhz = 1000 * (1 + test_random(random, 2));
  }
  model_t *root = new_model(DART_LOCALITY_SCOPE_GLOBAL, -1, -1);
  model_t *nodes[MODEL_HOSTS] = {0};
  dart_buffer_t masks[MODEL_HOSTS] = {0};
  dart_buffer_t ids[MODEL_HOSTS] = {0};
  for (int unit = 0; unit < cluster->num_units; unit++) {
    const int number = test_random(random, cluster->num_hosts);
    model_host_t *host = &cluster->hosts[number];
    const int core = test_random(random, host->num_numa * host->cores_per_numa);
    const char *comma = nodes[number] ? "," : "";
    dart_buffer_printf(&masks[number], "%s'%d-%d'", comma, core * host->threads,
                       (core + 1) * host->threads - 1);
    dart_buffer_printf(&ids[number], "%s%d", comma, unit);
    if (!nodes[number])
      nodes[number] = add_node(root, number, host->num_numa);
    model_t *leaf = new_model(DART_LOCALITY_SCOPE_UNIT, number, core / host->cores_per_numa);
    leaf->core = core;
    leaf->unit = unit;
    host->sharers[core]++;
    model_insert(nodes[number]->children[0]->children[leaf->numa], leaf, -1);
  }
  dart_buffer_t text = {0};
  for (int i = 0; i < cluster->num_hosts; i++) {
    const model_host_t *host = &cluster->hosts[i];
    if (!nodes[i])
      add_node(root, i, host->num_numa);
    dart_buffer_printf(
        &text,
        "%s{'hosts': 'h%d', 'units': [%s], 'unit_ids': ['%s'], 'layout': {'cores': %d,"
        "'numa': %d, 'threads': %d, 'mhz': %d, 'memory_mib': 1}}%s",
        i == 0 ? "'nodes': [" : "", i, dart_buffer_text(&masks[i]), dart_buffer_text(&ids[i]),
        host->num_numa * host->cores_per_numa, host->num_numa, host->threads, host->mhz,
        i + 1 < cluster->num_hosts ? "," : "]");
    dart_buffer_release(&masks[i]);
    dart_buffer_release(&ids[i]);
  }
  *job = test_job(text.data);
  dart_buffer_release(&text);
  return root;
}

model_t *model_copy(const model_t *model) {
  model_t *copy = new_model(model->scope, 0, 0);
  *copy = *model;
  copy->parent = NULL;
  for (int i = 0; i < model->count; i++) {
    copy->children[i] = model_copy(model->children[i]);
    copy->children[i]->parent = copy;
  }
  return copy;
}

void model_destroy(model_t *model) {
  for (int i = 0; i < model->count; i++)
    model_destroy(model->children[i]);
  free(model);
}

int model_list(model_t *model, model_t **list, int room) {
  require(room > 0);
  int count = 1;
  list[0] = model;
  for (int i = 0; i < model->count; i++)
    count += model_list(model->children[i], list + count, room - count);
  return count;
}

bool model_is_within(const char *tag, const char *ancestor) {
  const size_t length = strlen(ancestor);
  return length == 1 ||
         (strncmp(tag, ancestor, length) == 0 && (!tag[length] || tag[length] == '.'));
}

model_t *model_find(model_t *root, const char *tag) {
  for (int i = 0; i < root->count; i++)
    if (model_is_within(tag, root->children[i]->tag))
      return model_find(root->children[i], tag);
  require(strcmp(root->tag, tag) == 0);
  return root;
}

size_t model_longest_tag(const model_t *model) {
  size_t longest = strlen(model->tag);
  for (int i = 0; i < model->count; i++) {
    const size_t below = model_longest_tag(model->children[i]);
    longest = DART_MAX(longest, below);
  }
  return longest;
}

static bool is_under_one(const model_t *model, int count, const char **tags) {
  for (int i = 0; i < count; i++)
    if (model_is_within(model->tag, tags[i]))
      return true;
  return false;
}

static bool is_over_one(const model_t *model, int count, const char **tags) {
  for (int i = 0; i < count; i++)
    if (model_is_within(tags[i], model->tag))
      return true;
  return false;
}

void model_select(model_t *model, int count, const char **tags) {
  for (int i = model->count - 1; i >= 0; i--)
    if (is_under_one(model->children[i], count, tags) ||
        is_over_one(model->children[i], count, tags))
      model_select(model->children[i], count, tags);
    else
      model_destroy(take_out(model, i));
}

void model_exclude(model_t *model, int count, const char **tags) {
  for (int i = model->count - 1; i >= 0; i--)
    if (is_under_one(model->children[i], count, tags))
      model_destroy(take_out(model, i));
    else
      model_exclude(model->children[i], count, tags);
}

void model_move(model_t *model, model_t *parent, int index) {
  int at = 0;
  while (model->parent->children[at] != model)
    at++;
  take_out(model->parent, at);
  if (parent == model->parent)
    place(parent, model, index);
  else
    model_insert(parent, model, index);
}

static void regroup(model_t *source, model_t *target, int count, const char **tags) {
  for (int i = 0; i < source->count; i++) {
    model_t *child = source->children[i];
    if (is_under_one(child, count, tags)) {
      model_insert(target, take_out(source, i--), -1);
    } else if (is_over_one(child, count, tags)) {
      model_insert(target, new_model(child->scope, child->host, child->numa), -1);
      regroup(child, target->children[target->count - 1], count, tags);
    }
  }
}

model_t *model_group(model_t *root, int count, const char **tags) {
  model_t *ancestor = model_find(root, tags[0])->parent;
  for (int i = 0; i < count; i++)
    while (!model_is_within(tags[i], ancestor->tag) || strcmp(tags[i], ancestor->tag) == 0)
      ancestor = ancestor->parent;
  model_t *group = new_model(DART_LOCALITY_SCOPE_GROUP, -1, -1);
  model_insert(ancestor, group, -1);
  regroup(ancestor, group, count, tags);
  return group;
}

typedef struct {
  uint64_t cores[MODEL_HOSTS];
  uint64_t hosts, units;
} contents_t;

typedef struct {
  int cores, numa, min_threads, max_threads, min_mhz, max_mhz;
  double dmhz;
} figures_t;

static figures_t count_figures(const model_cluster_t *cluster, const contents_t *contents) {
  figures_t sum = {0, 0, 99, -1, 9999, -1, 0};
  for (int i = 0; i < cluster->num_hosts; i++) {
    const model_host_t *host = &cluster->hosts[i];
    const int cores = __builtin_popcountll(contents->cores[i]);
    if (cores == 0)
      continue;
    sum.cores += cores;
    sum.dmhz += cores * host->threads * host->mhz;
    for (int numa = 0; numa < host->num_numa; numa++)
      sum.numa +=
          (contents->cores[i] >> numa * host->cores_per_numa) % (1U << host->cores_per_numa) != 0;
    sum.min_threads = DART_MIN(sum.min_threads, host->threads);
    sum.max_threads = DART_MAX(sum.max_threads, host->threads);
    sum.min_mhz = DART_MIN(sum.min_mhz, host->mhz);
    sum.max_mhz = DART_MAX(sum.max_mhz, host->mhz);
  }
  if (sum.cores == 0)
    sum.min_threads = sum.min_mhz = -1;
  return sum;
}

static int count_same_hardware(const model_t *among, const model_t *model) {
  int count =
      among->scope == model->scope && among->host == model->host && among->numa == model->numa;
  for (int i = 0; i < among->count; i++)
    count += count_same_hardware(among->children[i], model);
  return count;
}

static bool agree(const dart_domain_t *a, const dart_domain_t *b) {
  return a->num_cores == b->num_cores && a->num_numa == b->num_numa && a->dmhz == b->dmhz &&
         a->min_threads == b->min_threads && a->max_threads == b->max_threads &&
         a->num_threads == b->num_threads && a->min_cpu_mhz == b->min_cpu_mhz &&
         a->max_cpu_mhz == b->max_cpu_mhz;
}

static contents_t compare(const model_cluster_t *cluster, const model_t *root, const model_t *model,
                          const dart_domain_t *domain) {
  assert_string_equal(domain->domain_tag, model->tag);
  assert_int_equal(domain->scope, model->scope);
  assert_int_equal(domain->num_domains, model->count);
  contents_t contents = {.hosts = model->host >= 0 ? UINT64_C(1) << model->host : 0};
  const model_host_t *host = &cluster->hosts[DART_MAX(model->host, 0)];
  if (model->unit >= 0) {
    contents.units = UINT64_C(1) << model->unit;
    contents.cores[model->host] = UINT64_C(1) << model->core;
  } else if (model->numa >= 0) {
    contents.cores[model->host] = ((UINT64_C(1) << host->cores_per_numa) - 1)
                                  << model->numa * host->cores_per_numa;
  }
  bool is_symmetric = true;
  for (int i = 0; i < model->count; i++) {
    const contents_t below = compare(cluster, root, model->children[i], domain->children[i]);
    for (int each = 0; each < MODEL_HOSTS; each++)
      contents.cores[each] |= below.cores[each];
    contents.hosts |= below.hosts;
    contents.units |= below.units;
    is_symmetric &= agree(domain->children[0], domain->children[i]);
  }
  const figures_t figures = count_figures(cluster, &contents);
  assert_int_equal(domain->is_symmetric, is_symmetric);
  assert_int_equal(domain->is_homogeneous, figures.min_mhz == figures.max_mhz);
  assert_int_equal(domain->num_nodes, __builtin_popcountll(contents.hosts));
  assert_int_equal(domain->num_units, __builtin_popcountll(contents.units));
  for (int i = 0; i < domain->num_units; i++)
    assert_true(contents.units >> domain->unit_ids[i].id & 1);
  assert_int_equal(domain->num_cores, figures.cores);
  assert_int_equal(domain->num_numa, figures.numa);
  assert_true(domain->min_threads == figures.min_threads &&
              domain->max_threads == figures.max_threads);
  assert_true(domain->min_cpu_mhz == figures.min_mhz && domain->max_cpu_mhz == figures.max_mhz);
  assert_true(fabs(domain->dmhz -
                   figures.dmhz / (model->unit >= 0 ? host->sharers[model->core] : 1)) < 1e-6);
  if (model->unit < 0)
    assert_int_equal(domain->memory_bytes >> 20, figures.numa);
  assert_int_equal(domain->num_aliases,
                   model->unit < 0 && model->host >= 0 ? count_same_hardware(root, model) - 1 : 0);
  return contents;
}

void model_compare(const model_cluster_t *cluster, model_t *model, const dart_domain_t *root) {
  test_check_tree(root);
  compare(cluster, model, model, root);
}
