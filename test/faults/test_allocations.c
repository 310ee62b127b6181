/*
 * Fails each allocation of the core in turn. The call must report the lack of memory, or give the
 * usual result. The sanitized build finds what leaks on the way.
 */
#include <stdio.h>
#include <string.h>

#include <dash/dart/if/dart_network.h>
#include <dash/dart/if/dart_plan.h>

#include "base/file.h"
#include "job/io/job_file.h"
#include "job/io/wire.h"
#include "launch/emit/forms.h"
#include "network/sources/formats.h"
#include "support/faults.h"
#include "support/tree.h"

/* Makes one call on `input` with the fault armed, and describes the result if there is one. */
typedef dart_ret_t attempt_t(const void *input, dart_buffer_t *result);

static int64_t spared;
static bool has_struck;

static dart_ret_t disarm(dart_ret_t code) {
  has_struck = faults_disarm();
  return code;
}

#define WITH_FAULT(call) (faults_arm(spared), disarm(call))

static void fail_each_allocation(attempt_t *attempt, const void *input, const char *name) {
  dart_buffer_t usual = {0};
  spared = INT32_MAX;
  assert_ok(attempt(input, &usual));
  for (spared = 0, has_struck = true; has_struck; spared++) {
    dart_buffer_t result = {0};
    dart_error_set("no error text was set");
    const dart_ret_t code = attempt(input, &result);
    if (code == DART_OK && strcmp(dart_buffer_text(&result), dart_buffer_text(&usual)) != 0)
      test_fail_at(name, (int)spared, "the result differs: %s", dart_buffer_text(&result));
    if (code != DART_OK)
      test_expect_failure(code, DART_ERR_NOMEM, "out of memory", name, (int)spared);
    dart_buffer_release(&result);
  }
  require(spared > 1);
  dart_buffer_release(&usual);
}

static const char *seed(const char *name) {
  char relative[80];
  snprintf(relative, sizeof relative, "test/fuzz/seeds/%s", name);
  return test_source_path(relative);
}

static dart_ret_t describe_job(dart_ret_t code, dart_job_t *job, dart_buffer_t *result) {
  require((code == DART_OK) == (job != NULL));
  if (job)
    assert_ok(dart_job_write(job, result));
  dart_job_destroy(job);
  return code;
}

/* The scratch file that saves go to. A failed one leaves it as it was. */
static dart_ret_t describe_saved(dart_ret_t code, const char *path, dart_buffer_t *result) {
  assert_ok(dart_file_read(path, result));
  require((code == DART_OK) == (strcmp(result->data, "old") != 0));
  return code;
}

static void describe_domain(const dart_domain_t *domain, dart_buffer_t *result) {
  dart_buffer_printf(result, "%s %s %d %d %s\n", domain->domain_tag, domain->host, domain->scope,
                     domain->num_cores, test_units_of(domain));
  for (int i = 0; i < domain->num_domains; i++)
    describe_domain(domain->children[i], result);
}

static void describe_tree(dart_domain_t *root, dart_buffer_t *result) {
  test_check_tree(root);
  describe_domain(root, result);
  assert_ok(dart_domain_destroy(root));
}

static dart_ret_t load_job(const void *name, dart_buffer_t *result) {
  dart_job_t *job = NULL;
  const dart_ret_t code = WITH_FAULT(dart_job_load(seed(name), &job));
  return describe_job(code, job, result);
}

static dart_ret_t save_job(const void *job, dart_buffer_t *result) {
  const char *path = test_write_file("job.json", "old");
  return describe_saved(WITH_FAULT(dart_job_save(job, path)), path, result);
}

static dart_ret_t send_job(const dart_job_t *job, dart_buffer_t *wire, dart_job_t **copy) {
  dart_job_pack(job, wire);
  DART_TRY(dart_buffer_status(wire));
  dart_unpacker_t in = dart_unpacker_of(wire->data, wire->size);
  return dart_job_unpack(&in, copy);
}

static dart_ret_t copy_job(const void *job, dart_buffer_t *result) {
  dart_buffer_t wire = {0};
  dart_job_t *copy = NULL;
  const dart_ret_t code = WITH_FAULT(send_job(job, &wire, &copy));
  dart_buffer_release(&wire);
  return describe_job(code, copy, result);
}

static dart_ret_t build_tree(const void *job, dart_buffer_t *result) {
  dart_domain_t *root = NULL;
  DART_TRY(WITH_FAULT(dart_job_tree(job, DART_TREE_NETWORK | DART_TREE_CACHE, &root)));
  describe_tree(root, result);
  return DART_OK;
}

static void jobs(void **state) {
  (void)state;
  const char *const names[] = {"job_file/cards.json", "job_file/devices.json",
                               "job_file/hybrid.json", "job_file/switches.json",
                               "job_file/torus.json"};
  attempt_t *const attempts[] = {save_job, copy_job, build_tree};
  for (size_t i = 0; i < DART_COUNT_OF(names); i++) {
    fail_each_allocation(load_job, names[i], names[i]);
    dart_job_t *job = NULL;
    assert_ok(dart_job_load(seed(names[i]), &job));
    for (size_t kind = 0; kind < DART_COUNT_OF(attempts); kind++)
      fail_each_allocation(attempts[kind], job, names[i]);
    dart_job_destroy(job);
  }
}

static dart_ret_t describe_node(const void *topology, dart_buffer_t *result) {
  dart_job_t *job = NULL;
  const char *const units[] = {"0-1", "all"};
  const dart_ret_t code = WITH_FAULT(dart_job_describe(topology, 2, 2, units, 900, &job));
  return describe_job(code, job, result);
}

static void described_nodes(void **state) {
  (void)state;
  fail_each_allocation(describe_node, "pack:2 [numa] l3:1 core:2 pu:2", "a synthetic node");
  fail_each_allocation(describe_node, test_source_path("doc/examples/gpu-node.xml"), "a GPU node");
}

typedef enum {
  CLONE,
  ASSIGN,
  SELECT,
  EXCLUDE,
  GROUP,
  MOVE,
  ADD,
  SPLIT,
  LIST,
  NUM_EDITS
} edit_t;

static dart_ret_t list_tags(const dart_domain_t *root, dart_buffer_t *result) {
  char **tags = NULL;
  int count = 0;
  DART_TRY(WITH_FAULT(dart_domain_scope_tags(root, DART_LOCALITY_SCOPE_NUMA, &count, &tags)));
  for (int i = 0; i < count; i++) {
    dart_buffer_append_text(result, tags[i]);
    free(tags[i]);
  }
  free(tags);
  return DART_OK;
}

static dart_ret_t split_tree(const dart_domain_t *root, dart_buffer_t *result) {
  dart_domain_t parts[3] = {0};
  DART_TRY(WITH_FAULT(dart_domain_split_scope(root, DART_LOCALITY_SCOPE_NUMA, 3, parts)));
  for (size_t i = 0; i < DART_COUNT_OF(parts); i++)
    describe_tree(&parts[i], result);
  return DART_OK;
}

/* `spare` is a node that was cut out of `root`. */
static dart_ret_t apply(edit_t edit, dart_domain_t *root, dart_domain_t **spare,
                        dart_buffer_t *result) {
  const char *tags[] = {".0.0.0.0", ".1.0.1"};
  char group[DART_LOCALITY_DOMAIN_TAG_MAX_SIZE];
  dart_domain_t *copy = NULL;
  switch (edit) {
  case CLONE:
    DART_TRY(WITH_FAULT(dart_domain_clone(root, &copy)));
    describe_tree(copy, result);
    return DART_OK;
  case ASSIGN:
    return WITH_FAULT(dart_domain_assign(root, *spare));
  case SELECT:
    return WITH_FAULT(dart_domain_select(root, 2, tags));
  case EXCLUDE:
    return WITH_FAULT(dart_domain_exclude(root, 2, tags));
  case GROUP:
    return WITH_FAULT(dart_domain_group(root, 2, tags, group));
  case MOVE:
    return WITH_FAULT(
        dart_domain_move_subdomain(test_find(root, tags[0]), test_find(root, tags[1]), 0));
  case ADD:
    DART_TRY(WITH_FAULT(dart_domain_add_subdomain(root, *spare, 0)));
    *spare = NULL;
    return DART_OK;
  case SPLIT:
    return split_tree(root, result);
  default:
    return list_tags(root, result);
  }
}

static dart_ret_t edit_tree(const void *edit, dart_buffer_t *result) {
  dart_domain_t *root =
      test_tree("'nodes': [{'hosts': 'n[1-3]', 'layout': {'cores': 4, 'numa': 2}, 'units': 4}]", 0);
  dart_domain_t *spare = NULL;
  dart_domain_t *before = NULL;
  assert_ok(dart_domain_clone(test_find(root, ".2"), &spare));
  assert_ok(dart_domain_exclude(root, 1, (const char *[]){".2"}));
  assert_ok(dart_domain_clone(root, &before));
  const dart_ret_t code = apply(*(const edit_t *)edit, root, &spare, result);
  if (code != DART_OK)
    test_expect_equal_trees(root, before);
  describe_tree(root, result);
  assert_ok(dart_domain_destroy(before));
  assert_ok(dart_domain_destroy(spare));
  return code;
}

static void edits(void **state) {
  (void)state;
  for (edit_t edit = 0; edit < NUM_EDITS; edit++)
    fail_each_allocation(edit_tree, &edit, "an edit");
}

static dart_ret_t take_text(dart_ret_t code, char *text, dart_buffer_t *result) {
  require((code == DART_OK) == (text != NULL));
  dart_buffer_append_text(result, text ? text : "");
  free(text);
  return code;
}

static dart_ret_t create_plan(const void *words, dart_buffer_t *result) {
  dart_plan_t *plan = NULL;
  char *text = NULL;
  const char *warnings = NULL;
  DART_TRY(WITH_FAULT(dart_plan_create(words, &plan)));
  assert_ok(dart_plan_warnings(plan, &warnings));
  dart_buffer_append_text(result, warnings);
  assert_ok(dart_plan_emit(plan, "json", &text));
  dart_plan_destroy(plan);
  return take_text(DART_OK, text, result);
}

typedef struct {
  const dart_plan_t *plan;
  const char *form;
} emission_t;

static dart_ret_t emit_plan(const void *input, dart_buffer_t *result) {
  const emission_t *emission = input;
  char *text = NULL;
  const dart_ret_t code = WITH_FAULT(dart_plan_emit(emission->plan, emission->form, &text));
  return take_text(code, text, result);
}

static dart_ret_t suggest(const void *plan, dart_buffer_t *result) {
  char *text = NULL;
  const dart_ret_t code = WITH_FAULT(dart_plan_suggest(plan, "table", &text));
  return take_text(code, text, result);
}

static dart_ret_t suggest_for(const void *words, dart_buffer_t *result) {
  char *text = NULL;
  char *warnings = NULL;
  const dart_ret_t code = WITH_FAULT(dart_plan_suggest_for(words, "json", &text, &warnings));
  dart_buffer_append_text(result, warnings ? warnings : "");
  free(warnings);
  return take_text(code, text, result);
}

static dart_ret_t write_with_findings(const void *plan, dart_buffer_t *result) {
  dart_diagnosis_t *diagnosis = NULL;
  char *text = NULL;
  assert_ok(dart_plan_check(plan, &diagnosis));
  const dart_ret_t code = WITH_FAULT(dart_plan_write(plan, "json", NULL, diagnosis, &text, NULL));
  dart_diagnosis_destroy(diagnosis);
  return take_text(code, text, result);
}

static dart_ret_t job_of_plan(const void *plan, dart_buffer_t *result) {
  dart_job_t *job = NULL;
  const dart_ret_t code = WITH_FAULT(dart_plan_job(plan, &job));
  return describe_job(code, job, result);
}

static void fail_in_plan(const char *const *words) {
  fail_each_allocation(create_plan, words, words[1]);
  dart_plan_t *plan = NULL;
  assert_ok(dart_plan_create(words, &plan));
  fail_each_allocation(suggest, plan, "suggestions");
  fail_each_allocation(suggest_for, words, "suggestions from words");
  fail_each_allocation(write_with_findings, plan, "a plan with findings");
  fail_each_allocation(job_of_plan, plan, "a plan's job");
  for (int i = 0; dart_form_at(i); i++) {
    const dart_form_t *form = dart_form_at(i);
    char *text = NULL;
    if (dart_plan_emit(plan, form->name, &text) == DART_OK)
      fail_each_allocation(emit_plan, &(emission_t){plan, form->name}, form->name);
    free(text);
  }
  dart_plan_destroy(plan);
}

#define PLAN(...)                                                                                  \
  fail_in_plan((const char *[]){__VA_ARGS__, "--topology", "pack:2 [numa] core:2 pu:2", NULL})

static void plans(void **state) {
  (void)state;
  PLAN("--hostfile", seed("host_file/slots"), "-n", "7", "--map-by", "node", "--bind-to", "core",
       "--oversubscribe");
  PLAN("--launcher", "openmpi5", "--host", "a.x:3,b:2", "--prtemca", "mapby", "package:SPAN");
  PLAN("--rankfile", test_write_file("ranks", "rank 0=a slot=0:*\nrank 1=b slot=1\n"), "--mca",
       "orte_keep_fqdn_hostnames", "1");
  PLAN("--hostfile", seed("host_file/colon"), "-n", "6", "-bind-to", "core:2", "-ppn", "2");
  PLAN("--hostfile", seed("host_file/columns"), "--map-by", "ppr:1:socket:PE=2", "--rank-by",
       "node");
  PLAN("--hostfile", seed("host_file/classic"), "--launcher", "mpich1", "-np", "5");
  PLAN("--host", "n[1-3]:4,^n2", "--threads", "2");
  setenv("SLURM_JOB_NODELIST", "n[1-3]", 1);
  setenv("SLURM_TASKS_PER_NODE", "2(x2),1", 1);
  PLAN("-n", "5");
}

static dart_ret_t open_network(const void *name, dart_buffer_t *result) {
  dart_network_t *network = NULL;
  DART_TRY(WITH_FAULT(dart_network_open(seed(name), &network)));
  dart_network_write_json(network, result);
  dart_network_destroy(network);
  return DART_OK;
}

static dart_ret_t save_json(const void *network, dart_buffer_t *result) {
  const char *path = test_write_file("network.json", "old");
  return describe_saved(WITH_FAULT(dart_network_save(network, path)), path, result);
}

static dart_ret_t save_conf(const void *network, dart_buffer_t *result) {
  const char *path = test_write_file("topology.conf", "old");
  return describe_saved(WITH_FAULT(dart_network_save(network, path)), path, result);
}

static void networks(void **state) {
  (void)state;
  const char *const names[] = {"network_file/blocks.conf",
                               "network_file/fabric.conf",
                               "network_file/fabric.ibnetdiscover",
                               "network_file/fabric.myrinet",
                               "network_file/fabric.ports",
                               "network_file/switches-v1.json",
                               "network_file/torus-v1.json",
                               "network_file/topology.yaml",
                               "network_file/scontrol.txt",
                               "network_file/rings-v2.json",
                               "map/wired-torus.json"};
  for (size_t i = 0; i < DART_COUNT_OF(names); i++) {
    fail_each_allocation(open_network, names[i], names[i]);
    dart_network_t *network = NULL;
    assert_ok(dart_network_open(seed(names[i]), &network));
    fail_each_allocation(save_json, network, names[i]);
    if (!strstr(names[i], "json") && !network->tori)
      fail_each_allocation(save_conf, network, names[i]);
    dart_network_destroy(network);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(jobs),  cmocka_unit_test(described_nodes), cmocka_unit_test(edits),
      cmocka_unit_test(plans), cmocka_unit_test(networks),
  };
  return cmocka_run_group_tests_name("allocations", tests, NULL, NULL);
}
